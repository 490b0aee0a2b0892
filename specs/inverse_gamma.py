"""Inverse gamma distributions by shape and scale."""

import sympy as sp

import symgeo as sg

shape, scale, x = sp.symbols("shape scale x", positive=True)

family = sg.exponential_family(
    "inverse_gamma",
    parameters=[shape, scale],
    natural=[-shape - 1, -scale],
    cumulant=sp.loggamma(shape) - shape * sp.log(scale),
    variable=x,
    statistic=[sp.log(x), 1 / x],
)
