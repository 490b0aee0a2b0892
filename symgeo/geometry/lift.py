"""The shortest lift of the pair N(0, I), N(μ, diag σ²) to a symmetric space.

Each skew matrix W gives a lift G(W) in SO(d + 1, d), of order 2d + 1. In a basis that diagonalises
that group's form, one block of G's factor holds all of its spectrum:

    Z(W) = [(I − σ² − μμᵀ/2 + W) / 2 ; μᵀ / √2] σ⁻¹ = U diag(sinh(s / 2)) Vᵀ,

and the eigenvalues of G are 1 and exp(±s). The squared distance is the least ½ Σ s² over W. Z is
affine in W and vanishes with the difference of the two normals, so near pairs lose nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from symgeo.geometry import stacks as st
from symgeo.geometry.precision import (
    Stack,
    asinh,
    chunk_rows,
    cosh,
    exp,
    ratio,
    rounding,
    sinh,
    sqrt,
    tanh,
)
from symgeo.geometry.stacks import inner, product, transposed
from symgeo.runtime.threads import check_interrupt

_FAR = 11.0  # The largest s from which other minima are looked for; none has been seen below 15.
_DISTANT = 16.0  # An entry of μ from which its square is worth keeping apart
_TRIAL_STEPS, _STEPS = 150, 2000  # For each start, and then for the best
_IDLE_STEPS = 16  # In a row, with no fall in value beyond rounding
_CUTS = 7
_TIE = 4e-12  # Values this close, relatively, are those of one minimum.
LENGTH_TOLERANCE = 1e-6  # For the velocity, if only the length is wanted: its error is the square.
_TURN = np.array([[0.0, 1.0], [-1.0, 0.0]])[:, :, None]


class Problem(NamedTuple):
    mean: Stack  # μ
    logs: Stack  # log σ²
    shrink: Stack  # 1 / σ
    mirror: Stack  # An orthogonal H, which changes no singular value
    base: Stack  # Z(0) H
    sizes: Stack  # Of the terms in each column of `base`


class Lift(NamedTuple):
    w: Stack
    u: Stack
    z: Stack  # sinh(s / 2)
    v: Stack
    s: Stack
    value: Stack  # ½ Σ s²
    noise: Stack  # The error of each s, in roundings


def rows_of[Record: tuple](record: Record, chosen: Stack) -> Record:
    return type(record)(*(np.take(x, chosen, axis=-1) for x in record))


def _assign[Record: tuple](record: Record, chosen: Stack, new: Record) -> None:
    for target, source in zip(record, new, strict=True):
        target[..., chosen] = source


def pose(mean: Stack, logs: Stack) -> Problem:
    shrink, bend = exp(-0.5 * logs), sinh(0.5 * logs)
    mirror, scaled = _mirror(mean, mean * shrink, abs(bend))
    rank_one, rest = -0.25 * st.outer(mean, scaled), bend[:, None] * mirror
    base = np.concatenate([rank_one - rest, 0.5 * root_two(mean) * scaled[None]])
    sizes = np.maximum((abs(rank_one) + abs(rest)).max(axis=0), abs(mean * shrink))
    return Problem(mean, logs, shrink, mirror, base, sizes)


def _mirror(mean: Stack, scaled: Stack, bend: Stack) -> tuple[Stack, Stack]:
    """H and Hσ⁻¹μ. For a distant mean, H gathers the term μμᵀσ⁻¹ into one column of Z.

    The other columns then keep the digits that it would take from them. H is I where it would
    mix a large column into a small one.
    """
    plain, reach = st.identity(len(mean)) * np.ones_like(mean), st.largest(mean)
    if not (reach > _DISTANT).any():
        return plain, scaled
    pivot = np.arange(len(mean))[:, None] == abs(scaled).argmax(axis=0)
    image = np.where(pivot, np.where(scaled < 0, 1, -1) * st.norm(scaled), 0.0)
    axis = ratio(scaled - image, st.norm(scaled - image))
    mirror = plain - 2 * st.outer(axis, axis)
    mixed = (bend[:, None] * abs(mirror)).max(axis=0)
    helps = (reach > _DISTANT) & (mixed <= 4 * (1 + bend) + reach * abs(scaled)).all(axis=0)
    return np.where(helps, mirror, plain), np.where(helps, image, scaled)


def root_two(like: Stack) -> Stack:
    """√2 for each row, to the precision in use."""
    return sqrt(np.full(like.shape[-1], 2.0))


def _evaluate(problem: Problem, w: Stack) -> Lift:
    matrix, turn = problem.base.copy(), w * (0.5 * problem.shrink)
    matrix[:-1] += product(turn, problem.mirror)
    u, z, v = st.svd(matrix)
    s = 2 * asinh(z)
    columns = problem.sizes + st.apply(abs(problem.mirror), abs(turn).max(axis=0))
    noise = 2 * st.value_errors(columns, v) / cosh(0.5 * s)
    v = product(problem.mirror, v)
    return Lift(w, u, z, v, s, 0.5 * inner(s, s), noise)


def value_noise(lift: Lift) -> Stack:
    """The error of the value, in roundings."""
    return st.norm(lift.s * lift.noise) + 4 * lift.value


class _Model:
    """The value's gradient and Hessian at a lift, from those of a function of singular values."""

    def __init__(self, problem: Problem, lift: Lift) -> None:
        z, s, c = lift.z, lift.s, cosh(0.5 * lift.s)
        slope, bend = 2 * s / c, (4 - 2 * s * z / c) / (c * c)
        self.u, self.v = lift.u[:-1], lift.v * (0.5 * problem.shrink[:, None])
        self.gradient = st.skew(product(self.u * slope, transposed(self.v)))
        self.weight = ratio(slope, z, 4.0)
        # The top rows of the projector onto what U misses
        self.rest = st.identity(len(z) + 1)[:-1] - product(self.u, transposed(lift.u))
        self.null = product(self.rest, transposed(self.rest))
        # The weights of an entry of Uᵀ δZ V and of its mirror image are divided differences in z².
        gaps, sums, power = z[:, None] - z, z[:, None] + z, slope * z
        close, bend = abs(gaps) <= 1e-6 * (1 + sums), 0.25 * (bend[:, None] + bend)
        odd, cross = 0.5 * ratio(slope[:, None] + slope, sums, 4.0), st.outer(slope, z)
        self.straight = np.where(close, bend + odd, ratio(power[:, None] - power, gaps * sums))
        self.crossed = np.where(close, bend - odd, ratio(cross - transposed(cross), gaps * sums))

    def hessian(self, w: Stack) -> Stack:
        moved = product(w, self.v)
        e = product(transposed(self.u), moved)
        within = product(self.u, self.straight * e + self.crossed * transposed(e))
        beyond = product(self.null, moved) * self.weight
        return st.skew(product(within + beyond, transposed(self.v)))


