"""Mandelbrot escape counts by masked updates of the whole grid, until no point is active."""

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    """The usual view. Points that last over 40 steps, or whose count could depend on
    rounding, are moved to c = 0.251, which escapes safely after about 100 steps."""
    n = {"small": 64, "large": 512}[size]
    re, im = float32(*np.meshgrid(np.linspace(-2, 0.6, n), np.linspace(-1.2, 1.2, n)))
    c = re + 1j * im.astype(np.float64)
    z, slope = np.zeros_like(c), np.zeros_like(c)
    active, fragile = np.ones(c.shape, dtype=bool), np.zeros(c.shape, dtype=bool)
    for _ in range(40):
        slope = np.where(active, 2 * abs(z * slope) + 1, slope)
        z = np.where(active, z * z + c, z)
        fragile |= abs(abs(z) - 2) < 2e-6 * abs(slope)
        active &= abs(z) <= 2
    return float32(np.where(active | fragile, 0.251, re), np.where(active | fragile, 0, im))


def reference(re: Array, im: Array) -> Outputs:
    x, y = np.zeros_like(re), np.zeros_like(im)
    counts = np.zeros(re.shape, dtype=np.int32)
    for _ in range(256):
        active = x * x + y * y <= 4
        if not active.any():
            break
        x, y = np.where(active, x * x - y * y + re, x), np.where(active, (x + x) * y + im, y)
        counts += active
    return (counts,)


def step(
    where: Function, re: Value, im: Value, x: Value, y: Value, counts: Value, alive: Value, k: Value
) -> Outputs:
    """One update, for JAX and PyTorch alike."""
    active = x * x + y * y <= 4
    x, y = where(active, x * x - y * y + re, x), where(active, (x + x) * y + im, y)
    return x, y, counts + active, active.any(), k + 1


def running(x: Value, y: Value, counts: Value, alive: Value, k: Value) -> Value:
    return alive & (k < 256)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def solve(re: Value, im: Value) -> Outputs:
        zeros = jnp.zeros_like(re)
        state = zeros, zeros, zeros.astype(jnp.int32), True, 0
        state = jax.lax.while_loop(
            lambda s: running(*s), lambda s: step(jnp.where, re, im, *s), state
        )
        return (state[2],)

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    import torch

    def init(re: Value, im: Value) -> Outputs:
        x, y, counts = torch.zeros_like(re), torch.zeros_like(im), torch.zeros_like(re).int()
        return x, y, counts, torch.tensor(True), torch.tensor(0)

    return torch_loop(init, running, lambda *a: step(torch.where, *a), lambda *state: (state[2],))


def numba_versions() -> Versions:
    def loops(re: Value, im: Value) -> Outputs:
        x, y = np.zeros_like(re), np.zeros_like(im)
        counts = np.zeros(re.shape, dtype=np.int32)
        for _ in range(256):
            alive = False
            for i in range(re.shape[0]):
                for j in range(re.shape[1]):
                    a, b = x[i, j], y[i, j]
                    active = a * a + b * b <= np.float32(4)
                    x[i, j] = a * a - b * b + re[i, j] if active else a
                    y[i, j] = (a + a) * b + im[i, j] if active else b
                    counts[i, j] += active
                    alive |= active
            if not alive:
                break
        return (counts,)

    return {"arrays": njit(reference), "loops": njit(loops)}
