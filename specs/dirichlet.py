"""Dirichlet distributions by their n concentrations."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
alpha = sp.IndexedBase("alpha", shape=(n,), positive=True)
x = sp.IndexedBase("x", shape=(n,), positive=True)

family = sg.exponential_family(
    "dirichlet",
    parameters=[alpha],
    natural=[alpha[i] - 1],
    cumulant=sp.Sum(sp.loggamma(alpha[i]), each) - sp.loggamma(sp.Sum(alpha[i], each)),
    variable=x,
    statistic=[sp.log(x[i])],
    support=[sp.Eq(sp.Sum(x[i], each), 1)],
)
