"""A point of a family as a frozen SciPy distribution."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import stats

from symgeo.errors import ConvergenceError, DomainError, Unsupported
from symgeo.fitting.tables import Table
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.integrals.derived import line_at, support_of
from symgeo.runtime.pointwise import Pointwise, formula_method
from symgeo.runtime.space import Point, number
from symgeo.runtime.tiers import Floats

_MOST_COUNTS = 2**25
_DRAWS = 4  # At which one of SciPy's densities must agree with the family's


class _Continuous(stats.rv_continuous):
    """`Exporter` gives each subclass its functions."""

    at: Callable[[str, Any], Floats]
    table: Table

    def _logpdf(self, x: Floats) -> Floats:
        return self.at("log_density", x)

    def _pdf(self, x: Floats) -> Floats:
        return np.exp(self._logpdf(x))

    @property
    def _reversed(self) -> bool:
        """Whether x falls as the line's coordinate rises."""
        return bool(np.isinf(self.a) and np.isfinite(self.b))

    def _cdf(self, x: Floats) -> Floats:
        return self.table.tail(self.at("enter", x), self._reversed)

    def _sf(self, x: Floats) -> Floats:
        return self.table.tail(self.at("enter", x), not self._reversed)

    def _quantile(self, q: Floats, upper: bool) -> Floats:
        z = self.table.quantile(np.ravel(q).astype(float), upper != self._reversed)
        return self.at("leave", z).reshape(np.shape(q))

    def _ppf(self, q: Floats) -> Floats:
        return self._quantile(q, False)

    def _isf(self, q: Floats) -> Floats:
        return self._quantile(q, True)

    def _entropy(self) -> Any:
        return self.at("entropy", None)


class _Discrete(stats.rv_discrete):
    at: Callable[[str, Any], Floats]
    first: int  # The count at which `below` and `above` begin
    below: Floats  # The mass up to each count, after a 0
    above: Floats  # The mass from each count on, before a 0

    def _logpmf(self, k: Floats) -> Floats:
        return self.at("log_density", k)

    def _pmf(self, k: Floats) -> Floats:
        return np.exp(self._logpmf(k))

    def _place(self, k: Floats) -> Any:
        return np.clip(np.floor(k) - self.first + 1, 0, len(self.below) - 1).astype(int)

    def _cdf(self, k: Floats) -> Floats:
        return self.below[self._place(k)]

    def _sf(self, k: Floats) -> Floats:
        return self.above[self._place(k)]

    def _ppf(self, q: Floats) -> Any:
        return self.first - 1 + np.searchsorted(self.below, q).clip(1, len(self.below) - 1)

    def _isf(self, q: Floats) -> Any:
        return self.first - 1 + np.searchsorted(-self.above, -q).clip(1, len(self.above) - 1)

    def _entropy(self) -> Any:
        return self.at("entropy", None)


