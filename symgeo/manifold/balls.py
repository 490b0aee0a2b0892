"""Balls, bisectors and Voronoi cells. `side` is where the centre stands in the measure."""

import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.graph.divergences import OTHER
from symgeo.manifold.base import per_instance
from symgeo.manifold.centroids import Centroids
from symgeo.manifold.neighbours import is_left
from symgeo.runtime.pointwise import Pointwise, formula_method
from symgeo.runtime.space import Point, Space, real_array
from symgeo.runtime.tiers import Floats
from symgeo.sets import matrix, tracing
from symgeo.sets.frame import Frame
from symgeo.sets.minimax import minimax
from symgeo.sets.objectives import Distance, Objective
from symgeo.sets.openings import openings
from symgeo.sets.points import read_weights
from symgeo.sets.products import Products


class Ball(NamedTuple):
    center: Any
    radius: Any


@dataclass(frozen=True)
class Hyperplane:
    """⟨normal, x⟩ = offset, where x is θ if `coordinates` is "natural", and else η."""

    coordinates: str
    normal: Any
    offset: Any
    space: Space

    def excess(self, x: Any) -> Any:
        """⟨normal, x⟩ − offset, at coordinates x."""
        arrays = (self.space.arrays(y, "x") for y in (self.normal, x))
        terms = [
            (a * np.where(a == 0, 0, b)).sum(axis=tuple(range(-len(axes), 0)))
            for a, b, axes in zip(*arrays, self.space.axes, strict=True)
        ]
        return sum(terms) - self.offset


