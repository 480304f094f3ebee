"""Making tensors, and changing their shapes."""

import numpy as np
import torch
from torch.nn.functional import pad

from ops import Op, both


def add_one(x: torch.Tensor) -> torch.Tensor:
    """In row-major order, whatever that of `x`."""
    return torch.add(x, 1, out=x.new_empty(x.shape))


OPS = {
    "reshape": both("f", lambda x, y, i: x.reshape(-1) + 1),
    "transpose": Op(
        "fd",
        lambda x, y, i: np.add(x.T, 1, order="C"),
        lambda x, y, i: add_one(x.T),
    ),
    "slice": both("f", lambda x, y, i: x[1:, 1:] + 1),
    "slice_step": both("f", lambda x, y, i: x[:, ::2] + 1),
    "broadcast_to": Op(
        "f",
        lambda x, y, i: np.broadcast_to(x[0], x.shape) + 1,
        lambda x, y, i: torch.broadcast_to(x[0], x.shape) + 1,
    ),
    "concat": Op("f", lambda x, y, i: np.concatenate((x, y)), lambda x, y, i: torch.cat((x, y))),
    "concat_columns": Op(
        "f", lambda x, y, i: np.concatenate((x, y), 1), lambda x, y, i: torch.cat((x, y), 1)
    ),
    "stack_last": Op(
        "f", lambda x, y, i: np.stack((x, y), 2), lambda x, y, i: torch.stack((x, y), 2)
    ),
    "zeros": Op("f", lambda x, y, i: np.zeros_like(x) + 1, lambda x, y, i: torch.zeros_like(x) + 1),
    "arange": Op("f", lambda x, y, i: np.arange(x.size), lambda x, y, i: torch.arange(x.numel())),
    "eye": Op(
        "f",
        lambda x, y, i: np.eye(x.shape[1], dtype=x.dtype),
        lambda x, y, i: torch.eye(x.shape[1], dtype=x.dtype),
    ),
    "flip": Op("f", lambda x, y, i: np.flip(x, 1) + 1, lambda x, y, i: x.flip(1) + 1),
    "roll": Op("f", lambda x, y, i: np.roll(x, 2, 1), lambda x, y, i: torch.roll(x, 2, 1)),
    "repeat": Op("f", lambda x, y, i: x.repeat(2, 1), lambda x, y, i: x.repeat_interleave(2, 1)),
    "repeat_rows": Op(
        "f", lambda x, y, i: x.repeat(i % 3, 0), lambda x, y, i: x.repeat_interleave(i % 3, 0)
    ),
    "tile": Op("f", lambda x, y, i: np.tile(x, (2, 2)), lambda x, y, i: torch.tile(x, (2, 2))),
    "pad": Op(
        "f", lambda x, y, i: np.pad(x, ((1, 1), (2, 2))), lambda x, y, i: pad(x, (2, 2, 1, 1))
    ),
    "pad_reflect": Op(
        "f",
        lambda x, y, i: np.pad(x, ((1, 1), (2, 2)), "reflect"),
        lambda x, y, i: pad(x[None], (2, 2, 1, 1), "reflect")[0],
    ),
    "tril": Op("f", lambda x, y, i: np.tril(x), lambda x, y, i: torch.tril(x)),
    "triu": Op("f", lambda x, y, i: np.triu(x, 1), lambda x, y, i: torch.triu(x, 1)),
    "diagonal": both("f", lambda x, y, i: x.diagonal() + 1),
    "diag": Op("f", lambda x, y, i: np.diag(x[0]), lambda x, y, i: torch.diag(x[0])),
    "linspace": Op(
        "f",
        lambda x, y, i: np.linspace(0, 1, x.size, dtype=x.dtype),
        lambda x, y, i: torch.linspace(0, 1, x.numel()),
    ),
    "meshgrid": Op(
        "f",
        lambda x, y, i: np.stack(np.meshgrid(x[0], y[0], indexing="xy")),
        lambda x, y, i: torch.stack(torch.meshgrid(x[0], y[0], indexing="xy")),
    ),
    "permute_dims": Op(
        "f",
        lambda x, y, i: np.add(np.permute_dims(x, (1, 0)), 1, order="C"),
        lambda x, y, i: add_one(x.permute(1, 0)),
    ),
    "matrix_transpose": Op(
        "f", lambda x, y, i: np.add(x.mT, 1, order="C"), lambda x, y, i: add_one(x.mT)
    ),
    "moveaxis": Op(
        "f",
        lambda x, y, i: np.add(np.moveaxis(x, 0, 1), 1, order="C"),
        lambda x, y, i: add_one(x.moveaxis(0, 1)),
    ),
    "expand_dims": both("f", lambda x, y, i: x[:, None] + 1),
    "squeeze": both("f", lambda x, y, i: x[None].squeeze(0) + 1),
    "broadcast_arrays": Op(
        "f",
        lambda x, y, i: np.broadcast_arrays(x, y[0])[1] + 1,
        lambda x, y, i: torch.broadcast_tensors(x, y[0])[1] + 1,
    ),
    "split": Op("f", lambda x, y, i: np.split(x, 2)[1] + 1, lambda x, y, i: x.chunk(2)[1] + 1),
    "split_sizes": Op(
        "f",
        lambda x, y, i: np.split(x, [3])[1] + 1,
        lambda x, y, i: x.split([3, len(x) - 3])[1] + 1,
    ),
    "unstack": Op(
        "f", lambda x, y, i: np.unstack(x[:4]), lambda x, y, i: x[:4].unbind(), view=True
    ),
}
