"""Any formula in two points, split into what depends on p alone, on q alone, and on both."""

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import INFINITE, expanded, magnitude
from symgeo.graph.divergences import Form
from symgeo.graph.node import TRUE, Node, as_node, like, make, substitute, walk
from symgeo.native.control import loop, when
from symgeo.native.emit import Emitter
from symgeo.native.lanes import WIDTH, Int, Lanes, splat, where
from symgeo.native.memory import Across, Buffer, at, load
from symgeo.native.rows import DONE, entries
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.program import TOLERANCE, Program
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import DOUBLE, Floats, row_cost
from symgeo.sets.features import Features, bounded_point, constants_of, dims_of, hoist, key_of
from symgeo.sets.matrix import Tiles
from symgeo.sets.panels import Frame, panels, tile_kernel
from symgeo.sets.points import PointSet
from symgeo.sets.selection import Indices

_FAINT = Fraction(2) ** -900  # In an empty bin, it keeps 0 log 0 on the logarithm's quick path.
_LARGEST_POINT = 2**16  # Features; beyond it, a copy in each lane is no longer worth its memory


class Split:
    """Tiles of `value`, in primitive operations, wherever `sure` holds; a pair to a lane."""

    def __init__(self, f: Formulas, p: Point, q: Point, value: Node, sure: Node) -> None:
        self.f, self._fixed = f, tuple(f.constants)
        roots, self._ps, left = hoist([value, sure], p, q, "left")
        self._roots, self._qs, right = hoist(roots, q, self._ps, "right")
        self._left = Features(f.space.groups(p), self._fixed, left)
        self._right = Features(f.space.groups(q), self._fixed, right)
        self._dims = dims_of(self._roots)

    @functools.cached_property
    def _kernel(self) -> Callable[..., Indices]:
        return tile_kernel(key_of(self._roots, self._ps, self._qs, self._fixed), self._write)

    def _write(self, frame: Frame) -> None:
        layout = Across({dim: Int(load(frame.sizes, i)) for i, dim in enumerate(self._dims)})

        def offsets(nodes: Sequence[Node]) -> list[tuple[Node, Int]]:
            starts = [Int.of(0)]
            for node in nodes:
                starts.append(starts[-1] + layout.count(node.shape))
            return list(zip(nodes, starts, strict=False))

        with layout.scratch():
            for row in loop(0, frame.height):
                values: dict[Node, Any] = {
                    node: Lanes(splat(load(frame.fixed, i))) for i, node in enumerate(self._fixed)
                }
                for node, start in offsets(self._ps):
                    if not node.shape:
                        values[node] = frame.feature(row, start)
                        continue
                    values[node] = copies = layout.allocate(node.shape, 1)
                    for k in loop(0, layout.count(node.shape)):
                        layout.store(copies, k, frame.feature(row, start + k))
                for column in loop(0, frame.width, WIDTH):
                    for node, start in offsets(self._qs):
                        place = at(frame.right, column * frame.right_width + start * WIDTH)
                        buffer = Buffer((place,), WIDTH)
                        values[node] = buffer if node.shape else layout.entry(buffer, Int.of(0))
                    found = Emitter(self._roots, values, layout, twofold=False).values
                    value, sure = (found[root] for root in self._roots)
                    sure &= value.equals(value)
                    frame.write(row, column, where(sure, value, math.nan))
                    with when(~sure):
                        frame.list_nans(row, 1, column, WIDTH)

    def __call__(self, P: PointSet, Q: PointSet) -> Tiles | None:
        features = sum(entries((node,), P.sizes) for node in self._qs)
        if features > _LARGEST_POINT or not (self._ps and self._qs):
            return None
        kernel, fixed = self._kernel, constants_of(self.f)
        sizes = np.array([P.sizes[dim] for dim in self._dims], dtype=np.int64)
        left = self._left(P.arrays, fixed, P.sizes)
        right = panels(self._right(Q.arrays, fixed, Q.sizes), WIDTH)

        def fill(rows: slice, columns: slice, out: Floats) -> Indices:
            return kernel(left[rows], right[columns.start // WIDTH :], out, fixed, sizes)

        cost = row_cost(walk(self._roots), P.sizes)
        return Tiles(fill, cost, width=min(4096, max(32, 2**16 // features & -32)))


def split_program(f: Formulas, program: Program) -> Split:
    """The first tier of a pointwise formula, with its running error bound."""
    formula = program.formula(DOUBLE)
    return Split(f, *program.pair, formula.outputs[0][0], formula.code <= DONE)


def split_jensen(f: Formulas, side: str, form: Form, alpha: float) -> Split:
    """A function of the gaps w φ(x) + (1 − w) φ(y) − φ(w x + (1 − w) y), for 0 < w < 1.

    Only the last term is left for each pair. A gap is small beside its terms only where the mixed
    point is near both ends, so the error of φ at the ends stands for its error there.
    """
    blocks = f.coordinates(side).blocks
    free = like("mixed", f.coordinates(side).variables("mixed"))
    potential = f.scalar(f"{side}_potential", free)

    def end(prefix: str) -> tuple[Point, list[Node], Node, Node]:
        given, bounds = bounded_point(f, prefix)
        xs = [
            ops.where(ops.equal(x, 0), _FAINT, x) if block.closed else x
            for x, block in zip(f.blocks(side, f.space.clean(given)), blocks, strict=True)
        ]
        rounded = [make("uncertain", x, 2 * DOUBLE.unit * x) for x in xs]  # As mixing does
        value, error = bounds(substitute([potential], dict(zip(free, rounded, strict=True)))[0])
        return given, [bounds(x)[0] for x in xs], value, error

    (p, xs, at_p, error_p), (q, ys, at_q, error_q) = end("p"), end("q")
    gaps, sure, (plain,) = [], TRUE, expanded([potential])
    for w in form.weights(as_node(alpha)):
        mixed = [w * x + (1 - w) * y for x, y in zip(xs, ys, strict=True)]
        (middle,) = substitute([plain], dict(zip(free, mixed, strict=True)))
        gaps.append(w * at_p + (1 - w) * at_q - middle)
        error = (2 * error_p + 2.0**-700) + 2 * error_q + 4 * magnitude(middle)
        sure &= (gaps[-1] > DOUBLE.unit / TOLERANCE * error) & (gaps[-1] < INFINITE / 2**100)
    names = like("gap", gaps)
    finish = expanded([form.finish(as_node(alpha), *names)])
    (value,) = substitute(finish, dict(zip(names, gaps, strict=True)))
    return Split(f, p, q, value, sure)
