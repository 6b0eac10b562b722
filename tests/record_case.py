#!/usr/bin/env python3
"""Write the expected files of conformance cases from what LAMMPS makes of their decks."""

import argparse
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from run_cases import tables_in, text_of


def record(lammps: str, case: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(case, folder, dirs_exist_ok=True)
        subprocess.run([lammps, "-in", "in.deck", "-log", "out.log", "-screen", "none",
                        *shlex.split(text_of(case / "args"))], cwd=folder, check=True)
        for output in Path(folder).glob("out.*"):
            shutil.copyfile(output, case / f"expected{output.suffix}")
    lines = []
    for table in tables_in(case / "expected.log"):
        lines += [table.title, *([f"{value:.15g}" for value in row] for row in table.rows)]
    (case / "expected.log").write_text("".join(" ".join(line) + "\n" for line in lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lammps", metavar="LMP")
    parser.add_argument("cases", type=Path, nargs="+", metavar="CASE")
    options = parser.parse_args()
    for each in options.cases:
        record(options.lammps, each)
