"""Write a polynomial back as a formula that is cheap and cancels little."""

import itertools
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from operator import mul

from symgeo.algebra import polynomials as poly
from symgeo.algebra.polynomials import Exponent, Monomial, Poly, TooLarge, plus, scaled, times
from symgeo.algebra.ring import Ring
from symgeo.algebra.transcendental import Transcendental
from symgeo.graph import ops
from symgeo.graph.functions import PARTIALS
from symgeo.graph.node import ONE, ZERO, Node, Shape, add_all, as_node, walk

_COSTS = {"div": 3, "sqrt": 4, "power": 1, "abs": 1, "neg": 0.1, "spread": 0, "sigmoid": 8}
_COSTS |= {"erf": 50, "erfc": 40}  # Dear, since a difference of them cancels in the tails
_CUBIC = ("matmul", "inverse", "logdet")


def cost(roots: Iterable[Node]) -> float:
    """Roughly the work of evaluating, with vectors of 8 entries."""
    total, varying = 0.0, set[Node]()
    for node in walk(roots):
        if node.op in ("variable", "position", "identity") or not varying.isdisjoint(node.args):
            varying.add(node)
        if node not in varying:
            total += 0.1 * bool(node.args)
        elif node.args:
            rank = max(len(x.shape) for x in (node, *node.args))
            rank += node.op in _CUBIC and len(node.args[0].shape) == 2
            total += _COSTS.get(node.op, 20 if node.op in PARTIALS else 1) * 8**rank
    return total


def cheapest(expanded: Node, written: Node) -> Node:
    """The expanded form has had its terms cancelled exactly, which is worth a little work."""
    return expanded if cost([expanded]) <= 1.1 * cost([written]) else written


def _power(atom: Node, exponent: Exponent) -> Node:
    return ops.exp(exponent * atom.args[0]) if atom.op == "exp" else atom**exponent


def _attach(node: Node, number: Fraction, monomial: Monomial) -> Node:
    """node · number · monomial, with scalars multiplied first and one division."""
    factors = sorted(monomial, key=lambda factor: len(factor[0].shape))
    above = [_power(atom, e) for atom, e in factors if e > 0]
    below = reduce(mul, (_power(atom, -e) for atom, e in factors if e < 0), ONE)
    sign = -1 if (number < 0) != (node.op == "neg") else 1
    node = node.args[0] if node.op == "neg" else node
    return _signed(sign, reduce(mul, [*above, node], as_node(abs(number))) / below)


def _signed(factor: Exponent, node: Node) -> Node:
    return factor * node if factor > 0 else -(-factor * node)


def _sum(nodes: list[Node]) -> Node:
    def negative(node: Node) -> bool:
        return node.op == "neg" or (node.op == "number" and node.data < 0)

    plain = [node for node in nodes if not negative(node)]
    taken = [-node for node in nodes if negative(node)]
    return reduce(Node.__sub__, taken, add_all(plain)) if plain else -add_all(taken)


