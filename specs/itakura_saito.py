"""The Itakura–Saito divergence of positive spectra."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
x = sp.IndexedBase("x", shape=(n,), positive=True)

family = sg.bregman_family(
    "itakura_saito",
    parameters=[x],
    generator=-sp.Sum(sp.log(x[i]), each),
)
