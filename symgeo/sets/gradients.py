"""The values and pulls of a measure, by differentiating its formula, be that an integral."""

import functools
from collections.abc import Callable

from symgeo.graph import ops
from symgeo.graph.calculus import gradient
from symgeo.graph.divergences import FORMS
from symgeo.graph.node import Node, like, substitute
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.program import vanishing
from symgeo.runtime.space import Point, number
from symgeo.sets.average import Average

# (x, c, α) ↦ the value and the pull, or the covector of the pull
Terms = Callable[[Point, Point, Node], tuple[Node, Point]]
_ALPHA = number("alpha")


class Gradients:
    """`raised` says whether `terms` gives the pull itself."""

    def __init__(self, f: Formulas, terms: Terms, *, raised: bool = False) -> None:
        self.f, self._terms, self._raised = f, terms, raised
        self.mean = functools.cache(self._mean)

    def _pull(self, c: Point, covector: Point) -> Point:
        return covector if self._raised else self.f.raise_index(c, covector)

    @functools.cached_property
    def pulls(self) -> Pointwise:
        """(x, c, α) ↦ the pull of each point, with the accuracy of any closed form."""
        f = self.f

        def build(x: Point, c: Point, alpha: Point) -> Point:
            return self._pull(c, self._terms(x, c, *alpha)[1])

        signature = f.signature("centroid", f.tangents, x=f.space, c=f.space, alpha=_ALPHA)
        return formula_method(signature, vanishing(build), entrywise=False)

    def _mean(self, saturating: bool) -> Average:
        """The mean value and then the mean pull; if `saturating`, those of −log Σ w e^(−value)."""

        def terms(x: Point, c: Point, alpha: Point) -> list[Node]:
            value, slopes = self._terms(x, c, *alpha)
            if not saturating:
                return [value, *slopes]
            share = ops.exp(-value)
            return [share, *(share * slope for slope in slopes)]

        def finish(means: Point, c: Point, alpha: Point) -> Result:
            value, *slopes = means
            if saturating:
                value, slopes = -ops.log(value), [slope / value for slope in slopes]
            return Result([value, *self._pull(c, tuple(slopes))])

        return Average(self.f, self.f.space, terms, finish, [self.f.space, _ALPHA])


def of_divergence(f: Formulas, name: str, gap: str | None, left: bool) -> Gradients | None:
    """Unscaled, with the centre on the `left` or not. `gap` is the formula of a Jensen form."""

    def measure(p: Point, q: Point, alpha: Node) -> Node:
        if gap is None:
            return f.scalar(name, p, q)
        gaps = [f.scalar(gap, p, q, w) for w in FORMS[name].weights(alpha)]
        return FORMS[name].finish(alpha, *gaps)

    def terms(x: Point, c: Point, alpha: Node) -> tuple[Node, Point]:
        free = like("centre", c)
        value = measure(free, x, alpha) if left else measure(x, free, alpha)
        slopes = [ops.spread(-s, y.shape) for s, y in zip(gradient(value, free), free, strict=True)]
        value, *slopes = substitute([value, *slopes], dict(zip(free, c, strict=True)))
        return value, tuple(slopes)

    return Gradients(f, terms) if f.has(gap or name) and f.has("raise_index") else None


def of_distance(f: Formulas, log: Callable[[Point, Point], Point]) -> Gradients:
    """For half the squared distance, from the closed form of the logarithm."""

    def terms(x: Point, c: Point, alpha: Node) -> tuple[Node, Point]:
        pull = tuple(ops.spread(v, y.shape) for v, y in zip(log(c, x), c, strict=True))
        return f.inner(c, pull, pull) / 2, pull

    return Gradients(f, terms, raised=True)
