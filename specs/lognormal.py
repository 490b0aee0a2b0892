"""Log-normal distributions, by the mean and standard deviation of log x."""

import sympy as sp

import symgeo as sg

mu = sp.Symbol("mu", real=True)
sigma, x = sp.symbols("sigma x", positive=True)

family = sg.exponential_family(
    "lognormal",
    parameters=[mu, sigma],
    natural=[mu / sigma**2 - 1, -1 / (2 * sigma**2)],
    cumulant=mu**2 / (2 * sigma**2) + sp.log(sigma) + sp.log(2 * sp.pi) / 2,
    variable=x,
    statistic=[sp.log(x), sp.log(x) ** 2],
)
