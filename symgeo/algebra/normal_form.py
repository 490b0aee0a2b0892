"""Expand a formula into a polynomial in atoms, in which equal terms meet and cancel."""

from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any

from symgeo.algebra import polynomials as poly
from symgeo.algebra.polynomials import Monomial, Poly, TooLarge, constant, plus, scaled, single
from symgeo.algebra.rebuild import Builder, cheapest
from symgeo.algebra.ring import NONNEGATIVE, POSITIVE, Ring
from symgeo.algebra.transcendental import Transcendental
from symgeo.algebra.words import Words, transposed
from symgeo.graph import ops
from symgeo.graph.node import CONDITIONS, LOOPS, Node, Shape, rebuild, walk

_ARITHMETIC = {"add", "sub", "mul", "div", "neg", "power", "spread", "matmul", "outer", "transpose"}


@dataclass(frozen=True)
class Facts:
    """What a simplification may assume."""

    inequalities: tuple[Node, ...] = ()
    unit_sums: tuple[Node, ...] = ()  # Vectors that sum to 1
    factors: tuple[Node, ...] = ()  # Sums worth trying as factors

    def __or__(self, other: Facts) -> Facts:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Facts(*(a + b for a, b in pairs))


class NormalForm:
    """One simplification's atoms. Calling it gives a node's polynomial."""

    def __init__(self, facts: Facts) -> None:
        self.ring = Ring(lambda p: self.builder.horner(p))
        self.functions = Transcendental(self.ring, lambda p: self.builder.best(p))
        self.builder: Builder = Builder(self.ring, self.functions)
        self.words = Words(self.ring, lambda a, b: self.total(self(a * b), a.shape))
        self.unit_sums = facts.unit_sums
        self._polys: dict[Node, Poly] = {}
        self._kept: dict[Node, Node] = {}
        for fact in facts.inequalities:
            if fact.op in ("less", "at_most"):
                gap = self(fact.args[1] - fact.args[0])
                self.ring.assume(gap, POSITIVE if fact.op == "less" else NONNEGATIVE)
        for factor in facts.factors:
            self.ring.factored(self(factor), remember=True)

    def __call__(self, root: Node) -> Poly:
        for node in walk([root], lambda x: x not in self._polys and x.op not in LOOPS):
            if node.op in LOOPS:  # An integral is an atom, and its body is left as it is.
                self._polys[node], self._kept[node] = single(node), node
            elif node not in self._polys:
                try:
                    self._polys[node] = self._expand(node, [self._polys[x] for x in node.args])
                except TooLarge:
                    self._polys[node] = single(self.kept(node))
        return self._polys[root]

    def kept(self, root: Node) -> Node:
        """The arithmetic as it was written, with each function under it at its simplest."""
        for node in walk([root], lambda x: x.op in _ARITHMETIC and x not in self._kept):
            if node.op in LOOPS:
                self._kept[node] = node
            if node in self._kept:
                continue
            if node.op in _ARITHMETIC:
                self._kept[node] = rebuild(node, [self._kept[x] for x in node.args])
                continue
            self._kept[node] = rebuild(node, [self.simplest(x) for x in node.args])
            if node in self._polys and node.op not in CONDITIONS:
                self._kept[node] = self._choose(self._polys[node], self._kept[node])
        return self._kept[root]

    def _choose(self, expanded: Poly, written: Node) -> Node:
        try:
            return cheapest(self.builder.best(expanded), written)
        except TooLarge:
            return written

    def simplest(self, node: Node) -> Node:
        expanded = self(node)
        return (
            self._choose(expanded, self.kept(node)) if node.op in _ARITHMETIC else self.kept(node)
        )

    def _expand(self, node: Node, args: list[Poly]) -> Poly:
        ring, functions = self.ring, self.functions
        call: list[Any] = [node.op, *args]
        match call:
            case ["number"]:
                return constant(node.data)
            case "add", a, b:
                return plus(a, b)
            case "sub", a, b:
                return poly.minus(a, b)
            case "neg", a:
                return scaled(a, -1)
            case "mul", a, b:
                return ring.multiply(a, b)
            case "div", a, _:
                return ring.multiply(a, self._reciprocal(node.args[1]))
            case "power", a:
                return ring.power(a, node.data)
            case "sqrt", a:
                return ring.power(a, Fraction(1, 2))
            case "spread", a:
                return a
            case "abs", a if ring.sign(a) or ring.sign(scaled(a, -1)):
                return a if ring.sign(a) else scaled(a, -1)
        found = self._tensor(node, args)
        if found is None:
            found = functions.expand(node, args, self.simplest)
        if found is None:
            atom = rebuild(node, [self.simplest(arg) for arg in node.args])
            return single(atom) if atom is node or atom.op == node.op else self(atom)
        return found

    def _reciprocal(self, node: Node) -> Poly:
        """Factor by factor, since a product cannot be taken apart once it is expanded."""
        if node.op == "mul":
            return self.ring.multiply(*map(self._reciprocal, node.args))
        if node.op == "div":
            return self.ring.multiply(self._reciprocal(node.args[0]), self(node.args[1]))
        if node.op == "power":
            return self.ring.power(self._reciprocal(node.args[0]), node.data)
        return self.ring.power(self(node), -1)

    def _tensor(self, node: Node, args: list[Poly]) -> Poly | None:
        words, shape = self.words, node.args[0].shape if node.args else ()
        call: list[Any] = [node.op, *args]
        match call:
            case "total", a:
                return self.total(a, shape)
            case "log_total_exp", a:
                return self._log_total_exp(a, shape)
            case "transpose" | "symmetrize", a:
                flipped = [(x, transposed(word)) for x, word in words.terms(a, shape)]
                other = words.product(flipped, [(constant(1), ())], shape[0])
                return other if node.op == "transpose" else scaled(plus(a, other), Fraction(1, 2))
            case "matmul" | "outer", a, b:
                left, right = words.terms(a, shape), words.terms(b, node.args[1].shape)
                if node.op == "outer" or len(shape) == 1:
                    right = [(x, transposed(word)) for x, word in right]
                    left, right = (left, right) if node.op == "outer" else (right, left)
                return words.product(left, right, shape[0])
            case "inverse" | "logdet", a if a:
                return self._definite(node.op, a, shape)
        return None

    def _definite(self, op: str, matrix: Poly, shape: Shape) -> Poly | None:
        ring, dim = self.ring, shape[0]
        terms = self.words.terms(matrix, shape)
        scalar, word = terms[0]
        if len(terms) > 1 or any(len(letter.shape) < 2 for letter, _ in word):
            whole = ops.symmetrize(self.builder.best(matrix))
            ring.definitions[whole] = matrix
            return single(ops.inverse(whole) if op == "inverse" else ops.logdet(whole))
        letters = [(x.args[0], -1) if x.op == "inverse" else (x, 1) for x, _ in word]
        if op == "inverse":
            flipped = tuple((x if k < 0 else ops.inverse(x), 0) for x, k in reversed(letters))
            return ring.multiply(ring.power(scalar, -1), self.words.value(flipped, dim))
        if not ring.sign(scalar):
            if len(letters) != 1 or not ring.sign(scaled(scalar, -1)):
                return None
            scalar, letters = scaled(scalar, -1), [(-x, k) for x, k in letters]
        volume = ring.multiply(self(ops.size(dim)), self.functions.log(scalar))
        return plus(volume, *(scaled(single(ops.logdet(x)), k) for x, k in letters))

    def total(self, summand: Poly, shape: Shape) -> Poly:
        groups = poly.grouped(summand, lambda atom: atom.shape).items()
        return plus(*(self.ring.multiply(x, self._total(tensor, shape)) for tensor, x in groups))

    def _total(self, tensor: Monomial, shape: Shape) -> Poly:
        words = self.words
        if not tensor:
            return reduce(self.ring.multiply, (self(ops.size(dim)) for dim in shape))
        factors = [atom for atom, e in tensor if e in (1, 2) for _ in range(int(e))]
        paired = len(factors) == 2 == sum(abs(float(e)) for _, e in tensor)
        if paired and (len(shape) == 2 or any(len(words.spelling.get(x, ())) > 1 for x in factors)):
            a, b = (words.spell(((x, 1),), shape) for x in factors)
            return (words.trace if len(shape) == 2 else words.value)(transposed(a) + b, shape[0])
        if len(tensor) == 1 and tensor[0][1] == 1 and tensor[0][0] in self.unit_sums:
            return constant(1)
        if all(atom.op == "exp" for atom, _ in tensor):
            exponent = plus(*(scaled(self.functions.exponents[x], e) for x, e in tensor))
            return self.functions.exp(self._log_total_exp(exponent, shape))
        atom = ops.total(self.builder.horner({tensor: Fraction(1)}))
        self.builder.summands[atom] = tensor
        self.ring.signs[atom] = self.ring.sign({tensor: Fraction(1)})
        return single(atom)

    def _log_total_exp(self, exponent: Poly, shape: Shape) -> Poly:
        shift = poly.grouped(exponent, lambda atom: atom.shape).get((), {})
        rest = poly.minus(exponent, shift)
        if (
            all(len(m) == 1 and m[0][0] in self.functions.logarithms for m in rest)
            and len(rest) < 2
        ):
            return plus(shift, self.functions.log(self.total(self.functions.exp(rest), shape)))
        return plus(shift, single(ops.log_total_exp(self.builder.best(rest))))
