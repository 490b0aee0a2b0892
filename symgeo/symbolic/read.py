"""Read SymPy expressions into the formula graph."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from symgeo.algebra.normal_form import Facts
from symgeo.algebra.simplify import simplified
from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.node import FALSE, PI, TRUE, ZERO, Dim, Node, Shape, add_all, as_node, make
from symgeo.graph.ops import exp, lgamma
from symgeo.symbolic.contraction import aligned, contract

_SAME_NAME = "exp log sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc"
_OF_RECIPROCAL = {"acot": "atan", "asec": "acos", "acsc": "asin"}
_OF_RECIPROCAL |= {"acoth": "atanh", "asech": "acosh", "acsch": "asinh"}
_RECIPROCAL_OF = {"cot": "tan", "sec": "cos", "csc": "sin"}
_RECIPROCAL_OF |= {"coth": "tanh", "sech": "cosh", "csch": "sinh"}


def _besseli(nu: Node, x: Node) -> Node:
    nu = abs(nu) if nu.op == "number" and nu.data.denominator == 1 else nu
    return exp(ops.log_bessel_i(nu, x**2) - lgamma(nu + 1)) * (x / 2) ** nu


def _polygamma(order: Node, x: Node) -> Node:
    if order.op != "number" or order.data not in range(5):
        raise DeclarationError("polygamma has a kernel only for the orders 0 to 4")
    return ops.polygamma(int(order.data), x)


def _folded(operation: Callable[[Node, Node], Node]) -> Callable[..., Node]:
    return lambda *args: reduce(operation, args)


def _sum(*terms: Node) -> Node:
    negative = [t for t in terms if t.op == "neg" or (t.op == "number" and t.data < 0)]
    return add_all([*(t for t in terms if t not in negative), *negative])


_FUNCTIONS: dict[str, Callable[..., Node]] = {
    **{name: getattr(ops, name) for name in _SAME_NAME.split()},
    **{name: lambda x, op=op: make(op, 1 / x) for name, op in _OF_RECIPROCAL.items()},  # type: ignore[misc]
    **{name: lambda x, op=op: 1 / make(op, x) for name, op in _RECIPROCAL_OF.items()},  # type: ignore[misc]
    "Add": _sum,
    "Pow": operator.pow,
    "Abs": abs,
    "sign": lambda x: ops.where(x > 0, 1, ops.where(x < 0, -1, 0)),
    "Max": _folded(ops.maximum),
    "Min": _folded(ops.minimum),
    "log1p": ops.log1p,
    "expm1": ops.expm1,
    "re": lambda x: x,
    "conjugate": lambda x: x,
    "loggamma": lgamma,
    "gamma": lambda x: exp(lgamma(x)),
    "factorial": lambda x: exp(lgamma(x + 1)),
    "beta": lambda a, b: exp(lgamma(a) + lgamma(b) - lgamma(a + b)),
    "binomial": lambda n, k: exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)),
    "RisingFactorial": lambda x, k: exp(lgamma(x + k) - lgamma(x)),
    "polygamma": _polygamma,
    "digamma": lambda x: ops.polygamma(0, x),
    "trigamma": lambda x: ops.polygamma(1, x),
    "besseli": _besseli,
    "besselk": lambda nu, x: exp(ops.log_bessel_k(nu, x) - x),
    "StrictLessThan": operator.lt,
    "LessThan": operator.le,
    "StrictGreaterThan": operator.gt,
    "GreaterThan": operator.ge,
    "Equality": ops.equal,
    "Unequality": lambda a, b: ~ops.equal(a, b),
    "And": _folded(operator.and_),
    "Or": _folded(operator.or_),
    "Not": operator.invert,
    "ITE": lambda c, a, b: (c & a) | (~c & b),
}
_NUMBERS = {sp.pi: PI, sp.E: exp(1), sp.true: TRUE, sp.false: FALSE}


def dimension(size: Any) -> Dim:
    if size.is_Symbol or (size.is_Integer and size > 0):
        return size.name if size.is_Symbol else int(size)
    raise DeclarationError(f"a size must be a symbol or a positive integer, got {size}")


def shape_of(parameter: Any) -> Shape:
    if isinstance(parameter, sp.Symbol):
        return ()
    if isinstance(parameter, sp.IndexedBase) and parameter.shape and len(parameter.shape) == 1:
        return (dimension(parameter.shape[0]),)
    if isinstance(parameter, sp.MatrixSymbol) and parameter.cols in (1, parameter.rows):
        return (dimension(parameter.rows),) * (2 if parameter.cols == parameter.rows else 1)
    raise DeclarationError(
        f"{parameter!r} cannot be a parameter: use a Symbol, an IndexedBase with shape=(n,), "
        "or a MatrixSymbol of d × d or d × 1"
    )


class Reader:
    """`symbols` gives the node of each parameter and constant; `place` is for error messages."""

    def __init__(self, symbols: Mapping[Any, Node], place: str) -> None:
        self.symbols, self.place = dict(symbols), place
        for symbol in symbols:
            for size in getattr(symbol, "shape", ()):
                if size.is_Symbol:
                    self.symbols.setdefault(size, ops.size(size.name))
        self._indices: dict[Any, Dim] = {}
        self._known: dict[Any, Node] = {}

    def fail(self, cause: str) -> DeclarationError:
        return DeclarationError(f"{self.place} {cause}")

    def __call__(self, expr: Any) -> Node:
        """An expression with a free index is elementwise."""
        free = [x for x in expr.free_symbols if x.is_Symbol and x not in self.symbols]
        used = {x: dim for x in free if (dim := self._indexes(expr, x)) is not None}
        if len(used) > 1:
            raise self.fail(f"has more than one free index in {expr}")
        try:
            return self._within(used, expr)
        except ValueError as error:
            raise error if isinstance(error, DeclarationError) else self.fail(str(error)) from None

    def _within(self, indices: dict[Any, Dim], expr: Any) -> Node:
        outer = self._indices, self._known
        self._indices, self._known = indices, {}
        try:
            return self.read(expr)
        finally:
            self._indices, self._known = outer

    def _indexes(self, expr: Any, index: Any) -> Dim | None:
        """The size of the axis that `index` runs over in `expr`."""
        for entry in sorted(expr.atoms(sp.Indexed, MatrixElement), key=sp.default_sort_key):
            for size, place in zip(entry.args[0].shape or (), entry.args[1:], strict=False):
                if place.has(index):
                    return dimension(size)
        return None

    def read(self, expr: Any) -> Node:
        if expr not in self._known:
            self._known[expr] = self._matrix(expr)[0] if expr.is_Matrix else self._scalar(expr)
        return self._known[expr]

    def _scalar(self, expr: Any) -> Node:
        name = type(expr).__name__
        if expr in self._indices:
            return aligned((ops.position(self._indices[expr]), (expr,)), self._indices)
        if expr in self.symbols or expr in _NUMBERS:
            return self.symbols[expr] if expr in self.symbols else _NUMBERS[expr]
        if expr.is_Rational or expr.is_Float:  # 1.37 means 137/100, as it was typed.
            text = repr(float(expr)) if expr.is_Float and expr._prec <= 53 else str(expr)
            return as_node(Fraction(text))
        if expr.is_Symbol and not isinstance(expr, sp.Indexed):
            raise self._stray(expr)
        if expr.is_Mul:
            return self._product(expr)
        if name in _FUNCTIONS and not isinstance(expr, sp.core.function.AppliedUndef):
            return _FUNCTIONS[name](*map(self.read, expr.args))
        special = getattr(self, f"_read_{name.lower()}", None)
        if special is not None:
            return special(expr)
        if expr.is_number and expr.evalf(40).is_Float:
            return self.read(expr.evalf(40))
        if expr.is_number:
            raise self.fail(f"holds {expr}, which is not a finite real number")
        raise self.fail(f"uses {expr.func.__name__}, which has no kernel, in {expr}")

    def _stray(self, symbol: Any) -> DeclarationError:
        twin = any(str(known) == str(symbol) for known in self.symbols)
        advice = "it differs in its assumptions or shape from the declared one of that name"
        advice = advice if twin else "add it to `parameters` or `constants`"
        return self.fail(f"has the stray symbol {symbol}: {advice}")

    def _product(self, expr: Any) -> Node:
        above, below, sign = as_node(1), as_node(1), 1
        for factor in expr.args:
            if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
                below *= self.read(factor.base) ** self.read(-factor.exp)
            elif factor.is_Number and factor < 0:
                above, sign = above * self.read(-factor), -1
            else:
                above *= self.read(factor)
        return sign * (above / below)

    def _read_piecewise(self, expr: Any) -> Node:
        result = ops.log(-1)  # Where no piece applies, the formula has no value.
        for value, condition in reversed(expr.args):
            result = ops.where(self.read(condition), self.read(value), result)
        return result

    def _read_multigamma(self, expr: Any) -> Node:
        x, order = expr.args
        d, steps = self.read(order), ops.position(dimension(order))
        return exp(d * (d - 1) / 4 * ops.log(PI) + ops.total(lgamma(self.read(x) - steps / 2)))

    def _read_product(self, expr: Any) -> Node:
        return exp(self._read_sum(sp.Sum(sp.log(expr.function), *expr.limits)))

    def _read_sum(self, expr: Any) -> Node:
        body, (index, low, high) = expr.function, expr.limits[0]
        if len(expr.limits) > 1 or not self._indices.keys().isdisjoint(expr.free_symbols):
            return self._multiple_sum(expr)
        dim = self._indexes(body, index)
        if dim is None and (high - low).is_Integer and high - low < 1000:
            return add_all(self.read(body.subs(index, low + k)) for k in range(high - low + 1))
        if high.is_infinite or low.is_infinite:
            raise self.fail(f"has an infinite sum, which has no kernel: {expr}")
        if dim is None or self.read(high - low + 1) is ops.size(dim):
            dim = dimension(high - low + 1)
            entries = self._within({index: dim}, body.subs(index, index + low))
            return ops.total(ops.spread(entries, (dim,)))
        inside = (ops.position(dim) >= self.read(low)) & (ops.position(dim) <= self.read(high))
        return ops.total(ops.where(inside, self._within({index: dim}, body), 0))

    def _multiple_sum(self, expr: Any) -> Node:
        """SymPy writes an entry of a matrix product as such a sum."""
        if any(low != 0 or not (high + 1).is_Atom for _, low, high in expr.limits):
            raise self.fail(f"has a multiple sum whose indices do not run from 0 to n - 1: {expr}")
        summed = {index: dimension(high + 1) for index, _, high in expr.limits}
        dims, terms = {**self._indices, **summed}, []
        for term in sp.Add.make_args(sp.expand_mul(expr.function, deep=False)):
            factors = []
            for factor in sp.Mul.make_args(term):
                axes = {index: dim for index, dim in dims.items() if index in factor.free_symbols}
                if len(axes) > 2:
                    raise self.fail(f"has more than two indices in {factor}")
                factors.append(
                    (ops.spread(self._within(axes, factor), (*axes.values(),)), (*axes,))
                )
            left = (aligned(factor, self._indices) for factor in contract(factors, summed))
            terms.append(reduce(operator.mul, left))
        return add_all(terms)

    def _read_indexed(self, expr: Any) -> Node:
        if expr.base not in self.symbols or len(expr.indices) != 1:
            raise self._stray(expr.base)
        return self._entry(self.symbols[expr.base], expr.indices[0], expr)

    def _entry(self, vector: Node, index: Any, expr: Any) -> Node:
        if index in self._indices:
            return aligned((vector, (index,)), self._indices)
        if index.free_symbols & self._indices.keys():
            raise self.fail(f"has the shifted index {expr}; only the plain index has a kernel")
        return ops.total(self._unit(vector.shape[0], self.read(index)) * vector)

    def _read_matrixelement(self, expr: Any) -> Node:
        node, is_row = self._matrix(expr.parent)
        if len(node.shape) < 2:
            return self._entry(node, expr.j if is_row else expr.i, expr) if node.shape else node
        if len(self._indices) == 2 and {expr.i, expr.j} == self._indices.keys():
            return aligned((node, (expr.i, expr.j)), self._indices)
        if expr.i == expr.j:
            return self._entry(ops.diagonal(node), expr.i, expr)
        fixed, other = (expr.j, expr.i) if expr.i in self._indices else (expr.i, expr.j)
        node = node.T if expr.i in self._indices else node
        return self._entry(self._unit(node.shape[0], self.read(fixed)) @ node, other, expr)

    def _unit(self, dim: Dim, place: Node | int) -> Node:
        return ops.where(ops.equal(ops.position(dim), place), 1, 0)

    def _read_trace(self, expr: Any) -> Node:
        node = self.read(expr.arg)
        return ops.total(ops.identity(node.shape[0]) * node) if node.shape else node

    def _read_determinant(self, expr: Any) -> Node:
        factors = [x for x in expr.arg.args if x.is_Matrix] if expr.arg.is_MatMul else []
        if len(factors) > 1 and all(x.is_square for x in factors):
            scale = expr.arg.as_coeff_matrices()[0] ** expr.arg.rows
            return self.read(scale * sp.Mul(*map(sp.Determinant, factors)))
        node = self.read(expr.arg)
        return exp(ops.logdet(self._symmetric(node, expr))) if node.shape else node

    def _symmetric(self, matrix: Node, expr: Any) -> Node:
        if not matrix.symmetric and simplified(matrix - matrix.T, Facts()) is not ZERO:
            raise self.fail(f"has {expr}, but only a symmetric matrix has that kernel")
        return ops.symmetrize(matrix)

    def _matrix(self, expr: Any) -> tuple[Node, bool]:
        """The node, and whether it is a row vector. A 1 × 1 product is a scalar."""
        if isinstance(expr, sp.MatrixSymbol):
            if expr not in self.symbols:
                raise self._stray(expr)
            return self.symbols[expr], False
        if isinstance(expr, sp.MatrixBase):
            return self._explicit(expr)
        if isinstance(expr, sp.Identity | sp.ZeroMatrix):
            return (ops.identity(dimension(expr.rows)) if expr.is_Identity else ZERO), False
        parts = [self._matrix(x) if x.is_Matrix else (self.read(x), False) for x in expr.args]
        node, is_row = parts[0]
        if isinstance(expr, sp.Transpose | sp.Adjoint):
            return node.T, len(node.shape) == 1 and not is_row
        if isinstance(expr, sp.MatAdd | sp.HadamardProduct):
            return reduce(
                operator.add if expr.is_MatAdd else operator.mul, [x for x, _ in parts]
            ), is_row
        if isinstance(expr, sp.MatMul):
            return reduce(_times, parts)
        if isinstance(expr, sp.MatPow) and not node.shape:
            return node ** parts[1][0], False
        if isinstance(expr, sp.MatPow) and expr.exp.is_Integer and expr.exp:
            base = node if expr.exp > 0 else ops.inverse(self._symmetric(node, expr))
            return reduce(operator.matmul, [base] * abs(int(expr.exp))), False
        raise self.fail(f"uses {expr}, which has no kernel")

    def _explicit(self, expr: Any) -> tuple[Node, bool]:
        def vector(entries: Any) -> Node:
            return add_all(
                self.read(x) * self._unit(len(entries), k) for k, x in enumerate(entries)
            )

        if 1 in expr.shape:
            return (self.read(expr[0]) if len(expr) == 1 else vector(list(expr))), expr.rows == 1
        rows = (ops.outer(self._unit(expr.rows, k), vector(x)) for k, x in enumerate(expr.tolist()))
        return (ops.symmetrize if expr.is_symmetric() else as_node)(add_all(rows)), False


def _times(left: tuple[Node, bool], right: tuple[Node, bool]) -> tuple[Node, bool]:
    (a, a_is_row), (b, b_is_row) = left, right
    if not a.shape or not b.shape:
        return a * b, a_is_row or b_is_row
    if len(a.shape) == len(b.shape) == 1:
        return (ops.total(a * b) if a_is_row else ops.outer(a, b)), False
    return a @ b, a_is_row
