"""Half the squared Euclidean distance."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
x = sp.IndexedBase("x", shape=(n,), real=True)

family = sg.bregman_family(
    "squared_euclidean",
    parameters=[x],
    generator=sp.Sum(x[i] ** 2, each) / 2,
)
