"""Sorting, searching and sets."""

import numpy as np
import torch

from common import Array
from ops import SHAPES, Op, both


def distinct(size: str, rng: np.random.Generator) -> list[Array]:
    """Without ties, which the peers' top-k may break in any way."""
    rows, columns = SHAPES[size]
    return [rng.permutation(rows * columns).reshape(rows, columns).astype(float)]


def repeating(size: str, rng: np.random.Generator) -> list[Array]:
    """Each value occurs about ten times."""
    rows, columns = SHAPES[size]
    return [rng.integers(rows * columns // 10, size=(rows, columns)).astype(float)]


def with_values(size: str, rng: np.random.Generator) -> list[Array]:
    (x,) = repeating(size, rng)
    return [x, rng.choice(x.reshape(-1), len(x))]


def sorted_and_keys(size: str, rng: np.random.Generator) -> list[Array]:
    keys, values = with_values(size, rng)
    return [np.sort(values), keys]


def top_k(x: Array, k: int) -> tuple[Array, Array]:
    positions = x.argpartition(-k)[..., -k:]
    order = np.take_along_axis(x, positions, -1).argsort()[..., ::-1]
    positions = np.take_along_axis(positions, order, -1)
    return np.take_along_axis(x, positions, -1), positions


OPS = {
    "sort": Op("fdi", lambda x, y, i: np.sort(x, 1), lambda x, y, i: x.sort(1)[0]),
    "sort_columns": Op("f", lambda x, y, i: np.sort(x, 0), lambda x, y, i: x.sort(0)[0]),
    "sort_all": Op(
        "fdi", lambda x, y, i: np.sort(x, None), lambda x, y, i: x.view(-1).sort()[0], narrow=False
    ),
    "argsort": Op(
        "fdi",
        lambda x, y, i: x.argsort(1, stable=True),
        lambda x, y, i: x.argsort(dim=1, stable=True),
    ),
    "argsort_flat": both("fi", lambda x, y, i: x[:, 0].argsort(stable=True)),
    "top_k": Op("fd", lambda x: top_k(x, 5), lambda x: x.topk(5), distinct),
    "top_k_all": Op(
        "f", lambda x: top_k(x.reshape(-1), 50), lambda x: x.view(-1).topk(50), distinct
    ),
    "searchsorted": Op("fl", np.searchsorted, torch.searchsorted, sorted_and_keys),
    "nonzero": Op(
        "f", lambda x, y, i: np.stack((x < y).nonzero()), lambda x, y, i: (x < y).nonzero().T
    ),
    "isin": Op("fl", np.isin, torch.isin, with_values),
    "unique": Op("fl", np.unique, torch.unique, repeating),
    "unique_values": Op("f", np.unique_values, torch.unique, repeating),
    "unique_counts": Op("fl", np.unique_counts, lambda x: x.unique(return_counts=True), repeating),
    "unique_inverse": Op(
        "fl", np.unique_inverse, lambda x: x.unique(return_inverse=True), repeating
    ),
    "unique_all": Op("f", np.unique_all, inputs=repeating),
}
