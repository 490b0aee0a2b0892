"""Categorical distributions by all n probabilities. An observation is a one-hot vector."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
p = sp.IndexedBase("p", shape=(n,), nonnegative=True)
x = sp.IndexedBase("x", shape=(n,), integer=True, nonnegative=True)

family = sg.mixture_family(
    "categorical",
    parameters=[p],
    negentropy=sp.Sum(p[i] * sp.log(p[i]), each),
    domain=[sp.Eq(sp.Sum(p[i], each), 1)],
    variable=x,
    statistic=[x[i]],
    support=[sp.Eq(sp.Sum(x[i], each), 1)],
)
