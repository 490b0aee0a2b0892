"""Sums of monomials whose symbols, the *atoms*, are nodes, and whose exponents are rational."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from symgeo.graph.node import Node

Exponent = Fraction | int
Monomial = tuple[tuple[Node, Exponent], ...]
Poly = dict[Monomial, Fraction]

MAX_TERMS = 160


class TooLarge(Exception):
    """The expansion outgrew its budget; the formula is kept as it was written."""


def rank(atom: Node) -> tuple[Any, ...]:
    """A repeatable order: numbers, variables by name, and then the rest."""
    if atom.op == "variable":
        return 1, atom.data[0], b""
    return (0 if atom.op in ("number", "pi") else 2), "", atom.digest


def times(a: Monomial, b: Monomial, power: Exponent = 1) -> Monomial:
    """a · b^power."""
    if not b:
        return a
    exponents = dict(a)
    for atom, exponent in b:
        total = exponents.get(atom, 0) + power * exponent
        exponents[atom] = int(total) if total.denominator == 1 else total
    return tuple(sorted(((x, e) for x, e in exponents.items() if e), key=lambda x: rank(x[0])))


def constant(value: Exponent) -> Poly:
    return {(): Fraction(value)} if value else {}


def single(atom: Node, exponent: Exponent = 1) -> Poly:
    return {times((), ((atom, exponent),)): Fraction(1)}


def collect(terms: Iterable[tuple[Monomial, Fraction]]) -> Poly:
    total: Poly = {}
    for monomial, coefficient in terms:
        total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    if len(total) > MAX_TERMS:
        raise TooLarge
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def plus(*polys: Poly) -> Poly:
    return collect(term for poly in polys for term in poly.items())


def scaled(poly: Poly, factor: Exponent, monomial: Monomial = (), power: Exponent = 1) -> Poly:
    """poly · factor · monomial^power, with no further rule applied."""
    return {times(m, monomial, power): c * factor for m, c in poly.items()} if factor else {}


def minus(a: Poly, b: Poly) -> Poly:
    return plus(a, scaled(b, -1))


def atoms(poly: Poly) -> list[Node]:
    return sorted({atom for monomial in poly for atom, _ in monomial}, key=rank)


def ordered(poly: Poly) -> list[tuple[Monomial, Fraction]]:
    return sorted(poly.items(), key=lambda term: (not term[0], [(rank(x), -e) for x, e in term[0]]))


def part(monomial: Monomial, chosen: Callable[[Node], Any]) -> tuple[Monomial, Monomial]:
    """The factors whose atom is chosen, and the others."""
    return (
        tuple(factor for factor in monomial if chosen(factor[0])),
        tuple(factor for factor in monomial if not chosen(factor[0])),
    )


def grouped(poly: Poly, chosen: Callable[[Node], Any]) -> dict[Monomial, Poly]:
    """The coefficient of each monomial in the chosen atoms."""
    groups: dict[Monomial, Poly] = {}
    for monomial, coefficient in ordered(poly):
        key, rest = part(monomial, chosen)
        groups.setdefault(key, {})[rest] = coefficient
    return groups


def content(poly: Poly) -> tuple[Fraction, Monomial, Poly]:
    """poly = number · monomial · rest, where rest has coprime integers and no common factor."""
    rows = [dict(monomial) for monomial in poly]
    least = ((atom, min(row.get(atom, 0) for row in rows)) for atom in atoms(poly))
    common = tuple(factor for factor in least if factor[1])
    number = Fraction(
        math.gcd(*(c.numerator for c in poly.values())),
        math.lcm(*(c.denominator for c in poly.values())),
    )
    return number, common, scaled(poly, 1 / number, common, -1)


def quotient(dividend: Poly, divisor: Poly) -> Poly | None:
    """The exact quotient of two polynomials with no negative exponent, if there is one."""
    symbols = atoms(dividend)
    if len(dividend) < 2 or not set(atoms(divisor)) <= set(symbols):
        return None

    def degrees(monomial: Monomial) -> list[Exponent]:
        exponents = dict(monomial)
        return [exponents.get(atom, 0) for atom in symbols]

    lead, found = max(divisor, key=degrees), Poly()
    while dividend and len(found) < MAX_TERMS:
        top = max(dividend, key=degrees)
        step = times(top, lead, -1)
        if any(exponent < 0 for _, exponent in step):
            return None
        found[step] = dividend[top] / divisor[lead]
        try:
            dividend = minus(dividend, scaled(divisor, found[step], step))
        except TooLarge:
            return None
    return None if dividend else found
