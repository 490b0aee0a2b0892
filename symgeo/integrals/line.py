"""A density of one variable, moved to the whole line and marked where a rule must look closely."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from symgeo.algebra.normal_form import Facts, NormalForm
from symgeo.graph import ops
from symgeo.graph.calculus import derivative
from symgeo.graph.node import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Node,
    dependents,
    depends,
    rewrite,
    substitute,
    variable,
    walk,
)
from symgeo.graph.ops import IMPOSSIBLE

Z = variable("z_")  # The variable of every `Line`
Peak = tuple[Node, Node]  # A mode and its width
_MAX_KINKS = 6


class Support(NamedTuple):
    """An interval, or with `counts` its integers. An end that is None is infinite."""

    low: Node | None
    high: Node | None
    counts: bool

    def point(self, y: Node) -> Node:
        """The observation at the coordinate y of the whole line. Counts are their own."""
        low, high, counts = self
        if counts or (low is None and high is None):
            return y
        if low is not None and high is not None:
            return low * ops.sigmoid(-y) + high * ops.sigmoid(y)
        return low + ops.exp(y) if high is None else high - ops.exp(y)  # type: ignore[operator]

    def coordinate(self, x: Node) -> Node:
        """The inverse of `point`."""
        gaps = [] if self.counts else self.gaps(x)
        return ops.log_ratio(*gaps) if len(gaps) == 2 else ops.log(*gaps) if gaps else x

    def gaps(self, x: Node) -> list[Node]:
        """The distances from x to the finite ends."""
        ends = ((self.low, 1), (self.high, -1))
        return [sign * (x - end) for end, sign in ends if end is not None]

    def log_slope(self, y: Node) -> Node:
        """log |dx/dy|."""
        low, high, counts = self
        if counts or (low is None and high is None):
            return ZERO
        if low is None or high is None:
            return y
        return ops.log(high - low) - ops.softplus(y) - ops.softplus(-y)


class Line(NamedTuple):
    """The density of Z, where the coordinate of the support is y = shift + scale · Z."""

    support: Support
    log_density: Node
    shift: Node
    scale: Node
    peaks: Sequence[Peak]
    kinks: Sequence[Node]

    def at(self, z: Node) -> Node:
        return substitute([self.log_density], {Z: z})[0]

    def substituted(self, values: dict[Node, Node]) -> Line:
        own = substitute([self.log_density, self.shift, self.scale], values)
        peaks = [(*substitute(peak, values),) for peak in self.peaks]
        return Line(self.support, *own, peaks, substitute(self.kinks, values))  # type: ignore[call-arg,arg-type]

    def seen_from(self, other: Line) -> Line:
        """The same distribution in the Z of `other`."""
        if (self.shift, self.scale) == (other.shift, other.scale):
            return self
        offset, ratio = (self.shift - other.shift) / other.scale, self.scale / other.scale
        same = self.scale is other.scale
        ratio = ONE if same else ratio
        density = self.at((Z - offset) * (ONE if same else other.scale / self.scale))
        peaks = [(offset + ratio * mode, ratio * width) for mode, width in self.peaks]
        kinks = [offset + ratio * kink for kink in self.kinks]
        return Line(self.support, density - ops.log(ratio), other.shift, other.scale, peaks, kinks)


def spelled(node: Node) -> tuple[Any, ...]:
    """The operation and its arguments, to match on."""
    return node.op, *node.args


def _positive(node: Node) -> bool:
    """Whether a product has a factor that is positive by its form."""
    if node.op in ("mul", "div", "power", "sqrt"):
        return any(map(_positive, node.args))
    return node.op in ("exp", "sigmoid")


def _log_size(node: Node) -> Node:
    """log |x| for a product whose factors may underflow."""
    match spelled(node):
        case "mul", a, b:
            return _log_size(a) + _log_size(b)
        case "div", a, b:
            return _log_size(a) - _log_size(b)
        case "neg", x:
            return _log_size(x)
        case "exp", x:
            return x
        case "softplus", x:
            return ops.where(node < 2.0**-110, x, ops.log(node))
    return ops.log(node * node) / 2


def _log(node: Node) -> Node:
    """The logarithm, with exponentials undone: they underflow long before the mass is spent."""
    if node.op in ("mul", "div") and _positive(node):
        (a, b), sign = node.args, 1 if node.op == "mul" else -1
        sure = ("exp", "sigmoid", "variable")
        if a.op in sure or b.op in sure or (a.op == "number" and a.data > 0):
            return _log(a) + sign * _log(b)
    inner = node.args[0] if node.op == "neg" else node
    if inner.op == "expm1" and depends(inner, [Z]):  # Its argument may underflow near an end.
        (x,) = inner.args
        return ops.where(x * x < 2.0**-240, _log_size(x), ops.log(node))
    match spelled(node):
        case "exp", x:
            return x
        case "sigmoid", x:
            return -ops.softplus(-x)
        case "sqrt", x:
            return _log(x) / 2
        case "power", x if x.op in ("exp", "sigmoid"):
            return node.data * _log(x)
        case ("add", a, b) if ONE in (a, b) and (b if a is ONE else a).op == "exp":
            return ops.softplus(*(b if a is ONE else a).args)
    return ops.log(node)


def _stable(node: Node) -> Node:
    match spelled(node):
        case "log", x:
            return _log(x)
        case "log1p", x if x.op == "exp":
            return ops.softplus(*x.args)
        case "log1p", x if x.op == "neg" and x.args[0].op == "exp":
            return _log(-ops.expm1(*x.args[0].args))
        case "log_ratio", a, b if _positive(a) or _positive(b):
            return _log(a) - _log(b)
        case "pow", x, k if depends(x, [Z]) and _positive(x):
            return ops.exp(k * _log(x))
        case "sub", a, b if a is ONE and b.op == "exp":
            return -ops.expm1(*b.args)
        case "sub", a, b if b is ONE and a.op == "exp":
            return ops.expm1(*a.args)
    return node


def on_line(log_density: Node, x: Node, support: Support) -> Node:
    """The log-density of the support's coordinate, as a formula in Z.

    The distances to the ends are put in whole, since x itself cannot resolve them.
    """
    values, gaps = {x: support.point(Z)}, [] if support.counts else support.gaps(x)
    exact = [ops.exp(Z)] * len(gaps)
    if len(gaps) == 2:
        exact = [(support.high - support.low) * ops.sigmoid(z) for z in (Z, -Z)]  # type: ignore[operator]
    form, moving = NormalForm(Facts()), dependents([log_density], [x])
    for node in walk([log_density]) if gaps else ():
        if node in moving and node.op in ("add", "sub", "log1p") and affine(node.args[0], x):
            inner = 1 + node.args[0] if node.op == "log1p" else node
            for gap, value in zip(gaps, exact, strict=True):
                if form(inner) == form(gap):
                    values[node] = ops.log(value) if node.op == "log1p" else value
    return rewrite(substitute([log_density], values), _stable)[0] + support.log_slope(Z)


def affine(node: Node, x: Node) -> tuple[Node, Node] | None:
    """The slope in x and the value at 0, if the formula is affine by its form."""
    linear = ("add", "sub", "neg", "mul", "div", "variable")
    if any(y.op not in linear for y in dependents([node], [x])):
        return None
    (slope,) = derivative([node], {x: ONE})
    return None if depends(slope, [x]) else (slope, substitute([node], {x: ZERO})[0])


def landmarks(log_density: Node, x: Node, *, squares: bool = False) -> list[Node]:
    """Where the formula switches branch; with `squares`, also where a squared term vanishes."""
    gaps = []
    for node in walk([log_density]):
        if node.op == "abs" or (squares and node.op == "power" and node.data == 2):
            gaps.append(node.args[0])
        elif node.op in ("less", "at_most", "max", "min"):
            gaps.append(node.args[0] - node.args[1])
    lines = [line for gap in gaps if (line := affine(gap, x)) and line[0] is not ZERO]
    form = NormalForm(Facts())
    return list(dict.fromkeys(form.simplest(-level / slope) for slope, level in lines))[:_MAX_KINKS]


def kinks_on_line(log_density: Node, x: Node, support: Support, *, squares: bool) -> list[Node]:
    """The landmarks that are affine in x or in the coordinate, in that coordinate."""
    if support.counts:
        return []
    found = landmarks(on_line(log_density, x, support), Z, squares=squares)
    for place in landmarks(log_density, x, squares=squares) if support.gaps(x) else ():
        y = support.coordinate(place)
        inside = support.gaps(place)
        found.append(ops.where((inside[0] > 0) & (inside[-1] > 0), y, 0))
    return list(dict.fromkeys(found))[:_MAX_KINKS]


def find_peak(log_density: Node, support: Support) -> Peak:
    """A mode, and the distance over which the density falls by e on its wider side."""
    t, (low, high, counts) = ops.abscissa(), support

    def at(z: Node) -> Node:
        return substitute([log_density], {Z: z})[0]

    def within(z: Node, value: Node, below: int, above: int) -> Node:
        value = ops.where(z < low, below, value) if counts and low is not None else value
        return ops.where(z > high, above, value) if counts and high is not None else value

    if counts:
        rise = within(t, at(t + 1) - at(t), 1, -1)
        rise = rise if high is None else ops.where(t > high - 1, -1, rise)
        mode = ops.crossing(40, rise, 0.25)
        mode = mode if low is None else ops.maximum(mode, low)
    else:
        (slope,) = substitute(derivative([log_density], {Z: ONE}), {Z: t})
        mode = ops.crossing(44, ops.where(at(t) > IMPOSSIBLE / 2, slope, ops.log(-1)))

    def reach(move: Callable[[Node], Node]) -> Node:
        z = move(ops.exp(t))
        return ops.crossing(4, ops.where(t < -80, 1, within(z, at(z) - at(mode) + 1, -1, -1)))

    width = ops.exp(ops.maximum(reach(lambda step: mode + step), reach(lambda step: mode - step)))
    found = (at(mode) > IMPOSSIBLE / 2) & (width < 2**900)  # If not, the kinks may still find it.
    mode, width = (
        ops.where(found | (TRUE if counts else FALSE), mode, 0),
        ops.where(found, width, 1),
    )
    return mode, ops.maximum(width, Fraction(1, 2)) if counts else width


def plain_line(log_density: Node, x: Node, support: Support) -> Line:
    """The line whose Z is the support's own coordinate."""
    density = on_line(log_density, x, support)
    kinks = kinks_on_line(log_density, x, support, squares=False)
    return Line(support, density, ZERO, ONE, [find_peak(density, support)], kinks)
