"""`Manifold`: a compiled family."""

from typing import Any

from symgeo.manifold.chernoff import Hypotheses
from symgeo.manifold.densities import Densities
from symgeo.manifold.divergences import Divergences
from symgeo.manifold.partition import Partition
from symgeo.manifold.projections import Projections
from symgeo.manifold.routing import route


class Manifold(Densities, Divergences, Hypotheses, Projections, Partition):
    """A family's geometry on arrays of points. `sg.load` and `Family.compile` make one.

    Points are in the declared parameters, and their leading axes broadcast. Each method's kernel
    is compiled on first use, and cached on disk. With `errors="nan"`, a row that has no result
    gets NaN instead of raising.
    """

    @property
    def name(self) -> str:
        return self.formulas.name

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the parameters, in order."""
        return tuple(block.name for block in self.formulas.space.blocks)

    @property
    def constants(self) -> dict[str, float]:
        return dict(
            zip(self.formulas.module.CONSTANTS, self.formulas.constants.values(), strict=True)
        )

    def contains(self, p: Any) -> Any:
        """Whether each point lies in the domain.

        >>> import symgeo as sg
        >>> sg.load("gamma").contains([[2.0, 1.0], [2.0, -1.0]])
        array([ True, False])
        """
        return self._validate(p, errors="nan") == 0

    def __repr__(self) -> str:
        constants = ", ".join(f"{name}={value:g}" for name, value in self.constants.items())
        arguments = "; ".join(filter(None, [", ".join(self.parameters), constants]))
        return f"<Manifold {self.name}({arguments})>"

    def __reduce__(self) -> tuple[Any, ...]:
        from symgeo.loading import restore  # It imports this module.

        module = self.formulas.module
        return restore, (module.FORMAT, module.DECLARATION, self.constants)


route(Manifold)
