"""A family's density, and the integrals that have no closed form, as SymPy objects."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symgeo.density.formulas import Joint, Single
from symgeo.density.variables import over_support
from symgeo.errors import NoClosedForm, Unsupported
from symgeo.graph.node import has_loops
from symgeo.symbolic.charts import writer
from symgeo.symbolic.declaration import Declaration

if TYPE_CHECKING:
    from symgeo.compiler import Compiler


def of_parts(declaration: Declaration, field: Callable[[Declaration], Any]) -> Any:
    if declaration.parts:
        return tuple(of_parts(part, field) for part in declaration.parts)
    return field(declaration)


def statistic(declaration: Declaration) -> tuple[Any, ...]:
    own = [*map(statistic, declaration.parts)] or [declaration.statistic]
    return sum(own, ()) if all(own) else ()


def carrier(declaration: Declaration) -> Any:
    return sp.Add(declaration.carrier or 0, *map(carrier, declaration.parts))


def _mixture(weights: Sequence[Any], components: Sequence[Any]) -> Any:
    return sp.Add(*(w * c for w, c in zip((*weights, 1 - sum(weights)), components, strict=True)))


def mixture_negentropy(weights: Sequence[Any], components: Sequence[Any], *where: Any) -> Any:
    """∫ m log m; `where` is the variable and the support."""
    mixture = _mixture(weights, components)
    return over_support(mixture * sp.log(mixture), *where)


def _against_mixture(own: Declaration, factor: Any) -> Any:
    logarithm = sp.log(_mixture(own.coordinates, own.components))
    return over_support(factor * logarithm, own.variable, own.support)


def mixture_natural(own: Declaration) -> tuple[Any, ...]:
    """θᵢ = ∫ (pᵢ − pₙ) log m."""
    return tuple(_against_mixture(own, c - own.components[-1]) for c in own.components[:-1])


def mixture_cumulant(own: Declaration) -> Any:
    """F = −∫ pₙ log m."""
    return -_against_mixture(own, own.components[-1])


def in_weights(own: Declaration, weights: Sequence[Any]) -> Declaration:
    """The same mixtures, with their weights for parameters."""
    fixed = [relation for relation in own.domain if not relation.has(*own.parameters)]
    return replace(
        own, parameters=tuple(weights), coordinates=tuple(weights), periodic=(), isometry=(),
        potential=mixture_negentropy(weights, own.components, own.variable, own.support),
        domain=(*fixed, sp.Add(*weights) < 1),
    )  # fmt: skip


def _summed(compiler: "Compiler", formula: Callable[["Compiler"], Any]) -> Any:
    own = compiler.declaration
    images = zip((x for part in own.parts for x in part.parameters), own.images, strict=True)
    return sp.Add(*(formula(part.compiler) for part in compiler.parts)).xreplace(dict(images))


def _single(compiler: "Compiler") -> Single:
    if not isinstance(compiler.density, Single):
        raise Unsupported(
            f"{compiler.declaration.name} has no density: declare it by `from_density`, or give "
            "`variable` with `statistic` or `components`"
        )
    return compiler.density


def log_density(compiler: "Compiler") -> Any:
    own = compiler.declaration
    if own.parts:
        return _summed(compiler, log_density)
    observations = _single(compiler).observations
    if own.components:
        return sp.log(_mixture(own.coordinates, own.components))
    if own.density is not None:
        return sp.expand_log(sp.log(own.density))
    return writer(compiler.geometry, {observations.x: own.variable})(observations.log_density)


def entropy(compiler: "Compiler") -> Any:
    if compiler.parts:
        return _summed(compiler, entropy)
    value = _single(compiler).entropy
    if value is None:
        raise NoClosedForm(
            f"the entropy of {compiler.declaration.name} has no formula; its kernel integrates"
        )
    return writer(compiler.geometry)(value)


def _moment(own: Declaration, logarithm: Any, along: Sequence[Any]) -> Any:
    density = _mixture(own.coordinates, own.components) if own.components else own.density
    scores = sp.Mul(*(logarithm.diff(x) for x in along))
    density = sp.exp(logarithm) if density is None else density
    return over_support(density * scores, own.variable, own.support)


def score_moments(compiler: "Compiler", order: int) -> Any:
    """E[∂ℓ ⋯ ∂ℓ] as nested lists of unevaluated integrals."""
    own = compiler.declaration
    if own.parts:
        raise NoClosedForm(f"this tensor of {own.name} holds integrals: take it part by part")
    logarithm = log_density(compiler)
    indices = itertools.product(own.parameters, repeat=order)
    entries = np.array([_moment(own, logarithm, along) for along in indices], dtype=object)
    return entries.reshape([len(own.parameters)] * order).tolist()


def check_closed(compiler: "Compiler", name: str) -> None:
    """Raise unless this divergence of a general density, or of a mixture, has a formula."""
    own, density = compiler.declaration, compiler.density
    if name == "fisher_rao":
        closed = compiler.model is None or not has_loops(compiler.model.coordinates)
    else:
        kl = density.kl if isinstance(density, Single | Joint) else None
        closed = name in ("kl", "jeffreys") and kl is not None and not has_loops([kl])
    if not closed:
        raise NoClosedForm(f"{name} of {own.name} has no formula; its kernel integrates")
