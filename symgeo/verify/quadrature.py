"""Integrals and series with mpmath, by rules that the compiled kernels do not share."""

import contextlib
import itertools
import random
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from symgeo.graph.exact import mp
from symgeo.verify.arithmetic import Undefined, as_fraction, inexact
from symgeo.verify.breakpoints import gaps_of, roots

if TYPE_CHECKING:
    from symgeo.verify.evaluate import Evaluator

Integrand = Callable[[Any], Sequence[Any]]  # Several at once; the first shows where the mass is.
_REACH = 1500  # Of the logarithm of the distance to an end
_SCAN = sorted({s * k for s in (1, -1) for k in (0, 1, 2, 4, 8, 16, 40, 100, 300, 800)})
_MAX_TERMS = 20_000


class Improper(Undefined):
    """An integral or a sum that plainly has no finite value."""


def cuts_of(formula: Any, variable: Any, value: "Evaluator") -> list[Any]:
    """The kinks and the likely peaks of a formula in `variable`."""

    def zeros(gap: Any) -> list[Any]:
        return roots(lambda t: type(value)({**value.point, variable: t})(gap), random.Random(0))

    gaps = [gap for gap in gaps_of(formula) if gap.has(variable) and gap.is_polynomial(variable)]
    return [root for gap in gaps[:8] for root in zeros(gap)]


def _stretched(function: Integrand, low: Any, high: Any) -> Callable[[Any], Any]:
    """The integrand on the whole line. A node's distance to the nearer end is exact."""

    def at(s: Any) -> Any:
        if abs(s) > _REACH:
            raise Undefined("an integral does not converge")
        if low is None or high is None:
            offset = slope = mp.exp(s)
        else:
            small = mp.exp(-abs(s))
            offset = inexact(high - low) * small / (1 + small)
            slope = offset / (1 + small)
        from_low = high is None or (low is not None and s < 0)
        x = low + as_fraction(offset) if from_low else high - as_fraction(offset)
        return np.array([inexact(y) * slope for y in function(x)])

    return at


def _bulk(at: Callable[[Any], Any]) -> tuple[Any, Any] | None:
    """The place and the width of the highest peak; None if all is 0."""
    heights = {}

    def height(s: Any) -> Any:
        if s not in heights:
            heights[s] = -1
            with contextlib.suppress(Undefined):
                heights[s] = abs(at(mp.mpf(s))[0])
        return heights[s]

    k = max(range(len(_SCAN)), key=lambda k: height(_SCAN[k]))
    if height(_SCAN[k]) == 0:
        return None
    if not height(_SCAN[k]) > 0:
        raise Improper("the integrand has no real value on a part of its range")
    if any(height(s) > height(_SCAN[k]) / 2 for s in _SCAN if abs(s) >= 300):
        raise Improper("the integral diverges")
    centre, width = mp.mpf(_SCAN[k]), mp.mpf(max(_SCAN[k + 1] - _SCAN[k], _SCAN[k] - _SCAN[k - 1]))
    for _ in range(60):
        if width <= 1 and min(height(centre - width), height(centre + width)) > height(centre) / 9:
            return centre, width
        width /= 2
        centre = max((centre, centre - width, centre + width), key=height)
    raise Undefined("a peak is too narrow")


def _piece(at: Callable[[Any], Any], tolerance: Any) -> tuple[Any, Any]:
    """The trapezoidal rule after a sinh substitution, with the step halved until it settles."""
    if (bulk := _bulk(at)) is None:
        return 0, 0
    centre, width = bulk

    def term(t: Any) -> Any:
        return at(centre + 2 * width * mp.sinh(t)) * (2 * width * mp.cosh(t))

    step, terms, ends = mp.mpf(1) / 2, [term(0)], []
    for sign in (-1, 1):
        for k in itertools.count(1):
            terms.append(term(sign * k * step))
            if k > 2 and (abs(terms[-1]) <= sum(map(abs, terms)) * tolerance / 1000).all():
                ends.append(sign * k)
                break
    total, mass = sum(terms) * step, sum(map(abs, terms)) * step
    for level in range(8):
        step /= 2
        terms = [term((2 * k + 1) * step) for k in range(ends[0] << level, ends[1] << level)]
        before, total = total, total / 2 + sum(terms) * step
        mass = mass / 2 + sum(map(abs, terms)) * step
        if (abs(total - before) <= tolerance * mass).all():
            return total, mass
    raise Undefined("an integral does not settle")


def integrate(
    function: Integrand, low: Any, high: Any, cuts: Sequence[Any], tolerance: Any
) -> tuple[Any, Any]:
    """The integrals, and those of the absolute values, to which `tolerance` is relative."""
    if inexact(low) > inexact(high):
        total, mass = integrate(function, high, low, cuts, tolerance)
        return -total, mass
    inner = sorted({as_fraction(x) for x in cuts if inexact(low) < inexact(x) < inexact(high)})
    first, last = (as_fraction(x) if mp.isfinite(inexact(x)) else None for x in (low, high))
    ends = [first, *(inner or [Fraction(0)] * (first is None and last is None)), last]
    pieces = [_piece(_stretched(function, *pair), tolerance) for pair in itertools.pairwise(ends)]
    return sum(total for total, _ in pieces), sum(mass for _, mass in pieces)


def summed(function: Integrand, low: Any, high: Any, tolerance: Any) -> tuple[Any, Any]:
    """The same over the integers, for terms that die out quickly."""
    low, high = inexact(low), inexact(high)
    start = int(low if mp.isfinite(low) else min(high, 0))
    total = mass = np.array(0, dtype=object)
    for first, sign, end in ((start, 1, high), (start - 1, -1, low)):
        quiet = 0
        for k in itertools.takewhile(lambda k: (end - k) * sign >= 0, itertools.count(first, sign)):  # noqa: B023
            terms = np.array([*map(inexact, function(Fraction(k)))])
            total, mass = total + terms, mass + abs(terms)
            quiet = quiet + 1 if (abs(terms) * (abs(k) + 1) < tolerance * mass).all() else 0
            if quiet > 20 and not mp.isfinite(end):
                break
            if abs(k - first) > _MAX_TERMS:
                if abs(terms[0] * k) > mass[0] / 50 > 0.1:
                    raise Improper("the sum diverges")
                raise Undefined("a series converges too slowly")
    return total, mass
