"""Matrix operations on buffers. Inner loops run along rows, so they serve both layouts."""

from operator import attrgetter
from typing import Any

from llvmlite import ir

from symgeo.graph.node import Node
from symgeo.native.control import Cell, loop, subroutine, when
from symgeo.native.lanes import Int, Lanes, where
from symgeo.native.memory import Across, Buffer
from symgeo.native.twofold import Twofold


def write_operation(layout: Across, node: Node, out: Buffer, args: list[Buffer]) -> None:
    """Compute a structural node into `out`, in a subroutine: LLVM is slow on many inline loops."""
    buffers = [out, *args]
    if node.op == "pivots":
        buffers.append(layout.allocate(node.args[0].shape, len(out.planes)))
    sizes = [layout.count(node.shape[:-1]), layout.size(node.shape[-1])]
    strides = [buffer.stride for buffer in buffers]
    name = f"{node.op} {[(len(b.planes), isinstance(b.stride, int)) for b in buffers]}"

    def write(rows: ir.Value, d: ir.Value, *values: ir.Value) -> None:
        planes = iter(values[len(buffers) :])
        own = [
            Buffer(
                tuple(next(planes) for _ in b.planes),
                b.stride if isinstance(b.stride, int) else Int(x),
            )
            for b, x in zip(buffers, values, strict=False)
        ]
        getattr(_Matrices(layout, Int(rows), Int(d), own[0]), node.op)(*own[1:])

    numbers = [Int.of(x).value for x in (*sizes, *strides)]
    subroutine(name, [*numbers, *(plane for b in buffers for plane in b.planes)], write)


class _Matrices:
    """Each public method is named after an operation, and writes it into `out`, of `rows` × `d`."""

    def __init__(self, layout: Across, rows: Int, d: Int, out: Buffer) -> None:
        self.layout, self.rows, self.d, self.out = layout, rows, d, out
        self._convert: Any = Twofold.of if len(out.planes) == 2 else attrgetter("hi")

    def _entry(self, buffer: Buffer, index: Int) -> Any:
        return self._convert(self.layout.entry(buffer, index))

    def _load(self, buffer: Buffer, index: Int, live: Any) -> Any:
        return self._convert(self.layout.load(buffer, index, live))

    def _add_row(
        self, into: Buffer, row: Int, factor: Any, source: Buffer, other: Int, start: Int | int = 0
    ) -> None:
        layout = self.layout
        for j, live in layout.span(start, self.d):
            old = layout.load(into, row * self.d + j, live)
            new = old.plus_product(factor, self._load(source, other * self.d + j, live))
            layout.store(into, row * self.d + j, new, live)

    def _set_row(self, row: Int, factor: Any, source: Buffer, other: Int | int) -> None:
        for j, live in self.layout.span(0, self.d):
            value = factor * self._load(source, other * self.d + j, live)
            self.layout.store(self.out, row * self.d + j, value, live)

    def _copy(self, source: Buffer, into: Buffer) -> None:
        for index, live in self.layout.span(0, self.d * self.d):
            self.layout.store(into, index, self.layout.load(source, index, live), live)

    def matmul(self, a: Buffer, b: Buffer) -> None:
        """Four rows at once, summed in registers. Rows past the end repeat the last."""
        d = self.d
        for top in loop(0, self.rows, 4):
            rows = [where(top + i < self.rows, top + i, self.rows - 1) for i in range(4)]
            for j, live in self.layout.span(0, d):
                sums = [Cell(self._convert(Lanes.of(0.0))) for _ in rows]
                for k in loop(0, d):
                    right = self._load(b, k * d + j, live)
                    for i, cell in zip(rows, sums, strict=True):
                        cell.value = cell.value.plus_product(self._entry(a, i * d + k), right)
                for i, cell in zip(rows, sums, strict=True):
                    self.layout.store(self.out, i * d + j, cell.value, live)

    def outer(self, a: Buffer, b: Buffer) -> None:
        for i in loop(0, self.rows):
            self._set_row(i, self._entry(a, i), b, 0)

    def transpose(self, a: Buffer) -> None:
        for i in loop(0, self.d):
            for j in loop(0, self.d):
                self.layout.set_entry(self.out, i * self.d + j, self._entry(a, j * self.d + i))

    def symmetrize(self, a: Buffer) -> None:
        self.transpose(a)
        for index, live in self.layout.span(0, self.d * self.d):
            x, y = (self.layout.load(side, index, live) for side in (self.out, a))
            self.layout.store(self.out, index, 0.5 * x + 0.5 * y, live)

    def diagonal(self, a: Buffer) -> None:
        for i in loop(0, self.d):
            self.layout.set_entry(self.out, i, self._entry(a, i * self.d + i))

    def pivots(self, a: Buffer, work: Buffer) -> None:
        self._copy(a, work)
        for k in loop(0, self.d):
            pivot = self._entry(work, k * self.d + k)
            self.layout.set_entry(self.out, k, pivot)
            scale = -1.0 / pivot
            for i in loop(k + 1, self.d):
                self._add_row(work, i, scale * self._entry(work, k * self.d + i), work, k, i)

    def inverse(self, a: Buffer) -> None:
        """Gauss–Jordan in place; a definite matrix needs no pivoting."""
        out, d = self.out, self.d
        self._copy(a, out)
        for k in loop(0, d):
            scale = 1.0 / self._entry(out, k * d + k)
            for i in loop(0, d):
                with when(i.differs(k)):
                    factor = -(self._entry(out, i * d + k) * scale)
                    self._add_row(out, i, factor, out, k)
                    self.layout.set_entry(out, i * d + k, factor)
            self._set_row(k, scale, out, k)
            self.layout.set_entry(out, k * d + k, scale)
