"""A family under test: its oracle, points of its domain, and how values are compared there."""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp

from symgeo.errors import ConvergenceError, Unsupported
from symgeo.graph import exact
from symgeo.graph.bounds import expanded
from symgeo.graph.exact import mp
from symgeo.graph.node import Node
from symgeo.manifold.manifold import Manifold
from symgeo.symbolic.charts import size_symbols
from symgeo.symbolic.declaration import Declaration
from symgeo.verify.arithmetic import Undefined, as_fraction, inexact
from symgeo.verify.density import Density, ends
from symgeo.verify.evaluate import Evaluator, Point
from symgeo.verify.oracle import Joint, Oracle, Potential, flat, numbers
from symgeo.verify.region import Region, as_relation

if TYPE_CHECKING:
    from symgeo.family import Family

_PRECISIONS = (320, 960, 2880)
_SPREADS = (1, 2, 1, 4, 2, 6, 4, 8)
_doubles = np.frompyfunc(lambda x: Fraction(float(as_fraction(x))), 1, 1)

Comparison = Callable[[], tuple[Any, Any, Any]]  # Gives what was found, what is right, and a scale


class Failed(Exception):
    """A check found a fault. The message says what and where."""


def oracle_of(declaration: Declaration) -> Oracle:
    if declaration.potential is None and declaration.parts:
        return Joint(declaration, [*map(oracle_of, declaration.parts)])
    if declaration.kind == "density" or declaration.components:
        return Density(declaration)
    return (Oracle if declaration.kind == "metric" else Potential)(declaration)


def _mismatch(comparison: Comparison, tolerance: float) -> str | None:
    """A gap counts only if it stays the same at a higher precision."""
    before, obstacle = None, Undefined("rounding errors do not settle")
    for bits in _PRECISIONS:
        with exact.precision(bits):
            try:
                found, right, scale = comparison()
            except Undefined as error:
                obstacle = error
                continue
            found, right = (np.ravel(np.frompyfunc(mp.convert, 1, 1)(x)) for x in (found, right))
            scale = max(abs(right)) if scale is None else scale
            gaps = [mp.inf if mp.isnan(x) else x for x in abs(found - right)]
            k = max(range(len(gaps)), key=gaps.__getitem__)
            if gaps[k] <= tolerance * scale + 1e-300 or found[k] == float(right[k]) == mp.inf:
                return None
            if before is not None and abs(before[k] - right[k]) <= tolerance * scale / 10:
                return f"{mp.nstr(found[k], 13)}, not {mp.nstr(right[k], 13)}"
            before = right
    raise obstacle


