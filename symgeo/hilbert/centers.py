"""The centre of the smallest ball, in a slice of the orthant or of the positive-definite cone.

With lₖᵢ the log-eigenvalues of X⁻¹Pₖ, it is the X of least r with −r ≤ aₖ + lₖᵢ ≤ 0 for some
numbers aₖ. Balls are convex, so a local minimum is global. Newton's method follows the minima of
r / μ − Σ log(1 − exp(−slack)), over both slacks of each eigenvalue, as μ falls. That barrier is a
sum of log-determinants, and so is smooth where eigenvalues meet.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.runtime.tiers import Floats

_AIM, _ENOUGH = (
    1e-11,
    1e-7,
)  # Of the gap that μ leaves, over the radius; rounding may stop it short.
_CUT, _STEPS = 0.1, 300  # The factor on μ, and the most steps for each value of it


class Frame(NamedTuple):
    """At one X, for steps Y in coordinates that are orthonormal there."""

    pull: Callable[[Floats], Floats]  # For each point, the gradient of Σ cᵢ Yᵢᵢ, from the c
    curvature: Callable[[Floats], Floats]  # The matrix of Σ cᵢ cⱼ Yᵢⱼ², summed over the points
    triangle: Floats  # Takes a step in the slice's own coordinates to these


class Slice(Protocol):
    """X = origin + Σ yⱼ basisⱼ, and the points."""

    def logs(self, y: Floats) -> Floats:
        """The log-eigenvalues of each X⁻¹Pₖ; NaN outside the cone."""

    def frame(self, y: Floats) -> Frame: ...

    def noise(self, y: Floats) -> float:
        """The error that rounding leaves in the logs."""


class Vectors(NamedTuple):
    origin: Floats  # (m,)
    basis: Floats  # (n, m)
    points: Floats  # (count, m)

    def logs(self, y: Floats) -> Floats:
        return np.log(self.points / (self.origin + y @ self.basis))

    def frame(self, y: Floats) -> Frame:
        q, triangle = np.linalg.qr((self.basis / (self.origin + y @ self.basis)).T)
        return Frame(lambda c: c @ q, lambda c: q.T * (c * c).sum(axis=0) @ q, triangle)

    def noise(self, y: Floats) -> float:
        terms = abs(self.origin) + abs(y) @ abs(self.basis)
        return 2.0**-52 * (terms / (self.origin + y @ self.basis)).max()


class Matrices(NamedTuple):
    origin: Floats  # (d, d)
    basis: Floats  # (n, d, d)
    factors: Floats  # (count, d, d): Cholesky's, of the points

    def matrix(self, y: Floats) -> Floats:
        return self.origin + np.tensordot(y, self.basis, 1)

    def _whitener(self, y: Floats) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self.matrix(y))[::-1, ::-1])[::-1, ::-1]

    def logs(self, y: Floats) -> Floats:
        try:
            w = self._whitener(y)
        except np.linalg.LinAlgError:
            return np.full(self.factors.shape[:2], math.nan)
        return 2 * np.log(np.linalg.svdvals(w @ self.factors))

    def frame(self, y: Floats) -> Frame:
        w, d = self._whitener(y), len(self.origin)
        u = np.linalg.svd(w @ self.factors)[0]
        q, triangle = np.linalg.qr((w @ self.basis @ w.T).reshape(-1, d * d).T)

        def spread(c: Floats) -> Floats:
            return (u * c[:, None] @ u.mT).reshape(-1, d * d)

        def curvature(c: Floats) -> Floats:
            kronecker = ((flat := spread(c)).T @ flat).reshape(d, d, d, d).swapaxes(1, 2)
            return q.T @ kronecker.reshape(d * d, d * d) @ q

        return Frame(lambda c: spread(c) @ q, curvature, triangle)

    def noise(self, y: Floats) -> float:
        w = self._whitener(y)
        conditioning = (w * w * self.matrix(y).diagonal()).sum()
        return 2.0**-52 * (conditioning + np.linalg.cond(w @ self.factors).max())


class _State(NamedTuple):
    y: Floats
    logs: Floats  # l, for each point
    a: Floats
    r: float

    def slacks(self) -> Floats:
        shifted = self.a[:, None] + self.logs
        return np.array([-shifted, self.r + shifted])

    def merit(self, mu: float, r: float) -> float:
        """Less the constant r / μ, which would swamp it."""
        return (self.r - r) / mu - np.log(-np.expm1(-self.slacks())).sum()


def _settled(y: Floats, logs: Floats, mu: float) -> _State:
    """With the best a and r for this y, so that no step in y can jam against a constraint."""
    top, bottom = logs.max(axis=1), logs.min(axis=1)
    r = (top - bottom).max() + 4 * mu
    state = _State(y, logs, -(top + bottom + r) / 2, r)
    for _ in range(_STEPS if math.isfinite(r) else 0):
        slacks = state.slacks()
        forces = 1 / np.expm1(slacks)
        lower, upper = forces.sum(axis=2)
        by_a, by_r = lower - upper, 1 / mu - upper.sum()
        da, dr = _solve_arrow(forces * (1 + forces), -by_a[:, None], -by_r)
        if not -(by_a @ da + by_r * dr)[0] > 1e-4:
            break
        closing = (np.array([da, -da - dr]) / slacks).max()
        size = 1 / (1 + max(closing, 0))
        state = state._replace(a=state.a + size * da[:, 0], r=state.r + size * dr[0])
    return state


def _solve_arrow(bends: Floats, x: Floats, z: Any) -> tuple[Floats, Floats]:
    """Solve with the Hessian in (a, r), for columns x over z, from the curvature at each slack."""
    lower, upper = bends.sum(axis=2)
    share = upper / (lower + upper)
    dr = (z - share @ x) / (share @ lower)
    return x / (lower + upper)[:, None] - share[:, None] * dr, dr


def center(cone: Slice, n: int) -> tuple[Floats, float]:
    """The centre's n coordinates, from y = 0, and how much too large its radius may be."""
    with np.errstate(all="ignore"):
        y = np.zeros(n)
        logs = cone.logs(y)
        radius, terms = float(np.ptp(logs, axis=1).max()), 2 * logs.size
        if not math.isfinite(radius):
            raise ConvergenceError("enclosing_ball: the points are too far apart for doubles")
        mu = min(radius, 1.0) / 32
        state, gap = _settled(y, logs, mu), radius
        while gap > _AIM * state.r and mu > (noise := 8 * cone.noise(state.y) + 2e-15 * radius):
            state, centred = _recentre(cone, state, mu)
            if not centred:
                break
            gap, mu = terms * mu, mu * _CUT
            # The tangent to the path of minima is Newton's step, shortened by the factor on μ.
            guesses = state.y, state.y + _CUT * _newton(cone, state, mu)[0]
            r, states = state.r, [_settled(y, cone.logs(y), mu) for y in guesses]
            state = states[int(states[1].merit(mu, r) < states[0].merit(mu, r))]
        if gap and not gap <= _ENOUGH * radius + 100 * terms * noise:
            raise ConvergenceError("enclosing_ball: no center within the tolerance was found")
    return state.y, gap


