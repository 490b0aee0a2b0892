"""Bounds on the distance between normals. The arguments and results are as in `normal`."""

import math

import numpy as np

from symgeo.geometry import lift, normal, precision, spectrum
from symgeo.geometry import stacks as st
from symgeo.geometry.cone import Solution
from symgeo.geometry.precision import Stack, exp, expm1, log, log1p, ratio, rounding, sinh
from symgeo.geometry.stacks import product, transposed
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats

_MOST_PIECES = 2**24


def lower_bound(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats) -> Solution:
    """The distance in the cone between the Calvo–Oller embeddings."""
    arrays = p_mean, p_cov, q_mean, q_cov
    if p_mean.shape[1] >= spectrum.LARGEST_IN_LANES:
        return precision.solve(_lower_bound, *arrays)
    values = spectrum.measure(spectrum.length, *embedded_step(*arrays), step=True)
    return precision.mended([values], _lower_bound, *arrays)


def embedded_step(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats) -> list[Floats]:
    """The embedding of p and the step to that of q, after a shift that centres p."""
    rows, d = p_mean.shape
    p, gap = np.zeros((rows, d + 1, d + 1)), np.zeros((rows, d + 1, d + 1))
    with np.errstate(all="ignore"):
        gap[:, 0, 1:] = gap[:, 1:, 0] = shift = q_mean - p_mean
        gap[:, 1:, 1:] = (q_cov - p_cov) + shift[:, None] * shift[:, :, None]
    p[:, 0, 0], p[:, 1:, 1:] = 1, p_cov
    return [p, gap]


def bracket(p_mean: Floats, p_cov: Floats, q_mean: Floats, q_cov: Floats, eps: Floats) -> Solution:
    """The sums of both bounds over pieces of the geodesic, halved until they are within 1 + eps."""
    return precision.solve(_bracket, p_mean, p_cov, q_mean, q_cov, eps)


def embedded_logs(mean: Stack, logs: Stack) -> tuple[Stack, Stack]:
    """The logs of the eigenvalues of N(mean, diag exp(logs)) embedded, and their errors.

    N(0, I) embeds as I. The errors are in roundings.
    """
    d, rows = mean.shape
    gap, factor = (np.zeros((d + 1, d + 1, rows), mean.dtype) for _ in range(2))
    gap[:d, :d] = st.identity(d) * expm1(logs) + st.outer(mean, mean)
    gap[:d, d] = gap[d, :d] = factor[d, :d] = mean
    factor[:d, :d], factor[d, d] = st.identity(d) * exp(0.5 * logs), 1
    near = st.norm(gap) <= 0.75
    found, errors = np.empty_like(gap[0]), np.empty_like(gap[0])
    if near.any():
        found[:, near] = log1p(st.eigh(gap[..., near])[0])
        errors[:, near] = 4 * st.largest(found[:, near])
    if not near.all():
        _, values, v = st.svd(factor[..., ~near])
        found[:, ~near] = 2 * log(values)
        errors[:, ~near] = 2 * st.value_errors(abs(factor[..., ~near]).max(axis=0), v) / values
    return found, errors


def _lower(mean: Stack, logs: Stack) -> tuple[Stack, Stack]:
    """The bound, and its error in roundings."""
    found, errors = embedded_logs(mean, logs)
    return st.norm(found) * math.sqrt(0.5), st.largest(errors)


def _upper(mean: Stack, logs: Stack) -> Stack:
    """√Jeffreys."""
    terms = np.concatenate([2 * sinh(0.5 * logs), mean, mean * exp(-0.5 * logs)])
    return st.norm(terms) * math.sqrt(0.5)


def _lower_bound(p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack) -> tuple[Stack, ...]:
    pair, mean, blur = normal.standardise(p_mean, p_cov, q_mean, q_cov)
    bound, error = _lower(mean, pair.logs)
    return bound, ratio(error + blur, bound) + pair.loss()


def _bracket(
    p_mean: Stack, p_cov: Stack, q_mean: Stack, q_cov: Stack, eps: Stack
) -> tuple[Stack, ...]:
    # A cut that misses the geodesic by a fraction of a piece changes the sums by its square.
    path = normal.connect(p_mean, p_cov, q_mean, q_cov)
    (length, loss), problem = path.length(), path.problem
    (lower, error), upper = _lower(problem.mean, problem.logs), _upper(problem.mean, problem.logs)
    room, pieces = np.minimum(eps, 1e-3) / 4, 1
    while True:
        # Both bounds move outwards by more than their rounding error, which must fit within eps.
        doubt = 2 * rounding() * (loss + ratio(error, length))
        margin = np.minimum(room / 2, 1e-10) + doubt
        low, high = lower * (1 - margin), upper * (1 + margin)
        rows = np.flatnonzero((high > (1 + eps * 0.999) * low) & (doubt <= room))
        pieces *= 2
        if not len(rows) or pieces > _MOST_PIECES:
            doubt[rows] = math.nan
            return low, high, doubt / room * precision.TOLERANCE / rounding()
        lower[rows], upper[rows], error[rows] = _sums(path, rows, pieces)


def _sums(path: normal.Path, rows: Stack, pieces: int) -> Stack:
    """Both bounds summed over equal pieces, and the error of the sums."""
    room = precision.chunk_rows(len(path.problem.mean))
    run = min(pieces, 2 ** int(math.log2(room)))  # Pieces of one row that are taken together
    sums = np.zeros((3, len(rows)), path.problem.mean.dtype)
    for first in range(0, len(rows), room // run):
        some = slice(first, first + room // run)
        for start in range(0, pieces, run):
            check_interrupt()
            cuts = np.arange(start, start + run + 1) / pieces
            sums[:, some] += _run_sums(path, rows[some], cuts)
    sums[2] /= math.sqrt(pieces)  # Roundings add as random errors do.
    return sums


def _run_sums(path: normal.Path, rows: Stack, cuts: Stack) -> Stack:
    copies, count = np.tile(rows, len(cuts)), len(rows)
    problem, found = lift.rows_of(path.problem, copies), lift.rows_of(path.lift, copies)
    points = normal.station(problem, found, np.repeat(cuts, count).astype(found.s.dtype))
    a, b = (
        normal.Station(*(x[..., part] for x in points))
        for part in (slice(None, -count), slice(count, None))
    )
    step = product(transposed(a.k), b.factor)
    u, values, _ = st.svd(step)
    mean, logs = st.apply(transposed(u), st.apply(step, b.drift) - a.drift), 2 * log(values)
    lower, error = _lower(mean, logs)
    error = error + b.loss * (1 + st.largest(b.drift))
    parts = np.array([lower, _upper(mean, logs), error]).reshape(3, -1, count)
    return st.apply(parts, np.ones_like(parts[0]))
