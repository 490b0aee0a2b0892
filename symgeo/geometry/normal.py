"""Multivariate normals with the Fisher metric, dμᵀ Σ⁻¹ dμ + ½ tr (Σ⁻¹ dΣ)².

Means are `(rows, d)` and covariances `(rows, d, d)`. Each function returns its results and then a
code for each row.

The geodesic from N(0, I) with velocity (b, B) is Eriksen's. With [−B; √2 bᵀ] = [U; uᵀ] diag(s) Nᵀ
and K = N cosh(ts/2) + U sinh(ts/2), it is

    Σ(t) = (K Kᵀ)⁻¹,    μ(t) = √2 K⁻ᵀ sinh(ts/2) u.

Between two points, `lift` finds U, u and s, and K(1) = σ⁻¹V then gives N.
"""

import math
from typing import NamedTuple

import numpy as np

from symgeo.geometry import lift, pencil, precision
from symgeo.geometry import stacks as st
from symgeo.geometry.cone import Solution, representable
from symgeo.geometry.parallel import carry
from symgeo.geometry.precision import Stack, cosh, ratio, rounding, sinh
from symgeo.geometry.stacks import product, transposed
from symgeo.runtime.tiers import Floats


def cost(d: int) -> float:
    """Nanoseconds a row, on the low side: a block must be long to pay for NumPy's calls."""
    return 100 * d**2 + d**3


def distance(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats) -> Solution:
    """The length of the shortest geodesic that is found."""
    return precision.solve(_distance, p_mean, p_cov, q_mean, q_cov)


def exp(p_mean: Floats, p_cov: Floats, v_mean: Floats, v_cov: Floats) -> Solution:
    """The end of the geodesic that leaves p with velocity v."""
    return representable(precision.solve(_exp, p_mean, p_cov, v_mean, v_cov))


def log(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats) -> Solution:
    """The velocity at p of the shortest geodesic to q."""
    return precision.solve(_log, p_mean, p_cov, q_mean, q_cov)


def geodesic(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats, t: Floats) -> Solution:
    """The point at time t on that geodesic."""
    return representable(precision.solve(_geodesic, p_mean, p_cov, q_mean, q_cov, t))


def transport(
    p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats, v_mean: Floats, v_cov: Floats
) -> Solution:
    """v, carried in parallel along that geodesic."""
    return precision.solve(_transport, p_mean, p_cov, q_mean, q_cov, v_mean, v_cov)


class Path(NamedTuple):
    """A geodesic, in the coordinates of `pair`."""

    pair: pencil.Pencil
    problem: lift.Problem
    lift: lift.Lift
    blur: Stack  # The error of the whitened mean, in roundings
    failure: Stack  # 0; or the loss of a row whose descent or reduction failed

    def end(self) -> Stack:
        """K(1)."""
        return self.problem.shrink[:, None] * self.lift.v

    def start(self) -> Stack:
        """K(0), which is N."""
        return (self.end() - self.lift.u[:-1] * self.lift.z) / cosh(0.5 * self.lift.s)

    def velocity(self) -> tuple[Stack, Stack]:
        block = product(self.lift.u * self.lift.s, transposed(self.start()))
        return block[-1] / lift.root_two(block), -st.symmetric(block[:-1])

    def loss(self) -> Stack:
        """That of the velocity."""
        error = 2 * len(self.lift.s) ** 0.5 * st.largest(self.lift.noise) + self.blur
        return ratio(error, np.minimum(st.largest(self.lift.s), 1.0)) + self.failure

    def length(self) -> tuple[Stack, Stack]:
        """The length and its loss."""
        length = st.norm(self.lift.s) * math.sqrt(0.5)
        error = ratio(lift.value_noise(self.lift), length) + self.blur
        return length, ratio(error, length) + self.failure


def connect(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack, tolerance: float | None = None
) -> Path:
    """The shortest geodesic. Its velocity is within `tolerance`; by default, within rounding."""
    pair = pencil.reduce(p_cov, q_cov)
    mean, terms = pair.vector(q_mean - p_mean)
    problem = lift.pose(mean, pair.logs)
    found, reached = lift.shortest(problem, 8 * rounding() if tolerance is None else tolerance)
    blur = st.largest(terms * np.minimum(problem.shrink, 1.0))
    return Path(pair, problem, found, blur, np.where(reached, pair.loss(), math.nan))


