"""A method that maps points to results, row by row: broadcasting, validation and errors."""

import functools
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.graph.node import Dim, Node, Shape, all_of, as_node
from symgeo.native.entry import direct
from symgeo.native.rows import DONE
from symgeo.runtime.batch import Batch
from symgeo.runtime.elsewhere import Elsewhere
from symgeo.runtime.program import INVALID, OUTSIDE, Program
from symgeo.runtime.sharing import LEAST_SAVING, shared_work
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Failures, Floats, Runner

_PLANS = 256
_SHAPE = operator.attrgetter("shape")
_HINT = 'Pass errors="nan" to skip such points.'


class Work(Protocol):
    """Computes a block of rows, from C-ordered arrays of any axes; see `Batch.map`.

    The constants are the last input.
    """

    cost: float

    def run(self, count: int, arrays: Sequence[Floats]) -> Failures: ...


class Result(NamedTuple):
    """What a formula returns when it needs more than its values."""

    values: Sequence[Node]
    requires: Sequence[Node] = ()  # Inequalities without which there is no result


@dataclass(frozen=True)
class Signature:
    """A method's name, its arguments and result, and the constants that it is bound to."""

    name: str
    arguments: Mapping[str, Space]
    result: Space | Shape = ()  # A point, or a number or an array with these trailing axes
    constants: Mapping[Node, float] = field(default_factory=dict)
    outside: tuple[type[Exception], str] = (DomainError, "no parameters represent the result")

    def failing(self, kind: type[Exception], cause: str) -> Signature:
        """The same, with this error for a row whose result would lie outside the domain."""
        return replace(self, outside=(kind, cause))


# How to run a method on arguments of given shapes: the batch, the work, the results' shapes,
# whether it is a single block, and the batch axis that blocks must lie along, if any.
Plan = tuple[Batch, Any, list[tuple[int, ...]], bool, int | None]


