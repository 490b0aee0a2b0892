"""Newton's method for the parameters that have given coordinates, against mpmath and SciPy."""

import functools

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import symgeo as sg
from symgeo.runtime import space
from symgeo.solvers.legendre import solve_coordinates


@functools.cache
def inverse(name, **constants):
    f = sg.load(name, **constants).formulas
    signature = f.signature("from_expectation", f.space, eta=f.coordinates("expectation"))
    return solve_coordinates(f, "expectation", signature, lambda eta: eta)


def gamma_shape(gap, guess):
    """The k with log k − ψ(k) = gap."""
    return mp.exp(mp.findroot(lambda u: mp.log((u - mp.psi(0, mp.exp(u))) / gap), mp.log(guess)))


@pytest.mark.parametrize("shape", [1e-6, 0.3, 40.0, 1e5, 1e9, 1e13])
@pytest.mark.parametrize("rate", [1e-30, 2.0, 1e8])
def test_gamma_is_exact_at_the_given_floats(shape, rate):
    with mp.workdps(60):
        eta = [float(mp.psi(0, shape) - mp.log(rate)), shape / rate]
        k = gamma_shape(mp.log(eta[1]) - eta[0], shape)
    assert_allclose(inverse("gamma")(eta), [float(k), float(k / eta[1])], rtol=1e-10)


@pytest.mark.parametrize("n", [2, 5, 300])
def test_dirichlet_round_trip(n):
    alpha = 10 ** np.random.default_rng(0).uniform(-2, 2, (100, n))
    eta = special.psi(alpha) - special.psi(alpha.sum(axis=1, keepdims=True))
    assert_allclose(inverse("dirichlet")(eta), alpha, rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
def test_wishart_round_trip(unit):
    df, scale = np.array([2.01, 7.0, 900.0]), unit * (np.eye(3) + 0.5)
    log_det = special.psi((df[:, None] - np.arange(3)) / 2).sum(1) + np.linalg.slogdet(2 * scale)[1]
    got_df, got_scale = inverse("wishart")((log_det, df[:, None, None] * scale))
    assert_allclose(got_df, df, rtol=1e-9)
    assert_allclose(got_scale, [scale] * 3, rtol=1e-9)


def test_von_mises_wraps_its_location():
    location, k = np.array([0, 3.1, -3.1, 1]), np.array([2, 1e-5, 1e4, 0.3])
    eta = (special.i1e(k) / special.i0e(k) * [np.cos(location), np.sin(location)]).T
    assert_allclose(inverse("von_mises")(eta), np.stack([location, k], 1), rtol=1e-9, atol=1e-15)


def test_truncated_normal_does_not_jam_at_infinite_width():
    mean, std = np.array([0, 1.9, 3, -6, 0.5, -2.3]), np.array([1, 0.1, 0.5, 1.5, 6, 0.06])
    first, variance = stats.truncnorm.stats((-2 - mean) / std, (2 - mean) / std, mean, std)
    got = inverse("truncated_normal", lower=-2, upper=2)(np.stack([first, variance + first**2], 1))
    assert_allclose(got, np.stack([mean, std], 1), rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "eta"),
    [("gamma", [1, 1]), ("gamma", [0, 1]), ("gamma", [0, -1]), ("dirichlet", [-0.1, -0.1]),
     ("von_mises", [1, 0]), ("von_mises", [0.8, 0.8]), ("von_mises_fisher", [1, 0, 0])],
)  # fmt: skip
def test_coordinates_of_no_point_are_a_domain_error(name, eta):
    with pytest.raises(sg.DomainError, match="no parameters"):
        inverse(name)(eta)


def test_a_target_built_from_concentrated_points():
    f = sg.load("gamma").formulas
    signature = f.signature("mix", f.space, p=f.space, q=f.space, t=space.number("t"))

    def target(p, q, t):
        ends = zip(f.blocks("expectation", p), f.blocks("expectation", q), strict=True)
        return [(1 - t[0]) * a + t[0] * b for a, b in ends]

    mix = solve_coordinates(f, "expectation", signature, target, start=lambda p, q, t: p)
    with mp.workdps(60):
        log_mean = (mp.psi(0, 1e15) - mp.log(1e15) + mp.psi(0, 4e15) - mp.log(4e15)) / 2
        k = float(gamma_shape(-log_mean, 1e15))
    assert_allclose(mix([1e15, 1e15], [4e15, 4e15], 0.5), [k, k], rtol=1e-10)


def test_a_mean_outside_the_disk_needs_no_mpmath(monkeypatch):
    monkeypatch.setattr("symgeo.runtime.last_resort.resolve", None)
    with pytest.raises(sg.DomainError, match="no parameters represent"):
        sg.load("von_mises").from_expectation([[0.2, 1.5], [0.05, -3.0], [4.0, 5.0]])
