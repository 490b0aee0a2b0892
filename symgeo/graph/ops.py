"""The operations that formulas, and so generated modules, are written with."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from symgeo.graph.node import PI, ZERO, Dim, Node, Shape, add_all, as_node, make

pi = PI
IMPOSSIBLE = as_node(-(2**400))  # Stands for the logarithm of a density that is 0


def _operation(op: str) -> Callable[..., Node]:
    return lambda *args: make(op, *args)


sqrt, exp, expm1, log, log1p = map(_operation, ("sqrt", "exp", "expm1", "log", "log1p"))
sin, cos, tan, asin, acos, atan = map(_operation, ("sin", "cos", "tan", "asin", "acos", "atan"))
sinh, cosh, tanh = map(_operation, ("sinh", "cosh", "tanh"))
asinh, acosh, atanh, atan2 = map(_operation, ("asinh", "acosh", "atanh", "atan2"))
lgamma, erf, erfc = map(_operation, ("lgamma", "erf", "erfc"))
where, equal, every = map(_operation, ("where", "equal", "every"))
maximum, minimum, floor = _operation("max"), _operation("min"), _operation("floor")

log_ratio = _operation("log_ratio")  # log(a / b), for positive a and b
softplus = _operation("softplus")  # log(1 + eˣ)
sigmoid = _operation("sigmoid")  # 1 / (1 + e⁻ˣ)
log_cosh, log_erfc = _operation("log_cosh"), _operation("log_erfc")
log_erf_difference = _operation("log_erf_difference")  # log(erf b − erf a)
log_bessel_i = _operation("log_bessel_i")  # log(Γ(ν + 1) (2 / x)^ν I_ν(x)), of ν and x²
bessel_i_ratio = _operation("bessel_i_ratio")  # I_ν₊₁(x) / (x I_ν(x)), of ν and x²
log_bessel_k = _operation("log_bessel_k")  # log(eˣ K_ν(x))
frozen = _operation("frozen")  # A shift that cancels out, and so has no derivative and no error

total = _operation("total")  # The sum of all entries
largest = _operation("largest")
log_total_exp = _operation("log_total_exp")
outer, diagonal, symmetrize = map(_operation, ("outer", "diagonal", "symmetrize"))
# These three take a symmetric definite matrix; `pivots` are the D of its LDLᵀ.
inverse, logdet, pivots = map(_operation, ("inverse", "logdet", "pivots"))


abscissa = _operation("abscissa")  # The t of the next three
integral = _operation("integral")  # ∫ f(t) dt over t > 0; NaN unless it converges
series = _operation("series")  # Of f and n: f(0) + … + f(n − 1)


def crossing(bits: int, f: Any, *enough: float) -> Node:
    """A t at which f(t) stops being positive, to so many bits, or to within `enough` if given.

    It only places a rule, so it has no derivative.
    """
    return make("crossing", f, *enough, data=bits)


def polygamma(order: int, x: Any) -> Node:
    return make("polygamma", x, data=order)


def bessel_k_moment(order: int, nu: Any, x: Any) -> Node:
    """The derivative of K_ν(x) in ν of this order, over K_ν(x)."""
    return make("bessel_k_moment", nu, x, data=order) if order else as_node(1)


def number(numerator: int, denominator: int = 1) -> Node:
    return as_node(Fraction(numerator, denominator))


def size(dim: Dim) -> Node:
    return as_node(dim) if isinstance(dim, int) else make("size", data=dim)


def identity(dim: Dim) -> Node:
    return make("identity", data=(dim, dim))


def position(dim: Dim) -> Node:
    """The vector (0, 1, 2, …)."""
    return make("position", data=(dim,))


def spread(x: Any, shape: Shape) -> Node:
    """A tensor with the scalar `x` in every entry."""
    return make("spread", x, data=shape)


def filled(x: Node, shape: Shape) -> Node:
    """Like `spread`, but 0 too takes the shape, as a kernel's output must."""
    return Node("spread", (x,), shape) if x is ZERO and shape else spread(x, shape)


def centred(x: Node, dim: Dim) -> Node:
    """A vector of `dim` entries, less their mean."""
    return x - total(x) / size(dim)


def levelled(x: Node) -> Node:
    """A vector less its largest entry, for a formula in which any such shift cancels."""
    return x - frozen(largest(x))


def pair(xs: Sequence[Node], ys: Sequence[Node]) -> Node:
    """⟨x, y⟩, summed over blocks."""
    return add_all(total(x * y) for x, y in zip(xs, ys, strict=True))
