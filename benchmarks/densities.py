"""Densities, and divergences by quadrature."""

import math

import numpy as np
import scipy.stats
from scipy.integrate import quad
from timing import race, rows, scalars

import symgeo as sg


def weibull(x, shape, scale):
    return math.log(shape / scale) + (shape - 1) * math.log(x / scale) - (x / scale) ** shape


def student(x, location, scale):
    return math.log(3 / 8 / scale) - 2.5 * math.log1p(((x - location) / scale) ** 2 / 4)


def by_quad(log_density, low, pairs):
    """The integrand is plain `math`: through `scipy.stats` it would be a hundred times slower."""

    def integrand(x, p, q):
        own = log_density(x, *p)
        return math.exp(own) * (own - log_density(x, *q)) if own > -700 else 0.0

    return lambda: [
        quad(integrand, low, np.inf, pair, epsabs=0, epsrel=1e-8, limit=200)[0] for pair in pairs
    ]


@rows
def kl_by_quadrature():
    p, q = scalars(20000)
    pairs = list(zip(p[:40].tolist(), q[:40].tolist(), strict=True))
    for m, density, low in (
        (sg.load("weibull"), weibull, 0),
        (sg.load("student_t", df=4), student, -np.inf),
    ):
        theirs = by_quad(density, low, pairs)
        yield race(
            f"`{m.name}.kl`", "`quad`", lambda m=m: m.kl(p, q), theirs, len(p), 100, 1e-6, 40
        )


@rows
def log_density():
    gamma, (p, q) = sg.load("gamma"), scalars(10**6)
    x, shape, scale = q[:, 0].copy(), p[:, 0].copy(), 1 / p[:, 1]
    yield race(
        "`gamma.log_density`, 10⁶ points", "`scipy.stats`", lambda: gamma.log_density(x, p),
        lambda: scipy.stats.gamma.logpdf(x, shape, scale=scale), 10**6, 3,
    )  # fmt: skip
