"""The game of life on a torus: bools, and rolls made of slices."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value
from loops import jitted, while_loop

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    n = {"small": 17, "large": 1000}[size]
    return [np.random.default_rng(0).random((n, n)) < 0.35]


def life(xp: ModuleType, start: Value) -> Outputs:
    def step(state: Outputs) -> Outputs:
        i, alive = state
        around = alive.astype(xp.int32)
        for axis in (0, 1):
            around = around + xp.roll(around, -1, axis) + xp.roll(around, 1, axis)
        return i + 1, (around == 3) | (alive & (around == 4))

    return (while_loop(xp, lambda s: (s[0] < 20) & s[1].any(), step, (0, start))[1],)


reference = partial(life, np)
jax_versions = partial(jitted, life)
