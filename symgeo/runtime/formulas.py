"""A generated module, bound to its constants: the formulas that every method is composed from."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from symgeo.errors import Unsupported, not_dually_flat
from symgeo.graph import ops
from symgeo.graph.bounds import expanded
from symgeo.graph.node import TRUE, Dim, Node, Shape, all_of, as_node, depends, variable
from symgeo.graph.ops import IMPOSSIBLE
from symgeo.runtime.pointwise import Result, Signature
from symgeo.runtime.space import Block, Constraint, Point, Space

# What a family with one scalar variable gets by quadrature, unless its module has a closed form:
# `mixture_gap` is the skew Jensen–Shannon divergence, `affinity_gap` is −log c and `shortfall`
# is 1 − c, with c = ∫ p^α q^(1−α).
_INTEGRALS = (
    "entropy",
    "kl",
    "jeffreys",
    "mixture_gap",
    "affinity_gap",
    "shortfall",
    "tail_exponents",
)


class Formulas:
    """Each method takes and gives nodes; a point or a tangent has one for each parameter.

    Tangents of a probability vector sum to 0, and those of logits are taken modulo (1, …, 1);
    `raise_index` and `connection` give such tangents with sum 0.
    """

    def __init__(self, module: ModuleType, constants: Mapping[str, float]) -> None:
        self.module, self.name = module, module.NAME
        self.kind: str = module.KIND  # "exponential", "mixture", "bregman", "density" or "metric"
        self.constants = {
            variable(f"constant.{i}"): float(constants[name])
            for i, name in enumerate(module.CONSTANTS)
        }
        blocks = tuple(Block(**fields) for fields in module.PARAMETERS)
        self.space = Space(self.name, blocks, self._constraints)
        # The space of θ, for the side "natural", or of η, for "expectation"
        self.coordinates = functools.cache(self._coordinates)
        self.tangents = replace(
            self.space.free(f"the tangents of {self.name}"), domain=self._balance
        )

    @classmethod
    def over(cls, module: ModuleType, constants: Sequence[Node]) -> Formulas:
        """The module's formulas in these nodes for constants, to compose others from."""
        formulas = cls(module, dict.fromkeys(module.CONSTANTS, 0.0))
        formulas.constants = dict.fromkeys(constants, 0.0)
        return formulas

    @property
    def observed(self) -> list[dict[str, Any]]:
        """The name, the shape and whether it counts, for each block of an observation."""
        self.need("log_density")
        return self.module.OBSERVATION

    @functools.cached_property
    def observations(self) -> Space:
        """Where the density lives."""
        blocks = tuple(Block(b["name"], b.get("shape", ()), closed=True) for b in self.observed)
        return Space(
            f"the support of {self.name}", blocks,
            lambda x: [Constraint(*entry) for entry in self.call("observations", x)],
        )  # fmt: skip

    def possible(self, log_density: Node) -> Node:
        """Whether a density that is declared 0 in places is not 0 here."""
        return log_density > IMPOSSIBLE / 2 if depends(log_density, [IMPOSSIBLE]) else TRUE

    def _coordinates(self, side: str) -> Space:
        self.need(side)
        name = f"the {side} coordinates of {self.name}"
        return Space(name, tuple(Block(**fields) for fields in getattr(self.module, side.upper())))

    def signature(self, name: str, result: Space | Shape = (), **arguments: Space) -> Signature:
        return Signature(f"{self.name}.{name}", arguments, result, self.constants)

    def has(self, formula: str) -> bool:
        if formula in _INTEGRALS and hasattr(self.module, "support"):
            return True
        return hasattr(self.module, formula)

    def need(self, formula: str) -> None:
        if self.has(formula):
            return
        if formula in ("log_density", "entropy") and not self.has("log_density"):
            raise Unsupported(
                f"{self.name} has no density: declare it by `from_density`, or give `variable` "
                "with `statistic` or `components`"
            )
        if formula in _INTEGRALS and self.has("log_density"):
            raise Unsupported(
                f"{self.name} has no closed form for this, and only a density of one scalar "
                "variable is integrated numerically"
            )
        if self.kind == "density" and not formula.endswith(("model", "index", "connection")):
            raise not_dually_flat(self.name, self.kind)
        if self.kind == "metric" and not formula.endswith("model"):
            raise not_dually_flat(self.name, self.kind)
        if formula in ("raise_index", "connection"):
            raise Unsupported(
                f"the metric of {self.name} has no inverse that holds at any size: "
                "declare the family with scalar parameters"
            )
        raise Unsupported(f"{self.name} has no closed form for {formula}")

    def call(self, formula: str, *arguments: Point | Node | float) -> Any:
        self.need(formula)
        flat = [x for arg in arguments for x in (arg if isinstance(arg, Sequence) else [arg])]
        if not hasattr(self.module, formula):
            from symgeo.integrals.derived import by_quadrature  # It loads on first use.

            return by_quadrature(self, formula, [*map(as_node, flat)])
        return getattr(self.module, formula)(*map(as_node, flat), *self.constants)

    def scalar(self, formula: str, *arguments: Point | Node | float) -> Node:
        return as_node(self.call(formula, *arguments))

    def blocks(self, formula: str, *arguments: Point | Node | float) -> Point:
        return tuple(map(as_node, self.call(formula, *arguments)))

    def value(self, node: Node, *, sizes: Mapping[Dim, int]) -> float:
        """A formula in the constants and the sizes alone."""
        if node.op == "number":
            return float(node.data)
        from symgeo.graph import exact  # mpmath is slow to import.

        return float(exact.evaluate(expanded([node]), self.constants, sizes, 128)[0])

    def _tangent(self, formula: str, *arguments: Point | Node | float) -> Point:
        pairs = zip(self.blocks(formula, *arguments), self.space.blocks, strict=True)
        return tuple(ops.spread(x, block.shape) for x, block in pairs)

    def _constraints(self, p: Point) -> list[Constraint]:
        return [Constraint(*entry) for entry in self.call("domain", p)]

    def _balance(self, v: Point) -> list[Constraint]:
        return [
            Constraint(
                f"its {block.name} must sum to 0, to keep a sum of 1",
                abs(ops.total(x)) <= 1e-5 * ops.total(abs(x)) + 1e-14,
                ops.total(x),
            )
            for block, x in zip(self.space.blocks, v, strict=True)
            if block.simplex
        ]

    def inside(self, p: Point) -> Node:
        return all_of(constraint.holds for constraint in self._constraints(p))

    def inner(self, p: Point, u: Point, v: Point) -> Node:
        """g(u, v)."""
        return self.scalar("inner", p, u, v)

    def lower_index(self, p: Point, v: Point) -> Point:
        """The covector g v."""
        return self._tangent("lower_index", p, v)

    def raise_index(self, p: Point, w: Point) -> Point:
        """The vector g⁻¹ w."""
        return self._tangent("raise_index", p, w)

    def connection(self, p: Point, u: Point, v: Point, alpha: Node | float = 0) -> Point:
        """The vector Γ⁽ᵅ⁾(u, v): a geodesic's acceleration is −Γ(v, v)."""
        return self._tangent("connection", p, u, v, alpha)

    def to_chart(self, p: Point) -> Point:
        """Coordinates free of the domain's simple bounds: logarithms, logits, or p itself.

        A probability vector goes to log p, and comes back by softmax. Matrices stay as they are.
        """
        return self._tangent("to_chart", p)

    def from_chart(self, x: Point) -> Point:
        return self._tangent("from_chart", x)

    def inverse(self, formula: str, coordinates: Point) -> Result:
        """The point that `from_natural`, `from_expectation` or `from_model` gives, and when."""
        values, requires = self.call(formula, coordinates)
        return Result(tuple(map(as_node, values)), requires)

    def interior(self) -> Point:
        """Some point well inside the domain, for a solver to start from."""
        return self._tangent("interior")
