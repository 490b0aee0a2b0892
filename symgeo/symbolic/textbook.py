"""Tidy a SymPy formula for reading. One pass from the leaves up, so the work is bounded."""

import functools
import math
from collections import defaultdict
from typing import Any

import sympy as sp

_MAX_TERMS = 24  # Of a product that is multiplied out on trial
_MAX_SIZE = 4000  # A longer formula is not read by anyone.
_OPENED = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Sum)


@functools.lru_cache(maxsize=2**14)
def size(expr: Any) -> int:
    """About how many symbols, numbers and functions are printed, without printing them."""
    if not expr.args or isinstance(expr, sp.Indexed | sp.MatrixSymbol):
        return int(expr != -1)
    return sum(map(size, expr.args)) + (not expr.is_Mul and not expr.is_Pow)


@functools.lru_cache(maxsize=2**14)
def _count_terms(expr: Any) -> int:
    counts = map(_count_terms, expr.args)
    return sum(counts) if expr.is_Add else math.prod(counts) if expr.is_Mul else 1


def _terms(expr: Any) -> list[Any]:
    """The terms of a formula multiplied out, with its powers and functions left whole."""
    if expr.is_Add:
        return [term for x in expr.args for term in _terms(x)]
    if not expr.is_Mul:
        return [expr]
    product = [sp.S.One]
    for factor in expr.args:
        product = [a * b for a in product for b in _terms(factor)]
    return product


def _is_constant_log(log: Any) -> bool:
    """Also one that has taken π in already, such as log(shape/π)."""
    return bool((log.is_number or log.args[0].has(sp.pi)) and log.args[0].is_positive)


def _joined_logs(total: Any) -> Any:
    """log 2 + log π is log 2π, also under a common factor."""
    groups: dict[Any, dict[Any, Any]] = defaultdict(dict)
    for term in sp.Add.make_args(total):
        logs = [x for x in sp.Mul.make_args(term) if isinstance(x, sp.log)]
        if len(logs) == 1 and _is_constant_log(logs[0]):
            weight, rest = (term / logs[0]).as_coeff_Mul(rational=True)
            groups[rest][logs[0].args[0]] = weight
    for rest, weights in groups.items():
        lead = weights[max(weights, key=lambda x: (x.has(sp.pi), sp.default_sort_key(x)))]
        joined = {x: w / lead for x, w in weights.items() if w / lead in (-2, -1, 1, 2)}
        if len(joined) > 1:
            total -= sp.Add(*(weights[x] * rest * sp.log(x) for x in joined))
            total += lead * rest * sp.log(sp.Mul(*(x**k for x, k in joined.items())))
    return total


def _oriented(total: Any) -> tuple[Any, Any]:
    """A number, and a sum with whole coefficients that is mostly positive and leads with a plus."""
    number, total = total.primitive()
    signs = [-1 if x.as_coeff_Mul()[0].is_negative else 1 for x in total.args]
    longest = max(range(len(signs)), key=lambda k: size(total.args[k]))
    lopsided = size(total.args[longest]) > 2 and any(x.is_Number for x in total.args)
    flip = sum(signs) < 0 or (not sum(signs) and lopsided and signs[longest] < 0)
    return (-number, -total) if flip else (number, total)


def _product(expr: Any) -> Any:
    """With the numbers of its sums in front, and terms that cancel to a number taken out."""
    number, factors = sp.S.One, []
    for factor in sp.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and abs(exponent) < 9:
            scale, base = _oriented(base)
            number, factor = number * scale**exponent, base**exponent
        factors.append(factor)
    sums = [x for x in factors if x.is_Add]
    if len(sums) == 1:
        rest = number * sp.Mul(*(x for x in factors if x is not sums[0]))
        cancelled = sp.Add(*(x for x in sums[0].args if (rest * x).is_Number and not x.is_Number))
        if cancelled != 0:
            return rest * cancelled + rest * (sums[0] - cancelled)
    pairs = [
        x
        for x in sums
        if len(x.args) == 2 and x.args[0].as_coeff_Mul()[0] * x.args[1].as_coeff_Mul()[0] < 0
    ]
    if number < 0 and pairs:  # −(a − b) is b − a.
        number, factors[factors.index(pairs[0])] = -number, -pairs[0]
    below = [x for x in factors if x.is_Pow and x.exp == -1 and x.base.as_coeff_Add()[0] == -1]
    if number < 0 and below and len(below[0].base.args) > 2:  # As in 1 − p − q
        number, factors[factors.index(below[0])] = -number, 1 / -below[0].base
    return sp.Mul(number, *factors)


@functools.lru_cache(maxsize=2**10)
def _factors(base: Any) -> list[tuple[Any, int]]:
    """Only a polynomial so small that it is sure to be quick is factored."""
    if not (base.is_Add and 0 < len(base.free_symbols) < 5 and size(base) < 30):
        return [(base, 1)]
    for x in sp.preorder_traversal(base):
        small = (x.is_Integer and abs(x) < 9) or (x.is_Pow and x.base.is_Symbol and x.exp in (2, 3))
        if not (small or isinstance(x, sp.Symbol | sp.Add | sp.Mul)):
            return [(base, 1)]
    number, factors = sp.factor_list(base)
    return [(number, 1), *factors]


def _cancelled(product: Any) -> Any:
    """Without the factors that the sums above and below the line have in common."""
    powers = [x.as_base_exp() for x in product.args]
    if {bool(k > 0) for base, k in powers if base.is_Add and k.is_Integer} != {True, False}:
        return product
    parts = ((_factors(base) if k.is_Integer else [(base, 1)], k) for base, k in powers)
    found = sp.Mul(*(x ** (n * k) for factors, k in parts for x, n in factors))
    return found if size(found) < size(product) else product


@functools.lru_cache(maxsize=2**14)
def _tidy(expr: Any) -> Any:
    if not isinstance(expr, _OPENED) or expr.is_Matrix or not expr.is_commutative:
        return expr
    args = tuple(map(_tidy, expr.args))
    expr = expr if args == expr.args else expr.func(*args)
    if expr.is_Pow and expr.exp.is_even and expr.base.is_Add and len(expr.base.args) == 2:
        flip = expr.base.could_extract_minus_sign() and not expr.base.as_coeff_Add()[0]
        expr = (-expr.base) ** expr.exp if flip else expr
    if expr.is_Mul:
        expr = _cancelled(expr)
    if expr.is_Mul:
        expr = _product(expr)
    if expr.is_Add:
        expr = _joined_logs(expr)
    if (expr.is_Add or expr.is_Mul) and 1 < _count_terms(expr) <= _MAX_TERMS:
        opened = _joined_logs(sp.Add(*_terms(expr)))
        return opened if size(opened) < 0.9 * size(expr) else expr
    return expr


def textbook(expr: Any) -> Any:
    """An equal formula, as a book would print it.

    >>> textbook(sp.log(2) / 2 + sp.log(sp.pi) / 2)
    log(2*pi)/2
    """
    return _tidy(expr) if size(expr) <= _MAX_SIZE else expr
