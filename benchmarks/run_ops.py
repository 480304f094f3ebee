#!/usr/bin/env python3
"""Checks and times each op, eagerly and compiled, against the faster of NumPy and PyTorch.

The rows are in ops/. The exit status is 1 if one fails, or differs from a peer's result.
"""

import argparse
import importlib
import pkgutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from math import inf
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import torch

import ops
from common import Array, Value, median_seconds, mismatch

GOAL = 1.5
# A time is the better of two medians, taken a while apart. As in ops.cc.
ROUNDS = 2
BUDGET_S = 0.006
# The two sides take turns by batches, whose results wait on disk.
BATCH = 48
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2}
PEERS = ("NumPy", "PyTorch")
MODES = ("eager", "static")


@dataclass
class Case:
    name: str
    op: ops.Op
    dtype: str
    size: str
    seconds: dict[str, float] = field(default_factory=dict)  # By peer or mode.
    error: str | None = None

    @property
    def label(self) -> str:
        return f"{self.name} {self.dtype} {self.size}"

    def ratio(self, mode: str) -> float:
        return self.seconds[mode] / min(self.seconds.get(peer, inf) for peer in PEERS)

    @property
    def worst_ratio(self) -> float:
        return max(map(self.ratio, MODES))


def as_array(value: Value) -> Array:
    if isinstance(value, torch.Tensor) and value.dtype == torch.bfloat16:
        value = value.float()
    return np.asarray(value)


class Operands:
    """A case's inputs as each side takes them."""

    def __init__(self, case: Case, prefix: Path) -> None:
        self.tensors, self.arrays, self.files = [], [], []
        for index, array in enumerate(case.op.inputs(case.size, np.random.default_rng(0))):
            tensor = torch.tensor(np.array(array, order="C"))
            if tensor.dtype == torch.float64:
                tensor = tensor.to(getattr(torch, case.dtype))
            suffix = ".bfloat16.npy" if tensor.dtype == torch.bfloat16 else ".npy"
            self.tensors.append(tensor)
            self.arrays.append(as_array(tensor))
            self.files.append(f"{prefix}{index}{suffix}")
            np.save(self.files[-1], self.arrays[-1])

    def calls(self, case: Case) -> dict[str, Callable[[], Any]]:
        found: dict[str, Callable[[], Any]] = {}
        if case.op.numpy and case.dtype != "bfloat16":
            found["NumPy"] = partial(case.op.numpy, *self.arrays)
        if case.op.torch:
            found["PyTorch"] = partial(case.op.torch, *self.tensors)
        return found


def load_outputs(prefix: str) -> list[Array]:
    outputs: list[Array] = []
    while (path := Path(f"{prefix}{len(outputs)}.npy")).exists():
        outputs.append(np.load(path))
    return outputs


def check(case: Case, operands: Operands, prefix: str) -> str | None:
    eager, static = (load_outputs(prefix + mode) for mode in MODES)
    if not case.op.same_values:
        eager, static = ([np.zeros_like(a) for a in arrays] for arrays in (eager, static))
    if [a.tobytes() for a in eager] != [a.tobytes() for a in static]:
        return "the eager and static results differ"
    if not (calls := operands.calls(case)):
        return "no peer runs it"
    for peer, call in calls.items():
        try:
            result = call()
        except Exception as error:
            return f"{peer} raises {error!r}"
        want = [as_array(a) for a in (result if isinstance(result, tuple | list) else [result])]
        if not case.op.view and any(
            np.may_share_memory(a, b) for a in want for b in operands.arrays
        ):
            return f"{peer} gives a view, and produces no elements"
        if not case.op.same_values:
            want = [np.zeros_like(a) for a in want]
        if difference := mismatch(static, want, TOLERANCES.get(case.dtype, 1e-3)):
            return f"against {peer}, {difference}"
    return None


def time_peers(batch: list[tuple[Case, Operands]]) -> None:
    median_seconds(torch.ones(1 << 20).exp, 0.05)  # Threads are slow just after they wake.
    for _ in range(ROUNDS):
        for case, operands in batch:
            for peer, call in operands.calls(case).items():
                best = case.seconds.get(peer, inf)
                # Another round would not bring a peer that is far behind to the front.
                if best == inf or best < 3 * min(case.seconds.get(p, inf) for p in PEERS):
                    case.seconds[peer] = min(best, median_seconds(call, BUDGET_S))


