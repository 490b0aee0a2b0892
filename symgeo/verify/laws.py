"""The laws of a family's geometry. Each check gives a status and a reason, or raises `Failed`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from symgeo.algebra.normal_form import NormalForm
from symgeo.algebra.ring import POSITIVE
from symgeo.errors import Unsupported
from symgeo.graph import ops
from symgeo.graph.calculus import along
from symgeo.graph.divergences import OTHER
from symgeo.graph.exact import mp, precision
from symgeo.graph.node import Node, as_node, has_loops, substitute
from symgeo.symbolic.budget import within
from symgeo.symbolic.convexity import ldl_pivots
from symgeo.symbolic.derive import Geometry
from symgeo.verify.arithmetic import Undefined
from symgeo.verify.density import Density
from symgeo.verify.evaluate import Point
from symgeo.verify.oracle import Potential, flat, slope, units, values
from symgeo.verify.prove import vanishes
from symgeo.verify.subject import Comparison, Failed, Subject, counted

Outcome = tuple[str, str]
_FORMULAS = 1e-20  # The tolerance for formulas, whose irrational constants may be rounded
_PROOF_SECONDS = 0.3
_ALPHAS = {"natural": 1, "expectation": -1}


def outcome(
    subject: Subject, law: str, count: int, residues: Callable[[], Iterable[Node]]
) -> Outcome:
    """A law that held at the samples is proved if its residues also reduce to 0."""
    facts = subject.geometry.facts
    if within(_PROOF_SECONDS, lambda: all(vanishes(x, facts) for x in residues())):
        return "proved", law
    return "sampled", f"{law}, at {counted(count)}"


def _least_eigenvalue(subject: Subject, point: Point) -> Any:
    """Of the metric with its diagonal scaled to ±1, on the true tangents."""
    basis = [subject.tangent(point, unit) for unit in units(subject.declaration.parameters, point)]
    rows = np.array([flat(v.values()) for v in basis], dtype=float)
    ranks = [0, *(np.linalg.matrix_rank(rows[: k + 1]) for k in range(len(rows)))]
    gram = subject.oracle.gram(point, [v for k, v in enumerate(basis) if ranks[k + 1] > ranks[k]])
    scales = [mp.sqrt(abs(x)) if abs(x) > 1e-300 else 1 for x in np.diagonal(gram)]
    scaled = (gram + gram.T) / (2 * np.outer(scales, scales))
    return min(mp.eigsy(mp.matrix(scaled.tolist()), eigvals_only=True))


def convexity(subject: Subject) -> Outcome:
    geometry, compiler, count = subject.geometry, subject.compiler, 0
    _ = compiler.convex
    for point in subject.points[: 2 if geometry.constants else 1]:
        compiler._sweep(
            {geometry.symbols[c]: float(point[c]) for c in subject.declaration.constants}
        )
    for point in subject.points[:4]:
        try:
            with precision(320):
                least = _least_eigenvalue(subject, point)
            if not least > 1e-12:
                with precision(2000):
                    least = _least_eigenvalue(subject, point)
        except Undefined:
            continue
        if not least > 0:
            raise Failed(f"the metric is not positive definite at {subject.place(point)}")
        count += 1
    law = "the Hessian is positive definite" if geometry.dual else "the metric is positive definite"
    if geometry.is_scalar and within(_PROOF_SECONDS, lambda: _positive(geometry)):
        return "proved", law
    if not count:
        raise Unsupported("the metric could not be computed")
    return (
        "sampled",
        f"{law}, at {counted(count)}" + " and in a compiled search" * subject.oracle.exact,
    )


def _positive(geometry: Geometry) -> bool:
    form = NormalForm(geometry.facts)
    pivots = ldl_pivots([list(row) for row in geometry.metric])
    return all(form.ring.sign(form(form.simplest(x))) == POSITIVE for x in pivots)


def _potentials(subject: Subject) -> None:
    if not subject.geometry.dual:
        raise Unsupported("the family is not dually flat")


def legendre(subject: Subject) -> Outcome:
    _potentials(subject)
    family, oracle, geometry = subject.family, subject.oracle, subject.geometry
    if isinstance(oracle, Density):
        return _integrated_legendre(subject, oracle)
    assert isinstance(oracle, Potential)
    other = OTHER[oracle.side]

    def gradient(point: Point) -> Comparison:
        def compare() -> tuple[Any, Any, Any]:
            found = subject.shown(other, flat(values(getattr(family, other), point)), point)
            return found, subject.shown(other, oracle.dual(point), point), None

        return compare

    def fenchel(point: Point) -> Comparison:
        def compare() -> tuple[Any, Any, Any]:
            terms = flat(values(family.natural, point)) * flat(values(family.expectation, point))
            potentials = flat(values([family.cumulant, family.negentropy], point))
            return sum(potentials), sum(terms), sum(abs(potentials)) + sum(abs(terms))

        return compare

    def residues() -> list[Node]:
        own, dual = geometry.coordinates[oracle.side], geometry.coordinates[other]
        change, *moves = along([geometry.declared, *own], geometry.x, geometry.v)
        return [
            change - ops.pair(dual, moves),
            sum(geometry.potentials.values()) - ops.pair(own, dual),
        ]

    count = subject.confirm(
        f"an entry of the {other} coordinates", subject.points, gradient, _FORMULAS
    )
    subject.confirm("F + F*", subject.points, fenchel, _FORMULAS)
    return outcome(subject, "η = ∇F and F + F* = ⟨θ, η⟩", count, residues)


def _integrated_legendre(subject: Subject, oracle: Density) -> Outcome:
    """For a mixture m, ⟨θ, dη⟩ = ∫ dm log m."""

    def gradient(point: Point) -> Comparison:
        v, weights = subject.tangent(point), subject.declaration.coordinates

        def compare() -> tuple[Any, Any, Any]:
            terms = subject.call("to_natural", point) * slope(
                lambda p: flat(values(weights, p)), point, v
            )
            right = oracle.moments(point, v, lambda log, score: [log * score])[1]
            return sum(terms), right, sum(abs(terms)) + 1

        return compare

    count = subject.confirm("⟨θ, dη⟩", subject.points, gradient, 1e-8)
    return "sampled", f"θ = ∇F*, by quadrature at {counted(count)}"


def connection_of(subject: Subject) -> Callable[[Point, int, Point, Point], Point]:
    geometry = subject.geometry
    if geometry.raised is None:
        raise Unsupported(
            "the metric has no inverse at every size, so the connections have no formula"
        )

    def connection(point: Point, alpha: int, u: Point, v: Point) -> Point:
        if has_loops(geometry.connection):  # Its integrals are only practical in the kernel.
            a, b = (flat(x.values()) for x in (u, v))
            symbols = subject.call("christoffel", point, alpha=alpha).reshape((len(a),) * 3)
            return subject.as_tangent(symbols @ b @ a, v)
        return subject.as_tangent(subject.derived(geometry.connection, point, alpha, u=u, v=v), v)

    return connection


def _at(geometry: Geometry, formulas: Sequence[Node], u: Any, v: Any, alpha: int = 0) -> Any:
    ends = [ops.spread(y, x.shape) for y, x in zip((*u, *v), geometry.x * 2, strict=True)]
    given = dict(zip(geometry.u + geometry.v, ends, strict=True))
    return substitute(formulas, given | {geometry.weight: as_node(alpha)})


def _metric_of(
    subject: Subject,
) -> tuple[Callable[[Point, Point, Point], Any], Callable[..., Any], float]:
    """g, a way to differentiate it, and the tolerance that those allow."""
    if subject.oracle.exact:
        return lambda p, u, v: subject.oracle.gram(p, [u, v])[0, 1], slope, _FORMULAS
    if not has_loops(subject.geometry.connection):
        return (
            lambda p, u, v: subject.derived([subject.geometry.inner], p, u=u, v=v)[0],
            slope,
            1e-12,
        )

    def stencil(function: Callable[[Point], Any], point: Point, u: Point) -> Any:
        step = min(abs(x) for x in flat(point[x] for x in u)) / 2000
        ends = [
            function(point | {x: point[x] + y * k * step for x, y in u.items()})
            for k in (-2, -1, 1, 2)
        ]
        return np.dot([1, -8, 8, -1], ends) / (12 * step)

    return lambda p, u, v: mp.mpf(subject.call("inner", p, u, v)[0]), stencil, 1e-6


def dual_connections(subject: Subject) -> Outcome:
    """∂ᵤ g(v, w) = g(Γ⁺(u, v), w) + g(v, Γ⁻(u, w)); with only a metric, both are Levi-Civita's."""
    geometry, connection = subject.geometry, connection_of(subject)
    (inner, differentiate, tolerance), alpha = _metric_of(subject), int(geometry.has_cubic)

    def product_rule(point: Point) -> Comparison:
        u, v, w = (subject.tangent(point) for _ in range(3))

        def compare() -> tuple[Any, Any, Any]:
            a = inner(point, connection(point, alpha, u, v), w)
            b = inner(point, v, connection(point, -alpha, u, w))
            right = differentiate(lambda p: inner(p, v, w), point, u)
            return a + b, right, abs(a) + abs(b) + abs(inner(point, v, v))

        return compare

    def residues() -> list[Node]:
        u, v, w = geometry.u, geometry.v, geometry.w
        plus, minus = (
            _at(geometry, geometry.connection, u, v, alpha),
            _at(geometry, geometry.connection, u, w, -alpha),
        )
        (change,) = along(_at(geometry, [geometry.inner], v, w), geometry.x, u)
        return [
            change
            - _at(geometry, [geometry.inner], plus, w)[0]
            - _at(geometry, [geometry.inner], v, minus)[0]
        ]

    count = subject.confirm(
        "g(Γ⁺(u, v), w) + g(v, Γ⁻(u, w))", subject.points[:4], product_rule, tolerance
    )
    law = "∂g = Γ⁺ + Γ⁻" if alpha else "the Levi-Civita connection keeps the metric"
    return outcome(subject, law, count, residues)


