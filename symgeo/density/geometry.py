"""The geometry of a general density: g = E[∂ℓ ∂ℓ], T = E[∂ℓ ∂ℓ ∂ℓ], Γ⁽ᵅ⁾ = Γ⁽⁰⁾ − α T / 2."""

import functools
from collections.abc import Sequence

import numpy as np

from symgeo.algebra.simplify import simplified, simplify
from symgeo.density.frame import find_line
from symgeo.density.moments import Index, Moments
from symgeo.density.observations import Observations
from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.calculus import along, gradient
from symgeo.graph.node import ZERO, Node, as_node, depends, has_loops, substitute, walk
from symgeo.integrals import information
from symgeo.integrals.line import Line, Z
from symgeo.models import Factor, Isometry
from symgeo.runtime.space import Point
from symgeo.symbolic.derive import Geometry

# A shift and a scale that are made of these alone take all their values.
_ONTO = {"variable", "number", "mul", "div", "neg", "log", "sqrt", "power"}


def _solved(rows: Sequence[Sequence[Node]], right: Sequence[Node]) -> Point:
    """Gaussian elimination, which needs no pivoting for a metric."""
    if not rows:
        return ()
    (pivot, *lead), first = rows[0], right[0]
    factors = [row[0] / pivot for row in rows[1:]]
    pairs = list(zip(rows[1:], factors, strict=True))
    reduced = [[a - k * b for a, b in zip(row[1:], lead, strict=True)] for row, k in pairs]
    rest = _solved(reduced, [w - k * first for w, k in zip(right[1:], factors, strict=True)])
    return ((first - ops.pair(lead, rest)) / pivot, *rest)


class StatisticalGeometry(Geometry):
    """A metric and a cubic tensor with no potential behind them. Integrals are left as they are."""

    def tidy(self, nodes: Sequence[Node]) -> Point:
        return tuple(nodes) if has_loops(nodes) else simplify(nodes, self.facts)

    @functools.cached_property
    def raised(self) -> Point | None:
        if self.is_scalar and has_loops([self.inner]):
            return _solved(self.metric, self.w)
        return super().raised

    def raise_index(self, covector: Point) -> Point:
        if not has_loops([self.inner, *covector]):
            return super().raise_index(covector)
        assert self.raised is not None
        return substitute(self.raised, dict(zip(self.w, covector, strict=True)))

    @functools.cached_property
    def connection(self) -> Point:
        g_u = substitute(self.lowered, dict(zip(self.v, self.u, strict=True)))
        terms = (
            along(self.lowered, self.x, self.u),
            along(g_u, self.x, self.v),
            gradient(self.inner, self.x),
        )
        plain = self.tidy([(a + b - c) / 2 for a, b, c in zip(*terms, strict=True)])
        if not self.has_cubic:
            return self.raise_index(plain)
        skew = [self.weight / 2 * t for t in self.cubic]
        if has_loops(skew):  # A third moment may diverge, which must not spoil α = 0.
            skew = [ops.where(ops.equal(self.weight, 0), 0, t) for t in skew]
        return self.raise_index(tuple(a - b for a, b in zip(plain, skew, strict=True)))


