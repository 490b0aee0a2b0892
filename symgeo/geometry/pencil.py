"""A pair of positive-definite matrices, brought to I and a diagonal matrix by one congruence."""

import math
from typing import NamedTuple

import numpy as np

from symgeo.geometry import stacks as st
from symgeo.geometry.precision import Stack, context, exp, log, log1p, sqrt
from symgeo.geometry.stacks import product, transposed

_NEAR = 0.75  # The norm of P⁻¹(Q − P) up to which the difference is the more accurate


class Pencil(NamedTuple):
    """P = A Aᵀ and Q = A diag(exp(logs)) Aᵀ, where A = L U = R V diag(exp(−logs / 2)).

    L and R are the Cholesky factors of P and Q with their coordinates in `order`. U and V are
    orthogonal. Where the scales of P and Q differ widely, either form of A may cancel.
    """

    order: Stack
    left: Stack
    right: Stack
    u: Stack
    v: Stack
    logs: Stack

    def _restored(self, a: Stack) -> Stack:
        return np.take_along_axis(a, np.argsort(self.order, axis=0)[:, None], axis=0)

    def frame(self) -> Stack:
        """A, each entry from the form in which its terms are smaller."""
        shrink = exp(-0.5 * self.logs)
        first, second = (abs(x).max(axis=1)[:, None] for x in (self.left, self.right))
        forms = product(self.left, self.u), product(self.right, self.v) * shrink
        return self._restored(np.where(first <= second * shrink, *forms))

    def end_frame(self) -> Stack:
        """A diag(exp(logs / 2)), a factor of Q."""
        return self._restored(product(self.right, self.v))

    def vector(self, x: Stack) -> tuple[Stack, Stack]:
        """A⁻¹ x, and the size of the terms in each of its entries."""
        x, grow = np.take_along_axis(x, self.order, axis=0), exp(0.5 * self.logs)
        at_p, at_q = st.solve_lower(self.left, x), st.solve_lower(self.right, x)
        first, second = st.largest(at_p), st.largest(at_q) * grow
        forms = st.apply(transposed(self.u), at_p), st.apply(transposed(self.v), at_q) * grow
        return np.where(first <= second, *forms), np.minimum(first, second)

    def tangent(self, a: Stack) -> Stack:
        """A⁻¹ a A⁻ᵀ."""
        return st.congruence(transposed(self.u), st.whitened(self.left, _ordered(a, self.order)))

    def loss(self) -> Stack:
        """Infinite where doubles would underflow, in the factors or in the rotations."""
        span = self.logs.max(axis=0) - self.logs.min(axis=0)
        least = np.minimum(st.diagonal(self.left), st.diagonal(self.right)).min(axis=0)
        fits = (span < 1200) & (least > 2.0**-475)
        return np.where(fits | (context() is not None), 1.0, math.inf)


def _ordered(a: Stack, order: Stack) -> Stack:
    return a[order[:, None], order, np.arange(a.shape[-1])]


def reduce(p: Stack, q: Stack) -> Pencil:
    """Diagonalise both. Each log errs by a few roundings of the largest, whatever the units."""
    # In this order, L⁻¹R is a well-conditioned matrix with scaled columns, which Jacobi resolves.
    order = np.argsort(sqrt(st.diagonal(p)) / sqrt(st.diagonal(q)), axis=0, kind="stable")
    p, q = _ordered(p, order), _ordered(q, order)
    left, right = st.cholesky(st.symmetric(p)), st.cholesky(st.symmetric(q))
    quotient, gap = st.solve_lower(left, right), st.whitened(left, q - p)
    near = st.norm(gap) <= _NEAR
    u, v, logs = np.empty_like(gap), np.empty_like(gap), np.empty_like(gap[0])
    if near.any():
        values, vectors = st.eigh(gap[..., near])
        u[..., near], logs[..., near] = vectors, log1p(values)
        v[..., near] = product(transposed(quotient[..., near]), vectors) / sqrt(1 + values)
    if not near.all():
        u[..., ~near], values, v[..., ~near] = st.svd(quotient[..., ~near])
        logs[..., ~near] = 2 * log(values)
    return Pencil(order, left, right, u, v, logs)


def at_ends(t: Stack, first: Stack, last: Stack, between: Stack) -> Stack:
    """A path's points, with its ends exactly as they were given."""
    return np.where(t == 0, first, np.where(t == 1, last, between))
