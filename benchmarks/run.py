#!/usr/bin/env python3
"""Checks and times a folder of workloads in JAX, PyTorch, Numba and a native program.

Everything runs on two cores. Every version is checked against the workload's
NumPy reference. Versions are timed in turn for several rounds, and a peer is scored by the
median of its fastest correct version. JAX and PyTorch count as frameworks; Numba does not.

With --native EXE, the inputs are written to DIR/in0.npy, DIR/in1.npy, ... and `EXE NAME DIR`
is run once per round. It must write DIR/out0.npy, ... and end its output with one line
{"first_call_s": ..., "static_s": ..., "eager_s": ..., "graphs": ...}; "eager_s" may be null.

The exit status is 1 if the native program fails or some peer has no correct version.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

from common import Array, Size, mismatch
from worker import Worker, load_workload

PEERS = ("numpy", "jax", "torch", "numba")
FRAMEWORKS = ("jax", "torch")
ROUND_S = 0.06  # how long each version is called in each round
SLOW_S = 0.5  # a version slower than this per call is timed in one round only
# Lets XLA use AVX-512 and compile any whole loop into one kernel, not only the tiniest.
XLA_TUNED = (
    "--xla_cpu_prefer_vector_width=512 "
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000000"
)
# For every child process: two threads, and a glibc that keeps freed pages for the next call.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "2",
    "NUMBA_NUM_THREADS": "2",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
}


@dataclass
class Result:
    peer: str
    version: str
    error: str | None = None
    first_call_s: float | None = None
    eager_s: float | None = None
    graphs: int | None = None  # how many compiled graphs one native call runs
    rounds_s: list[float] = field(default_factory=list)  # each round's median time per call

    @property
    def seconds(self) -> float:
        return median(self.rounds_s)


def environments(peer: str, scratch: Path) -> dict[str, dict[str, str]]:
    """The process-wide settings a peer is tried with, by the suffix they add to a version."""
    if peer == "jax":
        return {"": {}, ", tuned": {"XLA_FLAGS": XLA_TUNED}}
    if peer == "torch":
        cache = str(scratch / "inductor")
        return {"": {"TORCHINDUCTOR_CACHE_DIR": cache, "TORCHINDUCTOR_VEC_ISA_OK": "1"}}
    return {"": {}}


def run_native(exe: Path, name: str, folder: Path, result: Result) -> list[Array]:
    for stale in folder.glob("out*.npy"):
        stale.unlink()
    process = subprocess.run([exe.resolve(), name, folder], capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"exit status {process.returncode}: {process.stderr.strip()}")
    report = json.loads(process.stdout.strip().rpartition("\n")[2])
    if not report["static_s"] > 0:
        raise RuntimeError("static_s must be positive")
    result.rounds_s.append(report["static_s"])
    if result.first_call_s is None:
        result.first_call_s, result.eager_s = report["first_call_s"], report["eager_s"]
        result.graphs = report["graphs"]
    return [np.load(folder / f"out{i}.npy") for i in range(len(list(folder.glob("out*.npy"))))]


def measure(path: Path, size: Size, options: argparse.Namespace) -> list[Result]:
    workload = load_workload(path)
    inputs = workload.inputs(size)
    expected = [np.asarray(o) for o in workload.reference(*inputs)]
    native = Result("native", "static")
    versions: list[tuple[Worker, str, Result]] = []
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for i, array in enumerate(inputs):
            np.save(scratch / f"in{i}.npy", array)
        workers = []
        for peer in options.peers:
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
            if options.native and not native.error:
                try:
                    outputs = run_native(options.native, path.stem, scratch, native)
                    native.error = mismatch(outputs, expected, workload.TOLERANCE)
                except (RuntimeError, OSError, EOFError, ValueError, KeyError, TypeError) as error:
                    native.error = f"{type(error).__name__}: {error}"
    return [result for _, _, result in versions] + ([native] if options.native else [])


def fastest(results: list[Result], *peers: str) -> Result | None:
    correct = [r for r in results if r.peer in peers and not r.error]
    return min(correct, key=lambda r: r.seconds, default=None)


def describe(result: Result | None) -> str:
    if result is None:
        return "FAILED"
    eager = f", eager {result.eager_s * 1e6:.1f} us" if result.eager_s else ""
    first = f"first call {result.first_call_s or 0:.2f} s"
    graphs = "" if result.graphs is None else f", graphs {result.graphs}"
    return f"{result.seconds * 1e6:12.1f} us  ({result.version}, {first}{eager}{graphs})"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dir", type=Path, required=True, help="folder of workload files")
    parser.add_argument("--only", metavar="NAME", help="one workload, or several with commas")
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    parser.add_argument("--peers", default="jax,torch,numba", help=f"any of {','.join(PEERS)}")
    parser.add_argument("--native", type=Path, metavar="EXE", help="program to compare")
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--json", type=Path, metavar="OUT", help="write every version's result")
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
    os.environ.update(ENVIRONMENT)
    if hasattr(os, "sched_setaffinity"):  # XLA sizes its thread pool by the usable cores
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    sizes: list[Size] = [options.size] if options.size else ["small", "large"]
    groups = {"fastest framework": FRAMEWORKS, "fastest peer": PEERS}
    ratios: dict[str, list[float]] = {group: [] for group in groups}
    records, failed = [], False
    for path in options.paths:
        for size in sizes:
            print(path.stem, size, flush=True)
            results = measure(path, size, options)
            for peer in dict.fromkeys(r.peer for r in results):
                best = fastest(results, peer)
                failed |= best is None
                print(f"  {peer:7}{describe(best)}")
            for r in results:
                if r.error:
                    print(f"  ! {r.peer} ({r.version}): {r.error.splitlines()[0][:200]}")
                seconds = None if r.error else r.seconds
                records.append({"workload": path.stem, "size": size, "call_s": seconds} | asdict(r))
            for group, peers in groups.items():
                if (native := fastest(results, "native")) and (best := fastest(results, *peers)):
                    ratios[group].append(best.seconds / native.seconds)
                    print(f"  {group} ({best.peer}) / native: {ratios[group][-1]:.2f}x")
            if options.json:
                options.json.write_text(json.dumps(records, indent=1) + "\n")
    for group, values in ratios.items():
        if values:
            rows = f"{len(values)} of {len(options.paths) * len(sizes)} rows"
            print(f"geometric mean of {group} / native, {rows}: {geometric_mean(values):.2f}x")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
