"""Von Mises–Fisher distributions on the unit sphere, by concentration times mean direction."""

import sympy as sp

import symgeo as sg

n, i = sp.symbols("n i", integer=True)
each = (i, 0, n - 1)
theta = sp.IndexedBase("theta", shape=(n,), real=True)
x = sp.IndexedBase("x", shape=(n,), real=True)
kappa, order = sp.sqrt(sp.Sum(theta[i] ** 2, each)), n / 2 - 1

family = sg.exponential_family(
    "von_mises_fisher",
    parameters=[theta],
    cumulant=sp.log(sp.besseli(order, kappa)) - order * sp.log(kappa) + n / 2 * sp.log(2 * sp.pi),
    variable=x,
    statistic=[x[i]],
    support=[sp.Eq(sp.Sum(x[i] ** 2, each), 1)],
)
