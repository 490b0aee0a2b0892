"""Tangent coordinates and mixtures."""

import pickle

import numpy as np
import pytest
from points import assert_close, draw, each, shipped
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import symgeo as sg
from symgeo.learn import Mixture, TangentSpace


@pytest.mark.parametrize(
    ("name", "columns"), [("gamma", 2), ("categorical", 2), ("centered_mvn", 6), ("mvn", 9)]
)
def test_tangent_coordinates_keep_lengths(name, columns):
    m, weights = shipped(name), np.arange(1.0, 13)
    P = draw(m, 12, 0)
    model = pickle.loads(pickle.dumps(TangentSpace(m).fit(P, sample_weight=weights)))
    Z = model.transform(P)
    assert Z.shape == (12, columns)
    np.testing.assert_allclose(np.linalg.norm(Z, axis=1), m.fisher_rao(model.reference_, P), 1e-8)
    np.testing.assert_allclose(np.average(Z, 0, weights), 0, atol=1e-7)
    assert_close(model.inverse_transform(Z), P, 1e-7)


def test_a_reference_with_an_empty_bin():
    P = np.array([[0.2, 0.8, 0], [0.6, 0.4, 0], [0.1, 0.4, 0.5]])
    model = TangentSpace("categorical").fit(P[:2])
    angles = np.arccos(np.sqrt(P) @ np.sqrt(model.reference_))
    np.testing.assert_allclose(np.linalg.norm(model.transform(P), axis=1), 2 * angles, 1e-9)


def test_an_ill_conditioned_reference():
    m = shipped("centered_mvn")
    turn = stats.ortho_group.rvs(3, random_state=0) * [1, 1e-1, 1e-3]
    P = turn @ draw(m, 5, 0) @ turn.T
    Z = TangentSpace(m, P[0]).fit_transform(P)
    np.testing.assert_allclose(np.linalg.norm(Z[1:], axis=1), m.fisher_rao(P[0], P[1:]), 1e-7)


def test_matrices_in_a_pipeline():
    m, y = shipped("centered_mvn"), np.arange(40) % 2
    P = each(lambda x: x * 20.0 ** y[:, None, None], draw(m, 40, 0))
    pipeline = make_pipeline(TangentSpace(m), PCA(2), LogisticRegression())
    assert cross_val_score(pipeline, P, y, cv=2).min() == 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_follows_scikit_learn():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(150, 2)), rng.normal(2, [0.5, 2], (100, 2))])
    means, covs = X[[0, -1]], np.array([np.eye(2)] * 2)
    ours = Mixture("mvn", 2, init=(means, covs), max_iter=7, tol=0).fit(X)
    theirs = GaussianMixture(
        2, means_init=means, precisions_init=covs, weights_init=[0.5, 0.5], max_iter=7, tol=0,
        reg_covar=0, random_state=0,
    ).fit(X)  # fmt: skip
    assert_close(ours.components_, (theirs.means_, theirs.covariances_), 1e-9)
    for method in ("predict_proba", "score_samples", "score", "bic", "aic"):
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), 1e-8)


def test_components_of_very_different_scales():
    rates = np.array([1e-3, 1.0, 1e3])
    x = np.random.default_rng(0).gamma(8, 1 / rates.repeat(200))
    model = pickle.loads(pickle.dumps(Mixture("gamma", 3, random_state=0).fit(x)))
    found = model.components_[model.components_[:, 1].argsort()]
    for (shape, rate), part in zip(found, x.reshape(3, -1), strict=True):
        assert (shape, 0, 1 / rate) == pytest.approx(stats.gamma.fit(part, floc=0), rel=1e-6)
    assert model.score_samples([-1.0]) == -np.inf
    with pytest.raises(sg.DomainError, match="no posterior"):
        model.predict([-1.0])


def test_weighted_counts_and_the_number_of_components():
    rng = np.random.default_rng(0)
    x = rng.poisson(rng.choice([3, 15], 400))
    values, counts = np.unique(x, return_counts=True)
    model = Mixture("poisson", 2, init=[1.0, 9.0])
    expected = model.fit(x).components_
    assert model.fit(values, sample_weight=counts).components_ == pytest.approx(expected)
    search = GridSearchCV(Mixture("poisson", random_state=0), {"n_components": [1, 2]}, cv=2)
    assert search.fit(x[:, None]).best_params_ == {"n_components": 2}


def test_a_collapse_is_reported_and_a_prior_prevents_it():
    x = np.array([0.0] * 10 + [5.0] * 10)
    with pytest.raises(sg.DomainError, match="prior_weight"):
        Mixture("normal", 2, random_state=0).fit(x)
    model = Mixture("normal", 2, prior_weight=0.1, random_state=0).fit(x)
    assert np.sort(model.components_[:, 0]) == pytest.approx(np.array([0.25, 50.25]) / 10.1)


def test_a_class_of_zero_counts():
    model = Mixture("poisson", 2, tol=0, random_state=0).fit([0] * 17 + [50, 60, 55])
    assert np.sort(model.components_) == pytest.approx([0, 55], abs=1e-9)
    assert np.sort(model.weights_) == pytest.approx([0.15, 0.85])
