"""Half-normal distributions, by the standard deviation of the normal that is folded."""

import sympy as sp

import symgeo as sg

std, x = sp.symbols("std x", positive=True)

family = sg.exponential_family(
    "half_normal",
    parameters=[std],
    natural=[-1 / (2 * std**2)],
    cumulant=sp.log(std) + sp.log(sp.pi / 2) / 2,
    variable=x,
    statistic=[x**2],
)
