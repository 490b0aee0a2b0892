"""The thread pool. Kernels release the GIL, and the calling thread works too."""

import operator
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager

_count = os.process_cpu_count() or 1
_pool: ThreadPoolExecutor
_local = threading.local()
_alone: set[int] = set()  # The threads that another scheduler runs tasks on


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(max(_count - 1, 1), thread_name_prefix="symgeo")


_new_pool()
if sys.platform != "win32":  # Threads do not survive a fork.
    os.register_at_fork(after_in_child=_new_pool)


def set_num_threads(n: int) -> None:
    """Set how many threads a call may use. The default is the cores that the process may use."""
    global _count
    if operator.index(n) < 1:
        raise ValueError(f"the number of threads must be at least 1, got {n}")
    _count = operator.index(n)
    _new_pool()


def get_num_threads() -> int:
    """How many threads a call may use."""
    return 1 if _alone and threading.get_ident() in _alone else _count


@contextmanager
def alone() -> Iterator[None]:
    """Inside this block, calls from this thread use no other."""
    added = {threading.get_ident()} - _alone
    _alone.update(added)
    try:
        yield
    finally:
        _alone.difference_update(added)


def check_interrupt() -> None:
    """Give up, in a long task, if another task of the same call has raised."""
    stop = getattr(_local, "stop", None)
    if stop:
        raise CancelledError


def parallel[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`[work(task) for task in tasks]`, on all threads. Ctrl-C is heard between tasks."""
    if len(tasks) < 2 or get_num_threads() == 1:
        return [work(task) for task in tasks]
    results: list[Result] = [None] * len(tasks)  # type: ignore[list-item]
    indices = iter(range(len(tasks)))
    errors: list[BaseException] = []

    def drain() -> None:
        outer, _local.stop = getattr(_local, "stop", None), errors
        try:
            for index in indices:
                if errors:
                    return
                results[index] = work(tasks[index])
        except BaseException as error:
            errors.append(error)
        finally:
            _local.stop = outer

    helpers = [_pool.submit(drain) for _ in range(min(_count, len(tasks)) - 1)]
    drain()
    try:
        for helper in helpers:
            if not helper.cancel() and not errors:
                helper.result()
    except BaseException as error:
        errors.append(error)
    if errors:
        raise errors[0]
    return results
