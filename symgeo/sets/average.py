"""Weighted means of formulas over a set, in one pass that stores nothing for each point.

Everything is in doubles, with an error bound. A caller that finds the bound too large takes a way
that certifies each point.
"""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import Bounds, expanded, magnitude
from symgeo.graph.node import (
    ONE,
    Dim,
    Node,
    all_of,
    dependents,
    make,
    rebuild,
    variable,
    walk,
)
from symgeo.native.rows import DONE, Group, entries
from symgeo.runtime import threads
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Result
from symgeo.runtime.program import INVALID, decide
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import DOUBLE, NAN, Floats, row_cost
from symgeo.sets.features import Kernel, constants_of, grouped

_WEIGHT = variable("average.weight")
_BLOCK_NANOSECONDS, _BLOCK_DOUBLES = 1e6, 2**18
_ONE = np.ones(1)
_FINITE = 2**700  # Beyond it, a value may stand for infinity, which no weight makes smaller.
_PRODUCTS_FROM = 7  # The size from which a mean of outer products is left to BLAS
_LINEAR = ("add", "sub", "neg", "symmetrize", "transpose")


class Estimate(NamedTuple):
    """Flat entries, NaN if a requirement may fail, and a bound on the error of each."""

    values: Floats
    errors: Floats


class Average:
    """`finish(means, *given)`, for the means of `terms(x, *given)` over the points x of `space`.

    `given` are single points of the spaces `shared`. With `validate`, an x outside gives NaN.
    """

    def __init__(
        self, f: Formulas, space: Space, terms: Callable[..., Sequence[Node]],
        finish: Callable[..., Result], shared: Sequence[Space] = (), *, validate: bool = False,
    ) -> None:  # fmt: skip
        self.f, self.x = f, space.variables("average.x")
        given = [own.variables(f"average.given{k}") for k, own in enumerate(shared)]
        clean = [own.clean(point) for own, point in zip(shared, given, strict=True)]
        self.groups = [*space.groups(self.x), (_WEIGHT,)]
        pairs = list(zip(shared, given, strict=True))
        self.shared = [*(g for own, point in pairs for g in own.groups(point)), tuple(f.constants)]
        self.closed = [x for own, point in [(space, self.x), *pairs] for x in own.closed(point)]
        self.terms = terms(space.clean(self.x), *clean)
        self.finish = lambda means: finish(means, *clean)
        self.valid = space.valid(self.x) if validate else all_of([])
        self._constants = constants_of(f)
        self._compiled = functools.cache(functools.partial(_Kernels, self))
        self._pass = functools.lru_cache(maxsize=64)(self._prepare)

    def _prepare(self, sizes: tuple[tuple[Dim, int], ...]) -> _Pass:
        wide = any(size >= _PRODUCTS_FROM for _, size in sizes)
        vectors = all(len(x.shape) < 2 for x in self.x)
        return _Pass(self._compiled(wide and vectors), dict(sizes))

    def __call__(
        self, arrays: Sequence[np.ndarray], weights: Floats, sizes: Mapping[Dim, int],
        *given: Floats,
    ) -> Estimate:  # fmt: skip
        """`given` holds the arrays of the shared points. Weights need not sum to 1."""
        fixed = [np.asarray(x, float, "C") for x in (*given, self._constants)]
        return self._pass(tuple(sizes.items()))(arrays, weights, fixed)


