"""The largest and the smallest eigenvalue of P⁻¹Q, the quick way: in lanes, or through LAPACK."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.geometry import cone, lapack, spectrum
from symgeo.geometry.precision import LARGEST_EXACT
from symgeo.geometry.spectrum import LARGEST_IN_LANES, LOSS, Spectrum
from symgeo.native import cache, special
from symgeo.native.control import Cell, loop, patched
from symgeo.native.lanes import Lanes, fma, maximum, minimum, where
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats

cost = cone.cost


def span(p: Floats, q: Floats, *, step: bool = False) -> Floats:
    """log(λmax / λmin), NaN where it is in doubt, and log λmax: together `(2, rows)`.

    With `step`, `q` holds Q − P.
    """
    if p.shape[-1] <= LARGEST_IN_LANES:
        return spectrum.run(_compiled(step), p, q, 2)
    return large_span(*(np.ascontiguousarray(0.5 * x + 0.5 * x.mT) for x in (p, q)), step=step)


def large_span(p: Floats, q: Floats, *, step: bool = False) -> Floats:
    """The same through LAPACK, for matrices that are exactly symmetric."""
    with lapack.single_threaded(), np.errstate(all="ignore"):
        return np.array([_large(*pair, step) for pair in zip(p, q, strict=True)]).T


@functools.cache
def _compiled(step: bool) -> Callable[..., int]:
    return spectrum.compiled(cache.source_key(_finish), _finish, step=step)


def _finish(found: Spectrum) -> list[Lanes]:
    ratio, scale, values, conditioning = found
    least, most, lost = Cell(values[0]), Cell(values[0]), Cell(ratio + values[0])
    for i in loop(1, values.size):
        least.value, most.value = minimum(values[i], least.value), maximum(values[i], most.value)
        lost.value += values[i]  # The extremes would pass over NaN.
    low, high = least.value * scale, most.value * scale
    shrink, size = 1.0 / (1.0 + low), maximum(high, -low)
    length = special.log1p((high - low) * shrink)
    # An error in the factor of P moves each eigenvalue in proportion to it.
    # Nothing more accurate takes the larger matrices.
    blur = patched(Lanes.of(0.0), values.size <= LARGEST_EXACT, conditioning)
    error = fma(size, shrink, blur * maximum(-low * shrink, minimum(size, Lanes.of(1.0))))
    sure = (error <= LOSS * minimum(length, Lanes.of(16.0))) & (abs(lost.value) < math.inf)
    sure &= (low > -1.0) & ((length > 2.0**-500) | scale.equals(0.0))
    return [where(sure, length, math.nan), special.log(ratio) + special.log1p(high)]


def _large(p: Floats, q: Floats, step: bool) -> Any:
    check_interrupt()
    scale = 1.0 if step else np.exp2(np.rint(np.log2(q[0, 0] / p[0, 0])))
    gap = q * (1 / scale)
    if not step:
        gap -= p
    low, high = lapack.extreme_eigenvalues(gap, p.copy())
    length = np.log1p((high - low) / (1 + low))
    sure = low > -1 and max(high, -low) / (1 + low) <= LOSS * min(length, 16)
    sure = sure and min(scale, 1) * p.diagonal().min() > 2.0**-900
    return length if sure else math.nan, np.log1p(high) + np.log(scale)
