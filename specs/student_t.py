"""Student's t distributions by location and scale, for fixed degrees of freedom."""

import sympy as sp

import symgeo as sg

location, x = sp.symbols("location x", real=True)
scale, df = sp.symbols("scale df", positive=True)
z = (x - location) / scale
height = sp.gamma((df + 1) / 2) / (sp.gamma(df / 2) * sp.sqrt(sp.pi * df))

family = sg.from_density(
    "student_t",
    height / scale * (1 + z**2 / df) ** (-(df + 1) / 2),
    x,
    parameters=[location, scale],
    constants=[df],
)
