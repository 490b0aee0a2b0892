"""What runs on a worker: the family, opened once for each process, and a chunk's errors."""

import functools
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError, DomainError
from symgeo.geometry.lapack import single_threaded
from symgeo.runtime import threads

_KEPT = 64
_opened: dict[bytes, Any] = {}
_lock = threading.Lock()


def _open(pickled: bytes, make: Callable[[], Any]) -> Any:
    with _lock:
        if pickled not in _opened:
            if len(_opened) >= _KEPT:
                del _opened[next(iter(_opened))]
            _opened[pickled] = make()
        return _opened[pickled]


def task(function: Callable[..., Any], manifold: Any, *fixed: Any) -> Callable[..., Any]:
    """`function(manifold, *fixed, *rest)` as a function of `rest` that any worker can run.

    The family travels as bytes, so that the scheduler never compiles it.
    """
    pickled = pickle.dumps(manifold)
    _open(pickled, lambda: manifold)
    return functools.partial(_run, function, pickled, fixed)


def _run(function: Callable[..., Any], pickled: bytes, fixed: Any, *rest: Any) -> Any:
    with threads.alone(), single_threaded():  # Dask has a thread for each core already.
        return function(_open(pickled, lambda: pickle.loads(pickled)), *fixed, *rest)


@contextmanager
def located(corner: Sequence[Any]) -> Iterator[None]:
    """Say in an error where the chunk starts, as its message counts from there."""
    starts = [int(np.ravel(x)[0]) for x in corner]
    try:
        yield
    except (DomainError, ConvergenceError) as error:
        if any(starts):
            error.args = (f"in the chunk that starts at {starts}, counting from there: {error}",)
        if isinstance(error, ConvergenceError):
            error.indices = [
                tuple(i + start for i, start in zip(index, starts, strict=False))
                for index in error.indices
            ]
        raise
