"""The joint family of independent parts."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy as sp

from symgeo.algebra.simplify import simplified
from symgeo.density.geometry import StatisticalGeometry
from symgeo.geometry.closed_form import CLOSED_FORMS
from symgeo.graph import ops
from symgeo.graph.calculus import along, gradient
from symgeo.graph.node import Node, add_all, substitute
from symgeo.models import Factor, Isometry
from symgeo.runtime.space import Point
from symgeo.symbolic.charts import size_symbols, writer
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.derive import Geometry

if TYPE_CHECKING:
    from symgeo.compiler import Compiler


def _variables(declaration: Declaration) -> list[Any]:
    own = [] if declaration.variable is None else [declaration.variable]
    return own + [x for part in declaration.parts for x in _variables(part)]


def _own_symbols(declaration: Declaration) -> list[Any]:
    own = (*declaration.parameters, *declaration.constants, *_variables(declaration))
    labels = (getattr(x, "label", x) for x in own)
    return [*labels, *(n for n in size_symbols(declaration).values() if n.is_Symbol)]


def _renamed(declaration: Declaration, names: dict[str, str]) -> Declaration:
    def rename(formula: Any) -> Any:
        plain = {
            x: sp.Symbol(names[x.name], **x._assumptions_orig)
            for x in formula.atoms(sp.Symbol)
            if x.name in names
        }
        matrices = {
            x: sp.MatrixSymbol(names.get(x.name, x.name), *(n.xreplace(plain) for n in x.shape))
            for x in formula.atoms(sp.MatrixSymbol)
        }
        return formula.xreplace(plain | matrices)

    return replace(
        declaration.mapped(rename),
        parameters=tuple(map(rename, declaration.parameters)),
        constants=tuple(map(rename, declaration.constants)),
        parts=tuple(_renamed(part, names) for part in declaration.parts),
    )


def _apart(parts: Sequence[Declaration]) -> list[Declaration]:
    """A name that several parts use gets the number of its part: `rate_1`, `rate_2`."""
    uses = Counter(str(x) for part in parts for x in _own_symbols(part))
    found = []
    for k, part in enumerate(parts, 1):
        names = {str(x): f"{x}_{k}" for x in _own_symbols(part) if uses[str(x)] > 1}
        for old in names:
            while names[old] in uses:
                names[old] += f"_{k}"
        found.append(_renamed(part, names))
    return found


def _natural_side(part: Declaration) -> tuple[Any, tuple[Any, ...]]:
    """F and θ of an exponential family, whichever potential declared it."""
    if (part.side or part.kind) in ("natural", "exponential"):
        return part.potential, part.coordinates
    geometry = Geometry(part)
    cumulant = ops.pair(*geometry.coordinates.values()) - geometry.declared
    write = writer(geometry)
    return write(simplified(cumulant, geometry.ambient)), (
        *map(write, geometry.coordinates["natural"]),
    )


def product_of(declarations: Sequence[Declaration]) -> Declaration:
    """Dually flat if all parts are exponential or all are generators; else tensors that add."""
    parts = _apart(declarations)

    def joined(field: str) -> tuple[Any, ...]:
        return tuple(x for part in parts for x in getattr(part, field))

    kind, potential, coordinates = "density", None, ()
    if all(part.kind == "exponential" or part.statistic for part in parts):
        cumulants, naturals = zip(*map(_natural_side, parts), strict=True)
        kind, potential, coordinates = "exponential", sp.Add(*cumulants), sum(naturals, ())
    elif all(part.kind == "bregman" and part.side is None for part in parts):
        kind, coordinates = "bregman", joined("coordinates")
        potential = sp.Add(*(part.potential for part in parts))
    elif any(part.kind == "metric" for part in parts):
        kind = "metric"
    return Declaration(
        " × ".join(part.name for part in parts), kind, joined("parameters"), potential, coordinates,
        joined("domain"), joined("constants"), joined("periodic"),
        parts=tuple(parts), images=joined("parameters"),
    )  # fmt: skip


class Part:
    """One factor, and its parameters as formulas in those of the product."""

    def __init__(self, whole: Geometry, compiler: "Compiler", point: Point) -> None:
        self.whole, self.compiler, self.point = whole, compiler, point
        self.geometry = compiler.geometry
        self.constants = tuple(whole.symbols[c] for c in compiler.declaration.constants)

    def pulled(self, formulas: Sequence[Node]) -> Point:
        """The part's formulas in the product's point and tangents."""
        own, whole = self.geometry, self.whole
        values = dict(zip(own.x + own.constants, self.point + self.constants, strict=True))
        for name in "uvw":
            moved = along(self.point, whole.x, getattr(whole, name))
            values.update(zip(getattr(own, name), moved, strict=True))
        return substitute(formulas, values)


def parts_of(whole: Geometry, compilers: Sequence["Compiler"]) -> list[Part]:
    images = iter([whole.read(image, "the parts") for image in whole.declaration.images])
    return [Part(whole, c, tuple(next(images) for _ in c.geometry.x)) for c in compilers]


def joint_isometry(parts: Sequence[Part]) -> Isometry | None:
    found: list[Factor] = []
    for part in parts:
        model = part.compiler.model
        if model is None or any(factor.kind not in CLOSED_FORMS for factor in model.factors):
            return None
        for kind, coordinates, radius in model.factors:
            found.append(Factor(kind, part.pulled(coordinates), *part.pulled([radius])))
    return tuple(found)


class ProductGeometry(StatisticalGeometry):
    """A product that is not dually flat. In the parts' own parameters, all is block-diagonal."""

    parts: list[Part]

    def _read_formulas(self) -> None:
        self._plain = self.declaration.images == self.declaration.parameters

    def _blocks(self, name: str) -> Point | None:
        own = [getattr(part.geometry, name) for part in self.parts]
        if None in own:
            return None
        return tuple(x for part, xs in zip(self.parts, own, strict=True) for x in part.pulled(xs))

    @functools.cached_property
    def inner(self) -> Node:
        return add_all(part.pulled([part.geometry.inner])[0] for part in self.parts)

    @functools.cached_property
    def lowered(self) -> Point:
        blocks = self._blocks("lowered") if self._plain else None
        return blocks or self.tidy(gradient(self.inner, self.u))

    @functools.cached_property
    def cubic(self) -> Point:
        covector = self._blocks("cubic")
        assert covector is not None
        moved = along([y for part in self.parts for y in part.point], self.x, self.w)
        return covector if self._plain else self.tidy(gradient(ops.pair(covector, moved), self.w))

    @functools.cached_property
    def raised(self) -> Point | None:
        return self._blocks("raised") if self._plain else super().raised

    @functools.cached_property
    def connection(self) -> Point:
        blocks = self._blocks("connection") if self._plain else None
        return blocks or super().connection
