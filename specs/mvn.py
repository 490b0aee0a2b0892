"""Multivariate normal distributions by mean and covariance."""

import sympy as sp

import symgeo as sg

d = sp.Symbol("d", integer=True)
mean = sp.MatrixSymbol("mean", d, 1)
cov = sp.MatrixSymbol("cov", d, d)
x = sp.MatrixSymbol("x", d, 1)

family = sg.exponential_family(
    "mvn",
    parameters=[mean, cov],
    natural=[cov.I * mean, -cov.I / 2],
    cumulant=(sp.Trace(mean.T * cov.I * mean) + sp.log(sp.det(cov)) + d * sp.log(2 * sp.pi)) / 2,
    domain=[sp.Q.positive_definite(cov)],
    variable=x,
    statistic=[x, x * x.T],
    isometry=sg.models.MultivariateNormal(mean, cov),
)
