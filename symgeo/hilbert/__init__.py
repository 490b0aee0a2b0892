"""Hilbert's metric on convex sets, and Birkhoff's on cones.

>>> import symgeo as sg
>>> print(f"{sg.hilbert.Simplex().distance([0.5, 0.5], [0.2, 0.8]):.6f}")
1.386294
"""

from typing import TYPE_CHECKING, Any

from symgeo.hilbert.base import HilbertSpace
from symgeo.hilbert.bodies import Ellipsoid, Polytope
from symgeo.hilbert.entries import Orthant, Simplex
from symgeo.hilbert.matrices import Elliptope, Gaussians, SiegelDisk, SPDCone

if TYPE_CHECKING:
    from symgeo.hilbert.domain import Domain

__all__ = [
    "Domain",
    "Ellipsoid",
    "Elliptope",
    "Gaussians",
    "HilbertSpace",
    "Orthant",
    "Polytope",
    "SPDCone",
    "SiegelDisk",
    "Simplex",
]


def __getattr__(name: str) -> Any:
    if name != "Domain":
        raise AttributeError(f"module 'symgeo.hilbert' has no attribute {name!r}")
    from symgeo.hilbert.domain import Domain  # Only it needs SymPy.

    return Domain


def __dir__() -> list[str]:
    return __all__
