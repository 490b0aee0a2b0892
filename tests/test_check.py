"""`sg.check` on identities and near misses whose truth is known."""

import importlib
import threading
import time

import mpmath
import pytest
import sympy as sp
from sympy import Abs, Eq, Max, Piecewise, Rational, Sum, exp, log, sqrt

import symgeo as sg
from symgeo.symbolic.budget import within
from symgeo.verify.prove import proves

x, y = sp.symbols("x y", real=True)
a, b, c = sp.symbols("a b c", positive=True)
n, d, m = sp.symbols("n d m", integer=True, positive=True)
i, j = sp.symbols("i j", integer=True)
each = (i, 0, n - 1)
p, q = (sp.IndexedBase(name, shape=(n,), positive=True) for name in "pq")
w = sp.IndexedBase("w")
A, B = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("B", d, d)
v = sp.MatrixSymbol("v", d, 1)
f = sp.Function("f")
SMALL = Rational(1, 10**9)
SIMPLEX = Eq(Sum(p[i], each), 1)
DEFINITE = [sp.Q.positive_definite(A), sp.Q.positive_definite(B)]


def window(condition, value=1):
    return Piecewise((value, condition), (0, True))


PROVED = {
    "circle": (sp.sin(x) ** 2 + sp.cos(x) ** 2, 1),
    "logs": (log(a * b), log(a) + log(b)),
    "root on a domain": (sqrt(x**2), x, [x > 0]),
    "removable pole": ((x**2 - 1) / (x - 1), x + 1),
    "typed floats": (0.1 * x + 0.5 * y**2.0, x / 10 + y**2 / 2),
    "gamma": (sp.gamma(a + 1), a * sp.gamma(a)),
    "absorbed": (log(1 + exp(a)) - a, log(1 + exp(-a))),
    "sums": (
        Sum(p[i] * log(p[i] / q[i]), each),
        Sum(p[j] * log(p[j]), (j, 0, n - 1)) - Sum(p[i] * log(q[i]), each),
    ),
    "simplex": (Sum(p[i] * (1 + q[i]), each), 1 + Sum(p[i] * q[i], each), [SIMPLEX]),
    "determinants": (log(sp.Determinant(2 * A)), d * log(2) + log(sp.Determinant(A)), DEFINITE[:1]),
    "matrix": (sp.Matrix([[a, 1], [1, b]]).inv() * (a * b - 1), [[b, -1], [-1, a]]),
    "zero array": (sp.Array([[[(x + 1) ** 2 - x**2 - 2 * x - 1, 0]]]), 0),
    "product rule": (sp.Derivative(x * f(x), x), f(x) + x * f(x).diff(x)),
}
TRUE = {
    "hyperbolic": (sp.acosh(1 + 2 * a**2), 2 * sp.asinh(a)),
    "tails": (1 - sp.erf(a), sp.erfc(a)),
    "hidden cancellation": (
        1 + exp(-a) / (sp.Add(1, exp(-a), evaluate=False) ** 2 - 1),
        1 + 1 / (2 + exp(-a)),
    ),
    "sign of noise": (sp.sign(sp.cosh(a) - sp.sinh(a)), 1),
    "no kernel": (sp.LambertW(a) * exp(sp.LambertW(a)), a),
    "bessel": (sp.besselj(0, x) + sp.besselj(2, x), 2 * sp.besselj(1, x) / x),
    "duplication": (
        sp.polygamma(0, 2 * a),
        (sp.polygamma(0, a) + sp.polygamma(0, a + Rational(1, 2))) / 2 + log(2),
    ),
    "max": (Max(x, y), (x + y + Abs(x - y)) / 2),
    "pieces": (Piecewise((x, x > 0), (-x, True)), Abs(x)),
    "rounded float": (x / 3 + sqrt(2) * y, (1 / 3) * x + 2**0.5 * y),
    "gauss": (Sum(i, (i, 1, m)), m * (m + 1) / 2),
    "double sum": (Sum(w[i], (i, 1, m)) ** 2, Sum(w[i] * w[j], (i, 1, m), (j, 1, m))),
    "trace": (sp.Trace(A * B), sp.Trace(B.T * A.T)),
    "inverse": ((A + v * v.T).I * v, A.I * v / (1 + sp.Trace(v.T * A.I * v)), DEFINITE[:1]),
    "matrix gradient": (sp.Derivative(log(sp.Determinant(A)), A), A.I.T),
    "on a circle": (x**4 - y**4, x**2 - y**2, [Eq(x**2 + y**2, 1)]),
    "weights": (a + b, 1 - c, [Eq(a + b + c, 1)]),
    "narrow domain": (Abs(x - 10**6), x - 10**6, [x > 10**6, x < 10**6 + SMALL]),
    "every entry": (Sum(Abs(1 - p[i]), each), n - Sum(p[i], each), [p[i] < 1]),
    "integral": (sp.Integral(exp(-a * x**2), (x, -sp.oo, sp.oo)), sqrt(sp.pi / a)),
    "series": (Sum(a**i / sp.factorial(i), (i, 0, sp.oo)), exp(a), [a < 5]),
    "parity": (sp.cos(sp.pi * i / 2) ** 2, sp.Mod(i + 1, 2)),
}
FALSE = {
    "one part in 1e9": (sp.loggamma(a) * (1 + SMALL), sp.loggamma(a)),
    "float error": (x * 1.000000001, x),
    "short pi": (3.14159265 * a, sp.pi * a),
    "negative": (sqrt(x**2), x),
    "branch": (log(x * y), log(x) + log(y)),
    "roots": (sqrt(x) * sqrt(y), sqrt(x * y)),
    "far": (sp.atan(sp.tan(a / 10**6)), a / 10**6),
    "very large": (Max(a, 10**200), 10**200),
    "very small": (Max(a, Rational(1, 10**200)), a),
    "one point": (x + window(Eq(x, Rational(37, 10))), x),
    "closed end": (window(x >= 2), window(x > 2)),
    "window": (x + window(Abs(x - 1234.5) < SMALL, SMALL), x),
    "curved window": (window(sp.expand((x - Rational(37, 10)) ** 2) < SMALL), 0),
    "corner": (window((Abs(x - 3) < SMALL) & (Abs(y + 5) < SMALL)), 0),
    "diagonal": (Max(0, SMALL - Abs(log(a) - b)), 0),
    "peak": (1 + exp(-(10**20) * (x - 77) ** 2), 1),
    "no piece": (Piecewise((x, x < 100)), x),
    "in a sum": (Sum(p[i] + window(Abs(p[i] - 7) < SMALL), each), Sum(p[i], each)),
    "off the simplex": (Sum(p[i], each), 1),
    "on the simplex": (Sum(p[i] ** 2, each), 1, [SIMPLEX]),
    "one size": (sp.Trace(2 * sp.Identity(d)), 6),
    "large size": (Sum(p[i], each) * (1 + window(n > 40)), Sum(p[i], each)),
    "matrix gradient": (sp.Derivative(log(sp.Determinant(A)), A), A.I),
    "alternating": (Abs((-2) ** i), (-2) ** i),
    "large integer": (sp.Min(m, 1000), m),
    "order": (A * B, B * A, DEFINITE),
    "symmetry": (A.T, A),
    "boundary": (sp.sign(x), 1, [x >= 0]),
    "numbers": (exp(sp.pi * sqrt(163)), 640320**3 + 744),
    "infinite": (sp.oo, a),
    "any function": (f(x + y), f(x) + f(y)),
    "integral": (sp.Integral(exp(-a * x), (x, 0, sp.oo)), (1 + SMALL) / a),
    "truncated series": (sp.sin(x), x - x**3 / 6, [Abs(x) < Rational(1, 1000)]),
}


