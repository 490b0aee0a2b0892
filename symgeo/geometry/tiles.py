"""Dense linear algebra with one matrix to a lane.

Sizes are known only at run time, so each kernel is compiled once for all of them. A lane that has
converged is left bit for bit as it is, so no matrix depends on its neighbours.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from symgeo.native import cache
from symgeo.native.control import Cell, loop, repeat, when
from symgeo.native.lanes import WIDTH, Int, Lanes, Mask, builder, copysign, fma, maximum, where
from symgeo.native.memory import Across, Along, Buffer, at, lane_numbers

Index = Int | int
Line = Callable[[Int], Lanes]  # A row, a column or a vector
_SWEEPS = 60
_HUGE = 2.0**480  # Jacobi scales the largest entry to this, so that squares use the whole range.


class Tile:
    """A matrix in the scratch memory of `layout`. A single index runs over all entries."""

    def __init__(self, layout: Across, height: Index, width: Index) -> None:
        self.layout, self.height, self.width = layout, Int.of(height), Int.of(width)
        self.size = self.height * self.width
        layout.sizes = {"height": self.height, "width": self.width}
        self._buffer = layout.allocate(("height", "width"), 1)

    def _place(self, index: Any) -> Int:
        return index[0] * self.width + index[1] if isinstance(index, tuple) else Int.of(index)

    def __getitem__(self, index: Any) -> Lanes:
        return self.layout.load(self._buffer, self._place(index))

    entry = __getitem__

    def __setitem__(self, index: Any, value: Lanes | float) -> None:
        self.layout.store(self._buffer, self._place(index), Lanes.of(value))

    def row(self, i: Index) -> Line:
        return lambda k: self[i, k]

    def column(self, j: Index) -> Line:
        return lambda k: self[k, j]


def dot(x: Line, y: Line, start: Index, stop: Index) -> Lanes:
    total = Cell(Lanes.of(0.0))
    for k in loop(start, stop):
        total.value = fma(x(k), y(k), total.value)
    return total.value


def opened(context: Any, kind: Any, value: ir.Value) -> tuple[ir.Value, list[Int]]:
    """The data and the shape of an array that a kernel is given."""
    array = context.make_array(kind)(context, builder(), value)
    return array.data, [Int(builder().extract_value(array.shape, i)) for i in range(kind.ndim)]


def tile_function(
    inputs: int, outputs: int
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Make a function of tiles one of C-ordered arrays, each `(height, width, rows)`."""
    kind = types.Array(types.float64, 3, "C")
    signature = types.int64(*[kind] * (inputs + outputs))

    def decorate(body: Callable[..., None]) -> Callable[..., None]:
        def write(context: Any, *values: ir.Value) -> ir.Value:
            arrays = [opened(context, kind, value) for value in values]
            layout, along, rows = Across({}), Along({}), arrays[0][1][2]
            with layout.scratch():
                tiles = [Tile(layout, *shape[:2]) for _, shape in arrays]
                for first in loop(0, rows, WIDTH):
                    live = lane_numbers() < rows - first
                    sources = [Buffer((at(data, first),), 1) for data, _ in arrays]
                    for tile, source in zip(tiles[:inputs], sources, strict=False):
                        for i in loop(0, tile.size):
                            tile[i] = along.load(source, i * rows, live)
                    body(*tiles)
                    for tile, target in zip(tiles[inputs:], sources[inputs:], strict=True):
                        for i in loop(0, tile.size):
                            along.store(target, i * rows, tile[i], live)
            return rows.value

        compiled = functools.cache(
            lambda: cache.traced_function(cache.source_key(body), write, signature)
        )
        return functools.wraps(body)(lambda *arrays: compiled()(*arrays))

    return decorate


def factorise(a: Tile) -> None:
    """Overwrite the lower triangle with its Cholesky factor, but the diagonal with reciprocals."""
    for j in loop(0, a.height):
        scale = 1.0 / (a[j, j] - dot(a.row(j), a.row(j), 0, j)).sqrt()
        a[j, j] = scale
        for i in loop(j + 1, a.height):
            a[i, j] = (a[i, j] - dot(a.row(i), a.row(j), 0, j)) * scale


