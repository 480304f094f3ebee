"""No control flow: ResNet-18 on one image, with batch norm as it is at inference.

The inputs are the image, five arrays for each convolution and its norm, and the classifier's two.
A peer may prepare the weights on its first call, as a user would on loading them.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from common import Array, Function, Outputs, Size, Value, Versions, float32, torch_compile

TOLERANCE = 1e-4
WIDTHS = (64, 64, 128, 128, 256, 256, 512, 512)  # of each block
EPSILON = 1e-5


def inputs(size: Size) -> list[Array]:
    side = {"small": 64, "large": 224}[size]
    rng = np.random.default_rng(0)
    convolutions = [(64, 3, 7)]
    for before, width in zip((64, *WIDTHS), WIDTHS, strict=False):
        convolutions += [(width, before, 3), (width, width, 3)]
        if width != before:
            convolutions.append((width, before, 1))
    arrays = [rng.standard_normal((1, 3, side, side))]
    for width, before, window in convolutions:
        weights = rng.standard_normal((width, before, window, window)) / (before**0.5 * window)
        mean, bias = 0.1 * rng.standard_normal((2, width))
        variance, gain = rng.uniform(0.5, 1.5, (2, width))
        arrays += [weights, mean, variance, gain, bias]
    classifier = rng.standard_normal((1000, 512)) / 512**0.5, 0.1 * rng.standard_normal(1000)
    return float32(*arrays, *classifier)


def network(
    conv_norm: Function, relu: Function, pool: Function, classify: Function, x: Value, *w: Value
) -> Outputs:
    layers = iter([w[i : i + 5] for i in range(0, len(w) - 2, 5)])
    x = pool(relu(conv_norm(x, 2, *next(layers))))
    for before, width in zip((64, *WIDTHS), WIDTHS, strict=False):
        stride = width // before
        y = conv_norm(relu(conv_norm(x, stride, *next(layers))), 1, *next(layers))
        x = relu(y + (x if stride == 1 else conv_norm(x, stride, *next(layers))))
    return (classify(x, *w[-2:]),)


def reference(*arrays: Array) -> Outputs:
    def windows(x: Array, side: int, stride: int, fill: float) -> Array:
        padded = np.pad(x, [(0, 0), *[(side // 2, side // 2)] * 2], constant_values=fill)
        return sliding_window_view(padded, (side, side), (1, 2))[:, ::stride, ::stride]

    def conv_norm(x: Array, stride: int, w: Array, *norm: Array) -> Array:
        mean, variance, gain, bias = (a[:, None, None] for a in norm)
        y = np.tensordot(w, windows(x, w.shape[2], stride, 0), ((1, 2, 3), (0, 3, 4)))
        return (y - mean) * (gain / np.sqrt(variance + EPSILON)) + bias

    return network(
        conv_norm,
        lambda x: np.maximum(x, 0),
        lambda x: windows(x, 3, 2, -np.inf).max((3, 4)),
        lambda x, w, bias: (w @ x.mean((1, 2)) + bias)[None],
        arrays[0][0],
        *arrays[1:],
    )


def loaded_once(load: Callable[[Value, Sequence[Value]], Function]) -> Callable[..., Outputs]:
    """`load(image, weights)` gives the function of the image that every call runs."""
    loaded: list[Function] = []

    def call(image: Value, *weights: Value) -> Value:
        if not loaded:
            loaded.append(load(image, weights))
        return loaded[0](image)

    return call


def jax_versions() -> Versions:
    import jax

    def forward(layout: str, image: Value, *weights: Value) -> Outputs:
        def per_axis(space: Value, other: Value) -> list[Value]:
            return [space if axis in "HW" else other for axis in layout]

        def conv_norm(x: Value, stride: int, w: Value, *norm: Value) -> Value:
            mean, variance, gain, bias = (a.reshape(per_axis(1, -1)[1:])[None] for a in norm)
            kernel = "OIHW" if layout == "NCHW" else "HWIO"
            padding = [(w.shape[kernel.index("H")] // 2,) * 2] * 2
            y = jax.lax.conv_general_dilated(
                x, w, (stride, stride), padding, dimension_numbers=(layout, kernel, layout)
            )
            return (y - mean) * (gain * jax.lax.rsqrt(variance + EPSILON)) + bias

        def pool(x: Value) -> Value:
            padding = per_axis((1, 1), (0, 0))
            return jax.lax.reduce_window(
                x, -np.inf, jax.lax.max, per_axis(3, 1), per_axis(2, 1), padding
            )

        def classify(x: Value, w: Value, bias: Value) -> Value:
            return x.mean((layout.index("H"), layout.index("W"))) @ w.T + bias

        x = image.transpose(["NCHW".index(axis) for axis in layout])
        return network(conv_norm, jax.nn.relu, pool, classify, x, *weights)

    def channels_last(_: Value, weights: Sequence[Value]) -> Function:
        moved = [w.transpose(2, 3, 1, 0) if w.ndim == 4 else w for w in weights]
        compiled = jax.jit(partial(forward, "NHWC"))
        return lambda image: compiled(image, *moved)

    return {"NCHW": jax.jit(partial(forward, "NCHW")), "NHWC": loaded_once(channels_last)}


def torch_versions() -> Versions:
    import torch
    from torch.nn import functional

    def conv_norm(x: Value, stride: int, w: Value, *norm: Value) -> Value:
        y = functional.conv2d(x, w, None, stride, w.shape[2] // 2)
        return functional.batch_norm(y, *norm, eps=EPSILON)

    def pool(x: Value) -> Value:
        return functional.max_pool2d(x, 3, 2, 1)

    def classify(x: Value, w: Value, bias: Value) -> Value:
        return functional.linear(x.mean((2, 3)), w, bias)

    def forward(*arrays: Value) -> Outputs:
        return network(conv_norm, torch.relu_, pool, classify, *arrays)

    def last(x: Value) -> Value:
        return x.contiguous(memory_format=torch.channels_last) if x.ndim == 4 else x

    def channels_last(_: Value, weights: Sequence[Value]) -> Function:
        moved = [last(w) for w in weights]
        return lambda image: forward(last(image), *moved)

    class Model(torch.nn.Module):  # type: ignore[misc]
        def __init__(self, weights: Sequence[Value]) -> None:
            super().__init__()
            self.weights = torch.nn.ParameterList(last(w) for w in weights)
            self.requires_grad_(False).eval()

        def forward(self, image: Value) -> Outputs:
            return forward(last(image), *list(self.weights))

    # These two fold each norm into its convolution, and pack the weights for oneDNN.
    def compiled(_: Value, weights: Sequence[Value]) -> Function:
        return torch_compile(Model(weights), freezing=True)

    def scripted(image: Value, weights: Sequence[Value]) -> Function:
        return torch.jit.optimize_for_inference(torch.jit.trace(Model(weights), image))

    return {
        "eager": forward,
        "channels last": loaded_once(channels_last),
        "compiled, frozen": loaded_once(compiled),
        "TorchScript, frozen": loaded_once(scripted),
    }