class _Preconditioner:
    """Inverts a positive model of the Hessian, which weighs each entry of Uᵀ δZ V.

    The weight is the geometric mean of its row's and its column's, as in Kümmerle and Mayrink
    Verdun's reweighted least squares. It holds over a step of about unit length in its own norm.
    """

    def __init__(self, problem: Problem, lift: Lift, model: _Model) -> None:
        root = sqrt(sqrt(model.weight))
        middle = sqrt(root.min(axis=0) * root.max(axis=0))  # For the direction that U misses
        left = np.concatenate([model.u * root, middle * model.rest], axis=1)
        right = lift.v * (2 / problem.shrink[:, None]) / root
        _, values, axes = st.svd(product(transposed(left), right))
        self.axes, squares = product(right, axes), values * values
        self.scales = ratio(2.0, squares[:, None] + squares) * (1 - st.identity(len(values)))

    def __call__(self, g: Stack) -> Stack:
        inside = st.skew(product(transposed(self.axes), product(g, self.axes))) * self.scales
        return st.skew(product(self.axes, product(inside, transposed(self.axes))))


def _newton_step(problem: Problem, lift: Lift) -> tuple[Stack, Stack]:
    """A step downhill, and about twice the fall in value that it promises."""
    model = _Model(problem, lift)
    if len(problem.mean) == 2:  # One unknown
        bend = model.hessian(_TURN * np.ones_like(lift.value))[0, 1]
        step = ratio(-model.gradient, abs(bend))
    else:
        step = _conjugate_gradients(model, _Preconditioner(problem, lift, model), lift.value)
    return step, -inner(step, model.gradient)


def _conjugate_gradients(model: _Model, precondition: _Preconditioner, value: Stack) -> Stack:
    """Solve for Newton's step, but stop at the edge of the region that is trusted (Steihaug)."""
    residual = -model.gradient
    direction = precondition(residual)
    step, size = np.zeros_like(direction), inner(direction, residual)
    goal = size * np.clip(ratio(size, value), 1e-10, 1e-3)
    # In the preconditioner's norm: what is left of the squared radius, step · direction, direction²
    room, cross, square = np.maximum(2 * size, 16.0), 0 * size, size
    live = size > 0
    for _ in range(min(len(step) ** 2, 200)):
        bent = model.hessian(direction)
        curvature = inner(direction, bent)
        edge = ratio(room, cross + sqrt(abs(cross * cross + square * room)))
        inside = size < edge * curvature
        length = np.where(live, np.where(inside, ratio(size, curvature), edge), 0.0)
        step = np.where(live, step + length * direction, step)
        residual = residual - length * bent
        towards = precondition(residual)
        size, before = inner(towards, residual), size
        live &= inside & (size > goal)
        if not live.any():
            break
        keep = np.where(live, ratio(size, before), 0.0)
        direction = towards + keep * direction
        room = room - length * (2 * cross + length * square)
        cross, square = keep * (cross + length * square), size + keep * keep * square
    return step