def flatness(subject: Subject) -> Outcome:
    """A connection is flat when some coordinates c are affine for it: ∂ᵤ∂ᵥ c = dc(Γ(u, v))."""
    _potentials(subject)
    geometry, oracle, connection = subject.geometry, subject.oracle, connection_of(subject)
    weights = Potential(subject.declaration)
    # The dual of a flat connection is flat, so for integrals the weights are enough.
    sides = list(_ALPHAS) if oracle.exact else ["expectation"]

    def affine(side: str) -> Callable[[Point], Comparison]:
        coordinates = weights.coordinates(side)

        def at(point: Point) -> Comparison:
            u, v = subject.tangent(point), subject.tangent(point)

            def compare() -> tuple[Any, Any, Any]:
                found = slope(coordinates, point, connection(point, _ALPHAS[side], u, v))
                right = slope(lambda p: slope(coordinates, p, v), point, u)
                scale = max(abs(right)) + max(abs(slope(coordinates, point, v)))
                return subject.shown(side, found, point), subject.shown(side, right, point), scale

            return compare

        return at

    def residues() -> Iterable[Node]:
        for side in sides:
            own, x = geometry.coordinates[side], geometry.x
            bend = _at(geometry, geometry.connection, geometry.u, geometry.v, _ALPHAS[side])
            pairs = zip(
                along(along(own, x, geometry.v), x, geometry.u), along(own, x, bend), strict=True
            )
            yield from (a - b for a, b in pairs)

    tolerance = _FORMULAS if oracle.exact else 1e-7
    counts = [
        subject.confirm(
            f"the change of the {side} coordinates along Γ",
            subject.points[:4],
            affine(side),
            tolerance,
        )
        for side in sides
    ]
    law = (
        "θ is affine for Γ⁺, and η for Γ⁻"
        if oracle.exact
        else "η is affine for Γ⁻, whose dual is Γ⁺"
    )
    return outcome(subject, law, min(counts), residues)
