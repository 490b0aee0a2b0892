"""The centre that minimises the largest of several values, by sequential quadratic programming.

Each step is the weighted mean of the pulls, with the weights that solve the model's dual. For a
Bregman divergence the model's Hessian is exact, and the method is Newton's.
"""

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import NOISE, PROMISED, TOLERANCE
from symgeo.sets.frame import Frame
from symgeo.sets.objectives import Objective

_ITERATIONS, _PATIENCE, _HALVINGS, _RECENT = 1000, 12, 70, 4
_ADDED = 8  # The fewest points that join the working set in a round


def simplex_weights(gram: Floats, values: Floats, start: Floats) -> Floats:
    """The weights that maximise ⟨values, w⟩ − ½ wᵀ gram w, by an active-set method.

    A slight pull towards `start` makes the maximum unique, and vanishes as the weights settle.
    """
    unit = gram.diagonal().max() or 1.0
    ridge = 1e-11 * np.maximum(gram.diagonal() / unit, 1e-100)
    gram, values = gram / unit + np.diag(ridge), (values - values.max()) / unit + ridge * start
    w, free = start.copy(), start > 0
    for _ in range(10 * len(w) + 10):
        index = np.flatnonzero(free)
        system = np.ones((len(index) + 1,) * 2)
        system[:-1, :-1], system[-1, -1] = gram[np.ix_(index, index)], 0
        *target, level = np.linalg.solve(system, np.append(values[index], 1))
        change = target - w[index]
        if min(target) < 0:
            room = np.where(np.less(target, 0), w[index] / np.maximum(-change, 1e-300), np.inf)
            w[index] = np.maximum(w[index] + room.min() * change, 0)
            w[index[room.argmin()]], free[index[room.argmin()]] = 0, False
            continue
        w[index] = target
        gains = np.where(free, 0, values - gram @ w - level)
        if gains.max() <= 1e-15 * (gram.diagonal() @ w):
            break
        free[gains.argmax()] = True
    return w


def _search(
    goal: Objective, frame: Frame, x: Floats, c: Floats, step: Floats, limit: float, gain: float
) -> tuple[Floats, ...] | None:
    """Backtrack until the largest value is below `limit`: the step, the point, values and pulls.

    Far from a Bregman centre, the straight line in either of θ and η may be the one that leads on.
    """
    for halving in range(_HALVINGS):
        for dual in (False, True)[: 1 + goal.exact]:
            new = frame.move(c, step / 2**halving, dual=dual)
            values, pulls = goal.both(frame, new, x)
            if values.max() <= limit - 1e-4 * gain / 2**halving and np.isfinite(pulls).all():
                return step / 2**halving, new, values, pulls
    return None


def _solve(
    goal: Objective, frame: Frame, x: Floats, c: Floats, weights: Floats
) -> tuple[Floats, Floats] | None:
    """The centre for the points `x`, and their weights in it."""
    values, pulls = goal.both(frame, c, x)
    recent, curvature, best, idle = [values.max()], 1.0, (np.inf, c, weights), 0
    for _ in range(_ITERATIONS if np.isfinite(pulls).all() else 0):
        gram = frame.gram(c, pulls)
        weights = simplex_weights(gram / curvature, values, weights)
        step = frame.resolved(c, weights @ pulls / curvature)
        size = frame.size(c, step) * max(1, curvature)
        if size <= TOLERANCE:
            return frame.move(c, step), weights
        idle = 0 if size < 0.9 * best[0] else idle + 1
        best = min(best, (size, c, weights), key=lambda entry: entry[0])
        if idle > _PATIENCE and best[0] <= PROMISED:
            break
        # A full step can raise the largest value a little on its way (the Maratos effect).
        limit = max(recent[-_RECENT:]) * (1 + NOISE)
        gain = values.max() - weights @ values + weights @ gram @ weights / curvature
        found = _search(goal, frame, x, c, step, limit, float(gain))
        if found is None:
            break
        taken, new, reached, ahead = found
        if not goal.exact and size > PROMISED:  # Barzilai and Borwein's estimate
            moved = frame.carry(c, new, np.array([taken, weights @ pulls]))
            moved[1] -= weights @ ahead
            secant = frame.gram(new, moved)
            if secant[0, 1] > 0:
                curvature = np.clip(secant[0, 1] / secant[0, 0], curvature / 4, curvature * 16)
        c, values, pulls = new, reached, ahead
        recent.append(values.max())
    return best[1:] if best[0] <= PROMISED else None


def minimax(goal: Objective, frame: Frame, c: Floats, label: str) -> Floats:
    """Solve for a working set, and add the points that its ball leaves out, until none is."""
    chosen, weights, dropping = np.empty(0, dtype=np.intp), np.empty(0), 20
    while True:
        values = goal.values(frame, c, frame.data)
        if np.isnan(values).any():
            break
        outside = np.flatnonzero(values > values[chosen].max(initial=-1) * (1 + 1e-12))
        if not len(outside):
            return c
        if dropping:  # After some rounds the set only grows, so that the search ends.
            chosen, weights, dropping = chosen[weights > 0], weights[weights > 0], dropping - 1
        # Copies of a point have equal values, and would crowd the others out.
        farthest = np.unique(values[outside], return_index=True)[1][::-1]
        added = outside[farthest[: max(_ADDED, len(chosen))]]
        weights = np.append(weights, np.zeros(len(added)))
        weights[0] += not weights.any()
        chosen = np.append(chosen, added)
        found = _solve(goal, frame, frame.data[chosen], c, weights)
        if found is None:
            break
        c, weights = found
    raise ConvergenceError(f"{label}: no centre was found to within {PROMISED:g}", [()])
