"""Random numbers. The peers draw other ones."""

import numpy as np
import torch

from ops import Op

RNG = np.random.default_rng(0)

OPS = {
    "uniform": Op(
        "f",
        lambda x, y, i: RNG.random(x.shape, x.dtype),
        lambda x, y, i: torch.rand_like(x),
        same_values=False,
    ),
    "normal": Op(
        "f",
        lambda x, y, i: RNG.standard_normal(x.shape, x.dtype),
        lambda x, y, i: torch.randn_like(x),
        same_values=False,
    ),
}
