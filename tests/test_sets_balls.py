"""Chernoff information, balls, bisectors and cells."""

import mpmath
import numpy as np
import pytest
from points import draw, each, flat, shipped
from scipy import integrate, optimize, stats

import symgeo as sg


def test_chernoff_of_rates_near_and_far():
    q = np.array([1 + 1e-13, 1 + 1e-7, 1.01, 3, 1e15, 1e-200])
    got = shipped("poisson").chernoff(1.0, q)
    with mpmath.workdps(60):
        for k, rate in enumerate(map(mpmath.mpf, q)):
            point = (rate - 1) / mpmath.log(rate)
            alpha = 1 - mpmath.log(point) / mpmath.log(rate)
            wanted = [alpha + (1 - alpha) * rate - point, alpha, point]
            np.testing.assert_allclose([x[k] for x in got], np.array(wanted, float), rtol=1e-9)


@pytest.mark.parametrize("name", ["gamma", "mvn", "beta_divergence"])
def test_the_chernoff_point_is_on_the_bisector(name):
    m = shipped(name)
    p, q = draw(m, 19, 0), draw(m, 19, 1)
    information, alpha, point = m.chernoff(p, q)
    np.testing.assert_allclose([m.kl(point, p), m.kl(point, q)], [information] * 2, rtol=1e-9)
    np.testing.assert_allclose(m.chernoff(q, p).alpha, 1 - alpha, rtol=1e-9)
    ball = m.chernoff_ball(each(lambda a, b: np.stack([a[0], b[0]]), p, q))
    assert ball.radius == pytest.approx(information[0], rel=1e-9)
    np.testing.assert_allclose(flat(each(lambda x: x[None], ball.center))[0], flat(point)[0], 1e-8)


def test_chernoff_on_the_boundary():
    p = [[0.5, 0.5, 0], [0.5, 0.5, 0], [1, 0, 0], [0.2, 0.3, 0.5], [np.nan, 0, 1], [0.2, 0.8, 0]]
    q = [[0.25, 0.25, 0.5], [0, 0.1, 0.9], [0, 0, 1], [0.2, 0.3, 0.5], [0, 0, 1], [1, 0, 0]]
    information, alpha, point = shipped("categorical").chernoff(p, q)
    wanted = [np.log(2), np.log(10), np.inf, 0, np.nan, np.log(5)]
    np.testing.assert_allclose(information, wanted, rtol=1e-10)
    np.testing.assert_array_equal(alpha, [0, 0, 0.5, 0.5, np.nan, 1])
    np.testing.assert_allclose(point[[0, 1, 3]], [p[0], [0, 1, 0], p[3]], rtol=1e-10)
    assert np.isnan(point[2]).all()
    assert shipped("categorical_logits").chernoff([0, 1, 2], [1, 2, 3])[:2] == (0, 0.5)


def test_chernoff_outside_the_exponential_families():
    def log_affinity(alpha):
        def density(x):
            return stats.logistic.pdf(x) ** alpha * stats.logistic.pdf(x, 1, 3) ** (1 - alpha)

        return np.log(integrate.quad(density, -200, 200, points=[0], epsabs=1e-13)[0])

    found = optimize.minimize_scalar(log_affinity, bracket=(0.3, 0.35), tol=1e-6)
    information, alpha, point = shipped("logistic").chernoff([0, 1], [1, 3])
    assert information == pytest.approx(-found.fun, rel=1e-9)
    assert alpha == pytest.approx(found.x, abs=1e-5) and point is None


def test_least_chernoff():
    m = shipped("gamma")
    P = draw(m, 9, 0)
    matrix = m.chernoff(P[:, None], P).information + np.diag(np.full(9, np.inf))
    information, i, j = m.least_chernoff(P)
    assert i < j and information == pytest.approx(matrix.min()) == matrix[i, j]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("decades", [0.5, 3.5])
def test_a_bregman_ball_meets_its_dual_bound(side, decades):
    """The centre is a centroid of the points on the sphere, with weights that are not negative."""
    m, rng = shipped("normal"), np.random.default_rng(0)
    P = np.stack([100 * rng.normal(size=200), 10 ** rng.uniform(-decades, decades, 200)], axis=1)
    center, radius = m.enclosing_ball(P, side=side)
    values = m.kl(P, center) if side == "right" else m.kl(center, P)
    assert values.max() == radius and m.in_ball(P, center, radius, side=side).all()
    pulls = m.log(center, P[values > radius * (1 - 1e-8)], -1 if side == "right" else 1)
    assert (
        optimize.nnls(np.vstack([pulls.T / abs(pulls).max(), np.ones(len(pulls))]), [0, 0, 1])[1]
        < 1e-8
    )


def test_the_capacity_of_a_channel():
    """The smallest right KL ball around a channel's rows has its capacity as radius."""
    center, radius = shipped("categorical").enclosing_ball([[0.7, 0.3, 0, 0], [0, 0.3, 0.7, 0]])
    np.testing.assert_allclose(center, [0.35, 0.3, 0.35, 0], rtol=1e-9)
    assert radius == pytest.approx(0.7 * np.log(2))


def test_a_fisher_rao_ball():
    m, center = shipped("normal"), np.array([1.0, 2.0])
    rim = m.ball_boundary(center, 3.0, 12, "fisher_rao")
    P = np.concatenate([rim[[0, 3, 7]], m.geodesic(center, rim, 0.9)])
    ball = m.enclosing_ball(P, "fisher_rao")
    np.testing.assert_allclose([*ball.center, ball.radius], [1, 2, 3], rtol=1e-9)


@pytest.mark.parametrize("side", ["right", "left"])
def test_bisectors_cells_and_boundaries(side):
    m = shipped("normal")
    sites, X = draw(m, 7, 0), draw(m, 60, 1)

    def kl(x, site):
        return m.kl(x, site) if side == "right" else m.kl(site, x)

    values, cell = kl(X[:, None], sites), m.voronoi_cell(sites, 0, side)
    assert cell.coordinates == ("expectation" if side == "right" else "natural")
    excess = cell.excess(getattr(m, f"to_{cell.coordinates}")(X)[:, None])
    np.testing.assert_allclose(excess, values[:, :1] - values[:, 1:], rtol=1e-9)
    np.testing.assert_array_equal(m.voronoi(X, sites, side=side), values.argmin(axis=1))
    np.testing.assert_allclose(kl(m.ball_boundary(sites[0], 0.3, 16, side=side), sites[0]), 0.3)
    edge = m.cell_boundary(sites, 0, 16, side=side)
    values = kl(edge[~np.isnan(edge[:, 0]), None], sites)
    assert len(values) > 4
    np.testing.assert_allclose(values[:, 0], values[:, 1:].min(axis=1), rtol=1e-9)


def test_a_ball_that_reaches_past_the_simplex():
    m, center = shipped("categorical"), [0.8, 0.1, 0.1]
    rim = m.ball_boundary(center, 0.3, 16)
    inside = ~np.isnan(rim[:, 0])
    assert 0 < inside.sum() < 16
    np.testing.assert_allclose(m.kl(rim[inside], center), 0.3, rtol=1e-9)
    with pytest.raises(sg.DomainError, match="radius must be 0 or more"):
        m.ball_boundary(center, -1)
