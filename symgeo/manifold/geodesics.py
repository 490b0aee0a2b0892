"""Geodesics of the α-connections, and the Fisher–Rao distance.

α = ±1 is straight in θ or η; α = 0 uses the family's isometry if it has one; the rest is solved.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from symgeo.errors import ConvergenceError
from symgeo.graph.calculus import along
from symgeo.manifold.base import per_instance
from symgeo.manifold.isometries import isometric_method
from symgeo.manifold.tensors import Tensors
from symgeo.runtime.pointwise import Pointwise, Signature, formula_method
from symgeo.runtime.program import vanishing
from symgeo.runtime.space import Point, real_array

_ARGUMENTS = {
    "exp": ("p", "v"),
    "log": ("p", "q"),
    "geodesic": ("p", "q", "t"),
    "transport": ("p", "q", "v"),
    "distance": ("p", "q"),
}


class Geodesics(Tensors):
    def _geodesic_signature(self, name: str) -> Signature:
        f = self.formulas
        result: Any = {"exp": f.space, "geodesic": f.space, "distance": ()}.get(name, f.tangents)
        signature = self._signature(
            "fisher_rao" if name == "distance" else name, result, *_ARGUMENTS[name]
        )
        return signature.failing(ConvergenceError, "the geodesic leaves the domain")

    @per_instance
    def _straight(self, name: str, side: str) -> Pointwise:
        f, signature = self.formulas, self._geodesic_signature(name)

        def moved(p: Point, v: Point) -> Point:
            return along(f.blocks(side, p), p, v)

        def tangent(p: Point, change: Point) -> Point:
            return f.raise_index(p, self._covector(side, p, change))

        def log(p: Point, q: Point) -> Point:
            ends = zip(f.blocks(side, p), f.blocks(side, q), strict=True)
            return tangent(p, tuple(b - a for a, b in ends))

        def exp(p: Point, v: Point) -> Point:
            return tuple(x + dx for x, dx in zip(f.blocks(side, p), moved(p, v), strict=True))

        if name in ("log", "transport"):
            build = vanishing(log) if name == "log" else lambda p, q, v: tangent(q, moved(p, v))
            return formula_method(signature, build, entrywise=False)  # type: ignore[arg-type]
        target = exp if name == "exp" else lambda p, q, t: self._mixed(side, q, p, *t)
        return self._locate(side, signature, target, lambda p, *_: p)  # type: ignore[arg-type]

    @per_instance
    def _solved(self, name: str) -> Pointwise:
        self.formulas.need("connection")
        return getattr(importlib.import_module("symgeo.solvers.geodesics"), name)(self.formulas)

    @per_instance
    def _isometric(self, name: str) -> Pointwise | None:
        return isometric_method(self.formulas, name, self._geodesic_signature(name))

    def _follow(self, name: str, alpha: Any, errors: str, *args: Any) -> Any:
        self._check_alpha(alpha)
        order = alpha if type(alpha) in (int, float) else real_array(alpha, "alpha")
        method: Callable[..., Any] | None = None
        if not getattr(order, "ndim", 0):
            if abs(order) == 1 and self.formulas.has("natural"):
                method = self._straight(name, "natural" if order == 1 else "expectation")
            elif order == 0:
                method = self._isometric(name)
        if method is None:
            return self._solved(name)(*args, order, errors=errors)
        return method(*args, errors=errors)

    @functools.cached_property
    def _distance(self) -> Pointwise:
        return self._isometric("distance") or self._solved("distance")

    def fisher_rao(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """The geodesic distance of the metric: a number for each pair.

        >>> import symgeo as sg
        >>> print(f"{sg.load('beta').fisher_rao([1, 100], [100, 1]):.8f}")
        7.10017040
        """
        return self._distance(p, q, errors=errors)

    def exp(self, p: Any, v: Any, alpha: Any = 0, *, errors: str = "raise") -> Any:
        """The end of the α-geodesic that leaves p with velocity v, after unit time."""
        return self._follow("exp", alpha, errors, p, v)

    def log(self, p: Any, q: Any, alpha: Any = 0, *, errors: str = "raise") -> Any:
        """The velocity at p of the α-geodesic that reaches q in unit time."""
        return self._follow("log", alpha, errors, p, q)

    def geodesic(self, p: Any, q: Any, t: Any, alpha: Any = 0, *, errors: str = "raise") -> Any:
        """The point at time t on the α-geodesic from p (t = 0) to q (t = 1); t broadcasts.

        >>> import symgeo as sg
        >>> sg.load("poisson").geodesic(1.0, 9.0, [0.0, 0.5, 1.0])
        array([1., 4., 9.])
        """
        return self._follow("geodesic", alpha, errors, p, q, t)

    def transport(self, p: Any, q: Any, v: Any, alpha: Any = 0, *, errors: str = "raise") -> Any:
        """v carried from p to q along their α-geodesic, parallel for the α-connection."""
        return self._follow("transport", alpha, errors, p, q, v)
