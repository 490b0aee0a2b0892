"""The partition function Z = exp F as a generator: divergences of unnormalised densities."""

import functools
from typing import Any

from symgeo.errors import Unsupported
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.manifold.base import Base
from symgeo.manifold.divergences import zero_at_ends
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.program import divergence
from symgeo.runtime.space import Point


class Partition(Base):
    """A point stands for exp(⟨θ, t(x)⟩ + k(x)), whose mass is Z(θ)."""

    def _cumulants(self, p: Point, q: Point) -> tuple[Node, Node]:
        f = self.formulas
        if f.kind != "exponential" or any(block.simplex for block in f.space.blocks):
            raise Unsupported(
                f"the points of {f.name} have no mass of their own: declare an exponential family "
                "by its cumulant, with logits in place of probabilities"
            )
        return f.scalar("cumulant", p), f.scalar("cumulant", q)

    @functools.cached_property
    def _extended_kl(self) -> Pointwise:
        def build(p: Point, q: Point) -> Node:
            at_p, at_q = self._cumulants(p, q)
            step = at_q - at_p
            near = ops.exp(at_p) * (ops.expm1(step) - step + self.formulas.scalar("kl", p, q))
            far = ops.exp(at_q) + ops.exp(at_p) * (self.formulas.scalar("kl", p, q) - step - 1)
            return divergence(ops.where(step < 1, near, far))

        return formula_method(self._signature("extended_kl", (), "p", "q"), build)

    @functools.cached_property
    def _partition_jensen(self) -> Pointwise:
        def build(p: Point, q: Point, alpha: Point) -> Result:
            f, (at_p, at_q), (w,) = self.formulas, self._cumulants(p, q), alpha
            mixed = self._mixed("natural", p, q, w)
            middle = ops.exp(f.scalar("natural_potential", mixed))
            value = w * ops.exp(at_p) + (1 - w) * ops.exp(at_q) - middle
            requires = f.inverse("from_natural", mixed).requires if f.has("from_natural") else ()
            return Result([zero_at_ends(w, divergence(value))], requires)

        return formula_method(self._signature("partition_jensen", (), "p", "q", "alpha"), build)

    def extended_kl(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """∫ (p log(p / q) − p + q) between the unnormalised densities, which is B_Z(θq : θp).

        >>> import symgeo as sg
        >>> float(sg.load("exponential").extended_kl(1.0, 2.0).round(9))
        0.5
        """
        return self._extended_kl(p, q, errors=errors)

    def partition_jensen(self, p: Any, q: Any, alpha: Any = 0.5, *, errors: str = "raise") -> Any:
        """α Z(θp) + (1 − α) Z(θq) − Z(α θp + (1 − α) θq) = ∫ (α p + (1 − α) q − p^α q^(1−α))."""
        return self._partition_jensen(p, q, alpha, errors=errors)
