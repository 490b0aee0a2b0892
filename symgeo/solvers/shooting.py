"""The sure solver for a geodesic between two points: multiple shooting, with continuation.

The far end moves from p to q along the chart's straight line, in stages as long as Newton's method
can follow. Rows advance together, each through its own stages.
"""

import enum
from typing import NamedTuple

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.solvers.corrections import DENSE_WIDTH, correction, is_minimum, rows_at_once
from symgeo.solvers.equations import NOISE, Equations
from symgeo.solvers.integrator import integrate

_ROUNDS, _TURNS = 400, 7  # Newton steps: in all, and in one stage
_NEAR = 0.02  # A stage ends with a correction of this size, relative to the speed.
_RETRIES = (7, 12)  # When to give up: in doubles, and in double-doubles
_STEERING_NOISE = 2e-7  # Up to here doubles can steer, though they cannot finish.
# The integrator's fine tolerances alternate, so that the last correction measures its error too.
_ROUGH, _FINE, _LIMIT = 1e-7, (1e-11, 1e-12), 300


class Want(enum.Enum):
    """What must be accurate about a geodesic."""

    LENGTH = enum.auto()
    POINTS = enum.auto()  # Its points and its first velocity, in the parameters
    DIRECTIONS = enum.auto()  # Also its velocities in the metric, as transport needs


class Pairs(NamedTuple):
    """Ends to be joined, in the chart. Neither `chord` nor `end` has all the other's digits."""

    start: Floats
    chord: Floats
    end: Floats
    alpha: Floats

    def take(self, rows: np.ndarray | slice) -> Pairs:
        return Pairs(*(x[rows] for x in self))


def shoot(equations: Equations, pairs: Pairs, want: Want) -> tuple[Floats, Floats]:
    """Each geodesic's knots, as (rows, segments, 2 · width), and its length; NaN where it fails."""
    step, found = rows_at_once(equations.width), []
    for i in range(0, len(pairs.start), step):
        chains = _Chains(equations, pairs.take(slice(i, i + step)))
        length = np.full(len(chains.start), np.nan)
        chains.travel(equations)
        if (chains.reached < 1).any():
            chains.travel_back(equations)
        if (chains.reached < 1).any():
            chains.travel(equations.precise)
        arrived = np.flatnonzero(chains.reached >= 1)
        quiet = arrived[chains.noise(equations, arrived) <= NOISE]
        length[quiet] = chains.finish(equations, quiet, want)
        rows = arrived[np.isnan(length[arrived])]
        if len(rows):
            rows = rows[chains.noise(equations.precise, rows) <= NOISE]
            length[rows] = chains.finish(equations.precise, rows, want)
        found.append((chains.knots, length))
    knots, lengths = zip(*found, strict=True)
    return np.concatenate(knots), np.concatenate(lengths)


