"""The positive-definite cone, against mpmath and its own laws."""

import mpmath
import numpy as np
import pytest
import scipy.linalg

from symgeo.geometry import cone, small, spectrum, stacks
from symgeo.native.rows import DONE
from symgeo.runtime.program import OUTSIDE


def covariances(rng, rows, d):
    x = rng.normal(size=(rows, d, 2 * d + 2))
    return x @ x.mT / d


def scaled(a, units):
    return a * (units[:, :, None] * units[:, None])


def solved(function, *arrays):
    result, codes = function(*arrays)
    assert (codes == DONE).all()
    return result


def assert_close(got, want, tolerance=1e-10):
    """Each row against its largest entry."""
    for x, y in zip(got, want, strict=True):
        assert abs(x - y).max() <= tolerance * abs(y).max()


def exact(p, q, v, t):
    """The distance, log, geodesic and transport, through P^½ at 400 digits."""
    mp = mpmath.mp.clone()
    mp.dps = 400

    def function(f, a):
        values, vectors = mp.eigsy(a)
        return vectors * mp.diag([f(x) for x in values]) * vectors.T

    p, q, v = ((mp.matrix(x.tolist()) + mp.matrix(x.T.tolist())) / 2 for x in (p, q, v))
    root, inverse = function(mp.sqrt, p), function(lambda x: 1 / mp.sqrt(x), p)
    quotient = inverse * q * inverse
    log, carry = function(mp.log, quotient), root * function(mp.sqrt, quotient) * inverse
    power = function(lambda x: x ** mp.mpf(t), quotient)
    matrices = root * log * root, root * power * root, carry * v * carry.T
    return [np.array(float(mp.mnorm(log, "f") / mp.sqrt(2)))] + [
        np.array(x.tolist(), dtype=float) for x in matrices
    ]


def pair(regime, d):
    rng = np.random.default_rng(d)
    p, q = covariances(rng, 2, d), covariances(rng, 2, d)
    first, second = 10 ** rng.uniform(-15, 15, (2, 2, d))
    askew = 1 + 1e-7 * rng.normal(size=p.shape)
    return {
        "ordinary": (p, q),
        "near": (p, p + 1e-13 * q),
        "near and askew": (p * askew, p * askew + 1e-13 * q),
        "nearly proportional": (p, 3 * p + 1e-9 * q),
        "tiny": (1e-120 * p, 1e-120 * q),
        "tiny and near": (1e-300 * p, 1e-300 * p + 1e-312 * q),
        "huge": (1e307 * p, 1e307 * q),
        "apart": (1e150 * p, 1e-150 * q),
        "units": (scaled(p, first), scaled(q, first)),
        "graded": (scaled(p, first), scaled(q, second)),
    }[regime]


@pytest.mark.parametrize("d", [1, 2, 3, 5])
@pytest.mark.parametrize(
    "regime",
    [
        *("ordinary", "near", "near and askew", "nearly proportional", "tiny", "tiny and near"),
        *("huge", "apart", "units", "graded"),
    ],
)
def test_against_mpmath(regime, d):
    p, q = pair(regime, d)
    v = scaled(np.random.default_rng(0).normal(size=p.shape), np.sqrt(p.diagonal(0, 1, 2)) / 4)
    t = np.array([0.3, 0.9])
    got = [
        solved(cone.distance, p, q),
        solved(cone.log, p, q),
        solved(cone.geodesic, p, q, t),
        solved(cone.transport, p, q, v),
    ]
    for row in range(2):
        assert_close([x[row] for x in got], exact(p[row], q[row], v[row], t[row]))


def test_opposite_gradings():
    p = [[1.0, 4e-07, 2e-13], [4e-07, 1e-12, 3e-19], [2e-13, 3e-19, 1e-24]]
    q = [[1e-24, -2e-19, 1e-13], [-2e-19, 1e-12, 5e-07], [1e-13, 5e-07, 1.0]]
    assert solved(cone.distance, np.array([p]), np.array([q])) == pytest.approx(
        55.36244973670348, rel=1e-13
    )


def test_a_difference_whose_square_underflows():
    p, q = np.eye(2)[None], np.array([[[1.0, 1e-200], [1e-200, 1.0]]])
    assert_close(solved(cone.distance, p, q), np.array([1e-200]))


@pytest.mark.parametrize("d", [1, 2, 4, 8, 33, 64, 120])
def test_against_scipy(d):
    rng = np.random.default_rng(d)
    p, q = covariances(rng, 3, d), covariances(rng, 3, d)
    logs = np.log([scipy.linalg.eigvalsh(b, a) for a, b in zip(p, q, strict=True)])
    assert_close(solved(cone.distance, p, q), np.sqrt((logs**2).sum(axis=1) / 2), 1e-12)
    velocity = solved(cone.log, p, q)
    assert_close(solved(cone.exp, p, velocity), q)
    short = solved(cone.exp, p, velocity / 50)
    assert_close(short, solved(cone.geodesic, p, q, np.full(3, 1 / 50)))
    assert_close(solved(cone.transport, p, q, velocity), -solved(cone.log, q, p))


