"""Run an algorithm on stacks in doubles, and again with more digits for the rows that need them.

An algorithm returns its results and then each row's *loss*: the relative error that it expects,
in roundings. The same code runs on arrays of mpmath numbers, through the functions here.
"""

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import all_done
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.threads import check_interrupt

Stack = NDArray[Any]  # Rows along the last axis: `(rows,)`, `(d, rows)` or `(n, m, rows)`
Algorithm = Callable[..., Sequence[Stack]]
TOLERANCE = 3e-11
_ENTRIES = 2**15  # Of a stack of matrices, so that the temporaries stay in the processor's cache
LARGEST_EXACT = 20  # mpmath would take hours on larger matrices.
_MOST_DIGITS = 2500

_context: ContextVar[Any] = ContextVar("mpmath", default=None)
context = _context.get
_tolerance = ContextVar("tolerance", default=TOLERANCE)


def within(tolerance: float, solver: Callable[..., Any]) -> Callable[..., Any]:
    """`solver`, but content with doubles wherever they reach this relative tolerance."""

    def loosely(*arrays: Any) -> Any:
        _tolerance.set(tolerance)
        return solver(*arrays)

    return lambda *arrays: copy_context().run(loosely, *arrays)


def rounding() -> Any:
    """The unit roundoff of the numbers in use."""
    return 2.0**-53 if context() is None else context().eps


def _elementwise(name: str, double: np.ufunc) -> Callable[[Stack], Stack]:
    def function(x: Stack) -> Stack:
        if context() is None:
            return double(np.ascontiguousarray(x))  # A strided loop may round differently.
        return np.frompyfunc(getattr(context(), name), 1, 1)(x)

    return function


sqrt, exp, expm1, log, log1p, sinh, cosh, tanh = (
    _elementwise(name, getattr(np, name))
    for name in ("sqrt", "exp", "expm1", "log", "log1p", "sinh", "cosh", "tanh")
)
asinh = _elementwise("asinh", np.arcsinh)


def ratio(a: Any, b: Stack, limit: Any = 0.0) -> Stack:
    """a / b, and `limit` where b is 0."""
    zero = b == 0
    return np.where(zero, limit, a / np.where(zero, 1.0, b)) if zero.any() else a / b


def chunk_rows(d: int) -> int:
    """How many rows to work on at once."""
    rows = min(_ENTRIES // d**2, 4096)
    return max(rows // 8 * 8, 8 if d <= 64 else 1)


def solve(algorithm: Algorithm, *arrays: NDArray[np.float64]) -> tuple[NDArray[Any], ...]:
    """Apply `algorithm` to arrays with rows first; return its results and each row's code."""
    d = max(array.shape[-1] for array in arrays if array.ndim == 3)
    step, parts = chunk_rows(d), []
    with np.errstate(all="ignore"):
        for first in range(0, len(arrays[0]), step):
            check_interrupt()
            stacks = [rows_last(x[first : first + step]).astype(float, "C") for x in arrays]
            parts.append([*map(rows_first, _solve_chunk(algorithm, stacks, d))])
    return tuple(np.concatenate(part) for part in zip(*parts, strict=True))


def mended(
    quick: Sequence[NDArray[Any]], algorithm: Algorithm, *arrays: NDArray[np.float64]
) -> tuple[NDArray[Any], ...]:
    """As `solve`, but only for the rows in which the first of the `quick` results is NaN."""
    results, (rows,) = (*quick, all_done(len(quick[0]))), np.isnan(quick[0]).nonzero()
    if len(rows):
        parts = solve(algorithm, *(x[rows] for x in arrays))
        for result, part in zip(results, parts, strict=True):
            result[rows] = part
    return results


def rows_last(array: NDArray[Any]) -> Stack:
    return array.transpose(*range(1, array.ndim), 0)  # `moveaxis` takes ten times as long.


def rows_first(stack: Stack) -> NDArray[Any]:
    return stack.transpose(-1, *range(stack.ndim - 1))


def _solve_chunk(algorithm: Algorithm, stacks: list[Stack], d: int) -> list[Stack]:
    *results, loss = algorithm(*stacks)
    codes = np.where((loss * rounding() <= _tolerance.get()) & _finite(results), DONE, UNRESOLVED)
    for row in np.flatnonzero(codes != DONE) if d <= LARGEST_EXACT else ():
        exact = _solve_exactly(algorithm, [x[..., row : row + 1] for x in stacks], loss[row])
        if exact:
            codes[row] = DONE if _finite(exact).all() else OUTSIDE
            for result, value in zip(results, exact, strict=True):
                result[..., row] = value[..., 0]
    return [*results, codes]


def _finite(results: Sequence[Stack]) -> Stack:
    return np.all([np.isfinite(x).reshape(-1, x.shape[-1]).all(axis=0) for x in results], axis=0)


def _solve_exactly(algorithm: Algorithm, stacks: list[Stack], loss: Any) -> list[Stack]:
    """One row's results, or nothing. A loss of NaN means that more digits will not help."""
    import mpmath  # It is slow to import.

    mp = mpmath.mp.clone()
    mp.dps = 30 + int(math.log10(loss)) if 1 < loss < math.inf else 60
    token = _context.set(mp)
    try:
        while mp.dps < _MOST_DIGITS:
            try:
                *results, (loss,) = algorithm(*map(np.frompyfunc(mp.mpf, 1, 1), stacks))
            except ZeroDivisionError, np.linalg.LinAlgError:
                loss = math.inf
            if loss * mp.eps <= TOLERANCE / 1000:
                return [x.astype(float) for x in results]
            if mp.isnan(loss):
                break
            mp.dps *= 2
        return []
    finally:
        _context.reset(token)
