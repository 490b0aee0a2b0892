"""Write formula graphs as SymPy expressions: sums over an index, and matrix expressions."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from symgeo.graph.node import STRUCTURAL, Dim, Node, walk
from symgeo.symbolic.textbook import textbook


def _besseli_log(nu: Any, s: Any) -> Any:
    return sp.log(sp.besseli(nu, sp.sqrt(s))) + sp.loggamma(nu + 1) - nu * sp.log(sp.sqrt(s) / 2)


def _besselk_moment(order: int, nu: Any, x: Any) -> Any:
    t = sp.Dummy("nu")
    return sp.Subs(sp.Derivative(sp.besselk(t, x), (t, order)), t, nu) / sp.besselk(nu, x)


_ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": operator.pow,
    "power": lambda order, x: x**order,
    "abs": sp.Abs,
    "max": sp.Max,
    "min": sp.Min,
    "less": sp.Lt,
    "at_most": sp.Le,
    "equal": sp.Eq,
    "and": sp.And,
    "or": sp.Or,
    "not": sp.Not,
    "where": lambda test, yes, no: sp.Piecewise((yes, test), (no, True)),
    "expm1": lambda x: sp.exp(x) - 1,
    "log1p": lambda x: sp.log(1 + x),
    "log_ratio": lambda a, b: sp.log(a / b),
    "softplus": lambda x: sp.log(1 + sp.exp(x)),
    "sigmoid": lambda x: (
        1 / (1 + sp.exp(-x)) if x.could_extract_minus_sign() else sp.exp(x) / (1 + sp.exp(x))
    ),
    "lgamma": sp.loggamma,
    "log_cosh": lambda x: sp.log(sp.cosh(x)),
    "log_erfc": lambda x: sp.log(sp.erfc(x)),
    "log_erf_difference": lambda a, b: sp.log(sp.erf(b) - sp.erf(a)),
    "log_bessel_i": _besseli_log,
    "bessel_i_ratio": lambda nu, s: (
        sp.besseli(nu + 1, sp.sqrt(s)) / (sp.sqrt(s) * sp.besseli(nu, sp.sqrt(s)))
    ),
    "log_bessel_k": lambda nu, x: sp.log(sp.besselk(nu, x)) + x,
    "bessel_k_moment": _besselk_moment,
    "pi": lambda: sp.pi,
    "true": lambda: sp.true,
}


class Writer:
    """`values` gives each variable as a SymPy object, and `sizes` each size."""

    def __init__(self, values: Mapping[Node, Any], sizes: Mapping[Dim, Any]) -> None:
        self.values, self.sizes = values, sizes
        taken = {
            x.name for value in (*values.values(), *sizes.values()) for x in value.atoms(sp.Symbol)
        }
        names = [x for x in (*"ijkl", *(f"i{k}" for k in range(64))) if x not in taken]
        self.indices = [sp.Symbol(name, integer=True) for name in names]
        self._known: dict[tuple[Node, tuple[Any, ...]], Any] = {}

    def __call__(self, node: Node) -> Any:
        """A matrix expression where there is one; else a tensor's entry at the free index i."""
        if node.op == "less" and node.args[1].op == "pivots":
            return sp.Q.positive_definite(self(node.args[1].args[0]))
        matrix = self._matrix(node) if node.shape else None
        if matrix is not None:
            return matrix
        formula = textbook(self._entry(node, tuple(self.indices[: len(node.shape)])))
        if node.shape or not any(x.shape for x in walk([node])):
            return formula
        # With no free index to avoid, the sums take the first letters.
        bound = {index for total in formula.atoms(sp.Sum) for index in total.variables}
        used = [index for index in self.indices if index in bound]
        return formula.xreplace(dict(zip(used, self.indices, strict=False)))

    def _size(self, dim: Dim) -> Any:
        return self.sizes.get(dim, sp.Integer(dim) if isinstance(dim, int) else None)

    def _entry(self, node: Node, at: tuple[Any, ...]) -> Any:
        key = node, at if node.shape else ()
        if key not in self._known:
            self._known[key] = self._compute(*key)
        return self._known[key]

    def _compute(self, node: Node, at: tuple[Any, ...]) -> Any:
        match node.op:
            case "number":
                return sp.Rational(node.data.numerator, node.data.denominator)
            case "size":
                return self._size(node.data)
            case "variable" if not at or isinstance(self.values[node], sp.IndexedBase):
                return self.values[node][at] if at else self.values[node]
            case "variable" | "inverse":
                return self._whole(node)[at[0], at[1] if len(at) > 1 else 0]
            case "position" | "identity":
                return at[0] if node.op == "position" else sp.KroneckerDelta(*at)
            case "spread" | "frozen":
                return self._entry(node.args[0], at)
        if node.op in STRUCTURAL:
            return self._structural(node, at)
        function = _ELEMENTWISE.get(node.op) or getattr(sp, node.op)
        order = [] if node.data is None else [node.data]
        return function(*order, *(self._entry(arg, at) for arg in node.args))

    def _structural(self, node: Node, at: tuple[Any, ...]) -> Any:
        a, b = node.args[0], node.args[-1]
        match node.op:
            case "transpose":
                return self._entry(a, at[::-1])
            case "symmetrize":
                return (self._entry(a, at) + self._entry(a, at[::-1])) / 2
            case "diagonal":
                return self._entry(a, at * 2)
            case "outer":
                return self._entry(a, at[:1]) * self._entry(b, at[1:])
            case "logdet":
                return sp.log(sp.Determinant(self._whole(a)))
            case "total" if (trace := self._trace(a)) is not None:
                return trace
        bound = self._bound(node, at, 1 if node.op == "matmul" else len(a.shape))
        limits = [(index, 0, self._size(a.shape[-1]) - 1) for index in bound]
        if node.op == "matmul":
            return sp.Sum(
                self._entry(a, at[:-1] + bound) * self._entry(b, bound + at[-1:]), *limits
            )
        term = self._entry(a, bound)
        return (
            sp.Sum(term, *limits) if node.op == "total" else sp.log(sp.Sum(sp.exp(term), *limits))
        )

    def _bound(self, node: Node, at: tuple[Any, ...], count: int) -> tuple[Any, ...]:
        """Indices for a sum: not the free one, and none that a sum inside it has bound."""
        inner = sum(x.op in ("total", "log_total_exp", "matmul") for x in walk(node.args))
        free = [x for x in self.indices[1 + min(2 * inner, 60) :] if x not in at]
        return tuple(free[:count])

    def _trace(self, summand: Node) -> Any:
        if summand.op == "power" and summand.data == 2:
            summand = Node("mul", summand.args * 2, None)
        if summand.op == "mul" and all(x.shape for x in summand.args):
            a, b = map(self._matrix, summand.args)
            if a is not None and b is not None:
                return sp.Trace((self._transposed(summand.args[0], a) * b).doit(deep=False))
        return None

    def _whole(self, node: Node) -> Any:
        matrix = self._matrix(node)
        if matrix is not None:
            return matrix
        at = tuple(self.indices[-2:])
        sizes = [*map(self._size, node.shape), 1][:2]
        return sp.FunctionMatrix(*sizes, sp.Lambda(at, self._entry(node, at[: len(node.shape)])))

    def _matrix(self, node: Node) -> Any:
        """The node as a matrix expression, with vectors as columns; None if it is elementwise."""
        if node.op == "variable":
            return self.values[node] if self.values[node].is_Matrix else None
        if node.op == "identity":
            return sp.Identity(self._size(node.shape[0]))
        if node.op == "inverse":
            return self._whole(node.args[0]).inverse()
        tensors = [bool(x.shape) for x in node.args]
        linear = {"add": all, "sub": all, "mul": lambda t: not all(t), "div": lambda t: not t[1]}
        if not (linear[node.op](tensors) if node.op in linear else node.op in _MATRIX_OPS):
            return None
        args = [self._matrix(x) if x.shape else self._entry(x, ()) for x in node.args]
        if any(x is None for x in args):
            return None
        call: list[Any] = [node.op, *args]
        match call:
            case "matmul", a, b:
                return a * b if len(node.shape) == 2 else self._transposed(node.args[1], b) * a
            case "outer", a, b:
                return a * self._transposed(node.args[1], b)
            case "transpose", a:
                return self._transposed(node.args[0], a)
            case "symmetrize", a:
                other = self._transposed(node.args[0], a)
                return a if other == a else (a + other) / 2
        return _ELEMENTWISE[node.op](*args)

    def _transposed(self, node: Node, matrix: Any) -> Any:
        """SymPy does not know that our square matrix symbols are symmetric."""
        if node.symmetric and len(node.shape) == 2:
            return matrix
        flipped = matrix.T.doit()
        square = [x for x in flipped.atoms(sp.MatrixSymbol) if x.is_square]
        return flipped.xreplace({y: z for x in square for y, z in ((x.T, x), (x.I.T, x.I))}).doit()


_MATRIX_OPS = ("neg", "matmul", "outer", "transpose", "symmetrize")
