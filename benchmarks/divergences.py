"""Pointwise divergences."""

import numpy as np
import scipy.special
import sympy as sp
from timing import histograms, jax, jitted, race, rows, scalars

import symgeo as sg

N = 10**6


def gamma_kl(p, q, special=scipy.special, log=np.log):
    a, b, c, d = p[..., 0], p[..., 1], q[..., 0], q[..., 1]
    shapes = (a - c) * special.digamma(a) - special.gammaln(a) + special.gammaln(c)
    return shapes + c * log(b / d) + a * (d - b) / b


def beta_kl(p, q, special, log):
    a, b, c, d = p[..., 0], p[..., 1], q[..., 0], q[..., 1]
    lgamma, psi = special.gammaln, special.digamma
    logs = lgamma(c) + lgamma(d) - lgamma(c + d) - lgamma(a) - lgamma(b) + lgamma(a + b)
    return logs + (a - c) * psi(a) + (b - d) * psi(b) + (c + d - a - b) * psi(a + b)


def normal_kl(p, q, special=None, log=np.log):
    a, b, c, d = p[..., 0], p[..., 1], q[..., 0], q[..., 1]
    return log(d / b) + (b * b + (a - c) ** 2) / (2 * d * d) - 0.5


def under_jax(formula, p, q):
    return jitted(lambda p, q: formula(p, q, jax().scipy.special, jax().numpy.log), p, q)


def nakagami():
    m, spread = sp.symbols("m spread", positive=True)
    return sg.exponential_family(
        "nakagami",
        parameters=[m, spread],
        natural=[2 * m - 1, -m / spread],
        cumulant=sp.loggamma(m) - m * sp.log(m / spread) - sp.log(2),
    )


@rows
def kl():
    p, q = scalars(N)
    for name, formula, target in (
        ("gamma", gamma_kl, 5),
        ("beta", beta_kl, 5),
        ("normal", normal_kl, 0.8),
    ):
        ours = lambda m=sg.load(name): m.kl(p, q)  # noqa: B008, E731
        yield race(
            f"`{name}.kl`, 10⁶ pairs", "`jax.jit`", ours, under_jax(formula, p, q), N, target
        )
    yield race("`normal.kl`, 10⁶ pairs", "NumPy", ours, lambda: normal_kl(p, q), N, 5)


@rows
def kl_of_a_users_family():
    family, (p, q) = nakagami(), scalars(N)
    xs = sp.symbols("a b c d", positive=True)
    known = {
        "loggamma": jax().scipy.special.gammaln,
        "polygamma": lambda k, x: jax().scipy.special.digamma(x),
    }
    formula = sp.lambdify(xs, family.kl(xs[:2], xs[2:]), [known, "jax"], cse=True)
    theirs, m = jitted(lambda p, q: formula(*p.T, *q.T), p, q), family.compile()
    yield race(
        "a user's `nakagami.kl`, 10⁶ pairs",
        "`lambdify`, `jax.jit`",
        lambda: m.kl(p, q),
        theirs,
        N,
        3,
    )


@rows
def kl_of_hard_pairs():
    (p, q), rng = scalars(N), np.random.default_rng(1)
    near = p * (1 + 1e-7 * rng.normal(size=p.shape))
    for m in (*map(sg.load, ("gamma", "beta", "normal")), nakagami().compile()):
        work = f"`{m.name}.kl`, pairs 1e-7 apart"
        yield race(
            work, "ordinary pairs", lambda m=m: m.kl(p, near), lambda m=m: m.kl(p, q), N, 0.1, None
        )
    sharp = 1e6 * rng.uniform(0.5, 2, p.shape)
    other = sharp * rng.uniform(0.8, 1.25, (N, 1)) * (1 + 1e-3 * rng.normal(size=p.shape))
    for m in map(sg.load, ("gamma", "beta")):
        work = f"`{m.name}.kl`, shapes near 10⁶"
        yield race(
            work,
            "ordinary pairs",
            lambda m=m: m.kl(sharp, other),
            lambda m=m: m.kl(p, q),
            N,
            0.05,
            None,
        )


@rows
def kl_of_one_pair():
    gamma, (p, q) = sg.load("gamma"), scalars(1)[:, 0]

    def thousand(function):
        return lambda: [function(p, q) for _ in range(1000)]

    yield race(
        "`gamma.kl`, one pair", "`scipy.special`", thousand(gamma.kl), thousand(gamma_kl), 1000, 1
    )


@rows
def jensen_shannon():
    categorical, (p, q) = sg.load("categorical"), histograms(10**4, 256)

    def formula(p, q):
        middle, xlogy = (p + q) / 2, jax().scipy.special.xlogy
        return (xlogy(p, p / middle) + xlogy(q, q / middle)).sum(axis=-1) / 2

    work = "`categorical.jensen_shannon`, 10⁴ × 256, a bin"
    yield race(
        work,
        "`jax.jit`",
        lambda: categorical.jensen_shannon(p, q),
        jitted(formula, p, q),
        p.size,
        3,
    )
