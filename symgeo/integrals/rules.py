"""Integrals and sums over the support of some densities, split at their peaks and kinks."""

import functools
import itertools
from collections.abc import Callable, Sequence

from symgeo.graph import ops
from symgeo.graph.node import FALSE, ONE, ZERO, Node, add_all, all_of, as_node, rewrite, substitute
from symgeo.integrals.line import Line, Z

UNDERFLOW = -740  # Of a log-density. A NaN counts as below it too, and the mass is then checked.
_MASS_SLACK = 2.0**-30
_MOST_TERMS = 4096
# A sum is an integral once the terms near the ends are faded out by erfc((x − 24) / 3): what the
# integers alias is about exp(−(3π)²), by Poisson's summation formula.
_HEAD, _FADE = 48, 3
Mark = tuple[Node, Node]  # A place, and the width of what happens there
Rule = Callable[[Node], Node]


def _sorted(marks: Sequence[Mark]) -> list[Mark]:
    marks = list(dict(reversed(marks)).items())[::-1]
    for end in range(len(marks) - 1, 0, -1):
        for i in range(end):
            (a, b), swap = marks[i : i + 2], marks[i + 1][0] < marks[i][0]
            marks[i] = (ops.where(swap, b[0], a[0]), ops.where(swap, b[1], a[1]))
            marks[i + 1] = (ops.where(swap, a[0], b[0]), ops.where(swap, a[1], b[1]))
    return marks


def _quadrature(
    marks: Sequence[Mark], low: Node | None, high: Node | None, idle: Node = FALSE
) -> Rule:
    """Each piece is a function of the abscissa t > 0. One integral covers them, unless `idle`."""
    t, marks = ops.abscissa(), _sorted(marks)
    (first, left), (last, right) = marks[0], marks[-1]
    pieces = [(first - left * t, left)] if low is None else []
    pieces += [(last + right * t, right)] if high is None else []
    places = [place for place in (low, *(mark[0] for mark in marks), high) if place is not None]
    rest = 1 / (1 + t)
    for a, b in itertools.pairwise(places):
        z = ops.where(t < 1, a + (b - a) * (t * rest), b - (b - a) * rest)
        pieces.append((z, (b - a) * rest**2))

    def rule(f: Node) -> Node:
        # An empty piece lies on a mark, where f may be singular.
        terms = ((substitute([f], {Z: z})[0], slope) for z, slope in pieces)
        body = add_all(_finite_or_zero(value, slope) for value, slope in terms)
        return ops.integral(ops.where(idle, 0, *rewrite([body], _divide_once)))

    return rule


def _divide_once(node: Node) -> Node:
    """A division inside the loop by something fixed becomes a product."""
    if node.op == "div" and node.shape and not node.args[1].shape:
        return node.args[0] * (1 / node.args[1])
    return node


def _finite_or_zero(value: Node, slope: Node) -> Node:
    if not slope.shape:
        return slope * value
    return ops.where(ops.equal(slope, 0) & ~(abs(value) < 2**1000), 0, slope * value)


def _fade(distance: Node) -> Node:
    """Rises from 0 at an end of the support to 1 at `_HEAD` from it."""
    return ops.erfc((_HEAD // 2 - distance) / _FADE) / 2


def _span(lines: Sequence[Line], tilts: Sequence[Node]) -> tuple[Node, Node, Node]:
    """The integers around the peaks, and whether they are few and hold all the mass."""
    low, high, _ = lines[0].support
    peaks = [peak for line in lines for peak in line.peaks]
    logs = [*(line.log_density for line in lines), *tilts]

    def edge(reaches: int) -> tuple[Node, Node]:
        """A count that lies so many reaches from the peaks, and whether the mass ends by there."""
        outer, inner, end = (ops.minimum, ops.maximum, low)
        if reaches > 0:
            outer, inner, end = (ops.maximum, ops.minimum, high)
        z = ops.floor(functools.reduce(outer, (x + reaches * (14 * w + 24) for x, w in peaks)))
        z = z if end is None else inner(z, end)
        spent = all_of(log < -50 for log in substitute(logs, {Z: z}))
        return z, spent if end is None else spent | ops.equal(z, end)

    (start, before), (near, early), (_, between), (far, after) = map(edge, (-2, 1, 2, 4))
    stop = ops.where(early & between, near, far)
    whole = before & after & (stop - start < _MOST_TERMS)
    if low is None or high is None:
        return start, stop, whole
    few = high - low < 4 * _HEAD
    return ops.where(few, low, start), ops.where(few, high, stop), whole | few


def _summation(lines: Sequence[Line], tilts: Sequence[Node]) -> Rule:
    """Term by term where that is short; else the ends term by term, and an integral between."""
    support, k = lines[0].support, ops.abscissa()
    low, high, _ = support
    start, stop, whole = _span(lines, tilts)
    heads = [end + sign * j for end, sign, j in ((low, 1, k), (high, -1, k)) if end is not None]
    if len(heads) == 2:
        heads = [ops.where(k < _HEAD, heads[0], heads[1] + _HEAD)]
    # `floor` tells the error bounds that these sums of integers are exact.
    z = ops.floor(ops.where(whole, start + k, heads[0] if heads else ZERO))
    count = ops.where(whole, stop - start + 1, _HEAD * len(support.gaps(Z)))
    inner = functools.reduce(Node.__mul__, map(_fade, support.gaps(Z)), ONE)
    between = _quadrature([peak for line in lines for peak in line.peaks], low, high, whole)

    def rule(f: Node) -> Node:
        term = substitute([ops.where(whole, f, f * (1 - inner))], {Z: z})[0]
        faded = ops.where(inner < 2.0**-70, 0, f * inner)
        return ops.series(ops.spread(term, k.shape), count) + between(faded)

    return rule


def rule_for(lines: Sequence[Line], tilts: Sequence[Node] = ()) -> Rule:
    """f ↦ ∫ f dZ, or Σ f, for a formula in Z that lives where these densities do.

    `tilts` are the logarithms of any other functions that it lives with.
    """
    if lines[0].support.counts:
        return _summation(lines, tilts)
    peaks = [peak for line in lines for peak in line.peaks]
    kinks = [(kink, line.peaks[0][1]) for line in lines for kink in line.kinks]
    return _quadrature([*peaks, *kinks], None, None)


def density(log_density: Node) -> Node:
    return ops.where(log_density > UNDERFLOW, ops.exp(log_density), 0)


def mass(line: Line) -> Node:
    return rule_for([line])(density(line.log_density))


def integrate(lines: Sequence[Line], f: Node, tilts: Sequence[Node] = ()) -> Node:
    """∫ f dZ; NaN unless the same rule finds all the mass, which shows that it missed no peak."""
    rule = rule_for(lines, tilts)
    found = rule(add_all(density(line.log_density) for line in lines))
    return ops.where(abs(found - len(lines)) <= _MASS_SLACK, rule(f), ops.log(as_node(-1)))


def _weighed(line: Line, f: Node) -> Node:
    return ops.where(line.log_density > UNDERFLOW, ops.exp(line.log_density) * f, 0)


def weighted(line: Line, f: Node) -> Node:
    """E[f(Z)], for a line whose mass the rule is known to find."""
    return rule_for([line])(_weighed(line, f))


def expectation(line: Line, f: Node) -> Node:
    """E[f(Z)]."""
    return integrate([line], _weighed(line, f))
