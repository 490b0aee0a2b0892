"""The general geodesic solvers, against closed forms and laws."""

import functools
import tracemalloc
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special

import symgeo as sg
from symgeo.solvers import geodesics
from symgeo.solvers.tableau import STAGES, TABLEAU

x, y = sp.symbols("x y", real=True)
NAMES = ("exp", "log", "geodesic", "transport", "distance")


def solvers(manifold):
    return SimpleNamespace(**{name: getattr(geodesics, name)(manifold.formulas) for name in NAMES})


@functools.cache
def shipped(name):
    return solvers(sg.load(name))


def assert_close(got, want, tolerance):
    """Each row is measured against its largest entry."""
    assert (np.abs(got - want).max(axis=-1) <= tolerance * np.abs(want).max(axis=-1)).all()


def pairs(seed, count, low=0.5, high=10.0, width=2):
    return np.exp(np.random.default_rng(seed).uniform(np.log(low), np.log(high), (2, count, width)))


def test_the_tableau_has_order_eight_as_a_quadrature():
    rows = TABLEAU.reshape(-1, STAGES + 1)[:, 1:]
    times, weights = rows[:STAGES].sum(axis=1), rows[STAGES]
    assert_allclose([weights @ times**k for k in range(8)], 1 / np.arange(1, 9), rtol=1e-13)


@pytest.mark.parametrize(
    ("name", "p", "q", "want"),
    [
        ("beta", [1, 100], [100, 1], 7.1001704013),
        ("beta", [0.05, 200], [300, 0.1], 6.074702771412591),
        ("beta", [0.02, 0.02], [400, 400], 8.145378115998787),
        ("gamma", [0.06516, 267], [339.2, 0.07125], 10.137123795937267),
        ("gamma", [11100, 11420], [13218.398377121164, 13756.532000000001], 1.230634927412749),
        ("dirichlet", [0.1296, 49.87, 2.412], [105.6, 0.1918, 0.9658], 8.600200061525744),
    ],
)
def test_known_distances(name, p, q, want):
    assert_allclose(shipped(name).distance(p, q), want, rtol=1e-9)


@pytest.mark.parametrize("centre", [0, 1e9])
def test_the_normal_family_is_hyperbolic(centre):
    rng = np.random.default_rng(0)
    p, q = np.stack([rng.normal(centre, 10, (2, 99)), 10 ** rng.uniform(-3, 2, (2, 99))], axis=-1)
    chord = np.hypot((p - q)[:, 0] / np.sqrt(2), (p - q)[:, 1]) / np.sqrt(p[:, 1] * q[:, 1])
    assert_allclose(shipped("normal").distance(p, q), np.sqrt(8) * np.arcsinh(chord / 2), rtol=1e-9)


@pytest.mark.parametrize("name", ["gamma", "beta"])
@pytest.mark.parametrize(("low", "high", "count"), [(0.01, 1000, 300), (1e4, 1e7, 10)])
def test_far_pairs_converge_both_ways(name, low, high, count):
    p, q = pairs(1, count, low, high)
    there = shipped(name).distance(p, q)
    assert_allclose(shipped(name).distance(q, p), there, rtol=1e-9)
    assert (there <= np.sqrt(sg.load(name).jeffreys(p, q))).all()


def test_exp_matches_an_independent_integration():
    def slopes(t, state):
        p, v = state[:2], state[2:]
        metric = np.diag(special.polygamma(1, p)) - special.polygamma(1, p.sum())
        cubic = special.polygamma(2, p) * v**2 - special.polygamma(2, p.sum()) * v.sum() ** 2
        return [*v, *np.linalg.solve(metric, -cubic / 2)]

    for p, q in zip(*pairs(2, 3), strict=True):
        v = p * np.log(q / p)
        path = integrate.solve_ivp(slopes, (0, 1), [*p, *v], "DOP853", rtol=1e-13, atol=1e-13)
        assert_close(shipped("beta").exp(p, v, 0), path.y[:2, -1], 1e-9)


def test_the_flat_connections_have_straight_geodesics():
    gamma, (p, q) = shipped("gamma"), pairs(3, 20)
    t, v = np.array([[-0.01], [0.3], [1.01]]), p[::-1]
    assert_close(gamma.log(p, q, 1), q - p, 1e-8)
    assert_close(gamma.geodesic(p, q, t, 1), p + t[..., None] * (q - p), 1e-8)
    assert_close(gamma.transport(p, q, v, 1), v, 1e-8)

    def eta(p):
        return np.stack([special.psi(p[:, 0]) - np.log(p[:, 1]), p[:, 0] / p[:, 1]], axis=1)

    assert_close(eta(gamma.geodesic(p, q, 0.3, -1)), 0.7 * eta(p) + 0.3 * eta(q), 1e-8)


