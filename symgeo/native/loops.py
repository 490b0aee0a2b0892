"""The reductions that choose their own abscissas: integrals, series and sign changes.

`entries(t)` writes the code of the bodies at the abscissa t, and gives their values by node. Each
lane keeps its own range and stops by itself, so its result does not depend on its neighbours.
"""

import functools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from symgeo.graph.node import ZERO, Node, summands
from symgeo.native.control import Cell, repeat, when
from symgeo.native.lanes import Lanes, Mask, maximum, minimum, where
from symgeo.native.special import exp

Entries = Callable[[Sequence[Node], Lanes], Mapping[Node, Any]]
_REACH, _FIRST_STEP, _LAST_STEP = 6.5, 0.5, 2.0**-11  # In t, where the abscissa is exp(sinh t)
_NEGLIGIBLE = 2.0**-44
# Halving the step about squares the error, so these two changes in a row leave about 1e-14.
_SETTLED, _SETTLING = 2.0**-28, 2.0**-10
_STRICTER = 2.0**-8  # On both, in a second try: a change may have been small by chance.
_OWN_ERROR = 2.0**-50  # Of ∫ |f|


def _cell(value: float) -> Cell:
    return Cell(Lanes.of(value))


def _any(masks: Any) -> Mask:
    return functools.reduce(operator.or_, masks)


class _Term(NamedTuple):
    value: Lanes
    size: Lanes
    noise: Lanes | None

    @property
    def doubt(self) -> Lanes | float:
        return 0.0 if self.noise is None else self.noise


class _Sum:
    """The sums of one body, of its size and of its rounding error, which may be absent."""

    def __init__(self, body: Node, error: Node | None) -> None:
        self.body, self.error = body, error
        self.parts = summands(body)  # They may cancel, as the two sides of an odd function do.
        self.value, self.size, self.noise = _cell(0), _cell(0), _cell(0)

    def terms(self, found: Mapping[Node, Any], weight: Lanes) -> _Term:
        noise = (
            None if self.error is None or self.error not in found else found[self.error].hi * weight
        )
        size = functools.reduce(operator.add, (abs(found[x].hi) for x in self.parts))
        return _Term(found[self.body].hi * weight, size * weight, noise)

    def add(self, term: _Term, live: Mask) -> None:
        for cell, part in zip((self.value, self.size, self.noise), term, strict=True):
            if part is not None:
                cell.value += where(live, part, 0.0)

    def matters(self, term: _Term) -> Mask:
        return ~(term.size <= _NEGLIGIBLE * self.size.value)

    def result(self, node: Node) -> Lanes:
        if node.data == "error":
            return self.noise.value + _OWN_ERROR * self.size.value
        return self.value.value


def _sums(nodes: Sequence[Node], arity: int) -> tuple[dict[Any, _Sum], list[Node]]:
    """An argument beyond `arity` is the body's error."""
    sums = {
        args: _Sum(args[0], args[-1] if len(args) > arity else None)
        for args in dict.fromkeys(node.args for node in nodes)
    }
    return sums, [x for args in sums for x in args]


