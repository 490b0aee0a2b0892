"""Broadcast arrays against each other, and cut the work into blocks for the threads."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph.node import Dim, Shape
from symgeo.runtime import threads
from symgeo.runtime.tiers import Failures

_BLOCK_NANOSECONDS = 8e6  # Long beside Python's work for a block, short beside a Ctrl-C
_SHARED_NANOSECONDS = 6e4  # A shorter call is over before another thread has woken.
_BLOCK_DOUBLES = 2**21  # Over all threads: 16 MB of row lists and converted input


class _Block(NamedTuple):
    rows: slice
    place: tuple[Any, ...]  # Its index into the batch axes


class Batch:
    """The batch axes and the sizes that arrays of given shapes and trailing axes imply."""

    def __init__(
        self, shapes: Sequence[tuple[int, ...]], axes: Sequence[Shape], labels: Sequence[str]
    ) -> None:
        self.sizes: dict[Dim, int] = {}
        self.leading = [
            self._split(shape, wanted, label)
            for shape, wanted, label in zip(shapes, axes, labels, strict=True)
        ]
        try:
            distinct = set(self.leading) - {()}
            self.shape = np.broadcast_shapes(*distinct) if len(distinct) > 1 else max(self.leading)
        except ValueError:
            seen = ", ".join(f"{x} {s}" for x, s in zip(labels, self.leading, strict=True) if s)
            raise DomainError(f"the batch axes do not broadcast: {seen}") from None
        self.count = math.prod(self.shape)
        self.trailing = [self.resolve(wanted) for wanted in axes]
        self.flat = all(math.prod(leading) in (1, self.count) for leading in self.leading)

    def _split(self, shape: tuple[int, ...], wanted: Shape, label: str) -> tuple[int, ...]:
        cut = len(shape) - len(wanted)
        for dim, size in zip(wanted, shape[cut:], strict=True) if cut >= 0 else ():
            if isinstance(dim, str) and size:
                self.sizes.setdefault(dim, size)
        if cut < 0 or shape[cut:] != self.resolve(wanted):
            expected = ", ".join(["...", *map(str, self.resolve(wanted))])
            raise DomainError(f"{label} must have shape ({expected}), got {shape}")
        return shape[:cut]

    def resolve(self, axes: Shape) -> Any:
        return tuple(self.sizes.get(dim, dim) for dim in axes)

    def index(self, row: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(row, self.shape)))

    def own_index(self, operand: int, index: tuple[int, ...]) -> tuple[int, ...]:
        """Where in an operand's own batch axes the row at `index` comes from."""
        leading = self.leading[operand]
        return tuple(
            i % n for i, n in zip(index[len(index) - len(leading) :], leading, strict=True)
        )

    def block_rows(self, cost: float, *, copied: bool = True) -> int:
        """How many rows make a block, at `cost` nanoseconds a row."""
        workers = threads.get_num_threads()
        width = 1 + copied * sum(map(math.prod, self.trailing))
        rows = min(_BLOCK_NANOSECONDS / cost, _BLOCK_DOUBLES / width / workers)
        if self.count * cost > _SHARED_NANOSECONDS:  # Equal blocks, as many for each thread
            rows = self.count / (workers * math.ceil(self.count / rows / workers))
        return math.ceil(rows / 8) * 8 if rows > 8 or cost < 1e4 else math.ceil(rows)

    def as_rows(self, arrays: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Whole inputs as one block has them: see `map`."""
        if self.flat:
            return [np.asarray(array, float, "C") for array in arrays]
        rows = []
        for array, leading, trailing in zip(arrays, self.leading, self.trailing, strict=False):
            rows.append(np.empty((self.shape if math.prod(leading) > 1 else leading) + trailing))
            rows[-1][...] = array
        return rows

    def runs(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Each batch axis, with the inputs that stay the same along it."""
        for axis in range(-len(self.shape), 0):
            same = (len(x) < -axis or x[axis] == 1 for x in self.leading)
            yield len(self.shape) + axis, tuple(k for k, flag in enumerate(same) if flag)

    def _blocks(self, rows: int, run: int | None) -> list[_Block]:
        shape = self.shape
        fitting = (k for k in range(len(shape)) if math.prod(shape[k + 1 :]) <= rows)
        axis = next(fitting, None) if run is None else run
        if axis is None:
            return [_Block(slice(0, 1, 1), ())]
        inner, length, blocks = math.prod(shape[axis + 1 :]), shape[axis], []
        step, stride = (rows // inner, 1) if run is None else (rows, inner)
        lasts = [()] if run is None else np.ndindex(shape[axis + 1 :])
        for (n, outer), (k, last) in product(enumerate(np.ndindex(shape[:axis])), enumerate(lasts)):
            for i in range(0, length, step):
                first, stop = ((n * length + j) * inner for j in (i, min(i + step, length)))
                index = (*outer, slice(i, i + step), *last)
                blocks.append(_Block(slice(first + k, stop, stride), index))
        return blocks

    def map(
        self, work: Callable[..., Failures], cost: float, inputs: Sequence[np.ndarray],
        outputs: Sequence[np.ndarray], run: int | None = None,
    ) -> Failures:  # fmt: skip
        """Call `work(count, [*inputs, *outputs])` on blocks, and gather the rows that failed.

        It gets C-ordered float64 arrays. An input holds `count` rows, or a single one for all. With
        `run`, each block lies along that batch axis alone.
        """
        if not self.count:
            return np.empty(0, dtype=np.int64)
        clean = self.flat and all(a.dtype == float and a.flags.c_contiguous for a in inputs)
        views = [
            broadcast(array, self.shape + trailing) if array.size > math.prod(trailing) else None
            for array, trailing in zip(inputs, self.trailing, strict=True)
        ]
        results = [array.reshape(self.count, -1) for array in outputs]

        def fill(block: _Block) -> Failures:
            rows, index = block
            parts = [
                _flat(array if view is None else view[index], len(trailing))
                for array, view, trailing in zip(inputs, views, self.trailing, strict=True)
            ]
            places = [result[rows] for result in results]
            targets = [x if rows.step == 1 else np.empty(x.shape) for x in places]
            failed = work(len(places[0]), [*parts, *targets])
            if rows.step > 1:
                failed = (failed & -4) * rows.step + (failed & 3)
                for place, target in zip(places, targets, strict=True):
                    place[...] = target
            return failed + 4 * rows.start

        blocks = self._blocks(self.block_rows(cost, copied=not clean), run)
        return np.concatenate(threads.parallel(fill, blocks))


@functools.lru_cache(maxsize=256)
def batch_of(
    shapes: tuple[tuple[int, ...], ...], axes: tuple[Shape, ...], labels: tuple[str, ...]
) -> Batch:
    return Batch(shapes, axes, labels)


def _flat(part: np.ndarray, trailing: int) -> np.ndarray:
    batch = part.ndim - trailing
    if batch and not any(part.strides[:batch]):
        part = part[(0,) * batch]
    return np.asarray(part, dtype=float, order="C")


def broadcast(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return array if array.shape == shape else np.broadcast_to(array, shape)  # It takes 3 µs.
