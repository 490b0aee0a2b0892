"""A formula made ready to run: its arrays, its conditions and how it is judged accurate."""

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symgeo.graph import ops
from symgeo.graph.bounds import INFINITE, Arithmetic, Bounds, expanded, magnitude
from symgeo.graph.calculus import along
from symgeo.graph.functions import coarse
from symgeo.graph.node import (
    FALSE,
    TRUE,
    ZERO,
    Dim,
    Node,
    Shape,
    all_of,
    fused,
    has_loops,
    make,
    rewrite,
    substitute,
    variable,
    walk,
)
from symgeo.graph.ops import where
from symgeo.graph.relative import RelativeBounds
from symgeo.graph.scaled import Scaled, Scaling, has_exponentials
from symgeo.native import cache
from symgeo.native.rows import DONE, Group, RowFormula

# Why a row has no result: it needs more accuracy than was tried (or a solver gave up), an argument
# is outside its domain, or the result would be.
UNRESOLVED, INVALID, OUTSIDE = 0, 1, 2
TOLERANCE = Fraction(2) ** -34  # 5.8e-11, inside the promised 1e-10
_LARGEST = sys.float_info.max
_LOG_LARGEST, _LOG_LEAST = 709.783, -745.134  # Beyond these, exp rounds to ∞ and to 0.


def divergence(x: Node) -> Node:
    """Mark `x` as vanishing, with its gradient, where the first two points meet."""
    return make("separation" if has_loops([x]) else "divergence", x)  # Integrands do not cancel.


def separation(x: Node) -> Node:
    """Mark `x` as vanishing where the first two points meet."""
    return make("separation", x)


def vanishing(build: Callable[..., Sequence[Node]]) -> Callable[..., list[Node]]:
    """The formula `build`, with each of its results marked as a `separation`."""
    return lambda *points: [*map(separation, build(*points))]


