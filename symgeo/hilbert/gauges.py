"""Kernels for sets that arrays describe: polytopes and ellipsoids, with a point to a lane.

The *gauge* of v at x is 1 / t, where x + t v leaves the set. A chord needs that of p − q at p and
that of q − p at q, and the distance is the sum of their log1p, so nothing cancels at the end.
Slacks and slopes, which do cancel, are summed again in double-doubles where doubles leave a doubt.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.geometry.tiles import Tile, opened
from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import WIDTH, Int, Lanes, fma, maximum, splat, where
from symgeo.native.memory import Across, gather, load, scatter
from symgeo.native.twofold import Twofold, two_sum
from symgeo.runtime.tiers import Floats


class _Lines(NamedTuple):
    """Lines through p and q with the direction head − tail, and the set's table of numbers."""

    p: Tile
    q: Tile
    head: Tile
    tail: Tile
    table: ir.Value
    height: Int
    width: Int
    kind: Any = Lanes  # Or Twofold

    def number(self, i: Int, j: Int) -> Lanes:
        return Lanes(splat(load(self.table, i * self.width + j)))

    def difference(self, a: Lanes, b: Lanes) -> Any:
        return a - b if self.kind is Lanes else two_sum(a, -b)

    def direction(self, j: Int) -> Any:
        return self.difference(self.head[j], self.tail[j])

    def zeros(self, count: int) -> list[Cell]:
        return [Cell(self.kind.of(0.0)) for _ in range(count)]

    def cancelled(self, conditioning: Lanes | float = 1.0) -> Lanes:
        """A sum this far below its terms has fewer than 36 good bits."""
        if self.kind is Twofold:
            return Lanes.of(2.0**-64)
        return (self.p.size + 4).as_number() * 2.0**-17 * conditioning


Body = Callable[[_Lines], tuple[Lanes, Lanes]]


def polytope(lines: _Lines) -> tuple[Lanes, Lanes]:
    """The table is [A, b]. NaN where a slack is not surely positive, or a slope is in doubt."""
    n, zero = lines.p.size, Lanes.of(0.0)
    behind, ahead, blur, sure = Cell(zero), Cell(zero), Cell(zero), Cell(zero.equals(0.0))
    for i in loop(0, lines.height):
        bound = lines.number(i, n)
        at_p, at_q, slope = (Cell(lines.kind.of(x)) for x in (bound, bound, 0.0))
        terms, steps = Cell(abs(bound) + 2.0**-900), Cell(zero)
        for j in loop(0, n):
            a, x, y, v = lines.number(i, j), lines.p[j], lines.q[j], lines.direction(j)
            at_p.value, at_q.value = at_p.value.plus_product(-a, x), at_q.value.plus_product(-a, y)
            slope.value = slope.value.plus_product(v, a)
            terms.value = fma(abs(a), maximum(abs(x), abs(y)), terms.value)
            steps.value = fma(abs(a), abs(v.hi), steps.value)
        floor = lines.cancelled() * terms.value
        sure.value &= (at_p.value.hi > floor) & (at_q.value.hi > floor)
        near_p, near_q = 1.0 / at_p.value.hi, 1.0 / at_q.value.hi
        behind.value = maximum(-slope.value.hi * near_p, behind.value)
        ahead.value = maximum(slope.value.hi * near_q, ahead.value)
        blur.value = maximum(steps.value * maximum(near_p, near_q), blur.value)
    total = behind.value + ahead.value
    good = sure.value & (total >= lines.cancelled() * blur.value) & (total < math.inf)
    return where(good, behind.value, math.nan), ahead.value


def ellipsoid(lines: _Lines) -> tuple[Lanes, Lanes]:
    """The table is [W, the rest of W, c, κ], for (x − c)ᵀ W (x − c) < 1.

    κ bounds |x|ᵀ |W| |x| / xᵀ W x. The first result is NaN if p is not inside, and the second
    if q is not.
    """
    n, largest = lines.p.size, Cell(Lanes.of(2.0**-1000))
    for j in loop(0, n):
        largest.value = maximum(abs(lines.direction(j).hi), largest.value)
    unit = (largest.value.bits() & (0x7FF << 52)).as_bits()  # Squares of v / unit do not underflow.
    scale = 1.0 / unit

    def vectors(j: Int) -> list[Any]:
        center = lines.number(j, 2 * n)
        ends = [lines.difference(x[j], center) for x in (lines.p, lines.q)]
        return [*ends, lines.direction(j) * scale]

    pp, qq, vv, pv, qv = sums = lines.zeros(5)
    for i in loop(0, n):
        images = lines.zeros(3)
        for j in loop(0, n):
            entry: Any = lines.number(i, j)
            entry = entry if lines.kind is Lanes else Twofold(entry, lines.number(i, n + j))
            for image, x in zip(images, vectors(j), strict=True):
                image.value = image.value.plus_product(entry, x)
        own = vectors(i)
        for cell, (a, b) in zip(sums, [(0, 0), (1, 1), (2, 2), (0, 2), (1, 2)], strict=True):
            cell.value = cell.value.plus_product(own[a], images[b].value)

    def gauge(square: Any, outwards: Lanes) -> Lanes:
        slack, bend = (1.0 - square).hi, vv.value.hi
        root = fma(outwards, outwards, bend * slack).sqrt()
        rate = where(outwards < 0.0, bend / (root - outwards), (root + outwards) / slack)
        return where(
            slack > lines.cancelled(lines.number(Int.of(0), 2 * n + 1)), rate * unit, math.nan
        )

    return gauge(pp.value, -pv.value.hi), gauge(qq.value, qv.value.hi)


def gauges(body: Body, table: Floats, p: Floats, w: Floats, *, chord: bool) -> Floats:
    """Those of −v at p and of v at q, as `(2, rows)`: w is q for a chord, and else v at q = p."""
    out = np.empty((2, len(p)))
    _compiled(body)(table, np.ascontiguousarray(p), np.ascontiguousarray(w), out, chord)
    return out


@functools.cache
def _compiled(body: Body) -> Callable[..., int]:
    kind = types.Array(types.float64, 2, "C")

    def write(context: Any, *values: ir.Value) -> ir.Value:
        arrays = (opened(context, kind, value) for value in values[:4])
        (table, shape), (p, (rows, n)), (w, _), (out, _) = arrays
        layout, chord = Across({}), Int(values[4]).differs(0)
        with layout.scratch():
            start, end, head, tail = (Tile(layout, n, 1) for _ in range(4))
            lines = _Lines(start, end, head, tail, table, *shape)
            for first in loop(0, rows, WIDTH):
                own = [where(first + i < rows, first + i, rows - 1) for i in range(WIDTH)]
                for j in loop(0, n):
                    x, y = (gather(source, [row * n + j for row in own]) for source in (p, w))
                    lines.p[j], lines.q[j] = x, where(chord, y, x)
                    lines.head[j], lines.tail[j] = y, where(chord, x, 0.0)
                parts = [*map(Cell, body(lines))]
                total = parts[0].value + parts[1].value
                with when(doubtful := ~total.equals(total)):
                    for cell, part in zip(parts, body(lines._replace(kind=Twofold)), strict=True):
                        cell.value = where(doubtful, part, cell.value)
                for k, cell in enumerate(parts):
                    scatter(out, [row + rows * k for row in own], cell.value)
        return rows.value

    signature = types.int64(kind, kind, kind, kind, types.int64)
    return cache.traced_function(cache.source_key(body, "geometry"), write, signature)
