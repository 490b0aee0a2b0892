"""The Fisher–Rao geometry of normals, against its differential equations and closed forms."""

import mpmath
import numpy as np
import pytest
from scipy.integrate import solve_ivp

from symgeo.geometry import cone, lift, normal
from symgeo.native.rows import DONE
from symgeo.runtime.program import UNRESOLVED


def normals(rng, rows, d):
    x = rng.normal(size=(rows, d, 2 * d + 2))
    return rng.normal(size=(rows, d)), x @ x.mT / d


def one(mean, cov):
    return np.array([mean], dtype=float), np.array([cov], dtype=float)


def solved(function, *arrays):
    *results, codes = function(*arrays)
    assert (codes == DONE).all()
    return results


def distance(p, q):
    return solved(normal.distance, *p, *q)[0]


def assert_close(got, want, tolerance=1e-10):
    """Each row of each array against its largest entry."""
    for first, second in zip(got, want, strict=True):
        for x, y in zip(first, second, strict=True):
            assert abs(x - y).max() <= tolerance * abs(y).max()


def speed(p, v):
    step = np.linalg.solve(p[1], v[1])
    along = (v[0] * np.linalg.solve(p[1], v[0][..., None])[..., 0]).sum(axis=1)
    return np.sqrt(along + (step * step.mT).sum(axis=(1, 2)) / 2)


def integrate(p, velocity, tangent, end):
    """The point and the carried tangent, from the Christoffel symbols (Skovgaard, 1984)."""
    d = len(p[0])

    def unpack(y):
        return [(x[:d], x[d:].reshape(d, d)) for x in y.reshape(3, -1)]

    def pack(*parts):
        return np.concatenate([x.ravel() for part in parts for x in part])

    def slope(t, y):
        (_, cov), (b, big_b), carried = unpack(y)
        inverse = np.linalg.inv(cov)

        def change(w, v):
            bend = big_b @ inverse @ v - np.outer(b, w)
            return (big_b @ inverse @ w + v @ inverse @ b) / 2, (bend + bend.T) / 2

        return pack((b, big_b), change(b, big_b), change(*carried))

    path = solve_ivp(slope, (0, end), pack(p, velocity, tangent), "DOP853", rtol=1e-13, atol=1e-14)
    point, _, carried = unpack(path.y[:, -1])
    return one(*point), one(*carried)


@pytest.mark.parametrize("d", [1, 2, 3, 6, 12])
def test_the_geodesic_and_transport_equations(d):
    rng = np.random.default_rng(d)
    p, q, w = (normals(rng, 1, d) for _ in range(3))
    v = solved(normal.log, *p, *q)
    start = [[x[0] for x in part] for part in (p, v, w)]
    end, carried = integrate(*start, 1.0)
    assert_close(end, q)
    assert_close(solved(normal.exp, *p, *v), q)
    assert_close(solved(normal.transport, *p, *q, *w), carried)
    assert_close([distance(p, q)], [speed(p, v)])
    for t in (0.37, -0.5, 1.4):
        assert_close(solved(normal.geodesic, *p, *q, np.array([t])), integrate(*start, t)[0])


@pytest.mark.parametrize(("d", "spread"), [(2, 1), (2, 50), (4, 10), (20, 1), (60, 1), (100, 0.3)])
def test_laws(d, spread):
    rng = np.random.default_rng(d)
    rows = 3 if d < 20 else 1
    p, (mean, cov) = normals(rng, rows, d), normals(rng, rows, d)
    q = spread * mean, cov
    whole, t = distance(p, q), np.full(rows, 0.3)
    between = solved(normal.geodesic, *p, *q, t)
    assert_close([distance(q, p), distance(p, between)], [whole, 0.3 * whole])
    carried = solved(normal.transport, *p, *q, *solved(normal.log, *p, *q))
    assert_close(carried, [-x for x in solved(normal.log, *q, *p)])


