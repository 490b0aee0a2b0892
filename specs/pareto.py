"""Pareto distributions by tail index, above a fixed minimum."""

import sympy as sp

import symgeo as sg

index, minimum, x = sp.symbols("index minimum x", positive=True)

family = sg.exponential_family(
    "pareto",
    parameters=[index],
    constants=[minimum],
    natural=[-index - 1],
    cumulant=-sp.log(index) - index * sp.log(minimum),
    variable=x,
    statistic=[sp.log(x)],
    support=sp.Interval(minimum, sp.oo),
)
