"""Finite mixtures of one family, by expectation–maximisation."""

import contextlib
import warnings
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import cluster
from sklearn.base import DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar

from symgeo.errors import ConvergenceError, DomainError, Unsupported
from symgeo.hilbert.base import HilbertSpace
from symgeo.learn.inputs import (
    Estimator,
    flat,
    native,
    read_points,
    resolve,
    sample_weights,
    weighted,
)
from symgeo.learn.tangent import directions
from symgeo.runtime.tiers import Floats
from symgeo.sets import points
from symgeo.sets.points import PointSet

_SPARE_STARTS = 10  # For runs in which a component collapses
_LEAK = 0.01  # Of one observation: what a first component sees of the other clusters
_TRACE = 2.0**-40  # The share of the whole sample that keeps a component off the boundary


class _State(NamedTuple):
    likelihood: float  # The mean log-density
    components: Any
    log_shares: Floats
    log_posterior: Floats  # (components, observations)


def _log_total(logs: Floats, axis: int = 0) -> Any:
    """log Σ exp. SciPy's takes longer than the rest of an iteration."""
    top = logs.max(axis=axis, keepdims=True).clip(-1e308, 1e308)
    with np.errstate(divide="ignore", over="ignore"):
        return np.log(np.exp(logs - top).sum(axis=axis)) + top.squeeze(axis)


def _joint(m: Any, x: PointSet, components: Any, log_shares: Floats) -> Floats:
    space = m.formulas.space
    column = space.point([array[:, None] for array in space.arrays(components, "components_")])
    return m.log_density(x[:], column) + log_shares[:, None]


class _Steps:
    """`weights` sum to 1, and `prior` is on their scale."""

    def __init__(self, manifold: Any, x: PointSet, weights: Floats, prior: float) -> None:
        self.m, self.x, self.weights, self.prior = manifold, x, weights, prior

    def expect(self, components: Any, log_shares: Floats) -> _State:
        joint = _joint(self.m, self.x, components, log_shares)
        total = _log_total(joint, axis=0)
        if not np.isfinite(total).all():
            raise DomainError("the mixture's density is 0 or infinite at an observation")
        return _State(float(self.weights @ total), components, log_shares, joint - total)

    def step(self, log_posterior: Floats) -> _State:
        logs = log_posterior + np.log(self.weights)
        log_shares = _log_total(logs, axis=1)
        if self.prior:
            logs = np.logaddexp(logs, np.log(self.prior * self.weights))
        if np.isinf(largest := logs.max(axis=1, keepdims=True)).any():
            raise DomainError("a component has density 0 at every observation")
        return self.expect(self._fit(np.exp(logs - largest)), log_shares - _log_total(log_shares))

    def _fit(self, weights: Floats) -> Any:
        try:
            return self.m.fit(self.x[:], weights)
        except DomainError:
            if not all(block.get("counts") for block in self.m.formulas.observed):
                raise
        # The likelihood of counts is bounded, so a component may rightly near the boundary, as a
        # Poisson rate does for a class of zeros.
        return self.m.fit(self.x[:], weights + _TRACE * self.weights)

    def _views(self) -> Iterator[Floats]:
        """The observations, and their logarithms, which separate different scales."""
        data = flat(self.x)
        yield data / (abs(data).max() or 1)
        if data.min() >= 0 and data.any():
            yield np.log(data + data[data > 0].min())

    def start(self, count: int, rng: np.random.RandomState) -> _State:
        """The likeliest mixture among those that fit Euclidean k-means clusters."""
        states = []
        for view in self._views():
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model = cluster.KMeans(count, n_init=1, max_iter=20, random_state=rng)
                labels = model.fit(view, sample_weight=self.weights).labels_
            members = labels == np.arange(count)[:, None]
            states.append(self.step(np.log(members + _LEAK / len(labels))))
        return max(states, key=lambda state: state.likelihood)

    def run(self, state: _State, max_iter: int, tol: float) -> tuple[_State, int, bool]:
        for count in range(1, max_iter + 1):
            last, state = state.likelihood, self.step(state.log_posterior)
            if abs(state.likelihood - last) <= tol:
                return state, count, True
        return state, max_iter, False


