"""The geodesic between two points, by the cheapest method and arithmetic that can vouch for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgeo.runtime.tiers import Floats
from symgeo.solvers import collocation, quadrature
from symgeo.solvers.corrections import is_minimum
from symgeo.solvers.equations import NOISE, Equations
from symgeo.solvers.shooting import Want, shoot

Rows = NDArray[np.intp]


class Paths(NamedTuple):
    """Some rows' geodesics. `knots` holds (x, v) at equally spaced times from 0, for each row."""

    rows: Rows
    knots: Floats
    length: Floats

    def only(self, chosen: NDArray[np.bool_]) -> "Paths":
        return self if chosen.all() else Paths(*(x[chosen] for x in self))  # type: ignore[arg-type]


def join(equations: Equations, p: Floats, q: Floats, alpha: Floats, want: Want) -> list[Paths]:
    """The geodesics that were found from p to q; a row that is in none of them has failed."""
    width = equations.width
    both = equations.chord(p, q)
    start, chord = both[:, :width], both[:, width:]
    for column, period in equations.angles:
        chord[:, column] -= period * np.rint(chord[:, column] / period)
    same = (p == q).all(axis=1) | ~chord.any(axis=1)
    finite = np.isfinite(both).all(axis=1)
    found = list(_search(equations, np.flatnonzero(~same & finite), start, chord, alpha, want))
    if equations.angles:
        found = _shortest(equations, found, start, chord, alpha, want)
    if same.any():
        chord[same] = 0
        found.append(Paths(np.flatnonzero(same), both[same, None], np.zeros(same.sum())))
    if width == 1 and want is Want.LENGTH and (~same & ~finite).any():
        rows = np.flatnonzero(~same & ~finite)
        ends = (equations.enter(x[rows], x[rows])[:, :1] for x in (p, q))
        length = quadrature.boundary_length(equations.precise, *ends)
        found.append(Paths(rows, both[rows, None], length))
    return found


def _search(
    equations: Equations, rows: Rows, start: Floats, chord: Floats, alpha: Floats, want: Want,
    *, thorough: bool = True,
) -> Iterator[Paths]:  # fmt: skip
    """Collocation, again in double-doubles where rounding may be the trouble, and then shooting."""
    if not len(rows):
        return
    line = equations.width == 1 and want is Want.LENGTH
    direct, allowed = (_quadrature, NOISE / 1000) if line else (_collocation, NOISE)
    knots, length, noise = direct(equations, start[rows], chord[rows], alpha[rows], want)
    again = np.flatnonzero(~(noise <= allowed) | (line & np.isnan(length)))
    if len(again):
        some = rows[again]
        knots[again], length[again], noise[again] = direct(
            equations.precise, start[some], chord[some], alpha[some], want
        )
    length[~(noise <= allowed)] = np.nan
    paths = Paths(rows, knots, length).only(np.isfinite(length))
    paths = paths.only(is_minimum(equations, paths.knots))
    yield paths
    if thorough and not line and len(paths.rows) < len(rows):
        rows = np.setdiff1d(rows, paths.rows)
        knots, length = shoot(equations, start[rows], chord[rows], alpha[rows], want)
        yield Paths(rows, knots, length).only(np.isfinite(length))


def _quadrature(
    equations: Equations, start: Floats, chord: Floats, alpha: Floats, want: Want
) -> tuple[Floats, Floats, Floats]:
    """Knots, lengths, and the rounding error of the metric at the ends."""
    unit = np.ones_like(start)
    noise = np.maximum(*(equations.noise(x, unit) for x in (start, start + chord)))
    knots = np.concatenate([start, chord], axis=1)[:, None]
    return knots, quadrature.line_length(equations, start[:, 0], chord[:, 0]), noise


def _collocation(
    equations: Equations, start: Floats, chord: Floats, alpha: Floats, want: Want
) -> tuple[Floats, Floats, Floats]:
    """As `_quadrature`."""
    tiny = np.abs(equations.gauge(start, chord)[:, :1]) < 2.0**-600
    scale = np.where(tiny, 2.0**500, 1.0)  # It keeps |v|² from underflow.
    goal = collocation.LENGTH if want is Want.LENGTH else collocation.VELOCITY
    first, length = collocation.collocate(equations, start, chord, alpha, scale[:, 0], goal)
    v = np.where(np.isnan(first), chord, first)
    ends = (start, scale * v), (start + chord, scale * (2 * chord - v))
    noise = np.maximum(*(equations.noise(*end) for end in ends))
    if want is not Want.LENGTH:  # A bend that is slight in the metric may be large in the chart.
        bend = v - chord
        share = np.abs(bend).max(axis=1) / np.abs(v).max(axis=1)
        noise = np.fmax(noise, np.minimum(share, 1) * equations.noise(start, scale * bend))
    return np.concatenate([start, first], axis=1)[:, None], length, noise


def _shortest(
    equations: Equations,
    found: list[Paths],
    start: Floats,
    chord: Floats,
    alpha: Floats,
    want: Want,
) -> list[Paths]:
    """Try the other way round each angle too: the lesser turn need not be the shorter path."""
    for column, period in equations.angles:
        best = np.full(len(start), np.inf)
        for paths in found:
            best[paths.rows] = paths.length
        other = chord.copy()
        other[:, column] -= np.copysign(period, chord[:, column])
        turned = (np.abs(chord[:, column]) > period / 16) | (equations.width == 1)
        rows = np.flatnonzero(turned & np.isfinite(best))
        for rival in _search(equations, rows, start, other, alpha, want, thorough=False):
            winners = rival.only(rival.length < best[rival.rows] * (1 - 1e-12))
            chord[winners.rows] = other[winners.rows]
            found = [*(old.only(~np.isin(old.rows, winners.rows)) for old in found), winners]
    return found
