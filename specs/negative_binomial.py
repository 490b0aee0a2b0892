"""The failures before a fixed number of successes, by the chance of a success."""

import sympy as sp

import symgeo as sg

p, successes = sp.symbols("p successes", positive=True)
x = sp.Symbol("x", integer=True, nonnegative=True)

family = sg.exponential_family(
    "negative_binomial",
    parameters=[p],
    constants=[successes],
    natural=[sp.log(1 - p)],
    cumulant=-successes * sp.log(p),
    domain=[p < 1],
    variable=x,
    statistic=[x],
    carrier=sp.loggamma(x + successes) - sp.loggamma(x + 1) - sp.loggamma(successes),
)
