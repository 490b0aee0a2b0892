"""Clustering and classification, against brute force with the pointwise methods."""

import itertools
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from points import assert_close, draw, each, shipped
from scipy.special import rel_entr
from sklearn import cluster, neighbors
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import symgeo as sg
from symgeo import learn
from symgeo.learn import KCenter, KMeans, KNeighborsClassifier, NearestCentroid


def take(P, index):
    return each(lambda x: x[index], P)


def brute(m, P, Q, measure, side="right", **options):
    pair = each(lambda x: x[:, None], P), Q
    return getattr(m, measure)(*(pair[::-1] if side == "left" else pair), **options)


def assert_fixed_point(m, P, model, weights):
    measure, options = model.measure or "kl", {"alpha": model.alpha} if model.alpha else {}
    values = brute(m, P, model.cluster_centers_, measure, model.side, **options)
    np.testing.assert_array_equal(model.labels_, values.argmin(axis=1))
    np.testing.assert_array_equal(model.predict(P), model.labels_)
    np.testing.assert_allclose(model.transform(P), values, rtol=1e-9, atol=1e-18)
    costs = values.min(axis=1) ** (2 if measure in ("fisher_rao", "hellinger") else 1)
    assert model.inertia_ == pytest.approx(weights @ costs, rel=1e-9)
    assert model.score(P, sample_weight=weights) == pytest.approx(-model.inertia_, rel=1e-9)
    shares = weights * (model.labels_ == np.arange(model.n_clusters)[:, None])
    assert_close(
        model.cluster_centers_, m.centroid(P, shares, measure, model.side, **options), 1e-8
    )


@pytest.mark.parametrize(
    ("name", "measure", "side", "alpha"),
    [
        ("poisson", "bregman", "right", None),
        ("gamma", "kl", "right", None),
        ("gamma", "fisher_rao", "right", None),
        ("categorical", "kl", "right", None),
        ("categorical", "kl", "left", None),
        ("categorical", "jensen", "left", 0.3),
        ("mvn", "kl", "right", None),
        ("logdet", "bregman", "left", None),
    ],
)
def test_k_means_ends_at_a_fixed_point(name, measure, side, alpha):
    m, weights = shipped(name), np.random.default_rng(0).integers(0, 4, 120) * 1.5
    P = draw(m, 120, 1)
    model = KMeans(m, 3, measure, side, alpha=alpha, random_state=0).fit(P, sample_weight=weights)
    assert_fixed_point(m, P, pickle.loads(pickle.dumps(model)), weights)


def test_a_declared_family():
    t = sp.Symbol("t", real=True)
    m = sg.exponential_family("two", parameters=[t], cumulant=sp.exp(2 * t) + sp.exp(t)).compile()
    P = np.random.default_rng(0).normal(size=50)
    model = pickle.loads(pickle.dumps(KMeans(m, 3, random_state=0)))
    assert_fixed_point(m, P, clone(model).fit(P), np.ones(50))


@pytest.mark.parametrize(("count", "width", "k"), [(30000, 5, 37), (1500, 300, 4)])
def test_euclidean_k_means_follows_scikit_learn(count, width, k):
    X = np.random.default_rng(0).normal(size=(count, width))
    theirs = cluster.KMeans(k, init=X[:k], max_iter=5, tol=0).fit(X)
    ours = KMeans("squared_euclidean", k, init=X[:k], max_iter=5).fit(X)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)
    assert ours.inertia_ == pytest.approx(theirs.inertia_ / 2)


def test_coordinates_that_cancel():
    rng = np.random.default_rng(0)
    offsets = rng.normal(size=40) + np.repeat([0, 30], 20)
    P = np.column_stack([1e8 + offsets, np.ones(40)])
    model = KMeans("normal", 2, init=P[[0, -1]]).fit(P)
    spread = np.sqrt(1 + (P[:, 0] - 1e8).reshape(2, 20).var(axis=1))
    np.testing.assert_allclose(model.cluster_centers_[:, 1], spread, rtol=1e-9)


