"""Stop a computation that has used up its processor time."""

import ctypes
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType

import mpmath

_BOOKKEEPING = {"weakref", "_weakrefset", "contextlib", "threading"}
_UNINTERRUPTIBLE = {"importlib", "numba", "llvmlite"}


class _Late(BaseException):
    """Not an `Exception`, which SymPy would catch and go on."""


def _may_interrupt(frame: FrameType | None) -> bool:
    """Not in a finaliser, an import or a compilation, which would be left half done."""
    packages = []
    while frame is not None and frame.f_code is not within.__code__:
        packages.append(str(frame.f_globals.get("__name__")).partition(".")[0])
        frame = frame.f_back
    return _BOOKKEEPING.isdisjoint(packages[:1]) and _UNINTERRUPTIBLE.isdisjoint(packages)


def within[T](seconds: float, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if it takes too long.

    It is interrupted as Ctrl-C would, but with no signal, so this works in any thread. The clock is
    the processor's, so that a busy machine gets the same answers. Calls must not be nested.
    """
    deadline, worker = time.process_time() + seconds, threading.get_ident()
    running, bits = threading.Lock(), mpmath.mp.prec
    running.acquire()

    def watch() -> None:
        while not running.acquire(timeout=0.05):
            if time.process_time() > deadline and _may_interrupt(sys._current_frames()[worker]):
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
        mpmath.mp.prec = bits  # SymPy changes it as it goes.
        return None