class Balls(Centroids):
    def _from_centre(self, measure: str | None, side: str, options: dict[str, Any]) -> Any:
        """(x, centre) ↦ the measure."""
        function = self._two_point(measure, options)[1]
        if not is_left(side):
            return function
        return lambda x, centre, errors: function(centre, x, errors=errors)

    def enclosing_ball(
        self, P: Any, measure: str | None = None, side: str = "right", **options: Any
    ) -> Ball:
        """The c that minimises max measure(Pᵢ, c), or max measure(c, Pᵢ), and that maximum.

        >>> import symgeo as sg
        >>> center, radius = sg.load("poisson").enclosing_ball([1.0, 2.0, 9.0], "fisher_rao")
        >>> print(f"{center:.8f} {radius:.8f}")
        4.00000000 2.00000000
        """
        goal, points = self._objective(measure, side, options), self._set(P).complete("a ball")
        weights = read_weights(None, len(points))
        frame, starts = openings(goal, points, weights, lambda values, _: values.max())
        label = f"{self.formulas.name}.enclosing_ball"
        centre = starts if frame is None else frame.leave(minimax(goal, frame, starts[0], label))
        values = self._from_centre(measure, side, options)(points[:], centre, errors="raise")
        return Ball(centre, values.max())

    def in_ball(
        self, p: Any, center: Any, radius: Any, measure: str | None = None, side: str = "right",
        **options: Any,
    ) -> Any:  # fmt: skip
        """Whether measure(p, center) ≤ radius, or measure(center, p) for the "left" side."""
        return self._from_centre(measure, side, options)(p, center, errors="raise") <= _radius(
            radius
        )

    def _rays(self, goal: Objective, centre: Any, directions: Any) -> tuple[Any, Any, Floats]:
        """Rays along which the measure grows, as `tracing` takes them; tangents; speeds."""
        point = self._set(self._batched(centre), "center").complete("a boundary")
        frame = Frame(self, point, 0)
        c = frame.data[0]
        if directions is None or (isinstance(directions, int) and frame.rows.width > 1):
            vs = _compass(frame, c, directions or 256)
        else:
            vs = frame.rows.flat(directions)
        if vs.ndim != 2:
            raise DomainError("directions must be a list of tangents at the centre, or a count")
        tangents = frame.rows.point(vs)
        speeds = np.sqrt(self.inner(point[0], tangents, tangents))
        if not speeds.all():
            raise DomainError(f"directions[{speeds.argmin()}] is zero")
        flat = goal.alpha and not isinstance(goal, Distance)
        alpha = (
            (1 if goal.left else -1) if goal.name == "kl" and flat else goal.alpha if flat else 0
        )

        def ray(t: Floats, rows: Any) -> Any:
            return self.exp(point[0], frame.rows.point(t[:, None] * vs[rows]), alpha, errors="nan")

        return ray, tangents, speeds

    def _batched(self, p: Any) -> Any:
        space = self.formulas.space
        return space.point([array[None] for array in space.arrays(p, "center")])

    def ball_boundary(
        self, center: Any, radius: float, directions: Any = None, measure: str | None = None,
        side: str = "right", **options: Any,
    ) -> Any:  # fmt: skip
        """The point at `radius` from one centre, along the geodesic in each direction.

        `directions` is a list of tangents. In two dimensions it may be a count of directions all
        around, 256 by default. A direction that leaves the domain first gets NaN.

        >>> import symgeo as sg
        >>> sg.load("poisson").ball_boundary(4.0, 2.0, measure="fisher_rao").round(9)
        array([9., 1.])
        """
        goal, reach = self._objective(measure, side, options), float(_radius(radius))
        ray, _, speeds = self._rays(goal, center, directions)
        every, function = np.arange(len(speeds)), self._from_centre(measure, side, options)
        if isinstance(goal, Distance) or not reach:
            return ray(reach / speeds, every)

        def excess(t: Floats, rows: Any) -> Floats:
            return function(ray(t, rows), center, errors="nan") - reach

        return ray(tracing.crossings(excess, min(reach, 1) ** 0.5 / speeds), every)

    @per_instance
    def _bisector(self, side: str) -> tuple[Pointwise, Pointwise]:
        """For sites that enter through their `side` coordinates: the normal, and the offset."""
        f, other = self.formulas, OTHER[side]

        def normal(p: Point, q: Point) -> Point:
            blocks = zip(f.blocks(side, p), f.blocks(side, q), strict=True)
            return tuple(b - a for a, b in blocks)

        def offset(p: Point, q: Point) -> Any:
            potential = "cumulant" if side == "natural" else "negentropy"
            return f.scalar(potential, q) - f.scalar(potential, p)

        result = f.coordinates(other).free("the normals")
        return (
            formula_method(self._signature("bisector", result, "p", "q"), normal),
            formula_method(self._signature("bisector", (), "p", "q"), offset),
        )

    def bisector(
        self, p: Any, q: Any, side: str = "right", measure: str = "kl", *, errors: str = "raise"
    ) -> Hyperplane:
        """The points x with KL(x : p) = KL(x : q), a hyperplane in η; for the "left" side, those
        with KL(p : x) = KL(q : x), a hyperplane in θ.

        Its `excess` is the divergence with p less that with q. `measure` is "kl" or "bregman".

        >>> import symgeo as sg
        >>> plane = sg.load("squared_euclidean").bisector([0.0, 0.0], [2.0, 0.0])
        >>> plane.coordinates, plane.normal, float(plane.offset)
        ('expectation', array([2., 0.]), 2.0)
        """
        if measure not in ("kl", "bregman"):
            raise ValueError(
                f"only the bisectors of kl and bregman are hyperplanes, got {measure!r}: "
                "trace the others with `cell_boundary`"
            )
        self.formulas.need("natural")
        own = "expectation" if self._objective(measure, side, {}).left else "natural"
        normal, offset = (method(p, q, errors=errors) for method in self._bisector(own))
        return Hyperplane(OTHER[own], normal, offset, self.formulas.coordinates(OTHER[own]))

    def _rivals(self, sites: Any, index: int) -> tuple[Any, Any]:
        points = self._set(sites, "sites").complete("a Voronoi cell")
        if not -len(points) <= operator.index(index) < len(points):
            raise DomainError(f"index must pick one of the {len(points)} sites, got {index}")
        return points[index], points.subset(np.delete(np.arange(len(points)), index))

    def voronoi_cell(
        self, sites: Any, index: int, side: str = "right", measure: str = "kl"
    ) -> Hyperplane:
        """The bisectors of one site with the others; its cell is where no `excess` is positive."""
        site, others = self._rivals(sites, index)
        return self.bisector(site, others[:], side, measure)

    def voronoi(
        self, P: Any, sites: Any, measure: str | None = None, side: str = "right", **options: Any
    ) -> Any:
        """The index of the site in whose cell each point lies, or −1 for a point that holds NaN.

        >>> import symgeo as sg
        >>> sg.load("poisson").voronoi([1.0, 3.4, 3.7], [1.0, 9.0])
        array([0, 0, 1])
        """
        chosen = self._measure(measure, options)
        if is_left(side) and not chosen.symmetric:
            dual = chosen.name in ("kl", "bregman") and Products.exist(self.formulas)
            reverse = chosen.name == "kl" or self.formulas.kind != "exponential"
            tiles = self._products("reversed" if reverse else "kl") if dual else None
            function = self._from_centre(measure, side, options)
            chosen = matrix.Measure(chosen.name, function, False, tiles)
        return matrix.nearest(chosen, self._set(P), self._set(sites, "sites"))[1][:, 0]

    def cell_boundary(
        self, sites: Any, index: int, directions: Any = None, measure: str | None = None,
        side: str = "right", **options: Any,
    ) -> Any:  # fmt: skip
        """Where geodesics from one site leave its Voronoi cell; with two sites, their bisector.

        `directions` is as for `ball_boundary`. One in which the cell has no end gets NaN.
        """
        site, others = self._rivals(sites, index)
        goal = self._objective(measure, side, options)
        ray, tangents, speeds = self._rays(goal, site, directions)
        function = self._from_centre(measure, side, options)
        if goal.exact and not any(block.closed for block in self.formulas.space.blocks):
            # Along a ray, the gap between two Bregman divergences is linear in the time.
            rivals = others.complete("a boundary")[:, None]
            slopes = self.inner(site, tangents, self.log(site, rivals, -1 if goal.left else 1))
            with np.errstate(all="ignore"):
                times = 1 / np.fmax.reduce(slopes / function(site, rivals, errors="raise"))
            return ray(np.where((times > 0) & (times < np.inf), times, np.nan), slice(None))
        return tracing.cell_boundary(
            function, ray, 0.25 / speeds, site, others.complete("a boundary")
        )


def _radius(radius: Any) -> Any:
    if type(radius) is float and radius >= 0:
        return radius
    array = real_array(radius, "radius")
    if not (array >= 0).all():
        raise DomainError(f"radius must be 0 or more, got {array[~(array >= 0)].flat[0]}")
    return array


def _compass(frame: Frame, c: Floats, count: int) -> Floats:
    """Unit tangents at equal angles in the metric; in one dimension, the two that there are."""
    blocks, width = frame.rows.space.blocks, frame.rows.width
    basis = np.eye(width)
    if len(blocks) == 1 and (blocks[0].simplex or blocks[0].centred):
        basis = basis[1:] - basis[0]
    if len(basis) > 2:
        raise Unsupported("beyond two dimensions there is no way around: give the `directions`")
    basis = np.linalg.solve(np.linalg.cholesky(frame.gram(c, basis)), basis)
    if len(basis) == 1:
        return np.array([basis[0], -basis[0]])
    angles = np.arange(count) * (2 * np.pi / count)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1) @ basis