@pytest.mark.parametrize("d", [2, 5])
def test_affine_invariance(d):
    rng = np.random.default_rng(d)
    p, q = normals(rng, 4, d), normals(rng, 4, d)
    a = 10 ** rng.uniform(-60, 60, (d, 1)) * (3 * np.eye(d) + rng.normal(size=(d, d)) / 2)
    shift = a @ rng.normal(size=d)

    def moved(point, shift):
        return point[0] @ a.T + shift, a @ point[1] @ a.T

    images = moved(p, shift), moved(q, shift)
    assert_close([distance(*images)], [distance(p, q)])
    assert_close(solved(normal.log, *images[0], *images[1]), moved(solved(normal.log, *p, *q), 0))


@pytest.mark.parametrize("mean", [0.0, 1e-200, 1e-9, 1.0, 1e7, 1e100])
@pytest.mark.parametrize("variance", [1e-100, 0.3, 1.0, 1 + 1e-12, 1e80])
def test_one_dimension_is_the_hyperbolic_plane(mean, variance):
    with mpmath.workdps(60):
        std = mpmath.sqrt(variance)
        chord = mpmath.sqrt((mpmath.mpf(mean) ** 2 / 2 + (std - 1) ** 2) / (4 * std))
        want = float(mpmath.sqrt(8) * mpmath.asinh(chord))
    assert_close([distance(one([0], [[1]]), one([mean], [[variance]]))], [[np.array(want)]])


@pytest.mark.parametrize("d", [2, 3, 7])
@pytest.mark.parametrize("size", [0.0, 1e-200, 1e-8, 1.0, 300.0, 1e6, 1e20])
def test_equal_covariances(d, size):
    mean, cov = normals(np.random.default_rng(d), 1, d)
    mahalanobis = size * speed((mean, cov), (mean, 0 * cov))
    want = np.sqrt(8) * np.arcsinh(mahalanobis / np.sqrt(8))
    assert_close([distance((0 * mean, cov), (size * mean, cov))], [want])


@pytest.mark.parametrize("d", [2, 6])
def test_equal_means_give_the_cone(d):
    rng = np.random.default_rng(d)
    (mean, p), (_, q), t = normals(rng, 3, d), normals(rng, 3, d), rng.random(3)
    units = 10 ** rng.uniform(-5, 5, d)
    q = q * np.outer(units, units)
    assert_close([distance((mean, p), (mean, q))], solved(cone.distance, p, q))
    want = mean, *solved(cone.geodesic, p, q, t)
    assert_close(solved(normal.geodesic, mean, p, mean, q, t), want)


@pytest.mark.parametrize("d", [2, 5])
def test_near_points_follow_the_metric(d):
    rng = np.random.default_rng(d)
    p, step = normals(rng, 3, d), normals(rng, 3, d)
    q = [x + 1e-13 * y for x, y in zip(p, step, strict=True)]
    gap = [y - x for x, y in zip(p, q, strict=True)]
    assert_close([distance(p, q)], [speed(p, gap)], 1e-11)
    assert_close(solved(normal.log, *p, *q), gap, 1e-11)
    assert (distance(p, p) == 0).all()


def least_lift(mean, variances):
    """The least ½ ‖log G(W)‖ in two dimensions: a scan of W₁₂, and then golden sections."""
    mp = mpmath.mp.clone()
    mp.dps = 60
    a, b = map(mp.mpf, mean)
    scales = mp.diag([*(1 / mp.mpf(x) for x in variances), 1, *variances])

    def length(x):
        m = mp.eye(5)
        m[2, 0], m[2, 1], m[3, 2], m[4, 2] = a, b, -a, -b
        m[3, 0], m[3, 1], m[4, 0], m[4, 1] = (
            -a * a / 2,
            (x - 1) * a * b / 2,
            -(x + 1) * a * b / 2,
            -b * b / 2,
        )
        return mp.norm([mp.log(x) for x in mp.eigsy(m * scales * m.T, eigvals_only=True)]) / 2

    middle = min((mp.mpf(k) / 10 for k in range(-12, 13)), key=length)
    low, high = middle - 0.1, middle + 0.1
    for _ in range(55):
        third = (high - low) * 0.38
        low, high = (
            (low, high - third)
            if length(low + third) < length(high - third)
            else (low + third, high)
        )
    return float(length(low))


