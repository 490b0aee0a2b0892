"""Geometric distributions of the failures before a success, by its chance."""

import sympy as sp

import symgeo as sg

p = sp.Symbol("p", positive=True)
x = sp.Symbol("x", integer=True, nonnegative=True)

family = sg.exponential_family(
    "geometric",
    parameters=[p],
    natural=[sp.log(1 - p)],
    cumulant=-sp.log(p),
    domain=[p < 1],
    variable=x,
    statistic=[x],
)
