"""The geodesic between two points, by the cheapest method and arithmetic that can vouch for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgeo.runtime.tiers import Floats
from symgeo.solvers import collocation, quadrature
from symgeo.solvers.corrections import is_minimum
from symgeo.solvers.equations import NOISE, Equations
from symgeo.solvers.shooting import Pairs, Want, shoot

Rows = NDArray[np.intp]


class Paths(NamedTuple):
    """Some rows' geodesics. `knots` holds (x, v) at equally spaced times from 0, for each row."""

    rows: Rows
    knots: Floats
    length: Floats

    def only(self, chosen: NDArray[np.bool_]) -> Paths:
        return self if chosen.all() else Paths(*(x[chosen] for x in self))  # type: ignore[arg-type]


def join(equations: Equations, p: Floats, q: Floats, alpha: Floats, want: Want) -> list[Paths]:
    """The geodesics that were found from p to q; a row that is in none of them has failed."""
    width = equations.width
    entries = equations.chord(p, q)
    start, chord, end = (entries[:, k * width : (k + 1) * width] for k in range(3))
    pairs, both = Pairs(start, chord, end, alpha), entries[:, : 2 * width]
    for column, period in equations.angles:
        _turn(pairs, column, period * np.rint(chord[:, column] / period))
    same = (p == q).all(axis=1) | ~chord.any(axis=1)
    finite = np.isfinite(entries).all(axis=1)
    found = list(_search(equations, np.flatnonzero(~same & finite), pairs, want))
    if equations.angles:
        found = _shortest(equations, found, pairs, want)
    if same.any():
        chord[same] = 0
        found.append(Paths(np.flatnonzero(same), both[same, None], np.zeros(same.sum())))
    if width == 1 and want is Want.LENGTH and (~same & ~finite).any():
        rows = np.flatnonzero(~same & ~finite)
        ends = (equations.enter(x[rows], x[rows])[:, :1] for x in (p, q))
        length = quadrature.boundary_length(equations.precise, *ends)
        found.append(Paths(rows, both[rows, None], length))
    return found


def _turn(pairs: Pairs, column: int, amount: Floats) -> None:
    """Move the far ends back round an angle, in place."""
    pairs.chord[:, column] -= amount
    pairs.end[:, column] -= amount


def _search(
    equations: Equations, rows: Rows, pairs: Pairs, want: Want, *, thorough: bool = True
) -> Iterator[Paths]:
    """Collocation, again in double-doubles where rounding may be the trouble, and then shooting."""
    if not len(rows):
        return
    line = equations.width == 1 and want is Want.LENGTH
    direct, allowed = (_quadrature, NOISE / 1000) if line else (_collocation, NOISE)
    knots, length, noise = direct(equations, pairs.take(rows), want)
    again = np.flatnonzero(~(noise <= allowed) | (line & np.isnan(length)))
    if len(again):
        some = pairs.take(rows[again])
        knots[again], length[again], noise[again] = direct(equations.precise, some, want)
    length[~(noise <= allowed)] = np.nan
    paths = Paths(rows, knots, length).only(np.isfinite(length))
    paths = paths.only(is_minimum(equations, paths.knots))
    yield paths
    if thorough and not line and len(paths.rows) < len(rows):
        rows = np.setdiff1d(rows, paths.rows)
        knots, length = shoot(equations, pairs.take(rows), want)
        yield Paths(rows, knots, length).only(np.isfinite(length))


def _quadrature(equations: Equations, pairs: Pairs, want: Want) -> tuple[Floats, Floats, Floats]:
    """Knots, lengths, and the rounding error of the metric at the ends."""
    start, chord, end, _ = pairs
    noise = np.maximum(*(equations.noise(x, np.ones_like(x)) for x in (start, end)))
    # From each end to the middle, since an end near 0 is lost in the other plus the chord
    halves = quadrature.line_length(equations, np.append(start, end), np.append(chord, -chord) / 2)
    return np.concatenate([start, chord], axis=1)[:, None], halves.reshape(2, -1).sum(axis=0), noise


def _collocation(equations: Equations, pairs: Pairs, want: Want) -> tuple[Floats, Floats, Floats]:
    """As `_quadrature`."""
    start, chord, end, alpha = pairs
    tiny = np.abs(equations.gauge(start, chord)[:, :1]) < 2.0**-600
    scale = np.where(tiny, 2.0**500, 1.0)  # It keeps |v|² from underflow.
    goal = collocation.LENGTH if want is Want.LENGTH else collocation.VELOCITY
    first, length = collocation.collocate(equations, start, chord, alpha, scale[:, 0], goal)
    v = np.where(np.isnan(first), chord, first)
    ends = (start, scale * v), (end, scale * (2 * chord - v))
    noise = np.maximum(*(equations.noise(*state) for state in ends))
    if want is not Want.LENGTH:  # A bend that is slight in the metric may be large in the chart.
        bend = v - chord
        share = np.abs(bend).max(axis=1) / np.abs(v).max(axis=1)
        noise = np.fmax(noise, np.minimum(share, 1) * equations.noise(start, scale * bend))
    return np.concatenate([start, first], axis=1)[:, None], length, noise


def _shortest(equations: Equations, found: list[Paths], pairs: Pairs, want: Want) -> list[Paths]:
    """Try the other way round each angle too: the lesser turn need not be the shorter path."""
    for column, period in equations.angles:
        best = np.full(len(pairs.start), np.inf)
        for paths in found:
            best[paths.rows] = paths.length
        other, turn = Pairs(*map(np.copy, pairs)), np.copysign(period, pairs.chord[:, column])
        _turn(other, column, turn)
        turned = (np.abs(pairs.chord[:, column]) > period / 16) | (equations.width == 1)
        rows = np.flatnonzero(turned & np.isfinite(best))
        for rival in _search(equations, rows, other, want, thorough=False):
            winners = rival.only(rival.length < best[rival.rows] * (1 - 1e-12))
            _turn(pairs, column, turn * np.isin(np.arange(len(turn)), winners.rows))
            found = [*(old.only(~np.isin(old.rows, winners.rows)) for old in found), winners]
    return found
