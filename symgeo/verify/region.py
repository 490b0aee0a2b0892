"""Points at which to compare formulas: at every scale, and on both sides of every breakpoint."""

import contextlib
import itertools
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symgeo.graph.exact import mp, precision
from symgeo.verify.arithmetic import Undefined, as_fraction, identity
from symgeo.verify.breakpoints import beside, gaps_of, roots
from symgeo.verify.evaluate import Evaluator, Point
from symgeo.verify.scalars import SIGNS

Line = Callable[[Any], Point]
_ROOT_BITS = 1300  # A point that solves an equation must do so beyond any precision that tests it.
_SPREADS = (1, 2, 4, 1, 8, 3, 16, 2, 32, 6, 70, 12, 330, 1000)  # Of binary exponents


def variables_of(*formulas: Any) -> list[Any]:
    """Free symbols, indexed bases and matrix symbols, and the symbols in their shapes."""
    tensors = {x for f in formulas for x in f.atoms(sp.IndexedBase, sp.MatrixSymbol)}
    labels = {x.label for x in tensors if isinstance(x, sp.IndexedBase)}
    sizes = [
        size
        for f in formulas
        for x in f.atoms(sp.MatrixExpr, sp.IndexedBase)
        for size in x.shape or ()
    ]
    free = {x for f in (*formulas, *sizes) for x in sp.sympify(f).free_symbols}
    scalars = {x for x in free if isinstance(x, sp.Symbol | sp.Idx)} - labels
    return [*sp.ordered(scalars), *sp.ordered(tensors)]


def _allows(symbol: Any, value: Any) -> bool:
    """Whether a real value meets the symbol's own assumptions."""
    sign = "positive" if value > 0 else "negative" if value < 0 else "zero"
    if getattr(symbol, f"is_{sign}", None) is False:
        return False
    if isinstance(value, Fraction) and value.denominator == 1:
        parity = "odd" if value.numerator % 2 else "even"
        if getattr(symbol, "is_prime", None):
            return value < 2**64 and sp.isprime(value.numerator)
        return False not in (getattr(symbol, f"is_{x}", None) for x in ("integer", parity))
    return not getattr(symbol, "is_integer", None)


