"""The identities of exp, log, sin and cos, applied to polynomials."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from symgeo.algebra import polynomials as poly
from symgeo.algebra.polynomials import Monomial, Poly, TooLarge, constant, plus, scaled, single
from symgeo.algebra.ring import Ring
from symgeo.graph import ops
from symgeo.graph.node import ONE, Node, make

_HALF = Fraction(1, 2)
_UNDOES = {"tanh": "atanh", "sinh": "asinh", "tan": "atan", "sin": "asin", "cos": "acos"}
_UNDOES |= {"atanh": "tanh", "asinh": "sinh"}


class Transcendental:
    def __init__(self, ring: Ring, write: Callable[[Poly], Node]) -> None:
        self.ring, self.write = ring, write
        self.exponents: dict[Node, Poly] = {}  # atom = exp(polynomial)
        self.logarithms: dict[Node, Node] = {}  # atom = log(atom)
        self._arguments: dict[Node, list[Poly]] = {}

    def expand(self, node: Node, args: list[Poly], simplest: Callable[[Node], Node]) -> Poly | None:
        ring, one = self.ring, constant(1)
        inner = self._lone(args[0]) if args else None
        if inner is not None and _UNDOES.get(node.op) == inner.op:
            return self._arguments[inner][0]
        call: list[Any] = [node.op, *args]
        match call:
            case "exp", x:
                return self.exp(x, simplest(node.args[0]))
            case "expm1", x:
                return poly.minus(self.exp(x, simplest(node.args[0])), one)
            case "pow", x, k if k.keys() <= {()}:
                return ring.power(x, k.get((), 0))
            case "pow", x, k:
                return self.exp(ring.multiply(k, self.log(x)))
            case "log", x:
                return self.log(x)
            case "log1p", x:
                return self.log(plus(one, x))
            case "log_ratio", a, b:
                return poly.minus(self.log(a), self.log(b))
            case "softplus", x:
                return self.log(plus(one, self.exp(x)))
            case "sigmoid", x:
                return ring.multiply(self.exp(x), ring.power(plus(one, self.exp(x)), -1))
            case "sin" | "cos", x:
                return self._circle(x)[node.op == "sin"]
        if node.op in ("atan2", "erf", "erfc", "cosh", *_UNDOES.values(), *_UNDOES):
            atom = make(node.op, *map(simplest, node.args))
            self._arguments[atom] = args
            return single(atom)
        return None

    def _lone(self, x: Poly) -> Node | None:
        return next((atom for atom in poly.atoms(x) if x == single(atom)), None)

    def _is_log(self, monomial: Monomial) -> bool:
        return [e for atom, e in monomial if atom in self.logarithms] == [1]

    def exp(self, x: Poly, written: Node | None = None) -> Poly:
        """A product over the terms, if none of them needs another to keep it from overflowing."""

        def plain(monomial: Monomial) -> bool:
            return all(atom.op == "variable" and not atom.shape for atom, _ in monomial)

        apart: Poly = {m: c for m, c in x.items() if len(m) == 1 and self._is_log(m)}
        rest = poly.minus(x, apart)
        if len(rest) == 1 or all(self._is_log(m) or (plain(m) and len(m) < 2) for m in rest):
            apart, rest = x, {}
        factors = [self._exp_term(monomial, c) for monomial, c in apart.items()]
        if rest:
            atom = ops.exp(self.write(rest) if apart or written is None else written)
            self.exponents[atom] = rest
            factors.append(single(atom))
        return reduce(self.ring.multiply, factors, constant(1))

    def _exp_term(self, monomial: Monomial, coefficient: Fraction) -> Poly:
        if not self._is_log(monomial):
            atom = ops.exp(self.write({monomial: Fraction(1)}))
        else:
            ((logarithm, _),), order = poly.part(monomial, self.logarithms.__contains__)
            base = self.logarithms[logarithm]
            if not order:
                return self.ring.reduced(poly.times((), ((base, coefficient),)))
            atom = base ** self.write({order: Fraction(1)})
        self.exponents[atom] = {monomial: Fraction(1)}
        return single(atom, coefficient)

    def log(self, x: Poly) -> Poly:
        factors = self.ring.nonnegative_factors(x) if x else ()
        if not x or not self.ring.factored(x)[0]:
            raise TooLarge  # log 0 stays as it is.
        return plus(*(scaled(self._log_atom(atom), exponent) for atom, exponent in factors))

    def _log_atom(self, base: Node) -> Poly:
        if base in self.exponents:
            return self.exponents[base]
        if base is ONE:
            return {}
        value = self.ring.definitions.get(base, single(base))
        atom = ops.log_cosh(*base.args) if base.op == "cosh" else self._log_erf(value)
        if atom is None and value.get(()) == 1 and len(value) > 1:
            excess = self.write(poly.minus(value, constant(1)))
            atom = ops.softplus(*excess.args) if excess.op == "exp" else ops.log1p(excess)
        if atom is None:
            atom = ops.log(base)
        if atom.op in ("log", "log1p", "softplus"):  # The others must not be exponentiated apart.
            self.logarithms[atom] = base
        return single(atom)

    def _log_erf(self, value: Poly) -> Node | None:
        """log(1 + erf x), log(erf b − erf a) and their spellings with erfc."""
        level, ends = value.get((), Fraction(0)), []
        for monomial, c in poly.ordered(value):
            if not monomial:
                continue
            atom = monomial[0][0]
            if monomial != ((atom, 1),) or atom.op not in ("erf", "erfc") or abs(c) != 1:
                return None
            level += c * (atom.op == "erfc")
            ends.append(atom.args[0] if (c > 0) == (atom.op == "erf") else -atom.args[0])
        if (level, len(ends)) == (1, 1):
            return ops.log_erfc(-ends[0])
        return ops.log_erf_difference(-ends[0], ends[1]) if (level, len(ends)) == (0, 2) else None

    def _circle(self, angle: Poly) -> tuple[Poly, Poly]:
        """The cosine and the sine, by the addition formulas."""
        multiply, terms = self.ring.multiply, poly.ordered(angle)
        if not terms:
            return constant(1), {}
        if len(terms) == 2 and all(abs(c) == 1 and len(m) == 1 for m, c in terms):
            (ca, sa), (cb, sb) = (self._circle(dict([term])) for term in terms)
            cosine = poly.minus(multiply(ca, cb), multiply(sa, sb))
            return cosine, plus(multiply(sa, cb), multiply(ca, sb))
        if terms[0][1] < 0:
            cosine, sine = self._circle(scaled(angle, -1))
            return cosine, scaled(sine, -1)
        atom = self._lone(angle)
        if atom is not None and atom.op == "atan2":
            y, x = self._arguments[atom]
            scale = self.ring.power(plus(multiply(x, x), multiply(y, y)), -_HALF)
            return multiply(x, scale), multiply(y, scale)
        return single(ops.cos(self.write(angle))), single(ops.sin(self.write(angle)))
