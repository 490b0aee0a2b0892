"""The Chernoff exponent: the α that maximises a concave gap J(α) with J(0) = J(1) = 0.

Safeguarded Newton steps in doubles come close. Steps with guaranteed accuracy then confirm the
result, which for an ordinary pair takes one.
"""

import functools
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.graph import ops
from symgeo.graph.bounds import INFINITE, Bounds
from symgeo.graph.calculus import along
from symgeo.graph.node import ONE, Dim, Node, make, rewrite, substitute, variable
from symgeo.native.rows import DONE
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Signature, program, solver_method
from symgeo.runtime.program import UNRESOLVED, separation
from symgeo.runtime.space import Point, number
from symgeo.runtime.tiers import DOUBLE, Floats, Runner
from symgeo.sets.features import Kernel, constants_of, grouped, hoist

EDGE = 2.0**-53  # How near α comes to 0 or 1, where the maximum lies if the supports differ
_LIFT = 2  # Added to an α from integrals, which have no tier to give one near 0 its own digits
_QUICK_STEPS, _STEPS = 24, 200
_CLOSE, _TOLERANCE = 2.0**-19, 2e-9  # Newton's last step; the error after it is about its square.
_FIRST_STATE = np.array([[0.5, 0.0, 1.0, 1.0]])  # α, its bracket, and the last step


def _within(alpha: Floats) -> Floats:
    return np.minimum(np.maximum(alpha, EDGE), 1 - EDGE)


def closed_gap(f: Formulas) -> bool:
    return f.has("natural_jensen") or f.has("natural_potential")


def _settle_empty_bins(node: Node) -> Node:
    """exp(α log 0) does not move with α, though the huge number that stands for log 0 does."""
    if node.op not in ("exp", "expm1", "log_total_exp"):
        return node
    (x,) = node.args
    return make(node.op, ops.where(x < -INFINITE, ops.frozen(x), x))


def _derivatives(f: Formulas, flat: bool, p: Point, q: Point, alpha: Node) -> tuple[Node, ...]:
    """J, J′ and J″."""
    w, p, q = variable("exponent.w"), f.space.levelled(p), f.space.levelled(q)
    if not flat or f.has("natural_jensen"):
        gap = f.scalar("natural_jensen" if flat else "affinity_gap", p, q, w)
    else:
        x, y = f.blocks("natural", p), f.blocks("natural", q)
        mixed = tuple(w * a + (1 - w) * b for a, b in zip(x, y, strict=True))
        at_p, at_q, middle = (f.scalar("natural_potential", z) for z in (x, y, mixed))
        gap = w * at_p + (1 - w) * at_q - middle
    if flat and any(block.closed for block in f.space.blocks):
        (gap,) = rewrite([gap], _settle_empty_bins)
    slope = along([gap], [w], [ONE])
    return substitute([gap, *slope, *along(slope, [w], [ONE])], {w: alpha})


