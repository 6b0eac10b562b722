import random
import shutil
import signal
import struct
import time
import zlib
from typing import NamedTuple

from harness import FLUID, SOURCE, THERMO, DeckTest

FIXTURES = SOURCE / "tests/fixtures"


class Study(NamedTuple):
    system: str  # what a restart file keeps
    fixes: str  # what a deck must give again


CHAINS = f"""
atom_style full
pair_style lj/cut/coul/cut 2.5 3.0
bond_style harmonic
special_bonds lj 0.0 0.3 0.6 coul 0.1 0.2 1.0
read_data "{SOURCE}/tests/cases/conformance/atoms-delete-molecules/chains.data"
pair_modify shift yes mix arithmetic
group heads type head
neigh_modify exclude group heads heads
timestep 0.003
velocity all create 0.8 4 loop geom
"""

GRAINS = """
variable cells index 3
atom_style sphere
comm_modify vel yes
lattice fcc 1.5
region box prism 0 ${cells} 0 ${cells} 0 ${cells} 0.5 0 0.5
create_box 1 box
create_atoms 1 box
velocity all create 0.05 19 loop geom
pair_style gran/hooke/history 900.0 NULL 5.0 NULL 0.3 1
pair_coeff * *
neighbor 0.1 bin
timestep 0.002
"""

STUDIES = {
    "nve": Study(FLUID, "fix 1 all nve" + THERMO),
    "nvt": Study(FLUID, "fix 1 all nvt temp 1.5 1.5 0.2" + THERMO),
    "langevin": Study(FLUID, "fix 1 all nve\nfix 2 all langevin 1.5 1.5 0.5 99" + THERMO),
    "berendsen": Study(FLUID, "fix 1 all nve\nfix 2 all temp/berendsen 2 2 0.2" + THERMO),
    "chains": Study(CHAINS, """
fix 1 all nvt temp 1.0 1.0 0.2
compute moved heads msd
thermo_style custom step time evdwl ecoul ebond press econserve c_moved[4]
thermo_modify format float %.17g
"""),
    "grains": Study(GRAINS, """
fix 1 all nve/sphere
compute spin all erotate/sphere
thermo_style custom step ke c_spin press
thermo_modify format float %.17g
"""),
}

SECOND_RUN = "thermo 10\nrun 30\n"


def split_deck(study: Study) -> str:
    return study.system + study.fixes + "run 25\nwrite_restart saved\n" + SECOND_RUN


def resuming_deck(study: Study) -> str:
    return "read_restart saved\n" + study.fixes + SECOND_RUN


class Resuming(DeckTest):
    def test_split_run_equals_two_runs(self) -> None:
        for name, study in STUDIES.items():
            for writers, readers in (1, 1), (2, 3):
                with self.subTest(name, writers=writers, readers=readers):
                    unsplit = self.run_deck(split_deck(study), ranks=writers)
                    self.assert_same_rows(self.run_deck(resuming_deck(study), ranks=readers),
                                          unsplit)

    def test_version_1_files_still_resume(self) -> None:
        """The fixtures are the files `saved` that these decks wrote in format version 1."""
        for name in "chains", "grains":
            with self.subTest(name):
                unsplit = self.run_deck(split_deck(STUDIES[name]), "-var", "cells", "2")
                shutil.copyfile(FIXTURES / f"{name}-v1.restart", self.folder / "saved")
                self.assert_same_rows(self.run_deck(resuming_deck(STUDIES[name])), unsplit)

    def test_periodic_files_and_the_latest_of_them(self) -> None:
        fixes = STUDIES["nve"].fixes
        rows = self.run_deck(FLUID + fixes + "restart 5 at.*.gz\nthermo 10\nrun 12\n"
                             "restart 2 even odd\nrun 6\nrestart 0\nrun 4\n")
        self.assertEqual(rows[-1][0], 22)
        self.assertEqual({path.name for path in self.folder.glob("at.*")}, {"at.5.gz", "at.10.gz"})
        for name, step in ("at.*.gz", 10), ("even", 18), ("odd", 16):
            self.assertEqual(self.run_deck(f"read_restart {name}\nrun 0\n")[0][0], step)


class Damage(DeckTest):
    def test_bad_files_are_named_for_what_they_are(self) -> None:
        good = (FIXTURES / "chains-v1.restart").read_bytes()

        def flipped(at: int) -> bytes:
            return good[:at] + bytes([good[at] ^ 1]) + good[at + 1:]

        def with_setting(old: bytes, new: bytes) -> bytes:
            end = 32 + int.from_bytes(good[20:28], "little")
            settings = good[32:end].replace(old, new)
            return (good[:20] + struct.pack("<QI", len(settings), zlib.crc32(settings)) + settings
                    + good[end:])

        files = [*((good[:size], "truncated") for size in (0, 9, 18, 25, 500, -100, -12, -1)),
                 (flipped(100), "corrupt"), (flipped(len(good) - 50), "corrupt"),
                 (with_setting(b'"atoms": 10', b'"atoms": 1e300'), "not a whole number"),
                 (with_setting(b'"dimension": 3', b'"dimension": 4'), "out of range"),
                 (flipped(17), "newer tessera"), (b"10 atoms\n" * 5, "not a tessera restart"),
                 (b"LammpS RestartT\0\1\0\0\0\3\0\0\0", "LAMMPS restart file")]
        for number, (content, complaint) in enumerate(files):
            with self.subTest(complaint, number=number):
                (self.folder / "bad").write_bytes(content)
                self.assert_refused("read_restart bad\n", f"in.deck:1: .*'bad'.*{complaint}",
                                    ranks=3 if number == 5 else 1)

    def test_a_kill_leaves_a_file_that_resumes(self) -> None:
        moments = random.Random(2718)
        deck = FLUID + STUDIES["nve"].fixes
        for _ in range(20):
            (self.folder / "saved").unlink(missing_ok=True)
            process = self.start(deck + "restart 1 saved saved\nrun 100000000\n")
            self.wait_for(process, (self.folder / "saved").exists)
            time.sleep(moments.uniform(0, 0.005))
            process.kill()
            self.finish(process, -signal.SIGKILL)
            # Running it backwards proves the file whole, whichever step it holds.
            rows = self.run_deck("read_restart saved\n" + STUDIES["nve"].fixes + """
variable back equal $(step)
variable vx atom -vx
variable vy atom -vy
variable vz atom -vz
velocity all set v_vx v_vy v_vz
run ${back}
""")
            self.assertEqual(rows[-1][1], 108)
            self.assertAlmostEqual(rows[-1][2], 1.2, delta=1e-8)

    def test_a_full_disk_spares_the_last_good_file(self) -> None:
        self.run_deck(FLUID + "run 0\nwrite_restart saved\n")
        good = (self.folder / "saved").read_bytes()
        self.assert_refused(FLUID + "replicate 12 12 8\nwrite_restart saved\n",
                            "cannot write 'saved'", wrapper=["prlimit", "--fsize=9000000"])
        self.assertEqual((self.folder / "saved").read_bytes(), good)
        self.assertEqual([path.name for path in self.folder.glob("saved*")], ["saved"])
