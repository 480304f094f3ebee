"""Sorting, searching and sets."""

from ops import Op, both

OPS = {
    "argsort": Op(
        "fi",
        lambda x, y, i: x.argsort(1, stable=True),
        lambda x, y, i: x.argsort(dim=1, stable=True),
    ),
    "argsort_flat": both("f", lambda x, y, i: x[:, 0].argsort(stable=True)),
}
