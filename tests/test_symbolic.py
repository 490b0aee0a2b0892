"""The symbolic side, against textbook formulas and SymPy's own calculus."""

import itertools

import numpy as np
import pytest
import sympy as sp
import textbook
from points import CONSTANTS, draw, manifold

import symgeo as sg

alpha = sp.Symbol("alpha", real=True)
a, b, c, e = sp.symbols("a b c e", positive=True)


def same(x, y):
    difference = sp.Array([x]) - sp.Array([y])
    return all(
        sp.simplify(sp.expand_log(entry, force=True)) == 0
        for entry in sp.flatten(difference.tolist())
    )


def test_the_normal_family():
    normal = sg.spec("normal")
    mean, std = normal.parameters
    assert normal.metric() == sp.diag(1 / std**2, 2 / std**2)
    assert normal.expectation == (mean, mean**2 + std**2)
    assert normal.scalar_curvature() == -1
    assert same(normal.scalar_curvature(alpha), alpha**2 - 1)
    assert same(normal.christoffel(alpha)[1, 0, 0], (1 - alpha) / (2 * std))
    assert normal.cubic_tensor()[0, 0, 1] == 2 / std**3
    assert same(normal.ricci(), -normal.metric() / 2)
    assert same(normal.negentropy, -sp.log(2 * sp.pi * sp.E * std**2) / 2)
    assert same(
        normal.kl([a, b], [c, e]), sp.log(e / b) + (b**2 + (a - c) ** 2) / (2 * e**2) - sp.S.Half
    )
    assert same(normal.bhattacharyya([a, b], [c, b]), (a - c) ** 2 / (8 * b**2))
    assert same(normal.bregman([a, b], [c, e]), normal.kl([c, e], [a, b]))


def test_the_geodesic_equation_of_poisson():
    (equation,) = sg.spec("poisson").geodesic_equation()
    (rate,) = equation.atoms(sp.core.function.AppliedUndef)
    assert sp.simplify(equation.lhs.subs(rate, (a + b * rate.args[0]) ** 2).doit()) == 0


@pytest.mark.parametrize("name", ["gamma", "nakagami", "normal_gamma"])
def test_tensors_against_sympys_calculus(name):
    family = sg.spec(name) if name in sg.names() else textbook.family(name)
    xs, g, symbols = family.parameters, family.metric(), family.christoffel()
    span, at = range(len(xs)), dict(zip(xs, (1.3, 0.7, 2.1, 0.9), strict=False))
    for i, j, k in itertools.product(span, repeat=3):
        first = (g[k, i].diff(xs[j]) + g[k, j].diff(xs[i]) - g[i, j].diff(xs[k])) / 2
        assert abs((sum(g[k, l] * symbols[l, i, j] for l in span) - first).evalf(subs=at)) < 1e-12
    symbols, riemann = family.christoffel(sp.Rational(1, 3)), family.riemann(sp.Rational(1, 3))
    for l, k in itertools.product(span, repeat=2):
        value = symbols[l, 1, k].diff(xs[0]) - symbols[l, 0, k].diff(xs[1])
        value += sum(
            symbols[l, 0, m] * symbols[m, 1, k] - symbols[l, 1, m] * symbols[m, 0, k] for m in span
        )
        assert abs((riemann[l, k, 0, 1] - value).evalf(subs=at)) < 1e-12


@pytest.mark.parametrize("name", ["normal", "bernoulli", "inverse_gaussian", "negative_binomial"])
def test_the_dual_charts_are_legendre_conjugates(name):
    family, m = sg.spec(name), manifold(name)
    p = draw(m, 2, 0)[0]
    constants = {x: CONSTANTS[str(x)] for x in family.constants}
    for chart, point, potential, gradient in (
        (family.in_natural(), m.to_natural(p), "cumulant", "expectation"),
        (family.in_expectation(), m.to_expectation(p), "negentropy", "natural"),
    ):
        at = constants | dict(zip(chart.parameters, np.ravel(point), strict=True))
        wanted = np.ravel(getattr(m, f"to_{gradient}")(p))
        slopes = [getattr(chart, potential).diff(x) for x in chart.parameters]
        for formulas in (slopes, getattr(chart, gradient)):
            assert [float(x.subs(at)) for x in formulas] == pytest.approx(wanted)


