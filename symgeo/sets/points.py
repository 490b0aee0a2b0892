"""A set of points as arrays with one leading axis, and its weights."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgeo.errors import DomainError
from symgeo.graph.node import Dim, Node
from symgeo.runtime.batch import Batch
from symgeo.runtime.pointwise import Pointwise, Signature, formula_method
from symgeo.runtime.space import Space, real_array
from symgeo.runtime.tiers import Floats

# check(points, errors=...) gives 0 for each point inside, and else NaN or an error.
Check = Callable[..., Any]


@dataclass
class PointSet:
    """`arrays` are C-contiguous, each of shape `(len, *trailing axes)`."""

    space: Space
    name: str
    arrays: Sequence[Floats]
    sizes: Mapping[Dim, int]
    missing: NDArray[np.intp]  # The points that hold NaN, or that `errors="nan"` excused

    def __len__(self) -> int:
        return len(self.arrays[0])

    def __getitem__(self, index: Any) -> Any:
        """Some of the points, in the form that users give and pointwise methods take."""
        return self.space.point([array[index] for array in self.arrays])

    def subset(self, index: Any) -> PointSet:
        return replace(self, arrays=[np.ascontiguousarray(array[index]) for array in self.arrays])

    def complete(self, purpose: str) -> PointSet:
        """The set, if a reduction over it has a meaning."""
        if not len(self.arrays[0]):
            raise DomainError(f"{self.name} is empty: {purpose} needs at least one point")
        if len(self.missing):
            raise DomainError(
                f"{self.name}[{self.missing[0]}] holds NaN: {purpose} needs every point. "
                "Drop the points that are missing."
            )
        return self

    def patched(self) -> PointSet:
        """The set with a sound point, if it has one, in the place of each missing one."""
        if len(self.missing) in (0, len(self)):
            return self
        index = np.arange(len(self))
        index[self.missing] = np.delete(index, self.missing)[0]
        return self.subset(index)


@functools.lru_cache(maxsize=256)
def validator(space: Space, name: str, constants: tuple[tuple[Node, float], ...]) -> Pointwise:
    return formula_method(Signature(name, {name: space}, (), dict(constants)), lambda p: 0)


def read(
    space: Space, points: Any, name: str, *, constants: Mapping[Node, float] | None = None,
    check: Check | None = None, errors: str = "raise",
) -> PointSet:  # fmt: skip
    """Validate the argument `name`: by the constraints of `space`, unless `check` is given."""
    arrays = space.arrays(points, name)
    batch = _batch(space, name, *[array.shape for array in arrays])
    if batch is None:
        shapes = [[dim if isinstance(dim, int) else 0 for dim in axes] for axes in space.axes]
        return PointSet(space, name, [np.empty((0, *s)) for s in shapes], {}, np.empty(0, np.intp))
    for k, array in enumerate(arrays):
        if batch.leading[k] != batch.shape:
            array = np.broadcast_to(array, batch.shape + batch.trailing[k])
        arrays[k] = np.array(array, float, order="C", copy=None if array.flags.aligned else True)
    check = check or validator(space, name, tuple((constants or {}).items()))
    (missing,) = check(space.point(arrays), errors=errors).nonzero()
    return PointSet(space, name, arrays, batch.sizes, missing)


@functools.lru_cache(maxsize=256)
def _batch(space: Space, name: str, *shapes: tuple[int, ...]) -> Batch | None:
    """None for an empty list, which has no trailing axes."""
    if all(shape == (0,) for shape in shapes):
        return None
    labels = [name] if len(shapes) == 1 else [f"{name}'s {block.name}" for block in space.blocks]
    batch = Batch(shapes, space.axes, labels)
    if len(batch.shape) != 1:
        advice = "reshape it" if batch.shape else "put a single point in a list"
        raise DomainError(
            f"{name} must be a set of points of {space.name}, with one batch axis, "
            f"but its batch shape is {batch.shape}: {advice}"
        )
    return batch


def match(first: PointSet, second: PointSet) -> None:
    """Raise unless the points of two sets have the same shape."""
    for a, b in zip(first.arrays, second.arrays, strict=True):
        if a.shape[1:] != b.shape[1:] and len(a) and len(b):
            raise DomainError(
                f"the points of {first.name} have shape {a.shape[1:]}, "
                f"but those of {second.name} have shape {b.shape[1:]}"
            )


@functools.lru_cache(maxsize=256)
def equal_weights(weight: float, *shape: int) -> Floats:
    """They take no memory, and `Average` knows them by that."""
    return np.broadcast_to(weight, shape)


def read_weights(weights: Any, count: int) -> Floats:
    """Weights of shape `(..., count)`, scaled to sum to 1 along the last axis."""
    if weights is None:
        return equal_weights(1 / count, count)
    array = real_array(weights, "weights").astype(float, copy=False)
    if array.shape[-1:] != (count,):
        raise DomainError(
            f"weights must have shape (..., {count}), one for each point, got {array.shape}"
        )
    largest = array.max(axis=-1, keepdims=True)
    if not (np.isfinite(largest).all() and (array >= 0).all()):
        place = np.argwhere(~np.isfinite(array) | (array < 0))[0]
        raise DomainError(
            f"weights{place.tolist()} must be finite and not negative, got {array[tuple(place)]}"
        )
    if not largest.all():
        place = np.argwhere(largest == 0)[0][:-1].tolist()
        raise DomainError(f"weights{place or ''} are all zero: at least one must be positive")
    scaled = array / largest  # The sum cannot overflow now.
    scaled /= scaled.sum(axis=-1, keepdims=True)
    return scaled


def spaced_picks(weights: Floats, count: int) -> Any:
    """Indices that are evenly spaced in the weight, which sums to 1."""
    shares = (np.arange(count) + 0.5) / count
    if not weights.strides[0]:
        return (shares * len(weights)).astype(int)
    return np.searchsorted(np.cumsum(weights), shares)
