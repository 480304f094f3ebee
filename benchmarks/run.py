#!/usr/bin/env python3
"""Checks and times a folder of workloads in NumPy, JAX, PyTorch, Numba and a native program.

Everything runs on two cores. Every version is checked against the workload's
NumPy reference. Versions are timed in turn for several rounds, and a peer is scored by the
median of its fastest correct version. JAX and PyTorch count as frameworks; Numba does not.

The inputs are written to a folder, and the program of native.cc runs on them once a round.

The exit status is 1 if the native program fails or some peer has no correct version.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from common import Array, Size, mismatch
from results import PEERS, Result, Row, draw_chart, summary, table
from worker import Worker, load_workload

ROUND_S = 0.06  # how long each version is called in each round
SLOW_S = 0.5  # a version slower than this per call is timed in one round only
# Lets XLA use AVX-512 and compile any whole loop into one kernel, not only the tiniest.
XLA_TUNED = (
    "--xla_cpu_prefer_vector_width=512 "
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)


def environments(peer: str, scratch: Path) -> dict[str, dict[str, str]]:
    """The process-wide settings a peer is tried with, by the suffix they add to a version."""
    if peer == "jax":
        return {"": {}, ", tuned": {"XLA_FLAGS": XLA_TUNED}}
    if peer == "torch":
        cache = str(scratch / "inductor")
        return {"": {"TORCHINDUCTOR_CACHE_DIR": cache, "TORCHINDUCTOR_VEC_ISA_OK": "1"}}
    return {"": {}}


def run_native(exe: Path, *arguments: str | Path, cache: Path | None = None) -> dict[str, Any]:
    env = os.environ | {"DY2ST_CACHE_DIR": str(cache or "")}
    process = subprocess.run([exe.resolve(), *arguments], capture_output=True, text=True, env=env)
    if process.returncode:
        raise RuntimeError(f"exit status {process.returncode}: {process.stderr.strip()}")
    return dict(json.loads(process.stdout))


def save_inputs(folder: Path, kind: str, arrays: list[Array]) -> None:
    for i, array in enumerate(arrays):
        np.save(folder / f"{kind}{i}.npy", array)


def time_native(
    exe: Path, name: str, folder: Path, *mode: str
) -> tuple[dict[str, Any], list[Array]]:
    for stale in folder.glob("out*.npy"):
        stale.unlink()
    report = run_native(exe, name, folder, *mode)
    count = len(list(folder.glob("out*.npy")))
    return report, [np.load(folder / f"out{i}.npy") for i in range(count)]


def sum_up_native(
    exe: Path, name: str, folder: Path, reports: list[dict[str, Any]], result: Result
) -> None:
    result.rounds_s = [report["static_s"] for report in reports]
    result.first_call_s = median(report["first_call_s"] for report in reports)
    result.eager_s = median(report["eager_s"] for report in reports)
    result.graphs = reports[0]["graphs"]
    # The first of these fills the cache.
    warm = [run_native(exe, name, folder, "static", cache=folder / "cache") for _ in range(4)][1:]
    result.warm_first_call_s = median(report["first_call_s"] for report in warm)
    result.static_bytes = warm[0]["bytes"]
    result.eager_bytes = run_native(exe, name, folder, "eager")["bytes"]


def measure(path: Path, size: Size, options: argparse.Namespace) -> Row:
    workload = load_workload(path)
    inputs = workload.inputs(size)
    expected = [np.asarray(o) for o in workload.reference(*inputs)]
    native = Result("native", "static")
    reports = []
    versions: list[tuple[Worker, str, Result]] = []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        save_inputs(scratch, "in", inputs)
        workers = []
        for peer in options.peers:
            if peer != "numpy" and not hasattr(workload, f"{peer}_versions"):
                continue
            for suffix, env in environments(peer, scratch).items():
                worker = Worker(peer, env, path, inputs)
                stack.callback(worker.close)
                workers.append((worker, peer, suffix))
        for worker, peer, suffix in workers:
            versions += [(worker, n, Result(peer, n + suffix)) for n in worker.ask("names")]
        for worker, name, result in versions:
            try:
                result.first_call_s, outputs = worker.ask("first_call", name)
                result.error = mismatch(outputs, expected, workload.TOLERANCE)
            except RuntimeError as error:
                result.error = str(error)
        for _ in range(options.rounds):
            for worker, name, result in versions:
                if not result.error and not (result.rounds_s and result.seconds > SLOW_S):
                    result.rounds_s.append(median(worker.ask("sample", name, ROUND_S)))
            if not native.error:
                try:
                    report, outputs = time_native(options.native, path.stem, scratch)
                    reports.append(report)
                    native.error = mismatch(outputs, expected, workload.TOLERANCE)
                except RuntimeError as error:
                    native.error = str(error)
        if not native.error:
            sum_up_native(options.native, path.stem, scratch, reports, native)
    return Row(path.stem, size, [result for _, _, result in versions] + [native])


def describe(result: Result | None) -> str:
    if result is None:
        return "FAILED"
    eager = f", eager {result.eager_s * 1e6:.1f} us" if result.eager_s else ""
    first = f"first call {result.first_call_s:.2f} s"
    graphs = "" if result.graphs is None else f", graphs {result.graphs}"
    return f"{result.seconds * 1e6:12.1f} us  ({result.version}, {first}{eager}{graphs})"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dir", type=Path, required=True, help="folder of workload files")
    parser.add_argument("--only", metavar="NAME", help="one workload, or several with commas")
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    parser.add_argument("--peers", default=",".join(PEERS), help="default: %(default)s")
    parser.add_argument(
        "--native", type=Path, metavar="EXE", required=True, help="program to compare"
    )
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--json", type=Path, metavar="OUT", help="write every version's result")
    parser.add_argument(
        "--chart", type=Path, metavar="OUT", help="draw the ratios, as .png or .svg"
    )
    options = parser.parse_args()
    options.peers = [peer for peer in options.peers.split(",") if peer]
    if unknown := set(options.peers) - set(PEERS):
        parser.error(f"unknown peers: {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    found = {path.stem: path for path in sorted(options.dir.glob("*.py"))}
    names = options.only.split(",") if options.only else list(found)
    if not names or not set(names) <= set(found):
        parser.error(f"the workloads in {options.dir} are: {', '.join(found) or 'none'}")
    options.paths = [found[name] for name in names]
    return options


def main() -> int:
    options = parse_options()
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pool by the usable cores
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    sizes: list[Size] = [options.size] if options.size else ["small", "large"]
    rows, failed = [], False
    for path in options.paths:
        for size in sizes:
            print(path.stem, size, flush=True)
            row = measure(path, size, options)
            rows.append(row)
            for peer in dict.fromkeys(r.peer for r in row.results):
                best = row.fastest(peer)
                failed |= best is None
                print(f"  {peer:7}{describe(best)}")
            for r in row.results:
                if r.error:
                    print(f"  ! {r.peer} ({r.version}): {r.error.splitlines()[0][:200]}")
            if options.json:
                options.json.write_text(json.dumps([asdict(r) for r in rows], indent=1) + "\n")
    print(f"\n{table(rows)}\n\n{summary(rows)}")
    if options.chart:
        draw_chart(rows, options.chart)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