class Exporter:
    def __init__(self, manifold: Any) -> None:
        self.manifold, self.f = manifold, manifold.formulas
        self.f.need("log_density")
        self._method = functools.cache(self._compile)

    def _marks(self, p: Point) -> list[Node]:
        line = line_at(self.f, p)
        marks = [*line.peaks, *((kink, line.peaks[0][1]) for kink in line.kinks)]
        return [ops.frozen(x) for mark in marks for x in mark]

    def _compile(self, name: str) -> Pointwise:
        f = self.f
        if name == "marks":
            count = len(self._marks(f.space.variables("p")))
            return formula_method(f.signature("to_scipy", (count,), p=f.space), self._marks)

        def build(given: Point, p: Point) -> Node:
            line, (z,) = line_at(f, p), given
            if name == "enter":
                return (line.support.coordinate(z) - line.shift) / line.scale
            if name == "leave":
                return line.support.point(line.shift + line.scale * z)
            value = line.at(z)  # Far in a tail it may overflow, and needs no digits.
            return ops.where(value > -(2**20), value, -(2**20))

        signature = f.signature("to_scipy", (), z=number("z"), p=f.space)
        return formula_method(signature, build, floor=1e-12 * (name != "leave"))

    def distribution(self, p: Any) -> Any:
        f, manifold = self.f, self.manifold
        if np.ndim(manifold._validate(p)) or np.isnan(manifold._validate(p)):
            raise DomainError("to_scipy takes one point, without NaN")
        if not f.has("support"):
            return self._match(p)
        p = f.space.point([np.array(x, dtype=float) for x in f.space.arrays(p, "p")])

        def at(name: str, x: Any) -> Any:
            if name in ("entropy", "log_density"):
                return manifold.entropy(p) if x is None else manifold.log_density(x, p)
            return self._method(name)(np.clip(x, -1e308, 1e308), p)

        *ends, counts = support_of(f)
        a, b = (
            far if x is None else f.value(x, sizes={})
            for x, far in zip(ends, (-np.inf, np.inf), strict=True)
        )
        marks = self._method("marks")(p).reshape(-1, 2)
        own: dict[str, Any] = (
            _counted(at, marks, a, b)
            if counts
            else {"table": Table(functools.partial(at, "line"), marks)}
        )
        # Freezing builds a new instance of the class, so the class must hold the point.
        own |= {"at": staticmethod(at), "__doc__": ""}  # Else SciPy writes a long one, twice.
        kind = type("Distribution", (_Discrete if counts else _Continuous,), own)
        return kind(a=a, b=b, name=f.name)()

    def _candidates(self, p: Any) -> Iterator[Callable[[], Any]]:
        """SciPy's distributions of vectors and matrices, at the parameters that would match."""
        manifold, side = self.manifold, self.f.coordinates("expectation")
        eta = side.arrays(manifold.to_expectation(p), "η")
        if len(eta) == 1 and self.f.observed[0].get("counts"):
            total = np.rint(eta[0].sum())
            yield lambda: stats.multinomial(int(total), eta[0] / total)
        theta = side.arrays(manifold.to_natural(p), "θ")
        first, last = theta[0], theta[-1]
        if len(theta) == 1 and first.ndim == 1:
            length = np.linalg.norm(first)
            yield lambda: stats.dirichlet(first + 1)
            yield lambda: stats.vonmises_fisher(first / length, length)
            return
        yield lambda: stats.wishart(2 * float(first) + len(last) + 1, np.linalg.inv(-2 * last))
        mean = eta[0] if len(eta) == 2 else None
        yield lambda: stats.multivariate_normal(
            mean,
            np.linalg.inv(-2 * last)
            if last.ndim == 2
            else stats.Covariance.from_diagonal(-0.5 / last),
        )

    def _agrees(self, candidate: Any, p: Any) -> bool:
        draws = np.asarray(candidate.rvs(size=_DRAWS, random_state=np.random.default_rng(0)))
        rank = len(self.f.observations.blocks[0].shape)
        draws = draws.reshape(_DRAWS, *((1,) * rank + draws.shape[1:])[-rank:])
        theirs = getattr(candidate, "logpmf", None) or candidate.logpdf
        ours = self.manifold.log_density(draws, p)
        return np.allclose(ours, np.ravel([theirs(x) for x in draws]), rtol=1e-7, atol=1e-7)

    def _match(self, p: Any) -> Any:
        """SciPy has no general distribution of vectors: one of its own must have this density."""
        single = len(self.f.observed) == 1 and self.f.has("statistic")
        for make in self._candidates(p) if single else ():
            try:
                with np.errstate(all="ignore"):
                    if self._agrees(candidate := make(), p):
                        return candidate
            except ValueError, TypeError, OverflowError:  # Its parameters do not fit this family.
                continue
        raise Unsupported(
            f"SciPy has no distribution with the density of {self.f.name}; for a product, take "
            "`to_scipy` of each part"
        )


def _counted(at: Any, marks: Floats, low: float, high: float) -> dict[str, Any]:
    """The running sums over a range of counts, widened until what lies outside is negligible."""
    reach = 8 * marks[:, 1].max() + 32
    while True:
        first = int(max(low, np.floor(marks[:, 0].min() - reach)))
        last = int(min(high, np.ceil(marks[:, 0].max() + reach)))
        ends = at("log_density", np.array([first, last], dtype=float))
        spent = (ends < (-700 if reach < 2**14 else -45)) | [first == low, last == high]
        if spent.all() or 4 * (last - first) > _MOST_COUNTS:
            break
        reach *= 2
    masses = np.exp(at("log_density", np.arange(first, min(last, first + _MOST_COUNTS) + 1.0)))
    if not abs(masses.sum() - 1) < 1e-9:
        raise ConvergenceError(f"to_scipy tabulates {_MOST_COUNTS} counts, and the mass spans more")
    below, above = np.cumsum(masses).clip(max=1), np.cumsum(masses[::-1])[::-1].clip(max=1)
    return {"first": first, "below": np.append(0, below), "above": np.append(above, 0)}
