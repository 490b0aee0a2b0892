"""Weighted observations, checked and laid out as one flat data set for each fit."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph.node import Dim
from symgeo.runtime.batch import batch_of, broadcast
from symgeo.runtime.space import Space, real_array
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import equal_weights

_CHUNK_DOUBLES, _ONE = 2**20, np.ones(())


class Sample(NamedTuple):
    """Each array of `arrays` is `(fits, count, *axes)`, and `weights` is `(fits, count)`."""

    space: Space
    shape: tuple[int, ...]  # The batch axes of the fits
    arrays: list[Floats]
    weights: Floats

    @property
    def sizes(self) -> dict[Dim, int]:
        pairs = zip(self.space.axes, self.arrays, strict=True)
        named = (pair for axes, x in pairs for pair in zip(axes, x.shape[2:], strict=True))
        return {dim: size for dim, size in named if isinstance(dim, str)}

    def only(self, fit: int) -> Sample:
        """One data set, without the observations that have no weight."""
        kept = slice(None) if self.weights[fit].all() else self.weights[fit] > 0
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
    given = _ONE if weights is None else real_array(weights, "weights").astype(float, copy=False)
    shapes = (*[array.shape for array in arrays], given.shape)
    batch = batch_of(shapes, (*space.axes, ()), ("x",) * len(arrays) + ("weights",))
    if not any(batch.leading[:-1]) or not batch.shape[-1]:
        raise DomainError("x must hold at least one observation, along its last batch axis")
    count = batch.shape[-1]
    flat = [
        broadcast(array, batch.shape + axes).reshape(-1, count, *axes)
        for array, axes in zip(arrays, batch.trailing, strict=False)
    ]
    if weights is None:
        return Sample(space, batch.shape[:-1], flat, equal_weights(1.0, *flat[0].shape[:2]))
    return Sample(space, batch.shape[:-1], flat, _scaled(given, batch.shape))


def _scaled(given: Floats, shape: tuple[int, ...]) -> Floats:
    if not (given.min(initial=0) >= 0 and given.max(initial=0) < np.inf):
        place = np.argwhere(~(np.isfinite(given) & (given >= 0)))[0].tolist()
        raise DomainError(f"weights{place or ''} must be finite and >= 0, got {given[*place]}")
    given = np.broadcast_to(given, shape).reshape(-1, shape[-1])
    largest = given.max(axis=1, keepdims=True)
    if not largest.all():
        raise DomainError("weights must not all be 0")
    # Scaling by a power of two is exact, and keeps the sums from overflowing.
    return np.ldexp(given, -np.frexp(largest)[1])
