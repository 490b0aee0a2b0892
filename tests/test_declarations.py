"""Bad declarations are refused by name, and odd ones work."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp

import symgeo as sg
from symgeo import models

a, b = sp.symbols("a b", real=True)
k, r = sp.symbols("k r", positive=True)
n, d, i, j = sp.symbols("n d i j", integer=True)
z = sp.IndexedBase("z", shape=(n,), real=True)
each = (i, 0, n - 1)


def generator(formula, parameters=(a,), **options):
    return sg.bregman_family("own", parameters=list(parameters), generator=formula, **options)


REFUSED = [
    (lambda: generator(-(a**2)), r"not convex.*eigenvalue -2 at a="),
    (lambda: generator(a**2 + b**2 + 3 * a * b, (a, b)), r"not convex.*eigenvalue -1 at a=.*b="),
    (lambda: generator(a**4 - a**2 / 100), "not convex"),
    (lambda: generator(k**2 - k**3 / 1e4, (k,)), r"not convex.*at k=\d{4}"),
    (lambda: generator(sp.Sum(z[i] ** 4 - z[i] ** 2, each), (z,)), "not convex"),
    (lambda: generator((a + b) ** 2, (a, b)), "not strictly convex"),
    (lambda: generator(-sp.log(a)), "not a finite real number at a=-"),
    (lambda: generator(a**2 + b), "stray symbol b"),
    (lambda: generator(sp.Symbol("a") ** 2), "stray symbol a.*assumptions"),
    (lambda: generator(a**2 + sp.zeta(a)), "zeta, which has no kernel"),
    (lambda: generator(sp.Function("exp")(a)), "exp, which has no kernel"),
    (lambda: generator(sp.besseli(k, 2), (k,)), "besseli has no kernel for an order"),
    (lambda: generator(sp.Sum(a**i, (i, 0, sp.oo))), "infinite sum"),
    (lambda: generator(z[i] ** 2, (z,)), "must be a scalar"),
    (lambda: generator("a**2"), "must be a SymPy expression"),
    (lambda: generator(a**2, (a, a)), "distinct names"),
    (lambda: generator(a**2, (2 * a,)), "cannot be a parameter"),
    (lambda: generator(a**2, domain=[a > 1, a < 0]), "no point was found"),
    (lambda: generator(a**2 + b**2, (a, b), domain=[sp.Eq(a, b)]), "eliminate a parameter"),
    (lambda: generator(a**2, isometry=models.Euclidean(a)), "isometry .* is false"),
    (lambda: generator(sp.exp(a), isometry=models.Sphere(2 * sp.exp(a / 2))), "leave the sphere"),
    (lambda: sg.exponential_family("own", parameters=[a], natural=[a, a**2], cumulant=a), "curved"),
    (
        lambda: sg.exponential_family("own", parameters=[a, b], natural=[a + b] * 2, cumulant=a),
        "do not determine",
    ),
    (lambda: sg.from_metric("own", [[1, 2], [2, 1]], parameters=[a, b]), "not positive definite"),
    (lambda: sg.from_metric("own", [[2, 1], [0, 2]], parameters=[a, b]), "not symmetric"),
    (lambda: sg.from_metric("own", [[1]], parameters=[a, b]), "m × m"),
]


@pytest.mark.parametrize(("declare", "message"), REFUSED)
def test_refusals(declare, message):
    with pytest.raises(sg.DeclarationError, match=message):
        declare().compile()


def test_convexity_is_checked_at_the_constants(tmp_path):
    family = generator(k**b, (k,), constants=[b])
    path = family.emit(tmp_path / "own.py")
    for compile_with in (family.compile, lambda **constants: sg.load(path, **constants)):
        assert compile_with(b=2).bregman(3.0, 1.0) == pytest.approx(4)
        with pytest.raises(sg.DeclarationError, match="not convex"):
            compile_with(b=0.5)


def test_constants_are_checked():
    with pytest.raises(sg.DeclarationError, match="takes the constants trials, got none"):
        sg.load("binomial")
    with pytest.raises(sg.DomainError, match="trials must be an integer"):
        sg.load("binomial", trials=2.5)
    with pytest.raises(sg.DomainError, match="lower must be < upper"):
        sg.load("truncated_normal", lower=1, upper=0)
    with pytest.raises(sg.DomainError, match="lower must be < upper"):
        sg.load("truncated_normal", lower=np.inf, upper=0)


def test_a_new_constant_reuses_the_kernel():
    kernels = [
        sg.load("binomial", trials=trials)._kl.work(()).kernel("first").address for trials in (3, 4)
    ]
    assert kernels[0] == kernels[1]


NAMES = [
    ("lambda", "e"),
    ("gamma", "np"),
    (r"\alpha_{1}", "log"),
    ("φ", "ϕ"),
    ('a"""b', "c'\n); raise SystemExit #"),
    ("t0", "weight"),
    ("1", "p_x"),
]


@pytest.mark.parametrize("names", NAMES)
def test_any_name_stays_text(names, tmp_path):
    x, y = (sp.Symbol(name, positive=True) for name in names)
    cumulant = sp.loggamma(x) - x * sp.log(y) + sp.E * x
    family = sg.exponential_family(
        names[0], parameters=[x, y], natural=[x - 1, -y], cumulant=cumulant
    )
    m = sg.load(family.emit(tmp_path / "own.py"))
    assert (m.name, m.parameters) == (names[0], names)
    assert m.kl([2, 1], [3, 0.5]) == pytest.approx(sg.load("gamma").kl([2, 1], [3, 0.5]))
    assert m.to_expectation([1, 1])[0] == pytest.approx(math.e - np.euler_gamma)
    with pytest.raises(sg.DomainError) as error:
        m.kl([1, -1], [1, 1])
    assert f"{names[1]} must be > 0" in str(error.value)


