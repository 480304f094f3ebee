#!/usr/bin/env python3
"""Times code for run-time extents against code for fixed shapes, on each workload's large inputs.

A function that is called on the small inputs first has every extent that differs as a parameter.
Each round is a process that times both in turn, and the general code's outputs are checked.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from common import mismatch
from results import microseconds
from run import save_inputs, time_native
from worker import load_workload


def measure(path: Path, exe: Path, rounds: int) -> tuple[float, float] | None:
    """The times of exact and of general code, unless the two are the same code."""
    workload = load_workload(path)
    inputs = workload.inputs("large")
    expected = [np.asarray(o) for o in workload.reference(*inputs)]
    reports = []
    with tempfile.TemporaryDirectory() as scratch:
        save_inputs(Path(scratch), "in", inputs)
        save_inputs(Path(scratch), "other", workload.inputs("small"))
        for _ in range(rounds):
            report, outputs = time_native(exe, path.stem, Path(scratch), "extents")
            if error := mismatch(outputs, expected, workload.TOLERANCE):
                sys.exit(f"{path.stem}: {error}")
            if not report["is_general"]:
                return None
            reports.append(report)
    return median(r["exact_s"] for r in reports), median(r["general_s"] for r in reports)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, default=Path(__file__).parent / "workloads")
    parser.add_argument("--only", metavar="NAME", help="one workload, or several with commas")
    parser.add_argument("--native", type=Path, metavar="EXE", required=True)
    parser.add_argument("--rounds", type=int, default=5, help="default: %(default)s")
    options = parser.parse_args()
    paths = sorted(options.dir.glob("*.py"))
    if options.only:
        paths = [options.dir / f"{name}.py" for name in options.only.split(",")]
    if options.rounds < 1 or not paths or not all(path.exists() for path in paths):
        parser.error("there must be a round, and a file for each workload")

    print("| µs | fixed | run-time | ratio |\n| --- | ---: | ---: | ---: |")
    ratios = []
    for path in paths:
        if times := measure(path, options.native, options.rounds):
            ratios.append(times[1] / times[0])
            cells = [*map(microseconds, times), f"{ratios[-1]:.2f}"]
        else:
            cells = ["", "", "no extent varies"]
        print(f"| {path.stem} | {' | '.join(cells)} |", flush=True)
    if ratios:
        print(f"\ngeometric mean {geometric_mean(ratios):.2f}x; worst {max(ratios):.2f}x")


if __name__ == "__main__":
    main()
