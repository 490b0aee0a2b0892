"""Families declared by a density, against SciPy's densities under independent quadrature."""

import functools
import itertools
import pickle

import mpmath
import numpy as np
import pytest
import sympy as sp
from scipy import integrate, special, stats
from sympy import stats as symbolic

import symgeo as sg

x, m = sp.symbols("x m", real=True)
y, a, b = sp.symbols("y a b", positive=True)
k = sp.Symbol("k", integer=True, nonnegative=True)
UNIT = sp.Interval(0, 1)
close = functools.partial(np.testing.assert_allclose, rtol=1e-8)


def bell(z):
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


def over(f, *cuts):
    edges = [-np.inf, *cuts, np.inf]
    pieces = itertools.pairwise(edges)
    return sum(integrate.quad(f, *ends, epsabs=0, epsrel=1e-11, limit=200)[0] for ends in pieces)


@functools.cache
def kumaraswamy():
    density = a * b * y ** (a - 1) * (1 - y**a) ** (b - 1)
    return sg.from_density("kumaraswamy", density, y, parameters=[a, b], support=UNIT)


def test_an_exponential_family_is_recognised():
    density = sp.sqrt(b / (2 * sp.pi * y**3)) * sp.exp(-b * (y - a) ** 2 / (2 * a**2 * y))
    family = sg.from_density("wald", density, y, parameters=[a, b])
    assert family.natural == (-b / (2 * a**2), -b / 2)
    assert family.statistic == (y, 1 / y)
    assert family.carrier == -3 * sp.log(y) / 2
    assert sp.simplify(family.cumulant + b / a - sp.log(2 * sp.pi / b) / 2) == 0


@pytest.mark.parametrize(
    ("variable", "natural", "options"),
    [
        (symbolic.Gamma("G", a, b), (a - 1, -1 / b), {"parameters": [a, b]}),
        (symbolic.Poisson("P", a), (sp.log(a),), {"parameters": [a]}),
        (
            symbolic.Binomial("B", 5, a),
            (sp.log(a / (1 - a)),),
            {"parameters": [a], "domain": [a < 1]},
        ),
    ],
)
def test_random_variables(variable, natural, options):
    found = sg.from_density("given", variable, **options).natural
    point = {a: sp.Rational(1, 3), b: 2}
    close([float(f.subs(point)) for f in found], [float(f.subs(point)) for f in natural])


@pytest.mark.parametrize(
    ("density", "variable", "options", "cause"),
    [
        (sp.exp(-a * y), y, {}, "does not integrate to 1"),
        (1 / a, y, {"support": sp.Interval(0, a)}, "moves with a parameter"),
        (sp.Piecewise((1 / a, y < a), (0, True)), y, {}, "moves with a parameter"),
        (a * sp.exp(-a * y) * b, y, {}, "stray symbol b"),
    ],
)
def test_bad_densities(density, variable, options, cause):
    with pytest.raises(sg.DeclarationError, match=cause):
        sg.from_density("bad", density, variable, parameters=[a], **options)


def test_closed_forms_are_found():
    curved = sg.from_density("curved", bell((x - a) / a) / a, x, parameters=[a])
    assert curved.metric() == sp.Matrix([[3 / a**2]])
    with pytest.raises(sg.Unsupported, match="not dually flat"):
        _ = curved.natural
    tail = sp.exp(-(x - m) / a)
    logistic = sg.from_density("mine", tail / (a * (1 + tail) ** 2), x, parameters=[m, a])
    assert sp.simplify(logistic.metric() * a**2 - sp.diag(3, 3 + sp.pi**2) / 9).is_zero_matrix
    cauchy = sg.spec("cauchy")
    logged = cauchy.reparameterize([cauchy.parameters[0], m], {cauchy.parameters[1]: sp.exp(m)})
    assert logged.metric() == sp.diag(sp.exp(-2 * m), 1) / 2
    student = sg.spec("student_t")
    (_, scale), (df,) = student.parameters, student.constants
    assert sp.simplify(student.metric() * scale**2 * (df + 3)) == sp.diag(df + 1, 2 * df)


