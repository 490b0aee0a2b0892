"""Summaries of chunks, from which a mean in θ or η follows without the data.

Sums of coordinates cancel when the data are concentrated. So a chunk is kept as its own result c,
and as the mean tangent s from c to its data, which holds what rounding c has dropped. Along a flat
connection the mean tangent from any other p to those data is then log(p, c) + transport(c, p, s).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.fitting.moments import refinable
from symgeo.fitting.sample import Sample, read_sample
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows
from symgeo.sets.points import read_weights

_STEPS, _SETTLED, _PROMISED = 8, 1e-13, 1e-10


class Summary(NamedTuple):
    """The chunk's weight is `scale · total`, in two factors so that it cannot overflow."""

    scale: float
    total: float
    mean: Any = None  # Of the statistic, for a fit
    centre: Any = None  # The arrays of c, with a batch axis of one
    rest: Any = None  # Those of s
    data: Any = None  # The distinct rows of a chunk that has no result of its own


def shares_of(scales: Sequence[float], totals: Sequence[float]) -> Floats:
    """Each chunk's share of the weight."""
    if not any(totals):
        raise DomainError("weights are all zero: at least one must be positive")
    return read_weights(np.divide(scales, max(scales)) * totals, len(totals))


def _stacked(parts: Sequence[Sequence[Floats]]) -> list[Floats]:
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def _distinct(sample: Sample) -> tuple[list[Floats], Floats]:
    """The arrays and the weights of a `Sample`; its space holds code, and is not pickled."""
    sample = sample.only(0)
    table = np.hstack([x[0].reshape(x.shape[1], -1) for x in sample.arrays])
    _, first, group = np.unique(table, axis=0, return_index=True, return_inverse=True)
    weights = np.bincount(group.ravel(), sample.weights[0]).astype(float)[None]
    return [x[:, first] for x in sample.arrays], weights


class Pool(ABC):
    """A mean along the flat α-connection, of data in the space `seen`."""

    label: str
    seen: Space

    def __init__(self, manifold: Any, alpha: int) -> None:
        self.m, self.alpha, self.space = manifold, alpha, manifold.formulas.space
        self.refined = manifold.formulas.has("raise_index") and refinable(manifold.formulas)

    @abstractmethod
    def check(self, data: Any) -> None:
        """Raise unless all the data are valid."""

    @abstractmethod
    def whole(self, data: Any, weights: Any) -> Any:
        """The result, for data that are all at hand."""

    @abstractmethod
    def tangent(self, data: Any, p: Any) -> Any:
        """The tangent from p to each datum."""

    @abstractmethod
    def start(self, parts: Sequence[Summary], shares: Floats) -> list[Floats]:
        """The result, but for the rounding of the summaries."""

    def summarise(self, data: Any, weights: Floats) -> Summary:
        if len(weights):
            self.check(data)
        if not weights.any():
            return Summary(0.0, 0.0)
        read_weights(weights, len(weights))
        scale = float(weights.max())
        weights = weights / scale
        return self._described(Summary(scale, weights.sum()), read_sample(self.seen, data, weights))

    def _described(self, summary: Summary, sample: Sample) -> Summary:
        try:
            found = self.whole(self.seen.point([x[0] for x in sample.arrays]), sample.weights[0])
            centre = [x[None] for x in self.space.arrays(found, "p")]
            rest = self._pull(sample, centre) if self.refined else None
        except DomainError, ConvergenceError:  # No result, or one within rounding of the boundary
            return summary._replace(data=_distinct(sample))
        return summary._replace(centre=centre, rest=rest)

    def _pull(self, sample: Sample, p: list[Floats]) -> list[Floats]:
        return sample.mean(self.tangent, self.space, self.space.point([x[:, None] for x in p]))

    def combine(self, summaries: Sequence[Summary]) -> list[Floats]:
        """The arrays of the result, with a batch axis of one."""
        parts = [x._replace(data=x.data and Sample(self.seen, (), *x.data)) for x in summaries]
        parts = [part for part in parts if part.total]
        shares = shares_of([part.scale for part in parts], [part.total for part in parts])
        if all(part.data is not None for part in parts):
            return self._from_rows([part.data for part in parts], shares)
        p = self.start(parts, shares)
        return self._polished(p, parts, shares) if self.refined else p

    def _from_rows(self, samples: Sequence[Any], shares: Floats) -> list[Floats]:
        pairs = zip(samples, shares, strict=True)
        weights = np.concatenate([x.weights[0] * (w / x.weights.sum()) for x, w in pairs])
        arrays = _stacked([[array[0] for array in x.arrays] for x in samples])
        return [
            x[None] for x in self.space.arrays(self.whole(self.seen.point(arrays), weights), "p")
        ]

    def _polished(self, start: list[Floats], parts: Sequence[Summary], shares: Floats) -> Any:
        m, space, rows = self.m, self.space, Rows(self.space, [x.shape[1:] for x in start])
        own = np.array([part.data is None for part in parts])
        centres = space.point(_stacked([part.centre for part in parts if part.data is None]))
        rests = space.point(_stacked([part.rest for part in parts if part.data is None]))
        floors, p, size = rows.floors(rows.flat(centres)), rows.flat(space.point(start)), np.inf
        for _ in range(_STEPS):
            at = rows.point(p)
            step = shares[own] @ rows.flat(m.log(at, centres, self.alpha))
            step += shares[own] @ rows.flat(m.transport(centres, at, rests, self.alpha))
            for part, share in zip(parts, shares, strict=True):
                if part.data is not None:
                    pull = self._pull(part.data, space.arrays(at, "p"))
                    step += share * rows.flat(space.point(pull))[0]
            new = rows.flat(m.exp(at, rows.point(step), self.alpha, errors="nan"))
            p, size = new, rows.size(new - p, new, floors)[0]
            if not size > _SETTLED:
                break
        if np.isnan(size):
            raise DomainError(f"{m.name}.{self.label}: no parameters represent the mean")
        if size > _PROMISED:
            raise ConvergenceError(f"{m.name}.{self.label}: rounding hides the result", [()])
        return space.arrays(rows.point(p), "p")