class Subject:
    def __init__(self, family: "Family", constants: Mapping[str, float]) -> None:
        self.family, self.compiler, self.declaration = family, family._compiler, family.declaration
        self.geometry, self.oracle = self.compiler.geometry, oracle_of(family.declaration)
        own = self.declaration
        self._given = {x: Fraction(constants[str(x)]) for x in own.constants if str(x) in constants}
        self._sizes = [n for n in size_symbols(own).values() if n.is_Symbol]
        self._squares = [x for x in own.parameters if x.is_Matrix and x.is_square]
        domain = [*map(as_relation, own.domain), *map(sp.Q.symmetric, self._squares)]
        self._region = Region([*own.parameters, *own.constants], domain)
        self._source, self._compiled = random.Random(0), functools.cache(self._compile)

    def rounded(self, point: Point) -> Point:
        """Doubles, as a kernel is given. Probabilities stand for their normalised selves."""
        point = {x: _doubles(value) for x, value in point.items()}
        for x, node in zip(self.declaration.parameters, self.geometry.x, strict=True):
            if node in self.geometry.domain.simplices:
                point[x] = point[x] / point[x].sum()
        return point

    def _has_room(self, point: Point, margin: Fraction) -> bool:
        """Whether a point stays inside when a parameter is rounded, or differentiated."""
        moves = itertools.product(self.declaration.parameters, (1 - margin, 1 + margin))
        return all(self._region.meets_inequalities(point | {x: point[x] * k}) for x, k in moves)

    def draw(self, spread: int, fixed: Mapping[Any, Any]) -> Point:
        own = (*self.declaration.parameters, *self.declaration.constants, *self._sizes)
        for attempt in range(80):
            point = self._region.draw(spread + attempt % 10 // 8 * attempt // 4, fixed)
            if point is not None:
                point |= self.rounded({x: point[x] for x in own})
                if self._has_room(point, Fraction(1, 2 ** (16 + attempt // 3))):
                    return {x: point[x] for x in own}
        raise Unsupported("no point was found in the domain")

    def observation(self, point: Point) -> Any:
        """A point of the support."""
        x, support = self.declaration.variable, self.declaration.support
        if isinstance(support, sp.Set):
            low, high, counts = ends(support, Evaluator(point))
            low = as_fraction(low if mp.isfinite(inexact(low)) else min(inexact(high), 2) - 4)
            width = as_fraction(min(inexact(high) - inexact(low), 6))
            value = low + width * Fraction(self._source.randint(1, 255), 256)
            return Fraction(round(value) if counts else float(value))
        square = [sp.Q.symmetric(x)] if x.is_Matrix and x.is_square else []
        region = Region([x], [*(support or ()), *square])
        region.source = self._source
        for _ in range(200):
            if (found := region.draw(1, self.setting(point))) is not None:
                return _doubles(found[x])
        raise Unsupported("no point was found in the support")

    def setting(self, point: Point) -> Point:
        """The constants and the sizes."""
        return {x: value for x, value in point.items() if x not in self.declaration.parameters}

    def sample(self, spreads: Sequence[int], size: int | None = None) -> list[Point]:
        """A point for each spread. They take turns at two settings of the constants."""
        square = {x.rows for x in self._squares}
        sizes = {n: Fraction(size or (2 if n in square else 3)) for n in self._sizes}
        settings = [self.setting(self.draw(k, self._given | sizes)) for k in (1, 2)]
        return [*map(self.draw, spreads, itertools.cycle(settings))]

    @functools.cached_property
    def points(self) -> list[Point]:
        return self.sample(_SPREADS if self.oracle.exact else _SPREADS[:2])

    def centred(self, blocks: Iterable[Any], redundant: Iterable[bool]) -> list[Any]:
        return [
            x - x.sum() / x.size if flag else x for x, flag in zip(blocks, redundant, strict=True)
        ]

    def tangent(self, point: Point, change: Point | None = None) -> Point:
        """`change`, or a random one, less what the parameters cannot do."""
        geometry, parameters = self.geometry, self.declaration.parameters
        if change is None:
            draw = np.frompyfunc(
                lambda _: Fraction(self._source.randint(-99, 99) * 3 + 1, 256), 1, 1
            )
            change = {x: draw(point[x]) for x in parameters}
            change |= {x: change[x] + change[x].T for x in self._squares}
        exactly = np.frompyfunc(Fraction, 1, 1)
        idle = (*geometry.domain.simplices, *(geometry.logits if geometry.dual else ()))
        blocks = self.centred(
            (exactly(change[x]) for x in parameters), (x in idle for x in geometry.x)
        )
        return dict(zip(parameters, blocks, strict=True))

    def derived(
        self, roots: Sequence[Node], point: Point, alpha: int = 0, **tangents: Point
    ) -> list[Any]:
        """The values of the compiler's formulas; `tangents` are named u, v and w."""
        geometry, known = self.geometry, {self.geometry.weight: mp.mpf(alpha)}
        given = [(node, point[x]) for x, node in geometry.symbols.items()]
        for name, tangent in tangents.items():
            given += zip(getattr(geometry, name), tangent.values(), strict=True)
        for node, value in given:
            known[node] = np.ravel(numbers(value)) if len(node.shape) == 1 else numbers(value)
        sizes: dict[Any, int] = {n.name: int(point[n]) for n in self._sizes}
        return exact.evaluate(expanded(roots), known, sizes, mp.prec)

    def as_tangent(self, blocks: Sequence[Any], like: Point) -> Point:
        pairs = zip(like.items(), blocks, strict=True)
        return {
            x: np.resize(np.array(block, dtype=object), np.shape(v))[()] for (x, v), block in pairs
        }

    def _compile(self, *values: float) -> Manifold:
        return self.family.compile(
            **dict(zip(map(str, self.declaration.constants), values, strict=True))
        )

    def manifold(self, point: Point) -> Manifold:
        return self._compiled(*(float(point[x]) for x in self.declaration.constants))

    def call(self, method: str, *points: Point, **options: Any) -> np.ndarray:
        """A kernel's result at points and tangents, flattened."""
        manifold = self.manifold(points[0])
        result = getattr(manifold, method)(*(self.doubles(manifold, p) for p in points), **options)
        return np.concatenate(
            [np.ravel(x) for x in (result if isinstance(result, tuple) else [result])]
        )

    def doubles(self, manifold: Manifold, point: Point) -> Any:
        blocks = [np.array(point[x], dtype=float) for x in self.declaration.parameters]
        pairs = zip(blocks, self.geometry.x, strict=True)
        return manifold.formulas.space.point(
            [x.ravel() if len(n.shape) == 1 else x for x, n in pairs]
        )

    def place(self, point: Point) -> str:
        short = np.vectorize(lambda x: float(f"{float(x):.6g}"))
        shown = (x for x in point if x not in self._sizes)
        return ", ".join(f"{x}={short(np.squeeze(point[x])).tolist()}" for x in shown)

    def confirm(
        self, what: str, points: Sequence[Point], compare: Callable[[Point], Comparison],
        tolerance: float,
    ) -> int:  # fmt: skip
        """Raise `Failed` where a comparison fails; else count the points that had an answer."""
        count, obstacle = 0, ""
        for point in points:
            try:
                fault = _mismatch(compare(point), tolerance)
            except (Undefined, ConvergenceError) as error:
                obstacle = str(error)
                continue
            if fault is not None:
                raise Failed(f"{what} is {fault}, at {self.place(point)}")
            count += 1
        if not count:
            raise Unsupported(f"{what} could not be computed: {obstacle}")
        return count

    def shown(self, side: str, entries: np.ndarray, point: Point) -> np.ndarray:
        """Flattened θ or η as users see it: a redundant θ has mean 0."""
        nodes = self.geometry.coordinates[side]
        lengths = {dim: int(point.get(n, n)) for dim, n in size_symbols(self.declaration).items()}
        cuts = np.cumsum([int(np.prod([lengths[dim] for dim in x.shape])) for x in nodes])
        flags = (side == "natural" and self.geometry.is_redundant(x) for x in nodes)
        return flat(self.centred(np.split(entries, cuts[:-1]), flags))


def counted(count: int) -> str:
    return f"{count} point{'s' * (count != 1)}"
