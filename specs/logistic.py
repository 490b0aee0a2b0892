"""Logistic distributions by location and scale."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
scale = sp.Symbol("scale", positive=True)
z = (x - location) / scale

family = sg.from_density(
    "logistic",
    1 / (4 * scale * sp.cosh(z / 2) ** 2),
    x,
    parameters=[location, scale],
)
