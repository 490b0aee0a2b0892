"""The eigenvalues of P⁻¹Q, in one kernel with a pair to a lane.

With c = Q₀₀ / P₀₀ and P = L Lᵀ they are c (1 + e), for the eigenvalues e of L⁻¹ (Q / c − P) L⁻ᵀ.
Q − cP is rounded once, so nearly equal and nearly proportional pairs keep their relative accuracy.
Each e errs by a few roundings of the largest; a row for which that is too much comes out as NaN.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.geometry.eigen import eigenvalues, subtract_outer
from symgeo.geometry.tiles import Tile, dot, factorise, opened
from symgeo.native import cache, special
from symgeo.native.control import Cell, loop
from symgeo.native.lanes import WIDTH, Int, Lanes, copysign, fma, maximum, minimum, where
from symgeo.native.memory import Across, gather, scatter
from symgeo.runtime.tiers import Floats

# A measure of a pair, from log c and the column of log(1 + e)
Summary = Callable[[Lanes, Tile], Lanes]
LARGEST_IN_LANES = 112  # LAPACK takes larger matrices.
LOSS = 2.0**16  # How many roundings of the result an eigenvalue's error may come to


def length(offset: Lanes, logs: Tile) -> Lanes:
    """√(½ Σ log² λ)."""

    def whole(i: Int) -> Lanes:
        return logs[i] + offset

    return (0.5 * dot(whole, whole, 0, logs.size)).sqrt()


class Spectrum(NamedTuple):
    """The eigenvalues are ratio · (1 + scale · values)."""

    ratio: Lanes
    scale: Lanes
    values: Tile
    conditioning: Callable[[], Lanes]  # Estimates that of P, scaled to a unit diagonal


def measure(summary: Summary, p: Floats, q: Floats, *, step: bool = False) -> Floats:
    """`summary` of each pair of matrices, `(rows, d, d)` each; NaN where it is in doubt."""
    return run(_measure(summary, step), p, q, 1)[0]


def run(kernel: Callable[..., int], p: Floats, q: Floats, results: int) -> Floats:
    out = np.empty((results, len(p)))
    kernel(np.ascontiguousarray(p, float), np.ascontiguousarray(q, float), out)
    return out


@functools.cache
def _measure(summary: Summary, step: bool) -> Callable[..., int]:
    return compiled(
        cache.source_key(summary), lambda found: [_summarise(summary, found)], step=step
    )


def compiled(
    key: str, finish: Callable[[Spectrum], list[Lanes]], *, step: bool = False
) -> Callable[..., int]:
    """A kernel for `run`. With `step`, its second matrices are Q − P, and c is 1."""
    kinds = [types.Array(types.float64, axes, "C") for axes in (3, 3, 2)]

    def write(context: Any, *values: ir.Value) -> ir.Value:
        (p, (rows, d, _)), (q, _), (out, _) = map(
            functools.partial(opened, context), kinds, values, strict=True
        )
        layout = Across({})
        with layout.scratch():
            factor, gap = Tile(layout, d, d), Tile(layout, d, d)
            diagonal, squares, work, given = (Tile(layout, d, 1) for _ in range(4))
            conditioning = functools.partial(_conditioning, factor, given, work)
            for first in loop(0, rows, WIDTH):
                own = [where(first + i < rows, first + i, rows - 1) for i in range(WIDTH)]
                ratio = read_pair(p, q, [row * factor.size for row in own], factor, gap, step)
                for i in loop(0, d):
                    given[i] = factor[i, i]
                factorise(factor)
                whiten(factor, gap, work)
                scale = eigenvalues(gap, diagonal, squares, work)
                for k, result in enumerate(finish(Spectrum(ratio, scale, diagonal, conditioning))):
                    scatter(out, [row + rows * k for row in own], result)
        return rows.value

    key = cache.digest(cache.source_key(compiled), key, repr(step))
    return cache.traced_function(key, write, types.int64(*kinds))


def read_pair(
    p: ir.Value, q: ir.Value, starts: list[Int], first: Tile, gap: Tile, step: bool
) -> Lanes:
    """Fill the lower triangles with P and Q / c − P, both symmetrised, and return c."""
    d, ratio = first.width, Lanes.of(1.0) if step else gather(q, starts) / gather(p, starts)
    half, taken = 0.5 / ratio, 0.0 if step else -ratio
    for i in loop(0, d):
        for j in loop(0, i + 1):
            places = [[start + entry for start in starts] for entry in (i * d + j, j * d + i)]
            (p0, p1), (q0, q1) = ([gather(x, place) for place in places] for x in (p, q))
            first[i, j] = 0.5 * p0 + 0.5 * p1
            gap[i, j] = (fma(taken, p0, q0) + fma(taken, p1, q1)) * half
    # Towards underflow, Q − cP would be rounded to a fixed step.
    least = Cell(ratio)
    for i in loop(0, d):
        least.value = minimum(first[i, i] * minimum(ratio, Lanes.of(1.0)), least.value)
    return where(least.value > 2.0**-900, ratio, math.nan)


def _conditioning(factor: Tile, diagonal: Tile, z: Tile) -> Lanes:
    """|z|² for L z = ±√diagonal, with each sign chosen to make z grow, as LINPACK does."""
    for i in loop(0, z.size):
        root = ((diagonal[i].bits() >> 1) + (1023 << 51)).as_bits()  # Within 7%
        known = dot(factor.row(i), z.entry, 0, i)
        z[i] = -(known + copysign(root, known)) * factor[i, i]
    return dot(z.entry, z.entry, 0, z.size)


def whiten(factor: Tile, a: Tile, work: Tile) -> None:
    """Overwrite the lower triangle of `a` with that of L⁻¹ a L⁻ᵀ, in d³/2 products."""
    d = a.width
    for k in loop(0, d):
        scale = factor[k, k]
        corner = a[k, k] * scale * scale
        a[k, k] = corner
        for i in loop(k + 1, d):
            work[i] = fma(-0.5 * corner, factor[i, k], a[i, k] * scale)
            factor[k, i] = factor[i, k]
        subtract_outer(a, k + 1, d, work.entry, factor.row(k))
        for i in loop(k + 1, d):
            known = dot(factor.row(i), work.entry, k + 1, i)
            work[i] = (fma(-0.5 * corner, factor[k, i], work[i]) - known) * factor[i, i]
            a[i, k] = work[i]


def _summarise(summary: Summary, found: Spectrum) -> Lanes:
    ratio, scale, values, _ = found
    low, size = Cell(Lanes.of(0.0)), Cell(Lanes.of(0.0))
    for i in loop(0, values.size):
        e = values[i] * scale
        low.value, size.value = minimum(low.value, e), maximum(size.value, abs(e))
        values[i] = special.log1p(e)
    result = summary(special.log(ratio), values)
    # The smallest eigenvalue has the largest relative error. Squares that underflow fail here too.
    error = size.value / (1.0 + low.value)
    sure = (error <= LOSS * minimum(result, Lanes.of(16.0))) & (result < math.inf)
    return where(sure & ((result > 2.0**-500) | scale.equals(0.0)), result, math.nan)
