"""Operators and functions of each element."""

import numpy as np
import torch
from scipy import special
from torch.nn import functional

from ops import Op, both

OPS = {
    "add": both("fdi", lambda x, y, i: x + y),
    "add_number": both("f", lambda x, y, i: x + 2),
    "add_row": both("f", lambda x, y, i: x + y[0]),
    "add_column": both("f", lambda x, y, i: x + y[:, :1]),
    "subtract": both("f", lambda x, y, i: x - y),
    "multiply": both("fi", lambda x, y, i: x * y),
    "divide": both("fd", lambda x, y, i: x / y),
    "remainder": both("fi", lambda x, y, i: x % y),
    "remainder_number": both("i", lambda x, y, i: x % 7),
    "floor_divide": both("fi", lambda x, y, i: x // y),
    "floor_divide_number": both("i", lambda x, y, i: x // 7),
    "pow": both("fdi", lambda x, y, i: x**y),
    "pow_two": both("f", lambda x, y, i: x**2),
    "bit_and": both("i", lambda x, y, i: x & y),
    "bit_or": both("i", lambda x, y, i: x | y),
    "bit_xor": both("i", lambda x, y, i: x ^ y),
    "bit_not": both("i", lambda x, y, i: ~x),
    "equal": both("fi", lambda x, y, i: x == y),
    "less": both("fd", lambda x, y, i: x < y),
    "negate": both("f", lambda x, y, i: -x),
    "abs": Op("f", lambda x, y, i: np.abs(x), lambda x, y, i: torch.abs(x)),
    "square": Op("f", lambda x, y, i: np.square(x), lambda x, y, i: torch.square(x)),
    "sign": Op("f", lambda x, y, i: np.sign(x), lambda x, y, i: torch.sign(x)),
    "floor": Op("f", lambda x, y, i: np.floor(x), lambda x, y, i: torch.floor(x)),
    "ceil": Op("f", lambda x, y, i: np.ceil(x), lambda x, y, i: torch.ceil(x)),
    "sqrt": Op("fd", lambda x, y, i: np.sqrt(x), lambda x, y, i: torch.sqrt(x)),
    "exp": Op("fd", lambda x, y, i: np.exp(x), lambda x, y, i: torch.exp(x)),
    "log": Op("fd", lambda x, y, i: np.log(x), lambda x, y, i: torch.log(x)),
    "log1p": Op("fd", lambda x, y, i: np.log1p(x), lambda x, y, i: torch.log1p(x)),
    "sin": Op("fd", lambda x, y, i: np.sin(x), lambda x, y, i: torch.sin(x)),
    "cos": Op("fd", lambda x, y, i: np.cos(x), lambda x, y, i: torch.cos(x)),
    "tanh": Op("fd", lambda x, y, i: np.tanh(x), lambda x, y, i: torch.tanh(x)),
    "erf": Op("fd", lambda x, y, i: special.erf(x), lambda x, y, i: torch.erf(x)),
    "sigmoid": Op("fd", lambda x, y, i: 1 / (1 + np.exp(-x)), lambda x, y, i: torch.sigmoid(x)),
    "relu": Op("f", lambda x, y, i: np.maximum(x, 0), lambda x, y, i: torch.relu(x)),
    "gelu": Op(
        "f",
        lambda x, y, i: 0.5 * x * (1 + special.erf(x * 0.5**0.5)),
        lambda x, y, i: functional.gelu(x),
    ),
    "isnan": Op("f", lambda x, y, i: np.isnan(x), lambda x, y, i: torch.isnan(x)),
    "isfinite": Op("f", lambda x, y, i: np.isfinite(x), lambda x, y, i: torch.isfinite(x)),
    "logical_not": Op("f", lambda x, y, i: np.logical_not(x), lambda x, y, i: torch.logical_not(x)),
    "maximum": Op("fi", lambda x, y, i: np.maximum(x, y), lambda x, y, i: torch.maximum(x, y)),
    "minimum": Op("f", lambda x, y, i: np.minimum(x, y), lambda x, y, i: torch.minimum(x, y)),
    "where": Op(
        "f", lambda x, y, i: np.where(x < y, x, y), lambda x, y, i: torch.where(x < y, x, y)
    ),
    "clip": Op("f", lambda x, y, i: np.clip(x, 2, 3), lambda x, y, i: torch.clip(x, 2, 3)),
    "astype": Op("fd", lambda x, y, i: x.astype(np.int32), lambda x, y, i: x.int()),
}
