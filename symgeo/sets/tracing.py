"""Boundaries of sets that are star-shaped about a point, found along rays from it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

# ray(t, rows) gives the points at the times t >= 0 on those rays, and NaN outside the domain.
Ray = Callable[[Floats, Any], Any]
_GROWTH, _EXPANSIONS, _BISECTIONS = 4.0, 40, 200
_TOLERANCE = 2.0**-40


def crossings(excess: Callable[[Floats, Any], Floats], first: Floats) -> Floats:
    """For each ray, the t at which `excess(t, rows)`, negative at 0, reaches 0.

    The search starts at `first`. A ray that ends or turns NaN before it crosses gets NaN.
    """
    count = len(first)
    low, high, crossed = np.zeros(count), np.full(count, np.inf), np.zeros(count, dtype=bool)
    rows, t = np.arange(count), first
    for step in range(_EXPANSIONS + _BISECTIONS):
        value = excess(t, rows)
        inside = value < 0
        low[rows[inside]], high[rows[~inside]] = t[inside], t[~inside]
        crossed[rows[~inside]] = value[~inside] >= 0
        unbounded = np.isinf(high)
        wide = high - low > _TOLERANCE * high
        rows = np.flatnonzero(np.where(unbounded, step < _EXPANSIONS, wide))
        if not len(rows):
            break
        t = np.where(unbounded, _GROWTH * low, (low + high) / 2)[rows]
    return np.where(crossed, (low + high) / 2, np.nan)


def cell_boundary(
    measure: Callable[..., Any], ray: Ray, first: Floats, site: Any, others: PointSet
) -> Any:
    """Where rays from `site` leave its Voronoi cell; NaN for those that never do.

    `measure(x, site, errors=...)` broadcasts. With one other site, this traces their bisector.
    """

    def excess(t: Floats, rows: Any) -> Floats:
        x = ray(t, rows)
        rivals = measure(x, others[:, None], errors="nan").min(axis=0)
        own = measure(x, site, errors="nan")
        with np.errstate(invalid="ignore"):
            gap = own - rivals
        # Far out, the two values agree to their own rounding, and their order means nothing.
        return np.where(own > 2.0**24 * apart, np.nan, gap)

    values = measure(others[:], site, errors="nan")
    apart = values[np.isfinite(values)].max(initial=0) or np.inf
    return ray(crossings(excess, first), np.arange(len(first)))
