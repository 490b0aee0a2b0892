"""Adaptive DOP853 on many initial values at once: one to a lane, refilled as they finish."""

from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from symgeo.native import cache
from symgeo.native.fields import call_field
from symgeo.native.lanes import WIDTH
from symgeo.native.rows import DONE
from symgeo.runtime import threads
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.tiers import Floats
from symgeo.solvers.equations import Equations
from symgeo.solvers.layout import HANDLE, SLICE, Field
from symgeo.solvers.tableau import STAGES, TABLEAU
from symgeo.solvers.vectors import FLOATS, INTEGERS, TABLE, combine

Codes = NDArray[np.int64]
RUNNING = 4
_LEFT, _STEP, _ALPHA, _TOLERANCE, _TRIES = range(5)  # The columns of a row's clock
_FIRST_STEP, _LEAST_STEP = 0.25, 1e-14


def integrate(
    equations: Equations, system: tuple[Field, Field], state: Floats, time: Floats | float,
    alpha: Floats | float, tolerance: Floats | float, limit: int, dropped: Floats | None = None,
) -> tuple[Codes, Floats]:  # fmt: skip
    """Advance each row of `state` in place by `time`, in at most `limit` steps.

    Returns each row's code and the steps that it tried. A row is OUTSIDE if its step collapses,
    as it does at the edge of the domain; a row that fails is left as NaN. What rounding
    drops from the state's first columns is added to `dropped`.
    """
    count = len(state)
    clocks, codes = np.empty((count, 5)), np.full(count, RUNNING)
    clocks[:, _LEFT], clocks[:, _STEP], clocks[:, _ALPHA] = time, _FIRST_STEP, alpha
    clocks[:, _TOLERANCE], clocks[:, _TRIES] = tolerance, 0
    slopes, judge = (field.handle for field in system)
    arrays = state, np.empty((count, 0)) if dropped is None else dropped, clocks, codes
    while count:
        lanes = equations.layout.lanes(count)
        rounds = 1 + int(SLICE / (4 * STAGES * lanes * equations.cost))
        count = _advance(slopes, judge, TABLEAU, lanes, rounds, limit, *arrays)
        threads.check_interrupt()
    return codes, clocks[:, _TRIES]


@cache.jitable
def _control(clocks: Floats, row: int, step: float, error: float, limit: int) -> tuple[bool, int]:
    """Whether a step is taken, and the row's code after it. It also sets the next step."""
    ratio = clocks[row, _TOLERANCE] / error
    factor = 0.85 * np.sqrt(np.sqrt(np.sqrt(ratio)))
    taken = ratio >= 1
    if taken:
        clocks[row, _LEFT] -= step
    clocks[row, _STEP] = abs(step) * (min(factor, 5.0) if factor > 0.2 else 0.2)
    clocks[row, _TRIES] += 1
    if taken and clocks[row, _LEFT] == 0:
        return taken, DONE
    if clocks[row, _STEP] < _LEAST_STEP * abs(clocks[row, _LEFT]) or step == 0:
        return taken, OUTSIDE
    return taken, RUNNING if clocks[row, _TRIES] < limit else UNRESOLVED


@cache.kernel(
    types.int64(
        HANDLE, HANDLE, FLOATS, types.int64, types.int64, types.int64, TABLE, TABLE, TABLE, INTEGERS
    )
)
def _advance(
    slopes: Any, judge: Any, tableau: Floats, lanes: int, rounds: int, limit: int,
    state: Floats, dropped: Floats, clocks: Floats, codes: Codes,
) -> int:  # fmt: skip
    """Step the running rows for some rounds. Returns at most how many are left."""
    count, width = state.shape
    size = width * lanes
    # The increment, its two errors, the state and the slopes. The judge reads the first four.
    work = np.empty((4 + STAGES) * size)
    stage, errors = np.empty(size + 2 * lanes), np.empty(lanes)
    held = np.empty(lanes, np.int64)
    for k in range(lanes):
        held[k] = -1
    waiting = 0
    for turn in range(rounds):
        busy = 0
        for k in range(lanes):
            while held[k] < 0 and waiting < count:
                if codes[waiting] == RUNNING:
                    held[k] = waiting
                waiting += 1
            row = held[k]
            busy += row >= 0
            if row < 0 and turn:  # An idle lane goes on with its last row, and is ignored.
                continue
            row = max(row, 0)
            for i in range(width):
                work[3 * size + i * lanes + k] = state[row, i]
            left = clocks[row, _LEFT]
            # Equal steps to the end, so that the last is no sliver
            stage[size + k] = left / max(np.ceil(abs(left) / clocks[row, _STEP]), 1.0)
            stage[size + lanes + k] = clocks[row, _ALPHA]
        if not busy or (turn > 8 and busy <= WIDTH < lanes):  # Stragglers go on in fewer lanes.
            return busy
        for s in range(STAGES):
            combine(stage, 0, work, 3 * size, tableau, s * (STAGES + 1), s + 1, size)
            call_field(slopes[0], stage, work[(4 + s) * size :], slopes[1], slopes[2], lanes)
        for s in range(3):
            combine(
                work,
                s * size,
                work,
                3 * size,
                tableau,
                (STAGES + s) * (STAGES + 1),
                STAGES + 1,
                size,
            )
        call_field(judge[0], work, errors, judge[1], judge[2], lanes)
        for k in range(lanes):
            row = held[k]
            if row < 0:
                continue
            taken, code = _control(clocks, row, stage[size + k], errors[k], limit)
            failed = code != RUNNING and code != DONE
            if taken or failed:
                for i in range(width):
                    old, change = state[row, i], work[i * lanes + k]
                    state[row, i] = new = np.nan if failed else old + change
                    if i < dropped.shape[1]:
                        dropped[row, i] += (old - new) + change
            if code != RUNNING:
                codes[row], held[k] = code, -1
    return count
