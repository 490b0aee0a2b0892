"""Expectations under a declared density, with mpmath."""

import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp

from symgeo.errors import Unsupported
from symgeo.graph.exact import mp, precision
from symgeo.symbolic.declaration import Declaration
from symgeo.verify import quadrature
from symgeo.verify.arithmetic import Undefined, inexact, real
from symgeo.verify.evaluate import Evaluator, Point
from symgeo.verify.oracle import Oracle, Potential, flat, moved, numbers, values

_BITS, _STEP, _TOLERANCE = 160, 2.0**-60, 1e-12


def ends(support: Any, value: Evaluator) -> tuple[Any, Any, bool]:
    """The ends of a scalar's support, and whether it holds only integers."""
    whole = {sp.S.Naturals0: 0, sp.S.Naturals: 1, sp.S.Integers: -sp.oo}
    if support in whole:
        return value(sp.sympify(whole[support])), mp.inf, True
    if isinstance(support, sp.Range) and support.step == 1:
        return value(support.start), value(support.stop - 1), True
    if isinstance(support, sp.Interval):
        return value(support.start), value(support.end), False
    if isinstance(support, sp.FiniteSet) and support.sup - support.inf + 1 == len(support):
        return value(support.inf), value(support.sup), True
    raise Unsupported(f"there is no rule to integrate over {support}")


class Density(Oracle):
    """The Fisher metric as the covariance of the score, and KL as an integral."""

    exact = False

    def __init__(self, declaration: Declaration) -> None:
        super().__init__(declaration)
        own, self.variable, self.formula = declaration, declaration.variable, declaration.density
        if own.components:
            weights = (*own.coordinates, 1 - sum(own.coordinates))
            self.formula = sp.Add(*map(sp.Mul, weights, own.components, strict=True))
        self._potential = Potential(own)
        self._relations = own.support if isinstance(own.support, tuple) else ()
        self._equations = [x for x in self._relations if isinstance(x, sp.Eq)]

    @property
    def size(self) -> int:
        """The size at which the observations form a line, or a finite set."""
        if not self._equations:
            return 1
        return 3 if self.variable.is_integer else 2

    def _exponent(self, point: Point) -> tuple[np.ndarray, Any]:
        """θ and F."""
        own, (potential,) = self._potential, values([self.declaration.potential], point)
        if own.side == "natural":
            return own.affine(point), potential
        with precision(3 * mp.prec):
            natural = own.dual(point)
        return natural, natural @ own.affine(point) - potential

    def logs(self, points: Sequence[Point]) -> Callable[[Any], list[Any]]:
        """x ↦ log p(x) for each of the points, which share their constants."""
        own, x = self.declaration, self.variable
        if self.formula is not None:
            return lambda t: [
                real(mp.log(inexact(Evaluator(point | {x: t})(self.formula)))) for point in points
            ]
        exponents, carrier = [*map(self._exponent, points)], sp.sympify(own.carrier or 0)

        def logs(t: Any) -> list[Any]:
            base, *blocks = values([carrier, *own.statistic], points[0] | {x: t})
            statistic = flat(blocks)
            return [natural @ statistic - cumulant + base for natural, cumulant in exponents]

        return logs

    def expect(self, points: Sequence[Point], function: Callable[..., Sequence[Any]]) -> Any:
        """The mass at the first point, and the means of `function` of all the log-densities."""
        with precision(max(_BITS, mp.prec // 2)):
            logs = self.logs(points)

            def integrand(t: Any) -> list[Any]:
                found = logs(t)
                if found[0] == -mp.inf:
                    return [mp.zero] * (1 + len(function(*[mp.zero] * len(points))))
                density = mp.exp(found[0]) if found[0] > -(2**40) else mp.zero
                return [density, *(density * y for y in function(*found))]

            over = self._over_line if isinstance(self.variable, sp.Symbol) else self._over_tensors
            total = over(integrand, points)
        if not np.ndim(total):
            raise Undefined("the density is 0 wherever it was looked at")
        return total

    def _over_line(self, integrand: quadrature.Integrand, points: Sequence[Point]) -> Any:
        low, high, counts = ends(self.declaration.support, Evaluator(points[0]))
        if counts:
            return quadrature.summed(integrand, low, high, _TOLERANCE / 100)[0]
        own, x = self.declaration, self.variable
        formula = sp.Tuple(
            *(f for f in (self.formula, own.carrier, *own.statistic) if f is not None)
        )
        cuts: list[Any] = []
        for point in points:
            found = quadrature.cuts_of(formula, x, Evaluator(point))
            cuts += [t for t in map(inexact, found) if all(abs(t - c) > 1e-13 for c in cuts)]
        return quadrature.integrate(integrand, low, high, cuts, _TOLERANCE)[0]

    def _over_tensors(self, integrand: quadrature.Integrand, points: Sequence[Point]) -> Any:
        """Counts with a fixed total, a segment, a circle, or a single entry."""
        x, value = self.variable, Evaluator(points[0])
        shape = tuple(map(value.whole, x.shape))

        def inside(*entries: Any) -> bool:
            at = value.given({x: np.array(entries, dtype=object).reshape(shape)})
            return all(map(at, self._relations))

        def along(curve: Callable[[Any], Sequence[Any]]) -> quadrature.Integrand:
            return lambda t: integrand(np.array(curve(t), dtype=object).reshape(shape))

        count, third = int(np.prod(shape)), Fraction(1, 3)
        if self._equations and x.is_integer and x.is_nonnegative:
            box = [*map(Fraction, range(value.whole(self._equations[0].rhs) + 1))]
            cells = (cell for cell in itertools.product(box, repeat=count) if inside(*cell))
            return sum(np.array(along(list)(cell)) for cell in cells)
        low: Any = Fraction(0)
        if count == 2 and self._equations and inside(third, 1 - third) and x.is_nonnegative:
            curve, high = along(lambda t: [t, 1 - t]), Fraction(1)
        elif count == 2 and self._equations and inside(Fraction(-3, 5), Fraction(4, 5)):
            curve, high = along(lambda t: [mp.cos(inexact(t)), mp.sin(inexact(t))]), 2 * mp.pi
        elif count == 1 and all(
            getattr(r, "function", 0) == sp.Q.positive_definite for r in self._relations
        ):
            signed = self._relations or (isinstance(x, sp.IndexedBase) and x.is_nonnegative)
            curve, low, high = along(lambda t: [t]), low if signed else -mp.inf, mp.inf
            if x.is_integer:
                return quadrature.summed(curve, low + bool(x.is_positive), high, _TOLERANCE / 100)[
                    0
                ]
        else:
            raise Unsupported(f"there is no rule to integrate over {x}, of shape {shape}")
        return quadrature.integrate(curve, low, high, [], _TOLERANCE)[0]

    def moments(self, point: Point, tangent: Point, function: Callable[[Any, Any], Any]) -> Any:
        """The mass, and the means of `function(log p, score)`."""
        points = [point, moved(point, tangent, mp.mpf(_STEP))]
        return self.expect(points, lambda here, there: function(here, (there - here) / _STEP))

    def gram(self, point: Point, tangents: Sequence[Point]) -> np.ndarray:
        def products(here: Any, *there: Any) -> Any:
            scores = (np.array(there) - here) / _STEP
            return np.outer(scores, scores).ravel()

        points = [point, *(moved(point, v, mp.mpf(_STEP)) for v in tangents)]
        return numbers(self.expect(points, products)[1:]).reshape(len(tangents), -1)

    def kl(self, p: Point, q: Point) -> Any:
        return self.expect([p, q], lambda a, b: [a - b])[1]
