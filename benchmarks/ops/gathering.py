"""Gathers and scatters."""

from common import Array
from ops import Op, both


def with_rows(x: Array, i: Array, rows: Array) -> Array:
    x = x.copy()
    x[i] = rows
    return x


OPS = {
    "take_rows": Op("f", lambda x, y, i: x[i], lambda x, y, i: x.index_select(0, i)),
    "take_elements": Op("fd", lambda x, y, i: x.reshape(-1).take(i), lambda x, y, i: x.take(i)),
    "mask": both("f", lambda x, y, i: x[x < y]),
    "put_rows": Op("f", lambda x, y, i: with_rows(x, i, y), lambda x, y, i: x.index_copy(0, i, y)),
}
