"""Greedy non-maximum suppression at IoU 0.5; a suppressed box continues."""

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, float32, njit, torch_compile

TOLERANCE = 0.0


def inputs(size: Size) -> list[Array]:
    """x1, y1, x2, y2 of boxes sorted by falling score; whole numbers, so overlaps are exact."""
    n = {"small": 512, "large": 4096}[size]
    rng = np.random.default_rng(0)
    corners = rng.integers(1000, size=(2, n // 8))[:, rng.integers(n // 8, size=n)]
    low = corners + rng.integers(24, size=(2, n))
    return float32(*low, *(low + rng.integers(40, 64, size=(2, n))))


def reference(x1: Array, y1: Array, x2: Array, y2: Array) -> Outputs:
    zero, three = np.float32(0), np.float32(3)
    area = (x2 - x1) * (y2 - y1)
    keep, suppressed = np.zeros(len(x1), dtype=np.bool_), np.zeros(len(x1), dtype=np.bool_)
    for i in range(len(x1)):
        if suppressed[i]:
            continue
        keep[i] = True
        width = np.maximum(np.minimum(x2, x2[i]) - np.maximum(x1, x1[i]), zero)
        height = np.maximum(np.minimum(y2, y2[i]) - np.maximum(y1, y1[i]), zero)
        suppressed |= three * width * height > area + area[i]  # intersection / union > 0.5
    return (keep,)


def overlaps(boxes: Value, box: Value) -> Value:
    """Which columns of `boxes` (x1, y1, x2, y2, area) `box` suppresses, in JAX or PyTorch."""
    width = (boxes[2].clip(max=box[2]) - boxes[0].clip(min=box[0])).clip(min=0)
    height = (boxes[3].clip(max=box[3]) - boxes[1].clip(min=box[1])).clip(min=0)
    return 3 * width * height > boxes[4] + box[4]


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp
    from jax import lax

    def suppress(x1: Value, y1: Value, x2: Value, y2: Value) -> Outputs:
        boxes = x1, y1, x2, y2, (x2 - x1) * (y2 - y1)

        def visit(suppressed: Value, item: Value) -> Outputs:
            i, box = item
            skip = suppressed[i]
            return lax.cond(
                skip, lambda s: s, lambda s: s | overlaps(boxes, box), suppressed
            ), ~skip

        return (lax.scan(visit, jnp.zeros(len(x1), dtype=bool), (jnp.arange(len(x1)), boxes))[1],)

    return {"jit": jax.jit(suppress)}


def torch_versions() -> Versions:
    import torch

    def solver(update: Function) -> Function:
        def suppress(x1: Value, y1: Value, x2: Value, y2: Value) -> Outputs:
            boxes = torch.stack((x1, y1, x2, y2, (x2 - x1) * (y2 - y1)))
            keep, suppressed = np.zeros(len(x1), dtype=bool), torch.zeros_like(x1).bool()
            flags = suppressed.numpy()  # shares memory, and is much cheaper to index
            for i in range(len(x1)):
                if flags[i]:
                    continue
                keep[i] = True
                update(suppressed, boxes, boxes[:, i])
            return (keep,)

        return suppress

    def update(suppressed: Value, boxes: Value, box: Value) -> Value:
        suppressed |= overlaps(boxes, box)

    return {"eager": solver(update), "compiled body": solver(torch_compile(update))}


def numba_versions() -> Versions:
    return {"arrays": njit(reference)}
