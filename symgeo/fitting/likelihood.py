"""Maximum likelihood: through η for an exponential family, and else by Fisher scoring."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.fitting.moments import Moments, refinable, scoring_step
from symgeo.fitting.sample import Sample, read_sample
from symgeo.graph import ops
from symgeo.graph.node import Node
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method
from symgeo.runtime.space import Block, Point, Space

if TYPE_CHECKING:
    from symgeo.manifold.densities import Densities

_NO_MAXIMUM = "the likelihood of x has no maximum inside the domain"
_COUNT = ("observations",)


class Likelihood:
    def __init__(self, manifold: "Densities") -> None:
        self.manifold: Any = manifold
        self.f = f = manifold.formulas
        self.seen = f.observations
        self._moments = Moments(manifold) if f.has("statistic") else None
        self._check = formula_method(f.signature("fit", (), x=self.seen), lambda x: 0)

    def check(self, x: Any) -> None:
        """Raise unless every observation lies in the support."""
        try:
            missing = np.isnan(self._check(x)).any()
        except DomainError as error:  # `fit` has no `errors` to hint at.
            raise DomainError(str(error).partition(". Pass errors=")[0]) from None
        if missing:
            raise DomainError("x holds NaN: drop those observations first")

    def fit(self, x: Any, weights: Any) -> Any:
        f, sample = self.f, read_sample(self.seen, x, weights)
        arrays = self._moments.fit(sample) if self._moments else None
        if arrays is None or (f.space.definite and np.count_nonzero(self._singular(arrays))):
            arrays = self._carefully(x, sample)
        return f.space.point([array.reshape(sample.shape + array.shape[1:]) for array in arrays])

    def _singular(self, point: list[np.ndarray]) -> np.ndarray:
        """Whether each fit is definite only by rounding, as the covariance of too few points is."""
        space, found = self.f.space, np.zeros(len(point[0]), dtype=bool)
        for matrices in point:
            if matrices.ndim < 3 or not space.definite or _plainly_definite(matrices):
                continue
            scales = np.sqrt(np.abs(np.diagonal(matrices, axis1=-2, axis2=-1)))
            spectra = np.abs(np.linalg.eigvalsh(matrices / scales[..., None] / scales[:, None]))
            found |= spectra.min(axis=-1) < 2.0**-48 * spectra.max(axis=-1)
        return found

    def _carefully(self, x: Any, sample: Sample) -> list[np.ndarray]:
        f = self.f
        self.check(x)
        numbers = not any(block.shape for block in (*self.seen.blocks, *f.space.blocks))
        if f.has("statistic"):
            closed = numbers and f.has("from_expectation")
            return self._exact(sample) if closed else self._through_means(sample)
        if not numbers:
            raise Unsupported(f"fit the parts of {f.name} one by one: they are independent")
        return [np.array([self.scoring.fit(sample.only(k)) for k in range(len(sample.weights))])]

    @functools.cached_property
    def scoring(self) -> Any:
        from symgeo.fitting.scoring import Scoring  # SciPy is slow to import.

        return Scoring(self.manifold)

    @functools.cached_property
    def _whole(self) -> Pointwise:
        """From all the data in one formula, so that the error bounds see η cancel."""
        f = self.f
        columns = Space("x", tuple(Block(b.name, _COUNT, closed=True) for b in self.seen.blocks))

        def build(x: Point, weights: Point) -> Result:
            (w,) = weights
            terms = (ops.where(w > 0, w * t, 0) for t in f.blocks("statistic", x))
            means = tuple(ops.total(term) / ops.total(w) for term in terms)
            values, requires = f.inverse("from_expectation", means)
            return Result(values, [*requires, *(abs(mean) < 2**790 for mean in means)])

        shares = Space("weights", (Block("weights", _COUNT),))
        signature = f.signature("fit", f.space, x=columns, weights=shares)
        return formula_method(signature.failing(DomainError, _NO_MAXIMUM), build)

    def _exact(self, sample: Sample) -> list[np.ndarray]:
        (array,) = sample.arrays
        x = tuple(np.moveaxis(array, -1, 0)) if self.seen.packed else array
        found = self._whole(x, sample.weights, errors="nan")
        return self.found(self.f.space.arrays(found, "p"), sample)

    def found(self, arrays: list[np.ndarray], sample: Sample) -> list[np.ndarray]:
        lost = np.flatnonzero(np.isnan(arrays[0]).any(axis=tuple(range(1, arrays[0].ndim))))
        if len(lost):
            place = [*map(int, np.unravel_index(lost[0], sample.shape))] if sample.shape else ""
            raise DomainError(
                f"{self.f.name}.fit{place}: {_NO_MAXIMUM}, as no parameters represent the mean of "
                "its statistic. Are the observations too few, all equal, or on a boundary?"
            )
        return arrays

    @functools.cached_property
    def statistic(self) -> Pointwise:
        f = self.f
        signature = f.signature("fit", f.coordinates("expectation").free("η"), x=self.seen)
        return formula_method(signature, lambda x: f.blocks("statistic", x), entrywise=False)

    @functools.cached_property
    def step(self) -> Pointwise:
        """One observation's share of the scoring step g⁻¹ ∂ log p."""
        f = self.f
        signature = f.signature("fit", f.space.free("steps"), x=self.seen, p=f.space)
        build = functools.partial(scoring_step, f)
        return formula_method(signature, build, entrywise=False, floor=2.0**-200)

    def _through_means(self, sample: Sample) -> list[np.ndarray]:
        f, space = self.f, self.f.space
        means = f.coordinates("expectation")
        eta = sample.mean(self.statistic, means)
        found = self.manifold.from_expectation(means.point(eta), errors="nan")
        point = self.found(space.arrays(found, "p"), sample)
        if not refinable(f):
            return point
        # η cancels for concentrated data, while the scores about a near point do not.
        nudged = [x * (1 + 2.0**-50 * (-1) ** k) for k, x in enumerate(eta)]
        if len(eta) == 1 and means.packed:
            nudged = [eta[0] * (1 + 2.0**-50 * (-1.0) ** np.arange(eta[0].shape[-1]))]
        other = self.manifold.from_expectation(means.point(nudged), errors="nan")
        change = [b - a for a, b in zip(point, space.arrays(other, "p"), strict=True)]
        for _ in range(6):
            if all(map(_negligible, change, point, strict=True)):
                break
            change = sample.mean(self.step, space, space.point([x[:, None] for x in point]))
            point = [x + step for x, step in zip(point, change, strict=True)]
        point[0][self._singular(point)] = np.nan
        return self.found(point, sample)


@functools.cache
def _shrunk() -> Pointwise:
    """0 where a matrix stays positive definite with a little less on its diagonal."""

    def build(x: Point) -> Node:
        less = x[0] * (1 - 2.0**-44 * ops.size("d") * ops.identity("d"))
        return ops.where(ops.every(ops.pivots(less) > 0), 0, 1)

    space = Space("the matrices", (Block("matrix", ("d", "d")),))
    return formula_method(Signature("fit", {"matrix": space}), build)


def _plainly_definite(matrices: np.ndarray) -> bool:
    return not np.count_nonzero(_shrunk()(matrices, errors="nan"))


def _negligible(change: np.ndarray, value: np.ndarray) -> bool:
    axes = tuple(range(1, value.ndim))
    return bool((np.abs(change).max(axis=axes) <= 1e-12 * np.abs(value).max(axis=axes)).all())
