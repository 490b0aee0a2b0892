"""Weibull distributions by shape and scale."""

import sympy as sp

import symgeo as sg

shape, scale, x = sp.symbols("shape scale x", positive=True)

family = sg.from_density(
    "weibull",
    shape / scale * (x / scale) ** (shape - 1) * sp.exp(-((x / scale) ** shape)),
    x,
    parameters=[shape, scale],
)
