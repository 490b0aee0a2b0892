"""Closed forms for integrals, found from their values and confirmed at far more digits or points.

Unlike a symbolic integrator, this always stops, and gives the same answer on every machine.
"""

import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.graph import exact, ops
from symgeo.graph.bounds import expanded
from symgeo.graph.node import ONE, PI, ZERO, Node, add_all, as_node, substitute
from symgeo.integrals.line import Line, Z
from symgeo.runtime.tiers import Floats

BITS = 120
EULER, _ZETA_3 = -ops.polygamma(0, 1), -ops.polygamma(2, 1) / 2
_BASES = (
    (ONE,),
    (ONE, PI**2),
    (ONE, EULER, ops.log(2), ops.log(PI)),
    (ONE, PI, 1 / PI, ops.sqrt(2)),
    (ONE, EULER, EULER**2, PI**2),
    (ONE, EULER, EULER**2, EULER**3, PI**2, EULER * PI**2, _ZETA_3),
)
_PLACES = (-47.5, -7.5, -1.25, 0.375, 2.5, 9, 41)
_MAX_DEGREE = 9  # Of a numerator and a denominator together


def constant(value: Any) -> Node:
    """A number known to `BITS` bits, by an integer relation (PSLQ); else as its 30 digits."""
    with exact.precision(BITS):
        if abs(value) < 1e-28:
            return ZERO
        for basis in _BASES:
            numbers = [value, *exact.evaluate(expanded(basis), {}, {}, BITS)]
            # A chance relation is some 1e10 times less likely than one at these sizes.
            largest = round(10 ** min(18 / len(numbers), 5))
            found = exact.mp.pslq(numbers, tol=1e-28, maxcoeff=largest, maxsteps=2000)
            if found and found[0]:
                pairs = zip(found[1:], basis, strict=True)
                return add_all(Fraction(-k, found[0]) * term for k, term in pairs)
        return as_node(Fraction(exact.mp.nstr(value, 30)))


def rational(x: Node, points: Floats, values: Floats, scales: Floats) -> Node | None:
    """The ratio of polynomials with simple coefficients that has these values, within 1e-11."""
    central = slice(len(points) // 4, len(points) - len(points) // 4)
    for degree in range(_MAX_DEGREE + 1):
        for above in range(degree + 1):
            found = _fit(points[central], values[central], above, degree - above)
            if found is None:
                continue
            top, bottom = (np.polyval(np.array(c[::-1], dtype=float), points) for c in found)
            if (np.abs(top - values * bottom) <= 1e-11 * scales * np.abs(bottom)).all():
                numerator, denominator = (add_all(c * x**k for k, c in enumerate(p)) for p in found)
                return numerator / denominator
    return None


def _fit(points: Floats, values: Floats, above: int, below: int) -> list[list[Fraction]] | None:
    powers = points[:, None] ** np.arange(max(above, below) + 1)
    system = np.hstack([powers[:, : above + 1], -values[:, None] * powers[:, : below + 1]])
    system /= np.abs(system).max(axis=1, keepdims=True)
    if len(points) < system.shape[1] + 4:
        return None
    solution = np.linalg.lstsq(system[:, :-1], -system[:, -1])[0]
    if not np.isfinite(solution).all():
        return None
    numbers = [Fraction(c).limit_denominator(256) for c in (*solution, 1.0)]
    return [numbers[: above + 1], numbers[above + 1 :]]


def _extreme_value(offset: Node, ratio: Node) -> Node:
    """From E[z] = −γ and E[exp(r z)] = Γ(1 + r)."""
    mean = ops.expm1(offset + ops.lgamma(1 + ratio))
    return mean - offset + EULER * (ratio - 1) - ops.log(ratio)


def _two_sided(offset: Node, ratio: Node) -> Node:
    return abs(offset) + ratio * ops.expm1(-abs(offset) / ratio) + (ratio - 1 - ops.log(ratio))


def _poisson_kernel(offset: Node, ratio: Node) -> Node:
    """log(1 + (δ + r z)²) is the boundary value of a harmonic function."""
    return ops.log1p(((1 - ratio) ** 2 + offset**2) / (4 * ratio))


# Standard log-densities h, each with the KL from h(z) to h(δ + r z) + log r.
_KNOWN_KL = (
    (Z - ops.exp(Z), _extreme_value),
    (-abs(Z) - ops.log(2), _two_sided),
    (-ops.log1p(Z**2) - ops.log(PI), _poisson_kernel),
)


def closed_kl(
    p: Line, q: Line, is_zero: Callable[[Node], bool], tidy: Callable[[Node], Node]
) -> Node | None:
    """KL(p : q) for shifted and scaled copies of a standard density that has a formula."""
    for (standard, formula), sign in itertools.product(_KNOWN_KL, (1, -1)):
        (mirrored,) = substitute([standard], {Z: sign * Z})
        gaps = [substitute([p.log_density - mirrored], {Z: as_node(z)})[0] for z in _PLACES]
        if all(map(is_zero, gaps)):
            return formula(sign * tidy((p.shift - q.shift) / q.scale), tidy(p.scale / q.scale))
    return None
