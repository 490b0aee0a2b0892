"""The divergences that follow from the two potentials."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph import ops
from symgeo.graph.divergences import FORMS, INTEGRATED_GAP, side_of
from symgeo.graph.node import Node, as_node
from symgeo.manifold.base import Base, per_instance
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.program import divergence, separation
from symgeo.runtime.space import Point, real_array

_HALF = as_node(0.5)


class Divergences(Base):
    def _bregman_formula(self, side: str, p: Point, q: Point) -> Node:
        """B(p : q) of F, for the side "natural", or of F*."""
        return self.formulas.scalar("kl", *((q, p) if side == "natural" else (p, q)))

    @property
    def _side(self) -> str:
        self.formulas.need("natural")
        return "natural" if self.formulas.kind == "exponential" else "expectation"

    def _pair_method(self, name: str, build: Callable[[Point, Point], Node]) -> Pointwise:
        level = self.formulas.space.levelled
        return formula_method(
            self._signature(name, (), "p", "q"), lambda p, q: divergence(build(level(p), level(q)))
        )

    @functools.cached_property
    def _kl(self) -> Pointwise:
        return self._pair_method("kl", lambda p, q: self.formulas.scalar("kl", p, q))

    @functools.cached_property
    def _jeffreys(self) -> Pointwise:
        return self._pair_method("jeffreys", lambda p, q: self.formulas.scalar("jeffreys", p, q))

    @functools.cached_property
    def _bregman(self) -> Pointwise:
        return self._pair_method("bregman", functools.partial(self._bregman_formula, self._side))

    @per_instance
    def _closed_jensen(self, name: str, side: str, alpha: float | None, inside: bool) -> Pointwise:
        """`alpha` is None if it is an argument; `inside` says that it lies in [0, 1]."""
        f, (_, weights, finish) = self.formulas, FORMS[name]

        def build(p: Point, q: Point, given: Point = ()) -> Result:
            a = given[0] if alpha is None else as_node(alpha)
            ends = f.space.levelled(p), f.space.levelled(q)
            gaps = [divergence(f.scalar(f"{side}_jensen", *ends, w)) for w in weights(a)]
            gaps = [zero_at_ends(a, gap) for gap in gaps]
            # Between two points F is finite, by convexity.
            mixes = [] if inside else [self._mixed(side, p, q, w) for w in weights(a)]
            requires = [x for mix in mixes for x in f.inverse(f"from_{side}", mix).requires]
            return Result([finish(a, *gaps)], requires)

        arguments = ("p", "q", "alpha") if alpha is None else ("p", "q")
        return formula_method(self._jensen_signature(name, (), *arguments), build)

    def _jensen_signature(self, name: str, result: Any, *arguments: str) -> Any:
        cause = "no parameters represent α p + (1 − α) q"
        return self._signature(name, result, *arguments).failing(DomainError, cause)

    @per_instance
    def _middle(self, name: str, side: str, which: int) -> Pointwise:
        signature = self._jensen_signature(name, self.formulas.space, "p", "q", "alpha")

        def target(p: Point, q: Point, alpha: Point) -> Point:
            return self._mixed(side, p, q, FORMS[name].weights(*alpha)[which])

        return self._locate(side, signature, target, lambda p, q, alpha: p)

    @per_instance
    def _solved_jensen(self, name: str, side: str) -> Pointwise:
        """From the mixed points m: J = α B(p : m) + (1 − α) B(q : m), which is stationary in m."""
        f, (_, weights, finish) = self.formulas, FORMS[name]
        bregman = functools.partial(self._bregman_formula, side)

        def gap(p: Point, q: Point, w: Node, m: Point) -> Node:
            wanted = zip(self._mixed(side, p, q, w), f.blocks(side, m), strict=True)
            rest = self._covector(side, m, tuple(a - b for a, b in wanted))
            rounding = ops.pair(rest, f.raise_index(m, rest)) / 2  # What rounding m has added
            return w * bregman(p, m) + (1 - w) * bregman(q, m) - rounding

        def build(p: Point, q: Point, alpha: Point, *middles: Point) -> Node:
            pairs = zip(weights(*alpha), middles, strict=True)
            return finish(*alpha, *(separation(gap(p, q, w, m)) for w, m in pairs))

        signature = self._signature(name, (), "p", "q", "alpha")
        extra = {f"middle {i}": f.space for i in range(len(weights(_HALF)))}
        return formula_method(replace(signature, arguments={**signature.arguments, **extra}), build)

    @per_instance
    def _integrated(self, name: str, side: str, alpha: float | None) -> Pointwise:
        """`alpha` is None if it is an argument."""
        f, (_, weights, finish) = self.formulas, FORMS[name]
        formula = INTEGRATED_GAP[side]

        def build(p: Point, q: Point, given: Point = ()) -> Node:
            a = given[0] if alpha is None else as_node(alpha)
            if name == "hellinger" and f.has("shortfall"):  # It needs no c, which may underflow.
                return ops.sqrt(ops.minimum(1, separation(f.scalar("shortfall", p, q, a))))
            return finish(a, *(separation(f.scalar(formula, p, q, w)) for w in weights(a)))

        arguments = ("p", "q", "alpha") if alpha is None else ("p", "q")
        return formula_method(self._signature(name, (), *arguments), build)

    @functools.cached_property
    def _diverges(self) -> Pointwise:
        """NaN where ∫ p^α q^(1−α) is infinite, and else 0."""

        def build(p: Point, q: Point, alpha: Point) -> Result:
            tails = self.formulas.blocks("tail_exponents", p, q, alpha)
            return Result([as_node(0)], [tail < 0 for tail in tails])

        return formula_method(self._signature("renyi", (), "p", "q", "alpha"), build)

    def _integrate(self, name: str, side: str, p: Any, q: Any, alpha: Any, errors: str) -> Any:
        if type(alpha) is float and alpha == 0.5:
            return self._integrated(name, side, 0.5)(p, q, errors=errors)
        alpha, method = _order(alpha), self._integrated(name, side, None)
        if not _extrapolates(alpha):
            return method(p, q, alpha, errors=errors)
        if side != "natural":
            raise DomainError(f"alpha must lie in [0, 1] for {name}: it weighs a mixture")
        infinite = self._diverges(p, q, alpha, errors="nan", beyond=1.0) == 1
        limit = np.where(alpha > 1, np.inf, -np.inf) if name == "renyi" else -np.inf
        return np.where(
            infinite, limit, method(p, q, np.where(infinite, 0.5, alpha), errors=errors)
        )[()]

    @per_instance
    def _jensen(self, name: str) -> Callable[[Any, Any, Any, str], Any]:
        """(p, q, alpha, errors) ↦ the divergence, in the way that suits the family."""
        f, sides = self.formulas, getattr(self.formulas.module, "JENSEN_SIDES", [])
        wanted = FORMS[name].side
        # A mixture of given components has a potential, but its gaps are better integrated whole.
        mixes_components = f.has("line") and f.has("natural")
        if mixes_components or (wanted and wanted not in sides and f.has("log_density")):
            return functools.partial(self._integrate, name, wanted or "expectation")
        f.need("natural")
        side = side_of(name, f.name, f.kind, sides)
        infinite = np.inf if name == "renyi" else -np.inf
        beyond = infinite if side == "natural" and f.module.STEEP else None

        def solved(p: Any, q: Any, alpha: Any, errors: str) -> Any:
            count = len(FORMS[name].weights(_HALF))
            middles = [
                self._middle(name, side, k)(p, q, alpha, errors=errors) for k in range(count)
            ]
            return self._solved_jensen(name, side)(p, q, alpha, *middles, errors=errors)

        def closed(p: Any, q: Any, alpha: Any, errors: str) -> Any:
            if type(alpha) is float and alpha == 0.5:
                return self._closed_jensen(name, side, 0.5, True)(p, q, errors=errors)
            alpha = _order(alpha)
            method = self._closed_jensen(name, side, None, not _extrapolates(alpha))
            return method(p, q, alpha, errors=errors, beyond=beyond)

        return closed if f.has(f"{side}_jensen") else solved

    def kl(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """KL(p : q) = ∫ p log(p / q), in nats: a number for each pair.

        >>> import symgeo as sg
        >>> sg.load("poisson").kl(2.0, [2.0, 3.0]).round(6)
        array([0.     , 0.18907])
        """
        return self._kl(p, q, errors=errors)

    def jeffreys(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """KL(p : q) + KL(q : p)."""
        return self._jeffreys(p, q, errors=errors)

    def bregman(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """B(p : q) of the declared potential: KL(q : p) for a cumulant, and else KL(p : q)."""
        return self._bregman(p, q, errors=errors)

    def jensen(self, p: Any, q: Any, alpha: Any = 0.5, *, errors: str = "raise") -> Any:
        """α φ(p) + (1 − α) φ(q) − φ(α p + (1 − α) q), for the declared potential φ."""
        return self._jensen("jensen")(p, q, alpha, errors)

    def bhattacharyya(self, p: Any, q: Any, alpha: Any = 0.5, *, errors: str = "raise") -> Any:
        """−log ∫ p^α q^(1−α).

        >>> import symgeo as sg
        >>> float(sg.load("normal").bhattacharyya([0, 1], [2, 1]))
        0.5
        """
        return self._jensen("bhattacharyya")(p, q, alpha, errors)

    def hellinger(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """√(1 − ∫ √(p q)), which lies in [0, 1]."""
        return self._jensen("hellinger")(p, q, 0.5, errors)

    def renyi(self, p: Any, q: Any, alpha: Any, *, errors: str = "raise") -> Any:
        """log(∫ p^α q^(1−α)) / (α − 1): KL at α = 1, and `inf` where the integral diverges."""
        alpha = _order(alpha)
        return _with_limit(
            lambda safe: self._jensen("renyi")(p, q, safe, errors),
            alpha, alpha == 1, lambda: self.kl(p, q, errors=errors),
        )  # fmt: skip

    def jensen_shannon(self, p: Any, q: Any, *, errors: str = "raise") -> Any:
        """(KL(p : m) + KL(q : m)) / 2 with m = (p + q) / 2, in nats; not its root."""
        return self._jensen("jensen_shannon")(p, q, 0.5, errors)

    def skew_kl(self, p: Any, q: Any, alpha: Any, *, errors: str = "raise") -> Any:
        """(J_α(p : q) + J_α(q : p)) / (2α(1 − α)), with J_α the skew Jensen–Shannon divergence.

        It is 4 · `jensen_shannon` at α = ½, and half of `jeffreys` at α = 0 and 1.
        """
        alpha = _order(alpha)
        if _extrapolates(alpha):
            raise DomainError("alpha must lie in [0, 1] for skew_kl: it weighs a mixture")
        return _with_limit(
            lambda safe: self._jensen("skew_kl")(p, q, safe, errors),
            alpha, (alpha == 0) | (alpha == 1), lambda: self.jeffreys(p, q, errors=errors) / 2,
        )  # fmt: skip


def zero_at_ends(alpha: Node, gap: Node) -> Node:
    """A gap is 0 at α = 0 and 1, which no bound on its terms would show."""
    return ops.where(ops.equal(alpha, 0) | ops.equal(alpha, 1), 0, gap)


def _order(alpha: Any) -> Any:
    """A float, which Python compares quickly, or an array of one axis or more."""
    if type(alpha) is float:
        return alpha
    array = real_array(alpha, "alpha")
    return array if array.ndim else float(array)


def _extrapolates(alpha: Any) -> bool:
    beyond = (alpha < 0) | (alpha > 1)
    return beyond if type(beyond) is bool else bool(beyond.any())


def _with_limit(
    formula: Callable[[Any], Any], alpha: Any, edge: Any, limit: Callable[[], Any]
) -> Any:
    """`formula(alpha)`, and its `limit` on the `edge`, where it is 0/0."""
    if type(edge) is bool:
        return limit() if edge else formula(alpha)
    if not edge.any():
        return formula(alpha)
    return np.where(edge, limit(), 0.0 if edge.all() else formula(np.where(edge, 0.5, alpha)))[()]
