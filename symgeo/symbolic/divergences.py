"""A divergence as a SymPy formula at two given points."""

from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symgeo.algebra.simplify import simplified
from symgeo.errors import DomainError, NoClosedForm
from symgeo.geometry.closed_form import CLOSED_FORMS, distance
from symgeo.graph.divergences import FORMS, side_of
from symgeo.graph.node import Dim, Node, substitute, variable
from symgeo.symbolic.charts import size_symbols
from symgeo.symbolic.entries import spell_out
from symgeo.symbolic.write import Writer

if TYPE_CHECKING:
    from symgeo.compiler import Compiler


def _node(compiler: "Compiler", name: str) -> Node:
    geometry, legendre = compiler.geometry, compiler.legendre
    if name in ("kl", "jeffreys") and not geometry.dual:
        kl, (p, q) = compiler.density.kl, (legendre.p, legendre.q)  # type: ignore[union-attr]
        assert kl is not None
        (back,) = substitute([kl], dict(zip(p + q, q + p, strict=True)))
        return legendre.simplified(kl if name == "kl" else kl + back)
    if name in ("kl", "jeffreys"):
        return getattr(legendre, name)
    if name == "fisher_rao":
        model = compiler.model
        if model is None or model.factors[0].kind not in CLOSED_FORMS:
            raise NoClosedForm(
                f"the distance of {geometry.name} has no formula; its kernel solves for it"
            )
        kinds = [(factor.kind, len(factor.coordinates)) for factor in model.factors]
        x, y = (geometry.at(model.coordinates, end) for end in (legendre.p, legendre.q))
        value = distance(
            kinds,
            [factor.radius for factor in model.factors],
            x,
            y,
            model.steps(geometry, legendre),
        )
        return simplified(value, legendre.facts)
    side = side_of(name, geometry.name, geometry.declaration.kind, legendre.jensen_sides)
    gap, alpha = legendre.jensen(side), geometry.weight
    if gap is None:
        raise NoClosedForm(
            f"{name} of {geometry.name} has no formula: its {side} coordinates have no inverse"
        )
    return FORMS[name].finish(
        alpha, *(substitute([gap], {alpha: w})[0] for w in FORMS[name].weights(alpha))
    )


def divergence_formula(compiler: "Compiler", name: str, p: Any, q: Any, alpha: Any) -> Any:
    """A tensor may be a symbol, which gives sums and matrix expressions, or a list of entries."""
    geometry, legendre = compiler.geometry, compiler.legendre
    given = [*_blocks(p, "p", geometry.x), *_blocks(q, "q", geometry.x)]
    values = {
        node: symbol for symbol, node in geometry.symbols.items() if node in geometry.constants
    }
    values[geometry.weight] = alpha
    pairs = list(zip(legendre.p + legendre.q, given, strict=True))
    sizes: dict[Dim, Any] = size_symbols(geometry.declaration)
    node = _node(compiler, name)
    tensors = [(x, value) for x, value in pairs if x.shape]
    if all(
        isinstance(value, sp.IndexedBase | sp.MatrixExpr) and not isinstance(value, sp.MatrixBase)
        for _, value in tensors
    ):
        sizes |= {x.shape[0]: value.shape[0] for x, value in tensors if value.shape}
        values |= {x: sp.sympify(value, strict=True) for x, value in pairs}
        return Writer(values, sizes)(node)
    spelled = {}
    for x, value in pairs:
        entries = np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)
        entries = entries.reshape(entries.shape[: len(x.shape)])
        nodes = [variable(f"{x.data[0]}.{k}") for k in range(entries.size)]
        values |= {
            y: sp.sympify(entry, strict=True) for y, entry in zip(nodes, entries.flat, strict=True)
        }
        spelled[x] = np.array(nodes).reshape(entries.shape)[()]
        sizes |= dict(zip(x.shape, entries.shape, strict=True))
    return Writer(values, {})(*spell_out([node], spelled, sizes))


def _blocks(point: Any, name: str, parameters: tuple[Node, ...]) -> list[Any]:
    listed = isinstance(point, list | tuple | sp.Tuple) or (
        isinstance(point, sp.MatrixBase) and not parameters[0].shape
    )
    blocks = list(point) if listed else [point]
    if len(parameters) == 1 and parameters[0].shape and len(blocks) > 1:
        return [blocks]
    if len(blocks) != len(parameters):
        raise DomainError(
            f"{name} needs an entry for each of the {len(parameters)} parameters, got {point}"
        )
    return blocks
