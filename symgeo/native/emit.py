"""Turn a graph of primitives into loops over lanes.

A node's stage is the number of reductions and matrix operations under it. All the elementwise work
of one stage and shape is fused into a single loop, and a tensor is stored only if a matrix
operation reads it, or if it is costly and a later loop needs it again.
"""

import math
import operator
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symgeo.graph.node import LOOPS, ONE, OPEN, REDUCTIONS, STRUCTURAL, ZERO, Node, Shape, walk
from symgeo.native import special
from symgeo.native.control import Cell
from symgeo.native.lanes import Int, Lanes, Mask, floor, maximum, minimum, where
from symgeo.native.loops import write_loops
from symgeo.native.matrices import write_operation
from symgeo.native.memory import Across, Buffer
from symgeo.native.twofold import Twofold, two_sum

_PI = Fraction("3.14159265358979323846264338327950288419716939937510")
_LARGEST = Fraction(sys.float_info.max)
_BRIEF = 60  # Operations in a loop for which masks are a large share of the work
_SIMPLE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "abs": abs,
    "sqrt": lambda x: x.sqrt(),
    "fma": lambda a, b, c: c.plus_product(a, b),
    "max": maximum,
    "min": minimum,
    "less": operator.lt,
    "at_most": operator.le,
    "equal": lambda a, b: a.equals(b),
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.invert,
    "where": where,
    "coarse": lambda x: x.hi,
    "frozen": lambda x: x,
    "floor": lambda x: floor(x.hi),
    "spread": lambda x: x,
}


def _true() -> Mask:
    return Lanes.of(0.0).equals(0.0)


def _counts(term: Node) -> bool:
    """Whether it is 1 or 0, so that its sum is exact."""
    return term.op == "where" and term.args[1:] == (ONE, ZERO)


