"""Binomial distributions by the chance of a success, for a fixed number of trials."""

import sympy as sp

import symgeo as sg

p = sp.Symbol("p", nonnegative=True)
trials = sp.Symbol("trials", integer=True, positive=True)
x = sp.Symbol("x", integer=True, nonnegative=True)

family = sg.exponential_family(
    "binomial",
    parameters=[p],
    constants=[trials],
    natural=[sp.log(p / (1 - p))],
    cumulant=-trials * sp.log(1 - p),
    domain=[p <= 1],
    variable=x,
    statistic=[x],
    carrier=sp.log(sp.binomial(trials, x)),
    support=sp.Range(0, trials + 1),
)
