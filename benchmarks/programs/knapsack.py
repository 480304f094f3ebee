"""The 0/1 knapsack table: integers, and a gather at a shift that the data decides."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value
from loops import jitted, scan

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    items, room = {"small": (17, 1000), "large": (200, 100_003)}[size]
    rng = np.random.default_rng(0)
    weights = rng.integers(1, room // 5, items)
    return [weights, rng.integers(1, 1000, items, dtype=np.int32), np.zeros(room, np.int32)]


def knapsack(xp: ModuleType, weights: Value, values: Value, start: Value) -> Outputs:
    room = xp.arange(len(start))

    def step(best: Value, i: Value) -> Outputs:
        left = room - weights[i]
        return xp.where(left >= 0, xp.maximum(best, best[xp.maximum(left, 0)] + values[i]), best), i

    return (scan(xp, step, start, xp.arange(len(weights)))[0],)


reference = partial(knapsack, np)
jax_versions = partial(jitted, knapsack)
