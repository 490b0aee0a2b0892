"""Curvature from a connection, for the symbolic side and the kernels alike."""

from collections.abc import Callable, Sequence

from symgeo.graph.calculus import along
from symgeo.graph.node import Node

Vector = tuple[Node, ...]


def riemann(
    connection: Callable[[Vector, Vector], Sequence[Node]],
    x: Vector,
    u: Vector,
    v: Vector,
    w: Vector,
) -> Vector:
    """R(u, v) w = ∇ᵤ∇ᵥw − ∇ᵥ∇ᵤw. `connection` is a formula in `x`, which the tangents are not."""

    def second(a: Vector, b: Vector) -> list[Node]:
        first = tuple(connection(b, w))
        return [d + c for d, c in zip(along(first, x, a), connection(a, first), strict=True)]

    return tuple(a - b for a, b in zip(second(u, v), second(v, u), strict=True))
