"""Sets in the matrix models: tiles of distances, and the mean of positive-definite matrices."""

import contextlib
import functools
import importlib
from collections.abc import Callable
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.geometry import lapack
from symgeo.geometry import stacks as st
from symgeo.geometry.closed_form import CLOSED_FORMS
from symgeo.geometry.precision import rows_last
from symgeo.native.rows import DONE
from symgeo.runtime import threads
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import minimise
from symgeo.sets.matrix import Tiles
from symgeo.sets.points import PointSet

_CONDITION = 2.0**17  # Up to here, an eigenvalue's logarithm errs by under 1e-10.
_STEP = 3e-10  # The last step is still taken, and leaves a small share of this.


@functools.lru_cache(maxsize=64)
def direct_model(f: Formulas) -> str | None:
    """The matrix model whose points are the family's own, if there is one."""
    if not f.has("to_model") or f.module.MODEL[0][0] in CLOSED_FORMS:
        return None
    x = f.space.clean(f.space.variables("x"))
    return f.module.MODEL[0][0] if f.blocks("to_model", x) == x else None


def distance_tiles(f: Formulas, model: str) -> Callable[[PointSet, PointSet], Tiles]:
    """The model's own routine, on points that were validated once."""
    geometry = importlib.import_module(f"symgeo.geometry.{model}")

    def tiles(P: PointSet, Q: PointSet) -> Tiles:
        radius, d = f.value(*f.blocks("model_radii"), sizes=P.sizes), P.arrays[-1].shape[-1]
        step = max(8, 2**16 // d**2)

        def fill(rows: slice, columns: slice, out: Floats) -> None:
            for first in range(0, out.size, step):
                i, j = np.divmod(np.arange(first, min(first + step, out.size)), out.shape[1])
                pairs = [x[rows].take(i, 0) for x in P.arrays]
                pairs += [y[columns].take(j, 0) for y in Q.arrays]
                values, codes = geometry.distance(*pairs)
                out[i, j] = np.where(codes == DONE, radius * values, np.nan)

        return Tiles(fill, geometry.cost(d), width=1024)

    return tiles


class _Whitened:
    """A point is a factor F of F Fᵀ, and a tangent V stands for F V Fᵀ. Transport keeps V."""

    def __init__(self, matrices: Floats, weights: Floats) -> None:
        self.d, count = matrices.shape[-1], len(matrices)
        workers = threads.get_num_threads() if matrices.size * self.d > 2**16 else 1
        blocks = workers * -(-count // (workers * max(8, 2**14 // self.d**2)))
        cuts = np.unique(np.linspace(0, count, blocks + 1).astype(int))
        self._blocks = [
            (st.symmetric(rows_last(matrices[rows])).copy(), weights[rows])
            for rows in starmap(slice, pairwise(cuts))
        ]

    def _part(self, inverse: Floats, stack: Floats, weights: Floats) -> tuple[float, Floats]:
        whitened = inverse @ (inverse @ stack.reshape(self.d, -1)).reshape(stack.shape)
        values, vectors = st.eigh(whitened)
        if not (values.max(axis=0) < _CONDITION * values.min(axis=0)).all():
            raise ConvergenceError("the eigenvalues are too far apart")
        logs, rows = np.log(values), st.transposed(vectors)
        weighted = logs * weights
        return float(np.vdot(logs, weighted)), (rows * weighted[:, None] @ rows.mT).sum(axis=0)

    def evaluate(self, factor: Floats) -> tuple[float, Floats]:
        inverse: Any = np.linalg.inv(factor)
        with lapack.single_threaded() if self.d > 16 else contextlib.nullcontext():
            parts = threads.parallel(lambda block: self._part(inverse, *block), self._blocks)
        values, pulls = zip(*parts, strict=True)
        return sum(values) / 2, np.sum(pulls, axis=0).ravel()

    def move(self, c: Floats, v: Floats) -> Floats:
        values, vectors = np.linalg.eigh(v.reshape(self.d, self.d))
        return c @ (vectors * np.exp(values / 2)) @ vectors.T

    def carry(self, c: Any, new: Any, vs: Floats) -> Floats:
        return vs

    def gram(self, c: Any, vs: Floats) -> Floats:
        return vs @ vs.T

    def size(self, c: Any, v: Floats) -> float:
        return float(np.linalg.norm(v))  # It bounds the relative change of every eigenvalue.

    def resolved(self, c: Any, v: Floats) -> Floats:
        return v


def cone_mean(matrices: Floats, weights: Floats) -> Floats | None:
    """The Karcher mean; None if the matrices are too ill-conditioned for this quick way."""
    with np.errstate(all="ignore"):
        # The mean commutes with scaling each matrix, and with a change of units.
        diagonals = np.log(matrices.diagonal(axis1=1, axis2=2))
        units = np.exp(weights @ diagonals / 2)
        scales = np.exp(diagonals.mean(axis=1) - weights @ diagonals.mean(axis=1))
        scaled = matrices / np.outer(units, units) / scales[:, None, None]
        start = np.tensordot(weights, scaled, 1)
        try:
            if not np.linalg.cond(start) < _CONDITION:
                return None
            problem = _Whitened(scaled, weights)
            factor, _ = minimise(
                problem, problem.evaluate, np.linalg.cholesky(start), "mean", _STEP
            )
        except ConvergenceError, np.linalg.LinAlgError:
            return None
    factor = units[:, None] * factor
    return factor @ factor.T
