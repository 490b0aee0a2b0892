"""The parameters that have given natural or expectation coordinates, where no formula leads back.

For a wanted η, the point minimises F(θ) − ⟨θ, η⟩, which is convex in θ; likewise for a wanted θ,
with F*. Newton's step in θ is the natural gradient, which any chart can take.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from symgeo.graph import ops
from symgeo.graph.calculus import pullback
from symgeo.graph.divergences import OTHER, POTENTIAL
from symgeo.graph.node import ONE, ZERO, Dim, Node, add_all, as_node, like, substitute
from symgeo.native.rows import DONE
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Signature, program, solver_method
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import NAN, Floats, Runner
from symgeo.solvers.charts import AffineChart, Chart
from symgeo.solvers.descent import Report, descend
from symgeo.solvers.layout import Field, Layout, as_rows, shaped

Builder = Callable[..., Sequence[Node]]
_POLISHES, _TOLERANCE = 8, 1e-10
_RUNAWAY = 0.01  # A descent that ends with a step of this size was on its way out of the domain.
_QUICK_TRIES, _TRIES = 80, 2500


class _Attempt(NamedTuple):
    chart: Chart
    guarded: bool = True  # Against jamming at a boundary; see `_held`
    twofold: bool = False


def solve_coordinates(
    f: Formulas, side: str, signature: Signature, target: Builder, start: Builder | None = None
) -> Pointwise:
    """The method that gives the point whose `side` coordinates are `target(*arguments)`.

    `side` is "natural" or "expectation". `start(*arguments)` builds a point to search from. The
    result is within 1e-10 of the exact one, and a row that no interior point solves is OUTSIDE.
    """
    f.need(side)

    def prepare(sizes: Mapping[Dim, int]) -> tuple[Callable[..., Any], float]:
        solver = _Inverse(Layout(f, sizes), side, signature, target, start)
        return solver, 100 + 15 * solver.layout.cost

    return solver_method(signature, prepare)


def _largest(nodes: Sequence[Node]) -> Node:
    return functools.reduce(ops.maximum, (ops.largest(abs(node)) for node in nodes))


class _Inverse:
    """Descends in doubles, then takes accurate steps until one changes nothing."""

    def __init__(
        self,
        layout: Layout,
        side: str,
        signature: Signature,
        target: Builder,
        start: Builder | None,
    ) -> None:
        self.f, self.layout, self.side, self.signature = layout.f, layout, side, signature
        self.target, self.start = target, start or (lambda *points: self.f.interior())
        self.chart = Chart(self.f)
        spaces = list(signature.arguments.values())
        given = [space.variables(f"solver.given{i}") for i, space in enumerate(spaces)]
        self._given = [node for point in given for node in point]
        self._clean = [space.clean(point) for space, point in zip(spaces, given, strict=True)]
        (self._x,) = layout.variables("x")
        self._wanted = like("solver.wanted", self.f.coordinates(side).variables("wanted"))
        self._descent = functools.cache(self._compile_descent)
        self._doors = functools.cache(self._compile_doors)

    @functools.cached_property
    def _retries(self) -> list[_Attempt]:
        """A valley that curves in the family's chart is straight in the affine one."""
        dual = OTHER[self.side]
        affine = [AffineChart(self.f, dual)] if AffineChart.exists(self.f, dual) else []
        charts = [*affine, self.chart]
        return [*map(_Attempt, charts), _Attempt(charts[0], twofold=True)]

    def _target(self, points: Sequence[Point]) -> Point:
        return shaped([as_node(x) for x in self.target(*points)], self._wanted)

    def _gradient(self, p: Point, wanted: Point) -> Point:
        """The objective's gradient in the parameters."""
        free = like("solver.free", self._x)
        misses = [a - b for a, b in zip(self.f.blocks(self.side, free), self._wanted, strict=True)]
        slopes = pullback(self.f.blocks(OTHER[self.side], free), misses, free)
        values = dict(zip([*free, *self._wanted], [*p, *wanted], strict=True))
        return shaped(substitute(slopes, values), free)

    def _newton(self, p: Point, wanted: Point) -> Point:
        return tuple(-x for x in self.f.raise_index(p, self._gradient(p, wanted)))

    def _held(self, p: Point, slope: Point, step: Point) -> Point:
        """The step with its wildest bounded scalar held still, while the rest has much to gain.

        Where the objective is finite on a boundary (a truncated normal as its width grows), the
        full step can point out of the domain and jam there, although the minimum lies inside.
        """
        moves = self.chart.velocity(p, step)
        bounded = [not (linear or x.shape) for linear, x in zip(self.chart.linear, p, strict=True)]
        if not any(bounded) or len(p) == 1:
            return step
        wildest = _largest([x for x, flag in zip(moves, bounded, strict=True) if flag])
        pick = tuple(
            ops.where(abs(x) >= wildest, ONE, ZERO) if flag else ZERO
            for x, flag in zip(moves, bounded, strict=True)
        )
        normal = self.f.raise_index(p, shaped(pick, p))
        share = ops.pair(pick, step) / ops.pair(pick, normal)
        held = [
            ops.where(chosen > 0, 0, a - share * b)
            for chosen, a, b in zip(pick, step, normal, strict=True)
        ]
        worthwhile = (wildest > 1) & (ops.pair(slope, held) < ops.pair(slope, step) / 1000)
        return tuple(ops.where(worthwhile, a, b) for a, b in zip(held, step, strict=True))

    def _compile_descent(self, attempt: _Attempt) -> Field:
        (chart, guarded, precise), x = attempt, self._x
        wanted = self._target(self._clean) if precise else self._wanted
        p, dual = chart.point(x), OTHER[self.side]
        slope, whole = self._gradient(p, wanted), self._newton(p, wanted)
        step = self._held(p, slope, whole) if guarded else whole
        move = chart.velocity(p, step)
        value = self.f.scalar(POTENTIAL[dual], p)
        terms = [a * b for a, b in zip(self.f.blocks(dual, p), wanted, strict=True)]
        magnitude = abs(value) + add_all(ops.total(abs(term)) for term in terms)

        def relative(change: Point, floor: float) -> Node:
            own = x if chart is self.chart else self.chart.coordinates(p)
            parts = zip(self.chart.velocity(p, change), own, self.chart.linear, strict=True)
            return _largest(
                [a / (ops.largest(abs(b)) + floor) if linear else a for a, b, linear in parts]
            )

        objective = value - add_all(map(ops.total, terms))
        report = Report(
            objective=ops.where(chart.inside(x), objective, NAN),
            # The descent compares objectives that were rounded to doubles.
            noise=magnitude * 2.0**-96 + abs(objective) * 2.0**-50
            if precise
            else magnitude * 2.0**-47,
            decrement=-ops.pair(slope, step),
            size=relative(whole, 2.0**-1000),
            reach=relative(step, 1),
        )
        return Field(
            self.layout, [*x, *(self._given if precise else wanted)], [*move, *report], precise
        )

    def _compile_doors(self, chart: Chart) -> tuple[Field, Field]:
        """The arguments ↦ the first x and the wanted coordinates; and x ↦ the point."""
        first = chart.coordinates(shaped([as_node(x) for x in self.start(*self._clean)], self._x))
        begin = Field(self.layout, self._given, [*first, *self._target(self._clean)])
        return begin, Field(self.layout, self._x, chart.tidy(chart.point(self._x)))

    @functools.cached_property
    def _accurate_step(self) -> Runner:
        def build(*points: Point) -> Point:
            *given, p = points
            step = self._newton(p, self._target(given))
            return tuple(a + b for a, b in zip(p, step, strict=True))

        arguments = {**self.signature.arguments, "the current point": self.f.space}
        signature = replace(self.signature, arguments=arguments, result=self.f.space)
        return Runner(program(signature, build), self.layout.sizes)

    def _polish(self, arrays: Sequence[Floats], p: Floats) -> Floats:
        """Refine `p` in place. Returns each row's last step, relative to the point."""
        constants = self.signature.constants
        fixed = [np.array([*constants.values()])] if constants else []
        sizes, rows = np.empty(len(p)), slice(None)
        for _ in range(_POLISHES):
            old = p[rows]
            parts = [np.ascontiguousarray(part).ravel() for part in self.layout.split(old)]
            results = [np.empty_like(part) for part in parts]
            given = [array[rows].ravel() for array in arrays]
            failures = self._accurate_step.run(len(old), [*given, *parts, *fixed, *results])
            new = as_rows([result.reshape(len(old), -1) for result in results])
            new[failures >> 2] = np.nan
            sizes[rows] = size = self.layout.distance(new, old)
            p[rows] = new
            going = (size > _TOLERANCE) & (size < 0.45)
            if not going.any():
                break
            rows = np.arange(len(p))[rows][going]  # type: ignore[assignment]
        return sizes

    def _attempt(self, attempt: _Attempt, arrays: Sequence[Floats]) -> tuple[Floats, Floats]:
        """The points, and the size of the last step towards each."""
        given, width, (begin, leave) = (
            as_rows(arrays),
            self.layout.width,
            self._doors(attempt.chart),
        )
        begun = begin(given)
        x, data = begun[:, :width].copy(), (given if attempt.twofold else begun[:, width:]).copy()
        cost = self.layout.cost * (30 if attempt.twofold else 1)
        tries = _TRIES if attempt.guarded else _QUICK_TRIES
        sizes, reaches = descend(self._descent(attempt), x, data, tries, cost)
        points = leave(x)
        if (sizes < _RUNAWAY).all():
            return points, self._polish(arrays, points)
        # An entry whose exact value is 0 also ends with a large relative step; the polish tells.
        rows = np.flatnonzero(np.isfinite(sizes) & (np.minimum(sizes, reaches) < _RUNAWAY))
        if len(rows):
            chosen = points[rows]
            polished = self._polish([array[rows] for array in arrays], chosen)
            points[rows], sizes[rows] = (
                chosen,
                np.where(np.isnan(polished) & (sizes[rows] >= _RUNAWAY), 1, polished),
            )
        return points, sizes

    def __call__(self, *arrays: Floats) -> tuple[Any, ...]:
        with np.errstate(all="ignore"):
            points, sizes = self._attempt(_Attempt(self.chart, guarded=False), arrays)
            for attempt in () if (sizes <= _TOLERANCE).all() else self._retries:
                rows = np.flatnonzero(~(sizes <= _TOLERANCE))
                if not len(rows):
                    break
                points[rows], new = self._attempt(attempt, [x[rows] for x in arrays])
                sizes[rows] = np.where(np.isnan(new), sizes[rows], new)  # NaN decides nothing.
        codes = np.where(
            sizes <= _TOLERANCE, DONE, np.where(sizes >= _RUNAWAY, OUTSIDE, UNRESOLVED)
        )
        return *self.layout.split(points), codes
