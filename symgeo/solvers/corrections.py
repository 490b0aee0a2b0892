"""Newton's correction to a chain of geodesic segments whose first point is fixed.

`knots` holds each segment's first (x, v), as (rows, segments, 2 · width). `gaps` holds how far each
segment's end lies beyond the next knot; of the last gap, only the position counts.
"""

from collections.abc import Callable

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.solvers.equations import Equations
from symgeo.solvers.integrator import integrate
from symgeo.solvers.layout import Field

DENSE_WIDTH = 32  # Up to here, whole Jacobians cost less than a Krylov method's sweeps.
_TOLERANCE, _LIMIT = 1e-7, 200  # For the derivatives, which only steer the iteration
_KRYLOV_DOUBLES = 2_000_000


def correction(equations: Equations, knots: Floats, gaps: Floats, alpha: Floats) -> Floats:
    if equations.width <= DENSE_WIDTH:
        return _dense(equations, knots, gaps, alpha)
    return np.array([_matrix_free(equations, *row) for row in zip(knots, gaps, alpha, strict=True)])


def _solve(matrices: Floats, sides: Floats) -> Floats:
    """A stack of linear systems, with NaN for one that is singular."""
    singular = ~np.isfinite(np.linalg.slogdet(matrices).logabsdet)
    matrices[singular] = np.eye(matrices.shape[-1])
    sides[singular] = np.nan
    return np.asarray(np.linalg.solve(matrices, sides), dtype=float)


def _flows(equations: Equations, knots: Floats, alpha: Floats) -> Floats:
    """Each segment's Jacobian Φ, of its last (x, v) in its first."""
    count, segments, size = knots.shape
    state = np.empty((count, segments, size, 2 * size))
    state[..., :size], state[..., size:] = knots[:, :, None], np.eye(size)
    alphas = np.repeat(alpha, segments * size)
    flat = state.reshape(-1, 2 * size)
    integrate(equations, equations.variation, flat, 1 / segments, alphas, _TOLERANCE, _LIMIT)
    return state[..., size:].swapaxes(2, 3)


