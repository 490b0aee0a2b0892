"""Categorical distributions by n logits. An observation is a one-hot vector."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
logits = sp.IndexedBase("logits", shape=(n,), real=True)
x = sp.IndexedBase("x", shape=(n,), integer=True, nonnegative=True)

family = sg.exponential_family(
    "categorical_logits",
    parameters=[logits],
    cumulant=sp.log(sp.Sum(sp.exp(logits[i]), each)),
    variable=x,
    statistic=[x[i]],
    support=[sp.Eq(sp.Sum(x[i], each), 1)],
)
