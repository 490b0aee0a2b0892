"""Eigenvalues and eigenvectors of symmetric matrices, one to a lane: Householder, and then QR.

Each errs by a few roundings of the largest entry. A lane that has converged is left as it is, and
one that does not gets NaN.
"""

import math

from symgeo.geometry.tiles import Index, Line, Tile, dot, tile_function
from symgeo.native.control import Cell, loop, repeat, when
from symgeo.native.lanes import Int, Lanes, Mask, copysign, fma, maximum, where

_NEGLIGIBLE = 2.0**-100  # A squared off-diagonal entry, once the largest entry is 1
_FLOOR = 2.0**-200  # Keeps a sweep from dividing by 0 where the matrix has split
_SWEEPS = 40


def subtract_outer(a: Tile, start: Index, stop: Int, x: Line, y: Line) -> None:
    """Take x yᵀ + y xᵀ from the lower triangle of a diagonal block."""
    for i in loop(start, stop):
        xi, yi = -x(i), -y(i)
        for j in loop(start, i + 1):
            a[i, j] = fma(xi, y(j), fma(yi, x(j), a[i, j]))


def _normalise(a: Tile) -> Lanes:
    """Divide the lower triangle by a power of two near its largest entry, and return that, or 0."""
    largest = Cell(Lanes.of(0.0))
    for i in loop(0, a.width):
        for j in loop(0, i + 1):
            largest.value = maximum(largest.value, abs(a[i, j]))
    scale = (maximum(Lanes.of(2.0**-1022), largest.value).bits() & (0x7FF << 52)).as_bits()
    unit = 1.0 / scale
    for i in loop(0, a.width):
        for j in loop(0, i + 1):
            a[i, j] = a[i, j] * unit
    return where(largest.value.equals(0.0), 0.0, scale)


def eigenvalues(a: Tile, out: Tile, squares: Tile, work: Tile) -> Lanes:
    """Write the eigenvalues of `a` over the scale that is returned."""
    d, scale = a.width, _normalise(a)
    for step in loop(1, d - 1):
        beside, _ = _reflect(a, d - step, work)
        squares[d - step - 1] = beside * beside
    for i in loop(0, d):
        out[i] = a[i, i]
    with when(d > 1):
        squares[0] = a[1, 0] * a[1, 0]
        for step in loop(1, d - 1):
            _deflate(out, squares, d - step)
        shift = _shift(out, squares[0], Int.of(1))
        out[0], out[1] = out[0] + (out[1] - shift), shift
    return scale


def _reflect(a: Tile, m: Int, work: Tile) -> tuple[Lanes, Lanes]:
    """Reflect by I − w u uᵀ, so that row m has one entry before the diagonal. Return that, and w.

    u takes the row's place.
    """
    square = dot(a.row(m), a.row(m), 0, m)
    last = a[m, m - 1]
    norm = copysign(square.sqrt(), last)
    a[m, m - 1] = last + norm
    weight = where(square > _FLOOR, 1.0 / fma(last, norm, square), 0.0)
    for i in loop(0, m):
        ui = a[m, i]
        total = Cell(a[i, i] * ui)
        for j in loop(0, i):
            total.value = fma(a[i, j], a[m, j], total.value)
            work[j] = fma(a[i, j], ui, work[j])
        work[i] = total.value
    along = -0.5 * weight * dot(work.entry, a.row(m), 0, m)
    for i in loop(0, m):
        work[i] = fma(along, a[m, i], work[i]) * weight
    subtract_outer(a, 0, m, work.entry, a.row(m))
    return -norm, weight


def _shift(diagonal: Tile, square: Lanes, m: Int) -> Lanes:
    """The eigenvalue of the last 2 × 2 block that is nearer to its last entry (Wilkinson)."""
    half = 0.5 * (diagonal[m - 1] - diagonal[m])
    return diagonal[m] - square / (half + copysign(fma(half, half, square + _FLOOR).sqrt(), half))