class DensityGeometry(StatisticalGeometry):
    """A family given by its density, or a mixture given by its components."""

    def _read_formulas(self) -> None:
        if not self.is_scalar:
            raise DeclarationError(f'the parameters of the density "{self.name}" must be Symbols')
        self.observations = Observations(self)
        if self.dual:
            self.affine = tuple(self.read(c, "the weights") for c in self.declaration.coordinates)

    @functools.cached_property
    def line(self) -> Line:
        return find_line(self.observations)

    @functools.cached_property
    def moments(self) -> Moments:
        return Moments(self, self.line)

    def _unit(self, i: int) -> Point:
        return tuple(as_node(i == j) for j in range(len(self.x)))

    @functools.cached_property
    def metric(self) -> list[Point]:
        moments, span = self.moments, range(len(self.x))
        pairs = [(i, j) for i in span for j in span if i <= j]
        entries = [moments.contracted(moments.values, *map(self._unit, pair)) for pair in pairs]
        upper = {pair: self.tidy([g])[0] for pair, g in zip(pairs, entries, strict=True)}
        return [tuple(upper[min(i, j), max(i, j)] for j in span) for i in span]

    @functools.cached_property
    def lowered(self) -> Point:
        return self.tidy([ops.pair(row, self.v) for row in self.metric])

    @functools.cached_property
    def inner(self) -> Node:
        return self.tidy([ops.pair(self.u, self.lowered)])[0]

    @functools.cached_property
    def cubic(self) -> Point:
        moments = self.moments
        units = map(self._unit, range(len(self.x)))
        return self.tidy([moments.contracted(moments.values, self.u, self.v, w) for w in units])

    def check_identifiable(self) -> None:
        """Raise if the metric is singular at every sample where its integrals converge."""
        moments, span, least = self.moments, range(len(self.x)), []
        for row, sample in enumerate(self.domain.samples if moments.shapes else ()):
            numbers = {i: column[row] for i, column in moments.sampled.items() if len(i) == 2}
            if np.isfinite([*numbers.values()]).all():
                values: dict[Index, Node] = {
                    index: as_node(float(x)) for index, x in numbers.items()
                }
                units = [(self._unit(i), self._unit(j)) for i in span for j in span]
                entries = self.domain.evaluate(
                    [moments.contracted(values, *u) for u in units], sample
                )
                metric = np.array(entries, dtype=float).reshape(len(span), -1)
                scales = np.sqrt(np.diag(metric)) + 1e-300
                least.append(np.linalg.eigvalsh(metric / scales / scales[:, None])[0])
        if least and max(least) < 1e-11:
            raise DeclarationError(
                f'the density of "{self.name}" does not determine its parameters: its metric is '
                f"singular at {self.show(self.domain.samples[0])}. Drop a redundant parameter."
            )

    @functools.cached_property
    def entropy(self) -> Node | None:
        """In closed form, for shifted and scaled copies of one density on a line or a half-line."""
        line, moments = self.line, self.moments
        ends = len(line.support.gaps(Z))
        if moments.shapes or ends == 2:
            return None
        own, mean = moments.number(-line.log_density), moments.number(Z) if ends else ZERO
        if own is None or mean is None:
            return None
        slope = line.support.log_slope(line.shift + line.scale * mean)
        return simplified(own + slope + ops.log(line.scale), self.facts)

    def known_isometry(self) -> Isometry | None:
        """g = (A da² + 2B da db + C db²) / b² is a hyperbolic plane, if (a, b) may be anywhere."""
        line, moments = self.line, self.moments
        if len(self.x) != 2 or len(moments.scores) != 2 or depends(line.log_density, self.x):
            return None
        bounds = {c for c in self.facts.inequalities if depends(c, self.x)}
        signed = [x for x in self.x if (x > 0) in bounds]
        logged = {y.args[0] for y in walk([line.shift]) if y.op == "log"}
        free = [x for x in self.x if x not in signed or x in logged]
        if len(bounds) > len(signed) or self.periods or not depends(line.shift, free):
            return None
        if any(y.op not in _ONTO for y in walk([line.shift, line.scale])):
            return None
        a, b, c = (moments.values[index] for index in ((0, 0), (0, 1), (1, 1)))
        (root,) = self.tidy([ops.sqrt(a * c - b**2)])
        (shear,), (radius,) = self.tidy([b / a]), self.tidy([root / ops.sqrt(a)])
        (height,) = self.tidy([root / a])
        return (
            Factor("hyperbolic", (line.shift + shear * line.scale, height * line.scale), radius),
        )


class MixtureGeometry(DensityGeometry):
    """F*(η) = ∫ m log m, for the mixture m with weights η."""

    @functools.cached_property
    def declared(self) -> Node:  # type: ignore[override]
        return -information.entropy(self.line)

    @functools.cached_property
    def coordinates(self) -> dict[str, Point]:
        columns = [gradient(weight, self.x) for weight in self.affine]
        rows = [[ops.pair(a, b) for b in columns] for a in columns]
        slopes = gradient(self.declared, self.x)
        natural = _solved(rows, [ops.pair(a, slopes) for a in columns])
        return {"expectation": self.affine, "natural": natural}

    @functools.cached_property
    def potentials(self) -> dict[str, Node]:
        conjugate = ops.pair(*self.coordinates.values()) - self.declared
        return {"expectation": self.declared, "natural": conjugate}
