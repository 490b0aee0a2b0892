"""The model spaces whose geodesics are formulas: flat space, the sphere and the hyperbolic plane.

Each class works on the unit model's coordinates `x`. Two points come with their difference
`delta`, which the compiler has simplified, so that nearly equal points cancel only once.
"""

from collections.abc import Sequence
from itertools import islice

from symgeo.graph import ops
from symgeo.graph.node import PI, Node, add_all, as_node
from symgeo.graph.ops import equal, pair, sqrt, where
from symgeo.runtime.space import Point


def _over(function: Node, x: Node, limit: Node | float = 1) -> Node:
    """function / x, where both vanish together."""
    return where(equal(x, 0), limit, function / x)


class Flat:
    def speed(self, x: Point, w: Point) -> Node:
        """The squared length of a tangent."""
        return pair(w, w)

    def lengths(self, x: Point, y: Point, delta: Point) -> Point:
        """Signed lengths whose squares sum to the squared distance."""
        return delta

    def log(self, x: Point, y: Point, delta: Point) -> Point:
        return delta

    def exp(self, x: Point, w: Point) -> Point:
        return tuple(a + b for a, b in zip(x, w, strict=True))

    def limits(self, x: Point, w: Point) -> list[Node]:
        """What keeps a geodesic that ends in the domain from having left it on the way."""
        return []

    def geodesic(self, x: Point, y: Point, delta: Point, t: Node) -> Point:
        return tuple((1 - t) * a + t * b for a, b in zip(x, y, strict=True))

    def transport(self, x: Point, y: Point, delta: Point, w: Point) -> Point:
        return w


class Sphere(Flat):
    def _angle(self, x: Point, delta: Point) -> Node:
        return 2 * ops.asin(sqrt(pair(delta, delta) / pair(x, x)) / 2)

    def lengths(self, x: Point, y: Point, delta: Point) -> Point:
        return (sqrt(pair(x, x)) * self._angle(x, delta),)

    def log(self, x: Point, y: Point, delta: Point) -> Point:
        angle, drop = self._angle(x, delta), pair(delta, delta) / (2 * pair(x, x))
        stretch = 1 / _over(ops.sin(angle), angle)
        return tuple(stretch * (d + drop * a) for a, d in zip(x, delta, strict=True))

    def exp(self, x: Point, w: Point) -> Point:
        angle = sqrt(pair(w, w) / pair(x, x))
        shrink = _over(ops.sin(angle), angle)
        return tuple(ops.cos(angle) * a + shrink * b for a, b in zip(x, w, strict=True))

    def limits(self, x: Point, w: Point) -> list[Node]:
        return [pair(w, w) < PI**2 * pair(x, x)]

    def geodesic(self, x: Point, y: Point, delta: Point, t: Node) -> Point:
        angle = self._angle(x, delta)
        first, last = (_over(ops.sin(s * angle), ops.sin(angle), s) for s in (1 - t, t))
        return tuple(first * a + last * b for a, b in zip(x, y, strict=True))

    def transport(self, x: Point, y: Point, delta: Point, w: Point) -> Point:
        turn = pair(delta, w) / (pair(x, x) + pair(x, y))
        return tuple(c - turn * (a + b) for a, b, c in zip(x, y, w, strict=True))


class Hyperbolic(Flat):
    """Every operation is elementwise, so vectors are a product of planes."""

    def speed(self, x: Point, w: Point) -> Node:
        return ops.total((w[0] ** 2 + w[1] ** 2) / x[1] ** 2)

    def _chord(self, x: Point, y: Point, delta: Point) -> Node:
        """sinh of half the distance."""
        return sqrt((delta[0] ** 2 + delta[1] ** 2) / (x[1] * y[1])) / 2

    def lengths(self, x: Point, y: Point, delta: Point) -> Point:
        return (2 * ops.asinh(self._chord(x, y, delta)),)

    def log(self, x: Point, y: Point, delta: Point) -> Point:
        chord = self._chord(x, y, delta)
        shrink = _over(ops.asinh(chord), chord) / (sqrt(1 + chord**2) * y[1])
        return shrink * x[1] * delta[0], shrink * (delta[0] ** 2 + delta[1] * (x[1] + y[1])) / 2

    def exp(self, x: Point, w: Point) -> Point:
        across, up = w[0] / x[1], w[1] / x[1]
        length = sqrt(across**2 + up**2)
        grow = _over(ops.sinh(length), length)
        excess = where(up > 0, across**2 / (length + up), length - up)
        height = x[1] / (ops.exp(-length) + excess * grow)
        return x[0] + across * grow * height, height

    def geodesic(self, x: Point, y: Point, delta: Point, t: Node) -> Point:
        (length,) = self.lengths(x, y, delta)
        first, last = (_over(ops.sinh(s * length), ops.sinh(length), s) for s in (1 - t, t))
        height = 1 / (first / x[1] + last / y[1])
        return (first / x[1] * x[0] + last / y[1] * y[0]) * height, height

    def transport(self, x: Point, y: Point, delta: Point, w: Point) -> Point:
        rise, run = x[1] + y[1], delta[0]
        scale = y[1] / (x[1] * (rise**2 + run**2))
        cosine, sine = scale * (rise - run) * (rise + run), -2 * scale * rise * run
        return cosine * w[0] - sine * w[1], sine * w[0] + cosine * w[1]


CLOSED_FORMS: dict[str, Flat] = {"flat": Flat(), "sphere": Sphere(), "hyperbolic": Hyperbolic()}


Kinds = Sequence[tuple[str, int]]  # Each factor of a product, and how many coordinates it takes


def by_factor(
    kinds: Kinds, name: str, *arguments: Point, extra: Sequence[Node] = ()
) -> list[Point]:
    """Apply an operation to each factor's share of the coordinates."""
    sources = [iter(argument) for argument in arguments]
    return [
        getattr(CLOSED_FORMS[kind], name)(*(tuple(islice(x, count)) for x in sources), *extra)
        for kind, count in kinds
    ]


def distance(kinds: Kinds, radii: Sequence[Node], x: Point, y: Point, delta: Point) -> Node:
    factors = zip(radii, by_factor(kinds, "lengths", x, y, delta), strict=True)
    lengths = [radius * length for radius, own in factors for length in own]
    if len(lengths) == 1 and not lengths[0].shape:
        return abs(lengths[0]) if kinds[0][0] == "flat" else lengths[0]
    return sqrt(add_all(ops.total(length**2) for length in lengths))


def speed(kind: str, x: Point, w: Point) -> Node:
    """The squared length of a tangent in any unit model, the two matrix ones included."""
    if kind in CLOSED_FORMS:
        return CLOSED_FORMS[kind].speed(x, w)
    precision = ops.inverse(x[-1])
    shift = ops.total(w[0] * (precision @ w[0])) if kind == "normal" else as_node(0)
    return shift + ops.total((precision @ w[-1]).T * (precision @ w[-1])) / 2