def _deflate(diagonal: Tile, squares: Tile, m: Int) -> None:
    """Root-free QR sweeps (Pal, Walker and Kahan) until `diagonal[m]` is an eigenvalue."""
    sweeps = Cell(Int.of(0))
    with repeat(lambda: (squares[m - 1] > _NEGLIGIBLE).any() & (sweeps.value < _SWEEPS)):
        sweeps.value += 1
        active, shift = squares[m - 1] > _NEGLIGIBLE, _shift(diagonal, squares[m - 1], m)
        gamma = Cell(diagonal[0] - shift)
        pivot, cos = Cell(gamma.value * gamma.value), Cell(Lanes.of(1.0))
        square = Cell(squares[0] + _FLOOR)
        for i in loop(0, m):
            old, p, b, entry = gamma.value, pivot.value, square.value, diagonal[i + 1]
            total = p + b
            inverse = 1.0 / total
            c, s = p * inverse, b * inverse
            new = fma(p, entry - shift, -(b * old)) * inverse
            pivot.value = where(p > _FLOOR**3, new * new * (total / p), cos.value * b)
            square.value = where(i + 1 < m, squares[i + 1] + _FLOOR, 0.0)
            diagonal[i] = where(active, old + (entry - new), diagonal[i])
            squares[i] = where(active, s * (pivot.value + square.value), squares[i])
            gamma.value, cos.value = new, c
        diagonal[m] = where(active, shift + gamma.value, diagonal[m])
    diagonal[m] = where(squares[m - 1] <= _NEGLIGIBLE, diagonal[m], math.nan)


def eigenvectors(a: Tile, values: Tile, vectors: Tile, beside: Tile, work: Tile) -> None:
    """Write the eigenvalues of `a`, and an eigenvector in each row. It reads the lower triangle."""
    d, scale = a.width, _normalise(a)
    for i in loop(0, d):
        for j in loop(0, d):
            vectors[i, j] = where(i.equals(j), 1.0, 0.0)
    for step in loop(1, d - 1):
        m = d - step
        beside[m - 1], values[m] = _reflect(a, m, work)
    for m in loop(2, d):  # The product of the reflections grows from the smallest.
        for i in loop(0, m):
            share = -(values[m] * dot(vectors.row(i), a.row(m), 0, m))
            for j in loop(0, m):
                vectors[i, j] = fma(share, a[m, j], vectors[i, j])
    for i in loop(0, d):
        values[i] = a[i, i]
    with when(d > 1):
        beside[0] = a[1, 0]
    for step in loop(1, d):
        _rotate_out(values, beside, vectors, d - step)
    for i in loop(0, d):
        values[i] = values[i] * scale


def _rotate_out(diagonal: Tile, beside: Tile, vectors: Tile, m: Int) -> None:
    """QR sweeps with an explicit shift (Bowdler, Martin, Reinsch and Wilkinson, 1968)."""
    sweeps, least = Cell(Int.of(0)), math.sqrt(_FLOOR)

    def settled() -> Mask:
        return abs(beside[m - 1]) <= 2.0**-52 * (abs(diagonal[m - 1]) + abs(diagonal[m]) + 0.5)

    def unsettled() -> Mask:
        return ~settled() & diagonal[m].equals(diagonal[m])

    with repeat(lambda: unsettled().any() & (sweeps.value < _SWEEPS)):
        sweeps.value += 1
        active = unsettled()
        shift = _shift(diagonal, beside[m - 1] * beside[m - 1], m)
        pivot, cos, sin = Cell(diagonal[0] - shift), Cell(Lanes.of(1.0)), Cell(Lanes.of(0.0))
        for i in loop(0, m):
            p, b = pivot.value, where(abs(beside[i]) < least, least, beside[i])
            g, h, entry = cos.value * b, cos.value * p, diagonal[i + 1] - shift
            radius = fma(p, p, b * b).sqrt()
            with when(i > 0):
                beside[i - 1] = where(active, sin.value * radius, beside[i - 1])
            c, s = where(active, p / radius, 1.0), where(active, b / radius, 0.0)
            pivot.value, cos.value, sin.value = fma(c, entry, -(s * g)), c, s
            diagonal[i] = where(active, shift + fma(s, fma(c, g, s * entry), h), diagonal[i])
            for k in loop(0, vectors.width):
                x, y = vectors[i, k], vectors[i + 1, k]
                vectors[i, k], vectors[i + 1, k] = fma(c, x, s * y), fma(c, y, -(s * x))
        beside[m - 1] = where(active, sin.value * pivot.value, beside[m - 1])
        diagonal[m] = where(active, fma(cos.value, pivot.value, shift), diagonal[m])
    diagonal[m] = where(settled(), diagonal[m], math.nan)


@tile_function(1, 2)
def eigh(a: Tile, values: Tile, vectors: Tile) -> None:
    eigenvectors(a, values, vectors, *(Tile(a.layout, a.width, 1) for _ in range(2)))
