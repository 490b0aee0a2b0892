"""What the kernels that fill a tile share: Q in panels, and the list of doubtful entries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.geometry.tiles import opened
from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import Int, Lanes, Mask, builder, splat, where
from symgeo.native.memory import Along, Buffer, at, lane_numbers, load, store
from symgeo.runtime.tiers import Floats
from symgeo.sets.selection import Indices

_KINDS = (
    types.Array(types.float64, 2, "C"),  # P's table
    types.Array(types.float64, 3, "C"),  # Q's panels
    types.Array(types.float64, 2, "A"),  # The tile
    types.Array(types.int64, 1, "C"),  # Room for the places
    types.Array(types.float64, 1, "C"),  # The constants
    types.Array(types.int64, 1, "C"),  # The sizes
)


def panels(table: Floats, width: int) -> Floats:
    """A table as `[panel, feature, point]`. The last point fills the last panel."""
    out = np.empty((-(-len(table) // width), table.shape[1], width))
    _fill_panels(np.ascontiguousarray(table), out)
    return out


@cache.kernel(types.void(_KINDS[0], _KINDS[1]))
def _fill_panels(table: Floats, out: Floats) -> None:
    panels, features, width = out.shape
    for panel in range(panels):
        for k in range(width):
            point = min(panel * width + k, len(table) - 1)
            for feature in range(features):
                out[panel, feature, k] = table[point, feature]


def smaller(a: Int, b: Int) -> Int:
    return where(a < b, a, b)


class Frame:
    """The arguments of a tile kernel, while it is being written."""

    def __init__(self, context: Any, values: tuple[ir.Value, ...]) -> None:
        arrays = [opened(context, kind, value) for kind, value in zip(_KINDS, values, strict=True)]
        self.left, self.right, self.out, self._places, self.fixed, self.sizes = (
            data for data, _ in arrays
        )
        self.left_width, self.right_width = arrays[0][1][1], arrays[1][1][1]
        self.height, self.width = arrays[2][1]
        strides = context.make_array(_KINDS[2])(context, builder(), values[2]).strides
        self._stride = Int(builder().extract_value(strides, 0)) >> 3
        self.listed = Cell(Int.of(0))

    def feature(self, row: Int, index: Int | int) -> Lanes:
        """An entry of P's table, in every lane."""
        return Lanes(splat(load(self.left, row * self.left_width + index)))

    def _line(self, row: Int, column: Int) -> tuple[Buffer, Int, Mask]:
        line = Buffer((at(self.out, row * self._stride),), 1)
        return line, column, lane_numbers() < self.width - column

    def read(self, row: Int, column: Int) -> Lanes:
        return Along({}).load(*self._line(row, column))

    def write(self, row: Int, column: Int, value: Lanes) -> None:
        line, index, live = self._line(row, column)
        Along({}).store(line, index, value, live)

    def list_nans(self, row: Int, rows: int, column: Int, columns: int) -> None:
        for i in loop(row, smaller(row + rows, self.height)):
            for j in loop(column, smaller(column + columns, self.width)):
                entry = load(self.out, i * self._stride + j)
                with when(Mask(builder().fcmp_unordered("uno", entry, entry))):
                    store(self._places, self.listed.value, (i * self.width + j).value)
                    self.listed.value += 1


def tile_kernel(key: str, body: Callable[[Frame], None]) -> Callable[..., Indices]:
    """Compile `body` into `fill(table, panels, out, constants, sizes)`, which gives the places."""

    def write(context: Any, *values: ir.Value) -> ir.Value:
        frame = Frame(context, values)
        body(frame)
        return frame.listed.value.value

    name = cache.digest(cache.source_key(tile_kernel, "geometry"), key)
    compiled = cache.traced_function(name, write, types.int64(*_KINDS))

    def fill(left: Floats, right: Floats, out: Floats, fixed: Floats, sizes: Indices) -> Indices:
        places = np.empty(out.size, dtype=np.int64)
        return places[: compiled(left, right, out, places, fixed, sizes)]

    return fill
