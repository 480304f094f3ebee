"""Ridge logistic regression by gradient descent with a nested backtracking line search.

In float64, because the line search compares losses that differ in their last digits.
"""

from types import ModuleType

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, njit, torch_compile

TOLERANCE = 1e-8


def inputs(size: Size) -> list[Array]:
    n, d = {"small": (256, 16), "large": (8192, 128)}[size]
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, d)) * np.linspace(0.3, 2, d)
    return [x, np.sign(x @ rng.standard_normal(d) / d**0.5 + 0.5 * rng.standard_normal(n))]


def make_model(xp: ModuleType, jit: Function = lambda f: f) -> Outputs:
    """Builds the loss and its gradient, which reuses the loss's margins, for the library `xp`."""

    @jit
    def loss(x: Value, y: Value, w: Value) -> Outputs:
        margins = y * (x @ w)
        return xp.log1p(xp.exp(-margins)).mean() + 0.005 * (w @ w), margins

    @jit
    def gradient(x: Value, y: Value, w: Value, margins: Value) -> Outputs:
        g = 0.01 * w - (y / (1 + xp.exp(margins))) @ x / len(y)
        return g, g @ g

    return loss, gradient


def make_solver(xp: ModuleType, loss: Function, gradient: Function) -> Function:
    def solve(x: Value, y: Value) -> Outputs:
        w = xp.zeros_like(x[0])
        value, margins = loss(x, y, w)
        step, iterations, trials = 1.0, 0, 0
        while iterations < 200:
            g, norm = gradient(x, y, w, margins)
            if norm < 1e-8:
                break
            step *= 2
            while True:
                trials += 1
                candidate = w - step * g
                new_value, margins = loss(x, y, candidate)
                if new_value <= value - 0.5 * step * norm:
                    break
                step *= 0.5
            w, value = candidate, new_value
            iterations += 1
        return w, iterations, trials

    return solve


def reference(x: Array, y: Array) -> Outputs:
    return make_solver(np, *make_model(np))(x, y)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp
    from jax import lax

    loss, gradient = make_model(jnp)

    def solve(x: Value, y: Value) -> Value:
        def descend(state: Value) -> Outputs:
            w, iterations, trials, step, value, g, norm = state

            def attempt(search: Value) -> Outputs:
                step = search[0] * 0.5
                return step, search[1] + 1, *loss(x, y, w - step * g)

            step, trials, new_value, margins = lax.while_loop(
                lambda s: s[2] > value - 0.5 * s[0] * norm, attempt, attempt((4 * step, trials))
            )
            w = w - step * g
            return w, iterations + 1, trials, step, new_value, *gradient(x, y, w, margins)

        w = jnp.zeros_like(x[0])
        value, margins = loss(x, y, w)
        state = w, 0, 0, 1.0, value, *gradient(x, y, w, margins)
        return lax.while_loop(lambda s: (s[-1] >= 1e-8) & (s[1] < 200), descend, state)[:3]

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    """No while_loop version: the nested loops compiled, but did not return, in PyTorch 2.10."""
    import torch

    return {
        "eager": make_solver(torch, *make_model(torch)),
        "compiled body": make_solver(torch, *make_model(torch, torch_compile)),
    }


def numba_versions() -> Versions:
    return {"arrays": njit(make_solver(np, *make_model(np, njit)))}
