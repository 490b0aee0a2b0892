"""Duo divergences: Bregman and Jensen forms with one potential for each point."""

import functools
from collections.abc import Callable
from typing import Any

from symgeo.errors import DeclarationError, DomainError, Unsupported
from symgeo.graph import ops
from symgeo.graph.divergences import OTHER, POTENTIAL
from symgeo.graph.node import Node, as_node, variable
from symgeo.manifold.manifold import Manifold
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method
from symgeo.runtime.space import Point, number, real_array


class _Pair:
    """Two families on the same `side` coordinates, whose potentials have upper ≥ lower."""

    def __init__(self, name: str, upper: Manifold, lower: Manifold, side: str) -> None:
        self.name, self.side, self.upper = name, side, upper.formulas
        # A copy, so that the constants of the two have different variables.
        self.lower = Formulas(lower.formulas.module, lower.constants)
        self.lower.constants = {
            variable(f"constant.lower.{i}"): x for i, x in enumerate(lower.constants.values())
        }
        shapes = [[b.shape for b in f.coordinates(side).blocks] for f in (self.upper, self.lower)]
        if shapes[0] != shapes[1]:
            raise DeclarationError(
                f"{upper.name} and {lower.name} must have the same {side} coordinates, "
                f"but their blocks have the shapes {shapes[0]} and {shapes[1]}"
            )

    def method(
        self, name: str, build: Callable[..., Any], cause: str, **arguments: Any
    ) -> Pointwise:
        constants = self.upper.constants | self.lower.constants
        signature = Signature(f"{self.name}.{name}", arguments, (), constants)
        return formula_method(signature.failing(DomainError, cause), build)

    def _potential(self, f: Formulas, p: Point) -> Node:
        return f.scalar(POTENTIAL[self.side], p)

    def bregman(self, high: Point, low: Point) -> Node:
        """upper(x) − lower(y) − ⟨x − y, ∇lower(y)⟩."""
        ends = zip(
            self.upper.blocks(self.side, high), self.lower.blocks(self.side, low), strict=True
        )
        slope = ops.pair([x - y for x, y in ends], self.lower.blocks(OTHER[self.side], low))
        return self._potential(self.upper, high) - self._potential(self.lower, low) - slope

    def jensen(self, high: Point, low: Point, weight: Node) -> Result:
        """w upper(x) + (1 − w) lower(y) − lower(w x + (1 − w) y)."""
        ends = zip(
            self.upper.blocks(self.side, high), self.lower.blocks(self.side, low), strict=True
        )
        mixed = tuple(weight * x + (1 - weight) * y for x, y in ends)
        value = weight * self._potential(self.upper, high)
        value += (1 - weight) * self._potential(self.lower, low)
        value -= self.lower.scalar(f"{self.side}_potential", mixed)
        closed = self.lower.has(f"from_{self.side}")
        return Result(
            [value], self.lower.inverse(f"from_{self.side}", mixed).requires if closed else ()
        )


def _weight(alpha: Any) -> Any:
    alpha = real_array(alpha, "alpha")
    if ((alpha < 0) | (alpha > 1)).any():
        raise DomainError("alpha must lie in [0, 1] for a duo divergence")
    return alpha


