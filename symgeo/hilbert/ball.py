"""Smallest enclosing balls.

Hilbert balls need not be strictly convex, so walking towards the farthest point, which finds the
centre in a curved space, may stall here. The radius is unique, but the centre need not be.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.hilbert import centers
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

if TYPE_CHECKING:
    from symgeo.hilbert.base import HilbertSpace

_BATCH = 12  # How many of the farthest points join the working set, at the least
_SLACK, _ROUNDS = 1e-9, 200


def working_set(space: "HilbertSpace", P: PointSet, solve: Callable[..., Any]) -> Any:
    """The centre, from `solve(some points, start)` on the few points that matter."""
    first = int(space.distance(P[0], P[:]).argmax())
    distances = space.distance(P[first], P[:])
    if not distances.max():
        return P.subset([first])[0]
    chosen = np.array([first, distances.argmax()])
    center = space.geodesic(P[chosen[0]], P[chosen[1]], 0.5)
    while True:
        distances = space.distance(center, P[:])
        outside = np.flatnonzero(distances > distances[chosen].max() * (1 + 1e-12))
        if not len(outside):
            return center
        farthest = outside[np.argsort(-distances[outside])[: max(_BATCH, len(chosen) // 2)]]
        chosen = np.concatenate([chosen, farthest])
        center = solve(P.subset(chosen), center)


def of_logs(logs: Floats) -> Floats:
    """The centre of rows of `logs` in the norm max − min, exactly.

    It needs xᵢ − xⱼ ≤ r + Wᵢⱼ, with Wᵢⱼ the least of logsᵢ − logsⱼ over the rows. So −r is the
    least mean weight of a cycle, which Karp's recurrence (1978) gives, and x is a shortest path.
    """
    n = logs.shape[1]
    weights, step = np.full((n, n), np.inf), max(1, 2**18 // n)
    for first in range(0, len(logs), step):
        columns = np.ascontiguousarray(logs[first : first + step].T)
        weights = np.minimum(weights, [(column - columns).min(axis=1) for column in columns])
    into, out_of = _walks(weights), _walks(weights.T)
    mean = ((into[n] - into[:n]) / np.arange(n, 0, -1)[:, None]).max(axis=0).min()
    lengths = mean * np.arange(n)[:, None]
    return ((into[:n] - lengths).min(axis=0) - (out_of[:n] - lengths).min(axis=0)) / 2


def _walks(weights: Floats) -> Floats:
    """The least weight of a walk of k steps from each vertex, for k from 0 to n."""
    walks = [np.zeros(len(weights))]
    for _ in weights:
        walks.append((weights + walks[-1]).min(axis=1))
    return np.array(walks)


def in_polytope(normals: Floats, origin: Floats, points: Floats) -> tuple[Floats, float]:
    """The step to the centre from a point whose slacks are `origin`, and the gap that is left.

    `points` holds slacks too, and they grow along the rows of `normals`.
    """
    from scipy.linalg import qr  # SciPy is slow to import.

    # Moving along a line that the polytope holds changes no slack.
    rows = normals / np.maximum(abs(normals).max(axis=1, keepdims=True), 1e-300)
    triangle, order = qr(rows / np.maximum(abs(rows).max(axis=0), 1e-300), mode="r", pivoting=True)
    free = order[: np.count_nonzero(abs(triangle.diagonal()) > 1e-14)]
    basis = np.pad(normals.T[free], [(0, 0), (0, 1)])
    points = np.pad(points, [(0, 0), (0, 1)], constant_values=1)
    step = np.zeros(normals.shape[1])
    step[free], gap = centers.center(
        centers.Vectors(np.append(origin, 1), basis, points), len(free)
    )
    return step, gap


def in_cone(origin: Floats, basis: Floats, points: Floats) -> Floats:
    """The centre, among the matrices origin + Σ yⱼ basisⱼ."""
    try:
        cone = centers.Matrices(origin, basis, np.linalg.cholesky(points).astype(float))
    except np.linalg.LinAlgError:
        raise ConvergenceError("enclosing_ball: the points are too far apart for doubles") from None
    return cone.matrix(centers.center(cone, len(basis))[0])


def by_facets(
    space: "HilbertSpace", points: Floats, center: Floats, facets: Callable[..., Any]
) -> Floats:
    """The centre in any convex set, from polytopes around it that gain facets where they matter.

    Distances in a polytope around the set are shorter, so its radius is a lower bound.
    `facets(x, v)` gives points and normals of planes that touch where the rays x + t v leave.
    """
    exits, normals = facets(center, np.concatenate([points - center, center - points]))
    radius = space.distance(center, points).max()
    for _ in range(_ROUNDS):
        slacks = ((np.vstack([center, points])[:, None] - exits) * normals).sum(axis=2)
        kept = (slacks > 0).all(axis=0)
        step, gap = in_polytope(normals[kept], slacks[0, kept], slacks[1:, kept])
        ratios = slacks[1:, kept] / (slacks[0, kept] + normals[kept] @ step)
        lower = np.log(ratios.max(axis=1, initial=1) / ratios.min(axis=1, initial=1)).max()
        trial = center + step
        if space.contains(trial):
            distances = space.distance(trial, points)
            far = points[distances > lower] - trial
            more = facets(trial, np.concatenate([far, -far]))
            if distances.max() < radius:
                center, radius = trial, distances.max()
        else:
            more = facets(center, step[None])
        noise = space.norm(center, np.diag(np.spacing(center))).sum()
        if radius - lower <= _SLACK * radius + gap + 64 * noise:
            return center
        exits, normals = np.vstack([exits, more[0]]), np.vstack([normals, more[1]])
    raise ConvergenceError("enclosing_ball: no center within the tolerance was found")
