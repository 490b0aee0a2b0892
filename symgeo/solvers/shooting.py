"""The sure solver for a geodesic between two points: multiple shooting, with continuation.

The far end moves from p to q along the chart's straight line, in stages as long as Newton's method
can follow. Rows advance together, each through its own stages.
"""

import numpy as np

from symgeo.runtime.tiers import Floats
from symgeo.solvers.corrections import DENSE_WIDTH, correction
from symgeo.solvers.equations import Equations
from symgeo.solvers.integrator import integrate

_ROUNDS, _CORRECTIONS = 400, 12  # Newton steps: in all, and in one stage
_NEAR = 0.02  # A stage ends with a correction of this size, relative to the speed.
_DOUBLES = 2**19  # For the Jacobians of the rows that advance together
# The integrator's tolerances alternate, so that the last correction measures its error too.
_ROUGH, _FINE = 1e-7, (1e-11, 1e-12)


def shoot(
    equations: Equations, start: Floats, chord: Floats, alpha: Floats, *, velocity: bool
) -> tuple[Floats, Floats]:
    """Each geodesic's knots, as (rows, segments, 2 · width), and its length; NaN where it fails.

    The knots are to be trusted only with `velocity`, and the length only without.
    """
    width = equations.width
    segments = 8 if width <= DENSE_WIDTH else 4
    step = max(_DOUBLES // (8 * segments * width**2), 1)
    found = [
        _Chains(equations, segments, *(x[i : i + step] for x in (start, chord, alpha))).run(
            velocity
        )
        for i in range(0, len(start), step)
    ]
    knots, lengths = zip(*found, strict=True)
    return np.concatenate(knots), np.concatenate(lengths)


class _Chains:
    """`settled` ends at the share `reached` of the chord, and `knots` aims `stride` beyond."""

    def __init__(
        self, equations: Equations, segments: int, start: Floats, chord: Floats, alpha: Floats
    ) -> None:
        self.equations, self.segments = equations, segments
        self.start, self.chord, self.alpha = start, chord, alpha
        count, self.width = start.shape
        at_rest = np.concatenate([start, np.zeros_like(start)], axis=1)
        self.settled = np.repeat(at_rest[:, None], segments, axis=1)
        self.knots = self.settled.copy()
        self.reached = np.zeros(count)
        self.stride = np.fmin(np.sqrt(2 * self.width) / equations.speed(start, chord)[:, 0], 1.0)
        self.turn = np.zeros(count, dtype=np.int64)  # Newton steps in this stage
        self.moved = np.ones(count)  # The last one's size

    def run(self, velocity: bool) -> tuple[Floats, Floats]:
        length = np.full(len(self.start), np.nan)
        rows = np.arange(len(self.start))
        for _ in range(_ROUNDS):
            last = self.reached[rows] + self.stride[rows] >= 1
            fine = last & (self.moved[rows] < _NEAR) & (self.turn[rows] > 0)
            change, before, after = self._newton(rows, fine)
            moved = self._speeds(self.knots[rows], change).max(axis=1) / after.max(axis=1)
            if velocity:
                done = fine & (moved <= 1e-7) & self._velocity_holds(rows, change, moved)
            else:
                drift = np.abs(after.mean(axis=1) - before.mean(axis=1)) + after.std(axis=1)
                done = fine & (moved <= 1e-5) & (drift <= 2e-9 * after[:, 0])
            length[rows[done]] = after[done].mean(axis=1)
            rows = rows[~done]
            rows = rows[self._plan(rows, moved[~done], last[~done])]
            if not len(rows):
                break
        self.knots[np.isnan(length)] = np.nan
        return self.knots, length

    def _speeds(self, knots: Floats, velocities: Floats) -> Floats:
        d = self.width
        pairs = np.concatenate([knots[..., :d], velocities[..., d:]], axis=2)
        return self.equations.speed(pairs.reshape(-1, 2 * d)).reshape(-1, self.segments)

    def _newton(self, rows: np.ndarray, fine: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """Take a step. Returns it, and the speeds at the knots before and after it."""
        equations, knots, alpha = self.equations, self.knots[rows], self.alpha[rows]
        tolerance = np.where(fine, np.take(_FINE, self.turn[rows] % 2), _ROUGH)
        gaps = knots.copy()
        alphas, tolerances = (np.repeat(x, self.segments) for x in (alpha, tolerance))
        flat = gaps.reshape(-1, 2 * self.width)
        integrate(equations, equations.geodesic, flat, 1 / self.segments, alphas, tolerances, 300)
        share = np.minimum(self.reached[rows] + self.stride[rows], 1)
        gaps[:, :-1] -= knots[:, 1:]
        gaps[:, -1, : self.width] -= self.start[rows] + share[:, None] * self.chord[rows]
        sound = np.isfinite(gaps).all(axis=(1, 2))
        change = np.full_like(knots, np.nan)
        if sound.any():
            change[sound] = correction(equations, knots[sound], gaps[sound], alpha[sound])
        self.knots[rows] = new = knots + change
        return change, self._speeds(knots, knots), self._speeds(new, new)

    def _velocity_holds(self, rows: np.ndarray, change: Floats, moved: Floats) -> np.ndarray:
        """Whether the step was small in the metric, and for the first velocity in the parameters."""
        first = self.knots[rows, 0]
        size, doubt = (
            np.abs(self.equations.tangent(self.start[rows], x[:, self.width :])).max(axis=1)
            for x in (first, change[:, 0])
        )
        return (moved <= 5e-9) & (doubt <= 5e-9 * size)

    def _plan(self, rows: np.ndarray, moved: Floats, last: np.ndarray) -> np.ndarray:
        """End or retry the stages that call for it. Returns which rows go on."""
        turn, previous = self.turn[rows], self.moved[rows]
        close = last & (moved < 1e-4)  # Here rounding may keep a step from shrinking.
        shrinking = moved < np.where(turn == 0, np.inf, np.maximum(previous, 0.3 * (turn == 1)))
        retry = ~close & ~(shrinking & (turn < _CORRECTIONS // 2 + 2 * last))
        ended = ~retry & ~last & (turn > 0) & (moved < _NEAR)
        self.turn[rows], self.moved[rows] = np.where(retry | ended, 0, turn + 1), moved
        again, onward = rows[retry], rows[ended]
        self.knots[again] = self.settled[again]
        self.stride[again] /= 3
        self.settled[onward] = self.knots[onward]
        self.reached[onward] += self.stride[onward]
        self.stride[onward] *= np.take([0, 4, 2, 1.3, 1], turn[ended], mode="clip")
        self.stride[onward] = np.minimum(self.stride[onward], 1.001 * (1 - self.reached[onward]))
        stuck = (self.stride[rows] < 1e-13 * self.reached[rows]) | (turn >= _CORRECTIONS)
        return ~stuck
