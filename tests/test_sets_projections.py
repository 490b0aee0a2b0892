"""Information projections and duo divergences."""

import pickle

import numpy as np
import pytest
from points import draw, each, shipped
from scipy import integrate, stats

import symgeo as sg


@pytest.mark.parametrize("coordinates", ["expectation", "natural"])
@pytest.mark.parametrize("name", ["gamma", "categorical", "mvn"])
def test_pythagoras(name, coordinates):
    m = shipped(name)
    p, r = draw(m, 5, 0), each(lambda x: x[0], draw(m, 1, 1))
    A = m.to_expectation(draw(m, 1, 2))
    x = getattr(m, f"to_{coordinates}")(r)
    b = np.sum(each(lambda a, y: (a * y).sum(), A, x))
    c = m.project(p, A, [b], coordinates)
    kl = m.kl if coordinates == "expectation" else lambda a, b: m.kl(b, a)
    np.testing.assert_allclose(kl(r, p), kl(r, c) + kl(c, p), rtol=1e-9)
    assert (kl(c, p) > 0).all() and (kl(r, c) > 0).all()


def test_tables():
    """Given margins, with a constraint that repeats the others; and independence, from counts."""
    m, rows, columns = shipped("categorical"), [1, 1, 0, 0], [1, 0, 1, 0]
    fitted = m.project(np.full(4, 0.25), [rows, columns, [0, 0, 1, 1]], [0.3, 0.6, 0.7])
    np.testing.assert_allclose(fitted, np.outer([0.3, 0.7], [0.6, 0.4]).ravel(), rtol=1e-10)
    independent = m.project([0.5, 0, 0.2, 0.3], [[1, -1, -1, 1]], [0], "natural")
    np.testing.assert_allclose(independent, np.outer([0.5, 0.5], [0.7, 0.3]).ravel(), rtol=1e-10)
    np.testing.assert_allclose(m.project([0.5, 0, 0.2, 0.3], [rows], [0.9]), [0.9, 0, 0.04, 0.06])


def test_constraints_that_nothing_meets():
    m, p = shipped("categorical"), [0.2, 0.3, 0.5]
    for A, b in [([[1, 0, 0]], [1.5]), ([[1, 0, 0], [1, 0, 0]], [0.1, 0.4]), ([[1, 1, 1]], [2])]:
        with pytest.raises(sg.ConvergenceError, match="no point inside the domain"):
            m.project(p, A, b)
    got = m.project(p, [[1, 0, 0]], [[1.5], [0.6]], errors="nan")
    np.testing.assert_allclose(got, [[np.nan] * 3, [0.6, 0.15, 0.25]])


def test_a_truncated_normal_in_a_normal():
    pair = pickle.loads(pickle.dumps(sg.nested(shipped("truncated_normal"), shipped("normal"))))
    p, q = stats.truncnorm(-1.5 / 0.8, 1.5 / 0.8, 0.5, 0.8), stats.norm(1, 2)
    kl = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), -1, 2)[0]
    affinity = integrate.quad(lambda x: p.pdf(x) ** 0.3 * q.pdf(x) ** 0.7, -1, 2)[0]
    assert pair.kl([0.5, 0.8], [1, 2]) == pytest.approx(kl, rel=1e-10)
    assert pair.bhattacharyya([0.5, 0.8], [1, 2], 0.3) == pytest.approx(-np.log(affinity), 1e-10)


def test_a_half_line_in_the_line():
    pair = sg.nested(sg.load("truncated_normal", lower=0, upper=np.inf), shipped("normal"))
    assert pair.kl([0, 2], [0, 2]) == pytest.approx(np.log(2), rel=1e-12)


def test_each_family_keeps_its_own_constants():
    inner, outer = sg.load("pareto", minimum=3.0), sg.load("pareto", minimum=1.0)
    assert sg.nested(inner, outer).kl(2.0, 2.0) == pytest.approx(2 * np.log(3), rel=1e-12)
    with pytest.raises(sg.DeclarationError, match="does not lie within"):
        sg.nested(outer, inner)


@pytest.mark.parametrize(
    ("inner", "outer", "cause"),
    [
        ("half_normal", "normal", "statistics"),
        ("geometric", "exponential", "discrete"),
        ("poisson", "geometric", "carriers differ"),
    ],
)
def test_families_that_are_not_nested(inner, outer, cause):
    with pytest.raises(sg.DeclarationError, match=cause):
        sg.nested(shipped(inner), shipped(outer))


def test_carriers_that_agree_on_the_inner_support():
    """On {0, 1}, the Poisson carrier −log x! is 0, as Bernoulli's is."""
    wanted = stats.entropy([0.7, 0.3], stats.poisson.pmf([0, 1], 2)) - np.log(
        stats.poisson.cdf(1, 2)
    )
    assert sg.nested(shipped("bernoulli"), shipped("poisson")).kl(0.3, 2.0) == pytest.approx(wanted)


def test_duo_of_two_generators():
    upper, lower = shipped("squared_euclidean"), shipped("generalized_kl")
    p, q = np.array([0.5, 2.0]), np.array([1.5, 0.25])

    def entropy(x):
        return (x * np.log(x) - x).sum()

    pair = sg.duo(upper, lower)
    assert pair.bregman(p, q) == pytest.approx(p @ p / 2 - entropy(q) - (p - q) @ np.log(q))
    wanted = 0.3 * p @ p / 2 + 0.7 * entropy(q) - entropy(0.3 * p + 0.7 * q)
    assert pair.jensen(p, q, 0.3) == pytest.approx(wanted)
    with pytest.raises(sg.DomainError, match="must be at least"):
        sg.duo(lower, upper).bregman(p, q)


def test_unnormalised_densities():
    def p(x):
        return x**1.5 * np.exp(-2 * x)

    def q(x):
        return x**3 * np.exp(-0.7 * x)

    m, pair = shipped("gamma"), ([2.5, 2], [4, 0.7])
    kl = integrate.quad(lambda x: p(x) * np.log(p(x) / q(x)) - p(x) + q(x), 0, 120)[0]
    gap = integrate.quad(lambda x: 0.3 * p(x) + 0.7 * q(x) - p(x) ** 0.3 * q(x) ** 0.7, 0, 120)[0]
    assert m.extended_kl(*pair) == pytest.approx(kl, rel=1e-9)
    assert m.partition_jensen(*pair, 0.3) == pytest.approx(gap, rel=1e-9)