def sparse_histograms():
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(3), 30)
    shares = 0.001 + np.kron(np.eye(3), np.ones(10))
    return rng.multinomial(12, (shares / shares.sum(axis=1, keepdims=True))[truth]) / 12, truth


def test_infinite_divergences_are_ranked():
    P, truth = sparse_histograms()
    model = KMeans("categorical", 3, random_state=0).fit(P)
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert model.inertia_ == pytest.approx(rel_entr(P, model.cluster_centers_[model.labels_]).sum())
    voters = KNeighborsClassifier("categorical", 3, weights="distance").fit(P[::2], truth[::2])
    assert np.isinf(voters.kneighbors(P[1::2])[0]).all(axis=1).mean() > 0.5
    assert voters.score(P[1::2], truth[1::2]) == 1
    with pytest.warns(ConvergenceWarning, match="infinitely far"):
        left = KMeans("categorical", 3, side="left", random_state=0).fit(P)
    assert left.inertia_ == np.inf
    with pytest.raises(sg.DomainError, match="class 0: this centroid does not exist"):
        NearestCentroid("categorical", side="left").fit(P, truth)


def test_empty_clusters():
    P = np.array([1.0, 1.0, 2.0, 50.0, 50.0, 90.0])
    model = KMeans("poisson", 4, init=[1.0, 1e5, 1e6, 1e7]).fit(P)
    assert sorted(model.cluster_centers_) == pytest.approx([1, 2, 50, 90])
    with pytest.warns(ConvergenceWarning, match="only 4 of the 5"):
        assert KMeans("poisson", 5, random_state=0).fit(P).inertia_ == pytest.approx(0, abs=1e-20)


def test_weights_count_as_repeats_and_seeds_repeat():
    P, counts = draw(shipped("gamma"), 60, 2), np.random.default_rng(0).integers(0, 4, 60)
    model = KMeans("gamma", 4, init=P[:4])
    first = clone(model).fit(P, sample_weight=counts)
    assert_close(first.cluster_centers_, model.fit(P.repeat(counts, 0)).cluster_centers_, 1e-9)
    for init in ("k-means++", "random"):
        one, again, many = (
            KMeans("gamma", 5, init=init, n_init=n, random_state=3).fit(P) for n in (1, 1, 8)
        )
        assert one.inertia_ == again.inertia_ >= many.inertia_


def test_k_center_is_within_twice_the_best():
    space, P = sg.hilbert.Simplex(), draw(shipped("categorical"), 9, 0)
    radius = {
        part: space.enclosing_ball(P[list(part)]).radius
        for size in range(1, 9)
        for part in itertools.combinations(range(9), size)
    }
    best = min(max(r, radius[tuple(sorted({*range(9)} - {*x}))]) for x, r in radius.items())
    seeded, refined = (KCenter(space, 2, max_iter=n, random_state=0).fit(P) for n in (0, 10))
    assert best * (1 - 1e-7) <= refined.radius_ < seeded.radius_ <= 2 * best
    values = brute(space, P, refined.cluster_centers_, "distance")
    assert refined.radius_ == pytest.approx(values.min(axis=1).max())
    far = np.vstack([P, [1e-9, 0.5, 0.5 - 1e-9]])
    ignoring = clone(refined).fit(far, sample_weight=[1] * 9 + [0])
    assert (ignoring.radius_, len(ignoring.labels_)) == (refined.radius_, 10)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_neighbours_vote_as_in_scikit_learn(side, weights):
    m, y = shipped("categorical"), np.random.default_rng(0).choice(list("abc"), 70)
    P, Q = draw(m, 70, 0), draw(m, 300, 1)
    ours = KNeighborsClassifier(m, 4, side=side, weights=weights).fit(P, y)
    theirs = neighbors.KNeighborsClassifier(4, weights=weights, metric="precomputed")
    expected = theirs.fit(np.zeros((70, 70)), y).predict_proba(brute(m, Q, P, "kl", side))
    np.testing.assert_allclose(ours.predict_proba(Q), expected, rtol=1e-8)


