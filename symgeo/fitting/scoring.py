"""Fisher scoring for a general density with scalar parameters, in the domain's chart."""

import functools
import itertools
import math
from typing import Any

import numpy as np
from scipy.optimize import brentq

from symgeo.errors import ConvergenceError
from symgeo.fitting.sample import Sample
from symgeo.graph import ops
from symgeo.graph.calculus import along, derivative
from symgeo.graph.node import ONE, ZERO, Node, like, substitute
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import Floats
from symgeo.sets.average import Average
from symgeo.sets.points import spaced_picks

_NEWTON_STEPS, _STEPS, _SWEEPS = 20, 150, 40
_SKETCH = 1024  # Observations that the start is chosen by
_SETTLED = 1e-13  # The length of a step in the metric, which is in standard deviations of one datum


class Scoring:
    """The family's formulas in chart coordinates."""

    def __init__(self, manifold: Any) -> None:
        self.f = f = manifold.formulas
        self.size = m = len(f.space.blocks)
        self.chart = f.space.free(f"the chart of {f.name}")

        def method(result: Any, build: Any, floor: float = 0, **more: Any) -> Pointwise:
            signature = f.signature("fit", result, **more, y=self.chart)
            return formula_method(signature, build, floor=floor)

        self.point = method(f.space, f.from_chart)
        self.rough = method((), self._rough, x=f.observations)
        self.start = method((m,), lambda y: f.to_chart(f.interior()), 1e-9)
        self.metric = method((m, m), self._metric)
        self.scores = method((m,), self._scores, 1e-200, x=f.observations)
        self.log_density, self.contains = manifold.log_density, manifold.contains

    @functools.cached_property
    def mean_scores(self) -> Average:
        """The mean of each score, and then of its magnitude."""

        def terms(x: Point, y: Point) -> list[Node]:
            return [*(scores := self._scores(x, y)), *map(abs, scores)]

        return Average(self.f, self.f.observations, terms, lambda x, y: Result(x), [self.chart])

    @functools.cached_property
    def mean_value(self) -> Average:
        def terms(x: Point, y: Point) -> list[Node]:
            return [self.f.scalar("log_density", x, self.f.from_chart(y))]

        return Average(self.f, self.f.observations, terms, lambda x, y: Result(x), [self.chart])

    @functools.cached_property
    def mean_model(self) -> Average:
        """The mean log-density, its gradient and its Hessian."""

        def terms(x: Point, y: Point) -> list[Node]:
            own = like("centre", y)
            value, scores = (
                self.f.scalar("log_density", x, self.f.from_chart(own)),
                self._scores(x, own),
            )
            bends = [derivative([scores[min(i, j)]], {own[max(i, j)]: ONE})[0] for i, j in pairs]
            return [*substitute([value, *scores, *bends], dict(zip(own, y, strict=True)))]

        pairs = [*itertools.product(range(self.size), repeat=2)]
        return Average(self.f, self.f.observations, terms, lambda x, y: Result(x), [self.chart])

    def _scores(self, x: Point, y: Point) -> list[Node]:
        own = like("chart", y)
        value = self.f.scalar("log_density", x, self.f.from_chart(own))
        slopes = [derivative([value], {z: ONE})[0] for z in own]
        return [*substitute(slopes, dict(zip(own, y, strict=True)))]

    def _rough(self, x: Point, y: Point) -> Node:
        """The log-density in plain doubles, and very low where that is not finite."""
        value = self.f.scalar("log_density", x, self.f.from_chart(y))
        usable = (abs(value) < 2**700) & self.f.inside(self.f.from_chart(y))
        return ops.frozen(ops.where(usable, value, -(2**700)))

    def _metric(self, y: Point) -> list[Node]:
        p = self.f.from_chart(y)
        units = [along(p, y, [ONE if a is b else ZERO for b in y]) for a in y]
        return [self.f.inner(p, u, v) for u in units for v in units]

    def fit(self, sample: Sample) -> Floats:
        with np.errstate(all="ignore"):
            return Climb(self, sample).run()


