"""The inductive mean: two points give way to their midpoints in θ and in η, until they meet."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.graph.node import Dim
from symgeo.native.rows import DONE
from symgeo.runtime import threads
from symgeo.runtime.pointwise import Pointwise, Signature, solver_method
from symgeo.runtime.program import OUTSIDE, UNRESOLVED
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows, rows_at

_STEPS = 2200  # A step at least halves a ratio, and doubles span 2²¹⁰⁰.
_MET = 1e-10


def inductive_method(manifold: Any, signature: Signature) -> Pointwise:
    space = manifold.formulas.space
    manifold._check_alpha(1)

    def prepare(sizes: Mapping[Dim, int]) -> tuple[Callable[..., Any], float]:
        rows = rows_at(space, sizes)
        return functools.partial(_solve, manifold, rows), 30.0 * rows.width

    return solver_method(
        signature.failing(ConvergenceError, "a midpoint leaves the domain"), prepare
    )


def _solve(manifold: Any, rows: Rows, *arrays: Floats) -> tuple[Any, ...]:
    count = len(arrays) // 2
    a, b = (rows.flat(rows.space.point(x)) for x in (arrays[:count], arrays[count:]))
    floors, live = rows.floors(np.array([a, b])), np.arange(len(a))
    mean, codes = np.empty_like(a), np.full(len(a), UNRESOLVED)
    for _ in range(_STEPS):
        threads.check_interrupt()
        ends = rows.point(a), rows.point(b)
        a, b = (rows.flat(manifold.geodesic(*ends, 0.5, alpha, errors="nan")) for alpha in (1, -1))
        gap = rows.difference(a, b)
        size = rows.size(gap, b, floors)
        (over,) = (~(size > _MET)).nonzero()
        if len(over):
            mean[live[over]] = b.take(over, 0) + gap.take(over, 0) / 2
            codes[live[over]] = np.where(np.isnan(size[over]), OUTSIDE, DONE)
            if len(over) == len(live):
                break
            a, b, floors, live = (x.compress(size > _MET, 0) for x in (a, b, floors, live))
    return *rows.space.arrays(rows.point(mean), "the mean"), codes
