"""What the workload files share.

A workload is one function from arrays to a tuple of arrays. Its file holds:

    TOLERANCE         how far an output may be from the reference (see `mismatch`)
    inputs(size)      deterministic inputs, for "small" or "large"
    reference(*ins)   the definition, in NumPy
    jax_versions(), torch_versions(), numba_versions()
                      named implementations; a peer is scored by its fastest correct one, and
                      is left out if it has no such function
"""

import timeit
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Value = Any  # An array or a number of whichever peer runs the code.
Outputs = tuple[Value, ...]
Function = Callable[..., Any]
Size = Literal["small", "large"]
Versions = dict[str, Callable[..., Outputs]]


def float32(*arrays: Array) -> list[Array]:
    return [np.ascontiguousarray(a, dtype=np.float32) for a in arrays]


def mismatch(got: Sequence[Array], want: Sequence[Array], tolerance: float) -> str | None:
    """Describes the first wrong output, if there is one.

    Shapes must be equal, and so must integers and booleans (of any width). Floats must
    lie within `tolerance` times the output's largest magnitude; float arrays keep their type.
    """
    if len(got) != len(want):
        return f"{len(got)} outputs, expected {len(want)}"
    for i, (g, w) in enumerate(zip(got, want, strict=True)):
        if g.shape != w.shape:
            return f"output {i} has shape {g.shape}, expected {w.shape}"
        if w.dtype.kind != "f":
            if not np.array_equal(g, w):
                return f"output {i} is {g[g != w][0]} where {w[g != w][0]} is expected"
        elif w.ndim and g.dtype != w.dtype:
            return f"output {i} has type {g.dtype}, expected {w.dtype}"
        elif w.size and not (error := np.abs(g - w).max()) <= tolerance * np.abs(w).max():
            return f"output {i} is off by {error:.3g} (largest value {np.abs(w).max():.3g})"
    return None


def median_seconds(call: Callable[[], Any], budget: float = 0.015) -> float:
    """As in measuring.h, short calls are timed in batches."""
    batch = max(1, int(5e-5 / min(timeit.repeat(call, number=1, repeat=2))))
    times: list[float] = []
    while sum(times) < budget:
        times.append(timeit.timeit(call, number=batch))
    return median(times) / batch


def njit(function: Callable[..., Any], parallel: bool = False) -> Any:
    import numba

    return numba.njit(function, fastmath=True, error_model="numpy", parallel=parallel)


def torch_compile(function: Callable[..., Any], **options: bool) -> Any:
    """One static graph, driven from C++ instead of from generated Python."""
    import torch

    options["cpp_wrapper"] = True
    return torch.compile(function, fullgraph=True, dynamic=False, options=options)


def torch_loop(
    init: Callable[..., Outputs],
    cond: Callable[..., Any],
    body: Callable[..., Outputs],
    result: Callable[..., Outputs],
) -> Versions:
    """The three ways to run `while cond(*state): state = body(*inputs, *state)` in PyTorch."""
    import torch

    def step(*arguments: Value) -> Outputs:
        state = body(*arguments)
        return state, cond(*state)

    def python_loop(step: Function, *inputs: Value) -> Value:
        state = init(*inputs)
        running = cond(*state)
        while running:
            state, running = step(*inputs, *state)
        return result(*state)

    def graph_loop(*inputs: Value) -> Value:
        return result(*torch.while_loop(cond, lambda *state: body(*inputs, *state), init(*inputs)))

    return {
        "eager": partial(python_loop, step),
        "compiled body": partial(python_loop, torch_compile(step)),
        "while_loop": torch_compile(graph_loop),
    }
