"""Laplace distributions by location and scale."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
scale = sp.Symbol("scale", positive=True)
z = (x - location) / scale

family = sg.from_density(
    "laplace",
    sp.exp(-sp.Abs(z)) / (2 * scale),
    x,
    parameters=[location, scale],
)
