"""Solve linear equations in scalars, vectors and matrices by their structure, at any size.

Each sum that holds an unknown tensor becomes a scalar unknown of its own. What is left of the
tensor must be elementwise, or A X B; so diagonal plus low rank is solved as Woodbury would.
"""

from collections.abc import Callable, Sequence

from symgeo.algebra import polynomials as poly
from symgeo.algebra.normal_form import Facts, NormalForm
from symgeo.algebra.rebuild import cost
from symgeo.algebra.simplify import simplified, simplify
from symgeo.graph import ops
from symgeo.graph.calculus import derivative
from symgeo.graph.node import (
    ONE,
    STRUCTURAL,
    ZERO,
    Node,
    add_all,
    dependents,
    depends,
    substitute,
    variable,
    walk,
)

_WORTH_SIMPLIFYING = 120  # Nodes in a row; past that, a dense elimination only swells.


class Singular(Exception):
    """The equations have no unique solution."""


def solve_linear(
    equations: Sequence[Node],
    unknowns: Sequence[Node],
    facts: Facts,
    is_zero: Callable[[Node], bool],
) -> tuple[Node, ...] | None:
    """The unknowns at which every equation is 0, or None if the structure is not recognised.

    `is_zero` tells whether a coefficient vanishes identically.
    """
    pending, left = list(simplify(equations, facts)), list(unknowns)
    solved: dict[Node, Node] = {}
    while any(x.shape for x in left):
        step = _tensor_step(pending, left, facts, len(solved))
        if step is None:
            return None
        index, x, value, sums = step
        del pending[index]
        left = [y for y in left if y is not x] + list(sums.values())
        pending += [name - total for total, name in sums.items()]
        pending = list(simplify(substitute(pending, {x: value}), facts))
        solved = dict(zip(solved, substitute([*solved.values()], {x: value}), strict=True))
        solved[x] = value
    scalars = _solve_scalars(pending, left, facts, is_zero)
    return simplify(substitute([solved.get(x, x) for x in unknowns], scalars), facts)


def _tensor_step(
    equations: list[Node], unknowns: list[Node], facts: Facts, step: int
) -> tuple[int, Node, Node, dict[Node, Node]] | None:
    order = sorted(range(len(equations)), key=lambda i: len({*unknowns} & {*walk([equations[i]])}))
    for index in order:
        for x in unknowns:
            if x.shape and x.shape == equations[index].shape and depends(equations[index], [x]):
                form = NormalForm(facts)
                expanded = form(equations[index])
                holders = [a for a in poly.atoms(expanded) if not a.shape and depends(a, [x])]
                sums = {a: variable(f"sum.{step}.{i}") for i, a in enumerate(holders)}
                value = _isolate(expanded, x, sums, form)
                if value is not None:
                    return index, x, simplified(value, facts), sums
    return None


def _isolate(equation: poly.Poly, x: Node, sums: dict[Node, Node], form: NormalForm) -> Node | None:
    def write(terms: poly.Poly) -> Node:
        renamed = {
            poly.times((), tuple((sums.get(a, a), e) for a, e in m)): c for m, c in terms.items()
        }
        return form.builder.best(renamed)

    groups = poly.grouped(equation, lambda atom: atom.shape and depends(atom, [x]))
    target = ops.spread(-write(groups.pop((), {})), x.shape)
    if not groups or any(len(key) > 1 or key[0][1] != 1 for key in groups):
        return None
    parts = {key[0][0]: write(coefficient) for key, coefficient in groups.items()}
    if len(parts) == 1:
        ((atom, coefficient),) = parts.items()
        moving = dependents([atom], [x])
        if not any(node.op in STRUCTURAL for node in moving):
            return target / (coefficient * derivative([atom], {x: ONE})[0])
        word = [letter for letter, _ in form.words.spelling.get(atom, ())]
        if word.count(x) != 1 or any(len(y.shape) < 2 or y in moving for y in word if y is not x):
            return None
        value = target / coefficient
        for letter in word[: word.index(x)]:
            value = ops.inverse(letter) @ value
        for letter in reversed(word[word.index(x) + 1 :]):
            value = value @ ops.inverse(letter)
        return ops.symmetrize(value)
    return _solve_matrix_sum(parts, x, target, form)


def _solve_matrix_sum(
    parts: dict[Node, Node], x: Node, target: Node, form: NormalForm
) -> Node | None:
    """(A + B + …) x = target, for a vector x."""
    if len(x.shape) != 1:
        return None
    matrices = []
    for atom, coefficient in parts.items():
        word = form.words.spelling.get(atom, ((atom, 1),))
        if word[-1][0] is not x or (coefficient.shape and atom is not x):
            return None
        matrix = form.builder.best(form.words.value(word[:-1], x.shape[0]))
        if coefficient.shape:
            coefficient = ops.outer(coefficient, ops.spread(1, x.shape))
        matrices.append(coefficient * matrix)
    return ops.inverse(ops.symmetrize(add_all(matrices))) @ target


def _solve_scalars(
    equations: list[Node], unknowns: list[Node], facts: Facts, is_zero: Callable[[Node], bool]
) -> dict[Node, Node]:
    if len(equations) != len(unknowns) or any(equation.shape for equation in equations):
        raise Singular
    at_zero = dict.fromkeys(unknowns, ZERO)

    def tidy(nodes: Sequence[Node]) -> list[Node]:
        if len(unknowns) > 3 and len(walk(nodes)) > _WORTH_SIMPLIFYING:
            return list(nodes)
        *entries, last = simplify(nodes, facts)
        return [*(ZERO if is_zero(entry) else entry for entry in entries), last]

    rows = [
        tidy(substitute([*(derivative([e], {x: ONE})[0] for x in unknowns), -e], at_zero))
        for e in equations
    ]
    if len(rows) == 2 and ZERO not in (*rows[0][:2], *rows[1][:2]):
        (a, b, r), (c, d, s) = rows  # Cramer's rule has no pivot that could vanish at a point.
        determinant = simplified(a * d - b * c, facts)
        if is_zero(determinant):
            raise Singular
        values = [(d * r - b * s) / determinant, (a * s - c * r) / determinant]
        return dict(zip(unknowns, values, strict=True))
    pivots: list[tuple[int, list[Node]]] = []
    waiting = dict(enumerate(rows))
    while waiting:
        filled = {
            i: [j for j, x in enumerate(row[:-1]) if x is not ZERO] for i, row in waiting.items()
        }
        choices = [
            (len(js) > 1, i != j, cost([waiting[i][j]]), i, j)
            for i, js in filled.items()
            for j in js
        ]
        if not all(filled.values()):
            raise Singular
        *_, i, j = min(choices)
        if is_zero(waiting[i][j]):
            waiting[i][j] = ZERO
            continue
        pivots.append((j, lead := waiting.pop(i)))
        for k, row in waiting.items():
            if row[j] is not ZERO:
                pairs = enumerate(zip(row, lead, strict=True))
                waiting[k] = tidy(
                    [ZERO if n == j else x - row[j] / lead[j] * y for n, (x, y) in pairs]
                )
    found: dict[int, Node] = {}
    for j, row in reversed(pivots):
        found[j] = (row[-1] - add_all(row[k] * value for k, value in found.items())) / row[j]
    return {unknowns[j]: value for j, value in found.items()}
