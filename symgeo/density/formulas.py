"""What a density adds to a family's module."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from symgeo.density.closed_forms import closed_kl
from symgeo.density.geometry import DensityGeometry
from symgeo.density.observations import Observations
from symgeo.density.product import Part
from symgeo.graph import ops
from symgeo.graph.node import Node, add_all, all_of, as_node, depends, substitute, variable
from symgeo.integrals.line import Z
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.function import Function
from symgeo.symbolic.legendre import Legendre

_DOCS = {
    "observations": "Where an observation lies: each constraint's wording, test and value.",
    "log_density": "log p(x), inside the support.",
    "statistic": "t(x), whose mean is η.",
    "entropy": "−E[log p].",
    "kl": "KL(p : q).",
    "jeffreys": "KL(p : q) + KL(q : p).",
    "affinity_gap": "−log ∫ p^α q^(1−α), with α = weight.",
    "tail_exponents": "The integral of p^α q^(1−α) diverges where one of these is positive.",
    "support": "The ends of the support; None is infinite.",
    "line": (
        "With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):\n"
        "    the log-density of z, the shift, the scale, each mode with its width, and the kinks."
    ),
}


def _function(name: str, arguments: Sequence[Node], result: Any) -> Function:
    return Function(name, arguments, _DOCS[name], result)


class Single:
    """The functions and the facts of a family with one variable."""

    def __init__(self, geometry: Geometry, legendre: Legendre) -> None:
        self.geometry, self.legendre = geometry, legendre
        self.general = geometry if isinstance(geometry, DensityGeometry) else None
        self.observations = self.general.observations if self.general else Observations(geometry)

    def facts(self) -> dict[str, Any]:
        own = self.observations
        block = {"name": str(own.symbol), "shape": own.x.shape, "counts": own.counts}
        found = {"OBSERVATION": [{name: value for name, value in block.items() if value}]}
        return found | ({"MULTINOMIAL": True} if own.is_multinomial else {})

    @functools.cached_property
    def kl(self) -> Node | None:
        """The closed form of a general density, if there is one."""
        if self.general is None or depends(self.general.line.log_density, self.geometry.x):
            return None
        line, x, legendre = self.general.line, self.geometry.x, self.legendre
        p, q = (line.substituted(dict(zip(x, y, strict=True))) for y in (legendre.p, legendre.q))
        return closed_kl(p, q, self.geometry.domain.is_zero, legendre.simplified)

    @property
    def entropy(self) -> Node | None:
        return self.general.entropy if self.general else self.observations.entropy

    def functions(self) -> Iterator[Function]:
        own, x, general = self.observations, self.geometry.x, self.general
        yield _function("log_density", (own.x, *x), own.log_density)
        yield _function("observations", (own.x,), [tuple(c) for c in own.constraints])
        if own.declaration.statistic:
            yield _function("statistic", (own.x,), own.statistic)
        if self.entropy is not None:
            yield _function("entropy", x, self.entropy)
        if own.support is not None:
            yield _function("support", (), own.support[:2])
        if general is not None:
            _, density, shift, scale, peaks, kinks = general.line
            yield _function("line", (Z, *x), (density, shift, scale, [*peaks], [*kinks]))
        if self.kl is not None:
            p, q = self.legendre.p, self.legendre.q
            (back,) = substitute([self.kl], dict(zip(p + q, q + p, strict=True)))
            yield _function("kl", p + q, self.kl)
            yield _function("jeffreys", p + q, self.kl + back)


class Joint:
    """The functions and the facts of a product: each is the sum of the parts' own."""

    def __init__(self, geometry: Geometry, legendre: Legendre, parts: Sequence[Part]) -> None:
        self.geometry, self.legendre, self.parts = geometry, legendre, parts
        self.formulas = [Formulas.over(part.compiler.module, part.constants) for part in parts]

    def _all_have(self, formula: str) -> bool:
        return all(f.has(formula) for f in self.formulas)

    def _points(self, point: Point) -> list[Point]:
        return [self.geometry.at(part.point, point) for part in self.parts]

    def facts(self) -> dict[str, Any]:
        if not self._all_have("log_density"):
            return {}
        blocks = [block for f in self.formulas for block in f.module.OBSERVATION]
        return {"OBSERVATION": blocks}

    @functools.cached_property
    def kl(self) -> Node | None:
        if not self._all_have("kl"):
            return None
        ends = zip(
            self.formulas, *map(self._points, (self.legendre.p, self.legendre.q)), strict=True
        )
        return add_all(f.scalar("kl", p, q) for f, p, q in ends)

    def _of_observations(self) -> Iterator[Function]:
        x, count = self.geometry.x, iter(range(1, 10**6))
        seen = [
            tuple(
                variable(f"x_seen_{next(count)}", b.get("shape", ())) for b in f.module.OBSERVATION
            )
            for f in self.formulas
        ]
        flat, pairs = sum(seen, ()), list(zip(self.formulas, seen, strict=True))
        terms = (
            f.scalar("log_density", y, p) for (f, y), p in zip(pairs, self._points(x), strict=True)
        )
        yield _function("log_density", flat + x, add_all(terms))
        yield _function(
            "observations", flat, [c for f, y in pairs for c in f.call("observations", y)]
        )
        if self.geometry.dual:
            yield _function(
                "statistic", flat, sum((f.blocks("statistic", y) for f, y in pairs), ())
            )

    def _affinity(self, f: Formulas, p: Point, q: Point) -> tuple[Node, list[Node]] | None:
        weight = self.geometry.weight
        if f.has("natural_jensen"):
            ends = zip(f.blocks("natural", p), f.blocks("natural", q), strict=True)
            mixed = tuple(weight * a + (1 - weight) * b for a, b in ends)
            inside = ((weight >= 0) & (weight <= 1)) | all_of(
                f.inverse("from_natural", mixed).requires
            )
            gap = ops.where(inside, f.scalar("natural_jensen", p, q, weight), ops.log(-1))
            return gap, [ops.where(inside, -1, 1)] * f.module.STEEP
        if not f.has("affinity_gap"):
            return None
        tails = f.call("tail_exponents", p, q, weight)
        return f.scalar("affinity_gap", p, q, weight), [*map(as_node, tails)]

    def functions(self) -> Iterator[Function]:
        geometry, p, q = self.geometry, self.legendre.p, self.legendre.q
        if self._all_have("log_density"):
            yield from self._of_observations()
        if self._all_have("entropy"):
            pairs = zip(self.formulas, self._points(geometry.x), strict=True)
            yield _function(
                "entropy", geometry.x, add_all(f.scalar("entropy", x) for f, x in pairs)
            )
        if geometry.dual or self.kl is None:
            return
        ends = list(zip(self.formulas, self._points(p), self._points(q), strict=True))
        yield _function("kl", p + q, self.kl)
        yield _function("jeffreys", p + q, add_all(f.scalar("jeffreys", a, b) for f, a, b in ends))
        found = [gap for end in ends if (gap := self._affinity(*end)) is not None]
        if len(found) == len(ends):
            arguments = (*p, *q, geometry.weight)
            yield _function("affinity_gap", arguments, add_all(gap for gap, _ in found))
            yield _function("tail_exponents", arguments, [x for _, tails in found for x in tails])
