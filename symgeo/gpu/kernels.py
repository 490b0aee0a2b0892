"""The source of CUDA kernels: a formula over rows, and copies of a few rows to and from a table.

Arrays keep their own axes, strides and dtypes, so nothing is copied to broadcast or convert them.
Every kernel starts with `count, workers, listed`, the batch's extents and the sizes of vectors.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from llvmlite import ir

from symgeo.errors import Unsupported
from symgeo.gpu.layouts import Blocks, Threads
from symgeo.gpu.translate import Translator, indented, snippet
from symgeo.graph.node import REDUCTIONS, STRUCTURAL, Dim, Node, walk
from symgeo.native.emit import Emitter
from symgeo.native.lanes import DOUBLES, I64, Int, Lanes, builder, building
from symgeo.native.memory import Buffer
from symgeo.native.rows import RowFormula
from symgeo.runtime.program import INVALID, OUTSIDE, UNRESOLVED

_BLOCK = (
    "worker, lane, lanes = int(cuda.blockIdx.x), int(cuda.threadIdx.x), int(cuda.blockDim.x)",
    "shared = cuda.shared.array(0, double)",
)


class Operand(NamedTuple):
    """An array, the index into each of its batch axes, and its own last axis if it has one."""

    name: str
    batch: tuple[str, ...]
    width: Dim | None

    def at(self, entry: str) -> str:
        index = [*self.batch, *([] if self.width is None else [entry])]
        return f"{self.name}[{', '.join(index) or '()'}]"


class Plan(NamedTuple):
    rank: int  # Of the batch
    dims: tuple[Dim, ...]
    inputs: tuple[Operand, ...]
    outputs: tuple[Operand, ...]
    blocks: bool  # Whether the worker of a row is a block of threads, or else one thread

    def size(self, dim: Dim | None) -> str:
        return f"d{self.dims.index(dim)}" if isinstance(dim, str) else str(dim or 1)

    def each(self, operand: Operand, statement: str) -> list[str]:
        """`statement` for this lane's entries `e` of the operand's row, which `{}` stands for."""
        return [
            f"for e in range(lane, {self.size(operand.width)}, lanes):",
            f"    {statement.format(operand.at('e'))}",
        ]

    def kernel(self, extra: Sequence[str], body: Sequence[str], *, listed: bool) -> list[str]:
        arguments = [
            "count, workers, listed", *(f"n{k}" for k in range(self.rank)),
            *map(self.size, self.dims), *(x.name for x in (*self.inputs, *self.outputs)), *extra,
        ]  # fmt: skip
        lines = [f"row = {'listed[place] >> 2' if listed else 'place'}", "i0 = row"]
        for k in reversed(range(1, self.rank)):
            lines += [f"i{k} = i0 % n{k}", f"i0 = i0 // n{k}"]
        return [
            f"def kernel({', '.join(arguments)}):",
            *indented(_BLOCK if self.blocks else ["worker, lane, lanes = cuda.grid(1), 0, 1"]),
            "    if worker < workers:",
            "        for place in range(worker, count, workers):",
            *indented(indented(indented([*lines, *body]))),
        ]


class Source(NamedTuple):
    text: str
    table: Sequence[float] = ()
    planes: int = 0  # Vectors of scratch that each worker needs


def _write(formula: RowFormula, plan: Plan, twofold: bool) -> Threads:
    sizes = {dim: Int(snippet(plan.size(dim), I64)) for dim in plan.dims}
    layout = (Blocks if plan.blocks else Threads)(sizes)
    values: dict[Node, Any] = {}
    for group, operand in zip(formula.inputs, plan.inputs, strict=True):
        for k, node in enumerate(group):
            values[node] = (
                Buffer((operand.at("{}"),), 1)
                if node.shape
                else Lanes(snippet(f"real({operand.at(str(k))})", DOUBLES))
            )
    roots = [formula.code, *(node for group in formula.outputs for node in group)]
    if any(len(x.shape) > 1 or x.op in STRUCTURAL - REDUCTIONS for x in walk(roots)):
        raise Unsupported("a formula with matrices does not run on a GPU")
    values = Emitter(roots, values, layout, twofold=twofold).values
    for group, operand in zip(formula.outputs, plan.outputs, strict=True):
        for k, node in enumerate(group):
            if node.shape:
                for entry, _ in layout.span(0, layout.count(node.shape)):
                    value = layout.load(values[node], entry)
                    layout.store(Buffer((operand.at("{}"),), 1), entry, value)
            else:
                snippet(f"{operand.at(str(k))} = {{}}", ir.VoidType(), values[node].hi.value)
    snippet("code = int({})", ir.VoidType(), values[formula.code].hi.value)
    return layout


def _report(plan: Plan) -> Iterator[str]:
    """Fill a row that failed, and list it unless that is all that it is due."""
    yield f"excused = code == {OUTSIDE} and beyond == beyond"
    yield "filler = beyond if excused else nan"
    if plan.blocks:  # Every lane has written the scalars.
        yield "cuda.syncthreads()"
    for operand in plan.outputs:
        yield from plan.each(operand, "{} = filler")
    yield f"if code == {INVALID}:"
    for operand in plan.inputs:
        yield from indented(plan.each(operand, "excused |= real({0}) != real({0})"))
    if plan.blocks:
        yield "    excused = cuda.syncthreads_or(int(excused)) != 0"
    yield f"if lane == 0 and (code == {UNRESOLVED} or (strict and not excused)):"
    yield "    left[cuda.atomic.add(written, 0, 1)] = 4 * row + code"


def formula_kernel(formula: RowFormula, plan: Plan, *, listed: bool, twofold: bool) -> Source:
    """It lists in `left` the rows that need another tier or an error, and counts in `written`."""
    function = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), []), "row")
    with building(ir.IRBuilder(function.append_basic_block())):
        layout = _write(formula, plan, twofold)
        builder().ret_void()
    translator = Translator(function.module)
    body = [*translator.body(function)]
    if listed:  # A row that has failed for good stays in the list.
        body = ["code = listed[place] & 3", f"if code == {UNRESOLVED}:", *indented(body)]
    body += ["if code >= 0:", *indented(_report(plan))]
    extra = ["table", "scratch", "left", "written", "strict", "beyond"]
    lines = [*translator.device_functions(), *plan.kernel(extra, body, listed=listed)]
    return Source("\n".join(lines), translator.table, layout.planes)


def copy_kernel(plan: Plan, *, fetch: bool) -> Source:
    """Copy the listed rows of the inputs into tables, or else tables into those of the outputs."""
    operands = plan.inputs if fetch else plan.outputs
    tables = [f"t{k}" for k in range(len(operands))]
    body = [
        line
        for x, t in zip(operands, tables, strict=True)
        for line in plan.each(x, f"{t}[place, e] = {{}}" if fetch else f"{{}} = {t}[place, e]")
    ]
    return Source("\n".join(plan.kernel(tables, body, listed=True)))