class Pointwise:
    """Runs `prepare(sizes)` over broadcast arguments; it is called once for each set of sizes."""

    def __init__(self, signature: Signature, prepare: Callable[[Mapping[Dim, int]], Work]) -> None:
        self.signature = signature
        self._spaces = list(signature.arguments.items())
        self._owners = [name for name, space in self._spaces for _ in space.axes]
        self._axes = [axes for _, space in self._spaces for axes in space.axes]
        self._fixed = (
            [np.array([*signature.constants.values()], float)] if signature.constants else []
        )
        result = signature.result
        self._results = result.axes if isinstance(result, Space) else (result,)
        self.work = functools.lru_cache(maxsize=64)(lambda sizes: prepare(dict(sizes)))
        self._plan = functools.lru_cache(maxsize=_PLANS)(self._make_plan)
        # Whether each argument is its arrays as they are, unlike a complex matrix
        self._as_given = all(type(space).arrays is Space.arrays for _, space in self._spaces)
        self._direct: Callable[[Any], Any] = lambda args: None
        self._latest: tuple[Any, int] = None, 0  # The runner behind it, and how many tiers it had

    def _make_plan(self, *shapes: tuple[int, ...]) -> Plan:
        fixed = [array.shape for array in self._fixed]
        labels = [
            name if len(space.axes) == 1 else f"{name}'s {block.name}"
            for name, space in self._spaces
            for block, _ in zip(space.blocks, space.axes, strict=False)
        ]
        batch = Batch([*shapes, *fixed], [*self._axes, *fixed], labels + ["constants"] * len(fixed))
        work, run = self.work(tuple(batch.sizes.items())), None
        if isinstance(work, Runner):
            work, run = shared_work(work, batch)
        small = 0 < batch.count <= batch.block_rows(work.cost) and run is None
        results = [batch.shape + batch.resolve(axes) for axes in self._results]
        return batch, work, results, small, run

    def arrays(self, args: Sequence[Any]) -> list[np.ndarray]:
        arrays = []
        for (name, space), arg in zip(self._spaces, args, strict=True):
            arrays += space.arrays(arg, name)
        return arrays

    def __call__(self, *args: Any, errors: str = "raise", beyond: float | None = None) -> Any:
        """`beyond`, if given, is the result of the rows whose requirements fail."""
        if (errors == "raise" or errors == "nan") and (found := self._direct(args)) is not None:
            return found
        try:
            arrays = self.arrays(args)
        except Elsewhere as found:
            return found.run(self, args, errors, beyond)
        batch, work, shapes, small, run = self._plan(*map(_SHAPE, arrays))
        if errors != "raise" and errors != "nan":
            raise ValueError(f'errors must be "raise" or "nan", got {errors!r}')
        outputs = [*map(np.empty, shapes)]
        if small:
            clean = batch.as_rows(arrays)
            failures = work.run(batch.count, clean + self._fixed + outputs)
            if isinstance(work, Runner) and not work.shared and self._as_given:
                self._remember(work, batch)
        else:
            failures = batch.map(work.run, work.cost, [*arrays, *self._fixed], outputs, run)
        self._settle(failures, batch, arrays, outputs, errors, beyond)
        if len(outputs) == 1:
            return outputs[0] if shapes[0] else outputs[0][()]
        return tuple([array if array.ndim else array[()] for array in outputs])

    def _remember(self, work: Runner, batch: Batch) -> None:
        """Let later small calls at these sizes run in compiled code from start to end."""
        if self._latest != (latest := (work, len(work.compiled))):
            arguments = [[*map(batch.resolve, space.axes)] for _, space in self._spaces]
            results, rows = [*map(batch.resolve, self._results)], int(LEAST_SAVING / work.cost)
            self._direct = direct(
                work.compiled, max(rows, 1), arguments, results, work.size_array, self._fixed
            )
            self._latest = latest

    def _settle(
        self, failures: Failures, batch: Batch, arrays: Sequence[np.ndarray],
        outputs: Sequence[np.ndarray], errors: str, beyond: float | None,
    ) -> None:  # fmt: skip
        """Fill the rows that failed with NaN, and raise unless NaN is what they are due."""
        if not len(failures):
            return
        rows, codes = failures >> 2, failures & 3
        excused = (codes == OUTSIDE) & (beyond is not None)
        for array in outputs:
            array.reshape(batch.count, -1)[rows] = np.where(excused, beyond or 0, np.nan)[:, None]
        if errors == "nan":
            return
        if (codes == INVALID).any():
            excused |= (codes == INVALID) & _has_nan(batch, arrays).flat[rows]
        for code in (INVALID, OUTSIDE, 0):
            bad = np.sort(rows[~excused & (codes == code)])
            if len(bad):
                raise self._error(code, bad, batch, arrays)

    def _error(self, code: int, rows: Failures, batch: Batch, arrays: Sequence[Any]) -> Exception:
        index, signature = batch.index(rows[0]), self.signature
        if code == INVALID:
            return DomainError(f"{self._complaint(index, batch, arrays)}. {_HINT}")
        kind, cause = signature.outside
        if code != OUTSIDE:
            kind, cause = ConvergenceError, "no result within the tolerance was found"
        place = f" at {list(index)}" if index else ""
        others = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
        message = f"{signature.name}{place}{others}: {cause}. {_HINT}"
        if kind is ConvergenceError:
            axes = np.unravel_index(rows, batch.shape) if batch.shape else ()
            return ConvergenceError(
                message, [*zip(*(x.tolist() for x in axes), strict=True)] or [()]
            )
        return kind(message)

    def _complaint(self, index: tuple[int, ...], batch: Batch, arrays: Sequence[Any]) -> str:
        for name, space in self._spaces:
            own = {k: batch.own_index(k, index) for k, x in enumerate(self._owners) if x == name}
            row = [arrays[k][place] for k, place in own.items()]
            text = space.complaint(row, batch.sizes, self.signature.constants)
            if text is not None:
                place = max(own.values(), key=len)
                return f"{name}{list(place) if place else ''} is outside {space.name}: {text}"
        return f"{self.signature.name}: a point is within rounding of the boundary"


def _has_nan(batch: Batch, arrays: Sequence[np.ndarray]) -> np.ndarray:
    found = np.zeros((), dtype=bool)
    for array, leading in zip(arrays, batch.leading, strict=False):
        axes = tuple(range(len(leading), array.ndim))
        found = found | np.isnan(array.min(axis=axes) if axes else array)
    return np.broadcast_to(found, batch.shape)


