"""Sets of points in the forms that scikit-learn can split, and what all the estimators share."""

import copy
import functools
import itertools
import math
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from symgeo.errors import DomainError
from symgeo.hilbert.base import HilbertSpace
from symgeo.loading import load
from symgeo.manifold.manifold import Manifold
from symgeo.runtime.space import Space, real_array
from symgeo.runtime.tiers import Floats
from symgeo.sets.flat import Rows
from symgeo.sets.frame import rows_of
from symgeo.sets.points import PointSet, read_weights


def resolve(manifold: Any) -> Any:
    if isinstance(manifold, str):
        return load(manifold)
    if not isinstance(manifold, Manifold | HilbertSpace):
        raise TypeError(
            "manifold must be a compiled family, the name of a shipped one, or a Hilbert space, "
            f"got {type(manifold).__name__}. A declared family needs `.compile()`."
        )
    return manifold


def _numbers(X: Any) -> Floats:
    if type(X) is np.ndarray and X.dtype == float and X.ndim and X.size:
        return X  # `check_array` would take longer than most predictions.
    X = real_array(X, "X") if isinstance(X, np.ma.MaskedArray) else X
    return check_array(X, dtype=float, ensure_all_finite=False, ensure_2d=False, allow_nd=True)


@functools.lru_cache(maxsize=64)
def _layout(space: Space, width: int) -> Rows:
    """That of a point with `width` entries."""
    names = sorted({dim for axes in space.axes for dim in axes if isinstance(dim, str)})
    ranges = [
        range(1, 1 + (math.isqrt(width) if (name, name) in space.axes else width)) for name in names
    ]
    found: list[list[tuple[int, ...]]] = []
    for values in itertools.product(*ranges):
        sizes: dict[Any, int] = dict(zip(names, values, strict=True))
        shapes = [tuple(int(sizes.get(dim, dim)) for dim in axes) for axes in space.axes]
        if sum(map(math.prod, shapes)) == width:
            found.append(shapes)
        if len(found) > 1:
            raise DomainError(
                f"{width} columns can be split into the blocks of {space.name} in several ways: "
                "give a list with one tuple of blocks for each point"
            )
    if not found:
        layout = ", ".join(f"{b.name}{list(b.shape) or ''}" for b in space.blocks).replace("'", "")
        raise DomainError(f"{width} columns cannot hold a point of {space.name}: {layout}")
    return Rows(space, found[0])


def native(space: Space, X: Any) -> Any:
    """A set as the methods take it, from that form, from flat rows or from a list of tuples."""
    if len(space.axes) > 1 and isinstance(X, tuple):
        return X
    if len(space.axes) > 1 and isinstance(X, list) and X and isinstance(X[0], tuple):
        return tuple(real_array(block, "X") for block in zip(*X, strict=True))
    array = _numbers(space.arrays(X, "X")[0] if space.packed and hasattr(X, "columns") else X)
    if array.ndim == 1 and any(space.axes):
        raise DomainError(
            f"a set of points of {space.name} has a row for each point, but this has one axis. "
            "Reshape your data, or put a single point in a list."
        )
    if array.ndim != 2 or [*map(len, space.axes)] == [1]:
        return array
    return _layout(space, array.shape[1]).point(array)


def read_points(manifold: Any, X: Any, name: str = "X") -> PointSet:
    if isinstance(manifold, HilbertSpace):
        return manifold._read(native(manifold.space, X), name).complete("an estimator")
    return manifold._set(native(manifold.formulas.space, X), name).complete("an estimator")


def flat(P: PointSet) -> Floats:
    return rows_of(P).flat(P[:])


def like(P: PointSet, rows: Floats) -> PointSet:
    """Flat rows that are known to be valid, as a set with the shapes of P."""
    arrays = P.space.arrays(rows_of(P).point(rows), "the centers")
    return replace(P, name="centers", arrays=[np.ascontiguousarray(x) for x in arrays])


def flatten(manifold: Any, points: Any) -> Floats:
    """A set of points as a matrix: in each row the blocks in order, and matrices row by row.

    >>> flatten("mvn", ([[1.0, 2.0]], [[[3.0, 0.0], [0.0, 4.0]]]))
    array([[1., 2., 3., 0., 0., 4.]])
    """
    return flat(read_points(resolve(manifold), points, "points"))


def unflatten(manifold: Any, X: Any) -> Any:
    """The inverse of `flatten`: the points as the manifold's methods take them.

    >>> unflatten("mvn", [[1.0, 4.0]])
    (array([[1.]]), array([[[4.]]]))
    """
    return read_points(resolve(manifold), X)[:]


def sample_weights(given: Any, count: int) -> Floats:
    """One checked weight for each point, at the scale that it was given in."""
    weights = real_array(1.0 if given is None else given, "sample_weight").astype(float)
    if weights.shape not in ((), (count,)):
        raise DomainError(f"sample_weight must have shape ({count},), got {weights.shape}")
    weights = np.full(count, weights)
    read_weights(weights, count)
    return weights


def weighted(P: PointSet, weights: Floats) -> tuple[PointSet, Floats]:
    """Without the points that have no weight."""
    return (P, weights) if weights.all() else (P.subset(weights > 0), weights[weights > 0])


class Estimator(BaseEstimator):
    manifold: Any

    def _points(self, manifold: Any, X: Any, *, reset: bool = False) -> PointSet:
        return self._recorded(X, read_points(manifold, X), reset)

    def _recorded(self, X: Any, P: PointSet, reset: bool) -> PointSet:
        """Note the columns of the training set, or compare with them."""
        width = rows_of(P).width
        table = X if hasattr(X, "columns") else np.empty((1, width))
        validate_data(self, table, reset=reset, skip_check_array=True)
        return P

    def _fitted(self, name: str) -> Any:
        check_is_fitted(self, name)
        return getattr(self, name)

    def __sklearn_clone__(self) -> Any:
        """Clones share the manifold, which never changes and holds the loaded kernels."""
        bare = copy.copy(self)
        bare.manifold = None
        twin = BaseEstimator.__sklearn_clone__(bare)
        twin.manifold = self.manifold
        return twin
