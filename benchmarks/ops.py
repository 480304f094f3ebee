#!/usr/bin/env python3
"""Checks and times each op, eagerly and compiled, against NumPy on three shapes."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from common import Array, median_seconds, mismatch

SHAPES = {"small": (8, 17), "large": (1000, 1000), "narrow": (100_000, 3)}
DTYPES = {"f": np.float32, "d": np.float64, "i": np.int32}
RANDOM = ("uniform", "normal")  # NumPy draws other numbers.
RNG = np.random.default_rng(0)


def softmax(x: Array, axis: int) -> Array:
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def with_rows(x: Array, i: Array, rows: Array) -> Array:
    x = x.copy()
    x[i] = rows
    return x


# For each op of ops.cc, the dtypes that it is timed in, and its definition.
OPS: dict[str, tuple[str, Callable[[Array, Array, Array], ArrayLike]]] = {
    "add": ("fdi", lambda x, y, i: x + y),
    "add_number": ("f", lambda x, y, i: x + 2),
    "add_row": ("f", lambda x, y, i: x + y[0]),
    "add_column": ("f", lambda x, y, i: x + y[:, :1]),
    "subtract": ("f", lambda x, y, i: x - y),
    "multiply": ("fi", lambda x, y, i: x * y),
    "divide": ("fd", lambda x, y, i: x / y),
    "remainder": ("fi", lambda x, y, i: x % y),
    "remainder_number": ("i", lambda x, y, i: x % 7),
    "floor_divide": ("fi", lambda x, y, i: x // y),
    "floor_divide_number": ("i", lambda x, y, i: x // 7),
    "pow": ("fdi", lambda x, y, i: x**y),
    "pow_two": ("f", lambda x, y, i: x**2),
    "bit_and": ("i", lambda x, y, i: x & y),
    "bit_or": ("i", lambda x, y, i: x | y),
    "bit_xor": ("i", lambda x, y, i: x ^ y),
    "bit_not": ("i", lambda x, y, i: ~x),
    "equal": ("fi", lambda x, y, i: x == y),
    "less": ("fd", lambda x, y, i: x < y),
    "negate": ("f", lambda x, y, i: -x),
    "abs": ("f", lambda x, y, i: np.abs(x)),
    "square": ("f", lambda x, y, i: np.square(x)),
    "sign": ("f", lambda x, y, i: np.sign(x)),
    "floor": ("f", lambda x, y, i: np.floor(x)),
    "ceil": ("f", lambda x, y, i: np.ceil(x)),
    "sqrt": ("fd", lambda x, y, i: np.sqrt(x)),
    "exp": ("fd", lambda x, y, i: np.exp(x)),
    "log": ("fd", lambda x, y, i: np.log(x)),
    "log1p": ("fd", lambda x, y, i: np.log1p(x)),
    "sin": ("fd", lambda x, y, i: np.sin(x)),
    "cos": ("fd", lambda x, y, i: np.cos(x)),
    "tanh": ("fd", lambda x, y, i: np.tanh(x)),
    "erf": ("fd", lambda x, y, i: special.erf(x)),
    "sigmoid": ("fd", lambda x, y, i: 1 / (1 + np.exp(-x))),
    "relu": ("f", lambda x, y, i: np.maximum(x, 0)),
    "gelu": ("f", lambda x, y, i: 0.5 * x * (1 + special.erf(x * 0.5**0.5))),
    "isnan": ("f", lambda x, y, i: np.isnan(x)),
    "isfinite": ("f", lambda x, y, i: np.isfinite(x)),
    "logical_not": ("f", lambda x, y, i: np.logical_not(x)),
    "maximum": ("fi", lambda x, y, i: np.maximum(x, y)),
    "minimum": ("f", lambda x, y, i: np.minimum(x, y)),
    "where": ("f", lambda x, y, i: np.where(x < y, x, y)),
    "clip": ("f", lambda x, y, i: np.clip(x, 2, 3)),
    "astype": ("fd", lambda x, y, i: x.astype(np.int32)),
    "sum": ("fdi", lambda x, y, i: x.sum()),
    "sum_rows": ("fdi", lambda x, y, i: x.sum(1)),
    "sum_columns": ("fdi", lambda x, y, i: x.sum(0)),
    "mean": ("f", lambda x, y, i: x.mean()),
    "mean_rows": ("f", lambda x, y, i: x.mean(1)),
    "mean_columns": ("f", lambda x, y, i: x.mean(0)),
    "max": ("fdi", lambda x, y, i: x.max()),
    "max_rows": ("fdi", lambda x, y, i: x.max(1)),
    "max_columns": ("fdi", lambda x, y, i: x.max(0)),
    "min": ("f", lambda x, y, i: x.min()),
    "min_rows": ("f", lambda x, y, i: x.min(1)),
    "min_columns": ("f", lambda x, y, i: x.min(0)),
    "argmax": ("fdi", lambda x, y, i: x.argmax()),
    "argmax_rows": ("fdi", lambda x, y, i: x.argmax(1)),
    "argmax_columns": ("fdi", lambda x, y, i: x.argmax(0)),
    "argmin": ("f", lambda x, y, i: x.argmin()),
    "argmin_rows": ("f", lambda x, y, i: x.argmin(1)),
    "argmin_columns": ("f", lambda x, y, i: x.argmin(0)),
    "sum_transposed": ("f", lambda x, y, i: x.T.sum(1)),
    "any": ("f", lambda x, y, i: (x < 0).any()),
    "all_rows": ("f", lambda x, y, i: (x > 0).all(1)),
    "logsumexp": (
        "f",
        lambda x, y, i: np.log(np.exp(x - x.max(1, keepdims=True)).sum(1)) + x.max(1),
    ),
    "softmax": ("fd", lambda x, y, i: softmax(x, 1)),
    "softmax_columns": ("f", lambda x, y, i: softmax(x, 0)),
    "reshape": ("f", lambda x, y, i: x.reshape(-1) + 1),
    "transpose": ("fd", lambda x, y, i: np.add(x.T, 1, order="C")),
    "slice": ("f", lambda x, y, i: x[1:, 1:] + 1),
    "slice_step": ("f", lambda x, y, i: x[:, ::2] + 1),
    "broadcast_to": ("f", lambda x, y, i: np.broadcast_to(x[0], x.shape) + 1),
    "concat": ("f", lambda x, y, i: np.concatenate((x, y))),
    "concat_columns": ("f", lambda x, y, i: np.concatenate((x, y), 1)),
    "stack_last": ("f", lambda x, y, i: np.stack((x, y), 2)),
    "take_rows": ("f", lambda x, y, i: x[i]),
    "take_elements": ("fd", lambda x, y, i: x.reshape(-1).take(i)),
    "mask": ("f", lambda x, y, i: x[x < y]),
    "put_rows": ("f", lambda x, y, i: with_rows(x, i, y)),
    "argsort": ("fi", lambda x, y, i: x.argsort(1, stable=True)),
    "argsort_flat": ("f", lambda x, y, i: x[:, 0].argsort(stable=True)),
    "matmul": ("fdi", lambda x, y, i: x.T @ y),
    "matmul_vector": ("fd", lambda x, y, i: x @ y[0]),
    "matmul_transposed_vector": ("fd", lambda x, y, i: x.T @ y[:, 0]),
    "dot": ("fd", lambda x, y, i: x.reshape(-1) @ y.reshape(-1)),
    "zeros": ("f", lambda x, y, i: np.zeros_like(x) + 1),
    "arange": ("f", lambda x, y, i: np.arange(x.size)),
    "eye": ("f", lambda x, y, i: np.eye(x.shape[1], dtype=x.dtype)),
    "uniform": ("f", lambda x, y, i: RNG.random(x.shape, x.dtype)),
    "normal": ("f", lambda x, y, i: RNG.standard_normal(x.shape, x.dtype)),
}


def measure(
    exe: Path, names: list[str], size: str, letter: str
) -> list[tuple[str, float, float, float]]:
    """Gives each op's label, and its seconds in NumPy, eagerly and compiled."""
    x, y = RNG.uniform(1, 9, (2, *SHAPES[size])).astype(DTYPES[letter])
    arrays = {"x": x, "y": y, "i": RNG.permutation(len(x))}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            np.save(Path(folder, name), array)
        time.sleep(0.3)  # OpenBLAS's threads spin for a while after a product.
        report = subprocess.check_output([exe.resolve(), folder, *names], text=True)
        for name, line in zip(names, report.splitlines(), strict=True):
            call = partial(OPS[name][1], *arrays.values())
            got = np.load(Path(folder, name + ".out.npy"))
            if name not in RANDOM and (error := mismatch([got], [np.asarray(call())], 1e-3)):
                sys.exit(f"{name} of {x.dtype}{x.shape}: {error}")
            eager_s, static_s = map(float, line.split())
            rows.append((f"{name} {x.dtype} {size}", median_seconds(call), eager_s, static_s))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--native", type=Path, metavar="EXE", required=True)
    parser.add_argument("--only", metavar="NAME", help="one op, or several with commas")
    options = parser.parse_args()
    chosen = options.only.split(",") if options.only else list(OPS)
    if unknown := set(chosen) - set(OPS):
        parser.error(f"unknown ops: {', '.join(sorted(unknown))}")
    rows = []
    for size in SHAPES:
        for letter in DTYPES:
            names = [name for name in chosen if letter in OPS[name][0]]
            rows += measure(options.native, names, size, letter)
    print(f"{'microseconds':42}{'NumPy':>10}{'eager':>10}{'static':>10}   NumPy / each")
    for label, *times in sorted(rows, key=lambda row: row[1] / max(row[2:])):
        ratios = "".join(f"{times[0] / time:8.2f}" for time in times[1:])
        print(f"{label:42}" + "".join(f"{time * 1e6:10.2f}" for time in times) + ratios)
    for column, mode in enumerate(("eager", "static"), 1):
        speedups = [times[0] / times[column] for _, *times in rows]
        slower = sum(speedup < 1 for speedup in speedups)
        mean = geometric_mean(speedups)
        print(f"NumPy / {mode}: geometric mean {mean:.2f}x; {slower} of {len(rows)} rows under 1")


if __name__ == "__main__":
    main()
