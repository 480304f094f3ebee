"""The transformer of examples/decoder.h, which decodes greedily until it emits the end token 0.

The result is the tokens that follow the prompt, padded with zeros. The peers preallocate their
key-value caches.
"""

import operator
from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import special

from common import Array, Function, Outputs, Size, Value, Versions, float32, torch_compile

TOLERANCE = 0
HEADS = 4
EPSILON = 1e-5


def inputs(size: Size) -> list[Array]:
    """Random weights, but the positions hold back the end token until the fourth from last."""
    vocabulary, width, hidden, layers, most = {
        "small": (24, 32, 64, 2, 48),
        "large": (4096, 256, 1024, 4, 128),
    }[size]
    normal = np.random.default_rng(0).standard_normal
    embeddings, positions = normal((vocabulary, width)), normal((most, width))
    shapes = [(width, 3 * width), (width, width), (width, hidden), (hidden, width)] * layers
    output, *weights = (normal(shape) / shape[0] ** 0.5 for shape in [(width, vocabulary), *shapes])
    positions -= 4 * output[:, 0]
    positions[-4] += 100 * output[:, 0]
    return [np.array([3, 14, 15]), *float32(embeddings, positions, output, *weights)]


def step(
    normalised: Function,
    gelu: Function,
    attend: Function,
    x: Value,
    weights: Sequence[Value],
    times: Function = operator.matmul,
) -> Value:
    """The logits after one token. `attend(layer, query, key, value)` keeps the caches."""
    for layer in range(len(weights) // 4):
        project, merge, expand, contract = weights[1 + 4 * layer : 5 + 4 * layer]
        projected = times(normalised(x), project).reshape(3, HEADS, -1)
        x = x + times(attend(layer, projected[0], projected[1], projected[2]).reshape(-1), merge)
        x = x + times(gelu(times(normalised(x), expand)), contract)
    return times(normalised(x), weights[0])


def cache_shape(positions: Value) -> tuple[int, int, int]:
    return HEADS, len(positions), positions.shape[1] // HEADS


def host_loop(next_token: Function, prompt: list[int], most: int) -> list[int]:
    tokens, token = [], prompt[0]
    for position in range(most):
        token = next_token(token, position)
        if position + 1 < len(prompt):
            token = prompt[position + 1]
        elif token == 0:
            break
        else:
            tokens.append(token)
    return tokens + [0] * (most - len(tokens))


def reference(prompt: Array, embeddings: Array, positions: Array, *weights: Array) -> Outputs:
    keys, values = np.empty((2, len(weights) // 4, *cache_shape(positions)), np.float32)

    def normalised(x: Array) -> Array:
        return x / np.sqrt(x @ x / len(x) + EPSILON)

    def gelu(x: Array) -> Array:
        return 0.5 * x * (1 + special.erf(x * 0.5**0.5))

    def attend(position: int, layer: int, query: Array, key: Array, value: Array) -> Array:
        keys[layer, :, position], values[layer, :, position] = key, value
        scores = (keys[layer, :, : position + 1] @ query[..., None]).mT / query.shape[1] ** 0.5
        shares = np.exp(scores - scores.max(2, keepdims=True))
        return shares @ values[layer, :, : position + 1] / shares.sum(2, keepdims=True)

    def next_token(token: int, position: int) -> int:
        x = embeddings[token] + positions[position]
        return int(step(normalised, gelu, partial(attend, position), x, weights).argmax())

    return (np.array(host_loop(next_token, prompt.tolist(), len(positions))),)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def normalised(x: Value) -> Value:
        return x * jax.lax.rsqrt(jnp.square(x).mean() + EPSILON)

    def decode(
        product: Function, prompt: Value, embeddings: Value, positions: Value, *weights: Value
    ) -> Outputs:
        def body(state: Value) -> Outputs:
            sequence, position, token, *caches = state

            def attend(layer: int, query: Value, key: Value, value: Value) -> Value:
                keys = caches[2 * layer] = caches[2 * layer].at[:, position].set(key)
                values = caches[2 * layer + 1] = caches[2 * layer + 1].at[:, position].set(value)
                scores = product(keys, query) / query.shape[1] ** 0.5
                shares = jax.nn.softmax(scores, where=jnp.arange(len(positions)) <= position)
                return product(values.mT, shares)

            x = embeddings[token] + positions[position]
            logits = step(normalised, partial(jax.nn.gelu, approximate=False), attend, x, weights)
            token = jnp.where(position + 1 < len(prompt), prompt[position + 1], logits.argmax())
            return sequence.at[position].set(token), position + 1, token, *caches

        caches = [jnp.zeros(cache_shape(positions), jnp.float32)] * (len(weights) // 2)
        state = jnp.zeros(len(positions), jnp.int64), 0, prompt[0], *caches
        # The token after each position. No prompt holds the end token.
        sequence = jax.lax.while_loop(lambda s: (s[1] < len(positions)) & (s[2] != 0), body, state)[
            0
        ]
        return (jnp.pad(sequence[len(prompt) - 1 :], (0, len(prompt) - 1)),)

    return {
        "products": jax.jit(partial(decode, partial(jnp.einsum, "hij,hj->hi"))),
        "sums": jax.jit(partial(decode, lambda a, b: (a * b[:, None]).sum(2))),
    }


def torch_versions() -> Versions:
    import torch
    from torch.nn import functional

    def normalised(x: Value) -> Value:
        return functional.rms_norm(x, x.shape, eps=EPSILON)

    def times(x: Value, matrix: Value) -> Value:
        """`x @ matrix` would go to a matrix product, which is slower."""
        return torch.mv(matrix.t(), x)

    def attention(query: Value, keys: Value, values: Value, mask: Value = None) -> Value:
        return functional.scaled_dot_product_attention(
            query[None, :, None], keys[None], values[None], mask
        )

    def sliced(position: int, x: Value, caches: list[Value], weights: Sequence[Value]) -> Value:
        def attend(layer: int, query: Value, key: Value, value: Value) -> Value:
            keys, values = caches[2 * layer], caches[2 * layer + 1]
            keys[:, position], values[:, position] = key, value
            return attention(query, keys[:, : position + 1], values[:, : position + 1])

        return step(normalised, functional.gelu, attend, x, weights, times).argmax()

    def masked(position: Value, x: Value, caches: list[Value], weights: Sequence[Value]) -> Value:
        def attend(layer: int, query: Value, key: Value, value: Value) -> Value:
            keys = caches[2 * layer].index_copy_(1, position, key[:, None])
            values = caches[2 * layer + 1].index_copy_(1, position, value[:, None])
            return attention(query, keys, values, torch.arange(keys.shape[1])[None] <= position)

        return step(normalised, functional.gelu, attend, x, weights, times).argmax()

    def decode(
        advance: Function,
        index: Function,
        prompt: Value,
        embeddings: Value,
        positions: Value,
        *weights: Value,
    ) -> Outputs:
        caches = [torch.zeros(cache_shape(positions)) for _ in range(len(weights) // 2)]

        def next_token(token: int, position: int) -> int:
            x = embeddings[token] + positions[position]
            return int(advance(index(position), x, caches, weights))

        return (torch.tensor(host_loop(next_token, prompt.tolist(), len(positions))),)

    # PyTorch 2.10 fails to compile this as one `torch.while_loop`.
    return {
        "eager": partial(decode, sliced, int),
        "compiled step": partial(decode, torch_compile(masked), lambda i: torch.tensor([i])),
    }
