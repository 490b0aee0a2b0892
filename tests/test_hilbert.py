"""What is particular to each Hilbert geometry, and how they agree with each other."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import sympy as sp
from hilbert_spaces import (
    A,
    B,
    by_bisection,
    covariances,
    drawn,
    mp,
    of_entries,
    of_matrices,
    of_normals,
    x,
    y,
)
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg
from symgeo.hilbert import (
    Domain,
    Ellipsoid,
    Elliptope,
    Gaussians,
    Orthant,
    Polytope,
    SiegelDisk,
    Simplex,
    SPDCone,
)

simplex, orthant, cone = Simplex(), Orthant(), SPDCone()
disk = Ellipsoid([0, 0], np.eye(2))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def corner(n):
    """The simplex without its last coordinate."""
    return Polytope(np.vstack([-np.eye(n - 1), np.ones(n - 1)]), [0] * (n - 1) + [1])


@pytest.mark.parametrize(
    "make",
    [
        lambda: corner(3),
        lambda: Domain([x, y], [x > 0, y > 0, x + y < 1]),
        lambda: Domain([x, y], [sp.Min(x, y) > 0, sp.exp(x + y) < sp.E]),
    ],
)
def test_the_simplex_agrees_with_the_same_polytope_and_domain(make, rng):
    space, (p, q) = make(), rng.dirichlet(np.ones(3), (2, 40))
    assert_allclose(space.distance(p[:, :2], q[:, :2]), simplex.distance(p, q), rtol=1e-10)
    assert_allclose(space.geodesic(p[:, :2], q[:, :2], 0.3), simplex.geodesic(p, q, 0.3)[:, :2])
    assert_allclose(space.norm(p[:, :2], (q - p)[:, :2]), simplex.norm(p, q - p), rtol=1e-10)
    assert_allclose(space.enclosing_ball(p[:, :2])[1], simplex.enclosing_ball(p)[1], rtol=1e-8)
    outline, hexagon = space.ball_boundary(p[0, :2], 1.5), simplex.ball_boundary(p[0], 1.5)
    assert_allclose(space.distance(p[0, :2], outline), 1.5, rtol=1e-10)
    assert_array_equal(outline[0], outline[-1])
    assert abs(outline - hexagon[:, None, :2]).max(axis=2).min(axis=1).max() < 1e-9


def test_the_disk_gives_twice_the_klein_distance(rng):
    p, q = rng.uniform(-0.7, 0.7, (2, 50, 2))
    pp, pq, qq = (1 - (a * b).sum(axis=1) for a, b in ((p, p), (p, q), (q, q)))
    want = 2 * np.arccosh(pq / np.sqrt(pp * qq))
    assert_allclose(disk.distance(p, q), want, rtol=1e-10)
    assert_allclose(Domain([x, y], [x**2 + y**2 <= 1]).distance(p, q), want, rtol=1e-10)
    numbers = [(z @ [1, 1j])[:, None, None] for z in (p, q)]
    assert_allclose(SiegelDisk().distance(*numbers), want, rtol=1e-10)
    radius = disk.enclosing_ball(p)[1]
    assert_allclose(SiegelDisk().enclosing_ball(numbers[0])[1], radius, rtol=1e-9)


def test_a_projective_map_of_a_polytope_is_an_isometry():
    polytope, p, q = drawn("polytope", 2, 50)
    projection = np.array([[2, 0.3, 1], [-0.5, 1, 0], [0.2, 0.25, 1]])
    faces = np.column_stack([A, -B]) @ np.linalg.inv(projection)
    images = [np.column_stack([z, np.ones(50)]) @ projection.T for z in (p, q)]
    got = Polytope(faces[:, :2], -faces[:, 2]).distance(*(z[:, :2] / z[:, 2:] for z in images))
    assert_allclose(got, polytope.distance(p, q), rtol=1e-9)


def test_maps_that_keep_a_cone_are_isometries(rng):
    (_, p, q), g = drawn("cone", 2, 50), rng.normal(size=(3, 3))
    assert_allclose(cone.distance(7 * g @ p @ g.T, g @ q @ g.T), cone.distance(p, q), rtol=1e-9)
    (_, p, q), scales = drawn("orthant", 2, 50), rng.lognormal(size=4)
    assert_allclose(orthant.distance(7 * scales * p, scales * q), orthant.distance(p, q))


def test_positive_matrices_contract_at_birkhoffs_rate(rng):
    (_, p, q), positive = drawn("orthant", 2, 500), rng.uniform(0.1, 1, (4, 4))
    rate = np.tanh(orthant.pairwise(positive).max() / 4)
    ratios = orthant.distance(p @ positive, q @ positive) / orthant.distance(p, q)
    assert rate / 2 < ratios.max() <= rate < 1


def test_proportional_points():
    p = np.array([[5.0, 2, 1], [2, 7, 3], [1, 3, 9]])
    assert cone.distance(p, 3 * p) == cone.distance(3 * p, p) == cone.norm(p, -3 * p) == 0
    assert orthant.distance(p[0], 3 * p[0]) == orthant.norm(p[0], -3 * p[0]) == 0
    assert_allclose(cone.geodesic(p, 9 * p, 0.5), 3 * p)
    assert_allclose(orthant.geodesic(p[0], 9 * p[0], 0.5), 3 * p[0])
    for q in (0.3 * p, 1e200 * (p + 1e-11)):
        assert_allclose(cone.distance(p, q), float(of_matrices(p, q)), rtol=1e-10)
        assert_allclose(orthant.distance(p[1], q[1]), float(of_entries(p[1], q[1])), rtol=1e-10)


def test_ratios_beyond_the_range_of_doubles():
    p, want = np.array([1e-200, 1, 1e200]), 800 * np.log(10)
    assert_allclose(orthant.distance(p, p[::-1]), want, rtol=1e-13)
    assert_allclose(orthant.pairwise([p], [p[::-1]]), want, rtol=1e-13)
    assert_allclose(cone.distance(np.diag(p), np.diag(p[::-1])), want, rtol=1e-13)
    assert_allclose(Polytope([[-1]], [0]).distance(p[:1], p[2:]), want / 2, rtol=1e-13)
    assert_allclose(disk.distance([0, 0], [3e-200, 4e-200]), 1e-199, rtol=1e-13)


def test_empty_bins():
    P = [[0.2, 0, 0.8], [0.5, 0, 0.5], [0.2, 0.2, 0.6], [0, 1, 0]]
    want = np.where(np.eye(4), 0, np.inf)
    want[0, 1] = want[1, 0] = np.log(4)
    assert_allclose(simplex.distance(np.array(P)[:, None], P), want)
    assert_allclose(simplex.pairwise(P), want)
    assert_allclose(simplex.geodesic(P[0], P[1], 0.5), [1 / 3, 0, 2 / 3])
    assert_allclose(simplex.enclosing_ball(P[:2])[0], [1 / 3, 0, 2 / 3])
    assert_allclose(simplex.norm(P[1], [[1, 0, -1], [-1, 1, 0]]), [4, np.inf])
    with pytest.raises(sg.DomainError, match="empty bins differ"):
        simplex.geodesic(P[0], P[2], 0.5)
    with pytest.raises(sg.DomainError, match="different empty bins"):
        simplex.enclosing_ball(P)
    with pytest.raises(sg.DomainError, match="must be > 0"):
        orthant.distance(P[0], P[1])


def test_small_entries_stay_accurate_far_along_a_geodesic():
    p, q = [0.2, 0.3, 0.5], [0.5, 0.3, 0.2]
    far = simplex.geodesic(p, q, [20, -50])
    assert_allclose(simplex.distance(p, far) / simplex.distance(p, q), [20, 50], rtol=1e-10)


def test_the_isometry_of_the_simplex():
    _, p, q = drawn("simplex", 2, 50)
    a, b = simplex.to_normed(p), simplex.to_normed(q)
    assert_allclose(np.ptp(a - b, axis=1), simplex.distance(p, q), rtol=1e-12)
    assert_allclose(a.sum(axis=1), 0, atol=1e-13)
    assert_allclose(simplex.from_normed(a + 3), p, rtol=1e-12)
    with pytest.raises(sg.DomainError, match="empty bin"):
        simplex.to_normed([1, 0])


@pytest.mark.parametrize(("n", "count"), [(1, 3), (2, 17), (64, 531), (300, 203)])
def test_pairwise_mends_what_cancels(n, count, rng):
    P = rng.dirichlet(np.ones(n), count)
    P[-2:] = P[:2] * (1 + rng.normal(size=(2, n)) * [[1e-7], [1e-13]])
    want = simplex.distance(P[:, None], P)
    assert_allclose(simplex.pairwise(P), want, rtol=1e-10)
    assert_allclose(simplex.pairwise(P[1:], P), want[1:], rtol=1e-10)


@pytest.mark.parametrize("d", [1, 2, 9, 30, 120])
def test_matrices_of_each_size_against_lapack(d, rng):
    p, q = covariances(rng, 2, d)
    values = scipy.linalg.eigh(q, p, eigvals_only=True)
    want = np.log(values[-1] / values[0])
    skewed = q + 1e-9 * (np.tri(d) - np.tri(d).T)
    assert_allclose(cone.distance(p, [q, 1e-100 * q, skewed]), want, rtol=1e-10)
    assert_allclose(cone.distance(p, q), want, rtol=1e-10)
    assert_allclose(cone.distance(p, cone.geodesic(p, q, 0.25)), want / 4, rtol=1e-10)
    assert_allclose(cone.norm(p, q), values[-1] - values[0], rtol=1e-10)
    p, q = np.round(64 * p), np.round(64 * q)  # So that the next sum is exact
    low, high = scipy.linalg.eigh(q, p, eigvals_only=True)[[0, -1]] * 2.0**-30
    assert_allclose(cone.distance(p, 3 * (p + 2.0**-30 * q)), np.log1p(high) - np.log1p(low), 1e-10)
    for bad in (-q, q - 1.01 * np.linalg.eigvalsh(q)[0] * np.eye(d), q + np.inf):
        assert np.isnan(cone.distance([p, bad], [bad, p], errors="nan")).all()


@pytest.mark.parametrize("apart", [1e-12, 1, 1e8])
@pytest.mark.parametrize("d", [3, 22])
def test_normals_with_distant_means(d, apart, rng):
    (a, b), mean = covariances(rng, 2, d), 1e3 * rng.normal(size=d)
    p, q = (mean, a), (mean + apart * rng.normal(size=d), a if apart < 1 else b)
    assert_allclose(Gaussians().distance(p, q), float(of_normals(p, q)), rtol=1e-10)


def test_the_geodesic_of_normals_is_that_of_their_embeddings():
    normals, p, q = drawn("normals", 2, 10)
    want = cone.geodesic(sg.gaussian.calvo_oller(p), sg.gaussian.calvo_oller(q), 0.4)
    assert_allclose(sg.gaussian.calvo_oller(normals.geodesic(p, q, 0.4)), want / want[:, -1:, -1:])


def test_unbounded_sets():
    half_plane = Polytope([[-1, 0]], [0])
    assert_allclose(half_plane.distance([1, 0], [[np.e, 5], [1, 5]]), [1, 0])
    assert_allclose(half_plane.enclosing_ball([[1, 0], [4, 3], [2, 9]])[1], np.log(2))
    # exp(x) overflows along this line, which stays inside.
    above = Domain([x, y], [y > sp.log(1 + sp.exp(x))])
    oracle = by_bisection(lambda a, b: b > (mp.log1p(mp.exp(a)) if abs(a) < 1e3 else max(a, 0)))
    assert_allclose(above.distance([0, 1], [1, 3]), float(oracle([0, 1], [1, 3])), rtol=1e-10)


def test_a_line_through_the_apex_of_a_cone():
    z = sp.Symbol("z", positive=True)
    lorentz = Domain([x, y, z], [z**2 > x**2 + y**2])
    assert_allclose(lorentz.distance([0.125, 0.25, 1], [0.375, 0.75, 3]), np.log(3), rtol=1e-10)


def test_one_variable_and_a_matrix_inequality():
    interval = Domain(x, [x > 0, sp.exp(x) < sp.E])
    assert_allclose(interval.distance(0.5, [0.8, 0.5]), [np.log(4), 0])
    assert_allclose(interval.enclosing_ball([0.2, 0.8, 0.4]), [0.5, np.log(4)])
    z, (elliptope, p, q) = sp.Symbol("z"), drawn("elliptope", 2, 20)
    pillow = Domain([x, y, z], sp.Q.positive_definite(sp.Matrix([[1, x, y], [x, 1, z], [y, z, 1]])))
    a, b = (m[:, [0, 0, 1], [1, 2, 2]] for m in (p, q))
    assert_allclose(pillow.distance(a, b), elliptope.distance(p, q), rtol=1e-10)
    assert_allclose(pillow.enclosing_ball(a)[1], elliptope.enclosing_ball(p)[1], rtol=1e-8)


def test_small_and_distant_sets_are_not_taken_for_empty():
    assert Domain([x, y], [(x - 1000) ** 4 + (y + 500) ** 4 < 1e-6]).contains([1000, -500])
    assert Polytope([[1], [-1]], [1 + 1e-12, -1]).contains([1 + 5e-13])
    assert Polytope([[1, 1], [-1, 0], [0, -1]], [1e-15, 0, 0]).contains([1e-16, 1e-16])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Domain([x, y], [x**2 + y**2 < -1]), "empty"),
        (lambda: Domain([x, y], [x + y > 1, x + y < 1]), "empty"),
        (lambda: Domain([x, y], [x * y > 1]), "not convex"),
        (lambda: Domain([x, y], [y > x**3, x > -0.01]), "not convex"),
        (lambda: Domain([x, y], [x**2 + y**2 < 1, (x - 0.3) ** 2 + y**2 > 1e-6]), "not convex"),
        (lambda: Domain([x], [x < y]), "stray symbol y"),
        (lambda: Domain([x, y], [sp.Eq(x, y)]), "not an inequality"),
        (lambda: Domain([x, x], [x > 0]), "distinct"),
        (lambda: Domain([x], []), "no boundary"),
        (lambda: Polytope([[1], [-1]], [1, -1]), "empty"),
        (lambda: Polytope([[1], [-1]], [1]), "2 rows"),
        (lambda: Polytope([[np.nan]], [1]), "finite"),
        (lambda: Ellipsoid([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: Ellipsoid([0], np.eye(2)), "1 × 1"),
    ],
)
def test_bad_declarations(make, cause):
    with pytest.raises(sg.DeclarationError, match=cause):
        make()


@pytest.mark.parametrize(
    ("make", "point", "cause"),
    [
        (Simplex, [0.5, 0.6], "sum to 1"),
        (Elliptope, 2 * np.eye(2), "diagonal must be 1"),
        (SiegelDisk, [[0, 0.1j], [0.2j, 0]], "symmetric"),
        (SiegelDisk, [[0.8 + 0.8j]], "operator norm"),
        (lambda: corner(3), [0.25, 0.75], r"\(A x\)\[2\] must be < 1.0"),
        (lambda: corner(3), [0.1, 0.1, 0.1], "shape"),
        (lambda: Ellipsoid([0, 0], 25 * np.eye(2)), [3, 4], "must be < 1, got 1.0"),
    ],
)
def test_points_outside(make, point, cause):
    with pytest.raises(sg.DomainError, match=cause):
        make().distance(point, point)


def test_enclosing_balls_against_a_linear_programme(rng):
    P, n = rng.dirichlet(np.full(7, 3), 200), 7
    logs, (i, j) = np.log(P), np.nonzero(1 - np.eye(n))
    system = np.column_stack([np.eye(n)[i] - np.eye(n)[j], -np.ones(len(i))])
    limits = (logs[:, i] - logs[:, j]).min(axis=0)
    want = scipy.optimize.linprog(np.eye(n + 1)[n], system, limits, bounds=(None, None)).fun
    assert want > 1.001 * simplex.pairwise(P).max() / 2  # More than two points decide it.
    assert_allclose(simplex.enclosing_ball(P)[1], want, rtol=1e-12)
    assert_allclose(orthant.enclosing_ball(P * rng.lognormal(size=(200, 1)))[1], want, rtol=1e-12)
    assert_allclose(corner(n).enclosing_ball(P[:, :-1])[1], want, rtol=1e-9)
    assert_allclose(cone.enclosing_ball(P[:, None] * np.eye(n))[1], want, rtol=1e-9)


@pytest.mark.parametrize("name", ["polytope", "ellipsoid", "elliptope", "normals", "quadratic"])
@pytest.mark.parametrize("radius", [1e-6, 14])
def test_the_ball_of_points_on_a_sphere_is_no_larger(name, radius):
    (space, P), (_, center) = drawn(name, 1, 60), drawn(name, 1, 1, seed=1)
    sphere = space.geodesic(center, P, radius / space.distance(center, P))
    assert space.pairwise(sphere).max() / 2 <= space.enclosing_ball(sphere)[1] * (1 + 1e-9)
    assert space.enclosing_ball(sphere)[1] <= radius * (1 + 1e-8) + 1e-12


def test_only_a_domain_needs_sympy():
    script = (
        "import sys, symgeo as sg; sg.hilbert.Simplex().distance([.5, .5], [.2, .8]); "
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_outline_of_a_thin_ball_is_evenly_spread():
    needle = Ellipsoid([0, 0], [[1, 0], [0, 1e-8]])
    outline = needle.ball_boundary([0.2, 0], 1)
    assert_allclose(needle.distance([0.2, 0], outline), 1, rtol=1e-10)
    assert needle.distance(outline[1:], outline[:-1]).max() < 0.05


def test_an_ill_conditioning_that_no_pivot_shows(rng):
    """The null direction barely touches the last coordinate, so the last pivot is not small."""
    null = np.array([1, -1, 0.01]) / np.sqrt(2.0001)
    p = np.eye(3) - (1 - 1e-8) * np.outer(null, null)
    for step in 1e-11 * covariances(rng, 5):
        assert_allclose(cone.distance(p, p + step), float(of_matrices(p, p + step)), rtol=1e-10)


def test_a_matrix_that_is_definite_only_in_doubles_is_outside(rng):
    for root in rng.normal(size=(20, 3, 2)):
        p = root @ root.T
        if mp.det(mp.matrix(p.tolist())) <= 0:
            with pytest.raises(sg.DomainError):
                cone.distance(p, np.eye(3))
