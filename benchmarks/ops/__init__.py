"""The rows of `./run bench ops`, in families.

FAMILY.cc has a line for each row (see rows.h), and FAMILY.py a table `OPS` with the same names:

    "add": both("fdi", lambda x, y, i: x + y),
    "exp": Op("fd", lambda x, y, i: np.exp(x), lambda x, y, i: torch.exp(x)),
    "outer": Op("f", np.outer, torch.outer, normal(small=[8, 17], large=[1000, 1000])),

A version gives an array, or a sequence of them. Where dy2st produces elements, so must the peers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from common import Array, Function

DTYPES = {
    "f": "float32",
    "d": "float64",
    "h": "float16",
    "B": "bfloat16",  # NumPy has none, so only PyTorch runs these.
    "b": "int8",
    "u": "uint8",
    "i": "int32",
    "l": "int64",
    "?": "bool",
}
SHAPES = {"small": (8, 17), "large": (1000, 1000), "narrow": (100_000, 3)}

# From a size and a seeded generator. The float64 arrays are then cast to the row's dtype.
Inputs = Callable[[str, np.random.Generator], Sequence[Array]]
Shapes = Sequence[int | tuple[int, ...]]


def usual_inputs(size: str, rng: np.random.Generator) -> list[Array]:
    x, y = rng.uniform(1, 9, (2, *SHAPES[size]))
    return [x, y, rng.permutation(len(x))]


def normal(**shapes: Shapes) -> Inputs:
    """Normally distributed inputs, with the shapes that are listed for each size."""
    return lambda size, rng: [rng.standard_normal(shape) for shape in shapes[size]]


@dataclass(frozen=True)
class Op:
    dtypes: str  # Letters of DTYPES.
    numpy: Function | None = None
    torch: Function | None = None
    inputs: Inputs = usual_inputs
    # The usual inputs also come in a narrow size, unless this is False.
    narrow: bool = True
    # False compares only shapes and dtypes, as for random numbers.
    same_values: bool = True
    # Whether dy2st's result is a view of an input, so that a peer's may be one too.
    view: bool = False

    @property
    def sizes(self) -> list[str]:
        return list(SHAPES) if self.narrow and self.inputs is usual_inputs else ["small", "large"]


def both(dtypes: str, version: Function, inputs: Inputs = usual_inputs, **options: Any) -> Op:
    """A row that is spelled in the same way in NumPy and in PyTorch."""
    return Op(dtypes, version, version, inputs, **options)
