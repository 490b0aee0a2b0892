"""`pairwise` and `nearest`, with a task for each chunk of P and chunk of Q."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from dask.utils import parse_bytes

from symgeo.chunked.blocks import Blocks, starts, unpack
from symgeo.chunked.tasks import located, task
from symgeo.errors import DomainError

_MERGED = 8  # Lists of neighbours that one task merges


def read_set(manifold: Any, points: Any, name: str) -> list[da.Array]:
    """The arrays of a set, which all have its one batch axis."""
    blocks = Blocks({name: manifold.formulas.space}, {name: points})
    if len(blocks.chunks) != 1:
        raise DomainError(
            f"{name} must be a set of points of {manifold.name}, with one batch axis, "
            f"but its batch shape is {blocks.batch.shape}"
        )
    chunks = tuple(filter(None, blocks.chunks[0])) or (0,)
    return [
        da.broadcast_to(array, blocks.batch.shape + axes).rechunk((chunks, *axes))
        for array, axes in zip(blocks.arrays, blocks.batch.trailing, strict=True)
    ]


def _split(arrays: list[da.Array], most: int) -> list[da.Array]:
    """With no chunk of more than `most` points."""
    pieces = [(size, max(1, math.ceil(size / most))) for size in arrays[0].chunks[0]]
    chunks = tuple((size + k) // count for size, count in pieces for k in range(count))
    return [array.rechunk({0: chunks}) for array in arrays]


def _match(P: list[da.Array], Q: list[da.Array]) -> None:
    for a, b in zip(P, Q, strict=True):
        if a.shape[1:] != b.shape[1:]:
            raise DomainError(
                f"the points of P have shape {a.shape[1:]}, but those of Q have shape {b.shape[1:]}"
            )


def _tiles(function: Callable[..., Any], P: list[da.Array], Q: list[da.Array]) -> da.Array:
    """Blocks of `function(i, j, *P, *Q)` on the chunks that start at i and j."""
    rows, columns = P[0].chunks[0], Q[0].chunks[0]
    indexed: list[Any] = [starts(rows), ("i",), starts(columns), ("j",)]
    for k, (axis, array) in enumerate([*(("i", x) for x in P), *(("j", x) for x in Q)]):
        indexed += [array, (axis, *(f"t{k}.{i}" for i in range(1, array.ndim)))]
    return da.blockwise(
        function, ("i", "j"), *indexed, align_arrays=False, concatenate=True, token="pairs",
        adjust_chunks={"i": rows, "j": columns}, meta=np.empty((0, 0)),
    )  # fmt: skip


def _sets(manifold: Any, arrays: Sequence[np.ndarray]) -> tuple[Any, Any]:
    point, half = manifold.formulas.space.point, len(arrays) // 2
    return point(arrays[:half]), point(arrays[half:])


def pairwise(
    manifold: Any, P: Any, Q: Any, measure: str | None, errors: str, progress: Any, **options: Any
) -> da.Array:
    mirrored = manifold._measure(measure, options).symmetric and Q is None
    first = read_set(manifold, P, "P")
    second = first if Q is None else read_set(manifold, Q, "Q")
    _match(first, second)
    # A tile must fit in memory, however long the chunks of the two sets are.
    entries = parse_bytes(dask.config.get("array.chunk-size")) // 8
    side = math.isqrt(entries)
    heights, widths = (max(1, min(side, max(x[0].chunks[0]))) for x in (first, second))
    first, second = _split(first, entries // widths), _split(second, entries // heights)
    options |= {"measure": measure, "errors": errors, "progress": False}
    return _tiles(task(_matrix, manifold, mirrored, options), first, second)


def _matrix(
    manifold: Any, mirrored: bool, options: dict[str, Any], i: Any, j: Any, *arrays: Any
) -> np.ndarray:
    P, Q = _sets(manifold, arrays)
    if mirrored and i > j:  # The same sums as above the diagonal, so that the two agree exactly
        with located([j, i]):
            return manifold.pairwise(Q, P, **options).T
    with located([i, j]):
        return manifold.pairwise(P, None if mirrored and i == j else Q, **options)


def nearest(
    manifold: Any, P: Any, Q: Any, k: int, measure: str | None, errors: str, progress: Any,
    **options: Any,
) -> tuple[da.Array, da.Array]:  # fmt: skip
    manifold._measure(measure, options)
    first, second = read_set(manifold, P, "P"), read_set(manifold, Q, "Q")
    _match(first, second)
    if not 1 <= operator.index(k) <= len(second[0]):
        raise DomainError(
            f"k must be from 1 to {len(second[0])}, the number of points in Q, got {k}"
        )
    options |= {"measure": measure, "errors": errors, "progress": False}
    tiles = _tiles(task(_nearest, manifold, k, options), first, second)
    best = da.reduction(
        tiles, _unchanged, _Merge(k), axis=1, dtype=float, split_every=_MERGED, concatenate=False,
        meta=np.empty(0), name="nearest",
    )  # fmt: skip
    return unpack(best, 0, [k]), unpack(best, 1, [k], np.int64)


def _nearest(manifold: Any, k: int, options: dict[str, Any], i: Any, j: Any, *arrays: Any) -> Any:
    count = len(arrays[-1])
    with located([i, j]):
        values, indices = manifold.nearest(*_sets(manifold, arrays), min(k, count), **options)
    return values, np.where((indices >= 0) & (indices < count), indices + j, indices)


def _unchanged(block: Any, axis: Any = None, keepdims: bool = True) -> Any:
    return block


class _Merge:
    """The k best of several lists. They come in the order of Q, so ties go to the lower index."""

    def __init__(self, k: int) -> None:
        self.k = k

    def __call__(self, lists: Any, axis: Any = None, keepdims: bool = True) -> Any:
        lists = lists if isinstance(lists, list) else [lists]
        values, indices = (np.concatenate(parts, axis=1) for parts in zip(*lists, strict=True))
        order = np.argsort(values, axis=1, kind="stable")[:, : self.k]
        return np.take_along_axis(values, order, 1), np.take_along_axis(indices, order, 1)
