"""What an argument or a result is: its arrays, and the set that it must lie in."""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from symgeo.errors import DomainError
from symgeo.graph import ops
from symgeo.graph.bounds import magnitude
from symgeo.graph.node import ZERO, Dim, Node, Shape, all_of, variable, walk
from symgeo.native.rows import Group
from symgeo.runtime.elsewhere import refuse
from symgeo.runtime.tiers import evaluate_plainly

Point = tuple[Node, ...]
_LARGEST = sys.float_info.max
_FLOAT32_ROUNDING = 2.0**-19  # 32 units of it: what a float32 product of matrices leaves
_SUM_SLACK = 1e-5
_AT_HAND = frozenset([np.ndarray, float, int, np.float64])


class Block(NamedTuple):
    """One parameter. Matrices are symmetric."""

    name: str
    shape: Shape = ()
    closed: bool = False  # It may lie on the boundary of its domain.
    simplex: bool = False  # Its entries sum to 1.
    centred: bool = False  # Adding a constant to all its entries changes nothing.
    period: float | None = None


class Constraint(NamedTuple):
    """A condition that holds entry by entry, its wording, and the value to show if it fails."""

    text: str
    holds: Node
    shown: Node | None = None


def _unconstrained(point: Point) -> list[Constraint]:
    return []


