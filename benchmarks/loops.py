"""Loops that run in NumPy and in JAX, so that a file in programs/ states its algorithm once."""

from functools import partial
from types import ModuleType

import numpy as np

from common import Function, Outputs, Value, Versions


def scan(xp: ModuleType, step: Function, state: Value, items: Value) -> Outputs:
    if xp is not np:
        import jax

        return tuple(jax.lax.scan(step, state, items))
    outputs = []
    for item in items:
        state, output = step(state, item)
        outputs.append(output)
    return state, np.stack(outputs)


def while_loop(xp: ModuleType, test: Function, step: Function, state: Value) -> Value:
    if xp is not np:
        import jax

        return jax.lax.while_loop(test, step, state)
    while test(state):
        state = step(state)
    return state


def jitted(program: Function) -> Versions:
    import jax

    return {"jit": jax.jit(partial(program, jax.numpy))}
