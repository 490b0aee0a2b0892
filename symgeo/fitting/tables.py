"""The distribution function of a density on the line, as panels of Gauss quadrature."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.polynomial import legendre

from symgeo.errors import ConvergenceError
from symgeo.fitting.interpolation import MANY, interpolated
from symgeo.runtime.tiers import Floats

_POINTS, _WEIGHTS = legendre.leggauss(12)
_LEVELS, _MOST_PANELS = 40, 50_000
_RARE = 0.002  # The mass of a tail that is not worth interpolating


class Table:
    """Masses are summed from each end, so that both tails keep their relative accuracy."""

    def __init__(
        self, log_density: Callable[[Floats], Floats], marks: Sequence[tuple[float, float]]
    ) -> None:
        self.log_density = log_density
        steps = np.sinh(np.concatenate([np.arange(0, 12, 0.5), np.arange(12, 690, 2.0)]))
        with np.errstate(over="ignore"):
            around = [place + sign * width * steps for place, width in marks for sign in (-1, 1)]
        edges = np.unique(np.concatenate(around))
        edges = edges[np.abs(edges) < 1e300]
        live = np.flatnonzero(self.log_density(edges) > -740)
        edges = edges[max(live[0] - 1, 0) : live[-1] + 2] if len(live) else edges
        self.edges, masses = self._refined(edges)
        self.below = np.concatenate([[0], np.cumsum(masses)])
        self.above = np.concatenate([np.cumsum(masses[::-1])[::-1], [0]])
        if not abs(self.below[-1] - 1) < 1e-8:
            raise ConvergenceError(f"the density's quadrature found the mass {self.below[-1]}")

    def _mass(self, low: Floats, high: Floats) -> Floats:
        half = (high - low) / 2
        logs = self.log_density(low[..., None] + half[..., None] * (1 + _POINTS))
        return half * (np.exp(logs) @ _WEIGHTS)

    def _refined(self, edges: Floats) -> tuple[Floats, Floats]:
        low, high, kept = edges[:-1], edges[1:], [edges]
        for _ in range(_LEVELS):
            middle = (low + high) / 2
            whole, halves = (
                self._mass(low, high),
                self._mass(low, middle) + self._mass(middle, high),
            )
            split = np.abs(whole - halves) > 1e-12 * halves + 1e-290
            if not 0 < split.sum() < _MOST_PANELS:
                break
            kept.append(middle[split])
            low, high = np.append(low[split], middle[split]), np.append(middle[split], high[split])
        edges = np.unique(np.concatenate(kept))
        return edges, self._mass(edges[:-1], edges[1:])

    def tail(self, z: Floats, upper: bool) -> Floats:
        """The mass above z, or below it."""
        if np.size(z) < MANY:
            return self._tail(z, upper)
        low, high = self._quantile(np.array([_RARE, 1 - _RARE]), False)
        return interpolated(lambda x: self._tail(x, upper), z, low, high)

    def _tail(self, z: Floats, upper: bool) -> Floats:
        z = np.clip(z, self.edges[0], self.edges[-1])
        k = np.clip(np.searchsorted(self.edges, z) - 1, 0, len(self.edges) - 2)
        if upper:
            return np.minimum(self.above[k + 1] + self._mass(z, self.edges[k + 1]), 1)
        return np.minimum(self.below[k] + self._mass(self.edges[k], z), 1)

    def _invert(self, mass: Floats, upper: bool) -> Floats:
        """Newton's method inside the panel, with bisection where a step leaves the bracket."""
        sign, sums = (-1, self.above) if upper else (1, self.below)
        k = np.clip(np.searchsorted(sign * sums, sign * mass) - 1, 0, len(self.edges) - 2)
        low, high = self.edges[k], self.edges[k + 1]
        z, rows = (low + high) / 2, np.arange(len(mass))
        for _ in range(100 if len(mass) else 0):
            here = z[rows]
            excess = sign * (self._tail(here, upper) - mass[rows])
            low[rows] = np.where(excess < 0, here, low[rows])
            high[rows] = np.where(excess > 0, here, high[rows])
            with np.errstate(all="ignore"):
                new = here - excess / np.exp(self.log_density(here))
            inside = (new >= low[rows]) & (new <= high[rows])
            z[rows] = np.where(inside, new, (low[rows] + high[rows]) / 2)
            rows = rows[(z[rows] != here) & ~(inside & (np.abs(excess) < 1e-9 * mass[rows]))]
            if not len(rows):
                break
        return z

    def quantile(self, mass: Floats, upper: bool) -> Floats:
        """The inverse of `tail`."""
        if mass.size < MANY:
            return self._quantile(mass, upper)
        return interpolated(lambda x: self._quantile(x, upper), mass, _RARE / 4, 1 - _RARE / 4)

    def _quantile(self, mass: Floats, upper: bool) -> Floats:
        """From whichever end is nearer."""
        z, far = np.empty_like(mass), mass > 0.5
        z[far], z[~far] = self._invert(1 - mass[far], not upper), self._invert(mass[~far], upper)
        return z
