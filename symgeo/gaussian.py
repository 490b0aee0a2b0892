"""Embeddings of multivariate normals, and bounds on the Fisher–Rao distance between them.

A point is `(mean, cov)`, of shapes `(..., d)` and `(..., d, d)`; the batch axes broadcast. With
`errors="nan"`, a row that has no result is NaN instead of an error.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.geometry import normal, normal_bounds
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method, solver_method
from symgeo.runtime.program import separation
from symgeo.runtime.space import Block, Constraint, Point, Space, real_array

__all__ = ["calvo_oller", "fisher_rao_bounds", "from_calvo_oller", "lower_bound", "upper_bound"]

_LEAST_EPS = 1e-10
_CORNER_SLACK = 2.0**-19  # As for symmetry: what float32 arithmetic leaves


def _definite(name: str, matrix: Node) -> Constraint:
    return Constraint(f"{name} must be positive definite", ops.pivots(matrix) > 0)


def _number(name: str, text: str, holds: Callable[[Node], Node]) -> Space:
    def domain(point: Point) -> list[Constraint]:
        return [Constraint(f"{name} must be {text}", holds(point[0]), point[0])]

    return Space("its range", (Block(name),), domain)


_VECTOR, _MATRIX = ("d",), ("d", "d")
NORMALS = Space(
    "the normals",
    (Block("mean", _VECTOR), Block("cov", _MATRIX)),
    lambda point: [_definite("cov", point[1])],
)
_CONE = Space("the cone", (Block("matrix", _MATRIX),), lambda point: [_definite("it", point[0])])
_PARTS = Space("the matrices", (Block("block", _MATRIX), Block("edge", _VECTOR), Block("corner")))
_BETA = _number("beta", "> 0", lambda x: x > 0)
_EPS = _number("eps", f">= {_LEAST_EPS}", lambda x: x >= _LEAST_EPS)
_PAIR = {"p": NORMALS, "q": NORMALS}


def calvo_oller(p: Any, beta: Any = 1, *, errors: str = "raise") -> Any:
    """[[Σ + β μμᵀ, β μ], [β μᵀ, β]]: a positive-definite matrix, `(..., d + 1, d + 1)`.

    At β = 1 the embedding (Calvo and Oller, 1990) pulls half the trace metric back to Fisher's.

    >>> calvo_oller(([2.0], [[1.0]])).tolist()
    [[5.0, 2.0], [2.0, 1.0]]
    """
    block, edge, corner = _embedding()(p, beta, errors=errors)
    last = np.concatenate([edge, np.asarray(corner)[..., None]], axis=-1)
    return np.concatenate([np.concatenate([block, edge[..., None]], -1), last[..., None, :]], -2)


def from_calvo_oller(matrix: Any, beta: Any = 1, *, errors: str = "raise") -> Any:
    """The `(mean, cov)` that `calvo_oller` maps to `matrix`, whose last entry must be β.

    >>> from_calvo_oller([[5.0, 2.0], [2.0, 1.0]])
    (array([2.]), array([[1.]]))
    """
    matrix = real_array(matrix, "matrix")
    if matrix.ndim < 2 or min(matrix.shape[-2:]) < 2:
        raise DomainError(f"matrix must have shape (..., d + 1, d + 1), got {matrix.shape}")
    clean = _cleaning()(matrix, errors=errors)
    parts = clean[..., :-1, :-1], clean[..., :-1, -1], clean[..., -1, -1]
    return _inverse()(parts, beta, errors=errors)


def lower_bound(p: Any, q: Any, *, errors: str = "raise") -> Any:
    """√(½ Σ log² λ), over the eigenvalues λ of `calvo_oller(p)`⁻¹ `calvo_oller(q)`.

    It equals the Fisher–Rao distance where the means are equal.

    >>> round(float(lower_bound(([0.0], [[1.0]]), ([1.0], [[1.0]]))), 6)
    0.962424
    """
    return _lower_bound()(p, q, errors=errors)


def upper_bound(p: Any, q: Any, *, errors: str = "raise") -> Any:
    """√(KL(p : q) + KL(q : p)), the root of the Jeffreys divergence.

    >>> float(upper_bound(([0.0], [[1.0]]), ([1.0], [[1.0]])))
    1.0
    """
    return _upper_bound()(p, q, errors=errors)


def fisher_rao_bounds(p: Any, q: Any, eps: Any, *, errors: str = "raise") -> Any:
    """`(lower, upper)` around the Fisher–Rao distance, with upper ≤ (1 + eps) lower.

    They are the sums of `lower_bound` and `upper_bound` over pieces of the geodesic, which are
    halved until the sums are that close. The work grows as 1 / √eps, and eps is at least 1e-10.

    >>> lower, upper = fisher_rao_bounds(([0.0], [[1.0]]), ([1.0], [[1.0]]), 1e-4)
    >>> round(float(lower), 3), round(float(upper), 3)
    (0.98, 0.98)
    """
    lower, upper = np.moveaxis(_bracket()(p, q, eps, errors=errors), -1, 0)
    return lower, upper


@functools.cache
def _embedding() -> Pointwise:
    def build(p: Point, scale: Point) -> list[Node]:
        (mean, cov), (beta,) = p, scale
        return [cov + beta * ops.outer(mean, mean), beta * mean, beta]

    return formula_method(Signature("calvo_oller", {"p": NORMALS, "beta": _BETA}, _PARTS), build)


@functools.cache
def _cleaning() -> Pointwise:
    return formula_method(Signature("from_calvo_oller", {"matrix": _CONE}, _CONE), lambda x: x)


@functools.cache
def _inverse() -> Pointwise:
    def build(parts: Point, scale: Point) -> Result:
        (block, edge, corner), (beta,) = parts, scale
        on_leaf = abs(corner - beta) <= _CORNER_SLACK * beta
        return Result([edge / corner, block - ops.outer(edge, edge) / corner], [on_leaf])

    arguments = {"matrix": _PARTS, "beta": _BETA}
    outside = DomainError, "the last entry of the matrix must equal beta"
    return formula_method(Signature("from_calvo_oller", arguments, NORMALS, outside=outside), build)


@functools.cache
def _upper_bound() -> Pointwise:
    def build(p: Point, q: Point) -> Node:
        shift, gap, first, second = q[0] - p[0], q[1] - p[1], ops.inverse(p[1]), ops.inverse(q[1])
        spread = ops.total((first @ gap) * (gap @ second))
        return separation(ops.sqrt((spread + ops.total(shift * ((first + second) @ shift))) / 2))

    return formula_method(Signature("upper_bound", _PAIR), build)


@functools.cache
def _lower_bound() -> Pointwise:
    return solver_method(
        Signature("lower_bound", _PAIR),
        lambda sizes: (normal_bounds.lower_bound, normal.cost(sizes["d"])),
    )


@functools.cache
def _bracket() -> Pointwise:
    def solve(*arrays: Any) -> tuple[Any, Any]:
        lower, upper, codes = normal_bounds.bracket(*arrays)
        return np.stack([lower, upper], axis=-1), codes

    return solver_method(
        Signature("fisher_rao_bounds", {**_PAIR, "eps": _EPS}, (2,)),
        lambda sizes: (solve, 10 * normal.cost(sizes["d"])),
    )