def measure(exe: Path, cases: list[Case], folder: Path) -> None:
    shared: dict[tuple[ops.Inputs, str, str], Operands] = {}
    batch, lines = [], []
    for index, case in enumerate(cases):
        if (key := (case.op.inputs, case.dtype, case.size)) not in shared:
            shared[key] = Operands(case, folder / f"{index}in")
        batch.append((case, shared[key]))
        words = [case.name, f"{folder}/{index}", *shared[key].files]
        lines.append(" ".join(f'"{word}"' for word in words))
    time.sleep(0.2)  # The peers' idle threads spin for a while. Ours end with their process.
    report = subprocess.check_output([exe.resolve()], input="\n".join(lines), text=True)
    for index, ((case, operands), line) in enumerate(zip(batch, report.splitlines(), strict=True)):
        if line.startswith("error "):
            case.error = line.removeprefix("error ")
        else:
            case.seconds = dict(zip(MODES, map(float, line.split()), strict=True))
            case.error = check(case, operands, f"{folder}/{index}")
    time_peers([(case, operands) for case, operands in batch if not case.error])


def all_rows() -> Iterator[tuple[str, str, ops.Op]]:
    families: dict[str, str] = {}
    for module in pkgutil.iter_modules(ops.__path__):
        for name, op in importlib.import_module(f"ops.{module.name}").OPS.items():
            if families.setdefault(name, module.name) != module.name:
                sys.exit(f"{name} is a row of both {families[name]} and {module.name}")
            yield module.name, name, op


def print_table(cases: list[Case]) -> None:
    width = max(len(case.label) for case in cases) + 2
    head = "".join(f"{column:>11}" for column in PEERS + MODES)
    print(f"{'microseconds':{width}}{head}   each / the faster peer")
    for case in sorted(cases, key=lambda case: -case.worst_ratio):
        times = (case.seconds.get(column) for column in PEERS + MODES)
        cells = "".join(f"{time * 1e6:11.2f}" if time else f"{'':11}" for time in times)
        ratios = "".join(f"{case.ratio(mode):8.2f}" for mode in MODES)
        print(f"{case.label:{width}}{cells}{ratios}")
    for mode in MODES:
        mean = geometric_mean(case.ratio(mode) for case in cases)
        over = sum(case.ratio(mode) > GOAL for case in cases)
        print(f"{mode} / the faster peer: geometric mean {mean:.2f}x; {over} rows over {GOAL}x")
    over = sum(case.worst_ratio > GOAL for case in cases)
    print(f"{over} of {len(cases)} rows are over {GOAL}x in either mode")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--native", type=Path, metavar="EXE", required=True)
    parser.add_argument("--only", metavar="NAME", help="ops or families, with commas")
    parser.add_argument("--size", choices=ops.SHAPES, help="default: all")
    options = parser.parse_args()
    rows = list(all_rows())
    if options.only:
        chosen = set(options.only.split(","))
        if unknown := chosen - {word for row in rows for word in row[:2]}:
            parser.error(f"unknown ops or families: {', '.join(sorted(unknown))}")
        rows = [row for row in rows if chosen & set(row[:2])]
    cases = [
        Case(name, op, ops.DTYPES[letter], size)
        for _, name, op in rows
        for letter in op.dtypes
        for size in op.sizes
        if options.size in (None, size)
    ]
    if not cases:
        parser.error("no row has that size")
    cases.sort(key=lambda case: (case.size, case.dtype))  # So that a batch shares its inputs.
    torch.set_grad_enabled(False)
    for start in range(0, len(cases), BATCH):
        with tempfile.TemporaryDirectory() as folder:
            measure(options.native, cases[start : start + BATCH], Path(folder))
    if timed := [case for case in cases if not case.error]:
        print_table(timed)
    for case in cases:
        if case.error:
            print(f"FAILED {case.label}: {case.error}")
    return int(len(timed) < len(cases))


if __name__ == "__main__":
    sys.exit(main())