class _Chains:
    """`settled` ends at the share `reached` of the chord, and `knots` aims `stride` beyond."""

    def __init__(self, equations: Equations, pairs: Pairs) -> None:
        start, chord, _, self.alpha = pairs
        self.pairs, self.start = pairs, start
        count, self.width = start.shape
        self.segments = 8 if self.width <= DENSE_WIDTH else 4
        at_rest = np.concatenate([start, np.zeros_like(start)], axis=1)
        self.settled = np.repeat(at_rest[:, None], self.segments, axis=1)
        self.knots = self.settled.copy()
        # The knots' positions below their last digit, which counts at N(1e6, 1e-3)
        self.low = np.zeros((count, self.segments, self.width))
        self.reached = np.zeros(count)
        self.stride = np.fmin(np.sqrt(2 * self.width) / equations.speed(start, chord)[:, 0], 1.0)
        self.turn = np.zeros(count, dtype=np.int64)  # Newton steps in this stage
        self.retries = np.zeros(count)  # Stages that failed, less half of those that held since
        self.moved = np.ones(count)  # The last one's size

    def noise(self, equations: Equations, rows: np.ndarray) -> Floats:
        x, v = np.split(self.knots[rows].reshape(-1, 2 * self.width), 2, axis=1)
        return equations.noise(x, v).reshape(-1, self.segments).max(axis=1)

    def travel(self, equations: Equations) -> None:
        """Bring the far ends to q, roughly, but for the rows that get stuck or meet rounding."""
        rows = np.flatnonzero(self.reached < 1)
        self.knots[rows], self.turn[rows], self.retries[rows] = self.settled[rows], 0, 0
        for _ in range(_ROUNDS):
            share = np.minimum(self.reached[rows] + self.stride[rows], 1)
            moved = self._newton(equations, rows, share, _ROUGH)[1]
            near = np.flatnonzero(moved < _NEAR)
            moved[near[~is_minimum(equations, self.knots[rows[near]])]] = np.nan
            ended = self._plan(rows, moved)
            noisy = ended[self.noise(equations, ended) > _STEERING_NOISE]
            going = (self.reached[rows] < 1) & (self.retries[rows] < _RETRIES[equations.twofold])
            rows = np.setdiff1d(rows[going], noisy)
            if not len(rows):
                break

    def travel_back(self, equations: Equations) -> None:
        """Try the rows that have not arrived from q's side: a path may be stable only one way."""
        rows, d = np.flatnonzero(self.reached < 1), self.width
        start, chord, end, alpha = self.pairs.take(rows)
        back = _Chains(equations, Pairs(end, -chord, start, alpha))
        back.travel(equations)
        arrived = back.reached >= 1
        ends = self._ends(equations, back.settled[arrived], alpha[arrived], _ROUGH)[0][:, ::-1]
        ends[:, 0, :d], ends[..., d:] = start[arrived], -ends[..., d:]
        self.settled[rows[arrived]] = self.knots[rows[arrived]] = ends
        self.reached[rows[arrived]] = 1

    def _ends(
        self, equations: Equations, knots: Floats, alpha: Floats, tolerance: float
    ) -> tuple[Floats, Floats]:
        """Each segment's last (x, v), and what rounding dropped from that x."""
        ends, dropped = knots.copy(), np.zeros((*knots.shape[:2], self.width))
        state, low = ends.reshape(-1, 2 * self.width), dropped.reshape(-1, self.width)
        time, alphas = 1 / self.segments, np.repeat(alpha, self.segments)
        integrate(equations, equations.geodesic, state, time, alphas, tolerance, _LIMIT, low)
        return ends, dropped

    def _plan(self, rows: np.ndarray, moved: Floats) -> np.ndarray:
        """End or retry the stages that call for it. Returns the rows whose stage has ended."""
        turn, previous = self.turn[rows], self.moved[rows]
        ended = (turn > 0) & (moved < _NEAR)
        shrinking = moved < np.where(turn == 0, np.inf, np.maximum(previous, 0.3 * (turn == 1)))
        retry = ~ended & ~(shrinking & (turn < _TURNS))
        self.turn[rows], self.moved[rows] = np.where(retry | ended, 0, turn + 1), moved
        again, onward = rows[retry], rows[ended]
        self.knots[again], self.low[again] = self.settled[again], 0
        self.stride[again] /= 3
        self.retries[again] += 1
        self.retries[onward] = np.maximum(self.retries[onward] - 0.5, 0)
        self.settled[onward] = self.knots[onward]
        self.reached[onward] += self.stride[onward]
        self.stride[onward] *= np.take([0, 4, 2, 1.3, 1], turn[ended], mode="clip")
        self.stride[onward] = np.minimum(self.stride[onward], 1.001 * (1 - self.reached[onward]))
        return onward

    def finish(self, equations: Equations, rows: np.ndarray, want: Want) -> Floats:
        """Refine chains that have arrived until a step is within tolerance; give their lengths."""
        self.knots[rows], self.low[rows] = self.settled[rows], 0
        length, places = np.full(len(rows), np.nan), np.arange(len(rows))
        for turn in range(_TURNS + 3):
            if not len(places):
                break
            some = rows[places]
            before = self._speeds(equations, self.knots[some], self.knots[some]).mean(axis=1)
            change, moved, speeds = self._newton(
                equations, some, np.ones(len(some)), _FINE[turn % 2]
            )
            after = speeds.mean(axis=1)
            if want is Want.LENGTH:
                done = (moved <= 1e-5) & (
                    np.abs(after - before) + speeds.std(axis=1) <= 2e-9 * after
                )
            else:
                done = self._velocities_hold(equations, some, change, moved, want)
            length[places[done]] = after[done]
            places = places[~done & (moved < 1)]
        return length

    def _velocities_hold(
        self, equations: Equations, rows: np.ndarray, change: Floats, moved: Floats, want: Want
    ) -> np.ndarray:
        velocities = self.knots[rows, :, self.width :]
        size, doubt = (
            np.abs(equations.tangent(self.start[rows], v[:, 0])).max(axis=1)
            for v in (velocities, change[..., self.width :])
        )
        small = moved <= 5e-9
        if want is Want.POINTS:  # At a concentrated point, rounding alone is large in the metric.
            bound = 1e-9 * np.abs(velocities).max(axis=2).min(axis=1)
            small |= (moved <= 1e-5) & (np.abs(change).max(axis=(1, 2)) <= bound)
        return small & (doubt <= 5e-9 * size)

    def _speeds(self, equations: Equations, knots: Floats, velocities: Floats) -> Floats:
        d = self.width
        pairs = np.concatenate([knots[..., :d], velocities[..., d:]], axis=2)
        return equations.speed(pairs.reshape(-1, 2 * d)).reshape(-1, self.segments)

    def _newton(
        self, equations: Equations, rows: np.ndarray, share: Floats, tolerance: float
    ) -> tuple[Floats, Floats, Floats]:
        """Step towards a `share` of the chord. Returns the step, its size, and the new speeds."""
        knots, (start, chord, end, alpha), s = (
            self.knots[rows],
            self.pairs.take(rows),
            share[:, None],
        )
        gaps, dropped = self._ends(equations, knots, alpha, tolerance)
        gaps[:, :-1] -= knots[:, 1:]
        gaps[:, -1, : self.width] -= np.where(s < 0.5, start + s * chord, end - (1 - s) * chord)
        low, d = self.low[rows], self.width
        gaps[..., :d] += dropped + low
        gaps[:, :-1, :d] -= low[:, 1:]
        sound = np.isfinite(gaps).all(axis=(1, 2))
        change = np.full_like(knots, np.nan)
        if sound.any():
            change[sound] = correction(equations, knots[sound], gaps[sound], alpha[sound])
        shift = np.concatenate([change[..., :d] + low, change[..., d:]], axis=2)
        self.knots[rows] = new = knots + shift
        self.low[rows] = np.nan_to_num(((knots - new) + shift)[..., :d])
        speeds = self._speeds(equations, new, new)
        return change, self._speeds(equations, new, change).max(axis=1) / speeds.max(axis=1), speeds