def _descend(problem: Problem, w: Stack, tolerance: float, steps: int) -> tuple[Lift, Stack]:
    """Go downhill from `w`. Return the lifts, and which of them reached a minimum.

    That is one whose Newton step is below `tolerance` times the distance, or lost in rounding.
    """
    lift = _evaluate(problem, w)
    found, reached = rows_of(lift, np.arange(w.shape[-1])), np.zeros(w.shape[-1], bool)
    rows, idle = np.arange(len(reached)), np.zeros(len(reached), int)
    for _ in range(steps):
        check_interrupt()
        step, fall = _newton_step(problem, lift)
        blur = rounding() * (2 * len(w) * st.largest(lift.noise))
        done = fall <= np.maximum(tolerance**2 * lift.value, blur * blur)
        reached[rows[done]] = True
        going = np.flatnonzero(~done & (fall < math.inf) & (idle[rows] < _IDLE_STEPS))
        if not len(going):
            break
        if len(going) < len(rows):
            rows, problem, lift = rows[going], rows_of(problem, going), rows_of(lift, going)
            step = np.take(step, going, axis=-1)
        value, slack = lift.value, 8 * rounding() * value_noise(lift)
        lift = _line_search(problem, lift.w, step, value + slack)
        idle[rows] = np.where(lift.value < value - slack, 0, idle[rows] + 1)
        _assign(found, rows, lift)
    return found, reached


def _line_search(problem: Problem, start: Stack, step: Stack, ceiling: Stack) -> Lift:
    trial = _evaluate(problem, start + step)
    for attempt in range(1, 30):
        worse = np.flatnonzero(~(trial.value <= ceiling))
        if not len(worse):
            break
        w = start[..., worse] + step[..., worse] * 0.3 ** (attempt * (attempt + 3) / 4)
        _assign(trial, worse, _evaluate(rows_of(problem, worse), w))
    return trial


def _first_start(problem: Problem) -> Stack:
    """W is the area that the mean's path sweeps: right to third order, and damped beyond.

    A distant mean is reached through a covariance so large that those of the ends matter little.
    """
    mean, logs = problem.mean, problem.logs
    damping = 1 + st.largest(mean * exp(-0.5 * np.maximum(logs, 0))) / _DISTANT
    return 0.5 * st.outer(mean, mean) * tanh((logs[:, None] - logs) / (6 * damping))


def _other_starts(problem: Problem) -> list[Stack]:
    """Other minima move the coordinates of the mean at other times.

    The starts move them all together, one by one from the most shrinking, or in two groups.
    """
    d, area = len(problem.mean), 0.5 * st.outer(problem.mean, problem.mean)
    rank = problem.logs.argsort(axis=0, kind="stable").argsort(axis=0)
    cuts = np.unique(np.linspace(1, d - 1, _CUTS).round()) if d > 2 else ()
    times = [0 * rank, rank, *([-rank] if d == 2 else []), *(1 * (rank >= cut) for cut in cuts)]
    return [area * np.sign(time[:, None] - time) for time in times]


def _search(problem: Problem, best: Lift) -> tuple[Stack, Stack]:
    """The W of the least value that any start leads to, and whether rounding may hide a lesser."""
    starts, count = _other_starts(problem), len(best.value)
    w, value, floor = best.w, best.value, np.full(count, math.inf)
    group = max(chunk_rows(len(w)) // count, 1)
    for first in range(0, len(starts), group):
        some = starts[first : first + group]
        copies = rows_of(problem, np.tile(np.arange(count), len(some)))
        found, _ = _descend(copies, np.concatenate(some, axis=-1), LENGTH_TOLERANCE, _TRIAL_STEPS)
        error = 2 * len(w) * rounding() * found.noise
        sure = np.where(error < 0.01, np.maximum(found.s - error, 0), 0.0)
        least = np.where(st.largest(error) <= LENGTH_TOLERANCE, found.value, inner(sure, sure) / 2)
        for k in range(len(some)):
            own = slice(k * count, (k + 1) * count)
            better = found.value[own] < value * (1 - _TIE)
            w, value = (
                np.where(better, found.w[..., own], w),
                np.where(better, found.value[own], value),
            )
            floor = np.minimum(floor, least[own])
    return w, ~(floor >= value * (1 - _TIE))


def shortest(problem: Problem, tolerance: float) -> tuple[Lift, Stack]:
    """The least minimum that is found, and a loss: 0, infinite if in doubt, NaN if not reached."""
    if len(problem.mean) == 1:
        lift = _evaluate(problem, 0 * problem.base[:-1])
        return lift, np.zeros(len(lift.value))
    lift, reached = _descend(problem, _first_start(problem), tolerance, _TRIAL_STEPS)
    # Where the means or the covariances are equal, W = 0 gives the known distance.
    differ = (st.largest(problem.mean) > 0) & (st.largest(problem.logs) > 0)
    far = np.flatnonzero((st.largest(lift.s) > _FAR) & differ)
    w, doubt = lift.w.copy(), np.zeros(len(reached), bool)
    if len(far):
        w[..., far], doubt[far] = _search(rows_of(problem, far), rows_of(lift, far))
    again = np.flatnonzero((~reached | (st.largest(w - lift.w) > 0)) & ~doubt)
    if len(again):
        better, reached[again] = _descend(rows_of(problem, again), w[..., again], tolerance, _STEPS)
        _assign(lift, again, better)
    return lift, np.where(doubt, math.inf, np.where(reached, 0.0, math.nan))
