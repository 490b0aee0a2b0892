"""`pairwise` and `nearest` for any two-point measure, tile by tile."""

import math
import operator
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.runtime import threads
from symgeo.runtime.tiers import Floats
from symgeo.sets import selection
from symgeo.sets.points import PointSet, match
from symgeo.sets.progress import Progress
from symgeo.sets.selection import Indices

_TILE_NANOSECONDS = 2e6  # As for the blocks of a pointwise call
_STRIP_SECONDS = 0.05  # How long a strip of unknown cost may take before it stops growing
_ENTRIES = 2**20  # In the tiles of all threads together: 8 MB
_CACHED = 2**16  # Entries of a narrow tile, which is read again at once
_FEW_PAIRS = 256  # For these, tiles would not repay their preparation.
_GATHERED = 2**19  # Doubles in the points of the pairs that are mended at once


class Tiles(NamedTuple):
    """A quick way to a block of the matrix, from what was computed once for each point.

    `fill(rows, columns, out)` gets two slices, and a view whose rows are contiguous but may lie
    apart. It returns the places `i * out.shape[1] + j` of the entries that it is not sure of, or
    None if it has marked them with NaN. The pointwise method then mends those. A slice of columns
    starts at a multiple of 32.
    """

    fill: Callable[[slice, slice, Floats], Indices | None]
    cost: float | None  # Nanoseconds a pair; None if `fill` uses the threads by itself
    width: int = 4096  # The most columns in a tile; a multiple of 32
    height: int = 1  # The rows of the first strip, if there is no cost to go by


class Measure(NamedTuple):
    """`function(p, q, errors=...)` broadcasts as a pointwise method does."""

    name: str
    function: Callable[..., Any]
    symmetric: bool = False
    tiles: Callable[[PointSet, PointSet], Tiles | None] | None = None  # Gets only valid points


