"""pairwise and nearest, against the formulas in NumPy and SciPy and the pointwise methods."""

import tracemalloc

import numpy as np
import pytest
import sympy as sp
from points import draw, each, shipped
from scipy import linalg, special

import symgeo as sg
from symgeo.sets import products, progress


def histograms(count, bins, seed, empty=0.0):
    rng = np.random.default_rng(seed)
    counts = rng.exponential(size=(count, bins)) * (rng.random((count, bins)) >= empty)
    counts[:, 0] += 0.1
    return counts / counts.sum(axis=1, keepdims=True)


def broadcast(m, measure, P, Q, **options):
    return getattr(m, measure)(each(lambda x: x[:, None], P), Q, **options)


@pytest.mark.parametrize("bins", [3, 64, products.BLAS_FROM + 5])
def test_kl_of_histograms_with_empty_bins(bins):
    P = np.concatenate([histograms(20, bins, 0), histograms(23, bins, 1, 0.1)])
    wanted = special.rel_entr(P[:, None], P).sum(axis=-1)
    got = shipped("categorical").pairwise(P)
    assert np.isinf(wanted).any() and not got.diagonal().any()
    np.testing.assert_allclose(got, wanted, rtol=1e-10)


def test_a_tiny_probability_against_an_empty_bin_is_infinite():
    P, Q = histograms(20, 4, 0), histograms(20, 4, 1)
    P[3], Q[5] = [0.5, 0.25, 0.25, 1e-310], [0.2, 0.3, 0.5, 0]
    assert shipped("categorical").pairwise(P, Q)[3, 5] == np.inf


def test_jensen_shannon():
    P, Q = histograms(21, 9, 0, 0.4), histograms(35, 9, 1, 0.4)
    middle = (P[:, None] + Q) / 2
    wanted = (special.rel_entr(P[:, None], middle) + special.rel_entr(Q, middle)).sum(axis=-1) / 2
    got = shipped("categorical").pairwise(P, Q, "jensen_shannon")
    np.testing.assert_allclose(got, wanted, rtol=1e-10)


@pytest.mark.parametrize(
    ("name", "measure", "options"),
    [
        ("gamma", "kl", {}),
        ("gamma", "bregman", {}),
        ("gamma", "renyi", {"alpha": 0.3}),
        ("normal", "fisher_rao", {}),
        ("categorical", "jensen_shannon", {}),
        ("mvn", "jeffreys", {}),
    ],
)
def test_entries_that_cancel_keep_their_accuracy(name, measure, options):
    m = shipped(name)
    P = draw(m, 12, 0)
    drift = np.random.default_rng(1).normal(size=12) * np.logspace(-6, -1, 12)
    Q = m.geodesic(P, draw(m, 12, 2), abs(drift), 1)
    Q = each(lambda a, b: np.concatenate([a, b]), P, Q)
    got = m.pairwise(P, Q, measure, **options)
    assert not got.diagonal().any()
    np.testing.assert_allclose(got, broadcast(m, measure, P, Q, **options), rtol=2e-10)


def test_far_from_the_origin():
    rng = np.random.default_rng(0)
    P = np.stack([1e6 + rng.normal(size=30), rng.uniform(0.5, 2, 30)], axis=1)
    (a, s), (b, t) = P.T[:, :, None], P.T[:, None]
    wanted = np.log(t / s) + (s**2 + (a - b) ** 2) / (2 * t**2) - 0.5
    np.testing.assert_allclose(shipped("normal").pairwise(P), wanted, rtol=1e-10, atol=1e-15)


def test_covariances():
    P = draw(shipped("centered_mvn"), 40, 0, size=4)
    wanted = [[np.linalg.norm(np.log(linalg.eigvalsh(a, b))) / 2**0.5 for b in P] for a in P]
    got = shipped("centered_mvn").pairwise(P, measure="fisher_rao")
    assert (got == got.T).all()
    np.testing.assert_allclose(got, wanted, rtol=1e-10, atol=1e-14)


