"""The simplex and the positive orthant: their extreme ratios are those of the entries."""

import functools
import math
import sys
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.graph.ops import equal, every, largest, total, where
from symgeo.hilbert import ball, variation
from symgeo.hilbert.base import Cone
from symgeo.hilbert.boundary import ByFormulas
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.program import TOLERANCE
from symgeo.runtime.space import Block, Constraint, Point, Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.matrix import Tiles
from symgeo.sets.points import PointSet

_SUM_SLACK = 1e-5
_NO_LOG = 2**12  # Beyond the log of any ratio of doubles
_VECTORS = Space("the real vectors", (Block("x", ("n",)),))


def _proportional(p: Node, q: Node) -> Node:
    """Whether q is exactly a multiple of p, in which case no bound can show the result to be 0.

    It needs exact products, so it is false in doubles, which cannot tell 1 + 2⁻⁷⁰ from 1.
    """
    x, y, top = p * largest(q), q * largest(p), largest(p)
    exact = (top + top * Fraction(2) ** -70 > top) & (top * largest(q) < 2**1000)
    return exact & every(equal(x, y) & (equal(p, 0) | (abs(x) > Fraction(2) ** -900)))


def _never(condition: Node) -> Node:
    return largest(where(condition, 1, 0)) < 0.5


def _chord(first: Point, second: Point) -> Result:
    (p,), (q,) = first, second
    logs = ops.log_ratio(q, p)
    up, down = (largest(where(p > 0, x, -_NO_LOG)) for x in (logs, -logs))
    apart = ((p > 0) & equal(q, 0)) | ((q > 0) & equal(p, 0))
    return Result([where(_proportional(p, q), 0, up + down), up], [_never(apart)])


def _rates(point: Point, tangent: Point) -> Result:
    (p,), (v,) = point, tangent
    # An empty bin counts as a ratio of 0, which lies between the others as v sums to 0.
    ratios = where(p > 0, v / p, 0)
    ahead = largest(-ratios)
    norm = where(
        _proportional(p, abs(v)) & (every(v > 0) | every(v < 0)), 0, largest(ratios) + ahead
    )
    return Result([where(every(equal(v, 0)), 0, norm), ahead], [_never(equal(p, 0) & (abs(v) > 0))])


