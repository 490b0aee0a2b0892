"""Spaces that lie in the positive-definite cone, where the ratios are eigenvalues of P⁻¹Q."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.gaussian import NORMALS
from symgeo.geometry import extremes
from symgeo.geometry import stacks as st
from symgeo.geometry.precision import Stack
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.hilbert import ball, spectra
from symgeo.hilbert.base import Cone, HilbertSpace
from symgeo.hilbert.boundary import BySolvers
from symgeo.runtime.elsewhere import refuse
from symgeo.runtime.space import Block, Constraint, Point, Space, real_array
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

_MATRIX = ("d", "d")
_DIAGONAL_SLACK = 2.0**-19  # As for symmetry: what float32 arithmetic leaves


def _definite(point: Point) -> list[Constraint]:
    return [Constraint("the matrix must be positive definite", ops.pivots(point[0]) > 0)]


def _diagonal_is(value: int, point: Point, scale: Node | int = 1) -> list[Constraint]:
    diagonal = ops.diagonal(point[0])
    holds = abs(diagonal - value) <= _DIAGONAL_SLACK * scale
    return [Constraint(f"the diagonal must be {value}", holds, diagonal)]


def symmetric_basis(d: int, offset: int = 0) -> Floats:
    """A matrix for each entry from the diagonal `offset` upwards, row by row."""
    i, j = np.triu_indices(d, offset)
    basis = np.zeros((len(i), d, d))
    basis[np.arange(len(i)), i, j] = basis[np.arange(len(i)), j, i] = 1
    return basis


def _stacks(P: PointSet, start: Any) -> list[Stack]:
    """The start and then the points, with the rows last."""
    pairs = zip(P.space.arrays(start, "start"), P.arrays, strict=True)
    return [np.moveaxis(np.concatenate([x[None], rest]), 0, -1) for x, rest in pairs]


def _cone_center(stack: Stack, basis: Floats) -> Floats:
    matrices = np.moveaxis(st.symmetric(stack), -1, 0)
    return ball.in_cone(matrices[0], basis, matrices[1:])


_IN_CONE = BySolvers(
    spectra.cone_chord,
    functools.partial(spectra.rates, lambda p, v: (p, v)),
    lambda sizes: extremes.cost(sizes["d"]),
)


class SPDCone(Cone):
    """Positive-definite matrices, `(..., d, d)`, up to scale: d(P, Q) = log(λmax / λmin) of P⁻¹Q.

    >>> print(f"{SPDCone().distance([[1, 0], [0, 1]], [[2, 1], [1, 2]]):.6f}")
    1.098612
    """

    space = Space("SPDCone", (Block("matrix", _MATRIX),), _definite)
    _boundary = replace(_IN_CONE, distance=spectra.cone_distance)

    def _center(self, P: PointSet, start: Any) -> Any:
        (x,) = _stacks(P, start)
        return _cone_center(x / x[0, 0], symmetric_basis(len(x))[1:]) * x[0, 0, 0]

    def _plane(self, center: Any, xy: Floats) -> Any:
        if len(center) != 2:
            return None
        lower = np.linalg.cholesky(center)
        v = lower @ np.tensordot(xy, [[[1, 0], [0, -1]], [[0, 1], [1, 0]]], 1) @ lower.T
        return (v + v.mT) / 2


class Elliptope(HilbertSpace):
    """Correlation matrices, `(..., d, d)`: d(P, Q) = log(λmax / λmin) of P⁻¹Q.

    >>> print(f"{Elliptope().distance([[1, 0], [0, 1]], [[1, 0.5], [0.5, 1]]):.6f}")
    1.098612
    """

    space = Space(
        "Elliptope", (Block("matrix", _MATRIX),), lambda p: [*_diagonal_is(1, p), *_definite(p)]
    )
    tangents = replace(
        space.free("the tangents of Elliptope"),
        domain=lambda v: _diagonal_is(0, v, ops.largest(abs(v[0]))),
    )
    _boundary = _IN_CONE

    def _center(self, P: PointSet, start: Any) -> Any:
        return _cone_center(_stacks(P, start)[0], symmetric_basis(len(start), 1))


def _bordered(corner: float, edge: Stack, block: Stack) -> Stack:
    top = np.concatenate([0 * edge[:1] + corner, edge])
    return np.concatenate([top[None], np.concatenate([edge[:, None], block], axis=1)])


def _normal_tangent(mean: Stack, cov: Stack, v_mean: Stack, v_cov: Stack) -> tuple[Stack, ...]:
    return _bordered(1, 0 * mean, cov), _bordered(0, v_mean, v_cov)


class Gaussians(HilbertSpace):
    """Normals `(mean, cov)`, with the distance of their embeddings [[Σ + μμᵀ, μ], [μᵀ, 1]].

    A mixture of two embeddings is one too, so a geodesic is a curve of normals: each has the mean
    and the covariance of a mixture of the two ends.

    >>> print(f"{Gaussians().distance(([0.0], [[1.0]]), ([1.0], [[1.0]])):.6f}")
    1.924847
    """

    space = replace(NORMALS, name="Gaussians")
    _boundary = BySolvers(
        spectra.normal_chord,
        functools.partial(spectra.rates, _normal_tangent),
        lambda sizes: extremes.cost(sizes["d"] + 1),
    )

    def _mixture(self, p: Point, q: Point, a: Node, b: Node) -> Point:
        (mean, cov), shift = super()._mixture(p, q, a, b), q[0] - p[0]
        return mean, cov + a * b * ops.outer(shift, shift)

    def _step(self, p: Point, v: Point, a: Node, b: Node) -> Point:
        (mean, cov), shift = super()._step(p, v, a, b), b / a * v[0]
        return mean, cov - ops.outer(shift, shift)

    def _center(self, P: PointSet, start: Any) -> Any:
        means, covs = _stacks(P, start)
        means = means - means[:, :1]
        embedded = _bordered(1, means, covs + st.outer(means, means))
        x = _cone_center(embedded, symmetric_basis(len(embedded))[1:])
        return start[0] + x[0, 1:], x[1:, 1:] - np.outer(x[0, 1:], x[0, 1:])

    def _plane(self, center: Any, xy: Floats) -> Any:
        mean, cov = center
        return (xy[:, :1] * cov[0] ** 0.5, xy[:, 1:, None] * cov) if len(mean) == 1 else None


@dataclass(frozen=True)
class _Complex(Space):
    """Users give and get one complex array, and kernels its real and imaginary parts."""

    def arrays(self, point: Any, argument: str) -> list[np.ndarray]:
        refuse(point, argument)
        try:
            array = np.asanyarray(point)
            array = array.astype(complex) if array.dtype == object else array
        except (TypeError, ValueError) as error:
            raise DomainError(f"{argument} is not an array of numbers: {error}") from error
        return [real_array(part, argument) for part in (array.real, array.imag)]

    def point(self, arrays: Sequence[np.ndarray]) -> Any:
        out = arrays[0].astype(complex)
        out.imag = arrays[1]
        return out

    def constraints(self, given: Point) -> list[Constraint]:
        """Either part may be mere rounding beside the other, so symmetry is judged by both."""
        scale = _DIAGONAL_SLACK * ops.largest(abs(given[0]) + abs(given[1]))
        even = (abs(given[0] - given[0].T) <= scale) & (abs(given[1] - given[1].T) <= scale)
        rest = super().constraints(tuple(map(ops.symmetrize, given)))
        finite, bounded = rest[:4:2], rest[4:]
        return [*finite, Constraint("the matrix must be symmetric", even), *bounded]


def _contraction(point: Point) -> list[Constraint]:
    """I + `_real_form` is definite if its first block and that block's Schur complement are."""
    x, y = point
    first = ops.identity("d") + x
    second = ops.identity("d") - x - ops.symmetrize(y @ ops.inverse(first) @ y)
    holds = (ops.pivots(first) > 0) & (ops.pivots(second) > 0)
    return [Constraint("the operator norm must be < 1", holds)]


