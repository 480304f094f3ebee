"""The layers of networks. NumPy has a version only where that is a short formula."""

from functools import partial

import numpy as np
from torch.nn import functional

from common import Array, Function, Value
from ops import SHAPES, Inputs, Op, normal

# Channels, and the extents of space by its rank.
CHANNELS = {"small": 8, "large": 64}
SPACE = {
    "small": {1: (32,), 2: (8, 8), 3: (4, 4, 4)},
    "large": {1: (4096,), 2: (56, 56), 3: (16, 16, 16)},
}


def features(rank: int, batch: int = 1, last: bool = False) -> Inputs:
    """`batch` is that of the large size."""

    def inputs(size: str, rng: np.random.Generator) -> list[Array]:
        count = batch if size == "large" else 1
        x = rng.standard_normal((count, CHANNELS[size], *SPACE[size][rank]))
        return [np.moveaxis(x, 1, -1) if last else x]

    return inputs


def filtered(rank: int, window: int = 3, groups: int | None = 1, last: bool = False) -> Inputs:
    """Features, weights and a bias. Without a number of groups, each channel is one."""

    def inputs(size: str, rng: np.random.Generator) -> list[Array]:
        channels = CHANNELS[size]
        weights = rng.standard_normal(
            (channels, channels // (groups or channels), *[window] * rank)
        )
        return [*features(rank, last=last)(size, rng), weights, rng.standard_normal(channels)]

    return inputs


def with_statistics(size: str, rng: np.random.Generator) -> list[Array]:
    return [*features(2, 4)(size, rng), *rng.uniform(0.5, 1.5, (4, CHANNELS[size]))]


def matrix(vectors: int = 0) -> Inputs:
    return normal(**{size: [shape, *[shape[1:]] * vectors] for size, shape in SHAPES.items()})


def heads(key_heads: int = 8, one_query: bool = False, mask: bool = False) -> Inputs:
    def inputs(size: str, rng: np.random.Generator) -> list[Array]:
        length, width = {"small": (8, 16), "large": (512, 64)}[size]
        q = rng.standard_normal((1, 8, 1 if one_query else length, width))
        k, v = rng.standard_normal((2, 1, key_heads, length, width))
        return [q, k, v, rng.random((length, length)) < 0.8] if mask else [q, k, v]

    return inputs


def layer(function: Function, inputs: Inputs, dtypes: str = "f", **arguments: Value) -> Op:
    return Op(dtypes, None, partial(function, **arguments), inputs)


def channels_last(function: Function) -> Function:
    """Views, which PyTorch's kernels take as their own channels-last format."""
    return lambda x, *rest, **named: function(x.permute(0, 3, 1, 2), *rest, **named).permute(
        0, 2, 3, 1
    )


def batch_norm(x: Array, mean: Array, variance: Array, gain: Array, bias: Array) -> Array:
    scale = gain / np.sqrt(variance + 1e-5)
    return x * scale[:, None, None] + (bias - mean * scale)[:, None, None]


def rms_norm(x: Array, gain: Array) -> Array:
    return x / np.sqrt(np.square(x).mean(1, keepdims=True) + 1e-5) * gain


def log_softmax(x: Array) -> Array:
    x = x - x.max(1, keepdims=True)
    return x - np.log(np.exp(x).sum(1, keepdims=True))


def depth_to_space(x: Array) -> Array:
    n, c, h, w = x.shape
    return x.reshape(n, c // 4, 2, 2, h, w).transpose(0, 1, 4, 2, 5, 3).reshape(n, -1, 2 * h, 2 * w)


def space_to_depth(x: Array) -> Array:
    n, c, h, w = x.shape
    blocks = x.reshape(n, c, h // 2, 2, w // 2, 2)
    return blocks.transpose(0, 1, 3, 5, 2, 4).reshape(n, -1, h // 2, w // 2)


X = matrix()
IMAGE = normal(small=[(1, 3, 16, 16), (8, 3, 7, 7), 8], large=[(1, 3, 224, 224), (64, 3, 7, 7), 64])
conv2d = functional.conv2d
attention = functional.scaled_dot_product_attention

OPS = {
    "conv1d": layer(functional.conv1d, filtered(1), padding=1),
    "conv2d": layer(conv2d, filtered(2), "fdhB", padding=1),
    "conv3d": layer(functional.conv3d, filtered(3), padding=1),
    "conv2d_pointwise": layer(conv2d, filtered(2, 1)),
    "conv2d_image": layer(conv2d, IMAGE, stride=2, padding=3),
    "conv2d_strided": layer(conv2d, filtered(2), stride=2, padding=1),
    "conv2d_dilated": layer(conv2d, filtered(2), padding=2, dilation=2),
    "conv2d_grouped": layer(conv2d, filtered(2, groups=4), padding=1, groups=4),
    "conv2d_depthwise": layer(
        lambda x, w, b: conv2d(x, w, b, 1, 1, 1, w.shape[0]), filtered(2, groups=None)
    ),
    "conv2d_channels_last": layer(channels_last(conv2d), filtered(2, last=True), padding=1),
    "conv2d_relu": layer(lambda x, w, b: conv2d(x, w, b, 1, 1).relu_(), filtered(2)),
    "conv_transpose1d": layer(functional.conv_transpose1d, filtered(1, 4), stride=2, padding=1),
    "conv_transpose2d": layer(functional.conv_transpose2d, filtered(2, 4), stride=2, padding=1),
    "conv_transpose3d": layer(functional.conv_transpose3d, filtered(3, 4), stride=2, padding=1),
    "max_pool1d": layer(functional.max_pool1d, features(1, 4), kernel_size=2),
    "max_pool2d": layer(
        functional.max_pool2d, features(2, 4), "fd", kernel_size=3, stride=2, padding=1
    ),
    "max_pool3d": layer(functional.max_pool3d, features(3, 4), kernel_size=2),
    "max_pool2d_ceil": layer(
        functional.max_pool2d, features(2, 4), kernel_size=3, stride=2, ceil_mode=True
    ),
    "max_pool2d_channels_last": layer(
        channels_last(functional.max_pool2d), features(2, 4, last=True), kernel_size=2
    ),
    "avg_pool1d": layer(functional.avg_pool1d, features(1, 4), kernel_size=2),
    "avg_pool2d": layer(
        lambda x: functional.avg_pool2d(x, 3, 2, 1, count_include_pad=False), features(2, 4), "fd"
    ),
    "avg_pool3d": layer(functional.avg_pool3d, features(3, 4), kernel_size=2),
    "avg_pool2d_channels_last": layer(
        channels_last(functional.avg_pool2d), features(2, 4, last=True), kernel_size=2
    ),
    "batch_norm": Op("f", batch_norm, functional.batch_norm, with_statistics),
    "layer_norm": Op(
        "fd",
        lambda x, gain, bias: rms_norm(x - x.mean(1, keepdims=True), gain) + bias,
        lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
        matrix(2),
    ),
    "rms_norm": Op(
        "f", rms_norm, lambda x, gain: functional.rms_norm(x, gain.shape, gain, 1e-5), matrix(1)
    ),
    "leaky_relu": Op("f", lambda x: np.maximum(x, 0.01 * x), functional.leaky_relu, X),
    "relu6": Op("f", lambda x: x.clip(0, 6), functional.relu6, X),
    "elu": Op("f", lambda x: np.where(x > 0, x, np.expm1(x)), functional.elu, X),
    "celu": layer(functional.celu, X, alpha=2),
    "selu": layer(functional.selu, X),
    "silu": Op("f", lambda x: x / (1 + np.exp(-x)), functional.silu, X),
    "mish": Op("f", lambda x: x * np.tanh(np.logaddexp(x, 0)), functional.mish, X),
    "gelu_tanh": layer(functional.gelu, X, approximate="tanh"),
    "softplus": Op("f", lambda x: np.logaddexp(x, 0), functional.softplus, X),
    "softsign": Op("f", lambda x: x / (1 + np.abs(x)), functional.softsign, X),
    "log_sigmoid": Op("f", lambda x: -np.logaddexp(-x, 0), functional.logsigmoid, X),
    "hard_sigmoid": Op("f", lambda x: (x / 6 + 0.5).clip(0, 1), functional.hardsigmoid, X),
    "hard_swish": Op("f", lambda x: x * (x / 6 + 0.5).clip(0, 1), functional.hardswish, X),
    "log_softmax": Op("f", log_softmax, lambda x: x.log_softmax(1), X),
    "depth_to_space": Op(
        "f", depth_to_space, lambda x: functional.pixel_shuffle(x, 2), features(2, 4)
    ),
    "space_to_depth": Op(
        "f", space_to_depth, lambda x: functional.pixel_unshuffle(x, 2), features(2, 4)
    ),
    "attention": layer(attention, heads()),
    "attention_causal": layer(attention, heads(), is_causal=True),
    "attention_grouped": layer(attention, heads(key_heads=2), enable_gqa=True),
    "attention_one_query": layer(attention, heads(one_query=True)),
    "attention_masked": layer(attention, heads(mask=True)),
}
