"""The modified Bessel function I of order ν > −1, as a function of s = x² ≥ 0.

With ρ = √(ν² + s), Debye's expansion (DLMF 10.41.3) is a series in 1/ρ that holds for every order.
The power series takes over where ρ is small, and where s is so small that Debye's would cancel.
"""

import functools
import math
from collections.abc import Callable
from fractions import Fraction

from symgeo.native.control import Cell, patched, repeat
from symgeo.native.lanes import Lanes, Mask, where
from symgeo.native.special.blocks import (
    Real,
    clear_of_underflow,
    constant,
    outlined,
    polynomial,
    times,
)
from symgeo.native.special.gamma import binet
from symgeo.native.special.logarithm import log1p, log_ratio
from symgeo.native.twofold import Twofold

# The least ρ for Debye's expansion, its number of terms, and how many of them need a low word.
_DEBYE = {Lanes: (32.0, 16, 0), Twofold: (128.0, 22, 16)}


@functools.cache
def _debye_polynomial(k: int) -> list[Fraction]:
    """The coefficients of p^k, p^(k + 2), …, p^3k in Uₖ(p), by DLMF 10.41.9."""
    if k == 0:
        return [Fraction(1)]
    result = [Fraction(0)] * (k + 1)
    for j, c in enumerate(_debye_polynomial(k - 1)):
        power = k - 1 + 2 * j
        result[j] += c * (Fraction(power, 2) + Fraction(1, 8 * (power + 1)))
        result[j + 1] -= c * (Fraction(power, 2) + Fraction(5, 8 * (power + 3)))
    return result


@outlined
def _debye_sum(derivative: int, nu: Real, rho: Real) -> Real:
    """Σ Uₖ(p) / νᵏ over k ≥ 1 at p = ν / ρ; or that of Uₖ / 2 + p Uₖ′."""
    _, count, wide = _DEBYE[type(rho)]
    inverse = 1.0 / rho
    p = nu * inverse
    square = p * p
    total: Real = Lanes.of(0.0)
    for k in range(count - 1, 0, -1):
        terms = _debye_polynomial(k)
        if derivative:
            terms = [c * (k + 2 * j + Fraction(1, 2)) for j, c in enumerate(terms)]
        if k >= wide:
            total = polynomial(square.hi, terms).plus_product(total, inverse.hi)
        else:
            row = functools.reduce(lambda a, c: a * square + c, map(Twofold.of, reversed(terms)))
            total = row + inverse * total
    return inverse * total


def _power_series(nu: Real, s: Real, wanted: Mask) -> tuple[Real, Real]:
    """Σ tₖ and Σ tₖ / (ν + 1 + k) over k ≥ 1, for the terms tₖ of ₀F₁(; ν + 1; s/4)."""
    least = 2.0 ** (-56 if isinstance(s, Lanes) else -104)
    term = Cell(where(wanted, constant(s, 1.0), 0.0))
    total, weighted, k = Cell(constant(s, 0.0)), Cell(constant(s, 0.0)), Cell(Lanes.of(2.0))
    with repeat(lambda: term.value.hi > 0.0):
        live = term.value.hi > 0.0
        share = term.value * (1.0 / ((nu + k.value) * k.value))
        total.value += term.value
        weighted.value = weighted.value.plus_product(share, k.value)
        following = share * times(s, 0.25)
        term.value = where(live & (following.hi > total.value.hi * least), following, 0.0)
        k.value += 1.0

    def with_first_term(x: Real) -> Real:
        return clear_of_underflow(lambda s: s * x / times(nu + 1.0, 4.0), s)

    return with_first_term(total.value), with_first_term(weighted.value)


def _by_region(
    nu: Real, s: Real, near: Callable[[Real, Real], Real], far: Callable[[Real], Real]
) -> Real:
    """`near` of the power series' sums, or `far` of ρ."""
    valid = (nu > -1.0) & (nu.hi < 2.0**400) & (s.hi >= 0.0) & (s.hi < 2.0**1020)
    square = s.plus_product(nu, nu)
    small = valid & ((square.hi < _DEBYE[type(s)][0] ** 2) | (s.hi < (nu.hi + 1.0) * 8.0))
    result = patched(constant(s, math.nan), small, lambda: near(*_power_series(nu, s, small)))
    return patched(result, valid & ~small, lambda: far(square.sqrt()))


@outlined
def log_bessel_i(nu: Real, s: Real) -> Real:
    """log ₀F₁(; ν + 1; s/4) = log(Γ(ν + 1) (2/x)^ν I_ν(x))."""

    def far(rho: Real) -> Real:
        # Stirling's formula for Γ(ν + 1) is merged in, so that its large terms cancel on paper.
        order, excess = nu + 1.0, s / (rho + nu)
        rest = binet(order) + log1p(_debye_sum(0, nu, rho)) - times(log_ratio(rho, order), 0.5)
        return excess.plus_product(-nu, log1p((excess - 2.0) / times(order, 2.0))) + (rest - 1.0)

    return _by_region(nu, s, lambda total, _: log1p(total), far)


@outlined
def bessel_i_ratio(nu: Real, s: Real) -> Real:
    """I_{ν+1}(x) / (x I_ν(x))."""

    def near(total: Real, weighted: Real) -> Real:
        return (1.0 / (nu + 1.0) + weighted) / times(total + 1.0, 2.0)

    def far(rho: Real) -> Real:
        slope = (_debye_sum(1, nu, rho) + 0.5) / (_debye_sum(0, nu, rho) + 1.0)
        return 1.0 / (rho + nu) - slope / rho / rho

    return _by_region(nu, s, near, far)
