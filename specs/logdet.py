"""The log-determinant (Stein, or Burg) divergence of positive-definite matrices."""

import sympy as sp

import symgeo as sg

d = sp.Symbol("d", integer=True)
x = sp.MatrixSymbol("x", d, d)

family = sg.bregman_family(
    "logdet",
    parameters=[x],
    generator=-sp.log(sp.det(x)),
    domain=[sp.Q.positive_definite(x)],
)
