"""Polytopes and ellipsoids."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.errors import DeclarationError, DomainError
from symgeo.graph import ops
from symgeo.graph.node import Dim, Node
from symgeo.hilbert import ball, gauges
from symgeo.hilbert.base import HilbertSpace
from symgeo.hilbert.boundary import BySolvers
from symgeo.hilbert.matrices import SPDCone
from symgeo.native.rows import DONE
from symgeo.runtime.pointwise import Signature, all_done, formula_method
from symgeo.runtime.program import INVALID
from symgeo.runtime.space import Block, Space, real_array
from symgeo.runtime.threads import check_interrupt
from symgeo.runtime.tiers import Floats
from symgeo.sets.minimax import simplex_weights
from symgeo.sets.points import PointSet

_exact: Any = np.frompyfunc(Fraction, 1, 1)
_WORST_RESIDUAL = 1e-3  # Of a computed inverse: a shape beyond it is singular, to rounding.


@dataclass(frozen=True)
class _Described(Space):
    """A space whose constraints a kernel checks; `fault` words the one that a point breaks."""

    fault: Callable[[Floats], str | None] = lambda x: None

    def complaint(
        self, row: Sequence[np.ndarray], sizes: Mapping[Dim, int], constants: Mapping[Node, float]
    ) -> str | None:
        return super().complaint(row, sizes, constants) or self.fault(np.asarray(row[0], float))

    def free(self, name: str) -> Space:
        return Space(name, self.blocks)


def _constant(value: Any, name: str, axes: int) -> Floats:
    try:
        array = real_array(value, name).astype(float, order="C")
    except DomainError as error:
        raise DeclarationError(str(error)) from None
    if array.ndim != axes or not array.size:
        what = "a vector" if axes == 1 else "a matrix"
        raise DeclarationError(f"{name} must be {what} with entries, got shape {array.shape}")
    if not np.isfinite(array).all():
        raise DeclarationError(f"{name} must be finite")
    array.flags.writeable = False
    return array


class _Body(HilbertSpace):
    def __init__(self, n: int, cost: float) -> None:
        self.space = _Described(self.name, (Block("x", (n,)),), fault=self._fault)
        self._boundary = BySolvers(
            lambda p, q: self._solve(p, q, chord=True),
            lambda p, v: self._solve(p, v, chord=False),
            lambda sizes: cost,
            lambda p: self._solve(p, p, chord=True)[-1],
        )

    def _fault(self, x: Floats) -> str | None:
        raise NotImplementedError

    def _solve(self, p: Floats, w: Floats, *, chord: bool) -> tuple[Any, ...]:
        raise NotImplementedError


def _joined(behind: Floats, ahead: Floats, *, chord: bool) -> tuple[Any, ...]:
    """A chord or rates, and the codes, from both parts. NaN marks a point outside."""
    length, codes = behind + ahead, all_done(len(behind))
    codes[length != length] = INVALID
    return length, behind if chord else ahead, codes


class Polytope(_Body):
    """The points x, `(..., n)`, with A x < b. It may be unbounded.

    The distance is log(M / m), for the extremes of 1 and the ratios of the slacks b − A x.

    >>> interval = Polytope([[1.0], [-1.0]], [1.0, 0.0])
    >>> print(f"{interval.distance([0.5], [0.8]):.6f}")
    1.386294
    """

    def __init__(self, A: Any, b: Any) -> None:
        self.A, self.b = self._arguments = _constant(A, "A", 2), _constant(b, "b", 1)
        if len(self.A) != len(self.b):
            raise DeclarationError(f"A has {len(self.A)} rows, but b has {len(self.b)} entries")
        self._table = np.column_stack([self.A, self.b])
        super().__init__(self.A.shape[1], 15 + 0.4 * self.A.size)
        if not self._has_interior():
            raise DeclarationError("the polytope is empty: no x has A x < b. Check the signs.")

    def _slacks(self, x: Floats) -> Any:
        return _exact(self.b) - _exact(self.A) @ _exact(x)

    def _has_interior(self) -> bool:
        """Look for the deepest point, zooming in where the set is thinner than the tolerance."""
        if (self.b > 0).all():
            return True
        from scipy.optimize import linprog  # SciPy is slow to import.

        sizes, x = abs(self.A).max(axis=0), np.zeros(self.A.shape[1])
        units = np.where(sizes > 0, sizes, 1.0)
        norms = abs(self.A / units).max(axis=1)
        if (self.b[norms == 0] <= 0).any():
            return False
        rows = (self.A / units)[norms > 0] / norms[norms > 0, None]
        aim, system = np.append(0 * x, -1.0), np.column_stack([rows, np.ones(len(rows))])
        slacks, zoom = self.b, 1.0
        for _ in range(6):
            depths = slacks[norms > 0] / norms[norms > 0]
            zoom = -depths.min() or zoom
            zoom = min(zoom, depths[depths > 0].min(initial=zoom)) if not depths.min() else zoom
            limits = np.minimum(depths / zoom, 1e12)
            found = linprog(aim, system, limits, bounds=[(None, None)] * len(x) + [(None, 1.0)])
            if found.x is None or found.x[-1] < -1e-6:
                return False
            x = x + zoom * found.x[:-1] / units
            slacks = self._slacks(x).astype(float)
            if (slacks > 0).all():
                return True
        return False

    def _fault(self, x: Floats) -> str | None:
        slacks = self._slacks(x)
        if slacks.min() > 0:
            return None
        i = int(np.argmax(slacks <= 0))
        return f"(A x)[{i}] must be < {float(self.b[i])!r}, got {float(self.A[i] @ x)!r}"

    def _solve(self, p: Floats, w: Floats, *, chord: bool) -> tuple[Any, ...]:
        parts = gauges.gauges(gauges.polytope, self._table, p, w, chord=chord)
        parts = np.log1p(parts) if chord else parts
        for row in np.isnan(parts[0]).nonzero()[0]:
            check_interrupt()
            parts[:, row] = self._exactly(p[row], w[row], chord=chord)
        return _joined(parts[0], parts[1], chord=chord)

    def _exactly(self, p: Floats, w: Floats, *, chord: bool) -> list[float]:
        ends = np.array([p, w] if chord else [p])
        with np.errstate(all="ignore"):  # Most points outside are plainly so.
            margins = 1e-9 * (abs(self.b) + abs(ends) @ abs(self.A.T)) + 1e-300
            if (ends @ self.A.T - self.b > margins).any():
                return [math.nan] * 2
        first, last = self._slacks(ends[0]), self._slacks(ends[-1])
        if min(*first, *last) <= 0:
            return [math.nan] * 2
        slopes = first - last if chord else _exact(self.A) @ _exact(w)
        rates = [max(0, *(-slopes / first)), max(0, *(slopes / last))]
        if chord:
            return [math.log1p(x) if x < 2**100 else math.log(int(x)) for x in rates]
        return [float(x) if x < 2**1023 else math.inf for x in rates]

    def _center(self, P: PointSet, start: Any) -> Any:
        slacks = np.array([self._slacks(x) for x in (start, *P.arrays[0])], dtype=float)
        return start + ball.in_polytope(-self.A, slacks[0], slacks[1:])[0]

    def _corners(self, center: Floats) -> Any:
        """The vertices lie across the edges of the polar set."""
        from scipy.spatial import ConvexHull, QhullError  # SciPy is slow to import.

        polar = self.A / self._slacks(center).astype(float)[:, None]
        try:
            return ConvexHull([*polar, [0.0, 0.0]]).equations[:, :2]
        except QhullError:
            raise DomainError("the set holds a whole line, so its balls have no end") from None


class Ellipsoid(_Body):
    """The points x, `(..., n)`, with (x − center)ᵀ shape⁻¹ (x − center) < 1.

    The distance is twice that of Klein's model of hyperbolic space.

    >>> disk = Ellipsoid([0, 0], [[1, 0], [0, 1]])
    >>> print(f"{disk.distance([0, 0], [0.5, 0]):.6f}")
    1.098612
    """

    def __init__(self, center: Any, shape: Any) -> None:
        self._arguments = _constant(center, "center", 1), _constant(shape, "shape", 2)
        self.center, self.shape = self._arguments
        n = len(self.center)
        if self.shape.shape != (n, n):
            raise DeclarationError(f"shape must be {n} × {n}, got {self.shape.shape}")
        if not SPDCone().contains(self.shape):
            raise DeclarationError("shape must be symmetric and positive definite")
        high, low = _inverse(self.shape)
        self._table = np.column_stack([high, low, self.center, np.full(n, _conditioning(high))])
        super().__init__(n, 20 + 0.5 * n * n)

    def _fault(self, x: Floats) -> str | None:
        if self._solve(x[None], x[None], chord=True)[-1][0] == DONE:
            return None
        with np.errstate(all="ignore"):
            level = float((x - self.center) @ self._table[:, : len(x)] @ (x - self.center))
        return f"(x − center)ᵀ shape⁻¹ (x − center) must be < 1, got {level!r}"

    def _solve(self, p: Floats, w: Floats, *, chord: bool) -> tuple[Any, ...]:
        parts = gauges.gauges(gauges.ellipsoid, self._table, p, w, chord=chord)
        parts = np.log1p(parts) if chord else parts
        return _joined(parts[0], parts[1], chord=chord)

    def _center(self, P: PointSet, start: Any) -> Any:
        """On the hyperboloid it lies along Σ wᵢ Pᵢ, for the w that maximises Σ wᵢ wⱼ cosh dᵢⱼ."""
        (x,) = P.arrays
        gaps = 2 * np.sinh(self.distance(x[:, None], x) / 4) ** 2  # cosh d − 1, for Klein's d
        weights = np.eye(len(x))[0]
        for _ in range(4):  # Each round starts from the last, and is seen from its heaviest point.
            levels = gaps[weights.argmax()]
            weights = simplex_weights(levels[:, None] + levels - gaps, levels, weights)
        weights *= np.cosh(self.distance(self.center, x) / 2)
        return start + weights @ (x - start) / weights.sum()


def _conditioning(w: Floats) -> float:
    """A bound on |x|ᵀ |w| |x| / xᵀ w x."""
    units = abs(w.diagonal()) ** -0.5
    unit = w * units * units[:, None]
    return float(abs(unit).sum(axis=1).max() / max(np.linalg.eigvalsh(unit)[0], 1e-30))


def _inverse(shape: Floats) -> tuple[Floats, Floats]:
    """The inverse as a sum of two matrices, by corrections from accurate residuals."""
    square = Space("the matrices", (Block("x", ("d", "d")),))
    residual = formula_method(
        Signature("Ellipsoid", {"shape": square, "high": square, "low": square}, square),
        lambda s, high, low: ops.identity("d") - s[0] @ high[0] - s[0] @ low[0],
        floor=2.0**-84,
    )
    units = np.exp2(-np.rint(np.log2(shape.diagonal()) / 2))
    shape = shape * units * units[:, None]
    high, low = np.linalg.pinv(shape + shape.T, rtol=0, hermitian=True) * 2, np.zeros_like(shape)
    high = (high + high.T) / 2
    for _ in range(12):
        rest = residual(shape, high, low)
        if not abs(rest).max() < _WORST_RESIDUAL * len(shape):
            raise DeclarationError("shape is singular to working precision: rescale the space")
        change = high @ rest
        total = high + (low := low + (change + change.T) / 2)
        high, low = total, low - (total - high)
        if abs(rest).max() ** 2 < 2.0**-100 * abs(high).max():
            break
    return high * units * units[:, None], low * units * units[:, None]
