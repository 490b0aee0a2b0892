"""Logarithms, from log(a / b) = 2 atanh((a − b) / (a + b)) once the exponents are split off."""

import math
import struct
from fractions import Fraction
from typing import Any

from symgeo.native.control import Cell, when
from symgeo.native.lanes import Int, Lanes, Mask, fma, rint, where
from symgeo.native.special import fitted
from symgeo.native.special.blocks import (
    LOG_2,
    by_precision,
    finite_or,
    lookup,
    polynomial,
    scaled,
    series,
    times,
)
from symgeo.native.twofold import Twofold

_STEPS = 256
_FRACTION = 2**52 - 1
_TINY = 2.0**-1022


def _bits(x: float) -> int:
    return int(struct.unpack("q", struct.pack("d", x))[0])


def _exponent(bits: Int) -> Lanes:
    """floor(bits / 2⁵²). AVX2 cannot convert a 64-bit integer, so it is laid into a double."""
    return ((bits >> 52) ^ (_bits(2.0**52) + 2048)).as_bits() - (2.0**52 + 2048)


def _split_normal(x: Lanes) -> tuple[Lanes, Lanes]:
    least = _bits(math.sqrt(0.5))
    above = x.bits() - least
    return _exponent(above), ((above & _FRACTION) + least).as_bits()


def _split_any(x: Lanes) -> tuple[Lanes, Lanes]:
    tiny = x < _TINY
    k, m = _split_normal(where(tiny, x * 2.0**54, x))
    k = finite_or(where(tiny, k - 54.0, k), x)
    return where(x > 0.0, k, where(x.equals(0.0), -math.inf, math.nan)), m


def _outside(x: Lanes, least: float, most: float) -> Mask:
    """By the bits: LLVM turns comparisons with the least normal into a long test of class."""
    return (x.bits() < _bits(least)) | (x.bits() >= _bits(most))


def _split(x: Lanes) -> tuple[Lanes, Lanes]:
    """k and m with x = 2ᵏ m and √½ ≤ m < √2. Where log x is not finite, k is log x."""
    k, m = map(Cell, _split_normal(x))
    with when(_outside(x, _TINY, math.inf)):
        k.value, m.value = _split_any(x)
    return k.value, m.value


def _log_of_parts(k: Lanes, f: Lanes) -> Lanes:
    """k log 2 + log(1 + f). As 2s = f − s·f, the rounding of s touches only a correction."""
    s = f / (f + 2.0)
    z = s * s
    return fma(k, float(LOG_2), fma(s, fma(z, polynomial(z, fitted.ATANH), -f), f))


def log_of_normal(x: Lanes) -> Lanes:
    """log x for a positive, normal, finite x; any number otherwise. It has no branch."""
    k, m = _split_normal(x)
    return _log_of_parts(k, m - 1.0)


def _log(x: Lanes) -> Lanes:
    k, m = _split(x)
    return _log_of_parts(k, m - 1.0)


def _log1p(x: Lanes) -> Lanes:
    total = x + 1.0
    k, m = _split(total)
    scale = (m.bits() - total.bits() + _bits(1.0)).as_bits()
    lost = where(abs(k) < 53.0, (x - (total - 1.0)) * scale, 0.0)
    return _log_of_parts(k, (m - 1.0) + lost)


def _aligned(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """k and a / 2ᵏ, which is within a factor of 3/2 of b."""
    gap = a.bits() - b.bits() + 2**51
    return _exponent(gap), (a.bits() - (gap & ~_FRACTION)).as_bits()


def _log_ratio(a: Lanes, b: Lanes) -> Lanes:
    k, top, bottom = map(Cell, (*_aligned(a, b), b))
    with when(_outside(a, _TINY, math.inf) | _outside(b, 4 * _TINY, 2.0**1021)):
        # Scaling by powers of two changes no bit of the result in the other lanes.
        (above, m), (below, bottom.value) = _split_any(a), _split_any(b)
        step, top.value = _aligned(m, bottom.value)
        k.value = above - below + step
    s = (top.value - bottom.value) / (top.value + bottom.value)
    z = s * s
    return fma(s * z, polynomial(z, fitted.ATANH), fma(k.value, float(LOG_2), s + s))


def _log_of_step(mp: Any, i: int) -> Any:
    return mp.log(mp.mpf(max(i, 1)) / _STEPS)


def _nearest_step(m: Lanes) -> Lanes:
    return rint(m * _STEPS) * (1 / _STEPS)


def _assembled(k: Lanes, step: Lanes, gap: Twofold, base: Twofold) -> Twofold:
    """log(2ᵏ · step · (1 + gap / base))."""
    s = gap / (base + times(gap, 0.5))
    fine = s * series(s * s, lambda i: Fraction(1, (2 * i + 1) * 4**i), 0.51 / _STEPS**2)
    coarse = lookup(_log_of_step, 2 * _STEPS, step * _STEPS)
    return finite_or(Twofold.of(LOG_2) * k + coarse + fine, k)


def _log_twofold(x: Twofold) -> Twofold:
    k, m = _split(x.hi)
    step = _nearest_step(m)
    gap = Twofold(m - step)
    return _assembled(k, step, gap if x.lo is None else gap + scaled(x.lo, -k), Twofold(step))


def _log1p_twofold(x: Twofold) -> Twofold:
    total = finite_or(x + 1.0, x.hi)
    k, m = _split(total.hi)
    step = _nearest_step(m)
    gap = where(k.equals(0.0), x - (step - 1.0), scaled(total, -k) - step)
    return _assembled(k, step, gap, Twofold(step))


def _log_ratio_twofold(a: Twofold, b: Twofold) -> Twofold:
    (above, top), (below, bottom) = _split(a.hi), _split(b.hi)
    k, m = _split_normal(top / bottom)
    step = _nearest_step(m)
    a, b = scaled(a, -(above + k)), scaled(b, -below)
    # The step has nine bits, so the high words cancel exactly.
    gap = Twofold(fma(-step, b.hi, a.hi))
    if a.lo is not None or b.lo is not None:
        gap = gap + (Twofold(b.low) * -step + a.low)
    return _assembled(above - below + k, step, gap, b * step)


log = by_precision(_log, _log_twofold)
log1p = by_precision(_log1p, _log1p_twofold)
log_ratio = by_precision(_log_ratio, _log_ratio_twofold)
