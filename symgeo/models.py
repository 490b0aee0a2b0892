"""Model spaces, for `isometry=`: each takes the coordinates that map a family onto it.

The map is checked by pulling the model's metric back. A vector coordinate is written with a free
index, as in `Sphere(2 * sp.sqrt(p[i]))`.
"""

from typing import Any, NamedTuple


class Factor(NamedTuple):
    """One model space. Its distances are `radius` times those of the unit model."""

    kind: str
    coordinates: tuple[Any, ...]
    radius: Any = 1


Isometry = tuple[Factor, ...]


def Euclidean(*coordinates: Any) -> Isometry:
    """Flat space: ds² = Σ dxᵢ²."""
    return (Factor("flat", coordinates),)


def Sphere(*coordinates: Any) -> Isometry:
    """A sphere about the origin, of any radius, with the metric of the flat space around it."""
    return (Factor("sphere", coordinates),)


def HyperbolicPlane(x: Any, y: Any, radius: Any = 1) -> Isometry:
    """The upper half-plane: ds² = radius² (dx² + dy²) / y². Vectors give one plane an entry."""
    return (Factor("hyperbolic", (x, y), radius),)


def PositiveCone(matrix: Any, radius: Any = 1) -> Isometry:
    """Positive-definite matrices: ds² = radius² · ½ tr((S⁻¹ dS)²), as for centred normals."""
    return (Factor("cone", (matrix,), radius),)


def MultivariateNormal(mean: Any, covariance: Any, radius: Any = 1) -> Isometry:
    """ds² = radius² (dμᵀ Σ⁻¹ dμ + ½ tr((Σ⁻¹ dΣ)²))."""
    return (Factor("normal", (mean, covariance), radius),)


def Product(*parts: Isometry) -> Isometry:
    """Flat spaces, spheres and hyperbolic planes together: squared distances add."""
    return tuple(factor for part in parts for factor in part)
