#!/usr/bin/env python3
"""Times what a call costs beside its kernels: `x + 1` against JAX, graph breaks, and appends."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np

from common import median_seconds
from worker import start_peer


def jax_seconds() -> float:
    import jax

    convert, _ = start_peer("jax")
    x = convert(np.arange(16, dtype=np.float32))
    increment = jax.jit(lambda x: x + 1)
    return median_seconds(lambda: increment(x).block_until_ready(), 0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--native", type=Path, metavar="EXE", required=True)
    report = json.loads(subprocess.check_output([parser.parse_args().native.resolve()]))
    jax_s = jax_seconds()
    print(f"{'x + 1, JAX':36}{jax_s * 1e9:8.0f} ns")
    for name, value in report.items():
        if name.startswith("x + 1"):
            print(f"{name:36}{value * 1e9:8.0f} ns   JAX / this: {jax_s / value:.1f}x")
        elif name.startswith("break"):
            eager_s, static_s = value
            print(f"{name:36}{static_s * 1e6:8.1f} us   eager / this: {eager_s / static_s:.2f}x")
        elif name.startswith("append"):
            eager_s, static_s = value
            print(f"{name:36}{static_s * 1e9:8.1f} ns each   eager: {eager_s * 1e9:.0f} ns")
    print(f"heap growth over a million calls: {report['bytes grown']:.0f} bytes")


if __name__ == "__main__":
    main()
