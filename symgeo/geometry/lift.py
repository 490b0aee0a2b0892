"""The shortest lift of the pair N(0, I), N(μ, diag σ²) to a symmetric space.

Each skew matrix W gives a lift G(W) in SO(d + 1, d), of order 2d + 1. In a basis that diagonalises
that group's form, one block of G's factor holds all of its spectrum:

    Z(W) = [(I − σ² − μμᵀ/2 + W) / 2 ; μᵀ / √2] σ⁻¹ = U diag(sinh(s / 2)) Vᵀ,

and the eigenvalues of G are 1 and exp(±s). The squared distance is the least ½ Σ s² over W. Z is
affine in W and vanishes with the difference of the two normals, so near pairs lose nothing.
"""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from symgeo.geometry import stacks as st
from symgeo.geometry.precision import (
    Stack,
    asinh,
    chunk_rows,
    cosh,
    exp,
    expm1,
    ratio,
    rounding,
    sinh,
    sqrt,
    tanh,
)
from symgeo.geometry.stacks import inner, product, transposed
from symgeo.runtime.threads import check_interrupt

Record = TypeVar("Record", bound=tuple)
_FAR = 8.0  # The largest s from which other minima are looked for; none has been seen below 15.
_STEPS = 300
LENGTH_TOLERANCE = 1e-6  # For the velocity, if only the length is wanted: its error is the square.
_TURN = np.array([[0.0, 1.0], [-1.0, 0.0]])[:, :, None]


class Problem(NamedTuple):
    mean: Stack  # μ
    logs: Stack  # log σ²
    shrink: Stack  # 1 / σ
    base: Stack  # Z(0)


class Lift(NamedTuple):
    w: Stack
    u: Stack
    z: Stack  # sinh(s / 2)
    v: Stack
    s: Stack
    value: Stack  # ½ Σ s²
    noise: Stack  # The error of each s, in roundings


def rows_of(record: Record, chosen: Stack) -> Record:
    return type(record)(*(np.take(x, chosen, axis=-1) for x in record))


def _assign(record: Record, chosen: Stack, new: Record) -> None:
    for target, source in zip(record, new, strict=True):
        target[..., chosen] = source


def pose(mean: Stack, logs: Stack) -> Problem:
    shrink = exp(-0.5 * logs)
    scaled = mean * shrink
    top = -0.25 * st.outer(mean, scaled) - st.identity(len(mean)) * sinh(0.5 * logs)
    return Problem(mean, logs, shrink, np.concatenate([top, 0.5 * root_two(mean) * scaled[None]]))


def root_two(like: Stack) -> Stack:
    """√2 for each row, to the precision in use."""
    return sqrt(np.full(like.shape[-1], 2.0))


def _evaluate(problem: Problem, w: Stack) -> Lift:
    matrix, turn = problem.base.copy(), w * (0.5 * problem.shrink)
    matrix[:-1] += turn
    u, z, v = st.svd(matrix)
    s = 2 * asinh(z)
    columns = np.maximum(abs(problem.base).max(axis=0), abs(turn).max(axis=0))
    noise = 2 * st.value_errors(columns, v) / cosh(0.5 * s)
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
        gaps, sums = z[:, None] - z, z[:, None] + z
        close = abs(gaps) <= 1e-6 * (1 + sums)
        even = np.where(close, 0.5 * (bend[:, None] + bend), ratio(slope[:, None] - slope, gaps))
        odd = ratio(slope[:, None] + slope, sums, 4.0)
        self.straight, self.crossed = 0.5 * (even + odd) - self.weight, 0.5 * (even - odd)

    def hessian(self, w: Stack) -> Stack:
        moved = product(w, self.v)
        e = product(transposed(self.u), moved)
        mixed = product(self.u, self.straight * e + self.crossed * transposed(e))
        return st.skew(product(mixed + moved * self.weight, transposed(self.v)))


class _Preconditioner:
    """Roughly the inverse Hessian, g ↦ ∫ Σ(t) g Σ(t) dt, along a path whose Σ swells towards μ."""

    def __init__(self, problem: Problem) -> None:
        both = problem.logs[:, None] + problem.logs
        self.mean, self.both = problem.mean, ratio(expm1(both), both, 1.0)
        self.single = ratio(expm1(problem.logs), problem.logs, 1.0) / 6

    def __call__(self, g: Stack) -> Stack:
        swell = st.outer(st.apply(g, self.mean) * self.single, self.mean)
        return self.both * g + st.skew(swell)