class Nested:
    """Divergences from a point p of the inner family to a point q of the outer one."""

    def __init__(self, inner: Manifold, outer: Manifold) -> None:
        from symgeo.symbolic.nesting import carrier_gap  # It compares the declarations in SymPy.

        self.inner, self.outer = inner, outer
        self._gap = as_node(carrier_gap(inner, outer))
        self._pair = _Pair(f"nested({inner.name}, {outer.name})", outer, inner, "natural")
        self._spaces = {"p": self._pair.lower.space, "q": self._pair.upper.space}

    @functools.cached_property
    def _kl(self) -> Pointwise:
        return self._pair.method(
            "kl", lambda p, q: self._pair.bregman(q, p) + self._gap, "", **self._spaces
        )

    @functools.cached_property
    def _bhattacharyya(self) -> Pointwise:
        def build(p: Point, q: Point, alpha: Point) -> Result:
            (value,), requires = self._pair.jensen(q, p, 1 - alpha[0])
            return Result([value + (1 - alpha[0]) * self._gap], requires)

        cause = f"no parameters of {self.inner.name} represent α θ(p) + (1 − α) θ(q)"
        return self._pair.method(
            "bhattacharyya", build, cause, **self._spaces, alpha=number("alpha")
        )

    def kl(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """KL(p : q) = F₂(θq) − F₁(θp) − ⟨θq − θp, ∇F₁(θp)⟩, the duo Bregman divergence."""
        return self._kl(p, q, errors=errors)

    def bhattacharyya(self, p: Any, q: Any, alpha: Any = 0.5, *, errors: str = "raise") -> Any:
        """−log ∫ p^α q^(1−α) = α F₁(θp) + (1 − α) F₂(θq) − F₁(α θp + (1 − α) θq)."""
        return self._bhattacharyya(p, q, _weight(alpha), errors=errors)

    def __reduce__(self) -> tuple[Any, ...]:
        return Nested, (self.inner, self.outer)


class Duo:
    """Divergences between a point p of the upper generator and a point q of the lower one."""

    def __init__(self, upper: Manifold, lower: Manifold) -> None:
        self.upper, self.lower = upper, lower
        if upper._side != lower._side:
            raise Unsupported(
                f"{upper.name} and {lower.name} must both be declared by a cumulant, or neither"
            )
        self._pair = _Pair(f"duo({upper.name}, {lower.name})", upper, lower, upper._side)
        self._spaces = {"p": self._pair.upper.space, "q": self._pair.lower.space}
        self._cause = (
            f"the potential of {upper.name} must be at least that of {lower.name}, "
            "and here it is less, or the second is not defined"
        )

    def _ordered(self, p: Point) -> list[Node]:
        """F₂ ≤ F₁ at p, which is what makes both forms non-negative."""
        pair, side = self._pair, self._pair.side
        if not pair.lower.has(f"{side}_potential"):
            return []
        below = pair.lower.scalar(f"{side}_potential", pair.upper.blocks(side, p))
        return [below <= pair.upper.scalar(POTENTIAL[side], p)]

    @functools.cached_property
    def _bregman(self) -> Pointwise:
        def build(p: Point, q: Point) -> Result:
            value = self._pair.bregman(p, q)
            return Result([value], self._ordered(p) or [value >= 0])

        return self._pair.method("bregman", build, self._cause, **self._spaces)

    @functools.cached_property
    def _jensen(self) -> Pointwise:
        def build(p: Point, q: Point, alpha: Point) -> Result:
            values, requires = self._pair.jensen(p, q, *alpha)
            return Result(values, [*requires, *self._ordered(p)])

        return self._pair.method(
            "jensen", build, self._cause, **self._spaces, alpha=number("alpha")
        )

    def bregman(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """F₁(p) − F₂(q) − ⟨p − q, ∇F₂(q)⟩."""
        return self._bregman(p, q, errors=errors)

    def jensen(self, p: Any, q: Any, alpha: Any = 0.5, *, errors: str = "raise") -> Any:
        """α F₁(p) + (1 − α) F₂(q) − F₂(α p + (1 − α) q)."""
        return self._jensen(p, q, _weight(alpha), errors=errors)

    def __reduce__(self) -> tuple[Any, ...]:
        return Duo, (self.upper, self.lower)


def nested(inner: Manifold, outer: Manifold) -> Nested:
    """Compare two exponential families with the same statistic, the first on the smaller support.

    >>> import symgeo as sg
    >>> pair = sg.nested(sg.load("pareto", minimum=2.0), sg.load("pareto", minimum=1.0))
    >>> print(f"{pair.kl(1.0, 1.0):.6f}")
    0.693147
    """
    return Nested(inner, outer)


def duo(upper: Manifold, lower: Manifold) -> Duo:
    """The duo Bregman and Jensen divergences of two declared potentials F₁ ≥ F₂.

    >>> import symgeo as sg
    >>> pair = sg.duo(sg.load("squared_euclidean"), sg.load("generalized_kl"))
    >>> float(pair.bregman([1.0], [1.0]))
    1.5
    """
    return Duo(upper, lower)
