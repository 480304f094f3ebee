"""No control flow: layer norm, matmul, GELU (tanh form), matmul, residual, softmax."""

import numpy as np

from common import Array, Outputs, Size, Value, Versions, float32, njit, torch_compile

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    rows, d = {"small": (32, 64), "large": (512, 512)}[size]
    normal = np.random.default_rng(0).standard_normal
    x, gain, shift = normal((rows, d)), 1 + 0.1 * normal(d), 0.1 * normal(d)
    w1, b1 = normal((d, 4 * d)) / d**0.5, 0.1 * normal(4 * d)
    w2, b2 = normal((4 * d, d)) / (4 * d) ** 0.5, 0.1 * normal(d)
    return float32(x, gain, shift, w1, b1, w2, b2)


def reference(
    x: Array, gain: Array, shift: Array, w1: Array, b1: Array, w2: Array, b2: Array
) -> Outputs:
    h = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gain + shift
    h = h @ w1 + b1
    h = 0.5 * h * (1 + np.tanh(0.7978845608 * (h + 0.044715 * h * h * h)))
    y = x + h @ w2 + b2
    e = np.exp(y - y.max(1, keepdims=True))
    return (e / e.sum(1, keepdims=True),)


def jax_versions() -> Versions:
    import jax

    def block(
        x: Value, gain: Value, shift: Value, w1: Value, b1: Value, w2: Value, b2: Value
    ) -> Outputs:
        h = jax.nn.standardize(x, epsilon=1e-5) * gain + shift
        return (jax.nn.softmax(x + jax.nn.gelu(h @ w1 + b1) @ w2 + b2),)

    return {"jit": jax.jit(block)}


def torch_versions() -> Versions:
    import torch
    from torch.nn import functional

    def block(
        x: Value, gain: Value, shift: Value, w1: Value, b1: Value, w2: Value, b2: Value
    ) -> Outputs:
        h = functional.layer_norm(x, gain.shape, gain, shift, 1e-5)
        h = functional.gelu(torch.addmm(b1, h, w1), approximate="tanh")
        return ((x + torch.addmm(b2, h, w2)).softmax(1),)

    return {"eager": block, "compiled": torch_compile(block)}


def numba_versions() -> Versions:
    """Loops over rows: Numba has no mean, variance or max along an axis."""
    from numba import prange

    def block(
        x: Value, gain: Value, shift: Value, w1: Value, b1: Value, w2: Value, b2: Value
    ) -> Outputs:
        h = np.empty_like(x)
        for i in prange(len(x)):
            h[i] = (x[i] - x[i].mean()) / np.float32(np.sqrt(x[i].var() + 1e-5)) * gain + shift
        g = h @ w1
        for i in prange(len(x)):
            for j in range(len(b1)):
                v = g[i, j] + b1[j]
                inner = np.float32(-1.5957691216) * (v + np.float32(0.044715) * v * v * v)
                g[i, j] = v / (np.float32(1) + np.exp(inner))
        y = g @ w2
        for i in prange(len(x)):
            row = x[i] + y[i] + b2
            e = np.exp(row - row.max())
            y[i] = e / e.sum()
        return (y,)

    return {"loops": njit(block), "parallel loops": njit(block, parallel=True)}
