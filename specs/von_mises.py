"""Von Mises distributions on the circle, by location and concentration."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
concentration = sp.Symbol("concentration", positive=True)

family = sg.exponential_family(
    "von_mises",
    parameters=[location, concentration],
    natural=[concentration * sp.cos(location), concentration * sp.sin(location)],
    cumulant=sp.log(2 * sp.pi * sp.besseli(0, concentration)),
    periodic={location: 2 * sp.pi},
    variable=x,
    statistic=[sp.cos(x), sp.sin(x)],
    support=sp.Interval(-sp.pi, sp.pi),
)
