"""Bregman divergences as a matrix product: KL(p : q) = [η(p), F*(p), 1] · [−θ(q), 1, F(q)].

Each point also carries a few norms, whose product bounds the error of an entry (Hölder). An entry
that is too small beside that bound has cancelled, and is left to the pointwise method.
"""

import functools
import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import INFINITE, magnitude
from symgeo.graph.node import ONE, Node, add_all
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import DOUBLES, WIDTH, Int, Lanes, accumulators, fma, where
from symgeo.native.memory import load
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.program import TOLERANCE
from symgeo.runtime.tiers import DOUBLE, NAN, Floats
from symgeo.sets.features import Features, bounded_point, constants_of
from symgeo.sets.matrix import Tiles
from symgeo.sets.panels import Frame, panels, smaller, tile_kernel
from symgeo.sets.points import PointSet
from symgeo.sets.selection import Indices

# From this many features on, BLAS multiplies. Below it, a second pass over the result would cost a
# large share of the product, so one kernel multiplies and checks while the sums are in registers.
BLAS_FROM = 256
_ROWS = 6
_LEAST = Fraction(2) ** -150  # A probability counts as at least this, so that times ∞ it is ∞.
_MOST, _ENDLESS = Fraction(2) ** 300, 2.0**700  # The largest norm; what stands for ∞ in a product


class Table(NamedTuple):
    """A row for each point: the factors of the product, and then those of its error bound."""

    rows: Floats
    norms: int

    @property
    def factors(self) -> Floats:
        return self.rows[:, : -self.norms]


class _Half:
    """One point's part in a sum of terms x(p) · y(q)."""

    def __init__(self, f: Formulas, roundings: Node) -> None:
        given, self.bounds = bounded_point(f, "point")
        self.f, self.groups, self.point = f, f.space.groups(given), f.space.clean(given)
        self.closed = any(block.closed for block in f.space.blocks)
        self.roundings = roundings
        self.factors: list[Node] = []
        self.norms: list[Node] = []

    def _blocks(self, side: str) -> list[Node]:
        pairs = zip(self.f.blocks(side, self.point), self.f.coordinates(side).blocks, strict=True)
        return [ops.spread(x, block.shape) for x, block in pairs]

    def _add(self, factor: Node, norm: Node) -> None:
        self.factors.append(factor)
        self.norms.append(ops.where(norm < _MOST, norm, NAN))

    def expectation(self) -> None:
        for node in self._blocks("expectation"):
            value, error = self.bounds(node)
            if self.closed:
                faint = (abs(value) < _LEAST) & (abs(value) > 0)
                value = ops.where(faint, ops.where(value < 0, -_LEAST, _LEAST), value)
                error = error + _LEAST / DOUBLE.unit
            self._add(value, ops.total(self.roundings * magnitude(value) + error))

    def natural(self) -> None:
        for node in self._blocks("natural"):
            value, error = self.bounds(node)
            size = magnitude(value) + error / self.roundings
            if node in self.bounds.may_be_infinite:
                size = ops.where(magnitude(value) > INFINITE, 0, size)
            # A sum shows a NaN, which `largest` may pass over.
            self._add(-value, ops.largest(size) + ops.total(size) * DOUBLE.unit)

    def potential(self, node: Node, first: bool) -> None:
        value, error = self.bounds(node)
        terms = [(value, self.roundings * magnitude(value) + error + 2.0**-900), (ONE, ONE)]
        for term in terms if first else reversed(terms):
            self._add(*term)


