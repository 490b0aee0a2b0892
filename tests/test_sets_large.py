"""Centroids, balls and fits of sets that take several blocks, or that are hard to steer in."""

import math

import numpy as np
import pytest
import scipy.optimize
import scipy.stats
from points import draw, each, flat, manifold, moved, scaled, tangent

import symgeo as sg


def mean(x, weights):
    """Of each column, with exact sums."""
    return np.array([math.fsum(weights * column) for column in x.T]) / math.fsum(weights)


@pytest.mark.parametrize(("name", "size"), [("gamma", 1), ("categorical", 19), ("mvn", 3)])
@pytest.mark.parametrize("side", ["right", "left"])
def test_a_sided_centroid_is_the_mean_of_its_coordinates(name, size, side):
    m, count = manifold(name), 150_003 // size
    P = each(lambda x: np.resize(x, (count, *x.shape[1:])), draw(m, 101, 1, size))
    weights = np.random.default_rng(0).random(count).round(1)
    chart = m.to_expectation if side == "right" else m.to_natural
    for given, counted in ((None, np.ones(count)), (weights, weights)):
        centre = each(lambda x: x[None], m.centroid(P, given, side=side))
        assert flat(chart(centre))[0] == pytest.approx(mean(flat(chart(P)), counted), abs=1e-11)


@pytest.mark.parametrize("d", [3, 9, 21])
@pytest.mark.parametrize("offset", [0, 1e3, 1e7])
def test_the_fit_of_a_normal_is_its_moments(d, offset):
    rng = np.random.default_rng(d)
    x = rng.normal(size=(6001, d)) @ rng.normal(size=(d, d)) + offset
    for weights in (None, rng.random(len(x)).round(1)):
        got, counted = (
            sg.load("mvn").fit(x, weights),
            np.ones(len(x)) if weights is None else weights,
        )
        cov = np.cov((x - offset).T, aweights=counted, bias=True)
        assert got[0] == pytest.approx(mean(x, counted), rel=1e-12, abs=1e-13)
        assert abs(got[1] - cov).max() <= 1e-10 * abs(cov).max()


def test_long_fits_read_any_array_and_name_a_bad_observation():
    gamma, x = sg.load("gamma"), np.random.default_rng(0).gamma(3, size=(300_001, 2)).astype("f").T
    want = [scipy.stats.gamma.fit(row.astype(float), floc=0) for row in x]
    assert gamma.fit(x) == pytest.approx(np.array([[k, 1 / s] for k, _, s in want]), rel=1e-8)
    x[1, 299_999] = -1
    with pytest.raises(sg.DomainError, match=r"x\[1, 299999\]"):
        gamma.fit(x, np.arange(300_001) < 1000)
    x[1, 299_999] = np.nan
    with pytest.raises(sg.DomainError, match="NaN"):
        gamma.fit(x)


def test_scoring_starts_from_a_sketch_of_long_data():
    x = np.sort(scipy.stats.gumbel_r(50, 0.2).rvs(20_000, random_state=0))
    assert sg.load("gumbel").fit(x) == pytest.approx(scipy.stats.gumbel_r.fit(x), rel=1e-8)


@pytest.mark.parametrize("name", ["weibull", "gumbel"])
@pytest.mark.parametrize("side", ["right", "left"])
def test_a_centroid_of_a_divergence_that_grows_doubly_exponentially(name, side):
    m = sg.load(name)
    P = np.random.default_rng(0).uniform(0.1, 6, (300, 2))

    def loss(c):
        return np.log(m.kl(*((P, c) if side == "right" else (c, P)), errors="nan").mean())

    options = {"xatol": 1e-8, "fatol": 1e-14}
    found = scipy.optimize.minimize(loss, [2, 1], method="Nelder-Mead", options=options)
    assert m.centroid(P, side=side) == pytest.approx(found.x, rel=1e-5)


@pytest.mark.parametrize(("name", "size"), [("mvn", 5), ("wishart", 5), ("categorical", 20)])
def test_no_step_shrinks_a_ball_of_repeated_points(name, size):
    m = manifold(name)
    pool = draw(m, 16, 11, size)
    P = each(lambda x: np.resize((x + np.roll(x, 1, 0)) / 2, (500, *x.shape[1:])), pool)
    centre, radius = m.enclosing_ball(P)
    copies = each(lambda x: np.repeat(np.asarray(x)[None], 50, 0), centre)
    near = moved(copies, scaled(tangent(m, copies, 0), np.full(50, 1e-4)), 1)
    assert (m.pairwise(P, near).max(axis=0) > radius).all()


@pytest.mark.parametrize("ratio", [0, 3e2, 1e4, 1e6, 3e7, 1e10])
def test_a_scale_keeps_its_digits_beside_a_large_location(ratio):
    x = np.random.default_rng(0).normal(size=(5000, 3)) + ratio
    want = (x - ratio).std(axis=0)
    assert sg.load("normal").fit(x[:, 0])[1] == pytest.approx(want[0], rel=1e-10)
    if ratio < 1e8:
        assert sg.load("diagonal_normal").fit(x)[1] == pytest.approx(want, rel=1e-10)


@pytest.mark.parametrize("name", ["bernoulli", "inverse_gaussian", "categorical", "ising"])
def test_the_hellinger_centroid_of_a_tight_set_is_its_mean(name):
    m = manifold(name)
    P = draw(m, 12, 5, 6)
    P, weights = P[0] + 1e-7 * (P - P[0]), np.random.default_rng(1).random(12)
    want = np.average(P, axis=0, weights=weights)
    assert m.centroid(P, weights, "hellinger") == pytest.approx(want, rel=1e-9)
