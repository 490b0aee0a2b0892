"""Matrix operations on buffers. Inner loops run along rows, so they serve both layouts."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from llvmlite import ir

from symgeo.graph.node import Node
from symgeo.native.control import Cell, loop, subroutine, when
from symgeo.native.lanes import WIDTH, Int, Lanes, accumulators, where
from symgeo.native.memory import Across, Along, Buffer, flipped, lane_numbers
from symgeo.native.twofold import Twofold

_STRIP = 4  # Rows whose sums are held in registers together
Index = Int | int
Columns = list[tuple[Int, Any]]  # The index and the live lanes of some vectors in a row


def write_operation(layout: Across, node: Node, out: Buffer, args: list[Buffer]) -> None:
    """Compute a structural node into `out`, in a subroutine: LLVM is slow on many inline loops."""
    buffers = [out, *args]
    op = "vecmat" if node.op == "matmul" and len(node.shape) == 1 else node.op
    if op == "pivots" or (op == "inverse" and isinstance(layout, Along)):
        buffers += [layout.allocate(node.args[0].shape, len(out.planes)) for _ in range(2)]
        op = "large_inverse" if op == "inverse" else op
    sizes = [layout.count(node.shape[:-1]), layout.size(node.shape[-1])]
    strides = [buffer.stride for buffer in buffers]
    name = f"{op} {[(len(b.planes), isinstance(b.stride, int)) for b in buffers]}"

    def write(rows: ir.Value, d: ir.Value, *values: ir.Value) -> None:
        planes = iter(values[len(buffers) :])
        own = [
            Buffer(
                tuple(next(planes) for _ in b.planes),
                b.stride if isinstance(b.stride, int) else Int(x),
            )
            for b, x in zip(buffers, values, strict=False)
        ]
        getattr(_Matrices(layout, Int(rows), Int(d), own[0]), op)(*own[1:])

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

    def _set_row(
        self, row: Int, factor: Any, source: Buffer, other: Int | int, into: Buffer | None = None,
        start: Int | int = 0,
    ) -> None:  # fmt: skip
        for j, live in self.layout.span(start, self.d):
            value = factor * self._load(source, other * self.d + j, live)
            self.layout.store(into or self.out, row * self.d + j, value, live)

    def _copy(self, source: Buffer, into: Buffer) -> None:
        for index, live in self.layout.span(0, self.d * self.d):
            self.layout.store(into, index, self.layout.load(source, index, live), live)

    def _columns(self, start: Index, stop: Int, rows: int) -> Iterator[Columns]:
        """Loop along a row, in steps for which the sums of this many rows fit the registers."""
        if not isinstance(self.layout, Along):
            for j in loop(start, stop):
                yield [(j, None)]
            return
        vectors = max(1, min(accumulators() // (rows * len(self.out.planes) ** 2), 4))
        for j in loop(start, stop, vectors * WIDTH):
            yield [(i, lane_numbers() < stop - i) for i in (j + v * WIDTH for v in range(vectors))]

    def _update(
        self, into: Buffer, rows: list[Int], columns: Columns, factor: Callable[[Int, Int], Any],
        source: Buffer, terms: tuple[Index, Int], *, fresh: bool = False,
    ) -> None:  # fmt: skip
        """Add Σ factor(i, k) · source[k], over a range of k, to each row i, in registers."""
        layout, d, zero = self.layout, self.d, self._convert(Lanes.of(0.0))
        sums = [
            [Cell(zero if fresh else layout.load(into, i * d + j, live)) for j, live in columns]
            for i in rows
        ]
        for k in loop(*terms):
            rights = [self._load(source, k * d + j, live) for j, live in columns]
            for i, cells in zip(rows, sums, strict=True):
                left = factor(i, k)
                for cell, right in zip(cells, rights, strict=True):
                    cell.value = cell.value.plus_product(left, right)
        for i, cells in zip(rows, sums, strict=True):
            for cell, (j, live) in zip(cells, columns, strict=True):
                layout.store(into, i * d + j, cell.value, live)

    def _strips(self) -> Iterator[tuple[list[Int], Int]]:
        """Loop over the rows, a few at a time, and where they end. The last row may be repeated."""
        for top in loop(0, self.d, _STRIP):
            stop = where(top + _STRIP < self.d, top + _STRIP, self.d)
            yield [where(top + i < stop, top + i, stop - 1) for i in range(_STRIP)], stop

    def _by_rows(self, a: Buffer) -> Callable[[Int, Int], Any]:
        return lambda i, k: self._entry(a, i * self.d + k)

    def _by_columns(self, a: Buffer) -> Callable[[Int, Int], Any]:
        return lambda i, k: self._entry(a, k * self.d + i)

    def matmul(self, a: Buffer, b: Buffer) -> None:
        for columns in self._columns(0, self.d, _STRIP):  # These of b stay in the cache.
            for rows, _ in self._strips():
                self._update(self.out, rows, columns, self._by_rows(a), b, (0, self.d), fresh=True)

    def vecmat(self, a: Buffer, b: Buffer) -> None:
        for columns in self._columns(0, self.d, 1):
            rows = [Int.of(0)]
            self._update(self.out, rows, columns, self._by_rows(a), b, (0, self.d), fresh=True)

    def outer(self, a: Buffer, b: Buffer) -> None:
        for i in loop(0, self.rows):
            self._set_row(i, self._entry(a, i), b, 0)

    def transpose(self, a: Buffer) -> None:
        layout, d = self.layout, self.d
        if not isinstance(layout, Along):
            for i in loop(0, d):
                for k in loop(0, d):
                    layout.set_entry(self.out, i * d + k, self._entry(a, k * d + i))
            return
        for top, _ in layout.span(0, d):
            for left, wide in layout.span(0, d):
                rows = [where(top + i < d, top + i, top) for i in range(WIDTH)]
                square = flipped([self._load(a, i * d + left, wide) for i in rows])
                for j, column in enumerate(square):
                    live = lane_numbers() < where(left + j < d, d - top, 0)
                    layout.store(self.out, (left + j) * d + top, column, live)

    def symmetrize(self, a: Buffer) -> None:
        self.transpose(a)
        for index, live in self.layout.span(0, self.d * self.d):
            x, y = (self.layout.load(side, index, live) for side in (self.out, a))
            self.layout.store(self.out, index, 0.5 * x + 0.5 * y, live)

    def diagonal(self, a: Buffer) -> None:
        for i in loop(0, self.d):
            self.layout.set_entry(self.out, i, self._entry(a, i * self.d + i))

    def _eliminate(self, a: Buffer, work: Buffer, factors: Buffer) -> None:
        """a = L D Lᵀ. The upper triangles of `work` and `factors` become D Lᵀ and −Lᵀ.

        A strip of rows takes all earlier rows at once, and then its own one by one.
        """
        d, factor = self.d, self._by_columns(factors)
        self._copy(a, work)
        for rows, stop in self._strips():
            top = rows[0]
            with when(top > 0):
                for columns in self._columns(top, d, _STRIP):
                    self._update(work, rows, columns, factor, work, (0, top))
            for k in loop(top, stop):
                self._set_row(k, -1.0 / self._entry(work, k * d + k), work, k, factors, k + 1)
                for i in loop(k + 1, stop):
                    self._add_row(work, i, factor(i, k), work, k, top)

    def pivots(self, a: Buffer, work: Buffer, factors: Buffer) -> None:
        self._eliminate(a, work, factors)
        self.diagonal(work)

    def large_inverse(self, a: Buffer, work: Buffer, factors: Buffer) -> None:
        """Mᵀ D⁻¹ M, for M = L⁻¹, which takes the place of `work`."""
        layout, d, factor = self.layout, self.d, self._by_columns(factors)
        self._eliminate(a, self.out, factors)
        for index, live in layout.span(0, d * d):
            layout.store(work, index, Lanes.of(0.0), live)
        for rows, stop in self._strips():
            for columns in self._columns(0, rows[0], _STRIP):
                self._update(work, rows, columns, factor, work, (columns[0][0], rows[0]))
            for k in loop(rows[0], stop):
                layout.set_entry(work, k * d + k, Lanes.of(1.0))
                for i in loop(k + 1, stop):
                    self._add_row(work, i, factor(i, k), work, k)
        for k in loop(0, d):
            self._set_row(k, 1.0 / self._entry(self.out, k * d + k), work, k, factors)
        for columns in self._columns(0, d, _STRIP):
            for rows, _ in self._strips():
                first = where(rows[0] > columns[0][0], rows[0], columns[0][0])
                self._update(self.out, rows, columns, factor, work, (first, d), fresh=True)

    def inverse(self, a: Buffer) -> None:
        """Gauss–Jordan in place, for small matrices. A definite matrix needs no pivoting."""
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
