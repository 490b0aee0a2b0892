"""A progress bar that appears only once a call has lasted a while."""

import sys
import threading
import time
from typing import Any, Self

DELAY = 1.0  # Seconds


def _interactive() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") or bool(getattr(sys.stderr, "isatty", bool)())


class Progress:
    """`show` is True (at once), False (never) or None (once slow, in a terminal or notebook)."""

    def __init__(self, label: str, total: int, show: bool | None) -> None:
        self._label, self._total, self._done = label, total, 0
        self._shown = _interactive() if show is None else show
        self._due = time.monotonic() + (DELAY if show is None else 0)
        self._lock = threading.Lock()
        self._bar: Any = None

    def advance(self, count: int) -> None:
        if not self._shown:
            return
        with self._lock:
            self._done += count
            if self._bar is not None:
                self._bar.update(count)
            elif time.monotonic() >= self._due:
                from tqdm.auto import tqdm  # It is slow to import.

                self._bar = tqdm(
                    desc=self._label, total=self._total, initial=self._done,
                    unit=" pairs", unit_scale=True, leave=False,
                )  # fmt: skip

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._bar is not None:
            self._bar.close()
