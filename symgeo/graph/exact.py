"""Evaluate a graph with mpmath, at any precision. Tensors are NumPy arrays of objects."""

import operator
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, reduce
from typing import Any

import mpmath
import numpy as np

from symgeo.graph import exact_loops
from symgeo.graph.node import LOOPS, OPEN, Dim, Node, summands, walk

mp = mpmath.mp.clone()  # Our own context: the user's precision is not ours to change.
_lock = threading.RLock()  # mpmath's precision and caches are shared state.
_HUGE = 2**1100


def _log(x: Any) -> Any:
    return mp.log(x) if x >= 0 else mp.nan


def _exp(x: Any) -> Any:
    if abs(x) > _HUGE:  # mpmath would need that many digits of log 2.
        return mp.inf if x > 0 else mp.zero
    return mp.exp(x)


def _log_ratio(a: Any, b: Any) -> Any:
    return mp.log1p((a - b) / b) if 0 < b < 2 * a else _log(a) - _log(b)


def _log_erfc(x: Any) -> Any:
    return mp.log1p(-mp.erf(x)) if abs(x) < 1 else mp.log(mp.erfc(x))


def _hyp0f1(nu: Any, s: Any) -> Any:
    return mp.hyp0f1(nu + 1, s / 4, maxterms=10**7)


def _log_bessel_i(nu: Any, s: Any) -> Any:
    with mp.extraprec(10 + max(0, -mp.mag(s / (nu + 1))) if s else 0):
        return mp.log(_hyp0f1(nu, s))


def _besselk(nu: Any, x: Any) -> Any:
    """Upwards from a small order: mpmath's own is wrong at, say, ν = 300.37 and x = 200."""
    steps = int(abs(nu))
    if steps < 2 or steps > 10**6:
        return mp.besselk(nu, x) if steps < 2 else mp.nan
    with mp.extraprec(30):
        order = abs(nu) - steps
        below, value = mp.besselk(order, x), mp.besselk(order + 1, x)
        for k in range(1, steps):
            below, value = value, below + 2 * (order + k) / x * value
        return value


def _k_moment(order: int, nu: Any, x: Any) -> Any:
    return mp.diff(lambda t: _besselk(t, x), nu, order) / _besselk(nu, x)


def _polygamma(order: int, x: Any) -> Any:
    with mp.extraprec(20):  # mpmath sums to an absolute tolerance.
        if order == 0:
            return mp.digamma(x)
        with mp.extraprec(order * max(0, mp.mag(x))):
            return mp.psi(order, x)


_SCALAR: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a / b if b else a * mp.inf,
    "neg": operator.neg,
    "abs": abs,
    "fma": lambda a, b, c: a * b + c,
    "max": lambda a, b: a if a > b else b,
    "min": lambda a, b: a if a < b else b,
    "less": operator.lt,
    "at_most": operator.le,
    "equal": operator.eq,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "where": lambda mask, yes, no: yes if mask else no,
    "coarse": lambda x: x,
    "frozen": lambda x: x,
    "floor": mp.floor,
    "exp": _exp,
    "expm1": lambda x: mp.expm1(x) if abs(x) < 1 else _exp(x) - 1,
    "log": _log,
    "log_ratio": _log_ratio,
    "lgamma": lambda x: mp.loggamma(x) if x > 0 else _log(mp.gamma(x)),
    "polygamma": _polygamma,
    "log_erfc": _log_erfc,
    "log_bessel_i": _log_bessel_i,
    "bessel_i_ratio": lambda nu, s: _hyp0f1(nu + 1, s) / _hyp0f1(nu, s) / (2 * nu + 2),
    "log_bessel_k": lambda nu, x: mp.log(_besselk(nu, x) * mp.exp(x)),
    "bessel_k_moment": _k_moment,
    **{name: getattr(mp, name) for name in ("sqrt", "log1p", "sin", "cos", "atan2", "erf", "erfc")},
}
_FALLIBLE = {"sqrt", "log1p", "sin", "cos", "atan2", "erf", "erfc", "lgamma", "polygamma"}
_FALLIBLE |= {"log_erfc", "log_bessel_i", "bessel_i_ratio", "log_bessel_k", "bessel_k_moment"}


