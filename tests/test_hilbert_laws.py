"""What holds in every Hilbert geometry."""

import pickle

import numpy as np
import pytest
from hilbert_spaces import CASES, drawn, each, pick
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg

pytestmark = pytest.mark.parametrize("name", CASES)


def assert_matches_oracle(name, p, q, count):
    want = [float(CASES[name].oracle(pick(p, i), pick(q, i))) for i in range(count)]
    assert_allclose(CASES[name].space.distance(p, q), want, rtol=1e-10)


@pytest.mark.parametrize("step", [1, 1e-4, 1e-9, 1e-14])
def test_distance_at_any_separation(name, step):
    _, p, q = drawn(name, 2, 5)
    assert_matches_oracle(name, p, each(lambda a, b: a + step * (b - a), p, q), 5)


def test_distance_near_the_boundary(name):
    space, p, q, r = drawn(name, 3, 4)
    edge = space.geodesic(p, q, 24 / space.distance(p, q))
    assert_matches_oracle(name, edge, r, 4)
    assert_matches_oracle(name, r, edge, 4)
    assert_matches_oracle(name, edge, space.geodesic(edge, r, 1e-3), 4)


def test_metric_axioms(name):
    space, p, q, r = drawn(name, 3, 200)
    assert_array_equal(space.distance(p, p), 0)
    assert_allclose(space.distance(p, q), space.distance(q, p), rtol=1e-10)
    assert (space.distance(p, r) <= space.distance(p, q) + space.distance(q, r) + 1e-12).all()


def test_geodesics_have_constant_speed_and_add_up(name):
    space, p, q = drawn(name, 2, 30)
    t, length = np.array([-0.3, 0.1, 0.5, 0.9, 1.2])[:, None], space.distance(p, q)
    between = space.geodesic(p, q, t)
    assert_allclose(space.distance(p, between), abs(t) * length, rtol=1e-9)
    assert_allclose(space.distance(between, q), abs(1 - t) * length, rtol=1e-9)
    for time, end in ((0, p), (1, q)):
        each(lambda a, b: assert_allclose(a, b, rtol=1e-14), space.geodesic(p, q, time), end)
    each(lambda a, b: assert_allclose(a, b, rtol=1e-14), space.geodesic(p, p, 0.3), p)


def test_norm_is_the_limit_of_the_distance(name):
    space, p, q = drawn(name, 2, 20)
    near = each(lambda a, b: a + 1e-9 * (b - a), p, q)
    step = each(np.subtract, near, p)
    assert_allclose(space.norm(p, step), space.distance(p, near), rtol=1e-6)
    assert_array_equal(space.norm(p, each(np.zeros_like, p)), 0)


def test_ball_boundary_lies_at_the_radius(name):
    space, p, q = drawn(name, 2, 20)
    v, radius = each(np.subtract, q, p), np.array([1e-3, 1, 6])[:, None]
    assert_allclose(space.distance(p, space.ball_boundary(p, radius, v)) / radius, 1, rtol=1e-9)
    if name != "normals":  # Their lines are straight in the embedding.
        reached = space.ball_boundary(p, space.distance(p, q), v)
        assert space.distance(reached, q).max() < 1e-9
    with pytest.raises(sg.DomainError, match="norm 0"):
        space.ball_boundary(p, 1, each(np.zeros_like, p))


def test_pairwise_and_nearest(name):
    space, P = drawn(name, 1, 37)
    Q = pick(P, slice(5, 26))
    want = space.distance(pick(P, (slice(None), None)), Q)
    assert_allclose(space.pairwise(P, Q), want, rtol=1e-10)
    assert_allclose(space.pairwise(P)[:, 5:26], want, rtol=1e-10)
    values, indices = space.nearest(P, Q, 3)
    assert_allclose(values, np.sort(want)[:, :3], rtol=1e-10)
    assert_array_equal(indices[:, 0], want.argmin(axis=1))


def test_enclosing_ball_cannot_be_bettered_nearby(name):
    space, P, others = drawn(name, 2, 60)
    center, radius = space.enclosing_ball(P)
    assert radius == space.distance(center, P).max() >= space.pairwise(P).max() / 2 - 1e-12
    for t in (1e-6, 1e-3, 0.1):
        assert (
            space.pairwise(space.geodesic(center, others, t), P).max(axis=1).min() > radius - 1e-8
        )
    assert space.enclosing_ball(pick(P, [3, 3]))[1] < 1e-15
    half = space.distance(pick(P, 0), pick(P, 1)) / 2
    assert_allclose(space.enclosing_ball(pick(P, [0, 1]))[1], half, rtol=1e-12)


def test_bad_points(name):
    space, p, q = drawn(name, 2, 3)

    def spoiled(factor):
        return each(lambda a: np.concatenate([a[:1], a[1:2] * factor, a[2:]]), q)

    with pytest.raises(sg.DomainError, match=r"q\[1\] is outside .* must"):
        space.distance(p, spoiled(-1e3))
    with pytest.raises(sg.DomainError, match=r"P\[1\] is outside"):
        space.pairwise(spoiled(-1e3))
    with pytest.raises(sg.DomainError, match="NaN"):
        space.enclosing_ball(spoiled(np.nan))
    assert space.contains(spoiled(-1e3)).tolist() == [True, False, True]
    want = space.distance(p, q) * [1, np.nan, 1]
    assert_array_equal(space.distance(p, spoiled(-1e3), errors="nan"), want)
    assert_array_equal(space.distance(p, spoiled(np.nan)), want)
    middle = space.geodesic(p, spoiled(-1e3), 0.5, errors="nan")
    assert space.contains(middle).tolist() == [True, False, True]


def test_pickle_and_repr(name):
    space, p, q = drawn(name, 2, 3)
    copy = pickle.loads(pickle.dumps(space))
    assert repr(copy) == repr(space) and repr(space).startswith(f"{space.name}(")
    assert_array_equal(copy.distance(p, q), space.distance(p, q))
