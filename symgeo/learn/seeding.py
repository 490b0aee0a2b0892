"""First centers, chosen among the points."""

import math

import numpy as np

from symgeo.learn.lloyd import Lloyd
from symgeo.runtime.tiers import Floats
from symgeo.sets.frame import rows_of


def _values(lloyd: Lloyd, picks: list[int]) -> Floats:
    """The measure from each point to each pick, with finite stand-ins for infinite values."""
    values, P = lloyd.pairwise(lloyd.data[picks]), lloyd.P
    if np.isinf(values.max()):
        i, j = np.nonzero(np.isinf(values))
        step = max(1, 2**18 // rows_of(P).width)
        for first in range(0, len(i), step):
            a, b = i[first : first + step], j[first : first + step]
            values[a, b] = lloyd.geometry.nudged(P, P[a], P[np.array(picks)[b]])
        np.minimum(values, 2.0**400, out=values)
    return values


def _draw(masses: Floats, count: int, rng: np.random.RandomState) -> list[int]:
    running = np.cumsum(masses)
    places = np.searchsorted(running, rng.uniform(size=count) * running[-1], side="right")
    return places.clip(max=len(masses) - 1).tolist()


def plus_plus(lloyd: Lloyd, count: int, rng: np.random.RandomState) -> Floats:
    """Greedy k-means++: the best of 2 + log k points, drawn in proportion to their cost."""
    picks, power = _draw(lloyd.weights, 1, rng), lloyd.geometry.power
    costs = _values(lloyd, picks)[:, 0] ** power
    while len(picks) < count:
        tries = _draw(lloyd.weights * costs, 2 + int(math.log(count)), rng)
        reached = np.minimum(_values(lloyd, tries) ** power, costs[:, None])
        best = np.einsum("i,ij->j", lloyd.weights, reached).argmin()
        picks.append(tries[best])
        costs = reached[:, best]
    return lloyd.data[picks]


def farthest(lloyd: Lloyd, count: int, rng: np.random.RandomState) -> Floats:
    """Farthest-first traversal. For a metric, its radius is at most twice the least possible."""
    picks, values = _draw(lloyd.weights, 1, rng), np.full(len(lloyd.P), np.inf)
    while len(picks) < count:
        values = np.minimum(values, _values(lloyd, picks[-1:])[:, 0])
        picks.append(int(values.argmax()))
    return lloyd.data[picks]


def random(lloyd: Lloyd, count: int, rng: np.random.RandomState) -> Floats:
    shares = lloyd.weights / lloyd.weights.sum()
    return lloyd.data[rng.choice(len(shares), count, replace=False, p=shares)]


SEEDINGS = {"k-means++": plus_plus, "farthest": farthest, "random": random}