class _Trapezoid:
    """The double-exponential rule of Takahasi and Mori (1974), with its step halved as needed."""

    def __init__(self, nodes: Sequence[Node], entries: Entries, strict: bool) -> None:
        self.slack = _STRICTER if strict else 1.0
        self.by_args, self.bodies = _sums(nodes, 1)
        self.sums, self.entries = list(self.by_args.values()), entries
        self.low, self.high = _cell(0), _cell(0)
        self.t, self.step = _cell(0), _cell(_FIRST_STEP)
        self.changes = [(_cell(math.inf), _cell(math.inf)) for _ in self.sums]

    def _terms(self, rising: Lanes, bodies: Sequence[Node]) -> list[_Term]:
        """At the t whose exponential is `rising`."""
        falling = 1.0 / rising
        abscissa = exp(0.5 * (rising - falling))
        found = self.entries(bodies, abscissa)
        weight = abscissa * (0.5 * self.step.value * (rising + falling))
        return [own.terms(found, weight) for own in self.sums]

    def scan(self) -> None:
        """The coarsest level, from the middle outwards; it finds the range that matters.

        It alone sums the rounding errors, of which only the size is wanted.
        """
        with repeat(lambda: abs(self.t.value) <= _REACH):
            t = self.t.value
            pairs = list(zip(self.sums, self._terms(exp(t), self.bodies), strict=True))
            # Far out, a formula may give nothing but rounding error: that must not widen the range.
            live = _any(own.matters(term) & ~(term.size < term.doubt) for own, term in pairs)
            for own, term in pairs:
                own.add(term, live)
                cut_short = (abs(t) >= _REACH) & own.matters(term)
                own.value.value = where(live & cut_short, math.nan, own.value.value)
            self.low.value = where(live, minimum(t - _FIRST_STEP, self.low.value), self.low.value)
            self.high.value = where(
                live, maximum(t + _FIRST_STEP, self.high.value), self.high.value
            )
            self.t.value = where(t > 0.0, -t, _FIRST_STEP - t)

    def _unsettled(self, k: int) -> Mask:
        own, (last, before) = self.sums[k], self.changes[k]
        size, noise = self.slack * own.size.value, 4.0 * own.noise.value
        return (last.value > _SETTLED * size + noise) | (before.value > _SETTLING * size + noise)

    def _halve(self, active: Mask) -> None:
        self.step.value *= 0.5
        old = [own.value.value for own in self.sums]
        for own in self.sums:
            for cell in (own.value, own.size):
                cell.value = where(active, 0.5 * cell.value, cell.value)
        self.t.value = self.low.value + self.step.value
        rising, factor = Cell(exp(self.t.value)), exp(2.0 * self.step.value)
        with repeat(lambda: active & (self.t.value < self.high.value)):
            live = active & (self.t.value < self.high.value)
            terms = self._terms(rising.value, [own.body for own in self.sums])
            for own, term in zip(self.sums, terms, strict=True):
                own.add(term, live)
            self.t.value += 2.0 * self.step.value
            rising.value *= factor
        for own, value, (last, before) in zip(self.sums, old, self.changes, strict=True):
            before.value = where(active, last.value, before.value)
            last.value = where(active, abs(own.value.value - value), last.value)

    def refine(self) -> None:
        def active() -> Mask:
            return _any(map(self._unsettled, range(len(self.sums)))) & (
                self.step.value > _LAST_STEP
            )

        with repeat(active):
            self._halve(active())
        for k, own in enumerate(self.sums):
            own.value.value = where(self._unsettled(k), math.nan, own.value.value)


def _needed(bodies: Sequence[Node], entries: Entries) -> Mask:
    """Where some body may not be 0 throughout, as it is under a `where` that no abscissa enters."""
    zero = Lanes.of(0.0)
    if not all(x.op == "where" and not x.args[0].shape and x.args[1] is ZERO for x in bodies):
        return zero.equals(0.0)
    return _any(~entries([x.args[0]], zero)[x.args[0]] for x in bodies)


def _integrals(nodes: Sequence[Node], entries: Entries, strict: bool) -> list[Lanes]:
    rule = _Trapezoid(nodes, entries, strict)
    with when(_needed([node.args[0] for node in nodes], entries)):
        rule.scan()
        rule.refine()
    return [rule.by_args[node.args].result(node) for node in nodes]


def _series(nodes: Sequence[Node], entries: Entries) -> list[Lanes]:
    sums, bodies = _sums(nodes, 2)
    k = _cell(0)
    counts = [entries([args[1]], k.value)[args[1]].hi for args in sums]
    with repeat(lambda: _any(k.value < count for count in counts)):
        found = entries(bodies, k.value)
        for own, count in zip(sums.values(), counts, strict=True):
            own.add(own.terms(found, Lanes.of(1.0)), k.value < count)
        k.value += 1.0
    return [sums[node.args].result(node) for node in nodes]


def _crossing(node: Node, entries: Entries) -> Lanes:
    """Double outwards from 0 until the sign changes, then bisect. NaN counts as too far out."""
    low, high, t = _cell(-math.inf), _cell(math.inf), _cell(0)
    enough = sum(float(x.data) for x in node.args[1:])

    def active() -> Mask:
        size = abs(t.value)
        return (high.value - low.value > 2.0**-node.data * (size + 1.0) + enough) & (size < 1e300)

    with repeat(active):
        live, value = active(), entries(node.args, t.value)[node.args[0]].hi
        below = (value > 0.0) | (~value.equals(value) & (t.value < 0.0))
        low.value = where(live & below, t.value, low.value)
        high.value = where(live & ~below, t.value, high.value)
        a, b = low.value, high.value
        following = where(b > 1e305, 2.0 * a + 1.0, where(a < -1e305, 2.0 * b - 1.0, 0.5 * (a + b)))
        t.value = where(live, following, t.value)
    return t.value


def write_loops(nodes: Sequence[Node], entries: Entries, strict: bool) -> dict[Node, Lanes]:
    """The value of each node. Those of one kind share a loop, and so their common work."""
    values = {node: _crossing(node, entries) for node in nodes if node.op == "crossing"}
    for op, write in (
        ("integral", functools.partial(_integrals, strict=strict)),
        ("series", _series),
    ):
        if chosen := [node for node in nodes if node.op == op]:
            values.update(zip(chosen, write(chosen, entries), strict=True))
    return values
