"""Invert a map in closed form, by isolating one unknown at a time."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

from symgeo.algebra import polynomials as poly
from symgeo.algebra.normal_form import Facts, NormalForm
from symgeo.algebra.simplify import simplified, simplify
from symgeo.graph import ops
from symgeo.graph.node import PI, ZERO, Node, depends, substitute, walk
from symgeo.graph.ops import exp, expm1, log, log1p

Solution = tuple[Node, list[Node]]  # A value, and the inequalities under which it is one
_MAX_NODES = 100  # An equation that swells past this is not on its way to a closed form.

# f(x) = y gives x, for y in the range of f.
_INVERSES: dict[str, Callable[[Node], list[Solution]]] = {
    "neg": lambda y: [(-y, [])],
    "symmetrize": lambda y: [(y, [])],
    "inverse": lambda y: [(ops.inverse(ops.symmetrize(y)), [])],
    "exp": lambda y: [(log(y), [y > 0])],
    "expm1": lambda y: [(log1p(y), [y > -1])],
    "log": lambda y: [(exp(y), [])],
    "log1p": lambda y: [(expm1(y), [])],
    "sqrt": lambda y: [(y**2, [y >= 0])],
    "sigmoid": lambda y: [(ops.log_ratio(y, 1 - y), [y > 0, y < 1])],
    "softplus": lambda y: [(log(expm1(y)), [y > 0])],
    "sinh": lambda y: [(ops.asinh(y), [])],
    "asinh": lambda y: [(ops.sinh(y), [])],
    "tanh": lambda y: [(ops.atanh(y), [y > -1, y < 1])],
    "atanh": lambda y: [(ops.tanh(y), [])],
    "cosh": lambda y: [(ops.acosh(y), [y >= 1]), (-ops.acosh(y), [y >= 1])],
    "tan": lambda y: [(ops.atan(y), []), (ops.atan(y) + PI, [])],
    "atan": lambda y: [(ops.tan(y), [y > -PI / 2, y < PI / 2])],
    "sin": lambda y: [(ops.asin(y), [y >= -1, y <= 1])],
    "cos": lambda y: [(ops.acos(y), [y >= -1, y <= 1])],
    "asin": lambda y: [(ops.sin(y), [y >= -PI / 2, y <= PI / 2])],
    "acos": lambda y: [(ops.cos(y), [y >= 0, y <= PI])],
}


def invert(
    formulas: Sequence[Node], targets: Sequence[Node], unknowns: Sequence[Node], facts: Facts,
    is_right: Callable[[Node, Node], bool],
) -> tuple[tuple[Node, ...], tuple[Node, ...]] | None:  # fmt: skip
    """The unknowns at which the formulas equal the targets, and the inequalities that this needs.

    `is_right(x, value)` picks among branches. None means that no closed form was found.
    """
    equations, left = list(zip(formulas, targets, strict=True)), list(unknowns)
    values, needs = tuple(unknowns), list[Node]()
    while left:
        steps = itertools.chain(_polar(equations, left, facts), _steps(equations, left, facts))
        step = next((step for step in steps if is_right(step[0], step[1][0])), None)
        if step is None:
            return None
        x, (value, conditions), equations = step
        left.remove(x)
        change = {x: ops.spread(value, x.shape)}
        values = substitute(values, change)
        needs = [*substitute(needs, change), *conditions]
        equations = [(simplified(substitute([f], change)[0], facts), y) for f, y in equations]
        if any(len(walk([f])) > _MAX_NODES for f, _ in equations):
            return None
    divisors = [node.args[1] for node in walk(simplify(values, Facts())) if node.op == "div"]
    return values, (*needs, *(abs(d) > 0 for d in divisors if depends(d, targets)))


Equations = list[tuple[Node, Node]]


def _steps(
    equations: Equations, unknowns: list[Node], facts: Facts
) -> Iterator[tuple[Node, Solution, Equations]]:
    present = [[x for x in unknowns if depends(f, [x])] for f, _ in equations]
    for i in sorted(range(len(equations)), key=lambda i: len(present[i])):
        formula, target = equations[i]
        for x in present[i]:
            if x.shape == target.shape:
                for solution in _isolate(formula, target, x, facts, 3):
                    yield x, solution, equations[:i] + equations[i + 1 :]


def _polar(
    equations: Equations, unknowns: list[Node], facts: Facts
) -> Iterator[tuple[Node, Solution, Equations]]:
    """r cos x = a and r sin x = b."""
    for (f, a), (g, b) in itertools.permutations(equations, 2):
        for x in unknowns:
            if (
                ops.cos(x) in walk([f])
                and simplified(g * ops.cos(x) - f * ops.sin(x), facts) is ZERO
            ):
                radius = simplified(f * ops.cos(x) + g * ops.sin(x), facts)
                rest = [equation for equation in equations if equation[1] not in (a, b)]
                yield x, (ops.atan2(b, a), []), [*rest, (radius, ops.sqrt(a**2 + b**2))]


def _isolate(formula: Node, y: Node, x: Node, facts: Facts, retries: int) -> Iterator[Solution]:
    if formula is x:
        yield y, []
        return
    holders = [i for i, arg in enumerate(formula.args) if depends(arg, [x])]
    if len(holders) == 1:
        inner = formula.args[holders[0]]
        options = [(inner, *solution) for solution in _undo(formula, holders[0], y)]
    else:
        try:
            options = _rearranged(formula, y, x, NormalForm(facts)) if retries else []
        except poly.TooLarge:
            options = []
        retries -= 1
    for inner, target, needs in options:
        for value, more in _isolate(inner, target, x, facts, retries):
            yield value, needs + more


def _roots(y: Node, order: Fraction) -> list[Solution]:
    if order.denominator == 1 and order % 2:
        odd = ops.where(y < 0, -1, 1) * abs(y) ** (1 / order)
        return [(y ** (1 / order), [])] if abs(order) == 1 else [(odd, [])]
    return [(y ** (1 / order), [y >= 0]), (-(y ** (1 / order)), [y >= 0])]


def _undo(node: Node, side: int, y: Node) -> list[Solution]:
    """What the argument at `side` must be for the node to equal y."""
    other = node.args[-1 - side]
    match node.op, side:
        case "add", _:
            return [(y - other, [])]
        case "sub", _:
            return [(other - y if side else y + other, [])]
        case "mul", _:
            return [(y / other, [])]
        case "div", _:
            return [(other / y if side else y * other, [])]
        case "log_ratio", _:
            return [(other * exp(-y if side else y), [])]
        case "power", _:
            return _roots(y, Fraction(node.data))
        case "pow", _:
            return [(log(y) / log(other) if side else y ** (1 / other), [y > 0])]
        case "matmul", _ if len(other.shape) == 2 and other.symmetric:
            return [(ops.inverse(other) @ y if side else y @ ops.inverse(other), [])]
    return _INVERSES[node.op](y) if node.op in _INVERSES else []


def _rearranged(
    formula: Node, y: Node, x: Node, form: NormalForm
) -> list[tuple[Node, Node, list[Node]]]:
    """Where x stands in several places: join logarithms, or solve a polynomial in one atom."""
    ring, write = form.ring, form.builder.best

    def moving(atom: Node) -> bool:
        return depends(atom, [x])

    groups = poly.grouped(form(formula), moving)
    rest = groups.pop((), {})
    if groups and all(len(m) == 1 and m[0][1] == 1 for m in groups):
        scale = next(iter(groups.values()))
        ratios = [ring.multiply(c, ring.power(scale, -1)) for c in groups.values()]
        logs = [form.functions.logarithms.get(m[0][0]) for m in groups]
        if None not in logs and all(ratio.keys() == {()} for ratio in ratios):
            product = poly.times((), tuple(zip(logs, (r[()] for r in ratios), strict=True)))  # type: ignore[arg-type]
            return [(write({product: Fraction(1)}), exp((y - write(rest)) / write(scale)), [])]
    _, monomial = ring.factored(form(formula - y))
    sums = [atom for atom, e in monomial if e > 0 and atom in ring.definitions and moving(atom)]
    groups = poly.grouped(ring.definitions[sums[0]], moving) if len(sums) == 1 else {}
    atoms = {atom for m in groups for atom, _ in m}
    if len(atoms) != 1:
        return []
    (atom,) = atoms
    c = {Fraction(m[0][1] if m else 0): write(terms) for m, terms in groups.items()}
    top = max(c)
    if c.keys() == {0, top}:
        return [(atom, *root) for root in _roots(-c[Fraction(0)] / c[top], top)]
    if c.keys() != {0, top / 2, top}:
        return []
    a, b, last = c[top], c[top / 2], c[Fraction(0)]
    discriminant = b**2 - 4 * a * last
    branches = [-b + sign * ops.sqrt(discriminant) for sign in (1, -1)]
    candidates = [*(branch / (2 * a) for branch in branches), *(2 * last / x for x in branches)]
    return [
        (atom, value, [discriminant >= 0, *needs])
        for candidate in candidates
        for value, needs in _roots(candidate, top / 2)
    ]