class Products:
    """`direction` is "kl", "reversed" for KL(q : p), or "jeffreys" for their sum."""

    def __init__(self, f: Formulas, direction: str) -> None:
        self.f, self.direction = f, direction
        self._features = functools.cache(self._build)

    @staticmethod
    def exist(f: Formulas) -> bool:
        return all(map(f.has, ("natural", "expectation", "cumulant", "negentropy")))

    def _build(self, first: bool) -> tuple[Features, int]:
        f, both = self.f, self.direction == "jeffreys"
        sizes = [
            math.prod(map(ops.size, b.shape), start=ONE) for b in f.coordinates("natural").blocks
        ]
        half = _Half(f, 2 * ops.sqrt((1 + both) * add_all(sizes)) + 2)
        parts = [(half.expectation, "negentropy"), (half.natural, "cumulant")]
        if first == (self.direction == "reversed"):
            parts.reverse()
        for add, _ in parts[: 1 + both]:
            add()
        half.potential(add_all(f.scalar(name, half.point) for _, name in parts[: 1 + both]), first)
        scale = DOUBLE.unit / TOLERANCE if first else 1
        norms = [scale * norm for norm in half.norms]
        return Features(half.groups, tuple(f.constants), [*half.factors, *norms]), len(norms)

    def table(self, points: PointSet, *, first: bool) -> Table:
        """What the points bring as the `first` argument of the measure, or as the second."""
        features, norms = self._features(first)
        return Table(features(points.arrays, constants_of(self.f), points.sizes), norms)

    def __call__(self, P: PointSet, Q: PointSet) -> Tiles:
        return multiply(self.table(P, first=True), self.table(Q, first=False))


def multiply(left: Table, right: Table) -> Tiles:
    """The tiles of two tables. One that stays the same, as in k-means, can be used again."""
    vectors = accumulators() // _ROWS
    count, side = left.factors.shape[1], vectors * WIDTH
    fused = count < BLAS_FROM
    kernel = _kernel(left.norms, fused, vectors)
    packed = panels(right.rows if fused else right.rows[:, count:], side)
    fixed, sizes = np.empty(0), np.empty(0, dtype=np.int64)

    def fill(rows: slice, columns: slice, out: Floats) -> Indices:
        if not fused:
            with np.errstate(all="ignore"):
                np.matmul(left.factors[rows], right.factors[columns].T, out=out)
        return kernel(left.rows[rows], packed[columns.start // side :], out, fixed, sizes)

    if not fused:
        return Tiles(fill, None, width=1024, height=1024)
    # The panels of a tile stay in the second-level cache.
    return Tiles(fill, 1 + count / 24, width=min(4096, 2**16 // count & -32))


@functools.cache
def _kernel(norms: int, fused: bool, vectors: int) -> Callable[..., Indices]:
    side = vectors * WIDTH

    def body(frame: Frame) -> None:
        count, first_norm = frame.left_width - norms, frame.right_width - norms
        for top in loop(0, frame.height, _ROWS):
            rows = [smaller(top + i, frame.height - 1) for i in range(_ROWS)]
            for column in loop(0, frame.width, side):

                def right(k: Int, v: int, column: Int = column) -> Lanes:
                    place = column * frame.right_width + k * side + v * WIDTH
                    return Lanes(load(frame.right, place, DOUBLES))

                sums = {
                    (i, v): Cell(Lanes.of(0.0) if fused else frame.read(row, column + v * WIDTH))
                    for i, row in enumerate(rows)
                    for v in range(vectors)
                }
                for k in loop(0, count) if fused else ():
                    ys = [right(k, v) for v in range(vectors)]
                    for i, row in enumerate(rows):
                        x = frame.feature(row, k)
                        for v, y in enumerate(ys):
                            sums[i, v].value = fma(x, y, sums[i, v].value)
                doubted = Lanes.of(0.0) > 0.0
                for (i, v), cell in sums.items():
                    # This norm's partner is 1.
                    limit = frame.feature(rows[i], count + (norms - 2))
                    for n in (*range(norms - 2), norms - 1):
                        norm = frame.feature(rows[i], count + n)
                        limit = fma(norm, right(first_norm + n, v), limit)
                    sure = cell.value > limit
                    value = where(cell.value > _ENDLESS, math.inf, cell.value)
                    frame.write(rows[i], column + v * WIDTH, where(sure, value, math.nan))
                    doubted |= ~sure
                with when(doubted):
                    frame.list_nans(top, _ROWS, column, side)

    return tile_kernel(repr(("product", norms, fused, vectors)), body)
