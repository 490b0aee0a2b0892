"""Assemble a family's module: its facts, one function for each formula, and its declaration."""

import pprint
from collections.abc import Iterator, Sequence
from typing import Any

from symgeo.codegen.printer import Printer, bracketed
from symgeo.density.formulas import Joint, Single
from symgeo.density.geometry import DensityGeometry
from symgeo.graph import ops
from symgeo.graph.divergences import POTENTIAL
from symgeo.graph.node import ONE, depends, has_loops
from symgeo.loading import FORMAT
from symgeo.runtime.space import Block
from symgeo.symbolic.curvature import scalar_curvature
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.function import Function
from symgeo.symbolic.isometry import Model
from symgeo.symbolic.legendre import Legendre

_LETTERS = {"natural": ("θ", "F"), "expectation": ("η", "F*")}


def _domain_functions(geometry: Geometry) -> Iterator[Function]:
    domain, x = geometry.domain, geometry.x
    own = [tuple(c) for c in domain.constraints if depends(c.holds, x)]
    yield Function(
        "domain", x, "Each constraint: its wording, its test, and the value to show.", own
    )
    if geometry.constants:
        fixed = [tuple(c) for c in domain.constraints if not depends(c.holds, x)]
        yield Function("constant_domain", (), "The constraints on the constants alone.", fixed)
    chart = geometry.named("x")
    doc = "Coordinates that are free of the domain's simple bounds."
    yield Function("to_chart", x, doc, tuple(map(domain.to_chart, x)))
    back = domain.from_chart(dict(zip(x, chart, strict=True)))
    yield Function("from_chart", chart, "The inverse of `to_chart`.", back)
    regular = ONE if has_loops([geometry.inner]) else geometry.inner  # mpmath integrates slowly.
    yield Function("interior", (), "A point inside the domain.", domain.interior(x, regular))


def _metric_functions(geometry: Geometry) -> Iterator[Function]:
    x, u, v, w = geometry.x, geometry.u, geometry.v, geometry.w
    if geometry.is_scalar:
        yield Function("metric", x, "The rows of g.", tuple(geometry.metric))
    yield Function("inner", x + u + v, "g(u, v).", geometry.inner)
    yield Function("lower_index", x + v, "g v.", geometry.lowered)
    if geometry.has_cubic:
        doc = "The Amari–Chentsov tensor T(u, v, ·)."
        yield Function("cubic", x + u + v, doc, geometry.cubic)
    if geometry.raised is not None:
        yield Function("raise_index", x + w, "g⁻¹ w.", geometry.raised)
        doc = "Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."
        yield Function("connection", (*x, *u, *v, geometry.weight), doc, geometry.connection)
    if geometry.is_scalar and len(x) <= 2 and not has_loops([geometry.inner]):
        doc = "The scalar curvature of the Levi-Civita connection."
        yield Function("scalar_curvature", x, doc, scalar_curvature(geometry))


def _dual_functions(geometry: Geometry, legendre: Legendre) -> Iterator[Function]:
    x, pair = geometry.x, legendre.p + legendre.q
    for side, (letter, potential) in _LETTERS.items():
        yield Function(side, x, f"{letter}.", geometry.coordinates[side])
        yield Function(
            POTENTIAL[side], x, f"{potential}, in the parameters.", geometry.potentials[side]
        )
        inverse = legendre.inverse(side)
        if inverse is not None:
            doc = f"The parameters at {letter}, and the inequalities under which there are any."
            yield Function(
                f"from_{side}", inverse.targets, doc, (inverse.values, [*inverse.requires])
            )
            doc = f"{potential}({letter})."
            yield Function(f"{side}_potential", inverse.targets, doc, legendre.potential(side))
    if geometry.declaration.components:  # Its divergences are integrals of their own.
        return
    yield Function("kl", pair, "KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩.", legendre.kl)
    yield Function("jeffreys", pair, "⟨θ(p) − θ(q), η(p) − η(q)⟩.", legendre.jeffreys)
    for side in legendre.jensen_sides:
        if (jensen := legendre.jensen(side)) is not None:
            letter, f = _LETTERS[side]
            doc = (
                f"α {f}(p) + (1 − α) {f}(q) − {f}(α {letter}(p) + (1 − α) {letter}(q)), α = weight."
            )
            yield Function(f"{side}_jensen", (*pair, geometry.weight), doc, jensen)


