"""The fit of an exponential family in a pass or two over the data, where rounding allows it."""

import functools
from typing import Any

import numpy as np

from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified
from symgeo.fitting.sample import Sample
from symgeo.graph import ops
from symgeo.graph.calculus import gradient
from symgeo.graph.node import Node, like, substitute, walk
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Result
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import Floats, evaluate_plainly
from symgeo.sets.average import Average
from symgeo.sets.flat import Rows, rows_at
from symgeo.solvers.layout import shaped

_TOLERANCE, _ROUGH, _STEPS = 2e-11, 1e-4, 6
_LONG = 2000  # Shorter data sets are fitted all together, as a pass over each would not pay.


def refinable(f: Formulas) -> bool:
    """Whether a step may simply be added to a point."""
    return not any(b.closed or b.simplex or b.centred or b.period for b in f.space.blocks)


def scoring_step(f: Formulas, x: Point, p: Point) -> Point:
    """One observation's share of g⁻¹ ∂ log p."""
    own = like("point", p)
    score = gradient(f.scalar("log_density", x, own), own)
    slopes = [ops.spread(s, y.shape) for s, y in zip(score, own, strict=True)]
    return f.raise_index(p, substitute(slopes, dict(zip(own, p, strict=True))))


def _centred_step(f: Formulas, x: Point, p: Point) -> list[Node]:
    """The same, simplified about the mean of any statistic that others are built on, as x is."""
    seen, point = like("seen", x), like("point", p)
    means = dict(zip(f.blocks("statistic", seen), f.blocks("expectation", point), strict=True))
    parts = walk([part for t in means for part in t.args])
    bases = [t for t in means if t in parts]
    offsets = dict(zip(bases, like("offset", bases), strict=True))
    steps = substitute(scoring_step(f, seen, point), {t: means[t] + y for t, y in offsets.items()})
    back = {y: t - means[t] for t, y in offsets.items()}
    steps = substitute([simplified(step, Facts()) for step in steps], back)
    return [*substitute(steps, dict(zip(seen + point, x + p, strict=True)))]


class Moments:
    def __init__(self, manifold: Any) -> None:
        self.m, self.f = manifold, (f := manifold.formulas)
        self._invertible = f.has("from_expectation")
        finish = functools.partial(f.inverse, "from_expectation") if self._invertible else Result
        statistic = functools.partial(f.blocks, "statistic")
        self._first = Average(f, f.observations, statistic, finish, validate=True)
        p = like("point", f.space.variables("p"))
        self._signed = np.array(
            [x is y and len(x.shape) < 2 for x, y in zip(p, f.to_chart(p), strict=True)]
        )
        self._roots = np.array([1 / max(len(x.shape), 1) for x in p])

    @functools.cached_property
    def _step(self) -> Average:
        """From a point to a better one. Unlike η, it does not cancel for concentrated data."""
        f = self.f

        def finish(steps: Point, p: Point) -> Result:
            return Result([a + b for a, b in zip(p, steps, strict=True)])

        terms = functools.partial(_centred_step, f)
        return Average(f, f.observations, terms, finish, [f.space], validate=True)

    def _doubt(self, rows: Rows, point: Floats, errors: Floats) -> float:
        """The relative error of a fit. A location near 0 is judged beside the least scale."""
        if np.count_nonzero(errors <= _TOLERANCE * abs(point)) == len(point):
            return 0.0
        scales = (rows.largest(point) ** self._roots)[~self._signed]
        floor = scales.min() / 100 if len(scales) else 0.0
        return float(rows.size(errors, point, floor * self._signed))

    def _refined(self, rows: Rows, data: Any, point: Floats) -> tuple[Floats, float]:
        for _ in range(_STEPS):
            before = point
            point, errors = self._step(*data, *self.f.space.arrays(rows.point(before), "p"))
            if self._doubt(rows, point, abs(point - before)) ** 2 <= _TOLERANCE / 10:
                inside = self.m.contains(rows.point(point))
                return point, self._doubt(rows, point, errors) if inside else np.inf
        return point, np.inf

    def _one(self, rows: Rows, *data: Any) -> tuple[Floats, float]:
        f, sizes, (point, errors) = self.f, data[-1], self._first(*data)
        if not self._invertible:
            point, errors = self.m._means("expectation").probed(point, errors, sizes)
        doubt = self._doubt(rows, point, errors)
        if doubt <= _TOLERANCE or not refinable(f):
            return point, doubt
        if doubt < _ROUGH:
            return self._refined(rows, data, point)
        if not f.space.definite:
            return point, doubt
        # η may have cancelled to a matrix that is not definite.
        inner = evaluate_plainly(shaped(f.interior(), f.space.variables("p")), f.constants, sizes)
        return self._refined(rows, data, rows.flat(f.space.point(inner)))

    def fit(self, sample: Sample) -> list[np.ndarray] | None:
        """The arrays of the fits; None if any is in doubt, or an observation is not valid."""
        space, (fits, count) = self.f.space, sample.weights.shape
        if not fits or (fits > 1 and count < _LONG):
            return None
        rows = rows_at(space, sizes := sample.sizes)
        found = np.empty((fits, rows.width))
        for k, weights in enumerate(sample.weights):
            found[k], doubt = self._one(rows, [x[k] for x in sample.arrays], weights, sizes)
            if not doubt <= _TOLERANCE:
                return None
        return space.arrays(rows.point(found), "p")
