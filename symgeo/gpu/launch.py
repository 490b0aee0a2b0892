"""Run a pointwise method on a GPU, through the same tiers as on the CPU."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import cuda

from symgeo.errors import Unsupported
from symgeo.gpu.arrays import Library, Resident, view
from symgeo.gpu.kernels import Operand, Plan, copy_kernel, formula_kernel
from symgeo.gpu.layouts import SHARED_DOUBLES
from symgeo.gpu.primitives import SIMULATED, define
from symgeo.runtime.batch import Batch
from symgeo.runtime.pointwise import Pointwise
from symgeo.runtime.program import INVALID, OUTSIDE, UNRESOLVED, Program
from symgeo.runtime.space import real_array
from symgeo.runtime.tiers import PRECISE, Failures, Floats, Runner, tier_formula

_BLOCK, _LEAST_BLOCKS = 128, 128  # Numba warns of a smaller grid.
_WORKERS = 3 if SIMULATED else 2**20  # The simulator starts a Python thread for each.
_SCRATCH_DOUBLES = 2**25
_LONG = 64  # A block of threads shares a vector of this length, or longer.
_MOST_LANES = 4 if SIMULATED else 256  # These fit a block, however many registers each takes.
_BUSY = 2**17  # Threads that keep a large GPU busy


class _Tier:
    """A compiled tier, with the small arrays that it keeps on the current `device`."""

    def __init__(self, program: Program, plan: Plan, tier: str, device: int) -> None:
        formula = tier_formula(program, tier)
        source = formula_kernel(formula, plan, listed=tier != "first", twofold=tier in PRECISE)
        self.kernel, self.planes = cuda.jit(define(source.text)), source.planes
        self.table = cuda.to_device(np.array(source.table or [0.0], float))
        self.no_scratch = cuda.device_array((1, 1, 1))
        self.counters: list[Any] = []  # Each holds 0, and no call is using it.


_tier = functools.lru_cache(maxsize=256)(_Tier)


def _lanes(count: int, longest: int) -> int:
    """Threads for each row: a warp, or more if the rows are too few to keep the GPU busy."""
    wanted = max(32, min(_BUSY // count, longest // 4), longest // 64)
    return min(_MOST_LANES, 1 << wanted.bit_length() - 1)


@functools.lru_cache(maxsize=256)
def _copy_kernel(plan: Plan, fetch: bool) -> Any:
    return cuda.jit(define(copy_kernel(plan, fetch=fetch).text))


def run(method: Pointwise, args: Sequence[Any], errors: str, beyond: float | None) -> Any:
    if errors not in ("raise", "nan"):
        raise ValueError(f'errors must be "raise" or "nan", got {errors!r}')
    arrays = [
        part if isinstance(part, Resident) else real_array(part, name)
        for (name, space), arg in zip(method.signature.arguments.items(), args, strict=True)
        for part in space.parts(arg, name)
    ]
    batch, work, shapes, *_ = method._plan(*[array.shape for array in arrays])
    if not isinstance(work, Runner) or any(len(x) > 1 for x in (*method._axes, *method._results)):
        raise Unsupported(
            f"{method.signature.name} needs a solver or matrices, and only closed forms in scalars "
            "and vectors run on a GPU: copy the arrays to the host first"
        )
    libraries = [array.library for array in arrays if isinstance(array, Resident)]
    if len({library.ordinal for library in libraries} - {None}) > 1:
        raise Unsupported(f"the arrays given to {method.signature.name} are on different GPUs")
    library = libraries[0]
    with library.selected():
        outputs = [Resident(x, view(x), library) for x in map(library.empty, shapes)]
        if batch.count:
            call = _Call(method, batch, work, [*arrays, *method._fixed], outputs)
            call.settle(call.compute(errors == "raise", beyond), errors == "raise", beyond)
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _operand(name: str, leading: Sequence[int], rank: int, axes: Any, column: bool) -> Operand:
    index = ["0" if n == 1 else f"i{k}" for k, n in enumerate(leading, rank - len(leading))]
    return Operand(name, tuple(index[:1] if column else index), axes[0] if axes else None)


@functools.lru_cache(maxsize=256)
def _longest_fixed(program: Program) -> int:
    return max((n for x in program.nodes for n in x.shape if isinstance(n, int)), default=1) or 1


class _Call:
    """Kernels run on the default stream, and each is over once its count has been read back."""

    def __init__(
        self, method: Pointwise, batch: Batch, work: Runner, arrays: Sequence[Any],
        outputs: Sequence[Resident],
    ) -> None:  # fmt: skip
        self.method, self.batch, self.work = method, batch, work
        self.library: Library = outputs[0].library
        rank, axes = len(batch.shape), [*method._axes, *(x.shape for x in method._fixed)]
        inputs = tuple(
            _operand(f"x{k}", batch.leading[k], rank, axes[k], getattr(x, "column", False))
            for k, x in enumerate(arrays)
        )
        results = tuple(
            _operand(f"y{k}", batch.shape, rank, x, False) for k, x in enumerate(method._results)
        )
        self.longest = max((*batch.sizes.values(), _longest_fixed(work.program)))
        self.plan = Plan(rank, work.program.dims, inputs, results, self.longest >= _LONG)
        given = [
            x.data if isinstance(x, Resident) else cuda.to_device(np.array(x, float, order="C"))
            for x in (*arrays, *outputs)
        ]
        self._common = [*batch.shape, *work.size_array.tolist(), *given]

    def _empty(self, *shape: int, dtype: str = "float64") -> Any:
        return view(self.library.empty(shape, dtype))

    def _launch(self, kernel: Any, count: int, workers: int, listed: Any, *extra: Any) -> None:
        if self.plan.blocks:
            blocks, threads = workers, _lanes(count, self.longest)
        else:
            blocks, threads = -(-workers // _BLOCK), workers if SIMULATED else _BLOCK
        shared = 8 * SHARED_DOUBLES * threads * self.plan.blocks
        launch = kernel[blocks if SIMULATED else max(_LEAST_BLOCKS, blocks), threads, 0, shared]
        launch(count, workers, listed, *self._common, *extra)

    def _run(self, tier: _Tier, count: int, listed: Any, *policy: Any) -> tuple[int, Any]:
        """How many rows the tier leaves, and their list."""
        room = _SCRATCH_DOUBLES // (tier.planes * self.longest or 1)
        workers = min(count, _WORKERS, max(1, room))
        axes = (workers, self.longest) if self.plan.blocks else (self.longest, workers)
        scratch = self._empty(tier.planes, *axes) if tier.planes else tier.no_scratch
        left, zero = self._empty(count, dtype="int64"), np.zeros(1, np.uint64)
        try:
            written = tier.counters.pop()
        except IndexError:
            written = cuda.to_device(zero)
        self._launch(
            tier.kernel, count, workers, left if listed is None else listed, tier.table, scratch,
            left, written, *policy,
        )  # fmt: skip
        if count := int(written.copy_to_host()[0]):
            written.copy_to_device(zero)
        tier.counters.append(written)
        return count, left

    def compute(self, strict: bool, beyond: float | None) -> Failures:
        """Run the compiled tiers, and bring back the list of the rows that remain."""
        count, program = self.batch.count, self.work.program
        left: Any = None
        device = 0 if SIMULATED else int(cuda.current_context().device.id)
        policy = strict, math.nan if beyond is None else float(beyond)
        for tier in ("first", *(tier for tier in program.later_tiers if tier != "exact")):
            count, left = self._run(_tier(program, self.plan, tier, device), count, left, *policy)
            if not count:
                return np.empty(0, np.int64)
            if strict and tier == "first":  # An invalid row ends the call: spare the other tiers.
                rows = left[:count].copy_to_host()
                if ((rows & 3) == INVALID).any():
                    return np.sort(rows[(rows & 3) == INVALID])
        return np.sort(left[:count].copy_to_host())

    def _fetch(self, rows: Failures) -> list[Floats]:
        """The inputs' listed rows, on the host."""
        tables = [self._empty(len(rows), math.prod(axes)) for axes in self.batch.trailing]
        self._copy(True, rows, tables)
        return [table.copy_to_host() for table in tables]

    def _copy(self, fetch: bool, rows: Failures, tables: Sequence[Any]) -> None:
        kernel, listed = _copy_kernel(self.plan, fetch), cuda.to_device(rows)
        self._launch(kernel, len(rows), min(len(rows), _WORKERS), listed, *tables)
        cuda.synchronize()

    def _exactly(self, rows: Failures, beyond: float | None) -> Failures:
        """Take these rows through mpmath, on the host, and return those that still fail."""
        from symgeo.runtime.last_resort import resolve  # mpmath is slow to import.

        widths = [math.prod(self.batch.resolve(axes)) for axes in self.method._results]
        results = [np.full((len(rows), width), np.nan) for width in widths]
        flat = [array.ravel() for array in (*self._fetch(rows), *results)]
        failed = resolve(self.work.program, self.work.sizes, 4 * np.arange(len(rows)), flat)
        excused = ((failed & 3) == OUTSIDE) & (beyond is not None)
        for result in results:
            result[failed[excused] >> 2] = beyond or 0
        self._copy(False, rows, [*map(cuda.to_device, results)])
        return (rows[failed >> 2] + (failed & 3))[~excused]

    def settle(self, rows: Failures, strict: bool, beyond: float | None) -> None:
        open_ = (rows & 3) == UNRESOLVED
        if open_.any() and "exact" in self.work.program.later_tiers:
            rows = np.sort(np.concatenate([rows[~open_], self._exactly(rows[open_], beyond)]))
        for code in (INVALID, OUTSIDE, UNRESOLVED) if strict else ():
            bad = rows[(rows & 3) == code]
            if len(bad):  # The message shows the first of them.
                first = zip(
                    self._fetch(bad[:1]), self.batch.leading, self.batch.trailing, strict=True
                )
                arrays = [np.broadcast_to(x.reshape(axes), lead + axes) for x, lead, axes in first]
                raise self.method._error(code, bad >> 2, self.batch, arrays)