@dataclass(frozen=True)
class Program:
    inputs: tuple[Group, ...]
    outputs: tuple[Group, ...]
    shapes: tuple[Shape, ...]  # Of the nodes of each output
    valid: Node = TRUE
    requires: tuple[Node, ...] = ()  # Inequalities; the row is OUTSIDE if one fails.
    closed: tuple[Node, ...] = ()  # The variables that may lie on a boundary
    pair: tuple[Group, Group] = ((), ())  # The variables of the first two points
    entrywise: bool = False  # Whether to try for relative accuracy in each scalar of an output
    floor: Fraction = Fraction(0)  # An absolute error that is good enough

    @functools.cached_property
    def nodes(self) -> list[Node]:
        return walk([self.valid, *self.requires, *_flat(self.outputs), *_flat(self.inputs)])

    @functools.cached_property
    def dims(self) -> tuple[Dim, ...]:
        named = (dim for node in self.nodes for dim in node.shape if isinstance(dim, str))
        return tuple(sorted({*named, *(node.data for node in self.nodes if node.op == "size")}))

    @functools.cached_property
    def key(self) -> str:
        groups = (
            *self.inputs,
            *self.outputs,
            (self.valid,),
            self.requires,
            self.closed,
            *self.pair,
        )
        parts = (b"".join(node.digest for node in group) for group in groups)
        return cache.digest(
            *parts, repr((len(self.inputs), self.shapes, self.entrywise, self.floor))
        )

    @functools.cached_property
    def later_tiers(self) -> list[str]:
        """Those after the first that may help. More digits do not make a rule converge."""
        if has_loops(self.nodes):
            return ["twofold"]
        near = any(node.op == "divergence" for node in self.nodes)
        scaled = has_exponentials(_flat(self.outputs))
        return ["near"] * near + ["twofold"] + ["scaled"] * scaled + ["exact"]

    def formula(
        self,
        arithmetic: Arithmetic,
        *,
        first: bool = False,
        near: bool = False,
        scaled: bool = False,
        final: bool = False,
    ) -> RowFormula:
        """The values, and a code for each row that is DONE only if their error bound is met.

        The `first` tier validates. The `scaled` one keeps exponents apart. The `final` one takes
        what it still cannot tell from 0 as 0.
        """
        bounds = (RelativeBounds if first else Bounds)(arithmetic, self.closed)
        outputs, accurate = [], TRUE
        for group, shape in zip(self.outputs, self.shapes, strict=True):
            nodes = rewrite(group, functools.partial(self._unmark, near=near))
            parts = [*map(Scaling(), nodes)] if scaled else []
            nodes = tuple(part.plain() for part in parts) or nodes
            if scaled:
                values, sure = zip(*(_within_range(part, bounds) for part in parts), strict=True)
                accurate &= all_of(sure)
            else:
                values, errors = zip(*map(bounds, nodes), strict=True)
                accurate &= self._accurate(values, errors, arithmetic, first)
            if arithmetic.underflow and not bounds.may_be_infinite.isdisjoint(nodes):
                # Only huge arguments can give a true value that passes for infinity.
                modest = fused(all_of(magnitude(x) < 2**100 for x in _flat(self.inputs)))
                accurate &= modest | all_of(magnitude(value) <= INFINITE for value in values)
                values = tuple(map(_saturated, values))
            if len(values) == 1 and not shape and not self.entrywise:  # Never −0
                values = (where(ops.equal(values[0], 0), 0, values[0]),)
            outputs.append(tuple(ops.filled(value, shape) for value in values))
        holds, fails = TRUE, FALSE
        for inequality in self.requires:
            surely, surely_not = decide(inequality, bounds, final)
            holds, fails = holds & ops.every(surely), fails | ~ops.every(~surely_not)
        code = where(fails, OUTSIDE, where(fused(holds & accurate), DONE, UNRESOLVED))
        if isinstance(bounds, RelativeBounds):
            code = where(fused(all_of(bounds.premises)), code, UNRESOLVED)
            code = where(fused(*expanded([self.valid])), code, INVALID)
        return RowFormula(self.inputs, outputs, code, self.dims)

    def _floor(self, arithmetic: Arithmetic) -> Fraction:
        """No precision shows that an integral is exactly 0, so its last tier has a floor."""
        plain = not any(node.op in ("divergence", "separation") for node in self.nodes)
        if arithmetic.exact_zeros and plain and has_loops(_flat(self.outputs)):
            return max(self.floor, Fraction(2) ** -42)
        return self.floor

    def _accurate(self, values: Group, errors: Group, arithmetic: Arithmetic, first: bool) -> Node:
        scales = [ops.largest(magnitude(value)) for value in values]
        whole = functools.reduce(ops.maximum, scales)
        if not self.entrywise:
            scales = [whole] * len(scales)
        elif not first and len(scales) > 1:  # An entry that cancels to 0 never has any digits.
            scales = [ops.maximum(scale, whole * Fraction(2) ** -56) for scale in scales]
        unit = arithmetic.unit
        floor = (
            self._floor(arithmetic) + (0 if arithmetic.underflow else Fraction(2) ** -1080)
        ) / unit
        tolerance = (TOLERANCE if arithmetic.underflow else Fraction(2) ** -54) / unit

        def met(value: Node, error: Node, scale: Node) -> Node:
            if not (value.shape and arithmetic.underflow):
                # A difference, so that an infinite error and value give NaN, which fails.
                return error - tolerance * scale <= floor
            if error in (ZERO, magnitude(value)):  # At most one rounding
                return magnitude(value) <= _LARGEST
            return ops.every(error <= _LARGEST) & (ops.largest(error) - tolerance * scale <= floor)

        return all_of(map(met, values, errors, scales, strict=True))

    def _unmark(self, node: Node, *, near: bool) -> Node:
        if node.op not in ("divergence", "separation"):
            return node
        if near and node.op == "divergence":
            return self._near(node.args[0])
        same = all_of(ops.equal(coarse(p), coarse(q)) for p, q in zip(*self.pair, strict=True))
        return where(same, 0, node.args[0])

    def _near(self, value: Node) -> Node:
        """D(p : p + δ) = ∫₀¹ (1 − t) f″(t) dt with f(t) = D(p : p + tδ), by Simpson's rule.

        Nothing in f″ cancels as δ shrinks. The rule is exact where f″ is quadratic; the second
        difference, which overstates its error, stands for it.
        """
        ps, qs = self.pair
        steps = [variable(f"step.{i}", p.shape, symmetric=False) for i, p in enumerate(ps)]
        (bend,) = along(along([value], qs, steps), qs, steps)
        deltas = [q - p for p, q in zip(ps, qs, strict=True)]
        # A bin that is empty in both adds 0/0; any tiny content makes that the 0 that it is.
        starts = [
            where(ops.equal(p, 0) & ops.equal(q, 0), Fraction(2) ** -200, p)
            if p in self.closed
            else p
            for p, q in zip(ps, qs, strict=True)
        ]
        fixed = dict(zip([*ps, *steps], [*starts, *deltas], strict=True))

        def at(t: float) -> Node:
            moved = {q: p + t * delta for q, p, delta in zip(qs, starts, deltas, strict=True)}
            return substitute([bend], fixed | moved)[0]

        start, middle, end = at(0), at(0.5), at(1)
        roughness = (coarse(start) + coarse(end) - 2 * coarse(middle)) / 8
        angles = [node.args[0] for node in walk([value]) if node.op in ("sin", "cos")]
        for far, near in zip(
            angles, substitute(angles, dict(zip(qs, ps, strict=True))), strict=True
        ):
            # Points that are whole turns apart look alike at all three nodes.
            roughness = where(ops.every(magnitude(far - near) < 1), roughness, coarse(start) + 1)
        return make("uncertain", (start + 2 * middle) / 6, roughness)


