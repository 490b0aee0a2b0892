"""Tensors with an axis over all the entries of a point, from contractions with unit tangents."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows

_DOUBLES = 2**19  # In the results of one contraction


def chunk(width: int) -> int:
    """How many contractions to take at once, if each gives this many numbers."""
    return max(1, _DOUBLES // max(width, 1))


class DenseTensor:
    """It is symmetric in its last two indices, and in those of each matrix: each is found once."""

    def __init__(self, rows: Rows, rank: int) -> None:
        self.rows, self.rank = rows, rank
        own = np.minimum(np.arange(rows.width), rows.mirror)
        self._entries, places = np.unique(own, return_inverse=True)
        count = len(self._entries)
        self._slots: Any = np.triu_indices(count) if rank == 3 else (np.arange(count),)
        if rank == 3:
            table = np.empty((count, count), np.intp)
            table[self._slots] = table.T[self._slots] = np.arange(len(self._slots[0]))
            places = table[places[:, None], places]
        self._places = places  # For each entry, the contraction that gives it
        self._units = functools.lru_cache(maxsize=1)(self._make_units)

    def _make_units(self, start: int, stop: int) -> list[Any]:
        rows, every = self.rows, np.arange(self.rows.width)
        picks = (self._entries[slot[start:stop], None] == every for slot in self._slots)
        return [rows.point(rows.symmetric(1.0 * pick)) for pick in picks]

    def build(self, contract: Callable[..., Any], batch: tuple[int, ...]) -> Floats:
        """`contract(unit, …)` broadcasts the units along a last batch axis."""
        rows, count = self.rows, len(self._slots[0])
        step = chunk(rows.width * max(1, math.prod(batch)))
        if step >= count:
            values = rows.flat(contract(*self._units(0, count)))
        else:
            values = np.empty((*batch, count, rows.width))
            for i in range(0, count, step):
                values[..., i : i + step, :] = rows.flat(contract(*self._units(i, i + step)))
        if self.rank == 2:
            return values if count == rows.width else values.take(self._places, -2)
        return values.mT.take(self._places, -1)


dense_tensor = functools.lru_cache(maxsize=8)(DenseTensor)


def orthonormal(rows: Rows, metric: Floats) -> Floats:
    """Orthonormal tangents, flattened, one to a row."""
    basis = _basis(rows)
    gram = basis @ metric @ basis.T
    known = np.isfinite(gram).all(axis=(-1, -2), keepdims=True)
    factor = np.linalg.cholesky(np.where(known, gram, np.eye(len(basis))))
    return np.where(known, np.linalg.solve(factor, basis), np.nan)


def _basis(rows: Rows) -> Floats:
    units, parts = rows.symmetric(np.eye(rows.width)), []
    first = np.arange(rows.width) <= rows.mirror
    for block, place in zip(rows.space.blocks, rows.places, strict=True):
        own = units[place][first[place]]
        parts.append(own[1:] - own[0] if block.simplex or block.centred else own)
    return np.concatenate(parts)