@pytest.mark.parametrize(("df", "q"), [(0.4, [3.0, 0.2]), (5.0, [1e4, 1e-3]), (300.0, [2.0, 7.0])])
def test_student_divergences(df, q):
    family, p = sg.load("student_t", df=df), [0.5, 1.5]

    def density(z, location, scale):
        height = mpmath.gamma((df + 1) / 2) / mpmath.gamma(df / 2) / mpmath.sqrt(mpmath.pi * df)
        return height / scale * (1 + ((z - location) / scale) ** 2 / df) ** (-(df + 1) / 2)

    def term(t):
        z = p[0] + mpmath.sinh(t)
        return density(z, *p) * mpmath.log(density(z, *p) / density(z, *q)) * mpmath.cosh(t)

    cuts = sorted([-150, -30, -6, -2, 0, 2, 6, 30, 150, float(np.arcsinh(q[0] - p[0]))])
    close(family.kl(p, q), float(mpmath.quad(term, cuts)))
    assert family.kl(p, p) == 0
    step = np.array([2.0**-30, -(2.0**-31)])
    close(family.kl(p, p + step), step @ family.metric(p) @ step / 2)


def test_rows_do_not_depend_on_their_neighbours():
    family = sg.load("student_t", df=3)
    P, Q = np.exp(np.random.default_rng(0).normal(size=(2, 21, 2)) * 2)
    assert family.kl(P, Q).tolist() == [family.kl(p, q) for p, q in zip(P, Q, strict=True)]


def test_kinks_and_divergent_integrals():
    family, p, q = sg.load("laplace"), [0.0, 1.0], [2.0, 0.5]
    logs = [lambda z, r=r: -abs(z - r[0]) / r[1] - np.log(2 * r[1]) for r in (p, q)]
    affinity = over(lambda z: np.exp(1.5 * logs[1](z) - 0.5 * logs[0](z)), 0, 2)
    close(family.renyi(q, p, 1.5), 2 * np.log(affinity))
    assert family.renyi(p, q, 3.0) == np.inf

    def gap(z):
        u, v = (np.exp(f(z)) for f in logs)
        return (
            (special.rel_entr(u, (u + v) / 2) + special.rel_entr(v, (u + v) / 2))
            / 2
            * (abs(z) < 99)
        )

    close(family.jensen_shannon(p, q), over(gap, -99, 0, 2, 99))


def test_a_metric_by_quadrature_with_singular_ends():
    family, (s, t) = kumaraswamy().compile(), (0.3, 0.04)
    # With u = x^a, which is Beta(1, b), the moments of the scores are polygamma values.
    psi, tri = special.digamma, functools.partial(special.polygamma, 1)
    first = 1 + t / (t - 2) * ((psi(t) - psi(2)) ** 2 - tri(t) + tri(2))
    cross = -(psi(t + 1) - psi(2)) / (s * (t - 1))
    close(family.metric([s, t]), [[first / s**2, cross], [cross, 1 / t**2]])
    assert kumaraswamy().metric().has(sp.Integral)
    with pytest.raises(sg.NoClosedForm):
        kumaraswamy().christoffel()


def test_connections_by_quadrature():
    family, p, h = kumaraswamy().compile(), np.array([2.0, 3.5]), 1e-4
    slopes = np.array([family.metric(p + h * e) - family.metric(p - h * e) for e in np.eye(2)]) / (
        2 * h
    )
    lowered = (slopes.transpose(1, 0, 2) + slopes.transpose(1, 2, 0) - slopes) / 2
    got = np.einsum("kl,lij->kij", family.metric(p), family.christoffel(p))
    close(got, lowered, rtol=1e-6, atol=1e-9)
    # The score in b is 1/b less an exponential variable of rate b, whose third cumulant is 2/b³.
    cubic = family.metric(p) @ (family.christoffel(p, -1) - family.christoffel(p, 1))[:, 1, 1]
    close(cubic[1], -2 / p[1] ** 3)


