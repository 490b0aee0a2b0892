"""Evaluate integrals at samples of the domain, through a kernel; and check a density's mass."""

from collections.abc import Sequence

import numpy as np

from symgeo.errors import DeclarationError
from symgeo.graph.bounds import expanded
from symgeo.graph.node import Node, as_node
from symgeo.native import cache
from symgeo.native.rows import DONE, RowFormula, compile_rows
from symgeo.runtime.tiers import Floats
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.domain import Sample

_MASS_SLACK = 1e-9


def evaluate(geometry: Geometry, roots: Sequence[Node], samples: Sequence[Sample]) -> Floats:
    """Entry [sample, root], in doubles; NaN where an integral does not converge."""
    variables = geometry.domain.variables
    points = np.array([[float(sample[x]) for x in variables] for sample in samples])
    kernel = compile_rows(
        cache.digest("samples", *(node.digest for node in (*variables, *roots))),
        lambda: RowFormula([variables], [expanded(roots)], as_node(DONE), ()),
        along=False,
    )
    values, rows = np.empty((len(points), len(roots))), np.empty(len(points), dtype=np.int64)
    kernel(len(points), rows, rows[:0], points.ravel(), values.ravel())
    return values


def check_mass(geometry: Geometry, masses: Sequence[Node], what: str) -> None:
    """Raise unless each of the integrals is 1 all over the samples of the domain."""
    samples = geometry.domain.samples
    for column in evaluate(geometry, masses, samples).T:
        wrong = np.abs(column - 1) > _MASS_SLACK
        if wrong.any():
            row = int(np.argmax(wrong))
            raise DeclarationError(
                f'{what} of "{geometry.name}" does not integrate to 1: its mass is '
                f"{column[row]:.12g} at {geometry.show(samples[row])}. "
                "Check its normaliser, its sign and `support`."
            )
        if np.isnan(column).all():
            raise DeclarationError(
                f'{what} of "{geometry.name}" does not integrate to 1: the integral does not '
                f"converge at {geometry.show(samples[0])}. Check `support` and `domain`."
            )