class Centroid(Pool):
    """The left KL centroid for α = 1, and the right one for α = −1."""

    label = "centroid"

    def __init__(self, manifold: Any, alpha: int) -> None:
        super().__init__(manifold, alpha)
        self.seen = self.space

    def check(self, data: Any) -> None:
        self.m._set(data).complete("a centroid")

    def whole(self, data: Any, weights: Any) -> Any:
        return self.m.centroid(data, weights, "kl", "left" if self.alpha == 1 else "right")

    def tangent(self, data: Any, p: Any) -> Any:
        return self.m.log(p, data, self.alpha)

    def start(self, parts: Sequence[Summary], shares: Floats) -> list[Floats]:
        one = np.ones((1, 1))
        samples = [x.data or Sample(self.seen, (), [c[None] for c in x.centre], one) for x in parts]
        return self._from_rows(samples, shares)


class Fit(Pool):
    """Maximum likelihood in an exponential family, which is the mean in η."""

    label = "fit"

    def __init__(self, manifold: Any, alpha: int) -> None:
        super().__init__(manifold, alpha)
        self.seen, self._likelihood = manifold.formulas.observations, manifold._likelihood
        self._means = manifold.formulas.coordinates("expectation")

    def check(self, data: Any) -> None:
        self._likelihood.check(data)

    def whole(self, data: Any, weights: Any) -> Any:
        return self.m.fit(data, weights)

    def tangent(self, data: Any, p: Any) -> Any:
        return self._likelihood.step(data, p)

    def _described(self, summary: Summary, sample: Sample) -> Summary:
        summary = summary._replace(mean=sample.mean(self._likelihood.statistic, self._means))
        return super()._described(summary, sample) if self.refined else summary

    def start(self, parts: Sequence[Summary], shares: Floats) -> list[Floats]:
        means = [np.tensordot(shares, x, 1)[None] for x in _stacked([x.mean for x in parts])]
        found = self.m.from_expectation(self._means.point(means), errors="nan")
        arrays = self.space.arrays(found, "p")
        if self.refined and np.isnan(arrays[0]).any():  # η has cancelled; the tangents will not.
            usable = [part.centre is not None for part in parts]
            return parts[int(np.argmax(np.where(usable, shares, -1)))].centre
        return self._likelihood.found(arrays, Sample(self.seen, (), [], shares))
