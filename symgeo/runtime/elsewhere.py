"""Recognise arrays that are not in this process's memory, without importing their libraries."""

import itertools
import sys
from typing import Any

import numpy as np

from symgeo.errors import Unsupported

_SEQUENCES = frozenset([list, tuple])
_AT_HAND = frozenset([float, int, bool, np.float64, np.ndarray])


class Elsewhere(Unsupported):
    """A lazy or GPU array reached code that needs its values. Methods that take one catch this."""

    def run(self, method: Any, args: Any, errors: str, beyond: float | None) -> Any:
        """What a pointwise `method` does about it; `symgeo.gpu` has a subclass that computes."""
        raise self


def is_lazy(value: Any) -> bool:
    graph = getattr(type(value), "__dask_graph__", None)
    return graph is not None and graph(value) is not None


def on_gpu(value: Any) -> bool:
    return hasattr(value, "__cuda_array_interface__") or hasattr(type(value), "__cuda_ndarray__")


def refuse(value: Any, argument: str) -> None:
    """Raise if making a NumPy array of `value` would compute it, or copy it from a GPU."""
    if type(value) in _SEQUENCES:
        if "dask" in sys.modules or "numba.cuda" in sys.modules or _holds_arrays(value):
            _refuse_items(value, argument)
    elif is_lazy(value):
        raise Elsewhere(
            f"{argument} is a Dask collection, which is not supported here: compute it first"
        )
    elif on_gpu(value):
        raise Elsewhere(
            f"{argument} is on a GPU, which is not supported here: copy it to the host first"
        )


def _refuse_items(items: Any, argument: str) -> None:
    kinds = set(map(type, items)) - _AT_HAND
    if kinds and _SEQUENCES.issuperset(map(type, items)):  # A whole level at once
        _refuse_items([*itertools.chain.from_iterable(items)], argument)
    elif kinds:
        for item in items:
            refuse(item, f"an item of {argument.removeprefix('an item of ')}")


def _holds_arrays(items: Any) -> bool:
    """By the first item alone, so that a long list of lists costs nothing."""
    while type(items) in _SEQUENCES and items:
        items = items[0]
    return on_gpu(items)