def _distance(*points: Stack) -> tuple[Stack, ...]:
    # The length's error is the square of the velocity's.
    return connect(*points, tolerance=1e-6).length()


def _log(*points: Stack) -> tuple[Stack, ...]:
    path = connect(*points)
    frame, (mean, cov) = path.pair.frame(), path.velocity()
    return st.apply(frame, mean), st.congruence(frame, cov), path.loss()


def _point(frame: Stack, first: Stack, second: Stack, drift: Stack) -> tuple[Stack, ...]:
    """The shift of the mean, the covariance and the loss, from K = first + second and sinh · u."""
    u, values, v = st.svd(transposed(first + second))
    inverse = product(v / values, transposed(u))  # K⁻ᵀ
    terms = (abs(first) + abs(second)).max(axis=1)
    loss = 4 * st.largest(inverse * terms[:, None])
    factor = product(frame, inverse)
    shift = st.apply(factor, drift) * lift.root_two(drift)
    return shift, st.congruence(factor, np.ones_like(drift)), loss


def _exp(p_mean: Stack, p_cov: Stack, v_mean: Stack, v_cov: Stack) -> tuple[Stack, ...]:
    p_cov = st.symmetric(p_cov)
    lower = st.cholesky(p_cov)
    mean = st.solve_lower(lower, v_mean) * lift.root_two(v_mean)
    u, s, n = st.svd(np.concatenate([-st.whitened(lower, v_cov), mean[None]]))
    moved, speed = u * sinh(0.5 * s), st.largest(s)
    shift, cov, loss = _point(lower, n * cosh(0.5 * s), moved[:-1], moved[-1])
    return p_mean + shift, np.where(speed == 0, p_cov, cov), loss * (1 + speed)


def along(path: Path, t: Stack) -> tuple[Stack, ...]:
    """The shift of the mean, the covariance and the loss at time t."""
    s, z = path.lift.s, path.lift.z
    drift = sinh(0.5 * t * s)
    # K is a blend of its ends, which does not cancel between them as the sum of exponentials does.
    early, late = ratio(sinh(0.5 * (1 - t) * s), z, 1 - t), ratio(drift, z, t)
    shift, cov, loss = _point(
        path.pair.frame(), path.start() * early, path.end() * late, path.lift.u[-1] * drift
    )
    return shift, cov, loss + path.loss() * np.maximum(st.largest(early), st.largest(late))


def _geodesic(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack, t: Stack
) -> tuple[Stack, ...]:
    shift, cov, loss = along(connect(p_mean, p_cov, q_mean, q_cov), t)
    mean = pencil.at_ends(t, p_mean, q_mean, p_mean + shift)
    cov = pencil.at_ends(t, st.symmetric(p_cov), st.symmetric(q_cov), cov)
    return mean, cov, pencil.at_ends(t, np.ones_like(t), np.ones_like(t), loss)


def _transport(*arrays: Stack) -> tuple[Stack, ...]:
    *points, v_mean, v_cov = arrays
    path = connect(*points)
    velocity, pair = path.velocity(), path.pair
    (mean, _), cov = pair.vector(v_mean), pair.tangent(v_cov)
    # An error in the mean's velocity grows with K⁻¹ on the way.
    growth = np.maximum(st.largest(1 / path.problem.shrink), st.largest(path.problem.mean))
    loss = path.loss() * (1 + growth * np.minimum(st.largest(path.problem.mean), 1.0))
    hopeful = loss * rounding() <= precision.TOLERANCE
    mean, cov = carry(velocity, (mean, cov), np.where(hopeful, st.largest(path.lift.s), 0.0))
    # The parallel frame is K⁻ᵀ K(0)ᵀ.
    frame = product(pair.end_frame(), product(path.lift.v, transposed(path.start())))
    return st.apply(frame, mean), st.congruence(frame, cov), loss
