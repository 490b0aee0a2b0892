"""The coordinates that a solver works in, and the family's geometry written in them."""

import functools
import math
from collections.abc import Sequence

from symgeo.graph import ops
from symgeo.graph.bounds import expanded
from symgeo.graph.calculus import along
from symgeo.graph.node import ONE, ZERO, Node, all_of, as_node, like, substitute
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.solvers.layout import shaped

_ROUNDER = 3 * 2**51  # Adding and subtracting this rounds a double to an integer.


def _pole(f: Formulas) -> tuple[int, int] | None:
    """The places of an angle and a radius, if the chart is polar around a regular point.

    There the angle's circles shrink like the radius, which is e to the chart's coordinate. A bare
    metric keeps its chart, since it may have a second pole, as a sphere does.
    """
    blocks = f.space.blocks
    angles = [i for i, block in enumerate(blocks) if block.period]
    if not f.has("natural") or len(angles) != 1 or not f.space.packed:
        return None
    from symgeo.graph import exact  # mpmath is slow to import.

    (angle,), inner = angles, f.to_chart(f.interior())
    turn = tuple(ONE if i == angle else ZERO for i in range(len(blocks)))
    for radius in range(len(blocks)):
        points = [
            f.from_chart((*inner[:radius], as_node(x), *inner[radius + 1 :])) for x in (-20, -21)
        ]
        ratio = f.inner(points[0], turn, turn) / f.inner(points[1], turn, turn)
        if abs(exact.evaluate(expanded([ratio]), f.constants, {}, 192)[0] - math.e**2) < 1e-3:
            return angle, radius
    return None


class Chart:
    """The family's own chart, made Cartesian around a pole. Methods take and give nodes.

    A redundant direction (a shift of logits, the skew part of a matrix) has no effect on the
    formulas, so a path moves freely along it and no linear system becomes singular.
    """

    def __init__(self, f: Formulas) -> None:
        self.f = f
        model = f.space.variables("chart")
        self._p, self._x, self._v = (like(f"chart.{name}", model) for name in "pxv")
        to, own = list(f.to_chart(self._p)), list(self._x)
        self.periods = [block.period for block in f.space.blocks]
        # The blocks whose coordinates are not logarithms, and so have a scale of their own
        self.linear = [x is p for x, p in zip(to, self._p, strict=True)]
        pole = _pole(f)
        if pole is not None:
            # The plane's radius asinh r is smooth through the pole, and logarithmic far from it.
            (a, r), x = pole, self._x
            radians = ONE if self.periods[a] == math.tau else 2 * ops.pi / self.periods[a]
            angle, radius = to[a] * radians, ops.asinh(ops.exp(to[r]))
            to[a], to[r] = radius * ops.sin(angle), radius * ops.cos(angle)
            own[a] = ops.atan2(x[a], x[r]) / radians
            own[r] = ops.log(ops.sinh(ops.sqrt(x[a] ** 2 + x[r] ** 2)))
            self.periods[a], self.linear[a], self.linear[r] = None, True, True
        self._to, self._from = tuple(to), f.from_chart(tuple(own))
        self._inside = f.inside(self._from)

    def _at(self, roots: Sequence[Node], **given: Point) -> Point:
        values = {
            old: ops.symmetrize(ops.spread(new, old.shape))
            for name, point in given.items()
            for old, new in zip(getattr(self, f"_{name}"), point, strict=True)
        }
        return shaped(substitute(roots, values), roots)

    def centred(self, point: Point) -> Point:
        return tuple(
            ops.centred(x, block.shape[0]) if block.centred else x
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


class AffineChart(Chart):
    """θ or η as a chart, for a family with a formula that leads back from them."""

    def __init__(self, f: Formulas, side: str) -> None:
        super().__init__(f)
        values, requires = f.inverse(f"from_{side}", self._x)
        self._to, self._from = f.blocks(side, self._p), tuple(values)
        self._inside = all_of([*requires, f.inside(self._from)])

    @staticmethod
    def exists(f: Formulas, side: str) -> bool:
        blocks = f.space.blocks
        if not f.has(f"from_{side}") or any(block.simplex or block.centred for block in blocks):
            return False
        return [b.shape for b in f.coordinates(side).blocks] == [b.shape for b in blocks]
