"""Send calls on Dask arrays to `symgeo.chunked`, and calls on GPU arrays to `symgeo.gpu`.

Nothing is inspected up front: such an array raises `Elsewhere` where its values are first needed.
"""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any

from symgeo.errors import Unsupported
from symgeo.runtime.elsewhere import Elsewhere, is_lazy, on_gpu

ON_GPU = (
    "kl", "jeffreys", "bregman", "jensen", "bhattacharyya", "hellinger", "renyi", "jensen_shannon",
    "skew_kl", "extended_kl", "partition_jensen", "fisher_rao", "exp", "log", "geodesic",
    "transport", "to_natural", "to_expectation", "from_natural", "from_expectation", "cumulant",
    "negentropy", "grad_cumulant", "grad_negentropy", "log_density", "inner", "natural_gradient",
    "pairwise",
)  # fmt: skip
CHUNKED = (
    *ON_GPU, "contains", "entropy", "metric", "christoffel", "sectional_curvature",
    "scalar_curvature", "chernoff", "inductive_mean", "nearest", "fit", "centroid",
)  # fmt: skip


def route(cls: type) -> None:
    """Let those methods of `cls` take Dask and GPU arrays."""
    for name in CHUNKED:
        setattr(cls, name, _routed(getattr(cls, name)))


def _routed(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def call(*args: Any, **options: Any) -> Any:
        try:
            return method(*args, **options)
        except Elsewhere:
            bound = inspect.signature(method).bind(*args, **options)
            bound.apply_defaults()
            given = dict(bound.arguments)
            manifold = given.pop("self")
            given |= given.pop("options", {})
            target = _target(method.__name__, given)
            if target is None:
                raise
        return importlib.import_module(f"symgeo.{target}").call(manifold, method.__name__, given)

    return call


def _target(name: str, given: dict[str, Any]) -> str | None:
    parts = [x for arg in given.values() for x in (arg if isinstance(arg, tuple | list) else [arg])]
    lazy, gpu = any(map(is_lazy, parts)), any(map(on_gpu, parts))
    if lazy and gpu:
        raise Unsupported(f"{name} takes Dask arrays or GPU arrays, but not both in one call")
    return "chunked" if lazy else "gpu" if gpu and name in ON_GPU else None


def spaces_of(manifold: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The space of each argument that is a point, a tangent or an observation."""
    f = manifold.formulas
    spaces: dict[str, Any] = dict.fromkeys(("p", "q", "P", "Q", "u", "v", "grad"), f.space)
    for name, side in (("theta", "natural"), ("eta", "expectation")):
        if name in given:
            spaces[name] = f.coordinates(side)
    if "x" in given:
        spaces["x"] = f.observations
    return {name: spaces[name] for name in given if name in spaces and given[name] is not None}