class _Kernels:
    """One kernel adds up over the points, and another finishes from the sums."""

    def __init__(self, average: Average, products: bool) -> None:
        self._bounds, self._products = Bounds(DOUBLE, average.closed), products
        self._varying = dependents(average.terms, average.x)
        self._sums: dict[Node, Node] = {}  # For each summand, the variable of its sum
        self._outers: dict[tuple[Node, Node], Node] = {}
        means = tuple(self._mean(ONE, term) for term in average.terms)
        summands = sorted(self._sums, key=lambda node: bool(node.shape))
        inputs = [*average.groups, *average.shared]
        shared = range(len(average.groups), len([group for group in inputs if group]))
        code = ops.where(*expanded([average.valid]), DONE, INVALID)
        self.add = Kernel(inputs, grouped(summands), code, summed=True, shared=(*shared,))
        factors = [(x,) for pair in self._outers for x in pair]
        self.factors = Kernel(inputs, factors, shared=(*shared,)) if factors else None
        self.nodes = dependents([*summands, *itertools.chain(*factors)], average.x)
        sums = [*grouped([self._sums[x] for x in summands]), *zip(self._outers.values())]
        results = self._judged(average.finish(means), average.closed)
        self.finish = Kernel([*sums, *average.shared], grouped(results))

    def _judged(self, result: Result, closed: Sequence[Node]) -> list[Node]:
        bounds = Bounds(DOUBLE, closed)
        holds = all_of(decide(inequality, bounds, False)[0] for inequality in result.requires)
        pairs = [(bounds(node), node.shape) for node in result.values]
        values = [ops.filled(ops.where(holds, x, NAN), shape) for (x, _), shape in pairs]
        return [*values, *(ops.filled(e * DOUBLE.unit, shape) for (_, e), shape in pairs)]

    def _weighed(self, node: Node) -> Node:
        return ops.where(_WEIGHT > 0, _WEIGHT * node, 0)

    def _sum(self, summand: Node, symmetric: bool = True) -> Node:
        name = variable(f"average.sum{len(self._sums)}", summand.shape, symmetric=symmetric)
        return self._sums.setdefault(summand, name)

    def _bounded(self, node: Node) -> tuple[Node, Node]:
        value, error = self._bounds(node)
        if node in self._bounds.may_be_infinite:
            value = ops.where(magnitude(value) < _FINITE, value, NAN)
        return ops.filled(value, node.shape), ops.filled(error + 2 * magnitude(value), node.shape)

    def _quotient(self, total: Node, error: Node) -> Node:
        return make("uncertain", total, error * DOUBLE.unit) / self._sum(_WEIGHT)

    def _mean(self, factor: Node, node: Node) -> Node:
        """The mean of factor · node. Outer products are taken out of what is linear in them."""
        varying = self._varying
        if node not in varying:
            return node if factor is ONE else self._plain(factor) * node
        matrices = (x for x in walk([node], lambda x: len(x.shape) == 2) if x in varying)
        if self._products and len(node.shape) == 2 and any(x.op == "outer" for x in matrices):
            a, b = node.args[0], node.args[-1]
            if node.op == "outer":
                return self._outer(factor * a, b)
            if node.op in _LINEAR:
                return rebuild(node, [self._mean(factor, x) for x in node.args])
            if node.op == "mul" and not (a.shape and b.shape):
                return self._mean(factor * b, a) if a.shape else self._mean(factor * a, b)
            if node.op == "matmul" and a not in varying:
                return a @ self._mean(factor, b)
            if node.op == "matmul" and b not in varying:
                return self._mean(factor, a) @ b
        return self._plain(factor * node)

    def _plain(self, node: Node) -> Node:
        value, error = self._bounded(node)
        total = self._sum(self._weighed(value), node.symmetric)
        return self._quotient(total, self._error_sum(error, error))

    def _error_sum(self, error: Node, term: Node) -> Node:
        """The weighted sum of `term`. Unless the error is 0, it may have underflowed."""
        floor = ops.where(ops.equal(error, 0), 0, self._bounds.tiny)
        return self._sum(self._weighed(term) + floor, False)

    def _outer(self, a: Node, b: Node) -> Node:
        """Its error follows from the mean squares of the two sides (Cauchy and Schwarz)."""
        (x, x_error), (y, y_error) = self._bounded(a), self._bounded(b)
        name = variable(f"average.outer{len(self._outers)}", a.shape + b.shape, symmetric=False)
        total = self._outers.setdefault((self._weighed(x), ops.where(_WEIGHT > 0, y, 0)), name)
        roots = (ops.sqrt(self._error_sum(e, e * e)) for e in (x_error, y_error))
        return self._quotient(ops.symmetrize(total) if a is b else total, ops.outer(*roots))


class _Pass:
    """The kernels at given sizes."""

    def __init__(self, kernels: _Kernels, sizes: Mapping[Dim, int]) -> None:
        self._kernels, self._sizes = kernels, sizes
        self._add, self._finish = kernels.add.at(sizes), kernels.finish.at(sizes)
        self._factors = kernels.factors and kernels.factors.at(sizes)
        sums = len(kernels.finish.inputs) - len(kernels.add.shared)
        self._sums = _slices(kernels.finish.inputs[:sums], sizes)
        self._results = _slices(kernels.finish.outputs, sizes)
        groups = [*kernels.add.inputs, *(kernels.factors.outputs if kernels.factors else ())]
        width = sum(entries(group, sizes) for group in groups if len(group[0].shape) < 2)
        cost = row_cost(kernels.nodes, sizes)
        self._step = math.ceil(min(_BLOCK_NANOSECONDS / cost, _BLOCK_DOUBLES / width) / 8) * 8

    def _block(self, count: int, given: Sequence[Floats]) -> Floats:
        sums, own = np.empty(self._sums[-1].stop), len(self._kernels.add.outputs)
        parts, rows = [sums[place] for place in self._sums], np.empty(count, np.int64)
        if self._add(count, rows, *given, *parts[:own]):
            sums[:] = np.nan
        elif self._factors:
            assert self._kernels.factors
            tables = self._kernels.factors.empty(count, self._sizes)
            self._factors(count, rows, *given, *tables)
            with np.errstate(all="ignore"):
                for part, left, right in zip(parts[own:], tables[::2], tables[1::2], strict=True):
                    part[:] = (left.T @ right).ravel()
        return sums

    def __call__(
        self, arrays: Sequence[np.ndarray], weights: Floats, fixed: Sequence[Floats]
    ) -> Estimate:
        count, step = len(weights), self._step
        given, rest = (
            ([*arrays, weights], fixed) if weights.strides[0] else (arrays, [_ONE, *fixed])
        )

        def block(first: int) -> Floats:
            parts = [np.asarray(x[first : first + step], float, "C") for x in given]
            return self._block(len(parts[0]), [*parts, *rest])

        sums = block(0) if count <= step else _added(block, range(0, count, step))
        found = np.empty(self._results[-1].stop)
        parts = [*map(sums.__getitem__, self._sums), *fixed, *map(found.__getitem__, self._results)]
        self._finish(1, np.empty(1, np.int64), *parts)
        return Estimate(found[: len(found) // 2], found[len(found) // 2 :])


def _slices(groups: Sequence[Group], sizes: Mapping[Dim, int]) -> list[slice]:
    cuts = [0, *itertools.accumulate(entries(group, sizes) for group in groups)]
    return [*starmap(slice, pairwise(cuts))]


def _added(block: Callable[[int], Floats], starts: range) -> Floats:
    """The sum of the blocks, in at most 16 runs, so that neither threads nor memory matter."""
    step = -(-len(starts) // 16)

    def run(first: int) -> Floats:
        total = block(starts[first])
        for start in starts[first + 1 : first + step]:
            threads.check_interrupt()
            total += block(start)
        return total

    with np.errstate(all="ignore"):
        return functools.reduce(np.add, threads.parallel(run, range(0, len(starts), step)))
