"""Centroids, the Bregman information and the inductive mean."""

import functools
from typing import Any

import numpy as np

from symgeo.manifold.base import per_instance
from symgeo.manifold.geodesics import Geodesics
from symgeo.manifold.isometries import ClosedForm
from symgeo.manifold.neighbours import Neighbours, is_left
from symgeo.runtime.batch import batch_of
from symgeo.runtime.pointwise import Pointwise
from symgeo.runtime.tiers import Floats
from symgeo.sets import gradients, objectives
from symgeo.sets.average import Average
from symgeo.sets.cone import cone_mean, direct_model
from symgeo.sets.descent import least_minimum, minimise
from symgeo.sets.flat import Rows, rows_in
from symgeo.sets.frame import Frame, rows_of
from symgeo.sets.gradients import Gradients
from symgeo.sets.inductive import inductive_method
from symgeo.sets.means import Means, flat_mean, if_sure
from symgeo.sets.objectives import Distance, Jensen, Objective, Sided
from symgeo.sets.openings import openings, sided_means
from symgeo.sets.points import PointSet, read_weights
from symgeo.sets.separable import Separable
from symgeo.sets.weighing import between_means, weighted

_STARTS = 4


class Centroids(Neighbours, Geodesics):
    @per_instance
    def _means(self, side: str) -> Means:
        return Means(self, side)

    @functools.cached_property
    def _flat_mean(self) -> Average | None:
        return flat_mean(self.formulas)

    @per_instance
    def _separable(self, side: str) -> Separable:
        return Separable(self.formulas, side)

    @per_instance
    def _gradients(self, name: str, gap: str | None, left: bool) -> Gradients | None:
        f = self.formulas
        if name != "fisher_rao":
            return gradients.of_divergence(f, name, gap, left)
        return gradients.of_distance(f, ClosedForm(f).log) if ClosedForm.exists(f) else None

    def _objective(self, measure: str | None, side: str, options: dict[str, Any]) -> Objective:
        name, _ = self._two_point(measure, options)
        if name != "fisher_rao" and self.formulas.kind == "metric":
            self.formulas.need("kl")
        if name == "chernoff":
            raise ValueError("for the Chernoff centre of a set, use `chernoff_ball`")
        if not options:
            return self._plain_objective(name, is_left(side))
        return objectives.objective(self, name, is_left(side), options)

    @per_instance
    def _plain_objective(self, name: str, left: bool) -> Objective:
        return objectives.objective(self, name, left, {})

    def centroid(
        self, P: Any, weights: Any = None, measure: str | None = None, side: str = "right",
        **options: Any,
    ) -> Any:  # fmt: skip
        """The c that minimises Σ wᵢ measure(Pᵢ, c), or Σ wᵢ measure(c, Pᵢ) for the "left" side.

        `fisher_rao` and `hellinger` are squared. `measure` is "kl" unless the family has only a
        metric. Weights of shape `(..., len(P))` give a centroid for each weighting.

        >>> import symgeo as sg
        >>> poisson = sg.load("poisson")
        >>> [float(poisson.centroid([1.0, 9.0], side=side).round(9)) for side in ("right", "left")]
        [5.0, 3.0]
        """
        goal, points = self._objective(measure, side, options), self._set(P).complete("a centroid")
        every, rows = read_weights(weights, len(points)), rows_of(points)
        table = every.reshape(-1, len(points))
        if isinstance(goal, Sided) and goal.name == "kl":
            found = self._means("natural" if goal.left else "expectation")(points, table)
        else:
            found = np.empty((len(table), rows.width))
            for k, w in enumerate(table):
                used = (points, w) if w.all() else (points.subset(w > 0), w[w > 0])
                found[k] = rows.flat(self._minimiser(goal, *used, measure == "hellinger"))
        return rows.point(found.reshape(*every.shape[:-1], rows.width))

    def _jeffreys_mean(self, goal: Objective, P: PointSet, weights: Floats) -> Any:
        """From the two sided centroids alone; None unless both are inside the domain."""
        means, frame = sided_means(self, P, weights), Frame(self, P, goal.alpha)
        if len(means) < 2 or frame.empty.any() or len(frame.interior(np.array(means))) < 2:
            return None
        start = frame.move(means[0], frame.log(means[0], means[1], goal.alpha) / 2)
        label = f"{self.formulas.name}.centroid"
        return frame.leave(minimise(frame, between_means(frame, *means), start, label)[0])

    def _minimiser(self, goal: Objective, P: PointSet, weights: Floats, saturating: bool) -> Any:
        label = f"{self.formulas.name}.centroid"
        if isinstance(goal, Distance) and self._flat_mean:
            centre = if_sure(P, *self._flat_mean(P.arrays, weights, P.sizes))
            if centre is not None:
                return rows_of(P).point(centre)
        if isinstance(goal, Distance) and direct_model(self.formulas) == "cone":
            mean = cone_mean(P.arrays[0], weights.copy()) if len(P) > 1 else None
            if mean is not None:
                return mean
        if isinstance(goal, Jensen) and not saturating and self._separable(goal.side).applies:
            flat, inside = self._means(goal.side), all(0 < share < 1 for share in goal.shares)
            x = flat.coordinates(P)[0]
            if inside and (x >= 0).all() and x.max() > 2.0**-200:
                return flat.locate(
                    self._separable(goal.side)(x, weights.copy(), goal.shares, label), P.sizes
                )

        if isinstance(goal, Sided) and (mean := self._jeffreys_mean(goal, P, weights)) is not None:
            return mean

        def rank(values: Floats, shares: Floats) -> Any:
            return (shares * (-np.expm1(-values / goal.scale) if saturating else values)).sum()

        frame, starts = openings(goal, P, weights, rank)
        if frame is None:
            return starts
        evaluate = weighted(goal, frame, weights, saturating)
        several = isinstance(goal, Jensen) or goal.name in ("bhattacharyya", "renyi")
        return frame.leave(
            least_minimum(frame, evaluate, starts[: _STARTS if several else 1], label)
        )

    def bregman_information(
        self, P: Any, weights: Any = None, measure: str = "bregman", side: str = "right"
    ) -> Any:
        """Σ wᵢ B(Pᵢ : c) at the centroid c: the Jensen diversity Σ wᵢ φ(Pᵢ) − φ(Σ wᵢ Pᵢ).

        The mean divergence to any q is this plus B(c : q). `measure` is "bregman" or "kl".

        >>> import symgeo as sg
        >>> float(sg.load("squared_euclidean").bregman_information([[0.0], [2.0]]))
        0.5
        """
        if measure not in ("bregman", "kl"):
            raise ValueError(f'measure must be "bregman" or "kl", got {measure!r}')
        points = self._set(P).complete("the Bregman information")
        every, rows = read_weights(weights, len(points)), rows_of(points)
        centres = rows.flat(self.centroid(P, weights, measure, side))
        pair = points[:], rows.point(centres[..., None, :])
        values = getattr(self, measure)(*(pair[::-1] if is_left(side) else pair))
        return (every * np.where(every > 0, values, 0)).sum(axis=-1)

    def _rows(self, **arguments: Any) -> tuple[Rows, Floats]:
        """Points as flat rows, broadcast against each other and stacked on a first axis."""
        space = self.formulas.space
        arrays = [(name, x) for name, p in arguments.items() for x in space.arrays(p, name)]
        labels, shapes = zip(*((name, x.shape) for name, x in arrays), strict=True)
        batch = batch_of(shapes, space.axes * len(arguments), labels)
        rows = rows_in(space, tuple(batch.trailing[: len(space.axes)]))
        return rows, np.array(np.broadcast_arrays(*map(rows.flat, arguments.values())))

    @functools.cached_property
    def _inductive(self) -> Pointwise:
        signature = self._signature("inductive_mean", self.formulas.space, "p", "q")
        return inductive_method(self, signature)

    def inductive_mean(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """The common limit of replacing two points by their midpoints in θ and in η, over and over.

        For `logdet` it is the matrix geometric mean, and for `poisson` Gauss's arithmetic–geometric
        mean.

        >>> import symgeo as sg
        >>> print(f"{sg.load('poisson').inductive_mean(1.0, 2.0):.9f}")
        1.456791031
        """
        return self._inductive(p, q, errors=errors)
