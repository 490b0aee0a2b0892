"""Chernoff information: the best exponent of the error in telling hypotheses apart."""

import functools
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import ConvergenceError, DomainError, Unsupported
from symgeo.manifold.balls import Ball, Balls
from symgeo.runtime.pointwise import Pointwise
from symgeo.runtime.tiers import Floats
from symgeo.sets.exponent import EDGE, closed_gap, exponent_method
from symgeo.sets.objectives import gap_side
from symgeo.sets.products import Products


class Chernoff(NamedTuple):
    information: Any
    alpha: Any
    point: Any


class ClosestPair(NamedTuple):
    information: Any
    i: int
    j: int


class Hypotheses(Balls):
    @functools.cached_property
    def _holds_tilts(self) -> bool:
        """Whether p^α q^(1−α) lies on the segment between p and q in θ."""
        f = self.formulas
        if f.kind == "metric":
            f.need("kl")
        return Products.exist(f) and (f.kind == "bregman" or bool(gap_side(f, "bhattacharyya")))

    @functools.cached_property
    def _exponent(self) -> Pointwise | None:
        f, flat = self.formulas, self._holds_tilts
        if not flat:
            self._jensen("bhattacharyya")  # type: ignore[attr-defined]  # It says what is lacking.
        elif not closed_gap(f):
            return None
        return exponent_method(f, self._signature("chernoff", (2,), "p", "q"), flat)

    def chernoff(self, p: Any, q: Any, *, errors: str = "raise") -> Chernoff:
        """max over α of −log ∫ p^α q^(1−α), that α, and the point ∝ p^α q^(1−α).

        The point is where the θ-segment meets KL(c : p) = KL(c : q). It is NaN for two points with
        no outcome in common, and None if the family is not exponential and does not hold it.

        >>> import symgeo as sg
        >>> sg.load("normal").chernoff([0.0, 1.0], [2.0, 1.0]).point
        array([1., 1.])
        """
        flat = self._holds_tilts
        if self._exponent:
            both = self._exponent(p, q, errors=errors)
            information, alpha = both[..., 0].copy(), both[..., 1].copy()
        else:
            information, alpha = self._searched(p, q, errors)
        alpha[information == 0] = 0.5  # Every α is then as good.
        time = np.where(information < np.inf, alpha, np.nan)
        point = self.geodesic(q, p, time, 1, errors=errors) if flat else None
        np.rint(alpha, out=alpha, where=(alpha <= EDGE) | (alpha >= 1 - EDGE))
        return Chernoff(information[()], alpha[()], point)

    def _searched(self, p: Any, q: Any, errors: str) -> tuple[Floats, Floats]:
        """By a bracketed root of the gap's slope, where no formula gives that."""
        from scipy.optimize.elementwise import find_root  # SciPy is slow to import.

        m: Any = self
        rows, given = self._rows(p=p, q=q)
        first = np.asarray(m.jeffreys(p, q, errors=errors))
        ps, qs = given.reshape(2, -1, rows.width)

        def gap_and_slope(alpha: Floats, index: Any) -> tuple[Floats, Floats]:
            a, b = rows.point(ps[index]), rows.point(qs[index])
            c = self.geodesic(b, a, alpha, 1, errors="nan")
            to_p, to_q = m.kl(c, a, errors="nan"), m.kl(c, b, errors="nan")
            return alpha * to_p + (1 - alpha) * to_q, to_p - to_q

        information, alpha = first.flatten(), np.where(np.isnan(first), np.nan, 0.5).flatten()
        index = np.flatnonzero(information > 0)
        if len(index):
            found = find_root(
                lambda x, i: gap_and_slope(x, i)[1], (1e-5, 1 - 1e-5), args=(index,),
                tolerances={"xatol": 1e-12},
            )  # fmt: skip
            alpha[index] = np.where(found.success, found.x, np.nan)
            information[index] = gap_and_slope(alpha[index], index)[0]
        failed = np.isnan(information.reshape(first.shape)) & ~np.isnan(first)
        if errors == "raise" and failed.any():
            places = [tuple(x) for x in np.argwhere(failed).tolist()]
            raise ConvergenceError(
                f"{self.formulas.name}.chernoff: no exponent was found inside (0, 1)", places
            )
        return information.reshape(first.shape), alpha.reshape(first.shape)

    def least_chernoff(self, P: Any, *, progress: bool | None = None) -> ClosestPair:
        """The least Chernoff information between two of the hypotheses P, and their indices i < j.

        It is the exponent of the error of the Bayes test among all of them.

        >>> import symgeo as sg
        >>> sg.load("poisson").least_chernoff([1.0, 9.0, 2.0])[1:]
        (0, 2)
        """
        if len(self._set(P).complete("least_chernoff")) < 2:
            raise DomainError("P has one point: least_chernoff needs at least two hypotheses")
        values, indices = self.nearest(P, P, 2, "chernoff", progress=progress)
        i = int(values[:, 1].argmin())  # The first column is the 0 of a point with itself.
        j = next(int(j) for j in indices[i] if j != i)
        return ClosestPair(values[i, 1], min(i, j), max(i, j))

    def chernoff_ball(self, P: Any) -> Ball:
        """The c that minimises max KL(c : Pᵢ), and that radius: `chernoff` for two points."""
        f = self.formulas
        if f.kind not in ("bregman", "metric") and not gap_side(f, "bhattacharyya"):
            raise Unsupported(
                f"the Chernoff centre lies outside {f.name}: declare an exponential family, or "
                'ask for enclosing_ball(P, "kl", "left")'
            )
        return self.enclosing_ball(P, "kl", "left")
