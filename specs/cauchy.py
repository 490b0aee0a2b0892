"""Cauchy distributions by location and scale."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
scale = sp.Symbol("scale", positive=True)
z = (x - location) / scale

family = sg.from_density(
    "cauchy",
    1 / (sp.pi * scale * (1 + z**2)),
    x,
    parameters=[location, scale],
)
