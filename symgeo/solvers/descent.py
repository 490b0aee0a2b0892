"""Damped Newton descent on many rows at once: one to a lane, refilled as they finish."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from symgeo.native import cache
from symgeo.native.fields import call_field
from symgeo.runtime import threads
from symgeo.runtime.tiers import Floats
from symgeo.solvers.layout import HANDLE, SLICE, Field
from symgeo.solvers.vectors import TABLE


class Report(NamedTuple):
    """What a field gives about a point, after Newton's step from it."""

    objective: Any  # NaN outside the domain
    noise: Any  # How far rounding may have moved the objective
    decrement: Any  # The objective's slope down the step
    size: Any  # The step, relative to the point
    reach: Any  # The step, in units over which the objective's model may hold


# The columns of a row's record: the report on its point, and then the state of its search
_OBJECTIVE, _NOISE, _DECREMENT, _SIZE, _REACH, _SHARE, _TRIES, _OVER = range(8)
_REPORTED = len(Report._fields)
_BOTTOMLESS = -1e50  # An objective that still falls here, at the limit, has no minimum.
_UNSETTLED = 1e-5  # A last step down there that is still this large
_CONVERGED, _STALLED = 1e-7, 1e-9  # Sizes of a step; the error after a full one is its square.


def descend(
    field: Field, x: Floats, data: Floats, limit: int, cost: float
) -> tuple[Floats, Floats]:
    """Move each row of `x` downhill, in place. `field` maps (x, data) to a step and a `Report`.

    Returns the size and the reach of each row's last step. The size is NaN if its `limit` of tries
    decided nothing. Both are infinite for a row that fell until the doubles overflowed.
    """
    records, steps = np.zeros((len(x), 8)), np.zeros_like(x)
    lanes = field.layout.lanes(len(x))
    rounds = 1 + int(SLICE / (4 * lanes * cost))
    while _descend(field.handle, lanes, rounds, limit, x, data, steps, records):
        threads.check_interrupt()
    sizes, reaches = records[:, _SIZE], records[:, _REACH]
    if np.count_nonzero(deep := records[:, _OBJECTIVE] < _BOTTOMLESS):
        fallen = deep & (np.minimum(sizes, reaches) > _UNSETTLED)
        sizes[fallen] = reaches[fallen] = np.inf
    return sizes, reaches


@cache.kernel(types.boolean(HANDLE, *[types.int64] * 3, *[TABLE] * 4))
def _descend(
    field: Any, lanes: int, rounds: int, limit: int, x: Floats, data: Floats, steps: Floats,
    records: Floats,
) -> bool:  # fmt: skip
    """Try a point in each lane, for some rounds. Returns whether any row may be left."""
    count, width = x.shape
    given, out = np.empty((width + data.shape[1]) * lanes), np.empty((width + _REPORTED) * lanes)
    held = np.empty(lanes, np.int64)
    for k in range(lanes):
        held[k] = -1
    waiting = 0
    for turn in range(rounds):
        busy = 0
        for k in range(lanes):
            fresh = turn == 0
            while held[k] < 0 and waiting < count:
                if not records[waiting, _OVER]:
                    held[k], fresh = waiting, True
                waiting += 1
            busy += held[k] >= 0
            row = max(held[k], 0)
            for i in range(data.shape[1] * fresh):
                given[(width + i) * lanes + k] = data[row, i]
            for i in range(width * (fresh or held[k] >= 0)):
                given[i * lanes + k] = x[row, i] + records[row, _SHARE] * steps[row, i]
        if not busy:
            return False
        call_field(field[0], given, out, field[1], field[2], lanes)
        for k in range(lanes):
            row = held[k]
            if row < 0:
                continue
            if _judge(records, row, out, width * lanes + k, lanes, limit):
                finish = records[row, _SIZE] <= _CONVERGED
                for i in range(width):
                    steps[row, i] = out[i * lanes + k]
                    x[row, i] = given[i * lanes + k] + (steps[row, i] if finish else 0.0)
            if records[row, _OVER]:
                held[k] = -1
    return True


@cache.jitable
def _judge(records: Floats, row: int, out: Floats, at: int, lanes: int, limit: int) -> bool:
    """Whether the point that was tried is taken. It also sets the share of the step to try next."""
    objective, decrement = out[at + _OBJECTIVE * lanes], out[at + _DECREMENT * lanes]
    share, before, first = records[row, _SHARE], records[row, _DECREMENT], records[row, _TRIES] == 0
    gain = records[row, _OBJECTIVE] - objective
    shrunk = decrement < 0.25 * before
    # Close to the minimum a falling decrement is surer evidence than the objective's last digits.
    better = gain + records[row, _NOISE] >= 0.05 * share * before or (
        shrunk and records[row, _SIZE] < 0.01
    )
    taken = (first or better) and 0 <= decrement < np.inf and abs(objective) < np.inf
    if taken:
        radius = 2.0 if first else min(max(2 * share * records[row, _REACH], 1.0), 8.0)
        for i in range(_REPORTED):
            records[row, i] = out[at + i * lanes]
        records[row, _SHARE] = min(radius / records[row, _REACH], 1.0)
        lost = decrement <= records[row, _NOISE] and not (first or decrement < 0.7 * before)
        over = records[row, _SIZE] <= _CONVERGED or lost
    else:
        records[row, _SHARE] = share * (0.5 if share == 1 else 0.25)
        over = not share * records[row, _SIZE] > _STALLED
    records[row, _TRIES] += 1
    spent = records[row, _TRIES] >= limit and not over
    if (first and not taken) or (spent and records[row, _OBJECTIVE] > _BOTTOMLESS):
        records[row, _SIZE], over = np.nan, True
    records[row, _OVER] = over or spent
    return taken
