"""The KL divergence of vectors that need not sum to 1, and may hold zeros."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
x = sp.IndexedBase("x", shape=(n,), nonnegative=True)

family = sg.bregman_family(
    "generalized_kl",
    parameters=[x],
    generator=sp.Sum(x[i] * sp.log(x[i]) - x[i], each),
)