class _Solver:
    def __init__(self, f: Formulas, signature: Signature, flat: bool) -> None:
        self.f, self.fixed, self.flat = f, constants_of(f), flat

        def newton(p: Point, q: Point, alpha: Point) -> list[Node]:
            gap, slope, bend = _derivatives(f, flat, p, q, *alpha)
            # J″ is 0 between points that are equal, or that share a single outcome.
            step = separation(slope / (2.0**-20 * gap - bend + Fraction(2) ** -1000))
            target = alpha[0] + ops.where(gap > INFINITE, 0, step)
            return [separation(gap), target if flat else ops.where(target < -1, -1, target) + _LIFT]

        arguments = {**signature.arguments, "alpha": number("alpha")}
        traced = program(replace(signature, arguments=arguments), newton)
        # As outputs of their own, each is judged relative to itself.
        apart = tuple((node,) for node in traced.outputs[0])
        self._accurate = replace(traced, outputs=apart, shapes=((), ()))

    @functools.cached_property
    def _quick_kernels(self) -> tuple[Kernel, Kernel]:
        """What does not depend on α, and a step from it: Newton's, unless bisection gains more."""
        space, fixed = self.f.space, tuple(self.f.constants)
        p, q = space.variables("p"), space.variables("q")
        state = alpha, low, high, last = tuple(variable(f"state.{i}") for i in range(4))
        bounds = Bounds(DOUBLE, space.closed(p) + space.closed(q))
        _, *slopes = _derivatives(self.f, True, space.clean(p), space.clean(q), alpha)
        (slope, bend), names, parts = hoist([bounds(x)[0] for x in slopes], p + q, [alpha], "pair")
        low, high = ops.where(slope > 0, alpha, low), ops.where(slope < 0, alpha, high)
        target = alpha - slope / bend
        good = (target >= low) & (target <= high) & (abs(target - alpha) <= 0.75 * last)
        new = ops.where(good, target, (low + high) / 2)
        code = ops.where(abs(new - alpha) > _CLOSE, UNRESOLVED, DONE)
        results = [(new, low, high, abs(new - alpha))]
        return (
            Kernel([*space.groups(p), *space.groups(q), fixed], grouped(parts)),
            Kernel(
                [*grouped(names), fixed, state],
                results,
                code,
                listed=True,
            ),
        )

    def _approach(self, arrays: tuple[Floats, ...], sizes: Mapping[Dim, int]) -> Floats:
        count, (prepare, advance) = len(arrays[0]), self._quick_kernels
        rows, parts = np.arange(0, 4 * count, 4), prepare.empty(count, sizes)
        prepare.at(sizes)(count, rows, *arrays, self.fixed, *parts)
        step, state = advance.at(sizes), _FIRST_STATE.repeat(count, 0)
        for _ in range(_QUICK_STEPS):
            count = step(count, rows, *parts, self.fixed, state, state)
            if not count:
                break
        return _within(state[:, 0])

    def prepare(self, sizes: Mapping[Dim, int]) -> tuple[Callable[..., Any], float]:
        runner = Runner(self._accurate, sizes)
        fixed = [self.fixed] if len(self.fixed) else []

        def newton(arrays: Any, alpha: Floats) -> tuple[Floats, Floats]:
            gap, target = np.empty(len(alpha)), np.empty(len(alpha))
            failed = runner.run(len(alpha), [*arrays, alpha, *fixed, gap, target])
            target[failed >> 2] = np.nan
            return gap, target if self.flat else target - _LIFT

        def solve(*arrays: Floats) -> tuple[Any, Any]:
            alpha = self._approach(arrays, sizes) if self.flat else np.full(len(arrays[0]), 0.5)
            gap, target = newton(arrays, alpha)
            rows = np.flatnonzero(~(abs(target - alpha) <= _TOLERANCE))
            codes = np.full(len(alpha), DONE)
            if len(rows):
                evaluate = functools.partial(_on_rows, newton, [x[rows] for x in arrays])
                gap[rows], target[rows] = _bracketed(
                    evaluate, alpha[rows], gap[rows], target[rows], self.flat
                )
                codes[rows] = np.where(np.isnan(target[rows]), UNRESOLVED, DONE)
            return np.stack([gap, _within(target)], axis=1), codes

        return solve, 10 + 1.5 * runner.cost


def _on_rows(newton: Callable[..., Any], arrays: list[Floats], rows: Any, alpha: Floats) -> Any:
    return newton([x[rows] for x in arrays], alpha)


def _bracketed(
    newton: Callable[..., Any], alpha: Floats, gap: Floats, target: Floats, edges: bool
) -> tuple[Floats, Floats]:
    """The gap and the exponent, from Newton's `target` at `alpha`; NaN where none is found.

    With `edges`, a step may go straight to 0 or 1. An integral is too steep there to steer by.
    """
    low, high, last = np.zeros_like(alpha), np.ones_like(alpha), np.full_like(alpha, 2)
    for _ in range(_STEPS):
        target = _within(target)
        step = target - alpha
        at_edge = (target == EDGE) | (target == 1 - EDGE)
        rows = np.flatnonzero(abs(step) > np.where(at_edge, 0, _TOLERANCE))
        if not len(rows):
            return gap, target
        low, high = np.where(step > 0, alpha, low), np.where(step < 0, alpha, high)
        good = (target > low) & (target < high) & np.where(at_edge, edges, abs(step) <= 0.75 * last)
        new = np.where(good, target, (low + high) / 2)[rows]
        last[rows], alpha[rows] = abs(new - alpha[rows]), new
        gap[rows], target[rows] = newton(rows, new)
    target[rows] = np.nan
    return gap, target


def exponent_method(f: Formulas, signature: Signature, flat: bool) -> Pointwise:
    """(p, q) ↦ (the largest gap, its α). The gap is Jensen's if `flat`, and else an integral."""
    return solver_method(signature, _Solver(f, signature, flat).prepare)
