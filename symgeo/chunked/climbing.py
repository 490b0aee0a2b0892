"""Fisher scoring on chunks, for a density that has no sufficient statistic.

How many passes it takes is not known beforehand, so one task runs the iteration, and hands each
pass over the data to the scheduler that it is running on.
"""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

from symgeo.chunked.blocks import Blocks
from symgeo.chunked.pooling import shares_of
from symgeo.chunked.tasks import located, task
from symgeo.errors import Unsupported
from symgeo.fitting.sample import Sample
from symgeo.fitting.scoring import Climb
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import read_weights

_SKETCH = 64  # Order statistics that each chunk gives, for the starting point


class _Data:
    """Observations and weights. To Dask this is no collection, so it computes none of it."""

    def __init__(self, x: da.Array, weights: da.Array) -> None:
        self.x, self.weights = x, weights

    def each(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """`function(x, weights, *args)` of each chunk; each of `args` has an item a chunk."""
        chunks = self.x.to_delayed().ravel(), self.weights.to_delayed()
        calls = [dask.delayed(function)(*own) for own in zip(*chunks, *args, strict=True)]
        with _scheduler() as client:
            return list(dask.compute(*calls, scheduler=client))


def _scheduler() -> Any:
    """On a worker, its client; the task gives up its place among the threads while it waits."""
    if "distributed" in sys.modules:
        with contextlib.suppress(ValueError):  # This is no worker.
            sys.modules["distributed"].get_worker()
            return sys.modules["distributed"].worker_client()
    return contextlib.nullcontext()


def fit_by_scoring(manifold: Any, blocks: Blocks) -> da.Array:
    f, batch = manifold.formulas, blocks.batch
    if any(block.shape for block in (*f.observations.blocks, *f.space.blocks)):
        raise Unsupported(f"fit the parts of {f.name} one by one: they are independent")
    x, weights = (
        da.broadcast_to(array, batch.shape + axes).rechunk((*blocks.chunks, *axes))
        for array, axes in zip(blocks.arrays, batch.trailing, strict=True)
    )
    shape, climb = f.space.axes[0], dask.delayed(task(_climb, manifold), traverse=False)
    fits = [
        da.from_delayed(climb(_Data(x[index], weights[index])), shape, float)
        for index in np.ndindex(batch.shape[:-1])
    ]
    return da.stack(fits).reshape(batch.shape[:-1] + shape)


def _climb(manifold: Any, data: _Data) -> Floats:
    with np.errstate(all="ignore"):
        return np.asarray(_ChunkedClimb(manifold, data).run())


def _sample(manifold: Any, x: Any, weights: Any) -> Sample:
    sample = Sample(manifold.formulas.observations, (), [x[None]], weights[None] / weights.max())
    return sample.only(0)


def _sketch(manifold: Any, x: Any, weights: Any, start: int) -> tuple[float, float, Floats]:
    """The chunk's weight, in two factors, and observations that span it."""
    with located([start]):
        if len(x):
            manifold._likelihood.check(x)
        if not weights.any():
            return 0.0, 0.0, x[:0]
        read_weights(weights, len(weights))
    sample = _sample(manifold, x, weights)
    kept = sample.arrays[0][0]
    order = np.argsort(kept.reshape(len(kept), -1)[:, 0])
    picks = order[np.linspace(0, len(kept) - 1, min(len(kept), _SKETCH)).astype(int)]
    return float(weights.max()), sample.weights.sum(), kept[picks]


def _share(manifold: Any, name: str, y: Floats, x: Any, weights: Any, share: float) -> Any:
    """The chunk's part of the mean log-density, or of the mean score."""
    if not share:
        return 0.0
    climb = Climb(manifold._likelihood.scoring, _sample(manifold, x, weights))
    with np.errstate(all="ignore"):
        return share * getattr(climb, name)(y)


class _ChunkedClimb(Climb):
    """It starts from a sketch of the data, and takes its means over all of them."""

    def __init__(self, manifold: Any, data: _Data) -> None:
        starts = np.cumsum([0, *data.weights.chunks[0][:-1]]).tolist()
        scales, totals, sketches = zip(*data.each(task(_sketch, manifold), starts), strict=True)
        self._manifold, self._data, self._shares = manifold, data, shares_of(scales, totals)
        counts = np.array([*map(len, sketches)])
        weights = np.repeat(self._shares / np.maximum(counts, 1), counts)
        sample = _sample(manifold, np.concatenate(sketches), weights)
        super().__init__(manifold._likelihood.scoring, sample)

    def _mean(self, name: str, y: Floats) -> Any:
        return sum(self._data.each(task(_share, self._manifold, name, y), self._shares.tolist()))

    def value(self, y: Floats) -> float:
        return float(self._mean("value", y))

    def score(self, y: Floats) -> Floats:
        return self._mean("score", y)
