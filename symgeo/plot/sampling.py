"""Curves and regions, sampled finely only where the picture needs it."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path
from scipy.ndimage import uniform_filter

from symgeo.runtime.tiers import Floats

# A box is [[left, bottom], [right, top]].
OUTSIDE = -1
_SEGMENT, _SPLITS, _ROUNDS, _MOST = 0.015, 4, 7, 4000
_COARSE, _HALVINGS = 32, 5


def bounds(xy: Floats, trim: float = 0) -> Floats:
    """The box of the finite places, less `trim` percent at each side; NaN if there are none."""
    xy = xy.reshape(-1, 2)
    xy = xy[np.isfinite(xy).all(axis=1)]
    return np.percentile(xy, [trim, 100 - trim], axis=0) if len(xy) else np.full((2, 2), np.nan)


def widened(box: Floats, share: float) -> Floats:
    """With a margin. A side of length 0 borrows the other's length, or the distance from 0."""
    size, far = box[1] - box[0], abs(box).max(axis=0)
    spare = np.where(far > 0, far, size.max() or 1.0)
    size = np.where(size > 1e-12 * far, size, spare)
    return box + share * np.array([-size, size])


def grid(box: Floats, shares: Floats) -> Floats:
    """Places `(rows, columns, 2)` at these shares of the width and of the height."""
    return box[0] + np.stack(np.meshgrid(shares, shares), axis=-1) * (box[1] - box[0])


def trace(curve: Callable[[Floats], Floats], periods: Floats, box: Floats | None = None) -> Floats:
    """Places along `curve(t)` for t in [0, 1]. NaN marks where it ends, or an angle jumps."""
    t = np.linspace(0, 1, 129)
    xy = curve(t)
    box = widened(bounds(xy) if box is None else box, 0.5)
    size = (box[1] - box[0]) / 2
    for _ in range(_ROUNDS):
        seen = ((xy > box[0] - size) & (xy < box[1] + size)).all(axis=1)
        short = (abs(np.diff(xy, axis=0)) <= _SEGMENT * size).all(axis=1)
        coarse = np.flatnonzero(~short & (seen[1:] | seen[:-1]))
        if not len(coarse) or len(t) > _MOST:
            break
        new = (t[coarse, None] + np.diff(t)[coarse, None] * np.arange(1, _SPLITS) / _SPLITS).ravel()
        places = np.repeat(coarse + 1, _SPLITS - 1)
        t, xy = np.insert(t, places, new), np.insert(xy, places, curve(new), axis=0)
    wraps = ((periods > 0) & (abs(np.diff(xy, axis=0)) > periods / 4)).any(axis=1)
    return np.insert(xy, np.flatnonzero(wraps) + 1, np.nan, axis=0)


class Raster:
    """The labels `label(xy)` on a fine grid over a box, asked for only near where they change.

    The grid is also refined round the `seeds`, whose regions might slip through a coarse one.
    """

    def __init__(self, label: Callable[[Floats], Any], box: Floats, seeds: Any = ()) -> None:
        self._box = box
        labels = label(grid(box, np.linspace(0, 1, _COARSE + 1)).reshape(-1, 2))
        self.labels = labels.reshape(_COARSE + 1, -1).astype(np.int32)
        shares = (np.reshape(seeds, (-1, 2)) - box[0]) / (box[1] - box[0])
        shares = shares[((shares >= 0) & (shares < 1)).all(axis=1)]
        for _ in range(_HALVINGS):
            self._halve(label, shares)

    def _halve(self, label: Callable[[Floats], Any], seeds: Floats) -> None:
        old, n = self.labels, len(self.labels) - 1
        corner = old[:-1, :-1]
        mixed = (corner != old[1:, :-1]) | (corner != old[:-1, 1:]) | (corner != old[1:, 1:])
        mixed[tuple((seeds[:, ::-1] * n).astype(int).T)] = True
        ask = np.zeros((2 * n + 1, 2 * n + 1), dtype=bool)
        rows, columns = np.nonzero(mixed)
        beyond = 2 if n < 256 else 0  # For the tips of regions, which poke into other squares
        for i, j in itertools.product(range(-beyond, 3 + beyond), repeat=2):
            ask[np.clip(2 * rows + i, 0, 2 * n), np.clip(2 * columns + j, 0, 2 * n)] = True
        ask[::2, ::2] = False
        self.labels = old.repeat(2, axis=0).repeat(2, axis=1)[:-1, :-1]
        rows, columns = np.nonzero(ask)
        if len(rows):
            self.labels[rows, columns] = label(self._place(np.column_stack([columns, rows]), 2 * n))

    def _place(self, nodes: Floats, n: int) -> Floats:
        return self._box[0] + nodes / n * (self._box[1] - self._box[0])

    def _contours(self, value: int, *, closed: bool, within: bool = False) -> list[Floats]:
        own = self.labels == value
        if not own.any():
            return []
        spans = [np.flatnonzero(own.any(axis=axis)) for axis in (1, 0)]
        crop = tuple(slice(max(span[0] - 4, 0), span[-1] + 5) for span in spans)
        height = uniform_filter(own[crop].astype(float), 3, mode="nearest")  # It rounds the stairs.
        if within:
            known = self.labels[crop] != OUTSIDE
            weight = uniform_filter(known.astype(float), 3, mode="nearest")
            height = np.ma.array(height / np.maximum(weight, 0.1), mask=~known)
        height = np.pad(height, 1) if closed else height
        start = np.array([crop[1].start, crop[0].start]) - closed
        lines: Any = contour_generator(z=height, line_type="Separate").lines(0.5)
        return [self._place(line + start, len(own) - 1) for line in lines]

    def region(self, value: int) -> Path:
        """The set with this label, holes included."""
        rings = [Path(ring, closed=True) for ring in self._contours(value, closed=True)]
        return Path.make_compound_path(*rings)

    def edge(self, value: int) -> Floats:
        """Where this label meets another, with NaN between the pieces; not the domain's edge."""
        lines = self._contours(value, closed=False, within=value != OUTSIDE)
        gap = np.full((1, 2), np.nan)
        return np.concatenate([np.empty((0, 2)), *(x for line in lines for x in (line, gap))])
