"""Check a declared isometry onto a model space, or find one."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symgeo.algebra.simplify import simplified, simplify
from symgeo.errors import DeclarationError
from symgeo.geometry.closed_form import speed
from symgeo.graph import ops
from symgeo.graph.calculus import along, derivative
from symgeo.graph.node import (
    ONE,
    STRUCTURAL,
    ZERO,
    Node,
    add_all,
    as_node,
    dependents,
    depends,
    substitute,
    walk,
)
from symgeo.graph.ops import sqrt
from symgeo.models import Factor, Isometry
from symgeo.runtime.space import Point
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.legendre import Inverse, Legendre, find_inverse


class Model(NamedTuple):
    factors: Isometry  # With nodes for coordinates and radii
    inverse: Inverse | None

    @property
    def coordinates(self) -> Point:
        return tuple(y for factor in self.factors for y in factor.coordinates)

    def steps(self, geometry: Geometry, legendre: Legendre) -> Point:
        """The coordinates of q less those of p."""
        p, q = legendre.p, legendre.q
        ends = zip(geometry.at(self.coordinates, p), geometry.at(self.coordinates, q), strict=True)
        return tuple(legendre.simplified(b - a) for a, b in ends)


def find_model(geometry: Geometry, legendre: Legendre) -> Model | None:
    if geometry.declaration.isometry:
        factors: Isometry | None = _declared(geometry)
    elif (factors := geometry.known_isometry()) is None:
        tries = _Detector(geometry, legendre).candidates()
        factors = next((x for x in tries if _fault(geometry, x) is None), None)
    if factors is None:
        return None
    return Model(factors, find_inverse(geometry, Model(factors, None).coordinates, "y", signs=True))


def _declared(geometry: Geometry) -> Isometry:
    read = geometry.reader("the isometry")

    def node(expr: object) -> Node:
        return simplified(geometry.read(expr, "the isometry"), geometry.facts)

    factors = tuple(
        Factor(kind, tuple(map(node, coordinates)), node(radius))
        for kind, coordinates, radius in geometry.declaration.isometry
    )
    ranks = {"cone": [2], "normal": [1, 2]}
    for kind, coordinates, radius in factors:
        if kind in ranks and (
            len(factors) > 1 or [len(y.shape) for y in coordinates] != ranks[kind]
        ):
            raise read.fail("must give a matrix model alone, with coordinates of its own shapes")
        if depends(radius, geometry.x):
            raise read.fail("has a radius that depends on the parameters")
    fault = _fault(geometry, factors)
    if fault is not None:
        raise DeclarationError(f'the isometry of "{geometry.name}" is false: {fault}')
    return factors


def _fault(geometry: Geometry, factors: Isometry) -> str | None:
    """Pull the model's metric back along a tangent, and say where it is not the family's."""
    moves = [along(factor.coordinates, geometry.x, geometry.v) for factor in factors]
    pairs = list(zip(factors, moves, strict=True))
    model = add_all(f.radius**2 * speed(f.kind, f.coordinates, w) for f, w in pairs)
    (own,) = substitute([geometry.inner], dict(zip(geometry.u, geometry.v, strict=True)))
    drift = add_all(abs(ops.pair(f.coordinates, w)) for f, w in pairs if f.kind == "sphere")
    for sample in geometry.domain.samples:
        got, wanted, off = geometry.domain.evaluate([model, own, drift], sample)
        image = geometry.domain.evaluate(Model(factors, None).coordinates, sample)
        if not all(abs(y) < np.inf for block in image for y in np.ravel(block)):
            return f"at {geometry.show(sample)} its coordinates are not real"
        if not abs(got - wanted) <= 1e-12 * wanted:
            return (
                f"at {geometry.show(sample)} a tangent of squared length {float(wanted):.12g} "
                f"is mapped to one of {float(got):.12g}"
            )
        if not off <= 1e-12 * wanted:
            return f"at {geometry.show(sample)} its coordinates leave the sphere"
    return None


class _Detector:
    """Proposes isometries from the form of the metric. Each is checked before it is used."""

    def __init__(self, geometry: Geometry, legendre: Legendre) -> None:
        self.geometry, self.legendre = geometry, legendre

    def _tidy(self, node: Node) -> Node:
        return simplified(node, self.geometry.facts)

    def _constant(self, node: Node) -> Node | None:
        """The value of a formula that turns out not to depend on the parameters."""
        geometry = self.geometry
        if not geometry.domain.is_zero(*along([node], geometry.x, geometry.u)):
            return None
        node = self._tidy(node)
        if depends(node, geometry.x):
            middle = geometry.domain.from_chart(dict.fromkeys(geometry.x, ops.number(1, 2)))
            node = self._tidy(*geometry.at([node], middle))
        return None if node.shape else node

    def _entry(self, i: int, j: int) -> Node | None:
        """gᵢⱼ, if block i of g v is elementwise in the parameters and in v."""
        geometry = self.geometry
        row = geometry.lowered[i]
        if any(x.op in STRUCTURAL for x in dependents([row], (*geometry.x, *geometry.v))):
            return None
        return self._tidy(
            substitute([row], {v: as_node(v is geometry.v[j]) for v in geometry.v})[0]
        )

    def candidates(self) -> Iterator[Isometry]:
        geometry, x = self.geometry, self.geometry.x
        ranks, moving = [len(y.shape) for y in x], dependents([geometry.inner], x)
        if geometry.declaration.periodic or any(n.op == "where" for n in moving):
            return
        if geometry.dual and (cells := self.legendre.cells) is not None:
            yield (Factor("sphere", simplify([2 * sqrt(c) for c in cells], geometry.facts), ONE),)
        if ranks in ([2], [1, 2]):
            yield from self._scaled("cone" if len(x) == 1 else "normal", x)
        if geometry.domain.simplices == x:
            yield from self._scaled("sphere", tuple(map(sqrt, x)))
        elif max(ranks) < 2:
            yield from self._flat()
        if len(x) == 2 and x[0].shape == x[1].shape and max(ranks) < 2:
            yield from self._location_scale(0, 1)
            yield from self._location_scale(1, 0)

    def _scaled(self, kind: str, coordinates: Point) -> Iterator[Isometry]:
        geometry = self.geometry
        (own,) = substitute([geometry.inner], dict(zip(geometry.u, geometry.v, strict=True)))
        moves = along(coordinates, geometry.x, geometry.v)
        ratio = self._tidy(own / self._tidy(speed(kind, coordinates, moves)))
        if not depends(ratio, (*geometry.x, *geometry.v)):
            yield (Factor(kind, coordinates, self._tidy(sqrt(ratio))),)

    def _flat(self) -> Iterator[Isometry]:
        """A constant metric, or a product of lines."""
        geometry, count = self.geometry, len(self.geometry.x)
        if geometry.is_scalar and not any(
            depends(g, geometry.x) for row in geometry.metric for g in row
        ):
            yield (Factor("flat", self._cholesky(), ONE),)
        lines = []
        for i, x in enumerate(geometry.x):
            entries = [self._entry(i, j) for j in range(count)]
            own, others = entries.pop(i), set(geometry.x) - {x}
            if own is None or depends(own, others) or any(g is not ZERO for g in entries):
                return
            line = next(self._lines(x, own), None)
            if line is None:
                return
            lines.append(line)
        yield tuple(lines)

    def _cholesky(self) -> Point:
        rows, found = [list(row) for row in self.geometry.metric], []
        for k in range(len(rows)):
            lead = rows[k]
            found.append(self._tidy(ops.pair(lead, self.geometry.x) / sqrt(lead[k])))
            rows = [
                [a - row[k] * b / lead[k] for a, b in zip(row, lead, strict=True)] for row in rows
            ]
        return tuple(found)

    def _lines(self, x: Node, g: Node) -> Iterator[Factor]:
        """∫ √g, sought among the arc lengths of families with a simple variance function."""
        geometry = self.geometry

        def slope(node: Node) -> Node:
            return derivative([node], {x: ONE})[0]

        shapes = [x, ops.log(x), sqrt(x)]
        for growth, form in (
            (x * slope(g) / g, lambda k: x ** (1 + k / 2)),
            (slope(g) / g, lambda k: ops.exp(k * x / 2)),
        ):
            if (k := self._constant(growth)) is not None and k.op == "number":
                shapes.append(form(k))
        roots = [g, *(geometry.coordinates["expectation"] if geometry.dual else ())]
        moving = dependents(roots, [x])
        inner = [y for y in walk(roots) if y in moving and not depends(y, set(geometry.x) - {x})]
        inner = [y for y in inner if y.op in ("variable", "exp", "sigmoid", "add", "sub", "neg")][
            :8
        ]
        for y in inner:
            shapes += [ops.log(y), sqrt(y), ops.asinh(sqrt(y)), ops.asinh(sqrt(1 / y - 1))]
            shapes += [
                ops.asinh(sqrt(y / (1 - y))),
                ops.asinh(y),
                ops.atan(y),
                ops.log_ratio(y, 1 - y),
            ]
        options: list[tuple[str, Point]] = [("flat", (y,)) for y in dict.fromkeys(shapes)]
        options += [("sphere", (sqrt(y), sqrt(1 - y))) for y in inner if not x.shape]
        for kind, coordinates in options:
            ratio = g / add_all(slope(y) ** 2 for y in coordinates)
            real = geometry.domain.is_zero_at_samples(
                add_all(ops.where(abs(y) >= 0, 0, 1) for y in coordinates)
            )
            if real and (scale := self._constant(ratio)) is not None:
                yield Factor(kind, simplify(coordinates, geometry.facts), self._tidy(sqrt(scale)))

    def _location_scale(self, i: int, j: int) -> Iterator[Isometry]:
        """g = (dl² + 2B dl dy + C dy²) / y², for some function y of the other parameter."""
        geometry = self.geometry
        location, scale = geometry.x[i], geometry.x[j]
        a, b, c = self._entry(i, i), self._entry(i, j), self._entry(j, j)
        # A geodesic rises above its ends, so a second bound on the scale could cut it.
        bounds = [x for x in geometry.facts.inequalities if depends(x, [scale])]
        if a is None or b is None or c is None or depends(a, [location]) or len(bounds) > 1:
            return
        if any(x.op in ("less", "at_most") and ZERO not in x.args for x in bounds):
            return
        y = self._tidy(1 / sqrt(a))
        (rise,) = derivative([y], {scale: ONE})
        shear, square = self._constant(b * y**2 / rise), self._constant(c * y**2 / rise**2)
        if shear is not None and square is not None:
            radius = self._tidy(sqrt(square - shear**2))
            coordinates = simplify([location + shear * y, radius * y], geometry.facts)
            yield (Factor("hyperbolic", coordinates, radius),)
