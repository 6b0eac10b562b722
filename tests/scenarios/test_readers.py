"""Other programs read what tessera writes."""

import warnings

import ase.io
import MDAnalysis
import numpy

from harness import FLUID, DeckTest
from run_cases import tables_in


class Readers(DeckTest):
    def setUp(self) -> None:
        super().setUp()
        warnings.simplefilter("ignore")  # of guessed masses and time steps
        tilted = FLUID.replace("block", "prism").replace("}\ncreate_box", "} 1 0 0\ncreate_box")
        self.run_deck("units metal\n" + tilted.replace("fcc 0.8", "fcc 1.7") + """
fix 1 all nve
dump 1 all atom 5 scaled.lammpstrj
dump 2 all custom 5 custom.lammpstrj.gz id type x y z
dump 3 all xyz 5 frames.xyz
dump_modify 3 element Ar Kr
run 10
write_dump all custom exact.dump x y z modify format float %.17g
write_data end.data
""")
        self.positions = numpy.array(tables_in(self.folder / "exact.dump")[-1].rows)

    def test_ase(self) -> None:
        for name, kind in (("scaled.lammpstrj", "lammps-dump-text"), ("frames.xyz", "xyz"),
                           ("custom.lammpstrj.gz", "lammps-dump-text")):
            with self.subTest(name):
                frames = ase.io.read(self.folder / name, index=":", format=kind)
                self.assertEqual(len(frames), 3)
                numpy.testing.assert_allclose(frames[-1].positions, self.positions, atol=2e-5)
        self.assertEqual(ase.io.read(self.folder / "frames.xyz").get_chemical_formula(), "Ar81Kr27")
        data = ase.io.read(self.folder / "end.data", format="lammps-data", style="atomic")
        self.assertEqual(len(data), 108)
        numpy.testing.assert_allclose(data.cell, [[5.1, 0, 0], [1.7, 5.1, 0], [0, 0, 5.1]])

    def test_mdanalysis(self) -> None:
        for name, kind in (("scaled.lammpstrj", "LAMMPSDUMP"), ("frames.xyz", "XYZ"),
                           ("custom.lammpstrj.gz", "LAMMPSDUMP")):
            with self.subTest(name):
                universe = MDAnalysis.Universe(str(self.folder / "end.data"),
                                               str(self.folder / name), format=kind,
                                               atom_style="id type x y z")
                self.assertEqual(len(universe.trajectory), 3)
                self.assertEqual(universe.atoms.total_mass(), 81 + 27 * 2.5)
                numpy.testing.assert_allclose(universe.trajectory[-1].positions, self.positions,
                                              atol=2e-5)
