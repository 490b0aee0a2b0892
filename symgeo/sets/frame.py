"""A manifold seen by the optimisers: flat rows, one connection to move along, and fixed entries."""

from dataclasses import replace
from typing import Any

import numpy as np

from symgeo.graph.bounds import INFINITE
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows, rows_in
from symgeo.sets.points import PointSet

FAINT = 2.0**-200  # Stands for 0 in a bin that the result leaves empty, where the metric has a pole
ALPHA = {"natural": 1, "expectation": -1}


def rows_of(P: PointSet) -> Rows:
    return rows_in(P.space, tuple([array.shape[1:] for array in P.arrays]))


class Frame:
    """`alpha` is the connection to move along. The zeros of `start` on a closed boundary stay."""

    def __init__(self, manifold: Any, P: PointSet, alpha: int, start: Any = None) -> None:
        self.m, self.rows, self.alpha = manifold, rows_of(P), alpha
        self.data = self.rows.flat(P[:])
        blocks = zip(P.space.blocks, self.rows.places, strict=True)
        self._simplices = [place for block, place in blocks if block.simplex]
        self.floors = self.rows.floors(self.data)
        closed = self.rows.entrywise([block.closed for block in P.space.blocks])
        self.empty, self._closed, self.points = closed, closed.any(), P
        if self._closed and start is not None:
            self.empty = closed & (self.rows.flat(start) == 0)
        elif self._closed:
            self.empty = closed & (self.data[0] == 0)
            self.empty[self.empty] = ~self.data[:, self.empty].any(axis=0)
        if self.empty.any():
            self.data = np.where(self.empty & (self.data == 0), FAINT, self.data)
            self.points = self._like(self.data)

    def enter(self, rows: Floats) -> Floats:
        return np.where(self.empty, FAINT, rows) if self._closed else rows

    def interior(self, rows: Floats) -> Floats:
        """Those of the rows that are inside the domain, but for the bins that stay empty."""
        rows = self.enter(rows)
        rows = rows[self.m.contains(self.rows.point(rows))]
        if self._closed and self.m.formulas.has("natural"):
            theta = self.m._means("natural").coordinates(self._like(rows))[0]
            rows = rows[(abs(theta) < float(INFINITE)).all(axis=1)]
        return rows

    def _like(self, rows: Floats) -> PointSet:
        arrays = self.rows.space.arrays(self.rows.point(rows), "P")
        return replace(self.points, arrays=[np.ascontiguousarray(array) for array in arrays])

    def leave(self, row: Floats) -> Any:
        return self.rows.point(np.where(self.empty, 0.0, row))

    def call(self, method: str, *rows: Floats, **options: Any) -> Any:
        return getattr(self.m, method)(*map(self.rows.point, rows), errors="nan", **options)

    def tangent(self, v: Floats) -> Floats:
        """Without what rounding has put across the constraints."""
        v = self.rows.symmetric(v)
        if not (self._closed or self._simplices):
            return v
        v = np.where(self.empty, 0.0, v)
        for place in self._simplices:  # The largest entry takes it, so tiny ones keep their digits.
            own = v[..., place]
            top = np.arange(own.shape[-1]) == abs(own).argmax(axis=-1)[..., None]
            own -= top * own.sum(axis=-1, keepdims=True)
        return v

    def log(self, c: Floats, x: Floats, alpha: int) -> Floats:
        return self.rows.flat(self.call("log", c, x, alpha=alpha))

    def move(self, c: Floats, v: Floats, *, dual: bool = False) -> Floats:
        """NaN if the step leaves the domain."""
        alpha = -self.alpha if dual else self.alpha
        return self.enter(self.rows.flat(self.call("exp", c, self.tangent(v), alpha=alpha)))

    def carry(self, c: Floats, new: Floats, vs: Floats) -> Floats:
        moved = self.call("transport", c, new, self.tangent(vs), alpha=self.alpha)
        return self.rows.flat(moved)

    def gram(self, c: Floats, vs: Floats) -> Floats:
        vs, point = self.tangent(vs), self.rows.point
        if self.m._scalars:
            return self.call("inner", c, vs[:, None], vs)
        with np.errstate(all="ignore"):
            gram = self.rows.flat(self.m._metric(point(c), point(vs), errors="nan")) @ vs.T
            return (gram + gram.T) / 2

    def size(self, c: Floats, v: Floats) -> float:
        return float(self.rows.size(v, c, self.floors))

    def resolved(self, c: Floats, v: Floats) -> Floats:
        """`v` without the entries that are too small to move c."""
        return np.where(abs(v) > 4 * np.spacing(abs(c)), v, 0.0)
