"""Gathers and scatters."""

from functools import partial

import numpy as np
import torch

from common import Array
from ops import SHAPES, Inputs, Op, both


def with_rows(x: Array, i: Array, rows: Array) -> Array:
    x = x.copy()
    x[i] = rows
    return x


def along(size: str, rng: np.random.Generator) -> list[Array]:
    x, v = rng.uniform(1, 9, (2, *SHAPES[size]))
    return [x, rng.integers(min(x.shape), size=x.shape), v]


def coordinates(size: str, rng: np.random.Generator) -> list[Array]:
    x, v = rng.uniform(1, 9, (2, *SHAPES[size]))
    return [x, rng.integers(x.shape, size=(x.size, 2)), v.reshape(-1)]


def segments(shape: tuple[int, ...], rng: np.random.Generator) -> list[Array]:
    """Eight rows to a segment, in any order."""
    return [rng.uniform(1, 2, shape), rng.permutation(shape[0]) // 8]


def rows(size: str, rng: np.random.Generator) -> list[Array]:
    return segments({"small": (16, 17), "large": (16_000, 64)}[size], rng)


def elements(size: str, rng: np.random.Generator) -> list[Array]:
    return segments({"small": (136,), "large": (1_000_000,)}[size], rng)


def combined(ufunc: np.ufunc, x: Array, index: Array | tuple[Array, ...], v: Array) -> Array:
    ufunc.at(x, index, v)
    return x


def scatter(ufunc: np.ufunc, x: Array, i: Array, v: Array) -> Array:
    return combined(ufunc, x.copy(), (np.arange(len(x))[:, None], i), v)


def numpy_segments(ufunc: np.ufunc, initial: float, x: Array, ids: Array) -> Array:
    return combined(ufunc, np.full((len(x) // 8, *x.shape[1:]), initial, x.dtype), ids, x)


def torch_segments(reduce: str, initial: float, x: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
    out = x.new_full((len(x) // 8, *x.shape[1:]), initial)
    index = ids if x.ndim == 1 else ids[:, None].expand_as(x)
    return out.scatter_reduce_(0, index, x, reduce, include_self=reduce != "mean")


def segment_op(ufunc: np.ufunc, reduce: str, initial: float, inputs: Inputs) -> Op:
    return Op(
        "f",
        partial(numpy_segments, ufunc, initial),
        partial(torch_segments, reduce, initial),
        inputs,
    )


def one_hot(i: Array, dtype: np.dtype) -> Array:
    out = np.zeros((len(i), len(i)), dtype)
    out[np.arange(len(i)), i] = 1
    return out


OPS = {
    "take_rows": Op("f", lambda x, y, i: x[i], lambda x, y, i: x.index_select(0, i)),
    "take_elements": Op("fd", lambda x, y, i: x.reshape(-1).take(i), lambda x, y, i: x.take(i)),
    "mask": both("f", lambda x, y, i: x[x < y]),
    "put_rows": Op("f", lambda x, y, i: with_rows(x, i, y), lambda x, y, i: x.index_copy(0, i, y)),
    "take_along_axis": Op(
        "fd", lambda x, i, v: np.take_along_axis(x, i, 1), lambda x, i, v: x.gather(1, i), along
    ),
    "take_along_columns": Op(
        "f", lambda x, i, v: np.take_along_axis(x, i, 0), lambda x, i, v: x.gather(0, i), along
    ),
    "gather_nd": both("f", lambda x, i, v: x[i[:, 0], i[:, 1]], coordinates),
    "scatter": Op("fi", partial(scatter, np.add), lambda x, i, v: x.scatter_add(1, i, v), along),
    "scatter_max": Op(
        "f", partial(scatter, np.maximum), lambda x, i, v: x.scatter_reduce(1, i, v, "amax"), along
    ),
    "scatter_nd": Op(
        "f",
        lambda x, i, v: combined(np.add, x.copy(), (i[:, 0], i[:, 1]), v),
        lambda x, i, v: x.index_put((i[:, 0], i[:, 1]), v, accumulate=True),
        coordinates,
    ),
    "segment_sum": segment_op(np.add, "sum", 0, rows),
    "segment_sum_flat": segment_op(np.add, "sum", 0, elements),
    "segment_prod": segment_op(np.multiply, "prod", 1, rows),
    "segment_mean": Op("f", torch=partial(torch_segments, "mean", 0), inputs=rows),
    "segment_max": segment_op(np.maximum, "amax", -np.inf, rows),
    "segment_min_flat": segment_op(np.minimum, "amin", np.inf, elements),
    "bincount": Op("f", lambda x, ids: np.bincount(ids), lambda x, ids: ids.bincount(), elements),
    "bincount_weights": Op(
        "d", lambda x, ids: np.bincount(ids, x), lambda x, ids: ids.bincount(x), elements
    ),
    "one_hot": Op(
        "f",
        lambda x, y, i: one_hot(i, x.dtype),
        lambda x, y, i: x.new_zeros(len(i), len(i)).scatter_(1, i[:, None], 1),
        narrow=False,
    ),
}
