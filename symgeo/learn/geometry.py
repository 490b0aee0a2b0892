"""A space with one measure, always read from a point to a center."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from symgeo.errors import ConvergenceError, DomainError
from symgeo.hilbert.base import HilbertSpace
from symgeo.learn.inputs import resolve
from symgeo.manifold.neighbours import is_left
from symgeo.runtime.tiers import Floats
from symgeo.sets import matrix
from symgeo.sets.frame import rows_of
from symgeo.sets.matrix import Measure, Tiles
from symgeo.sets.points import PointSet
from symgeo.sets.selection import Indices

_NUDGE = 2.0**-30  # The share of the way that an infinitely distant pair moves together
_BEYOND = 2.0**600  # It ranks such pairs after the others.


def _swapped(measure: Measure) -> Measure:
    """The measure with its two arguments exchanged."""

    def tiles(P: PointSet, Q: PointSet) -> Tiles | None:
        inner = measure.tiles(Q, P) if measure.tiles else None
        if inner is None:
            return None

        def fill(rows: slice, columns: slice, out: Floats) -> None:
            first = rows.start & -32
            tile = np.empty((out.shape[1], rows.stop - first))
            doubted = inner.fill(columns, slice(first, rows.stop), tile)
            if doubted is not None:
                tile.flat[doubted] = np.nan
            out[...] = tile[:, rows.start - first :].T

        return inner._replace(fill=fill)

    return Measure(measure.name, lambda p, q, errors: measure.function(q, p, errors=errors),
                   tiles=tiles)  # fmt: skip


class Geometry:
    """`measure(point, center)` for the "right" side, and `measure(center, point)` for the left."""

    def __init__(self, manifold: Any, measure: str | None, side: str, alpha: float | None) -> None:
        self._arguments = manifold, measure, side, alpha
        self.manifold, self.side, left = resolve(manifold), side, is_left(side)
        self.options = {} if alpha is None else {"alpha": alpha}
        self.hilbert = isinstance(self.manifold, HilbertSpace)
        if self.hilbert and (measure not in (None, "distance") or self.options):
            raise ValueError(
                f"{self.manifold.name} has only its distance: leave out measure and alpha"
            )
        own = self.manifold._measure
        own = own if self.hilbert else own(measure, self.options)
        self.measure: Measure = _swapped(own) if left and not own.symmetric else own
        self.name = own.name
        self.power = 2 if self.name in ("fisher_rao", "hellinger") else 1  # As in `centroid`

    def __reduce__(self) -> tuple[Any, ...]:
        return Geometry, self._arguments

    def pairwise(self, P: PointSet, centers: PointSet) -> Floats:
        return matrix.pairwise(self.measure, P, centers, progress=False)

    def nudged(self, P: PointSet, p: Any, q: Any) -> Floats:
        """The measure after p and q, shaped as in P, have moved a little towards each other.

        Where empty bins make it infinite, this is finite and grows with the mass in those bins.
        """
        rows = rows_of(P)
        a, b = rows.flat(p), rows.flat(q)
        step = _NUDGE * (b - a)
        values = self.measure.function(rows.point(a + step), rows.point(b - step), errors="nan")
        return np.where(np.isnan(values), np.inf, values)

    def rank_infinite(self, P: PointSet, Q: PointSet, values: Floats, indices: Indices) -> None:
        """Order, in place, the neighbours that tie at infinity."""
        stranded = np.flatnonzero(np.isinf(values[:, -1]))
        k = indices.shape[1]

        def rank(p: Any, q: Any, errors: str) -> Floats:
            plain = self.measure.function(p, q, errors=errors) if k > 1 else np.inf
            near = self.nudged(P, p, q).clip(max=2.0**400)
            return np.where(np.isinf(plain), _BEYOND * (1 + near), plain)

        step = max(1, 2**20 // (min(len(Q), 4096) * rows_of(P).width))
        for first in range(0, len(stranded), step):
            part = stranded[first : first + step]
            found = matrix.nearest(Measure(self.name, rank), P.subset(part), Q, k, progress=False)
            indices[part] = found[1]

    def nearest(self, P: PointSet, Q: PointSet, k: int = 1) -> tuple[Floats, Indices]:
        values, indices = matrix.nearest(self.measure, P, Q, k, progress=False)
        self.rank_infinite(P, Q, values, indices)
        return values, indices

    def assign(self, P: PointSet, centers: PointSet) -> tuple[Floats, Indices]:
        values, indices = self.nearest(P, centers)
        return values[:, 0], indices[:, 0]

    def center(self, P: PointSet, weights: Floats | None) -> Floats:
        """The centroid as a flat row; with no weights, the center of the smallest ball."""
        m, chosen = self.manifold, () if self.hilbert else (self.name, self.side)
        if weights is None:
            return rows_of(P).flat(m.enclosing_ball(P[:], *chosen, **self.options).center)
        return rows_of(P).flat(m.centroid(P[:], weights, *chosen, **self.options))

    def improve(self, P: PointSet, weights: Floats | None, old: Floats, values: Floats) -> Floats:
        """The center of a cluster whose points are at `values` from the `old` one.

        If they have none, it is that of the points at a finite value, whose cost it lowers.
        """
        finite = np.isfinite(values)
        try:
            return self.center(P, weights)
        except ConvergenceError as error:
            message = f"a cluster keeps its previous center: {error}"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
            return old
        except DomainError:
            if finite.all():
                raise
        if not finite.any():
            return old
        kept = None if weights is None else weights[finite]
        return self.improve(P.subset(finite), kept, old, values[finite])
