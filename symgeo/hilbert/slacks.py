"""The constraints of a `Domain` as functions that are positive inside, and their first roots."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import types

from symgeo.graph import exact
from symgeo.graph.bounds import expanded
from symgeo.graph.calculus import derivative
from symgeo.graph.node import ONE, Node, like, substitute, variable
from symgeo.native import cache
from symgeo.native.fields import call_field, compile_field
from symgeo.native.lanes import WIDTH
from symgeo.runtime.space import Point
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats

_REACH = 2.0**200  # A line that is still inside this far out, in its point's units, never leaves.
_BLOCK = types.Array(types.float64, 2, "C")


@cache.kernel(types.void(types.int64, _BLOCK, _BLOCK))
def _apply(address: int, x: Any, y: Any) -> None:
    call_field(address, x, y, np.zeros(1), np.zeros(1, np.int64), x.shape[1])


def _field(inputs: Sequence[Node], outputs: Sequence[Node]) -> Callable[[Floats], Floats]:
    """A function from `(rows, inputs)` to `(rows, outputs)`, computed in double-doubles."""
    address = compile_field(inputs, outputs, (), (), twofold=True)

    def evaluate(rows: Floats) -> Floats:
        count = len(rows)
        x, y = (np.zeros((len(nodes), count + -count % WIDTH)) for nodes in (inputs, outputs))
        x[:, :count] = rows.T
        _apply(address, x, y)
        return y[:, :count].T

    return evaluate


class Slacks:
    """A *line* is a row [x, head, tail], for the points x + t (head − tail), never rounded."""

    def __init__(self, x: Point, slacks: Sequence[Node]) -> None:
        self.x, self.nodes = x, tuple(slacks)
        head, tail, t = like("head", x), like("tail", x), variable("t")
        moved = {a: a + t * (b - c) for a, b, c in zip(x, head, tail, strict=True)}
        self._inputs, self._on_line = [*x, *head, *tail, t], substitute(self.nodes, moved)

    @functools.cached_property
    def _line_field(self) -> Callable[[Floats], Floats]:
        return _field(self._inputs, self._on_line)

    @functools.cached_property
    def _slope_field(self) -> Callable[[Floats], Floats]:
        return _field(self.x, [d for x in self.x for d in derivative(self.nodes, {x: ONE})])

    def at(self, points: Floats) -> Floats:
        """`(rows, constraints)`."""
        return self._line_field(np.pad(points, [(0, 0), (0, 2 * len(self.x) + 1)]))

    def gradients(self, points: Floats) -> Floats:
        """`(rows, constraints, variables)`."""
        return self._slope_field(points).reshape(len(points), len(self.x), len(self.nodes)).mT

    def least(self, lines: Floats, t: Floats) -> Floats:
        """The smallest slack at t on each line; NaN if one has no value."""
        return self._line_field(np.column_stack([lines, t])).min(axis=1)

    def least_exactly(self, lines: Floats, t: Floats) -> Floats:
        """The same through mpmath, in which nothing overflows."""
        roots, out = expanded(self._on_line), np.empty(len(t))
        for i, row in enumerate(np.column_stack([lines, t])):
            check_interrupt()
            values = exact.evaluate(roots, dict(zip(self._inputs, row, strict=True)), {}, 320)
            rounded = [float(x) or float(exact.mp.sign(x)) * 1e-300 for x in values]
            out[i] = np.min(np.clip(rounded, -1e300, 1e300))
        return out

    def gauge(self, lines: Floats, known: Floats) -> Floats:
        """1 / t where each line leaves, or NaN. It leaves by t = 1 / known at the latest."""
        with np.errstate(all="ignore"):
            rates, doubtful = _gauge(self.least, lines, known)
            if doubtful.any():  # A slack without a value is outside, unless it only overflowed.
                rows = np.flatnonzero(doubtful)
                rows = rows[self.least_exactly(lines[rows], (1 + 2.0**-44) / rates[rows]) > 0]
                rates[rows] = _gauge(self.least_exactly, lines[rows], known[rows])[0]
        return rates


def _gauge(least: Callable[..., Floats], lines: Floats, known: Floats) -> tuple[Floats, Any]:
    """The rates, and which of them are edges of the slacks' values rather than roots."""
    from scipy.optimize.elementwise import find_root  # SciPy is slow to import.

    def slack(t: Floats, rows: Any) -> Floats:
        return np.nan_to_num(least(lines[rows.astype(int)], t), nan=-1.0, posinf=1e300, neginf=-1.0)

    x, head, tail = np.split(lines, 3, axis=1)
    unit = (1 + abs(x).max(axis=1)) / abs(head - tail).max(axis=1)
    limit = np.minimum(np.minimum((1 - 2.0**-40) / known, unit * _REACH), 1e300)
    low, high = _bracket(slack, np.minimum(unit, limit), limit)
    rates, doubtful, rows = known.copy(), np.zeros(len(lines), bool), np.flatnonzero(high < np.inf)
    if len(rows):
        tolerances = {"xatol": 0.0, "fatol": 0.0, "xrtol": 2.0**-51}
        found = find_root(slack, (low[rows], high[rows]), args=(rows,), tolerances=tolerances)
        rates[rows] = np.where(found.success, 1 / found.x, np.nan)
        outer = least(lines[rows], found.bracket[1])
        doubtful[rows] = found.success & (found.f_x != 0) & ~np.isfinite(outer)
    return rates, doubtful


def _bracket(slack: Callable[..., Floats], start: Floats, limit: Floats) -> tuple[Floats, Floats]:
    """Times inside and outside, within a factor of 4. The second is ∞ if `limit` is inside."""
    low, high = np.zeros_like(start), np.full_like(start, np.inf)
    rows, t, growth = np.arange(len(start)), start, 4.0
    while len(rows):
        check_interrupt()
        inside = slack(t, rows) > 0
        low[rows[inside]], high[rows[~inside]] = t[inside], t[~inside]
        rows = rows[(high[rows] > 4 * low[rows]) & (low[rows] < limit[rows]) & (t > 1e-300)]
        a, b = low[rows], high[rows]
        t = np.where(a == 0, np.maximum(b / growth, 1e-300), np.sqrt(a) * np.sqrt(b))
        t = np.where(b == np.inf, np.minimum(a * growth, limit[rows]), t)
        growth = min(growth**2, 2.0**128)
    return low, high