class Builder:
    def __init__(self, ring: Ring, functions: Transcendental) -> None:
        self.ring, self.functions = ring, functions
        self.summands: dict[Node, Monomial] = {}  # atom = total(monomial)
        self._best: dict[frozenset[tuple[Monomial, Fraction]], Node] = {}

    def best(self, x: Poly) -> Node:
        """The cheaper of Horner's form and the form over a common denominator."""
        key = frozenset(x.items())
        if key not in self._best:
            forms = [self.horner(x)]
            if 1 < len(x) <= 40 and self.functions.logarithms.keys().isdisjoint(poly.atoms(x)):
                try:
                    number, monomial = self.ring.factored(x)
                    forms.insert(0, self.horner({monomial: number} if number else {}))
                except TooLarge:
                    pass
            self._best[key] = min(forms, key=lambda form: cost([form]))
        return self._best[key]

    def vanishes(self, x: Poly) -> bool:
        below = any(e < 0 and atom in self.ring.definitions for m in x for atom, e in m)
        return not x or (below and not self.ring.factored(x)[0])

    def horner(self, x: Poly) -> Node:
        x = poly.collect((self._merged(self._logistic(m)), c) for m, c in x.items())
        if len(x) < 2:
            return next((_attach(ONE, c, m) for m, c in x.items()), ZERO)
        pieces: list[Node] = []
        x = self._log_ratios(self._totals(x, pieces), pieces)
        plain = poly.grouped(x, self.functions.logarithms.__contains__).get((), {})
        if len(plain) > 1 and (pieces or len(plain) < len(x)):
            pieces.append(self.best(plain))
            x = poly.minus(x, plain)
        sizes = {abs(c) for c in x.values()}
        if not pieces and len(sizes) == 1 and sizes != {1}:
            return _attach(self.horner(scaled(x, 1 / max(sizes))), max(sizes), ())
        if len(x) == 2 and () in x and sum(x.values()) == 0:  # eˣ − 1
            growth = _attach(ONE, Fraction(1), max(x, key=len))
            if growth.op == "exp":
                return _sum([*pieces, _signed(-x[()], ops.expm1(*growth.args))])
        while (factor := self._common(x)) is not None:
            atom, exponent = factor
            sharing = {m: c for m, c in x.items() if dict(m).get(atom, 0) * exponent > 0}
            x = {m: c for m, c in x.items() if m not in sharing}
            shared = self._shared(sharing)
            pieces.append(_attach(self.best(scaled(sharing, 1, shared, -1)), Fraction(1), shared))
        return _sum([*pieces, *(_attach(ONE, c, m) for m, c in poly.ordered(x))])

    def _shared(self, terms: Poly) -> Monomial:
        rows = [dict(monomial) for monomial in terms]
        spans = [(atom, [row.get(atom, 0) for row in rows]) for atom in poly.atoms(terms)]
        return tuple(
            (x, min(es) if min(es) > 0 else max(es))
            for x, es in spans
            if min(es) > 0 or max(es) < 0
        )

    def _common(self, x: Poly) -> tuple[Node, int] | None:
        """The factor to pull out next: functions and tensors first, then the most frequent."""
        seen = Counter((atom, 1 if e > 0 else -1) for m, _ in poly.ordered(x) for atom, e in m)
        repeated = [factor for factor, count in seen.items() if count > 1]

        def priority(factor: tuple[Node, int]) -> tuple[bool, bool, int, bool]:
            atom, sign = factor
            costly = atom.op in PARTIALS and atom not in self.ring.definitions
            return seen[factor] == len(x), costly or len(atom.shape) == 2, seen[factor], sign < 0

        return max(repeated, key=priority, default=None)

    def _logistic(self, monomial: Monomial) -> Monomial:
        """eʲˣ / (1 + eˣ)ᵏ = σ(x)ʲ σ(−x)ᵏ⁻ʲ, which cannot overflow."""
        for atom, k in monomial:
            value = self.ring.definitions.get(atom, {})
            growth = max(value, key=len, default=())
            if k < 0 and value == {(): 1, growth: 1} and [x.op for x, _ in growth] == ["exp"]:
                ((base, step),) = growth
                j = max(0, min(-k, dict(monomial).get(base, 0) // step))
                x = step * base.args[0]
                change = (
                    (atom, -k),
                    (base, -j * step),
                    (ops.sigmoid(x), j),
                    (ops.sigmoid(-x), -k - j),
                )
                monomial = times(monomial, change)
        return monomial

    def _merged(self, monomial: Monomial) -> Monomial:
        """exp(x) / Σ exp(x) as one exponential, which cannot overflow."""
        growths, rest = poly.part(
            monomial, lambda x: x.op == "exp" and x in self.functions.exponents
        )
        if len(growths) < 2 or not any(atom.shape for atom, _ in growths):
            return monomial
        exponent = plus(*(scaled(self.functions.exponents[atom], e) for atom, e in growths))
        self.functions.exponents[merged := ops.exp(self.best(exponent))] = exponent
        return times(rest, ((merged, 1),))

    def _totals(self, x: Poly, pieces: list[Node]) -> Poly:
        """Put sums over one index together, so that their terms meet entry by entry."""
        groups: dict[tuple[Monomial, Shape], list[tuple[Monomial, Poly]]] = {}
        for monomial, c in poly.ordered(x):
            sums, rest = poly.part(monomial, self.summands.__contains__)
            if len(sums) == 1 and sums[0][1] == 1:
                inside, outside = poly.part(rest, lambda x: not x.args and not x.shape)
                summand = {times(self.summands[sums[0][0]], inside): c}
                groups.setdefault((outside, sums[0][0].args[0].shape), []).append(
                    (monomial, summand)
                )
        for (outside, shape), members in groups.items():
            if len(members) > 1:
                summand = plus(*(summand for _, summand in members))
                common = poly.part(self._shared(summand), lambda atom: not atom.shape)[0]
                entries = self.best(scaled(summand, 1, common, -1))
                total = ops.total(ops.spread(entries, shape))
                pieces.append(_attach(total, Fraction(1), times(outside, common)))
                x = {m: c for m, c in x.items() if m not in dict(members)}
        return x

    def _log_ratios(self, x: Poly, pieces: list[Node]) -> Poly:
        """a log u + b log v − (a + b) log w = a log(u / w) + b log(v / w)."""
        logs = self.functions.logarithms
        groups = poly.grouped(x, lambda atom: atom in logs and atom.op != "softplus")
        linear = [
            m for m in groups if len(m) == 1 and m[0][1] == 1 and logs[m[0][0]].op != "number"
        ]
        for count in (2, 3) if len(linear) <= 12 else ():
            for chosen in itertools.combinations(linear, count):
                shapes = {m[0][0].shape for m in chosen} - {()}
                if len(shapes) > 1 or not all(m in groups for m in chosen):
                    continue
                if self.vanishes(plus(*(groups[m] for m in chosen))):
                    *tops, base = sorted(chosen, key=lambda m: -poly.ordered(groups[m])[0][1])
                    if count == 3:
                        *tops, base = sorted(chosen, key=lambda m: cost([logs[m[0][0]]]))
                    for top in tops:
                        ratio = ops.log_ratio(logs[top[0][0]], logs[base[0][0]])
                        pieces.append(
                            _attach(self.best(groups.pop(top)), Fraction(1), ((ratio, 1),))
                        )
                    del groups[base]
        return plus(*(scaled(coefficient, 1, key) for key, coefficient in groups.items()))
