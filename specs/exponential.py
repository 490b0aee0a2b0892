"""Exponential distributions by rate."""

import sympy as sp

import symgeo as sg

rate, x = sp.symbols("rate x", positive=True)

family = sg.exponential_family(
    "exponential",
    parameters=[rate],
    natural=[-rate],
    cumulant=-sp.log(rate),
    variable=x,
    statistic=[x],
)
