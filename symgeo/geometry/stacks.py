"""Linear algebra on stacks of matrices, `(n, m, rows)`, and of vectors, `(d, rows)`.

With the rows last, NumPy's own loops run across them at full speed however small the matrices are.
Small matrices go to the lanes, large ones to LAPACK, and mpmath numbers to mpmath. Only the size of
a matrix decides, and no sum is left to NumPy, whose order would depend on the number of rows.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symgeo.geometry import eigen, tiles
from symgeo.geometry.precision import Stack, context, ratio, rows_first, sqrt
from symgeo.runtime.threads import check_interrupt

_LARGE = 56**2  # Entries of a matrix; eight of them then outgrow the processor's cache.
_LARGEST_EIGEN = 96  # The order up to which the lanes find eigenvectors
_GRADED = 64  # A ratio of column norms from which LAPACK's usual SVD loses too much


def transposed(a: Stack) -> Stack:
    return a.swapaxes(0, 1)


def symmetric(a: Stack) -> Stack:
    half = 0.5 * a
    return np.where(a == transposed(a), a, half + transposed(half))


def skew(a: Stack) -> Stack:
    return 0.5 * (a - transposed(a))


def identity(d: int) -> Stack:
    return np.eye(d)[:, :, None]


def diagonal(a: Stack) -> Stack:
    return a.diagonal().T


def outer(x: Stack, y: Stack) -> Stack:
    return x[:, None] * y


def largest(a: Stack) -> Stack:
    """The largest magnitude in each row."""
    return abs(a).reshape(-1, a.shape[-1]).max(axis=0)


def _in_lanes(*stacks: Stack) -> bool:
    return context() is None and max([a.shape[0] * a.shape[1] for a in stacks]) <= _LARGE


def _run(kernel: Callable[..., None], inputs: Sequence[Stack], *shapes: Any) -> list[Stack]:
    outputs = [np.empty((*shape, inputs[0].shape[-1])) for shape in shapes]
    kernel(*[np.ascontiguousarray(a, float) for a in inputs], *outputs)
    return outputs


def _each(function: Callable[..., Any], *stacks: Stack) -> list[Stack]:
    """`function`, of matrices to a tuple of arrays, on each row."""
    results = []
    for matrices in zip(*map(rows_first, stacks), strict=True):
        check_interrupt()
        results.append(function(*map(np.ascontiguousarray, matrices)))
    return [np.stack(parts, axis=-1) for parts in zip(*results, strict=True)]


def product(a: Stack, b: Stack) -> Stack:
    if _in_lanes(a, b):
        return _run(tiles.product_transposed, [a, transposed(b)], (len(a), b.shape[1]))[0]
    return _each(lambda x, y: [x @ y], a, b)[0]


def apply(a: Stack, x: Stack) -> Stack:
    """Matrices times vectors."""
    return product(a, x[:, None])[:, 0]


def congruence(a: Stack, middle: Stack) -> Stack:
    """a · middle · aᵀ, exactly symmetric. A vector stands for a diagonal matrix."""
    left = a * middle if middle.ndim == 2 else product(a, middle)
    return symmetric(product(left, transposed(a)))


def inner(a: Stack, b: Stack) -> Stack:
    """The sum of the products of all entries, for each row."""
    rows = a.shape[-1]
    return product(a.reshape(1, -1, rows), b.reshape(-1, 1, rows))[0, 0]


def norm(a: Stack) -> Stack:
    """The root of the sum of all squares, for each row, free of overflow and underflow."""
    scale = largest(a)
    unit = ratio(a, scale)
    return scale * sqrt(inner(unit, unit))


def cholesky(a: Stack) -> Stack:
    """The lower factor; not finite where a matrix is within rounding of a singular one."""
    if _in_lanes(a):
        return _run(tiles.cholesky, [a], a.shape[:2])[0]
    return _each(_cholesky, a)[0]


def _cholesky(a: Any) -> list[Any]:
    mp = context()
    if mp is None:
        try:
            return [np.linalg.cholesky(a)]
        except np.linalg.LinAlgError:
            return [np.full_like(a, np.nan)]
    try:
        return [np.array(mp.cholesky(mp.matrix(a.tolist()), tol=0).tolist())]
    except ValueError as error:
        raise np.linalg.LinAlgError from error


def solve_lower(lower: Stack, b: Stack) -> Stack:
    """lower⁻¹ b, for matrices or vectors b."""
    if b.ndim == 2:
        return solve_lower(lower, b[:, None])[:, 0]
    if _in_lanes(lower):
        return _run(tiles.solve_lower, [lower, b], b.shape[:2])[0]
    return _each(_solve_lower, lower, b)[0]


def _solve_lower(lower: Any, b: Any) -> list[Any]:
    if context() is None:
        # Reversed, it is upper triangular, so LU swaps no rows. SciPy's own triangular solver
        # would wake a second pool of BLAS threads.
        return [np.linalg.solve(lower[::-1, ::-1], b[::-1])[::-1]]
    out = b.astype(object)
    for i in range(len(b)):
        out[i] = (out[i] - lower[i, :i] @ out[:i]) / lower[i, i]
    return [out]


def whitened(lower: Stack, a: Stack) -> Stack:
    """lower⁻¹ a lower⁻ᵀ, symmetrised."""
    return symmetric(solve_lower(lower, transposed(solve_lower(lower, a))))


def svd(a: Stack) -> tuple[Stack, Stack, Stack]:
    """U, s and V with a = U diag(s) Vᵀ, for `a` at least as tall as it is wide.

    The values are in no order. In doubles, the error is a few roundings of each column of `a`,
    however their scales differ. A column of U may be 0 where its value is.
    """
    height, width, _ = a.shape
    if _in_lanes(a):
        v, s, u = _run(tiles.jacobi, [transposed(a)], (width, width), (width, 1), (width, height))
        return transposed(u), s[:, 0], transposed(v)
    u, s, v = _each(_lapack_svd if context() is None else _exact_svd, a)
    return u, s, v


def value_errors(columns: Stack, v: Stack) -> Stack:
    """The errors of the values of `svd`, in roundings, from the sizes of the columns."""
    return 2 * (columns[:, None] * abs(v)).max(axis=0)


def _lapack_svd(a: Any) -> tuple[Any, Any, Any]:
    width, sizes = a.shape[1], abs(a).max(axis=0)
    if np.isfinite(sizes).all():
        if sizes.max() <= _GRADED * sizes.min():
            u, s, v = np.linalg.svd(a, full_matrices=False)
            return u, s, v.T
        from scipy.linalg.lapack import dgejsv  # SciPy is slow to import.

        s, u, v, work, _, failed = dgejsv(a, joba=0, jobr=0, jobp=0)
        if not failed:
            return u, s * (work[0] / work[1]), v
    return np.full_like(a, np.nan), np.full(width, np.nan), np.full((width, width), np.nan)


def _exact_svd(a: Any) -> tuple[Any, Any, Any]:
    """mpmath's error goes with the largest column, so it gets more digits to match."""
    mp = context()
    sizes = [mp.mag(size) for size in abs(a).max(axis=0) if size] or [0]
    with mp.extraprec(min(max(sizes) - min(sizes), 8000)):
        u, s, v = (np.array(x.tolist()) for x in mp.svd_r(mp.matrix(a.tolist())))
    return u, s[:, 0], v.T


def eigh(a: Stack) -> tuple[Stack, Stack]:
    """The eigenvalues and eigenvectors of symmetric matrices, to a few roundings of their norm."""
    if context() is None and len(a) <= _LARGEST_EIGEN:
        values, vectors = _run(eigen.eigh, [a], (len(a), 1), a.shape[:2])
        return values[:, 0], transposed(vectors)
    values, vectors = _each(_eigh, a)
    return values, vectors


def _eigh(a: Any) -> Sequence[Any]:
    if mp := context():
        values, vectors = (np.array(x.tolist()) for x in mp.eigsy(mp.matrix(a.tolist())))
        return values[:, 0], vectors
    return np.linalg.eigh(a) if np.isfinite(a).all() else (a[0] * np.nan, a * np.nan)
