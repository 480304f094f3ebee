#!/usr/bin/env python3
"""Checks and times row reductions over a million ragged values against NumPy's reduceat."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from common import Array, median_seconds, mismatch

COUNT = 1_000_000
DTYPES = ("float32", "float64", "int32", "int64")
RNG = np.random.default_rng(0)

# More lengths than it takes. None is 0, since reduceat does not give 0 for an empty row.
LENGTHS: dict[str, Array] = {
    "1 to 3": RNG.integers(1, 4, COUNT),
    "1 to 20": RNG.integers(1, 21, COUNT),
    "1 to 200": RNG.integers(1, 201, COUNT),
    "1 to 20000": RNG.integers(1, 20_001, COUNT),
    "Zipf": np.minimum(RNG.zipf(1.5, COUNT), COUNT // 10),
    "90% in one": np.append(COUNT * 9 // 10, RNG.integers(1, 21, COUNT)),
}


def row_means(values: Array, splits: Array) -> Array:
    sums = np.add.reduceat(values, splits[:-1])
    return sums / np.diff(splits).astype(sums.dtype)


REDUCTIONS: dict[str, Callable[[Array, Array], Array]] = {
    "sum": lambda values, splits: np.add.reduceat(values, splits[:-1]),
    "mean": row_means,
    "max": lambda values, splits: np.maximum.reduceat(values, splits[:-1]),
}


def measure(exe: Path, rows: str, dtype: str) -> list[tuple[str, float, float, float]]:
    """Gives each reduction's label, and its seconds in NumPy, eagerly and compiled."""
    limits = np.cumsum(LENGTHS[rows])
    splits = np.concatenate(([0], limits[limits < COUNT], [COUNT]))
    values = RNG.uniform(1, 1000, COUNT).astype(dtype)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "values"), values)
        np.save(Path(folder, "splits"), splits)
        for line in subprocess.check_output([exe.resolve(), folder], text=True).splitlines():
            name, eager_s, static_s = line.split()
            label = f"{name} {dtype}, rows of {rows}"
            call = partial(REDUCTIONS[name], values, splits)
            for mode in ("eager", "static"):
                got = np.load(Path(folder, f"{name}.{mode}.npy"))
                if error := mismatch([got], [call()], 1e-5):
                    sys.exit(f"{label}, {mode}: {error}")
            results.append((label, median_seconds(call), float(eager_s), float(static_s)))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--native", type=Path, metavar="EXE", required=True)
    exe = parser.parse_args().native
    results = [row for rows in LENGTHS for dtype in DTYPES for row in measure(exe, rows, dtype)]
    print(f"{'microseconds':36}{'NumPy':>10}{'eager':>10}{'static':>10}   NumPy / each")
    for label, *times in sorted(results, key=lambda row: row[0].split()[0]):
        ratios = "".join(f"{times[0] / time:8.2f}" for time in times[1:])
        print(f"{label:36}" + "".join(f"{time * 1e6:10.1f}" for time in times) + ratios)
    lowest = min(times[0] / max(times[1:]) for _, *times in results)
    print(f"NumPy / the slower mode: at least {lowest:.2f}x")


if __name__ == "__main__":
    main()
