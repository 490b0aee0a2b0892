"""A formula as m · exp(e), in which no exponential overflows or underflows on the way."""

from collections.abc import Sequence
from typing import NamedTuple

from symgeo.graph import ops
from symgeo.graph.bounds import expanded
from symgeo.graph.functions import expansion
from symgeo.graph.node import ONE, ZERO, Node, rebuild, walk

_GROWING = ("exp", "expm1")


class Scaled(NamedTuple):
    factor: Node
    exponent: Node = ZERO

    def plain(self) -> Node:
        """In two halves, as the factor may bring the whole back into range."""
        half = ops.exp(self.exponent / 2)
        return self.factor * half * half


def has_exponentials(roots: Sequence[Node]) -> bool:
    return any(node.op in _GROWING for node in walk(expanded(roots)))


class Scaling:
    """Calling it gives a node's two parts."""

    def __init__(self) -> None:
        self._known: dict[Node, Scaled] = {}

    def __call__(self, root: Node) -> Scaled:
        for node in walk([root], lambda node: node not in self._known):
            if node not in self._known:
                inner = expansion(node)
                self._known[node] = self._primitive(node) if inner is None else self(inner)
        return self._known[root]

    def _primitive(self, node: Node) -> Scaled:
        args = [self._known[arg] for arg in node.args]
        if node.op in _GROWING:
            x = args[0].plain()
            if node.op == "exp":
                return Scaled(ops.spread(ONE, x.shape), x)
            return Scaled(ops.where(x > 0, -ops.expm1(-x), ops.expm1(x)), ops.maximum(x, 0))
        if all(arg.exponent is ZERO for arg in args):
            return Scaled(rebuild(node, [arg.factor for arg in args]))
        a, b = args[0], args[-1]
        match node.op:
            case "neg" | "abs" | "spread":
                return Scaled(rebuild(node, [a.factor]), a.exponent)
            case "mul":
                return Scaled(a.factor * b.factor, a.exponent + b.exponent)
            case "div":
                return Scaled(a.factor / b.factor, a.exponent - b.exponent)
            case "sqrt":
                return Scaled(ops.sqrt(a.factor), a.exponent / 2)
            case "log":
                return Scaled(ops.log(a.factor) + a.exponent)
            case "where":
                return Scaled(*(ops.where(a.factor, *pair) for pair in zip(*args[1:], strict=True)))
            case "total":
                top = ops.frozen(ops.largest(a.exponent))
                return Scaled(rebuild(node, [a.factor * ops.exp(a.exponent - top)]), top)
            case "add" | "sub":
                # The larger exponent is kept as it is: it may be too large to subtract from itself.
                first, small = a.exponent > b.exponent, ops.exp(-abs(a.exponent - b.exponent))
                x, y = a.factor * ops.where(first, 1, small), b.factor * ops.where(first, small, 1)
                return Scaled(rebuild(node, [x, y]), ops.where(first, a.exponent, b.exponent))
        return Scaled(rebuild(node, [arg.plain() for arg in args]))
