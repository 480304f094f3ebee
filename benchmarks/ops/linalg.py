"""Linear algebra."""

from ops import Op

OPS: dict[str, Op] = {}