def rows_at_once(width: int) -> int:
    """How many rows' Jacobians to hold together: 4 MB."""
    return max(2**13 // width**2, 1)


def is_minimum(equations: Equations, knots: Floats) -> np.ndarray:
    """Whether each Levi-Civita geodesic is free of conjugate points, and so a local minimum.

    The pivots of the energy's Hessian in the knots must be positive. At a knot, the pivot is the
    jump in δv between the Jacobi fields that vanish at the start and at the next knot.
    Only a family with no potential, in few coordinates is tested.
    """
    d, step = equations.width, rows_at_once(equations.width)
    if equations.f.has("natural") or not 1 < d <= DENSE_WIDTH or not len(knots):
        return np.ones(len(knots), dtype=bool)
    if len(knots) > step:
        parts = (is_minimum(equations, knots[i : i + step]) for i in range(0, len(knots), step))
        return np.concatenate([*parts])
    if knots.shape[1] == 1:
        knots = np.repeat(knots, 4, axis=1)
        times = np.tile(np.arange(4) / 4, len(knots))
        integrate(
            equations, equations.geodesic, knots.reshape(-1, 2 * d), times, 0, _TOLERANCE, _LIMIT
        )
    flows = _flows(equations, knots, np.zeros(len(knots)))
    fields, minimal = flows[:, 0, :, d:], np.ones(len(knots), dtype=bool)
    for flow in flows.swapaxes(0, 1)[1:]:
        ahead = flow @ fields
        # With X and X₊ for δx here and at the next knot, and B = ∂x₊/∂v, it is B⁻¹ X₊ X⁻¹.
        pivot = _solve(flow[:, :d, d:] @ fields[:, :d], ahead[:, :d].copy())
        minimal &= ~(np.linalg.eigvals(np.nan_to_num(pivot)).real < 0).any(axis=1)
        fields = ahead
    return minimal


def _dense(equations: Equations, knots: Floats, gaps: Floats, alpha: Floats) -> Floats:
    """Sweep the relation δv = W δx + w back from the end: it is stable where ∏Φ is not."""
    count, segments, size = knots.shape
    d = size // 2
    # Each maps (δx, δv, 1) at a knot to (δx, δv) at the next.
    flows = np.concatenate([_flows(equations, knots, alpha), gaps[..., None]], axis=3)
    relations = np.empty((count, segments, d, d + 1))
    others = [*range(d), size]
    for i in reversed(range(segments)):
        vanishing = flows[:, i, :d]
        if i + 1 < segments:
            vanishing = relations[:, i + 1, :, :d] @ vanishing - flows[:, i, d:]
            vanishing[..., size] += relations[:, i + 1, :, d]
        relations[:, i] = -_solve(vanishing[..., d:size].copy(), vanishing[..., others])
    change = np.zeros((count, segments, size + 1, 1))
    change[:, :, size] = 1
    for i in range(segments):
        change[:, i, d:size] = relations[:, i] @ change[:, i, others]
        if i + 1 < segments:
            change[:, i + 1, :d] = flows[:, i, :d] @ change[:, i]
    return change[:, :, :size, 0]


def _matrix_free(equations: Equations, knots: Floats, gaps: Floats, alpha: float) -> Floats:
    """Solve for the first velocity by GMRES.

    Carried back to the start in parallel, the miss at the end is nearly that velocity's change.
    """
    segments, d = len(knots), equations.width
    change = np.zeros_like(knots)

    def carried(system: tuple[Field, Field], base: Floats, load: Floats, way: int) -> Floats:
        state = np.concatenate([base, load])[None]
        integrate(equations, system, state, way / segments, alpha, _TOLERANCE, _LIMIT)
        return state[0, 2 * d :]

    def sweep(velocity: Floats, share: float) -> Floats:
        moved = np.concatenate([np.zeros(d), velocity])
        for i in range(segments):
            change[i] = moved
            moved = carried(equations.variation, knots[i], moved, 1) + share * gaps[i]
        return moved[:d]

    def back(miss: Floats) -> Floats:
        for end in ends[::-1]:
            miss = carried(equations.carriage, end, miss, -1)
        return miss

    def lowered(v: Floats) -> Floats:
        return equations.lowered(knots[:1, :d], v[None])[0]

    ends = knots.copy()
    integrate(equations, equations.geodesic, ends, 1 / segments, alpha, _TOLERANCE, _LIMIT)
    speed = equations.speed(knots[:1]).item()
    wanted = -back(sweep(np.zeros(d), 1))
    sweep(_gmres(lambda v: back(sweep(v, 0)), lowered, wanted, speed or np.inf), 1)
    return change


def _gmres(
    apply: Callable[[Floats], Floats],
    lowered: Callable[[Floats], Floats],
    side: Floats,
    speed: float,
) -> Floats:
    """GMRES in the metric, to a residual that is small beside `side` and `speed`."""
    most = min(max(_KRYLOV_DOUBLES // len(side), 10), 80)
    basis, hessenberg = [], np.zeros((most + 1, most))
    norm = float(np.sqrt(side @ lowered(side)))
    if not 0 < norm < np.inf:
        return side * norm
    basis.append(side / norm)
    for k in range(most):
        image = apply(basis[k])
        for _ in range(2):  # Gram–Schmidt, twice
            covector = lowered(image)
            for j, vector in enumerate(basis):
                share = vector @ covector
                hessenberg[j, k] += share
                image = image - share * vector
        hessenberg[k + 1, k] = np.sqrt(abs(image @ lowered(image)))
        if not np.isfinite(hessenberg).all():
            return side * np.nan
        block, first = hessenberg[: k + 2, : k + 1], norm * np.eye(k + 2)[0]
        weights = np.linalg.lstsq(block, first)[0]
        if np.linalg.norm(block @ weights - first) <= 1e-3 * min(norm, speed):
            break
        basis.append(image / hessenberg[k + 1, k])
    return sum((w * vector for w, vector in zip(weights, basis, strict=False)), np.zeros_like(side))
