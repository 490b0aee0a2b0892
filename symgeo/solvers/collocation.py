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
from symgeo.solvers.vectors import FLOATS, TABLE, combine, copy, dot

_NODES = (16, 24, 32, 48, 64, 96)
_DEPTH, _ITERATIONS, _PATIENCE = 8, 120, 16
_STALLED = 3e-10  # A residual that will do where rounding allows no less
# The doubles for one row's paths and history; a row wider than LARGE_WIDTH gets more.
_DOUBLES, _LARGE_DOUBLES, LARGE_WIDTH = 3_000_000, 6_000_000, 12_500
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
    if not equations.layout.along:
        return _refine(equations, goal, _DOUBLES, start, chord, alpha, scale)
    doubles = _LARGE_DOUBLES if equations.width > LARGE_WIDTH else _DOUBLES
    rows = zip(start[:, None], chord[:, None], alpha[:, None], scale[:, None], strict=True)
    found = [_refine(equations, goal, doubles, *row) for row in rows]
    velocities, lengths = zip(*found, strict=True)
    return np.concatenate(velocities), np.concatenate(lengths)


def _refine(
    equations: Equations, goal: Goal, doubles: int, start: Floats, chord: Floats, alpha: Floats,
    scale: Floats,
) -> tuple[Floats, Floats]:  # fmt: skip
    count, width = start.shape
    velocity, length = np.full((count, width), np.nan), np.full(count, np.nan)
    active, before = np.arange(count), length.copy()
    paths, coarse = np.empty((count, 0)), 0
    for nodes in _NODES:
        depth = min((doubles // width - coarse - nodes - 8) // (2 * nodes), _DEPTH)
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
    field, tables = equations.residual.handle, _tables(nodes, coarse, along)
    sweeps = 1 + int(SLICE / (nodes * equations.cost))  # In one call of the kernel
    step, turns = (1, min(sweeps, _ITERATIONS)) if along else (1 + sweeps // 30, _ITERATIONS)
    for row in range(0, len(ends), step):
        some = [x[row : row + step] for x in (ends, guesses, paths, report)]
        for first in range(0, _ITERATIONS, turns):
            shape = (equations.width, nodes, coarse, depth, int(along))
            _relax(field, tables, shape, first, first + turns, goal.fitted, *some, memory)
            threads.check_interrupt()
            if some[-1][:, _OVER].all():
                break
    return paths


@cache.jitable
def _weigh(memory: Floats, gram: int, depth: int, n: int, work: Floats) -> None:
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


@cache.jitable
def _begin(
    refine: Floats, shape: Any, ends: Floats, guesses: Floats, paths: Floats, row: int
) -> None:
    """Lay out a row's x₀ and Δ, and interpolate its accelerations from the coarser nodes."""
    width, nodes, coarse, _, along = shape
    path, guess = row * paths.shape[1], row * guesses.shape[1]
    across, down = (1, width) if along else (nodes + 2, 1)
    for i in range(width):
        paths[row, i * across], paths[row, i * across + down] = ends[row, i], ends[row, width + i]
    if along:
        for n in range(nodes):
            to = path + (n + 2) * width
            combine(paths, to, guesses, guess + 2 * width, refine, n * coarse, coarse, width)
    else:
        for i in range(width):
            known = guess + i * (coarse + 2) + 2
            combine(paths, path + i * across + 2, refine, 0, guesses, known, coarse, nodes)


@cache.jitable
def _sweep(
    field: Any, maps: Floats, weights: Floats, shape: Any, paths: Floats, row: int,
    x: Floats, y: Floats, memory: Floats, slot: int,
) -> tuple[float, float]:  # fmt: skip
    """Store a path's image and residual in a slot. Returns its length and relative residual."""
    width, nodes, _, depth, along = shape
    lanes, terms, path = 1 if along else nodes, nodes + 2, row * paths.shape[1]
    size, part = width * nodes, width * lanes
    length = miss = 0.0
    for n in range(nodes if along else 1):
        for m in range(3):
            if along:
                combine(x, m * part, paths, path, maps, (m * nodes + n) * terms, terms, width)
                continue
            for i in range(width):
                to = m * part + i * nodes
                combine(x, to, maps, m * terms * nodes, paths, path + i * terms, terms, nodes)
        call_field(field[0], x, y, field[1], field[2], lanes)
        for k in range(lanes):
            length += weights[n + k] * np.sqrt(y[2 * part + k])
        miss += dot(weights, n, y, 2 * part + lanes, lanes)
        copy(memory, slot * size + n * part, y, 0, part)
        copy(memory, (depth + slot) * size + n * part, y, part, part)
    return length, 0.0 if miss == 0 else np.sqrt(abs(miss)) / length


@cache.jitable
def _mix(
    shape: Any, memory: Floats, stored: int, paths: Floats, row: int, y: Floats, work: Floats
) -> None:
    """Make a row's accelerations the best mixture of the images, of which `stored` are older."""
    width, nodes, _, depth, along = shape
    size, path = width * nodes, row * paths.shape[1]
    slot, known, gram = stored % depth, min(stored + 1, depth), 2 * depth * size
    for j in range(known):
        product = dot(memory, (depth + slot) * size, memory, (depth + j) * size, size)
        memory[gram + slot * depth + j] = memory[gram + j * depth + slot] = product
    _weigh(memory, gram, depth, known, work)
    if along:
        combine(paths, path + 2 * width, memory, 0, work, 0, known, size)
        return
    combine(y, 0, memory, 0, work, 0, known, size)
    for i in range(width):
        copy(paths, path + i * (nodes + 2) + 2, y, i * nodes, nodes)


@cache.kernel(
    types.void(
        HANDLE, types.UniTuple(FLOATS, 3), types.UniTuple(types.int64, 5),
        types.int64, types.int64, types.float64, TABLE, TABLE, TABLE, TABLE, FLOATS,
    )
)  # fmt: skip
def _relax(
    field: Any, tables: Any, shape: Any, first: int, last: int, tolerance: float,
    ends: Floats, guesses: Floats, paths: Floats, report: Floats, memory: Floats,
) -> None:  # fmt: skip
    """Run a range of iterations on each row; only a single row can resume from `memory`.

    A row of `paths` holds x₀, Δ and a, indexed [term, entry] if `along` and else [entry, term].
    `memory` holds the last iterates' images, their residuals, and the residuals' Gram matrix.
    """
    maps, weights, refine = tables
    width, nodes, _, depth, along = shape
    lanes, across, down, spacing = (1, 1, width, 1) if along else (nodes, nodes + 2, 1, nodes)
    x, y = np.empty((3 * width + 2) * lanes), np.empty((2 * width + 2) * lanes)
    work = np.empty(depth * (depth + 1))
    for row in range(len(ends)):
        for k in range(3 * width * lanes, (3 * width + 1) * lanes):
            x[k], x[k + lanes] = report[row, _ALPHA], report[row, _SCALE]
        if first == 0:
            _begin(refine, shape, ends, guesses, paths, row)
            report[row, _BEST] = np.inf
        for turn in range(first, last):
            stored, best = int(report[row, _STORED]), report[row, _BEST]
            slot = stored % depth
            length, miss = _sweep(field, maps, weights, shape, paths, row, x, y, memory, slot)
            if turn == 0:
                report[row, _FIRST] = miss
            report[row, _IDLE] = 0 if miss < 0.9 * best else report[row, _IDLE] + 1
            if miss < best:
                report[row, _BEST], report[row, _LENGTH] = miss, length
                for i in range(width if miss < _STALLED or miss <= tolerance else 0):
                    image, total = slot * width * nodes + i * spacing, 0.0
                    for n in range(nodes):
                        total += weights[nodes + n] * memory[image + n * down]
                    ends[row, width + i] = paths[row, i * across + down] - total
            if miss <= tolerance or report[row, _IDLE] > _PATIENCE:
                report[row, _OVER] = 1
                break
            sound = miss < 4 * best + 1
            report[row, _STORED] = stored + 1 if sound else 0
            if sound:
                _mix(shape, memory, stored, paths, row, y, work)
                continue
            for i in range(width):  # Out of the domain, or far off: retreat towards the chord.
                for n in range(nodes):
                    paths[row, i * across + (n + 2) * down] *= 0.5
