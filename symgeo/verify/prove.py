"""Prove that two formulas are equal wherever both have a value."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy as sp

from symgeo.algebra.normal_form import Facts, NormalForm
from symgeo.algebra.polynomials import TooLarge
from symgeo.algebra.simplify import simplified
from symgeo.graph.node import ZERO, Node, variable
from symgeo.graph.ops import total
from symgeo.symbolic.domain import assumed, read_constraint
from symgeo.symbolic.read import Reader, shape_of
from symgeo.verify.region import variables_of
from symgeo.verify.scalars import typed

# The graph reads these as they are for real arguments of any sign.
_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.tan, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.asinh, sp.erf)
_ENTIRE += (sp.erfc, sp.Abs, sp.Piecewise, sp.polygamma, sp.atan2)  # type: ignore[assignment]
_EXACT = (sp.Rational, sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Max, sp.Min)
# SymPy's `simplify` takes the generic case of these, or has been seen to lose a branch.
_DELICATE = (sp.Piecewise, sp.Sum, sp.Product, sp.Integral, sp.Limit, sp.MatrixExpr, sp.Derivative)


def vanishes(node: Node, facts: Facts) -> bool:
    """Whether a graph that is real on the domain reduces to 0 there."""
    for _ in range(2):
        with contextlib.suppress(TooLarge):
            form = NormalForm(facts)
            if not form.ring.factored(form(node))[0]:
                return True
        node = simplified(node, facts)
    return node is ZERO


def _must_not_be_negative(expr: Any) -> Iterator[Any]:
    """What the graph's identities take for granted."""
    for part in sp.preorder_traversal(expr):
        if isinstance(part, sp.Pow) and not part.exp.is_Integer:
            yield part.base
        elif isinstance(part, sp.Product):
            yield part.function
        elif isinstance(part, sp.Determinant):
            yield part.arg
        elif isinstance(part, sp.asin | sp.acos | sp.atanh):
            yield 1 - part.args[0] ** 2
        elif isinstance(part, sp.besseli | sp.besselk):
            yield from (part.args[0] + 1, part.args[1])
        elif isinstance(part, sp.log | sp.loggamma | sp.gamma | sp.beta | sp.factorial):
            yield from part.args
        elif isinstance(part, sp.Function) and not isinstance(part, _ENTIRE):
            yield sp.S.NegativeOne
        elif isinstance(part, sp.Sum):  # The graph's sums run over whole vectors.
            sizes = {x.shape[0] for x in part.atoms(sp.IndexedBase, sp.MatrixSymbol) if x.shape}
            if any(low != 0 or {high + 1} != sizes for _, low, high in part.limits):
                yield sp.S.NegativeOne
        elif part.is_number and not isinstance(part, _EXACT) and part not in (sp.pi, sp.E):
            yield sp.S.NegativeOne  # It would be rounded.


def _by_graph(claimed: Any, derived: Any, domain: Sequence[Any]) -> bool:
    both = sp.Tuple(claimed, derived)
    tensors = both.atoms(sp.IndexedBase, sp.MatrixSymbol)
    definite = {
        x.arguments[0] for x in domain if getattr(x, "function", None) == sp.Q.positive_definite
    }
    symmetric = {x.arguments[0] for x in domain if getattr(x, "function", None) == sp.Q.symmetric}
    if any(x.is_Matrix and x.cols != 1 and x not in definite | symmetric for x in tensors):
        return False  # The graph's square matrices are symmetric.
    bound = {y for x in tensors for y in sp.Tuple(*x.shape or ()).free_symbols}
    bound |= {y for x in sp.Tuple(both, *domain).atoms(sp.Indexed) for y in x.indices}
    symbols = [x for x in variables_of(both, *domain) if x not in bound]
    if any(
        x.is_real is False or "complex" in getattr(x, "_assumptions_orig", ())
        for x in symbols
        if x.is_Symbol
    ):
        return False
    nodes = {x: variable(f"x{k}", shape_of(x)) for k, x in enumerate(symbols)}
    read, inequalities, sums = Reader(nodes, "a formula"), [], []
    for relation in (*(r for x in symbols for r in assumed(x)), *domain):
        if isinstance(relation, sp.Eq):
            sums += [
                x for x in nodes.values() if len(x.shape) == 1 and _sums_to_one(x, relation, read)
            ]
        else:
            inequalities.append(read_constraint(relation, read).holds)
    facts = Facts(tuple(inequalities), tuple(sums))
    form = NormalForm(facts)

    def signed(x: Any) -> bool:
        if x.is_Matrix:
            scale, matrix = x.as_coeff_mmul()
            return bool(scale.is_positive) and matrix.doit() in definite
        return bool(x.is_nonnegative or form.ring.sign(form(read(x))))

    return all(map(signed, _must_not_be_negative(both))) and vanishes(
        read(claimed - derived), facts
    )


def _sums_to_one(vector: Node, relation: Any, read: Reader) -> bool:
    return vanishes(read(relation.lhs - relation.rhs) - total(vector) + 1, Facts())


def _is_zero(expr: Any) -> bool:
    return expr == 0 or bool(getattr(expr, "is_ZeroMatrix", False))


def _by_sympy(gap: Any) -> bool:
    def functions_opened(x: Any) -> Any:
        return sp.cancel(sp.expand(sp.expand_func(x).rewrite(sp.exp).rewrite(sp.log)))

    # SymPy would work out 2**(10**12) in one step, which no time limit can stop.
    growing = [x.exp for x in gap.atoms(sp.Pow, sp.exp)]
    growing += gap.atoms(sp.gamma, sp.loggamma, sp.factorial, sp.binomial)
    if any(abs(x) > 10**4 for part in growing for x in part.atoms(sp.Rational)):
        return False
    steps: list[Callable[[Any], Any]] = [sp.expand]
    if not gap.has(*_DELICATE):
        steps += [sp.cancel, functions_opened, sp.simplify]
    elif gap.is_Matrix:
        steps.append(lambda x: x.expand().doit())
    return any(_is_zero(step(gap)) for step in steps)


def proves(claimed: Any, derived: Any, domain: Sequence[Any]) -> bool:
    """False only means that no proof was found. This may run for ever: give it a time limit."""
    floats = {x: sp.Rational(typed(x)) for x in sp.Tuple(claimed, derived, *domain).atoms(sp.Float)}
    claimed, derived, *domain = (x.xreplace(floats) for x in (claimed, derived, *domain))
    if claimed == derived:
        return True
    for attempt in (
        lambda: _by_graph(claimed, derived, domain),
        lambda: _by_sympy(claimed - derived),
    ):
        # Both refuse what they do not know, with errors of every kind.
        with contextlib.suppress(Exception):
            if attempt():
                return True
    return False
