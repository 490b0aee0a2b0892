"""Double-double arithmetic over lanes: about 32 digits, as the sum of two doubles.

The algorithms are Dekker's and Knuth's error-free sums and products. A sum errs by a few units of
2⁻¹⁰⁶ times |a| + |b|; a product, quotient or root by as much times the result.
"""

from fractions import Fraction
from typing import Any

from llvmlite import ir

from symgeo.native.lanes import Lanes, Mask, Value, fma, where


def two_sum(a: Lanes, b: Lanes) -> Twofold:
    """a + b, exactly."""
    total = a + b
    share = total - a
    return Twofold(total, (a - (total - share)) + (b - share))


def quick_sum(a: Lanes, b: Lanes) -> Twofold:
    """a + b, exactly if |a| ≥ |b|."""
    total = a + b
    return Twofold(total, b - (total - a))


class Twofold(Value):
    """hi + lo. `lo` is None where it is known to be 0, which saves the work on it."""

    def __init__(self, hi: Lanes, lo: Lanes | None = None) -> None:
        self.hi, self.lo = hi, lo

    @staticmethod
    def of(x: Twofold | Lanes | Fraction | float) -> Twofold:
        if isinstance(x, Twofold):
            return x
        if isinstance(x, Lanes | float):
            return Twofold(Lanes.of(x))
        rest = x - Fraction(float(x))
        return Twofold(Lanes.of(float(x)), Lanes.of(float(rest)) if rest else None)

    @property
    def low(self) -> Lanes:
        return Lanes.of(0.0 if self.lo is None else self.lo)

    def parts(self) -> list[ir.Value]:
        return [self.hi.value, self.low.value]

    def rebuilt(self, parts: list[ir.Value]) -> Twofold:
        return Twofold(*map(Lanes, parts))

    def __add__(self, other: Any) -> Twofold:
        other = Twofold.of(other)
        total = two_sum(self.hi, other.hi)
        lows = [x.lo for x in (self, other) if x.lo is not None]
        return quick_sum(total.hi, total.low + sum(lows[1:], lows[0])) if lows else total

    def __mul__(self, other: Any) -> Twofold:
        other = Twofold.of(other)
        product = self.hi * other.hi
        rest = fma(self.hi, other.hi, -product)
        if self.lo is None and other.lo is None:
            return Twofold(product, rest)
        for a, b in ((self.lo, other.hi), (other.lo, self.hi)):
            if a is not None:
                rest = fma(a, b, rest)
        return quick_sum(product, rest)

    def __truediv__(self, other: Any) -> Twofold:
        other = Twofold.of(other)
        quotient = self.hi / other.hi
        rest = fma(-quotient, other.hi, self.hi)
        if self.lo is not None:
            rest = rest + self.lo
        if other.lo is not None:
            rest = fma(-quotient, other.lo, rest)
        return quick_sum(quotient, rest / other.hi)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Twofold:
        return Twofold(-self.hi, None if self.lo is None else -self.lo)

    def __sub__(self, other: Any) -> Twofold:
        return self + -Twofold.of(other)

    def __rsub__(self, other: Any) -> Twofold:
        return -self + other

    def __rtruediv__(self, other: Any) -> Twofold:
        return Twofold.of(other) / self

    def __abs__(self) -> Twofold:
        return where(self.hi < 0.0, -self, self)

    def sqrt(self) -> Twofold:
        root = self.hi.sqrt()
        rest = (fma(-root, root, self.hi) + self.low) / (root + root)
        return quick_sum(root, where(root > 0.0, rest, 0.0))

    def plus_product(self, a: Any, b: Any) -> Twofold:
        return self + Twofold.of(a) * b

    def equals(self, other: Any) -> Mask:
        other = Twofold.of(other)
        return self.hi.equals(other.hi) & self.low.equals(other.low)

    def __lt__(self, other: Any) -> Mask:
        other = Twofold.of(other)
        return (self.hi < other.hi) | (self.hi.equals(other.hi) & (self.low < other.low))

    def __le__(self, other: Any) -> Mask:
        return (self < other) | self.equals(other)

    def __gt__(self, other: Any) -> Mask:
        return Twofold.of(other) < self

    def __ge__(self, other: Any) -> Mask:
        return Twofold.of(other) <= self
