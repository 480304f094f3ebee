"""The likeliest path of a hidden Markov model: max and argmax down columns."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value, float32
from loops import jitted, scan

TOLERANCE = 1e-5


def inputs(size: Size) -> list[Array]:
    states, steps = {"small": (17, 300), "large": (1000, 30)}[size]
    normal = np.random.default_rng(0).standard_normal
    return float32(normal((states, states)), normal((steps, states)))


def viterbi(xp: ModuleType, transitions: Value, emissions: Value) -> Outputs:
    def forward(score: Value, emission: Value) -> Outputs:
        candidates = score[:, None] + transitions
        return candidates.max(0) + emission, candidates.argmax(0)

    score, parents = scan(xp, forward, xp.zeros_like(emissions[0]), emissions)
    _, path = scan(xp, lambda state, row: (row[state], state), score.argmax(), parents[::-1])
    return path[::-1], score.max()


reference = partial(viterbi, np)
jax_versions = partial(jitted, viterbi)
