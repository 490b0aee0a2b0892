"""Points and tangents as flat rows, and when two of them count as the same."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats


class Rows:
    """Converts between the points of a space, at given shapes, and arrays `(..., width)`."""

    def __init__(self, space: Space, trailing: Sequence[tuple[int, ...]]) -> None:
        self.space, self._trailing = space, list(trailing)
        self._cuts = np.cumsum([0, *map(math.prod, trailing)])
        self.width = int(self._cuts[-1])
        self._starts = np.arange(self.width) if space.packed else self._cuts[:-1]
        self._lengths = np.diff([*self._starts, self.width])
        self._periods = self.entrywise([block.period or 0.0 for block in space.blocks])

    def entrywise(self, by_block: Any) -> Any:
        return np.repeat(by_block, self._lengths, axis=-1)

    def flat(self, point: Any) -> Floats:
        arrays = self.space.arrays(point, "point")
        parts = [
            array.reshape(*array.shape[: array.ndim - len(axes)], math.prod(axes))
            for array, axes in zip(arrays, self._trailing, strict=True)
        ]
        if len(parts) == 1:
            return parts[0].astype(float, copy=False)
        batch = np.broadcast_shapes(*(part.shape[:-1] for part in parts))
        parts = [np.broadcast_to(part, batch + part.shape[-1:]) for part in parts]
        return np.concatenate(parts, axis=-1, dtype=float)

    def point(self, rows: Floats) -> Any:
        parts = zip(self._cuts, self._cuts[1:], self._trailing, strict=False)
        return self.space.point(
            [rows[..., a:b].reshape(rows.shape[:-1] + axes) for a, b, axes in parts]
        )

    def largest(self, rows: Floats) -> Floats:
        """The largest magnitude in each block."""
        return np.maximum.reduceat(abs(rows), self._starts, axis=-1)

    def difference(self, a: Floats, b: Floats) -> Floats:
        gap = a - b
        if self._periods.any():
            gap = gap - self._periods * np.rint(gap / np.where(self._periods, self._periods, 1))
        return gap

    def floors(self, data: Floats) -> Floats:
        """For each block, a size below which a result's entries are judged as if they were 0.

        `data` is `(points, ..., width)`. A scalar that keeps its sign is always judged by itself.
        """
        signed = (data.min(axis=0) <= 0) & (data.max(axis=0) >= 0)
        sizes = self.largest(abs(data).mean(axis=0))
        sizes = np.where(sizes > 0, sizes, sizes.max(axis=-1, keepdims=True))
        return 1e-4 * sizes * (self.largest(signed * 1.0) > 0)

    def size(self, change: Floats, at: Floats, floors: Floats) -> Any:
        """The largest change in a block, relative to that block."""
        scale = np.maximum(self.largest(at), floors) + 2.0**-1000
        with np.errstate(over="ignore", invalid="ignore"):
            return (self.largest(change) / scale).max(axis=-1)
