#!/usr/bin/env python3
"""Plot the output of `tessera bench --format json` from one or more machines.

Draws throughput against size, a roofline of the kernels, and Pennycook's performance portability.
"""

import argparse
import json
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

Record = dict[str, Any]
Machines = dict[str, Record]
STYLES = ["-", "--", ":", "-."]
MARKERS = "os^D"


def variant(result: Record) -> str:
    return str(result["traversal"] + (", mixed" if result["precision"] == "mixed" else ""))


def atoms_of(result: Record) -> int:
    return int(result["atoms"])


def load(paths: list[Path]) -> Machines:
    """Files from the same hardware count as one machine."""
    machines: Machines = {}
    for path in paths:
        report = json.loads(path.read_text())
        hardware = report["hardware"]
        name = f"{hardware['name'].split(',')[0]}, {hardware['ranks']} rank(s)"
        machines.setdefault(name, {**hardware, "results": []})["results"] += report["results"]
    return machines


def portability(machines: Machines) -> dict[str, float]:
    """The harmonic mean over machines of a variant's speed as a share of the best there.

    A machine's share is the mean over its problems; a variant missing on a machine scores 0.
    """
    shares: dict[str, list[float]] = defaultdict(list)
    for machine in machines.values():
        best: dict[tuple[str, int], float] = defaultdict(float)
        for result in machine["results"]:
            problem = result["workload"], result["atoms"]
            best[problem] = max(best[problem], result["median"])
        here = defaultdict(list)
        for result in machine["results"]:
            problem = result["workload"], result["atoms"]
            here[variant(result)].append(result["median"] / best[problem])
        for name, values in here.items():
            shares[name].append(statistics.mean(values))
    return {name: statistics.harmonic_mean(values) if len(values) == len(machines) else 0.0
            for name, values in shares.items()}


def draw_throughput(axes: Axes, machines: Machines, colours: dict[str, str]) -> None:
    for k, (name, machine) in enumerate(machines.items()):
        style = {"linestyle": STYLES[k % 4], "marker": MARKERS[k % 4], "markersize": 4}
        curves = defaultdict(list)
        for result in machine["results"]:
            curves[variant(result), result["workload"]].append((result["atoms"], result["median"]))
        for (key, _), points in curves.items():
            axes.loglog(*zip(*sorted(points)), color=colours[key], **style)
        axes.plot([], [], color="black", label=name, **style)
    axes.set(title="Throughput", xlabel="atoms", ylabel="million atom-steps/s")
    axes.legend(fontsize="small")


def draw_roofline(axes: Axes, machines: Machines, colours: dict[str, str]) -> None:
    """Each variant's most costly kernel on its largest problem."""
    for k, machine in enumerate(machines.values()):
        peak, bandwidth = machine["flops_per_second"] / 1e9, machine["bytes_per_second"] / 1e9
        axes.loglog([0.3, peak / bandwidth, 60], [0.3 * bandwidth, peak, peak], color="black",
                    linestyle=STYLES[k % 4], linewidth=1)
        largest = {variant(r): r for r in sorted(machine["results"], key=atoms_of)}
        for key, result in largest.items():
            kernel = result["kernels"][0]
            if kernel["flops"] > 0:
                axes.plot(kernel["flops"] / kernel["bytes"],
                          kernel["flops"] / kernel["seconds"] / 1e9,
                          MARKERS[k % 4], color=colours[key])
    axes.set(title="Roofline (double peak)", xlabel="FLOPs per byte", ylabel="GFLOP/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, metavar="JSON")
    parser.add_argument("-o", "--output", type=Path, default=Path("bench.png"))
    args = parser.parse_args()
    try:
        machines = load(args.reports)
    except (OSError, ValueError, KeyError, TypeError) as problem:
        parser.error(f"cannot read the output of tessera bench --format json: {problem!r}")

    scores = dict(sorted(portability(machines).items(), key=lambda item: item[1]))
    colours = {name: f"C{k}" for k, name in enumerate(reversed(scores))}
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(14, 4.2), layout="constrained")
    draw_throughput(left, machines, colours)
    draw_roofline(middle, machines, colours)
    right.barh(list(scores), list(scores.values()), color=[colours[name] for name in scores])
    right.set(title="Performance portability", xlabel="harmonic mean of application efficiency")
    figure.savefig(args.output, dpi=100)


if __name__ == "__main__":
    main()
