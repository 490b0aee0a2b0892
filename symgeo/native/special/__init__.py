"""Special functions over `Lanes` and `Twofold`.

Each takes arguments of one of the two types and returns that type; an order is a leading Python
int. With (ulps, floor) = ACCURACY[name], a result is NaN or else

    |error| ≤ ulps · u · (|f| + floor),   u = 2⁻⁵³ for Lanes and 2⁻¹⁰⁰ for Twofold,

plus one subnormal step where it, or its low word, underflows. No lane depends on another.
"""

from collections.abc import Callable
from typing import Any

from symgeo.native.special.bessel_i import bessel_i_ratio, log_bessel_i
from symgeo.native.special.bessel_k import bessel_k_moment, log_bessel_k
from symgeo.native.special.error_function import erf, erfc, log_erfc
from symgeo.native.special.exponential import exp, expm1
from symgeo.native.special.gamma import lgamma, polygamma
from symgeo.native.special.logarithm import log, log1p, log_ratio
from symgeo.native.special.trigonometric import atan2, cos, sin

FUNCTIONS: dict[str, Callable[..., Any]] = {
    "exp": exp,
    "expm1": expm1,
    "log": log,
    "log1p": log1p,
    "log_ratio": log_ratio,
    "lgamma": lgamma,
    "polygamma": polygamma,
    "sin": sin,
    "cos": cos,
    "atan2": atan2,
    "erf": erf,
    "erfc": erfc,
    "log_erfc": log_erfc,
    "log_bessel_i": log_bessel_i,
    "bessel_i_ratio": bessel_i_ratio,
    "log_bessel_k": log_bessel_k,
    "bessel_k_moment": bessel_k_moment,
}

# "digamma" is polygamma of order 0.
ACCURACY: dict[str, tuple[float, float]] = {
    "exp": (2, 0),
    "expm1": (4, 0),
    "log": (3, 0),
    "log1p": (4, 0),
    "log_ratio": (6, 0),
    "lgamma": (6, 2),
    "digamma": (4, 3),
    "polygamma": (16, 0),
    "sin": (4, 0),
    "cos": (4, 0),
    "atan2": (4, 0),
    "erf": (8, 0),
    "erfc": (12, 0),
    "log_erfc": (10, 0),
    "log_bessel_i": (12, 0),
    "bessel_i_ratio": (20, 0),
    "log_bessel_k": (4, 1),
    "bessel_k_moment": (12, 0),
}
