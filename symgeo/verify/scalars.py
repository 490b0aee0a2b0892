"""Evaluate SymPy's numbers, functions and relations with mpmath."""

import functools
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Self

import numpy as np
import sympy as sp
from sympy.utilities.lambdify import MPMATH_TRANSLATIONS

from symgeo.graph.exact import mp
from symgeo.verify.arithmetic import Arithmetic, Undefined, inexact, real

_CONTINUOUS = {"exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "re", "im"}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ORDER |= {"==": operator.eq, "!=": operator.ne}
SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}
SIGNS |= {"nonzero": "!=", "zero": "=="}
_CONSTANTS = {sp.pi: mp.pi, sp.E: mp.e, sp.EulerGamma: mp.euler, sp.I: mp.j}
_CONSTANTS |= {sp.oo: mp.inf, -sp.oo: -mp.inf, sp.nan: mp.nan, sp.zoo: mp.nan}
_MPMATH = {
    name: getattr(mp, MPMATH_TRANSLATIONS.get(name, name))
    for name in """exp sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan atan2
    asinh acosh atanh erf erfc erfi erfinv gamma loggamma digamma factorial beta binomial besseli
    besselj besselk bessely log1p expm1 re im arg log RisingFactorial""".split()  # noqa: SIM905
}
_MPMATH |= {"conjugate": mp.conj, "uppergamma": mp.gammainc, "trigamma": lambda x: mp.psi(1, x)}
_MPMATH["lowergamma"] = lambda a, x: mp.gammainc(a, 0, x)


def typed(number: Any) -> Fraction:
    """A Float as the decimal that was typed: 1.37 is 137/100."""
    if abs(number._mpf_[2]) > 10**5:
        raise Undefined("a Float is too large or too small")
    short = number._prec <= 53 and 1e-300 < abs(number) < 1e300
    return Fraction(repr(float(number)) if short else str(number))


def _by_sympy(function: Any, *args: Any) -> Any:
    def convert(x: Any) -> Any:
        if isinstance(x, list):
            return [*map(convert, x)]
        if mp.isint(x) and abs(x) < 2**20:
            return sp.Integer(int(x.real))
        return sp.Float(x.real, precision=mp.prec) + sp.I * sp.Float(x.imag, precision=mp.prec)

    parts = function(*map(convert, args)).evalf(mp.dps).as_real_imag()
    if not all(part.is_Number for part in parts):
        raise Undefined(f"{function} has no numerical value")
    return mp.mpc(*(mp.make_mpf(part._as_mpf_val(mp.prec)) for part in parts))


