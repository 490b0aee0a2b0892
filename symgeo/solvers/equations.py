"""The compiled formulas behind the geodesic solvers. Each is built when a row first needs it."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import Bounds
from symgeo.graph.calculus import along, pullback
from symgeo.graph.node import ZERO, Dim, Node, add_all, substitute
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import DOUBLE, NAN, Floats
from symgeo.solvers.charts import Chart
from symgeo.solvers.layout import Field, Layout, scalars, shaped

NOISE = 2e-9  # The most that rounding may add to g(v, v), relatively
_STEP, _ALPHA, _SCALE = scalars("step", "alpha", "scale")
_TINY = 2.0**-1000
_FLOOR = 2.0**-10  # An entry's error is relative to at least this share of the largest entry.


def _times(factor: Node, point: Point) -> Point:
    return shaped([factor * x for x in point], point)


def _minus(a: Point, b: Point) -> Point:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def _unitless(change: Node, x: Node) -> Node:
    """A matrix's change in the units of its own diagonal; any other change as it is."""
    if len(x.shape) < 2:
        return change
    scales = 1 / ops.sqrt(abs(ops.diagonal(x)))
    return change * ops.outer(scales, scales)


class Equations:
    """One family at given sizes, in doubles or in double-doubles.

    In the docstrings p and q are in the parameters; x, v, w and a are in the chart.
    """

    def __init__(self, f: Formulas, sizes: Mapping[Dim, int], twofold: bool = False) -> None:
        self.f, self.layout, self.twofold = f, Layout(f, sizes), twofold
        self.chart = Chart(f)
        self.width, self.cost = self.layout.width, self.layout.cost * (30 if twofold else 1)
        self._alpha = ZERO if f.kind == "metric" else _ALPHA
        self._x, self._v, self._w, self._a = self.layout.variables("x", "v", "w", "a")
        places = zip(self.layout.starts, self.layout.starts[1:], self.chart.periods, strict=False)
        # The column and the period of each of the chart's coordinates that is an angle
        self.angles = [(i, period) for a, b, period in places if period for i in range(a, b)]

    @functools.cached_property
    def precise(self) -> Equations:
        return self if self.twofold else Equations(self.f, self.layout.sizes, twofold=True)

    def _field(self, inputs: Sequence[Node], outputs: Sequence[Node]) -> Field:
        return Field(self.layout, inputs, outputs, self.twofold)

    def _if_inside(self, value: Node) -> Node:
        return ops.where(self.chart.inside(self._x), value, NAN)

    @functools.cached_property
    def chord(self) -> Field:
        """(p, q) ↦ (x(p), x(q) − x(p), x(q)), in double-doubles: a near pair keeps its digits."""
        p, q = self._x, self._v
        start, end = (self.chart.coordinates(self.f.space.clean(point)) for point in (p, q))
        return Field(self.layout, [*p, *q], [*start, *_minus(end, start), *end], twofold=True)

    @functools.cached_property
    def enter(self) -> Field:
        """(p, a tangent) ↦ (x, v)."""
        p = self.f.space.clean(self._x)
        outputs = [*self.chart.coordinates(p), *self.chart.velocity(p, self._v)]
        return self._field([*self._x, *self._v], outputs)

    @functools.cached_property
    def leave(self) -> Field:
        """x ↦ p, or NaN outside the domain."""
        point = self.chart.tidy(self.chart.point(self._x))
        return Field(self.layout, self._x, [self._if_inside(part) for part in point])

    @functools.cached_property
    def tidy(self) -> Field:
        """p ↦ p as it is returned."""
        return Field(self.layout, self._x, self.chart.tidy(self.f.space.clean(self._x)))

    @functools.cached_property
    def tangent(self) -> Field:
        """(x, v) ↦ the tangent in the parameters."""
        outputs = self.chart.centred(self.chart.tangent(self._x, self._v))
        return self._field([*self._x, *self._v], outputs)

    @functools.cached_property
    def speed(self) -> Field:
        """(x, v) ↦ √g(v, v)."""
        square = self.chart.square(self._x, self._v)
        return self._field([*self._x, *self._v], [self._if_inside(ops.sqrt(square))])

    @functools.cached_property
    def lowered(self) -> Field:
        """(x, v) ↦ the covector g v, in the chart."""
        point = self.chart.point(self._x)
        covector = self.f.lower_index(point, self.chart.tangent(self._x, self._v))
        outputs = shaped(pullback(point, covector, self._x), self._x)
        return self._field([*self._x, *self._v], outputs)

    @functools.cached_property
    def gauge(self) -> Field:
        """(x, v) ↦ g(v, v) in doubles, and a bound on its rounding error."""
        p, u = self._w, self._a
        value, error = Bounds(DOUBLE)(
            self.f.inner(*(tuple(map(ops.symmetrize, y)) for y in (p, u, u)))
        )
        given = [*self.chart.point(self._x), *self.chart.tangent(self._x, self._v)]
        outputs = substitute([value, error * DOUBLE.unit], dict(zip([*p, *u], given, strict=True)))
        return Field(self.layout, [*self._x, *self._v], outputs)

    def noise(self, x: Floats, v: Floats) -> Floats:
        """A bound on the relative rounding error of g(v, v); 0 at a singularity of the chart."""
        value, error = self.gauge(x, v).T
        return np.fmax(error / np.abs(value), 0) * (2.0**-47 if self.twofold else 1)

    @functools.cached_property
    def _acceleration(self) -> Point:
        return self.chart.turning(self._x, self._v, self._v, self._alpha)

    @functools.cached_property
    def residual(self) -> Field:
        """(x, v, a, α, c) ↦ the geodesic's acceleration a*, r = a* − a, |cv|² and |cr|²."""
        x, v, a = self._x, self._v, self._a
        miss = _minus(self._acceleration, a)
        squares = [self.chart.square(x, _times(_SCALE, y)) for y in (v, miss)]
        outputs = [
            *self._acceleration,
            *map(_unitless, miss, x, strict=True),
            self._if_inside(squares[0]),
            squares[1],
        ]
        return self._field([*x, *v, *a, _ALPHA, _SCALE], outputs)

    def _slopes(self, state: Sequence[Node], rates: Sequence[Node]) -> Field:
        outputs = _times(self._if_inside(_STEP), (*self._v, *self._acceleration, *rates))
        return self._field([*self._x, *self._v, *state, _STEP, _ALPHA], outputs)

    @functools.cached_property
    def geodesic(self) -> tuple[Field, Field]:
        """(x, v, h, α) ↦ h (x′, v′), and the judge of a step's error."""
        return self._slopes((), ()), self._judge(2, (1, 1))

    @functools.cached_property
    def transport(self) -> tuple[Field, Field]:
        """As `geodesic`, for the state (x, v, w) with w parallel."""
        rates = self.chart.turning(self._x, self._v, self._w, self._alpha)
        return self._slopes(self._w, rates), self._judge(3, (1, 1, 2))

    @functools.cached_property
    def carriage(self) -> tuple[Field, Field]:
        """As `transport`, with steps that ignore w, so that it stays linear."""
        return self.transport[0], self._judge(3, (1, 1))

    @functools.cached_property
    def variation(self) -> tuple[Field, Field]:
        """As `geodesic`, for (x, v, δx, δv). The steps ignore the variation, so it stays linear."""
        change = (*self._w, *self._a)
        rates = shaped(along(self._acceleration, (*self._x, *self._v), change), self._x)
        return self._slopes(change, (*self._a, *rates)), self._judge(4, (1, 1))

    def _judge(self, parts: int, measures: Sequence[int]) -> Field:
        """DOP853's error. Part k of the state is measured against the part `measures[k]`.

        A position is measured against the velocity, as the chart's origin means nothing.
        """
        change, fifth, third, old = (
            self.layout.variables(*(f"{name}{k}" for k in range(parts))) for name in "cfto"
        )

        def inverse_scales(k: int) -> list[Node]:
            sizes = [abs(a + b) + abs(b) for a, b in zip(change[k], old[k], strict=True)]
            floor = functools.reduce(ops.maximum, map(ops.largest, sizes)) * _FLOOR + _TINY
            return [1 / (size + floor) for size in sizes]

        def size(errors: Sequence[Point]) -> Node:
            pairs = list(zip(errors, measures, strict=False))
            entries = add_all(
                ops.total((error * weight) ** 2)
                for part, k in pairs
                for error, weight in zip(part, inverse_scales(k), strict=True)
            )
            if not self._mixes_units:
                return entries
            square = functools.partial(self.chart.square, old[0])
            shares = (abs(square(part)) / (abs(square(old[k])) + _TINY) for part, k in pairs)
            return entries + add_all(shares) / 256

        fine, rough = size(fifth), size(third)
        inputs = [node for state in (change, fifth, third, old) for part in state for node in part]
        return Field(self.layout, inputs, [fine / ops.sqrt(fine + rough / 100 + _TINY)])

    @property
    def _mixes_units(self) -> bool:
        """Whether the chart's entries may differ in scale, and only the metric compares them."""
        return any(self.chart.linear) and (len(self._x) > 1 or len(self._x[0].shape) == 2)
