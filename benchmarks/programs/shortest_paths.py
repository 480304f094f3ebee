"""Bellman-Ford on a dense matrix of int32 lengths, until nothing changes."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value
from loops import jitted, while_loop

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    n = {"small": 17, "large": 1000}[size]
    place = np.random.default_rng(0).random((n, 2))
    squared = ((place[:, None] - place) ** 2).sum(-1)
    return [(squared * 1e6).astype(np.int32)]


def shortest_paths(xp: ModuleType, lengths: Value) -> Outputs:
    def step(state: Outputs) -> Outputs:
        distance, rounds, _ = state
        new = (distance[:, None] + lengths).min(0)
        return new, rounds + 1, (new != distance).any()

    return tuple(while_loop(xp, lambda s: s[2], step, (lengths[0], 0, True))[:2])


reference = partial(shortest_paths, np)
jax_versions = partial(jitted, shortest_paths)
