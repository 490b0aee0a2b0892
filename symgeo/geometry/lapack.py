"""SciPy's LAPACK through ctypes, which, unlike SciPy's own wrappers, releases the GIL."""

import ctypes
import functools
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from symgeo.runtime.tiers import Floats

_BLOCK = 32  # Columns of the workspace for the reduction to tridiagonal form
_lock = threading.Lock()
_users, _limits = 0, None


@functools.cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  Its BLAS must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded() -> Iterator[None]:
    """Keep BLAS to one thread while any of ours is inside: each has a matrix of its own."""
    global _users, _limits
    with _lock:
        _limits = _limits if _users else _controller().limit(limits=1)
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users and _limits is not None:
                _limits.restore_original_limits()


@functools.cache
def _routine(name: str, arity: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arity)(address)


def _call(name: str, *arguments: Any) -> bool:
    """Pass everything by reference, and then `info`; return whether the routine succeeded."""
    kinds = {int: ctypes.c_int, float: ctypes.c_double, bytes: ctypes.c_char}
    boxed: list[Any] = [kinds[type(x)](x) if type(x) in kinds else x for x in (*arguments, 0)]
    places = [x.ctypes.data if isinstance(x, np.ndarray) else ctypes.addressof(x) for x in boxed]
    _routine(name, len(places))(*places)
    return not boxed[-1].value


def extreme_eigenvalues(a: Floats, b: Floats) -> tuple[Any, Any]:
    """The least and the greatest λ with a x = λ b x; NaN unless b is definite and all is finite.

    Both matrices are symmetric and C-contiguous, and are overwritten. Bisection finds the two
    eigenvalues in O(d) steps, where all of them would take O(d²).
    """
    d, failed = len(a), (np.float64(math.nan),) * 2
    if not (_call("dpotrf", b"L", d, b, d) and _call("dsygst", 1, b"L", d, a, d, b, d)):
        return failed
    diagonal, beside, found, work = (np.zeros(size) for size in (d, d, d, _BLOCK * d))
    _call("dsytrd", b"L", d, a, d, diagonal, beside, found, work, len(work))
    scale = np.maximum(abs(diagonal).max(), abs(beside).max())
    if not (np.isfinite(scale) and np.isfinite(b.diagonal()).all()):
        return failed
    band = [x / (scale or 1.0) for x in (diagonal, beside)]
    counts, blocks, splits, spare = (np.zeros(3 * d, np.intc) for _ in range(4))
    ends = []
    for rank in (1, d):
        outputs = counts, counts[1:], found, blocks, splits, work, spare
        if not _call("dstebz", b"I", b"E", d, 0.0, 0.0, rank, rank, 0.0, *band, *outputs):
            return failed
        ends.append(found[0] * scale)
    return ends[0], ends[1]


def eigenvectors(a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """The λ with a x = λ b x, ascending, the x as rows with xᵀ b x = 1, and the rows b x.

    The matrices are as for `extreme_eigenvalues`, and so is NaN.
    """
    d = len(a)
    values, work, places = (
        np.empty(d),
        np.empty(1 + 6 * d + 2 * d * d),
        np.empty(3 + 5 * d, np.intc),
    )
    spaces = work, len(work), places, len(places)
    if not (
        np.isfinite(a).all() and _call("dsygvd", 1, b"V", b"L", d, a, d, b, d, values, *spaces)
    ):
        values[:] = math.nan
    upper = np.triu(b)  # LAPACK has left Lᵀ there, for b = L Lᵀ.
    return values, a, a @ upper.T @ upper
