"""Information projections onto affine sets in θ or in η."""

from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.graph import ops
from symgeo.graph.calculus import pullback
from symgeo.graph.divergences import OTHER
from symgeo.graph.node import Node
from symgeo.manifold.base import per_instance
from symgeo.manifold.centroids import Centroids
from symgeo.manifold.coordinates import Coordinates
from symgeo.runtime.pointwise import Pointwise, formula_method
from symgeo.runtime.space import Point, number, real_array
from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import NOISE, PROMISED, TOLERANCE
from symgeo.sets.flat import Rows
from symgeo.sets.points import read

_ITERATIONS, _HALVINGS = 300, 80
_LAST_STEP = 3e-7  # In the parameters and in the metric; the error after it is about its square.
_SURE_GAIN = 1e-4  # A step that promises less is too short to overshoot.
_FAINT = 2.0**-80  # In an empty bin, so that θ is finite at the start


class Projections(Centroids, Coordinates):
    @per_instance
    def _projectors(self, side: str) -> tuple[Pointwise, ...]:
        """For constraints ⟨a, x⟩ = b on the `side` coordinates x.

        The residual; the metric's product of two constraints' gradients; and the point whose dual
        coordinates are those of p, shifted.
        """
        f = self.formulas
        free = f.coordinates(side).free("the normals")

        def residual(p: Point, a: Point, b: Point) -> Node:
            return ops.pair(a, self._coordinates(side, p)) - b[0]

        def product(p: Point, a: Point, other: Point) -> Node:
            first, second = (pullback(f.blocks(side, p), x, p) for x in (a, other))
            return ops.pair(first, f.raise_index(p, second))

        def shifted(p: Point, shift: Point) -> Point:
            return tuple(y + d for y, d in zip(f.blocks(OTHER[side], p), shift, strict=True))

        moving = f.signature("project", f.space, p=f.space, shift=free)
        return (
            formula_method(f.signature("project", p=f.space, A=free, b=number("b")), residual),
            formula_method(f.signature("project", p=f.space, A=free, other=free), product),
            self._locate(OTHER[side], moving, shifted, lambda p, shift: p),
        )

    def project(
        self, p: Any, A: Any, b: Any, coordinates: str = "expectation", *, errors: str = "raise"
    ) -> Any:
        """The information projection of p onto the points whose coordinates x have ⟨Aₖ, x⟩ = bₖ.

        In "expectation" coordinates it minimises KL(c : p), and in "natural" ones KL(p : c). `A` is
        a set of normals, each shaped like the coordinates; `b` has shape `(..., len(A))`.

        >>> import symgeo as sg
        >>> sg.load("normal").project([0.0, 1.0], [[1.0, 0.0]], [2.0]).round(9)
        array([2., 1.])
        """
        if coordinates not in OTHER:
            raise ValueError(f'coordinates must be "natural" or "expectation", got {coordinates!r}')
        space = self.formulas.coordinates(coordinates)
        normals = read(space.free(f"the normals in {space.name}"), A, "A").complete("a projection")
        levels, (rows, (given,)) = real_array(b, "b").astype(float), self._rows(p=p)
        if levels.shape[-1:] != (len(normals),) or np.isinf(levels).any():
            raise DomainError(
                f"b must be finite, of shape (..., {len(normals)}), got {levels.shape}"
            )
        self._projectors(coordinates)[0](p, normals[0], levels[..., 0], errors=errors)
        batch = np.broadcast_shapes(given.shape[:-1], levels.shape[:-1])
        start, levels = (
            np.broadcast_to(x, batch + x.shape[-1:]).reshape(-1, x.shape[-1])
            for x in (given, levels)
        )
        sound = self._validate(rows.point(start), errors="nan") + levels.sum(axis=1)
        found, live = np.full(start.shape, np.nan), np.flatnonzero(~np.isnan(sound))
        found[live] = _Newton(self, coordinates, rows, normals).solve(start[live], levels[live])
        failed = (np.isnan(found).any(axis=1) & ~np.isnan(sound)).reshape(batch)
        if errors == "raise" and failed.any():
            places = [tuple(x) for x in np.argwhere(failed).tolist()]
            place = f" at {list(places[0])}" if batch else ""
            raise ConvergenceError(
                f"{self.formulas.name}.project{place}: no point inside "
                'the domain meets the constraints. Pass errors="nan" to skip such points.',
                places,
            )
        return rows.point(found.reshape(*batch, rows.width))