@pytest.mark.parametrize("d", [30, 70, 120])
def test_large_graded_matrices_split_at_their_midpoint(d):
    rng = np.random.default_rng(d)
    p, q = (scaled(covariances(rng, 1, d), 10 ** rng.uniform(-8, 8, (1, d))) for _ in range(2))
    whole = solved(cone.distance, p, q)
    middle = solved(cone.geodesic, p, q, np.array([0.5]))
    assert_close(solved(cone.distance, q, p), whole)
    assert_close(solved(cone.distance, p, middle), whole / 2)


@pytest.mark.parametrize("d", [3, 4, 9, 40])
def test_repeated_and_split_spectra_stay_on_the_quick_path(d):
    rng = np.random.default_rng(d)
    values = rng.choice([0.5, 1.0, 2.0], (64, d))
    values[:, 1] = 3.0
    turn = np.linalg.qr(rng.normal(size=(64, d, d)))[0]
    turn[:16] = np.eye(d)
    q = turn * values[:, None] @ turn.mT
    got = spectrum.measure(spectrum.length, np.broadcast_to(np.eye(d), q.shape), q)
    assert_close(got, np.sqrt((np.log(values) ** 2).sum(axis=1) / 2), 1e-13)


@pytest.mark.parametrize("d", [1, 3, 8, 120])
def test_equal_points(d):
    p = covariances(np.random.default_rng(0), 2, d)
    assert (solved(cone.distance, p, p) == 0).all()
    assert (solved(cone.log, p, p) == 0).all()
    assert (solved(cone.exp, p, 0 * p) == (p + p.mT) / 2).all()


@pytest.mark.parametrize("d", [2, 3, 10])
def test_a_row_does_not_depend_on_the_others(d):
    rng = np.random.default_rng(d)
    p, q, t = covariances(rng, 11, d), covariances(rng, 11, d), rng.random(11)
    q[3], q[5] = p[3] + 1e-9 * q[3], scaled(q, 10 ** rng.uniform(-9, 9, (11, d)))[5]
    for function, arrays in [(cone.distance, (p, q)), (cone.geodesic, (p, q, t))]:
        alone = [solved(function, *(x[[row]] for x in arrays))[0] for row in range(11)]
        assert (solved(function, *arrays) == alone).all()


def test_a_point_beyond_the_range_of_doubles_is_no_result():
    p = np.broadcast_to(np.eye(2), (3, 2, 2))
    codes = cone.exp(p, p * np.array([1.0, 800.0, -800.0])[:, None, None])[1]
    assert codes.tolist() == [DONE, OUTSIDE, OUTSIDE]


@pytest.mark.parametrize("spread", [0.5, 3.0, 6.0])
@pytest.mark.parametrize("units", [0, 1, 6])
def test_the_quick_way_knows_when_it_is_right(spread, units):
    """Congruent ends, with repeated and unit ratios, up to and past what it can resolve."""
    rng, rows, d = np.random.default_rng(0), 6, 4
    frames = np.linalg.cholesky(covariances(rng, rows, d))
    frames[:2] = np.eye(d)
    ratios = np.exp(spread * rng.choice([-1, 0, 0, 0.3, 1], (rows, 1, d)))
    scales = 10 ** rng.uniform(-units, units, (rows, d))
    p, q = (scaled(frames * x @ frames.mT, scales) for x in (1, ratios))
    v, t = scaled(rng.normal(size=p.shape), scales), rng.uniform(-1, 2, rows)
    want = [exact(*given)[1:] for given in zip(p, q, v, t, strict=True)]
    for k, (name, last) in enumerate([("log", ()), ("geodesic", (t,)), ("transport", (v,))]):
        got, doubtful = small.solve(name, p, q, *last)
        sure = np.delete(np.arange(rows), doubtful)
        assert_close(got[sure], [want[row][k] for row in sure])
        assert spread > 1 or units or len(sure) == rows


@pytest.mark.parametrize("d", [1, 2, 3, 7, 30])
def test_eigenvectors(d):
    rng = np.random.default_rng(d)
    turn = np.linalg.qr(rng.normal(size=(27, d, d)))[0]
    turn[:5], turn[5:9, 0], turn[5:9, :, 0] = np.eye(d), 0, 0
    values = rng.choice([-1, 0, 1e-20, 1e-9, 1, 1 + 1e-12, 3], (27, 1, d))
    a = turn * values @ turn.mT * 10.0 ** rng.integers(-250, 250, (27, 1, 1))
    found, vectors = (np.moveaxis(x, -1, 0) for x in stacks.eigh(np.moveaxis(a, 0, -1)))
    assert_close(vectors * found[:, None] @ vectors.mT, a, 1e-13)
    assert abs(vectors @ vectors.mT - np.eye(d)).max() < 1e-13