class Emitter:
    """Writes the code of `roots`. `inputs` gives what is known, as lanes or as buffers.

    A root that has one of the `targets` may be computed into it.
    """

    def __init__(
        self, roots: Sequence[Node], inputs: Mapping[Node, Any], layout: Across, *,
        twofold: bool, targets: Mapping[Node, Buffer] | None = None,
    ) -> None:  # fmt: skip
        self.layout, self.values, self.targets = layout, dict(inputs), targets or {}
        self.order = walk(roots, lambda node: node not in inputs)
        self.precise: set[Node] = set()
        self.stage: dict[Node, int] = {}
        self.rough: set[Node] = set()  # Error bounds, which need few digits
        for node in walk(roots):
            depth = max((self.stage[arg] for arg in node.args), default=0)
            self.stage[node] = 0 if node in inputs else depth + (node.op in STRUCTURAL)
            operands = node.args[1:] if node.op == "where" else node.args
            operands = operands[:1] if node.op in LOOPS else operands
            if node.op == "coarse" or not self.rough.isdisjoint(operands):
                self.rough.add(node)
            elif twofold:
                self.precise.add(node)
        self.stored = self._choose_stored(roots)
        for stage in range(max((self.stage[root] for root in roots), default=0) + 1):
            self._run(stage)

    def _choose_stored(self, roots: Sequence[Node]) -> set[Node]:
        stored = {root for root in roots if root.shape}
        loops: dict[Node, set[int]] = defaultdict(set)
        for node in reversed(self.order):
            if node in self.values:
                continue
            if node.op in STRUCTURAL - REDUCTIONS:
                stored.update(node.args)
            elif node.op in REDUCTIONS:
                loops[node.args[0]].add(self.stage[node] - 1)
            elif node.shape not in ((), OPEN):
                if len(loops[node]) > 1 and node.op in special.FUNCTIONS:
                    stored.add(node)
                for arg in node.args:
                    loops[arg] |= {self.stage[node]} if node in stored else loops[node]
        return stored

    def _run(self, stage: int) -> None:
        loops: dict[Shape, list[Node]] = defaultdict(list)
        for node in self.order:
            if node.op in REDUCTIONS and self.stage[node] == stage + 1:
                loops[OPEN if node.op in LOOPS else node.args[0].shape].append(node)
            elif self.stage[node] != stage or node in self.values:
                continue
            elif node.op in STRUCTURAL:
                self.values[node] = out = self.targets.get(node) or self._allocate(node)
                write_operation(self.layout, node, out, [self.values[x] for x in node.args])
            elif not node.shape:
                self.values[node] = self._apply(node, [self.values[arg] for arg in node.args])
            elif node in self.stored:
                loops[node.shape].append(node)
        for shape, nodes in loops.items():
            if shape == OPEN:
                self.values |= write_loops(nodes, self._at_abscissa, bool(self.precise))
            else:
                self._loop(shape, nodes)

    def _at_abscissa(self, tops: Sequence[Node], t: Lanes) -> dict[Node, Any]:
        found: dict[Node, Any] = {}
        for node in walk(tops, lambda node: node.shape == OPEN):
            if node.shape != OPEN or not node.args:
                found[node] = t if node.shape else self.values[node]
            else:
                found[node] = self._apply(node, [found[arg] for arg in node.args])
        return found

    def _allocate(self, node: Node) -> Buffer:
        return self.layout.allocate(node.shape, 2 if node in self.precise else 1)

    def _number(self, node: Node, value: Fraction) -> Any:
        if abs(value) > _LARGEST:  # NaN sends the row on to a tier that can hold it.
            return Lanes.of(math.nan)
        return Twofold.of(value) if node in self.precise else Lanes.of(float(value))

    def _apply(self, node: Node, args: list[Any]) -> Any:
        match node.op:
            case "number" | "pi":
                return self._number(node, _PI if node.op == "pi" else node.data)
            case "true":
                return _true()
            case "size":
                return self.layout.size(node.data).as_number()
        convert = Twofold.of if node in self.precise else operator.attrgetter("hi")
        args = [arg if isinstance(arg, Mask) else convert(arg) for arg in args]
        if node.op in _SIMPLE:
            return _SIMPLE[node.op](*args)
        return special.FUNCTIONS[node.op](*([] if node.data is None else [node.data]), *args)

    def _entries(self, tops: list[Node], index: Int, live: Any) -> dict[Node, Any]:
        found: dict[Node, Any] = {}
        for node in walk(tops, lambda node: node not in self.values):
            if node in self.values:
                known = self.values[node]
                found[node] = self.layout.load(known, index, live) if node.shape else known
            elif node.op == "position":
                found[node] = self.layout.indices(index).as_number()
            elif node.op == "identity":
                step = self.layout.size(node.shape[0]).as_number() + 1.0
                ratio = self.layout.indices(index).as_number() / step
                found[node] = where(floor(ratio).equals(ratio), 1.0, 0.0)
            else:
                found[node] = self._apply(node, [found[arg] for arg in node.args])
        return found

    def _reduction(self, node: Node) -> tuple[Any, Callable[[Any, Any], Any]]:
        """The neutral value, and how to join two values."""
        precise = node in self.precise
        if node.op == "every":
            return _true(), operator.and_
        if node.op == "largest":
            return (Twofold if precise else Lanes).of(-math.inf), maximum
        if node in self.rough or (not precise and _counts(node.args[0])):
            return Lanes.of(0.0), operator.add
        return Twofold.of(0.0), operator.add if precise else compensated

    def _loop(self, shape: Shape, nodes: list[Node]) -> None:
        buffers = {
            node: self.targets.get(node) or replace(self._allocate(node), padded=True)
            for node in nodes
            if node.shape
        }
        rules = {node: self._reduction(node) for node in nodes if not node.shape}
        cells = {node: Cell(neutral) for node, (neutral, _) in rules.items()}
        tops, count = [*buffers, *(node.args[0] for node in rules)], self.layout.count(shape)
        body = [x for x in walk(tops, lambda x: x not in self.values) if x not in self.values]
        costly = any(node.op in special.FUNCTIONS for node in body)
        brief = not costly and not self.precise and len(body) < _BRIEF
        for index, live in self.layout.split_span(count) if brief else self.layout.span(0, count):
            entries = self._entries(tops, index, live)
            if costly:  # Else memory is the limit.
                for node in entries:
                    if node.op == "variable" and node.shape:
                        self.layout.prefetch(self.values[node], index)
            for node, buffer in buffers.items():
                self.layout.store(buffer, index, entries[node], live)
            for node, (neutral, join) in rules.items():
                entry = entries[node.args[0]]
                if live is not None:
                    entry = where(live, entry, 0.0 if node.op == "total" else neutral)
                cells[node].value = join(cells[node].value, entry)
        self.values |= buffers
        for node, (_, join) in rules.items():
            result = self.layout.combine(cells[node].value, join)
            rounded = join is compensated
            self.values[node] = result.hi + result.lo if rounded else result


def compensated(total: Twofold, term: Any) -> Twofold:
    """Add, keeping what rounding drops off the loop's critical path."""
    new = two_sum(total.hi, term.hi)
    dropped = new.low + term.low if isinstance(term, Twofold) else new.low
    return Twofold(new.hi, total.low + dropped)
