"""Bernoulli distributions by the chance of a success, which may be 0 or 1."""

import sympy as sp

import symgeo as sg

p = sp.Symbol("p", nonnegative=True)
x = sp.Symbol("x", integer=True, nonnegative=True)

family = sg.exponential_family(
    "bernoulli",
    parameters=[p],
    natural=[sp.log(p / (1 - p))],
    cumulant=-sp.log(1 - p),
    domain=[p <= 1],
    variable=x,
    statistic=[x],
    support=sp.Range(0, 2),
)