def test_a_family_with_only_a_metric_measures_distances():
    x = sp.Symbol("x", positive=True)
    line = sg.from_metric("line", sp.Matrix([[1 / x**2]]), parameters=[x]).compile()
    P = np.exp(np.arange(20) / 5)
    wanted = abs(np.log(P[:, None] / P))
    np.testing.assert_allclose(line.pairwise(P), wanted, rtol=1e-8)
    assert line.centroid([1.0, 4.0, 16.0]) == pytest.approx(4, rel=1e-9)
    assert line.enclosing_ball([1.0, 2.0, 16.0]) == pytest.approx((4, np.log(4)), rel=1e-9)
    with pytest.raises(sg.Unsupported):
        line.centroid(P, measure="kl")


@pytest.mark.parametrize("measure", ["kl", "jeffreys"])
@pytest.mark.parametrize("k", [1, 3, 4500])
def test_nearest_over_several_tiles_with_ties(measure, k):
    m, rng = shipped("gamma"), np.random.default_rng(0)
    P, Q = rng.uniform(0.5, 10, (37, 2)), np.tile(rng.uniform(0.5, 10, (1500, 2)), (3, 1))
    matrix, (values, indices) = m.pairwise(P, Q, measure), m.nearest(P, Q, k, measure)
    np.testing.assert_allclose(matrix, broadcast(m, measure, P, Q), rtol=2e-10)
    np.testing.assert_array_equal(indices, np.argsort(matrix, axis=1, kind="stable")[:, :k])
    np.testing.assert_array_equal(values, np.take_along_axis(matrix, indices, 1))


def test_a_large_symmetric_matrix():
    P = np.random.default_rng(0).uniform(0.5, 10, (701, 2))
    m = shipped("gamma")
    np.testing.assert_allclose(m.pairwise(P, None, "jeffreys"), m.jeffreys(P[:, None], P), 2e-10)


def test_nearest_with_only_infinite_values():
    values, indices = shipped("categorical").nearest([[0.5, 0.5]], [[1, 0], [0, 1]], 2)
    assert values.tolist() == [[np.inf, np.inf]] and indices.tolist() == [[0, 1]]


def test_nearest_never_builds_the_matrix():
    m, P = shipped("gamma"), np.random.default_rng(0).uniform(0.5, 10, (6000, 2))
    m.nearest(P[:40], P[:40])
    tracemalloc.start()
    _, indices = m.nearest(P, P)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 32e6 and (indices[:, 0] == np.arange(6000)).all()


def test_missing_and_bad_points():
    m, P = shipped("gamma"), draw(shipped("gamma"), 30, 0)
    holed, bad = P.copy(), P.copy()
    holed[4, 0], bad[7, 1] = np.nan, -1
    wanted = m.pairwise(P)
    wanted[4], wanted[:, 7] = np.nan, np.nan
    np.testing.assert_array_equal(m.pairwise(holed, bad, errors="nan"), wanted)
    values, indices = m.nearest(holed, P)
    assert np.isnan(values[4, 0]) and indices[3:6, 0].tolist() == [3, -1, 5]
    assert m.pairwise([], P).shape == (0, 30) and m.pairwise(P, P[:0]).shape == (30, 0)
    for call, message in [
        (lambda: m.pairwise(P, bad), r"Q\[7\] is outside gamma: rate"),
        (lambda: m.nearest(P, holed), r"Q\[4\] holds NaN"),
        (lambda: m.nearest(P, []), "Q is empty"),
        (lambda: m.nearest(P, P, 31), "k must be from 1 to 30"),
        (lambda: m.pairwise(P[0]), "one batch axis"),
        (lambda: m.pairwise(P, measure="renyi", alpha=[0.1, 0.2]), "one number"),
        (lambda: m.pairwise(P, measure="euclid"), "measure must be one of"),
        (lambda: shipped("categorical").pairwise([[0.5, 0.5]], [[1, 0, 0]]), "have shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_progress_bar(capsys, monkeypatch):
    m, P = shipped("gamma"), draw(shipped("gamma"), 30, 0)
    monkeypatch.setattr(progress, "DELAY", 0)
    m.pairwise(P)
    monkeypatch.setattr(progress, "_interactive", lambda: True)
    m.pairwise(P, progress=False)
    assert not capsys.readouterr().err
    m.nearest(P, P)
    assert "nearest kl" in capsys.readouterr().err