@pytest.mark.parametrize("alpha", [0, 0.4])
def test_transport_carries_the_velocity_and_at_alpha_zero_the_norm(alpha):
    beta, inner, (p, q) = shipped("beta"), sg.load("beta").inner, pairs(4, 20, 0.05, 100)
    v = beta.log(p, q, alpha)
    assert_close(beta.transport(p, q, v, alpha), -beta.log(q, p, alpha), 1e-8)
    assert_close(beta.exp(p, v / 2, alpha), beta.geodesic(p, q, 0.5, alpha), 1e-8)
    if alpha == 0:
        moved = beta.transport(p, q, p, 0)
        assert_allclose(inner(q, moved, moved), inner(p, p, p), rtol=1e-8)


@pytest.mark.parametrize("shape", [2.5, 1e6, 1e11])
@pytest.mark.parametrize("step", [(1e-13, -3e-13), (1e-13, 1e-13), (2e-9, 2e-9)])
def test_near_points_keep_their_digits(shape, step):
    p = np.array([shape, 3.0])
    q = p * (1 + np.array(step))
    with mp.workdps(50):
        (k, r), (dk, dr) = (mp.matrix(p) + mp.matrix(q)) / 2, mp.matrix(q) - mp.matrix(p)
        want = mp.sqrt(mp.psi(1, k) * dk**2 - 2 * dk * dr / r + k * dr**2 / r**2)
        # log = δ + ½ Γ(δ, δ) + …, and in these affine coordinates Γ = ½ g⁻¹ T.
        metric = mp.matrix([[mp.psi(1, k), -1 / r], [-1 / r, k / r**2]])
        cubic = [mp.psi(2, k) * dk**2 + (dr / r) ** 2, 2 * dr * (dk - k * dr / r) / r**2]
        bend = np.array(mp.lu_solve(metric, cubic).tolist(), dtype=float).ravel() / 4
    assert_allclose(shipped("gamma").distance(p, q), float(want), rtol=1e-9)
    assert_close(shipped("gamma").log(p, q, 0), q - p + bend, 1e-8)


def test_equal_points_and_ends_are_exact():
    gamma, p, q = shipped("gamma"), np.array([2.1, 0.3]), np.array([5.0, 7.0])
    assert gamma.distance(p, p) == 0
    assert_array_equal(gamma.log(p, p, 0), 0)
    assert_array_equal(gamma.exp(p, [0, 0], 0), p)
    assert_array_equal(gamma.geodesic(p, q, [0, 1], 0), [p, q])


def test_a_geodesic_that_leaves_the_domain_is_an_error():
    p, v = [2.0, 1.0], [[0.5, 0.5], [0.0, -1.5]]
    with pytest.raises(sg.ConvergenceError, match="leaves the domain") as caught:
        shipped("gamma").exp(p, v, 1)
    assert caught.value.indices == [(1,)]
    assert_allclose(shipped("gamma").exp(p, v, 1, errors="nan"), [[2.5, 1.5], [np.nan] * 2])


def test_a_row_does_not_depend_on_its_neighbours():
    gamma, (p, q) = shipped("gamma"), pairs(5, 40, 0.01, 1000)
    for method, second in ((gamma.log, q), (gamma.exp, p * np.log(q / p) / 100)):
        assert_array_equal(method(p, second, 0)[:6], [method(p[i], second[i], 0) for i in range(6)])


def test_one_parameter_distances_are_integrals():
    p, q = pairs(6, 50, 1e-9, 1e9, 1)[..., 0]
    assert_allclose(shipped("poisson").distance(p, q), 2 * abs(p**0.5 - q**0.5), rtol=1e-12)
    p, q = np.array([0, 0, 0.3, 1e-9]), np.array([1, 0.2, 1, 0.9])
    want = 2 * (np.arcsin(q**0.5) - np.arcsin(p**0.5))
    assert_allclose(shipped("bernoulli").distance(p, q), want, rtol=1e-11)


