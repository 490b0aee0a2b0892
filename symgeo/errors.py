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
