"""Run a program on a block of rows, with each row at the cheapest accuracy that is enough.

1. Doubles, with a running error bound.
2. For a divergence, quadrature along the segment between the two points.
3. Double-doubles.
4. Double-doubles with the exponents of exponentials kept apart, which do not overflow.
5. mpmath.
"""

import functools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgeo.graph import ops
from symgeo.graph.bounds import Arithmetic, expanded
from symgeo.graph.node import Dim, Node, as_node, dependents
from symgeo.native import cache, special
from symgeo.native.rows import DONE, RowFormula, compile_rows
from symgeo.runtime.program import UNRESOLVED, Program

Floats = NDArray[np.float64]
Failures = NDArray[np.int64]  # 4 · row + code for each row that has no result

_INTEGER = np.dtype(np.int64)
_NONE = np.empty(0, _INTEGER)
NAN = as_node(2**1100)  # Kernels write NaN for a number that no double holds.
_SUBNORMAL = Fraction(2) ** -1074
DOUBLE = Arithmetic(Fraction(2) ** -53, _SUBNORMAL, special.ACCURACY, exact_zeros=False)
TWOFOLD = Arithmetic(Fraction(2) ** -100, 4 * _SUBNORMAL, special.ACCURACY, exact_zeros=True)
PRECISE = ("twofold", "scaled")  # The tiers in double-doubles
_ALONG = {1: 16, 2: 13}  # The size from which the lanes run along a vector, or a matrix's rows


def runs_along(shapes: Sequence[Sequence[int]]) -> bool:
    """Whether tensors of these shapes are large enough to fill the lanes by themselves."""
    return any(shape[-1] >= _ALONG[len(shape)] for shape in shapes if shape)


def tier_formula(program: Program, tier: str) -> RowFormula:
    arithmetic = TWOFOLD if tier in PRECISE else DOUBLE
    return program.formula(
        arithmetic, first=tier == "first", near=tier == "near", scaled=tier == "scaled"
    )


def row_cost(nodes: Iterable[Node], sizes: Mapping[Dim, int]) -> float:
    """Rough nanoseconds a row. It sets the size of blocks, and never changes a result."""

    def cost(node: Node) -> float:
        shape = [int(sizes.get(dim, dim) or 150) for dim in node.shape]  # A loop's abscissas
        if node.op in ("matmul", "inverse", "pivots", "logdet"):
            d = int(sizes.get(node.args[0].shape[0], node.args[0].shape[0]))
            rate = 0.05 if d < _ALONG[2] or node.op == "inverse" else 0.02
            return rate * d ** (1 + len(node.args[0].shape))
        return math.prod(shape) * (1.0 if node.op in special.FUNCTIONS else 0.05)

    return 0.5 + sum(map(cost, nodes))


class Runner:
    """A program at given sizes. Each tier is compiled when a row first needs it.

    `shared` has the places of the inputs that will always hold a single row.
    """

    def __init__(
        self, program: Program, sizes: Mapping[Dim, int], shared: tuple[int, ...] = ()
    ) -> None:
        self.program, self.sizes, self.shared = program, sizes, shared
        self.size_array = np.array([sizes[dim] for dim in program.dims], dtype=np.int64)
        shapes = [[int(sizes.get(d, d)) for d in node.shape] for node in program.nodes]
        self._along = runs_along(shapes)
        own = [x for k, group in enumerate(program.inputs) if k not in shared for x in group]
        self.cost = row_cost(dependents(program.nodes, own) if shared else program.nodes, sizes)
        self.sharing = functools.cache(functools.partial(Runner, program, sizes))
        self._kernels: dict[str, Callable[..., int]] = {}

    def _compile(self, tier: str) -> Callable[..., int]:
        program, first, twofold = self.program, tier == "first", tier in PRECISE
        return compile_rows(
            cache.digest(program.key, tier),
            functools.partial(tier_formula, program, tier),
            along=self._along,
            listed=not first,
            twofold=twofold,
            shared=self.shared if first else (),
        )

    def kernel(self, tier: str) -> Callable[..., int]:
        return self._kernels.get(tier) or self._kernels.setdefault(tier, self._compile(tier))

    @property
    def compiled(self) -> list[Callable[..., int]]:
        """The kernels of the tiers that rows have needed so far, in order."""
        return [*self._kernels.values()]

    def run(self, count: int, arrays: Sequence[Floats]) -> Failures:
        """Fill the outputs, which follow the inputs among the C-ordered `arrays`."""
        rows = np.empty(count, _INTEGER)
        left = self.kernel("first")(count, rows, self.size_array, *arrays)
        return self._refine(rows[:left], arrays) if left else _NONE

    def _refine(self, rows: Failures, arrays: Sequence[Floats]) -> Failures:
        """Take the rows that the first tier listed through the others."""
        failed = []
        for tier in self.program.later_tiers:
            settled = (rows & 3) != UNRESOLVED
            if settled.any():
                failed.append(rows[settled])
                rows = rows[~settled]
            if not len(rows):
                break
            if tier == "exact":
                from symgeo.runtime.last_resort import resolve  # mpmath is slow to import.

                rows = resolve(self.program, self.sizes, rows, [*map(np.ravel, arrays)])
            else:
                rows = rows[: self.kernel(tier)(len(rows), rows, self.size_array, *arrays)]
        return np.concatenate([*failed, rows])


def evaluate_plainly(
    roots: Sequence[Node], values: Mapping[Node, Any], sizes: Mapping[Dim, int]
) -> list[Floats]:
    """Formulas at one point, in doubles and with no error bound, as validation sees them."""
    outputs = [(ops.filled(x, root.shape),) for x, root in zip(expanded(roots), roots, strict=True)]
    inputs, dims = [(x,) for x in values], [dim for dim in sizes if isinstance(dim, str)]
    key = cache.digest(*(x.digest for x in (*values, *roots)), repr((len(values), dims)))
    formula = RowFormula(inputs, outputs, as_node(DONE), dims)
    kernel = compile_rows(key, lambda: formula, along=True)
    results = [np.empty([int(sizes.get(dim, dim)) for dim in root.shape]) for root in roots]
    flat = [*(np.array(x, dtype=float, order="C") for x in values.values()), *results]
    kernel(1, np.empty(1, np.int64), np.array([sizes[dim] for dim in dims], np.int64), *flat)
    return results
