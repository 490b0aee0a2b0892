"""What a centroid minimises, as a function from the centre to the mean value and the mean pull."""

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import NOISE, PROMISED, Evaluate
from symgeo.sets.frame import Frame
from symgeo.sets.objectives import Objective


def weighted(goal: Objective, frame: Frame, weights: Floats, saturating: bool) -> Evaluate:
    """If `saturating`, the value is −log Σ w e^(−B), which Hellinger needs."""

    def evaluate(c: Floats) -> tuple[float, Floats]:
        given = goal, frame, weights, saturating, c
        return _in_one_pass(*given) or _point_by_point(*given)

    return evaluate


def _in_one_pass(
    goal: Objective, frame: Frame, weights: Floats, saturating: bool, c: Floats
) -> tuple[float, Floats] | None:
    """None if the measure has no closed form, or if its rounding would mislead the search."""
    if goal.gradients is None:
        return None
    P, alpha = frame.points, goal.options.get("alpha", 0.5)
    centre = P.space.arrays(frame.rows.point(c), "c")
    found, errors = goal.gradients.mean(saturating)(P.arrays, weights, P.sizes, *centre, alpha)
    if not (np.isfinite(found).all() and errors[0] <= NOISE * found[0]):
        return None
    pull, doubt = (goal.scale * np.where(frame.empty, 0, x[1:]) for x in (found, errors))
    sure = frame.size(c, doubt) <= max(PROMISED / 10, frame.size(c, pull) / 1000)
    return (goal.scale * found[0], pull) if sure else None


def _point_by_point(
    goal: Objective, frame: Frame, weights: Floats, saturating: bool, c: Floats
) -> tuple[float, Floats]:
    logs, means, pulls, step = [], [], [], max(1, 2**19 // frame.rows.width)
    shortfall = 0.0  # 1 − Σ w e^(−B), which keeps its digits where the set is tight
    for first in range(0, len(weights), step):
        own = np.ascontiguousarray(weights[first : first + step])
        values, vectors = goal.both(frame, c, frame.data[first : first + step])
        if not np.isfinite(values).all():
            return np.inf, np.full_like(c, np.nan)
        least = values.min() / goal.scale if saturating else 0.0
        if saturating:
            shortfall -= float(own @ np.expm1(-values / goal.scale))
            own = own * np.exp(least - values / goal.scale)
        logs.append(np.log(own.sum()) - least)
        means.append(own @ values / own.sum())
        pulls.append(own @ vectors / own.sum())
    total = np.logaddexp.reduce(logs)
    shares = np.exp(np.array(logs) - total)
    total = np.log1p(-shortfall) if shortfall < 0.5 else total
    return -goal.scale * total if saturating else shares @ means, shares @ np.array(pulls)


def between_means(frame: Frame, right: Floats, left: Floats) -> Evaluate:
    """Jeffreys, halved. Up to a constant it is KL(right : c) + KL(c : left), of the means."""

    def evaluate(c: Floats) -> tuple[float, Floats]:
        value = frame.call("kl", right, c) + frame.call("kl", c, left)
        return value / 2, (frame.log(c, right, -1) + frame.log(c, left, 1)) / 2

    return evaluate
