"""The distance in a family with one parameter: ∫ √g, by adaptive Gauss quadrature in the chart."""

import numpy as np
from numpy.polynomial import legendre

from symgeo.runtime import threads
from symgeo.runtime.tiers import Floats
from symgeo.solvers.equations import Equations

_POINTS, _WEIGHTS = legendre.leggauss(8)
_TOLERANCE, _LEVELS, _PANELS = 2e-13, 50, 200
_FAR = 64.0  # Stands for the infinite coordinate of a closed boundary.


def _panels(
    equations: Equations, start: Floats, chord: Floats, low: Floats, high: Floats
) -> Floats:
    """The length between the shares `low` and `high` of each chord."""
    half = (high - low)[:, None] / 2
    s = low[:, None] + half * (1 + _POINTS)
    weights = half * _WEIGHTS
    if equations.layout.blocks[0].closed:  # This removes a 1/√x singularity at either end.
        s, weights = s * s * (3 - 2 * s), weights * 6 * s * (1 - s)
    x = start[:, None] + s * chord[:, None]
    density = equations.speed(x.ravel(), np.ones(x.size)).reshape(x.shape)
    return (density * weights).sum(axis=1) * np.abs(chord)


def line_length(equations: Equations, start: Floats, chord: Floats) -> Floats:
    """The length of each chord, or NaN."""
    count = len(start)
    rows, low, high = np.arange(count), np.zeros(count), np.ones(count)
    whole, total = _panels(equations, start, chord, low, high), np.zeros(count)
    for _ in range(_LEVELS):
        threads.check_interrupt()
        middle = (low + high) / 2
        rows, low, high = np.tile(rows, 2), np.append(low, middle), np.append(middle, high)
        halves = _panels(equations, start[rows], chord[rows], low, high)
        estimate = total + np.bincount(rows, halves, count)
        error = np.tile(np.abs(halves.reshape(2, -1).sum(axis=0) - whole), 2)
        split = error > _TOLERANCE * estimate[rows]
        total += np.bincount(rows[~split], halves[~split], count)
        total[np.bincount(rows[split], minlength=count) > _PANELS] = np.nan
        split &= np.isfinite(total[rows])
        rows, low, high, whole = rows[split], low[split], high[split], halves[split]
        if not len(rows):
            break
    total[rows] = np.nan
    return np.where(np.isfinite(total), total, np.nan)


def boundary_length(equations: Equations, start: Floats, end: Floats) -> Floats:
    """As `line_length`, where a coordinate is infinite: the tail that is cut must be negligible."""
    ends = np.concatenate([start, end], axis=1)
    cut = np.isinf(ends)
    finite = np.where(cut, 0, ends).sum(axis=1, keepdims=True)
    outward = np.sign(ends)
    ends = np.where(cut, outward * (_FAR + np.maximum(outward * finite, 0)), ends)
    length = line_length(equations, ends[:, 0], ends[:, 1] - ends[:, 0])
    edge, inner = (
        equations.speed(x.ravel(), np.ones(x.size)).reshape(-1, 2) for x in (ends, ends - outward)
    )
    tail = np.where(cut, edge / np.log(np.maximum(inner / edge, 1)), 0).sum(axis=1)
    return np.where(tail <= 1e-10 * length, length, np.nan)
