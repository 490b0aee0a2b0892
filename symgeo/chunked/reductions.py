"""`fit` and the sided centroids: one pass over the chunks, and a task that pools them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dask.array as da
import numpy as np

from symgeo.chunked.blocks import NUMBER, Blocks, Layout, named, unpack
from symgeo.chunked.pairs import read_set
from symgeo.chunked.pooling import Centroid, Fit, Pool
from symgeo.chunked.tasks import located, task
from symgeo.errors import DomainError, Unsupported
from symgeo.runtime.batch import Batch
from symgeo.runtime.elsewhere import is_lazy
from symgeo.runtime.space import Space, real_array
from symgeo.sets.objectives import Sided

Mean = tuple[type[Pool], int]  # How chunks are pooled, and along which α-connection


def fit(manifold: Any, x: Any, weights: Any) -> Any:
    f = manifold.formulas
    blocks = _weighted(f.observations, "x", x, weights)
    if not any(blocks.batch.leading[:-1]) or not blocks.batch.shape[-1]:
        raise DomainError("x must hold at least one observation, along its last batch axis")
    if not f.has("statistic") and len(blocks.chunks[-1]) > 1:
        from symgeo.chunked.climbing import fit_by_scoring  # SciPy is slow to import.

        return fit_by_scoring(manifold, blocks)
    return _reduce(manifold, blocks, "fit", {}, (Fit, -1))


def centroid(
    manifold: Any, P: Any, weights: Any, measure: str | None, side: str, **options: Any
) -> Any:
    goal, space = manifold._objective(measure, side, options), manifold.formulas.space
    arrays = read_set(manifold, P, "P")
    if not len(arrays[0]):
        raise DomainError("P is empty: a centroid needs at least one point")
    if weights is not None:
        shape = (weights if is_lazy(weights) else real_array(weights, "weights")).shape
        if shape[-1:] != (len(arrays[0]),):
            raise DomainError(
                f"weights must have shape (..., {len(arrays[0])}), one for each point, got {shape}"
            )
    sided = isinstance(goal, Sided) and goal.name == "kl"
    return _reduce(
        manifold, _weighted(space, "P", space.point(arrays), weights), "centroid",
        {"measure": measure, "side": side, **options},
        (Centroid, 1 if goal.left else -1) if sided else None,
    )  # fmt: skip


def _weighted(space: Space, name: str, data: Any, weights: Any) -> Blocks:
    given = {name: data, "weights": 1.0 if weights is None else weights}
    return Blocks({name: space, "weights": replace(NUMBER, name="weights")}, given)


def _reduce(
    manifold: Any, blocks: Blocks, name: str, options: dict[str, Any], mean: Mean | None
) -> Any:
    """Over the last batch axis."""
    space, outer = manifold.formulas.space, blocks.axes[:-1]
    shapes = [blocks.batch.resolve(axes) for axes in space.axes]
    if len(blocks.chunks[-1]) == 1:
        parts = blocks.map(task(_whole, manifold, name, blocks.layout, options), name)
        finish: Any = _only
    elif mean is None:
        raise Unsupported(
            f"this {name} is found by iteration, so it needs its data in one chunk: rechunk them. "
            "Only the sided centroids work chunk by chunk."
        )
    else:
        parts = blocks.map(task(_summaries, manifold, mean), name)
        finish = task(_pooled, manifold, mean, shapes)
    results = da.blockwise(
        finish, outer, parts, blocks.axes, meta=np.empty((0,) * len(outer)), token="pool"
    )
    arrays = [unpack(results, k, shape) for k, shape in enumerate(shapes)]
    return arrays[0] if len(arrays) == 1 else tuple(arrays)


def _whole(
    manifold: Any, name: str, layout: Layout, options: dict[str, Any], corner: Any, *arrays: Any
) -> tuple[np.ndarray, ...]:
    given = named(layout, arrays)
    if not np.ndim(given["weights"]) and given["weights"] == 1:
        given["weights"] = None
    with located(corner):
        found = getattr(manifold, name)(**given, **options)
    return tuple(manifold.formulas.space.arrays(found, "p"))


def _only(blocks: Sequence[Any]) -> Any:
    return blocks[0]


def _summaries(manifold: Any, mean: Mean, corner: Any, *chunks: Any) -> np.ndarray:
    pool, arrays = mean[0](manifold, mean[1]), [real_array(x, "a chunk") for x in chunks]
    batch = Batch([x.shape for x in arrays], [*pool.seen.axes, ()], ["a chunk"] * len(arrays))
    *data, weights = (
        np.broadcast_to(x, batch.shape + axes)
        for x, axes in zip(arrays, batch.trailing, strict=True)
    )
    found = np.empty(batch.shape[:-1], object)
    for index in np.ndindex(found.shape):
        with located([start + i for start, i in zip(corner, (*index, 0), strict=True)]):
            found[index] = pool.summarise(
                pool.seen.point([x[index] for x in data]), weights[index].astype(float)
            )
    return found


def _pooled(manifold: Any, mean: Mean, shapes: Any, parts: Sequence[Any]) -> Any:
    pool = mean[0](manifold, mean[1])
    results = tuple(np.empty(parts[0].shape + shape) for shape in shapes)
    for index in np.ndindex(parts[0].shape):
        for result, x in zip(results, pool.combine([part[index] for part in parts]), strict=True):
            result[index] = x[0]
    return results
