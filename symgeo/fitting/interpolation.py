"""A costly smooth function at very many places, from polynomials through a few thousand of them."""

from collections.abc import Callable

import numpy as np
from numba import types
from numpy.polynomial import chebyshev

from symgeo.native import cache
from symgeo.runtime.tiers import Floats

MANY = 20_000  # Places from which a table repays itself
_DEGREE, _MOST_CELLS, _PLACES_IN_A_CELL = 8, 2048, 200
_TOLERANCE = 1e-12
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_VECTOR = types.float64[::1]


def interpolated(
    function: Callable[[Floats], Floats], x: Floats, low: float, high: float
) -> Floats:
    """`function(x)`. It is called where x is outside the range, or in a cell that is not smooth."""
    cells = min(x.size // _PLACES_IN_A_CELL, _MOST_CELLS)
    places = low + (high - low) / cells * (np.arange(cells) + (1 + _NODES[:, None]) / 2)
    values = function(places.ravel()).reshape(places.shape)
    series = np.linalg.solve(chebyshev.chebvander(_NODES, _DEGREE), values)
    scales = abs(values).min(axis=0) + np.ptp(values, axis=0)
    series[:, ~(abs(series[-2:]).sum(axis=0) <= _TOLERANCE * scales)] = np.nan
    flat, out = np.array(x, dtype=float).ravel(), np.empty(x.size)
    _evaluate(np.ascontiguousarray(series.T), low, cells / (high - low), flat, out)
    (rest,) = np.isnan(out).nonzero()
    out[rest] = function(flat[rest])
    return out.reshape(x.shape)


@cache.kernel(types.void(types.float64[:, ::1], types.float64, types.float64, _VECTOR, _VECTOR))
def _evaluate(series: Floats, low: float, density: float, x: Floats, out: Floats) -> None:
    """By Clenshaw's recurrence."""
    for i in range(len(x)):
        place = (x[i] - low) * density
        if not 0 <= place < len(series):
            out[i] = np.nan
            continue
        cell = np.uint64(place)
        t, first, second = 2 * (place - cell) - 1, 0.0, 0.0
        for k in range(_DEGREE, 0, -1):
            first, second = series[cell, k] - second + 2 * t * first, first
        out[i] = series[cell, 0] - second + t * first