def _recentre(cone: Slice, state: _State, mu: float) -> tuple[_State, bool]:
    length = 1.0
    for _ in range(_STEPS):
        step, decrement = _newton(cone, state, mu)
        if decrement < 0.02:
            return state, True
        for size in min(4 * length, 1) * 0.5 ** np.arange(40):
            new = _settled(y := state.y + size * step, cone.logs(y), mu)
            if new.merit(mu, state.r) <= state.merit(mu, state.r) - 0.1 * size * decrement:
                break
        else:
            break
        state, length = new, size
    return state, False


def _newton(cone: Slice, state: _State, mu: float) -> tuple[Floats, float]:
    """The step in y, with a and r eliminated, and the squared Newton decrement."""
    frame, forces = cone.frame(state.y), 1 / np.expm1(state.slacks())
    (p, q), bends = forces, forces * (1 + forces)
    hessian = frame.curvature(1 + p) + frame.curvature(q) - len(p) * np.eye(len(state.y))
    with_a, with_r = -frame.pull(bends.sum(axis=0)), -frame.pull(bends[1]).sum(axis=0)
    da, dr = _solve_arrow(bends, with_a, with_r)
    gradient = frame.pull(q - p).sum(axis=0) - (p - q).sum(axis=1) @ da - (1 / mu - q.sum()) * dr
    values, vectors = np.linalg.eigh(hessian - with_a.T @ da - np.outer(with_r, dr))
    # Where the centre is not unique, the flat directions are lost in rounding; this freezes them.
    values = abs(values) + 2.0**-46 * abs(hessian).max()
    step = -vectors @ (gradient @ vectors / values)
    return np.linalg.solve(frame.triangle, step), -gradient @ step
