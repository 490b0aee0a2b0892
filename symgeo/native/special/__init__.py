"""Special functions over `Lanes` and `Twofold`.

Each takes arguments of one of the two types and returns that type; an order is a leading Python
int. With (ulps, floor) = ACCURACY[name], a result is NaN or else

    |error| ≤ ulps · u · (|f| + floor),   u = 2⁻⁵³ for Lanes and 2⁻¹⁰⁰ for Twofold,

plus one subnormal step where it, or its low word, underflows. No lane depends on another.
"""

from collections.abc import Callable
from typing import Any

from symgeo.native.special.exponential import exp, expm1
from symgeo.native.special.gamma import lgamma, polygamma
from symgeo.native.special.logarithm import log, log1p, log_ratio

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": exp,
    "expm1": expm1,
    "log": log,
    "log1p": log1p,
    "log_ratio": log_ratio,
    "lgamma": lgamma,
    "polygamma": polygamma,
}

# "digamma" is polygamma of order 0.
ACCURACY: dict[str, tuple[float, float]] = {
    "exp": (2, 0),
    "expm1": (4, 0),
    "log": (3, 0),
    "log1p": (3, 0),
    "log_ratio": (6, 0),
    "lgamma": (6, 2),
    "digamma": (4, 3),
    "polygamma": (16, 0),
}