@pytest.mark.parametrize("name", ["normal", "categorical", "categorical_logits", "mvn"])
def test_a_change_of_chart_changes_no_divergence(name):
    m = manifold(name)
    p, q = draw(m, 3, 1), draw(m, 3, 2)
    for side in ("natural", "expectation"):
        other, to = getattr(sg.spec(name), f"in_{side}")().compile(), getattr(m, f"to_{side}")
        assert other.bregman(to(p), to(q)) == pytest.approx(m.bregman(p, q))


def test_no_closed_form():
    with pytest.raises(sg.NoClosedForm, match="from_expectation solves"):
        sg.spec("gamma").in_expectation()


def test_reparameterize():
    gamma = sg.spec("gamma")
    shape, rate = gamma.parameters
    by_scale = gamma.reparameterize([shape, a], {rate: 1 / a})
    assert by_scale.metric()[1, 1] == shape / a**2
    assert by_scale.compile().fisher_rao([2, 4], [3, 0.5]) == pytest.approx(
        manifold("gamma").fisher_rao([2, 0.25], [3, 2])
    )
    (old,), i = sg.spec("dirichlet").parameters, sp.Symbol("i", integer=True)
    logs = sp.IndexedBase("logs", shape=old.shape, real=True)
    by_logs = sg.spec("dirichlet").reparameterize([logs], {old: sp.exp(logs[i])}).compile()
    assert by_logs.kl([0, 1, 2], [1, 1, 0]) == pytest.approx(
        manifold("dirichlet").kl(np.exp([0, 1, 2]), np.exp([1, 1, 0]))
    )


def test_sums_and_matrix_expressions():
    (p,) = sg.spec("categorical").parameters
    q, n = sp.IndexedBase("q", shape=p.shape), p.shape[0]
    formula = sg.spec("categorical").kl([p], [q])
    assert formula.has(sp.Sum)
    assert same(
        formula.subs(n, 2).doit(), sum(p[i] * sp.log(p[i] / q[i]) for i in range(2)).subs(n, 2)
    )
    assert same(
        sg.spec("categorical").kl([a, 1 - a], [b, 1 - b]), sg.spec("bernoulli").kl([a], [b])
    )
    mean, cov = sg.spec("mvn").parameters
    assert sg.spec("mvn").expectation == (mean, cov + mean * mean.T)
    p, q = ([1, 2], [[2, 1], [1, 3]]), ([0, 1], [[1, 0], [0, 4]])
    assert float(sg.spec("mvn").kl(p, q)) == pytest.approx(manifold("mvn").kl(p, q))


def test_index_tensors_at_a_size():
    assert sg.spec("categorical").scalar_curvature(n=4) == sp.Rational(3, 2)
    assert sg.spec("mvn").scalar_curvature(d=2) == -sp.Rational(9, 2)
    assert manifold("mvn").scalar_curvature(([0.3, 1], [[2, 1], [1, 3]])) == pytest.approx(-4.5)
    assert manifold("categorical").scalar_curvature([0.1, 0.2, 0.3, 0.4]) == pytest.approx(1.5)
    dirichlet = sg.spec("dirichlet")
    at = dict(zip(dirichlet.coordinates(n=3), (1.0, 2.0, 3.0), strict=True))
    assert np.array(dirichlet.metric(n=3).subs(at), float) == pytest.approx(
        manifold("dirichlet").metric([1, 2, 3])
    )
    with pytest.raises(ValueError, match=r"need the sizes \(n=2\)"):
        dirichlet.metric()
