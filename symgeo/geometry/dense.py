"""The cone's geodesics for one pair of large matrices, from one eigendecomposition in LAPACK.

With P = A Aᵀ and V = A diag(e) Aᵀ, each e errs by a few roundings of the largest. That is enough
unless the ratios of Q to P are far apart; the result is then NaN, and `pencil` takes the pair.
"""

import math
from typing import Any

import numpy as np

from symgeo.geometry import lapack
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats

SMALLEST = 65  # Below it, the lanes take eight pairs in less time than LAPACK takes three.
_SPREAD = 2.0**11  # The most that an eigenvalue's relative error may exceed a rounding by


def solve(name: str, *arrays: Floats) -> tuple[Floats, Any]:
    """The results of a method of `cone`, and the rows that are in doubt."""
    method = {"exp": exp, "log": log, "geodesic": geodesic, "transport": transport}[name]
    out = np.empty_like(arrays[0])
    with lapack.single_threaded(), np.errstate(all="ignore"):
        for row, given in enumerate(zip(*arrays, strict=True)):
            check_interrupt()
            out[row] = method(*given)  # type: ignore[operator]
    return out, np.flatnonzero(~np.isfinite(out).all(axis=(1, 2)))


def _symmetric(a: Floats) -> Floats:
    return 0.5 * a + 0.5 * a.T


def _spectrum(p: Floats, v: Floats) -> tuple[Floats, Floats, Floats]:
    """e, the rows of A⁻¹, and those of Aᵀ."""
    if not p.diagonal().min() > 2.0**-900:
        return np.full(len(p), math.nan), p, p
    return lapack.eigenvectors(_symmetric(v), _symmetric(p))


def _logs(p: Floats, q: Floats) -> tuple[Floats, Floats, Floats]:
    """As `_spectrum`, but with the logarithms of the eigenvalues of P⁻¹Q."""
    scale = np.exp2(np.rint(np.log2(q.diagonal() / p.diagonal()).mean()))
    values, inverse, frame = _spectrum(p, q / scale - p)
    sure = abs(values).max() <= _SPREAD * (1 + values[0]) and scale * p.diagonal().min() > 2.0**-900
    return np.log1p(values) + (np.log(scale) if sure else math.nan), inverse, frame


def _assembled(frame: Floats, values: Floats) -> Floats:
    return _symmetric(frame.T * values @ frame)


def exp(p: Floats, v: Floats) -> Floats:
    values, _, frame = _spectrum(p, v)
    size = abs(values).max()
    if size < 1:
        return _symmetric(p) + _assembled(frame, np.expm1(values))
    return _assembled(frame, np.exp(values) if size < 500 else values * math.nan)


def log(p: Floats, q: Floats) -> Floats:
    logs, _, frame = _logs(p, q)
    return _assembled(frame, logs)


def geodesic(p: Floats, q: Floats, t: float) -> Floats:
    if t in (0, 1):
        return _symmetric(q if t else p)
    logs, _, frame = _logs(p, q)
    return _assembled(frame, np.exp(t * logs) if abs(t) <= 2 else logs * math.nan)


def transport(p: Floats, q: Floats, v: Floats) -> Floats:
    logs, inverse, frame = _logs(p, q)
    carrier = frame.T * np.exp(logs / 2) @ inverse
    return _symmetric(carrier @ v @ carrier.T)