def _real_or_nan(function: Callable[..., Any], order: int | None) -> Callable[..., Any]:
    def evaluate(*args: Any) -> Any:
        if not all(map(mp.isfinite, args)):
            return mp.nan
        try:
            result = function(*args) if order is None else function(order, *args)
        except ValueError, ZeroDivisionError, OverflowError:  # A pole
            return mp.nan
        return result if isinstance(result, mp.mpf) else mp.nan

    return evaluate


def _sweep(matrix: Any) -> tuple[Any, Any]:
    """The inverse and the pivots, by Gauss–Jordan elimination."""
    a, pivots = matrix.copy(), []
    for k in range(len(a)):
        pivots.append(a[k, k])
        column = a[:, k].copy()
        a[:, k], a[k, k], column[k] = mp.zero, mp.one, mp.zero
        a[k] = a[k] * (1 / pivots[-1] if pivots[-1] else mp.nan)
        a = a - np.outer(column, a[k])
    return a, np.array(pivots, dtype=object)


_TENSOR: dict[str, Callable[..., Any]] = {
    "total": lambda x: mp.fsum(x.flat),
    "largest": lambda x: reduce(_SCALAR["max"], x.flat),
    "every": lambda x: all(x.flat),
    "matmul": np.matmul,
    "outer": np.outer,
    "transpose": np.transpose,
    "diagonal": np.diagonal,
    "symmetrize": lambda x: (x + x.T) / 2,
    "inverse": lambda x: _sweep(x)[0],
    "pivots": lambda x: _sweep(x)[1],
}
as_exact = np.frompyfunc(mp.convert, 1, 1)


def _value(node: Node, args: list[Any], sizes: Mapping[Dim, int]) -> Any:
    shape = tuple(sizes.get(dim, dim) for dim in node.shape)
    match node.op:
        case "number":
            return mp.mpf(node.data.numerator) / node.data.denominator
        case "pi" | "true":
            return +mp.pi if node.op == "pi" else True
        case "size":
            return mp.mpf(sizes[node.data])
        case "identity":
            return as_exact(np.eye(int(shape[0])))
        case "position":
            return as_exact(np.arange(float(shape[0])))
        case "spread":
            return np.full(shape, args[0], dtype=object)  # type: ignore[arg-type]
    if node.op in _TENSOR:
        return _TENSOR[node.op](*args)
    function = _SCALAR[node.op]
    if node.op in _FALLIBLE:
        function = _real_or_nan(function, node.data)
    return np.frompyfunc(function, len(args), 1)(*args) if shape else function(*args)


@lru_cache(maxsize=1024)
def _loop(node: Node, given: tuple[tuple[Node, Any], ...], bits: int) -> Any:
    """`given` holds the parts of the body that are free of the abscissa."""
    order = [x for x in walk(node.args[:1], lambda x: x.shape == OPEN) if x.shape == OPEN]

    def body(ts: Any) -> Any:
        known = dict(given)
        for x in order:
            args = [known[arg] for arg in x.args]
            plain = x.op not in ("abscissa", "spread")
            known[x] = _value(x, args, {}) if plain else args[0] if args else ts
        size = sum(abs(known[x]) for x in summands(node.args[0]))
        return np.broadcast_to(known[node.args[0]], ts.shape), np.broadcast_to(size, ts.shape)

    if node.op == "series":
        return exact_loops.series(mp, body, dict(given)[node.args[1]])
    if node.op == "crossing":
        return exact_loops.crossing(mp, body, node.data, *(float(x.data) for x in node.args[1:]))
    return exact_loops.integral(mp, body)


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _lock, mp.workprec(bits), np.errstate(all="ignore"):
        yield


def evaluate(
    roots: Sequence[Node], values: Mapping[Node, Any], sizes: Mapping[Dim, int], bits: int
) -> list[Any]:
    """The values of `roots`, which hold only primitives. What is not real is NaN."""
    with precision(bits):
        known = {node: as_exact(value) for node, value in values.items()}
        for node in walk(roots, lambda node: node not in values):
            if node.op in LOOPS and node not in known:
                inside = walk(node.args, lambda x: x.shape == OPEN)
                given = tuple((x, known[x]) for x in inside if x.shape != OPEN)
                known[node] = _loop(node, given, bits)
            elif node not in known and node.shape != OPEN:
                known[node] = _value(node, [known[arg] for arg in node.args], sizes)
        return [known[root] for root in roots]
