"""Normal distributions of n independent entries, by their means and standard deviations."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
mean = sp.IndexedBase("mean", shape=(n,), real=True)
std = sp.IndexedBase("std", shape=(n,), positive=True)
x = sp.IndexedBase("x", shape=(n,), real=True)

family = sg.exponential_family(
    "diagonal_normal",
    parameters=[mean, std],
    natural=[mean[i] / std[i] ** 2, -1 / (2 * std[i] ** 2)],
    cumulant=sp.Sum(mean[i] ** 2 / (2 * std[i] ** 2) + sp.log(sp.sqrt(2 * sp.pi) * std[i]), each),
    variable=x,
    statistic=[x[i], x[i] ** 2],
)
