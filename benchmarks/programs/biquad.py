"""A second-order recursive filter over several channels, one sample at a time."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Array, Outputs, Size, Value, float32
from loops import jitted, scan

TOLERANCE = 1e-5


def inputs(size: Size) -> list[Array]:
    channels = {"small": 3, "large": 1000}[size]
    return float32(np.random.default_rng(0).standard_normal((1000, channels)))


def biquad(xp: ModuleType, signal: Value) -> Outputs:
    def step(state: Outputs, x: Value) -> Outputs:
        y = 0.2 * x + state[0]
        return (0.4 * x + 0.37 * y + state[1], 0.2 * x - 0.2 * y), y

    return (scan(xp, step, (xp.zeros_like(signal[0]),) * 2, signal)[1],)


reference = partial(biquad, np)
jax_versions = partial(jitted, biquad)
