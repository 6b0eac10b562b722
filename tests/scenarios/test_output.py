import gzip
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import FLUID, SOURCE, THERMO, DeckTest
from run_cases import tables_in


class Output(DeckTest):
    def test_runs_repeat_to_the_bit(self) -> None:
        deck = FLUID + THERMO + """
fix 1 all nve
fix 2 all langevin 1.5 1.5 0.5 99
thermo 20
run 200
write_data end.data
"""
        for ranks in 1, 3:
            first, second = ((self.run_deck(deck, ranks=ranks),
                              (self.folder / "end.data").read_text()) for _ in range(2))
            self.assertEqual(first, second)

    def test_noise_does_not_depend_on_the_ranks(self) -> None:
        deck = FLUID + THERMO + """
variable kick atom normal(0,1,5)
velocity all set v_kick NULL NULL
fix 1 all nve
fix 2 all langevin 1.5 1.5 0.5 99 zero yes
run 40
"""
        self.assert_same_rows(self.run_deck(deck, ranks=3), self.run_deck(deck))

    def test_per_atom_random_numbers_have_their_distributions(self) -> None:
        self.run_deck(FLUID + """
variable u atom random(2,4,17)
variable n atom normal(1,3,17)
write_dump all custom out.dump v_u v_n
run 0
""", "-var", "cells", "10")
        uniform, normal = zip(*tables_in(self.folder / "out.dump")[-1].rows)
        self.assertTrue(2 <= min(uniform) < 2.01 and 3.99 < max(uniform) <= 4)
        # Each margin is four standard errors of 4000 samples.
        self.assertAlmostEqual(statistics.fmean(uniform), 3, delta=0.037)
        self.assertAlmostEqual(statistics.fmean(normal), 1, delta=0.19)
        self.assertAlmostEqual(statistics.stdev(normal), 3, delta=0.135)
        self.assertAlmostEqual(statistics.correlation(uniform, normal), 0, delta=0.064)

    def test_numbers_are_rounded_as_printf_rounds_them(self) -> None:
        formats = ["%.17g", "%g", "%.1g", "%.3g", "%.10g", "%.15g"]
        for formula in ("vx*10^(id%24-8)", "(id-2000)/32", "10^(id%20-6)*(1-2^-(id%53))"):
            self.run_deck(FLUID + f"""
variable a atom {formula}
write_dump all custom out.dump {"v_a " * 6} modify header no format line "{" ".join(formats)}"
run 0
""", "-var", "cells", "10")
            lines = (self.folder / "out.dump").read_text().splitlines()
            self.assertEqual(len(lines), 4000)
            for words in map(str.split, lines):
                self.assertEqual(words, [each % float(words[0]) for each in formats])

    def test_gzip_and_one_file_for_each_frame_hold_the_same_text(self) -> None:
        self.run_deck(FLUID + """
fix 1 all nve
dump 1 all custom 5 plain id x vx
dump 2 all custom 5 packed.gz id x vx
dump 3 all custom 5 frame.*.gz id x vx
dump_modify 3 pad 3
run 10
""", ranks=2)
        plain = (self.folder / "plain").read_bytes()
        self.assertEqual(plain.count(b"ITEM: TIMESTEP"), 3)
        for names in ["packed.gz"], ["frame.000.gz", "frame.005.gz", "frame.010.gz"]:
            self.assertEqual(
                b"".join(gzip.decompress((self.folder / name).read_bytes()) for name in names),
                plain)

    def test_write_data_loses_nothing(self) -> None:
        styles = "atom_style full\npair_style lj/class2/coul/cut 2.2 2.4\n"
        after = THERMO + "fix 1 all nve\nrun 10\n"
        expected = self.run_deck("atom_style full\n" + FLUID + styles.partition("\n")[2] + """
pair_coeff 1 1 1.0 1.1 2.0
pair_coeff 2 2 0.7123456789012 1.15
pair_coeff 1 2 0.3 1.0 1.9 2.3
set type 2 charge 0.3
displace_atoms all random 0.05 0.05 0.05 3
write_data saved.data
""" + after, ranks=2)
        self.assert_same_rows(self.run_deck(styles + "read_data saved.data" + after), expected)

    def test_ids_beyond_32_bits_survive_bonds_and_ranks(self) -> None:
        first = 2**40
        (self.folder / "big.data").write_text(
            "title\n2 atoms\n1 bonds\n1 atom types\n1 bond types\n"
            "0 6 xlo xhi\n0 3 ylo yhi\n0 3 zlo zhi\n"
            f"Atoms\n{first} {first} 1 1.5 1 1\n{first + 1} {first} 1 3 1 1\n"
            f"Bonds\n1 1 {first} {first + 1}\n")
        rows = self.run_deck("""
atom_style bond
read_data big.data
mass 1 1
bond_style harmonic
bond_coeff 1 8 1
write_dump all custom out.dump id mol
run 0
""", ranks=3)
        self.assertEqual(rows[0][3], 1)
        self.assertEqual(tables_in(self.folder / "out.dump")[-1].rows,
                         [[first, first], [first + 1, first]])

    def test_thermo_style_multi_has_lammps_layout(self) -> None:
        self.finish(self.start(FLUID + "thermo_style multi\nrun 0\n"), 0)
        self.assertIn("(sec) -------------\n"
                      "TotEng   =        -4.1815 KinEng   =         1.7833 "
                      "Temp     =         1.2000 \nPotEng   =        -5.9648 ",
                      (self.folder / "out.log").read_text())


class Examples(DeckTest):
    def test_lone_runs_do_not_disturb_each_other(self) -> None:
        (self.folder / "in.deck").write_text("print done")
        command = [os.environ["TESSERA"], "-in", "in.deck", "-log", "none"]

        def run(_: int) -> str:
            return subprocess.run(command, cwd=self.folder, capture_output=True, text=True).stderr

        with ThreadPoolExecutor(6) as pool:
            self.assertEqual(set(pool.map(run, range(30))), {""})

    def test_every_deck_passes_the_check(self) -> None:
        decks = sorted((SOURCE / "input").glob("in.*"))
        self.assertTrue(decks)
        for file in (SOURCE / "input").glob("*.data"):
            (self.folder / file.name).symlink_to(file)
        (self.folder / "input").symlink_to(SOURCE / "input")
        for deck in decks:
            with self.subTest(deck.name):
                self.assertTrue(self.run_deck(deck.read_text(), "--check"))
