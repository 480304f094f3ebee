"""The layers of networks."""

from ops import Op

OPS: dict[str, Op] = {}
