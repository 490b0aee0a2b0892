"""exp and expm1, from x = k log 2 + r and a polynomial in r."""

import math
from fractions import Fraction
from typing import Any

from symgeo.native.control import patched
from symgeo.native.lanes import Lanes, fma, maximum, minimum, rint, where
from symgeo.native.special import fitted
from symgeo.native.special.blocks import (
    LOG_2,
    ROUNDER,
    Real,
    by_precision,
    finite_or,
    lookup,
    polynomial,
    power_of_two,
    remainder,
    scaled,
    series,
    times,
)
from symgeo.native.twofold import Twofold

_STEPS = 256


def _reduced(x: Lanes) -> tuple[Lanes, Lanes]:
    """k + ROUNDER and m such that exp(x) = 2ᵏ (1 + m)."""
    rounded = fma(x, float(1 / LOG_2), ROUNDER)
    r = remainder(x, rounded - ROUNDER, LOG_2, 2)
    return rounded, fma(r * r, polynomial(r, fitted.EXP), r)


def _any_power(x: Lanes, k: Lanes, mantissa: Real) -> Real:
    """exp(x) = 2ᵏ · mantissa, where it may overflow or underflow."""
    result = where(x < -746.0, 0.0, scaled(mantissa, k))
    return finite_or(result, where(x > 710.0, math.inf, result.hi))


def _exp(x: Lanes) -> Lanes:
    rounded, m = _reduced(x)
    mantissa = m + 1.0
    usual = (mantissa.bits() + (rounded.bits() << 52)).as_bits()
    return patched(usual, ~(abs(x) < 708.0), lambda: _any_power(x, rounded - ROUNDER, mantissa))


def _expm1(x: Lanes) -> Lanes:
    rounded, m = _reduced(minimum(710.0, maximum(-50.0, x)))
    half = power_of_two(rounded - (ROUNDER + 1))  # 2ᵏ itself overflows before the result does.
    return where(abs(x) < 2.0**-60, x, fma(half, m, half - 0.5) * 2.0)


def _root_of_two_less_one(mp: Any, i: int) -> Any:
    return mp.expm1(mp.ln2 * (i - _STEPS) / _STEPS)


def _reduced_twofold(x: Twofold) -> tuple[Lanes, Twofold]:
    """k and m such that exp(x) = 2ᵏ (1 + m)."""
    steps = rint(x.hi * float(_STEPS / LOG_2))
    k = rint(steps * (1 / _STEPS))
    r = remainder(x, steps, LOG_2 / _STEPS, 2)
    fine = r * series(r, lambda i: Fraction(1, math.factorial(i + 1)), 0.35 / _STEPS)
    coarse = lookup(_root_of_two_less_one, 2 * _STEPS, fma(k, -_STEPS, steps) + _STEPS)
    return k, coarse + fine * (coarse + 1.0)


def _exp_twofold(x: Twofold) -> Twofold:
    k, m = _reduced_twofold(x)
    return _any_power(x.hi, k, m + 1.0)


def _expm1_twofold(x: Twofold) -> Twofold:
    k, m = _reduced_twofold(x)
    power = power_of_two(k)
    usual = times(m, power) + (Twofold(power) - 1.0)
    far = ~(abs(x.hi) < 700.0)
    return patched(usual, far, lambda: where(x.hi < 0.0, -1.0, exp(x)))


exp = by_precision(_exp, _exp_twofold)
expm1 = by_precision(_expm1, _expm1_twofold)
