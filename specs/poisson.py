"""Poisson distributions by rate."""

import sympy as sp

import symgeo as sg

rate = sp.Symbol("rate", positive=True)
x = sp.Symbol("x", integer=True, nonnegative=True)

family = sg.exponential_family(
    "poisson",
    parameters=[rate],
    natural=[sp.log(rate)],
    cumulant=rate,
    variable=x,
    statistic=[x],
    carrier=-sp.loggamma(x + 1),
)
