"""Wishart distributions by degrees of freedom and scale matrix."""

import sympy as sp

import symgeo as sg

d = sp.Symbol("d", integer=True)
df = sp.Symbol("df", positive=True)
scale = sp.MatrixSymbol("scale", d, d)
x = sp.MatrixSymbol("x", d, d)

family = sg.exponential_family(
    "wishart",
    parameters=[df, scale],
    natural=[(df - d - 1) / 2, -scale.I / 2],
    cumulant=df / 2 * sp.log(sp.det(2 * scale)) + sp.log(sp.multigamma(df / 2, d)),
    domain=[df > d - 1, sp.Q.positive_definite(scale)],
    variable=x,
    statistic=[sp.log(sp.det(x)), x],
    support=[sp.Q.positive_definite(x)],
)
