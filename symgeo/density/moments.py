"""The second and third moments of the scores of a standardised density."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from symgeo.density import closed_forms
from symgeo.density.sampling import evaluate
from symgeo.errors import DeclarationError
from symgeo.graph import exact
from symgeo.graph.calculus import derivative
from symgeo.graph.node import ONE, ZERO, Node, all_of, depends, like
from symgeo.integrals.line import Line, Z
from symgeo.integrals.rules import expectation, mass, weighted
from symgeo.runtime.tiers import Floats
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import Sample

Index = tuple[int, ...]
# Chart coordinates at which a formula in one variable is fitted (the middle half) and confirmed
_GRID = np.sinh(np.linspace(-2.4, 2.4, 41)) * 1.1 + 0.013


class Moments:
    """The score along a tangent is Σ `scores[a]` · (the tangent's share in direction a).

    The directions are the shift, the scale, and each parameter that the line still holds.
    """

    def __init__(self, geometry: Geometry, line: Line) -> None:
        self.geometry, self.line = geometry, line
        h = line.log_density
        (slope,) = derivative([h], {Z: ONE}) if not line.support.counts else (ZERO,)
        framed = [(line.shift, -slope), (line.scale, -1 - Z * slope)]
        moving = [(x, line.scale, s) for x, s in framed if depends(x, geometry.x)]
        moving += [(x, ONE, derivative([h], {x: ONE})[0]) for x in geometry.x if depends(h, [x])]
        self.directions = [(x, unit) for x, unit, _ in moving]
        self.scores = [score for *_, score in moving]
        self.shapes = [x for x in geometry.domain.variables if depends(h, [x])]
        if not moving:
            raise DeclarationError(f'the density of "{geometry.name}" holds none of its parameters')
        span = range(len(moving))
        self.sampled: dict[Index, Floats] = {}  # Each moment at the samples, if it has shapes
        self.products = {
            index: math.prod((self.scores[a] for a in index), start=ONE)
            for order in (2, 3)
            for index in itertools.combinations_with_replacement(span, order)
        }
        self.values = self._by_sampling() if self.shapes else self._as_numbers()

    def number(self, f: Node) -> Node | None:
        """E[f(Z)], for a line that holds no variable."""
        (value,) = self.geometry.domain.evaluate([weighted(self.line, f)], {}, closed_forms.BITS)
        return closed_forms.constant(value) if exact.mp.isfinite(value) else None

    def _as_numbers(self) -> dict[Index, Node]:
        found = {index: self.number(f) for index, f in self.products.items()}
        self._check_information([value is None for i, value in found.items() if len(i) == 2])
        return {
            index: expectation(self.line, self.products[index]) if value is None else value
            for index, value in found.items()
        }

    def _check_information(self, infinite: list[bool]) -> None:
        if any(infinite):
            raise DeclarationError(
                f'"{self.geometry.name}" is not regular: its Fisher information does not converge'
            )

    def _grid(self) -> list[Sample]:
        """Points of the domain along its only shape."""
        domain = self.geometry.domain
        chart = like("chart", domain.variables)
        point = domain.from_chart(dict(zip(domain.variables, chart, strict=True)))
        inside, found = all_of(domain.facts.inequalities), []
        for rank, y in enumerate(_GRID):
            given = {
                c: y * (x in self.shapes) for x, c in zip(domain.variables, chart, strict=True)
            }
            values = map(float, domain.evaluate(point, given, 64))
            sample = dict(zip(domain.variables, values, strict=True))
            sample |= {x: float(1 + rank) for x in domain.integers}
            if domain.evaluate([inside], sample, 64)[0]:
                found.append(sample)
        return found

    def _by_sampling(self) -> dict[Index, Node]:
        """Keep each integral, unless it is 0 or a rational function of a single shape."""
        integrals = {index: expectation(self.line, f) for index, f in self.products.items()}
        grid = self._grid() if len(self.shapes) == 1 else []
        self.samples = [*self.geometry.domain.samples, *grid]
        masses, *table = evaluate(
            self.geometry, [mass(self.line), *integrals.values()], self.samples
        ).T
        self.sampled = columns = dict(zip(integrals, table, strict=True))
        self._check_information([np.isnan(c).all() for i, c in columns.items() if len(i) == 2])
        for index, column in columns.items():
            scales = np.sqrt(math.prod(columns[a, a] for a in index)) + np.abs(column)
            known = np.isfinite(scales)
            # Where the rule finds the mass but not the moment, the moment may well diverge.
            if known.mean() < 0.5 or (~known & (np.abs(masses - 1) < 1e-9)).sum() > len(grid) // 16:
                continue
            if (np.abs(column[known]) <= 1e-12 * scales[known]).all():
                integrals[index] = ZERO
            elif grid:
                points = np.array([sample[self.shapes[0]] for sample in self.samples], dtype=float)
                order = np.flatnonzero(known)[np.argsort(points[known], kind="stable")]
                parts = (x[order] for x in (points, column, scales))
                found = closed_forms.rational(self.shapes[0], *parts)
                integrals[index] = integrals[index] if found is None else found
        return integrals

    def contracted(self, values: Mapping[Index, Node], *tangents: tuple[Node, ...]) -> Node:
        """The moment of the scores along these tangents."""
        moves = [dict(zip(self.geometry.x, v, strict=True)) for v in tangents]
        shares = [[derivative([x], v)[0] / unit for x, unit in self.directions] for v in moves]

        def partial(index: Index) -> Node:
            if len(index) == len(tangents):
                return values[tuple(sorted(index))]
            own = enumerate(shares[len(index)])
            return sum((share * partial((*index, a)) for a, share in own), ZERO)

        return partial(())
