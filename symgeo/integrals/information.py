"""Entropy and divergences as integrals.

Each integrand is written so that it is never negative and vanishes to second order where the two
densities meet: the integral of a near pair then has nothing to cancel.
"""

import math
from collections.abc import Callable

from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.integrals.line import Line, Z
from symgeo.integrals.rules import UNDERFLOW, density, expectation, integrate


def entropy(line: Line) -> Node:
    """−E[log p(x)]."""
    slope = line.support.log_slope(line.shift + line.scale * Z)
    value = expectation(line, slope - line.log_density) + ops.log(line.scale)
    # A certain count leaves only the rounding of its normaliser.
    return ops.where(abs(value) < 2.0**-85, 0, value) if line.support.counts else value


def _pair(p: Line, q: Line, integrand: Callable[[Node, Node], Node]) -> Node:
    """The integral of a function of the two log-densities."""
    q = q.seen_from(p)
    return integrate([p, q], integrand(p.log_density, q.log_density))


def _excess(a: Node, b: Node, gap: Node) -> Node:
    """a log(a / b) − a + b, given log(a / b)."""
    far = ops.where(a > 0, a * (gap - 1), 0) + b
    return ops.where(abs(gap) < 0.0625, a * gap**2 * _curvature(gap), far)


def _curvature(x: Node) -> Node:
    """(e⁻ˣ − 1 + x) / x² for |x| < 1/16, to 2e-16."""
    value = ops.number(0)
    for k in range(9, 1, -1):
        value = ops.number(1, math.factorial(k)) - x * value
    return value


def kl(p: Line, q: Line) -> Node:
    def integrand(a: Node, b: Node) -> Node:
        value = _excess(density(a), density(b), a - b)
        return ops.where((a > UNDERFLOW) | (b > UNDERFLOW), value, 0)

    return _pair(p, q, integrand)


def jeffreys(p: Line, q: Line) -> Node:
    def integrand(a: Node, b: Node) -> Node:
        top = ops.where(a > b, a, b)
        value = -ops.exp(top) * ops.expm1(-abs(a - b)) * abs(a - b)
        return ops.where((a > UNDERFLOW) | (b > UNDERFLOW), value, 0)

    return _pair(p, q, integrand)


def _known(log_density: Node) -> Node:
    """A tail that has overflowed is as good as empty."""
    return ops.where(log_density > -(2**500), log_density, -(2**500))


def mixture_gap(p: Line, q: Line, weight: Node) -> Node:
    """α KL(p : m) + (1 − α) KL(q : m), with m = α p + (1 − α) q."""

    def integrand(a: Node, b: Node) -> Node:
        a, b = _known(a), _known(b)
        first = a > b
        top, gap = ops.where(first, a, b), ops.where(first, a - b, b - a)
        own, share = ops.where(first, weight, 1 - weight), ops.where(first, 1 - weight, weight)
        # In units of the larger density, the smaller is `small` and the mixture `mixed`.
        small = ops.exp(-gap)
        mixed = own + share * small
        level = ops.where(gap < 1, ops.log1p(share * ops.expm1(-gap)), ops.log(mixed))
        larger, smaller = _excess(ops.number(1), mixed, -level), _excess(small, mixed, -gap - level)
        value = ops.where(ops.equal(own, 0), 0, own * larger + share * smaller)
        return ops.where(top > UNDERFLOW, ops.exp(top) * value, 0)

    return _pair(p, q, integrand)


def _affinity(p: Line, q: Line, weight: Node) -> tuple[Node, Node]:
    """1 − c and c = ∫ p^α q^(1−α), each by its own integral."""
    q = q.seen_from(p)
    a, b = _known(p.log_density), _known(q.log_density)
    lost = (a <= -(2**500)) & (b <= -(2**500))
    tilted = ops.where(lost, 0, density(weight * a + (1 - weight) * b))
    # α p + (1 − α) q − p^α q^(1−α), as a sum of two terms that are each of second order
    short = weight * _excess(tilted, density(a), (1 - weight) * (b - a))
    short += (1 - weight) * _excess(tilted, density(b), weight * (a - b))
    short = ops.where((a > UNDERFLOW) | (b > UNDERFLOW) | (tilted > 0), short, 0)
    tilts = [ops.where(lost, UNDERFLOW, weight * a + (1 - weight) * b)]  # Beyond both, if α > 1
    return integrate([p, q], short, tilts), integrate([p, q], tilted, tilts)


def shortfall(p: Line, q: Line, weight: Node) -> Node:
    """1 − ∫ p^α q^(1−α)."""
    return _affinity(p, q, weight)[0]


def bhattacharyya(p: Line, q: Line, weight: Node) -> Node:
    """−log c: from 1 − c while that is small, and else from c, unless it has underflowed."""
    near, whole = _affinity(p, q, weight)
    far = -ops.log(ops.where(whole > 2.0**-1000, whole, -1))
    return ops.where(abs(near) < 0.5, -ops.log1p(-near), far)


def tail_exponents(p: Line, q: Line, weight: Node) -> list[Node]:
    """log(|Z| p^α q^(1−α)) far out in each tail. Where one is positive, c diverges."""
    q, (low, high, counts) = q.seen_from(p), p.support
    far = ops.number(2**200 if counts or (low is None and high is None) else 2**24)
    ends = [z for z, end in ((-far, low), (far, high)) if not counts or end is None]
    return [weight * p.at(z) + (1 - weight) * q.at(z) + ops.log(far) for z in ends]
