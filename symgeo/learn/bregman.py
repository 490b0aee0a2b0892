"""Lloyd's iteration for a Bregman divergence, in one pass over a table that is built once.

A row of the table holds a point's η or −θ. Its product with the centers' rows gives the
divergences, and while it is still in the cache it is added to the sum of its cluster.
"""

import math
from typing import Any

import numpy as np
from numba import types

from symgeo.learn.geometry import Geometry
from symgeo.learn.inputs import like
from symgeo.learn.lloyd import Assignment, Lloyd
from symgeo.native import cache
from symgeo.runtime import threads
from symgeo.runtime.program import TOLERANCE
from symgeo.runtime.tiers import Floats
from symgeo.sets import matrix
from symgeo.sets.frame import rows_of
from symgeo.sets.points import PointSet
from symgeo.sets.products import multiply
from symgeo.sets.selection import Indices

_CACHED = 2**16  # Doubles in a strip of the table and its divergences
_STRIPS = 8  # In a task. Sums are added task by task, so the threads do not change a result.
_SUM_ROUNDINGS = 8  # What adding up a cluster multiplies the error of one row by, at a guess
_VECTOR, _MATRIX = types.float64[::1], types.float64[:, ::1]


@cache.kernel(
    types.void(types.int64[:, ::1], _MATRIX, _VECTOR, types.int64[::1], types.int64[::1], _MATRIX)
)
def _gather(tile: Any, table: Any, weights: Any, values: Any, labels: Any, sums: Any) -> None:
    """`tile` and `values` are bits: doubles ≥ 0 order as integers, whose minimum vectorises."""
    count = tile.shape[1]
    for i in range(len(tile)):
        least, label = tile[i, 0], count
        for j in range(count):
            least = min(least, tile[i, j])
        for j in range(count):
            label = min(label, j if tile[i, j] == least else count)
        values[i], labels[i] = least, label
    for i in range(len(tile)):
        weight, own = weights[i], np.uint64(labels[i])
        for j in range(table.shape[1]):
            sums[own, j] += weight * table[i, j]


class Bregman(Lloyd):
    """For KL(center : point) if `left`, and else for KL(point : center)."""

    def __init__(self, geometry: Geometry, P: PointSet, weights: Floats, left: bool) -> None:
        super().__init__(geometry, P, weights)
        m, self.left = geometry.manifold, left
        products = m._products("reversed" if left else "kl")
        self.table = table = products.table(P, first=True)
        self.measure = geometry.measure._replace(
            tiles=lambda _, Q: multiply(table, products.table(Q, first=False))
        )
        side = "natural" if left else "expectation"
        self.means = m._means(side)
        self.lengths = [
            math.prod(int(P.sizes.get(dim, dim)) for dim in block.shape)
            for block in m.formulas.coordinates(side).blocks
        ]
        self.closed = any(block.closed for block in P.space.blocks)
        self.floors = rows_of(P).floors(self.data[:: 1 + len(P) // 1024])

    def pairwise(self, centers: Floats) -> Floats:
        return matrix.pairwise(self.measure, self.P, like(self.P, centers), progress=False)

    def assign(self, centers: Floats) -> Assignment:
        Q, table, count = like(self.P, centers), self.table.rows, len(self.P)
        sweep = matrix.Sweep(self.measure, self.P, Q, "raise")
        columns, threaded = sweep.columns(), sweep.tiles.cost is not None
        height = max(48, _CACHED // (table.shape[1] + len(Q))) if threaded else sweep.tiles.height
        values, labels = np.empty(count), np.empty(count, dtype=np.int64)
        bits, span = values.view(np.int64), max(_STRIPS * height, count // 64)

        def task(first: int) -> Floats:
            scratch, sums = np.empty((height, len(Q))), np.zeros((len(Q), table.shape[1]))
            for top in range(first, last := min(first + span, count), height):
                rows = slice(top, min(top + height, last))
                tile = scratch[: rows.stop - top]
                for part in columns:
                    sweep.fill(rows, part, tile[:, part])
                strip = table[rows], self.weights[rows], bits[rows], labels[rows]
                _gather(tile.view(np.int64), *strip, sums)
            return sums

        tasks = range(0, count, span)
        sums: Any = sum(threads.parallel(task, tasks) if threaded else map(task, tasks))
        if np.isinf(values.max()):
            self.geometry.rank_infinite(self.P, Q, values[:, None], labels[:, None])
            sums = None
        return Assignment(centers, values, labels, sums)

    def update(self, found: Assignment, stale: Indices) -> Floats:
        if found.sums is None:
            return super().update(found, stale)
        with np.errstate(all="ignore"):
            centers, sure = self._located(found.sums[stale])
        for k in np.flatnonzero(~sure):
            centers[k] = self._center(found, stale[k])
        return centers

    def _located(self, sums: Floats) -> tuple[Floats, Any]:
        """The centroids from their sums, and which of them rounding cannot have moved."""
        width, rows = sum(self.lengths), rows_of(self.P)
        # A row is the coordinates, the potential, 1, and then a norm for each block.
        means = sums[:, :width] / sums[:, width + 1, None] * (-1 if self.left else 1)
        norms = sums[:, width + 2 :][:, : len(self.lengths)] / sums[:, width + 1, None]
        roundings = _SUM_ROUNDINGS * (2 * math.sqrt(width) + 2 if self.left else 1)
        errors = np.repeat(norms * (roundings * float(TOLERANCE)), self.lengths, axis=1)
        sizes = abs(means)
        sure = (sizes < 2.0**300).all(axis=1)
        if self.closed:  # The table rounds the faintest entries up, and a probe must stay inside.
            sure &= ((sizes == 0) | (sizes > 2.0**-100)).all(axis=1)
            errors = np.minimum(errors, sizes / 2)
        centers, moves = self.means.probed(means, errors, self.P.sizes)
        return centers, sure & (rows.size(moves, centers, self.floors) <= 1e-9)