def test_integers_past_64_bits():
    m = generator((2**70 + 1) * a**2 - 2**70 * (a**2 + 1) + 10**30 * sp.exp(a)).compile()
    assert m.bregman(-200.0, -201.0) == pytest.approx(1, rel=1e-10)
    assert sg.load("poisson").kl(2**70, [2**71]) == pytest.approx([2**70 * (1 - math.log(2))])


def test_a_small_domain_far_from_the_origin():
    room = 1e-2 - (a - 5) ** 2 - (b + 7) ** 2
    m = generator(-sp.log(room), (a, b), domain=[room > 0]).compile()
    assert m.metric([5, -7]) == pytest.approx(200 * np.eye(2))
    assert m.from_natural([0, 0]) == pytest.approx([5, -7])


def test_sums_as_users_write_them():
    rng, s = np.random.default_rng(0), sp.MatrixSymbol("s", d, d)
    p, q = rng.normal(size=(2, 5))
    squares, e = sp.Sum(z[i] ** 2, each), p - q
    cases = [
        (sp.Sum(z[i - 1] ** 2, (i, 1, n)), e @ e),
        (squares + z[0] ** 2 + z[n - 1] ** 2, e @ e + e[0] ** 2 + e[-1] ** 2),
        (squares + sp.Sum(z[i] * z[j], each, (j, 0, n - 1)), e @ e + e.sum() ** 2),
        (squares + sp.Sum(z[i] ** 2, (i, 1, n - 2)), e @ e + e[1:-1] @ e[1:-1]),
        (sp.Sum((i + 1) * z[i] ** 2, each), np.arange(1, 6) @ e**2),
    ]
    for formula, value in cases:
        assert generator(formula, (z,)).compile().bregman(p, q) == pytest.approx(value)
    entries = sp.Sum(s[i, j] ** 2, (i, 0, d - 1), (j, 0, d - 1)) + sp.Sum(
        s[i, i] ** 2, (i, 0, d - 1)
    )
    assert generator(entries, (s,)).compile().bregman(
        [[1, 2], [2, 3]], np.zeros((2, 2))
    ) == pytest.approx(28)


def test_a_matrix_that_is_bounded_above():
    s = sp.MatrixSymbol("s", d, d)
    rest = sp.Identity(d) - s
    domain = [sp.Q.positive_definite(s), sp.Q.positive_definite(rest)]
    m = generator(-sp.log(sp.det(s)) - sp.log(sp.det(rest)), (s,), domain=domain).compile()
    assert m.bregman(np.eye(2) / 4, np.eye(2) / 2) == pytest.approx(2 * math.log(4 / 3))


def test_a_fixed_matrix():
    x, weights = sp.MatrixSymbol("x", 2, 1), sp.ImmutableMatrix([[2, 1], [1, 3]])
    m = generator(sp.Trace(x.T * weights * x) / 2, (x,)).compile()
    assert m.bregman([1, 2], [0, 0]) == pytest.approx(9)
    assert m.natural_gradient([0, 0], [3, 4]) == pytest.approx([1, 1])
    with pytest.raises(sg.DomainError, match=r"shape \(\.\.\., 2\)"):
        m.bregman([1, 2, 3], [0, 0, 0])


def test_a_metric_alone():
    sphere = sg.from_metric(
        "sphere", sp.diag(1, sp.sin(k) ** 2), parameters=[k, a], domain=[k < sp.pi]
    ).compile()
    assert sphere.scalar_curvature([1.0, 0.3]) == pytest.approx(2)
    assert sphere.sectional_curvature([1.0, 0.3], [1, 2], [0, 1]) == pytest.approx(1)
    angle = math.acos(math.cos(1) * math.cos(2) + math.sin(1) * math.sin(2) * math.cos(0.7))
    assert sphere.fisher_rao([1, 0], [2, 0.7]) == pytest.approx(angle, rel=1e-8)
    for call in (lambda: sphere.kl([1, 0], [1, 1]), lambda: sphere.exp([1, 0], [0, 1], alpha=1)):
        with pytest.raises(sg.Unsupported, match="declare it by a cumulant"):
            call()


def test_a_declared_product_of_models():
    metric = sp.diag(9 / r**2, 9 / r**2, 1 / k**2)
    isometry = models.Product(models.HyperbolicPlane(a, r, radius=3), models.Euclidean(sp.log(k)))
    m = sg.from_metric("own", metric, parameters=[a, r, k], isometry=isometry).compile()
    assert m.fisher_rao([0, 1, 1], [0, math.e, math.e**4]) == pytest.approx(5, rel=1e-12)
    assert m.scalar_curvature([0, 1, 1]) == pytest.approx(-2 / 9)


def test_a_family_in_a_pickle():
    family = generator(1.37 * k * sp.log(k) + sp.Piecewise((k**2, k > 1), (2 * k - 1, True)), (k,))
    assert pickle.loads(pickle.dumps(family)).source() == family.source()