def _flat(groups: tuple[Group, ...]) -> list[Node]:
    return [node for group in groups for node in group]


def _saturated(value: Node) -> Node:
    return where(magnitude(value) > INFINITE, coarse(value) * 2**300, value)


def _within_range(x: Scaled, bounds: Bounds) -> tuple[Node, Node]:
    """The value, and whether it is accurate or else surely beyond the doubles, as ∞ or as 0."""
    (factor, slack), (exponent, doubt), (value, error) = map(bounds, (*x, x.plain()))
    size, slack, doubt = magnitude(factor), slack * bounds.unit, doubt * bounds.unit
    margin = doubt + magnitude(exponent) * 2**-50 + 2**-20
    huge = ops.log(size - slack) + coarse(exponent) - margin > _LOG_LARGEST
    tiny = ops.log(size + slack) + coarse(exponent) + margin < _LOG_LEAST
    sound = (slack + size * doubt < TOLERANCE * size) & (magnitude(exponent) < 1400)
    sound &= magnitude(value) <= _LARGEST
    accurate = error * bounds.unit - TOLERANCE * ops.largest(magnitude(value)) <= 0
    endless = coarse(factor) * ops.exp(magnitude(exponent) + 1000)
    value = where(huge, endless, where(tiny, 0, value))
    return value, ops.every(huge | tiny | sound) | accurate


def decide(inequality: Node, bounds: Bounds, final: bool) -> tuple[Node, Node]:
    """Where an inequality surely holds, and where it surely fails."""
    if inequality in (TRUE, FALSE):
        return inequality, ~inequality
    low, high = inequality.args
    gap, error = bounds(high - low)
    if error in (ZERO, magnitude(gap)) and bounds.unit == 2**-53:  # One rounding keeps the sign.
        return (gap > 0, gap <= 0) if inequality.op == "less" else (gap >= 0, gap < 0)
    gap, doubt = coarse(gap), error * bounds.unit
    tied = (abs(gap) <= doubt) & (doubt < Fraction(2) ** -1080 if final else ops.equal(error, 0))
    if inequality.op == "less":
        return gap > doubt, (gap < -doubt) | tied
    return (gap > doubt) | tied, gap < -doubt
