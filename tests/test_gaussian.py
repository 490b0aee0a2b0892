"""The Calvo–Oller embedding and the bounds on the distance between normals."""

import doctest
import subprocess
import sys

import mpmath
import numpy as np
import pytest

from symgeo import gaussian
from symgeo.errors import DomainError
from symgeo.geometry import normal


def normals(rng, rows, d):
    x = rng.normal(size=(rows, d, 2 * d + 2))
    return rng.normal(size=(rows, d)), x @ x.mT / d


def exact_bounds(p, q):
    """From the embedded matrices: Jeffreys is Σ (cosh log λ − 1) over the same eigenvalues."""
    mp = mpmath.mp.clone()
    mp.dps = 400

    def embedded(mean, cov):
        d, column = len(mean), mp.matrix([*mean, 1])
        matrix = column * column.T
        matrix[:d, :d] += (mp.matrix(cov.tolist()) + mp.matrix(cov.T.tolist())) / 2
        return matrix

    whiten = mp.inverse(mp.cholesky(embedded(*p)))
    values = mp.eigsy(whiten * embedded(*q) * whiten.T, eigvals_only=True)
    lower = mp.sqrt(sum(mp.log(x) ** 2 for x in values) / 2)
    return float(lower), float(mp.sqrt(sum((x + 1 / x) / 2 - 1 for x in values)))


@pytest.mark.parametrize("d", [1, 2, 4])
@pytest.mark.parametrize("regime", ["ordinary", "near", "offset", "tiny", "distant", "graded"])
def test_bounds_against_mpmath(regime, d):
    rng = np.random.default_rng(d)
    (a, p), (b, q), units = normals(rng, 2, d), normals(rng, 2, d), 10 ** rng.uniform(-9, 9, d)
    p, q = {
        "ordinary": ((a, p), (b, q)),
        "near": ((a, p), (a + 1e-12 * b, p + 1e-12 * q)),
        "offset": ((1e6 + 1e-3 * a, 1e-6 * p), (1e6 + 1e-3 * b, 1e-6 * q)),
        "tiny": ((a, 1e-120 * p), (b, 1e-120 * q)),
        "distant": ((a, p), (1e7 * b, q)),
        "graded": ((a, p), (b * units, q * np.outer(units, units))),
    }[regime]
    want = [exact_bounds(*([x[row] for x in point] for point in (p, q))) for row in range(2)]
    got = np.stack([gaussian.lower_bound(p, q), gaussian.upper_bound(p, q)], axis=1)
    np.testing.assert_allclose(got, want, rtol=1e-10)


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("eps", [10.0, 1e-2, 1e-6])
def test_halving_brackets_the_distance(d, eps):
    rng = np.random.default_rng(d)
    p, q = normals(rng, 6, d), normals(rng, 6, d)
    q[0][0], q[0][1] = p[0][0], 30 * q[0][1]
    q[0][2], q[1][2] = p[0][2] + 1e-12, p[1][2]
    q[0][3], q[1][3] = p[0][3], p[1][3]
    lower, upper = gaussian.fisher_rao_bounds(p, q, eps)
    distance = normal.distance(*p, *q)[0]
    assert ((lower <= distance) & (distance <= upper) & (upper <= (1 + eps) * lower)).all()
    alone = gaussian.fisher_rao_bounds((p[0][5], p[1][5]), (q[0][5], q[1][5]), eps)
    assert alone == (lower[5], upper[5])


def test_halving_follows_the_shortest_geodesic():
    p, q = ([0, 0], np.eye(2)), ([289, 20], np.diag([1000, 1e-4]))
    lower, upper = gaussian.fisher_rao_bounds(p, q, [1e-3, 1e-7])
    assert ((lower < 17.30839568) & (upper > 17.30839568)).all()


def test_the_tightest_bracket():
    lower, upper = gaussian.fisher_rao_bounds(([0], [[1]]), ([1], [[1]]), 1e-10)
    assert lower <= np.sqrt(8) * np.arcsinh(np.sqrt(1 / 8)) <= upper <= (1 + 1e-10) * lower


@pytest.mark.parametrize("beta", [1, 0.25, 7.0])
def test_the_embedding_and_its_inverse(beta):
    mean, cov = normals(np.random.default_rng(0), 4, 3)
    matrix = gaussian.calvo_oller((mean, cov[0]), beta)
    column = np.concatenate([mean, np.ones((4, 1))], axis=1)
    want = np.pad(cov[0], (0, 1)) + beta * column[:, :, None] * column[:, None]
    np.testing.assert_allclose(matrix, want, rtol=1e-13)
    back = gaussian.from_calvo_oller(matrix, beta)
    np.testing.assert_allclose(back[0], mean, rtol=1e-13)
    np.testing.assert_allclose(back[1], np.broadcast_to(cov[0], cov.shape), rtol=1e-12)


def test_the_inverse_does_not_cancel():
    mean = 1e7 + 0.1
    corner = mean * mean + 1
    with mpmath.workdps(60):
        want = float(mpmath.mpf(corner) - mpmath.mpf(mean) ** 2)
    got = gaussian.from_calvo_oller([[corner, mean], [mean, 1]])[1]
    assert got[0, 0] == pytest.approx(want, rel=1e-10)


GOOD = ([0.0, 0.0], np.eye(2))
MIXED = ([1.0, 0.0], [np.eye(2), [[1.0, 2.0], [2.0, 1.0]]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gaussian.lower_bound(GOOD, MIXED), r"q\[1\].*positive definite"),
        (lambda: gaussian.upper_bound(MIXED, GOOD), r"p\[1\].*positive definite"),
        (lambda: gaussian.lower_bound(GOOD, ([0.0], [[1.0]])), "shape"),
        (lambda: gaussian.calvo_oller(GOOD, 0), "beta must be > 0"),
        (lambda: gaussian.fisher_rao_bounds(GOOD, GOOD, 0), "eps must be >= 1e-10"),
        (lambda: gaussian.from_calvo_oller(2 * np.eye(3)), "must equal beta"),
        (lambda: gaussian.from_calvo_oller(MIXED[1]), r"matrix\[1\].*positive definite"),
        (lambda: gaussian.from_calvo_oller([[1.0]]), "shape"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(DomainError, match=message):
        call()


def test_bad_rows_can_be_skipped():
    results = [
        gaussian.lower_bound(GOOD, MIXED, errors="nan"),
        gaussian.upper_bound(GOOD, MIXED, errors="nan"),
        *gaussian.fisher_rao_bounds(GOOD, MIXED, 0.1, errors="nan"),
        gaussian.calvo_oller(MIXED, errors="nan"),
        *gaussian.from_calvo_oller(MIXED[1], errors="nan"),
        *gaussian.from_calvo_oller([np.eye(2), np.full((2, 2), np.nan)]),
    ]
    assert all(np.isfinite(x[0]).all() and np.isnan(x[1]).all() for x in results)


def test_the_examples_run():
    assert doctest.testmod(gaussian) == (0, 6)


def test_sympy_is_not_imported():
    code = "import sys, symgeo.gaussian; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
