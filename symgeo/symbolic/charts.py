"""The same family in other coordinates, as a new declaration."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sympy as sp

from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplify
from symgeo.errors import DeclarationError, NoClosedForm
from symgeo.graph import ops
from symgeo.graph.node import Dim, Node, depends, variable
from symgeo.models import Factor
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import assumed
from symgeo.symbolic.entries import spell_out
from symgeo.symbolic.legendre import Legendre
from symgeo.symbolic.read import dimension
from symgeo.symbolic.write import Writer


def size_symbols(declaration: Declaration) -> dict[Dim, Any]:
    return {dimension(n): n for x in declaration.parameters for n in getattr(x, "shape", ())}


def writer(geometry: Geometry, more: Mapping[Node, Any] | None = None) -> Writer:
    known = {node: symbol for symbol, node in geometry.symbols.items()}
    return Writer({**known, **(more or {})}, size_symbols(geometry.declaration))


def _substituted(formula: Any, substitution: Mapping[Any, Any]) -> Any:
    """A vector's new value may be elementwise, with a free index."""

    def entry(old: Any) -> Any:
        new = substitution[old.base]
        if isinstance(new, sp.IndexedBase):
            return new[old.indices]
        free = {i for x in new.atoms(sp.Indexed) for i in x.indices} & new.free_symbols
        bound = {
            i: sp.Dummy("j", integer=True) for total in new.atoms(sp.Sum) for i in total.variables
        }
        renamed = new.replace(lambda x: isinstance(x, sp.Sum), lambda x: x.xreplace(bound))
        return renamed.subs(dict.fromkeys(free, old.indices[0]))

    entries = {x: entry(x) for x in formula.atoms(sp.Indexed) if x.base in substitution}
    return formula.xreplace({**substitution, **entries})


def reparameterized(
    declaration: Declaration, parameters: Sequence[Any], substitution: Mapping[Any, Any]
) -> Declaration:
    changes = {old: sp.sympify(new, strict=True) for old, new in substitution.items()}
    missing = [x for x in declaration.parameters if x not in changes and x not in parameters]
    if missing or not set(changes) <= set(declaration.parameters):
        raise DeclarationError(
            f"`substitution` must give each of the parameters {list(declaration.parameters)} "
            f"that is not kept, and nothing else; got {list(changes)}"
        )
    own = tuple(relation for x in changes for relation in assumed(x))
    periodic = tuple((x, period) for x, period in declaration.periodic if x not in changes)
    new = replace(declaration, domain=own + declaration.domain, periodic=periodic)
    new = new.mapped(lambda formula: _substituted(formula, changes))
    if declaration.kind == "metric" and not declaration.parts:
        old = sp.Matrix([changes.get(x, x) for x in declaration.parameters])
        jacobian = old.jacobian(list(parameters))
        new = replace(new, potential=sp.ImmutableDenseMatrix(jacobian.T * new.potential * jacobian))
    domain = tuple(relation for relation in new.domain if relation is not sp.true)
    return replace(new, parameters=tuple(parameters), domain=domain)


def in_coordinates(geometry: Geometry, legendre: Legendre, side: str) -> Declaration:
    declaration, inverse = geometry.declaration, legendre.inverse(side)
    if inverse is None:
        raise NoClosedForm(
            f'no formula was found for the parameters of "{geometry.name}" in its {side} '
            f"coordinates; the compiled family's from_{side} solves for them"
        )
    taken = {str(x) for x in declaration.constants}
    columns = any(isinstance(x, sp.MatrixSymbol) for x in declaration.parameters)
    sizes, symbols = size_symbols(declaration), {}
    for i, target in enumerate(inverse.targets):
        name = ("theta" if side == "natural" else "eta") + (
            f"_{i + 1}" if len(inverse.targets) > 1 else ""
        )
        name += "_" * (name in taken)
        symbols[target] = _symbol(
            name, [sizes[d] for d in target.shape], columns, _sign(target, inverse.requires)
        )
    write = writer(geometry, symbols)
    facts = Facts((*geometry.facts.inequalities, *inverse.requires), inverse.unit_sums)
    domain = [write(x) for x in inverse.requires]
    domain += [sp.Eq(write(ops.total(x)), 1) for x in inverse.unit_sums]
    fixed = [r for r in declaration.domain if not r.has(*declaration.parameters)]
    redundant = any(geometry.is_redundant(x) for x in geometry.coordinates[side])
    if side == "expectation" and redundant and not inverse.unit_sums:
        raise NoClosedForm(
            f'the η of "{geometry.name}" has a fixed sum other than 1, which no domain can declare'
        )
    isometry, images = [], [geometry.read(y, "the parts") for y in declaration.images]
    for kind, ys, radius in declaration.isometry:
        mapped = simplify(
            geometry.at([geometry.read(y, "the isometry") for y in ys], inverse.values), facts
        )
        isometry.append(Factor(kind, tuple(map(write, mapped)), radius))
    return replace(
        declaration,
        parameters=tuple(symbols.values()),
        side=side,
        potential=write(legendre.potential(side)),  # type: ignore[arg-type]
        coordinates=tuple(symbols.values()),
        domain=tuple(relation for relation in (*fixed, *domain) if relation is not sp.true),
        periodic=(),
        images=tuple(map(write, geometry.at(images, inverse.values))),
        isometry=tuple(isometry),
    )


