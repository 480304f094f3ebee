"""Metropolis chains in three dimensions, on noise drawn beforehand: narrow float64 rows."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value
from loops import jitted, scan

TOLERANCE = 1e-9


def inputs(size: Size) -> list[Array]:
    chains, steps = {"small": (1, 1000), "large": (1000, 200)}[size]
    rng = np.random.default_rng(0)
    return [rng.standard_normal((steps, chains, 3)), rng.random((steps, chains))]


def metropolis(xp: ModuleType, steps: Value, uniforms: Value) -> Outputs:
    def log_density(x: Value) -> Value:
        radius = (x * x).sum(1)
        return -2 * xp.log1p(radius) - 0.1 * radius

    def step(state: Outputs, t: Value) -> Outputs:
        x, density, accepted = state
        proposal = x + 0.7 * steps[t]
        proposed = log_density(proposal)
        accept = uniforms[t] < xp.exp(proposed - density)
        x = xp.where(accept[:, None], proposal, x)
        return (x, xp.where(accept, proposed, density), accepted + accept), t

    x = xp.zeros_like(steps[0])
    start = (x, log_density(x), xp.zeros(len(x), xp.int64))
    (x, _, accepted), _ = scan(xp, step, start, xp.arange(len(steps)))
    return x, accepted


reference = partial(metropolis, np)
jax_versions = partial(jitted, metropolis)
