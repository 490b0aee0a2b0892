"""Points as vectors in one tangent space, in coordinates where the metric is the dot product."""

import functools
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array

from symgeo.errors import DomainError, Unsupported
from symgeo.hilbert.base import HilbertSpace
from symgeo.learn.inputs import Estimator, flat, read_points, resolve, sample_weights
from symgeo.runtime.pointwise import Pointwise, formula_method
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows
from symgeo.sets.frame import FAINT, rows_of
from symgeo.sets.points import PointSet, match

_PASSES = 6  # Each gains up to 14 digits of the metric's condition number.


def directions(P: PointSet) -> Floats:
    """A basis of the tangents at the first point of P, as flat rows."""
    rows, point = rows_of(P), flat(P)[0]
    owners, parts = rows.entrywise(np.arange(len(P.space.blocks))), []
    for k, block in enumerate(P.space.blocks):
        own = np.flatnonzero(owners == k)
        units = np.zeros((len(own), rows.width))
        units[np.arange(len(own)), own] = 1
        if len(block.shape) == 2:
            size = P.arrays[k].shape[-1]
            i, j = np.triu_indices(size)
            units = np.maximum(units[i * size + j], units[j * size + i])
        elif block.simplex or block.centred:
            top = point[own].argmax()
            units = np.delete(units - units[top] * block.simplex, top, axis=0)
        parts.append(units)
    return np.concatenate(parts)


@functools.lru_cache(maxsize=32)
def _lowering(manifold: Any) -> Pointwise:
    f = manifold.formulas
    free = f.space.free(f"the tangents of {f.name}")
    signature = f.signature("lower_index", free, p=f.space, v=free)
    return formula_method(signature, lambda p, v: f.lower_index(p, v), entrywise=False)


def _orthonormal(manifold: Any, rows: Rows, base: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis, by Löwdin's symmetric method, and the covectors of its dual."""
    for _ in range(_PASSES):
        duals = rows.flat(_lowering(manifold)(rows.point(base), rows.point(basis)))
        gram = basis @ duals.T
        error = abs(gram - np.eye(len(gram))).max(initial=0)
        if error < 1e-12:
            return basis, duals
        last, scales = (basis, duals), np.sqrt(abs(gram.diagonal()))
        values, vectors = np.linalg.eigh(gram / scales / scales[:, None])
        basis = (vectors / np.sqrt(values.clip(min=1e-14))) @ vectors.T @ (basis / scales[:, None])
    if not error < 1e-8:
        raise DomainError("the metric at the reference is too near singular for coordinates")
    return last


class TangentSpace(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """x ↦ log(reference, x, alpha) in an orthonormal basis: a column for each dimension.

    For `alpha` = 0, the length of a row is the Fisher–Rao distance from the reference. That is by
    default the mean at which the rows average to 0: Karcher's, or for ±1 the mean in θ or in η.
    Fitting sets `reference_`, and `basis_`, the tangent that each column stands for.

    >>> TangentSpace("poisson").fit_transform([1.0, 9.0]).round(9).tolist()
    [[-2.0], [2.0]]
    """

    def __init__(self, manifold: Any, reference: Any = None, *, alpha: float = 0) -> None:
        self.manifold, self.reference, self.alpha = manifold, reference, alpha

    def _mean(self, m: Any, P: PointSet, weights: Floats) -> Any:
        if self.alpha not in (0, 1, -1):
            raise ValueError(f"alpha={self.alpha} has no mean: give a reference, or use 0, 1 or -1")
        if self.alpha == 0:
            return m.centroid(P[:], weights, "fisher_rao")
        m.formulas.need("natural")
        return m.centroid(P[:], weights, "kl", "left" if self.alpha == 1 else "right")

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        m = resolve(self.manifold)
        if isinstance(m, HilbertSpace):
            raise Unsupported(f"{m.name} has a norm but no inner product: TangentSpace needs one")
        P = self._points(m, X, reset=True)
        weights, rows = sample_weights(sample_weight, len(P)), rows_of(P)
        given = self._mean(m, P, weights) if self.reference is None else self.reference
        arrays = [array[None] for array in P.space.arrays(given, "reference")]
        if [array.ndim for array in arrays] != [array.ndim for array in P.arrays]:
            raise DomainError(f"reference must be one point of {m.name}")
        single = read_points(m, P.space.point(arrays), "reference")
        match(P, single)
        base, closed = flat(single)[0], rows.entrywise([b.closed for b in P.space.blocks])
        self._manifold, self._alpha = m, self.alpha
        self._shapes = [array.shape[1:] for array in P.arrays]
        self._base = np.where(closed & (base == 0), FAINT, base)
        self._basis, self._duals = _orthonormal(m, rows, self._base, directions(single))
        self.reference_, self.basis_ = rows.point(base.copy()), rows.point(self._basis)
        self._n_features_out = len(self._basis)
        return self

    def _layout(self) -> Rows:
        self._fitted("reference_")
        return Rows(self._manifold.formulas.space, self._shapes)

    def transform(self, X: Any) -> Any:
        rows, m = self._layout(), self._manifold
        tangents = m.log(rows.point(self._base), self._points(m, X)[:], self._alpha)
        return rows.flat(tangents) @ self._duals.T

    def inverse_transform(self, X: Any) -> Any:
        """The points with these coordinates, as the manifold's methods take them."""
        rows, X = self._layout(), check_array(X, dtype=float)
        if X.shape[1] != len(self._basis):
            raise DomainError(f"X must have {len(self._basis)} columns, got {X.shape[1]}")
        return self._manifold.exp(rows.point(self._base), rows.point(X @ self._basis), self._alpha)