def _sign(target: Node, requires: Sequence[Node]) -> dict[str, bool]:
    signs = {"positive": target > 0, "negative": -target > 0, "nonnegative": target >= 0}
    return next(({name: True} for name, test in signs.items() if test in requires), {"real": True})


def _symbol(name: str, sizes: list[Any], column: bool, sign: dict[str, bool]) -> Any:
    if not sizes:
        return sp.Symbol(name, **sign)
    if len(sizes) == 1 and not column:
        return sp.IndexedBase(name, shape=tuple(sizes), **sign)
    return sp.MatrixSymbol(name, sizes[0], sizes[1] if len(sizes) == 2 else 1)


def symbol_like(parameter: Any, name: str, **assumptions: bool) -> Any:
    sizes = [size for size in getattr(parameter, "shape", ())[:2] if size != 1]
    return _symbol(
        name, sizes, isinstance(parameter, sp.MatrixSymbol), {"real": True, **assumptions}
    )


def at_size(geometry: Geometry, sizes: Mapping[str, int]) -> tuple[Declaration, dict[Any, Any]]:
    """The family with a scalar for each free entry, and the entry that each of those stands for.

    The free entries are a matrix's upper triangle, and all but the last of a probability vector
    or of logits, whose last is 0.
    """
    declaration = geometry.declaration
    wanted = sorted(dim for dim in size_symbols(declaration) if isinstance(dim, str))
    if sorted(sizes) != wanted or not all(int(n) == n and n > 0 for n in sizes.values()):
        example = ", ".join(f"{dim}=2" for dim in wanted)
        raise ValueError(
            f'index tensors of "{geometry.name}" need the sizes ({example}); got {dict(sizes)}'
        )
    values, entries, symbols = {}, {}, {}
    for symbol, x in zip(declaration.parameters, geometry.x, strict=True):
        shape = [int(sizes.get(dim, dim)) for dim in x.shape]  # type: ignore[arg-type]
        array: Any = np.empty(shape, dtype=object)
        for index in np.ndindex(*shape):
            array[index] = variable(f"{x.data[0]}{sorted(index)}") if index else x
        if x in (*geometry.domain.simplices, *geometry.logits):
            array[-1] = (
                1 - sum(array[:-1], ops.number(0))
                if x in geometry.domain.simplices
                else ops.number(0)
            )
        for index in np.ndindex(*shape):
            if array[index].op == "variable" and array[index] not in symbols:
                symbols[array[index]] = new = (
                    sp.Symbol(f"{symbol}{list(index)}", real=True) if index else symbol
                )
                column = (0,) * (isinstance(symbol, sp.MatrixSymbol) and len(index) == 1)
                entries[new] = symbol[index + column] if index else symbol
        values[x] = array[()]
    write = writer(geometry, symbols)
    own = [x for x in geometry.facts.inequalities if depends(x, geometry.x)]
    potential, *tests = spell_out([geometry.declared, *own], values, sizes)  # type: ignore[arg-type]
    fixed = [r for r in declaration.domain if not r.has(*declaration.parameters)]
    domain = [write(x) for test in tests for x in np.ravel(test)]
    domain = [sp.Lt(*x.args) if isinstance(x, sp.LessThan) else x for x in domain]
    blocks = spell_out(geometry.affine, values, sizes)  # type: ignore[arg-type]
    coordinates = [
        y
        for block, formula in zip(blocks, geometry.affine, strict=True)
        for y in _free(geometry, np.asarray(block), formula)
    ]
    if geometry.side == "natural" and (geometry.logits or geometry.domain.simplices):
        potential -= _gauge_share(geometry, blocks, values, sizes)
    return Declaration(
        declaration.name, declaration.kind, tuple(entries), write(potential),
        tuple(map(write, coordinates)),
        tuple(x for x in (*fixed, *domain) if x is not sp.true), declaration.constants,
        side=geometry.side,
    ), entries  # fmt: skip


def _free(geometry: Geometry, block: np.ndarray, formula: Node) -> list[Node]:
    """A block of affine coordinates, less the entries that the others determine."""
    if block.ndim == 2:
        return list(block[np.triu_indices(len(block))])
    if not geometry.is_redundant(formula):
        return list(np.ravel(block))
    return [x - block[-1] if geometry.side == "natural" else x for x in block[:-1]]


def _gauge_share(
    geometry: Geometry, blocks: list[Any], values: Mapping[Node, Any], sizes: Any
) -> Node:
    """What F loses when θ is shifted to make its last entry 0."""
    sums = spell_out([ops.total(x) for x in geometry.coordinates["expectation"]], values, sizes)
    parts = zip(blocks, sums, geometry.affine, strict=True)
    return sum(
        (block[-1] * total for block, total, f in parts if geometry.is_redundant(f)), ops.number(0)
    )
