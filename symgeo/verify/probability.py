"""Check that the declared density is the one that the geometry belongs to."""

import contextlib
import functools
from typing import Any

from symgeo.errors import Unsupported
from symgeo.graph.node import has_loops
from symgeo.verify.density import Density
from symgeo.verify.evaluate import Point
from symgeo.verify.laws import Outcome, connection_of
from symgeo.verify.quadrature import Improper
from symgeo.verify.subject import Comparison, Failed, Subject, counted

_SPREADS = (1, 1, 2)


def density_of(subject: Subject) -> Density:
    own = subject.declaration
    if own.parts:
        raise Unsupported("the parts are checked one by one")
    if not (own.statistic or own.components or own.density is not None):
        raise Unsupported("no density is declared")
    return Density(own)


def _sample(subject: Subject, density: Density) -> tuple[list[Point], str]:
    points = subject.sample(_SPREADS, density.size)
    sizes = {
        x: n
        for x, n in subject.setting(points[0]).items()
        if x not in subject.declaration.constants
    }
    return points, "".join(f", with {x} = {n}" for x, n in sizes.items())


def mass(subject: Subject) -> Outcome:
    density = density_of(subject)
    points, sizes = _sample(subject, density)

    def total(point: Point) -> Comparison:
        def compare() -> tuple[Any, Any, Any]:
            try:
                return density.expect([point], lambda _: [])[0], 1, None
            except Improper as error:
                raise Failed(
                    f"the density has no mass at {subject.place(point)}: {error}"
                ) from None

        return compare

    count = subject.confirm("the density's mass", points, total, 1e-10)
    return "sampled", f"the density has mass 1, at {counted(count)}{sizes}"


def score_covariance(subject: Subject) -> Outcome:
    """g(v, v) = E[(∂ᵥ log p)²]; with no potential to give it, also T(v, v, v) = E[(∂ᵥ log p)³]."""
    density, geometry = density_of(subject), subject.geometry
    points, sizes = _sample(subject, density)

    def second(point: Point) -> Comparison:
        v = subject.tangent(point)

        def compare() -> tuple[Any, Any, Any]:
            total, square = density.moments(point, v, lambda _, score: [score**2])
            right = square / total  # A wrong mass is the other check's to report.
            if has_loops([geometry.inner]):
                return subject.call("inner", point, v, v), right, None
            return subject.derived([geometry.inner], point, u=v, v=v), right, None

        return compare

    def third(point: Point) -> Comparison:
        v = subject.tangent(point)

        def compare() -> tuple[Any, Any, Any]:
            _, square, cube = density.moments(point, v, lambda _, score: [score**2, score**3])
            minus, plus = (connection(point, alpha, v, v) for alpha in (-1, 1))
            found = subject.call("inner", point, {x: minus[x] - plus[x] for x in v}, v)
            return found, cube, abs(cube) + square**1.5

        return compare

    confirm = functools.partial(subject.confirm, tolerance=1e-10 if subject.oracle.exact else 1e-8)
    count = confirm("g(v, v), against the variance of the score,", points, second)
    law = "g = E[∂ℓ ∂ℓᵀ]"
    if not subject.oracle.exact:
        with contextlib.suppress(Unsupported):  # A third moment need not exist.
            connection = connection_of(subject)
            confirm("T(v, v, v), against the third moment of the score,", points[:2], third)
            law += " and T = E[∂ℓ ∂ℓ ∂ℓ]"
    return "sampled", f"{law}, at {counted(count)}{sizes}"
