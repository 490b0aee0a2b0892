"""How the arrays of a two-dimensional space lie on the page."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from symgeo.errors import Unsupported
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows

CORNERS = np.array([[0, 0], [1, 0], [0.5, math.sqrt(0.75)]])
_CONTRASTS = np.array([[-1, -1], [1, -1], [0, 2]]) / np.sqrt([2, 6])
Shapes = list[tuple[int, ...]]


def _tied(space: Space) -> list[bool]:
    """For each array of a point, whether a constraint on its sum takes one dimension away."""
    return [block.simplex or block.centred for block in space.blocks][: len(space.axes)]


def plane_sizes(space: Space, projective: bool) -> dict[Any, int]:
    """The values of the symbolic sizes at which the space has two dimensions."""
    names = list(dict.fromkeys(x for axes in space.axes for x in axes if not isinstance(x, int)))
    for values in itertools.product((1, 2, 3), repeat=len(names)):
        sizes = dict(zip(names, values, strict=True))
        counts = [
            s[0] * (s[0] + 1) // 2 if len(s) == 2 else math.prod(s) for s in _shapes(space, sizes)
        ]
        if sum(counts) - sum(_tied(space)) - projective == 2:
            return sizes
    raise Unsupported(f"only two dimensions can be drawn, and {space.name} never has exactly two")


def _shapes(space: Space, sizes: dict[Any, int]) -> Shapes:
    return [tuple(x if isinstance(x, int) else sizes[x] for x in axes) for axes in space.axes]


def _entries(space: Space, shapes: Shapes, letter: str) -> Iterator[str]:
    """The name of each number of a point."""
    if letter:
        yield from (letter + "₁₂₃₄"[i] for i in range(sum(map(math.prod, shapes))))
    elif space.packed:
        yield from (block.name for block in space.blocks)
    else:
        for block, shape in zip(space.blocks, shapes, strict=True):
            single = math.prod(shape) == 1
            yield from (block.name + ("" if single else str(list(i))) for i in np.ndindex(shape))


class Layout:
    """xy = row @ reader, and row = origin + xy @ basis, for points as flat rows.

    `sums` holds, for each array, None or the sum of its entries: 0 for logits. Three entries with
    a positive sum fill a triangle. A `projective` point is first scaled to a sum or a trace of 1.
    """

    def __init__(
        self, space: Space, sizes: dict[Any, int], sums: Sequence[float | None],
        letter: str = "", projective: bool = False,
    ) -> None:  # fmt: skip
        self.shapes = _shapes(space, sizes)
        self.rows = Rows(space, self.shapes)
        self.names = list(_entries(space, self.shapes, letter))
        self.triangle = self.isotropic = False
        self._unit: Floats | None = None
        if len(self.shapes) > 1 or self.rows.width == 2:
            self._side_by_side(sums)
        elif self.rows.width == 4:
            self._disk(space.blocks[0].name)
        else:
            self._three(1.0 if projective else sums[0] or 0.0)
        periods = self.rows.entrywise([block.period or 0.0 for block in space.blocks])
        self.periods = periods @ abs(self._reader)

    def _side_by_side(self, sums: Sequence[float | None]) -> None:
        units, start = np.eye(self.rows.width), 0
        self._origin, axes = np.zeros(self.rows.width), []
        for shape, total in zip(self.shapes, sums, strict=True):
            own = range(start, start := start + math.prod(shape))
            if total is None:
                axes += [(units[i], units[i], self.names[i]) for i in own]
                continue
            self._origin[own[-1]] = total
            axes += [(units[i], units[i] - units[own[-1]], self.names[i]) for i in own[:-1]]
        readers, basis, labels = zip(*axes, strict=True)
        self._reader, self.basis, self.labels = np.transpose(readers), np.array(basis), labels

    def _three(self, total: float) -> None:
        a, b, c = self.names
        self.isotropic = self.triangle = bool(total)
        if total:
            self._reader, self._unit, self.labels = CORNERS, np.ones(3), ("", "")
            inverse = total * np.linalg.inv(np.column_stack([CORNERS, np.ones(3)]))
            self.basis, self._origin = inverse[:2], inverse[2]
        else:
            self._reader, self.basis, self._origin = _CONTRASTS, _CONTRASTS.T, np.zeros(3)
            self.labels = f"({b} − {a}) / √2", f"(2 {c} − {a} − {b}) / √6"

    def _disk(self, name: str) -> None:
        """Klein's disk, for 2 × 2 matrices up to scale."""
        self.isotropic, self._unit = True, np.eye(2).ravel()
        self._reader = np.array([[1.0, 0], [0, 1], [0, 1], [-1, 0]])
        self.basis, self._origin = self._reader.T / 2, self._unit / 2
        self.labels = f"({name}[0, 0] − {name}[1, 1]) / trace", f"2 {name}[0, 1] / trace"

    def xy(self, point: Any) -> Floats:
        """NaN for a point at infinity, as θ is for an empty bin."""
        rows = self.rows.flat(point)
        with np.errstate(all="ignore"):
            xy = rows @ self._reader
            xy = xy if self._unit is None else xy / (rows @ self._unit)[..., None]
        return np.where(np.isfinite(xy).all(axis=-1, keepdims=True), xy, np.nan)

    def point(self, xy: Floats) -> Any:
        return self.rows.point(self._origin + xy @ self.basis)

    def tangent(self, xy: Floats) -> Any:
        return self.rows.point(xy @ self.basis)
