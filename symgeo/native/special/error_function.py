"""erf, erfc and log erfc: a power series for |x| < ½, and erfcx(x) = exp(x²) erfc(x) beyond."""

import math
from fractions import Fraction
from typing import Any

from symgeo.native.control import Cell, loop, patched
from symgeo.native.lanes import Lanes, copysign, fma, where
from symgeo.native.special import fitted
from symgeo.native.special.blocks import (
    PI,
    Real,
    by_precision,
    clear_of_underflow,
    constant,
    lookup,
    outlined,
    polynomial,
    series,
    times,
)
from symgeo.native.special.exponential import exp, expm1
from symgeo.native.special.logarithm import log, log1p
from symgeo.native.twofold import Twofold

_SLOPE = Fraction("1.12837916709551257389615890312154517168810125865800")  # 2 / √π
_STEP, _NODES = 11 / 32, 26


def _erf_near_zero(x: Real) -> Real:
    terms = series(x * x, lambda i: _SLOPE * (-1) ** i / (math.factorial(i) * (2 * i + 1)), 0.25)
    return x * terms if isinstance(x, Lanes) else clear_of_underflow(terms.__mul__, x)


def _erfcx_rational(x: Lanes) -> Lanes:
    above, below = (polynomial(x, part) for part in fitted.ERFCX)
    return above / below


def _weight(mp: Any, i: int) -> Any:
    return mp.exp(-((i * _STEP) ** 2)) * _STEP / mp.pi * (2 if i else 1)


def _erfcx_trapezoid(x: Twofold) -> Twofold:
    """The trapezoid rule on (x/π) ∫ exp(−t²) / (x² + t²) dt, less the share of its poles.

    The method is Chiarella and Reichel's; it errs by about exp(−π² / step²).
    """
    square = x * x
    total = Cell(Twofold.of(0.0))
    for i in loop(0, _NODES):
        index = (_NODES - 1 - i).as_number()
        total.value += lookup(_weight, 32, index) / (square + index * index * _STEP**2)
    poles = times(exp(square), 2.0) / expm1(x * (2 * PI / Fraction(_STEP)))
    return x * total.value - where(x.hi < math.pi / _STEP, poles, 0.0)


_erfcx = by_precision(_erfcx_rational, _erfcx_trapezoid)


def _capped(x: Real, most: float) -> Real:
    return where(x.hi > most, most, x)


def _erfc_of_size(x: Real) -> Real:
    """erfc |x| for |x| ≥ ½. The part of x² that rounding would lose is kept apart."""
    x = _capped(abs(x), 30.0)
    square = Twofold(x.hi) * x.hi
    rest = _erfcx(x)
    if isinstance(x, Lanes):
        return exp(-square.hi) * fma(rest, -square.low, rest)
    lost = (Twofold(x.hi * 2.0) + x.low) * x.low
    root = exp(times(square, -0.5))
    return clear_of_underflow(root.__mul__, root * rest * (1.0 - lost + lost.hi * lost.hi * 0.5))


@outlined
def erf(x: Real) -> Real:
    return patched(
        _erf_near_zero(x),
        ~(abs(x.hi) < 0.5),
        lambda: times(1.0 - _erfc_of_size(x), copysign(1.0, x.hi)),
    )


@outlined
def erfc(x: Real) -> Real:
    def far() -> Real:
        tail = _erfc_of_size(x)
        return where(x.hi < 0.0, 2.0 - tail, tail)

    return patched(1.0 - _erf_near_zero(x), ~(abs(x.hi) < 0.5), far)


@outlined
def log_erfc(x: Real) -> Real:
    # Past the cap, x² hides the change in log erfcx.
    right = patched(constant(x, 0.0), x.hi >= 0.5, lambda: log(_erfcx(_capped(x, 2.0**60))) - x * x)
    return patched(right, ~(x.hi >= 0.5), lambda: log1p(-erf(x)))
