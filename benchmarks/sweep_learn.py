"""The sweep's cases for the estimators, beside scikit-learn's Euclidean and Gaussian ones.

Both sides take the same number of iterations.
"""

import warnings

import numpy as np
from scipy import special
from sweep_hilbert import RNG, definite, normals
from timing import paired

import symgeo as sg


def _histograms(count):
    x = special.softmax(RNG(0).normal(size=(max(count, 60), 12)), axis=1)
    return x, x[:, :4].argmax(axis=1)


def _vectors(count):
    return RNG(0).normal(size=(max(count, 60), 5)), None


def _covariances(count):
    return definite(max(count, 60), 0, 6), None


class _FarthestFirst:
    """Gonzalez's traversal for KL, which scikit-learn lacks."""

    def fit(self, x, y):
        own, least = (x * np.log(x)).sum(axis=1), np.full(len(x), np.inf)
        far = np.random.RandomState(0).randint(len(x))
        for _ in range(4):
            far = np.minimum(least, own - x @ np.log(x[far]), out=least).argmax()
        return self


def _models():
    from pyriemann.tangentspace import TangentSpace
    from sklearn import cluster, mixture, neighbors

    learn, m, init = sg.learn, sg.load("categorical"), _histograms(4)[0][:4]
    limits = {"max_iter": 10, "tol": 0, "random_state": 0}
    means = {"init": init, "n_init": 1, **limits}
    return [
        (learn.KMeans(m, 4, **means), cluster.KMeans(4, **means), _histograms,
         "fit predict transform score"),
        (learn.KCenter(m, 4, max_iter=0, random_state=0), _FarthestFirst(), _histograms, "fit"),
        (learn.NearestCentroid(m), neighbors.NearestCentroid(), _histograms, "fit predict"),
        (learn.KNeighborsClassifier(m), neighbors.KNeighborsClassifier(), _histograms,
         "fit predict predict_proba kneighbors"),
        (learn.Mixture("mvn", 2, **limits), mixture.GaussianMixture(2, **limits), _vectors,
         "fit predict predict_proba score_samples"),
        (learn.TangentSpace("centered_mvn"), TangentSpace(), _covariances,
         "fit transform inverse_transform"),
    ]  # fmt: skip


def estimator_cases():
    for *models, data, methods in _models():
        for method in methods.split():

            def arguments(count, method=method, data=data):
                if method == "inverse_transform":
                    return [RNG(0).normal(0, 0.2, (max(count, 60), 21))]
                return data(count)[: 2 if method == "fit" else 1]

            with warnings.catch_warnings(action="ignore"):
                sides = [getattr(model.fit(*data(2000)), method) for model in models]
            label = f"learn.{type(models[0]).__name__}.{method}"
            yield paired(label, *sides, arguments, 10**6 // data(1)[0][0].size, False, False)

    def flatten(name, points):
        return np.hstack([x.reshape(len(x), -1) for x in points])

    def unflatten(name, rows):
        return rows[:, :4].copy(), rows[:, 4:].reshape(-1, 4, 4).copy()

    for plain, arguments in (
        (flatten, lambda count: ("mvn", normals(count, 1))),
        (unflatten, lambda count: ("mvn", flatten("mvn", normals(count, 1)))),
    ):
        name = plain.__name__
        yield paired(f"learn.{name}", getattr(sg.learn, name), plain, arguments, 50_000)
