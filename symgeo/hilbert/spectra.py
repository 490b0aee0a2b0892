"""The extreme eigenvalues of P⁻¹Q, quickly where that is safe and carefully elsewhere.

Matrices are `(rows, d, d)`. An *embedding* takes the stacks of two points to P, Q and Q − P, or
those of a point and a tangent to P and V, in whatever precision is in use.
"""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from symgeo.geometry import extremes, normal, normal_bounds, pencil, precision
from symgeo.geometry import stacks as st
from symgeo.geometry.cone import Solution
from symgeo.geometry.precision import Stack, context, log, log1p, ratio, rows_first, rows_last
from symgeo.graph import ops
from symgeo.graph.node import Dim, variable
from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import Pointwise, Signature, Solved
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.tiers import Failures, Floats
from symgeo.sets.features import Kernel

Embedding = Callable[..., tuple[Stack, ...]]
_SHORT = 2.0**-80
_NEAR = 0.75  # As in `pencil`


def cone_chord(p: Floats, q: Floats) -> Solution:
    return _mended(extremes.span(p, q), _cone_chord, p, q)


def embedded_chord(embed: Embedding, *arrays: Floats) -> Solution:
    """For spaces that lie across the cone, so that 1 is between the extreme eigenvalues."""
    with np.errstate(all="ignore"):
        p, _, gap = map(rows_first, embed(*map(rows_last, arrays)))
    return _mended(extremes.span(p, gap, step=True), lambda *x: _chord(*embed(*x)), *arrays)


def normal_chord(*arrays: Floats) -> Solution:
    quick = extremes.span(*normal_bounds.embedded_step(*arrays), step=True)
    return _mended(quick, _normal_chord, *arrays)


def rates(embed: Embedding, *arrays: Floats) -> Solution:
    def algorithm(*stacks: Stack) -> tuple[Stack, ...]:
        p, v = map(st.symmetric, embed(*stacks))
        gap, first, second = _cross(p, v)
        values = st.eigh(st.whitened(st.cholesky(p * first), gap * first))[0] / (first * p[0, 0])
        low, high = values.min(axis=0) / second, values.max(axis=0) / second
        return high - low, -low - v[0, 0] / p[0, 0], _conditioning(p)

    with np.errstate(all="ignore"):
        p, v = map(rows_first, embed(*map(rows_last, arrays)))
        # The chord of a step so short that its logarithm is linear
        sizes = abs(v).max(axis=(1, 2)) / p.diagonal(axis1=1, axis2=2).min(axis=1)
        unit = np.ldexp(_SHORT, -np.frexp(sizes)[1])
        quick = extremes.span(p, v * -unit[:, None, None], step=True) / unit
    return _mended(quick, algorithm, *arrays)


def _normal_chord(p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack) -> tuple[Stack, ...]:
    """From the standardised pair: Σ + μμᵀ itself would lose Σ beside a distant mean."""
    pair, mean, blur = normal.standardise(p_mean, p_cov, q_mean, q_cov)
    # The smallest eigenvalue is more accurate as the reciprocal of the largest from the other end.
    up, up_error = _top(mean, pair.logs)
    down, down_error = _top(mean * precision.exp(-0.5 * pair.logs), -pair.logs)
    length = up + down
    loss = ratio(up_error + down_error + ratio(blur, 1 + st.largest(mean)), length) + pair.loss()
    return length, up, loss + _conditioning(p_cov, q_cov) / np.maximum(length, 1)


def _top(mean: Stack, logs: Stack) -> tuple[Stack, Stack]:
    found, errors = normal_bounds.embedded_logs(mean, logs)
    place = found.argmax(axis=0), np.arange(found.shape[1])
    return found[place], errors[place]


def _mended(quick: Floats, careful: precision.Algorithm, *arrays: Floats) -> Solution:
    """Only a matrix that is not definite, though it is in doubles, fails at every precision."""
    length, part, codes = precision.mended((quick[0], quick[1]), careful, *arrays)
    if arrays[-1].shape[-1] <= precision.LARGEST_EXACT:
        codes[codes == UNRESOLVED] = OUTSIDE
    return length, part, codes


def _unit(x: Stack) -> Any:
    """A power of two that brings x near 1."""
    return 1 if context() else np.ldexp(1.0, np.clip(-np.frexp(x)[1], -1000, 1000))


