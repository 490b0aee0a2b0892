"""Arithmetic that is exact on fractions, and else shows how much of a result is rounding."""

import random
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np

from symgeo.graph.exact import mp

_EXACT_BITS = 6000  # Longer fractions are rounded.
_LARGEST = 2**1200  # Of a binary exponent
_LARGEST_ARGUMENT = 1100  # Likewise; reducing a larger one needs too many digits of π or log 2.
GUARD_BITS = 24


class Undefined(ArithmeticError):
    """A pole, or a value that is out of reach. It is evidence of nothing."""


def inexact(x: Any) -> Any:
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def as_fraction(x: Any) -> Fraction:
    if isinstance(x, Fraction | float | int):
        return Fraction(x)
    if abs(mp.mag(x or 1)) > _EXACT_BITS:
        raise Undefined("a number is too long")
    return Fraction(*mpmath.libmp.to_rational(x._mpf_))


def real(x: Any) -> Any:
    if isinstance(x, mp.mpc) or x != x:
        raise Undefined("a number that is not real has no order")
    return x


class Arithmetic:
    """With `noise` bits, each inexact result is shaken in its last place, at random.

    Cancellation then gives garbage that changes with the precision, never a steady wrong value.
    This is stochastic arithmetic, after Vignes. `watched` holds the arguments of functions, which
    might hide such garbage, each with whether the function is continuous at 0.
    """

    def __init__(self, noise: int | None = None) -> None:
        self.noise, self._source = noise, random.Random(noise) if noise else None
        self.watched: list[tuple[Any, bool]] = []
        self.coarse = False  # Whether a limit was taken, which has fewer digits than the rest

    def rounded(self, x: Any) -> Any:
        if isinstance(x, Fraction):
            if x.numerator.bit_length() + x.denominator.bit_length() < _EXACT_BITS:
                return x
            x = inexact(x)
        if isinstance(x, mp.mpc) and not x.imag:
            x = x.real
        if not x or not mp.isfinite(x):
            return x
        if abs(mp.mag(x)) > _LARGEST:
            raise Undefined("a number is too large or too small")
        if self._source is None or self.noise is None:
            return x
        return x + x * mp.ldexp(self._source.uniform(-1, 1), -self.noise)

    def watch(self, x: Any, continuous: bool = False) -> None:
        if self.noise:
            self.watched.append((x, continuous))

    def add(self, terms: Iterable[Any]) -> Any:
        exact, rest = Fraction(0), []
        for x in terms:
            if isinstance(x, Fraction):
                exact = (
                    self.rounded(exact + x) if isinstance(exact, Fraction) else exact + inexact(x)
                )
            else:
                rest.append(x)
        return self.rounded(mp.fsum([inexact(exact), *rest])) if rest else exact

    def multiply(self, factors: Iterable[Any]) -> Any:
        product: Any = Fraction(1)
        for x in factors:
            if isinstance(x, Fraction) and isinstance(product, Fraction):
                product = self.rounded(product * x)
            else:
                product = inexact(product) * inexact(x)
        return self.rounded(product)

    def subtract(self, a: Any, b: Any) -> Any:
        return self.add([a, -b])

    def power(self, base: Any, exponent: Any) -> Any:
        whole = isinstance(exponent, Fraction) and exponent.denominator == 1
        self.watch(base, continuous=isinstance(exponent, Fraction) and exponent > 0)
        if not base and not real(exponent) >= 0:
            raise Undefined("a division by zero")
        if whole and isinstance(base, Fraction):
            length = base.numerator.bit_length() + base.denominator.bit_length() - 2
            if length * abs(exponent) < _EXACT_BITS:
                return base**exponent
        if whole and abs(exponent) < 2**20:
            return self.rounded(inexact(base) ** int(exponent))
        if isinstance(base, mp.mpc):
            self.watch(base.imag)  # Its sign picks the branch.
        return self.apply(mp.power, [base, exponent], continuous=True)

    def apply(self, function: Callable[..., Any], args: list[Any], continuous: bool = False) -> Any:
        numbers = [x for x in args if not isinstance(x, list)]
        for x in numbers:
            self.watch(x, continuous)
            if isinstance(x, mp.mpc) and not continuous:
                self.watch(x.imag)
        given = [[*map(inexact, x)] if isinstance(x, list) else self._argument(x) for x in args]
        finite = all(mp.isfinite(x) for x in given if not isinstance(x, list))
        sizes = [mp.mag(x) for x in given if finite and not isinstance(x, list)]
        if function is not mp.log and max(sizes, default=0) > _LARGEST_ARGUMENT:
            raise Undefined("an argument is too large")
        try:
            value = mp.convert(function(*given))
        except (ValueError, TypeError, ArithmeticError, mp.NoConvergence) as error:
            raise Undefined(str(error)) from None
        except (NotImplementedError, MemoryError, RecursionError) as error:
            raise Undefined(repr(error)) from None
        if finite and not mp.isfinite(value):
            raise Undefined("a pole")
        return self.rounded(value)

    def _argument(self, x: Any) -> Any:
        """A fraction that does not fit the precision is rounded like any other result."""
        if not isinstance(x, Fraction):
            return x
        fits = x.denominator.bit_count() == 1 and x.numerator.bit_length() <= mp.prec
        return inexact(x) if fits else self.rounded(inexact(x))

    def matmul(self, a: Any, b: Any) -> Any:
        if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
            return np.frompyfunc(lambda *xs: self.multiply(xs), 2, 1)(a, b)
        product = np.empty((a.shape[0], b.shape[1]), dtype=object)
        for i, j in np.ndindex(product.shape):
            product[i, j] = self.add(map(self.multiply, zip(a[i], b[:, j], strict=True)))
        return product

    def solve(self, matrix: np.ndarray, right: np.ndarray) -> tuple[Any, np.ndarray | None]:
        """The determinant and, unless that is 0, matrix⁻¹ right; by Gauss–Jordan elimination."""
        rows, pivots, size = np.hstack([matrix, right]).tolist(), [], len(matrix)
        for k in range(size):
            best = max(range(k, size), key=lambda i: abs(inexact(rows[i][k])))
            rows[k], rows[best] = rows[best], rows[k]
            pivots.append(rows[k][k] if best == k else -rows[k][k])
            if not pivots[-1]:
                return Fraction(0), None
            if k < size - 1 or right.size:
                scale = self.power(rows[k][k], Fraction(-1))
                rows[k] = [self.multiply([x, scale]) for x in rows[k]]
            for i in (i for i in range(0 if right.size else k, size) if i != k):
                pairs, factor = zip(rows[i], rows[k], strict=True), rows[i][k]
                rows[i] = [self.subtract(a, self.multiply([factor, b])) for a, b in pairs]
        return self.multiply(pivots), np.array(rows, dtype=object)[:, size:]

    def determinant(self, matrix: np.ndarray) -> Any:
        return self.solve(matrix, matrix[:, :0])[0]

    def inverse(self, matrix: np.ndarray) -> np.ndarray:
        found = self.solve(matrix, identity(len(matrix)))[1]
        if found is None:
            raise Undefined("a matrix is singular")
        return found


def identity(size: int) -> np.ndarray:
    return np.array([[Fraction(i == j) for j in range(size)] for i in range(size)], dtype=object)
