"""Linear algebra."""

import numpy as np
import torch

from common import Array
from ops import Inputs, Op


def systems(positive: bool, **shapes: tuple[int, ...]) -> Inputs:
    """Well-conditioned matrices, and right-hand sides of the shape that is given for each size."""

    def inputs(size: str, rng: np.random.Generator) -> list[Array]:
        *batch, n, _ = shapes[size]
        q = np.linalg.qr(rng.standard_normal((*batch, n, n)))[0]
        a = q * rng.uniform(0.5, 1.6, (*batch, 1, n))
        return [a @ q.mT if positive else a, rng.standard_normal(shapes[size])]

    return inputs


SQUARE = {"small": (8, 8), "large": (500, 500)}
VECTOR = {"small": (8, 1), "large": (500, 1)}
BATCH = {"small": (8, 3, 1), "large": (10_000, 4, 1)}


def solve(inputs: Inputs) -> Op:
    return Op("fd", np.linalg.solve, torch.linalg.solve, inputs)


def solve_triangular(inputs: Inputs) -> Op:
    return Op("fd", None, lambda a, b: torch.linalg.solve_triangular(a, b, upper=True), inputs)


def cholesky(inputs: Inputs) -> Op:
    return Op(
        "fd", lambda a, b: np.linalg.cholesky(a), lambda a, b: torch.linalg.cholesky(a), inputs
    )


def det(inputs: Inputs) -> Op:
    return Op("fd", lambda a, b: np.linalg.det(a), lambda a, b: torch.linalg.det(a), inputs)


OPS = {
    "solve": solve(systems(False, **SQUARE)),
    "solve_vector": solve(systems(False, **VECTOR)),
    "solve_batch": solve(systems(False, **BATCH)),
    "solve_triangular": solve_triangular(systems(True, **SQUARE)),
    "solve_triangular_vector": solve_triangular(systems(True, **VECTOR)),
    "cholesky": cholesky(systems(True, **VECTOR)),
    "cholesky_batch": cholesky(systems(True, **BATCH)),
    # With pivots that are far from 1, PyTorch loses the product in float32.
    "det": det(systems(True, **VECTOR)),
    "det_batch": det(systems(False, **BATCH)),
}
