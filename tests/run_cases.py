#!/usr/bin/env python3
"""Run COMMAND on the cases in FOLDER and judge the results; cases/README.md gives the rules."""

import argparse
import fnmatch
import math
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

Rows = list[list[float]]

WHOLE_COLUMNS = {"Step", "Atoms", "id", "type", "mol", "ix", "iy", "iz"}
STATISTICS: dict[str, Callable[[list[float]], float]] = {
    "first": lambda column: column[0],
    "last": lambda column: column[-1],
    "mean": statistics.fmean,
}


class Mismatch(Exception):
    pass


@dataclass
class Table:
    """A line of text, and the lines of numbers under it."""

    title: list[str]
    rows: Rows = field(default_factory=list)

    def column(self, index: int) -> list[float]:
        return [row[index] for row in self.rows if index < len(row)]


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Mismatch(complaint)


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def entries(path: Path) -> list[list[str]]:
    return [line.split() for line in text_of(path).splitlines() if line.strip()[:1] not in "#"]


def tables_in(path: Path) -> list[Table]:
    """Of a log, only the thermo tables, which may be interrupted by warnings."""
    is_log = path.suffix == ".log"
    tables = [] if is_log else [Table([])]
    rows = [] if is_log else tables[0].rows
    for words in filter(None, map(str.split, text_of(path).splitlines())):
        try:
            rows.append([float(word) for word in words])
        except ValueError:
            if not is_log or words[0] == "Step":
                tables.append(Table(words))
                rows = tables[-1].rows
            elif words[:2] == ["Loop", "time"]:
                rows = []
    return tables


def compare_column(where: str, got: list[float], expected: list[float], rtol: float) -> None:
    size = max(abs(value) for value in expected)
    slack = rtol * (size if size > 1e-10 else 1)  # a column of round-off has no size of its own
    for row, (value, right) in enumerate(zip(got, expected), 1):
        require(abs(value - right) <= slack,
                f"{where}, row {row}: {value:.15g} is not within {slack:.2g} of {right:.15g}")


def compare_table(where: str, got: Table, expected: Table, rules: list[list[str]],
                  rtol: float) -> None:
    require(got.title == expected.title,
            f"{where}: '{' '.join(got.title)}' should be '{' '.join(expected.title)}'")
    require(all(math.isfinite(x) for row in got.rows for x in row), f"{where}: not finite")
    widths = [len(row) for row in got.rows]
    if rules and all(statistic != "mean" for statistic, _, _ in rules):
        require(set(widths) == {len(expected.title)}, f"{where}: no rows, or a ragged one")
    else:
        require(widths == [len(row) for row in expected.rows],
                f"{where}: {len(widths)} rows for {len(expected.rows)}, or their widths differ")
    for statistic, name, own_rtol in rules:
        value, right = (STATISTICS[statistic](table.column(expected.title.index(name)))
                        for table in (got, expected))
        compare_column(f"{where}, {statistic} {name}", [value], [right], max(float(own_rtol), rtol))
    width = 0 if rules else max(widths, default=0)
    names = expected.title[2:] if expected.title[:2] == ["ITEM:", "ATOMS"] else expected.title
    for index in range(width):
        name = names[index] if len(names) == width else f"column {index + 1}"
        compare_column(f"{where}, {name}", got.column(index), expected.column(index),
                       0 if name in WHOLE_COLUMNS else rtol)


def compare_files(output: Path, reference: Path, rtol: float) -> None:
    require(output.is_file(), f"{output.name} was not written")
    got, expected = tables_in(output), tables_in(reference)
    require(any(table.title or table.rows for table in expected), f"{reference.name} is empty")
    rules = entries(reference.with_name("tolerance")) if reference.suffix == ".log" else []
    for number, pair in enumerate(zip(got, expected), 1):
        own_rules = [rule[1:4] for rule in rules if int(rule[0]) == number]
        compare_table(f"{output.name} table {number}", *pair, own_rules, rtol)
    require(len(got) == len(expected), f"{output.name}: {len(got)} tables for {len(expected)}")