def test_class_centers():
    P, y = np.array([1.0, 9.0, 20.0, 80.0, 5.0]), [0, 0, 1, 1, 2]
    model = NearestCentroid("poisson").fit(P, y, [3, 1, 1, 1, 0])
    assert model.centroids_ == pytest.approx([3, 50])
    assert model.classes_.tolist() == [0, 1]
    pairs = [[0.2, 0.8], [0.3, 0.7], [0.8, 0.2], [0.99, 0.01]]
    model = NearestCentroid(sg.hilbert.Simplex()).fit(pairs, [0, 0, 0, 1])
    np.testing.assert_allclose(model.centroids_, [[0.5, 0.5], [0.99, 0.01]], atol=1e-7)


def test_tuples_pass_through_model_selection():
    m, y = shipped("mvn"), np.arange(40) % 2
    mean, cov = draw(m, 40, 0)
    P = (mean + 30 * y[:, None], cov)
    X = learn.flatten(m, P)
    assert_close(learn.unflatten(m, X), P, 0)
    search = GridSearchCV(KNeighborsClassifier(m), {"n_neighbors": [1, 3]}, cv=2).fit(X, y)
    assert search.best_score_ == search.score(P, y) == 1
    assert search.best_estimator_.manifold is m
    assert cross_val_score(NearestCentroid(m), list(zip(*P, strict=True)), y, cv=2).min() == 1


def test_columns_are_taken_by_name():
    P = draw(shipped("gamma"), 20, 0)
    frame = pd.DataFrame({"rate": P[:, 1], "shape": P[:, 0]})
    plain, named = (KMeans("gamma", 2, random_state=0).fit(X) for X in (P, frame))
    assert named.inertia_ == plain.inertia_


@pytest.mark.parametrize(
    ("model", "X", "error", "text"),
    [
        (KMeans("gamma", 1), [[1, 1], [1, -1]], sg.DomainError, r"X\[1\] is outside gamma"),
        (KMeans("gamma", 1), [[1, 1], [1, np.nan]], sg.DomainError, r"X\[1\] holds NaN"),
        (KMeans("gamma", 3), [[1, 1], [1, 2]], sg.DomainError, "n_clusters=3"),
        (KMeans("gamma", 2, init=[[1, 1]]), [[1, 1], [1, 2]], sg.DomainError, "init has 1"),
        (KMeans("mvn", 1), np.ones((2, 5)), sg.DomainError, "5 columns cannot hold"),
        (KMeans("gamma", 1, "cosine"), [[1, 1]], ValueError, "measure must be one of"),
        (KMeans(sg.hilbert.Simplex(), 1), [[0.5, 0.5]], sg.Unsupported, "use KCenter"),
        (KMeans(3), [[1, 1]], TypeError, "compiled family"),
    ],
)
def test_bad_input(model, X, error, text):
    with pytest.raises(error, match=text):
        model.fit(X)


def test_a_missing_extra_names_the_command():
    code = "import sys; sys.modules['sklearn'] = None; import symgeo; symgeo.learn"
    assert (
        'pip install ".[learn]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


_SEEDED = {"check_sample_weight_equivalence_on_dense_data": "repeats change the random start"}
_VOTES = {"check_sample_weight_equivalence_on_dense_data": "a point is one neighbour at any weight"}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "exempt"),
    [
        (KMeans("squared_euclidean", 2), _SEEDED),
        (KCenter("squared_euclidean", 2, max_iter=1), _SEEDED),
        (NearestCentroid("squared_euclidean"), {}),
        (KNeighborsClassifier("squared_euclidean"), _VOTES),
        (learn.TangentSpace("squared_euclidean", alpha=-1), {}),
        (learn.Mixture("diagonal_normal"), {}),
    ],
    ids=lambda x: type(x).__name__,
)
def test_scikit_learn_checks(model, exempt):
    results = check_estimator(model, expected_failed_checks=exempt, on_skip=None, on_fail=None)
    assert {x["check_name"]: x["exception"] for x in results if x["status"] == "failed"} == {}