def _model_functions(geometry: Geometry, legendre: Legendre, model: Model) -> Iterator[Function]:
    coordinates, p, q = model.coordinates, legendre.p, legendre.q
    yield Function("to_model", geometry.x, "The isometry onto MODEL.", coordinates)
    radii = tuple(factor.radius for factor in model.factors)
    yield Function("model_radii", (), "The scale of each factor of MODEL.", radii)
    yield Function(
        "model_step", p + q, "to_model(q) − to_model(p).", model.steps(geometry, legendre)
    )
    if model.inverse is not None:
        doc = "The inverse of `to_model`, and the inequalities under which there is one."
        targets, values, requires, _ = model.inverse
        yield Function("from_model", targets, doc, (values, [*requires]))


def _coordinate_blocks(geometry: Geometry, side: str) -> list[Block]:
    formulas, blocks = geometry.coordinates[side], []
    for i, formula in enumerate(formulas):
        redundant = geometry.is_redundant(formula)
        name = _LETTERS[side][0] + (str(i) if len(formulas) > 1 else "")
        if side == "natural":
            blocks.append(Block(name, formula.shape, centred=redundant))
        else:
            closed = redundant or any(b.closed for b in geometry.blocks)
            simplex = redundant and geometry.domain.is_zero(ops.total(formula) - 1)
            blocks.append(Block(name, formula.shape, closed, simplex))
    return blocks


def _blocks(blocks: Sequence[Block]) -> str:
    def fields(block: Block) -> dict[str, Any]:
        return {name: value for name, value in block._asdict().items() if value}

    return bracketed([repr(fields(block)) for block in blocks], list, "")


def _header(geometry: Geometry, printer: Printer) -> str:
    """Only safe identifiers and our own text go into the docstring."""
    names = [", ".join(x.data[0] for x in group) for group in (geometry.x, geometry.constants)]
    rows = {"parameters": names[0], "constants": names[1]}
    rows["domain"] = ", ".join(map(printer.inline, geometry.facts.inequalities))
    if geometry.dual:
        rows[geometry.side] = ", ".join(map(printer.inline, geometry.affine))
        rows[POTENTIAL[geometry.side]] = printer.inline(geometry.declared)
    elif isinstance(geometry, DensityGeometry):
        rows["log-density"] = printer.inline(geometry.observations.log_density)
    table = "".join(f"    {name + ':':13}{text}\n" for name, text in rows.items() if text)
    table = table.replace("\\", "\\\\").replace('"', '\\"')
    return (
        f'"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.\n\n'
        f"{table}\n`symgeo.load` traces these formulas into Numba kernels, each on first use.\n"
        '"""\n'
    )


def module_text(
    geometry: Geometry,
    legendre: Legendre,
    model: Model | None,
    density: Single | Joint | None,
    *,
    convex: bool,
) -> str:
    """`convex` is false if some values of the constants make the potential fail to be."""
    declaration, printer = geometry.declaration, Printer()
    facts = {
        "FORMAT": str(FORMAT),
        "NAME": repr(declaration.name),
        "KIND": repr(declaration.kind),
        "PARAMETERS": _blocks(geometry.blocks),
        "CONSTANTS": repr([str(symbol) for symbol in declaration.constants]),
    }
    functions = [*_domain_functions(geometry), *_metric_functions(geometry)]
    if geometry.constants:
        facts["INTEGERS"] = repr([str(x) for x in declaration.constants if x.is_integer])
        facts["CONVEX_FOR_ALL_CONSTANTS"] = repr(convex)
    if geometry.dual:
        functions = [*_dual_functions(geometry, legendre), *functions]
        facts |= {side.upper(): _blocks(_coordinate_blocks(geometry, side)) for side in _LETTERS}
        facts["JENSEN_SIDES"] = repr(legendre.jensen_sides)
        facts["STEEP"] = (
            f"{legendre.steep}  # Whether F is infinite where no parameters represent θ"
        )
    if density is not None:
        functions = [*density.functions(), *functions]
        facts |= {name: repr(value) for name, value in density.facts().items()}
    if model is not None:
        functions += _model_functions(geometry, legendre, model)
        facts["MODEL"] = repr([(factor.kind, len(factor.coordinates)) for factor in model.factors])
    bodies = [
        printer.function(name, [*arguments, *geometry.constants], doc, result)
        for name, arguments, doc, result in functions
    ]
    imports = "".join(f"    {name},\n" for name in sorted(printer.used))
    data = pprint.pformat(declaration.to_data(), width=100, compact=True, sort_dicts=False)
    parts = [
        _header(geometry, printer),
        f"from symgeo.graph.ops import (\n{imports})\n" if imports else "",
        "".join(f"{name} = {text}\n" for name, text in facts.items()),
        *(f"\n{body}" for body in bodies),
        f"\nDECLARATION = {data}\n",
    ]
    return "\n".join(part for part in parts if part)