@pytest.mark.parametrize("name", PROVED)
def test_proves(name):
    assert sg.check(*PROVED[name]).verdict == "proved"


@pytest.mark.parametrize("name", TRUE)
def test_does_not_refute_an_identity(name):
    result = sg.check(*TRUE[name], seconds=1.5)
    assert result, result
    assert result.counterexample is None
    assert result.points > 0


@pytest.mark.parametrize("name", FALSE)
def test_refutes(name):
    result = sg.check(*FALSE[name])
    assert result.verdict == "refuted"
    assert not result
    assert result.values[0] != result.values[1]


@pytest.mark.parametrize("name", sorted(set(FALSE) - {"far", "peak", "any function"}))
def test_the_prover_alone_proves_nothing_false(name):
    claimed, derived, domain = (*FALSE[name], [])[:3]
    assert not within(1, lambda: proves(sp.sympify(claimed), sp.sympify(derived), domain))


def test_a_counterexample_is_in_the_domain_and_shows_the_error():
    claimed, derived = sp.Matrix([[a, b], [b, Max(a, b)]]), sp.Matrix([[a, b], [b, a]])
    result = sg.check(claimed, derived, domain=[a > 50, b < a + SMALL])
    at = result.counterexample
    assert at[a] > 50 and at[a] < at[b] < at[a] + SMALL
    assert result.entry == (1, 1)
    assert result.values == (claimed.subs(at)[1, 1], derived.subs(at)[1, 1])
    assert "refuted at a = " in str(result)


