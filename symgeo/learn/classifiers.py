"""Classification by the nearest class center, or by the nearest training points."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_array, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from symgeo.errors import DomainError
from symgeo.learn.geometry import Geometry
from symgeo.learn.inputs import Estimator, flat, like, read_points, sample_weights
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet
from symgeo.sets.selection import Indices


class _Classifier(ClassifierMixin, Estimator):
    measure: str | None
    side: str
    alpha: float | None

    def _training(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[PointSet, Indices, Floats, Indices]:
        """The points that have a weight: they, their classes, their weights and their rows."""
        self._geometry = Geometry(self.manifold, self.measure, self.side, self.alpha)
        P = self._points(self._geometry.manifold, X, reset=True)
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        if len(y) != len(P):
            raise DomainError(f"X has {len(P)} points, but y has {len(y)} labels")
        weights = sample_weights(sample_weight, len(P))
        kept = np.flatnonzero(weights)
        self.classes_, codes = np.unique(y[kept], return_inverse=True)
        return P.subset(kept), codes, weights[kept], kept


class NearestCentroid(_Classifier):
    """The class whose centroid c has the least measure(x, c), or measure(c, x) for the "left".

    A Hilbert space has no centroid, so there c is the center of the class's smallest ball.
    Fitting sets `classes_`, and `centroids_`, a set of points in their order.

    >>> NearestCentroid("poisson").fit([1.0, 3.0, 40.0], ["a", "a", "b"]).predict([15.0]).tolist()
    ['b']
    """

    def __init__(
        self, manifold: Any, measure: str | None = None, side: str = "right", *,
        alpha: float | None = None,
    ) -> None:  # fmt: skip
        self.manifold, self.measure, self.side, self.alpha = manifold, measure, side, alpha

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        P, codes, weights, _ = self._training(X, y, sample_weight)
        geometry, rows = self._geometry, []
        for k, name in enumerate(self.classes_):
            own = codes == k
            try:
                shares = None if geometry.hilbert else weights[own]
                rows.append(geometry.center(P.subset(own), shares))
            except DomainError as error:
                raise DomainError(f"class {name}: {error}") from None
        self.centroids_ = like(P, np.array(rows))[:]
        return self

    def predict(self, X: Any) -> Any:
        centroids, m = self._fitted("centroids_"), self._geometry.manifold
        sets = self._points(m, X), read_points(m, centroids, "centroids_")
        return self.classes_[self._geometry.assign(*sets)[1]]


class KNeighborsClassifier(_Classifier):
    """A vote of the training points t with the least measure(x, t), or (t, x) for the "left".

    A vote counts its point's `sample_weight`, over the measure if `weights` is "distance".

    >>> model = KNeighborsClassifier("poisson", 3).fit([1.0, 2.0, 9.0, 12.0], [0, 0, 1, 1])
    >>> model.predict_proba([10.0]).round(3).tolist()
    [[0.333, 0.667]]
    """

    def __init__(
        self, manifold: Any, n_neighbors: int = 5, measure: str | None = None, side: str = "right",
        *, alpha: float | None = None, weights: str = "uniform",
    ) -> None:  # fmt: skip
        self.manifold, self.n_neighbors, self.weights = manifold, n_neighbors, weights
        self.measure, self.side, self.alpha = measure, side, alpha

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        if self.weights not in ("uniform", "distance"):
            raise ValueError(f'weights must be "uniform" or "distance", got {self.weights!r}')
        P, self._codes, votes, self._rows = self._training(X, y, sample_weight)
        self._data, self._votes, self.n_samples_fit_ = flat(P), votes / votes.max(), len(P)
        return self

    def _nearest(self, X: Any, k: int | None) -> tuple[Floats, Indices]:
        count, k = self._fitted("n_samples_fit_"), self.n_neighbors if k is None else k
        P = self._points(self._geometry.manifold, X)
        if not 1 <= k <= count:
            raise DomainError(f"n_neighbors must be from 1 to n_samples_fit = {count}, got {k}")
        return self._geometry.nearest(P, like(P, self._data), k)

    def kneighbors(
        self, X: Any, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The measures to the nearest training points, ascending, and their rows."""
        values, indices = self._nearest(X, n_neighbors)
        return (values, self._rows[indices]) if return_distance else self._rows[indices]

    def predict_proba(self, X: Any) -> Any:
        """Each class's share of the vote, of shape `(len(X), len(classes_))`."""
        values, indices = self._nearest(X, None)
        votes, least = self._votes[indices], values[:, :1]
        if self.weights == "distance":  # Ties with the nearest count fully, even at 0 or ∞.
            votes *= np.divide(least, values, out=np.ones_like(values), where=values != least)
        shares = np.zeros((len(votes), len(self.classes_)))
        np.add.at(shares, (np.arange(len(votes))[:, None], self._codes[indices]), votes)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> Any:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]
