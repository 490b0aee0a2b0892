"""What happens when a density is declared: its mass is checked, and its kind is found."""

from symgeo.density.geometry import DensityGeometry
from symgeo.density.recognise import as_exponential
from symgeo.density.sampling import check_mass
from symgeo.integrals.line import plain_line
from symgeo.integrals.rules import mass
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.derive import Geometry


def examine(geometry: Geometry) -> Declaration | None:
    """Raise unless the density has mass 1; and give it as an exponential family, if it is one."""
    assert isinstance(geometry, DensityGeometry)
    check_mass(geometry, [mass(geometry.line)], "the density")
    return as_exponential(geometry.observations)


def check_components(geometry: Geometry) -> None:
    assert isinstance(geometry, DensityGeometry)
    own = geometry.observations
    assert own.support is not None
    masses = [mass(plain_line(component, own.x, own.support)) for component in own.components]
    check_mass(geometry, masses, "a component")
