"""Lloyd's k-means, until the labels stop changing."""

from types import ModuleType

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    """Points around k blobs, and k of them as the first centres."""
    n, d, k, seed = {"small": (512, 8, 8, 0), "large": (16384, 32, 32, 0)}[size]
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((k, d))[rng.integers(k, size=n)] + rng.standard_normal((n, d))
    return float32(points, points[:k])


def reference(points: Array, centres: Array) -> Outputs:
    clusters = np.arange(len(centres))
    labels = np.full(len(points), -1)
    iterations = 0
    while iterations < 100:
        iterations += 1
        new = ((centres * centres).sum(1) - 2 * (points @ centres.T)).argmin(1)
        if (new == labels).all():
            break
        labels = new
        members = (labels[:, None] == clusters).astype(points.dtype)
        centres = members.T @ points / np.maximum(members.sum(0), 1)[:, None]
    return centres, labels, iterations


def assign(xp: ModuleType, points: Value, centres: Value) -> Value:
    """An argmin made of two plain reductions, which JAX and PyTorch vectorise better."""
    scores = (centres * centres).sum(1)[:, None] - 2 * (centres @ points.swapaxes(0, 1))
    index = xp.arange(len(centres), dtype=xp.float32)[:, None]
    return xp.amin(xp.where(scores == xp.amin(scores, 0), index, len(centres)), 0)


def running(centres: Value, labels: Value, changed: Value, k: Value) -> Value:
    return changed & (k < 100)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def by_matmul(points: Value, labels: Value, k: Value) -> Outputs:
        members = jax.nn.one_hot(labels, k, dtype=points.dtype)
        return members.T @ points, members.sum(0)

    def by_scatter(points: Value, labels: Value, k: Value) -> Outputs:
        ones = jnp.ones_like(points[:, 0])
        return jax.ops.segment_sum(points, labels, k), jax.ops.segment_sum(ones, labels, k)

    def solver(totals: Function) -> Function:
        def solve(points: Value, centres: Value) -> Outputs:
            def body(state: Value) -> Outputs:
                centres, labels, _, k = state
                new = assign(jnp, points, centres).astype(int)
                sums, counts = totals(points, new, len(centres))
                return sums / counts.clip(1)[:, None], new, (new != labels).any(), k + 1

            state = centres, jnp.full(len(points), -1), True, 0
            centres, labels, _, k = jax.lax.while_loop(lambda s: running(*s), body, state)
            return centres, labels, k

        return jax.jit(solve)

    return {"jit": solver(by_matmul), "jit scatter": solver(by_scatter)}


def torch_versions() -> Versions:
    import torch

    def init(points: Value, centres: Value) -> Outputs:
        return centres.clone(), torch.full((len(points),), -1), torch.tensor(True), torch.tensor(0)

    def body(
        points: Value, _: Value, centres: Value, labels: Value, changed: Value, k: Value
    ) -> Outputs:
        new = assign(torch, points, centres).long()
        members = (new[:, None] == torch.arange(len(centres))).float()
        centres = members.T @ points / members.sum(0).clamp(min=1)[:, None]
        return centres, new, (new != labels).any(), k + 1

    return torch_loop(init, running, body, lambda centres, labels, _, k: (centres, labels, k))


def numba_versions() -> Versions:
    def loops(points: Value, centres: Value) -> Outputs:
        labels = np.full(len(points), -1)
        iterations = 0
        while iterations < 100:
            iterations += 1
            dots, norms = points @ centres.T, (centres * centres).sum(1) / np.float32(2)
            sums, counts = np.zeros_like(centres), np.zeros_like(norms)
            changed = False
            for i in range(len(points)):
                label, best = 0, np.float32(1e30)
                for c in range(len(norms)):
                    if norms[c] - dots[i, c] < best:
                        label, best = c, norms[c] - dots[i, c]
                changed |= label != labels[i]
                labels[i] = label
                counts[label] += 1
                for j in range(points.shape[1]):
                    sums[label, j] += points[i, j]
            if not changed:
                break
            centres = sums / np.maximum(counts, np.float32(1))[:, None]
        return centres, labels, iterations

    return {"loops": njit(loops)}
