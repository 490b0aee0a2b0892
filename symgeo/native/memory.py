"""Tensors in memory, and the two ways to lay work on the lanes.

*Across*, each lane is a point of its own, which suits scalars and small tensors. *Along*, the lanes
are neighbouring entries of one point's tensor, and a scalar is the same in all of them.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from symgeo.graph.node import Dim, Shape
from symgeo.native.control import Cell, loop
from symgeo.native.lanes import (
    DOUBLE,
    DOUBLES,
    I32,
    I64S,
    WIDTH,
    Int,
    Lanes,
    Mask,
    Value,
    builder,
    call,
    shuffle,
    splat,
)
from symgeo.native.twofold import Twofold

POINTER = DOUBLE.as_pointer()


def at(pointer: ir.Value, offset: Int | int, kind: ir.Type | None = None) -> ir.Value:
    moved = builder().gep(pointer, [Int.of(offset).value])
    return moved if kind is None else builder().bitcast(moved, kind.as_pointer())


def load(pointer: ir.Value, offset: Int | int, kind: ir.Type | None = None) -> ir.Value:
    return builder().load(at(pointer, offset, kind), align=1)


def store(pointer: ir.Value, offset: Int | int, value: ir.Value) -> None:
    builder().store(value, at(pointer, offset, value.type), align=1)


def lane(vector: ir.Value, index: int) -> ir.Value:
    return builder().extract_element(vector, I32(index))


def gather(pointer: ir.Value, offsets: Sequence[Int]) -> Lanes:
    vector = DOUBLES(ir.Undefined)
    for index, offset in enumerate(offsets):
        vector = builder().insert_element(vector, load(pointer, offset), I32(index))
    return Lanes(vector)


def scatter(pointer: ir.Value, offsets: Sequence[Int], values: Lanes) -> None:
    for index, offset in enumerate(offsets):
        store(pointer, offset, lane(values.value, index))


def lane_numbers() -> Int:
    return Int(I64S(list(range(WIDTH))))


def flipped(rows: Sequence[Any]) -> list[Any]:
    """The columns of a square of WIDTH vectors."""
    rows = list(rows)
    for step in (1 << k for k in range(WIDTH.bit_length() - 1)):
        low = [j + (WIDTH - step if j & step else 0) for j in range(WIDTH)]
        for i in (i for i in range(WIDTH) if not i & step):
            pairs = list(zip(rows[i].parts(), rows[i + step].parts(), strict=True))
            rows[i], rows[i + step] = (
                rows[i].rebuilt([shuffle(a, b, [j + shift for j in low]) for a, b in pairs])
                for shift in (0, step)
            )
    return rows


@dataclass(frozen=True)
class Buffer:
    """A tensor's entries, `stride` doubles apart. A `Twofold` has two planes."""

    planes: tuple[ir.Value, ...]
    stride: Int | int
    ahead: Int | None = None  # For an argument, the distance to the next point's entries
    padded: bool = False  # Whole vectors are written to its end, so its own loops need no mask.

    def map(self, read: Callable[[ir.Value], ir.Value]) -> Any:
        parts = [Lanes(read(plane)) for plane in self.planes]
        return parts[0] if len(parts) == 1 else Twofold(*parts)

    def paired(self, value: Any) -> Iterator[tuple[ir.Value, ir.Value]]:
        kept = Twofold.of(value) if len(self.planes) == 2 else value.hi
        return zip(self.planes, kept.parts(), strict=True)


