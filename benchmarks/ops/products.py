"""Matrix products."""

from ops import both

OPS = {
    "matmul": both("fdi", lambda x, y, i: x.T @ y),
    "matmul_vector": both("fd", lambda x, y, i: x @ y[0]),
    "matmul_transposed_vector": both("fd", lambda x, y, i: x.T @ y[:, 0]),
    "dot": both("fd", lambda x, y, i: x.reshape(-1) @ y.reshape(-1)),
}
