"""What all the methods of a `Manifold` share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from symgeo.graph import ops
from symgeo.graph.calculus import pullback
from symgeo.graph.divergences import OTHER
from symgeo.graph.node import Node, Shape
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method
from symgeo.runtime.space import Point, Space, number

NUMBER = number("the real numbers")


def per_instance(method: Callable[..., Any]) -> Any:
    """Remember a method's result for each instance and tuple of arguments."""
    return functools.cached_property(lambda self: functools.cache(functools.partial(method, self)))


class Base:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas

    def _signature(self, name: str, result: Space | Shape = (), *arguments: str) -> Signature:
        """Arguments are known by their names: p and q are points, u and v tangents, and so on."""
        f = self.formulas
        spaces = {"p": f.space, "q": f.space, "u": f.tangents, "v": f.tangents}
        spaces["grad"] = spaces["other"] = f.space.free(f"the covectors of {f.name}")
        sides = {"theta": "natural", "eta": "expectation"}
        known = {x: f.coordinates(sides[x]) if x in sides else spaces.get(x) for x in arguments}
        named = {x: space or replace(NUMBER, blocks=number(x).blocks) for x, space in known.items()}
        return f.signature(name, result, **named)

    @functools.cached_property
    def _validate(self) -> Pointwise:
        """0 for each point of the domain."""
        return formula_method(self._signature("contains", (), "p"), lambda p: 0)

    def _parameters(self, side: str, target: Point) -> Result:
        """The point at given θ or η, by the closed inverse."""
        f = self.formulas
        point, requires = f.inverse(f"from_{side}", target)
        blocks = zip(f.coordinates(side).blocks, target, f.blocks(side, tuple(point)), strict=True)
        if side == "expectation" and any(b.simplex or b.centred for b in f.space.blocks):
            for block, wanted, reached in blocks:  # The inverse rescales whatever sum it is given.
                if block.closed and not block.simplex and block.shape:
                    gap = abs(ops.total(wanted) - ops.total(reached))
                    requires = [*requires, gap <= 1e-5 * abs(ops.total(reached))]
        return Result(point, requires)

    def _locate(
        self, side: str, signature: Signature, target: Callable[..., Sequence[Node]],
        start: Callable[..., Point] | None = None,
    ) -> Pointwise:  # fmt: skip
        """A method that gives the point whose θ or η is `target(*arguments)`."""
        if self.formulas.has(f"from_{side}"):
            return formula_method(signature, lambda *xs: self._parameters(side, tuple(target(*xs))))
        from symgeo.solvers.legendre import solve_coordinates  # Solvers load on first use.

        self.formulas.need("raise_index")
        return solve_coordinates(self.formulas, side, signature, target, start)

    def _covector(self, side: str, p: Point, change: Point) -> Point:
        """The covector, at p, of the tangent along which θ or η moves by `change`."""
        spread = [
            ops.spread(c, b.shape)
            for c, b in zip(change, self.formulas.coordinates(side).blocks, strict=True)
        ]
        return pullback(self.formulas.blocks(OTHER[side], p), spread, p)

    def _mixed(self, side: str, p: Point, q: Point, weight: Node) -> Point:
        """weight · p + (1 − weight) · q, in θ or in η."""
        ends = zip(self.formulas.blocks(side, p), self.formulas.blocks(side, q), strict=True)
        return tuple(weight * a + (1 - weight) * b for a, b in ends)
