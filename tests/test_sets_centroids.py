"""Centroids and means, against closed forms and the conditions of a minimum."""

import mpmath
import numpy as np
import pytest
from points import draw, each, shipped
from scipy import linalg, optimize, special
from sklearn.datasets import load_digits

import symgeo as sg

WEIGHTS = np.array([0.3, 0.1, 0.25, 0.05, 0.2, 0.1])


def test_sided_centroids_of_normals_far_from_the_origin():
    rng, m = np.random.default_rng(0), shipped("normal")
    offsets, std = rng.integers(-99, 99, 6) * 2.0**-16, rng.uniform(1e-3, 2e-3, 6)
    P, mean = np.stack([2.0**22 + offsets, std], axis=1), WEIGHTS @ offsets
    right = [2.0**22 + mean, np.sqrt(WEIGHTS @ (std**2 + (offsets - mean) ** 2))]
    precision = WEIGHTS / std**2
    left = [2.0**22 + precision @ offsets / precision.sum(), precision.sum() ** -0.5]
    np.testing.assert_allclose(m.centroid(P, WEIGHTS), right, rtol=1e-9)
    np.testing.assert_allclose(m.centroid(P, WEIGHTS, side="left"), left, rtol=1e-9)


@pytest.mark.parametrize("name", ["gamma", "categorical", "mvn"])
def test_bias_decomposition(name):
    m = shipped(name)
    P, q = draw(m, 6, 0), each(lambda x: x[0], draw(m, 1, 1))
    bias = m.bregman(m.centroid(P, WEIGHTS, "bregman"), q)
    assert m.bregman_information(P, WEIGHTS) + bias == pytest.approx(WEIGHTS @ m.bregman(P, q))


def test_several_weightings_at_once():
    P, weights = draw(shipped("poisson"), 6, 0), np.random.default_rng(0).random((2, 3, 6))
    wanted = weights @ P / weights.sum(axis=-1)
    np.testing.assert_allclose(shipped("poisson").centroid(P, weights), wanted, rtol=1e-12)
    roots = weights @ np.sqrt(P) / weights.sum(axis=-1)
    np.testing.assert_allclose(
        shipped("poisson").centroid(P, weights, "fisher_rao"), roots**2, 1e-9
    )


@pytest.mark.parametrize(
    ("name", "measure", "side", "options"),
    [
        ("normal", "jeffreys", "right", {}),
        ("normal", "bhattacharyya", "left", {"alpha": 0.2}),
        ("normal", "hellinger", "right", {}),
        ("normal", "renyi", "right", {"alpha": 4.0}),
        ("normal", "fisher_rao", "right", {}),
        ("cauchy", "kl", "right", {}),
    ],
)
def test_no_search_finds_a_better_centroid(name, measure, side, options):
    m, P = shipped(name), np.array([[0, 1], [1, 0.2], [3, 2], [-1, 5], [0.5, 0.7], [2, 1.0]])

    def objective(c):
        pair = (P, c) if side == "right" else (c, P)
        values = getattr(m, measure)(*pair, **options, errors="nan")
        return WEIGHTS @ values ** (2 if measure in ("hellinger", "fisher_rao") else 1)

    c = m.centroid(P, WEIGHTS, measure, side, **options)
    found = optimize.minimize(objective, c + 0.1, method="Nelder-Mead", options={"xatol": 1e-7})
    np.testing.assert_allclose(c, found.x, atol=1e-5)
    for h in 1e-3 * np.eye(2):
        ahead, behind = (np.array([objective(c + s * k * h) for k in (1, 2)]) for s in (1, -1))
        assert abs((ahead - behind) @ [8, -1]) / 12e-3 < 1e-9


def test_a_centroid_beside_a_kink():
    """KL between Laplace densities has a term in |Δ|³, and the centroid is close to one point."""
    P = np.array([[-1, 1], [0.003, 0.5], [1, 1.0]])

    def slopes(c):
        gap = c[0] - P[:, 0]
        decay = np.exp(-abs(gap) / P[:, 1])
        return [(np.sign(gap) * (1 - decay)).sum(), (abs(gap) + P[:, 1] * decay).mean() - c[1]]

    wanted = optimize.root(slopes, [0.001, 1], tol=1e-14).x
    np.testing.assert_allclose(shipped("laplace").centroid(P), wanted, atol=1e-10, rtol=0)


