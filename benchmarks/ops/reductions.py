"""Reductions."""

import numpy as np

from common import Array
from ops import Op, both


def softmax(x: Array, axis: int) -> Array:
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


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
}
