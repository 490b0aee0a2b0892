"""Evaluate SymPy formulas with mpmath. Nothing here passes through the compiler."""

import functools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from symgeo.graph.exact import mp
from symgeo.verify.arithmetic import Arithmetic, Undefined, identity, inexact, real
from symgeo.verify.quadrature import cuts_of, integrate
from symgeo.verify.scalars import Scalars

Point = dict[Any, Any]  # A fraction or an mpmath number for each symbol, or an array of them

_MAX_TERMS = 5000


def _body(expr: Any) -> Any:
    return expr.func(expr.function, *expr.limits[:-1]) if expr.limits[1:] else expr.function


class Evaluator(Scalars):
    """The values of formulas at one point, with sums, integrals and matrices, which are arrays."""

    def _exp(self, expr: Any) -> Any:
        x = self(expr.args[0])
        return self._of_matrix(mp.expm, x) if isinstance(x, np.ndarray) else self._Application(expr)

    def _terms(self, expr: Any) -> Iterator[Any]:
        """The terms of a sum or a product, along its outermost index."""
        index, low, high = expr.limits[-1]
        body, first, last = _body(expr), self.whole(low), self.whole(high)
        if not -1 <= last - first <= _MAX_TERMS:
            raise Undefined("a sum runs backwards, or is too long")
        return (self.given({index: Fraction(k)})(body) for k in range(first, last + 1))

    def _Sum(self, expr: Any) -> Any:
        if expr.limits[-1].has(sp.oo, -sp.oo):
            return self._unbounded(expr, mp.nsum)
        terms = [*self._terms(expr)]
        return self._added(terms) if terms else Fraction(0)

    def _Product(self, expr: Any) -> Any:
        if expr.limits[-1].has(sp.oo, -sp.oo):
            return self._unbounded(expr, mp.nprod)
        return self.do.multiply(self._terms(expr))

    def _term(self, expr: Any) -> Callable[[Any], Any]:
        """The summand or integrand, as a function of the outermost variable."""
        body, point = _body(expr), self.point
        return lambda t: inexact(Evaluator({**point, expr.limits[-1][0]: t})(body))

    def _coarse_bits(self) -> int:
        if mp.prec > 500:
            raise Undefined("a limit is needed to too many digits")
        self.do.coarse = True
        return min(mp.prec // 3, 110)

    def _Integral(self, expr: Any) -> Any:
        x, *ends = expr.limits[-1]
        if len(ends) < 2:
            raise Undefined("an integral has no limits")
        (low, high), bits, term = map(real, map(self, ends)), self._coarse_bits(), self._term(expr)
        if low == high:
            return Fraction(0)
        cuts = cuts_of(expr.function, x, self)
        found = integrate(lambda t: [term(t)], low, high, cuts, mp.ldexp(1, -bits))
        value, mass = (mp.convert(np.ravel(y)[0]) for y in found)
        if not mass:
            raise Undefined("an integrand is 0 wherever it was looked at")
        return value + (Arithmetic(bits).rounded(mass) - mass)

    def _unbounded(self, expr: Any, method: Callable[..., Any]) -> Any:
        ends = [real(inexact(self(end))) for end in expr.limits[-1][1:]]
        bits, term = self._coarse_bits(), self._term(expr)

        def limit(skip: int) -> Any:
            return method(lambda k: term(Fraction(int(k))), ends, strict=True, steps=[10 + skip])

        if method == mp.nsum:  # It would give a divergent series a value too.
            far = [
                sign * Fraction(10**4)
                for sign, end in zip((-1, 1), ends, strict=True)
                if mp.isinf(end)
            ]
            if any(abs(term(4 * k)) > abs(term(k)) for k in far):
                raise Undefined("a series does not converge")
        with mp.workprec(bits + 20):  # Extrapolation can be misled, but hardly twice alike.
            value, again = (self.do.apply(functools.partial(limit, k), []) for k in (0, 47))
        if not abs(value - again) < mp.ldexp(abs(value), -bits) or abs(value) < 1e-9:
            raise Undefined("a series does not settle")
        return Arithmetic(bits // 2 + 25).rounded(value)

    def _Derivative(self, expr: Any) -> Any:
        """By central differences; their noise is what the arithmetic says it is."""
        *others, (x, order) = expr.variable_count
        inner = sp.Derivative(expr.expr, *others) if others else expr.expr
        if x.is_Matrix and x in self.point and order == 1 and not inner.is_Matrix:
            return self._gradient(inner, x)
        if not x.is_Symbol or isinstance(self(x), np.ndarray) or x not in self.point:
            raise Undefined(f"the derivative in {x} has no numerical value")
        count, values = self.whole(order), []
        step = Fraction(2) ** (
            mp.mag(inexact(self(x)) or 1) - mp.prec // (expr.derivative_count + 2)
        )
        for k in range(count + 1):
            at = self.do.add([self(x), (Fraction(count, 2) - k) * step])
            weight = (-1) ** k * math.comb(count, k) / step**count
            values.append(self.do.multiply([weight, inexact(self.given({x: at})(inner))]))
        self.do.coarse = True
        return self.do.add(values)

    def _gradient(self, scalar: Any, matrix: Any) -> Any:
        t, rows = sp.Dummy("t"), self(matrix)
        found = np.empty(rows.shape, dtype=object)
        for index in np.ndindex(rows.shape):
            unit = sp.ImmutableMatrix(*rows.shape, lambda *at, index=index: int(at == index))
            shift = sp.MatrixSymbol(str(t.dummy_index), *matrix.shape)
            moved = sp.Derivative(scalar.xreplace({matrix: matrix + t * shift}), t)
            found[index] = self.given({t: Fraction(0), shift: self(unit)})(moved)
        return found

    def _Subs(self, expr: Any) -> Any:
        return self.given(dict(zip(expr.variables, map(self, expr.point), strict=True)))(expr.expr)

    def _added(self, terms: list[Any]) -> Any:
        if not isinstance(terms[0], np.ndarray):
            return self.do.add(terms)
        add = np.frompyfunc(self.do.subtract, 2, 1)
        return functools.reduce(lambda a, b: add(a, -b), terms)

    def _MatrixBase(self, expr: Any) -> Any:
        entries = sp.flatten(expr.tolist())
        return np.array([*map(self, entries)], dtype=object).reshape(expr.shape)

    _NDimArray = _MatrixBase

    def _MatAdd(self, expr: Any) -> Any:
        return self._added([*map(self, expr.args)])

    def _MatMul(self, expr: Any) -> Any:
        return functools.reduce(self.do.matmul, map(self, expr.args))

    def _HadamardProduct(self, expr: Any) -> Any:
        multiply = np.frompyfunc(lambda *xs: self.do.multiply(xs), 2, 1)
        return functools.reduce(multiply, map(self, expr.args))

    def _MatPow(self, expr: Any) -> Any:
        base, exponent = self(expr.base), self(expr.exp)
        if not isinstance(exponent, Fraction) or exponent.denominator > 1 or abs(exponent) > 64:
            return self._of_matrix(lambda x: mp.powm(x, inexact(exponent)), base)
        factors = [self.do.inverse(base) if exponent < 0 else base] * abs(int(exponent))
        return functools.reduce(self.do.matmul, factors) if factors else identity(len(base))

    def _of_matrix(self, function: Callable[..., Any], matrix: np.ndarray) -> Any:
        try:
            found = function(mp.matrix([[*map(inexact, row)] for row in matrix]))
        except (ArithmeticError, ValueError, mp.NoConvergence) as error:
            raise Undefined(str(error)) from None
        self.do.coarse = True
        return np.frompyfunc(self.do.rounded, 1, 1)(np.array(found.tolist(), dtype=object))

    def _Transpose(self, expr: Any) -> Any:
        return self(expr.arg).T

    _Adjoint = _Transpose  # The entries of matrix symbols are real.

    def _Trace(self, expr: Any) -> Any:
        return self.do.add(np.diagonal(self(expr.arg)))

    def _Determinant(self, expr: Any) -> Any:
        return self.do.determinant(self(expr.arg))

    def _Identity(self, expr: Any) -> Any:
        return identity(self.whole(expr.rows))

    def _MatrixExpr(self, expr: Any) -> Any:
        """Any other matrix expression, entry by entry."""
        if isinstance(expr, sp.MatrixSymbol):
            raise Undefined(f"{expr} has no value")
        shape = tuple(map(self.whole, expr.shape))
        entries = [expr._entry(*map(sp.Integer, index)) for index in np.ndindex(shape)]
        return np.array([*map(self, entries)], dtype=object).reshape(shape)

    def _IndexedBase(self, expr: Any) -> Any:
        raise Undefined(f"{expr} has no value")