class _Entries(Cone):
    _boundary = ByFormulas(_chord, _rates)
    _outline = 0  # Balls are hexagons.

    def _on_line(self, length: Node, up: Node, p: Point, q: Point, time: Point) -> Result:
        return self._entrywise(super()._on_line(length, up, p, q, time), p)

    def _on_sphere(self, norm: Node, ahead: Node, p: Point, v: Point, radius: Point) -> Result:
        return self._entrywise(super()._on_sphere(norm, ahead, p, v, radius), p)

    def _entrywise(self, result: Result, p: Point) -> Result:
        """Demand relative accuracy of each entry, since the small ones decide distances.

        A frozen copy has no error, so the margin is surely positive only if the entry's is small.
        """
        (x,) = result.values
        margin = x - (1 - TOLERANCE) * ops.frozen(x) + Fraction(2) ** -1080
        return Result(
            [abs(x)], [*result.requires, where(p[0] > 0, margin, 1) > 0, *self._in_range(x)]
        )

    def _in_range(self, x: Node) -> list[Node]:
        return []

    def _tiles(self, P: PointSet, Q: PointSet) -> Tiles:
        return variation.tiles(P.arrays[0], Q.arrays[0])

    def _enclosing_center(self, P: PointSet) -> Any:
        (x,) = P.arrays
        face, center = x[0] > 0, np.zeros(x.shape[1])
        if len(others := np.flatnonzero(((x > 0) != face).any(axis=1))):
            raise DomainError(
                f"P[0] and P[{others[0]}] have different empty bins, so no ball holds both"
            )
        x = x[:, face]
        with np.errstate(all="ignore"):  # Logs of ratios keep the digits of a tight cluster.
            plain = np.log(x) - np.log(x[0])
            logs = np.where(abs(plain) < 0.5, np.log1p((x - x[0]) / x[0]), plain)
        shift = ball.of_logs(logs)
        half = np.exp((shift - shift.mean() + logs.mean()) / 2)
        center[face] = x[0] * half * half
        return center

    def _plane(self, center: Any, xy: Floats) -> Any:
        """x and y are the rates of two entries, relative to that of the largest."""
        if center.shape != (3,) or not center.all():
            return None
        top, p = center.argmax(), center / center.max()
        v = np.insert(xy, top, 0, axis=1) * p
        return v - v.sum(axis=1, keepdims=True) * (p / p.sum())

    def _corners(self, center: Any) -> Any:
        return [[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]


class Orthant(_Entries):
    """Positive vectors, `(..., n)`, up to scale: d(p, q) = log(max(q / p) / min(q / p)).

    >>> float(Orthant().distance([1.0, 3.0], [2.0, 6.0]))
    0.0
    """

    space = Space(
        "Orthant", (Block("x", ("n",)),), lambda x: [Constraint("x must be > 0", x[0] > 0, x[0])]
    )
    _no_chord = "a point is on the boundary"

    def _in_range(self, x: Node) -> list[Node]:
        return [x > Fraction(2) ** -1074, x / 2 < sys.float_info.max / 2]


def _probabilities(point: Point) -> list[Constraint]:
    (p,) = point
    # The distance ignores the sum, so points are not divided by it, which would round them.
    return [
        Constraint("p must be >= 0", p >= 0, p),
        Constraint("p must sum to 1", abs(total(p) - 1) <= _SUM_SLACK, total(p)),
    ]


def _balanced(tangent: Point) -> list[Constraint]:
    (v,) = tangent
    return [Constraint("it must sum to 0", abs(total(v)) <= _SUM_SLACK * total(abs(v)), total(v))]


class Simplex(_Entries):
    """Probability vectors, `(..., n)`: d(p, q) = log(max(q / p) / min(q / p)).

    Vectors with the same empty bins are measured on their face; others are infinitely far apart.

    >>> float(Simplex().distance([0.5, 0.5, 0.0], [0.5, 0.25, 0.25]))
    inf
    """

    space = Space("Simplex", (Block("p", ("n",)),), _probabilities)
    tangents = replace(space.free("the tangents of Simplex"), domain=_balanced)
    _apart = math.inf
    _no_chord = "the line leaves the face of its first point, as the empty bins differ"

    def to_normed(self, p: Any, *, errors: str = "raise") -> Any:
        """log p less its mean: an isometry onto the vectors of sum 0, with the norm max − min.

        >>> Simplex().to_normed([0.2, 0.8]).round(4).tolist()
        [-0.6931, 0.6931]
        """
        return self._to_normed(p, errors=errors)

    def from_normed(self, x: Any, *, errors: str = "raise") -> Any:
        """eˣ / Σ eˣ, the inverse of `to_normed`.

        >>> Simplex().from_normed([3.0, 3.0]).tolist()
        [0.5, 0.5]
        """
        return self._from_normed(x, errors=errors)

    def _enclosing_center(self, P: PointSet) -> Any:
        center = super()._enclosing_center(P)
        return center / center.sum()

    def _step(self, p: Point, v: Point, a: Node, b: Node) -> Point:
        (x,) = super()._step(p, v, a, b)
        return (x / total(x),)

    @functools.cached_property
    def _to_normed(self) -> Pointwise:
        def build(point: Point) -> Result:
            (p,) = point
            logs = ops.log_ratio(p, largest(p))
            centred = where(every(equal(p, largest(p))), 0, logs - total(logs) / ops.size("n"))
            return Result([centred], [_never(equal(p, 0))])

        signature = self._signature("to_normed", _VECTORS, p=self.space)
        return formula_method(signature.failing(DomainError, "an empty bin has no log"), build)

    @functools.cached_property
    def _from_normed(self) -> Pointwise:
        def build(point: Point) -> Node:
            weights = ops.exp(point[0] - largest(point[0]))
            return weights / total(weights)

        return formula_method(self._signature("from_normed", self.space, x=_VECTORS), build)
