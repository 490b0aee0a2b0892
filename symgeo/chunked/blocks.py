"""Points as Dask arrays that are cut alike along their batch axes, and nowhere else."""

import itertools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dask.array as da
import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.runtime.batch import Batch
from symgeo.runtime.elsewhere import is_lazy, on_gpu
from symgeo.runtime.space import Space, number, real_array

NUMBER = number("the real numbers")
Layout = Sequence[tuple[str, int]]  # Each argument's name, and how many arrays it has


def _lazy_array(value: Any, argument: str) -> da.Array:
    if not is_lazy(value):
        return da.from_array(real_array(value, argument), chunks=-1)
    if not isinstance(value, da.Array):
        raise Unsupported(f"{argument} must be a Dask array: use `to_dask_array(lengths=True)`")
    if any(map(math.isnan, value.shape)):
        raise Unsupported(f"{argument} has chunks of unknown size: call `compute_chunk_sizes()`")
    if on_gpu(value._meta):
        raise Unsupported(f"the chunks of {argument} are on a GPU, which is not supported")
    if value.dtype.kind not in "fiub":
        raise DomainError(f"{argument} must hold real numbers, got dtype {value.dtype}")
    return value


def named(layout: Layout, arrays: Sequence[Any]) -> dict[str, Any]:
    """Arrays as the arguments of a method."""
    source = iter(arrays)
    return {x: next(source) if n == 1 else tuple(itertools.islice(source, n)) for x, n in layout}


def starts(chunks: Sequence[int]) -> da.Array:
    """Where each chunk starts, one to a block."""
    return da.from_array(np.cumsum([0, *chunks[:-1]]), chunks=1)


class Blocks:
    """Arguments that broadcast. `chunks` are those of the batch axes."""

    def __init__(self, spaces: Mapping[str, Space], given: Mapping[str, Any]) -> None:
        self.layout = [(name, len(space.axes)) for name, space in spaces.items()]
        arrays = [
            _lazy_array(part, name)
            for name, space in spaces.items()
            for part in space.parts(given[name], name)
        ]
        axes = [axes for space in spaces.values() for axes in space.axes]
        labels = [name for name, count in self.layout for _ in range(count)]
        self.batch = batch = Batch([array.shape for array in arrays], axes, labels)
        self.axes = tuple(f"b{k}" for k in range(len(batch.shape)))
        self._indexed: list[Any] = []
        for k, (array, leading) in enumerate(zip(arrays, batch.leading, strict=True)):
            own = range(len(leading), array.ndim)
            index = (*self.axes[len(self.axes) - len(leading) :], *(f"t{k}.{i}" for i in own))
            whole = array.rechunk(dict.fromkeys(own, -1)) if own else array
            self._indexed += [whole, index]
        found, self._indexed[::2] = da.unify_chunks(*self._indexed)
        self.chunks = tuple(found[axis] for axis in self.axes)

    @property
    def arrays(self) -> list[da.Array]:
        return self._indexed[::2]

    def empty(self) -> dict[str, Any]:
        """The arguments with no rows: a call on them checks the rest, and shows the result."""
        return named(self.layout, [np.empty((0, *axes)) for axes in self.batch.trailing])

    def map(self, function: Callable[..., Any], label: str) -> da.Array:
        """Blocks of `function(corner, *chunks)`, for `unpack`; `corner` is the first index."""
        corner = [
            x for c, axis in zip(self.chunks, self.axes, strict=True) for x in (starts(c), (axis,))
        ]
        return da.blockwise(
            _with_corner, self.axes, function, None, len(self.axes), None, *corner, *self._indexed,
            align_arrays=False, concatenate=True, token=label,
            adjust_chunks=dict(zip(self.axes, self.chunks, strict=True)),
            meta=np.empty((0,) * len(self.axes)),
        )  # fmt: skip


def _with_corner(function: Callable[..., Any], rank: int, *blocks: Any) -> Any:
    return function(blocks[:rank], *blocks[rank:])


def unpack(blocks: da.Array, k: int, trailing: Sequence[int], dtype: Any = float) -> da.Array:
    """The array of the k-th item of each block, which has these further axes."""
    own = tuple(range(blocks.ndim))
    new = dict(enumerate(trailing, blocks.ndim))
    meta = np.empty((0,) * (len(own) + len(new)), dtype)
    return da.blockwise(
        operator.itemgetter(k), (*own, *new), blocks, own, new_axes=new, meta=meta, token="part"
    )