@pytest.mark.parametrize(
    ("mean", "variances"),
    [
        ([3, -2], [5, 0.01]),
        ([1e4, 3e3], [2, 0.5]),
        ([1e8, 1e7], [0.1, 3]),
        ([1e5, 0.5], [1e12, 1e-9]),
    ],
)
def test_against_the_full_lift_in_mpmath(mean, variances):
    got = distance(one([0, 0], np.eye(2)), one(mean, np.diag(variances)))
    assert got[0] == pytest.approx(least_lift(mean, variances), rel=1e-11)


def test_a_pair_whose_plain_lift_is_no_geodesic():
    got = distance(one([0, 0], np.diag([1, 0.1])), one([1, 1], np.diag([0.1, 1])))
    assert got[0] == pytest.approx(3.1329316711, abs=1e-10)


@pytest.mark.parametrize("d", [2, 3, 5])
def test_the_shorter_of_two_geodesics(d):
    rng, rest = np.random.default_rng(d), [1] * (d - 2)
    turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
    p = one(np.zeros(d), np.eye(d))
    q = one(turn @ [289, 20, *(0 for _ in rest)], turn * [1000, 1e-4, *rest] @ turn.T)
    lengths = [distance(p, q), distance(q, p), speed(p, solved(normal.log, *p, *q))]
    assert np.ravel(lengths) == pytest.approx(17.30839568, abs=2e-8)  # The other is 17.70961515.


@pytest.mark.parametrize("d", [2, 3, 9])
def test_a_row_does_not_depend_on_the_others(d):
    rng = np.random.default_rng(d)
    p, q, v = (normals(rng, 10, d) for _ in range(3))
    q[0][2] *= 40
    q[0][4], q[1][4] = p[0][4] + 1e-9, p[1][4]
    for function, arrays in [(normal.distance, (*p, *q)), (normal.transport, (*p, *q, *v))]:
        together = solved(function, *arrays)
        for row in range(10):
            alone = solved(function, *(x[[row]] for x in arrays))
            assert all((x[row] == y[0]).all() for x, y in zip(together, alone, strict=True))


def test_a_descent_that_is_cut_short_gives_no_number(monkeypatch):
    monkeypatch.setattr(lift, "_TRIAL_STEPS", 1)
    monkeypatch.setattr(lift, "_STEPS", 1)
    p, q = one([0, 0], np.eye(2)), one([6, 5], np.diag([30, 0.01]))
    assert normal.log(*p, *q)[-1].tolist() == [UNRESOLVED]


def test_a_wide_direction_keeps_the_digits_of_its_mean():
    shape = np.array([[1.0, 0.4], [0.4, 1.0]])
    p = one([0.7, -1.1], shape * np.outer([150, 17], [150, 17]))
    q = one([0.2, -0.7], shape * np.outer([6e-6, -6e5], [6e-6, -6e5]))
    t = np.array([63 / 64])
    assert_close(solved(normal.geodesic, *p, *q, t), solved(normal.geodesic, *q, *p, 1 - t))


@pytest.mark.parametrize("d", [2, 24])
def test_transport_between_distant_means_comes_back(d):
    rng = np.random.default_rng(d)
    p, (mean, cov), v = (normals(rng, 1, d) for _ in range(3))
    q = 200 * mean, cov
    there = solved(normal.transport, *p, *q, *v)
    assert_close(solved(normal.transport, *q, *p, *there), v)
