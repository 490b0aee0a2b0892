"""What all Hilbert and Birkhoff geometries share, written once from a space's `Boundary`."""

import functools
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph.node import Node
from symgeo.graph.ops import equal, exp, expm1, maximum, where
from symgeo.hilbert import ball
from symgeo.hilbert.boundary import Boundary
from symgeo.manifold.base import NUMBER, per_instance
from symgeo.runtime.pointwise import Pointwise, Result, Signature
from symgeo.runtime.space import Block, Constraint, Point, Space
from symgeo.sets import matrix, points
from symgeo.sets.points import PointSet

_SPOKES = 256  # Of an outline, beside its corners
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

        Directions are tangents, of any length. In two dimensions they may be left out: the result
        is then the closed outline of one ball, corners included.

        >>> import symgeo as sg
        >>> disk = sg.hilbert.Ellipsoid([0, 0], [[1, 0], [0, 1]])
        >>> disk.ball_boundary([0, 0], 1.0, [2, 0]).round(4).tolist()
        [0.4621, 0.0]
        """
        if directions is None:
            if np.ndim(radius) or np.ndim(self._check("center")(center)):
                raise DomainError("an outline needs one center and one radius")
            directions = self._spokes(center)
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

    def enclosing_ball(self, P: Any) -> tuple[Any, Any]:
        """`(center, radius)` of a smallest ball that holds the points P; there may be several.

        The radius is the distance from that center to the farthest point.

        >>> import symgeo as sg
        >>> center, radius = sg.hilbert.Simplex().enclosing_ball([[0.2, 0.8], [0.8, 0.2]])
        >>> center.round(4).tolist(), round(float(radius), 4)
        ([0.5, 0.5], 1.3863)
        """
        given = self._read(P, "P").complete("enclosing_ball")
        center = self._enclosing_center(given)
        return center, self.distance(center, given[:]).max()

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

    def _spokes(self, center: Any) -> Any:
        raise DomainError(f"give directions: a ball of {self.name} has no outline in the plane")

    def _compass(self, center: Any, corners: Any = ()) -> Any:
        """Directions once round the plane: both ways along `corners`, and evenly round the ball."""
        angles = np.linspace(-np.pi, np.pi, _SPOKES, endpoint=False)
        spokes = circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        for _ in range(4):  # Each pass fits an ellipse better to the unit ball, however thin it is.
            norms = self.norm(center, spokes)
            if not norms.all():
                raise DomainError(f"{self.name} holds a whole line, so its balls have no end")
            spokes = circle @ np.linalg.qr(spokes / norms[:, None], mode="r")
        corners = np.reshape(corners, (-1, 2))
        spokes = np.concatenate([spokes, corners, -corners])
        spokes = spokes[np.unique(np.arctan2(spokes[:, 1], spokes[:, 0]), return_index=True)[1]]
        return np.concatenate([spokes, spokes[:1]])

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

    @property
    def _measure(self) -> matrix.Measure:
        return matrix.Measure("distance", self.distance, symmetric=True, tiles=self._tiles)

    def _read(self, given: Any, name: str, errors: str = "raise") -> PointSet:
        return points.read(self.space, given, name, check=self._check(name), errors=errors)

    def _returned(self, result: Any) -> Any:
        parts = result if isinstance(result, tuple) else (result,)
        return self.space.point([np.asarray(part) for part in parts])


class Cone(HilbertSpace):
    """A space whose points stand for rays. Results keep a scale between those of the arguments."""

    def _between(self, p: Point, q: Point, a: Node, b: Node, shift: tuple[Node, Node]) -> Point:
        return self._step(p, q, a * exp(shift[0]), b * exp(shift[1]))

    def _step(self, p: Point, v: Point, a: Node, b: Node) -> Point:
        return (a * p[0] + b * v[0],)
