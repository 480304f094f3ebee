"""Making tensors, and changing their shapes."""

import numpy as np
import torch

from ops import Op, both

OPS = {
    "reshape": both("f", lambda x, y, i: x.reshape(-1) + 1),
    "transpose": Op(
        "fd",
        lambda x, y, i: np.add(x.T, 1, order="C"),
        lambda x, y, i: torch.add(x.T, 1, out=x.new_empty(x.shape[::-1])),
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
}
