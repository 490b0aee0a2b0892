"""Matrices of a measure between two sets, and nearest neighbours."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from symgeo.errors import DomainError
from symgeo.graph.divergences import FORMS
from symgeo.graph.node import LOOPS
from symgeo.manifold.base import Base, per_instance
from symgeo.runtime.pointwise import Pointwise
from symgeo.runtime.space import real_array
from symgeo.runtime.tiers import Runner
from symgeo.sets import matrix, points
from symgeo.sets.cone import direct_model, distance_tiles
from symgeo.sets.matrix import Measure, Tiles
from symgeo.sets.objectives import gap_side
from symgeo.sets.points import PointSet
from symgeo.sets.products import Products
from symgeo.sets.split import Split, split_jensen, split_program

_SYMMETRIC = ("jeffreys", "hellinger", "jensen_shannon", "skew_kl", "fisher_rao", "chernoff")
_SKEWED = ("jensen", "bhattacharyya", "renyi")  # Symmetric at α = ½
MEASURES = ("kl", "bregman", *_SKEWED, *_SYMMETRIC, "extended_kl", "partition_jensen")
Tiler = Callable[[PointSet, PointSet], Tiles | None]


def is_left(side: str) -> bool:
    if side not in ("left", "right"):
        raise ValueError(f'side must be "left" or "right", got {side!r}')
    return side == "left"


class Neighbours(Base):
    def _set(self, given: Any, name: str = "P", errors: str = "raise") -> PointSet:
        check = self._validator(name)
        return points.read(self.formulas.space, given, name, check=check, errors=errors)

    @per_instance
    def _validator(self, name: str) -> Pointwise:
        return points.validator(self.formulas.space, name, tuple(self.formulas.constants.items()))

    @per_instance
    def _check_options(self, name: str, *options: str) -> None:
        try:
            inspect.signature(getattr(self, name)).bind(None, None, **dict.fromkeys(options))
        except TypeError as error:
            raise TypeError(f"the measure {name}: {error}") from None

    def _two_point(self, measure: str | None, options: dict[str, Any]) -> tuple[str, Any]:
        """The measure's name, and its method with the options bound."""
        name = measure or ("fisher_rao" if self.formulas.kind == "metric" else "kl")
        if name not in MEASURES:
            raise ValueError(f"measure must be one of {', '.join(MEASURES)}; got {name!r}")
        method = getattr(self, name)
        self._check_options(name, *options)
        for option, value in options.items():
            if option == "errors":
                raise TypeError("a reduction over a set has no `errors`: drop the bad points first")
            if real_array(value, option).ndim or value != value:
                raise DomainError(f"{option} must be one number for a set of points, got {value}")
        if name == "chernoff":
            return name, lambda p, q, errors: method(p, q, errors=errors).information
        return name, functools.partial(method, **options)

    def _measure(self, measure: str | None, options: dict[str, Any]) -> Measure:
        if options or not isinstance(measure, str | None):
            return self._with_options(measure, options)
        return self._plain_measure(measure)  # type: ignore[no-any-return]

    @per_instance
    def _plain_measure(self, measure: str | None) -> Measure:
        return self._with_options(measure, {})

    def _with_options(self, measure: str | None, options: dict[str, Any]) -> Measure:
        name, function = self._two_point(measure, options)
        alpha = float(options.get("alpha", 0.5))

        def tiles(P: PointSet, Q: PointSet) -> Tiles | None:
            # Against a single point, the pointwise method shares as much.
            tiler = self._tiler(name, alpha) if min(len(P), len(Q)) > 1 else None
            return tiler and tiler(P, Q)  # type: ignore[return-value]

        symmetric = name in _SYMMETRIC or (name in _SKEWED and alpha == 0.5)
        return Measure(name, function, symmetric, tiles)

    @per_instance
    def _products(self, direction: str) -> Products:
        return Products(self.formulas, direction)

    @per_instance
    def _tiler(self, name: str, alpha: float) -> Tiler | None:
        f = self.formulas
        if name == "fisher_rao":
            model = direct_model(f)
            if model:
                return distance_tiles(f, model)
            return self._split("_distance") if f.has("to_model") else None
        if not Products.exist(f):
            return self._split(f"_{name}") if name in ("kl", "jeffreys") and f.has(name) else None
        if name == "bregman":
            return self._products("reversed" if f.kind == "exponential" else "kl")
        if name in ("kl", "jeffreys") or (name, alpha) == ("renyi", 1):
            return self._products("kl" if name == "renyi" else name)
        side = gap_side(f, name) if name in FORMS else None
        if side and f.has(f"{side}_potential") and 0 < alpha < 1:
            return split_jensen(f, side, FORMS[name], alpha)
        return None

    def _split(self, method: str) -> Tiler:
        """Tiles of a pointwise method, if it turns out to be a closed formula."""
        split = functools.cache(functools.partial(split_program, self.formulas))

        def tiles(P: PointSet, Q: PointSet) -> Tiles | None:
            work = getattr(self, method).work(tuple(P.sizes.items()))
            if not isinstance(work, Runner) or any(x.op in LOOPS for x in work.program.nodes):
                return None
            found: Split = split(work.program)
            return found(P, Q)

        return tiles

    def pairwise(
        self, P: Any, Q: Any = None, measure: str | None = None, *,
        errors: str = "raise", progress: bool | None = None, **options: Any,
    ) -> Any:  # fmt: skip
        """The matrix of `measure(P[i], Q[j], **options)`, of shape `(len(P), len(Q))`.

        `measure` names a two-point method: "kl" unless the family has only a metric. Without Q, P
        is measured against itself. A long call shows a progress bar unless `progress` is False.

        >>> import symgeo as sg
        >>> sg.load("poisson").pairwise([1.0, 2.0]).round(4)
        array([[0.    , 0.3069],
               [0.3863, 0.    ]])
        """
        sets = self._set(P, "P", errors), None if Q is None else self._set(Q, "Q", errors)
        chosen = self._measure(measure, options)
        return matrix.pairwise(chosen, *sets, errors=errors, progress=progress)

    def nearest(
        self, P: Any, Q: Any, k: int = 1, measure: str | None = None, *,
        errors: str = "raise", progress: bool | None = None, **options: Any,
    ) -> tuple[Any, Any]:  # fmt: skip
        """The k smallest `measure(P[i], Q[j])` for each i, ascending, and their indices j.

        Both have shape `(len(P), k)`; the matrix is never built. Ties go to the lower index, and a
        point of P that holds NaN gets NaN and −1.

        >>> import symgeo as sg
        >>> sg.load("poisson").nearest([1.0, 6.0], [2.0, 5.0, 9.0], k=2)[1]
        array([[0, 1],
               [1, 2]])
        """
        sets, chosen = (
            (self._set(P, "P", errors), self._set(Q, "Q")),
            self._measure(measure, options),
        )
        return matrix.nearest(chosen, *sets, k, errors=errors, progress=progress)