class Region:
    """The points that meet the assumptions of the symbols in `formulas`, and the `domain`."""

    def __init__(self, formulas: Sequence[Any], domain: Sequence[Any]) -> None:
        self.domain = [part for relation in domain for part in sp.And.make_args(relation)]
        self.formulas, self.source = formulas, random.Random(0)
        every = sp.Tuple(*formulas, *domain)
        self.variables = variables_of(every)
        self._entries = [*sp.ordered(every.atoms(sp.Indexed, MatrixElement))]
        shapes = [
            size for x in every.atoms(sp.MatrixExpr, sp.IndexedBase) for size in x.shape or ()
        ]
        limits = [
            end for x in every.atoms(sp.Sum, sp.Product) for _, *ends in x.limits for end in ends
        ]
        places = sp.Tuple(*limits, *(index for x in self._entries for index in x.args[1:]))
        self.sizes = sp.Tuple(*shapes).free_symbols
        self.counts = self.sizes | (places.free_symbols & {*self.variables})
        self._reach = int(min(max(map(abs, places.atoms(sp.Integer)), default=0), 1000))
        self._structure = {
            x.arguments[0]: str(x.function.name)
            for x in sorted(self.domain, key=lambda x: "definite" in str(x))
            if isinstance(x, sp.AppliedPredicate) and x.arguments[0].is_Matrix
        }

    def _number(self, symbol: Any, spread: int, centre: int = 0) -> Any:
        source = self.source
        for attempt in range(200):
            if symbol in self.counts:
                value = Fraction(source.randint(1, 3 + min(spread, 5)) - (symbol not in self.sizes))
            elif getattr(symbol, "is_integer", None) or (spread == 3 and source.random() < 0.5):
                value = Fraction(source.randint(0, 2 ** source.randint(1, min(spread, 40) + 2)))
            else:
                value = Fraction(source.randrange(2**20, 2**21) | 1, 2**20)
                value *= Fraction(2) ** (centre + source.randint(-spread, spread - 1))
            value *= 1 if symbol in self.counts and attempt < 50 else source.choice((1, -1))
            if symbol.is_Symbol and symbol.is_imaginary:
                return mp.mpc(0, float(value.numerator % 997 + 1) / 64)
            if getattr(symbol, "_assumptions_orig", {}).get("complex") and not symbol.is_real:
                return mp.mpc(source.uniform(-4, 4), source.uniform(-4, 4))
            if _allows(symbol, value):
                return value
        return Fraction(0)

    def _array(self, symbol: Any, point: Point, spread: int) -> np.ndarray:
        if symbol.shape is None:
            rank = next((len(x.args) - 1 for x in self._entries if x.args[0] == symbol), 1)
            longest = max((int(point[x]) for x in self.counts), default=0)
            shape = (2 * longest + self._reach + 1,) * rank
        else:
            shape = tuple(map(Evaluator(point).whole, symbol.shape))
        if min(shape) < 1 or np.prod(shape, dtype=float) > 10**4:
            raise Undefined(f"{symbol} is empty or too large")
        centre, spread = self.source.randint(-spread, spread) // 2, min(spread, 8)
        kind = symbol if isinstance(symbol, sp.IndexedBase) else sp.Symbol("entry", real=True)
        entries = [self._number(kind, spread, centre) for _ in np.ndindex(shape)]
        array = np.array(entries, dtype=object).reshape(shape)
        match self._structure.get(symbol):
            case "positive_definite":
                return array @ array.T + identity(len(array)) * abs(entries[0]) ** 2 / 4
            case "symmetric":
                return array + array.T
        return array

    def draw(self, spread: int = 1, fixed: Mapping[Any, Any] | None = None) -> Point | None:
        """A point of the region, if one is near a random one of magnitudes 2^±spread."""
        point = dict(fixed or {})
        with contextlib.suppress(Undefined):
            for x in (x for x in self.variables if x not in point):
                own = self.source.choice((spread, spread, 1))
                tensor = isinstance(x, sp.IndexedBase | sp.MatrixSymbol)
                point[x] = self._array(x, point, own) if tensor else self._number(x, own)
            for entry in (x for x in self._entries if x.args[0] in point):
                for index, size in zip(entry.args[1:], point[entry.args[0]].shape, strict=False):
                    if index in point:
                        point[index] %= size
            return self._repaired(point, {*(fixed or ())}, spread)
        return None

    def _broken(self, point: Point) -> list[tuple[Any, Point]]:
        """The relations that fail, with their free indices, over which each must hold."""
        found = []
        for relation in self.domain:
            ranges = {
                index: map(Fraction, range(size))
                for entry in sp.ordered(relation.atoms(sp.Indexed, MatrixElement))
                for index, size in zip(
                    entry.args[1:], np.shape(point.get(entry.args[0], 0)), strict=False
                )
                if index in point and index in relation.free_symbols
            }
            for values in itertools.product(*ranges.values()):
                indices, holds = dict(zip(ranges, values, strict=True)), False
                with contextlib.suppress(Undefined), precision(_ROOT_BITS - 100):
                    holds = Evaluator(point | indices)(relation)
                if not holds:
                    found.append((relation, indices))
        return found

    def meets_inequalities(self, point: Point) -> bool:
        return all(isinstance(relation, sp.Eq) for relation, _ in self._broken(point))

    def _allowed(self, point: Point) -> bool:
        return all(
            isinstance(y, mp.mpc) or _allows(x, y)
            for x, value in point.items()
            if not isinstance(x, sp.MatrixSymbol)
            for y in np.ravel(value)
        )

    def _repaired(self, point: Point, fixed: set[Any], spread: int) -> Point | None:
        """Move across the boundary of one failing relation at a time."""
        broken = self._broken(point)
        for _ in range(6 + 3 * len(broken)):
            if not broken:
                return point
            relation, indices = self.source.choice(broken)
            equation, gaps = isinstance(relation, sp.Eq), gaps_of(relation)
            lines = self._lines(relation, point, indices, fixed)
            if not lines or not gaps:
                return None
            gap = gaps[0] if relation.is_Relational else self.source.choice(gaps)
            line = (
                lines[-1] if equation and self.source.random() < 0.7 else self.source.choice(lines)
            )
            places = self._roots(gap, line, indices, _ROOT_BITS if equation else 200)
            for t in places if equation else self._around(places, spread):
                if self._allowed(moved := line(t)):
                    after = self._broken(moved)
                    if (relation, indices) not in after and len(after) <= len(broken):
                        point, broken = moved, after
                        if not after or self.source.random() < 0.3:
                            break
        return None if broken else point

    def _around(self, places: list[Any], spread: int) -> Iterator[Fraction]:
        """Both sides of each place, ever closer."""
        for place in map(as_fraction, places):
            step = Fraction(self.source.randrange(2**20, 2**21), 2**21) * (abs(place) or 1)
            step *= Fraction(2) ** self.source.randint(-min(spread, 100), min(spread, 100))
            for k in (0, 1, 2, 4, 7, 11, 16, 22, 30, 40, 55, 80):
                for t in (place + step / 2**k, place - step / 2**k):
                    yield from (t, Fraction(round(t)))
        yield from places

    def _roots(self, gap: Any, line: Line, indices: Point, bits: int) -> list[Any]:
        with precision(bits):
            return roots(lambda t: Evaluator(line(t) | indices)(gap), self.source)

    def _lines(self, expr: Any, point: Point, indices: Point, fixed: set[Any]) -> list[Line]:
        """Ways to move what `expr` depends on: one number at a time, and last all in proportion."""
        moving = [x for x in variables_of(expr) if x in point and x not in fixed | self.counts]
        moving = [x for x in moving if not isinstance(point[x], mp.mpc)]
        slots: list[tuple[Any, Any]] = []
        for x in moving:
            named = []
            for entry in (
                e for e in sp.ordered(expr.atoms(sp.Indexed, MatrixElement)) if e.args[0] == x
            ):
                with contextlib.suppress(Undefined):
                    (value := Evaluator(point | indices))(entry)
                    named.append(tuple(map(value.whole, entry.args[1:])))
            slots += [
                (x, at) for at in named or [tuple(map(self.source.randrange, np.shape(point[x])))]
            ]

        def setting(x: Any, index: Any) -> Line:
            def line(t: Any) -> Point:
                array = np.array(point[x], dtype=object)
                array[index] = array[index[::-1] if x in self._structure else index] = t
                return point | {x: array[()]}

            return line

        lines = [setting(*slot) for slot in slots]
        if len(moving) > 1 or any(np.ndim(point[x]) for x in moving):
            lines.append(lambda t: point | {x: point[x] * t for x in moving})
        return lines

    def _at_counts(self, gap: Any, point: Point) -> Iterator[Point | None]:
        """New points at the sizes around a breakpoint, which shape all the arrays."""
        for n in sp.ordered(gap.free_symbols & self.counts):
            for root in self._roots(gap, lambda t, n=n: point | {n: t}, {}, 200):  # type: ignore[misc]
                around = (Fraction(round(as_fraction(root)) + k) for k in (0, 1, -1))
                yield from (self.draw(1, {n: k}) for k in around if 0 < k < 2000 and _allows(n, k))

    def scattered(self) -> Iterator[Point | None]:
        """Without end; None for a draw that missed the region."""
        return (self.draw(spread) for spread in itertools.cycle(_SPREADS))

    def near_breakpoints(self, starts: Sequence[Point]) -> Iterator[Point | None]:
        """Each step starts where the last one ended, so that narrow cases combine."""
        gaps = [*dict.fromkeys(g for f in (*self.formulas, *self.domain) for g in gaps_of(f))]
        gaps += [x for x in self.variables if x.is_Symbol and x not in self.counts]
        for turn, start in enumerate(starts):
            point = start
            for gap in self.source.sample(gaps, len(gaps)) if turn else gaps:
                lines = self._lines(gap, point, {}, set())
                if not lines:
                    yield from () if turn else self._at_counts(gap, point)
                    continue
                line = self.source.choice(lines[:-1] or lines)
                places = self._roots(gap, line, {}, 200)
                found = [x for x in map(line, beside(places, self.source)) if self._allowed(x)]
                held = {
                    x
                    for x in point
                    if found and found[-1][x] is not point[x] and not np.ndim(point[x])
                }
                inside = []
                for moved in found:
                    if self.meets_inequalities(moved):
                        inside.append(self._repaired(moved, held, 1))
                yield from inside or [None]
                if turn and inside and gap not in self.variables:
                    point = inside[self.source.randrange(len(inside[:4]))] or point


def as_relation(condition: Any) -> Any:
    """Membership of a set, and the sign predicates, as relations."""
    if isinstance(condition, sp.Contains):
        return condition.args[1].as_relational(condition.args[0])
    if isinstance(condition, sp.AppliedPredicate):
        name, subject = str(condition.function.name), condition.arguments[0]
        if name in SIGNS:
            return sp.Rel(subject, 0, SIGNS[name])
        if name == "negative_definite":
            return sp.Q.positive_definite(-subject)
    return condition
