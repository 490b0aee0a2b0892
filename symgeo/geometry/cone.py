"""Positive-definite matrices with half the trace metric: the geometry of centred normals.

Matrices are `(rows, d, d)`. Each function returns its result and then a code for each row.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgeo.geometry import dense, pencil, precision, small, spectrum
from symgeo.geometry import stacks as st
from symgeo.geometry.precision import Stack
from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import all_done
from symgeo.runtime.program import OUTSIDE
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats

Solution = tuple[NDArray[Any], ...]


def cost(d: int) -> float:
    """Rough nanoseconds for a distance."""
    return 10 + 4 * d**2 + 0.08 * d**3


def distance(p: Floats, q: Floats) -> Solution:
    """√(½ Σ log² λ), over the eigenvalues λ of P⁻¹Q."""
    if p.shape[-1] <= spectrum.LARGEST_IN_LANES:
        values = spectrum.measure(spectrum.length, p, q)
    else:
        values = np.array([*map(_large_distance, p, q, strict=True)])
    return precision.mended([values], _distance, p, q)


def exp(p: Floats, v: Floats) -> Solution:
    """P exp(P⁻¹V)."""
    return representable(_solve("exp", _exp, p, v))


def log(p: Floats, q: Floats) -> Solution:
    """P log(P⁻¹Q)."""
    return _solve("log", _log, p, q)


def geodesic(p: Floats, q: Floats, t: Floats) -> Solution:
    """P (P⁻¹Q)ᵗ."""
    return representable(_solve("geodesic", _geodesic, p, q, t))


def transport(p: Floats, q: Floats, v: Floats) -> Solution:
    """T V Tᵀ with T = (Q P⁻¹)^½."""
    return _solve("transport", _transport, p, q, v)


def _solve(name: str, careful: precision.Algorithm, *arrays: Floats) -> Solution:
    quick = small.solve if arrays[0].shape[-1] < dense.SMALLEST else dense.solve
    (out, rows), codes = quick(name, *arrays), all_done(len(arrays[0]))
    if len(rows):
        out[rows], codes[rows] = precision.solve(careful, *(x[rows] for x in arrays))
    return out, codes


def representable(solution: Solution) -> Solution:
    """Fail the rows whose matrix, the last result, has underflowed out of the cone."""
    *_, matrices, codes = solution
    if np.count_nonzero(lost := matrices.diagonal(0, 1, 2) <= 0):
        codes[(codes == DONE) & lost.any(axis=1)] = OUTSIDE
    return solution


def _large_distance(p: Floats, q: Floats) -> float:
    """The quick way of `spectrum`, through LAPACK; NaN where it is in doubt."""
    check_interrupt()
    with np.errstate(all="ignore"):
        scale = np.exp2(np.rint(np.log2(q[0, 0] / p[0, 0])))
        lower = st.cholesky(st.symmetric(p[..., None]))
        gap = st.whitened(lower, (q / scale - p)[..., None])[..., 0]
        if not np.isfinite(gap).all():
            return math.nan
        values = np.linalg.eigvalsh(gap)
        result = math.hypot(*(np.log1p(values) + np.log(scale))) * math.sqrt(0.5)
        error = abs(values).max() / (1 + values[0])
    return result if error <= spectrum.LOSS * min(result, 16) else math.nan


def _distance(p: Stack, q: Stack) -> tuple[Stack, ...]:
    pair = pencil.reduce(p, q)
    return st.norm(pair.logs) * math.sqrt(0.5), pair.loss()


def _exp(p: Stack, v: Stack) -> tuple[Stack, ...]:
    p = st.symmetric(p)
    lower = st.cholesky(p)
    logs, vectors = st.eigh(st.whitened(lower, v))
    frame, size = st.product(lower, vectors), st.largest(logs)
    short = p + st.congruence(frame, precision.expm1(logs))
    frame = frame * precision.exp(0.5 * logs)
    return np.where(size < 1, short, st.congruence(frame, np.ones_like(logs))), 1 + size


def _log(p: Stack, q: Stack) -> tuple[Stack, ...]:
    pair = pencil.reduce(p, q)
    return st.congruence(pair.frame(), pair.logs), pair.loss()


def _geodesic(p: Stack, q: Stack, t: Stack) -> tuple[Stack, ...]:
    pair = pencil.reduce(p, q)
    frame = pair.frame() * precision.exp(0.5 * t * pair.logs)
    point = st.congruence(frame, np.ones_like(pair.logs))
    return pencil.at_ends(t, st.symmetric(p), st.symmetric(q), point), pair.loss()


def _transport(p: Stack, q: Stack, v: Stack) -> tuple[Stack, ...]:
    pair = pencil.reduce(p, q)
    return st.congruence(pair.end_frame(), pair.tangent(v)), pair.loss()
