"""Parallel transport along a geodesic of normals, which has no closed form.

In a frame S of the covariance with S′ = ½ Σ′ Σ⁻¹ S, a parallel tangent (S w, S V Sᵀ) obeys

    w′ = ½ V b,    V′ = −½ (b wᵀ + w bᵀ),

where (b, B), the velocity, is itself such a tangent. The equations are quadratic, so Taylor
coefficients of any order follow from convolutions.
"""

import math

import numpy as np

from symgeo.geometry import stacks as st
from symgeo.geometry.precision import Stack, exp, log, ratio, rounding
from symgeo.runtime.threads import check_interrupt

Tangent = tuple[Stack, Stack]


def carry(velocity: Tangent, tangent: Tangent, speed: Stack) -> Tangent:
    """The tangent's components at time 1. `speed` is the operator norm of [B; √2 bᵀ]."""
    digits = -float(log(np.array([rounding()]))[0])
    order = math.ceil(digits / 2) + 2
    # Time runs to `speed` at unit speed, where every series has a radius of at least π/2.
    velocity, left = (ratio(velocity[0], speed), ratio(velocity[1], speed)), speed
    while (live := left > 0).any():
        check_interrupt()
        own = _series(velocity, order)
        carried = _series(tangent, order, own[0])
        step = np.where(live, np.minimum(left, _step(own, carried, digits)), 0.0)
        velocity, tangent = (
            (_sum(series[0], step), _sum(series[1], step)) for series in (own, carried)
        )
        left = left - step
    return tangent


def _series(start: Tangent, order: int, b: Stack | None = None) -> Tangent:
    """Coefficients along the first axis. Without `b`, the tangent is the velocity."""
    w, v = (np.empty((order + 1, *x.shape), x.dtype) for x in start)
    w[0], v[0] = start
    b, (d, rows) = w if b is None else b, start[0].shape
    for k in range(order):
        earlier = b[k::-1]
        pushed = st.product(earlier.reshape(1, -1, rows), v[: k + 1].reshape(-1, d, rows))
        turned = st.product(st.transposed(w[: k + 1]), earlier)
        w[k + 1] = pushed[0] / (2 * k + 2)
        v[k + 1] = (turned + st.transposed(turned)) / (-2 * k - 2)
    return w, v


def _step(own: Tangent, carried: Tangent, digits: float) -> Stack:
    """The step at which the last terms of both series are roundings."""
    steps = []
    for w, v in (own, carried):
        size = {k: st.largest(w[k]) + st.largest(v[k]) for k in (0, len(w) - 2, len(w) - 1)}
        first = size.pop(0)
        for k, last in size.items():
            share = np.maximum(ratio(last, first), rounding())
            steps.append(exp((-digits - log(share)) / k))
    return np.min(steps, axis=0)


def _sum(coefficients: Stack, step: Stack) -> Stack:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * step + coefficient
    return total
