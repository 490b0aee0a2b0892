"""Geodesics in the chart, each by the cheapest method and arithmetic that can vouch for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgeo.native.rows import DONE
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.tiers import Floats
from symgeo.solvers import collocation, quadrature
from symgeo.solvers.equations import Equations
from symgeo.solvers.integrator import Codes, integrate
from symgeo.solvers.shooting import shoot

Rows = NDArray[np.intp]
_NOISE = 2e-9  # The bound on the rounding error of g(v, v) beyond which doubles will not do
_TWOFOLD_GAIN = 2.0**-47
_FEW_STEPS, _MOST_STEPS = 16, 4000
_TOLERANCES = (5e-11, 2e-12, 5e-14)


class Paths(NamedTuple):
    """Some rows' geodesics, by their (x, v) at equally spaced times from 0: (rows, knots, 2 · width)."""

    rows: Rows
    knots: Floats
    length: Floats


def join(
    equations: Equations, p: Floats, q: Floats, alpha: Floats, *, velocity: bool
) -> list[Paths]:
    """The geodesics that were found from p to q. `velocity` asks for knots, and not for lengths."""
    width = equations.width
    both = equations.chord(p, q)
    start, chord = both[:, :width], both[:, width:]
    for column, period in equations.angles:
        chord[:, column] -= period * np.rint(chord[:, column] / period)
    same = (p == q).all(axis=1) | ~chord.any(axis=1)
    rows = np.flatnonzero(~same & np.isfinite(both).all(axis=1))
    found = list(_search(equations, rows, start, chord, alpha, velocity))
    if equations.angles and (velocity or width > 1):
        found = _shortest(equations, found, start, chord, alpha, velocity)
    if same.any():
        chord[same] = 0
        found.append(Paths(np.flatnonzero(same), both[same, None], np.zeros(same.sum())))
    if width == 1 and not velocity and equations.layout.blocks[0].closed:
        rows = np.flatnonzero(~same & ~np.isfinite(both).all(axis=1))
        end = equations.chord(q[rows], q[rows])[:, :1]
        length = (
            quadrature.boundary_length(equations.precise, start[rows], end)
            if len(rows)
            else end[:, 0]
        )
        found.append(Paths(rows, both[rows, None], length))
    return found


def _search(
    equations: Equations, rows: Rows, start: Floats, chord: Floats, alpha: Floats, velocity: bool,
    *, thorough: bool = True,
) -> Iterator[Paths]:  # fmt: skip
    x, step = start[rows], chord[rows]
    gauges = equations.gauge(np.concatenate([x, x + step]), np.concatenate([step, step]))
    square = gauges[: len(rows), 0]
    scale = np.ones(len(start))
    scale[rows[np.abs(square) < 2.0**-600]] = 2.0**500
    # A square that underflowed, or an end on the chart's singularity, says nothing of rounding.
    noise = np.where(np.abs(gauges[:, 0]) > 2.0**-600, gauges[:, 1] / np.abs(gauges[:, 0]), 0)
    noise = noise.reshape(2, -1).max(axis=0)
    line = equations.width == 1 and not velocity
    left = np.zeros(len(start), dtype=bool)
    left[rows] = True
    for twofold in (False, True) if thorough else (False,):
        fit = rows[noise * (_TWOFOLD_GAIN if twofold else 1) <= _NOISE * (1e-3 if line else 1)]
        for method in ["line"] if line else ["collocation", "shooting"][: 1 + thorough]:
            fit = fit[left[fit]]
            if len(fit):
                chosen = equations.precise if twofold else equations
                knots, length = _try(
                    chosen, method, start[fit], chord[fit], alpha[fit], scale[fit], velocity
                )
                good = np.isfinite(length)
                left[fit[good]] = False
                yield Paths(fit[good], knots[good], length[good])


def _try(
    equations: Equations, method: str, start: Floats, chord: Floats, alpha: Floats, scale: Floats,
    velocity: bool,
) -> tuple[Floats, Floats]:  # fmt: skip
    if method == "shooting":
        return shoot(equations, start, chord, alpha, velocity=velocity)
    if method == "line":
        first, length = chord, quadrature.line_length(equations, start, chord)
    else:
        goal = collocation.VELOCITY if velocity else collocation.LENGTH
        first, length = collocation.collocate(equations, start, chord, alpha, scale, goal)
    return np.concatenate([start, first], axis=1)[:, None], length


def _shortest(
    equations: Equations,
    found: list[Paths],
    start: Floats,
    chord: Floats,
    alpha: Floats,
    velocity: bool,
) -> list[Paths]:
    """Try the other way round each angle too: the lesser turn need not be the shorter path."""
    for column, period in equations.angles:
        best = np.full(len(start), np.inf)
        for paths in found:
            best[paths.rows] = paths.length
        other = chord.copy()
        other[:, column] -= np.copysign(period, chord[:, column])
        rows = np.flatnonzero((np.abs(chord[:, column]) > period / 16) & np.isfinite(best))
        for rival in _search(equations, rows, start, other, alpha, velocity, thorough=False):
            wins = rival.length < best[rival.rows] * (1 - 1e-9)
            winners = Paths(*(x[wins] for x in rival))
            chord[winners.rows] = other[winners.rows]
            found = [Paths(*(x[~np.isin(old.rows, winners.rows)] for x in old)) for old in found]
            found.append(winners)
    return found


def follow(
    equations: Equations, state: Floats, time: Floats, alpha: Floats, doubt: Floats | float = 0.0
) -> tuple[Floats, Codes]:
    """Integrate (x, v) or (x, v, w) for `time`. Returns p, or the last w, and the codes.

    A few steps are trusted on their own error estimates. Where there are more, errors may grow, so
    runs at falling tolerances must agree; their v differ by rounding, and by `doubt`, relatively.
    """
    width = equations.width
    moving = state.shape[1] == 2 * width

    def run(rows: Rows | slice, tolerance: float, nudge: int) -> tuple[Floats, Codes, Floats]:
        end = state[rows].copy()
        if nudge:
            size = 2.0**-52 + np.broadcast_to(doubt, len(state))[rows, None]
            end[:, width : 2 * width] *= 1 + size * np.cos(nudge + 2.0 * np.arange(width))
        system = equations.geodesic if moving else equations.transport
        codes, steps = integrate(
            equations, system, end, time[rows], alpha[rows], tolerance, _MOST_STEPS
        )
        result = equations.leave(end[:, :width]) if moving else end[:, 2 * width :]
        if not np.isfinite(result).all():
            codes[(codes == DONE) & ~np.isfinite(result).all(axis=1)] = OUTSIDE
        return result, codes, steps

    result, codes, steps = run(slice(None), _TOLERANCES[0], 0)
    rows = np.flatnonzero((codes == DONE) & (steps > _FEW_STEPS))
    for nudge, tolerance in enumerate(_TOLERANCES[1:], 1):
        if not len(rows):
            break
        again, codes[rows], _ = run(rows, tolerance, nudge)
        apart = ~(equations.layout.distance(again, result[rows]) <= (1e-9 if moving else 3e-9))
        result[rows] = again
        rows = rows[apart & (codes[rows] == DONE)]
    codes[rows] = UNRESOLVED
    rows = np.flatnonzero(codes != DONE)
    if len(rows) and not equations.twofold:
        doubts = np.broadcast_to(doubt, len(state))[rows]
        result[rows], codes[rows] = follow(
            equations.precise, state[rows], time[rows], alpha[rows], doubts
        )
    return result, codes
