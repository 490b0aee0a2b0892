"""Kernels that Python calls: one formula over the rows of C-ordered arrays.

The call is `kernel(count, rows, sizes, *inputs, *outputs)`, all arrays being flat. An input that
holds a single row stands for every row. The kernel writes `4 · row + code` into `rows` for each
row whose code is not DONE, and returns how many it wrote. A *listed* kernel first reads the rows
that it should work on from there, in the same form.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types

from symgeo.graph.node import Dim, Node
from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.emit import Emitter
from symgeo.native.lanes import DOUBLE, WIDTH, Int, Lanes, builder, shuffle, splat, where
from symgeo.native.memory import Across, Along, Buffer, gather, lane, load, scatter, store

DONE = -1
Group = tuple[Node, ...]  # What one array holds in a row: some scalars, or one tensor
_FLOATS, _INTEGERS = (types.Array(kind, 1, "C") for kind in (types.float64, types.int64))


@dataclass(frozen=True)
class RowFormula:
    inputs: Sequence[Group]
    outputs: Sequence[Group]
    code: Node
    dims: Sequence[Dim]


def compile_rows(
    key: str, formula: Callable[[], RowFormula], arrays: int, **options: bool
) -> Callable[..., int]:
    """`formula` is called only if the cache has nothing under `key`."""
    signature = types.int64(types.int64, _INTEGERS, _INTEGERS, *[_FLOATS] * arrays)

    def write(context: Any, count: ir.Value, *values: ir.Value) -> ir.Value:
        kinds = zip(signature.args[1:], values, strict=True)
        opened = [context.make_array(kind)(context, builder(), value) for kind, value in kinds]
        return _Writer(formula(), Int(count), opened, **options).write().value

    return cache.traced_function(cache.digest(key, repr(sorted(options.items()))), write, signature)


class _Writer:
    def __init__(
        self, formula: RowFormula, count: Int, arrays: list[Any], *,
        along: bool, listed: bool, twofold: bool,
    ) -> None:  # fmt: skip
        self.formula, self.count = formula, count
        self.along, self.listed, self.twofold = along, listed, twofold
        self.list, sizes = arrays[0].data, arrays[1].data
        self.inputs = [(a.data, Int(a.nitems)) for a in arrays[2 : 2 + len(formula.inputs)]]
        self.outputs = [a.data for a in arrays[2 + len(formula.inputs) :]]
        known = {dim: Int(load(sizes, i)) for i, dim in enumerate(formula.dims)}
        self.layout = (Along if along else Across)(known)

    def write(self) -> Int:
        formula, written = self.formula, Cell(Int.of(0))
        with self.layout.scratch():
            for first in loop(0, self.count, 1 if self.along else WIDTH):
                self.first = first
                values: dict[Node, Any] = {}
                for group, array in zip(formula.inputs, self.inputs, strict=True):
                    values.update(zip(group, self._read(group, *array), strict=True))
                roots = [formula.code, *(node for group in formula.outputs for node in group)]
                values = Emitter(roots, values, self.layout, twofold=self.twofold).values
                for group, pointer in zip(formula.outputs, self.outputs, strict=True):
                    self._write(group, pointer, [values[node] for node in group])
                self._report(values[formula.code].hi, written)
        return written.value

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
        width = layout.count(shape) if shape else Int.of(len(group))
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
            start = builder().gep(pointer, [(self._rows()[0] * layout.count(shape)).value])
            for entry, live in layout.span(0, layout.count(shape)):
                layout.store(Buffer((start,), 1), entry, layout.load(values[0], entry, live), live)
        elif shape:
            starts = [row * layout.count(shape) for row in self._rows()]
            for entry in loop(0, layout.count(shape)):
                scatter(pointer, [x + entry for x in starts], layout.load(values[0], entry).hi)
        elif len(group) == 1 and not self.along:
            with builder().if_else(self._whole().value) as (whole, ragged):
                with whole:
                    store(pointer, self._rows()[0], values[0].hi.value)
                with ragged:
                    scatter(pointer, self._rows(), values[0].hi)
        else:
            starts = [row * len(group) for row in self._rows()]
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


def entries(group: Group, sizes: Mapping[Dim, int]) -> int:
    """How many doubles a row of the group holds."""
    return len(group) * math.prod(int(sizes.get(dim, dim)) for dim in group[0].shape)
