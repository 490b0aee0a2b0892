"""k-means and k-center."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar

from symgeo.errors import DomainError, Unsupported
from symgeo.learn.bregman import Bregman
from symgeo.learn.geometry import Geometry
from symgeo.learn.inputs import Estimator, flat, like, read_points, sample_weights, weighted
from symgeo.learn.lloyd import Karcher, Lloyd, Minimax
from symgeo.learn.seeding import SEEDINGS
from symgeo.runtime.tiers import Floats
from symgeo.sets.objectives import Distance, Sided
from symgeo.sets.points import PointSet, match


class _Clustering(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, Estimator):
    n_clusters: int
    measure: str | None
    side: str
    alpha: float | None
    init: Any
    n_init: int | str
    max_iter: int
    random_state: Any

    def _iteration(self, geometry: Geometry, P: PointSet, weights: Floats) -> Lloyd:
        raise NotImplementedError

    def _cost(self, values: Floats, weights: Floats) -> float:
        raise NotImplementedError

    def _starts(self, lloyd: Lloyd) -> list[Floats]:
        runs = self.n_init
        if runs == "auto":
            runs = 10 if isinstance(self.init, str) and self.init == "random" else 1
        check_scalar(runs, "n_init", Integral, min_val=1)
        if not isinstance(self.init, str):
            given = read_points(lloyd.geometry.manifold, self.init, "init")
            match(lloyd.P, given)
            if len(given) != self.n_clusters:
                raise DomainError(f"init has {len(given)} points, but n_clusters={self.n_clusters}")
            return [flat(given).copy()]
        if self.init not in SEEDINGS:
            raise ValueError(f"init must be points or one of {[*SEEDINGS]}, got {self.init!r}")
        rng = check_random_state(self.random_state)
        return [SEEDINGS[self.init](lloyd, self.n_clusters, rng) for _ in range(int(runs))]

    def _fit(self, X: Any, sample_weight: Any, tol: float) -> float:
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=0)
        geometry = Geometry(self.manifold, self.measure, self.side, self.alpha)
        every = self._points(geometry.manifold, X, reset=True)
        P, weights = weighted(every, sample_weights(sample_weight, len(every)))
        if len(P) < self.n_clusters:
            raise DomainError(
                f"n_samples={len(P)} with a positive weight must be >= n_clusters={self.n_clusters}"
            )
        lloyd = self._iteration(geometry, P, weights)
        runs = (lloyd.run(start, self.max_iter, tol) for start in self._starts(lloyd))
        found, self.n_iter_ = min(runs, key=lambda run: lloyd.cost(run[0]))
        centers = like(P, found.centers)
        self._geometry, self._n_features_out = geometry, self.n_clusters
        self.cluster_centers_ = centers[:]
        self.labels_ = found.labels if P is every else geometry.assign(every, centers)[1]
        _report(found.values, int(np.bincount(found.labels).astype(bool).sum()), self.n_clusters)
        return self._cost(found.values, weights)

    def _sets(self, X: Any) -> tuple[PointSet, PointSet]:
        centers, m = self._fitted("cluster_centers_"), self._geometry.manifold
        return self._points(m, X), read_points(m, centers, "cluster_centers_")

    def predict(self, X: Any) -> Any:
        """The index of each point's nearest center."""
        sets = self._sets(X)
        return self._geometry.assign(*sets)[1]

    def transform(self, X: Any) -> Any:
        """The measure between each point and each center, of shape `(len(X), n_clusters)`."""
        sets = self._sets(X)
        return self._geometry.pairwise(*sets)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the cost that `fit` minimises, on these points."""
        P, centers = self._sets(X)
        P, weights = weighted(P, sample_weights(sample_weight, len(P)))
        return -self._cost(self._geometry.assign(P, centers)[0], weights)


def _report(values: Floats, used: int, wanted: int) -> None:
    if used < wanted:
        message = f"only {used} of the {wanted} clusters have points: are there duplicates in X?"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    if stranded := np.isinf(values).sum():
        message = (
            f"{stranded} points are infinitely far from every center. Add a small count to empty "
            'bins, or use a measure that stays finite, such as "jensen_shannon".'
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=4)


class KMeans(_Clustering):
    """Centers that locally minimise Σ wᵢ minₖ measure(Xᵢ, cₖ), or measure(cₖ, Xᵢ) for the "left".

    `fisher_rao` and `hellinger` are squared. `measure` is "kl" unless the family has only a metric,
    and `alpha` is its option. `init` is "k-means++", "farthest", "random" or a set of points.
    Fitting sets `cluster_centers_` (a set of points), `labels_`, `inertia_` and `n_iter_`.

    >>> model = KMeans("poisson", 2, random_state=0).fit([1.0, 3.0, 40.0, 60.0])
    >>> sorted(model.cluster_centers_.round(9).tolist())
    [2.0, 50.0]
    """

    def __init__(
        self, manifold: Any, n_clusters: int = 8, measure: str | None = None, side: str = "right",
        *, alpha: float | None = None, init: Any = "k-means++", n_init: int | str = "auto",
        max_iter: int = 300, tol: float = 0.0, random_state: Any = None,
    ) -> None:  # fmt: skip
        self.manifold, self.n_clusters = manifold, n_clusters
        self.measure, self.side, self.alpha = measure, side, alpha
        self.init, self.n_init, self.max_iter, self.tol = init, n_init, max_iter, tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        check_scalar(self.tol, "tol", Real, min_val=0)
        self.inertia_ = self._fit(X, sample_weight, self.tol)
        return self

    def _cost(self, values: Floats, weights: Floats) -> float:
        return float((weights * values**self._geometry.power).sum())

    def _iteration(self, geometry: Geometry, P: PointSet, weights: Floats) -> Lloyd:
        m = geometry.manifold
        if geometry.hilbert or geometry.name == "chernoff":
            what = m.name if geometry.hilbert else "the Chernoff information"
            raise Unsupported(f"{what} has no centroid, which KMeans needs: use KCenter")
        goal = m._objective(geometry.name, geometry.side, geometry.options)
        if isinstance(goal, Sided) and goal.name == "kl":
            return Bregman(geometry, P, weights, goal.left)
        solved = isinstance(goal, Distance) and not m.formulas.has("to_model")
        return (Karcher if solved else Lloyd)(geometry, P, weights)


class KCenter(_Clustering):
    """Centers that make maxᵢ minₖ measure(Xᵢ, cₖ) small, in a family or a Hilbert space.

    Farthest-first traversal picks them among the points; each of up to `max_iter` rounds then moves
    them to the centers of their clusters' smallest balls. For a metric, `radius_` is at most twice
    the least possible. A point with weight 0 need not be covered. The rest is as in `KMeans`.

    >>> model = KCenter("poisson", 2, "fisher_rao", random_state=0).fit([1.0, 9.0, 81.0, 121.0])
    >>> sorted(model.cluster_centers_.round(6).tolist()), round(model.radius_, 6)
    ([4.0, 100.0], 2.0)
    """

    def __init__(
        self, manifold: Any, n_clusters: int = 8, measure: str | None = None, side: str = "right",
        *, alpha: float | None = None, init: Any = "farthest", n_init: int | str = "auto",
        max_iter: int = 10, random_state: Any = None,
    ) -> None:  # fmt: skip
        self.manifold, self.n_clusters = manifold, n_clusters
        self.measure, self.side, self.alpha = measure, side, alpha
        self.init, self.n_init, self.max_iter = init, n_init, max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.radius_ = self._fit(X, sample_weight, 0.0)
        return self

    def _cost(self, values: Floats, weights: Floats) -> float:
        return float(values.max())

    def _iteration(self, geometry: Geometry, P: PointSet, weights: Floats) -> Lloyd:
        if geometry.name == "chernoff" and self.max_iter:
            raise Unsupported("the Chernoff information has no smallest ball: pass max_iter=0")
        return Minimax(geometry, P, weights)
