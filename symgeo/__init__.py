"""A compiler for information geometry: SymPy declarations in, Numba kernels out.

>>> import symgeo as sg
>>> print(f"{sg.load('gamma').kl([2.0, 1.0], [3.0, 0.5]):.6f}")
1.349804
"""

import importlib
from typing import TYPE_CHECKING, Any

from symgeo.errors import ConvergenceError, DeclarationError, DomainError, NoClosedForm, Unsupported
from symgeo.loading import load, names, spec
from symgeo.manifold.manifold import Manifold
from symgeo.runtime.threads import get_num_threads, set_num_threads

if TYPE_CHECKING:
    from symgeo import gaussian, hilbert, models
    from symgeo.constructors import (
        bregman_family,
        exponential_family,
        from_density,
        from_metric,
        mixture_family,
        product,
    )
    from symgeo.family import Family
    from symgeo.manifold.duo import duo, nested
    from symgeo.verify.check import check

# Imported on first use, so that running a compiled family never imports SymPy.
_LAZY = {
    "Family": "family",
    "bregman_family": "constructors",
    "check": "verify.check",
    "exponential_family": "constructors",
    "from_density": "constructors",
    "product": "constructors",
    "from_metric": "constructors",
    "mixture_family": "constructors",
    "duo": "manifold.duo",
    "nested": "manifold.duo",
    "gaussian": None,
    "hilbert": None,
    "learn": None,
    "models": None,
    "plot": None,  # Not in __all__, since it needs an extra
}

__all__ = [
    "ConvergenceError",
    "DeclarationError",
    "DomainError",
    "Family",
    "Manifold",
    "NoClosedForm",
    "Unsupported",
    "bregman_family",
    "check",
    "duo",
    "exponential_family",
    "from_density",
    "from_metric",
    "gaussian",
    "get_num_threads",
    "hilbert",
    "load",
    "mixture_family",
    "models",
    "names",
    "nested",
    "product",
    "set_num_threads",
    "spec",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'symgeo' has no attribute {name!r}")
    module = importlib.import_module(f"symgeo.{_LAZY[name] or name}")
    return getattr(module, name) if _LAZY[name] else module


def __dir__() -> list[str]:
    return __all__
