"""Natural and expectation coordinates, and the two potentials."""

from collections.abc import Callable
from typing import Any

from symgeo.graph import ops
from symgeo.graph.divergences import OTHER, POTENTIAL
from symgeo.graph.node import Node
from symgeo.manifold.base import Base, per_instance
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.space import Point

_ARGUMENT = {"natural": "theta", "expectation": "eta"}


class Coordinates(Base):
    def _coordinates(self, side: str, p: Point) -> Point:
        """θ or η as users see them: logits have mean 0."""
        pairs = zip(
            self.formulas.coordinates(side).blocks, self.formulas.blocks(side, p), strict=True
        )
        return tuple(ops.centred(x, block.shape[0]) if block.centred else x for block, x in pairs)

    @per_instance
    def _to(self, side: str) -> Pointwise:
        signature = self._signature(f"to_{side}", self.formulas.coordinates(side), "p")
        return formula_method(signature, lambda p: self._coordinates(side, p))

    @per_instance
    def _from(self, side: str) -> Pointwise:
        signature = self._signature(f"from_{side}", self.formulas.space, _ARGUMENT[side])
        return self._locate(side, signature, lambda target: target)

    @per_instance
    def _potential(self, side: str) -> Pointwise:
        f, name, argument = self.formulas, POTENTIAL[side], _ARGUMENT[side]
        if f.has(f"{side}_potential"):

            def closed(target: Point) -> Result:
                return Result(
                    [f.scalar(f"{side}_potential", target)], self._parameters(side, target).requires
                )

            return formula_method(self._signature(name, (), argument), closed)

        def conjugate(target: Point, p: Point) -> Node:
            """Stationary in p, so the solver's error counts only squared."""
            return ops.pair(target, f.blocks(OTHER[side], p)) - f.scalar(POTENTIAL[OTHER[side]], p)

        return formula_method(self._signature(name, (), argument, "p"), conjugate)

    @per_instance
    def _value(self, side: str) -> Callable[..., Any]:
        potential = self._potential(side)
        if self.formulas.has(f"{side}_potential"):
            return potential  # type: ignore[no-any-return]
        return lambda x, errors: potential(x, self._from(side)(x, errors=errors), errors=errors)

    @per_instance
    def _gradient(self, side: str) -> Callable[..., Any]:
        if not self.formulas.has(f"from_{side}"):
            back, onward = self._from(side), self._to(OTHER[side])
            return lambda x, errors: onward(back(x, errors=errors), errors=errors)

        def build(target: Point) -> Result:
            point, requires = self._parameters(side, target)
            return Result(self._coordinates(OTHER[side], tuple(point)), requires)

        result = self.formulas.coordinates(OTHER[side])
        return formula_method(
            self._signature(f"grad_{POTENTIAL[side]}", result, _ARGUMENT[side]), build
        )

    def to_natural(self, p: Any, *, errors: str = "raise") -> Any:
        """θ(p), shaped like a point.

        >>> import symgeo as sg
        >>> sg.load("gamma").to_natural([2.0, 3.0])
        array([ 1., -3.])
        """
        return self._to("natural")(p, errors=errors)

    def to_expectation(self, p: Any, *, errors: str = "raise") -> Any:
        """η(p) = ∇F(θ), the mean of the statistic, shaped like a point."""
        return self._to("expectation")(p, errors=errors)

    def from_natural(self, theta: Any, *, errors: str = "raise") -> Any:
        """The point with these natural coordinates; a `DomainError` if there is none."""
        return self._from("natural")(theta, errors=errors)

    def from_expectation(self, eta: Any, *, errors: str = "raise") -> Any:
        """The point with these expectation coordinates, by Newton's method if need be.

        >>> import symgeo as sg
        >>> sg.load("normal").from_expectation([1.0, 5.0])
        array([1., 2.])
        """
        return self._from("expectation")(eta, errors=errors)

    def cumulant(self, theta: Any, *, errors: str = "raise") -> Any:
        """F(θ): a number for each θ."""
        return self._value("natural")(theta, errors=errors)

    def negentropy(self, eta: Any, *, errors: str = "raise") -> Any:
        """F*(η) = ⟨θ, η⟩ − F(θ): a number for each η."""
        return self._value("expectation")(eta, errors=errors)

    def grad_cumulant(self, theta: Any, *, errors: str = "raise") -> Any:
        """∇F(θ), which is η."""
        return self._gradient("natural")(theta, errors=errors)

    def grad_negentropy(self, eta: Any, *, errors: str = "raise") -> Any:
        """∇F*(η), which is θ."""
        return self._gradient("expectation")(eta, errors=errors)
