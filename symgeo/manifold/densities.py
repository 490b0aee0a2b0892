"""The density itself: its logarithm, its entropy, maximum likelihood, and the way to SciPy."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from symgeo.graph import ops
from symgeo.graph.node import Node, all_of
from symgeo.manifold.coordinates import Coordinates
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.space import Point

_ZERO_ENOUGH = 1e-14  # An entropy changes sign, so there only its absolute error can be small.


class Densities(Coordinates):
    @functools.cached_property
    def _log_density(self) -> Pointwise:
        f = self.formulas
        anywhere = replace(f.observations, domain=lambda x: [])

        def build(x: Point, p: Point) -> Result:
            inside = all_of(c.holds for c in f.observations.domain(x))
            value = f.scalar("log_density", x, p)
            return Result([value], [ops.where(inside & f.possible(value), 1, -1) > 0])

        return formula_method(f.signature("log_density", (), x=anywhere, p=f.space), build)

    def log_density(self, x: Any, p: Any, *, errors: str = "raise") -> Any:
        """log p(x), and −inf outside the support. The batch axes of x and p broadcast.

        >>> import symgeo as sg
        >>> sg.load("exponential").log_density([0.5, -1.0], 1.0)
        array([-0.5, -inf])
        """
        return self._log_density(x, p, errors=errors, beyond=-np.inf)

    @functools.cached_property
    def _entropy(self) -> Any:
        f = self.formulas
        if not f.has("entropy") and getattr(f.module, "MULTINOMIAL", False):
            from symgeo.integrals.multinomial import entropy

            return lambda p, errors: entropy(self.to_expectation(p, errors=errors), errors)

        def build(p: Point) -> Node:
            return f.scalar("entropy", f.space.levelled(p))

        floor = 0 if any(block.get("counts") for block in f.observed) else _ZERO_ENOUGH
        return formula_method(self._signature("entropy", (), "p"), build, floor=floor)

    def entropy(self, p: Any, *, errors: str = "raise") -> Any:
        """−E[log p(x)], in nats: a number for each point.

        >>> import symgeo as sg
        >>> print(f"{sg.load('poisson').entropy(3.0):.8f}")
        1.93147020
        """
        return self._entropy(p, errors=errors)

    @functools.cached_property
    def _likelihood(self) -> Any:
        from symgeo.fitting.likelihood import Likelihood  # It loads on first use.

        return Likelihood(self)

    def fit(self, x: Any, weights: Any = None) -> Any:
        """The point that maximises Σ wᵢ log p(xᵢ); observations run along the last batch axis.

        Any batch axes before it give one fit each, and `weights` broadcast against them all.

        >>> import symgeo as sg
        >>> sg.load("normal").fit([1.0, 3.0, 7.0], weights=[1, 1, 0])
        array([2., 1.])
        """
        return self._likelihood.fit(x, weights)

    @functools.cached_property
    def _exporter(self) -> Any:
        from symgeo.fitting.to_scipy import Exporter  # SciPy is slow to import.

        return Exporter(self)

    def to_scipy(self, p: Any) -> Any:
        """The distribution at one point as a frozen SciPy distribution, for `rvs`, `cdf` and `ppf`.

        >>> import symgeo as sg
        >>> print(f"{sg.load('cauchy').to_scipy([1.0, 2.0]).ppf(0.75):.9f}")
        3.000000000
        """
        return self._exporter.distribution(p)
