"""Families that symgeo does not ship, typed as a new user would type them."""

import functools

import sympy as sp

import symgeo as sg

a, b, c, t = sp.symbols("a b c t", real=True)
k, m, s, w = sp.symbols("k m s w", positive=True)
n, d, i = sp.symbols("n d i", integer=True)
each = (i, 0, n - 1)
x = sp.IndexedBase("x", shape=(n,), positive=True)
z = sp.IndexedBase("z", shape=(n,), real=True)
S, mu = sp.MatrixSymbol("S", d, d), sp.MatrixSymbol("mu", d, 1)
definite = [sp.Q.positive_definite(S)]


def exponential(parameters, cumulant, natural=None, **options):
    return functools.partial(
        sg.exponential_family, parameters=parameters, cumulant=cumulant, natural=natural, **options
    )


def bregman(parameters, generator, **options):
    return functools.partial(
        sg.bregman_family, parameters=parameters, generator=generator, **options
    )


SCALAR = {
    "ising": exponential([a, b], sp.log(1 + sp.exp(a) + sp.exp(b) + 3 * sp.exp(a + b))),
    "two_rates": exponential([t], sp.exp(1.37 * t) + sp.exp(t)),
    "logit": exponential([t], sp.log(1 + sp.exp(t))),
    "continuous_bernoulli": exponential([t], sp.log((sp.exp(t) - 1) / t)),
    "rademacher": exponential([t], sp.log(sp.cosh(t))),
    "langevin": exponential([t], sp.log(sp.sinh(t) / t)),
    "hyperbolic_secant": exponential(
        [t], -sp.log(sp.cos(t)), domain=[t > -sp.pi / 2, t < sp.pi / 2]
    ),
    "chi_squared": exponential([k], sp.log(sp.gamma(k / 2) * 2 ** (k / 2)), [k / 2 - 1]),
    "nakagami": exponential(
        [m, w], sp.log(sp.gamma(m)) - m * sp.log(m / w) - sp.log(2), [2 * m - 1, -m / w]
    ),
    "beta_prime": exponential([k, m], sp.log(sp.beta(k, m)), [k - 1, -k - m]),
    "normal_by_variance": exponential(
        [a, s], a**2 / (2 * s) + sp.log(2 * sp.pi * s) / 2, [a / s, -0.5 / s]
    ),
    "normal_by_precision": exponential([a, s], s * a**2 / 2 - sp.log(s) / 2, [s * a, -s / 2]),
    "gamma_by_mean": exponential([k, m], sp.loggamma(k) + k * sp.log(m / k), [k - 1, -k / m]),
    "truncated_poisson": exponential([k], sp.log(sp.exp(k) - 1), [sp.log(k)]),
    "logarithmic": exponential([k], sp.log(-sp.log(1 - k)), [sp.log(k)], domain=[k < 1]),
    "tweedie": exponential([m], 2 * m**0.5, [-2 * m**-0.5]),
    "skellam": exponential([t], sp.exp(t) + 2 * sp.exp(-t)),
    "half_line_normal": exponential([t], t**2 / 2 + sp.log(1 + sp.erf(t / sp.sqrt(2)))),
    "gig": exponential(
        [k, m],
        sp.log(2 * sp.besselk(sp.Rational(3, 2), sp.sqrt(k * m))) + 0.75 * sp.log(m / k),
        [-k / 2, -m / 2],
    ),
    "gig_of_any_order": exponential(
        [t, k, m],
        sp.log(2 * sp.besselk(t, sp.sqrt(k * m))) + t / 2 * sp.log(m / k),
        [t - 1, -k / 2, -m / 2],
    ),
    "bessel": exponential([k], sp.log(sp.besseli(0, 2 * sp.sqrt(k))), [sp.log(k)]),
    "normal_gamma": exponential(
        [a, k, m, w],
        sp.loggamma(m) - m * sp.log(w) - sp.log(k) / 2,
        [m - sp.Rational(1, 2), -w - k * a**2 / 2, k * a, -k / 2],
    ),
    "dirichlet3": exponential(
        [k, m, s], sp.log(sp.gamma(k) * sp.gamma(m) * sp.gamma(s) / sp.gamma(k + m + s))
    ),
    "trinomial": exponential(
        [k, m],
        -sp.log(1 - k - m),
        [sp.log(k / (1 - k - m)), sp.log(m / (1 - k - m))],
        domain=[k + m < 1],
    ),
    "borel": exponential([k], sp.log(k), [sp.log(k) - k], domain=[k < 1]),
    "hellinger_ball": bregman([a, b], -sp.sqrt(1 - a**2 - b**2), domain=[a**2 + b**2 < 1]),
    "power": bregman([t], sp.Abs(t) ** 3 + t**2),
    "spline": bregman([t], sp.Piecewise((t**2 / 2, t < 0), (sp.exp(t) - 1 - t, True))),
    "arcsine": bregman([t], t * sp.asinh(t) - sp.sqrt(1 + t**2)),
    "arctangent": bregman([t], t * sp.atan(t) - sp.log(1 + t**2) / 2),
    "digamma": bregman([k], -sp.digamma(k)),
    "three_weights": functools.partial(
        sg.mixture_family,
        parameters=[k, m],
        negentropy=k * sp.log(k) + m * sp.log(m) + (1 - k - m) * sp.log(1 - k - m),
        domain=[k + m < 1],
    ),
}
TENSOR = {
    "poissons": exponential([x], sp.Sum(x[i], each), [sp.log(x[i])]),
    "bernoullis": exponential([z], sp.Sum(sp.log(1 + sp.exp(z[i])), each)),
    "reference_logits": exponential([z], sp.log(1 + sp.Sum(sp.exp(z[i]), each))),
    "negative_multinomial": exponential(
        [x], -3 * sp.log(1 - sp.Sum(x[i], each)), [sp.log(x[i])], domain=[sp.Sum(x[i], each) < 1]
    ),
    "dirichlet_by_product": exponential(
        [x], sp.log(sp.Product(sp.gamma(x[i]), each) / sp.gamma(sp.Sum(x[i], each)))
    ),
    "isotropic_normal": exponential(
        [z, s], sp.Sum(z[i] ** 2, each) / (2 * s) + n * sp.log(s) / 2, [z[i] / s, -1 / (2 * s)]
    ),
    "shared_rate_gammas": exponential(
        [x, k], sp.Sum(sp.loggamma(x[i]) - x[i] * sp.log(k), each), [x[i] - 1, -k]
    ),
    "normal_by_precision_matrix": exponential(
        [mu, S],
        (mu.T * S * mu)[0, 0] / 2 - sp.log(sp.det(S)) / 2,
        [S * mu, -S / 2],
        domain=definite,
    ),
    "normal_in_natural": exponential(
        [mu, S],
        sp.Trace(mu.T * S.I * mu) / 2 - sp.log(sp.det(S)) / 2,
        [mu, -S / 2],
        domain=definite,
    ),
    "inverse_wishart": exponential(
        [k, S],
        sp.log(sp.multigamma(k / 2, d)) - k / 2 * sp.log(sp.det(S / 2)),
        [-(k + d + 1) / 2, -S / 2],
        domain=[k > d - 1, *definite],
    ),
    "tsallis": bregman(
        [x], (sp.Sum(x[i] ** 1.5, each) - 1) / 0.5, domain=[sp.Eq(sp.Sum(x[i], each), 1)]
    ),
    "pseudo_huber": bregman([z], sp.sqrt(1 + sp.Sum(z[i] ** 2, each))),
    "frobenius": bregman([S], sp.Trace(S * S) / 2),
    "inverse_trace": bregman([S], sp.Trace(S.I), domain=definite),
    "ridge_logdet": bregman([S], sp.Trace(S * S) / 2 - sp.log(sp.det(S)), domain=definite),
}


@functools.cache
def family(name):
    return (SCALAR | TENSOR)[name](name)


@functools.cache
def manifold(name):
    return family(name).compile()
