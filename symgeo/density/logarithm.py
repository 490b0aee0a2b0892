"""The logarithm of a density, factor by factor, so that it neither underflows nor overflows."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from symgeo.algebra.normal_form import NormalForm
from symgeo.algebra.polynomials import TooLarge
from symgeo.graph import ops
from symgeo.graph.node import ONE, ZERO, Node, as_node, depends, rewrite, walk
from symgeo.graph.ops import IMPOSSIBLE
from symgeo.integrals.line import affine, spelled

if TYPE_CHECKING:
    from symgeo.density.observations import Observations

_PLACES = (-2.75, -0.625, 0.375, 1.125, 3.5)  # Where signs are tried, in the support's coordinate


def log_sum(logs: Sequence[Node]) -> Node:
    """log Σ exp."""

    def join(a: Node, b: Node) -> Node:
        if ZERO in (a, b):
            return ops.softplus(a + b)
        high, low = ops.where(a < b, b, a), ops.where(a < b, a, b)
        return high + ops.log1p(ops.exp(low - high))

    return functools.reduce(join, logs)


class Logarithm:
    def __init__(self, observations: "Observations") -> None:
        self.observations, self.x = observations, observations.x
        self._sign = functools.cache(self._sampled_sign)

    @functools.cached_property
    def _samples(self) -> list[dict[Node, Any]]:
        domain, support = self.observations.geometry.domain, self.observations.support
        assert support is not None
        low, high, counts = support
        places = [support.point(as_node(y)) for y in _PLACES]
        if counts:
            start = low if low is not None else as_node(-2) if high is None else high - 4
            places = [start + k if high is None else ops.minimum(start + k, high) for k in range(5)]
        return [
            sample | {self.x: x}
            for sample in domain.samples[:4]
            for x in domain.evaluate(places, sample, 64)
        ]

    def _sampled_sign(self, node: Node) -> int:
        """±1 if the samples agree. Should it be wrong elsewhere, the result is NaN there."""
        if node.op == "exp":
            return 1
        domain = self.observations.geometry.domain
        values = [domain.evaluate([node], sample, 64)[0] for sample in self._samples]
        return any(x > 0 for x in values) - any(x < 0 for x in values)

    def __call__(self, density: Node) -> Node:
        return self._log(rewrite([density], self._inner_log)[0])

    def _inner_log(self, node: Node) -> Node:
        return self._log(*node.args) if node.op == "log" else node

    def _log(self, node: Node) -> Node:
        match spelled(node):
            case ["number"] if node is ZERO:
                return IMPOSSIBLE
            case "exp", x:
                return x
            case "sqrt", x:
                return self._log(x) / 2
            case "pow", x, k:
                return k * self._log(x)
            case "cosh", x:
                return ops.log_cosh(x)
            case "erfc", x:
                return ops.log_erfc(x)
            case "where", test, yes, no:
                return ops.where(test, self._log(yes), self._log(no))
            case "power", x if self._sign(x) > 0 and not self._may_cross(x):
                return node.data * self._log(x)
            case "mul" | "div", a, b if self._sign(a) * self._sign(b) > 0:
                a, b = (self._log(x if self._sign(x) > 0 else -x) for x in (a, b))
                return a + b if node.op == "mul" else a - b
            case "add", a, b if self._sign(a) > 0 and self._sign(b) > 0 and self._steep(node):
                return log_sum([self._log(a), self._log(b)])
        return self._leaf(node)

    def _may_cross(self, node: Node) -> bool:
        """A difference may change its sign far from the samples, and a square would hide that."""
        form = NormalForm(self.observations.facts)
        return not form.ring.sign(form(node))

    def _steep(self, node: Node) -> bool:
        """Whether a sum has exponentials for terms, none of which can change its sign."""
        steep = any(y.op in ("exp", "pow") and depends(y, [self.x]) for y in walk([node]))
        return steep and not any(x.op != "where" and self._may_cross(x) for x in node.args)

    def _leaf(self, node: Node) -> Node:
        """The normal form splits off the ends of the support, and knows log(1 + erf x)."""
        support = self.observations.support
        bounded = support is not None and len(support.gaps(self.x)) == 2
        if any(y.op in ("erf", "erfc") for y in walk([node])) or (
            bounded and not affine(node, self.x)
        ):
            form = NormalForm(self.observations.facts)
            try:
                return form.builder.horner(form(ops.log(node)))
            except TooLarge:
                pass
        match spelled(node):
            case "add", a, b if ONE in (a, b):
                return ops.log1p(b if a is ONE else a)
            case "sub", a, b if a is ONE:
                return ops.log(-ops.expm1(*b.args)) if b.op == "exp" else ops.log1p(-b)
        return ops.log(node)
