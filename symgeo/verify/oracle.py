"""A family's geometry straight from its SymPy declaration, by mpmath and finite differences.

A point maps each parameter, constant and size to its value, and a tangent each parameter.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symgeo.graph.exact import mp
from symgeo.symbolic.declaration import Declaration
from symgeo.verify.arithmetic import GUARD_BITS, Arithmetic, inexact, real
from symgeo.verify.evaluate import Evaluator, Point

numbers = np.frompyfunc(lambda x: real(mp.convert(inexact(x))), 1, 1)


def flat(blocks: Any) -> np.ndarray:
    return np.concatenate([np.ravel(numbers(x)) for x in blocks])


def values(formulas: Sequence[Any], point: Point) -> list[Any]:
    """Each formula's value. One with a free index gives a vector, and matrices are symmetrised."""
    value, found = Evaluator(point, Arithmetic(mp.prec - GUARD_BITS)), []
    for formula in formulas:
        entries = () if formula in point else formula.atoms(sp.Indexed, MatrixElement)
        free = {
            index: len(point[entry.args[0]])
            for entry in entries
            for index in entry.args[1:]
            if index not in point and index in formula.free_symbols
        }
        if free:
            ((index, count),) = free.items()
            block = np.array([value.given({index: Fraction(k)})(formula) for k in range(count)])
        else:
            block = value(formula)
        block = numbers(block)
        square = np.ndim(block) == 2 and len(block) == len(block.T)
        found.append((block + block.T) / 2 if square else block)
    return found


def moved(point: Point, tangent: Point, step: Any) -> Point:
    return point | {x: numbers(point[x]) + numbers(v) * step for x, v in tangent.items()}


def slope(function: Callable[[Point], Any], point: Point, tangent: Point) -> Any:
    """A central difference, whose step leaves room for two more around it."""
    step = mp.ldexp(1, -mp.prec // 6)
    ahead, behind = (function(moved(point, tangent, h)) for h in (step, -step))
    return (ahead - behind) / (2 * step)


def units(parameters: Sequence[Any], point: Point) -> Iterator[Point]:
    """A basis of the changes of the parameters, which keep matrices symmetric."""
    zeros = {x: np.zeros(np.shape(point[x])) for x in parameters}
    for x, zero in zeros.items():
        square = zero.ndim == 2 and len(zero) == len(zero.T)
        for index in np.ndindex(zero.shape):
            if not square or index[0] <= index[1]:
                unit = zero.copy()
                unit[index] = unit[index[::-1] if square else index] = 1
                yield zeros | {x: unit}


class Oracle:
    """The metric, as declared."""

    exact = True  # Whether it is as precise as the arithmetic, and so may be differentiated

    def __init__(self, declaration: Declaration) -> None:
        self.declaration = declaration

    def gram(self, point: Point, tangents: Sequence[Point]) -> np.ndarray:
        """The inner products of the tangents."""
        metric = numbers(Evaluator(point)(self.declaration.potential))
        rows = np.array([flat(v.values()) for v in tangents])
        return rows @ metric @ rows.T

    def kl(self, p: Point, q: Point) -> Any:
        raise NotImplementedError


class Potential(Oracle):
    """All that follows from a potential φ and its affine coordinates."""

    def __init__(self, declaration: Declaration) -> None:
        super().__init__(declaration)
        natural = (declaration.side or declaration.kind) in ("natural", "exponential")
        self.side = "natural" if natural else "expectation"

    def _declared(self, point: Point) -> np.ndarray:
        """φ, and then its coordinates."""
        return flat(values([self.declaration.potential, *self.declaration.coordinates], point))

    def affine(self, point: Point) -> np.ndarray:
        return flat(values(self.declaration.coordinates, point))

    def dual(self, point: Point) -> np.ndarray:
        """The y for which dφ = ⟨y, d(affine)⟩."""
        basis = units(self.declaration.parameters, point)
        slopes = np.array([slope(self._declared, point, unit) for unit in basis])
        jacobian = slopes[:, 1:]
        inverse = Arithmetic().inverse(jacobian @ jacobian.T)
        return jacobian.T @ (numbers(inverse) @ slopes[:, 0])

    def coordinates(self, side: str) -> Callable[[Point], np.ndarray]:
        return self.affine if side == self.side else self.dual

    def gram(self, point: Point, tangents: Sequence[Point]) -> np.ndarray:
        a, b = (np.array([slope(f, point, v) for v in tangents]) for f in (self.affine, self.dual))
        return a @ b.T

    def kl(self, p: Point, q: Point) -> Any:
        p, q = (q, p) if self.side == "natural" else (p, q)
        change = self._declared(p) - self._declared(q)
        return change[0] - self.dual(q) @ change[1:]


class Joint(Oracle):
    """Independent parts: metrics and divergences add."""

    def __init__(self, declaration: Declaration, parts: Sequence[Oracle]) -> None:
        super().__init__(declaration)
        self.parts, self.exact = parts, all(part.exact for part in parts)
        self._inner = [x for part in parts for x in part.declaration.parameters]

    def _image(self, point: Point) -> Point:
        return point | dict(zip(self._inner, values(self.declaration.images, point), strict=True))

    def gram(self, point: Point, tangents: Sequence[Point]) -> np.ndarray:
        def pushed(v: Point, part: Oracle) -> Point:
            own = part.declaration.parameters
            return {x: slope(lambda p, x=x: self._image(p)[x], point, v) for x in own}  # type: ignore[misc]

        image = self._image(point)
        return sum(part.gram(image, [pushed(v, part) for v in tangents]) for part in self.parts)  # type: ignore[return-value]

    def kl(self, p: Point, q: Point) -> Any:
        return sum(part.kl(self._image(p), self._image(q)) for part in self.parts)
