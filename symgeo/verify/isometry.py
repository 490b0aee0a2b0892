"""Check a map onto a model space, with the models' textbook formulas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy as sp

from symgeo.errors import Unsupported
from symgeo.geometry.closed_form import speed
from symgeo.graph import ops
from symgeo.graph.calculus import along
from symgeo.graph.exact import mp
from symgeo.graph.node import Node, substitute
from symgeo.models import Factor
from symgeo.verify.arithmetic import Arithmetic
from symgeo.verify.evaluate import Point
from symgeo.verify.laws import Outcome, outcome
from symgeo.verify.oracle import flat, numbers, slope, values
from symgeo.verify.subject import Comparison, Subject


def image(subject: Subject, point: Point) -> list[Factor]:
    """The declared isometry, or else the one that the compiler found, with numbers in it."""
    if subject.declaration.isometry:
        factors, evaluate = (
            subject.declaration.isometry,
            lambda xs: values([*map(sp.sympify, xs)], point),
        )
    elif subject.compiler.model is not None:
        factors, evaluate = subject.compiler.model.factors, lambda xs: subject.derived(xs, point)
    else:
        raise Unsupported("none is declared, and none was found")
    return [Factor(kind, tuple(evaluate(ys)), *evaluate([radius])) for kind, ys, radius in factors]


def _inverse(matrix: np.ndarray) -> np.ndarray:
    return numbers(Arithmetic().inverse(matrix))


def _squared_length(kind: str, y: Sequence[Any], w: Sequence[Any]) -> Any:
    if kind in ("flat", "sphere"):
        return sum(flat(w) ** 2)
    if kind == "hyperbolic":
        return np.sum((w[0] ** 2 + w[1] ** 2) / y[1] ** 2)
    precision, shift = _inverse(y[-1]), np.ravel(w[0])
    spread = np.trace(precision @ w[-1] @ precision @ w[-1]) / 2
    return spread + shift @ precision @ shift if kind == "normal" else spread


def _squared_distance(kind: str, y: Sequence[Any], z: Sequence[Any]) -> Any:
    a, b = flat(y), flat(z)
    if kind == "flat":
        return sum((a - b) ** 2)
    if kind == "sphere":
        return (a @ a) * mp.acos(min(a @ b / (a @ a), 1)) ** 2
    if kind == "hyperbolic":
        chords = ((y[0] - z[0]) ** 2 + (y[1] - z[1]) ** 2) / (2 * y[1] * z[1])
        return sum(mp.acosh(1 + x) ** 2 for x in np.ravel(chords))
    if kind == "cone":
        ratios = mp.eig(mp.matrix((_inverse(y[0]) @ z[0]).tolist()), right=False)
        return sum(mp.log(x.real) ** 2 for x in ratios) / 2
    raise Unsupported("the distance has no formula")


def distance(subject: Subject, p: Point, q: Point) -> Any:
    pairs = zip(image(subject, p), image(subject, q), strict=True)
    return mp.sqrt(sum(a.radius**2 * _squared_distance(a.kind, a[1], b[1]) for a, b in pairs))


def isometry(subject: Subject) -> Outcome:
    geometry = subject.geometry

    def pullback(point: Point) -> Comparison:
        v = subject.tangent(point)

        def compare() -> tuple[Any, Any, Any]:
            found = 0
            for k, (kind, ys, radius) in enumerate(image(subject, point)):
                ws = [slope(lambda p: image(subject, p)[k][1][j], point, v) for j in range(len(ys))]  # noqa: B023
                found += radius**2 * _squared_length(kind, ys, ws)
            return found, subject.oracle.gram(point, [v])[0, 0], None

        return compare

    def residues() -> list[Node]:
        assert model is not None
        (gap,) = substitute([geometry.inner], dict(zip(geometry.u, geometry.v, strict=True)))
        for kind, ys, radius in model.factors:
            gap -= radius**2 * speed(kind, ys, along(ys, geometry.x, geometry.v))
        return [ops.total(gap)]

    tolerance = 1e-12 if subject.oracle.exact else 1e-8
    count = subject.confirm(
        "a tangent's squared length in the model", subject.points, pullback, tolerance
    )
    model = subject.compiler.model  # It also refuses coordinates that leave a sphere.
    assert model is not None
    kinds = " × ".join(factor.kind for factor in model.factors)
    origin = "declared" if subject.declaration.isometry else "detected"
    return outcome(subject, f"the {origin} map onto the {kinds} model keeps g", count, residues)
