"""Gravity between all pairs of bodies, through an [n, n, 3] broadcast."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value, float32
from loops import jitted, scan

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    n = {"small": 17, "large": 1000}[size]
    rng = np.random.default_rng(0)
    return float32(*rng.standard_normal((2, n, 3)), rng.random(n) / n)


def nbody(xp: ModuleType, start: Value, speed: Value, mass: Value) -> Outputs:
    def step(state: Outputs, t: Value) -> Outputs:
        position, velocity = state
        offset = position[None] - position[:, None]
        squared = (offset * offset).sum(2) + 0.1
        pull = mass / (squared * xp.sqrt(squared))
        velocity = velocity + 0.01 * (offset * pull[:, :, None]).sum(1)
        return (position + 0.01 * velocity, velocity), t

    return tuple(scan(xp, step, (start, speed), xp.arange(10))[0])


reference = partial(nbody, np)
jax_versions = partial(jitted, nbody)
