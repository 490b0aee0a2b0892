"""Multivariate normal distributions of mean 0, by covariance."""

import sympy as sp

import symgeo as sg

d = sp.Symbol("d", integer=True)
cov = sp.MatrixSymbol("cov", d, d)
x = sp.MatrixSymbol("x", d, 1)

family = sg.exponential_family(
    "centered_mvn",
    parameters=[cov],
    natural=[-cov.I / 2],
    cumulant=(sp.log(sp.det(cov)) + d * sp.log(2 * sp.pi)) / 2,
    domain=[sp.Q.positive_definite(cov)],
    variable=x,
    statistic=[x * x.T],
    isometry=sg.models.PositiveCone(cov),
)
