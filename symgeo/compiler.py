"""The stages, in order: declaration → geometry → duality and isometry → module → `Manifold`."""

import functools
import math
from collections.abc import Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any

import sympy as sp

from symgeo import loading
from symgeo.codegen.module import module_text
from symgeo.density.formulas import Joint, Single
from symgeo.density.geometry import DensityGeometry, MixtureGeometry
from symgeo.density.product import ProductGeometry, joint_isometry, parts_of
from symgeo.errors import DeclarationError, DomainError
from symgeo.graph.node import Node, has_loops
from symgeo.manifold.manifold import Manifold
from symgeo.symbolic import convexity
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import assumed
from symgeo.symbolic.isometry import Model, find_model
from symgeo.symbolic.legendre import Legendre, find_inverse


def _geometry(declaration: Declaration) -> Geometry:
    if declaration.parts and declaration.potential is None:
        return ProductGeometry(declaration)
    if declaration.components:
        return MixtureGeometry(declaration)
    return (DensityGeometry if declaration.kind == "density" else Geometry)(declaration)


class Compiler:
    """Runs each stage of one declaration when it is first needed."""

    def __init__(self, declaration: Declaration) -> None:
        self.declaration = declaration
        self.geometry = _geometry(declaration)
        self.parts = parts_of(self.geometry, [Compiler(part) for part in declaration.parts])
        if isinstance(self.geometry, ProductGeometry):
            self.geometry.parts = self.parts
        self.legendre = Legendre(self.geometry)
        self._without = functools.cache(self._limit)

    @functools.cached_property
    def convex(self) -> bool:
        if isinstance(self.geometry, DensityGeometry):
            self.geometry.check_identifiable()
        if self.parts:
            return all(part.compiler.convex for part in self.parts)
        return has_loops([self.geometry.inner]) or convexity.check_samples(self.geometry)

    def _sweep(self, constants: Mapping[Node, float]) -> None:
        """A Fisher metric is positive by its form, and a product's is if its parts' are."""
        for part in self.parts:
            if part.constants:
                values = [constants[c] for c in part.constants]
                part.compiler._sweep(dict(zip(part.geometry.constants, values, strict=True)))
        if not self.parts and not isinstance(self.geometry, DensityGeometry):
            convexity.sweep(self.geometry, constants)

    @functools.cached_property
    def density(self) -> Single | Joint | None:
        own = self.declaration
        if self.parts:
            return Joint(self.geometry, self.legendre, self.parts)
        has_one = own.statistic or own.components or own.density is not None
        return (
            Single(self.geometry, self.legendre)
            if has_one and not isinstance(own.variable, tuple)
            else None
        )

    @functools.cached_property
    def model(self) -> Model | None:
        if not self.parts:
            return find_model(self.geometry, self.legendre)
        factors = joint_isometry(self.parts)
        if factors is None:
            return None
        coordinates = Model(factors, None).coordinates
        return Model(factors, find_inverse(self.geometry, coordinates, "y", signs=True))

    @functools.cached_property
    def source(self) -> str:
        convex = self.convex
        if not self.geometry.constants:
            self._sweep({})
        return module_text(self.geometry, self.legendre, self.model, self.density, convex=convex)

    @functools.cached_property
    def module(self) -> ModuleType:
        return loading.module_from_text(self.source)

    def compile(self, constants: Mapping[str, Any]) -> Manifold:
        names = [str(symbol) for symbol in self.declaration.constants]
        values = loading.read_constants(self.declaration.name, names, constants)
        infinite = {name: value for name, value in values.items() if math.isinf(value)}
        if infinite:
            finite = {name: value for name, value in values.items() if name not in infinite}
            return self._without(tuple(infinite.items())).compile(finite)
        manifold = loading.bind(self.module, values, checked=True)
        if values:
            self._sweep(dict(zip(self.geometry.constants, values.values(), strict=True)))
        return manifold

    def _limit(self, infinite: tuple[tuple[str, float], ...]) -> Compiler:
        """The family in the limit of these constants."""
        declaration, ends = self.declaration, dict(infinite)
        limits = {x: sp.sympify(ends[str(x)]) for x in declaration.constants if str(x) in ends}
        own = [c.text for c in self.geometry.domain.constraints]
        relations = [*declaration.domain, *(r for x in limits for r in assumed(x))]
        if any(relation.subs(limits) == sp.false for relation in relations):
            raise DomainError(
                f"the constants {ends} are outside {declaration.name}: {'; '.join(own)}"
            )

        def in_limit(formula: Any) -> Any:
            value = formula.subs(limits)
            if not isinstance(value, sp.Expr) or not value.has(sp.nan, sp.oo, -sp.oo, sp.zoo):
                return value
            for constant, end in limits.items():
                formula = sp.limit(formula, constant, end)
            if formula.has(sp.nan, sp.oo, -sp.oo, sp.zoo, sp.Limit):
                raise DeclarationError(f'"{declaration.name}" has no finite limit at {ends}')
            return formula

        kept = tuple(x for x in declaration.constants if x not in limits)
        parts = tuple(part.compiler._limit(infinite).declaration for part in self.parts)
        return Compiler(replace(declaration.mapped(in_limit), constants=kept, parts=parts))
