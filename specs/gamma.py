"""Gamma distributions by shape and rate."""

import sympy as sp

import symgeo as sg

shape, rate, x = sp.symbols("shape rate x", positive=True)

family = sg.exponential_family(
    "gamma",
    parameters=[shape, rate],
    natural=[shape - 1, -rate],
    cumulant=sp.loggamma(shape) - shape * sp.log(rate),
    variable=x,
    statistic=[sp.log(x), x],
)
