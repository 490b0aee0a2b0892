"""Simplify formulas and inequalities."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from symgeo.algebra.normal_form import Facts, NormalForm
from symgeo.algebra.polynomials import Poly, TooLarge
from symgeo.algebra.rebuild import cost
from symgeo.algebra.ring import POSITIVE
from symgeo.graph import ops
from symgeo.graph.node import TRUE, ZERO, Node, as_node, walk

_MAX_NODES = 3000


def simplify(roots: Sequence[Node], facts: Facts) -> tuple[Node, ...]:
    """Equal formulas that cost no more, give or take. An entry that is a scalar stays a scalar."""
    roots = tuple(map(as_node, roots))
    if len(walk(roots)) > _MAX_NODES:
        return roots
    form = NormalForm(facts)
    simple = [form.simplest(root) for root in roots]
    if cost(simple) > 1.25 * cost(roots):  # They shared more work as they were.
        simple = [new if cost([new]) < 8 else old for new, old in zip(simple, roots, strict=True)]
    return tuple(
        ops.symmetrize(new) if old.symmetric else new
        for new, old in zip(simple, roots, strict=True)
    )


def simplified(root: Node, facts: Facts) -> Node:
    return simplify([root], facts)[0]


def simplify_inequalities(inequalities: Iterable[Node], facts: Facts) -> tuple[Node, ...]:
    """The same conditions with no divisions or roots, less those that always hold."""
    found = _sign_conditions(inequalities, facts)
    # The sign of a single variable simplifies the others.
    plain = tuple(x for x in found if x.op == "less" and cost(x.args) < 1)
    found = [*plain, *_sign_conditions([x for x in found if x not in plain], facts | Facts(plain))]
    signed = [x.args[1] for x in found if x.op == "less" and x.args[0] is ZERO]
    implied = {TRUE, *(x >= 0 for x in signed), *(abs(y) > 0 for x in signed for y in (x, -x))}
    return tuple(x for x in dict.fromkeys(found) if x not in implied)


def _sign_conditions(inequalities: Iterable[Node], facts: Facts) -> list[Node]:
    form, found = NormalForm(facts), []
    for inequality in inequalities:
        try:
            found.append(_sign_condition(inequality, form))
        except TooLarge:
            found.append(inequality)
    return list(dict.fromkeys(found))


def _sign_condition(inequality: Node, form: NormalForm) -> Node:
    if inequality.op not in ("less", "at_most"):
        return inequality
    low, high = inequality.args
    if high.op == "pivots":
        return ops.pivots(_definite(high.args[0], form)) > 0
    number, monomial = form.ring.factored(form(high - low))
    kept = [(x, e) for x, e in monomial if form.ring.atom_sign(x) != POSITIVE]
    number *= (-1) ** sum(bool(e % 2) for x, e in kept if x in form.ring.negatives)
    kept = [(x, e) for x, e in kept if x not in form.ring.negatives]
    gap: Poly = {
        tuple((x, 1 if e % 2 else 2) for x, e in kept): Fraction((number > 0) - (number < 0))
    }
    node = form.builder.horner(gap if number else {})
    if inequality.op == "less":
        return abs(node.args[0]) > 0 if node.op == "power" and number > 0 else node > 0
    return TRUE if form.ring.sign(gap) else node >= 0


def _definite(matrix: Node, form: NormalForm) -> Node:
    """A simpler matrix that is positive definite when this one is."""
    terms = form.words.terms(form(matrix), matrix.shape)
    if len(terms) == 1 and len(terms[0][1]) == 1:
        ((scalar, ((letter, _),)),) = terms
        letter = letter.args[0] if letter.op == "inverse" else letter
        if scalar.keys() == {()}:
            return letter if scalar[()] > 0 else -letter
    return ops.symmetrize(form.simplest(matrix))
