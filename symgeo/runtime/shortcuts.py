"""What a pointwise call may skip: converting its arguments, and repeating a shared point's work."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symgeo.runtime.batch import Batch
from symgeo.runtime.tiers import Runner

_FLOAT, _ARRAY, _NUMBER = np.dtype(float), np.ndarray, np.float64
_SEQUENCES, _NUMBERS = (list, tuple), frozenset([float, int, np.float64])
# Sharing takes a kernel of its own, so it must save this much in a run of rows.
_SHARED_NANOSECONDS, _SHARED_PART = 5e4, 0.25


def numeric(args: Sequence[Any], errors: str, parts: Sequence[int]) -> tuple[Any, Any]:
    """Numbers, short lists and float64 arrays as kernels take them, and their key; else None."""
    arrays: list[Any] = []
    key: list[Any] = [errors]
    for k, arg in enumerate(args):
        if parts[k] > 1 and (type(arg) is not tuple or len(arg) != parts[k]):
            return None, None
        for x in arg if parts[k] > 1 else (arg,):
            kind = type(x)
            if kind is float or (kind is int and abs(x) < 2**53):
                x = _NUMBER(x)
            elif kind in _SEQUENCES and len(x) < 64 and _NUMBERS.issuperset(map(type, x)):
                x = np.array(x)
                if x.dtype.kind == "O":
                    return None, None
                x = x.astype(_FLOAT, copy=False)
            elif kind is not _NUMBER and (kind is not _ARRAY or x.dtype is not _FLOAT):
                return None, None
            arrays.append(x)
            key.append(x.shape)
    return arrays, tuple(key)


def shared_work(work: Runner, batch: Batch) -> tuple[Runner, int | None]:
    """The cheapest way to compute only once what the rows along some batch axis have in common."""
    best: tuple[Runner, int | None] = work, None
    for axis, shared in batch.runs() if batch.count * work.cost > _SHARED_NANOSECONDS else ():
        other, length = work.sharing(shared), batch.count if batch.flat else batch.shape[axis]
        saved = work.cost - other.cost
        worthwhile = saved > _SHARED_PART * work.cost and saved * length > _SHARED_NANOSECONDS
        if worthwhile and batch.shape[axis] > 1 and other.cost < best[0].cost:
            best = other, None if batch.flat else axis
    return best
