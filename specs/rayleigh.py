"""Rayleigh distributions by scale."""

import sympy as sp

import symgeo as sg

scale, x = sp.symbols("scale x", positive=True)

family = sg.exponential_family(
    "rayleigh",
    parameters=[scale],
    natural=[-1 / (2 * scale**2)],
    cumulant=2 * sp.log(scale),
    variable=x,
    statistic=[x**2],
    carrier=sp.log(x),
)
