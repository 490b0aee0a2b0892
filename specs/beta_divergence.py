"""The β-divergences: Itakura–Saito at β = 0, generalised KL at 1, squared Euclidean at 2."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
x = sp.IndexedBase("x", shape=(n,), positive=True)
beta = sp.Symbol("beta", real=True)
term = sp.Piecewise(
    (x[i] - sp.log(x[i]) - 1, sp.Eq(beta, 0)),
    (x[i] * sp.log(x[i]) - x[i] + 1, sp.Eq(beta, 1)),
    ((x[i] ** beta - beta * x[i] + beta - 1) / (beta * (beta - 1)), True),
)

family = sg.bregman_family(
    "beta_divergence",
    parameters=[x],
    constants=[beta],
    generator=sp.Sum(term, each),
)
