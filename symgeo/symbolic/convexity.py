"""Refuse a potential that is not real and strictly convex, or a metric that is not positive."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from symgeo.errors import DeclarationError
from symgeo.graph import exact, ops
from symgeo.graph.node import Node, all_of, depends, like, substitute
from symgeo.runtime.program import OUTSIDE, Program
from symgeo.runtime.tiers import Runner
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import Sample

_SWEEP = 20_000


def _fault(geometry: Geometry, sample: Sample) -> tuple[str, bool] | None:
    """What is wrong at a point, and whether it is only that the metric is singular there."""
    domain, name = geometry.domain, geometry.declaration.potential_name
    formulas = [geometry.declared, *geometry.affine] if geometry.dual else []
    dense = _dense_metric(geometry, sample)
    values = [x for value in (*domain.evaluate(formulas, sample), dense) for x in np.ravel(value)]
    place = geometry.show(sample)
    if not all(map(exact.mp.isfinite, values)):
        return f"{name} is not a finite real number at {place}. Narrow `domain`.", False
    with exact.precision(256):
        matrix = exact.mp.matrix(dense.tolist())
        scales = [exact.mp.sqrt(abs(x)) or 1 for x in np.diagonal(dense)]
        scaled = exact.mp.matrix((dense / np.outer(scales, scales)).tolist())
        if exact.mp.mnorm(scaled - scaled.T) > 1e-30:
            return f"{name} is not symmetric at {place}.", False
        least = min(exact.mp.eigsy(scaled, eigvals_only=True))
        if least > 1e-50:
            return None
        value = float(min(exact.mp.eigsy(matrix, eigvals_only=True)))
    what, where = (
        ("convex", "its Hessian has") if geometry.dual else ("positive definite", "it has")
    )
    if least > -1e-50:
        advice = "Drop a redundant parameter, or declare logits as a vector."
        return f"{name} is not strictly {what}: {where} eigenvalue 0 at {place}. {advice}", True
    advice = "Check its sign, or narrow `domain`."
    return f"{name} is not {what}: {where} eigenvalue {value:.3g} at {place}. {advice}", False


def _dense_metric(geometry: Geometry, sample: Sample) -> Any:
    """The metric on a basis of the tangents."""
    zeros = {v: np.zeros([geometry.domain.sizes[d] for d in v.shape]) for v in geometry.v}
    basis = []
    for x, v in zip(geometry.x, geometry.v, strict=True):
        redundant = x in geometry.domain.simplices or (x.shape and x in geometry.logits)
        for index in list(np.ndindex(zeros[v].shape))[:6]:
            unit = zeros[v].copy()
            unit[index] = unit[index[::-1]] = 1
            if redundant:
                unit[0] -= 1
            if unit.any() and list(index) == sorted(index):
                basis.append(zeros | {v: unit})
    images = [geometry.domain.evaluate(geometry.lowered, sample | tangent) for tangent in basis]
    units = np.array([np.concatenate([x.ravel() for x in u.values()]) for u in basis])
    with exact.precision(256):
        entries = [
            np.concatenate(
                [
                    np.broadcast_to(w, x.shape).ravel()
                    for w, x in zip(image, zeros.values(), strict=True)
                ]
            )
            for image in images
        ]
        return exact.as_exact(units) @ np.array(entries).T


def check_samples(geometry: Geometry) -> bool:
    """Raise unless the samples of the domain pass; False if only some constants make them fail."""
    samples = geometry.domain.samples[: 8 if len(geometry.x) < 4 and geometry.is_scalar else 3]
    faults = [_fault(geometry, sample) for sample in samples]
    if all(faults) or not geometry.constants:
        for fault in faults:
            if fault is not None and (all(faults) or not fault[1]):
                raise DeclarationError(fault[0])
    return not any(faults)


def sweep(geometry: Geometry, constants: Mapping[Node, float]) -> None:
    """Search the whole chart, at every scale, with a compiled kernel; mpmath confirms a find."""
    domain = geometry.domain
    chart = like("chart", geometry.x)
    point = domain.from_chart(dict(zip(geometry.x, chart, strict=True)))
    point = tuple(x @ x if len(x.shape) == 2 else x for x in point)
    if geometry.is_scalar:
        tests = ldl_pivots([list(row) for row in geometry.metric])
    else:
        tangent = [
            ops.centred(v, v.shape[0]) if x in domain.simplices else v
            for x, v in zip(geometry.x, geometry.v, strict=True)
        ]
        tests = list(
            substitute(
                [geometry.inner], dict(zip(geometry.u + geometry.v, tangent * 2, strict=True))
            )
        )
    if geometry.dual:  # Only a formula with no real value fails this one.
        tests.append(ops.where(abs(geometry.declared) >= 0, 1, -1))
    inside = all_of(x for x in geometry.facts.inequalities if depends(x, geometry.x))
    valid, *tests = geometry.at([inside, *tests], point)
    source = np.random.default_rng(0)
    scales = np.exp(source.uniform(np.log(0.05), np.log(12), _SWEEP))
    inputs = {}
    for y in (*chart, *geometry.v):
        shape = [domain.sizes[dim] for dim in y.shape]
        values = source.normal(size=(_SWEEP, *shape))
        values = values + values.swapaxes(-1, -2) if len(shape) == 2 else values
        own = scales * np.exp(source.normal(size=_SWEEP) / 2)
        inputs[y] = values * own.reshape(-1, *[1] * len(shape))
    inputs |= {x: np.array([value]) for x, value in constants.items()}
    requires = tuple(test >= 0 for test in tests)
    program = Program(tuple((y,) for y in inputs), (), (), valid, requires)
    runner, rows = Runner(program, domain.sizes), np.empty(_SWEEP, dtype=np.int64)
    rows = rows[
        : runner.kernel("first")(
            _SWEEP, rows, runner.size_array, *(x.ravel() for x in inputs.values())
        )
    ]
    suspects = rows[rows & 3 == OUTSIDE] >> 2
    for row in suspects[np.argsort(scales[suspects])][:12]:
        given = {y: values[row % len(values)] for y, values in inputs.items()}
        sample = dict(constants) | dict(zip(geometry.x, domain.evaluate(point, given), strict=True))
        fault = _fault(geometry, sample)
        if fault is not None and not fault[1] and _settled(geometry, sample):
            raise DeclarationError(fault[0])


def _settled(geometry: Geometry, sample: Sample) -> bool:
    """Whether 256 bits were enough at this point."""
    rough, fine = (geometry.domain.evaluate([geometry.inner], sample, n)[0] for n in (256, 2048))
    return exact.mp.isnan(fine) or abs(rough - fine) <= 1e-20 * abs(fine)


def ldl_pivots(rows: list[list[Node]]) -> list[Node]:
    found = []
    while rows:
        lead, *rows = rows
        found.append(lead[0])
        rows = [
            [a - row[0] / lead[0] * b for a, b in zip(row[1:], lead[1:], strict=True)]
            for row in rows
        ]
    return found