def test_counts():
    poisson, counts = sg.load("poisson"), np.arange(400.0)
    close(poisson.entropy(3.0), special.entr(stats.poisson(3.0).pmf(counts)).sum())
    rates = np.array([6e4, 1e12])
    close(poisson.entropy(rates), np.log(2 * np.pi * np.e * rates) / 2 - 1 / (12 * rates))
    u, v = stats.poisson(5.0).pmf(counts[:150]), stats.poisson(40.0).pmf(counts[:150])
    gap = special.entr((u + v) / 2) - (special.entr(u) + special.entr(v)) / 2
    close(poisson.jensen_shannon(5.0, 40.0), gap.sum())
    wide = stats.nbinom(0.7, 1e-3).pmf(np.arange(60_000))
    close(sg.load("negative_binomial", successes=0.7).entropy(1e-3), special.entr(wide).sum())
    assert sg.load("binomial", trials=1000).entropy([0, 1]).tolist() == [0, 0]
    p = [0.2, 0.0, 0.5, 0.3]
    close(sg.load("multinomial", trials=9).entropy(p), stats.multinomial(9, p).entropy())


def test_mixtures_of_components():
    parts = [bell(x), bell((x - 4) * 100) * 100, sp.exp(-sp.Abs(x + 1)) / 2]
    family = sg.mixture_family("three", parameters=[a, b], components=parts, variable=x).compile()
    laws = stats.norm(), stats.norm(4, 0.01), stats.laplace(-1)
    p, q = np.array([0.2, 0.5]), np.array([0.6, 0.1])
    nodes, weights = np.polynomial.legendre.leggauss(60)
    edges = np.array([-60, -20, -8, -4, -1, 1, 3.85, 3.95, 4, 4.05, 4.15, 8, 20, 60])
    half = np.diff(edges)[:, None] / 2
    z, dz = edges[:-1, None] + half * (1 + nodes), half * weights

    def density(w):
        return sum(share * law.pdf(z) for share, law in zip([*w, 1 - sum(w)], laws, strict=True))

    def negentropy(w):
        return -(special.entr(density(w)) * dz).sum()

    close(family.kl(p, q), (special.rel_entr(density(p), density(q)) * dz).sum())
    close(family.negentropy(p), negentropy(p))
    gap = (negentropy(p) + negentropy(q)) / 2 - negentropy((p + q) / 2)
    close([family.jensen(p, q), family.jensen_shannon(p, q)], gap)
    theta = [((law.pdf(z) - laws[2].pdf(z)) * np.log(density(p)) * dz).sum() for law in laws[:2]]
    close(family.to_natural(p), theta)
    close(family.from_natural(theta), p)


@pytest.mark.parametrize("second", ["poisson", "cauchy"])
def test_products(second):
    parts = sg.load("normal"), sg.load(second)
    joint = sg.product(sg.spec("normal"), sg.spec(second)).compile()
    size = len(joint.parameters)
    p, q = np.array([1.0, 2.0, 3.0, 0.5])[:size], np.array([0.0, 1.0, 2.0, 4.0])[:size]
    ends = [(p[:2], q[:2]), (p[2:].squeeze(), q[2:].squeeze())]
    for name, power in (("kl", 1), ("fisher_rao", 2)):
        own = [getattr(part, name)(*pair) ** power for part, pair in zip(parts, ends, strict=True)]
        close(getattr(joint, name)(p, q) ** power, sum(own))
    close(joint.entropy(p), parts[0].entropy(ends[0][0]) + parts[1].entropy(ends[1][0]))
    expected = stats.norm(1, 2).logpdf(0.3) + parts[1].log_density(2.0, ends[1][0])
    close(pickle.loads(pickle.dumps(joint)).log_density([0.3, 2.0], p), expected)


