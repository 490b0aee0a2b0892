"""The fast solver for a geodesic between two points: Gauss collocation, without Jacobians.

A path is x₀ + tΔ + ∬a, with the acceleration a given at Gauss nodes. The iteration a ← −Γ(v, v)
is sped up by Anderson's mixing (Pulay's form), and repeated on more nodes until the result holds
on nodes that it was not fitted to. It serves pairs up to a few radii of curvature apart.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.polynomial import legendre

from symgeo.native import cache
from symgeo.native.fields import call_field
from symgeo.runtime import threads
from symgeo.runtime.tiers import Floats
from symgeo.solvers.equations import Equations
from symgeo.solvers.layout import HANDLE, SLICE
from symgeo.solvers.vectors import FLOATS, TABLE, combine, dot

_NODES = (16, 24, 32, 48, 64, 96)
_DEPTH, _ITERATIONS, _PATIENCE = 8, 120, 16
_STALLED = 3e-10  # A residual that will do where rounding allows no less
_DOUBLES = 6_500_000  # For one large row's paths and history: 52 MB
# The columns of a row's report. Residuals are in the metric, and relative to the speed.
_ALPHA, _SCALE, _FIRST, _BEST, _LENGTH, _STORED, _IDLE, _OVER = range(8)


class Goal(NamedTuple):
    """The residual to reach at the nodes, and the one to allow between them."""

    fitted: float
    between: float


# A length errs by the square of the residual over 2π². So, thanks to the Gauss nodes, does a
# velocity at the ends by the part between the nodes.
LENGTH, VELOCITY = Goal(1e-5, 3e-5), Goal(2e-11, 1e-6)


@functools.cache
def _tables(nodes: int, coarse: int, along: bool) -> tuple[Floats, Floats, Floats]:
    """The maps from (x₀, Δ, a) to x, v and a at the nodes; the weights; the map from `coarse`."""

    def series(n: int) -> tuple[Floats, Floats, Floats]:
        z, weights = legendre.leggauss(n)
        return (
            z,
            weights / 2,
            (legendre.legvander(z, n - 1) * weights[:, None] * (np.arange(n) + 0.5)).T,
        )

    z, weights, fit = series(nodes)
    t = (z + 1) / 2
    once, twice = (legendre.legval(z, legendre.legint(fit, m, lbnd=-1, scl=0.5)) for m in (1, 2))
    start = weights * (1 - t)  # Δ − v(0), by each node's share
    maps = np.zeros((3, nodes + 2, nodes))
    maps[0, 0], maps[0, 1], maps[0, 2:] = 1, t, twice - np.outer(start, t)
    maps[1, 1], maps[1, 2:], maps[2, 2:] = 1, once - start[:, None], np.eye(nodes)
    refine = legendre.legval(z, series(coarse)[2]) if coarse else np.empty((0, nodes))
    if along:
        maps, refine = maps.transpose(0, 2, 1), refine.T
    return maps.ravel(), np.concatenate([weights, start]), refine.astype(float).ravel()


def collocate(
    equations: Equations, start: Floats, chord: Floats, alpha: Floats, scale: Floats, goal: Goal
) -> tuple[Floats, Floats]:
    """Each geodesic's first velocity and its length, or NaN. `scale` keeps |v|² from underflow."""
    count, width = start.shape
    if equations.layout.along and count > 1:
        rows = zip(start[:, None], chord[:, None], alpha[:, None], scale[:, None], strict=True)
        velocities, lengths = zip(*(collocate(equations, *row, goal) for row in rows), strict=True)
        return np.concatenate(velocities), np.concatenate(lengths)
    velocity, length = np.full((count, width), np.nan), np.full(count, np.nan)
    active, before = np.arange(count), length.copy()
    paths, coarse = np.empty((count, 0)), 0
    for nodes in _NODES:
        depth = min((_DOUBLES // width - coarse - nodes - 12) // (2 * nodes), _DEPTH)
        if not len(active) or depth < 1:
            break
        report = np.zeros((len(active), 8))
        report[:, _ALPHA], report[:, _SCALE] = alpha[active], scale[active]
        ends = np.concatenate([start[active], chord[active]], axis=1)
        paths = _level(equations, nodes, coarse, depth, goal, ends, paths, report)
        best, now = report[:, _BEST], report[:, _LENGTH] / report[:, _SCALE]
        done = (report[:, _FIRST] <= goal.between) & (best <= max(goal.fitted, _STALLED))
        done &= np.abs(now - before) <= 1e-9 * now
        velocity[active[done]], length[active[done]] = ends[done, width:], now[done]
        kept = ~done & (best < (1e-2 if nodes == _NODES[0] else 1e-4))
        active, before, coarse = active[kept], now[kept], nodes
        paths = paths if kept.all() else paths[kept]
    return velocity, length


def _level(
    equations: Equations, nodes: int, coarse: int, depth: int, goal: Goal, ends: Floats,
    guesses: Floats, report: Floats,
) -> Floats:  # fmt: skip
    """Iterate on `nodes` nodes. Returns the accelerations; Δ in `ends` becomes the velocity."""
    along, size = equations.layout.along, equations.width * nodes
    paths = np.empty((len(ends), size + 2 * equations.width))
    memory = np.zeros(2 * depth * size + depth * depth)
    tables = _tables(nodes, coarse, along)
    turns = 1 + int(SLICE / (nodes * equations.cost)) if along else _ITERATIONS
    for first in range(0, _ITERATIONS, turns):
        shape = (nodes, coarse, depth, int(along), first, min(first + turns, _ITERATIONS))
        _relax(
            equations.residual.handle,
            tables,
            shape,
            goal.fitted,
            ends,
            guesses,
            paths,
            memory,
            report,
        )
        if first + turns < _ITERATIONS and report[:, _OVER].all():
            break
        threads.check_interrupt()
    return paths


@cache.jitable
def _mix(memory: Floats, gram: int, depth: int, n: int, work: Floats) -> None:
    """Put first in `work` the n weights, with sum 1, that make the mixed residual least."""
    for i in range(n):
        work[i] = 1.0
        for j in range(n):
            work[depth * (i + 1) + j] = memory[gram + i * depth + j] * (1 + 1e-13 * (i == j))
    for k in range(n):
        pivot = 1 / work[depth * (k + 1) + k]
        work[depth * (k + 1) + k] = pivot
        for i in range(k + 1, n):
            factor = work[depth * (k + 1) + i] * pivot
            work[i] -= factor * work[k]
            for j in range(i, n):
                work[depth * (i + 1) + j] -= factor * work[depth * (k + 1) + j]
    total = 0.0
    for k in range(n - 1, -1, -1):
        for j in range(k + 1, n):
            work[k] -= work[depth * (k + 1) + j] * work[j]
        work[k] *= work[depth * (k + 1) + k]
        total += work[k]
    for k in range(n):
        work[k] /= total


@cache.kernel(
    types.void(
        HANDLE, types.UniTuple(FLOATS, 3), types.UniTuple(types.int64, 6), types.float64,
        TABLE, TABLE, TABLE, FLOATS, TABLE,
    )
)  # fmt: skip
def _relax(
    field: Any, tables: Any, shape: Any, tolerance: float, ends: Floats, guesses: Floats,
    paths: Floats, memory: Floats, report: Floats,
) -> None:  # fmt: skip
    """Run a range of iterations on each row; only a single row can resume from `memory`.

    A row of `paths` holds x₀, Δ and a, indexed [node, entry] if `along` and else [entry, node].
    `memory` holds the last iterates' images, their residuals, and the residuals' Gram matrix.
    """
    maps, weights, refine = tables
    nodes, coarse, depth, along, first, last = shape
    width = ends.shape[1] // 2
    size, terms = width * nodes, nodes + 2
    lanes = 1 if along else nodes
    part, gram = width * lanes, 2 * depth * size
    x, y = np.empty(3 * part + 2 * lanes), np.empty(2 * part + 2 * lanes)
    work = np.empty(depth * (depth + 1))
    for row in range(len(ends)):
        path, guess = row * paths.shape[1], row * guesses.shape[1]
        # Where entry i's term j lies is path + i·across + j·down.
        across, down = (1, width) if along else (terms, 1)
        spacing = 1 if along else nodes  # Of the entries in `memory`
        for k in range(lanes):
            x[3 * part + k], x[3 * part + lanes + k] = report[row, _ALPHA], report[row, _SCALE]
        if first == 0:
            for i in range(width):
                paths[row, i * across], paths[row, i * across + down] = (
                    ends[row, i],
                    ends[row, width + i],
                )
                if not along:
                    combine(
                        paths,
                        path + i * terms + 2,
                        refine,
                        0,
                        guesses,
                        guess + i * (coarse + 2) + 2,
                        coarse,
                        nodes,
                    )
            for n in range(nodes * along):
                combine(
                    paths,
                    path + (n + 2) * width,
                    guesses,
                    guess + 2 * width,
                    refine,
                    n * coarse,
                    coarse,
                    width,
                )
            report[row, _BEST] = np.inf
        for turn in range(first, last):
            stored = int(report[row, _STORED])
            slot = stored % depth
            length = miss = 0.0
            for n in range(nodes // lanes):
                for m in range(3):
                    if along:
                        combine(
                            x, m * part, paths, path, maps, (m * nodes + n) * terms, terms, width
                        )
                    else:
                        for i in range(width):
                            combine(
                                x,
                                m * part + i * nodes,
                                maps,
                                m * terms * nodes,
                                paths,
                                path + i * terms,
                                terms,
                                nodes,
                            )
                call_field(field[0], x, y, field[1], field[2], lanes)
                for k in range(lanes):
                    length += weights[n + k] * np.sqrt(y[2 * part + k])
                miss += dot(weights, n, y, 2 * part + lanes, lanes)
                for i in range(part):
                    memory[slot * size + n * part + i] = y[i]
                    memory[(depth + slot) * size + n * part + i] = y[part + i]
            miss = 0.0 if miss == 0 else np.sqrt(abs(miss)) / length
            if turn == 0:
                report[row, _FIRST] = miss
            report[row, _IDLE] = 0 if miss < 0.9 * report[row, _BEST] else report[row, _IDLE] + 1
            if miss < report[row, _BEST]:
                report[row, _BEST], report[row, _LENGTH] = miss, length
                for i in range(width):
                    total = 0.0
                    for n in range(nodes):
                        total += weights[nodes + n] * memory[slot * size + i * spacing + n * down]
                    ends[row, width + i] = paths[row, i * across + down] - total
            if miss <= tolerance or report[row, _IDLE] > _PATIENCE:
                report[row, _OVER] = 1
                break
            if not miss < 4 * report[row, _BEST] + 1:  # Out of the domain, or far off: retreat.
                for i in range(width):
                    for n in range(nodes):
                        paths[row, i * across + (n + 2) * down] *= 0.5
                report[row, _STORED] = 0
                continue
            known = min(stored + 1, depth)
            report[row, _STORED] = stored + 1
            for j in range(known):
                product = dot(memory, (depth + slot) * size, memory, (depth + j) * size, size)
                memory[gram + slot * depth + j] = memory[gram + j * depth + slot] = product
            _mix(memory, gram, depth, known, work)
            if along:
                combine(paths, path + 2 * width, memory, 0, work, 0, known, size)
            else:
                combine(y, 0, memory, 0, work, 0, known, size)
                for i in range(width):
                    for n in range(nodes):
                        paths[row, i * terms + 2 + n] = y[i * nodes + n]
