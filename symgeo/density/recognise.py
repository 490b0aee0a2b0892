"""Recognise a full exponential family in a log-density."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from symgeo.algebra import polynomials as poly
from symgeo.algebra.normal_form import NormalForm
from symgeo.algebra.polynomials import Monomial, Poly, TooLarge
from symgeo.algebra.rebuild import cost
from symgeo.density.observations import Observations
from symgeo.graph.node import Node, depends
from symgeo.symbolic.charts import writer
from symgeo.symbolic.declaration import Declaration


class _Terms:
    """log p = Σ θₖ tₖ(x) − F + k(x), with as few θₖ as the coefficients' linear relations allow."""

    def __init__(self, parameters: tuple[Node, ...]) -> None:
        self.parameters = parameters
        self.natural: list[Poly] = []
        self.statistic: list[Poly] = []
        self.carrier: Poly = {}
        # Rows in echelon form: a pivot, the row, and the row as a combination of `natural`
        self._rows: list[tuple[Monomial, Poly, dict[int, Fraction]]] = []

    def moves(self, monomial: Monomial) -> bool:
        return any(depends(atom, self.parameters) for atom, _ in monomial)

    def add(self, function: Monomial, coefficient: Poly) -> None:
        rest, shares = coefficient, dict[int, Fraction]()
        for pivot, row, made_of in self._rows:
            factor = rest.get(pivot, 0) / row[pivot]
            rest = poly.minus(rest, poly.scaled(row, factor))
            for k, share in made_of.items():
                shares[k] = shares.get(k, 0) + factor * share
        lead = next((m for m, _ in poly.ordered(rest) if self.moves(m)), None)
        if lead is None:
            self.carrier = poly.plus(self.carrier, poly.scaled(rest, 1, function))
            for k, share in shares.items():
                self.statistic[k] = poly.plus(self.statistic[k], {function: share} if share else {})
            return
        made_of = {k: -share for k, share in shares.items()} | {len(self.natural): Fraction(1)}
        self._rows.append((lead, rest, made_of))
        self.natural.append(coefficient)
        self.statistic.append({function: Fraction(1)})


def _split(observations: Observations, form: NormalForm) -> tuple[_Terms, Poly] | None:
    x, parameters = observations.x, observations.geometry.x
    expanded = form(observations.log_density)
    if any(depends(atom, [x]) and depends(atom, parameters) for atom in poly.atoms(expanded)):
        return None
    groups = poly.grouped(expanded, lambda atom: depends(atom, [x]))
    level, terms = groups.pop((), {}), _Terms(parameters)

    def order(function: Monomial) -> tuple[Any, ...]:
        """As in a textbook: by the first parameter that each θ holds, then simplest first."""
        atoms = poly.atoms(groups[function])
        used = [i for i, p in enumerate(parameters) if any(depends(atom, [p]) for atom in atoms)]
        size = sum(float(e if e > 0 else 1 - e) for _, e in function)
        return used[:1], cost([atom for atom, _ in function]), size, [a.op for a, _ in function]

    for function in sorted(groups, key=order):
        terms.add(function, groups[function])
    return terms, level


def as_exponential(observations: Observations) -> Declaration | None:
    """The same family by its cumulant; None if it is curved or not exponential at all."""
    geometry, form = observations.geometry, NormalForm(observations.facts)
    try:
        found = _split(observations, form)
        if found is None or len(found[0].natural) != len(geometry.x):
            return None
        terms, level = found
        write = writer(geometry, {observations.x: observations.symbol})

        def show(polynomial: Poly) -> Any:
            return write(form.builder.best(polynomial))

        return replace(
            geometry.declaration,
            kind="exponential",
            density=None,
            potential=show(poly.scaled(level, -1)),
            coordinates=tuple(map(show, terms.natural)),
            statistic=tuple(map(show, terms.statistic)),
            carrier=show(terms.carrier) if terms.carrier else None,
        )
    except TooLarge:
        return None