def test_components_with_their_own_supports():
    parts = [symbolic.Uniform("A", 0, 2), symbolic.Uniform("B", 1, 3)]
    family = sg.mixture_family("steps", parameters=[a], components=parts, variable=x).compile()
    close(family.kl(0.3, 0.6), sg.load("bernoulli").kl(0.3, 0.6) / 2)
    close(family.log_density([0.5, 1.5, 4.0], 0.3), [np.log(0.15), np.log(0.5), -np.inf])
    close(family.to_natural(0.5), 0, atol=1e-12)
    close(family.fit([0.5, 1.5, 2.5, 2.6]), 1 / 3)
    with pytest.raises(sg.ConvergenceError, match="boundary"):
        family.fit([0.5, 1.5])


def test_a_support_with_gaps():
    spin = sg.exponential_family(
        "spin", parameters=[m], cumulant=sp.log(2 * sp.cosh(m)),
        variable=x, statistic=[x], support=sp.FiniteSet(-1, 1),
    ).compile()  # fmt: skip
    up = special.expit(0.6)
    close(spin.log_density([1, -1, 0], 0.3), [np.log(up), np.log1p(-up), -np.inf])
    close(spin.entropy(0.3), stats.bernoulli(up).entropy())


def test_fit_keeps_the_digits_of_a_small_parameter_beside_a_large_one():
    x = 1e9 + 1e-3 * np.random.default_rng(0).normal(size=50)
    assert sg.load("normal").fit(x)[1] == pytest.approx((x - x[0]).std(), rel=1e-10)


def test_too_few_points_have_no_covariance():
    x = np.random.default_rng(0).normal(size=(30, 3))
    for first in range(0, 28, 2):
        with pytest.raises(sg.DomainError):
            sg.load("mvn").fit(x[first : first + 2])


def test_a_rule_that_settles_by_chance_is_tried_again():
    p, q = [2.187844612139638, 3.2645044970944426], [0.5636770966500179, 0.25907478246173565]
    x = np.linspace(-5, 40, 450_001)
    overlap = np.exp(sum(stats.gumbel_r.logpdf(x, *point) for point in (p, q)) / 2).sum() * 1e-4
    assert sg.load("gumbel").bhattacharyya(p, q) == pytest.approx(-np.log(overlap), rel=1e-9)


def test_a_chernoff_exponent_near_an_end():
    gumbel = sg.load("gumbel")
    p, q = [4.730701784734207, 0.0774088564392836], [2.2000487457547893, 0.37565868606423736]
    alpha = np.linspace(0.005, 0.1, 2000)
    gaps, found = gumbel.bhattacharyya(p, q, alpha), gumbel.chernoff(p, q)
    assert found.information == pytest.approx(gaps.max(), rel=1e-7)
    assert found.alpha == pytest.approx(alpha[gaps.argmax()], abs=5e-5)


@pytest.mark.parametrize(
    ("p", "q", "alpha"),
    [((2000, 12), (2000, 2), 3), ((3000, 3), (3000, 0.02), 2), ((1, 2), (1, 0.81), 2)],
)
def test_renyi_of_counts_whose_terms_peak_beyond_both(p, q, alpha):
    odds = b / (a + b)
    mass = sp.gamma(k + a) / sp.gamma(a) / sp.factorial(k) * (a / (a + b)) ** a * odds**k
    family, counts = sg.from_density("counts", mass, k, parameters=[a, b]), np.arange(20_000)
    first, second = (stats.nbinom.logpmf(counts, r, r / (r + mean)) for r, mean in (p, q))
    want = special.logsumexp(alpha * first + (1 - alpha) * second) / (alpha - 1)
    assert family.compile().renyi(p, q, alpha) == pytest.approx(want, rel=1e-9)
