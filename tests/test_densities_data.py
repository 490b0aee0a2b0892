"""Log-densities, maximum likelihood and the export to SciPy."""

import functools

import numpy as np
import pytest
from scipy import stats

import symgeo as sg

close = functools.partial(np.testing.assert_allclose, rtol=1e-9)
COV = np.array([[2.0, 0.6], [0.6, 1.0]])


def test_log_density_at_and_beyond_the_ends():
    got = sg.load("gamma").log_density([[0.0], [-1.0], [2.0], [np.nan]], [[0.5, 2], [1, 2], [3, 2]])
    want = stats.gamma.logpdf([[0.0], [-1.0], [2.0], [np.nan]], [0.5, 1, 3], scale=0.5)
    close(got, want)
    close(sg.load("binomial", trials=3).log_density([3, 2, 2.5, 4], 1.0), [0, *[-np.inf] * 3])
    close(sg.load("von_mises").log_density(7.0, [1, 2]), stats.vonmises(2, 1).logpdf(7.0))
    got = sg.load("categorical").log_density([[0, 1, 0], [1, 0, 0], [1, 1, 0]], [0, 0.25, 0.75])
    close(got, [np.log(0.25), -np.inf, -np.inf])
    with pytest.raises(sg.Unsupported, match="no density"):
        sg.load("logdet").entropy(COV)


def test_fit_of_concentrated_data_and_in_batches():
    source = np.random.default_rng(0)
    x, w = 1e6 + 1e-3 * source.normal(size=(2, 50)), source.uniform(size=50)
    centred = x - 1e6
    mean = np.average(centred, weights=w, axis=1)
    std = np.sqrt(np.average((centred - mean[:, None]) ** 2, weights=w, axis=1))
    close(sg.load("normal").fit(x, w), np.stack([mean + 1e6, std], axis=1))
    points = 1e5 + source.normal(size=(50, 2))
    mean, cov = sg.load("mvn").fit(points, w)
    close(mean, np.average(points, weights=w, axis=0))
    close(cov, np.cov(points.T, aweights=w, bias=True))


def test_fit_through_a_solved_inverse():
    x = stats.gamma(3, scale=2).rvs(200, random_state=1)
    shape, _, scale = stats.gamma.fit(x, floc=0)
    close(sg.load("gamma").fit(x), [shape, 1 / scale])


@pytest.mark.parametrize(
    ("x", "weights", "cause"),
    [
        ([2.0, 2.0], None, "no maximum"),
        ([1.0, np.nan], None, "NaN"),
        ([1.0, 2.0], [1, -1], r"weights\[1\]"),
        ([1.0, 2.0], [0, 0], "all be 0"),
        ([], None, "at least one"),
    ],
)
def test_fit_refuses(x, weights, cause):
    with pytest.raises(sg.DomainError, match=cause):
        sg.load("normal").fit(x, weights)


def test_fit_by_scoring():
    x = stats.cauchy(1e4, 0.01).rvs(101, random_state=2)
    location, scale = sg.load("cauchy").fit(x)
    z = (x - location) / scale
    close([np.mean(z / (1 + z**2)), np.mean(1 / (1 + z**2))], [0, 0.5], atol=1e-8)
    x = stats.laplace(3, 2).rvs(101, random_state=3)
    close(sg.load("laplace").fit(x), [np.median(x), np.abs(x - np.median(x)).mean()])
    x, w = stats.weibull_min(8, scale=500).rvs(60, random_state=4), np.arange(60.0)
    shape, scale = sg.load("weibull").fit(x, w)
    powers, logs = (x / scale) ** shape, np.log(x / scale)
    close(np.average([powers, (powers - 1) * logs], weights=w, axis=1), [1, 1 / shape])
    with pytest.raises(sg.DomainError, match=r"x\[1\] is outside the support"):
        sg.load("weibull").fit([1.0, -2.0])


@pytest.mark.parametrize(
    ("name", "p", "law"),
    [
        ("gamma", [0.05, 2.0], stats.gamma(0.05, scale=0.5)),
        ("cauchy", [1e3, 1e-2], stats.cauchy(1e3, 1e-2)),
        ("poisson", 700.0, stats.poisson(700.0)),
    ],
)
def test_to_scipy(name, p, law):
    ours, q = sg.load(name).to_scipy(p), np.array([1e-9, 0.01, 0.4, 0.9])
    close([ours.ppf(q), ours.isf(q)], [law.ppf(q), law.isf(q)])
    close([ours.cdf(law.ppf(q)), ours.sf(law.isf(q))], [law.cdf(law.ppf(q)), law.sf(law.isf(q))])
    draws = ours.rvs(size=2000, random_state=0)
    assert abs(np.mean(draws <= law.ppf(0.4)) - law.cdf(law.ppf(0.4))) < 0.04


def test_to_scipy_for_vectors():
    law = sg.load("mvn").to_scipy(([1.0, 2.0], COV))
    close(law.cov, COV)
    close(sg.load("dirichlet").to_scipy([1.0, 2.0, 5.0]).mean(), [0.125, 0.25, 0.625])
