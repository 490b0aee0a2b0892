"""The maps back to the parameters, and the divergences that the two potentials give."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symgeo.algebra.invert import invert
from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified, simplify, simplify_inequalities
from symgeo.graph import ops
from symgeo.graph.calculus import along
from symgeo.graph.node import (
    REDUCTIONS,
    ZERO,
    Node,
    add_all,
    depends,
    has_loops,
    substitute,
    variable,
    walk,
)
from symgeo.runtime.space import Point
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import has_branches


class Inverse(NamedTuple):
    """The parameters as formulas in `targets`, valid where the inequalities `requires` hold."""

    targets: Point
    values: Point
    requires: Point
    unit_sums: Point  # The targets that are probability vectors


def centred(x: Node) -> Node:
    return ops.centred(x, x.shape[0]) if x.shape else x


def find_inverse(
    geometry: Geometry, formulas: Point, prefix: str, signs: bool = False
) -> Inverse | None:
    """Invert a map of the parameters, and check the result at the samples of the domain.

    With `signs`, a target must also keep the sign that its formula is known to have.
    """
    targets = tuple(variable(f"{prefix}{i}", f.shape) for i, f in enumerate(formulas))
    domain, back = geometry.domain, dict(zip(targets, formulas, strict=True))
    # A normaliser of logits only shifts them all alike, which `settled` takes out again.
    sums = [x for x in walk(formulas) if x.op in REDUCTIONS and depends(x, geometry.logits)]
    shiftless = substitute(formulas, {x: ZERO for x in sums if x.op == "log_total_exp"})

    # Any shift of a redundant θ must lead back to the same point.
    shifted = {y: f + int(prefix == "theta" and geometry.is_redundant(f)) for y, f in back.items()}

    def settled(x: Node, value: Node) -> Node:
        if x in domain.simplices:
            return value / ops.total(value)
        return centred(value) if x in geometry.logits else value

    def is_right(x: Node, value: Node) -> bool:
        gap = settled(x, *substitute([value], shifted)) - settled(x, x)
        return domain.is_zero(
            ops.sin(ops.pi * gap / geometry.periods[x]) if x in geometry.periods else gap
        )

    found = invert(shiftless, targets, geometry.x, geometry.facts, is_right)
    if found is None:
        return None
    values, needs = found
    constant = Facts(tuple(x for x in geometry.facts.inequalities if not depends(x, geometry.x)))
    if signs:
        pairs = back.items()
        needs += tuple(
            y >= 0 for y, f in pairs if not simplify_inequalities([f >= 0], geometry.facts)
        )
    needs = simplify_inequalities(needs, constant)
    units = tuple(
        y for y, f in back.items() if geometry.is_redundant(f) and domain.is_zero(ops.total(f) - 1)
    )
    known = constant | Facts(needs, units)
    values = simplify([settled(x, y) for x, y in zip(geometry.x, values, strict=True)], known)
    inside = geometry.at([x for x in geometry.facts.inequalities if depends(x, geometry.x)], values)
    needs = simplify_inequalities([*needs, *simplify_inequalities(inside, known)], constant)
    return Inverse(targets, values, needs, units)


class Legendre:
    """For a family with a potential. Divergences are in `p`, `q` and the geometry's `weight`."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.p, self.q = geometry.named("p"), geometry.named("q")
        self.facts = geometry.facts_at(self.p) | geometry.facts_at(self.q)
        self.inverse = functools.cache(self._inverse)
        self.potential = functools.cache(self._potential)
        self.jensen = functools.cache(self._jensen)

    def _inverse(self, side: str) -> Inverse | None:
        if has_loops(self.geometry.coordinates[side]):
            return None
        prefix = "theta" if side == "natural" else "eta"
        return find_inverse(self.geometry, self.geometry.coordinates[side], prefix)

    def _potential(self, side: str) -> Node | None:
        """F(θ) or F*(η), in the targets of the inverse."""
        geometry, inverse = self.geometry, self.inverse(side)
        if inverse is None:
            return None
        value = geometry.potentials[side]
        if side == "natural" and (geometry.logits or geometry.domain.simplices):
            # The parameters forget a shift of θ, which F does not.
            value = ops.pair(inverse.targets, geometry.coordinates["expectation"])
            value -= geometry.potentials["expectation"]
        constant = [x for x in geometry.facts.inequalities if not depends(x, geometry.x)]
        return simplified(
            geometry.at([value], inverse.values)[0],
            Facts((*constant, *inverse.requires), inverse.unit_sums),
        )

    def simplified(self, value: Node) -> Node:
        """Simplify a function of p and q, in their difference wherever only that matters."""
        geometry, ends = self.geometry, list(zip(self.p, self.q, strict=True))
        first, second, *_ = geometry.domain.samples
        sample = {**first, geometry.weight: 0.375}
        for x, (p, q) in zip(geometry.x, ends, strict=True):
            sample |= {p: first[x], q: second[x]}
        shifts, differences = dict[Node, Node](), dict[Node, Node]()
        for x, u, (p, q) in (
            () if has_branches(value) else zip(geometry.x, geometry.u, ends, strict=True)
        ):
            if depends(value, [p]) and not any(
                depends(c, [x]) for c in geometry.facts.inequalities
            ):
                (drift,) = geometry.domain.evaluate(along([value], (p, q), (u, u)), sample)
                if all(abs(entry) < 1e-55 for entry in np.ravel(drift)):
                    shifts |= {p: u, q: ZERO}
                    differences[u] = p - q
        hints = (1 - geometry.weight, *(p - q for p, q in ends if len(p.shape) < 2))
        value = simplified(substitute([value], shifts)[0], self.facts | Facts(factors=hints))
        return substitute([value], differences)[0]

    def _at(self, formulas: Sequence[Node]) -> tuple[Point, Point]:
        return self.geometry.at(formulas, self.p), self.geometry.at(formulas, self.q)

    def _step(self, side: str) -> Point:
        return tuple(p - q for p, q in zip(*self._at(self.geometry.coordinates[side]), strict=True))

    @functools.cached_property
    def kl(self) -> Node:
        geometry = self.geometry
        (own_p,), (own_q,) = self._at([geometry.potentials[geometry.side]])
        if geometry.side == "natural":
            slope = geometry.at(geometry.coordinates["expectation"], self.p)
            return self.simplified(own_q - own_p + ops.pair(self._step("natural"), slope))
        slope = geometry.at(geometry.coordinates["natural"], self.q)
        return self.simplified(own_p - own_q - ops.pair(self._step("expectation"), slope))

    @functools.cached_property
    def jeffreys(self) -> Node:
        return self.simplified(ops.pair(self._step("natural"), self._step("expectation")))

    def mixed(self, side: str) -> Point:
        """α p + (1 − α) q, in θ or in η."""
        alpha, ends = self.geometry.weight, self._at(self.geometry.coordinates[side])
        return tuple(alpha * p + (1 - alpha) * q for p, q in zip(*ends, strict=True))

    def _jensen(self, side: str) -> Node | None:
        inverse, potential = self.inverse(side), self.potential(side)
        if inverse is None or potential is None:
            return None
        closed = any(block.closed for block in self.geometry.blocks)
        if side == "natural" and closed and self.geometry.is_scalar and self.cells is not None:
            return self._affinity_gap(self.cells)
        alpha, ((at_p,), (at_q,)) = self.geometry.weight, self._at([self.geometry.potentials[side]])
        (middle,) = substitute(
            [potential], dict(zip(inverse.targets, self.mixed(side), strict=True))
        )
        value = alpha * at_p + (1 - alpha) * at_q - middle
        return self.simplified(value)

    def _affinity_gap(self, cells: Point) -> Node:
        """−log Σ p^α q^(1−α) over the cells: on the boundary, the form in F is ∞ − ∞."""

        def log_sum(a: Node, b: Node) -> Node:
            return ops.where(a > b, a + ops.softplus(b - a), b + ops.softplus(a - b))

        alpha, logs = (
            self.geometry.weight,
            [simplified(ops.log(x), self.geometry.facts) for x in cells],
        )
        terms = (alpha * p + (1 - alpha) * q for p, q in zip(*self._at(logs), strict=True))
        return -functools.reduce(log_sum, terms)

    @functools.cached_property
    def cells(self) -> Point | None:
        """The probabilities of a categorical distribution, if the family is one in some chart."""
        geometry, eta = self.geometry, self.geometry.coordinates["expectation"]
        if any(len(x.shape) == 2 for x in eta):
            return None
        rest = simplified(1 - add_all(map(ops.total, eta)), geometry.facts)
        cells = eta if geometry.domain.is_zero(rest) else (*eta, rest)
        if not geometry.domain.is_zero_at_samples(add_all(ops.total(abs(x) - x) for x in cells)):
            return None
        du, dv = (along(cells, geometry.x, tangent) for tangent in (geometry.u, geometry.v))
        fisher = ops.pair(du, [x / cell for x, cell in zip(dv, cells, strict=True)])
        return cells if geometry.domain.is_zero(fisher - geometry.inner) else None

    @functools.cached_property
    def jensen_sides(self) -> list[str]:
        """Where a Jensen divergence has a meaning: in θ for exponentials, in η for mixtures."""
        declaration = self.geometry.declaration
        if declaration.components:
            return ["expectation"]
        both = declaration.kind != "bregman" and self.cells is not None
        natural = declaration.kind == "exponential" or bool(declaration.statistic) or both
        return ["natural"] * natural + ["expectation"] * (declaration.kind != "exponential" or both)

    @functools.cached_property
    def steep(self) -> bool:
        """Whether F is infinite wherever no parameters represent θ.

        A convex function whose slope grows without bound at the edge of its domain has no finite
        extension. Otherwise the density, if there is one, must show it in its tails.
        """
        inverse = self.inverse("natural")
        if inverse is None or not inverse.requires:
            return False
        geometry, length = self.geometry, variable("length")
        start = geometry.coordinates["natural"]
        for sign, sample in zip((1, -1) * 4, geometry.domain.samples, strict=False):
            ray = [
                variable(f"ray.{sign}.{i}.{len(str(sample))}", x.shape) for i, x in enumerate(start)
            ]
            theta = [x + sign * length * d for x, d in zip(start, ray, strict=True)]
            along_ray = dict(zip(inverse.targets, theta, strict=True))
            eta = geometry.at(geometry.coordinates["expectation"], inverse.values)
            slope, *requires = substitute([ops.pair(ray, eta), *inverse.requires], along_ray)
            if not self._ray_ends_steeply(slope, requires, theta, length, sample):
                return False
        return True

    def _ray_ends_steeply(
        self, slope: Node, requires: list[Node], theta: list[Node], length: Node, sample: dict
    ) -> bool:
        def at(roots: Sequence[Node], t: float) -> list:
            return self.geometry.domain.evaluate(roots, sample | {length: t}, 128)

        def inside(t: float) -> bool:
            return all(map(np.all, at(requires, t)))

        low, high = 0.0, 2.0**10
        if inside(high):
            return True
        while high - low > 2**-30 * high:
            low, high = (
                ((low + high) / 2, high) if inside((low + high) / 2) else (low, (low + high) / 2)
            )
        slopes = [at([slope], low * (1 - 2.0**-bits))[0] for bits in (8, 16, 24)]
        if abs(slopes[2] - slopes[1]) > abs(slopes[1] - slopes[0]) / 2:
            return True
        return self._tail_diverges(
            [np.array(x, dtype=float) for x in at(theta, 1.01 * high)], sample
        )

    def _tail_diverges(self, theta: list, sample: dict) -> bool:
        declared = self.geometry.declaration
        if (
            not declared.statistic
            or not hasattr(declared.support, "sup")
            or not self.geometry.is_scalar
        ):
            return False
        terms = zip(theta, declared.statistic, strict=True)
        exponent: Any = sum(float(x) * t for x, t in terms) + (declared.carrier or 0)
        values = {symbol: float(sample[x]) for symbol, x in self.geometry.symbols.items()}
        ends = [end for end in (declared.support.inf, declared.support.sup) if end.is_infinite]
        far = [{**values, declared.variable: 1e40 if end > 0 else -1e40} for end in ends]
        return any(exponent.evalf(subs=point).is_positive for point in far)
