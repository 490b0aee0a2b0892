"""Methods on Dask arrays: each builds a graph whose tasks call the method on NumPy chunks."""

from typing import Any

from symgeo.chunked.pairs import nearest, pairwise
from symgeo.chunked.pointwise import pointwise
from symgeo.chunked.reductions import centroid, fit

_OVER_SETS: dict[str, Any] = {f.__name__: f for f in (pairwise, nearest, fit, centroid)}


def call(manifold: Any, name: str, given: dict[str, Any]) -> Any:
    """The lazy result of a method; `given` holds all its arguments by name."""
    if name in _OVER_SETS:
        return _OVER_SETS[name](manifold, **given)
    return pointwise(manifold, name, given)
