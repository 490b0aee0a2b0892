"""Products of matrices and vectors as words, so that X X⁻¹ cancels and equal traces are equal."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import matmul

from symgeo.algebra.polynomials import Monomial, Poly, part, plus, scaled, single
from symgeo.algebra.ring import Ring
from symgeo.graph import ops
from symgeo.graph.node import Dim, Node, Shape

MATRIX, COLUMN, ROW = range(3)
Letter = tuple[Node, int]
Word = tuple[Letter, ...]


def transposed(word: Word) -> Word:
    flip = {MATRIX: MATRIX, COLUMN: ROW, ROW: COLUMN}
    return tuple((node.T, flip[role]) for node, role in reversed(word))


def _inverses(a: Letter, b: Letter) -> bool:
    return any(x.op == "inverse" and x.args[0] is y for x, y in ((a[0], b[0]), (b[0], a[0])))


def _cancelled(word: Word) -> Word:
    kept: list[Letter] = []
    for letter in word:
        if kept and _inverses(kept[-1], letter):
            kept.pop()
        else:
            kept.append(letter)
    return tuple(kept)


def _least(words: list[Word]) -> Word:
    return min(words, key=lambda word: [node.digest for node, _ in word])


def _node(word: Word) -> Node:
    """The cheapest order: vectors first."""
    roles = [role for _, role in word]
    if ROW in roles:
        cut = roles.index(ROW)
        return ops.outer(_node(word[:cut]), _node(transposed(word[cut:])))
    if COLUMN in roles:
        return reduce(lambda vector, letter: letter[0] @ vector, reversed(word[:-1]), word[-1][0])
    return reduce(matmul, (node for node, _ in word))


class Words:
    """`dot` gives the sum of the products of two vectors' entries."""

    def __init__(self, ring: Ring, dot: Callable[[Node, Node], Poly]) -> None:
        self.ring, self.dot = ring, dot
        self.spelling: dict[Node, Word] = {}

    def spell(self, tensor: Monomial, shape: Shape) -> Word:
        atom = tensor[0][0] if len(tensor) == 1 and tensor[0][1] == 1 else None
        if atom is not None and (atom in self.spelling or atom.op == "identity"):
            return self.spelling.get(atom, ())
        letter = ops.spread(self.ring.write({tensor: Fraction(1)}), shape)
        return ((letter, COLUMN if len(shape) == 1 else MATRIX),)

    def terms(self, poly: Poly, shape: Shape) -> list[tuple[Poly, Word]]:
        """Each term as a scalar and a word."""
        pieces = [(part(monomial, lambda x: x.shape), c) for monomial, c in poly.items()]
        return [({scalar: c}, self.spell(tensor, shape)) for (tensor, scalar), c in pieces]

    def product(self, a: list[tuple[Poly, Word]], b: list[tuple[Poly, Word]], dim: Dim) -> Poly:
        multiply = self.ring.multiply
        return plus(*(multiply(multiply(x, y), self.value(u + v, dim)) for x, u in a for y, v in b))

    def value(self, word: Word, dim: Dim) -> Poly:
        word = _cancelled(word)
        roles = [role for _, role in word]
        if ROW in roles and COLUMN in roles[(start := roles.index(ROW)) :]:
            stop = roles.index(COLUMN, start) + 1
            inside = self._quadratic(word[start:stop])
            rest = word[:start] + word[stop:]
            return self.ring.multiply(inside, self.value(rest, dim)) if rest else inside
        if not word:
            return single(ops.identity(dim))
        if len(word) == 1 and word[0][0] in self.ring.definitions:
            return self.ring.definitions[word[0][0]]
        self.spelling[_node(word)] = word
        return single(_node(word))

    def _quadratic(self, word: Word) -> Poly:
        if len(word) == 2:
            return self.dot(word[0][0], word[1][0])
        word = _least([word, transposed(word)])
        cut = len(word) // 2
        return single(ops.total(_node(transposed(word[:cut])) * _node(word[cut:])))

    def trace(self, word: Word, dim: Dim) -> Poly:
        roles = [role for _, role in word]
        if ROW in roles:
            cut = roles.index(ROW)
            return self.value(word[cut:] + word[:cut], dim)
        word = _cancelled(word)
        while len(word) > 1 and _inverses(word[0], word[-1]):
            word = word[1:-1]
        if not word:
            return scaled({(): Fraction(1)}, dim) if isinstance(dim, int) else single(ops.size(dim))
        if len(word) == 1:
            return single(ops.total(ops.identity(dim) * word[0][0]))
        word = _least([w[k:] + w[:k] for w in (word, transposed(word)) for k in range(len(w))])
        cut = len(word) // 2
        return single(ops.total(_node(transposed(word[:cut])) * _node(word[cut:])))
