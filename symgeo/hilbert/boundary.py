"""What a space supplies: where a line leaves it, as formulas or as solvers.

Let M and m be the extreme ratios of q to p. A *chord* is (log(M / m), log M) for two points. Its
limit, the *rates* of a tangent v at p, is (a + b, a): the line p + t v leaves at t = 1 / a and at
t = −1 / b. The first number of each pair is the distance or the norm. It comes whole because in a
cone its two parts may cancel.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from symgeo.geometry.precision import within
from symgeo.graph.node import Dim, Node
from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method, solver_method
from symgeo.runtime.program import OUTSIDE, separation
from symgeo.runtime.space import Block, Point, Space
from symgeo.runtime.tiers import Floats

Kind = Literal["chord", "rates"]
Finish = Callable[..., Result]  # Takes the pair of numbers, and then the method's arguments
Solve = Callable[..., tuple[Any, ...]]  # As for `Solved`
_NUMBER = Space("the real numbers", (Block("value"),))


@dataclass(frozen=True)
class ByFormulas:
    """`inside` gives inequalities that must hold exactly, beyond the check in doubles."""

    chord: Callable[[Point, Point], Result]
    rates: Callable[[Point, Point], Result]
    inside: Callable[[Point], Sequence[Node]] = lambda p: ()

    def check(self, signature: Signature) -> Pointwise:
        return formula_method(signature, lambda p: Result([0], self.inside(p)))  # type: ignore[list-item]

    def method(self, signature: Signature, kind: Kind, finish: Finish | None = None) -> Pointwise:
        """`finish` of the first two arguments' pair; without it, the pair's first number."""

        def build(*points: Point) -> Result:
            (length, part), requires = getattr(self, kind)(*points[:2])
            if finish is None:
                return Result([separation(length) if kind == "chord" else length], requires)
            values, more = finish(length, part, *points)
            return Result(values, [*requires, *more])

        return formula_method(signature, build, entrywise=False)

    def rough(self, signature: Signature, tolerance: float) -> Pointwise:
        return self.method(signature, "chord")


@dataclass(frozen=True)
class BySolvers:
    """`inside` gives the code of each point, where the graph cannot state the constraints."""

    chord: Solve
    rates: Solve
    cost: Callable[[Mapping[Dim, int]], float]  # Nanoseconds a row
    inside: Callable[..., Any] | None = None
    distance: Callable[[Signature], Pointwise] | None = None  # A quicker way to that alone

    def check(self, signature: Signature) -> Pointwise:
        if (inside := self.inside) is None:
            return formula_method(signature, lambda p: 0)
        return self._method(signature, lambda *p: (np.zeros(len(p[0])), inside(*p)))

    def method(self, signature: Signature, kind: Kind, finish: Finish | None = None) -> Pointwise:
        solve = getattr(self, kind)
        if finish is not None:
            return self._method(signature, _then(solve, signature, finish))
        if kind == "chord" and self.distance:
            return self.distance(signature)
        return self._method(signature, lambda *arrays: solve(*arrays)[::2])

    def rough(self, signature: Signature, tolerance: float) -> Pointwise:
        """The distance to a relative `tolerance`, which near the boundary is far quicker."""
        return self._method(signature, within(tolerance, lambda *x: self.chord(*x)[::2]))

    def _method(self, signature: Signature, solve: Solve) -> Pointwise:
        return solver_method(signature, lambda sizes: (solve, self.cost(sizes)))


Boundary = ByFormulas | BySolvers


def _then(solve: Solve, signature: Signature, finish: Finish) -> Solve:
    """A solver that passes the pair from `solve` through the formula `finish`."""
    assert isinstance(signature.result, Space)
    spaces = [Space(space.name, space.blocks) for space in signature.arguments.values()]
    result, given = Space("the result", signature.result.blocks), len(spaces[0].axes) * 2
    arguments = {f"x{i}": space for i, space in enumerate([_NUMBER, _NUMBER, *spaces])}
    formula = formula_method(
        replace(signature, arguments=arguments, result=result),
        lambda length, part, *points: finish(*length, *part, *points),
        entrywise=False,
    )

    def both(*arrays: Floats) -> tuple[Any, ...]:
        length, part, codes = solve(*arrays[:given])
        source = iter(arrays)
        points = [space.point([next(source) for _ in space.axes]) for space in spaces]
        length[codes != DONE] = np.nan
        found = result.arrays(formula(length, part, *points, errors="nan"), "the result")
        for x in found:
            if np.count_nonzero(finite := np.isfinite(x)) < x.size:
                codes[(codes == DONE) & ~finite.reshape(len(x), -1).all(axis=1)] = OUTSIDE
        return *found, codes

    return both
