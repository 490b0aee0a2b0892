"""Limited-memory BFGS on a manifold: its steps and changes of gradient travel with the point."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.runtime.tiers import Floats

Evaluate = Callable[[Floats], tuple[float, Floats]]  # c ↦ the value and the pull
TOLERANCE, PROMISED = 2e-11, 1e-9  # What is aimed at, and what is enough once rounding prevails
NOISE = 3e-10  # How wrong, relatively, a value may be
_MEMORY, _ITERATIONS, _PATIENCE, _HALVINGS = 5, 1000, 8, 70
_SAME = 1e-3  # A squared distance from a minimum, over its value, that is surely in its basin
_ASTRAY = 1e8  # A point that has grown this much is on its way to an infimum at infinity.


class Geometry(Protocol):
    def move(self, c: Any, v: Floats) -> Any: ...
    def carry(self, c: Any, new: Any, vs: Floats) -> Floats: ...
    def gram(self, c: Any, vs: Floats) -> Floats: ...
    def size(self, c: Any, v: Floats) -> float: ...
    def resolved(self, c: Any, v: Floats) -> Floats: ...


def _direction(gram: Floats) -> Floats:
    """The two-loop recursion (Nocedal, 1980), as coefficients on [pull, s₁, y₁, s₂, y₂, …].

    The newest pair comes first. One without positive curvature is passed over.
    """
    pairs = [k for k in range(1, len(gram), 2) if gram[k, k + 1] > 0 and gram[k + 1, k + 1] > 0]
    mix, shares = np.eye(len(gram))[0], []
    for k in pairs:
        shares.append(gram[k] @ mix / gram[k, k + 1])
        mix[k + 1] -= shares[-1]
    if pairs:
        mix *= gram[pairs[0], pairs[0] + 1] / gram[pairs[0] + 1, pairs[0] + 1]
    for k, share in zip(reversed(pairs), reversed(shares), strict=True):
        mix[k] += share - gram[k + 1] @ mix / gram[k, k + 1]
    return mix


def _search(
    geometry: Geometry, evaluate: Evaluate, c: Any, value: float, step: Floats, slope: float
) -> tuple[Any, float, Floats, Floats] | None:
    """Backtrack until the value falls, as far as its accuracy shows."""
    for _ in range(_HALVINGS):
        new = geometry.move(c, step)
        if np.isfinite(new).all():
            reached, pull = evaluate(new)
            if reached <= value - 1e-4 * slope + NOISE * abs(value) and np.isfinite(pull).all():
                return new, reached, pull, step
        if geometry.size(c, step) < 1e-16:
            break
        step, slope = step / 3, slope / 3
    return None


def minimise(
    geometry: Geometry, evaluate: Evaluate, c: Any, label: str, tolerance: float = TOLERANCE,
    known: Sequence[tuple[Any, float]] = (),
) -> tuple[Any, float]:  # fmt: skip
    """The local minimum downhill from c, and its value. It may be one of those `known`."""
    value, pull = evaluate(c)
    history, reach = np.empty((0, len(pull))), 1.0
    best, idle, horizon = (np.inf, c, value), 0, _ASTRAY * max(np.abs(c).max(), 1)
    for _ in range(_ITERATIONS if np.isfinite(pull).all() else 0):
        for minimum, least in known:
            gap = geometry.gram(c, np.array([c - minimum]))[0, 0]
            if gap <= _SAME * min(least, 1) and least <= value:
                return minimum, least
        vectors = np.vstack([geometry.resolved(c, pull), history])
        if not vectors[0].any():
            return c, value
        gram = geometry.gram(c, vectors)
        mix = _direction(gram)
        if len(gram) > 1 and gram[1, 2] <= 0 and value < best[2] + NOISE * abs(value):
            reach *= 2  # Where the objective is not convex, only longer steps make headway.
            mix *= reach
        else:
            reach = 1.0
        step = mix @ vectors
        # One small step may be luck, so the pull must be small too, unless the curvature is high.
        size = max(geometry.size(c, step), geometry.size(c, vectors[0]) / 1000)
        if size <= tolerance and (len(history) or size < 1e-15):
            return geometry.move(c, step), value
        idle = 0 if size < 0.9 * best[0] else idle + 1
        best = min(best, (size, c, value), key=lambda entry: entry[0])
        if (idle > _PATIENCE and best[0] <= PROMISED) or np.abs(c).max() > horizon:
            break
        # The value is about half a squared distance, so a step far beyond that is a bad guess.
        longest = 8 + 4 * np.sqrt(abs(value))
        share = longest / max(np.sqrt(abs(mix @ gram @ mix)), longest)
        found = _search(geometry, evaluate, c, value, share * step, share * max(mix @ gram[0], 0))
        if found is None and not len(history):
            break
        if found is None:
            history = history[:0]
            continue
        new, value, pull, step = found
        history = geometry.carry(c, new, np.vstack([step, vectors[: 2 * _MEMORY - 1]]))
        history[1] -= geometry.resolved(new, pull)
        history, c = history if np.isfinite(history).all() else history[:0], new
    if best[0] <= PROMISED:
        return best[1], best[2]
    raise ConvergenceError(
        f"{label}: no minimum was found to within {PROMISED:g}; it may lie on the boundary", [()]
    )


def least_minimum(geometry: Geometry, evaluate: Evaluate, starts: Floats, label: str) -> Any:
    """The least of the minima from several starts, unless it is above a start that led to none."""
    found: list[tuple[Any, float]] = []
    failures = []
    for start in starts:
        try:
            found.append(minimise(geometry, evaluate, start, label, known=found))
        except ConvergenceError as error:
            failures.append((evaluate(start)[0], error))
    c, value = min(found, key=lambda pair: pair[1], default=(None, np.inf))
    for begun, failure in failures:
        if not found or begun < value - NOISE * abs(value):
            raise failure
    return c
