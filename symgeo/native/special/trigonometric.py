"""sin, cos and atan2."""

import math
from fractions import Fraction
from typing import Any

from symgeo.native.lanes import Lanes, copysign, maximum, rint, where
from symgeo.native.special.blocks import (
    PI,
    ROUNDER,
    Real,
    by_precision,
    lookup,
    outlined,
    remainder,
    series,
    times,
)
from symgeo.native.twofold import Twofold

_STEPS = 32


def _sine(quarter_turns: int, x: Real) -> Real:
    """sin(x + quarter_turns · π/2), or NaN for |x| ≥ 2⁴⁰."""
    k = rint(x.hi * float(2 / PI))
    r = remainder(x, k, PI / 2, 3)
    square = r * r
    odd = r * series(square, lambda i: Fraction((-1) ** i, math.factorial(2 * i + 1)), 0.62)
    even = series(square, lambda i: Fraction((-1) ** i, math.factorial(2 * i)), 0.62)
    quadrant = (k + (ROUNDER + quarter_turns)).bits()
    result = where((quadrant & 1).equals(0), odd, even + 0.0)  # The sum renormalises.
    reduced = abs(x.hi) < 2.0**40
    if isinstance(x, Twofold):  # The remainder errs by 2⁻¹⁵⁹ |x|, which shows next to a zero.
        reduced = reduced & (abs(result.hi) >= abs(x.hi) * 2.0**-58)
    return where(reduced, where((quadrant & 2).equals(0), result, -result), math.nan)


_turned = by_precision(_sine, _sine)


def sin(x: Real) -> Real:
    return _turned(0, x)


def cos(x: Real) -> Real:
    return _turned(1, x)


def _angle_of_step(mp: Any, i: int) -> Any:
    return mp.atan(mp.mpf(i) / _STEPS)


@outlined
def atan2(y: Real, x: Real) -> Real:
    """The angle of the point (x, y); NaN at the origin."""
    # The remainder of a double-double quotient must not underflow.
    scale = where(maximum(abs(x.hi), abs(y.hi)) < 2.0**400, 2.0**600, 1.0)
    rise, run = times(abs(y), scale), times(abs(x), scale)
    steep = rise.hi > run.hi
    slope = where(steep, run, rise) / where(steep, rise, run)
    index = rint(slope.hi * _STEPS)
    step = index * (1 / _STEPS)
    r = (slope - step) / (slope * step + 1.0)
    fine = r * series(r * r, lambda i: Fraction((-1) ** i, 2 * i + 1), 0.26 / _STEPS**2)
    angle = lookup(_angle_of_step, 2 * _STEPS, index) + fine
    angle = where(steep, Twofold.of(PI / 2) - angle, angle)
    angle = where(x.hi < 0.0, Twofold.of(PI) - angle, angle)
    return times(angle.hi if isinstance(x, Lanes) else angle, copysign(1.0, y.hi))
