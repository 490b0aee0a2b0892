"""Cheaper error bounds for vectors that may hold zeros, on rows that are far from underflow.

The entries of such a vector, times a few scalars, share one relative error. That takes most of the
bound, and all its divisions, out of the loop over the entries.
"""

from collections.abc import Collection
from fractions import Fraction

from symgeo.graph import ops
from symgeo.graph.bounds import Arithmetic, Bounds, fma, magnitude
from symgeo.graph.functions import coarse
from symgeo.graph.node import ZERO, Node
from symgeo.graph.ops import equal, where

_LEAST_ENTRY, _LEAST_FACTOR, _MOST_FACTORS = Fraction(2) ** -840, Fraction(2) ** -60, 3


class RelativeBounds(Bounds):
    """Its bounds hold only where all the `premises` do."""

    def __init__(self, arithmetic: Arithmetic, closed: Collection[Node]) -> None:
        super().__init__(arithmetic, closed)
        vectors = [x for x in closed if x.shape]
        self.premises = [equal(x, 0) | (magnitude(x) >= _LEAST_ENTRY) for x in vectors]
        # For each such vector, its relative error and how many factors it has taken
        self._relative = dict.fromkeys(vectors, (ZERO, 0))

    def _primitive(self, node: Node) -> tuple[Node, Node]:
        """A mixture w (a − b) + b of two such vectors is one too, as w a + (1 − w) b."""
        if node.op == "add" and node.args[0].op == "mul" and node.args[0].args[1].op == "sub":
            (weight, gap), last = node.args[0].args, node.args[1]
            known = gap.args[1] is last and all(x in self._relative for x in gap.args)
            if known and weight.op == "number" and 0 < weight.data < 1:
                return self._sum(node, weight * gap.args[0], (1 - weight) * last)
        return super()._primitive(node)

    def _sum(self, node: Node, *terms: Node) -> tuple[Node, Node]:
        a, b = (self(term)[0] for term in terms)
        if not all(term in self._relative for term in terms):
            return super()._primitive(node)
        self.premises.append(ops.minimum(a, b) >= 0)
        shares, factors = zip(*(self._relative[term] for term in terms), strict=True)
        self._relative[node] = shares[0] + shares[1] + 1, max(factors)
        return a + b, self._relative[node][0] * magnitude(a + b)

    def _product(
        self, node: Node, value: Node, args: list[Node], errors: list[Node]
    ) -> tuple[Node, Node]:
        for i, j in ((0, 1), (1, 0)):
            if node.args[i] not in self._relative:
                continue
            share, factors = self._relative[node.args[i]]
            size, plain = magnitude(args[j]), node.args[j] not in self.may_be_infinite
            if not node.args[j].shape and plain and factors < _MOST_FACTORS:
                exact = equal(errors[j], 0)
                self.premises.append((size >= _LEAST_FACTOR) | (equal(size, 0) & exact))
                own = where(exact, 0, errors[j] / size)
                share = share + (1 + self.unit * share) * own + 1
                self._relative[node] = share, factors + 1
                return value, share * magnitude(value)
            nothing = equal(coarse(args[i]), 0)
            error = fma(share + 1, magnitude(value), where(nothing, 0, self.tiny))
            self.premises.append(share < 2**10)  # Then it does not matter in the other's error.
            return self._against_infinity(
                node, value, fma(magnitude(args[i]), errors[j], error), args, errors
            )
        return super()._product(node, value, args, errors)

    def _logarithm_error(self, given: Node, base: Node, error: Node, closed: bool) -> Node:
        if given not in self._relative or base is not self._known[given][0]:
            return super()._logarithm_error(given, base, error, closed)
        share, _ = self._relative[given]
        return share / ops.maximum(1 - self.unit * share, 0)