def test_stops_on_formulas_that_would_run_for_ever():
    swollen = (x + y + a + b + sp.sin(x)) ** 90
    assert sg.check(swollen * sp.acosh(1 + 2 * a**2), swollen * 2 * sp.asinh(a), seconds=1)
    power = 2 ** (a + 10**12)
    assert sg.check(power * sp.acosh(1 + 2 * a**2), power * 2 * sp.asinh(a), seconds=1)
    tower = exp(exp(exp(exp(a))))
    assert sg.check(sp.gamma(tower + 1), tower * sp.gamma(tower), seconds=1)


def test_the_time_limit_works_in_any_thread():
    def spin():
        while True:
            pass

    results = []
    thread = threading.Thread(target=lambda: results.append(within(0.1, spin)), daemon=True)
    thread.start()
    thread.join(60)
    assert results == [None]


def test_leaves_the_precision_of_mpmath_alone():
    before = mpmath.mp.prec
    sg.check(*TRUE["no kernel"], seconds=0.5)
    assert mpmath.mp.prec == before


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (("x + 1", x), TypeError, "claimed must be a SymPy expression"),
        ((sp.eye(2), sp.eye(3)), ValueError, "shape"),
        ((A, v), ValueError, "shape"),
        ((x, sp.Symbol("x")), ValueError, "two different symbols are named x"),
        ((x, y, [x]), TypeError, "relations"),
        ((a, b, [a < 0]), sg.DomainError, "empty"),
        ((x, y, [x > 1, x < 0]), sg.DomainError, "no point"),
        ((sp.Integral(sp.sin(sp.sin(x)), x), x), sg.Unsupported, "no limits"),
    ],
)
def test_bad_input(arguments, error, words):
    with pytest.raises(error, match=words):
        sg.check(*arguments, seconds=1)


def test_a_slow_formula_gets_the_time_for_one_point(monkeypatch):
    module = importlib.import_module("symgeo.verify.check")
    difference, x = module.difference, sp.Symbol("x", real=True)

    def slow(*args):
        end = time.process_time() + 0.75
        while time.process_time() < end:
            pass
        return difference(*args)

    monkeypatch.setattr(module, "difference", slow)
    monkeypatch.setattr(module, "proves", lambda *args: False)
    assert sg.check(sp.sin(x), sp.cos(x), seconds=3).verdict == "refuted"
    with pytest.raises(sg.Unsupported, match="raise `seconds`"):
        sg.check(sp.sin(x), sp.cos(x), seconds=0.5)
