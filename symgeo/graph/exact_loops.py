"""Integrals, series and sign changes in mpmath, by the rules that the kernels use.

`body(ts)` gives a formula at an array of abscissas, and the sum of the sizes of its terms.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Body = Callable[[Any], Any]
_REACH, _LEVELS = 13, 9  # In half-units of t; and how often the step may be halved
_MOST_BITS = 160  # No integral is refined beyond this.


def integral(mp: Any, body: Body) -> Any:
    bits = min(mp.prec, _MOST_BITS)

    def terms(ts: Any) -> Any:
        abscissas = np.array([mp.exp(mp.sinh(t)) for t in ts], dtype=object)
        weights = abscissas * np.array([mp.cosh(t) for t in ts], dtype=object)
        return [part * weights for part in body(abscissas)]

    first, coarse = terms(np.arange(-_REACH, _REACH + 1) / 2)
    size, value, step = mp.fsum(coarse) / 2, mp.fsum(first) / 2, 0.5
    if not size or not mp.isfinite(size):
        return size
    live = np.flatnonzero(coarse > size * mp.ldexp(1, -bits))
    if max(coarse[0], coarse[-1]) > size * 2.0**-60:
        return mp.nan
    low, high = (live[0] - _REACH - 1) / 2, (live[-1] - _REACH + 1) / 2
    for level in range(_LEVELS):
        step /= 2
        new, sizes = terms(np.arange(low + step, high, 2 * step))
        old, value = value, value / 2 + step * mp.fsum(new)
        size = size / 2 + step * mp.fsum(sizes)
        if level and not abs(value - old) > size * mp.ldexp(1, -3 * bits // 5):
            return value
    return value if abs(value - old) < size * 2.0**-50 else mp.nan


def series(mp: Any, body: Body, count: Any) -> Any:
    if not mp.isfinite(count):
        return mp.nan
    return mp.fsum(body(np.array([mp.mpf(k) for k in range(int(count))], dtype=object))[0])


def crossing(mp: Any, body: Body, bits: int, enough: float = 0) -> Any:
    low, high, t = -np.inf, np.inf, 0.0
    while high - low > 2.0**-bits * (abs(t) + 1) + enough and abs(t) < 1e300:
        (value,), _ = body(np.array([mp.mpf(t)], dtype=object))
        low, high = (t, high) if value > 0 or (mp.isnan(value) and t < 0) else (low, t)
        t = 2 * low + 1 if high == np.inf else 2 * high - 1 if low == -np.inf else (low + high) / 2
    return mp.mpf(t)