class Mixture(DensityMixin, Estimator):
    """The density Σ πₖ p(x; cₖ) that locally maximises the likelihood of the observations X.

    For an exponential family this is soft Bregman clustering. `init` is "k-means" or a set of
    points. With `prior_weight`, each component also sees the whole sample at that total weight,
    which keeps it from collapsing. Iteration ends when the mean log-density moves by `tol` or less.
    Fitting sets `components_` (a set of points), `weights_`, `converged_`, `n_iter_` and
    `lower_bound_`, the mean log-density.

    >>> model = Mixture("poisson", 2, random_state=0).fit([1, 2, 3, 90, 110])
    >>> sorted(model.components_.round(6).tolist()), sorted(model.weights_.round(6).tolist())
    ([2.0, 100.0], [0.4, 0.6])
    """

    def __init__(
        self, manifold: Any, n_components: int = 1, *, init: Any = "k-means", n_init: int = 1,
        max_iter: int = 1000, tol: float = 1e-6, prior_weight: float = 0.0,
        random_state: Any = None,
    ) -> None:  # fmt: skip
        self.manifold, self.n_components = manifold, n_components
        self.init, self.n_init, self.max_iter, self.tol = init, n_init, max_iter, tol
        self.prior_weight, self.random_state = prior_weight, random_state

    def _observations(self, m: Any, X: Any, *, reset: bool = False) -> PointSet:
        """New observations may lie outside the support, where the density is 0."""
        space = m.formulas.observations
        space = space if reset else space.free(space.name)
        x = points.read(space, native(space, X), "X", constants=m.formulas.constants)
        return self._recorded(X, x.complete("a mixture"), reset)

    def _runs(self, steps: _Steps) -> list[tuple[_State, int, bool]]:
        count, limits = self.n_components, (self.max_iter, self.tol)
        if not isinstance(self.init, str):
            given = read_points(steps.m, self.init, "init")
            if len(given) != count:
                raise DomainError(f"init has {len(given)} points, but n_components={count}")
            return [steps.run(steps.expect(given[:], np.full(count, -np.log(count))), *limits)]
        if self.init != "k-means":
            raise ValueError(f'init must be "k-means" or a set of points, got {self.init!r}')
        rng, runs = check_random_state(self.random_state), []
        for _ in range(self.n_init + _SPARE_STARTS):
            with contextlib.suppress(DomainError, ConvergenceError):
                runs.append(steps.run(steps.start(count, rng), *limits))
            if len(runs) == self.n_init:
                break
        if not runs:
            try:
                steps.m.fit(steps.x[:], steps.weights)
            except DomainError as error:
                raise DomainError(
                    f"no component fits X, n_samples={len(steps.x)}: {error}"
                ) from None
            raise DomainError(
                "in every run a component collapsed onto too few distinct observations, where the "
                "likelihood has no maximum: lower n_components, or set prior_weight, say to 0.01"
            )
        return runs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        for name in ("n_components", "n_init", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        for name in ("tol", "prior_weight"):
            check_scalar(getattr(self, name), name, Real, min_val=0)
        m = resolve(self.manifold)
        if isinstance(m, HilbertSpace):
            raise Unsupported(f"{m.name} has no density, which Mixture needs")
        x = self._observations(m, X, reset=True)
        x, weights = weighted(x, sample_weights(sample_weight, len(x)))
        if len(x) < self.n_components:
            raise DomainError(f"n_samples={len(x)} must be >= n_components={self.n_components}")
        steps = _Steps(m, x, weights / weights.sum(), self.prior_weight / weights.sum())
        best, self.n_iter_, self.converged_ = max(self._runs(steps), key=lambda x: x[0].likelihood)
        self._manifold, self.lower_bound_ = m, best.likelihood
        self.components_, self.weights_ = best.components, np.exp(best.log_shares)
        if not self.converged_:
            message = f"the likelihood still moves after {self.max_iter} iterations: raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _joint(self, X: Any) -> Floats:
        components, m = self._fitted("components_"), self._manifold
        with np.errstate(divide="ignore"):
            return _joint(m, self._observations(m, X), components, np.log(self.weights_))

    def score_samples(self, X: Any) -> Any:
        """The log-density of the mixture at each observation."""
        return _log_total(self._joint(X), axis=0)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log-density."""
        logs = self.score_samples(X)
        weights = sample_weights(sample_weight, len(logs))
        return float(np.average(np.where(weights > 0, logs, 0), weights=weights))

    def predict_proba(self, X: Any) -> Any:
        """The posterior of the components, of shape `(len(X), n_components)`."""
        joint = self._joint(X)
        total = _log_total(joint, axis=0)
        if len(lost := np.flatnonzero(~np.isfinite(total))):
            raise DomainError(f"X[{lost[0]}] has no posterior: its log-density is {total[lost[0]]}")
        return np.exp(joint - total).T

    def predict(self, X: Any) -> Any:
        """The likeliest component of each observation."""
        return self.predict_proba(X).argmax(axis=1)

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> Any:
        return self.fit(X, y, sample_weight).predict(X)

    def _free_parameters(self) -> int:
        components = read_points(self._manifold, self.components_)
        return len(components) * (len(directions(components)) + 1) - 1

    def bic(self, X: Any) -> float:
        """−2 log-likelihood + (free parameters) log n; lower is better."""
        logs = self.score_samples(X)
        return float(-2 * logs.sum() + self._free_parameters() * np.log(len(logs)))

    def aic(self, X: Any) -> float:
        """−2 log-likelihood + 2 (free parameters); lower is better."""
        return float(-2 * self.score_samples(X).sum() + 2 * self._free_parameters())
