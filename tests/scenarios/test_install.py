"""BUILD names the build folder, and CMAKE the cmake that made it."""

import os
import subprocess
from pathlib import Path

from harness import SOURCE, DeckTest


class Install(DeckTest):
    def call(self, *command: str | Path) -> None:
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_program_and_the_library_work_where_they_are_moved(self) -> None:
        cmake = os.environ["CMAKE"]
        self.call(cmake, "--install", os.environ["BUILD"], "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved")
        deck = prefix / "share/tessera/input/in.crystal"
        self.call(prefix / "bin/tessera", "-in", deck, "-log", "out.log", "-var", "steps", "1")
        self.assertEqual(self.last_table()[-1][0], 1)

        self.call(cmake, "-S", SOURCE / "tests/consumer", "-B", "build",
                  f"-DCMAKE_PREFIX_PATH={prefix}")
        self.call(cmake, "--build", "build")
        self.call(self.folder / "build/consumer", deck)
        self.assertEqual(self.last_table()[-1][0], 3)
