"""Normal distributions by mean and standard deviation."""

import sympy as sp

import symgeo as sg

mean, x = sp.symbols("mean x", real=True)
std = sp.Symbol("std", positive=True)

family = sg.exponential_family(
    "normal",
    parameters=[mean, std],
    natural=[mean / std**2, -1 / (2 * std**2)],
    cumulant=mean**2 / (2 * std**2) + sp.log(std) + sp.log(2 * sp.pi) / 2,
    variable=x,
    statistic=[x, x**2],
)
