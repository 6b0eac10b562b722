"""Runs decks in a temporary folder. TESSERA names the program, and MPIEXEC its launcher."""

import os
import shlex
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from pathlib import Path

from run_cases import Rows, tables_in

SOURCE = Path(__file__).resolve().parents[2]

FLUID = """
variable cells index 3
lattice fcc 0.8
region box block 0 ${cells} 0 ${cells} 0 ${cells}
create_box 2 box
create_atoms 1 box basis 2 2
mass 1 1.0
mass 2 2.5
velocity all create 1.2 771 loop geom
pair_style lj/class2 2.2
pair_coeff 1 1 1.0 1.1
pair_coeff 2 2 0.7 1.15
"""

THERMO = """
thermo_style custom step atoms temp pe press econserve
thermo_modify format float %.17g
"""


class DeckTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, deck: str, *arguments: str, ranks: int = 1,
              wrapper: Sequence[str] = ()) -> "subprocess.Popen[str]":
        (self.folder / "in.deck").write_text(deck)
        (self.folder / "out.log").unlink(missing_ok=True)
        launcher = [*shlex.split(os.environ["MPIEXEC"]), str(ranks)] if ranks > 1 else []
        process = subprocess.Popen(
            [*launcher, *wrapper, os.environ["TESSERA"], "-in", "in.deck", "-log", "out.log",
             *arguments], cwd=self.folder, text=True, errors="replace", stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def finish(self, process: "subprocess.Popen[str]", status: int) -> str:
        """Returns the standard error."""
        errors = process.communicate(timeout=600)[1]
        self.assertEqual(process.returncode, status, errors)
        return errors

    def last_table(self) -> Rows:
        return tables_in(self.folder / "out.log")[-1].rows

    def run_deck(self, deck: str, *arguments: str, ranks: int = 1) -> Rows:
        """Returns the last thermo table."""
        self.finish(self.start(deck, *arguments, ranks=ranks), 0)
        return self.last_table()

    def assert_refused(self, deck: str, pattern: str, *arguments: str, ranks: int = 1,
                       wrapper: Sequence[str] = ()) -> None:
        errors = self.finish(self.start(deck, *arguments, ranks=ranks, wrapper=wrapper), 1)
        self.assertRegex(errors, pattern)
        self.assertEqual(errors.count("ERROR"), 1, errors)

    def assert_same_rows(self, got: Rows, expected: Rows) -> None:
        self.assertTrue(expected)
        self.assertEqual(list(map(len, got)), list(map(len, expected)))
        for column, right in zip(zip(*got), zip(*expected)):
            for a, b in zip(column, right):
                self.assertAlmostEqual(a, b, delta=1e-10 * max(abs(value) for value in right))

    def wait_for(self, process: "subprocess.Popen[str]", condition: Callable[[], bool]) -> None:
        while not condition():
            self.assertIsNone(process.poll(), "the run ended early")
            time.sleep(0.001)
