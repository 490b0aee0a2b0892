"""Kernels that Python calls: one formula over the rows of C-ordered arrays.

The call is `kernel(count, rows, sizes, *inputs, *outputs)`. An input that holds a single row stands
for every row. The kernel writes `4 · row + code` into `rows` for each row whose code is not DONE,
and returns how many it wrote. The options are:

- `along` and `twofold`: the layout on the lanes, and the arithmetic.
- `listed`: it first reads the rows that it should work on from `rows`, in the same form.
- `shared`: the places of inputs that surely hold a single row. What depends on those alone is
  computed once, with the same operations.
- `joined`: one array holds all the outputs, side by side in each row.
- `summed`: each output holds one row, the compensated sum over all rows.
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from symgeo.graph.node import CONDITIONS, OPEN, Dim, Node, dependents, walk
from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.emit import Emitter, compensated
from symgeo.native.entry import KERNEL, bound
from symgeo.native.lanes import DOUBLE, WIDTH, Int, Lanes, builder, shuffle, splat, where
from symgeo.native.memory import (
    POINTER,
    Across,
    Along,
    Buffer,
    at,
    gather,
    lane,
    lane_numbers,
    load,
    scatter,
    store,
)
from symgeo.native.objects import Words
from symgeo.native.twofold import Twofold

DONE = -1
Group = tuple[Node, ...]  # What one array holds in a row: some scalars, or one tensor


@dataclass(frozen=True)
class RowFormula:
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    code: Node
    dims: Sequence[Dim]


def compile_rows(
    key: str, formula: Callable[[], RowFormula], *, summed: bool = False, **options: Any
) -> Callable[..., int]:
    """`formula` is called only if the cache has nothing under `key`."""

    def write(context: Any, count: ir.Value, table: ir.Value) -> ir.Value:
        writer = _Summer if summed else _Writer
        return writer(formula(), Int(count), Words(table), **options).write().value

    key = cache.digest(key, repr((summed, sorted(options.items()))))
    return bound(cache.traced_address(key, write, KERNEL))


class _Writer:
    def __init__(
        self, formula: RowFormula, count: Int, table: Words, *,
        along: bool, listed: bool = False, twofold: bool = False, shared: tuple[int, ...] = (),
        joined: bool = False,
    ) -> None:  # fmt: skip
        self.formula, self.count, self.first = formula, count, Int.of(0)
        self.along, self.listed, self.twofold, self.shared = along, listed, twofold, shared
        self.list, sizes = (Words.at(table[k]).value for k in (0, 2))
        arrays = len(formula.inputs) + (1 if joined else len(formula.outputs))
        places = range(4, 4 + 2 * arrays, 2)
        given = [(builder().inttoptr(table[k].value, POINTER), table[k + 1]) for k in places]
        self.inputs = given[: len(formula.inputs)]
        self.outputs = [data for data, _ in given[len(formula.inputs) :]]
        self.roots = [formula.code, *(node for group in formula.outputs for node in group)]
        known = {dim: Int(load(sizes, i)) for i, dim in enumerate(formula.dims)}
        self.layout = (Along if along else Across)(known)
        self.pitch: Int | None = None  # The doubles in a row of joined outputs
        if joined:
            *starts, self.pitch = itertools.accumulate(
                map(self._width, formula.outputs), initial=Int.of(0)
            )
            self.outputs = [at(self.outputs[0], start) for start in starts]

    def _width(self, group: Group) -> Int:
        return self.layout.count(group[0].shape) * len(group)

    def _starts(self, group: Group) -> list[Int]:
        """Where each lane's row begins in an output."""
        pitch = self._width(group) if self.pitch is None else self.pitch
        return [row * pitch for row in self._rows()]

    def write(self) -> Int:
        written = Cell(Int.of(0))
        with self.layout.scratch():
            self._run(written)
        return written.value

    def _run(self, written: Cell) -> None:
        own = [k for k in range(len(self.inputs)) if k not in self.shared]
        common = self._emit(self._common(own), self._given(self.shared)) if self.shared else {}
        for first in loop(0, self.count, 1 if self.along else WIDTH):
            self.first = first
            outputs = list(zip(self.formula.outputs, self.outputs, strict=True))
            places = {k: self._place(*output) for k, output in enumerate(outputs)}
            targets = {outputs[k][0][0]: place for k, place in places.items() if place}
            values = self._emit(self.roots, common | self._given(own), targets)
            for k, (group, pointer) in enumerate(outputs):
                if values[group[0]] is not places[k]:
                    self._write(group, pointer, [values[node] for node in group])
            self._report(values[self.formula.code].hi, written)

    def _emit(
        self, roots: Sequence[Node], known: Mapping[Node, Any], targets: Any = None
    ) -> dict[Node, Any]:
        return Emitter(roots, known, self.layout, twofold=self.twofold, targets=targets).values

    def _row(self, group: Group, pointer: ir.Value) -> Buffer:
        return Buffer((at(pointer, self._starts(group)[0]),), 1)

    def _place(self, group: Group, pointer: ir.Value) -> Buffer | None:
        """Where a tensor can be computed in its output itself."""
        direct = self.along and group[0].shape and not self.twofold
        return self._row(group, pointer) if direct else None

    def _given(self, places: Sequence[int]) -> dict[Node, Any]:
        values: dict[Node, Any] = {}
        for k in places:
            group = self.formula.inputs[k]
            values.update(zip(group, self._read(group, *self.inputs[k]), strict=True))
        return values

    def _common(self, own: Sequence[int]) -> list[Node]:
        """The largest parts that no row changes, and that are worth a place in memory."""
        varying = dependents(self.roots, [x for k in own for x in self.formula.inputs[k]])

        def inside(node: Node) -> bool:
            plain = node.op in CONDITIONS or node.op == "spread"
            return node in varying or node.shape == OPEN or (plain and bool(node.shape))

        return [node for node in walk(self.roots, inside) if not inside(node)]

    def _rows(self) -> list[Int]:
        """The row in each lane. Lanes past the end repeat the last one."""
        places = [self.first + i for i in range(1 if self.along else WIDTH)]
        places = [where(place < self.count, place, self.count - 1) for place in places]
        return [Int(load(self.list, place)) >> 2 for place in places] if self.listed else places

    def _whole(self) -> Any:
        """Whether the lanes are WIDTH rows in a row."""
        full = self.first + WIDTH <= self.count
        rows = self._rows()
        return full & (rows[-1] - rows[0]).equals(WIDTH - 1) if self.listed else full

    def _read(self, group: Group, pointer: ir.Value, length: Int) -> list[Any]:
        shape, layout = group[0].shape, self.layout
        width = self._width(group)
        stride = where(length.equals(width), 0, width)
        if self.along:
            start = builder().gep(pointer, [(self._rows()[0] * stride).value])
            row = Buffer((start,), 1, stride)
            return [row] if shape else [layout.entry(row, Int.of(i)) for i in range(len(group))]
        if not shape:
            return self._read_scalars(len(group), pointer, stride)
        buffer, starts = layout.allocate(shape, 1), [row * stride for row in self._rows()]
        for entry in loop(0, width):
            layout.store(buffer, entry, gather(pointer, [start + entry for start in starts]))
        return [buffer]

    def _read_scalars(self, width: int, pointer: ir.Value, stride: Int) -> list[Lanes]:
        cells = [Cell(Lanes(splat(load(pointer, i)))) for i in range(width)]
        with when(stride.differs(0)), builder().if_else(self._whole().value) as (whole, ragged):
            with whole:
                block = load(pointer, self._rows()[0] * width, ir.VectorType(DOUBLE, WIDTH * width))
                for i, cell in enumerate(cells):
                    cell.value = Lanes(shuffle(block, block, list(range(i, WIDTH * width, width))))
            with ragged:
                for i, cell in enumerate(cells):
                    cell.value = gather(pointer, [row * width + i for row in self._rows()])
        return [cell.value for cell in cells]

    def _write(self, group: Group, pointer: ir.Value, values: list[Any]) -> None:
        shape, layout = group[0].shape, self.layout
        if shape and self.along:
            row = self._row(group, pointer)
            for entry, live in layout.split_span(layout.count(shape)):
                layout.store(row, entry, layout.load(values[0], entry, live), live)
        elif shape:
            starts = self._starts(group)
            for entry in loop(0, layout.count(shape)):
                scatter(pointer, [x + entry for x in starts], layout.load(values[0], entry).hi)
        elif len(group) == 1 and not self.along and self.pitch is None:
            with builder().if_else(self._whole().value) as (whole, ragged):
                with whole:
                    store(pointer, self._rows()[0], values[0].hi.value)
                with ragged:
                    scatter(pointer, self._rows(), values[0].hi)
        else:
            starts = self._starts(group)
            for i, value in enumerate(values):
                scatter(pointer, [start + i for start in starts], value.hi)

    def _report(self, code: Lanes, written: Cell) -> None:
        with when(code > float(DONE)):
            numbers = Int(builder().fptosi(code.value, Int.of(0).spread().value.type))
            for i, row in enumerate(self._rows()):
                number = Int(lane(numbers.value, i))
                with when((number > DONE) & (self.first + i < self.count)):
                    store(self.list, written.value, (4 * row + number).value)
                    written.value += 1


