"""log Γ and its derivatives, for x > 0.

In float64 each is one rational function, beside a log x that log Γ and ψ share. In double-double
a small x is shifted up by the recurrence, to where Stirling's series (DLMF 5.11, 5.15) is exact.
"""

import math
from fractions import Fraction

from symgeo.native.control import Cell, loop, patched, when
from symgeo.native.lanes import Lanes, Mask, fma, minimum, where
from symgeo.native.special import fitted
from symgeo.native.special.blocks import (
    Real,
    bernoulli,
    by_precision,
    clear_of_underflow,
    constant,
    finite_or,
    polynomial,
    series,
    times,
)
from symgeo.native.special.logarithm import log, log_of_normal
from symgeo.native.twofold import Twofold

_HALF_LOG_2PI = Fraction("0.91893853320467274178032973640561763986139747363778")
_SHIFT = 20
# Past this the rational corrections no longer count, and their polynomials would overflow.
_HUGE = 2.0**64


def _unusual(x: Lanes) -> Mask:
    return ~((x >= 0.5) & (x < _HUGE))


def _by_range(x: Lanes, small: Lanes, huge: Lanes) -> Lanes:
    return where(x > 0.0, finite_or(where(x < 0.5, small, huge), x), math.nan)


def _lgamma(x: Lanes) -> Lanes:
    log_x = log_of_normal(x)
    above, below = (polynomial(x, part) for part in fitted.BINET)
    stirling = fma(x - 0.5, log_x - 1.0, float(_HALF_LOG_2PI - Fraction(1, 2)))

    def rare() -> Lanes:
        full = patched(log_x, x < 2.0**-1022, lambda: log(x))
        return _by_range(x, fma(x, polynomial(x, fitted.LGAMMA_SMALL), -full), stirling)

    return patched(stirling + above / below, _unusual(x), rare)


def _digamma(x: Lanes) -> Lanes:
    log_x = log_of_normal(x)
    above, below = (polynomial(x, part) for part in fitted.DIGAMMA)
    return patched(
        log_x - above / (x * below),
        _unusual(x),
        lambda: _by_range(x, polynomial(x, fitted.DIGAMMA_SMALL) - 1.0 / x, log_x),
    )


def _power(x: Real, n: int) -> Real:
    if n == 1:
        return x
    half = _power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _polygamma(k: int, x: Lanes) -> Lanes:
    if k == 0:
        return _digamma(x)

    def leading_terms() -> Lanes:
        size = where(x < 1.0, k, 1.0) + where(x < 1.0, 0.0, k / 2 / x)
        result = size * ((-1) ** (k + 1) * math.factorial(k - 1)) / minimum(x, 1.0)
        for _ in range(k):
            result = result / x
        return where(x > 0.0, result, math.nan)

    above, below = (polynomial(x, part) for part in fitted.POLYGAMMA[k])
    usual = above / (below * _power(x, k + 1))
    return patched(usual, ~((x > 2.0**-60) & (x < 2.0**32)), leading_terms)


def _stirling_tail(k: int, inverse: Twofold) -> Twofold:
    """Σ B₂ₙ (2n + k − 1)! / (2n)! · inverse^(2n − 2), over n ≥ 1."""

    def coefficient(i: int) -> Fraction:
        return bernoulli(2 * i + 2) * math.factorial(2 * i + k + 1) / math.factorial(2 * i + 2)

    return series(inverse * inverse, coefficient, _SHIFT**-2)


def _shifted(x: Twofold) -> tuple[Mask, Twofold]:
    small = x.hi < _SHIFT
    return small, patched(x, small, lambda: x + float(_SHIFT))


def _log_rising_factorial(x: Twofold) -> Twofold:
    """log x(x + 1)…(x + n − 1), with the factors paired from both ends."""
    outer = x * (x + (_SHIFT - 1.0))
    product = Cell(outer)
    for i in loop(1, _SHIFT // 2):
        product.value = product.value * (outer + (i * (_SHIFT - 1 - i)).as_number())
    return log(product.value)


def _lgamma_twofold(x: Twofold) -> Twofold:
    small, y = _shifted(x)
    inverse = 1.0 / y
    rest = inverse * _stirling_tail(-1, inverse) + (_HALF_LOG_2PI - Fraction(1, 2))
    result = (y - 0.5) * (log(y) - 1.0) + rest
    result = patched(result, small, lambda: result - _log_rising_factorial(x))
    return patched(result, x.hi < 2.0**-200, lambda: where(x.hi > 0.0, -log(x), math.nan))


def _polygamma_twofold(k: int, x: Twofold) -> Twofold:
    small, y = _shifted(x)
    inverse = 1.0 / y
    size = (_stirling_tail(k, inverse) * inverse + math.factorial(k) / 2) * inverse
    size = size + math.factorial(k - 1) if k else size - log(y)
    size = clear_of_underflow(lambda first: math.prod([inverse] * k, start=first), size)
    total = Cell(size)
    with when(small):
        powers = Cell(Twofold.of(0.0))
        for i in loop(0, _SHIFT):
            powers.value = powers.value + _power(1.0 / (x + (_SHIFT - 1 - i).as_number()), k + 1)
        total.value = where(small, size + powers.value * math.factorial(k), size)
    return where(x.hi > 0.0, times(total.value, (-1.0) ** (k + 1)), math.nan)


def binet(x: Real) -> Real:
    """log Γ(x) − (x − ½) log x + x − ½ log 2π, to a few units of absolute error, for x > 0."""
    if isinstance(x, Lanes):
        above, below = (polynomial(minimum(_HUGE, x), part) for part in fitted.BINET)
        usual, least = above / below, 0.5
    else:
        inverse = 1.0 / x
        usual, least = inverse * _stirling_tail(-1, inverse), _SHIFT
    return patched(
        usual, x.hi < least, lambda: lgamma(x) - (x - 0.5) * log(x) + x - constant(x, _HALF_LOG_2PI)
    )


lgamma = by_precision(_lgamma, _lgamma_twofold)
polygamma = by_precision(_polygamma, _polygamma_twofold)
