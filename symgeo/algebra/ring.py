"""Arithmetic on polynomials whose atoms may stand for sums, roots, logarithms and exponentials."""

import math
from collections.abc import Callable
from fractions import Fraction

from symgeo.algebra.polynomials import (
    MAX_TERMS,
    Exponent,
    Monomial,
    Poly,
    TooLarge,
    collect,
    constant,
    content,
    ordered,
    plus,
    quotient,
    scaled,
    single,
    times,
)
from symgeo.graph import ops
from symgeo.graph.node import Node, as_node

UNKNOWN, NONNEGATIVE, POSITIVE = range(3)
_POSITIVE_OPS = {"exp", "pi", "size", "cosh", "erfc", "bessel_i_ratio", "sigmoid", "softplus"}
_WORK = 60_000  # Products of terms, for one simplification


class Ring:
    """`write` turns a polynomial into the node that names it as an atom."""

    def __init__(self, write: Callable[[Poly], Node]) -> None:
        self.write = write
        self.definitions: dict[Node, Poly] = {}  # Atoms that stand for a polynomial
        self.signs: dict[Node, int] = {}
        self.negatives: set[Node] = set()
        self.divisors: list[Node] = []  # The sums that are worth trying as factors
        self._named: dict[frozenset[tuple[Monomial, Fraction]], Node] = {}
        self._work = 0

    def sign(self, poly: Poly) -> int:
        if any(coefficient < 0 for coefficient in poly.values()):
            return UNKNOWN
        signs = [min((self._factor_sign(*x) for x in m), default=POSITIVE) for m in poly]
        return UNKNOWN if UNKNOWN in signs else max(signs, default=NONNEGATIVE)

    def atom_sign(self, atom: Node) -> int:
        if atom.op in _POSITIVE_OPS:
            return POSITIVE
        structural = self.sign(self.definitions[atom]) if atom in self.definitions else UNKNOWN
        return max(self.signs.get(atom, UNKNOWN), structural, atom.op in ("abs", "pow"))

    def _factor_sign(self, atom: Node, exponent: Exponent) -> int:
        sign = max(self.atom_sign(atom), exponent.denominator > 1 or exponent % 2 == 0)
        return POSITIVE if sign and exponent < 0 else sign

    def name(self, poly: Poly) -> Node:
        """The atom that stands for `poly`."""
        key = frozenset(poly.items())
        if key not in self._named:
            atom = self.write(poly)
            if any(x is atom for monomial in poly for x, _ in monomial):
                raise TooLarge  # It would be defined by itself.
            self._named[key] = atom
            self.definitions[atom] = poly
        return self._named[key]

    def _oriented(self, poly: Poly) -> tuple[int, Poly]:
        """± poly: the one that is already named, or else the one that leads with a plus."""
        flipped = scaled(poly, -1)
        if frozenset(poly.items()) in self._named:
            return 1, poly
        lead = poly.get((), ordered(poly)[0][1])
        return (-1, flipped) if lead < 0 or frozenset(flipped.items()) in self._named else (1, poly)

    def reduced(self, monomial: Monomial) -> Poly:
        """The monomial with whole powers of defined atoms multiplied out, and sin² as 1 − cos²."""
        for atom, exponent in monomial:
            if atom.op == "sin" and exponent >= 2:
                whole, value = 2, plus(constant(1), scaled(single(ops.cos(*atom.args), 2), -1))
            elif atom in self.definitions:
                value = self.definitions[atom]
                whole = math.floor(exponent) if atom.op == "number" else int(exponent)
                if not whole or (whole < 0 and len(value) > 1):
                    continue
                value = self.power(value, whole)
            else:
                continue
            return self.multiply(
                self.reduced(times(monomial, ((atom, -whole),))), value, plain=True
            )
        return {monomial: Fraction(1)}

    def multiply(self, a: Poly, b: Poly, *, plain: bool = False) -> Poly:
        if not plain:
            a, b = self._cancelling(a, b), self._cancelling(b, a)
        if len(a) * len(b) > 4:
            self._work += len(a) * len(b)
            if len(a) * len(b) > 8 * MAX_TERMS or self._work > _WORK:
                raise TooLarge
        return collect(
            (monomial, x * y * z)
            for m, x in a.items()
            for n, y in b.items()
            for monomial, z in self.reduced(times(m, n)).items()
        )

    def _cancelling(self, poly: Poly, other: Poly) -> Poly:
        """`poly` as its own atom, if `other` divides by that."""
        below = {x for monomial in other for x, e in monomial if e < 0 and x in self.definitions}
        if len(poly) > 1 and below:
            number, common, rest = content(poly)
            sign, rest = self._oriented(rest)
            atom = self._named.get(frozenset(rest.items()))
            if atom is not None and atom in below:
                return scaled(single(atom), sign * number, common)
        return poly

    def power(self, poly: Poly, exponent: Exponent) -> Poly:
        if not -64 <= exponent <= 64:
            raise TooLarge
        if exponent.denominator > 1:
            return self._root(poly, Fraction(exponent))
        if len(poly) == 1 or exponent < 0:
            number, monomial = self.factored(poly, remember=True)
            if not number:
                raise TooLarge  # A division by zero stays one.
            return scaled(self.reduced(times((), monomial, exponent)), number ** int(exponent))
        result = constant(1)
        for _ in range(int(exponent)):
            result = self.multiply(result, poly, plain=True)
        return result

    def _root(self, poly: Poly, exponent: Fraction) -> Poly:
        if not poly:
            return self.power(poly, 1 if exponent > 0 else -1)
        return self.reduced(times((), self.nonnegative_factors(poly), exponent))

    def factored(self, poly: Poly, *, remember: bool = False) -> tuple[Fraction, Monomial]:
        """One term: over a common denominator, with known sums divided out, and the rest named."""
        if len(poly) < 2:
            return next(((c, m) for m, c in poly.items()), (Fraction(0), ()))
        number, monomial, rest = content(poly)
        while any(x in self.definitions and e >= 1 for m in rest for x, e in m):
            rest = plus(*(scaled(self.reduced(m), c) for m, c in rest.items()))
            if not rest:
                return Fraction(0), ()
            more, common, rest = content(rest)
            number, monomial = number * more, times(monomial, common)
        for atom in self.divisors:
            while (smaller := quotient(rest, self.definitions[atom])) is not None:
                rest, monomial = smaller, times(monomial, ((atom, 1),))
        if len(rest) == 1:
            ((common, more),) = rest.items()
            return number * more, times(monomial, common)
        sign, rest = self._oriented(rest)
        atom = self.name(rest)
        if remember and atom not in self.divisors:
            self.divisors.append(atom)
        return sign * number, times(monomial, ((atom, 1),))

    def nonnegative_factors(self, poly: Poly) -> Monomial:
        """Factor a quantity that is not negative into atoms that are not negative either."""
        number, monomial = self.factored(poly, remember=True)
        sure = tuple((x, e) for x, e in monomial if self.atom_sign(x) or e.denominator > 1)
        doubtful = times(monomial, sure, -1)
        factors = times(sure, self._primes(abs(number)))
        if not doubtful and number > 0:
            return factors
        flip = -1 if doubtful and all(e < 0 for _, e in doubtful) else 1
        doubtful = times((), doubtful, flip)
        if number > 0 and len(doubtful) == 1 and doubtful[0][1] == 1:
            return times(factors, doubtful, flip)
        rest = scaled(self.reduced(doubtful), 1 if number > 0 else -1)
        return times(factors, ((self.name(rest), flip),))

    def _primes(self, number: Fraction) -> Monomial:
        found: Monomial = ()
        for whole, step in ((number.numerator, 1), (number.denominator, -1)):
            for prime in (2, 3, 5, 7, None):
                while whole > 1 and whole % (factor := prime or whole) == 0:
                    self.definitions[as_node(factor)] = constant(factor)
                    found, whole = times(found, ((as_node(factor), step),)), whole // factor
        return found

    def assume(self, poly: Poly, sign: int) -> None:
        """Take `poly` to be positive, or not negative."""
        if not poly:
            return
        _, common, rest = content(poly)
        if len(poly) == 1:
            ((monomial, coefficient),) = poly.items()
            if coefficient < 0 and len(monomial) == 1 and monomial[0][1] == 1 and sign == POSITIVE:
                self.negatives.add(monomial[0][0])
            if coefficient > 0 and len(monomial) == 1 and monomial[0][1] % 2:
                self.signs[monomial[0][0]] = max(sign, self.signs.get(monomial[0][0], UNKNOWN))
        elif self.sign({common: Fraction(1)}):
            atom = self.name(rest)
            self.signs[atom] = sign
            if atom not in self.divisors:
                self.divisors.append(atom)