class _Summer(_Writer):
    """Each lane keeps sums of its own until the end."""

    def _run(self, written: Cell) -> None:
        layout, zero = self.layout, Twofold.of(0.0)
        self.sums: dict[Any, Any] = {}
        groups = list(zip(self.formula.outputs, self.outputs, strict=True))
        for group, pointer in groups:
            shape = group[0].shape
            self.sums[pointer] = layout.allocate(shape, 2) if shape else [Cell(zero) for _ in group]
            for entry, live in layout.span(0, layout.count(shape)) if shape else ():
                layout.store(self.sums[pointer], entry, zero, live)
        super()._run(written)
        for group, pointer in groups:
            own, shape = self.sums[pointer], group[0].shape
            if shape and self.along:
                for entry, live in layout.span(0, layout.count(shape)):
                    total = layout.load(own, entry, live)
                    layout.store(Buffer((pointer,), 1), entry, total.hi + total.low, live)
            elif shape:
                for entry in loop(0, layout.count(shape)):
                    store(pointer, entry, self._rounded(layout.entry(own, entry)))
            else:
                for k, cell in enumerate(own):
                    store(pointer, k, self._rounded(cell.value))

    def _place(self, group: Group, pointer: ir.Value) -> None:
        return None

    def _rounded(self, total: Twofold) -> ir.Value:
        total = total if self.along else Along({}).combine(total, compensated)
        return lane((total.hi + total.low).value, 0)

    def _write(self, group: Group, pointer: ir.Value, values: list[Any]) -> None:
        layout, own, shape = self.layout, self.sums[pointer], group[0].shape

        def plus(total: Twofold, term: Lanes) -> Twofold:
            exists = lane_numbers() < self.count - self.first
            return compensated(total, term if self.along else where(exists, term, 0.0))

        if shape:
            for entry, live in layout.split_span(layout.count(shape)):
                total, term = (layout.load(x, entry, live) for x in (own, values[0]))
                layout.store(own, entry, plus(total, term), live)
        else:
            for cell, value in zip(own, values, strict=True):
                cell.value = plus(cell.value, value.hi)


def entries(group: Group, sizes: Mapping[Dim, int]) -> int:
    """How many doubles a row of the group holds."""
    return len(group) * math.prod(int(sizes.get(dim, dim)) for dim in group[0].shape)
