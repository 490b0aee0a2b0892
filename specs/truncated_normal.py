"""Normal distributions cut to [lower, upper], by the mean and deviation before the cut."""

import sympy as sp

import symgeo as sg

mean, lower, upper, x = sp.symbols("mean lower upper x", real=True)
std = sp.Symbol("std", positive=True)
low, high = ((end - mean) / (sp.sqrt(2) * std) for end in (lower, upper))
mass = (sp.erf(high) - sp.erf(low)) / 2

family = sg.exponential_family(
    "truncated_normal",
    parameters=[mean, std],
    constants=[lower, upper],
    natural=[mean / std**2, -1 / (2 * std**2)],
    cumulant=mean**2 / (2 * std**2) + sp.log(sp.sqrt(2 * sp.pi) * std * mass),
    domain=[lower < upper],
    variable=x,
    statistic=[x, x**2],
    support=sp.Interval(lower, upper),
)
