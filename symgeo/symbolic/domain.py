"""The domain: its constraints, a chart that is free of its simple bounds, and points inside it."""

import functools
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified
from symgeo.errors import DeclarationError
from symgeo.graph import exact, ops
from symgeo.graph.bounds import expanded
from symgeo.graph.calculus import derivative
from symgeo.graph.node import (
    ONE,
    STRUCTURAL,
    TRUE,
    ZERO,
    Dim,
    Node,
    all_of,
    as_node,
    dependents,
    depends,
    like,
    substitute,
    walk,
)
from symgeo.runtime.space import Constraint, Point
from symgeo.symbolic.read import Reader

Sample = dict[Node, Any]
SAMPLE_SIZE = 3  # Of every vector and matrix whose size is a symbol
_SWITCHES = ("where", "abs", "max", "min")
_ASSUMPTIONS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<="}


def assumed(symbol: Any) -> list[Any]:
    """A symbol's own assumptions as relations, which SymPy must not evaluate."""
    subject = symbol[sp.Symbol("i", integer=True)] if isinstance(symbol, sp.IndexedBase) else symbol
    signs = [op for name, op in _ASSUMPTIONS.items() if getattr(subject, f"is_{name}", None)]
    if isinstance(symbol, sp.MatrixSymbol):
        return []
    return [sp.Rel(subject, 0, op, evaluate=False) for op in signs[:1]]


def read_constraint(relation: Any, read: Reader) -> Constraint:
    if isinstance(relation, sp.AppliedPredicate):
        name, (subject,) = str(relation.function.name), relation.arguments
        if name in ("positive_definite", "negative_definite"):
            matrix = ops.symmetrize(read(subject if name[0] == "p" else -subject))
            return Constraint(f"{subject} must be {name.replace('_', ' ')}", ops.pivots(matrix) > 0)
        if name == "symmetric":
            return Constraint("", TRUE)
        if name in _ASSUMPTIONS:
            relation = sp.Rel(subject, 0, _ASSUMPTIONS[name], evaluate=False)
    if isinstance(relation, sp.Eq):
        raise read.fail(
            f"has the equation {relation}. The only one allowed says that a vector parameter sums "
            "to 1; otherwise, eliminate a parameter"
        )
    if not isinstance(relation, sp.logic.boolalg.Boolean) or relation.is_Symbol:
        raise read.fail(f"holds {relation}, which is not a relation")
    if not relation.is_Relational:
        return Constraint(f"{relation} must hold", read(relation))
    left, right, op = relation.lhs, relation.rhs, relation.rel_op
    if left.is_number:
        left, right, op = right, left, relation.reversed.rel_op if op == "!=" else _FLIPPED[op]
    subject = left.base if isinstance(left, sp.Indexed) else left
    return Constraint(f"{subject} must be {op} {right}", read(relation), read(left))


_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


