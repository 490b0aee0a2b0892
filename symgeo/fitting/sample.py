"""Weighted observations, checked and laid out as one flat data set for each fit."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import DomainError
from symgeo.runtime.batch import Batch
from symgeo.runtime.space import Space, real_array
from symgeo.runtime.tiers import Floats

_CHUNK_DOUBLES = 2**20


class Sample(NamedTuple):
    """Each array of `arrays` is `(fits, count, *axes)`, and `weights` is `(fits, count)`."""

    space: Space
    shape: tuple[int, ...]  # The batch axes of the fits
    arrays: list[Floats]
    weights: Floats

    def only(self, fit: int) -> "Sample":
        """One data set, without the observations that have no weight."""
        kept = self.weights[fit] > 0
        arrays = [array[fit][kept][None] for array in self.arrays]
        return Sample(self.space, (), arrays, self.weights[fit][kept][None])

    def chunks(self) -> Iterator[tuple[Any, Floats]]:
        """Observations and their weights, few enough that a matrix for each stays small."""
        fits, count = self.weights.shape
        width = sum(max(array.shape[2:], default=1) ** 2 for array in self.arrays)
        step = max(1, _CHUNK_DOUBLES // (width * max(fits, 1)))
        for first in range(0, count, step):
            part = slice(first, first + step)
            yield self.space.point([x[:, part] for x in self.arrays]), self.weights[:, part]

    def mean(self, method: Any, result: Space, *points: Any) -> list[Floats]:
        """The weighted mean of `method(x, *points)`, whose values lie in `result`."""
        sums = []
        for x, weights in self.chunks():
            values = result.arrays(method(x, *points), "x")
            sums.append([_weighted(value, weights) for value in values])
        total = self.weights.sum(axis=1)
        added = (functools.reduce(np.add, parts) for parts in zip(*sums, strict=True))
        return [(value.T / total).T for value in added]


def _weighted(values: Floats, weights: Floats) -> Floats:
    """An observation with no weight adds nothing, even where its value is infinite."""
    weights = weights.reshape(weights.shape + (1,) * (values.ndim - 2))
    terms = np.where(weights > 0, values, 0) * weights
    with np.errstate(invalid="ignore"):  # NumPy sums pairwise only along the last axis.
        return np.ascontiguousarray(np.moveaxis(terms, 1, -1)).sum(axis=-1)


def read_sample(space: Space, x: Any, weights: Any) -> Sample:
    arrays = space.arrays(x, "x")
    given = real_array(1.0 if weights is None else weights, "weights").astype(float)
    shapes = [*(array.shape for array in arrays), given.shape]
    batch = Batch(shapes, [*space.axes, ()], ["x"] * len(arrays) + ["weights"])
    if not any(batch.leading[:-1]) or not batch.shape[-1]:
        raise DomainError("x must hold at least one observation, along its last batch axis")
    if any(np.isnan(array).any() for array in arrays):
        raise DomainError("x holds NaN: drop those observations first")
    if not (np.isfinite(given) & (given >= 0)).all():
        place = np.argwhere(~(np.isfinite(given) & (given >= 0)))[0].tolist()
        raise DomainError(f"weights{place or ''} must be finite and >= 0, got {given[*place]}")
    count = batch.shape[-1]
    given = np.broadcast_to(given, batch.shape).reshape(-1, count)
    largest = given.max(axis=1, keepdims=True)
    if not largest.all():
        raise DomainError("weights must not all be 0")
    flat = [
        np.broadcast_to(array, batch.shape + axes).reshape(-1, count, *axes)
        for array, axes in zip(arrays, batch.trailing, strict=False)
    ]
    # Scaling by a power of two is exact, and keeps the sums from overflowing.
    return Sample(space, batch.shape[:-1], flat, np.ldexp(given, -np.frexp(largest)[1]))