def judge_values(expect: list[list[str]], work: Path) -> None:
    def listed(key: str) -> Rows:
        return [[float(word) for word in line[1:]] for line in expect if line[0] == key]

    require(listed("tolerance") and listed("thermo"), "expect needs tolerance and thermo lines")
    relative, absolute = listed("tolerance")[0]
    thermo = [row for table in tables_in(work / "out.log") for row in table.rows]
    for key, rows in ("thermo", thermo), ("dump", sorted(tables_in(work / "out.dump")[-1].rows)):
        require(list(map(len, rows)) == list(map(len, listed(key))),
                f"{key}: {len(rows)} rows for {len(listed(key))}, or their widths differ")
        for row, right in zip(rows, listed(key)):
            require(all(abs(a - b) <= relative * abs(b) + absolute for a, b in zip(row, right)),
                    f"{key} row {row} should be {right}")


def judge_refusal(expect: list[list[str]], message: str) -> None:
    def pattern(phrase: str) -> str:
        """A word may go on, but a number may not."""
        return r"(?<![a-z0-9])(?<!\d\.)" + re.escape(phrase) + r"(?!\d)" * phrase[-1].isdigit()

    require({line[0] for line in expect} - {"at"} == {"says"}, "expect needs says lines")
    for line in expect:
        choices = " ".join(line[1:])
        require(any(re.search(pattern(choice.strip()), message, re.IGNORECASE)
                    for choice in choices.split("|")), f"no '{choices}' in: {message[:300]}")


def execute(command: list[str], work: Path, seconds: float, memory_mb: int) -> tuple[int, str]:
    """Returns the exit status and the error message."""
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory_mb:
            resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20, memory_mb << 20))

    # timeout(1) ends the whole process group, and lets mpirun stop its ranks first.
    done = subprocess.run(["timeout", "--kill-after=2", str(seconds), *command], cwd=work,
                          stdin=subprocess.DEVNULL, capture_output=True, errors="replace",
                          preexec_fn=set_limits, check=False)
    require(done.returncode != 124, f"still running after {seconds:g} s")
    # The log echoes the deck, so it counts only from its first error on.
    errors = [match[0] for text in (done.stdout, text_of(work / "out.log"))
              if (match := re.search(r"(?im)^.*error(?s:.*)", text))]
    return done.returncode, " ".join(" ".join([done.stderr, *errors]).split())


def judge(case: Path, options: argparse.Namespace) -> None:
    is_refusal = case.name.startswith("refuse-")
    is_robustness = (case / "expect").exists()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for file in case.iterdir():
            if file.stem not in ("expect", "expected", "out"):
                shutil.copyfile(file, work / file.name)
        status, message = execute(
            [*options.command, "-in", "in.deck", "-log", "out.log",
             *shlex.split(text_of(case / "args"))],
            work, options.seconds or (10 if is_robustness else 120),
            options.memory_mb if is_robustness else 0)
        require(status == int(is_refusal), f"exit status {status}: {message[:300]}")
        if is_refusal:
            judge_refusal(entries(case / "expect"), message)
        elif is_robustness:
            judge_values(entries(case / "expect"), work)
        else:
            for reference in sorted({case / "expected.log", *case.glob("expected.*")}):
                compare_files(work / f"out{reference.suffix}", reference, options.rtol)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--only", action="append", metavar="PREFIX", help="may be repeated")
    parser.add_argument("--skip", action="append", default=[], metavar="NAME",
                        help="may be repeated, and may hold a *")
    parser.add_argument("--rtol", type=float, default=1e-9, help="for conformance cases")
    parser.add_argument("--seconds", type=float, help="for each case (120; robustness 10)")
    parser.add_argument("--memory-mb", type=int, default=4096,
                        help="address space of a robustness case; 0 for CUDA and sanitizers")
    parser.add_argument("command", nargs="+", metavar="-- COMMAND")
    options = parser.parse_args()
    options.command = [os.path.abspath(word) if "/" in word and os.path.isfile(word) else word
                       for word in options.command]
    cases = [deck.parent for deck in sorted(options.folder.glob("**/in.deck"))
             if deck.parent.name.startswith(tuple(options.only or [""]))
             and not any(fnmatch.fnmatch(deck.parent.name, name) for name in options.skip)]
    failed = 0
    for case in cases:
        try:
            judge(case, options)
        except Mismatch as mismatch:
            failed += 1
            print(f"FAIL {case.name}: {mismatch}", flush=True)
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 0 if cases and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