class Climb:
    def __init__(self, family: Scoring, sample: Sample) -> None:
        self.family, self.x = family, sample.arrays[0][0].astype(float, copy=False)
        self._given_weights = sample.weights[0]
        self.weights = sample.weights[0] / sample.weights.sum()

    def _given(self, y: Floats) -> Any:
        return y if self.family.size > 1 else y[0]

    def _point(self, y: Floats) -> Any:
        return (
            self.family.point(self._given(y), errors="nan")
            if np.abs(y).max() < 1e300
            else y * np.nan
        )

    def value(self, y: Floats) -> float:
        if self.family.contains(self._point(y)):
            (value,), (error,) = self.family.mean_value([self.x], self._given_weights, {}, y)
            if error <= 1e-12 * (1 + abs(value)) and abs(value) < 2.0**300:
                return float(value)
        terms = self.family.log_density(self.x, self._point(y), errors="nan")
        return float(np.nan_to_num((self.weights * terms).sum(), nan=-np.inf, neginf=-np.inf))

    def score(self, y: Floats) -> Floats:
        if not self.family.contains(self._point(y)):
            return y * np.nan
        found, errors = self.family.mean_scores([self.x], self._given_weights, {}, y)
        score, sizes, errors = found[: len(y)], found[len(y) :], errors[: len(y)]
        if (errors <= np.maximum(abs(score) / 1000, _SETTLED / 2 * sizes)).all():
            return score
        scores = self.family.scores(self.x, self._given(y), errors="nan")
        return (np.ascontiguousarray(scores.T) * self.weights).sum(axis=1)

    def _guesses(self, data: Floats, weights: Floats) -> list[float]:
        """Chart coordinates that would suit a location, a scale or a rate of these data."""
        found = []
        for x in data.reshape(len(data), -1).T:
            for column in (x, np.log(x)) if (x > 0).all() else (x,):
                low, middle, high = np.quantile(
                    column, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf"
                )
                logs = np.log([abs(middle), (high - low) / 2, np.ptp(column) / 2])
                found += [low, middle, high, *logs, *-logs]
        return [y for y in dict.fromkeys(found) if np.isfinite(y)]

    def _start(self) -> Floats:
        """The best that changing one or two coordinates at a time to a guess can reach."""
        family, data, weights = self.family, self.x, self.weights
        if len(data) > _SKETCH:  # Draw by weight, and keep the extremes, which bound a support.
            draws = spaced_picks(weights, _SKETCH)
            data = data[np.r_[draws, data.argmin(axis=0), data.argmax(axis=0)]]
            weights = np.full(len(data), 1 / len(data))
        order = np.argsort(data.reshape(len(data), -1)[:, 0])
        rows = order[np.unique(np.linspace(0, len(order) - 1, 64).astype(int))]
        y = family.start(self._given(np.zeros(family.size)))
        guesses = self._guesses(data, weights)
        groups = [*itertools.combinations(range(family.size), min(family.size, 2))]
        for group in groups * min(len(groups), 2):
            options = [[y[i], *guesses] for i in group]
            tries = np.tile(y, (math.prod(map(len, options)), 1))
            tries[:, group] = [*itertools.product(*options)]
            terms = family.rough(data[rows], tries[:, None] if family.size > 1 else tries)
            y = tries[np.argmax(terms @ weights[rows])]
        return y

    def _approach(self, y: Floats) -> Floats:
        """Newton's steps on the data's own curvature, a pass each, for as long as they gain."""
        best, least, step, m, failures = y, -np.inf, 0 * y, len(y), 0
        for _ in range(_NEWTON_STEPS):
            y = best + step
            found = self.family.mean_model([self.x], self._given_weights, {}, y).values
            sound = np.isfinite(found).all() and self.family.contains(self._point(y))
            if sound and found[0] >= least - 1e-12 * abs(least):
                best, least, score = y, found[0], found[1 : m + 1]
                bends, axes = np.linalg.eigh(-found[m + 1 :].reshape(m, m))
                step = axes @ (score @ axes / abs(bends))
                gain, failures = score @ step, failures + (bends[0] <= 0)
                if not np.isfinite(gain) or (gain < 1e-15 and bends[0] > 0):
                    return y + step if np.isfinite(gain) else y
                step /= np.fmax(1.0, np.sqrt(gain))
            else:
                step, failures = step / 4, failures + 1
            if failures > 3:
                break
        return best

    def _search(self, y: Floats, direction: Floats, slope: float, exact: bool) -> float:
        """How far along a rising direction the slope vanishes; roughly, unless `exact`."""

        @functools.cache
        def rise(t: float) -> float:
            value = self.score(y + t * direction) @ direction / slope
            return 0.0 if not exact and abs(value) < 0.01 else float(np.nan_to_num(value, nan=-1.0))

        low, high = 0.0, 1.0
        while rise(high) > 0 and high < 8:
            low, high = high, 2 * high
        if rise(high) >= 0:
            return high

        def clipped(t: float) -> float:
            return max(-4.0, min(rise(t), 4.0)) if t else 1.0

        return brentq(clipped, low, high, xtol=1e-16, maxiter=200, disp=False)

    def _move(self, y: Floats, direction: Floats, score: Floats, exact: bool) -> Floats:
        """A step that does not lose likelihood: the slope may vanish again beyond a valley."""
        slope = score @ direction
        if not slope > 0:
            return y
        direction = direction / max(1.0, float(np.sqrt(slope)))
        step = self._search(y, direction, float(score @ direction), exact) * direction
        least = self.value(y)
        for _ in range(40):
            if self.value(y + step) >= least - 1e-10 * (1 + abs(least)):
                return y + step
            step = step / 4
        return y

    def _settled(self, y: Floats, step: Floats, metric: Floats) -> bool:
        beyond_rounding = np.where(np.abs(step) > 2 * np.spacing(np.abs(y)), step, 0)
        return bool(beyond_rounding @ metric @ beyond_rounding <= _SETTLED**2)

    def _sweep(self, y: Floats, metric: Floats) -> Floats:
        """One coordinate at a time, which also finds a maximum that lies on a kink."""
        for i, unit in enumerate(np.eye(len(y))):
            score = self.score(y)
            y = self._move(y, unit * score[i] / metric[i, i], score, True)
        return y

    def run(self) -> Floats:
        y, before, sweeps = self._approach(self._start()), None, 0
        for _ in range(_STEPS):
            score, metric = self.score(y), self.family.metric(self._given(y), errors="nan")
            if not (np.isfinite(score).all() and np.isfinite(metric).all()) or sweeps > _SWEEPS:
                break
            if not self._has_room(y, metric):
                break
            scales = np.sqrt(np.diag(metric))
            natural = (
                np.linalg.lstsq(metric / scales / scales[:, None], score / scales, 1e-14)[0]
                / scales
            )
            if self._settled(y, natural, metric):
                return self._interior(y, natural)
            direction = natural
            if before is not None:  # Conjugate directions: the data's curvature is not the metric.
                direction = natural + max(0, natural @ (score - before[0]) / before[1]) * before[2]
                direction = direction if direction @ score > 0 else natural
            new = self._move(y, direction, score, False)
            before = score, natural @ score, direction
            if (new - y) @ metric @ (new - y) < 1e-4 * min(natural @ score, 1):
                y, new, before, sweeps = new, self._sweep(new, metric), None, sweeps + 1
                if self._settled(y, new - y, metric):
                    return self._interior(new, new - y)
            y = new
        raise self._failure(y)

    def _has_room(self, y: Floats, metric: Floats) -> bool:
        """Whether the domain goes on for 1e-5 in the metric, both ways along each coordinate."""
        steps = np.diag(1e-5 / np.sqrt(np.diag(metric)))
        return all(self.family.contains(self._point(z)) for z in (*(y + steps), *(y - steps)))

    def _interior(self, y: Floats, step: Floats) -> Floats:
        """Towards a boundary the metric may vanish, and with it the length of steps that go on."""
        if (np.abs(step) > 1e-6 * (1 + np.abs(y))).any():
            raise self._failure(y)
        return self._point(y)

    def _failure(self, y: Floats) -> Exception:
        return ConvergenceError(
            f"{self.family.f.name}.fit found no maximum of the likelihood; it stopped at "
            f"{np.asarray(self._point(y)).tolist()}. The maximum may lie on the domain's boundary."
        )
