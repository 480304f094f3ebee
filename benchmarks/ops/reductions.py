"""Reductions."""

import numpy as np
import torch

from common import Array
from ops import SHAPES, Op, both, normal


def softmax(x: Array, axis: int) -> Array:
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def factors(size: str, rng: np.random.Generator) -> list[Array]:
    """So near 1 that their product stays in range."""
    return [1 + rng.uniform(-1e-3, 1e-3, SHAPES[size])]


IMAGES = normal(small=[(2, 3, 4, 5)], large=[(16, 64, 32, 32)])

OPS = {
    "sum": both("fdi", lambda x, y, i: x.sum()),
    "sum_rows": both("fdi", lambda x, y, i: x.sum(1)),
    "sum_columns": both("fdi", lambda x, y, i: x.sum(0)),
    "mean": both("f", lambda x, y, i: x.mean()),
    "mean_rows": both("f", lambda x, y, i: x.mean(1)),
    "mean_columns": both("f", lambda x, y, i: x.mean(0)),
    "max": both("fdi", lambda x, y, i: x.max()),
    "max_rows": Op("fdi", lambda x, y, i: x.max(1), lambda x, y, i: x.amax(1)),
    "max_columns": Op("fdi", lambda x, y, i: x.max(0), lambda x, y, i: x.amax(0)),
    "min": both("f", lambda x, y, i: x.min()),
    "min_rows": Op("f", lambda x, y, i: x.min(1), lambda x, y, i: x.amin(1)),
    "min_columns": Op("f", lambda x, y, i: x.min(0), lambda x, y, i: x.amin(0)),
    "argmax": both("fdi", lambda x, y, i: x.argmax()),
    "argmax_rows": both("fdi", lambda x, y, i: x.argmax(1)),
    "argmax_columns": both("fdi", lambda x, y, i: x.argmax(0)),
    "argmin": both("f", lambda x, y, i: x.argmin()),
    "argmin_rows": both("f", lambda x, y, i: x.argmin(1)),
    "argmin_columns": both("f", lambda x, y, i: x.argmin(0)),
    "sum_transposed": both("f", lambda x, y, i: x.T.sum(1)),
    "any": both("f", lambda x, y, i: (x < 0).any()),
    "all_rows": both("f", lambda x, y, i: (x > 0).all(1)),
    "logsumexp": Op(
        "f",
        lambda x, y, i: np.log(np.exp(x - x.max(1, keepdims=True)).sum(1)) + x.max(1),
        lambda x, y, i: x.logsumexp(1),
    ),
    "softmax": Op("fd", lambda x, y, i: softmax(x, 1), lambda x, y, i: x.softmax(1)),
    "softmax_columns": Op("f", lambda x, y, i: softmax(x, 0), lambda x, y, i: x.softmax(0)),
    "sum_bytes": Op("u", lambda x, y, i: x.sum(dtype=np.int64), lambda x, y, i: x.sum()),
    "sum_half_rows": both("h", lambda x, y, i: x.sum(1)),
    "mean_integers": Op("i", lambda x, y, i: x.mean(), lambda x, y, i: x.mean(dtype=torch.float64)),
    "sum_image": both("f", lambda x: x.sum((2, 3)), IMAGES),
    "mean_channel": both("f", lambda x: x.mean((0, 2, 3)), IMAGES),
    "max_leading": Op("f", lambda x: x.max((0, 1)), lambda x: x.amax((0, 1)), IMAGES),
    "prod": both("fd", lambda x: x.prod(), factors),
    "prod_rows": both("f", lambda x: x.prod(1), factors),
    "prod_columns": both("f", lambda x: x.prod(0), factors),
    "count_nonzero": Op(
        "f?", lambda x, y, i: np.count_nonzero(x), lambda x, y, i: torch.count_nonzero(x)
    ),
    "count_nonzero_rows": Op(
        "f", lambda x, y, i: np.count_nonzero(x, 1), lambda x, y, i: torch.count_nonzero(x, 1)
    ),
    "var": Op("fd", lambda x, y, i: x.var(), lambda x, y, i: x.var(correction=0)),
    "var_rows": Op("f", lambda x, y, i: x.var(1), lambda x, y, i: x.var(1, correction=0)),
    "var_columns": Op("f", lambda x, y, i: x.var(0), lambda x, y, i: x.var(0, correction=0)),
    "stddev": Op("f", lambda x, y, i: x.std(1, ddof=1), lambda x, y, i: x.std(1)),
    "norm": Op("fd", lambda x, y, i: np.linalg.norm(x), lambda x, y, i: torch.linalg.norm(x)),
    "norm_rows": Op(
        "f", lambda x, y, i: np.linalg.norm(x, axis=1), lambda x, y, i: torch.linalg.norm(x, axis=1)
    ),
    "norm_columns": Op(
        "f", lambda x, y, i: np.linalg.norm(x, axis=0), lambda x, y, i: torch.linalg.norm(x, axis=0)
    ),
    "vector_norm_one": Op(
        "f",
        lambda x, y, i: np.linalg.vector_norm(x, ord=1, axis=1),
        lambda x, y, i: torch.linalg.vector_norm(x, ord=1, axis=1),
    ),
    "vector_norm_three": Op(
        "f",
        lambda x, y, i: np.linalg.vector_norm(x, ord=3, axis=1),
        lambda x, y, i: torch.linalg.vector_norm(x, ord=3, axis=1),
    ),
    "cumulative_sum": both("fi", lambda x, y, i: x.cumsum(1)),
    "cumulative_sum_columns": both("f", lambda x, y, i: x.cumsum(0)),
    "cumulative_prod": both("f", lambda x: x.cumprod(1), factors),
    "diff": Op("f", lambda x, y, i: np.diff(x), lambda x, y, i: torch.diff(x)),
}
