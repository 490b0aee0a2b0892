"""The coordinates that a solver works in, and the family's geometry written in them."""

import functools
from collections.abc import Sequence

from symgeo.graph import ops
from symgeo.graph.calculus import along
from symgeo.graph.node import Node, all_of, like, substitute
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.solvers.layout import shaped

_ROUNDER = 3 * 2**51  # Adding and subtracting this rounds a double to an integer.


def has_affine_chart(f: Formulas, side: str) -> bool:
    """Whether θ or η has the layout of a point, and a formula leads back from it."""
    if not f.has(f"from_{side}") or any(b.simplex or b.centred for b in f.space.blocks):
        return False
    return [b.shape for b in f.coordinates(side).blocks] == [b.shape for b in f.space.blocks]


def usual_side(f: Formulas) -> str | None:
    """An angle makes the family's own chart polar, and singular where θ and η are regular."""
    if len(f.space.blocks) == 1 or not any(block.period for block in f.space.blocks):
        return None
    return next((side for side in ("natural", "expectation") if has_affine_chart(f, side)), None)


class Chart:
    """The family's own chart, or the affine coordinates of `side`. Methods take and give nodes.

    A redundant direction (a shift of logits, the skew part of a matrix) has no effect on the
    formulas, so a path moves freely along it and no linear system becomes singular.
    """

    def __init__(self, f: Formulas, side: str | None = None) -> None:
        self.f, self.side = f, side
        model = f.space.variables("chart")
        self._p, self._x, self._v = (like(f"chart.{name}", model) for name in "pxv")
        if side is None:
            self._to, self._from, requires = f.to_chart(self._p), f.from_chart(self._x), ()
        else:
            values, requires = f.inverse(f"from_{side}", self._x)  # type: ignore[assignment]
            self._to, self._from = f.blocks(side, self._p), tuple(values)
        self._inside = all_of([*requires, f.inside(self._from)])
        self.periods = [None if side else block.period for block in f.space.blocks]
        # The blocks whose coordinates have the user's units, unlike a logarithm's
        self.linear = [bool(side) or x is p for x, p in zip(self._to, self._p, strict=True)]

    def _at(self, roots: Sequence[Node], **given: Point) -> Point:
        values = {
            old: ops.symmetrize(ops.spread(new, old.shape))
            for name, point in given.items()
            for old, new in zip(getattr(self, f"_{name}"), point, strict=True)
        }
        return shaped(substitute(roots, values), roots)

    def centred(self, point: Point) -> Point:
        return tuple(
            x - ops.total(x) / ops.size(block.shape[0]) if block.centred else x
            for x, block in zip(point, self.f.space.blocks, strict=True)
        )

    def tidy(self, p: Point) -> Point:
        """The point as it is returned: logits have mean 0, and angles lie around 0."""
        return tuple(
            x - block.period * ((x / block.period + _ROUNDER) - _ROUNDER) if block.period else x
            for x, block in zip(self.centred(p), self.f.space.blocks, strict=True)
        )

    def coordinates(self, p: Point) -> Point:
        return self._at(self._to, p=self.centred(p))

    def point(self, x: Point) -> Point:
        return self._at(self._from, x=x)

    def inside(self, x: Point) -> Node:
        return self._at([self._inside], x=x)[0]

    def velocity(self, p: Point, tangent: Point) -> Point:
        """A tangent in the parameters, in the chart."""
        return self._at(along(self._to, self._p, self._v), p=p, v=self.centred(tangent))

    def tangent(self, x: Point, v: Point) -> Point:
        """A velocity in the chart, in the parameters."""
        return self._at(self._pushed, x=x, v=v)

    @functools.cached_property
    def _pushed(self) -> Point:
        return along(self._from, self._x, self._v)

    def square(self, x: Point, v: Point) -> Node:
        """g(v, v)."""
        tangent = self.tangent(x, v)
        return self.f.inner(self.point(x), tangent, tangent)

    def turning(self, x: Point, v: Point, w: Point, alpha: Node) -> Point:
        """−Γ(v, w): how a parallel w changes along v. With w = v, a geodesic's acceleration."""
        p, other = self.point(x), like("chart.w", self._v)
        bend = substitute(
            along(self._pushed, self._x, other),
            dict(zip(other, map(ops.symmetrize, w), strict=True)),
        )
        gamma = self.f.connection(p, self.tangent(x, v), self.tangent(x, w), alpha)
        pairs = zip(gamma, self._at(bend, x=x, v=v), strict=True)
        return shaped(self.velocity(p, tuple(-(a + b) for a, b in pairs)), x)
