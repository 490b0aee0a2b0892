"""Inverse Gaussian distributions by mean and shape.

Their metric is diag(shape / mean³, 1 / (2 shape²)), a part of the hyperbolic plane.
"""

import sympy as sp

import symgeo as sg

mean, shape, x = sp.symbols("mean shape x", positive=True)

family = sg.exponential_family(
    "inverse_gaussian",
    parameters=[mean, shape],
    natural=[-shape / (2 * mean**2), -shape / 2],
    cumulant=-shape / mean - sp.log(shape) / 2 + sp.log(2 * sp.pi) / 2,
    variable=x,
    statistic=[x, 1 / x],
    carrier=-3 * sp.log(x) / 2,
    isometry=sg.models.HyperbolicPlane(sp.sqrt(2 / mean), 1 / sp.sqrt(shape), radius=sp.sqrt(2)),
)