class _Newton:
    """On the multipliers: the projection's dual coordinates are those of p plus Σ λₖ Aₖ."""

    def __init__(self, manifold: Any, side: str, rows: Rows, normals: Any) -> None:
        self.m, self.side, self.rows = manifold, side, rows
        self.residual, self.product, self.shift = manifold._projectors(side)
        self.duals = Rows(normals.space, [x.shape[1:] for x in normals.arrays])
        arrays = [
            x - x.mean(axis=-1, keepdims=True) if block.centred else x
            for x, block in zip(
                normals.arrays, manifold.formulas.coordinates(side).blocks, strict=False
            )
        ]
        self.normals = self.duals.flat(normals.space.point(arrays))

    def _multipliers(self, c: Floats, levels: Floats) -> tuple[Floats, Floats, Floats]:
        """Newton's step, the decrease that it promises, and what it cannot mend."""
        a, point = self.duals.point, self.rows.point
        misses = self.residual(point(c[:, None]), a(self.normals), levels, errors="nan")
        gram = self.product(
            point(c[:, None, None]), a(self.normals[:, None]), a(self.normals), errors="nan"
        )
        if not (np.isfinite(gram).all() and np.isfinite(misses).all()):
            broken = ~np.isfinite(gram).all(axis=(1, 2)) | ~np.isfinite(misses).all(axis=1)
            gram[broken], misses[broken] = 0, np.nan
        scales = np.sqrt(abs(gram.diagonal(axis1=1, axis2=2)))
        scales = np.where(scales > 0, scales, np.inf)
        unit = gram / scales[:, :, None] / scales[:, None]  # Constraints may repeat each other.
        inverse = unit if len(self.normals) == 1 else np.linalg.pinv(unit, 1e-14, True)
        steps = -np.einsum("nij,nj->ni", inverse, misses / scales) / scales
        left = abs(misses + np.einsum("nij,nj->ni", gram, steps))
        # The model is trusted to mend a miss only as small as the last step.
        left = np.maximum(left, abs(misses) * (PROMISED / _LAST_STEP))
        return steps, -np.einsum("ni,ni->n", steps, misses), left

    def _met(self, c: Floats, misses: Floats, levels: Floats) -> Any:
        x = self.duals.flat(getattr(self.m, f"to_{self.side}")(self.rows.point(c), errors="nan"))
        scale = self.duals.entrywise(self.duals.largest(x)) @ abs(self.normals).T + abs(levels)
        return (abs(misses) <= 10 * PROMISED * scale + 1e-15 * abs(self.normals).sum(axis=1)).all(1)

    def _search(self, c: Floats, shift: Floats, gain: Floats) -> tuple[Floats, Floats]:
        """The next point, and the full step's. The dual objective falls by t · gain − KL."""
        new, rows, point = (
            np.full_like(c, np.nan),
            np.flatnonzero(np.isfinite(gain)),
            self.rows.point,
        )
        full = new.copy()
        for halving in range(_HALVINGS):
            t, every = 0.5**halving, not halving and len(rows) == len(c)
            start, step = (c, shift) if every else (c.take(rows, 0), t * shift.take(rows, 0))
            trial = self.shift(point(start), self.duals.point(step), errors="nan")
            reached = self.rows.flat(trial)
            size = self.rows.size(reached - start, start, np.zeros(len(self.rows.space.blocks)))
            good = (size < NOISE) | ((size < 0.01) & (gain[rows] < _SURE_GAIN))
            if len(doubtful := np.flatnonzero(~good)):
                pair = point(start.take(doubtful, 0)), point(reached.take(doubtful, 0))
                lost = self.m.kl(*pair[:: 1 if self.side == "expectation" else -1], errors="nan")
                good[doubtful] = lost <= 0.9 * t * gain[rows[doubtful]] + 1e-24
            if every and good.all():
                return reached, reached
            if not halving:
                full[rows] = reached
            new[rows[good]], rows = reached[good], rows[~good]
            if not len(rows):
                break
        return new, full

    def solve(self, start: Floats, levels: Floats) -> Floats:
        c, found, live = start.copy(), np.full_like(start, np.nan), np.arange(len(start))
        if self.side == "natural":
            closed = self.rows.entrywise([block.closed for block in self.rows.space.blocks])
            c[closed & (c == 0)] = _FAINT
        floors = self.rows.floors(np.array([start, -start]))
        for _ in range(_ITERATIONS if len(live) else 0):
            steps, gain, misses = self._multipliers(c, levels)
            new, full = self._search(c, np.dot(steps, self.normals), gain)
            size = self.rows.size(self.rows.difference(full, c), c, floors)
            settled = (size <= TOLERANCE) | ((size <= _LAST_STEP) & (gain <= _LAST_STEP**2))
            going = ~np.isnan(new[:, 0])
            if len(rows := np.flatnonzero(settled)):
                met = self._met(*(x.take(rows, 0) for x in (c, misses, levels)))
                found[live[rows[met]]] = full.take(rows[met], 0)
                going[rows[met | ~(gain[rows] > 1e-26)]] = False
            if not going.any():
                break
            c = new
            if not going.all():
                c, levels, floors, live = (x.compress(going, 0) for x in (c, levels, floors, live))
        return found
