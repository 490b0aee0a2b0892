"""Lloyd's iteration for any measure with a centroid. Centers are flat rows."""

from typing import Any, NamedTuple

import numpy as np

from symgeo.learn.geometry import Geometry
from symgeo.learn.inputs import flat, like
from symgeo.runtime.tiers import Floats
from symgeo.sets.frame import rows_of
from symgeo.sets.points import PointSet
from symgeo.sets.selection import Indices


class Assignment(NamedTuple):
    centers: Floats
    values: Floats  # The measure from each point to its center
    labels: Indices
    sums: Any = None  # What a subclass gathered for the next centers


class Lloyd:
    """Iterations on one set of points, whose weights are positive."""

    def __init__(self, geometry: Geometry, P: PointSet, weights: Floats) -> None:
        self.geometry, self.P, self.data = geometry, P, flat(P)
        self.weights = weights / weights.max()

    def pairwise(self, centers: Floats) -> Floats:
        return self.geometry.pairwise(self.P, like(self.P, centers))

    def assign(self, centers: Floats) -> Assignment:
        return Assignment(centers, *self.geometry.assign(self.P, like(self.P, centers)))

    def cost(self, found: Assignment) -> tuple[float, float]:
        """The weight that is infinitely far from its center, and then the cost of the rest."""
        costs = self.weights * found.values**self.geometry.power
        total = costs.sum()
        if np.isfinite(total):
            return 0.0, total
        return self.weights[np.isinf(costs)].sum(), costs[np.isfinite(costs)].sum()

    def _center(self, found: Assignment, k: int) -> Floats:
        own = np.flatnonzero(found.labels == k)
        return self.geometry.improve(
            self.P.subset(own), self._shares(own), found.centers[k], found.values[own]
        )

    def _shares(self, own: Indices) -> Floats | None:
        return self.weights[own]

    def update(self, found: Assignment, stale: Indices) -> Floats:
        """The new centers of the `stale` clusters, none of which is empty."""
        return np.array([self._center(found, k) for k in stale])

    def approach(self, centers: Floats, limit: int) -> tuple[Assignment, int]:
        """The first assignment, after at most `limit` cheaper iterations, and their count."""
        return self.assign(centers), 0

    def _refill(self, found: Assignment, centers: Floats, empty: Indices) -> None:
        """Move the centers of empty clusters to distinct points that are served worst."""
        costs = found.values.copy()
        for k in empty:
            worst = costs.argmax()
            if costs[worst] > 0:
                centers[k] = self.data[worst]
                ties = np.flatnonzero(costs == costs[worst])
                costs[ties[(self.data[ties] == centers[k]).all(axis=1)]] = 0

    def run(self, centers: Floats, max_iter: int, tol: float) -> tuple[Assignment, int]:
        """Iterate until no label changes, or the cost falls by less than the share `tol`."""
        found, count = self.approach(centers, max_iter - 1)
        stale, cost = np.ones(len(centers), dtype=bool), self.cost(found)
        filled = np.bincount(found.labels, minlength=len(centers)) > 0
        while count < max_iter and stale.any():
            centers, chosen = found.centers.copy(), np.flatnonzero(stale & filled)
            if len(chosen):
                centers[chosen] = self.update(found, chosen)
            if not filled.all():
                self._refill(found, centers, np.flatnonzero(~filled))
            before, found, count = found, self.assign(centers), count + 1
            moved = np.flatnonzero(before.labels != found.labels)
            stale[:] = False
            stale[before.labels[moved]] = stale[found.labels[moved]] = True
            filled = np.bincount(found.labels, minlength=len(centers)) > 0
            if tol or cost[0]:
                last, cost = cost, self.cost(found)
                stale |= cost[0] < last[0]  # A center may now serve points that it had left out.
                if tol and filled.all() and last[0] == cost[0] and cost[1] >= (1 - tol) * last[1]:
                    break
        return found, count


class Karcher(Lloyd):
    """Fisher–Rao, where each geodesic is solved for and a mean takes many rounds of them.

    While labels still change, all centers take just one step towards their means, together.
    """

    def approach(self, centers: Floats, limit: int) -> tuple[Assignment, int]:
        m, rows, found = self.geometry.manifold, rows_of(self.P), self.assign(centers)
        for count in range(limit):
            totals = np.bincount(found.labels, self.weights, len(centers))
            if not totals.all():
                return found, count
            pulls = rows.flat(m.log(rows.point(centers[found.labels]), self.P[:], errors="nan"))
            steps = np.zeros_like(centers)
            np.add.at(steps, found.labels, pulls * (self.weights / totals[found.labels])[:, None])
            centers = rows.flat(m.exp(rows.point(centers), rows.point(steps), errors="nan"))
            new = self.assign(centers) if np.isfinite(centers).all() else found
            if self.cost(new) >= self.cost(found):
                return found, count
            if (new.labels == found.labels).all():
                return new, count + 1
            found = new
        return found, max(limit, 0)


class Minimax(Lloyd):
    """The same iteration for k-center: each center is that of its cluster's smallest ball."""

    def _shares(self, own: Indices) -> None:
        return None

    def cost(self, found: Assignment) -> tuple[float, float]:
        finite = np.isfinite(found.values)
        return float((~finite).sum()), found.values.max(where=finite, initial=0)
