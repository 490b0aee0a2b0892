"""Index tensors of a family with scalar parameters, entry by entry."""

import itertools
from collections.abc import Sequence

from symgeo.algebra.simplify import simplified, simplify
from symgeo.graph import curvature, ops
from symgeo.graph.node import ZERO, Node, add_all, as_node, substitute
from symgeo.runtime.space import Point
from symgeo.symbolic.derive import Geometry

Entries = dict[tuple[int, ...], Node]


def basis(geometry: Geometry) -> list[Point]:
    return [tuple(as_node(x is y) for y in geometry.x) for x in geometry.x]


def contract(geometry: Geometry, formulas: Sequence[Node], u: Point, v: Point) -> Point:
    return substitute(formulas, dict(zip(geometry.u + geometry.v, u + v, strict=True)))


def metric(geometry: Geometry) -> Entries:
    return {(i, j): g for i, row in enumerate(geometry.metric) for j, g in enumerate(row)}


def inverse_metric(geometry: Geometry) -> list[Point]:
    return [geometry.raise_index(unit) for unit in basis(geometry)]


def bilinear(geometry: Geometry, formulas: Point) -> Entries:
    """The entries [k, i, j] of a vector that is bilinear and symmetric in u and v."""
    entries: Entries = {}
    units = basis(geometry)
    for i, j in itertools.combinations_with_replacement(range(len(units)), 2):
        values = simplify(contract(geometry, formulas, units[i], units[j]), geometry.facts)
        for k, value in enumerate(values):
            entries[k, i, j] = entries[k, j, i] = value
    return entries


def christoffel(geometry: Geometry, alpha: Node) -> Entries:
    return bilinear(geometry, substitute(geometry.connection, {geometry.weight: alpha}))


def riemann(geometry: Geometry, alpha: Node) -> Entries:
    """The entries [l, k, i, j] of Rˡₖᵢⱼ, where R(∂ᵢ, ∂ⱼ) ∂ₖ = Rˡₖᵢⱼ ∂ₗ."""
    units, span = basis(geometry), range(len(geometry.x))
    # With a potential, R⁽ᵅ⁾ = (1 − α²) R⁽⁰⁾ is a commutator of C = g⁻¹T, and needs no derivative.
    symbols = (
        bilinear(geometry, geometry.raise_index(geometry.cubic))
        if geometry.dual
        else christoffel(geometry, alpha)
    )

    def apply(u: Point, v: Point) -> Point:
        pairs = list(itertools.product(span, span))
        return tuple(add_all(symbols[k, i, j] * u[i] * v[j] for i, j in pairs) for k in span)

    entries = dict.fromkeys(itertools.product(span, repeat=4), ZERO)
    for k, (i, j) in itertools.product(span, itertools.combinations(span, 2)):
        u, v, w = units[i], units[j], units[k]
        if geometry.dual:
            pairs = zip(apply(v, apply(u, w)), apply(u, apply(v, w)), strict=True)
            values = simplify([(a - b) / 4 for a, b in pairs], geometry.facts)
            values = tuple((1 - alpha**2) * value for value in values)
        else:
            values = simplify(curvature.riemann(apply, geometry.x, u, v, w), geometry.facts)
        for l, value in enumerate(values):
            entries[l, k, i, j], entries[l, k, j, i] = value, -value
    return entries


def ricci(geometry: Geometry, alpha: Node) -> Entries:
    tensor, span = riemann(geometry, alpha), range(len(geometry.x))
    traces = {(k, j): add_all(tensor[i, k, i, j] for i in span) for k in span for j in span}
    return dict(zip(traces, simplify([*traces.values()], geometry.facts), strict=True))


def scalar_curvature(geometry: Geometry, alpha: Node = ZERO) -> Node:
    tensor, rows = ricci(geometry, alpha), enumerate(inverse_metric(geometry))
    value = add_all(ops.pair(row, [tensor[k, j] for j in range(len(row))]) for k, row in rows)
    return simplified(value, geometry.facts)
