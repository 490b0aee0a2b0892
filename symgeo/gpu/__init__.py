"""Methods on GPU arrays, through `numba-cuda`. The kernels are the CPU's, written for one lane."""

import importlib.util
from dataclasses import replace
from typing import Any

import numba

from symgeo.errors import DomainError, Unsupported
from symgeo.manifold.routing import spaces_of
from symgeo.runtime.batch import Batch
from symgeo.runtime.elsewhere import on_gpu, refuse
from symgeo.runtime.space import real_array


def call(manifold: Any, name: str, given: dict[str, Any]) -> Any:
    """The result of a method, on the GPU; `given` holds all its arguments by name."""
    if not numba.config.ENABLE_CUDASIM and importlib.util.find_spec("numba_cuda") is None:
        raise Unsupported("arrays on a GPU need numba-cuda: pip install 'symgeo[cuda]'")
    from symgeo.gpu.arrays import Resident  # It imports CUDA.

    def taken(value: Any, argument: str) -> Any:
        if on_gpu(value):
            return Resident.of(value, argument)
        refuse(value, argument)
        return value

    spaces = spaces_of(manifold, given)
    for key, value in given.items():
        parts = [
            taken(x, key) for x in (spaces[key].parts(value, key) if key in spaces else [value])
        ]
        given[key] = parts[0] if len(parts) == 1 else tuple(parts)
    found = _pairwise(manifold, **given) if name == "pairwise" else getattr(manifold, name)(**given)
    return tuple(x.array for x in found) if isinstance(found, tuple) else found.array


def _pairwise(
    manifold: Any, P: Any, Q: Any, measure: str | None, errors: str, progress: Any, **options: Any
) -> Any:
    """A thread for each pair."""
    name, function = manifold._two_point(measure, options)
    if name == "chernoff":
        raise Unsupported("chernoff needs a solver, which does not run on a GPU")
    rows, columns = _set(manifold, P, "P"), _set(manifold, P if Q is None else Q, "Q")
    rows = [
        x if not lead else replace(x, column=True) if hasattr(x, "column") else x[:, None]
        for x, lead in rows
    ]
    pair = rows, [x for x, _ in columns]
    return function(*(x[0] if len(x) == 1 else tuple(x) for x in pair), errors=errors)


def _set(manifold: Any, points: Any, name: str) -> list[Any]:
    """Each array of a set, with its batch shape."""
    space = manifold.formulas.space
    arrays = [x if hasattr(x, "column") else real_array(x, name) for x in space.parts(points, name)]
    batch = Batch([x.shape for x in arrays], space.axes, [name] * len(arrays))
    if len(batch.shape) != 1:
        raise DomainError(
            f"{name} must be a set of points of {space.name}, with one batch axis, "
            f"but its batch shape is {batch.shape}"
        )
    return [*zip(arrays, batch.leading, strict=True)]
