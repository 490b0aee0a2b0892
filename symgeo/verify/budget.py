"""Stop a computation that has used up its processor time."""

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


class _Late(BaseException):
    """Not an `Exception`, which SymPy would catch and go on."""


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if it takes too long.

    It is interrupted as Ctrl-C would, but with no signal, so this works in any thread. The clock is
    the processor's, so that a busy machine gets the same answers. Calls must not be nested.
    """
    deadline, worker = time.process_time() + seconds, threading.get_ident()
    running = threading.Lock()
    running.acquire()

    def watch() -> None:
        while not running.acquire(timeout=0.05):
            if time.process_time() > deadline:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(worker), ctypes.py_object(_Late)
                )

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        try:
            watcher.start()
            return work()
        finally:
            running.release()
            watcher.join()
    except _Late:
        return None
