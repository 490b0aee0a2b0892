"""Derive a family's geometry from its declaration, as contractions that hold at any size."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from symgeo.algebra.linear import Singular, solve_linear
from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified, simplify
from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.calculus import along, gradient, pullback
from symgeo.graph.divergences import OTHER
from symgeo.graph.node import (
    ONE,
    TRUE,
    ZERO,
    Node,
    add_all,
    depends,
    like,
    substitute,
    variable,
)
from symgeo.models import Isometry
from symgeo.runtime.space import Block, Point
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.domain import Domain, assumed, read_constraint
from symgeo.symbolic.names import identifiers
from symgeo.symbolic.read import Reader, shape_of


class Geometry:
    """Formulas in the point `x` and the tangents `u` and `v`, each derived when first asked for."""

    def __init__(self, declaration: Declaration) -> None:
        self.declaration, self.name = declaration, declaration.name
        symbols = [*declaration.parameters, *declaration.constants]
        names = identifiers(str(symbol) for symbol in symbols)
        nodes = [variable(name, shape_of(x)) for name, x in zip(names, symbols, strict=True)]
        self.symbols = dict(zip(symbols, nodes, strict=True))
        count = len(declaration.parameters)
        self.x, self.constants = tuple(nodes[:count]), tuple(nodes[count:])
        self.u, self.v, self.w = map(self.named, "uvw")
        self.weight = variable("weight")  # α, of a connection or of a divergence
        self.side = declaration.side or (
            "natural" if declaration.kind == "exponential" else "expectation"
        )
        self.dual = declaration.kind not in ("metric", "density")
        self.has_cubic = declaration.kind != "metric"
        self.is_scalar = not any(x.shape for x in self.x)
        self.domain = self._read_domain()
        self.facts = self.domain.facts
        # Derivatives see the formulas off the simplex too, so they may not assume its sum.
        self.ambient = replace(self.facts, unit_sums=())
        self.periods = {self.symbols[x]: self.read(p, "a period") for x, p in declaration.periodic}
        self._read_formulas()

    def known_isometry(self) -> Isometry | None:
        """An isometry, in nodes, that follows from the way the family is built."""
        return None

    def named(self, prefix: str) -> Point:
        return tuple(variable(f"{prefix}_{x.data[0]}", x.shape) for x in self.x)

    def at(self, roots: Sequence[Node], point: Sequence[Node]) -> Point:
        return substitute(roots, dict(zip(self.x, point, strict=True)))

    def facts_at(self, point: Point) -> Facts:
        return Facts(self.at(self.facts.inequalities, point), self.at(self.facts.unit_sums, point))

    def reader(self, place: str) -> Reader:
        return Reader(self.symbols, f'{place} of "{self.name}"')

    def read(self, formula: Any, place: str) -> Node:
        """A formula of the declaration, where a whole vector may stand for its entries."""
        return self.symbols[formula] if formula in self.symbols else self.reader(place)(formula)

    def _read_domain(self) -> Domain:
        read, constraints, simplices = self.reader("the domain"), [], []
        own = [relation for symbol in self.symbols for relation in assumed(symbol)]
        for relation in (*own, *self.declaration.domain):
            if isinstance(relation, sp.Eq):
                gap = simplified(read(relation.lhs - relation.rhs), Facts())
                sums = [x for x in self.x if len(x.shape) == 1]
                found = [x for x in sums if gap in (ops.total(x) - 1, 1 - ops.total(x))]
                if found:
                    simplices += found
                    continue
            for part in relation.args if isinstance(relation, sp.And) else [relation]:
                constraints.append(read_constraint(part, read))
        kept = {c.holds: c for c in reversed(constraints) if c.holds is not TRUE}
        integers = [self.symbols[c] for c in self.declaration.constants if c.is_integer]
        variables = (*self.constants, *self.x)
        return Domain(
            self.name, variables, (*reversed(kept.values()),), (*simplices,), (*integers,)
        )

    def _read_formulas(self) -> None:
        declared = self.declaration
        read = Reader(self.symbols, declared.potential_name)
        if not self.dual:
            self.entries = [[read(entry) for entry in row] for row in declared.potential.tolist()]
            return
        self.declared = simplified(read(declared.potential), self.ambient)
        if self.declared.shape:
            raise read.fail("must be a scalar: put its entries under a Sum or a Trace")
        given = [self.read(c, f"the {self.side} coordinates") for c in declared.coordinates]
        if sorted(repr(c.shape) for c in given) != sorted(repr(x.shape) for x in self.x):
            raise DeclarationError(
                f'"{self.name}" needs one {self.side} coordinate of the same shape for each '
                "parameter: with more of them than parameters it is curved, not dually flat"
            )
        self.affine = simplify([ops.symmetrize(c) for c in given], self.ambient)

    def solve(
        self, equations: Sequence[Node], unknowns: Sequence[Node], facts: Facts
    ) -> Point | None:
        return solve_linear(equations, unknowns, facts, self.domain.is_zero)

    @functools.cached_property
    def coordinates(self) -> dict[str, Point]:
        """θ and η. The other side solves Jᵀ y = ∂φ/∂λ, with J the declared side's Jacobian."""
        unknowns = like("dual", self.affine)
        pairs = zip(
            pullback(self.affine, unknowns, self.x), gradient(self.declared, self.x), strict=True
        )
        try:
            dual = self.solve([left - right for left, right in pairs], unknowns, self.ambient)
        except Singular:
            raise DeclarationError(
                f'the {self.side} coordinates of "{self.name}" do not determine its parameters'
            ) from None
        if dual is None:
            raise DeclarationError(
                f'the Jacobian of the {self.side} coordinates of "{self.name}" has no structure '
                f"that can be solved at any size: declare the family in those coordinates"
            )
        dual = tuple(
            ops.spread(y, c.shape)
            for y, c in zip(simplify(dual, self.facts), self.affine, strict=True)
        )
        return {self.side: self.affine, OTHER[self.side]: dual}

    @functools.cached_property
    def potentials(self) -> dict[str, Node]:
        """F under "natural" and F* under "expectation", both in the parameters."""
        conjugate = ops.pair(*self.coordinates.values()) - self.declared
        own, other = (simplified(x, self.facts) for x in (self.declared, conjugate))
        return {self.side: own, OTHER[self.side]: other}

    def shown(self, side: str) -> tuple[Point, Node]:
        """Coordinates and their potential as users see them: a redundant θ has mean 0."""
        blocks, potential = list(self.coordinates[side]), self.potentials[side]
        for i, (x, dual) in enumerate(zip(blocks, self.coordinates[OTHER[side]], strict=True)):
            if side == "natural" and self.is_redundant(x):
                mean = ops.total(x) / ops.size(x.shape[0])
                blocks[i], potential = simplify(
                    [x - mean, potential - mean * ops.total(dual)], self.facts
                )
        return tuple(blocks), potential

    def _moved(self, side: str, *directions: Point) -> Point:
        moved = self.coordinates[side]
        for direction in directions:
            moved = simplify(along(moved, self.x, direction), self.facts)
        return moved

    @functools.cached_property
    def inner(self) -> Node:
        if self.dual:
            value = ops.pair(self._moved("natural", self.u), self._moved("expectation", self.v))
        else:
            rows = zip(self.u, self.entries, strict=True)
            value = add_all(u * ops.pair(row, self.v) for u, row in rows)
        return simplified(value, self.facts)

    @functools.cached_property
    def lowered(self) -> Point:
        """g v."""
        return simplify(gradient(self.inner, self.u), self.facts)

    @functools.cached_property
    def metric(self) -> list[Point]:
        """The rows of g, for scalar parameters."""
        units = [[ONE if x is y else ZERO for y in self.v] for x in self.v]
        rows = [substitute(self.lowered, dict(zip(self.v, unit, strict=True))) for unit in units]
        upper = {(i, j): row[j] for i, row in enumerate(rows) for j in range(i, len(rows))}
        upper = dict(zip(upper, simplify([*upper.values()], self.facts), strict=True))
        return [
            tuple(upper[min(i, j), max(i, j)] for j in range(len(rows))) for i in range(len(rows))
        ]

    @functools.cached_property
    def logits(self) -> Point:
        """The vectors along whose (1, …, 1) the cumulant is affine."""

        def redundant(x: Node) -> bool:
            ones = {
                v: ops.spread(int(y is x), y.shape) for v, y in zip(self.v, self.x, strict=True)
            }
            return all(map(self.domain.is_zero, substitute(self.lowered, ones)))

        free = [x for x in self.x if len(x.shape) == 1 and x not in self.domain.simplices]
        return tuple(x for x in free if self.side == "natural" and redundant(x))

    def is_redundant(self, formula: Node) -> bool:
        """Whether a block of θ is known only up to a shift, or one of η has a fixed sum."""
        return len(formula.shape) == 1 and depends(formula, (*self.logits, *self.domain.simplices))

    @functools.cached_property
    def raised(self) -> Point | None:
        """g⁻¹ w. Where coordinates are redundant, a multiplier keeps the sum of the result 0."""
        equations = [g - w for g, w in zip(self.lowered, self.w, strict=True)]
        unknowns = list(self.v)
        for i, x in enumerate(self.x):
            if x in (*self.logits, *self.domain.simplices):
                unknowns.append(variable(f"multiplier.{i}"))
                equations[i] -= unknowns[-1]
                equations.append(ops.total(self.v[i]))
        solution = self.solve(equations, unknowns, self.facts)
        return solution and solution[: len(self.x)]

    def raise_index(self, covector: Point) -> Point:
        assert self.raised is not None
        spread = (ops.spread(c, w.shape) for c, w in zip(covector, self.w, strict=True))
        return simplify(substitute(self.raised, dict(zip(self.w, spread, strict=True))), self.facts)

    @functools.cached_property
    def _flat_connections(self) -> dict[str, Point]:
        """Γ⁽⁺¹⁾(u, v, ·) under "natural", and Γ⁽⁻¹⁾(u, v, ·) under "expectation"."""
        return {
            side: simplify(
                pullback(self.coordinates[other], self._moved(side, self.u, self.v), self.x),
                self.facts,
            )
            for side, other in OTHER.items()
        }

    @functools.cached_property
    def cubic(self) -> Point:
        """The covector T(u, v, ·)."""
        plus, minus = self._flat_connections.values()
        return simplify([b - a for a, b in zip(plus, minus, strict=True)], self.facts)

    @functools.cached_property
    def connection(self) -> Point:
        """The vector Γ⁽ᵅ⁾(u, v), with `weight` for α."""
        if not self.dual:
            g_u = substitute(self.lowered, dict(zip(self.v, self.u, strict=True)))
            terms = (
                along(self.lowered, self.x, self.u),
                along(g_u, self.x, self.v),
                gradient(self.inner, self.x),
            )
            return self.raise_index(
                simplify([(a + b - c) / 2 for a, b, c in zip(*terms, strict=True)], self.facts)
            )
        plus, cubic = map(self.raise_index, (self._flat_connections["natural"], self.cubic))
        mixed = [a + (1 - self.weight) / 2 * b for a, b in zip(plus, cubic, strict=True)]
        return simplify(mixed, self.facts)

    @functools.cached_property
    def blocks(self) -> tuple[Block, ...]:
        periods = {self.symbols[x]: float(period) for x, period in self.declaration.periodic}
        closed = [x for x in self.facts.inequalities if x.op == "at_most"]
        return tuple(
            Block(
                str(symbol), x.shape, any(depends(c, [x]) for c in closed),
                x in self.domain.simplices, x in self.logits, periods.get(x),
            )
            for symbol, x in zip(self.declaration.parameters, self.x, strict=True)
        )  # fmt: skip

    def show(self, sample: dict[Node, Any]) -> str:
        """A sample as `a=2.0, b=0.5`."""
        shown = (
            (s, np.array(sample[x], dtype=float)) for s, x in self.symbols.items() if x in sample
        )
        return ", ".join(
            f"{s}={np.vectorize(lambda x: float(f'{x:.6g}'))(x).tolist()}" for s, x in shown
        )
