"""Beta distributions by their two shapes."""

import sympy as sp

import symgeo as sg

a, b, x = sp.symbols("a b x", positive=True)

family = sg.exponential_family(
    "beta",
    parameters=[a, b],
    natural=[a - 1, b - 1],
    cumulant=sp.loggamma(a) + sp.loggamma(b) - sp.loggamma(a + b),
    variable=x,
    statistic=[sp.log(x), sp.log(1 - x)],
    support=sp.Interval(0, 1),
)
