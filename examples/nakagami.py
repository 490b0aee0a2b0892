"""Nakagami distributions by shape and spread: a spec file. Run it for formulas and numbers."""

import sympy as sp

import symgeo as sg

shape, spread, x = sp.symbols("shape spread x", positive=True)

family = sg.exponential_family(
    "nakagami",
    parameters=[shape, spread],
    natural=[2 * shape - 1, -shape / spread],
    cumulant=sp.loggamma(shape) - shape * sp.log(shape / spread) - sp.log(2),
    variable=x,
    statistic=[sp.log(x), x**2],
)

if __name__ == "__main__":
    import numpy as np

    print(family)
    nakagami = family.compile()
    p, q = [2.0, 1.0], [3.0, 0.5]
    print(f"\nFrom {p} to {q}:")
    print("  KL                  ", nakagami.kl(p, q))
    print("  Fisher–Rao distance ", nakagami.fisher_rao(p, q))
    print("  geodesic midpoint   ", nakagami.geodesic(p, q, 0.5))
    P, Q = np.random.default_rng(0).uniform(0.5, 10, (2, 10**6, 2))
    print("Mean KL of a million random pairs:", nakagami.kl(P, Q).mean())
