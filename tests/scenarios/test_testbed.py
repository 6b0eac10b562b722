"""tessera verify, tessera bench, and the choice of traversal."""

import csv
import json
import os
import subprocess
import sys

from harness import FLUID, SOURCE, DeckTest

TINY = ["--size", "3", "--repeat", "2", "-var", "steps", "20"]


class Testbed(DeckTest):
    def tessera(self, *arguments, status=0):
        done = subprocess.run([os.environ["TESSERA"], *arguments], cwd=self.folder, text=True,
                              capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + (done.stderr if status else "")

    def test_verify_covers_every_method_on_its_own_systems(self):
        self.assertEqual(self.tessera("verify").count(" ok\n"), 4 * 10 * 2)

    def test_verify_fails_where_float_overflows(self):
        (self.folder / "in.deck").write_text(FLUID + "pair_coeff * * 1e40 1.1\nrun 0\n")
        self.assertIn("FAILED", self.tessera("verify", "-in", "in.deck", status=1))

    def test_bench_sweeps_and_its_json_can_be_plotted(self):
        text = self.tessera("bench", "melt-small", "mixture", *TINY, "--size", "2", "--force",
                            "tile", "half", "--precision", "all", "--format", "json")
        results = json.loads(text)["results"]
        self.assertEqual([result["atoms"] for result in results[::4]], [108, 32, 108, 32])
        self.assertEqual([len(result["rates"]) for result in results], [2] * 16)
        kernels = {kernel["label"]: kernel for kernel in results[0]["kernels"]}
        self.assertEqual(kernels["tessera::force::tile"]["launches"], 19)
        (self.folder / "bench.json").write_text(text)
        subprocess.run([sys.executable, SOURCE / "tools/plot_bench.py", "bench.json"],
                       cwd=self.folder, check=True)
        self.assertEqual((self.folder / "bench.png").read_bytes()[1:4], b"PNG")

    def test_bench_runs_a_peer_and_writes_csv(self):
        text = self.tessera("bench", "grains", *TINY, "--peer", os.environ["TESSERA"],
                            "--format", "csv")
        rows = list(csv.DictReader(text.splitlines()))
        self.assertEqual(list(rows[0]), ["problem", "application", "platform", "fom"])
        self.assertEqual([row["application"] for row in rows], ["tessera auto double", "peer"])
        self.assertIn("failed", self.tessera("bench", "grains", *TINY, "--peer", "false", status=1))

    def test_the_log_names_the_choice_and_reports_the_tasks(self):
        self.run_deck(FLUID + "run 1\n")
        self.assertIn("Pair forces: tile (", (self.folder / "out.log").read_text())
        self.run_deck(FLUID + "run 1\n", "--force", "cell-pair", "--schedule", "steal")
        self.assertRegex((self.folder / "out.log").read_text(), r"tasks = [1-9]\d*, steals = \d")

    def test_spheres_refuse_other_traversals(self):
        self.assert_refused((SOURCE / "input/in.chute").read_text(), "use auto or atom",
                            "--force", "half")
