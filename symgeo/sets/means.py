"""The sided Bregman centroids, which are the means in θ and in η, for many weightings at once."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.graph import ops
from symgeo.graph.bounds import INFINITE, magnitude
from symgeo.graph.node import Dim, Node
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Result
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import Floats
from symgeo.sets.average import Average
from symgeo.sets.descent import PROMISED
from symgeo.sets.features import Features, bounded_point, constants_of
from symgeo.sets.flat import rows_at
from symgeo.sets.frame import ALPHA, Frame, rows_of
from symgeo.sets.points import PointSet

_ENDLESS = 2.0**900  # What kernels take for an infinite coordinate
_TOLERANCE, _PROBES, _REFINEMENTS = 1e-10, 3, 60


def if_sure(P: PointSet, centre: Floats, errors: Floats) -> Floats | None:
    """A flat centre of P, if it is finite and its errors are small enough."""
    rows = rows_of(P)
    sure = rows.size(errors, centre, np.zeros(len(P.space.blocks))) <= _TOLERANCE
    sure = sure or rows.size(errors, centre, rows.floors(rows.flat(P[:]))) <= _TOLERANCE
    return centre if sure and np.count_nonzero(np.isfinite(centre)) == len(centre) else None


def flat_mean(f: Formulas) -> Average | None:
    """The Fisher–Rao mean, if the family is isometric to a part of a Euclidean space."""
    if not f.has("from_model") or any(block.period for block in f.space.blocks):
        return None
    if any(factor[0] != "flat" for factor in f.module.MODEL):
        return None
    terms, finish = (
        functools.partial(f.blocks, "to_model"),
        functools.partial(f.inverse, "from_model"),
    )
    return Average(f, f.space, terms, finish)


class Means:
    """`side` is "expectation" for the right KL centroid, and "natural" for the left."""

    def __init__(self, manifold: Any, side: str) -> None:
        self.m, self.f, self.side = manifold, manifold.formulas, side
        self._space = self.f.coordinates(side)
        self._closed = any(block.closed for block in self.f.space.blocks)
        given, bounds = bounded_point(self.f, "point")
        pairs = [*map(bounds, self._terms(self.f.space.clean(given)))]
        errors = [error + 4 * magnitude(value) for value, error in pairs]
        nodes = [*(value for value, _ in pairs), *errors]
        self._features = Features(self.f.space.groups(given), tuple(self.f.constants), nodes)
        signature = self.f.signature("centroid", self.f.space, mean=self._space.free("the means"))
        self._locate = manifold._locate(side, signature, lambda mean: mean)
        self._invertible = self.f.has(f"from_{side}")

    def _terms(self, p: Point) -> list[Node]:
        blocks = zip(self.f.blocks(self.side, p), self._space.blocks, strict=True)
        return [ops.spread(x, block.shape) for x, block in blocks]

    @functools.cached_property
    def _one_pass(self) -> Average:
        """The centroid if a formula leads back to it, and else its coordinates."""
        finish = functools.partial(self.m._parameters, self.side) if self._invertible else Result
        return Average(self.f, self.f.space, self._terms, finish)

    def _quickly(self, P: PointSet, weights: Floats) -> Floats | None:
        """The centroid of one weighting, unless rounding may have moved it or it may not exist."""
        centre, errors = self._one_pass(P.arrays, weights, P.sizes)
        if not self._invertible:
            centre, errors = self.probed(centre, errors, P.sizes)
        return if_sure(P, centre, errors)

    def coordinates(self, P: PointSet) -> tuple[Floats, Floats]:
        """θ or η of each point as a flat row, and its error in roundings. ±2⁹⁰⁰ stands for ±∞."""
        table = self._features(P.arrays, constants_of(self.f), P.sizes)
        return table[:, : table.shape[1] // 2], table[:, table.shape[1] // 2 :]

    def locate(self, means: Floats, sizes: Mapping[Dim, int]) -> Any:
        """The points at flat rows of θ or η; NaN where there is none."""
        return self._locate(rows_at(self._space, sizes).point(means), errors="nan")

    def probed(
        self, means: Floats, errors: Floats, sizes: Mapping[Dim, int]
    ) -> tuple[Floats, Floats]:
        """As `locate`, but flat, and how far each entry moves with the errors of the means."""
        rows, signs = rows_at(self.f.space, sizes), _probe_signs(means.shape[-1])
        probes = means + (signs if means.ndim == 2 else signs[:, 0]) * errors
        found = rows.flat(self.locate(probes, sizes))
        moves = abs(rows.difference(found[1:], found[0]))
        # A probe may step over a closed boundary.
        return found[0].copy(), np.fmax.reduce(moves, initial=0) if self._closed else moves.max(0)

    def _average(self, P: PointSet, weights: Floats) -> tuple[Floats, Floats, Any]:
        """The means, their errors, and whether any of their entries is infinite."""
        x, errors = self.coordinates(P)
        endless = abs(x) > float(INFINITE) if self._closed else np.zeros((), dtype=bool)
        if endless.any():  # However small a weight is, it brings an infinite coordinate along.
            signs = (weights > 0) @ (np.sign(x) * endless)
            reached = (weights > 0) @ (endless * 1.0) > 0
            x, errors = np.where(endless, 0, x), np.where(endless, 0, errors)
        with np.errstate(all="ignore"):
            means = np.clip(weights @ x, x.min(axis=0), x.max(axis=0))
            errors = 2.0**-53 * (weights @ errors)
        if not endless.any():
            return means, errors, np.zeros(len(means), dtype=bool)
        return np.where(reached, np.copysign(_ENDLESS, signs), means), errors, reached.any(axis=1)

    def __call__(self, P: PointSet, weights: Floats) -> Floats:
        """A flat row for each row of `weights`, which sums to 1."""
        if len(weights) == 1 and (centre := self._quickly(P, weights[0])) is not None:
            return centre[None]
        rows = rows_of(P)
        means, errors, endless = self._average(P, np.ascontiguousarray(weights))
        centres, moves = self.probed(means, errors, P.sizes)
        moved = rows.size(moves, centres, rows.floors(rows.flat(P[:])))
        for k in np.flatnonzero(endless | ~(moved <= _TOLERANCE)):
            used = np.flatnonzero(weights[k])
            if endless[k]:
                self._check_finite(rows.point(centres[k]), P[used])
            else:
                centres[k] = self._refine(P.subset(used), weights[k, used], centres[k])
        return centres

    def _check_finite(self, centre: Any, points: Any) -> None:
        pair = (centre, points) if self.side == "natural" else (points, centre)
        if not np.isfinite(self.m.kl(*pair, errors="nan")).all():
            raise DomainError(
                "this centroid does not exist: the points have no outcome in common, so every "
                "candidate is infinitely far from one of them"
            )

    def _refine(self, P: PointSet, weights: Floats, c: Floats) -> Floats:
        """Average tangents instead, which lose nothing to a large common part of the coordinates.

        The step is exact from any point, but for rounding.
        """
        frame = Frame(self.m, P, ALPHA[self.side])
        known = np.isfinite(c).all()
        c, last = frame.enter(c if known else frame.data[weights.argmax()]), np.inf
        for _ in range(_REFINEMENTS):
            step = weights @ frame.log(c, frame.data, frame.alpha)
            size, new = frame.size(c, step), frame.move(c, step)
            if size <= _TOLERANCE / 100 or last <= size <= PROMISED:
                return np.where(frame.empty, 0, new)
            if not np.isfinite(new).all():
                new = frame.move(c, step / 2)
            if not np.isfinite(new).all():
                break
            c, last = new, size
        if not known:
            raise DomainError(
                f"this centroid does not exist: no parameters of {self.f.name} represent the "
                f"mean of the {self.side} coordinates"
            )
        raise ConvergenceError(f"{self.f.name}.centroid: rounding hides the result", [()])


@functools.lru_cache(maxsize=16)
def _probe_signs(width: int) -> Floats:
    """No change, and then patterns that between them move any two entries together and apart."""
    bits = np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, 1, width))
    bits[0], bits[1] = 1, (-1.0) ** np.arange(width)
    return np.concatenate([np.zeros((1, 1, width)), bits])
