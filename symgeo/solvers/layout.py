"""A family's points as flat rows of numbers, and formulas compiled to run on such rows."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import types

from symgeo.graph import ops
from symgeo.graph.node import Dim, Node, Shape, variable
from symgeo.native import cache
from symgeo.native.fields import call_field, compile_field
from symgeo.native.lanes import WIDTH
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import Floats, runs_along
from symgeo.solvers.vectors import FLOATS, GIVEN, INTEGERS, TABLE

HANDLE = types.Tuple((types.int64, FLOATS, INTEGERS))  # A field's address, constants and sizes
SLICE = 2e8  # Nanoseconds that a kernel may run before Python can hear Ctrl-C


class Layout:
    """The blocks of a point, side by side in a row of `width` numbers."""

    def __init__(self, f: Formulas, sizes: Mapping[Dim, int]) -> None:
        self.f, self.sizes = f, sizes
        self.blocks = f.space.blocks
        shapes = [self.resolve(block.shape) for block in self.blocks]
        self.along = runs_along(shapes)
        self.starts = [0, *itertools.accumulate(map(math.prod, shapes))]
        self.width = self.starts[-1]
        # Rough nanoseconds for one evaluation of the connection
        self.cost = sum(
            math.prod(shape) * (4 + 2 * shape[0] if len(shape) == 2 else 4) for shape in shapes
        )
        self._axes = [self.resolve(axes) for axes in f.space.axes]
        self._cuts = [0, *itertools.accumulate(map(math.prod, self._axes))]

    def resolve(self, shape: Shape) -> tuple[int, ...]:
        return tuple(int(self.sizes.get(dim, dim)) for dim in shape)

    def lanes(self, count: int) -> int:
        """How many of `count` rows one call of a field should take."""
        return 1 if self.along else min(-(-count // WIDTH), 8 if self.width < 8 else 1) * WIDTH

    def variables(self, *names: str) -> list[Point]:
        """Points or tangents as they lie in memory, where a matrix need not be symmetric."""
        return [self.f.space.variables(f"solver.{name}") for name in names]

    def points(self, arrays: Sequence[Floats], count: int) -> list[Floats]:
        """The first `count` points among a solver's arguments, each as rows."""
        step = len(self._axes)
        return [as_rows(arrays[k * step : (k + 1) * step]) for k in range(count)]

    def split(self, rows: Floats) -> list[Floats]:
        """Rows as the arrays of a point."""
        places = zip(self._cuts, self._cuts[1:], self._axes, strict=False)
        return [rows[:, start:stop].reshape(len(rows), *axes) for start, stop, axes in places]

    def distance(self, a: Floats, b: Floats, share: float = 1e-5) -> Floats:
        """The largest relative gap between rows, each block being measured by its largest entry.

        A scalar or a vector may be 0 but for rounding, so it counts as a `share` of the row.
        """
        out = np.empty(len(a))
        shares = np.array([0.0 if len(block.shape) == 2 else share for block in self.blocks])
        _distance(np.array(self.starts), shares, *map(np.ascontiguousarray, (a, b)), out)
        return out


def as_rows(arrays: Sequence[Floats]) -> Floats:
    parts = [array.reshape(len(array), math.prod(array.shape[1:])) for array in arrays]
    return np.ascontiguousarray(parts[0]) if len(parts) == 1 else np.concatenate(parts, axis=1)


def scalars(*names: str) -> Point:
    return tuple(variable(f"solver.{name}") for name in names)


class Field:
    """A compiled formula. Solvers call its `handle`; Python calls it on arrays of rows."""

    def __init__(
        self, layout: Layout, inputs: Sequence[Node], outputs: Sequence[Node], twofold: bool = False
    ) -> None:
        constants, dims = layout.f.constants, sorted(layout.sizes, key=str)
        address = compile_field(
            inputs, outputs, list(constants), dims, along=layout.along, twofold=twofold
        )
        sizes = np.array([layout.sizes[dim] for dim in dims], dtype=np.int64)
        self.handle = (address, np.array([*constants.values()], dtype=float), sizes)
        self.layout = layout
        self.width = sum(math.prod(layout.resolve(node.shape)) for node in outputs)

    def __call__(self, *arrays: Floats) -> Floats:
        rows = as_rows(arrays)
        out = np.empty((len(rows), self.width))
        if len(rows):
            _evaluate(self.handle, self.layout.lanes(len(rows)), rows, out)
        return out


def shaped(nodes: Sequence[Node], like: Sequence[Node]) -> Point:
    """`nodes` with the shapes of `like`, which folding a constant may have lost."""
    return tuple(
        node if node.shape else ops.filled(node, model.shape)
        for node, model in zip(nodes, like, strict=True)
    )


@cache.kernel(types.void(HANDLE, types.int64, GIVEN, TABLE))
def _evaluate(field: Any, lanes: int, rows: Floats, out: Floats) -> None:
    count = len(rows)
    x, y = np.empty(rows.shape[1] * lanes), np.empty(out.shape[1] * lanes)
    for first in range(0, count, lanes):
        live = min(lanes, count - first)
        for k in range(lanes):
            row = first + min(k, live - 1)
            for i in range(rows.shape[1]):
                x[i * lanes + k] = rows[row, i]
        call_field(field[0], x, y, field[1], field[2], lanes)
        for k in range(live):
            for i in range(out.shape[1]):
                out[first + k, i] = y[i * lanes + k]


@cache.kernel(types.void(INTEGERS, FLOATS, GIVEN, GIVEN, FLOATS))
def _distance(starts: Any, shares: Floats, a: Floats, b: Floats, out: Floats) -> None:
    for row in range(len(a)):
        largest = worst = 0.0
        for i in range(a.shape[1]):
            largest = max(largest, abs(a[row, i]))
            worst += 0 * (a[row, i] - b[row, i])  # NaN, unless both are finite
        for block in range(len(starts) - 1):
            gap, size = 0.0, max(shares[block] * largest, 1e-300)
            for i in range(starts[block], starts[block + 1]):
                gap, size = max(gap, abs(a[row, i] - b[row, i])), max(size, abs(a[row, i]))
            if gap > worst * size:
                worst = gap / size
        out[row] = worst
