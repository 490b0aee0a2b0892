"""The norm max − min of the differences of logs, for all pairs of two sets."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.geometry.tiles import opened
from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import (
    DOUBLES,
    WIDTH,
    Int,
    Lanes,
    accumulators,
    maximum,
    minimum,
    splat,
    where,
)
from symgeo.native.memory import Along, Buffer, lane_numbers, load
from symgeo.runtime.tiers import Floats
from symgeo.sets.matrix import Tiles

# A block keeps two running extremes for each of its rows and vectors, all in registers.
_ROWS, _VECTORS = (4, 2) if accumulators() >= 16 else (3, 1)
_PANEL = _VECTORS * WIDTH
# Four logs of size L, each wrong by an ulp, and their two differences, err by less than 2⁻³⁴ of a
# result above this times L.
_DOUBT = 6 * 2.0**-52 / 2.0**-34


def tiles(p: Floats, q: Floats) -> Tiles:
    """Logs are taken once for each point. Entries that have cancelled are left to be mended."""
    n, count = p.shape[1], len(q)
    (first, first_size), (second, second_size) = _logs(p), _logs(q)
    panels = np.zeros((-(-count // _PANEL) * _PANEL, n))
    panels[:count] = second
    panels = np.ascontiguousarray(panels.reshape(-1, _PANEL, n).swapaxes(1, 2))
    limit = _DOUBT * max(first_size, second_size)

    def fill(rows: slice, columns: slice, out: Floats) -> Any:
        if _compiled()(first[rows], panels, out, columns.start, out.strides[0] // 8, limit):
            return None
        return np.empty(0, np.intp)

    # A tile's panels stay in the second-level cache.
    return Tiles(fill, 0.5 + 0.06 * n, width=max(2**10 // n, 1) * 32)


def _logs(x: Floats) -> tuple[Floats, float]:
    """log(x / max x), and a bound on the finite ones that allows for the rounding of x / max x."""
    top = x.max(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        logs = np.log(x / top)
        if (least := logs.min()) < -700:  # Bins are empty, or a quotient has underflowed.
            logs = np.where(logs < -700, np.log(x) - np.log(top), logs)
            least = logs.min(where=x > 0, initial=0.0)
    return logs, 1 - float(least)


@functools.cache
def _compiled() -> Callable[..., int]:
    kinds = [types.Array(types.float64, *form) for form in ((2, "C"), (3, "C"), (2, "A"))]

    def write(context: Any, *values: ir.Value) -> ir.Value:
        arrays = map(functools.partial(opened, context), kinds, values[:3], strict=True)
        (p, (rows, n)), (panels, _), (out, (_, width)) = arrays
        start, stride, limit = Int(values[3]), Int(values[4]), Lanes(splat(values[5]))
        doubts, target = Cell(Int.of(0)), Buffer((out,), 1)
        for first in loop(0, rows, _ROWS):
            own = [where(first + i < rows, first + i, rows - 1) for i in range(_ROWS)]
            for column in loop(start, start + width, _PANEL):
                spans = _block(p, [row * n for row in own], panels, column * n, n)
                for (i, j), span in spans.items():
                    place = column - start + j * WIDTH
                    live = lane_numbers() < width - place
                    value = where(span > limit, span, math.nan)
                    Along({}).store(target, own[i] * stride + place, value, live)
                    with when(live & ~(span > limit)):
                        doubts.value = Int.of(1)
        return doubts.value.value

    signature = types.int64(*kinds, types.int64, types.int64, types.float64)
    key = cache.digest(cache.source_key(tiles), repr((_ROWS, _VECTORS)))
    return cache.traced_function(key, write, signature)


def _block(
    p: ir.Value, starts: list[Int], panels: ir.Value, offset: Int, n: Int
) -> dict[tuple[int, int], Lanes]:
    """A bin that is empty in both gives NaN, which `maximum` and `minimum` pass over."""
    places = [(i, j) for i in range(_ROWS) for j in range(_VECTORS)]
    high, low = ({x: Cell(Lanes.of(end)) for x in places} for end in (-math.inf, math.inf))
    for k in loop(0, n):
        ys = [
            Lanes(load(panels, offset + k * _PANEL + j * WIDTH, DOUBLES)) for j in range(_VECTORS)
        ]
        xs = [Lanes(splat(load(p, start + k))) for start in starts]
        for i, j in places:
            gap = ys[j] - xs[i]
            high[i, j].value = maximum(gap, high[i, j].value)
            low[i, j].value = minimum(gap, low[i, j].value)
    return {place: high[place].value - low[place].value for place in places}
