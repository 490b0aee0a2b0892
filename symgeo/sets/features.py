"""Formulas that are computed once for each point, and how to find them in a larger one."""

import functools
import math
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import Bounds
from symgeo.graph.node import CONDITIONS, Dim, Node, as_node, dependents, substitute, variable, walk
from symgeo.native import cache
from symgeo.native.rows import DONE, Group, RowFormula, compile_rows, entries
from symgeo.runtime import threads
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Point
from symgeo.runtime.tiers import DOUBLE, Floats, runs_along

_BLOCK_DOUBLES = 2**16  # In a thread's share of a table


def dims_of(roots: Sequence[Node]) -> tuple[Dim, ...]:
    nodes = walk(roots)
    named = {dim for node in nodes for dim in node.shape if isinstance(dim, str)}
    return tuple(sorted(named | {node.data for node in nodes if node.op == "size"}))


def key_of(*groups: Sequence[Node]) -> str:
    return cache.digest(*(b"".join(node.digest for node in group) for group in groups))


def grouped(nodes: Sequence[Node]) -> list[Group]:
    """Neighbouring scalars share an array."""
    groups: list[Group] = []
    for node in nodes:
        if groups and not node.shape and not groups[-1][0].shape:
            groups[-1] += (node,)
        else:
            groups.append((node,))
    return groups


def bounded_point(f: Formulas, prefix: str) -> tuple[Point, Bounds]:
    """The variables of a point as it is given, and error bounds that know its closed boundaries."""
    given = f.space.variables(prefix)
    return given, Bounds(DOUBLE, f.space.closed(given))


def hoist(
    roots: Sequence[Node], own: Collection[Node], others: Collection[Node], prefix: str
) -> tuple[tuple[Node, ...], list[Node], list[Node]]:
    """Replace the largest parts of `roots` that depend on `own` but not on `others` by variables.

    Returns the new roots, the variables and the parts, scalars first.
    """
    mine = dependents(roots, own) - dependents(roots, others)
    parts = [node for node in walk(roots, lambda node: node not in mine) if node in mine]
    parts.sort(key=lambda node: bool(node.shape))
    names = [variable(f"{prefix}.{i}", x.shape, symmetric=x.symmetric) for i, x in enumerate(parts)]
    uses = {x: y > 0 if x.op in CONDITIONS else y for x, y in zip(parts, names, strict=True)}
    numbers = [ops.where(x, 1, 0) if x.op in CONDITIONS else x for x in parts]
    return substitute(roots, uses), names, numbers


class Kernel:
    """Primitive formulas over rows, in doubles, as `compile_rows` describes."""

    def __init__(
        self, inputs: Sequence[Group], outputs: Sequence[Group], code: Node | None = None, *,
        shared: tuple[int, ...] = (), **options: bool,
    ) -> None:  # fmt: skip
        self.inputs, self.outputs = [group for group in inputs if group], outputs
        self.shared, self._options = shared, options
        self._code = as_node(DONE) if code is None else code
        roots = [self._code, *(node for group in (*inputs, *outputs) for node in group)]
        self._dims, self._shapes = dims_of(roots), {node.shape for node in walk(roots)}
        self._compiled = functools.cache(self._compile)
        self._bound = functools.lru_cache(maxsize=64)(self._bind)
        self._widths = functools.lru_cache(maxsize=64)(self._count_entries)

    def _compile(self, along: bool) -> Callable[..., int]:
        key = key_of(*self.inputs, (), *self.outputs, (self._code,))
        formula = RowFormula(self.inputs, self.outputs, self._code, self._dims)
        return compile_rows(
            cache.digest("sets", key), lambda: formula,
            along=along, shared=self.shared, **self._options,
        )  # fmt: skip

    def at(self, sizes: Mapping[Dim, int]) -> Callable[..., int]:
        """`kernel(count, rows, *arrays)`; an empty array stands for an input with no nodes."""
        return self._bound(tuple(sizes.items()))

    def _bind(self, items: tuple[tuple[Dim, int], ...]) -> Callable[..., int]:
        sizes = dict(items)
        shapes = [[int(sizes.get(dim, dim)) for dim in shape] for shape in self._shapes]
        compiled = self._compiled(runs_along(shapes))
        known = np.array([sizes[dim] for dim in self._dims], dtype=np.int64)
        return lambda count, rows, *arrays: compiled(
            count, rows, known, *[array for array in arrays if array.size]
        )

    def _count_entries(self, items: tuple[tuple[Dim, int], ...]) -> list[int]:
        return [entries(group, dict(items)) for group in self.outputs]

    def widths(self, sizes: Mapping[Dim, int]) -> list[int]:
        """The doubles in a row of each output."""
        return self._widths(tuple(sizes.items()))

    def empty(self, count: int, sizes: Mapping[Dim, int]) -> list[Floats]:
        return [np.empty((count, width)) for width in self.widths(sizes)]


class Features:
    """Formulas in one point and the constants, as a table with a row for each point."""

    def __init__(self, groups: Sequence[Group], fixed: Group, nodes: Sequence[Node]) -> None:
        self._kernel = Kernel([*groups, fixed], grouped(nodes), joined=True)

    def __call__(self, arrays: Sequence[Floats], fixed: Floats, sizes: Mapping[Dim, int]) -> Floats:
        kernel, count = self._kernel.at(sizes), len(arrays[0])
        table = np.empty((count, sum(self._kernel.widths(sizes))))
        step = math.ceil(_BLOCK_DOUBLES / table.shape[1])

        def run(first: int) -> None:
            rows, given = table[first : first + step], [x[first : first + step] for x in arrays]
            kernel(len(rows), np.empty(0, np.int64), *given, fixed, rows)

        threads.parallel(run, range(0, count, step))
        return table


def constants_of(f: Formulas) -> Floats:
    return np.array([*f.constants.values()], dtype=float)
