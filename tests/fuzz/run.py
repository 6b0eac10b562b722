#!/usr/bin/env python3
"""Fuzz one parser, starting from the test cases. Findings are left in FOLDER. To build the fuzzers:

cmake -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DTESSERA_FUZZ=ON && ninja -C build/fuzz
"""

import argparse
import itertools
import os
import random
import re
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ATOM_STYLES = ["atomic", "charge", "bond", "molecular", "full", "sphere"]
EDGES = "0 -1 1e-300 1e-15 1e9 1e308 -1e308 2147483647 4294967296 9007199254740992".split()


def with_edges(text: bytes) -> Iterator[bytes]:
    """Random changes rarely leave a file valid, so each number is also changed on purpose."""
    for number, edge in itertools.product(re.finditer(rb"-?\b\d[\d.e-]*", text), EDGES):
        yield text[:number.start()] + edge.encode() + text[number.end():]


def plain_decks() -> Iterator[bytes]:
    return (path.read_bytes() for path in TESTS.glob("cases/*/*/in.deck"))


def decks() -> Iterator[bytes]:
    yield from plain_decks()
    yield from random.sample([each for deck in plain_decks() for each in with_edges(deck)], 4000)


def formulas() -> Iterator[bytes]:
    yield b"c_g[2][1]+f_b[1][2]*C_s[2][3]-f_a[1]+sum(c_g[1])+count(few,box)+v_h[1]+$(v_e:%g)"
    for deck in plain_decks():
        yield from re.findall(rb"(?m)^(?:variable \w+ (?:equal|atom)|if) +\"?([^\"\n]*)", deck)


def data_files() -> Iterator[bytes]:
    for path in TESTS.glob("cases/*/*/*.data"):
        named = re.search(rb"atom_style\s+(\w+)", path.with_name("in.deck").read_bytes())
        style = ATOM_STYLES.index(named[1].decode()) if named else 0
        yield bytes([48 + style]) + path.read_bytes()


def restart_files() -> Iterator[bytes]:
    for path in TESTS.glob("fixtures/*.restart"):
        whole = path.read_bytes()
        end = 32 + struct.unpack_from("<Q", whole, 20)[0]
        settings, atoms = re.sub(rb"\n *", b"", whole[32:end]) + b"\0", whole[end + 12:-12]
        yield from (whole, settings + atoms)
        yield from (changed + atoms for changed in with_edges(settings))
        for at in range(0, len(atoms), 4 * (len(atoms) // 600 + 1)):
            for word in b"\0\0\0\0", b"\xff\xff\xff\xff", b"\0\0\xef\x7f":
                yield settings + atoms[:at] + word + atoms[at + 4:]


SEEDS = {"deck": decks, "formula": formulas, "data": data_files, "restart": restart_files}


def dictionary() -> str:
    """The manual's words, and numbers at the edges of their types."""
    manual = " ".join(re.findall("`([^`]*)`", (TESTS.parent / "docs/commands.md").read_text()))
    words = {*re.findall(r"[\w/]{2,}", manual), *EDGES}
    return "".join(f'"{word}"\n" {word} "\n' for word in sorted(words))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("fuzzer", type=Path, help="such as build/fuzz/bin/fuzz_deck")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    corpus = options.folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[options.fuzzer.name.removeprefix("fuzz_")]()):
        (corpus / f"seed-{number}").write_bytes(seed)
    (options.folder / "dictionary").write_text(dictionary())
    environment = {"TMPDIR": str(options.folder.resolve()), "OMP_NUM_THREADS": "1",
                   "ASAN_OPTIONS": "detect_leaks=0", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
    subprocess.run([options.fuzzer.resolve(), "corpus", f"-max_total_time={options.seconds}",
                    "-dict=dictionary", "-timeout=5", "-fork=1", "-ignore_crashes=1"],
                   cwd=options.folder, env=os.environ | environment, check=False)
    return int(any(options.folder.glob("crash-*")))


if __name__ == "__main__":
    raise SystemExit(main())
