"""The modified Bessel function K and its derivatives in the order, by the trapezoid rule.

    dᵏK_ν(x)/dνᵏ = ½ ∫₀^∞ tᵏ exp(νt − x cosh t) (1 ± exp(−2νt)) dt,   − for odd k  (DLMF 10.32.9).

For ν ≥ 0 every term is positive. The nodes run outwards from the peak, at sinh t = ν / x, and the
exponent is measured from there. The result is NaN for |ν| > 2⁴⁰ and for x outside 2^±900.
"""

import math
from fractions import Fraction

from symgeo.native.control import Cell, patched, repeat
from symgeo.native.lanes import Lanes, copysign, floor, where
from symgeo.native.special.blocks import Real, outlined, series, times
from symgeo.native.special.exponential import exp, expm1
from symgeo.native.special.logarithm import log, log1p
from symgeo.native.twofold import Twofold

_TINY = 2.0**-900


class _Integrand:
    """exp(νt − x cosh t) about its peak. What is computed only once is kept in double-double."""

    def __init__(self, nu: Real, x: Real) -> None:
        self.single = isinstance(x, Lanes)
        # Both the tails that are cut off and the error of the rule are about exp(−depth).
        self.depth = 46.0 if self.single else 82.0
        self.valid = (abs(nu.hi) <= 2.0**40) & (x.hi > _TINY) & (x.hi < 1 / _TINY)
        self.nu = where(self.valid, abs(nu), 0.0)
        nu, x = Twofold.of(self.nu), Twofold.of(where(self.valid, x, 1.0))
        larger = where(nu.hi > x.hi, nu, x)
        ratio = where(nu.hi > x.hi, x, nu) / larger
        rho = larger * (ratio * ratio + 1.0).sqrt()
        excess = nu * (nu / (rho + x))
        self.peak = log1p((nu + excess) / x)
        self.log_height = nu * self.peak - excess
        self.rho = self.rounded(rho)
        self.rising = self.rounded(times(rho + nu, 0.5))
        self.falling = self.rounded(times(x * (x / (rho + nu)), 0.5))
        # The transform of the integrand decays as exp(−πω/2) for small ρ, exp(−ω²/2ρ) for large.
        frequency = (rho.hi * (2 * self.depth) + (2 * self.depth / math.pi) ** 2).sqrt()
        # A step of five bits makes every node exact.
        self.step = ((2 * math.pi / frequency).bits() & -(2**48)).as_bits()

    def rounded(self, x: Twofold) -> Real:
        return x.hi if self.single else x

    def drop(self, offset: Real) -> Real:
        """How far the exponent at `offset` from the peak is below the peak's."""
        square = offset * offset
        even = series(square, lambda i: Fraction(1, math.factorial(2 * i + 2)), 4.0)
        odd = series(square, lambda i: Fraction(1, math.factorial(2 * i + 3)), 4.0)

        def far() -> Real:
            growth = exp(offset)
            right, left = growth - (offset + 1.0), 1.0 / growth + (offset - 1.0)
            return self.rising * right + self.falling * left

        near = square * (self.rho * even + self.nu * offset * odd)
        return patched(near, square.hi > 4.0, far)

    def sums(self, k: int) -> tuple[Twofold, Twofold]:
        """The rule's sums for the orders 0 and k, without the factor step · height / 2."""
        first = (floor(self.peak.hi / self.step) + 0.5) * self.step
        node, stride = Cell(first), Cell(self.step)
        total, moment = Cell(Twofold.of(0.0)), Cell(Twofold.of(0.0))
        with repeat(lambda: node.value > 0.0):
            t, live = node.value, node.value > 0.0
            drop = self.drop(self.rounded(t - self.peak))
            weight, mirror = exp(-drop), expm1(self.nu * (t * -2.0))
            term = weight * (mirror + 2.0)
            total.value += where(live, term, 0.0)
            if k:
                term = weight * -mirror if k % 2 else term
                for _ in range(k):
                    term = term * t
                moment.value += where(live, term, 0.0)
            onward = live & (drop.hi < self.depth)
            turn = where(live & (stride.value > 0.0), first - self.step, 0.0)
            node.value = where(onward, t + stride.value, turn)
            stride.value = where(onward, stride.value, -self.step)
        return total.value, moment.value


@outlined
def log_bessel_k(nu: Real, x: Real) -> Real:
    """log(eˣ K_ν(x))."""
    f = _Integrand(nu, x)
    result = f.log_height + log(f.sums(0)[0] * (f.step * 0.5))
    return where(f.valid, f.rounded(result), math.nan)


@outlined
def bessel_k_moment(k: int, nu: Real, x: Real) -> Real:
    """(dᵏK_ν(x)/dνᵏ) / K_ν(x), for k from 1 to 4; NaN where its terms come near underflow."""
    f = _Integrand(nu, x)
    total, moment = f.sums(k)
    result = f.rounded(moment / total)
    sound = result.hi > _TINY
    if k % 2:
        sound = (sound & (f.nu.hi > _TINY)) | f.nu.hi.equals(0.0)
        result = times(result, copysign(1.0, nu.hi))
    return where(f.valid & sound, result, math.nan)
