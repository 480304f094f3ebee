"""Adaptive Dormand-Prince steps on the Lorenz system to t = 4; a rejected step continues.

The state is float64 of shape (3, batch), and the whole batch shares one step size.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, njit, torch_loop

TOLERANCE = 1e-7


def inputs(size: Size) -> list[Array]:
    batch = {"small": 1, "large": 4096}[size]
    return [1 + 5 * np.random.default_rng(0).random((3, batch))]


def make_attempt(xp: Any, stack: Callable[..., Any], jit: Callable[..., Any] = lambda f: f) -> Any:
    """Builds `attempt(y, k1, h) -> (new y, its slope, scaled error)` for any array library."""

    @jit
    def f(s: Value) -> Value:
        x, y, z = s[0], s[1], s[2]
        return stack((10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z))

    @jit
    def attempt(y: Value, k1: Value, h: Value) -> Outputs:
        k2 = f(y + h * (1 / 5 * k1))
        k3 = f(y + h * (3 / 40 * k1 + 9 / 40 * k2))
        k4 = f(y + h * (44 / 45 * k1 - 56 / 15 * k2 + 32 / 9 * k3))
        k5 = f(y + h * (19372 / 6561 * k1 - 25360 / 2187 * k2 + 64448 / 6561 * k3 - 212 / 729 * k4))
        k6 = f(y + h * (9017 / 3168 * k1 - 355 / 33 * k2 + 46732 / 5247 * k3 + 49 / 176 * k4
                        - 5103 / 18656 * k5))  # fmt: skip
        new = y + h * (35 / 384 * k1 + 500 / 1113 * k3 + 125 / 192 * k4 - 2187 / 6784 * k5
                       + 11 / 84 * k6)  # fmt: skip
        k7 = f(new)
        error = h * (71 / 57600 * k1 - 71 / 16695 * k3 + 71 / 1920 * k4 - 17253 / 339200 * k5
                     + 22 / 525 * k6 - 1 / 40 * k7)  # fmt: skip
        return new, k7, ((error / (1e-6 + 1e-6 * xp.abs(new))) ** 2).mean() ** 0.5

    return f, attempt


def make_solver(f: Callable[..., Any], attempt: Callable[..., Any]) -> Callable[[Any], Outputs]:
    def solve(y: Value) -> Outputs:
        slope, t, h = f(y), 0.0, 0.1
        accepted = rejected = 0
        while t < 4 - 1e-9:
            h = min(h, 4 - t)
            new, new_slope, error = attempt(y, slope, h)
            factor = min(5.0, max(0.2, 0.9 * float(error) ** -0.2))
            if error > 1:
                h *= factor
                rejected += 1
                continue
            y, slope, t, h = new, new_slope, t + h, h * factor
            accepted += 1
        return y, accepted, rejected

    return solve


def reference(y: Array) -> Outputs:
    return make_solver(*make_attempt(np, np.stack))(y)


def masked_step(
    where: Function,
    attempt: Function,
    y: Value,
    slope: Value,
    t: Value,
    h: Value,
    accepted: Value,
    rejected: Value,
) -> Outputs:
    """One attempt with the rejection as a select, for JAX and PyTorch alike."""
    h = h.clip(max=4 - t)
    new, new_slope, error = attempt(y, slope, h)
    ok = error <= 1
    y, slope, t = where(ok, new, y), where(ok, new_slope, slope), where(ok, t + h, t)
    return y, slope, t, h * (0.9 * error**-0.2).clip(0.2, 5.0), accepted + ok, rejected + ~ok


def running(y: Value, slope: Value, t: Value, *_: Value) -> Value:
    return t < 4 - 1e-9


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    f, attempt = make_attempt(jnp, jnp.stack)

    def solve(y: Value) -> Outputs:
        y, *_, accepted, rejected = jax.lax.while_loop(
            lambda s: running(*s),
            lambda s: masked_step(jnp.where, attempt, *s),
            (y, f(y), 0.0, 0.1, 0, 0),
        )
        return y, accepted, rejected

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    import torch

    f, attempt = make_attempt(torch, torch.stack)

    def init(y: Value) -> Outputs:
        t, h = y.new_tensor(0.0), y.new_tensor(0.1)
        return y.clone(), f(y), t, h, torch.tensor(0), torch.tensor(0)

    def body(_: Value, *state: Value) -> Value:
        return masked_step(torch.where, attempt, *state)

    loops = torch_loop(init, running, body, lambda y, *rest: (y, *rest[-2:]))
    return loops | {"eager": make_solver(f, attempt)}


def numba_versions() -> Versions:
    @njit
    def stack(rows: Value) -> Value:
        out = np.empty((3, rows[0].size))
        for i in range(3):
            for j in range(rows[i].size):
                out[i, j] = rows[i][j]
        return out

    f, attempt = make_attempt(np, stack, njit)
    return {"arrays": njit(make_solver(f, attempt))}
