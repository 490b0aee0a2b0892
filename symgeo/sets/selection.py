"""The k smallest entries of each row, kept in a heap as tiles of the row go by."""

import numpy as np
from numba import types
from numpy.typing import NDArray

from symgeo.native import cache
from symgeo.runtime.tiers import Floats

Indices = NDArray[np.int64]
_VALUES, _INDICES = types.Array(types.float64, 2, "C"), types.Array(types.int64, 2, "C")
UNSET = 2**62  # An index that loses every tie


def empty(rows: int, k: int) -> tuple[Floats, Indices]:
    """The values and indices that `keep` starts from."""
    values, indices = np.empty((rows, k)), np.empty((rows, k), np.int64)
    values.fill(np.inf)
    indices.fill(UNSET)
    return values, indices


@cache.jitable
def _sink(values: Floats, indices: Indices, size: int, value: float, index: int) -> None:
    """Put an entry in the place of the heap's largest. Of equal values the later is larger."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and (
            values[child + 1] > values[child]
            or (values[child + 1] == values[child] and indices[child + 1] > indices[child])
        ):
            child += 1
        if values[child] < value or (values[child] == value and indices[child] <= index):
            break
        values[place], indices[place] = values[child], indices[child]
        place = child
    values[place], indices[place] = value, index


@cache.jitable
def _keep_least(tile: Floats, first: int, values: Floats, indices: Indices) -> None:
    """k = 1, with no branch to mispredict."""
    for i in range(len(tile)):
        least, place, broken = tile[i, 0], 0, False
        for j in range(tile.shape[1]):
            value = tile[i, j]
            broken |= np.isnan(value)
            place = j if value < least else place
            least = value if value < least else least
        if broken:
            values[i, 0], indices[i, 0] = np.nan, -1
        elif least < values[i, 0] or indices[i, 0] == UNSET:
            values[i, 0], indices[i, 0] = least, first + place


@cache.kernel(types.void(_VALUES, types.int64, _VALUES, _INDICES, types.boolean))
def keep(tile: Floats, first: int, values: Floats, indices: Indices, last: bool) -> None:
    """Offer each row the columns from `first` on, and sort it after the `last` tile.

    A row that meets NaN ends as (NaN, −1).
    """
    k = values.shape[1]
    if k == 1:
        _keep_least(tile, first, values, indices)
        return
    for i in range(len(tile)):
        row, best, where = tile[i], values[i], indices[i]
        if where[0] < 0:
            continue
        limit, unfilled = best[0], where[0] == UNSET
        for j in range(len(row)):
            if row[j] >= limit and not unfilled:
                continue
            if np.isnan(row[j]):
                best[:], where[:] = np.nan, -1
                break
            _sink(best, where, k, row[j], first + j)
            limit, unfilled = best[0], where[0] == UNSET
        if last and where[0] >= 0:
            for size in range(k - 1, 0, -1):
                value, index = best[size], where[size]
                best[size], where[size] = best[0], where[0]
                _sink(best, where, size, value, index)