@tile_function(1, 1)
def cholesky(a: Tile, out: Tile) -> None:
    factorise(a)
    for i in loop(0, a.height):
        for j in loop(0, i):
            out[i, j], out[j, i] = a[i, j], 0.0
        out[i, i] = 1.0 / a[i, i]


@tile_function(2, 1)
def solve_lower(lower: Tile, b: Tile, out: Tile) -> None:
    for i in loop(0, b.height):
        scale = 1.0 / lower[i, i]
        for j in loop(0, b.width):
            known = dot(lower.row(i), out.column(j), 0, i)
            out[i, j] = (b[i, j] - known) * scale


@tile_function(2, 1)
def product_transposed(a: Tile, b: Tile, out: Tile) -> None:
    """a bᵀ."""
    for i in loop(0, a.height):
        for j in loop(0, b.height):
            out[i, j] = dot(a.row(i), b.row(j), 0, a.width)


@tile_function(1, 3)
def jacobi(a: Tile, left: Tile, values: Tile, right: Tile) -> None:
    """a = leftᵀ diag(values) right, by rotating rows until they are orthogonal (Hestenes).

    Scaling the rows costs no relative accuracy (Demmel and Veselić, 1992). A row of `right` is 0
    where its value is.
    """
    largest = Cell(Lanes.of(2.0**-1000))
    for i in loop(0, a.size):
        largest.value = maximum(abs(a[i]), largest.value)
    unit = 1.0 / largest.value
    for i in loop(0, a.size):
        a[i] = a[i] * unit * _HUGE
    for i in loop(0, a.height):
        for j in loop(0, a.height):
            left[i, j] = where(i.equals(j), 1.0, 0.0)
    moved, sweeps = Cell(unit > 0.0), Cell(Int.of(0))
    with repeat(lambda: moved.value.any() & (sweeps.value < _SWEEPS)):
        moved.value, sweeps.value = unit < 0.0, sweeps.value + 1
        for i in loop(1, a.height):
            for j in loop(0, i):
                moved.value |= _rotate(a, left, j, i)
    for i in loop(0, a.height):
        norm = dot(a.row(i), a.row(i), 0, a.width).sqrt()
        values[i] = where(moved.value, math.nan, norm * (1 / _HUGE) * largest.value)
        scale = where(norm > 1 / _HUGE, 1.0 / norm, 0.0)
        for k in loop(0, a.width):
            right[i, k] = a[i, k] * scale


def _rotate(a: Tile, left: Tile, i: Int, j: Int) -> Mask:
    """Make rows i and j orthogonal, in the lanes where they are not yet."""
    sums = [Cell(Lanes.of(0.0)) for _ in range(3)]
    for k in loop(0, a.width):
        x, y = a[i, k], a[j, k]
        for cell, pair in zip(sums, [(x, x), (y, y), (x, y)], strict=True):
            cell.value = fma(*pair, cell.value)
    first, second, cross = (cell.value for cell in sums)
    slack = (a.width.as_number() * first).sqrt() * second.sqrt() * 2.0**-52
    active = (abs(cross) > slack) & (first > _HUGE**-2) & (second > _HUGE**-2)
    with when(active):
        cot = (second - first) / (cross + cross)
        root = where(abs(cot) > 2.0**30, abs(cot), fma(cot, cot, 1.0).sqrt())
        tan = where(active, 1.0 / (cot + copysign(root, cot)), 0.0)
        cos = 1.0 / fma(tan, tan, 1.0).sqrt()
        sin = tan * cos
        for tile in (a, left):
            for k in loop(0, tile.width):
                x, y = tile[i, k], tile[j, k]
                tile[i, k], tile[j, k] = fma(cos, x, -(sin * y)), fma(cos, y, sin * x)
    return active
