"""Boundaries of sets that are star-shaped about a point, found along rays from it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

# ray(t, rows) gives the points at the times t >= 0 on those rays, and NaN outside the domain.
Ray = Callable[[Floats, Any], Any]
_GROWTH, _EXPANSIONS, _REFINEMENTS = 4.0, 40, 400
_TOLERANCE = 2.0**-40


def crossings(excess: Callable[[Floats, Any], Floats], first: Floats) -> Floats:
    """For each ray, the t at which `excess(t, rows)`, negative at 0, reaches 0.

    The search starts at `first`. A ray that ends or turns NaN before it crosses gets NaN.
    """
    found, rows, t = np.full(len(first), np.nan), np.arange(len(first)), first
    # For each ray that is left: its bracket, the excess at both ends, and which end moved last
    low, high, below, above, moved = np.array([[0, np.inf, np.nan, np.nan, 0]]).T + 0 * first
    for step in range(_EXPANSIONS + _REFINEMENTS):
        value = excess(t, rows)
        inside = value < 0
        # Anderson and Björck's false position: an end that stays twice counts for less.
        with np.errstate(all="ignore"):
            share = 1 - value / np.where(inside, below, above)
            share = np.where(moved == 1 + inside, np.where(share > 0, share, 0.5), 1)
            low, high, moved = np.where(inside, t, low), np.where(inside, high, t), 1.0 + inside
            below = np.where(inside, value, share * below)
            above = np.where(inside, share * above, value)
            guess, margin = low + (high - low) * (below / (below - above)), _TOLERANCE / 4 * high
            guess = np.minimum(np.maximum(guess, low + margin), high - margin)
        usable = np.isfinite(below - above) & (step < 12 or step % 2 == 1)
        t = np.where(high == np.inf, _GROWTH * low, np.where(usable, guess, (low + high) / 2))
        over = np.where(high == np.inf, step >= _EXPANSIONS, high - low <= _TOLERANCE * high)
        if over.any():
            found[rows[over]] = np.where(above[over] >= 0, t[over], np.nan)
            state: Any
            rows, state = rows[~over], (t, low, high, below, above, moved)
            t, low, high, below, above, moved = (x[~over] for x in state)
        if not len(rows):
            break
    return found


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
