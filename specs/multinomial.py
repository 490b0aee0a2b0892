"""Multinomial distributions by all n probabilities, for a fixed number of trials."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
trials = sp.Symbol("trials", integer=True, positive=True)
p = sp.IndexedBase("p", shape=(n,), nonnegative=True)
x = sp.IndexedBase("x", shape=(n,), integer=True, nonnegative=True)

family = sg.exponential_family(
    "multinomial",
    parameters=[p],
    constants=[trials],
    natural=[sp.log(p[i])],
    cumulant=trials * sp.log(sp.Sum(p[i], each)),
    domain=[sp.Eq(sp.Sum(p[i], each), 1)],
    variable=x,
    statistic=[x[i]],
    carrier=sp.loggamma(trials + 1) - sp.Sum(sp.loggamma(x[i] + 1), each),
    support=[sp.Eq(sp.Sum(x[i], each), trials)],
)
