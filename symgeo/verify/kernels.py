"""Check the compiled kernels against the declaration under mpmath."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.geometry.closed_form import CLOSED_FORMS
from symgeo.graph.exact import mp
from symgeo.verify.evaluate import Point
from symgeo.verify.isometry import distance
from symgeo.verify.laws import Outcome
from symgeo.verify.oracle import Potential
from symgeo.verify.probability import density_of
from symgeo.verify.subject import Comparison, Failed, Subject, counted

Case = Callable[[Point], Comparison]


def _inner(subject: Subject, point: Point) -> Comparison:
    u, v = subject.tangent(point), subject.tangent(point)

    def compare() -> tuple[Any, Any, Any]:
        gram = subject.oracle.gram(point, [u, v])
        return subject.call("inner", point, u, v), gram[0, 1], mp.sqrt(abs(gram[0, 0] * gram[1, 1]))

    return compare


def _coordinates(subject: Subject, side: str, point: Point) -> Comparison:
    oracle = subject.oracle
    assert isinstance(oracle, Potential)
    return lambda: (
        subject.call(f"to_{side}", point),
        subject.shown(side, oracle.coordinates(side)(point), point),
        None,
    )


def _two_points(
    subject: Subject, name: str, right: Callable[..., Any], near: bool, p: Point
) -> Comparison:
    q = subject.draw(2 if subject.oracle.exact else 1, subject.setting(p))
    if near:  # Where naive formulas cancel.
        q = subject.rounded({x: p[x] + (q[x] - p[x]) * Fraction(1, 2**14) for x in p})
        if not subject.call("contains", q)[0]:
            q = subject.draw(1, subject.setting(p))
    return lambda: (subject.call(name, p, q), right(p, q), None)


def _log_density(subject: Subject, point: Point) -> Comparison:
    density, manifold = density_of(subject), subject.manifold(point)
    x = subject.observation(point)
    given = np.array(x, dtype=float)
    given = given[:, 0] if density.variable.is_Matrix and not density.variable.is_square else given

    def compare() -> tuple[Any, Any, Any]:
        (right,) = density.logs([point])(x)
        return manifold.log_density(given, subject.doubles(manifold, point)), right, abs(right) + 1

    return compare


def _cases(subject: Subject) -> Iterator[tuple[str, Case]]:
    oracle, model = subject.oracle, subject.compiler.model
    yield "inner", functools.partial(_inner, subject)
    if isinstance(oracle, Potential):
        for side in ("natural", "expectation"):
            yield f"to_{side}", functools.partial(_coordinates, subject, side)
    pairs: dict[str, Callable[..., Any]] = {"kl": oracle.kl} if subject.geometry.has_cubic else {}
    if model is not None and model.factors[0].kind in (*CLOSED_FORMS, "cone"):
        pairs["fisher_rao"] = functools.partial(distance, subject)
    for name, right in pairs.items():
        for near in (False, True)[: 1 + oracle.exact]:
            yield name, functools.partial(_two_points, subject, name, right, near)
    with contextlib.suppress(Unsupported):
        density_of(subject)
        yield "log_density", functools.partial(_log_density, subject)


def kernels(subject: Subject) -> Outcome:
    tolerance, done, missed = 1e-10 if subject.oracle.exact else 1e-8, {}, {}
    subject.manifold(subject.points[0])
    for name, case in _cases(subject):
        try:
            done[name] = subject.confirm(name, subject.points, case, tolerance)
        except DomainError as error:
            raise Failed(f"{name} refuses a point of the domain: {error}") from None
        except Unsupported as error:
            missed[name] = str(error)
    if not done:
        raise Unsupported("; ".join(missed.values()))
    rest = "".join(f"; not {name}: {reason}" for name, reason in missed.items() if name not in done)
    points = counted(min(done.values()))
    return "sampled", f"{', '.join(done)} match mpmath to {tolerance:.0e}, at {points}{rest}"
