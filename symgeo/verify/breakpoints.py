"""Where a formula may change its nature, and how to get there."""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import sympy as sp

from symgeo.graph.exact import mp
from symgeo.verify.arithmetic import Undefined, as_fraction, inexact, real

_MAX_GAPS = 60
_GRID = sorted(
    s * Fraction(2) ** e for s in (1, -1) for e in (-200, -30, -8, -2, 0, 2, 5, 10, 30, 200)
)


def gaps_of(formula: Any) -> list[Any]:
    """Formulas that vanish at a breakpoint, a branch point, a pole or a narrow peak.

    The breakpoints come first. Under a sum, they are those of its first and its last term.
    """
    sharp, smooth, seen = [], [], set()

    def visit(expr: Any) -> None:
        if expr in seen or not isinstance(expr, sp.Basic) or not expr.args:
            return
        seen.add(expr)
        if isinstance(expr, sp.Sum | sp.Product):
            for end in (1, 2):
                ends = {x[0]: x[end] for x in expr.limits if x[end].is_finite is not False}
                visit(expr.function.xreplace(ends))
            return
        args = expr.args
        if (expr.is_Relational and not args[0].is_Matrix) or isinstance(expr, sp.KroneckerDelta):
            sharp.append(sp.Add(args[0], -args[1], evaluate=False))
        elif isinstance(expr, sp.Max | sp.Min):
            sharp.extend(a - b for a, b in itertools.combinations(args, 2))
        elif isinstance(expr, sp.Abs | sp.sign | sp.Heaviside | sp.log | sp.floor | sp.ceiling):
            sharp.append(args[0])
        elif isinstance(expr, sp.asin | sp.acos | sp.atanh | sp.acosh):
            sharp.extend([args[0] - 1, args[0] + 1])
        elif expr.is_Pow and not expr.exp.is_integer:
            sharp.append(expr.base)
        elif expr.is_Add and len(args) < 5:
            smooth.append(expr)
        for arg in args:
            visit(arg)

    visit(formula)
    found = [*sharp, *reversed(smooth)]
    return [x for x in dict.fromkeys(found) if not x.is_Matrix and x.free_symbols][:_MAX_GAPS]


def roots(function: Callable[[Any], Any], source: random.Random) -> list[Any]:
    """Some real roots. Those of a linear function with rational coefficients are exact."""

    def value(t: Any) -> Any:
        with contextlib.suppress(Undefined):
            found = real(function(t))
            return found if mp.isfinite(inexact(found)) else None
        return None

    first, second = value(Fraction(1)), value(Fraction(2))
    if isinstance(first, Fraction) and isinstance(second, Fraction) and first != second:
        root = 1 - first / (second - first)
        if value(root) == 0 and value(Fraction(-7)) == first - 8 * (second - first):
            return [root]
    known = [(inexact(t), inexact(y)) for t in _GRID if (y := value(t)) is not None]
    brackets = [(a, b) for a, b in itertools.pairwise(known) if a[1] * b[1] <= 0 and a[1] != b[1]]
    if not brackets and len(known) > 2:  # Two roots may lie close together, in a dip.
        best = min(range(len(known)), key=lambda i: abs(known[i][1]))
        brackets = [(known[best - 1 if best else 1], known[best])]
    found = [_refined(value, *ends) for ends in source.sample(brackets, min(2, len(brackets)))]
    return [_shortened(value, root) for root in found if root is not None]


def _refined(value: Callable[[Any], Any], a: tuple[Any, Any], b: tuple[Any, Any]) -> Any:
    """Bisect the exponent and then the digits while there is a bracket; then take secant steps."""
    for _ in range(20 if a[1] * b[1] < 0 else 0):
        t = mp.sign(a[0]) * mp.sqrt(a[0] * b[0]) if a[0] * b[0] > 0 else (a[0] + b[0]) / 2
        if (y := value(t)) is None:
            return None
        a, b = (a, (t, inexact(y))) if a[1] * inexact(y) <= 0 else ((t, inexact(y)), b)
    for _ in range(70):
        if not b[1] or abs(a[0] - b[0]) <= mp.ldexp(abs(b[0]), 16 - mp.prec):
            return b[0]
        if a[1] == b[1]:
            return None
        t = b[0] - b[1] * (b[0] - a[0]) / (b[1] - a[1])
        if abs(mp.mag(t or 1)) > 1000 or (y := value(t)) is None:
            return None
        a, b = b, (t, inexact(y))
    return None


def _shortened(value: Callable[[Any], Any], root: Any) -> Any:
    short = as_fraction(root).limit_denominator(10**12)
    return short if isinstance(y := value(short), Fraction) and not y else root


def beside(places: list[Any], source: random.Random) -> Iterator[Fraction]:
    """Each place, and both sides of it from very near to far."""
    for place in map(as_fraction, places):
        yield place
        for digits in (30, 14, source.randint(7, 12), source.randint(3, 6), 1):
            step = (abs(place) or 1) * Fraction(source.randint(100, 999), 10 ** (digits + 3))
            yield from (place + step, place - step)
        if place.denominator > 1 or abs(place) > 8:
            yield from (Fraction(round(place) + k) for k in (-1, 0, 1))
