"""Points and tangents as flat rows, and when two of them count as the same."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numba import types

from symgeo.graph.node import Dim
from symgeo.native import cache
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats

_FLAT, _GIVEN = (types.Array(types.float64, axes, "C", readonly=True) for axes in (1, 2))


class Rows:
    """Converts between the points of a space, at given shapes, and arrays `(..., width)`."""

    def __init__(self, space: Space, trailing: Sequence[tuple[int, ...]]) -> None:
        self.space, self._trailing = space, list(trailing)
        self._cuts = [0, *itertools.accumulate(map(math.prod, trailing))]
        self.width = self._cuts[-1]
        self._bounds = np.array(range(self.width + 1) if space.packed else self._cuts, np.int64)
        self._starts, self._lengths = self._bounds[:-1], np.diff(self._bounds)
        self.places = [*starmap(slice, pairwise(self._bounds))]  # Of each block
        self._matrices = any(len(axes) == 2 for axes in trailing)
        self._periods = self.entrywise([block.period or 0.0 for block in space.blocks])
        self._periodic, self._vector = self._periods.any(), [*map(len, trailing)] == [1]
        self._single = trailing[0] if len(trailing) == 1 else None
        cuts = zip(self._cuts, self._cuts[1:], trailing, strict=False)
        self._parts = [((..., slice(start, stop)), axes) for start, stop, axes in cuts]

    def entrywise(self, by_block: Any) -> Any:
        return np.repeat(by_block, self._lengths, axis=-1)

    def flat(self, point: Any) -> Floats:
        if self._single is not None and type(point) is np.ndarray and point.dtype == float:
            leading = point.shape[: point.ndim - len(self._single)]
            return point if self._vector else point.reshape(*leading, self.width)
        parts = []
        for array, axes in zip(self.space.arrays(point, "point"), self._trailing, strict=True):
            leading = array.shape[: array.ndim - len(axes)]
            parts.append(array if len(axes) == 1 else array.reshape(*leading, math.prod(axes)))
        if len(parts) == 1:
            return parts[0].astype(float, copy=False)
        if len(batches := {part.shape[:-1] for part in parts}) > 1:
            batch = np.broadcast_shapes(*batches)
            parts = [np.broadcast_to(part, batch + part.shape[-1:]) for part in parts]
        return np.concatenate(parts, axis=-1, dtype=float)

    def point(self, rows: Floats) -> Any:
        if self._vector:
            return rows
        leading = rows.shape[:-1]
        if self._single is not None:
            return rows.reshape(leading + self._single)[()]
        return tuple([rows[index].reshape(leading + axes)[()] for index, axes in self._parts])

    @functools.cached_property
    def mirror(self) -> Any:
        """Where each entry goes when the matrices are transposed."""
        order = np.arange(self.width)
        return np.concatenate([order[index].reshape(axes).T.ravel() for index, axes in self._parts])

    def symmetric(self, rows: Floats) -> Floats:
        return (rows + rows.take(self.mirror, -1)) / 2 if self._matrices else rows

    def largest(self, rows: Floats) -> Floats:
        """The largest magnitude in each block."""
        if self.space.packed:
            return abs(rows)
        return np.maximum.reduceat(abs(rows), self._starts, axis=-1)

    def difference(self, a: Floats, b: Floats) -> Floats:
        gap = a - b
        if self._periodic:
            gap = gap - self._periods * np.rint(gap / np.where(self._periods, self._periods, 1))
        return gap

    def floors(self, data: Floats) -> Floats:
        """For each block, a size below which a result's entries are judged as if they were 0.

        `data` is `(points, ..., width)`. A scalar that keeps its sign is always judged by itself.
        """
        table = np.ascontiguousarray(data).reshape(len(data), math.prod(data.shape[1:]))
        out = np.empty((*data.shape[1:-1], len(self._starts)))
        _floors(self._bounds, table, out.reshape(-1, out.shape[-1]))
        return out

    def size(self, change: Floats, at: Floats, floors: Floats) -> Any:
        """The largest change in a block, relative to that block.

        `at` and `floors` have the last batch axes of `change`.
        """
        out = np.empty(change.shape[:-1])
        _size(self._bounds, change.ravel(), at.ravel(), floors.ravel(), out.reshape(-1))
        return out[()]


@functools.lru_cache(maxsize=256)
def rows_in(space: Space, trailing: tuple[tuple[int, ...], ...]) -> Rows:
    return Rows(space, trailing)


def rows_at(space: Space, sizes: Mapping[Dim, int]) -> Rows:
    return rows_in(space, tuple([tuple([sizes.get(d, d) for d in axes]) for axes in space.axes]))


@cache.kernel(types.void(types.int64[::1], _GIVEN, types.float64[:, ::1]))
def _floors(bounds: Any, data: Floats, out: Floats) -> None:
    count, entries = data.shape
    sizes, signs = np.zeros(entries), np.zeros(entries, np.int64)
    for first in range(0, count, 256):
        for j in range(entries):
            size, seen = 0.0, 0
            for i in range(first, min(first + 256, count)):
                size += abs(data[i, j])
                seen |= (data[i, j] <= 0) | 2 * (data[i, j] >= 0)
            sizes[j], signs[j] = sizes[j] + size / count, signs[j] | seen
    for row in range(len(out)):
        start, largest = row * bounds[-1], 0.0
        for j in range(start, start + bounds[-1]):
            largest = max(largest, sizes[j])
        for block in range(out.shape[1]):
            size, signed = 0.0, False
            for j in range(start + bounds[block], start + bounds[block + 1]):
                size, signed = max(size, sizes[j]), signed or signs[j] == 3
            out[row, block] = 1e-4 * (size or largest) if signed else 0.0


@cache.kernel(types.void(types.int64[::1], _FLAT, _FLAT, _FLAT, types.float64[::1]))
def _size(bounds: Any, change: Floats, at: Floats, floors: Floats, out: Floats) -> None:
    own, floor, width, blocks = 0, 0, bounds[-1], len(bounds) - 1
    for row in range(len(out)):
        worst, broken = 0.0, False
        for block in range(blocks):
            gap, scale = 0.0, floors[floor + block]
            for j in range(bounds[block], bounds[block + 1]):
                x, y = change[row * width + j], at[own + j]
                gap, scale = max(gap, abs(x)), max(scale, abs(y))
                broken |= np.isnan(x) | np.isnan(y)
            ratio = gap / (scale + 2.0**-1000)
            worst, broken = max(worst, ratio), broken | np.isnan(ratio)
        out[row] = np.nan if broken else worst
        own = own + width if own + width < len(at) else 0
        floor = floor + blocks if floor + blocks < len(floors) else 0
