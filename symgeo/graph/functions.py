"""What each elementwise function is: its partial derivatives, and its stable expansion."""

from collections.abc import Callable
from typing import Any

from symgeo.graph import ops
from symgeo.graph.node import ONE, PI, Node, make
from symgeo.graph.ops import exp, expm1, log, log1p, sqrt, where


def _gauss(exponent: Node) -> Node:
    return 2 / sqrt(PI) * exp(exponent)


def _bessel_k_partials(k: int, nu: Node, x: Node) -> tuple[Node, Node]:
    """From ∂K_ν/∂x = ν K_ν / x − K_ν₊₁, differentiated k times in ν."""
    moment = ops.bessel_k_moment
    by_order = moment(k + 1, nu, x) - moment(k, nu, x) * moment(1, nu, x)
    by_x = _k_ratio(nu, x) * (moment(k, nu, x) - moment(k, nu + 1, x))
    return by_order, by_x + k * moment(k - 1, nu, x) / x


def _k_ratio(nu: Node, x: Node) -> Node:
    return exp(ops.log_bessel_k(nu + 1, x) - ops.log_bessel_k(nu, x))


# Each rule takes the node and its arguments. None stands for a derivative that has no kernel.
PARTIALS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "abs": lambda y, x: (where(x < 0, -1, 1),),
    "sqrt": lambda y, x: (1 / (2 * y),),
    "power": lambda y, x: (y.data * x ** (y.data - 1),),
    "pow": lambda y, x, k: (k * x ** (k - 1), y * log(x)),
    "exp": lambda y, x: (y,),
    "expm1": lambda y, x: (exp(x),),
    "log": lambda y, x: (1 / x,),
    "log1p": lambda y, x: (1 / (1 + x),),
    "log_ratio": lambda y, a, b: (1 / a, -1 / b),
    "softplus": lambda y, x: (ops.sigmoid(x),),
    "sigmoid": lambda y, x: (y * ops.sigmoid(-x),),
    "sin": lambda y, x: (ops.cos(x),),
    "cos": lambda y, x: (-ops.sin(x),),
    "tan": lambda y, x: (1 + y**2,),
    "asin": lambda y, x: (1 / sqrt((1 - x) * (1 + x)),),
    "acos": lambda y, x: (-1 / sqrt((1 - x) * (1 + x)),),
    "atan": lambda y, x: (1 / (1 + x**2),),
    "atan2": lambda _, y, x: (x / (x**2 + y**2), -y / (x**2 + y**2)),
    "sinh": lambda y, x: (ops.cosh(x),),
    "cosh": lambda y, x: (ops.sinh(x),),
    "tanh": lambda y, x: (1 / ops.cosh(x) ** 2,),
    "log_cosh": lambda y, x: (ops.tanh(x),),
    "asinh": lambda y, x: (1 / sqrt(1 + x**2),),
    "acosh": lambda y, x: (1 / sqrt((x - 1) * (x + 1)),),
    "atanh": lambda y, x: (1 / ((1 - x) * (1 + x)),),
    "lgamma": lambda y, x: (ops.polygamma(0, x),),
    "polygamma": lambda y, x: (ops.polygamma(y.data + 1, x),),
    "erf": lambda y, x: (_gauss(-(x**2)),),
    "erfc": lambda y, x: (-_gauss(-(x**2)),),
    "log_erfc": lambda y, x: (-_gauss(-(x**2) - y),),
    "log_erf_difference": lambda y, a, b: (-_gauss(-(a**2) - y), _gauss(-(b**2) - y)),
    "log_bessel_i": lambda y, nu, s: (None, ops.bessel_i_ratio(nu, s) / 2),
    "bessel_i_ratio": lambda y, nu, s: (None, y * (ops.bessel_i_ratio(nu + 1, s) - y) / 2),
    "log_bessel_k": lambda y, nu, x: (ops.bessel_k_moment(1, nu, x), 1 + nu / x - _k_ratio(nu, x)),
    "bessel_k_moment": lambda y, nu, x: _bessel_k_partials(y.data, nu, x),
}


def _power(order: int, x: Node) -> Node:
    result, square = ONE, x
    while order:
        result = result * square if order % 2 else result
        square, order = square * square, order // 2
    return result


def _odd(x: Node, of_size: Node) -> Node:
    return where(x < 0, -of_size, of_size)


def _log_erf_difference(a: Node, b: Node) -> Node:
    """Reflected into the right tail, where erfc keeps its digits."""
    left = a + b < 0
    near, far = ops.log_erfc(where(left, -b, a)), ops.log_erfc(where(left, -a, b))
    return near + log(-expm1(far - near))


def _log_cosh(x: Node) -> Node:
    far = abs(x) + log1p(exp(-2 * abs(x))) - log(2)
    return where(abs(x) < 1, log1p(2 * ops.sinh(x / 2) ** 2), far)


EXPANSIONS: dict[str, Callable[..., Node]] = {
    "pow": lambda x, k: where(ops.equal(x, 0) & (k > 0), 0, exp(k * log(x))),
    "softplus": lambda x: where(x > 0, x, 0) + log1p(exp(-abs(x))),
    "sigmoid": lambda x: _sigmoid(x),
    "tan": lambda x: ops.sin(x) / ops.cos(x),
    "asin": lambda x: ops.atan2(x, sqrt((1 - x) * (1 + x))),
    "acos": lambda x: ops.atan2(sqrt((1 - x) * (1 + x)), x),
    "atan": lambda x: ops.atan2(x, 1),
    "sinh": lambda x: (expm1(x) - expm1(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "tanh": lambda x: _odd(x, -expm1(-2 * abs(x)) / (2 + expm1(-2 * abs(x)))),
    "log_cosh": _log_cosh,
    "asinh": lambda x: _odd(x, log1p(abs(x) + x**2 / (1 + sqrt(1 + x**2)))),
    "acosh": lambda x: log1p(x - 1 + sqrt((x - 1) * (x + 1))),
    "atanh": lambda x: _odd(x, log1p(2 * abs(x) / (1 - abs(x))) / 2),
    "log_erf_difference": _log_erf_difference,
    "logdet": lambda x: ops.total(log(ops.pivots(x))),
}


def _sigmoid(x: Node) -> Node:
    small = exp(-abs(x.args[0] if x.op == "neg" else x))  # Shared between σ(x) and σ(−x)
    return where(x < 0, small, 1) / (1 + small)


def log_total_exp(x: Node) -> Node:
    shift = ops.frozen(ops.largest(x))
    return shift + log(ops.total(exp(x - shift)))


def expansion(node: Node) -> Node | None:
    """A composite function in terms of simpler ones; None for a primitive."""
    if node.op == "power":
        return _power(node.data, *node.args)
    return EXPANSIONS[node.op](*node.args) if node.op in EXPANSIONS else None


def coarse(x: Node) -> Node:
    """`x` rounded to a double. Whatever is computed from it needs no more precision than that."""
    return x if x.op in ("number", "coarse") else make("coarse", x)