def test_a_sphere_gives_the_shorter_arc():
    metric = sp.eye(2) * 4 / (1 + x**2 + y**2) ** 2
    sphere = solvers(sg.from_metric("stereographic", metric, parameters=[x, y]).compile())
    points = np.random.default_rng(7).normal(0, 1.5, (2, 100, 2))
    squares = (points**2).sum(axis=-1, keepdims=True)
    a, b = np.concatenate([2 * points, squares - 1], axis=-1) / (squares + 1)
    assert_allclose(sphere.distance(*points), np.arccos((a * b).sum(axis=1)), rtol=1e-8)


def test_an_angle_goes_the_short_way_round():
    metric, turn = sp.diag(1, sp.cosh(x) ** 2), {y: 2 * sp.pi}
    neck = solvers(sg.from_metric("neck", metric, parameters=[x, y], periodic=turn).compile())
    assert_allclose(neck.distance([0, 3], [0, -3]), 2 * np.pi - 6, rtol=1e-9)
    assert_allclose(neck.geodesic([0, 3], [0, -3], 0.75, 0), [0, -1.5 - np.pi / 2], atol=1e-9)


def test_von_mises_geodesics_cross_concentration_zero():
    def radial(k):
        ratio = special.i1e(k) / special.i0e(k)
        return np.sqrt(1 - ratio / k - ratio**2)

    want = sum(integrate.quad(radial, 0, k, epsrel=1e-12)[0] for k in (2, 30))
    assert_allclose(shipped("von_mises").distance([1, 2], [1 - np.pi, 30]), want, rtol=1e-8)


@pytest.mark.parametrize("n", [3, 40])
def test_redundant_coordinates(n):
    logits = np.random.default_rng(8).normal(size=(2, 3, n))
    p, q = special.softmax(logits, axis=-1)
    want = 2 * np.arccos(np.sqrt(p * q).sum(axis=1))
    middle = (np.sqrt(p) + np.sqrt(q)) ** 2
    middle /= middle.sum(axis=1, keepdims=True)
    assert_allclose(shipped("categorical").distance(p, q), want, rtol=1e-8)
    assert_close(shipped("categorical").geodesic(p, q, 0.5, 0), middle, 1e-8)
    centred = np.log(middle) - np.log(middle).mean(axis=1, keepdims=True)
    assert_close(shipped("categorical_logits").geodesic(*logits, 0.5, 0), centred, 1e-8)


@pytest.mark.parametrize("d", [2, 6])
def test_matrices_match_the_cone(d):
    factors = np.random.default_rng(9).normal(size=(2, 3, d, d + 1))
    p, q = factors @ factors.swapaxes(-1, -2)
    logs = np.log(np.linalg.eigvals(np.linalg.solve(p, q)).real)
    assert_allclose(
        shipped("centered_mvn").distance(p, q), np.sqrt((logs**2).sum(1) / 2), rtol=1e-8
    )


def test_a_matrix_may_shrink_by_many_orders():
    p, q = np.eye(2) + 0.5, 1e-12 * np.array([[2.0, -1.0], [-1.0, 3.0]])
    want = np.sqrt((np.log(np.linalg.eigvals(np.linalg.solve(p, q))) ** 2).sum() / 2)
    assert_allclose(shipped("centered_mvn").distance([p, q], [q, p]), want, rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-100, 1e100])
def test_wishart_geodesics_ignore_the_unit(unit):
    wishart, scale, v = shipped("wishart"), np.eye(2) + 0.5, np.array([[2.0, 1.0], [1.0, -3.0]])
    df, end = wishart.exp((4, scale), (1, v), 0)
    scaled_df, scaled = wishart.exp((4, unit * scale), (1, unit * v), 0)
    assert_allclose(scaled_df, df, rtol=1e-9)
    assert_allclose(scaled, unit * end, rtol=1e-9)
    assert_allclose(wishart.log((4, unit * scale), (df, unit * end), 0)[1], unit * v, rtol=1e-8)


def test_a_large_dirichlet_needs_little_memory():
    dirichlet, (p, q) = shipped("dirichlet"), pairs(10, 1, width=50_000)[:, 0]
    there = dirichlet.distance(p, q)
    tracemalloc.start()
    back = dirichlet.distance(q, p)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(back, there, rtol=1e-9)
    assert peak < 64e6


def test_a_transported_entry_may_be_near_zero():
    gamma, v = sg.load("gamma"), [0.06751144240269123, 0.07944924889618964]
    p, q = [0.7185199487323737, 4.009502987037046], [4.216991497423457, 0.05182818154991192]
    assert gamma.transport(q, p, gamma.transport(p, q, v)) == pytest.approx(v, rel=1e-7)
