"""Gumbel distributions of the maximum, by location and scale."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
scale = sp.Symbol("scale", positive=True)
z = (x - location) / scale

family = sg.from_density(
    "gumbel",
    sp.exp(-z - sp.exp(-z)) / scale,
    x,
    parameters=[location, scale],
)
