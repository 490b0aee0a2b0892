"""A convex set that is declared in SymPy."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp

from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.calculus import along
from symgeo.graph.node import ZERO, Node, like, substitute, variable
from symgeo.graph.ops import where
from symgeo.hilbert import ball, cells, survey
from symgeo.hilbert.base import HilbertSpace
from symgeo.hilbert.boundary import ByFormulas, BySolvers
from symgeo.hilbert.slacks import Slacks
from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import Result, Signature, formula_method
from symgeo.runtime.program import INVALID, UNRESOLVED
from symgeo.runtime.space import Block, Constraint, Point, Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet
from symgeo.symbolic.domain import assumed
from symgeo.symbolic.read import Reader

# A discriminant this little below 0, beside its terms, is that of a line that touches the boundary.
_TOUCHING = Fraction(2) ** -40
_CORNER = 0.02  # The least angle that an outline takes for a corner


class Domain(HilbertSpace):
    """The inside of the convex set where SymPy `inequalities` in `variables` hold.

    A point is `(..., len(variables))`, or a number if there is one variable. The symbols' own
    assumptions count. The boundary is met in closed form for linear and quadratic constraints, and
    by a bracketed root for others. `DeclarationError` if the set is found empty or not convex.

    >>> x, y = sp.symbols("x y")
    >>> print(f"{Domain([x, y], [x**4 + y**4 < 1]).distance([0, 0], [0.5, 0]):.6f}")
    1.098612
    """

    def __init__(self, variables: Any, inequalities: Any) -> None:
        self.variables, self.inequalities = self._arguments = _list(variables), _list(inequalities)
        symbols = self.variables
        distinct = all(isinstance(s, sp.Symbol) for s in symbols) and len({*symbols}) == len(
            symbols
        )
        if not symbols or not distinct:
            raise DeclarationError(f"variables must be distinct SymPy symbols, got {symbols}")
        given = [*(x for symbol in symbols for x in assumed(symbol)), *self.inequalities]
        self._relations = list(dict.fromkeys(x for each in given for x in _strict(each)))
        if not self._relations:
            raise DeclarationError("the domain has no boundary: give at least one inequality")
        self._x = tuple(variable(f"domain.{i}") for i in range(len(symbols)))
        read = _Reader(dict(zip(symbols, self._x, strict=True)), "the domain")
        self._slacks = Slacks(self._x, [read(r.gts) - read(r.lts) for r in self._relations])
        self._closed = [
            slack
            for slack, relation in zip(self._slacks.nodes, self._relations, strict=True)
            if _degree(relation, symbols) <= 2
        ]
        self.space = Space("Domain", tuple(Block(s.name) for s in symbols), self._constraints)
        self._survey()
        formulas = ByFormulas(self._chord, self._rates, self._inside)
        self._boundary = formulas if len(self._closed) == len(self._relations) else self._by_roots()

    def _survey(self) -> None:
        with np.errstate(all="ignore"):
            inside = survey.interior(self._slacks)
            if not len(inside):
                raise DeclarationError(
                    "the domain is empty: no point was found that meets all of "
                    f"{self._relations}. Check the signs."
                )
            plain = all(_degree(relation, self.variables) <= 1 for relation in self._relations)
            gap = None if plain else survey.gap(self._slacks, inside)
        if gap is not None:
            p, q, between = ("(" + ", ".join(f"{x:.10g}" for x in point) + ")" for point in gap)
            raise DeclarationError(
                f"the domain is not convex: it holds {p} and {q}, but not {between} between them. "
                "Check the signs, or add an inequality that picks one convex part."
            )

    def _at(self, nodes: Sequence[Node], p: Point) -> Point:
        return substitute(nodes, dict(zip(self._x, p, strict=True)))

    def _inside(self, p: Point) -> list[Node]:
        return [slack > 0 for slack in self._at(self._slacks.nodes, p)]

    def _constraints(self, p: Point) -> list[Constraint]:
        pairs = zip(self._relations, self._inside(p), strict=True)
        return [Constraint(f"{relation} must hold", holds) for relation, holds in pairs]

    def _gauge(self, p: Point, v: Point) -> Node:
        """1 / t, where p + t v first meets a linear or quadratic constraint; 0 if it never does."""
        w = like("step", self._x)
        slopes = along(self._closed, self._x, w)
        values = dict(zip([*self._x, *w], [*p, *v], strict=True))
        terms = (substitute(x, values) for x in (self._closed, slopes, along(slopes, self._x, w)))
        return reduce(ops.maximum, map(_largest_root, *terms, strict=True), ZERO)

    def _gauges(self, p: Point, q: Point, v: Point) -> Result:
        values = self._gauge(p, tuple(-x for x in v)), self._gauge(q, v)
        return Result(values, list(dict.fromkeys(self._inside(p) + self._inside(q))))

    def _chord(self, p: Point, q: Point) -> Result:
        gauges, requires = self._gauges(p, q, tuple(b - a for a, b in zip(p, q, strict=True)))
        up, down = map(ops.log1p, gauges)
        return Result([up + down, up], requires)

    def _rates(self, p: Point, v: Point) -> Result:
        (behind, ahead), requires = self._gauges(p, p, v)
        return Result([behind + ahead, ahead], requires)

    def _by_roots(self) -> BySolvers:
        space, free = self.space, self.tangents
        known = formula_method(
            Signature("Domain", {"p": space, "q": space, "head": free, "tail": free}, (2,)),
            lambda p, q, a, b: self._gauges(p, q, tuple(x - y for x, y in zip(a, b, strict=True))),
            floor=2.0**-1000,
        )

        def solve(p: Floats, q: Floats, head: Floats, tail: Floats) -> tuple[Any, ...]:
            limits = known(p, q, head, tail, errors="nan").T
            rows = np.flatnonzero(~np.isnan(limits[0]))
            lines = [np.column_stack(x)[rows] for x in ([p, tail, head], [q, head, tail])]
            found = self._slacks.gauge(np.concatenate(lines), limits[:, rows].ravel())
            codes = np.full(len(p), INVALID)
            limits[:, rows] = found.reshape(2, -1)
            codes[rows] = np.where(np.isfinite(limits[:, rows]).all(axis=0), DONE, UNRESOLVED)
            return *limits, codes

        def chord(p: Floats, q: Floats) -> tuple[Any, ...]:
            behind, ahead, codes = solve(p, q, q, p)
            return np.log1p(behind) + np.log1p(ahead), np.log1p(behind), codes

        def rates(p: Floats, v: Floats) -> tuple[Any, ...]:
            behind, ahead, codes = solve(p, p, v, 0 * v)
            return behind + ahead, ahead, codes

        def inside(p: Floats) -> Any:
            return np.where(np.isnan(known(p, p, p, p, errors="nan")[:, 0]), INVALID, DONE)

        # A low cost makes long blocks, which NumPy's calls need.
        return BySolvers(chord, rates, lambda sizes: 500, inside)

    def _touching(self, x: Floats, v: Floats) -> tuple[Floats, Floats]:
        """Where the rays from x along the rows of v leave, and the inward normals: 0 if never."""
        lines = np.column_stack([np.broadcast_to(x, v.shape), v, 0 * v])
        rates = self._slacks.gauge(lines, np.zeros(len(v)))
        exits = x + v * (1 - 2.0**-46) / np.where(rates > 0, rates, np.inf)[:, None]
        with np.errstate(all="ignore"):
            slopes = self._slacks.gradients(exits)
            sizes = np.linalg.norm(slopes, axis=2)
            depths = np.nan_to_num(abs(self._slacks.at(exits)) / sizes, nan=np.inf)
            normals = (slopes / sizes[..., None])[np.arange(len(exits)), depths.argmin(axis=1)]
        return exits, np.where(((x - exits) * normals).sum(axis=1, keepdims=True) > 0, normals, 0)

    def _center(self, P: PointSet, start: Any) -> Any:
        if len(self._x) == 1:
            return self.geodesic(P.arrays[0].min(), P.arrays[0].max(), 0.5)
        return ball.by_facets(self, P.arrays[0], start, self._touching)

    def _corners(self, center: Any) -> Any:
        """They are where the normal still turns between rays that bisection has brought close."""
        spokes = cells.compass(lambda xy: self.norm(center, xy), cells.SPOKES)
        ends = np.stack([spokes[:-1], spokes[1:]], axis=1)
        for _ in range(40):
            middle = ends.mean(axis=1)
            ends = np.stack([ends[:, 0], middle, middle, ends[:, 1]], axis=1).reshape(-1, 2, 2)
            normals = self._touching(center, ends.reshape(-1, 2))[1].reshape(ends.shape)
            ends = ends[np.linalg.norm(normals[:, 0] - normals[:, 1], axis=1) > _CORNER]
            if not len(ends):
                break
        return ends[:, 0]


class _Reader(Reader):
    def _stray(self, symbol: Any) -> DeclarationError:
        return self.fail(f"has the stray symbol {symbol}: it is not among {list(self.symbols)}")


def _list(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def _strict(relation: Any) -> Iterator[Any]:
    """Strict inequalities for the inside of the set where `relation` holds."""
    if relation is sp.false or relation is False:
        raise DeclarationError("the domain is empty: one of its inequalities never holds")
    if isinstance(relation, sp.And):
        for part in relation.args:
            yield from _strict(part)
    elif isinstance(relation, sp.Rel) and relation.rel_op in ("<", "<=", ">", ">="):
        kind = sp.StrictLessThan if "<" in relation.rel_op else sp.StrictGreaterThan
        yield kind(*relation.args, evaluate=False)
    elif isinstance(relation, sp.AppliedPredicate) and relation.function is sp.Q.positive_definite:
        matrix = sp.Matrix(relation.arguments[0])
        if not matrix.is_symmetric():
            raise DeclarationError(f"the domain has {relation}, whose matrix is not symmetric")
        for k in range(1, matrix.rows + 1):  # Sylvester's criterion
            yield from _strict(matrix[:k, :k].det(method="berkowitz") > 0)
    elif relation is not sp.true and relation is not True:
        raise DeclarationError(
            f"the domain has {relation}, which is not an inequality: a union is rarely convex, and "
            "for an equation, eliminate a variable"
        )


def _degree(relation: Any, symbols: Sequence[Any]) -> float:
    slack = relation.gts - relation.lts
    return sp.Poly(slack, *symbols).total_degree() if slack.is_polynomial(*symbols) else np.inf


def _largest_root(value: Node, slope: Node, bend: Node) -> Node:
    """The largest r with value r² + slope r + bend / 2 = 0, or 0 if there is none."""
    if bend is ZERO:
        return -slope / value
    discriminant = slope**2 - 2 * value * bend
    root = ops.sqrt(ops.maximum(discriminant, 0))
    rate = where(slope > 0, -bend / (slope + root), (root - slope) / (2 * value))
    return where(discriminant < -_TOUCHING * slope**2, 0, rate)
