"""Dense conjugate gradient, until the residual has shrunk by 1e-4."""

import numpy as np

from common import Array, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 1e-3


def inputs(size: Size) -> list[Array]:
    n = {"small": 64, "large": 1024}[size]
    rng = np.random.default_rng(0)
    m = rng.standard_normal((n, 2 * n))
    return float32(m @ m.T / (2 * n), rng.standard_normal(n))


def reference(a: Array, b: Array) -> Outputs:
    x, r, p = np.zeros_like(b), b.copy(), b.copy()
    rs = r @ r
    goal = 1e-8 * rs
    iterations = 0
    while iterations < 1000:
        iterations += 1
        ap = a @ p
        alpha = rs / (p @ ap)
        x += alpha * p
        r -= alpha * ap
        rs_new = r @ r
        if rs_new < goal:
            break
        p = r + (rs_new / rs) * p
        rs = rs_new
    return x, iterations


def step(
    a: Value, b: Value, x: Value, r: Value, p: Value, rs: Value, goal: Value, k: Value
) -> Outputs:
    """One iteration, for JAX and PyTorch; `goal * 1` because torch.while_loop forbids aliases."""
    ap = a @ p
    alpha = rs / (p @ ap)
    r = r - alpha * ap
    rs_new = r @ r
    return x + alpha * p, r, r + (rs_new / rs) * p, rs_new, goal * 1, k + 1


def running(x: Value, r: Value, p: Value, rs: Value, goal: Value, k: Value) -> Value:
    return (rs >= goal) & (k < 1000)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def solve(a: Value, b: Value) -> Outputs:
        rs = b @ b
        state = jnp.zeros_like(b), b, b, rs, 1e-8 * rs, 0
        x, *_, k = jax.lax.while_loop(lambda s: running(*s), lambda s: step(a, b, *s), state)
        return x, k

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    import torch

    def init(a: Value, b: Value) -> Outputs:
        rs = b @ b
        return torch.zeros_like(b), b.clone(), b.clone(), rs, 1e-8 * rs, torch.tensor(0)

    return torch_loop(init, running, step, lambda *state: (state[0], state[-1]))


def numba_versions() -> Versions:
    return {"arrays": njit(reference)}
