"""The entropy of counts with a fixed total, from the binomial law of each count.

The multinomial is independent Poisson counts of the same means η, given their sum N. So its entropy
is Σ E[−log Poisson(xᵢ; ηᵢ)] + log Poisson(N; N), in which no large terms cancel.
"""

import functools
from typing import Any

import numpy as np

from symgeo.graph import ops
from symgeo.graph.node import ZERO, Node
from symgeo.integrals.line import Line, Support, Z, find_peak
from symgeo.integrals.rules import expectation
from symgeo.runtime.pointwise import Pointwise, Signature, formula_method
from symgeo.runtime.space import Block, Point, Space


def _log_poisson(x: Node, mean: Node) -> Node:
    return x * ops.log(mean) - mean - ops.lgamma(x + 1)


@functools.cache
def _share() -> Pointwise:
    def build(means: Point, totals: Point) -> Node:
        (mean,), (total,) = means, totals
        own, level = _log_poisson(Z, mean), _log_poisson(total, total)
        binomial = own + _log_poisson(total - Z, total - mean) - level
        support = Support(ZERO, total, True)
        line = Line(support, binomial, ZERO, ops.number(1), [find_peak(binomial, support)], [])
        return expectation(line, mean / total * level - own)

    spaces = {name: Space(name, (Block(name, closed=True),)) for name in ("mean", "total")}
    return formula_method(Signature("entropy", spaces), build, floor=1e-13)


def entropy(means: Any, errors: str) -> Any:
    total = np.rint(means.sum(axis=-1, keepdims=True))
    shares = _share()(np.minimum(means, total), total, errors=errors)
    return np.maximum(shares.sum(axis=-1), 0)
