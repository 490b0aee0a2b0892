"""Hilbert's metric on convex sets, and Birkhoff's on cones.

>>> import symgeo as sg
>>> print(f"{sg.hilbert.Simplex().distance([0.5, 0.5], [0.2, 0.8]):.6f}")
1.386294
"""

from symgeo.hilbert.base import HilbertSpace
from symgeo.hilbert.bodies import Ellipsoid, Polytope
from symgeo.hilbert.entries import Orthant, Simplex
from symgeo.hilbert.matrices import Elliptope, Gaussians, SiegelDisk, SPDCone

__all__ = [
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