def _real_form(x: Stack, y: Stack, one: int = 0) -> Stack:
    """[[X, Y], [Y, −X]], plus I if `one`. Its eigenvalues are ± the singular values of X + iY."""
    x, y, unit = st.symmetric(x), st.symmetric(y), one * st.identity(len(x))
    return np.concatenate([np.concatenate(row, axis=1) for row in ([unit + x, y], [y, unit - x])])


def _siegel_pair(px: Stack, py: Stack, qx: Stack, qy: Stack) -> tuple[Stack, ...]:
    return _real_form(px, py, 1), _real_form(qx, qy, 1), _real_form(qx - px, qy - py)


def _siegel_tangent(px: Stack, py: Stack, vx: Stack, vy: Stack) -> tuple[Stack, ...]:
    return _real_form(px, py, 1), _real_form(vx, vy)


class SiegelDisk(HilbertSpace):
    """Complex symmetric matrices, `(..., d, d)`, of operator norm below 1.

    X + iY is inside where [[I + X, Y], [Y, I − X]] is positive definite, and the distance is
    log(λmax / λmin) between two such matrices. From 0 it is log((1 + ‖W‖) / (1 − ‖W‖)).

    >>> print(f"{SiegelDisk().distance([[0]], [[0.5j]]):.6f}")
    1.098612
    """

    space = _Complex(
        "SiegelDisk", (Block("real part", _MATRIX), Block("imaginary part", _MATRIX)), _contraction
    )
    _boundary = BySolvers(
        functools.partial(spectra.embedded_chord, _siegel_pair),
        functools.partial(spectra.rates, _siegel_tangent),
        lambda sizes: extremes.cost(2 * sizes["d"]),
    )

    def _center(self, P: PointSet, start: Any) -> Any:
        d = len(start)
        parts = np.moveaxis(symmetric_basis(d), 0, -1)
        basis = np.concatenate([_real_form(parts, 0 * parts), _real_form(0 * parts, parts)], -1)
        x, y = _stacks(P, start)
        found = _cone_center(_real_form(x, y, 1), np.moveaxis(basis, -1, 0))
        return (found[:d, :d] - found[d:, d:]) / 2 + 1j * found[:d, d:]

    def _plane(self, center: Any, xy: Floats) -> Any:
        return (xy @ [1, 1j])[:, None, None] if len(center) == 1 else None
