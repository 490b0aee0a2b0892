"""A density, its variable and its support, from what `from_density` is given."""

from typing import Any

import sympy as sp

from symgeo.density.observations import ends
from symgeo.errors import DeclarationError


def default_support(variable: Any) -> Any:
    """What a scalar variable's own assumptions allow."""
    if not isinstance(variable, sp.Symbol):
        return None
    if variable.is_integer:
        signed = sp.S.Naturals if variable.is_positive else sp.S.Naturals0
        return signed if variable.is_nonnegative else sp.S.Integers
    if variable.is_nonnegative or variable.is_nonpositive:
        return sp.Interval(0, sp.oo) if variable.is_nonnegative else sp.Interval(-sp.oo, 0)
    return sp.S.Reals


def is_random(value: Any) -> bool:
    return isinstance(value, sp.Expr) and type(value).__module__.startswith("sympy.stats")


def of_random_variable(random: Any, variable: Any) -> tuple[Any, Any, Any]:
    """The density, the variable and the support of a `sympy.stats` variable."""
    distribution: Any = getattr(random.pspace, "distribution", None)
    if not hasattr(distribution, "set") or not random.symbol.is_Symbol:
        raise DeclarationError(f"{random} must be one `sympy.stats` variable with scalar values")
    counts = not getattr(random.pspace, "is_Continuous", False)
    support = _counts(distribution) if counts else distribution.set
    if variable is None:
        taken = {str(x) for x in distribution.free_symbols}
        name = next(x for x in ("x", "y", "z", "x_0") if x not in taken)
        sign = "nonnegative" if counts else "positive"
        signed = getattr(support, "start", 0 if counts and support != sp.S.Integers else -1)
        known = {sign: True} if sp.sympify(signed).is_nonnegative else {}
        variable = sp.Symbol(name, **{"integer" if counts else "real": True}, **known)
    if support == sp.Range(0, 2) and hasattr(distribution, "pmf"):
        failure, success = (distribution.pmf(sp.Integer(k)) for k in (0, 1))
        return success**variable * failure ** (1 - variable), variable, support
    density = (distribution.pmf if hasattr(distribution, "pmf") else distribution.pdf)(variable)
    if counts and _is_cut(density):  # SymPy's test for the support, which `support` now says
        density = density.args[0].expr
    return density, variable, support


def _counts(distribution: Any) -> Any:
    points = distribution.set
    if isinstance(points, set | frozenset):
        points = sp.FiniteSet(*points)
        whole = all(x.is_Integer for x in points) and points.sup - points.inf + 1 == len(points)
        return sp.Range(points.inf, points.sup + 1) if whole else points
    if isinstance(points, sp.Intersection):
        spans = [part for part in points.args if isinstance(part, sp.Interval)]
        return sp.Range(spans[0].start, spans[0].end + 1) if spans else points
    return points


def _is_cut(density: Any) -> bool:
    pieces: Any = density.args if isinstance(density, sp.Piecewise) else ()
    return len(pieces) == 2 and pieces[1].args == (0, sp.true)


def without_cut(density: Any, variable: Any, support: Any) -> tuple[Any, Any]:
    """Move the bounds of `Piecewise((f, bounds), (0, True))` into the support."""
    if not _is_cut(density) or not isinstance(support, sp.Interval):
        return density, support
    inside, test = density.args[0].args
    low, high = support.start, support.end
    for bound in test.args if isinstance(test, sp.And) else [test]:
        if bound.is_Relational and bound.rel_op in ("<", "<=", ">", ">="):
            if bound.gts == variable and not bound.lts.has(variable):
                low = sp.Max(low, bound.lts)
                continue
            if bound.lts == variable and not bound.gts.has(variable):
                high = sp.Min(high, bound.gts)
                continue
        return density, support
    return inside, sp.Interval(low, high)


def restricted(density: Any, variable: Any, support: Any) -> Any:
    """The density, with 0 outside its own support."""
    low, high, _ = ends(support)
    tests = [
        variable >= end if end is low else variable <= end for end in (low, high) if end is not None
    ]
    return sp.Piecewise((density, sp.And(*tests)), (0, True))


def over_support(integrand: Any, variable: Any, support: Any) -> Any:
    """An unevaluated integral, or sum."""
    low, high, counts = ends(support)
    limits = (variable, -sp.oo if low is None else low, sp.oo if high is None else high)
    return (sp.Sum if counts else sp.Integral)(integrand, limits)