@dataclass(frozen=True)
class Space:
    """Points with one node for each block. Several scalars, and only those, share one array."""

    name: str
    blocks: tuple[Block, ...]
    domain: Callable[[Point], Sequence[Constraint]] = _unconstrained

    def __hash__(self) -> int:
        return hash(self.name)  # Caches look a space up on every call.

    @functools.cached_property
    def packed(self) -> bool:
        return len(self.blocks) > 1 and not any(block.shape for block in self.blocks)

    @functools.cached_property
    def axes(self) -> tuple[Shape, ...]:
        """The trailing axes of each array of a point."""
        return ((len(self.blocks),),) if self.packed else tuple(b.shape for b in self.blocks)

    def free(self, name: str) -> Space:
        """The same arrays with no constraint: the space of tangents, or of other coordinates."""
        return replace(self, name=name, blocks=tuple(Block(b.name, b.shape) for b in self.blocks),
                       domain=_unconstrained)  # fmt: skip

    def variables(self, prefix: str) -> Point:
        """Variables for a point as it is given, before `clean`."""
        return tuple(
            variable(f"{prefix}.{i}", block.shape, symmetric=False)
            for i, block in enumerate(self.blocks)
        )

    def groups(self, point: Point) -> list[Group]:
        return [point] if self.packed else [(node,) for node in point]

    def closed(self, point: Point) -> list[Node]:
        """The parameters that may lie on a boundary."""
        return [x for block, x in zip(self.blocks, point, strict=True) if block.closed]

    def clean(self, given: Point) -> Point:
        """The point that the given numbers stand for."""
        return tuple(
            x * (1 / ops.total(x)) if block.simplex else ops.symmetrize(x)
            for block, x in zip(self.blocks, given, strict=True)
        )

    def levelled(self, point: Point) -> Point:
        """The same distribution with its largest logit 0, so that nothing cancels that logit."""
        pairs = zip(self.blocks, point, strict=True)
        return tuple(ops.levelled(x) if block.centred else x for block, x in pairs)

    def constraints(self, given: Point) -> list[Constraint]:
        found = []
        for block, x in zip(self.blocks, given, strict=True):
            found.append(Constraint(f"{block.name} must be finite", magnitude(x) <= _LARGEST, x))
            if block.simplex:
                near_one = abs(ops.total(x) - 1) <= _SUM_SLACK
                found.append(Constraint(f"{block.name} must sum to 1", near_one, ops.total(x)))
            if len(block.shape) == 2:
                found.append(Constraint(f"{block.name} must be symmetric", self._symmetric(x)))
        # Dividing by a positive sum changes no sign, and validation need not wait for it.
        point = tuple(map(ops.symmetrize, given))
        return [*found, *self.domain(point)]

    @functools.cached_property
    def definite(self) -> bool:
        """Whether its matrices are definite, so that the diagonal gives each entry's scale."""
        tests = [constraint.holds for constraint in self.domain(self.clean(self.variables("x")))]
        return any(node.op == "pivots" for node in walk(tests))

    def _symmetric(self, x: Node) -> Node:
        scales = ops.sqrt(abs(ops.diagonal(x)))
        scale = ops.outer(scales, scales) + abs(x) if self.definite else ops.largest(abs(x))
        return abs(x - x.T) <= _FLOAT32_ROUNDING * scale

    def valid(self, given: Point) -> Node:
        return all_of(constraint.holds for constraint in self.constraints(given))

    def arrays(self, point: Any, argument: str) -> list[np.ndarray]:
        """A user's point as real arrays, which are not copied if they are numeric already."""
        if type(point) is np.ndarray and len(self.axes) == 1:
            return [point if point.dtype.kind == "f" else real_array(point, argument)]
        return [real_array(part, argument) for part in self.parts(point, argument)]

    def parts(self, point: Any, argument: str) -> Sequence[Any]:
        """What a user's point gives for each array, as it is."""
        if len(self.axes) == 1:
            if self.packed and hasattr(point, "columns"):
                names = [block.name for block in self.blocks]
                point = point[names] if set(point.columns) == set(names) else point
            return [point]
        if not isinstance(point, (tuple, list)) or len(point) != len(self.blocks):
            listed = ", ".join(block.name for block in self.blocks)
            raise DomainError(f"{argument} must be a tuple ({listed}) for {self.name}")
        return point

    def point(self, arrays: Sequence[np.ndarray]) -> Any:
        """Arrays as a user's point."""
        if len(arrays) == 1:
            return arrays[0] if arrays[0].ndim else arrays[0][()]
        return tuple([array if array.ndim else array[()] for array in arrays])

    def complaint(
        self, row: Sequence[np.ndarray], sizes: Mapping[Dim, int], constants: Mapping[Node, float]
    ) -> str | None:
        """The first constraint that one point's arrays break, in words."""
        given = self.variables("x")
        numbers = [np.asarray(part, dtype=float) for part in row]
        values = {
            **constants,
            **dict(zip(given, numbers[0] if self.packed else numbers, strict=True)),
        }
        constraints = self.constraints(given)
        roots = [
            x
            for _, holds, shown in constraints
            for x in (ops.where(holds, 1, 0), ZERO if shown is None else shown)
        ]
        found = evaluate_plainly(roots, values, sizes)
        for (text, _, shown), met, seen in zip(constraints, found[::2], found[1::2], strict=True):
            broken = np.argwhere(met == 0)
            if len(broken) and shown is None:
                return text
            if len(broken):
                entry = tuple(broken[0].tolist())
                got = float(seen[entry if seen.ndim else ()])
                return f"{text}, got {got!r}" + (f" in entry {list(entry)}" if entry else "")
        return None


def number(name: str) -> Space:
    """Any finite number."""
    return Space(name, (Block(name),))


def real_array(value: Any, argument: str) -> np.ndarray:
    if type(value) is np.ndarray and value.dtype.kind == "f":
        return value
    if type(value) not in _AT_HAND:
        refuse(value, argument)
    if isinstance(value, np.ma.MaskedArray):  # A masked entry is a missing one.
        value = np.where(np.ma.getmaskarray(value), np.nan, value.data)
    try:
        array = np.asarray(value)
        if array.dtype == object and hasattr(value, "to_numpy"):  # pandas' nullable columns
            array = value.to_numpy(dtype=float, na_value=np.nan)
        elif array.dtype == object:
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise DomainError(f"{argument} is not an array of real numbers: {error}") from error
    if array.dtype.kind not in "fiub":
        raise DomainError(f"{argument} must hold real numbers, got dtype {array.dtype}")
    return array
