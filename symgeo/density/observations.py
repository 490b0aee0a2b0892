"""Where a family's observations lie, and its log-density there."""

import functools
from typing import Any

import sympy as sp

from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified
from symgeo.density.logarithm import Logarithm, log_sum
from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.calculus import derivative
from symgeo.graph.node import TRUE, ZERO, Node, depends, substitute, variable, walk
from symgeo.graph.ops import IMPOSSIBLE
from symgeo.integrals.line import Support
from symgeo.runtime.space import Constraint, Point
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import assumed, read_constraint
from symgeo.symbolic.read import Reader, shape_of

_SLACK = 1e-5  # Of an equation that a vector of real numbers must meet, as for probabilities
_WHOLE_SETS = {
    sp.S.Reals: (None, None, False),
    sp.S.Integers: (None, None, True),
    sp.S.Naturals0: (sp.S.Zero, None, True),
    sp.S.Naturals: (sp.S.One, None, True),
}


def ends(support: Any) -> tuple[Any, Any, bool]:
    """The least and the greatest point, or None if infinite; and whether they are counts."""
    if support in _WHOLE_SETS:
        return _WHOLE_SETS[support]
    if isinstance(support, sp.Interval):
        low, high, counts = support.start, support.end, False
    elif isinstance(support, sp.Range) and support.step == 1:
        low, high, counts = support.start, support.stop - 1, True
    elif isinstance(support, sp.FiniteSet) and _consecutive(support):
        low, high, counts = support.inf, support.sup, True
    else:
        raise DeclarationError(
            f"a support must be an interval or a range of consecutive integers, got {support}"
        )
    return None if low.is_infinite else low, None if high.is_infinite else high, counts


def _scattered(support: Any) -> bool:
    """Whether a set can be tested for a point, but has gaps that no rule here integrates over."""
    if isinstance(support, sp.Range):
        return bool(support.step != 1 and support.is_finite_set)
    gaps = isinstance(support, sp.FiniteSet) and not _consecutive(support)
    return gaps or isinstance(support, sp.Union)


def _consecutive(points: Any) -> bool:
    return all(x.is_Integer for x in points) and points.sup - points.inf + 1 == len(points)