class Across:
    """One point to a lane."""

    stride = WIDTH

    def __init__(self, sizes: Mapping[Dim, Int]) -> None:
        self.sizes = sizes

    def size(self, dim: Dim) -> Int:
        return Int.of(dim) if isinstance(dim, int) else self.sizes[dim]

    def count(self, shape: Shape) -> Int:
        return math.prod(map(self.size, shape), start=Int.of(1))  # type: ignore[call-overload]

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """Inside this block `allocate` works; all its buffers are one `malloc`, made up front."""
        self._base, self._used = Cell(Value(POINTER(None))), None
        self._setup, body = builder().block, builder().append_basic_block("work")
        builder().branch(body)
        builder().position_at_end(body)
        yield
        if self._used is not None:
            with builder().goto_block(self._setup):
                block = call("malloc", POINTER, ((self._used + WIDTH) * 8).value)
                address = (Int(builder().ptrtoint(block, Int.of(0).value.type)) + 63) & -64
                self._base.value = Value(builder().inttoptr(address.value, POINTER))
            call("free", ir.VoidType(), block)

    def allocate(self, shape: Shape, planes: int) -> Buffer:
        offsets = []
        with builder().goto_block(self._setup):
            for _ in range(planes):
                offsets.append(Int.of(0) if self._used is None else self._used)
                self._used = (offsets[-1] + self.count(shape) * self.stride + 2 * WIDTH) & -WIDTH
        return Buffer(tuple(at(self._base.value.value, x) for x in offsets), self.stride)

    def span(self, start: Int | int, stop: Int) -> Iterator[tuple[Int, Any]]:
        """Loop over entries: the index, and which lanes exist."""
        for index in loop(start, stop):
            yield index, None

    def split_span(self, stop: Int) -> Iterator[tuple[Int, Any]]:
        """As `span` from 0. It may write its body twice, to run most of it without a mask."""
        return self.span(0, stop)

    def indices(self, index: Int) -> Int:
        return index.spread()

    def load(self, buffer: Buffer, index: Int, live: Any = None) -> Any:
        return buffer.map(lambda plane: load(plane, index * buffer.stride, DOUBLES))

    def store(self, buffer: Buffer, index: Int, value: Any, live: Any = None) -> None:
        for plane, part in buffer.paired(value):
            store(plane, index * buffer.stride, part)

    # A single entry, as a scalar.
    entry, set_entry = load, store

    def prefetch(self, buffer: Buffer, index: Int) -> None:
        """Ask for the next point's entry, so that it arrives while this one is worked on."""
        if buffer.ahead is not None:
            place = at(buffer.planes[0], index + buffer.ahead)
            call("llvm.prefetch.p0", ir.VoidType(), place, I32(0), I32(2), I32(1))

    def combine(self, value: Any, operation: Callable[[Any, Any], Any]) -> Any:
        """Finish a reduction that `span` began."""
        return value


class Along(Across):
    """One point at a time, WIDTH entries at once."""

    stride = 1

    def span(self, start: Int | int, stop: Int) -> Iterator[tuple[Int, Any]]:
        for index in loop(start, stop, WIDTH):
            yield index, lane_numbers() < stop - index

    def split_span(self, stop: Int) -> Iterator[tuple[Int, Any]]:
        for index in loop(0, stop & -WIDTH, WIDTH):
            yield index, None
        yield from self.span(stop & -WIDTH, stop)

    def indices(self, index: Int) -> Int:
        return lane_numbers() + index

    def load(self, buffer: Buffer, index: Int, live: Any = None) -> Any:
        if live is None or buffer.padded:
            return super().load(buffer, index)

        def read(plane: ir.Value) -> ir.Value:
            harmless = Lanes.of(1.0 if plane is buffer.planes[0] else 0.0).value
            name = f"llvm.masked.load.v{WIDTH}f64.p0"
            return call(name, DOUBLES, at(plane, index, DOUBLES), I32(1), live.value, harmless)

        return buffer.map(read)

    def store(self, buffer: Buffer, index: Int, value: Any, live: Any = None) -> None:
        if live is None or buffer.padded:
            return super().store(buffer, index, value)
        for plane, part in buffer.paired(value):
            name = f"llvm.masked.store.v{WIDTH}f64.p0"
            call(name, ir.VoidType(), part, at(plane, index, DOUBLES), I32(1), live.value)

    def entry(self, buffer: Buffer, index: Int, live: Any = None) -> Any:
        return buffer.map(lambda plane: splat(load(plane, index)))

    def set_entry(self, buffer: Buffer, index: Int, value: Any, live: Any = None) -> None:
        for plane, part in buffer.paired(value):
            store(plane, index, lane(part, 0))

    def combine(self, value: Any, operation: Callable[[Any, Any], Any]) -> Any:
        if isinstance(value, Mask):  # Only `every` reduces a mask.
            return Mask(splat((~(~value).any()).value))
        for shift in range(WIDTH.bit_length() - 1):
            picks = [index ^ (1 << shift) for index in range(WIDTH)]
            value = operation(value, value.rebuilt([shuffle(x, x, picks) for x in value.parts()]))
        return value
