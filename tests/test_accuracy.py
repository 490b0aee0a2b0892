"""The 1e-10 promise, against mpmath on the user's own SymPy declaration."""

import math
import random

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
import textbook
from oracle import Oracle, errors, wide_pairs
from points import is_scalar, manifold

import symgeo as sg
from symgeo.graph import exact, ops
from symgeo.runtime import last_resort

SHIPPED = [n for n in sg.names() if is_scalar(manifold(n)) and manifold(n).formulas.has("natural")]


@pytest.mark.parametrize("name", [*SHIPPED, *textbook.SCALAR])
def test_the_whole_domain(name):
    m = manifold(name)
    family = sg.spec(name) if name in SHIPPED else textbook.family(name)
    assert max(errors(m, Oracle(family, **m.constants), *wide_pairs(m, family, 8, seed=0))) < 1e-10


CONVEX = [
    lambda z: sp.exp(z),
    lambda z: sp.log(1 + sp.exp(z)),
    lambda z: sp.cosh(z),
    lambda z: sp.log(sp.cosh(z)),
    lambda z: sp.sqrt(1 + z**2),
    lambda z: z**4 + z**2,
    lambda z: z * sp.atan(z) - sp.log(1 + z**2) / 2,
    lambda z: -sp.log(sp.erfc(z)),
]
CONVEX_FOR_POSITIVE = [
    lambda z: -sp.log(z),
    lambda z: z * sp.log(z),
    lambda z: sp.log(sp.gamma(z)),
    lambda z: z**-0.7,
    lambda z: -sp.sqrt(z),
    lambda z: z**1.37,
    lambda z: sp.polygamma(1, z),
    lambda z: sp.log(sp.besselk(0, z)),
]


@pytest.mark.parametrize("seed", range(12))
def test_randomly_composed_potentials(seed):
    source = random.Random(seed)
    x, y = sp.Symbol("x", real=True), sp.Symbol("y", positive=True)

    def weight():
        return source.choice(
            [1, sp.Rational(source.randint(1, 9), 7), round(source.uniform(0.1, 3), 2)]
        )

    terms = [source.choice(CONVEX)(weight() * x), source.choice(CONVEX_FOR_POSITIVE)(weight() * y)]
    terms.append(source.choice(CONVEX)(weight() * x - weight() * y + weight()))
    family = sg.exponential_family(
        "random", parameters=[x, y], cumulant=sum(weight() * t for t in terms)
    )
    m = family.compile()
    assert max(errors(m, Oracle(family), *wide_pairs(m, family, 8, seed))) < 1e-10


def test_a_removable_singularity_gives_its_limit():
    m = manifold("continuous_bernoulli")
    assert m.metric([0.0, 1e-9, 1e-300]).ravel() == pytest.approx([1 / 12] * 3, rel=1e-12)
    assert m.to_expectation(0.0) == 0.5
    assert m.cumulant(0.0) == 0
    assert m.kl(0.0, 2.0) == pytest.approx(math.log(math.expm1(2) / 2) - 1, rel=1e-12)
    with mp.workdps(30):
        length = mp.quad(
            lambda t: mp.sqrt(1 / t**2 - 1 / (4 * mp.sinh(t / 2) ** 2)),
            [0, 1],
            method="gauss-legendre",
        )
    assert m.fisher_rao([-1.0, 0.0], 1.0) == pytest.approx(
        [2 * float(length), float(length)], rel=1e-8
    )


def test_logits_of_700():
    m = manifold("logit")
    assert m.metric([700.0, -700.0]).ravel() == pytest.approx(
        [math.exp(-700)] * 2, rel=1e-12, abs=0
    )
    assert m.kl(700.0, -700.0) == pytest.approx(700, rel=1e-12)
    assert m.kl(700.0, 699.0) == pytest.approx(math.exp(-700) * (math.e - 2), rel=1e-10, abs=0)
    assert m.christoffel(800.0)[0, 0, 0] == -0.5


@pytest.mark.parametrize("scale", [1e-300, 1e-170, 1e170, 1e300])
def test_overflow_and_underflow_on_the_way_to_an_ordinary_answer(scale):
    normal, p, q = manifold("normal"), np.array([1.0, 2.0]), np.array([0.5, 3.0])
    for name in ("kl", "jeffreys", "bhattacharyya", "fisher_rao"):
        method = getattr(normal, name)
        assert method(scale * p, scale * q) == pytest.approx(method(p, q), rel=1e-10)


