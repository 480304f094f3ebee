"""A Kalman filter with one measurement a step: small float64 products."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value
from loops import jitted, scan

TOLERANCE = 1e-8


def inputs(size: Size) -> list[Array]:
    n = {"small": 3, "large": 17}[size]
    normal = np.random.default_rng(0).standard_normal
    return [0.95 * np.linalg.qr(normal((n, n)))[0], normal(n), normal(1000)]


def kalman(xp: ModuleType, f: Value, h: Value, measurements: Value) -> Outputs:
    noise = 0.01 * xp.eye(len(h))

    def step(state: Outputs, z: Value) -> Outputs:
        x, p = f @ state[0], f @ state[1] @ f.T + noise
        ph = p @ h
        gain = ph / (h @ ph + 0.25)
        x = x + gain * (z - h @ x)
        return (x, p - gain[:, None] * ph), x

    (_, p), track = scan(xp, step, (xp.zeros_like(h), xp.eye(len(h))), measurements)
    return track, p


reference = partial(kalman, np)
jax_versions = partial(jitted, kalman)
