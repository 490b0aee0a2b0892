"""The errors that symgeo raises."""

from collections.abc import Sequence


class DomainError(ValueError):
    """An argument has the wrong shape or lies outside the family's domain."""


class DeclarationError(ValueError):
    """A declaration does not describe a family that can be compiled."""


class ConvergenceError(ArithmeticError):
    """A solver missed its tolerance, or a geodesic left the domain.

    `indices` holds the batch index of each point that failed.
    """

    def __init__(self, message: str, indices: Sequence[tuple[int, ...]] = ()) -> None:
        super().__init__(message)
        self.indices = list(indices)


class Unsupported(NotImplementedError):
    """The family, as declared, cannot have this method."""


class NoClosedForm(ValueError):
    """No formula was found for a symbolic result; the kernels solve for it instead."""


def not_dually_flat(name: str, kind: str) -> Unsupported:
    """For a family of the kind "density" or "metric", which has no θ or η."""
    if kind == "metric":
        return Unsupported(
            f"{name} has only a metric: for dual coordinates, divergences and α ≠ 0, "
            "declare it by a cumulant, a negentropy or a generator"
        )
    return Unsupported(
        f"{name} is not dually flat, so it has no θ, η or potentials: those need a "
        "full exponential family or a mixture family"
    )
