"""Find the shift and the scale that take the most parameters out of a density."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from symgeo.algebra.rebuild import cost
from symgeo.algebra.simplify import simplified, simplify
from symgeo.density.observations import Observations, mixed
from symgeo.graph import ops
from symgeo.graph.calculus import derivative
from symgeo.graph.node import ONE, ZERO, Node, as_node, depends, substitute, walk
from symgeo.integrals.line import (
    Line,
    Peak,
    Support,
    Z,
    affine,
    find_peak,
    kinks_on_line,
    landmarks,
    on_line,
)
from symgeo.symbolic.derive import Geometry

_PLACES = (-1.375, 0.4375, 2.125)
_MAX_AFFINE = 8


def _slopes(formula: Node, variables: tuple[Node, ...]) -> list[Node]:
    return [derivative([formula], {x: ONE})[0] for x in variables]


class _Search:
    def __init__(self, geometry: Geometry, density: Node, support: Support) -> None:
        self.geometry, self.density, self.support = geometry, density, support
        self.samples = geometry.domain.samples[:4]
        slopes = _slopes(density, (Z, *geometry.x))
        self.scores = [
            [(y, *geometry.domain.evaluate(slopes, sample | {Z: y})) for y in _PLACES]
            for sample in self.samples
        ]
        self._known: dict[Node, list[list[Any]]] = {}

    def _values(self, node: Node) -> list[list[Any]]:
        """The formula and its gradient, at each sample."""
        if node not in self._known:
            roots = [node, *_slopes(node, self.geometry.x)]
            self._known[node] = [self.geometry.domain.evaluate(roots, s) for s in self.samples]
        return self._known[node]

    def candidates(self) -> Iterator[tuple[Node, Node]]:
        geometry = self.geometry
        lines = (affine(node, Z) for node in reversed(walk([self.density])) if node.args)
        found = [line for line in lines if line and line[0] is not ZERO][:_MAX_AFFINE]
        positive = [x for x in geometry.x if (x > 0) in geometry.facts.inequalities]
        scales = [ONE, *(x**k for k in (1, -1, Fraction(1, 2), Fraction(-1, 2)) for x in positive)]
        scales += [
            simplified(sign / slope, geometry.facts) for slope, _ in found for sign in (1, -1)
        ]
        free = [x for x in geometry.x if x not in positive]
        scales += [ops.exp(k * x) for k in (1, -1, Fraction(1, 2)) for x in free]
        shifts = [ZERO, *(simplified(-level / slope, geometry.facts) for slope, level in found)]
        logs = [sign * ops.log(x) for sign in (1, -1) for x in positive]
        logs = logs if len(self.support.gaps(Z)) == 1 else []
        for scale in dict.fromkeys(scales):
            if all(row[0] > 0 for row in self._values(scale)):
                for shift in dict.fromkeys([*shifts, *logs, *(scale * log for log in logs)]):
                    yield shift, scale

    def removed(self, frame: tuple[Node, Node]) -> list[Node]:
        """The parameters that do not change the density of (y − shift) / scale."""
        rows = list(zip(self.scores, *map(self._values, frame), strict=True))

        def still(i: int) -> bool:
            for (scores, a, b), k in itertools.product(rows, range(len(_PLACES))):
                y, slope, *own = scores[k]
                terms = [own[i - 1], slope * a[i], slope * (y - a[0]) * b[i] / b[0], b[i] / b[0]]
                if not abs(sum(terms)) <= 1e-12 * sum(map(abs, terms)):
                    return False
            return True

        return [x for i, x in enumerate(self.geometry.x, 1) if still(i)]

    def standard(self, shift: Node, scale: Node, removed: list[Node]) -> Node | None:
        """The density of Z with the removed parameters at plain values, if that changes nothing."""
        geometry, domain = self.geometry, self.geometry.domain
        whole = substitute([self.density], {Z: shift + scale * Z})[0] + ops.log(scale)
        plain = simplify(domain.from_chart(dict.fromkeys(geometry.x, ZERO)), geometry.facts)
        values = {x: value for x, value in zip(geometry.x, plain, strict=True) if x in removed}
        (standard,) = substitute([whole], values)
        simple, kept = simplified(standard, geometry.facts), set(geometry.x) - set(removed)
        # The form as written is usually the more stable, so it stays unless terms cancel.
        dropped = any(depends(standard, [x]) > depends(simple, [x]) for x in domain.variables)
        if (
            dropped
            or depends(shift, kept)
            or depends(scale, kept)
            or cost([simple]) < 0.7 * cost([standard])
        ):
            standard = simple
        for sample, z in itertools.product(domain.samples, _PLACES):
            got, wanted = domain.evaluate([standard, whole], sample | {Z: z})
            if not abs(got - wanted) <= 1e-30 * (1 + abs(wanted)):
                return None
        return standard


def _peak(geometry: Geometry, density: Node, support: Support) -> Peak:
    """Found now if nothing moves it; else each kernel searches for it."""
    peak, moving = find_peak(density, support), (*geometry.x, *geometry.constants)
    if not depends(density, moving) and not any(depends(x, moving) for x in peak):
        mode, reach = (float(x) for x in geometry.domain.evaluate(peak, {}, 128))
        width = Fraction(f"{reach:.1g}")
        return as_node(width * Fraction(round(64 * mode / width), 64)), as_node(width)
    if not support.counts and not depends(density, geometry.x):
        (mirrored,) = substitute([density], {Z: -Z})
        if geometry.domain.is_zero(density - mirrored):
            return ZERO, ONE
    return peak


def find_line(observations: Observations) -> Line:
    geometry, support, x = observations.geometry, observations.support, observations.x
    assert support is not None
    if observations.declaration.components:
        parts = [on_line(own, x, support) for own in observations.components]
        peaks = [_peak(geometry, part, support) for part in parts]
        kinks = [
            kink
            for own in observations.components
            for kink in kinks_on_line(own, x, support, squares=False)
        ]
        density = mixed(geometry.affine, parts)
        return Line(support, density, ZERO, ONE, peaks, [*dict.fromkeys(kinks)])
    density = on_line(observations.log_density, x, support)
    kinks = kinks_on_line(observations.log_density, x, support, squares=True)
    if not support.counts:
        search = _Search(geometry, density, support)
        shift, scale = max(search.candidates(), key=lambda frame: len(search.removed(frame)))
        removed = search.removed((shift, scale))
        if removed and (standard := search.standard(shift, scale, removed)) is not None:
            own = landmarks(standard, Z, squares=True)
            places = [(kink - shift) / scale for kink in kinks]
            for place in places:
                own += [place] * (not any(geometry.domain.is_zero(place - y) for y in own))
            plain = geometry.domain.from_chart(dict.fromkeys(geometry.x, ZERO))
            fixed = {p: y for p, y in zip(geometry.x, plain, strict=True) if p in removed}
            peaks = [_peak(geometry, standard, support)]
            return Line(support, standard, shift, scale, peaks, substitute(own, fixed))
    return Line(support, density, ZERO, ONE, [_peak(geometry, density, support)], kinks)
