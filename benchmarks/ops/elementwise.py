"""Operators and functions of each element."""

from typing import Any

import numpy as np
import torch
from scipy import special
from torch.nn import functional

from common import Array, Function, Value
from ops import Op, both, usual_inputs


def unary(dtypes: str, name: str, **options: Any) -> Op:
    """Of the function that has this name in both peers."""
    f, g = getattr(np, name), getattr(torch, name)
    return Op(dtypes, lambda x, y, i: f(x), lambda x, y, i: g(x), **options)


def binary(dtypes: str, name: str, **options: Any) -> Op:
    f, g = getattr(np, name), getattr(torch, name)
    return Op(dtypes, lambda x, y, i: f(x, y), lambda x, y, i: g(x, y), **options)


def cast(dtypes: str, name: str) -> Op:
    target = getattr(torch, name)
    numpy: Function | None = None if name == "bfloat16" else lambda x, y, i: x.astype(name)
    return Op(dtypes, numpy, lambda x, y, i: x.to(target), narrow=False)


def add_to(x: Value, y: Value) -> Value:
    x += y
    return x


def within_one(size: str, rng: np.random.Generator) -> list[Array]:
    x, y, i = usual_inputs(size, rng)
    return [(x - 5) / 4.01, y, i]


OPS = {
    "add": both("fdihBbu", lambda x, y, i: x + y),
    "add_number": both("f", lambda x, y, i: x + 2),
    "add_row": both("f", lambda x, y, i: x + y[0]),
    "add_column": both("f", lambda x, y, i: x + y[:, :1]),
    "add_in_place": both("f", lambda x, y, i: add_to(-x, y), narrow=False),
    "subtract": both("f", lambda x, y, i: x - y),
    "multiply": both("fihBbu", lambda x, y, i: x * y),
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
    "shift_left": both("iu", lambda x, y, i: x << y, narrow=False),
    "shift_right": both("iu", lambda x, y, i: x >> y, narrow=False),
    "equal": both("fi", lambda x, y, i: x == y),
    "not_equal": both("f", lambda x, y, i: x != y, narrow=False),
    "less": both("fdhBbu", lambda x, y, i: x < y),
    "less_equal": both("f", lambda x, y, i: x <= y, narrow=False),
    "greater": both("f", lambda x, y, i: x > y, narrow=False),
    "greater_equal": both("f", lambda x, y, i: x >= y, narrow=False),
    "negate": both("f", lambda x, y, i: -x),
    "abs": unary("f", "abs"),
    "square": unary("f", "square"),
    "sign": unary("f", "sign"),
    "signbit": unary("f", "signbit", narrow=False),
    "floor": unary("f", "floor"),
    "ceil": unary("f", "ceil"),
    "trunc": unary("f", "trunc", narrow=False),
    "round": unary("f", "round", narrow=False),
    "reciprocal": unary("f", "reciprocal", narrow=False),
    "sqrt": unary("fd", "sqrt"),
    "exp": unary("fdhB", "exp"),
    "expm1": unary("fd", "expm1", narrow=False),
    "log": unary("fd", "log"),
    "log1p": unary("fd", "log1p"),
    "log2": unary("fd", "log2", narrow=False),
    "log10": unary("fd", "log10", narrow=False),
    "sin": unary("fd", "sin"),
    "cos": unary("fd", "cos"),
    "tan": unary("fd", "tan", narrow=False),
    "asin": unary("fd", "asin", inputs=within_one),
    "acos": unary("fd", "acos", inputs=within_one),
    "atan": unary("fd", "atan", narrow=False),
    "sinh": unary("fd", "sinh", narrow=False),
    "cosh": unary("fd", "cosh", narrow=False),
    "tanh": unary("fd", "tanh"),
    "asinh": unary("fd", "asinh", narrow=False),
    "acosh": unary("fd", "acosh", narrow=False),
    "atanh": unary("fd", "atanh", inputs=within_one),
    "erf": Op("fd", lambda x, y, i: special.erf(x), lambda x, y, i: torch.erf(x)),
    "sigmoid": Op("fd", lambda x, y, i: 1 / (1 + np.exp(-x)), lambda x, y, i: torch.sigmoid(x)),
    "relu": Op("f", lambda x, y, i: np.maximum(x, 0), lambda x, y, i: torch.relu(x)),
    "gelu": Op(
        "f",
        lambda x, y, i: 0.5 * x * (1 + special.erf(x * 0.5**0.5)),
        lambda x, y, i: functional.gelu(x),
    ),
    "isnan": unary("f", "isnan"),
    "isinf": unary("f", "isinf", narrow=False),
    "isfinite": unary("f", "isfinite"),
    "logical_not": unary("f", "logical_not"),
    "logical_and": binary("f?", "logical_and", narrow=False),
    "logical_or": binary("f?", "logical_or", narrow=False),
    "logical_xor": binary("f?", "logical_xor", narrow=False),
    "fmod": binary("fi", "fmod", narrow=False),
    "maximum": binary("fihBbu", "maximum"),
    "minimum": binary("f", "minimum"),
    "atan2": binary("fd", "atan2", narrow=False),
    "hypot": binary("fd", "hypot", narrow=False),
    "copysign": binary("f", "copysign", narrow=False),
    "nextafter": binary("f", "nextafter", narrow=False),
    "logaddexp": binary("fd", "logaddexp", narrow=False),
    "where": Op(
        "f", lambda x, y, i: np.where(x < y, x, y), lambda x, y, i: torch.where(x < y, x, y)
    ),
    "clip": both("f", lambda x, y, i: x.clip(2, 3)),
    "astype": Op("fd", lambda x, y, i: x.astype(np.int32), lambda x, y, i: x.int()),
    "astype_float32": cast("hBbu", "float32"),
    "astype_float16": cast("f", "float16"),
    "astype_bfloat16": cast("f", "bfloat16"),
    "astype_int8": cast("f", "int8"),
    "astype_uint8": cast("f", "uint8"),
}