@dataclass(frozen=True)
class Domain:
    """`variables` are the constants and then the parameters; `simplices` sum to 1."""

    name: str
    variables: Point
    constraints: tuple[Constraint, ...]
    simplices: Point = ()
    integers: Point = ()

    @functools.cached_property
    def facts(self) -> Facts:
        return Facts(tuple(constraint.holds for constraint in self.constraints), self.simplices)

    @functools.cached_property
    def bounds(self) -> dict[Node, tuple[Node | None, Node | None]]:
        """Each variable's bounds in terms of those before it, by Fourier–Motzkin elimination."""
        gaps = [
            x.args[1] - x.args[0] for x in self.facts.inequalities if x.op in ("less", "at_most")
        ]
        found = {}
        for x in reversed(self.variables):
            sides: tuple[list[Node], list[Node]] = ([], [])
            for gap in gaps:
                moving = dependents([gap], [x])
                if gap not in moving or gap.shape != x.shape or len(x.shape) == 2:
                    continue
                if not any(node.op in STRUCTURAL for node in moving):
                    slope = simplified(derivative([gap], {x: ONE})[0], Facts())
                    if slope.op == "number" and slope is not ZERO:
                        edge = simplified(-substitute([gap], {x: ZERO})[0] / slope, Facts())
                        sides[slope.data < 0].append(edge)
            gaps = [gap for gap in gaps if not depends(gap, [x])]
            gaps += [high - low for low in sides[0] for high in sides[1]]
            found[x] = (_tightest(sides[0], 1), _tightest(sides[1], -1))
        return found

    def to_chart(self, x: Node) -> Node:
        match (None, None) if x in self.simplices else self.bounds[x]:
            case None, None:
                return ops.log(x) if x in self.simplices else x
            case low, None:
                return ops.log(x - low)
            case None, high:
                return ops.log(high - x)
            case low, high:
                return ops.log_ratio(x - low, high - x)
        raise AssertionError

    def from_chart(self, chart: dict[Node, Node]) -> Point:
        """The keys of `chart`, in order, as formulas in their chart coordinates."""
        values: dict[Node, Node] = {}
        for x, y in chart.items():
            low, high = (b if b is None else substitute([b], values)[0] for b in self.bounds[x])
            if x in self.simplices:
                values[x] = ops.exp(y - substitute([ops.log_total_exp(x)], {x: y})[0])
            elif low is not None and high is not None:
                values[x] = low * ops.sigmoid(-y) + high * ops.sigmoid(y)
            elif low is not None or high is not None:
                values[x] = low + ops.exp(y) if low is not None else high - ops.exp(y)  # type: ignore[operator]
            else:
                values[x] = y
        return tuple(values.values())

    @functools.cached_property
    def sizes(self) -> dict[Dim, int]:
        dims = (dim for x in self.variables for dim in x.shape)
        return {dim: SAMPLE_SIZE if isinstance(dim, str) else dim for dim in dims}

    def evaluate(self, roots: Sequence[Node], sample: Sample, bits: int = 256) -> list[Any]:
        """Variables that the sample lacks, such as tangents, get repeatable random values."""
        roots = expanded(roots)
        extra = [x for x in walk(roots) if x.op == "variable" and x not in sample]
        drawn = {x: self._draw(x, random.Random(x.data[0]), 1) for x in extra}
        return exact.evaluate(roots, sample | drawn, self.sizes, bits)

    def _draw(self, x: Node, source: random.Random, scale: float) -> Any:
        """Few bits, so that sums are exact; vectors sum to 0, as some tangents must."""
        shape = [self.sizes[dim] for dim in x.shape]
        count = math.prod(shape)
        values = np.array([source.randrange(-(2**20), 2**20) for _ in range(count)]) * 2.0**-19
        if len(shape) == 1 and x.data[0].startswith(("u_", "v_")) and self.simplices:
            values[-1] -= values.sum()
        values = scale * values.reshape(shape)
        return (values + values.T) / 2

    def _candidates(self) -> Iterator[Sample]:
        """Chart points near the origin; then a walk downhill, for a domain that they miss."""
        source, chart = random.Random(0), like("chart", self.variables)
        formulas = self.from_chart(dict(zip(self.variables, chart, strict=True)))
        gaps = [
            x.args[0] - x.args[1] for x in self.facts.inequalities if x.op in ("less", "at_most")
        ]
        centre, least = dict.fromkeys(chart, 0.0), np.inf
        for attempt in range(1500):
            scale = 1.0 if attempt < 40 else 2.0 ** source.randint(-12, 10)
            draw = {y: centre[y] * (attempt % 2) + self._draw(y, source, scale) for y in chart}
            values = self.evaluate(formulas, draw, 64)
            sample = dict(
                zip(
                    self.variables,
                    map(self._tidy, self.variables, values, strict=True),
                    strict=True,
                )
            )
            for x in self.variables:
                if len(x.shape) == 2:
                    unit = np.eye(len(sample[x]))  # Definite, of either sign, large or small
                    sample[x] = (1, 1, 2.0**-6, -1)[attempt % 4] * (sample[x] @ sample[x] + unit)
            yield sample
            excess = [float(x) for gap in self.evaluate(gaps, sample, 64) for x in np.ravel(gap)]
            miss = float(np.maximum(excess, 0).sum())
            if attempt >= 40 and miss <= least:
                centre, least = draw, miss

    def _tidy(self, x: Node, value: Any) -> Any:
        value = np.array(value, dtype=float)
        if x in self.simplices:
            value = np.round(value * 2**30) / 2**30
            value[-1] += 1 - value.sum()
        return np.ceil(value) + 1 if x in self.integers else value[()]

    @functools.cached_property
    def samples(self) -> list[Sample]:
        inside, found = all_of(self.facts.inequalities), []
        for sample in self._candidates():
            finite = all(np.isfinite(value).all() for value in sample.values())
            if finite and self.evaluate([inside], sample, 64)[0]:
                found.append(sample)
                if len(found) == 8:
                    break
        if len(found) < 2:
            texts = "; ".join(constraint.text for constraint in self.constraints)
            raise DeclarationError(f'no point was found in the domain of "{self.name}": {texts}')
        return found

    def interior(self, parameters: Point, formula: Node) -> Point:
        """A point inside the domain at which `formula` has a value, for any size and constants."""

        def place(x: Node, level: float) -> Node:
            if len(x.shape) == 2:
                sign = 1 if self.samples[0][x][0, 0] > 0 else -1
                return ops.identity(x.shape[0]) * (sign * 4.0 ** math.floor(level))
            if x.shape and level < 0:  # Small enough for a bound on its sum
                return level - ops.log(ops.size(x.shape[0]))
            return as_node(level)

        inside = all_of(self.facts.inequalities)
        for level in (0, -1, 0.5, -3, 3):
            point = self.from_chart({x: place(x, level) for x in parameters})
            values = {x: ops.spread(y, x.shape) for x, y in zip(parameters, point, strict=True)}
            test = substitute([inside & (abs(formula) > 0) & (abs(formula) < 2**1000)], values)
            if all(self.evaluate(test, sample)[0] for sample in self.samples[:3]):
                return point
        pairs = zip(parameters, point, strict=True)
        return tuple(y if x.shape else as_node(float(self.samples[0][x])) for x, y in pairs)

    def is_zero(self, node: Node) -> bool:
        """Whether a formula vanishes everywhere. Samples show that only if it is analytic."""
        return not has_branches(node) and self.is_zero_at_samples(node)

    def is_zero_at_samples(self, node: Node) -> bool:
        if node.op == "number":
            return node is ZERO
        values = (x for s in self.samples for x in np.ravel(self.evaluate([node], s)[0]))
        return all(abs(x) < 1e-55 for x in values)


def has_branches(node: Node) -> bool:
    """Whether a formula may change its form at a place that no sample has reached."""
    nodes = walk([node])
    moving = dependents([node], [x for x in nodes if x.op == "variable"])
    switches = (x.args[0] if x.op == "where" else x for x in nodes if x.op in _SWITCHES)
    return not moving.isdisjoint(switches)


def _tightest(edges: list[Node], sign: int) -> Node | None:
    """Among numbers the tightest; a bound that moves is preferred, since it may be tighter."""
    return max(edges, key=lambda x: sign * x.data if x.op == "number" else np.inf, default=None)