class Sweep:
    def __init__(self, measure: Measure, P: PointSet, Q: PointSet, errors: str) -> None:
        self.measure, self.errors, self.P = measure, errors, P.patched()
        self.Q = self.P if Q is P else Q.patched()
        many = len(P) * len(Q) > _FEW_PAIRS
        quick = measure.tiles(self.P, self.Q) if measure.tiles and many else None
        self.tiles = quick or Tiles(self._broadcast, None)
        self._mends = quick is not None
        self.width = min(len(Q), self.tiles.width)

    def _broadcast(self, rows: slice, columns: slice, out: Floats) -> None:
        out[...] = self.measure.function(self.P[rows, None], self.Q[columns], errors="nan")

    def fill(self, rows: slice, columns: slice, out: Floats) -> None:
        places = self.tiles.fill(rows, columns, out)
        if places is None:
            places = np.flatnonzero(np.isnan(out)) if np.isnan(out.min()) else np.empty(0, int)
        step = max(1, _GATHERED // sum(array[0].size for array in self.P.arrays))
        for first in range(0, len(places), step):
            i, j = np.divmod(places[first : first + step], out.shape[1])
            if self._mends:
                pairs = self.P[rows.start + i], self.Q[columns.start + j]
                out[i, j] = self.measure.function(*pairs, errors="nan")
            failed = np.isnan(out[i, j])
            if self.errors == "raise" and failed.any():
                self._explain(rows.start + i[failed], columns.start + j[failed])

    def _explain(self, i: Indices, j: Indices) -> None:
        """Raise the error of the first pair that has no value, under the names of the sets."""
        kept = ~np.isin(i, self.P.missing) & ~np.isin(j, self.Q.missing)
        pairs = list(zip(i[kept].tolist(), j[kept].tolist(), strict=True))
        if not pairs:
            return
        place = f"{self.P.name}[{pairs[0][0]}] and {self.Q.name}[{pairs[0][1]}]"
        try:
            self.measure.function(self.P[pairs[0][0]], self.Q[pairs[0][1]], errors="raise")
        except ConvergenceError as error:
            raise ConvergenceError(f"between {place}: {error}", pairs) from None
        except DomainError as error:
            raise DomainError(f"between {place}: {error}") from None

    def columns(self, start: int = 0) -> list[slice]:
        count = len(self.Q)
        return [slice(j, min(j + self.width, count)) for j in range(start, count, self.width)]

    def over_strips(self, work: Callable[[slice], None], most: int) -> None:
        """Call `work` on strips of at most `most` rows, which cover P."""
        count, cost, workers = len(self.P), self.tiles.cost, threads.get_num_threads()
        if cost is not None:
            entries = min(_TILE_NANOSECONDS / cost, _ENTRIES / workers)
            height = max(1, min(int(entries / self.width), most))
            if count * len(self.Q) * cost > _TILE_NANOSECONDS / 8:  # As many for each thread
                height = math.ceil(count / (workers * math.ceil(count / height / workers)))
            threads.parallel(
                work, [slice(i, min(i + height, count)) for i in range(0, count, height)]
            )
            return
        first, most = 0, max(1, min(_ENTRIES // self.width, most))
        height = min(max(self.tiles.height, 256 // self.width), most)
        while first < count:
            began = time.monotonic()
            work(slice(first, min(first + height, count)))
            first += height
            if time.monotonic() - began < _STRIP_SECONDS:
                height = min(4 * height, most)


def _at_once(measure: Measure, P: PointSet, Q: PointSet, progress: bool | None) -> Floats | None:
    """The matrix of a few pairs, if every entry has a value."""
    if progress or len(P.missing) or len(Q.missing) or not 0 < len(P) * len(Q) <= _FEW_PAIRS:
        return None
    out = measure.function(P[:, None], Q[:], errors="nan")
    return None if np.count_nonzero(out != out) else out


def pairwise(
    measure: Measure, P: PointSet, Q: PointSet | None = None, *,
    errors: str = "raise", progress: bool | None = None,
) -> Floats:  # fmt: skip
    """The matrix of `measure(P[i], Q[j])`, with NaN for the points that are missing."""
    Q = P if Q is None else Q
    match(P, Q)
    if len(P.missing) == len(P) or len(Q.missing) == len(Q):
        return np.full((len(P), len(Q)), np.nan)
    # Mirroring an entry costs a few nanoseconds, but it also makes the matrix exactly symmetric.
    mirrored = measure.symmetric and Q is P
    if not mirrored and (whole := _at_once(measure, P, Q, progress)) is not None:
        return whole
    sweep, out = Sweep(measure, P, Q, errors), np.empty((len(P), len(Q)))
    cost = sweep.tiles.cost

    def work(rows: slice) -> None:
        for columns in sweep.columns(rows.start & -32 if mirrored else 0):
            threads.check_interrupt()
            sweep.fill(rows, columns, out[rows, columns])
            bar.advance(out[rows, columns].size)

    total = len(P) * (len(P) + 1) // 2 if mirrored else out.size
    with Progress(f"pairwise {measure.name}", total, progress) as bar:
        sweep.over_strips(
            work, max(8 if cost is None else 16, len(P) // 16) if mirrored else len(P)
        )
    if mirrored:
        _mirror(out)
    if len(P.missing) or len(Q.missing):
        out[P.missing], out[:, Q.missing] = np.nan, np.nan
    return out


def _mirror(out: Floats, side: int = 128) -> None:
    """Copy the upper triangle to the lower, in squares that stay in the cache."""

    def strip(i: int) -> None:
        for j in range(0, i, side):
            out[i : i + side, j : j + side] = out[j : j + side, i : i + side].T
        corner = out[i : i + side, i : i + side]
        np.copyto(corner, corner.T.copy(), where=np.tri(len(corner), k=-1, dtype=bool))

    threads.parallel(strip, range(0, len(out), side))


def nearest(
    measure: Measure, P: PointSet, Q: PointSet, k: int = 1, *,
    errors: str = "raise", progress: bool | None = None,
) -> tuple[Floats, Indices]:  # fmt: skip
    """The k smallest `measure(P[i], Q[j])` for each i, ascending, and their j.

    Ties go to the lower index. A missing point of P gets NaN and −1.
    """
    match(P, Q.complete("nearest"))
    if not 1 <= operator.index(k) <= len(Q):
        raise DomainError(
            f"k must be from 1 to {len(Q)}, the number of points in {Q.name}, got {k}"
        )
    values, indices = selection.empty(len(P), k)
    if (whole := _at_once(measure, P, Q, progress)) is not None:
        selection.keep(whole, 0, values, indices, True)
        return values, indices

    def work(rows: slice) -> None:
        height = rows.stop - rows.start
        scratch = np.empty(height * sweep.width)
        for columns in sweep.columns():
            threads.check_interrupt()
            tile = scratch[: height * (columns.stop - columns.start)].reshape(height, -1)
            sweep.fill(rows, columns, tile)
            selection.keep(tile, columns.start, values[rows], indices[rows], columns.stop == len(Q))
            bar.advance(tile.size)

    if len(P.missing) < len(P):
        sweep = Sweep(measure, P, Q, errors)
        with Progress(f"nearest {measure.name}", len(P) * len(Q), progress) as bar:
            sweep.over_strips(work, max(sweep.tiles.height, 256, _CACHED // sweep.width))
    values[P.missing], indices[P.missing] = np.nan, -1
    return values, indices
