"""Sparse recovery by soft thresholding: a matrix and its transpose against vectors."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value, float32
from loops import jitted, while_loop

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    m, n = {"small": (17, 45), "large": (1000, 2001)}[size]
    rng = np.random.default_rng(0)
    a = rng.standard_normal((m, n)) / m**0.5
    return float32(a, a @ (rng.standard_normal(n) * (rng.random(n) < 0.1)))


def ista(xp: ModuleType, a: Value, b: Value) -> Outputs:
    def step(state: Outputs) -> Outputs:
        i, x, _ = state
        z = x - 0.1 * (a.T @ (a @ x - b))
        new = xp.sign(z) * xp.maximum(xp.abs(z) - 0.005, 0)
        return i + 1, new, xp.abs(new - x).max()

    start = (0, xp.zeros_like(a[0]), xp.float32(1))
    return (while_loop(xp, lambda s: (s[0] < 60) & (s[2] >= 1e-6), step, start)[1],)


reference = partial(ista, np)
jax_versions = partial(jitted, ista)