def _newton_step(problem: Problem, lift: Lift) -> tuple[Stack, Stack]:
    """A step by conjugate gradients, and twice the fall in value that it promises."""
    model, d = _Model(problem, lift), len(problem.mean)
    residual = -model.gradient
    if d == 2:  # One unknown
        step = ratio(residual, abs(model.hessian(_TURN * np.ones_like(lift.value))[0, 1]))
        return step, inner(step, residual)
    precondition = _Preconditioner(problem)
    direction = precondition(residual)
    step, size = np.zeros_like(direction), inner(direction, residual)
    goal = size * np.clip(ratio(size, lift.value), 1e-10, 1e-3)
    live = size > 0
    for _ in range(min(d * d, 200)):
        bent = model.hessian(direction)
        curvature = inner(direction, bent)
        # Where the value bends down, go as far as if it bent up, and then stop.
        length = np.where(live, ratio(size, abs(curvature)), 0.0)
        step = np.where(live, step + length * direction, step)
        residual = residual - length * bent
        towards = precondition(residual)
        size, before = inner(towards, residual), size
        live &= (curvature > 0) & (size > goal)
        if not live.any():
            break
        direction = towards + np.where(live, ratio(size, before), 0.0) * direction
    return step, -inner(step, model.gradient)


def _descend(problem: Problem, w: Stack, tolerance: float) -> tuple[Lift, Stack]:
    """Go downhill from `w`. Return the lifts, and which of them reached a minimum.

    That is one whose Newton step is below `tolerance` times the distance, or lost in rounding.
    """
    lift = _evaluate(problem, w)
    found, reached = rows_of(lift, np.arange(w.shape[-1])), np.zeros(w.shape[-1], bool)
    rows = np.arange(len(reached))
    for _ in range(_STEPS):
        check_interrupt()
        step, fall = _newton_step(problem, lift)
        blur = rounding() * (2 * len(w) * st.largest(lift.noise))
        done = fall <= np.maximum(tolerance**2 * lift.value, blur * blur)
        reached[rows[done]] = True
        going = np.flatnonzero(~done & (fall < math.inf))
        if not len(going):
            break
        if len(going) < len(rows):
            rows, problem, lift = rows[going], rows_of(problem, going), rows_of(lift, going)
            step = np.take(step, going, axis=-1)
        lift = _line_search(problem, lift, step)
        _assign(found, rows, lift)
    return found, reached


def _line_search(problem: Problem, lift: Lift, step: Stack) -> Lift:
    ceiling = lift.value + 8 * rounding() * value_noise(lift)
    trial = _evaluate(problem, lift.w + step)
    for attempt in range(1, 30):
        worse = np.flatnonzero(~(trial.value <= ceiling))
        if not len(worse):
            break
        w = lift.w[..., worse] + step[..., worse] * 0.3 ** (attempt * (attempt + 3) / 4)
        _assign(trial, worse, _evaluate(rows_of(problem, worse), w))
    return trial


def _first_start(problem: Problem) -> Stack:
    """W is the area that the mean's path sweeps; this is right to third order."""
    lag = tanh((problem.logs[:, None] - problem.logs) / 6)
    return 0.5 * st.outer(problem.mean, problem.mean) * lag


def _other_starts(problem: Problem, best: Stack) -> list[Stack]:
    """Where other minima lie: the coordinates move in another order, or turn into each other."""
    mean, logs, d = problem.mean, problem.logs, len(problem.mean)
    in_turn = 0.5 * st.outer(mean, mean) * np.sign(logs[:, None] - logs)
    sizes = sqrt(abs(expm1(logs) + 0.5 * mean * mean))
    random = np.random.default_rng(0)
    starts = [0 * best, in_turn, -best]
    for _ in range(1 if d == 2 else 3):
        signs = np.triu(random.choice([-1.0, 1.0], (d, d)), 1) / math.sqrt(d - 1)
        turn = st.outer(sizes, sizes) * (signs - signs.T)[:, :, None]
        starts += [turn, -turn]
    return starts


def _search(problem: Problem, best: Lift) -> Stack:
    """The W of the least value that any start leads to."""
    starts, count = _other_starts(problem, best.w), len(best.value)
    w, value = best.w, best.value
    group = max(chunk_rows(len(w)) // count, 1)
    for first in range(0, len(starts), group):
        some = starts[first : first + group]
        copies = rows_of(problem, np.tile(np.arange(count), len(some)))
        found, _ = _descend(copies, np.concatenate(some, axis=-1), LENGTH_TOLERANCE)
        for k in range(len(some)):
            own = slice(k * count, (k + 1) * count)
            better = found.value[own] < value * (1 - 4e-12)
            w = np.where(better, found.w[..., own], w)
            value = np.where(better, found.value[own], value)
    return w


def shortest(problem: Problem, tolerance: float) -> tuple[Lift, Stack]:
    """The least minimum that is found, and whether the descent to it converged."""
    if len(problem.mean) == 1:
        lift = _evaluate(problem, 0 * problem.base[:-1])
        return lift, np.ones(len(lift.value), bool)
    lift, reached = _descend(problem, _first_start(problem), tolerance)
    far = np.flatnonzero((st.largest(lift.s) > _FAR) & (st.largest(problem.mean) > 0))
    if len(far):
        w = _search(rows_of(problem, far), rows_of(lift, far))
        moved = st.largest(w - lift.w[..., far]) > 0
        if moved.any():
            far = far[moved]
            better, reached[far] = _descend(rows_of(problem, far), w[..., moved], tolerance)
            _assign(lift, far, better)
    return lift, reached
