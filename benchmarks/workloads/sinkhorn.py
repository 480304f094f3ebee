"""Log-domain Sinkhorn iterations, until no row potential moves by 1e-3."""

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    """The log kernel (-cost / epsilon) and the logs of the two marginals."""
    n = {"small": 64, "large": 512}[size]
    rng = np.random.default_rng(0)
    x, y = rng.random((2, n, 2))
    a, b = rng.uniform(0.5, 1.5, (2, n))
    cost = ((x[:, None] - y[None]) ** 2).sum(-1)
    return float32(-cost / 0.03, np.log(a / a.sum()), np.log(b / b.sum()))


def logsumexp(x: Array, axis: int) -> Array:
    top = x.max(axis, keepdims=True)
    return np.log(np.exp(x - top).sum(axis)) + top.squeeze(axis)


def reference(kernel: Array, log_a: Array, log_b: Array) -> Outputs:
    u, v = np.zeros_like(log_a), np.zeros_like(log_b)
    iterations = 0
    while iterations < 500:
        iterations += 1
        old = u
        u = log_a - logsumexp(kernel + v, 1)
        v = log_b - logsumexp(kernel + u[:, None], 0)
        if np.abs(u - old).max() < 1e-3:
            break
    return u, v, iterations


def step(
    logsumexp: Function,
    kernel: Value,
    log_a: Value,
    log_b: Value,
    old: Value,
    v: Value,
    change: Value,
    k: Value,
) -> Outputs:
    """One iteration, for JAX and PyTorch alike."""
    u = log_a - logsumexp(kernel + v, 1)
    return u, log_b - logsumexp(kernel + u[:, None], 0), abs(u - old).max(), k + 1


def running(u: Value, v: Value, change: Value, k: Value) -> Value:
    return (change >= 1e-3) & (k < 500)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def solve(kernel: Value, log_a: Value, log_b: Value) -> Outputs:
        u, v, _, k = jax.lax.while_loop(
            lambda s: running(*s),
            lambda s: step(jax.nn.logsumexp, kernel, log_a, log_b, *s),
            (jnp.zeros_like(log_a), jnp.zeros_like(log_b), jnp.float32(1), 0),
        )
        return u, v, k

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    import torch

    def init(kernel: Value, log_a: Value, log_b: Value) -> Outputs:
        return torch.zeros_like(log_a), torch.zeros_like(log_b), torch.tensor(1.0), torch.tensor(0)

    def body(*arguments: Value) -> Value:
        return step(torch.logsumexp, *arguments)

    return torch_loop(init, running, body, lambda u, v, _, k: (u, v, k))


def numba_versions() -> Versions:
    """Explicit loops: Numba has no max along an axis."""
    from numba import prange

    def update(matrix: Value, target: Value, other: Value) -> Value:
        out = np.empty_like(target)
        for i in prange(out.size):
            top, total = np.float32(-1e30), np.float32(0)
            for j in range(other.size):
                top = max(top, matrix[i, j] + other[j])
            for j in range(other.size):
                total += np.exp(matrix[i, j] + other[j] - top)
            out[i] = target[i] - np.log(total) - top
        return out

    def solver(update: Function) -> Function:
        def solve(kernel: Value, log_a: Value, log_b: Value) -> Outputs:
            u, v, transposed = np.zeros_like(log_a), np.zeros_like(log_b), kernel.T.copy()
            iterations = 0
            while iterations < 500:
                iterations += 1
                old, u = u, update(kernel, log_a, v)
                v = update(transposed, log_b, u)
                if np.abs(u - old).max() < 1e-3:
                    break
            return u, v, iterations

        return njit(solve)

    return {"loops": solver(njit(update)), "parallel loops": solver(njit(update, parallel=True))}