class Observations:
    """`x` is an observation: a number, a vector or a symmetric matrix."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, self.declaration = geometry, geometry.declaration
        self.symbol = self.declaration.variable
        if self.symbol in geometry.symbols:
            raise DeclarationError(
                f'the variable {self.symbol} of "{geometry.name}" is also a parameter or a constant'
            )
        self.x = variable("x_seen", shape_of(self.symbol))
        self.symbols = {**geometry.symbols, self.symbol: self.x}

    def read(self, formula: Any, place: str) -> Node:
        if formula in self.symbols:
            return self.symbols[formula]
        return Reader(self.symbols, f'{place} of "{self.geometry.name}"')(formula)

    def _fixed(self, formula: Any, place: str) -> Node:
        node = self.read(formula, place)
        if depends(node, self.geometry.x):
            raise DeclarationError(
                f'{place} of "{self.geometry.name}" moves with a parameter, in {formula}. '
                "Make that parameter a constant: such a family is not regular"
            )
        return node

    @functools.cached_property
    def support(self) -> Support | None:
        """None unless an observation is one number, from an interval or a range."""
        if self.x.shape or (self.declaration.statistic and _scattered(self.declaration.support)):
            return None
        *bounds, counts = ends(self.declaration.support)
        low, high = (None if end is None else self._fixed(end, "the support") for end in bounds)
        return Support(low, high, counts)

    @property
    def counts(self) -> bool:
        if self.support is not None:
            return self.support.counts
        return isinstance(self.symbol, sp.IndexedBase) and bool(self.symbol.is_integer)

    def _relation(self, relation: Any) -> Constraint:
        if not isinstance(relation, sp.Eq):
            place = f'the support of "{self.geometry.name}"'
            found = read_constraint(relation, Reader(self.symbols, place))
            self._fixed(getattr(relation, "lhs", sp.S.Zero) - getattr(relation, "rhs", 0), place)
            return found
        left, right = (self._fixed(side, "the support") for side in relation.args)
        slack = 0 if self.counts else _SLACK * ops.maximum(abs(right), 1)
        return Constraint(
            f"{relation.lhs} must be {relation.rhs}", abs(left - right) <= slack, left
        )

    @functools.cached_property
    def constraints(self) -> list[Constraint]:
        x, name, support = self.x, str(self.symbol), self.declaration.support
        whole = [Constraint(f"{name} must be whole", ops.equal(ops.floor(x), x), x)] * self.counts
        if self.support is None and not x.shape:
            pieces = support.args if isinstance(support, sp.Union) else [support]
            pieces = [sp.FiniteSet(*s) if isinstance(s, sp.Range) else s for s in pieces]
            test = sp.Or(*(piece.as_relational(sp.Dummy("x", real=True)) for piece in pieces))
            test = test.xreplace(dict.fromkeys(test.atoms(sp.Dummy), self.symbol))
            return [Constraint(f"{name} must lie in {support}", self.read(test, "the support"), x)]
        if self.support is None:
            if not isinstance(support, tuple | None):
                raise DeclarationError(
                    f'the support of "{self.geometry.name}" must be a list of relations in {name}'
                )
            return [*map(self._relation, (*assumed(self.symbol), *(support or ()))), *whole]
        if self._goes_round():
            return []
        gaps = self.support.gaps(x)
        opened = [getattr(support, f"{side}_open", False) for side in ("left", "right")]
        opened = [o for o, end in zip(opened, self.support[:2], strict=True) if end is not None]
        tests = (gap > 0 if o else gap >= 0 for gap, o in zip(gaps, opened, strict=True))
        return [*(Constraint(f"{name} must lie in {support}", test, x) for test in tests), *whole]

    def _goes_round(self) -> bool:
        """Whether the support is one turn of an angle, so that any number stands for a point."""
        support, formulas = self.declaration.support, self._formulas()
        periods = [period for _, period in self.declaration.periodic]
        if not isinstance(support, sp.Interval) or support.measure not in periods:
            return False
        return all(f.subs(self.symbol, self.symbol + support.measure) == f for f in formulas)

    def _formulas(self) -> list[Any]:
        own = self.declaration
        return [f for f in (own.density, own.carrier, *own.statistic) if f is not None]

    @functools.cached_property
    def facts(self) -> Facts:
        """Those that hold inside the support, off its ends."""
        own = [c.holds for c in self.constraints if c.holds is not TRUE]
        if self.support is not None and not self.counts and own:
            own = [gap > 0 for gap in self.support.gaps(self.x)]
        return self.geometry.facts | Facts(tuple(own))

    @functools.cached_property
    def statistic(self) -> Point:
        blocks = tuple(self._fixed_in_x(t, "the statistic") for t in self.declaration.statistic)
        if [t.shape for t in blocks] != [c.shape for c in self.geometry.affine]:
            raise DeclarationError(
                f'each entry of the statistic of "{self.geometry.name}" must have the shape of '
                "its coordinate"
            )
        return blocks

    def _fixed_in_x(self, formula: Any, place: str) -> Node:
        node = self.read(formula, place)
        if depends(node, self.geometry.x):
            raise DeclarationError(f'{place} of "{self.geometry.name}" depends on a parameter')
        return simplified(node, self.facts)

    @functools.cached_property
    def carrier(self) -> Node:
        carrier = self.declaration.carrier
        return ZERO if carrier is None else self._fixed_in_x(carrier, "the carrier")

    def logarithm(self, density: Any, place: str) -> Node:
        value = Logarithm(self)(self.read(density, place))
        for node in walk([value]):
            if node.op == "where" and IMPOSSIBLE in node.args:
                test = node.args[0]
                if depends(test, self.geometry.x) and depends(test, [self.x]):
                    raise DeclarationError(
                        f'the support of "{self.geometry.name}" moves with a parameter. '
                        "Make that parameter a constant: such a family is not regular"
                    )
        return value

    @functools.cached_property
    def components(self) -> list[Node]:
        """The log-density of each component of a mixture."""
        found = [self.logarithm(c, "a component") for c in self.declaration.components]
        if any(depends(x, self.geometry.x) for x in found):
            raise DeclarationError(f'a component of "{self.geometry.name}" depends on a parameter')
        return found

    @functools.cached_property
    def log_density(self) -> Node:
        geometry, declaration = self.geometry, self.declaration
        if declaration.density is not None:
            return self.logarithm(declaration.density, "the density")
        if declaration.components:
            return mixed(geometry.affine, self.components)
        exponent = ops.pair(geometry.coordinates["natural"], self.statistic)
        value = simplified(exponent - geometry.potentials["natural"], self.facts)
        return self._centred(value) + self.carrier

    def _centred(self, value: Node) -> Node:
        """In x − μ, if only that matters: θ · t and F cancel when the mean is far from 0."""
        geometry, domain, step = self.geometry, self.geometry.domain, variable("step", self.x.shape)
        for mean in geometry.x:
            free = not any(depends(c, [mean]) for c in geometry.facts.inequalities)
            alike = free and mean.shape == self.x.shape and not self.constraints
            if alike and domain.is_zero(derivative([value], {mean: step, self.x: step})[0]):
                short = simplified(substitute([value], {mean: ZERO})[0], self.facts)
                return substitute([short], {self.x: self.x - mean})[0]
        return value

    @functools.cached_property
    def entropy(self) -> Node | None:
        """−F* − E[k(x)], where the carrier k is a constant."""
        if not self.declaration.statistic or depends(self.carrier, [self.x]):
            return None
        return -self.geometry.potentials["expectation"] - self.carrier

    @property
    def is_multinomial(self) -> bool:
        """Whether the observations are counts of a fixed total, with the carrier −Σ log xᵢ!."""
        if not (self.counts and self.x.shape and self.declaration.statistic):
            return False
        rest = simplified(self.carrier + ops.total(ops.lgamma(self.x + 1)), self.facts)
        fixed = self.geometry.is_redundant(self.geometry.coordinates["expectation"][0])
        return self.statistic == (self.x,) and fixed and not depends(rest, [self.x])


def mixed(weights: Point, log_densities: list[Node]) -> Node:
    """The log-density of a mixture whose last component takes the weight that is left."""
    logs = [*map(ops.log, weights), ops.log1p(-sum(weights, ZERO))]
    return log_sum([w + own for w, own in zip(logs, log_densities, strict=True)])
