"""Decide whether two formulas differ at one point, whatever cancels in them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symgeo.graph.exact import mp, precision
from symgeo.verify.arithmetic import GUARD_BITS, Arithmetic, Undefined, inexact
from symgeo.verify.evaluate import Evaluator, Point
from symgeo.verify.scalars import typed

_PRECISIONS = (168, 384, 1100)
_AGREEMENT = 1e-36
_COARSE_AGREEMENT = 1e-15  # For integrals, infinite sums and derivatives taken numerically
_NEGLIGIBLE = 1e-90


class Difference(NamedTuple):
    entry: tuple[int, ...]
    claimed: Any
    derived: Any


class _Run(NamedTuple):
    rows: list[Difference]
    arithmetic: Arithmetic


def _run(pairs: Sequence[Difference], point: Point, bits: int) -> _Run:
    value, rows = Evaluator(point, Arithmetic(bits)), []
    for entry, *sides in pairs:
        a, b = (np.asarray(value(side), dtype=object) for side in sides)
        if a.shape != b.shape and a.size == b.size == 1:
            a, b = a.reshape(()), b.reshape(())
        if a.shape != b.shape:
            raise ValueError(f"the formulas have different shapes, {a.shape} and {b.shape}")
        rows += [Difference(entry + at, a[at], b[at]) for at in np.ndindex(a.shape)]
    return _Run(rows, value.do)


def _gap(row: Difference) -> Any:
    """0 for equal infinities, and for two formulas that both have no value."""
    a, b = (Fraction(x) if isinstance(x, bool) else x for x in row[1:])
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return inexact(a - b)
    a, b = inexact(a), inexact(b)
    if mp.isfinite(a) and mp.isfinite(b):
        return a - b
    return mp.zero if a == b or (mp.isnan(a) and mp.isnan(b)) else mp.inf


def _steady(a: Any, b: Any) -> bool:
    a, b = inexact(a), inexact(b)
    return a == b or abs(a - b) <= 1e-6 * abs(b) or (mp.isnan(a) and mp.isnan(b))


def _trusted(rough: _Run, fine: _Run) -> bool:
    """Whether no function was given rounding noise that it could pass off as a steady value."""
    before, after = rough.arithmetic.watched, fine.arithmetic.watched
    return len(before) == len(after) and all(
        _steady(a, b) or (continuous and abs(inexact(a)) + abs(inexact(b)) < 1e-30)
        for (a, continuous), (b, _) in zip(before, after, strict=True)
    )


def _slack(pairs: Sequence[Difference], point: Point, run: _Run, bits: int) -> list[Any]:
    """How far each gap moves when the Floats move in their last few bits."""
    slack = [mp.zero] * len(run.rows)
    for number in {x for pair in pairs for side in pair[1:] for x in side.atoms(sp.Float)}:
        if (value := typed(number)).denominator == 1 and abs(value) < 2**40:
            continue
        moved = _run(
            pairs, point | {number: value + value / 2 ** (max(number._prec, 53) - 5)}, bits
        )
        changes = (abs(_gap(a) - _gap(b)) for a, b in zip(moved.rows, run.rows, strict=True))
        slack = [x + change for x, change in zip(slack, changes, strict=True)]
    return slack


def difference(pairs: Sequence[Difference], point: Point) -> Difference | None:
    """The values of an entry that differs, or None if all agree; `Undefined` if it is unclear.

    A gap counts only if it stays the same when the precision more than doubles.
    """
    rough = None
    for bits in _PRECISIONS:
        with precision(bits + GUARD_BITS):
            run = _run(pairs, point, bits)
            tolerance = _COARSE_AGREEMENT if run.arithmetic.coarse else _AGREEMENT
            gaps = [_gap(row) for row in run.rows]
            apart = [
                k
                for k, (gap, row) in enumerate(zip(gaps, run.rows, strict=True))
                if gap
                and not (mp.isfinite(gap) and abs(gap) <= tolerance * abs(inexact(row.derived)))
            ]
            if rough is not None:
                steady = [k for k in apart if _steady(_gap(rough.rows[k]), gaps[k])]
                if steady and _trusted(rough, run):
                    slack = _slack(pairs, point, run, bits)
                    for k in steady:
                        if not abs(gaps[k]) <= slack[k]:
                            return run.rows[k]
                    apart = [k for k in apart if k not in steady]
                floor = 1e-30 if run.arithmetic.coarse else _NEGLIGIBLE
                apart = [k for k in apart if k in steady or abs(gaps[k]) > floor]
            if not apart:
                return None
        rough = run
    raise Undefined("rounding errors do not settle")
