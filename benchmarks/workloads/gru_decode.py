"""Greedy decoding with a GRU from token 1, until it emits the end token 0 or for 128 steps."""

import numpy as np

from common import Array, Function, Outputs, Size, Value, Versions, float32, njit, torch_loop

TOLERANCE = 1e-4


def inputs(size: Size) -> list[Array]:
    """Random weights, but hidden unit 0 rises slowly and drives the end token's logit."""
    n, vocabulary = {"small": (64, 256), "large": (512, 2048)}[size]
    rng = np.random.default_rng(0)
    embedding = rng.standard_normal((vocabulary, n))
    w_input, w_hidden = rng.standard_normal((2, 3 * n, n)) / n**0.5
    w_out = rng.standard_normal((vocabulary, n)) / n**0.5
    bias, h = 0.1 * rng.standard_normal(3 * n), rng.uniform(-1, 1, n)
    w_input[::n] = w_hidden[::n] = w_out[0] = 0
    bias[n], bias[2 * n], w_out[0, 0], h[0] = 4, 3, 4, -1
    return float32(embedding, w_input, w_hidden, bias, w_out, h)


def reference(
    embedding: Array, w_input: Array, w_hidden: Array, bias: Array, w_out: Array, h: Array
) -> Outputs:
    n, one = len(h), np.float32(1)
    tokens = np.zeros(128, dtype=np.int64)
    token, length = 1, 0
    while length < 128:
        gx, gh = w_input @ embedding[token] + bias, w_hidden @ h
        gates = one / (one + np.exp(-(gx[: 2 * n] + gh[: 2 * n])))
        candidate = np.tanh(gx[2 * n :] + gates[:n] * gh[2 * n :])
        h = candidate + gates[n:] * (h - candidate)
        token = (w_out @ h).argmax()  # type: ignore[assignment]
        tokens[length] = token
        length += 1
        if token == 0:
            break
    return tokens, length, h


def cell(sigmoid: Function, tanh: Function, gx: Value, gh: Value, h: Value) -> Value:
    n = len(h)
    gates = sigmoid(gx[: 2 * n] + gh[: 2 * n])
    candidate = tanh(gx[2 * n :] + gates[:n] * gh[2 * n :])
    return candidate + gates[n:] * (h - candidate)


def running(tokens: Value, length: Value, h: Value, token: Value) -> Value:
    return (token != 0) & (length < 128)


def jax_versions() -> Versions:
    import jax
    import jax.numpy as jnp

    def decode(
        embedding: Value, w_input: Value, w_hidden: Value, bias: Value, w_out: Value, h: Value
    ) -> Value:
        def body(state: Value) -> Outputs:
            tokens, length, h, token = state
            h = cell(jax.nn.sigmoid, jnp.tanh, w_input @ embedding[token] + bias, w_hidden @ h, h)
            token = (w_out @ h).argmax()
            return tokens.at[length].set(token), length + 1, h, token

        state = jnp.zeros(128, dtype=jnp.int64), 0, h, 1
        return jax.lax.while_loop(lambda s: running(*s), body, state)[:3]

    return {"jit": jax.jit(decode)}


def torch_versions() -> Versions:
    import torch

    def init(*arguments: Value) -> Outputs:
        tokens = torch.zeros(128, dtype=torch.int64)
        return tokens, torch.tensor(0), arguments[-1].clone(), torch.tensor(1)

    def body(
        embedding: Value,
        w_input: Value,
        w_hidden: Value,
        bias: Value,
        w_out: Value,
        _: Value,
        tokens: Value,
        length: Value,
        h: Value,
        token: Value,
    ) -> Outputs:
        gx = torch.addmv(bias, w_input, torch.embedding(embedding, token))
        h = cell(torch.sigmoid, torch.tanh, gx, w_hidden @ h, h)
        token = (w_out @ h).argmax()
        return tokens.scatter(0, length[None], token[None]), length + 1, h, token

    return torch_loop(init, running, body, lambda *state: state[:3])


def numba_versions() -> Versions:
    return {"arrays": njit(reference)}