class Scalars:
    """The values of formulas at one point, at the working precision. One method a node type."""

    def __init__(self, point: Mapping[Any, Any], arithmetic: Arithmetic | None = None) -> None:
        self.point, self.do = point, arithmetic or Arithmetic()
        self._known = dict(point)

    def __call__(self, expr: Any) -> Any:
        value = self._known.get(expr)
        if value is None:
            value = self._known[expr] = _rule(type(self), type(expr))(self, expr)  # type: ignore[arg-type]
        return value

    def given(self, values: Mapping[Any, Any]) -> Self:
        return type(self)({**self.point, **values}, self.do)

    def whole(self, expr: Any) -> int:
        value = self(expr)
        if not isinstance(value, Fraction) or value.denominator != 1:
            raise Undefined(f"{expr} is not an integer")
        return int(value)

    def _Basic(self, expr: Any) -> Any:
        if expr in _CONSTANTS:
            return self.do.rounded(+_CONSTANTS[expr])
        if expr.is_Atom and not expr.is_number:
            raise Undefined(f"{expr} has no value")
        if expr.is_number:
            return self.do.apply(functools.partial(_by_sympy, lambda: expr), [])
        done = expr.as_explicit() if hasattr(expr, "as_explicit") else expr.doit(deep=False)
        if done == expr:
            raise Undefined(f"{type(expr).__name__} has no numerical value")
        return self(done)

    def _Rational(self, expr: Any) -> Any:
        return Fraction(expr.p, expr.q)

    def _Float(self, expr: Any) -> Any:
        return typed(expr)

    def _Add(self, expr: Any) -> Any:
        return self.do.add(map(self, expr.args))

    def _Mul(self, expr: Any) -> Any:
        return self.do.multiply(map(self, expr.args))

    def _Pow(self, expr: Any) -> Any:
        return self.do.power(self(expr.base), self(expr.exp))

    def _Tuple(self, expr: Any) -> Any:
        return [*map(self, expr.args)]

    def _Application(self, expr: Any) -> Any:
        name, args = type(expr).__name__, [*map(self, expr.args)]
        if any(isinstance(x, np.ndarray) for x in args):
            raise Undefined(f"{name} of a matrix has no numerical value")
        function = _MPMATH.get(name) or functools.partial(_by_sympy, expr.func)
        return self.do.apply(function, args, name in _CONTINUOUS)

    def _polygamma(self, expr: Any) -> Any:
        order, x = map(self, expr.args)
        if not isinstance(order, Fraction) or order.denominator > 1 or not 0 <= order < 100:
            return self._Application(expr)
        # mpmath sums to an absolute tolerance.
        with mp.extraprec(20 + int(order) * min(1100, max(0, mp.mag(inexact(x))))):
            return self.do.apply(functools.partial(mp.psi, int(order)), [x])

    def _multigamma(self, expr: Any) -> Any:
        x, d = self(expr.args[0]), self.whole(expr.args[1])
        shifted = (self.do.subtract(x, Fraction(k, 2)) for k in range(d))
        scale = self.do.power(self(sp.pi), Fraction(d * (d - 1), 4))
        return self.do.multiply([scale, *(self.do.apply(mp.gamma, [y]) for y in shifted)])

    def _Abs(self, expr: Any) -> Any:
        return abs(self(expr.args[0]))

    def _MinMaxBase(self, expr: Any) -> Any:
        values = [real(self(x)) for x in expr.args]
        exact = all(isinstance(x, Fraction) for x in values)
        return (max if isinstance(expr, sp.Max) else min)(values, key=None if exact else inexact)

    def _sign(self, expr: Any) -> Any:
        self.do.watch(x := self(expr.args[0]))
        return x / abs(x) if isinstance(x, mp.mpc) else Fraction((x > 0) - (x < 0))

    def _Heaviside(self, expr: Any) -> Any:
        side = real(self._sign(expr))
        return Fraction(side > 0) if side else self(expr.args[1])

    def _DiracDelta(self, expr: Any) -> Any:
        if not self._sign(expr):
            raise Undefined("a pole")
        return Fraction(0)

    def _floor_of(self, x: Any) -> Fraction:
        if isinstance(x, Fraction):
            return Fraction(math.floor(x))
        if not abs(real(x)) < 2 ** (mp.prec // 2):
            raise Undefined("the integer part of a large number")
        self.do.watch(x - mp.nint(x))
        return Fraction(int(mp.floor(x)))

    def _floor(self, expr: Any) -> Any:
        return self._floor_of(self(expr.args[0]))

    def _ceiling(self, expr: Any) -> Any:
        return -self._floor_of(-self(expr.args[0]))

    def _frac(self, expr: Any) -> Any:
        return self.do.subtract(self(expr.args[0]), self._floor(expr))

    def _Mod(self, expr: Any) -> Any:
        a, b = map(self, expr.args)
        times = self._floor_of(self.do.multiply([a, self.do.power(b, Fraction(-1))]))
        return self.do.subtract(a, self.do.multiply([times, b]))

    def _KroneckerDelta(self, expr: Any) -> Any:
        return Fraction(self.compare("==", *map(self, expr.args[:2])))

    def _Piecewise(self, expr: Any) -> Any:
        return next((self(value) for value, test in expr.args if self(test)), mp.nan)

    def compare(self, op: str, a: Any, b: Any) -> bool:
        if isinstance(a, np.ndarray):
            every = all(self.compare("==", x, y) for x, y in zip(a.flat, b.flat, strict=True))
            return every == (op == "==")
        gap = self.do.subtract(a, b)
        self.do.watch(gap)
        if not isinstance(gap, Fraction) and abs(gap) < mp.ldexp(abs(inexact(a)), 48 - mp.prec):
            gap = 0 if mp.isfinite(gap) else gap
        return _ORDER[op](gap if op in ("==", "!=") else real(gap), 0)

    def _Relational(self, expr: Any) -> Any:
        return self.compare(expr.rel_op, self(expr.lhs), self(expr.rhs))

    def _BooleanAtom(self, expr: Any) -> Any:
        return bool(expr)

    def _BooleanFunction(self, expr: Any) -> Any:
        if isinstance(expr, sp.And | sp.Or):
            return (all if isinstance(expr, sp.And) else any)(map(self, expr.args))
        return bool(expr.func(*map(self, expr.args)))

    def _AppliedPredicate(self, expr: Any) -> Any:
        name, x = str(expr.function.name), self(expr.arguments[0])
        if name in SIGNS:
            return self.compare(SIGNS[name], x, Fraction(0))
        if name in ("symmetric", "positive_definite"):
            minors = (self.do.determinant(x[:k, :k]) for k in range(1, len(x) + 1))
            return self.compare("==", x, x.T) and (
                name == "symmetric" or all(real(minor) > 0 for minor in minors)
            )
        if name in ("invertible", "real"):
            return not isinstance(x, mp.mpc) if name == "real" else bool(self.do.determinant(x))
        raise ValueError(f"Q.{name} cannot be sampled: state it by a relation or on the symbol")

    def _Indexed(self, expr: Any) -> Any:
        array, index = self(expr.args[0]), tuple(map(self.whole, expr.args[1:]))
        if len(index) != array.ndim or not all(map(operator.lt, index, array.shape, strict=True)):
            raise Undefined(f"{expr} is outside its array")
        if min(index) < -min(array.shape):
            raise Undefined(f"{expr} is outside its array")
        return array[index]

    _MatrixElement = _Indexed


@functools.cache
def _rule(owner: Any, kind: Any) -> Callable[[Any, Any], Any]:
    """The method that is named after the nearest class."""
    names = (f"_{base.__name__}" for base in kind.__mro__)
    return next(getattr(owner, name) for name in names if hasattr(owner, name))
