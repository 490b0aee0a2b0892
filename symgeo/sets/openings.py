"""Where the search for a centroid or a centre begins, and on which face of the domain it runs."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import minimise
from symgeo.sets.frame import Frame
from symgeo.sets.objectives import Distance, Jensen, Objective, Sided, objective
from symgeo.sets.points import PointSet, spaced_picks
from symgeo.sets.products import Products
from symgeo.sets.weighing import weighted

_CANDIDATES, _STAGES, _SKETCH = 16, 200, 256
_REMOTE = 10.0  # A divergence beyond which a start is not trusted to be near the minimum


def _tidy(space: Space, p: Any) -> Any:
    """The point that p stands for: normalised, symmetric, centred and within its period."""
    parts = space.arrays(p, "p")
    values = list(parts[0]) if space.packed else parts
    for k, block in enumerate(space.blocks):
        x = values[k] / 2 + values[k].T / 2 if values[k].ndim == 2 else values[k]
        x = x / x.sum() if block.simplex else x - x.mean() if block.centred else x
        values[k] = np.array(x - block.period * np.rint(x / block.period) if block.period else x)
    return space.point([np.array(values)] if space.packed else values)


def sided_means(m: Any, P: PointSet, weights: Floats) -> list[Floats]:
    """The right and the left centroid, as far as they exist."""
    means = []
    for side in ("expectation", "natural"):
        with contextlib.suppress(DomainError, ConvergenceError):
            means.append(m._means(side)(P, weights[None])[0])
    return means


def _candidates(goal: Objective, frame: Frame, P: PointSet, weights: Floats) -> Floats:
    """The sided centroids, and some points of the set."""
    m = goal.m
    starts = sided_means(m, P, weights) if Products.exist(m.formulas) else [weights @ frame.data]
    if isinstance(goal, Sided) and len(starts) == 2:
        ends = map(frame.rows.point, starts)
        starts.append(frame.rows.flat(m.inductive_mean(*ends, errors="nan")))
    else:
        count = 3 if goal.name in ("fisher_rao", "kl", "jeffreys") else _CANDIDATES
        starts.extend(frame.data[np.unique(spaced_picks(weights, count))])
    return frame.interior(np.array(starts))


def _continued(goal: Objective, frame: Frame, weights: Floats, c: Floats) -> Floats:
    """A point where a Rényi divergence of order above 1 is finite, from those of lower orders."""
    reached, wanted = 1.0, goal.options["alpha"]
    order = wanted
    for _ in range(_STAGES):
        lower = objective(goal.m, goal.name, goal.left, {"alpha": order})
        if not np.isfinite(lower.values(frame, c, frame.data)).all():
            order = (reached + order) / 2
        elif order == wanted:
            break
        else:
            c = minimise(frame, weighted(lower, frame, weights, False), c, goal.name, 1e-3)[0]
            reached, order = order, wanted
        if order - reached < 1e-12:
            break
    return c


def _nearer(goal: Objective, frame: Frame, c: Floats, rank: Callable[[Floats], Any]) -> Floats:
    """Nelder and Mead's simplex, on the logarithm of the objective.

    Outside exponential families a divergence can grow like exp(exp(·)). That far from the minimum,
    the metric says nothing about where to go.
    """
    from scipy.optimize import minimize  # SciPy is slow to import.

    def height(x: Floats) -> float:
        return float(np.fmin(np.log1p(rank(goal.values(frame, x, frame.data))), 1e3))

    corners = c + np.eye(len(c) + 1, len(c), -1) * np.diag(frame.call("metric", c)) ** -0.5
    options = {"initial_simplex": corners, "xatol": np.inf, "fatol": 1e-3}
    return minimize(height, c, method="Nelder-Mead", options=options).x


def openings(
    goal: Objective, P: PointSet, weights: Floats, rank: Callable[[Floats, Floats], Any]
) -> tuple[Frame | None, Any]:
    """A frame, and starts in order of `rank(values, weights)`; or None and the result itself."""
    if all((x[-1] == x[0]).all() and (x == x[0]).all() for x in P.arrays):
        return None, _tidy(P.space, P[0])
    steep = goal.name == "renyi" and goal.options["alpha"] > 1
    if goal.exact or (steep and isinstance(goal, Jensen)):  # The result has the centroid's support.
        centroid = goal.m.centroid(
            P[:], weights if weights.strides[0] else None, "kl", "left" if goal.left else "right"
        )
        frame = Frame(goal.m, P, goal.alpha, centroid)
        starts = frame.interior(frame.rows.flat(centroid)[None])
        if not len(starts) or frame.empty.all():  # No other point is within reach of all.
            return None, centroid
    else:
        frame = Frame(goal.m, P, goal.alpha)
        if isinstance(goal, Distance) and goal.alpha == 0 and len(P) > 4 * _SKETCH:
            # A distance is never infinite, so a part of the set tells where to start.
            some = P.subset(spaced_picks(weights, _SKETCH))
            own, starts = openings(goal, some, np.full(len(some), 1 / len(some)), rank)
            if own is not None:
                return frame, starts
        starts = _candidates(goal, frame, P, weights)
    if steep and len(starts):
        starts[0] = _continued(goal, frame, weights, starts[0])
    ranks = np.array([rank(goal.values(frame, c, frame.data), weights) for c in starts])
    best = [k for k in np.argsort(ranks) if np.isfinite(ranks[k])]
    if not best and np.isnan(ranks).any():
        raise ConvergenceError(f"{goal.m.name}.{goal.name} could not be computed over P", [()])
    if not best:
        raise DomainError(
            f"this centre does not exist: {goal.name} is infinite from every candidate to some "
            "point of P, as it is when the points leave different bins empty"
        )
    if type(goal) is Objective and goal.m._scalars and ranks[best[0]] > _REMOTE:
        starts[best[0]] = _nearer(goal, frame, starts[best[0]], lambda x: rank(x, weights))
    return frame, starts[best]
