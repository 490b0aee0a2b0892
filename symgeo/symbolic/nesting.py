"""Check, in SymPy, that one exponential family lives on a part of another's support."""

from fractions import Fraction
from typing import Any

import sympy as sp

from symgeo.errors import DeclarationError, Unsupported
from symgeo.symbolic.declaration import Declaration


def _declaration(manifold: Any) -> Declaration:
    """With the values of the constants."""
    declared = Declaration.from_data(manifold.formulas.module.DECLARATION)
    if declared.variable is None or not declared.statistic:
        raise Unsupported(
            f"{manifold.name} has no statistic: declare it as an exponential family with "
            "`variable`, `statistic` and `support`"
        )
    known = manifold.constants
    values = {x: sp.Rational(known[x.name]) for x in declared.constants if x.name in known}
    return declared.mapped(lambda formula: sp.sympify(formula).xreplace(values))


def _support(declared: Declaration) -> Any:
    if declared.support is not None:
        return declared.support
    x = declared.variable
    if x.is_integer:
        return (
            sp.S.Naturals
            if x.is_positive
            else sp.S.Naturals0
            if x.is_nonnegative
            else sp.S.Integers
        )
    return sp.Interval(0, sp.oo) if x.is_nonnegative else sp.S.Reals


def carrier_gap(inner: Any, outer: Any) -> Fraction:
    """The inner carrier less the outer one, which must be a constant, to 60 digits."""
    first, second = _declaration(inner), _declaration(outer)
    pair = f"{inner.name} is not nested in {outer.name}"
    rename = {second.variable: first.variable}
    if type(first.variable) is not type(second.variable):
        raise DeclarationError(f"{pair}: their variables are of different kinds")

    def gap(a: Any, b: Any) -> Any:
        b = sp.sympify(b).xreplace(rename)
        return sp.S.Zero if a == b else sp.simplify(a - b)

    statistics = zip(first.statistic, second.statistic, strict=False)
    if len(first.statistic) != len(second.statistic) or any(gap(*x) != 0 for x in statistics):
        raise DeclarationError(
            f"{pair}: their statistics {first.statistic} and {second.statistic} differ"
        )
    small, large = _support(first), _support(second)
    counted = [not x.has(sp.Interval) and x != sp.S.Reals for x in (small, large)]
    if counted[0] != counted[1]:
        raise DeclarationError(f"{pair}: one is discrete and the other is continuous")
    if not (small.is_subset(large) or (not counted[0] and (small - large).is_FiniteSet)):
        raise DeclarationError(f"{pair}: its support {small} does not lie within {large}")
    constant = gap(sp.sympify(first.carrier or 0), second.carrier or 0)
    if constant.free_symbols and small.is_finite_set:  # Only the inner support matters.
        values = {sp.simplify(constant.subs(first.variable, x)) for x in small}
        constant = values.pop() if len(values) == 1 else constant
    if constant.free_symbols:
        raise DeclarationError(f"{pair}: their carriers differ by {constant}, not by a constant")
    value = sp.Rational(constant.evalf(60))
    return Fraction(value.p, value.q)
