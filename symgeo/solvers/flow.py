"""Follow geodesics from their first point and velocity, to a result whose error is checked."""

import numpy as np

from symgeo.native.rows import DONE
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.tiers import Floats
from symgeo.solvers.equations import Equations
from symgeo.solvers.integrator import Codes, integrate

_FEW_STEPS = 16
_MOST_STEPS = (500, 20_000)  # In doubles, where many steps mean rounding noise; in double-doubles
_TOLERANCES = (5e-11, 2e-12, 5e-14)


def follow(
    equations: Equations, state: Floats, time: Floats, alpha: Floats, doubt: Floats | float = 0.0
) -> tuple[Floats, Codes]:
    """Integrate (x, v) or (x, v, w) for `time`. Returns p, or the last w, and the codes.

    A few steps are trusted on their own error estimates. Where there are more, errors may grow, so
    runs at falling tolerances must agree; their v differ by rounding, and by `doubt`, relatively.
    """
    width = equations.width
    moving = state.shape[1] == 2 * width

    def run(rows: np.ndarray | slice, tolerance: float, nudge: int) -> tuple[Floats, Codes, Floats]:
        end = state[rows].copy()
        if nudge:
            size = 2.0**-52 + np.broadcast_to(doubt, len(state))[rows, None]
            end[:, width : 2 * width] *= 1 + size * np.cos(nudge + 2.0 * np.arange(width))
        system = equations.geodesic if moving else equations.transport
        codes, steps = integrate(
            equations,
            system,
            end,
            time[rows],
            alpha[rows],
            tolerance,
            _MOST_STEPS[equations.twofold],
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
        # An entry near 0 cannot be resolved beyond the last tolerance, relative to the others.
        share = 1e-3 if tolerance == _TOLERANCES[-1] else 1e-5
        gaps = equations.layout.distance(again, result[rows], share)
        apart = ~(gaps <= (1e-9 if moving else 3e-9))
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