def program(
    signature: Signature, build: Callable[..., Any], *, floor: float = 0, entrywise: bool = True
) -> Program:
    """Trace `build`, which takes each argument's clean point and gives nodes or a `Result`."""
    spaces = list(signature.arguments.values())
    given = [space.variables(f"x{i}") for i, space in enumerate(spaces)]
    built = build(*(space.clean(point) for space, point in zip(spaces, given, strict=True)))
    values, requires = built if isinstance(built, Result) else (built, ())
    values = tuple(map(as_node, values if isinstance(values, Sequence) else [values]))
    result = signature.result
    if isinstance(result, Space):
        outputs = result.groups(values)
        shapes = [()] if result.packed else [block.shape for block in result.blocks]
    else:
        outputs, shapes = [values], [()]
        assert len(values) == math.prod(result)  # type: ignore[arg-type]
    inputs = [group for s, point in zip(spaces, given, strict=True) for group in s.groups(point)]
    return Program(
        inputs=(*inputs, *([tuple(signature.constants)] if signature.constants else [])),
        outputs=tuple(outputs),
        shapes=tuple(shapes),
        valid=all_of(space.valid(point) for space, point in zip(spaces, given, strict=True)),
        requires=tuple(requires),
        closed=tuple(x for s, p in zip(spaces, given, strict=True) for x in s.closed(p)),
        pair=(given[0], given[1]) if len(given) > 1 else ((), ()),
        entrywise=entrywise and isinstance(result, Space),
        floor=Fraction(floor),
    )


def formula_method(signature: Signature, build: Callable[..., Any], **accuracy: Any) -> Pointwise:
    """A closed-form method, with the accuracy promise; `accuracy` is as for `Program`."""
    traced = program(signature, build, **accuracy)
    return Pointwise(signature, lambda sizes: Runner(traced, sizes))


class Solved:
    """Work by a solver, which sees only valid rows.

    `solve(*inputs)` gets each array of each argument as `(rows, *trailing axes)`, C-contiguous and
    perhaps read-only. It returns the result's arrays, and then each row's code: DONE, UNRESOLVED or
    OUTSIDE. A row's result must not depend on the other rows.
    """

    def __init__(
        self, signature: Signature, sizes: Mapping[Dim, int], solve: Callable[..., Any], cost: float
    ) -> None:
        checked = Signature(signature.name, signature.arguments, (), signature.constants)
        self._check = Runner(program(checked, lambda *points: 0), sizes)
        axes = [axes for space in signature.arguments.values() for axes in space.axes]
        self._trailing = [(-1, *(int(sizes.get(dim, dim)) for dim in shape)) for shape in axes]
        self._solve, self.cost = solve, cost

    def run(self, count: int, arrays: Sequence[Floats]) -> Failures:
        given = len(self._check.program.inputs)
        invalid = self._check.run(count, [*arrays[:given], np.empty(count)])
        if len(invalid) == count:
            return invalid
        chosen: Any = np.delete(np.arange(count), invalid >> 2) if len(invalid) else slice(None)
        inputs, valid = [], count - len(invalid)
        for array, axes in zip(arrays, self._trailing, strict=False):
            array = array.reshape(axes)
            inputs.append(array[chosen] if len(array) == count else array.repeat(valid, 0))
        *results, codes = self._solve(*inputs)
        for target, result in zip(arrays[given:], results, strict=True):
            target.reshape(count, -1)[chosen] = result.reshape(valid, -1)
        (failed,) = (codes >= 0).nonzero()
        if not len(failed):
            return invalid
        return np.append(invalid, 4 * np.arange(count)[chosen][failed] + codes[failed])


def all_done(count: int) -> Failures:
    """The codes of a solver's rows, before any has failed."""
    codes = np.empty(count, np.int64)
    codes.fill(DONE)  # `np.full` takes four times as long.
    return codes


def solver_method(
    signature: Signature, prepare: Callable[[Mapping[Dim, int]], tuple[Callable[..., Any], float]]
) -> Pointwise:
    """An iterative method. `prepare(sizes)` gives the `solve` of `Solved`, and its ns a row."""
    return Pointwise(signature, lambda sizes: Solved(signature, sizes, *prepare(sizes)))