def test_renyi_next_to_one():
    gamma, p, q = manifold("gamma"), [2.0, 1.0], [3.0, 0.5]
    orders = [1 - 2**-53, 1.0, 1 + 2**-52]
    assert gamma.renyi(p, q, orders) == pytest.approx([gamma.kl(p, q)] * 3, rel=1e-12)


def test_a_tiny_probability_against_an_empty_bin_is_infinitely_far():
    categorical = manifold("categorical")
    assert categorical.kl([1.0, 5e-324], [1.0, 0.0]) == np.inf
    assert categorical.kl([1.0, 0.0], [1.0, 1e-300]) == pytest.approx(1e-300, rel=1e-10, abs=0)


def test_a_huge_divergence_is_not_taken_for_infinite():
    value = manifold("generalized_kl").bregman([1e300, 0.0], [1e299, 1.0])
    assert value == pytest.approx(1e300 * (math.log(10) - 0.9), rel=1e-10)


def test_bessel_k_of_a_large_order_in_the_last_tier():
    nu, x = mp.mpf(300.37), 200
    (got,) = exact.evaluate([ops.log_bessel_k(300.37, x)], {}, {}, 192)
    peak = mp.asinh(nu / x)
    integral = mp.quad(
        lambda t: mp.exp(nu * t - x * mp.cosh(t) + x) / 2, mp.linspace(0, 2 * peak, 30)
    )
    assert float(got) == pytest.approx(float(mp.log(integral)), rel=1e-12)


def test_angles_that_are_whole_turns_apart():
    assert np.all(manifold("von_mises").kl([0, 1], [[2 * np.pi * k, 1] for k in (1, 2, 4)]) < 1e-29)


def test_a_piece_that_lies_far_from_the_origin():
    """Near the origin this generator is invariant under shifts, and its Hessian is diagonal."""
    a, b = sp.symbols("a b", real=True)
    far = sp.Piecewise(((a + b - 50) ** 3, a + b > 50), (0, True))
    family = sg.bregman_family("far", parameters=[a, b], generator=a**2 + b**2 + far)
    m, p, q = family.compile(), [40.0, 30.0], [35.0, 28.0]
    assert m.kl(p, q) == pytest.approx(Oracle(family).kl(p, q), rel=1e-10)
    assert m.metric(p) @ m.natural_gradient(p, [1, 2]) == pytest.approx([1, 2])


def test_a_kink_between_nearly_equal_points():
    spline = manifold("spline")
    value = Oracle(textbook.family("spline")).kl([-3e-5], [1e-5])
    assert spline.kl(-3e-5, 1e-5) == pytest.approx(value, rel=1e-10, abs=0)


@pytest.mark.parametrize("name", ["gamma", "beta", "dirichlet"])
def test_concentrated_and_nearly_equal_batches_stay_compiled(name, monkeypatch):
    monkeypatch.delattr(last_resort, "resolve")
    rng = np.random.default_rng(0)
    p = 1e6 * rng.uniform(0.5, 2, (2000, 2))
    q = p * rng.uniform(0.8, 1.25, (2000, 1)) * (1 + 1e-3 * rng.normal(size=p.shape))
    assert np.all(manifold(name).kl(p, q) > 0)
    for gap in (1e-3, 1e-7, 1e-13):
        assert np.all(manifold(name).kl(p / 1e6, p / 1e6 * (1 + gap)) > 0)


@pytest.mark.parametrize(("lower", "upper"), [(0, np.inf), (-np.inf, 1), (-np.inf, np.inf)])
def test_infinite_bounds_are_the_limit(lower, upper):
    limit = sg.load("truncated_normal", lower=lower, upper=upper)
    wide = sg.load("truncated_normal", lower=max(lower, -1e3), upper=min(upper, 1e3))
    p, q = [[0.3, 1.0], [-40.0, 1.0], [40.0, 0.5]], [1.0, 2.0]
    assert limit.kl(p, q) == pytest.approx(wide.kl(p, q), rel=1e-10)
    assert limit.renyi([0.0, 3.0], [0.0, 1.0], 2) == np.inf


def test_renyi_is_infinite_only_where_the_cumulant_is():
    with pytest.raises(sg.DomainError, match="no parameters represent"):
        manifold("truncated_normal").renyi([0.0, 3.0], [0.0, 1.0], 2)