def test_jeffreys_centroid_of_rates():
    """It is a / W(e a / g), with a and g the arithmetic and geometric means."""
    P = np.array([1e-6, 3.0, 5e7])
    a, g = P.mean(), np.exp(np.log(P).mean())
    wanted = a / special.lambertw(np.e * a / g).real
    assert shipped("poisson").centroid(P, measure="jeffreys") == pytest.approx(wanted, rel=1e-9)


@pytest.mark.parametrize("digit", range(10))
def test_jensen_shannon_centroids_of_digits(digit):
    """At the minimum, Σ log(c / mᵢ) is the same in every bin that the centroid fills."""
    images, labels = load_digits(return_X_y=True)
    P = images[labels == digit] / images[labels == digit].sum(axis=1, keepdims=True)
    c = shipped("categorical").centroid(P, measure="jensen_shannon")
    filled = c > 0
    assert c.sum() == pytest.approx(1, abs=1e-14)
    assert (filled == P.any(axis=0)).all() and not filled.all()
    slopes = np.log(2 * c[filled] / (P[:, filled] + c[filled])).mean(axis=0)
    assert np.ptp(slopes) < 1e-11


def test_empty_bins():
    m, P = shipped("categorical"), np.array([[0.5, 0.25, 0.25, 0], [0.125, 0, 0.875, 0]])
    roots = np.sqrt(P.prod(axis=0))
    np.testing.assert_allclose(m.centroid(P, side="left"), roots / roots.sum(), rtol=1e-12)
    assert m.centroid(P, [1, 1e-300], side="left")[1] == 0
    np.testing.assert_allclose(m.centroid(P, [1, 0], side="left"), P[0], rtol=1e-12)
    middle = np.sqrt(P).sum(axis=0) ** 2
    np.testing.assert_allclose(m.centroid(P, measure="fisher_rao"), middle / middle.sum(), 1e-9)


def test_errors():
    m, P = shipped("categorical"), [[0.5, 0.5, 0], [0, 0, 1]]
    for call, message in [
        (lambda: m.centroid(P, side="left"), "does not exist.*no outcome in common"),
        (lambda: m.centroid(P, measure="jeffreys"), "does not exist"),
        (lambda: m.centroid([]), "P is empty"),
        (lambda: m.centroid(P, [1, -1]), r"weights\[1\] must be finite and not negative"),
        (lambda: m.centroid(P, [0, 0]), "all zero"),
        (lambda: m.centroid(P, [1, 2, 3]), "one for each point"),
        (lambda: m.centroid([[0.5, 0.5], [np.nan, 1]]), r"P\[1\] holds NaN"),
        (lambda: m.centroid(P, measure="jensen", alpha=1.5), "alpha must be"),
    ]:
        with pytest.raises(sg.DomainError, match=message):
            call()


@pytest.mark.parametrize("spread", [0.5, 3.0, 9.0])
def test_karcher_mean_of_matrices(spread):
    """Matrices and their inverses have the mean I, and the mean commutes with congruence."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(4, 3, 3)) * spread / 4
    P = np.array([linalg.expm(sign * (x + x.T)) for x in logs for sign in (1, -1)])
    A = np.eye(3) + 0.3 * rng.normal(size=(3, 3))
    mean = shipped("centered_mvn").centroid(A @ P @ A.T, measure="fisher_rao")
    np.testing.assert_allclose(mean, A @ A.T, atol=1e-9 + 1e-16 * np.linalg.cond(P).max())


def test_inductive_means():
    p, q = draw(shipped("logdet"), 2, 0)
    wanted = p @ linalg.sqrtm(np.linalg.solve(p, q))
    np.testing.assert_allclose(shipped("logdet").inductive_mean(p, q), wanted, rtol=1e-11)
    got = shipped("poisson").inductive_mean([1e-200, 2, np.nan, 7], 7.0)
    wanted = [float(mpmath.agm(1e-200, 7)), float(mpmath.agm(2, 7)), np.nan, 7]
    np.testing.assert_allclose(got, wanted, rtol=1e-11)


def test_an_infimum_at_infinite_width_is_no_centroid():
    m = sg.load("truncated_normal", lower=-1, upper=2)
    with pytest.raises(sg.ConvergenceError, match="boundary"):
        m.centroid(
            [[4.8, 0.3], [4.9, 4.9], [0.1, 5.8], [8.0, 0.7]], None, "jensen", "left", alpha=0.3
        )
