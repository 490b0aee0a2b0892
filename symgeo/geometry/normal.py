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
    failure: Stack  # The loss of the reduction and of the search

    def start(self) -> Stack:
        """K(0), which is N."""
        return _ends(self.problem, self.lift)[0]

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


def _ends(problem: lift.Problem, found: lift.Lift) -> tuple[Stack, Stack]:
    end = problem.shrink[:, None] * found.v
    return (end - found.u[:-1] * found.z) / cosh(0.5 * found.s), end


def standardise(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack
) -> tuple[pencil.Pencil, Stack, Stack]:
    """Move p to N(0, I) and make q's covariance diagonal. Also q's mean, and its error there."""
    pair = pencil.reduce(p_cov, q_cov)
    mean, terms = pair.vector(q_mean - p_mean)
    return pair, mean, st.largest(terms * precision.exp(-0.5 * np.maximum(pair.logs, 0)))


def connect(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack, tolerance: float = 0.0
) -> Path:
    """The shortest geodesic. Its velocity may err by `tolerance`, relatively, beyond its loss."""
    pair, mean, blur = standardise(p_mean, p_cov, q_mean, q_cov)
    problem = lift.pose(mean, pair.logs)
    found, failure = lift.shortest(problem, tolerance + 4 * rounding())
    return Path(pair, problem, found, blur, failure + pair.loss())


def _distance(p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack) -> tuple[Stack, ...]:
    return connect(p_mean, p_cov, q_mean, q_cov, lift.LENGTH_TOLERANCE).length()


def _log(p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack) -> tuple[Stack, ...]:
    path = connect(p_mean, p_cov, q_mean, q_cov)
    frame, (mean, cov) = path.pair.frame(), path.velocity()
    shift = st.apply(frame, mean)
    spill = ratio(st.largest(frame * mean), st.largest(shift))
    return shift, st.congruence(frame, cov), path.loss() * (1 + spill)


class Station(NamedTuple):
    """A point on a geodesic from N(0, I)."""

    k: Stack
    factor: Stack  # K⁻ᵀ, a factor of the covariance
    drift: Stack  # Kᵀμ
    loss: Stack

    def placed(self, origin: Stack, frame: Stack, scale: Stack) -> tuple[Stack, ...]:
        """Its mean and covariance if the geodesic starts at N(origin, frame frameᵀ).

        Also the factor by which the mean cancels, against itself or `scale`. Each row of K⁻ᵀ errs
        as a whole, so a wide direction takes on the error of a drift in a narrow one.
        """
        factor = product(frame, self.factor)
        mean = origin + st.apply(factor, self.drift)
        terms = st.largest(frame * abs(self.factor).max(axis=1)) * st.largest(self.drift)
        spill = np.maximum(ratio(terms, np.maximum(st.largest(mean), scale)), 1.0)
        return mean, st.congruence(factor, np.ones_like(mean)), spill


def _station(first: Stack, second: Stack, drift: Stack) -> Station:
    """From the two terms of K, and sinh(ts/2) u."""
    k = first + second
    u, values, v = st.svd(transposed(k))
    factor = product(v / values, transposed(u))
    terms = (abs(first) + abs(second)).max(axis=1)
    return Station(k, factor, drift * lift.root_two(k), 4 * st.largest(factor * terms[:, None]))


def station(problem: lift.Problem, found: lift.Lift, t: Stack) -> Station:
    """K is a blend of its ends, which does not cancel between them as its definition does."""
    drift = sinh(0.5 * t * found.s)
    early, late = ratio(sinh(0.5 * (1 - t) * found.s), found.z, 1 - t), ratio(drift, found.z, t)
    start, end = _ends(problem, found)
    return _station(start * early, end * late, found.u[-1] * drift)


def _exp(p_mean: Stack, p_cov: Stack, v_mean: Stack, v_cov: Stack) -> tuple[Stack, ...]:
    p_cov = st.symmetric(p_cov)
    lower = st.cholesky(p_cov)
    mean = st.solve_lower(lower, v_mean) * lift.root_two(v_mean)
    u, s, n = st.svd(np.concatenate([-st.whitened(lower, v_cov), mean[None]]))
    moved, speed = u * sinh(0.5 * s), st.largest(s)
    end = _station(n * cosh(0.5 * s), moved[:-1], moved[-1])
    mean, cov, spill = end.placed(p_mean, lower, st.largest(p_mean))
    return mean, np.where(speed == 0, p_cov, cov), end.loss * (spill + speed)


def _geodesic(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack, t: Stack
) -> tuple[Stack, ...]:
    path = connect(p_mean, p_cov, q_mean, q_cov)
    point = station(path.problem, path.lift, t)
    scale = np.maximum(st.largest(p_mean), st.largest(q_mean))
    mean, cov, spill = point.placed(p_mean, path.pair.frame(), scale)
    beyond = np.maximum(np.maximum(t - 1, -t), 0) * st.largest(path.lift.s)
    loss = point.loss * (spill + beyond) + path.loss() * precision.exp(beyond)
    return (
        pencil.at_ends(t, p_mean, q_mean, mean),
        pencil.at_ends(t, st.symmetric(p_cov), st.symmetric(q_cov), cov),
        np.where((t == 0) | (t == 1), 1.0, loss),
    )


def _transport(*arrays: Stack) -> tuple[Stack, ...]:
    p_mean, p_cov, q_mean, q_cov, v_mean, v_cov = arrays
    path = connect(p_mean, p_cov, q_mean, q_cov)
    velocity, pair = path.velocity(), path.pair
    (mean, _), cov = pair.vector(v_mean), pair.tangent(v_cov)
    # A rounding of the mean's velocity grows with K⁻¹ on the way.
    growth = np.maximum(st.largest(1 / path.problem.shrink), st.largest(path.problem.mean))
    loss = 4 * (path.loss() + growth * np.minimum(st.largest(path.problem.mean), 1.0))
    hopeful = loss * rounding() <= precision.TOLERANCE
    mean, cov = carry(velocity, (mean, cov), np.where(hopeful, st.largest(path.lift.s), 0.0))
    # The parallel frame is K⁻ᵀ K(0)ᵀ.
    frame = product(pair.end_frame(), product(path.lift.v, transposed(path.start())))
    return st.apply(frame, mean), st.congruence(frame, cov), loss