def _product(a: Stack, b: Stack) -> tuple[Stack, Any]:
    """a b and its rounding error (Dekker)."""
    if context():
        return np.frompyfunc(lambda x, y: context().fmul(x, y, exact=True), 2, 1)(a, b), 0
    a1, b1 = ((big := x * (2.0**27 + 1)) - (big - x) for x in (a, b))
    a2, b2, whole = a - a1, b - b1, a * b
    return whole, a1 * b1 - whole + a1 * b2 + a2 * b1 + a2 * b2


def _cross(p: Stack, q: Stack) -> tuple[Stack, Any, Any]:
    """Q P₀₀ − P Q₀₀, once P and Q are multiplied by the two factors that follow it.

    It is 0 for proportional matrices. Its first entry is, too, so its eigenvalues lie on both sides
    of 0, and their range does not cancel.
    """
    first, second = _unit(st.largest(p)), _unit(st.largest(q))
    p, q = p * first, q * second
    (x, x_rest), (y, y_rest) = _product(q, p[0, 0]), _product(p, q[0, 0])
    return (x - y) + (x_rest - y_rest), first, second


def _cone_chord(p: Stack, q: Stack) -> tuple[Stack, ...]:
    p, q = st.symmetric(p), st.symmetric(q)
    gap, first, second = _cross(p, q)
    offset = log(q[0, 0]) - log(p[0, 0])
    p, q = p * first, q * second
    gap = gap / (p[0, 0] * q[0, 0])
    return _chord(p / p[0, 0], q / q[0, 0], gap, offset)


def _chord(p: Stack, q: Stack, gap: Stack, offset: Any = 0.0) -> tuple[Stack, ...]:
    whitened = st.whitened(st.cholesky(st.symmetric(p)), gap)
    near = st.largest(whitened) * len(p) ** 0.5 <= 2 * _NEAR
    logs, loss = np.zeros_like(whitened[0]), np.ones_like(whitened[0, 0])
    if near.any():
        values = st.eigh(whitened[..., near])[0]
        logs[:, near] = log1p(np.maximum(values, -_NEAR))
        near[near] = (values > -_NEAR).all(axis=0)
    if not near.all():
        pair = pencil.reduce(p[..., ~near], q[..., ~near])
        logs[:, ~near], loss[~near] = pair.logs, pair.loss()
    length, up = logs.max(axis=0) - logs.min(axis=0), logs.max(axis=0)
    return length, up + offset, loss + _conditioning(p, q) / np.maximum(length, 1)


def _conditioning(*matrices: Stack) -> Any:
    """The roundings that factorising costs near the boundary; 1 where nothing can win them back."""
    if len(matrices[0]) > precision.LARGEST_EXACT:
        return np.ones(matrices[0].shape[-1])
    total = 0
    for matrix in map(st.symmetric, matrices):
        scales = st.identity(len(matrix)) * precision.sqrt(st.diagonal(matrix))
        total = total + 2 * st.largest(st.solve_lower(st.cholesky(matrix), scales)) ** 2
    return total if context() else np.where(np.isnan(total), math.inf, total)


def cone_distance(signature: Signature) -> Pointwise:
    return Pointwise(signature, lambda sizes: _Distance(signature, sizes))


@functools.cache
def _asymmetry() -> Kernel:
    x = variable("matrix", ("d", "d"), symmetric=False)
    return Kernel([(x,)], [], ops.where(ops.every(ops.equal(x, x.T)), DONE, UNRESOLVED))


def _symmetric(matrices: Floats) -> bool:
    """Exactly. NumPy takes several times as long to walk a large matrix by columns."""
    count, kernel = len(matrices), _asymmetry().at({"d": matrices.shape[-1]})
    return not kernel(count, np.empty(count, np.int64), matrices)


class _Distance(Solved):
    """Large symmetric matrices need no check beforehand: LAPACK's way fails outside the cone."""

    def __init__(self, signature: Signature, sizes: Mapping[Dim, int]) -> None:
        self.d = sizes["d"]
        super().__init__(
            signature, sizes, lambda p, q: cone_chord(p, q)[::2], extremes.cost(self.d)
        )

    def run(self, count: int, arrays: Sequence[Floats]) -> Failures:
        if self.d > extremes.LARGEST_IN_LANES:
            p, q = (x.reshape(-1, self.d, self.d) for x in arrays[:2])
            if _symmetric(p) and _symmetric(q):
                arrays[2].flat[:] = extremes.large_span(*np.broadcast_arrays(p, q))[0]
                if not np.isnan(arrays[2]).any():
                    return np.empty(0, dtype=np.int64)
        return super().run(count, arrays)
