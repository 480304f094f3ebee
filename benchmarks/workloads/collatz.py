"""The longest Collatz chain up to a limit: scalar int64 loops with continue and break."""

import numpy as np

from common import Array, Outputs, Size, Value, Versions, njit, torch_loop

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    return [np.array({"small": 1000, "large": 10000}[size], dtype=np.int64)]


def reference(limit: Array) -> Outputs:
    longest = total = 0
    for start in range(1, limit.item() + 1):
        n, steps = start, 0
        while True:
            if n == 1:
                break
            steps += 1
            if n % 2 == 0:
                n //= 2
                continue
            n = 3 * n + 1
        longest = max(longest, steps)
        total += steps
    return longest, total


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp
    from jax import lax

    def step(state: Value) -> Outputs:
        n, steps = state
        return jnp.where(n & 1 == 0, n >> 1, 3 * n + 1), steps + 1

    def chain(start: Value, state: Value) -> Outputs:
        longest, total = state
        _, steps = lax.while_loop(lambda s: s[0] != 1, step, (start, 0))
        return jnp.maximum(longest, steps), total + steps

    return {"jit": jax.jit(lambda limit: lax.fori_loop(1, limit + 1, chain, (0, 0)))}


def torch_versions() -> Versions:
    import torch

    def init(limit: Value) -> Outputs:
        return limit.clone(), *(torch.zeros_like(limit) for _ in range(2))

    def step(n: Value, steps: Value) -> Outputs:
        return torch.where(n & 1 == 0, n >> 1, 3 * n + 1), steps + 1

    def chain(_: Value, start: Value, longest: Value, total: Value) -> Outputs:
        state = start.clone(), torch.zeros_like(start)
        _, steps = torch.while_loop(lambda n, _: n != 1, step, state)
        return start - 1, torch.maximum(longest, steps), total + steps

    def eager(limit: Value) -> Outputs:
        longest = total = 0
        for start in range(1, int(limit) + 1):
            n, steps = torch.tensor(start), 0
            while n != 1:
                n, steps = 3 * n + 1 if n & 1 else n >> 1, steps + 1
            longest, total = max(longest, steps), total + steps
        return longest, total

    loops = torch_loop(init, lambda start, *_: start > 0, chain, lambda _, *outputs: outputs)
    return {"eager": eager, "while_loop": loops["while_loop"]}


def numba_versions() -> Versions:
    return {"loops": njit(reference)}
