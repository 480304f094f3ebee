"""Jacobi sweeps of the 5-point stencil, until no cell moves by 1e-3 or for 1000 sweeps."""

import numpy as np

from common import Array, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    n = {"small": 64, "large": 1024}[size]
    grid = np.full((n, n), 0.5)
    grid[-1], grid[:, 0], grid[:, -1] = 0.1, 0.3, 0.7
    grid[0] = 1.0
    return float32(grid)


def reference(grid: Array) -> Outputs:
    u = grid.copy()
    sweeps = 0
    while sweeps < 1000:
        sweeps += 1
        new = np.float32(0.25) * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        change = np.abs(new - u[1:-1, 1:-1]).max()
        u[1:-1, 1:-1] = new
        if change < 1e-3:
            break
    return u, sweeps


def average(u: Value) -> Value:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def running(u: Value, change: Value, k: Value) -> Value:
    return (change >= 1e-3) & (k < 1000)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def sweep(state: Value) -> Outputs:  # a mask is several times faster than u.at[1:-1, 1:-1].set
        u, _, k = state
        inside = jnp.pad(jnp.ones_like(u[1:-1, 1:-1], dtype=bool), 1)
        new = jnp.where(inside, jnp.pad(average(u), 1), u)
        return new, jnp.abs(new - u).max(), k + 1

    def solve(grid: Value) -> Outputs:
        u, _, k = jax.lax.while_loop(lambda s: running(*s), sweep, (grid, jnp.float32(1), 0))
        return u, k

    return {"jit": jax.jit(solve)}


def torch_versions() -> Versions:
    import torch

    def init(grid: Value) -> Outputs:
        return grid.clone(), torch.tensor(1.0), torch.tensor(0)

    def sweep(_: Value, u: Value, change: Value, k: Value) -> Outputs:
        new, out = average(u), u.clone()
        out[1:-1, 1:-1] = new
        return out, (new - u[1:-1, 1:-1]).abs().amax(), k + 1

    return torch_loop(init, running, sweep, lambda u, _, k: (u, k))


def numba_versions() -> Versions:
    from numba import prange

    def loops(grid: Value) -> Outputs:
        u, v = grid.copy(), grid.copy()
        sweeps = 0
        while sweeps < 1000:
            sweeps += 1
            moved = 0
            for i in prange(u.shape[0] - 2):
                above, row, below, out = u[i], u[i + 1], u[i + 2], v[i + 1]
                for j in range(u.shape[1] - 2):
                    new = np.float32(0.25) * (above[j + 1] + below[j + 1] + row[j] + row[j + 2])
                    moved += abs(new - row[j + 1]) >= np.float32(1e-3)
                    out[j + 1] = new
            u, v = v, u
            if moved == 0:
                break
        return u, sweeps

    return {
        "arrays": njit(reference),
        "loops": njit(loops),
        "parallel loops": njit(loops, parallel=True),
    }
