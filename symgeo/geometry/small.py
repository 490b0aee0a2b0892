"""The cone's geodesics for small matrices, in one kernel with a pair to a lane.

With P = L Lᵀ, the second argument is whitened to Z diag(e) Zᵀ, and a result is F M Fᵀ with F = L Z.
Each e errs by a few roundings of the largest. A row for which that is too much is in doubt, and
`pencil` takes it.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.geometry.eigen import eigenvectors
from symgeo.geometry.spectrum import LOSS, read_pair, whiten
from symgeo.geometry.tiles import Tile, dot, factorise, opened
from symgeo.native import cache, special
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import WIDTH, Int, Lanes, Mask, maximum, minimum, where
from symgeo.native.memory import Across, gather, scatter
from symgeo.runtime.tiers import Floats


def solve(name: str, *arrays: Floats) -> tuple[Floats, Any]:
    """The results of a method of `cone`, and the rows that are in doubt."""
    given = [np.ascontiguousarray(x, float) for x in arrays]
    out, doubts = np.empty_like(given[0]), np.empty(len(given[0]))
    _compiled(name)(given[0], given[1], given[-1].reshape(-1), out, doubts)
    return out, doubts.nonzero()[0]


@functools.cache
def _compiled(name: str) -> Callable[..., int]:
    kinds = [types.Array(types.float64, axes, "C") for axes in (3, 3, 1, 3, 1)]

    def write(context: Any, *values: ir.Value) -> ir.Value:
        arrays = [*map(functools.partial(opened, context), kinds, values, strict=True)]
        (rows, d, _), (*data, doubts), layout = arrays[0][1], (x for x, _ in arrays), Across({})
        with layout.scratch():
            for first in loop(0, rows, WIDTH):
                own = [where(first + i < rows, first + i, rows - 1) for i in range(WIDTH)]
                sure = getattr(_Pair(layout, d, own, *data, step=name == "exp"), name)()
                scatter(doubts, own, where(sure, 0.0, 1.0))
        return rows.value

    key = cache.digest(cache.source_key(solve), name)
    return cache.traced_function(key, write, types.int64(*kinds))


def _extreme(pick: Callable[..., Lanes], entry: Callable[[Int], Lanes], count: Int) -> Lanes:
    """NaN if an entry is NaN or infinite."""
    found, broken = Cell(entry(Int.of(0))), Cell(Lanes.of(0.0))
    for i in loop(0, count):
        found.value, broken.value = pick(entry(i), found.value), broken.value + 0.0 * entry(i)
    return found.value + broken.value


class _Pair:
    """Each public method writes its result, and returns where it is sure."""

    def __init__(
        self, layout: Across, d: Int, rows: list[Int], p: ir.Value, q: ir.Value, last: ir.Value,
        out: ir.Value, *, step: bool,
    ) -> None:  # fmt: skip
        self.d, self.rows, self.p, self.q, self.last, self.out = d, rows, p, q, last, out
        self.factor, self.a, self.vectors, self.frame = (Tile(layout, d, d) for _ in range(4))
        self.values, self.work, beside = (Tile(layout, d, 1) for _ in range(3))
        self.starts = [row * d * d for row in rows]
        self.ratio = read_pair(p, q, self.starts, self.factor, self.a, step)
        self.unit = _extreme(maximum, lambda i: self.factor[i, i], d)
        factorise(self.factor)
        whiten(self.factor, self.a, self.work)
        eigenvectors(self.a, self.values, self.vectors, beside, self.work)
        self.size = self._largest(self.values) + 0.0 * self.ratio
        for i in loop(0, d):
            root = 1.0 / self.factor[i, i]
            for k in loop(0, d):
                earlier = dot(self.factor.row(i), self.vectors.row(k), 0, i)
                self.frame[i, k] = earlier + root * self.vectors[k, i]

    def _largest(self, tile: Tile) -> Lanes:
        return _extreme(maximum, lambda i: abs(tile[i]), tile.size)

    def _given(self, array: ir.Value, i: Int, j: Int) -> Lanes:
        places = (i * self.d + j, j * self.d + i)
        x, y = (gather(array, [start + place for start in self.starts]) for place in places)
        return where(x.equals(y), x, 0.5 * x + 0.5 * y)

    def _apply(self, function: Callable[[Lanes], Lanes]) -> Lanes:
        for i in loop(0, self.d):
            self.values[i] = function(self.values[i])
        return self._largest(self.values)

    def _take_logs(self) -> tuple[Lanes, Lanes]:
        """Those of the eigenvalues of P⁻¹Q. Returns the largest, and their error in roundings."""
        error = self.size / abs(1.0 + _extreme(minimum, self.values.entry, self.d))
        offset = special.log(self.ratio)
        largest = self._apply(lambda e: special.log1p(e) + offset)
        return largest, error + largest

    def _write(
        self, error: Lanes, middle: Callable[[Int, Int], Lanes] | None = None,
        finish: Callable[[Int, Int, Lanes], Lanes] = lambda i, j, x: x,
    ) -> Mask:  # fmt: skip
        """`middle(i, k)` is an entry of F M, for an M that is not the diagonal of `values`."""
        d, largest = self.d, Cell(Lanes.of(0.0))
        for i in loop(0, d):
            for k in loop(0, d):
                self.work[k] = middle(i, k) if middle else self.frame[i, k] * self.values[k]
            for j in loop(0, i + 1):
                entry = finish(i, j, dot(self.work.entry, self.frame.row(j), 0, d))
                largest.value = maximum(abs(entry), largest.value) + 0.0 * entry
                for place in (i * d + j, j * d + i):
                    scatter(self.out, [start + place for start in self.starts], entry)
        sound = (largest.value > 2.0**-900) & (error <= LOSS * (largest.value / self.unit))
        return (sound | error.equals(0.0)) & (largest.value < math.inf)

    def exp(self) -> Mask:
        short = self.size < 1.0
        largest = self._apply(lambda e: where(short, special.expm1(e), special.exp(e)))
        sure = self._write(
            largest * (self.size + 4.0),
            finish=lambda i, j, x: x + where(short, self._given(self.p, i, j), 0.0),
        )
        return sure & (self.size < 500.0)

    def log(self) -> Mask:
        return self._write(self._take_logs()[1])

    def geodesic(self) -> Mask:
        t, (logs, error) = gather(self.last, self.rows), self._take_logs()
        largest = self._apply(lambda x: special.exp(t * x))
        ends = t.equals(0.0) | t.equals(1.0)

        def finish(i: Int, j: Int, between: Lanes) -> Lanes:
            entry = Cell(between)
            with when(ends):
                last = where(t.equals(1.0), self._given(self.q, i, j), between)
                entry.value = where(t.equals(0.0), self._given(self.p, i, j), last)
            return entry.value

        # Every eigenvalue must keep its digits, as the small ones decide distances.
        error = abs(t) * error + 4.0
        sure = self._write(largest * error, finish=finish)
        return (sure & (error < LOSS) & (abs(t) * logs < 500.0)) | ends

    def transport(self) -> Mask:
        d, a, (_, error) = self.d, self.a, self._take_logs()
        largest = self._apply(lambda x: special.exp(0.5 * x))
        for i in loop(0, d):
            for j in loop(0, i + 1):
                a[i, j] = self._given(self.last, i, j)
        whiten(self.factor, a, self.work)
        for i in loop(0, d):
            for j in loop(0, i):
                a[j, i] = a[i, j]
        middle = self.factor  # It is no longer needed.
        for k in loop(0, d):
            for i in loop(0, d):
                self.work[i] = self.values[k] * dot(a.row(i), self.vectors.row(k), 0, d)
            for j in loop(0, k + 1):
                entry = self.values[j] * dot(self.work.entry, self.vectors.row(j), 0, d)
                middle[k, j] = middle[j, k] = entry
        error = (error + 4.0) * largest * largest * self._largest(a)
        return self._write(error, lambda i, k: dot(self.frame.row(i), middle.row(k), 0, d))
