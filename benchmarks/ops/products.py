"""Matrix products."""

import numpy as np
import torch

from ops import Op, both, normal

BATCHES = normal(small=[(3, 5, 5)] * 2, large=[(64, 96, 96)] * 2)

OPS = {
    "matmul": both("fdi", lambda x, y, i: x.T @ y),
    "matmul_vector": both("fd", lambda x, y, i: x @ y[0]),
    "matmul_transposed_vector": both("fd", lambda x, y, i: x.T @ y[:, 0]),
    "dot": both("fd", lambda x, y, i: x.reshape(-1) @ y.reshape(-1)),
    "matmul_batched": both("fd", lambda a, b: a @ b, BATCHES),
    "vecdot": Op(
        "fd", lambda x, y, i: np.linalg.vecdot(x, y), lambda x, y, i: torch.linalg.vecdot(x, y)
    ),
    "tensordot": Op(
        "f",
        lambda a, b: np.tensordot(a, b, ([0, 2], [0, 1])),
        lambda a, b: torch.tensordot(a, b, ([0, 2], [0, 1])),
        BATCHES,
    ),
    "einsum_batched": Op(
        "f",
        lambda a, b: np.einsum("bij,bkj->bik", a, b),
        lambda a, b: torch.einsum("bij,bkj->bik", a, b),
        BATCHES,
    ),
    "einsum_rows": Op(
        "f",
        lambda x, y, i: np.einsum("ij,ij->i", x, y),
        lambda x, y, i: torch.einsum("ij,ij->i", x, y),
    ),
    "einsum_outer": Op(
        "f",
        lambda x, y, i: np.einsum("i,j", x[0], y[0]),
        lambda x, y, i: torch.einsum("i,j", x[0], y[0]),
    ),
    "einsum_trace": Op(
        "f",
        lambda a, b: np.einsum("bii->b", a) + np.einsum("bii->b", b),
        lambda a, b: torch.einsum("bii->b", a) + torch.einsum("bii->b", b),
        BATCHES,
    ),
    "einsum_chain": Op(
        "f",
        lambda x, y, i: np.einsum("ij,kj,k->i", x, y, x[:, 0], optimize=True),
        lambda x, y, i: torch.einsum("k,kj,ij->i", x[:, 0], y, x),
    ),
}
