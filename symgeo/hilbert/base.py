"""What all Hilbert and Birkhoff geometries share, written once from a space's `Boundary`."""

import functools
from numbers import Integral
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph.node import Node
from symgeo.graph.ops import equal, exp, expm1, maximum, where
from symgeo.hilbert import ball, cells
from symgeo.hilbert.boundary import Boundary
from symgeo.manifold.balls import Ball
from symgeo.manifold.base import NUMBER, per_instance
from symgeo.runtime.pointwise import Pointwise, Result, Signature
from symgeo.runtime.space import Block, Constraint, Point, Space
from symgeo.runtime.tiers import Floats
from symgeo.sets import matrix, points
from symgeo.sets.points import PointSet

_RADIUS = Space(
    "its range", (Block("radius"),), lambda r: [Constraint("it must be >= 0", r[0] >= 0, r[0])]
)


class HilbertSpace:
    """A convex set with the log cross-ratio as its distance.

    The leading axes of all arguments broadcast. With `errors="nan"`, a row that has no result gets
    NaN instead of raising.
    """

    space: Space
    _boundary: Boundary
    _arguments: tuple[Any, ...] = ()  # Of the constructor
    _apart: float | None = None  # The distance of two points that no chord joins
    _outline = cells.SPOKES  # How many directions an outline has, beside its corners
    _no_chord = "a point is within rounding of the boundary"

    @property
    def name(self) -> str:
        return type(self).__name__

    @functools.cached_property
    def tangents(self) -> Space:
        return self.space.free(f"the tangents of {self.name}")

    def contains(self, p: Any) -> Any:
        """Whether each point lies in the space.

        >>> import symgeo as sg
        >>> sg.hilbert.Orthant().contains([[2.0, 1.0], [2.0, -1.0]])
        array([ True, False])
        """
        return self._check("p")(p, errors="nan") == 0

    def distance(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """log(|q − p̄| |p − q̄| / (|p − p̄| |q − q̄|)), where the line leaves the set at p̄ and q̄.

        In a cone it is log(M / m), for the extreme ratios of q to p.

        >>> import symgeo as sg
        >>> print(f"{sg.hilbert.Simplex().distance([0.5, 0.5], [0.2, 0.8]):.6f}")
        1.386294
        """
        return self._distance(p, q, errors=errors, beyond=self._apart)

    def geodesic(self, p: Any, q: Any, t: Any, *, errors: str = "raise") -> Any:
        """The point of the line through p and q at distance t · distance(p, q) from p.

        It is ((M mᵗ − m Mᵗ) p + (Mᵗ − mᵗ) q) / (M − m), rescaled to the space; t is any number.

        >>> import symgeo as sg
        >>> sg.hilbert.Simplex().geodesic([0.5, 0.5], [0.2, 0.8], 0.5).round(4).tolist()
        [0.3333, 0.6667]
        """
        return self._returned(self._geodesic(p, q, t, errors=errors))

    def norm(self, p: Any, v: Any, *, errors: str = "raise") -> Any:
        """The Finsler norm 1 / t₊ + 1 / t₋, where p + t v leaves the set at t₊ and at −t₋.

        >>> import symgeo as sg
        >>> float(sg.hilbert.Simplex().norm([0.5, 0.5], [0.1, -0.1]))
        0.4
        """
        return self._norm(p, v, errors=errors, beyond=self._apart)

    def ball_boundary(
        self, center: Any, radius: Any, directions: Any = None, *, errors: str = "raise"
    ) -> Any:
        """The point at distance `radius` from `center`, straight along each of `directions`.

        Directions are tangents, of any length. In two dimensions they may be left out, or be a
        count: the result is then a closed outline, with the ball's corners added.

        >>> import symgeo as sg
        >>> disk = sg.hilbert.Ellipsoid([0, 0], [[1, 0], [0, 1]])
        >>> disk.ball_boundary([0, 0], 1.0, [2, 0]).round(4).tolist()
        [0.4621, 0.0]
        """
        directions = self._directions(center, directions, self._outline)
        return self._returned(self._ball_boundary(center, directions, radius, errors=errors))

    def pairwise(
        self, P: Any, Q: Any = None, *, errors: str = "raise", progress: bool | None = None
    ) -> Any:
        """The matrix of `distance(P[i], Q[j])`; Q defaults to P.

        >>> import symgeo as sg
        >>> sg.hilbert.Orthant().pairwise([[1, 1], [2, 2], [1, 2]])[0].round(4).tolist()
        [0.0, 0.0, 0.6931]
        """
        first = self._read(P, "P", errors)
        second = None if Q is None else self._read(Q, "Q", errors)
        return matrix.pairwise(self._measure, first, second, errors=errors, progress=progress)

    def nearest(
        self, P: Any, Q: Any, k: int = 1, *, errors: str = "raise", progress: bool | None = None
    ) -> tuple[Any, Any]:
        """`(values, indices)` of the k points of Q nearest to each of P, each `(len(P), k)`.

        >>> import symgeo as sg
        >>> sg.hilbert.Orthant().nearest([[1, 2]], [[1, 1], [5, 9]])[1].tolist()
        [[1]]
        """
        sets = self._read(P, "P", errors), self._read(Q, "Q", errors)
        return matrix.nearest(self._measure, *sets, k, errors=errors, progress=progress)

    def enclosing_ball(self, P: Any) -> Ball:
        """`(center, radius)` of a smallest ball that holds the points P; there may be several.

        The radius is the distance from that center to the farthest point.

        >>> import symgeo as sg
        >>> center, radius = sg.hilbert.Simplex().enclosing_ball([[0.2, 0.8], [0.8, 0.2]])
        >>> center.round(4).tolist(), round(float(radius), 4)
        ([0.5, 0.5], 1.3863)
        """
        given = self._read(P, "P").complete("enclosing_ball")
        center = self._enclosing_center(given)
        return Ball(center, self.distance(center, given[:]).max())

    def voronoi(self, P: Any, sites: Any) -> Any:
        """The index of the site in whose cell each point lies, or −1 for a point that holds NaN.

        >>> import symgeo as sg
        >>> sg.hilbert.Orthant().voronoi([[1, 2], [3, 2]], [[1, 1], [1, 3]]).tolist()
        [1, 0]
        """
        sets = self._read(P, "P"), self._read(sites, "sites")
        return matrix.nearest(self._measure, *sets)[1][:, 0]

    def cell_boundary(self, sites: Any, index: int, directions: Any = None) -> Any:
        """Where lines from one site leave its Voronoi cell; NaN for those that never do.

        `directions` is a list of tangents, or in two dimensions a count, 256 by default.

        >>> import symgeo as sg
        >>> sg.hilbert.Simplex().cell_boundary([[0.2, 0.8], [0.8, 0.2]], 0, [[1, -1]]).round(6)
        array([[0.5, 0.5]])
        """
        return self._edge(self._read(sites, "sites"), index, directions)

    def voronoi_cell(self, sites: Any, index: int, directions: Any = None) -> Any:
        """The closed outline of one site's cell: `cell_boundary`, joined by the space's own.

        >>> import symgeo as sg
        >>> sg.hilbert.Ellipsoid([0, 0], np.eye(2)).voronoi_cell([[0, 0], [0.5, 0]], 0, 90).shape
        (91, 2)
        """
        return self._edge(self._read(sites, "sites"), index, directions, closed=True)

    def bisector(self, p: Any, q: Any, directions: Any = None) -> Any:
        """Points as far from p as from q: the first on each line from p that has one.

        In two dimensions, where `directions` may be left out, they run along the curve in order.

        >>> import symgeo as sg
        >>> curve = sg.hilbert.Ellipsoid([0, 0], np.eye(2)).bisector([-0.5, 0], [0.5, 0])
        >>> bool(abs(curve[:, 0]).max() < 1e-9)
        True
        """
        if np.ndim(self.distance(p, q)):
            raise DomainError("a bisector needs a single p and a single q")
        blocks = zip(self.space.arrays(p, "p"), self.space.arrays(q, "q"), strict=True)
        sites = self._read(self.space.point([np.stack(pair) for pair in blocks]), "sites")
        found = self._read(self._edge(sites, 0, directions), "the bisector", "nan")
        order = np.arange(len(found))
        if directions is None or isinstance(
            directions, Integral
        ):  # Cut the closed round at a miss.
            order = np.roll(order[:-1], -found.missing[0] if len(found.missing) else 0)
        return found[order[~np.isin(order, found.missing)]]

    def __repr__(self) -> str:
        shown = (x.tolist() if isinstance(x, np.ndarray) else x for x in self._arguments)
        return f"{self.name}({', '.join(map(repr, shown))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def _between(self, p: Point, q: Point, a: Node, b: Node, shift: tuple[Node, Node]) -> Point:
        """The point that a eˣ p + b eʸ q stands for, where `shift` is (x, y)."""
        x, y = (exponent - maximum(*shift) for exponent in shift)
        a, b = a * exp(x), b * exp(y)
        return self._mixture(p, q, a / (a + b), b / (a + b))

    def _mixture(self, p: Point, q: Point, a: Node, b: Node) -> Point:
        """a p + b q, where a + b = 1."""
        return tuple(where(equal(x, y), x, a * x + b * y) for x, y in zip(p, q, strict=True))

    def _step(self, p: Point, v: Point, a: Node, b: Node) -> Point:
        """The point that a p + b v stands for."""
        return tuple(x + b / a * y for x, y in zip(p, v, strict=True))

    def _enclosing_center(self, P: PointSet) -> Any:
        return ball.working_set(self, P, self._center)

    def _center(self, P: PointSet, start: Any) -> Any:
        """The center of the smallest ball around a few points."""
        raise NotImplementedError

    def _plane(self, center: Any, xy: Floats) -> Any:
        """The tangents with these two coordinates; None unless the space has two dimensions."""
        return xy if np.shape(center) == (2,) else None

    def _corners(self, center: Any) -> Any:
        """Coordinates of the directions in which the boundary has a corner."""
        return ()

    def _directions(self, center: Any, directions: Any, count: int = cells.SPOKES) -> Any:
        """Tangents as they are given, or those round the plane for a count or for None."""
        if directions is not None and (
            self.space.axes == ((),) or not isinstance(directions, Integral)
        ):
            return directions
        count = count if directions is None else int(directions)
        if np.ndim(self._check("center")(center)):
            raise DomainError("an outline needs a single center")
        center = self.space.point([x.astype(float) for x in self.space.arrays(center, "center")])
        if self._plane(center, np.eye(2)) is None:
            raise DomainError(f"give directions: {self.name} is not two-dimensional at this point")
        xy = cells.compass(
            lambda xy: self.norm(center, self._plane(center, xy)), count, self._corners(center)
        )
        return self._plane(center, xy)

    def _edge(self, sites: PointSet, index: int, directions: Any, *, closed: bool = False) -> Any:
        site, others = cells.split(sites, index)
        rays = points.read(self.tangents, self._directions(site, directions), "directions")
        return cells.edge(self, site, others, rays, closed=closed)

    def _tiles(self, P: PointSet, Q: PointSet) -> matrix.Tiles | None:
        return None

    def _on_line(self, length: Node, up: Node, p: Point, q: Point, time: Point) -> Result:
        (t,) = time
        a, b = (where(equal(length, 0), s, expm1(-s * length) / expm1(-length)) for s in (1 - t, t))
        return Result(self._between(p, q, a, b, (t * (up - length), (t - 1) * up)))

    def _on_sphere(self, norm: Node, ahead: Node, p: Point, v: Point, radius: Point) -> Result:
        share = -expm1(-radius[0]) / norm
        return Result(self._step(p, v, exp(-radius[0]) + ahead * share, share), [norm > 0])

    def _signature(
        self, method: str, result: Any, cause: str = "", **arguments: Space
    ) -> Signature:
        outside = DomainError, self._no_chord + cause
        return Signature(f"{self.name}.{method}", arguments, result, outside=outside)

    @per_instance
    def _check(self, argument: str) -> Pointwise:
        return self._boundary.check(self._signature("contains", (), "", **{argument: self.space}))

    @functools.cached_property
    def _distance(self) -> Pointwise:
        signature = self._signature("distance", (), p=self.space, q=self.space)
        return self._boundary.method(signature, "chord")

    @functools.cached_property
    def _rough_distance(self) -> Pointwise:
        signature = self._signature("distance", (), p=self.space, q=self.space)
        return self._boundary.rough(signature, cells.ROUGH)

    @functools.cached_property
    def _geodesic(self) -> Pointwise:
        space, cause = self.space, ", or the result is beyond the range of doubles"
        signature = self._signature("geodesic", space, cause, p=space, q=space, t=NUMBER)
        return self._boundary.method(signature, "chord", self._on_line)

    @functools.cached_property
    def _norm(self) -> Pointwise:
        signature = self._signature("norm", (), p=self.space, v=self.tangents)
        return self._boundary.method(signature, "rates")

    @functools.cached_property
    def _ball_boundary(self) -> Pointwise:
        arguments = {"center": self.space, "directions": self.tangents, "radius": _RADIUS}
        cause = ", or the direction has norm 0"
        signature = self._signature("ball_boundary", self.space, cause, **arguments)
        return self._boundary.method(signature, "rates", self._on_sphere)

    @functools.cached_property
    def _measure(self) -> matrix.Measure:
        return matrix.Measure("distance", self.distance, symmetric=True, tiles=self._tiles)

    def _read(self, given: Any, name: str, errors: str = "raise") -> PointSet:
        return points.read(self.space, given, name, check=self._check(name), errors=errors)

    def _returned(self, result: Any) -> Any:
        parts = result if type(result) is tuple else (result,)
        return self.space.point([np.asarray(part) for part in parts])


class Cone(HilbertSpace):
    """A space whose points stand for rays. Results keep a scale between those of the arguments."""

    def _between(self, p: Point, q: Point, a: Node, b: Node, shift: tuple[Node, Node]) -> Point:
        return self._step(p, q, a * exp(shift[0]), b * exp(shift[1]))

    def _step(self, p: Point, v: Point, a: Node, b: Node) -> Point:
        return (a * p[0] + b * v[0],)
