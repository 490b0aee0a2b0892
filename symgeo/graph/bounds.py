"""Running error bounds: beside each value, a formula for how wrong rounding can have made it.

Errors are counted in units of the arithmetic's roundoff, to first order (Higham, Accuracy and
Stability of Numerical Algorithms, §3.3). Underflow counts as an error of its own; overflow shows
as a value or a bound that is not finite.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from symgeo.graph import functions, ops
from symgeo.graph.functions import PARTIALS, coarse, expansion
from symgeo.graph.node import CONDITIONS, ONE, ZERO, Node, add_all, as_node, make, rebuild, walk
from symgeo.graph.ops import equal, where

# On a closed boundary, log 0 is a huge finite number: 0 log 0 and exp(log 0) then come out as their
# limits with no NaN on the way, and a result past INFINITE stands for infinity.
INFINITE, HOPELESS = Fraction(2) ** 800, Fraction(2) ** 990
_SMALLEST_FACTOR = Fraction(2) ** -60
_LOGARITHMS = ("log", "log1p", "log_ratio")
_REARRANGING = ("transpose", "diagonal", "spread")


@dataclass(frozen=True)
class Arithmetic:
    """`unit` is the roundoff, and `underflow` the absolute error of a result that is too small."""

    unit: Fraction
    underflow: Fraction
    accuracy: dict[str, tuple[float, float]]  # A function errs by ulps · (|f| + floor).
    exact_zeros: bool  # Whether to spend work on knowing that 0·x did not underflow


def magnitude(x: Node) -> Node:
    return abs(coarse(x))


def fma(a: Node, b: Node, c: Node) -> Node:
    return c if ZERO in (a, b) else a * b if c is ZERO else make("fma", a, b, c)


def _power_of_two(x: Node) -> bool:
    return x.op == "number" and (x.data.numerator * x.data.denominator).bit_count() == 1


def _is_complement(x: Node) -> bool:
    """Whether it is 1 minus an argument."""
    return x.op == "sub" and x.args[0] is ONE and x.args[1].op == "variable"


def _rank_one(x: Node) -> bool:
    return x.op == "outer"


def _matrix_product(node: Node, a: Node, b: Node) -> Node:
    """`node` on a and b. The bound on an inverse has rank one, which saves a power of the size."""
    if node.op == "matmul" and _rank_one(b):
        image = a @ b.args[0] if len(a.shape) == 2 else ops.total(a * b.args[0])
        return ops.outer(image, b.args[1]) if image.shape else image * b.args[1]
    if node.op == "matmul" and _rank_one(a):
        return ops.outer(a.args[0], a.args[1] @ b)
    return rebuild(node, [a, b])


def expanded(roots: Sequence[Node]) -> tuple[Node, ...]:
    """The same formulas in primitive operations."""
    new: dict[Node, Node] = {}

    def visit(top: Node) -> Node:
        for node in walk([top], lambda node: node not in new):
            if node not in new:
                inner = expansion(node)
                if node.op == "log_total_exp":
                    inner = functions.log_total_exp(*node.args)
                plain = inner is None
                new[node] = rebuild(node, [new[x] for x in node.args]) if plain else visit(inner)  # type: ignore[arg-type]
        return new[top]

    return tuple(map(visit, roots))


class Bounds:
    """Calling it gives a node's value and error. `closed` variables may lie on the boundary."""

    def __init__(self, arithmetic: Arithmetic, closed: Collection[Node] = ()) -> None:
        self.unit, self.accuracy = arithmetic.unit, arithmetic.accuracy
        self.tiny = as_node(arithmetic.underflow / arithmetic.unit)
        self._thorough = arithmetic.exact_zeros
        self.exact_zeros = arithmetic.exact_zeros or bool(closed)
        # With no limit on the exponent, −log 0 can outweigh the smallest probability by itself.
        self._omega = Fraction(2) ** (900 if arithmetic.underflow else 2400)
        self._known: dict[Node, tuple[Node, Node]] = {}
        self._may_vanish, self.may_be_infinite = set(closed), set[Node]()

    def __call__(self, root: Node) -> tuple[Node, Node]:
        for node in walk([root], lambda node: node not in self._known):
            if node not in self._known:
                inner = expansion(node)
                self._known[node] = self._primitive(node) if inner is None else self(inner)
                self._classify(node, node.args if inner is None else [inner])
        return self._known[root]

    def _classify(self, node: Node, sources: Iterable[Node]) -> None:
        if not self._may_vanish.isdisjoint(sources):
            self._may_vanish.add(node)
            if node.op in _LOGARITHMS:
                self.may_be_infinite.add(node)
        if node.op not in ("exp", "expm1") and not self.may_be_infinite.isdisjoint(sources):
            self.may_be_infinite.add(node)

    def _primitive(self, node: Node) -> tuple[Node, Node]:
        args = [self._known[arg][0] for arg in node.args]
        errors = [self._known[arg][1] for arg in node.args]
        if node.op == "uncertain":  # A value, and the truncation error that it comes with
            return args[0], errors[0] + magnitude(args[1]) / self.unit
        if node.op in ("integral", "series"):  # The loop reads the body's error, to know its noise.
            both = [*args, errors[0] * self.unit]
            return make(node.op, *both), coarse(make(node.op, *both, data="error")) / self.unit
        value = rebuild(node, args)
        if node.op in _LOGARITHMS:
            return self._logarithm(node, args, errors)
        if self._thorough and (exact := self._normalises_exactly(node, args)) is not None:
            own = self._product(node, value, args, errors)
            return where(exact, args[0], own[0]), where(exact, 0, own[1])
        if node.op == "mul":
            return self._product(node, value, args, errors)
        if node.op == "div" and [x in self._may_vanish for x in node.args] == [False, True]:
            # Such as a tangent's 0 over an empty bin: it is 0 all the way to the boundary.
            nothing = equal(coarse(args[0]), 0) & equal(errors[0], 0)
            return where(nothing, 0, value), where(
                nothing, 0, self._error(node, value, args, errors)
            )
        if node.op == "log_total_exp":
            return self._log_total_exp(ops.spread(args[0], node.args[0].shape), errors[0])
        if self._thorough and _is_complement(value):
            return value, ZERO  # A double-double holds it exactly.
        return value, self._error(node, value, args, errors)

    def _log_total_exp(self, x: Node, error: Node) -> tuple[Node, Node]:
        """The largest term is kept out of the sum, so the others keep their digits beside it."""
        levelled = x.op == "sub" and x is ops.levelled(x.args[0])
        shift = ZERO if levelled else ops.frozen(ops.largest(x))
        term, top = ops.exp(x - shift), equal(x, shift)
        rest = ops.total(where(top, 0, term)) + (ops.total(where(top, 1, 0)) - 1)
        excess = ops.log1p(rest)
        own = ZERO if levelled else magnitude(x - shift)
        passed = ops.total(coarse(term) * (error + own)) / (1 + coarse(rest))
        rounding = fma(as_node(9), coarse(excess), self.tiny * ops.size(x.shape[0]))
        return shift + excess, passed + rounding + magnitude(shift + excess)

    def _normalises_exactly(self, node: Node, args: list[Node]) -> Node | None:
        """For x / Σ x, whether x is a vertex of the simplex: its entropy, for one, is exactly 0."""
        x = args[0] if node.op == "mul" else ZERO
        if x.op != "variable" or not x.shape or node is not x * (1 / ops.total(x)):
            return None
        return ops.every(equal(x, 0) | equal(x, 1)) & equal(ops.total(x), 1)

    def _rounding(self, value: Node, *factors: Node) -> Node:
        if not self.exact_zeros:
            return magnitude(value) + self.tiny
        floor = self.tiny
        for factor in sorted(factors, key=lambda x: len(x.shape)):  # Scalars leave the loop.
            floor = where(equal(coarse(factor), 0), 0, floor)
        return magnitude(value) + floor

    def _error(self, node: Node, value: Node, args: list[Node], errors: list[Node]) -> Node:
        if node.op in CONDITIONS or node.op in ("variable", "size", "identity", "position"):
            return ZERO
        if node.op in ("div", "sqrt") and self.unit < 2**-53:
            # A double-double's remainder can underflow where the result does not.
            errors = [errors[0] + where(equal(coarse(args[0]), 0), 0, self.tiny), *errors[1:]]
        match node.op:
            case "number":
                exact = abs(node.data) < HOPELESS and Fraction(float(node.data)) == node.data
                return ZERO if exact else abs(node)
            case "pi":
                return as_node(4)
            case "frozen" | "floor" | "abscissa" | "crossing":
                return ZERO
            case "add" | "sub":
                return errors[0] + errors[1] + magnitude(value)
            case "neg" | "abs" | "coarse":
                return errors[0]
            case "where":
                return where(args[0], errors[1], errors[2])
            case "max" | "min":
                return ops.maximum(*errors)
            case "div":
                divisor = magnitude(args[1])
                if errors[1] is not ZERO:  # A divisor that may be 0 leaves no bound at all.
                    divisor = ops.maximum(fma(as_node(-self.unit), errors[1], divisor), 0)
                passed = fma(magnitude(value), errors[1], errors[0]) / divisor
                return passed + self._rounding(value, args[0])
            case "sqrt":  # |√(x + e) − √x| ≤ e / (√x + √e), which also holds at 0
                root = magnitude(value) + ops.sqrt(errors[0] * self.unit)
                passed = errors[0] / root
                return where(equal(errors[0], 0), 0, passed) + magnitude(value)
            case op if op in PARTIALS:
                return self._function(node, value, args, errors)
        spread = [ops.spread(e, arg.shape) for e, arg in zip(errors, node.args, strict=True)]
        return self._structural(node, value, args, spread)

    def _product(
        self, node: Node, value: Node, args: list[Node], errors: list[Node]
    ) -> tuple[Node, Node]:
        (a, b), (ea, eb) = args, errors
        if _power_of_two(a):
            underflow = self.tiny if abs(a.data) < 1 else ZERO
            if self.exact_zeros:
                underflow = where(equal(coarse(b), 0), 0, underflow)
            return value, fma(abs(a), eb, underflow)
        widened = fma(as_node(self.unit), ea, magnitude(a))  # Both factors may be pure error.
        error = fma(widened, eb, fma(magnitude(b), ea, self._rounding(value, a, b)))
        return self._against_infinity(node, value, error, args, errors)

    def _against_infinity(
        self, node: Node, value: Node, error: Node, args: list[Node], errors: list[Node]
    ) -> tuple[Node, Node]:
        """However small a probability is, times ∞ it is ∞."""
        for i, j in ((0, 1), (1, 0)):
            exposed = node.args[i] in self.may_be_infinite and node.args[j] in self._may_vanish
            if exposed and self.tiny is not ZERO:
                size = magnitude(args[j])
                lost = (magnitude(args[i]) > INFINITE) & (size > 0) & (size < _SMALLEST_FACTOR)
                if not self._thorough:  # It is rare, so the quick tiers pass it on.
                    return value, where(lost, HOPELESS, error)
                raised = where(coarse(args[j]) < 0, -_SMALLEST_FACTOR, _SMALLEST_FACTOR) * args[i]
                return where(lost, raised, value), where(lost, _SMALLEST_FACTOR * errors[i], error)
        return value, error

    def _own_error(self, node: Node, value: Node) -> Node:
        name = "digamma" if (node.op, node.data) == ("polygamma", 0) else node.op
        ulps, floor = self.accuracy.get(name, (4, 0))
        return fma(as_node(ulps), magnitude(value), as_node(ulps * floor))

    def _logarithm_error(self, given: Node, base: Node, error: Node, closed: bool) -> Node:
        """What the error of one argument does to a logarithm."""
        passed = error / ops.maximum(fma(as_node(-self.unit), error, magnitude(base)), 0)
        # `maximum` turns the 0/0 of an exact 0 into 0.
        return ops.minimum(ops.maximum(passed, 0), HOPELESS) if closed else passed

    def _logarithm(self, node: Node, args: list[Node], errors: list[Node]) -> tuple[Node, Node]:
        value, closed = rebuild(node, args), not self._may_vanish.isdisjoint(node.args)
        bases = [1 + args[0]] if node.op == "log1p" else args
        sources = zip(node.args, bases, errors, strict=True)
        passed = add_all(self._logarithm_error(*source, closed) for source in sources)
        if closed:
            zeros = [equal(coarse(base), 0) for base in bases]
            if node.shape and node.op != "log1p":  # A 0 would take the function's slow path.
                value = rebuild(node, [where(z, 1, x) for z, x in zip(zeros, args, strict=True)])
            value = where(zeros[0], -self._omega, value)
            if node.op == "log_ratio":
                value = where(zeros[1], where(zeros[0], 0, self._omega), value)
        return value, passed + self._own_error(node, value)

    def _function(self, node: Node, value: Node, args: list[Node], errors: list[Node]) -> Node:
        error = self._own_error(node, value)
        if node.op in ("exp", "erfc", "polygamma", "log_erfc"):
            error = error + self.tiny
        for slope, arg, passed in zip(self._slopes(node, value, args), args, errors, strict=True):
            if passed is not ZERO:
                # A first-order bound says nothing once the argument has lost its digits.
                lost = passed * (1024 * self.unit) > magnitude(arg) + 1
                error = where(lost, HOPELESS, fma(slope, passed, error))
        return error

    def _slopes(self, node: Node, value: Node, args: list[Node]) -> list[Node]:
        """Bounds on the partial derivatives, cheap ones where the exact ones are costly."""
        x, y = magnitude(args[-1]), magnitude(value)
        match node.op:
            case "exp":
                return [y]
            case "expm1":
                return [where(coarse(args[0]) < -750, 0, 1 + coarse(value) + self.unit)]
            case "sin" | "cos":
                return [as_node(1)]
            case "lgamma":
                return [(y + 2) / x + 1]
            case "polygamma" if node.data == 0:
                return [(1 + 1 / x) / x]
            case "polygamma":
                return [(node.data + 1) * y / x]
            case "log_erfc":
                return [2 * x + 2]
            case "log_bessel_i" | "bessel_i_ratio":
                return [y / (coarse(args[0]) + 1), y / (x + 2**-20)]
            case "log_bessel_k":
                return [(y + 1) * (1 + abs(ops.log(x))), (magnitude(args[0]) + 1) / x]
            case "bessel_k_moment":
                return [(y + 1) * (node.data + abs(ops.log(x))), node.data * (y + 1) / x]
        rough = [coarse(arg) for arg in args]
        return [abs(s) for s in expanded(PARTIALS[node.op](coarse(value), *rough))]

    def _structural(self, node: Node, value: Node, args: list[Node], errors: list[Node]) -> Node:
        if node.op in _REARRANGING:
            return rebuild(node, errors)
        match node.op:
            case "total":  # Kernels compensate their sums.
                return ops.total(errors[0]) + magnitude(value)
            case "largest":
                return ops.largest(errors[0])
            case "symmetrize":
                return ops.symmetrize(errors[0]) + magnitude(value)
            case "matmul" | "outer":
                (a, b), (ea, eb) = map(magnitude, args), errors
                terms = ops.sqrt(ops.size(args[0].shape[-1])) if node.op == "matmul" else 1
                floor = self.tiny
                if self.exact_zeros:
                    floor = where(equal(ops.largest(a), 0) | equal(ops.largest(b), 0), 0, floor)
                if eb is b:  # One rounding of each entry, as symmetrising leaves
                    return _matrix_product(node, ea + (terms + 1) * a, b) + floor
                if ea is a or _rank_one(ea):
                    rest = _matrix_product(node, ea, b) if ea is not a else ZERO
                    return _matrix_product(node, a, eb + (terms + (ea is a)) * b) + rest + floor
                rest = _matrix_product(node, a, eb)
                return _matrix_product(node, ea + terms * a, b) + rest + floor
        # Elimination errs by roundoff times the condition number after diagonal scaling (Demmel);
        # following it entry by entry would overstate that exponentially.
        noise = ops.diagonal(errors[0]) + 2 * ops.diagonal(magnitude(args[0]))
        if node.op == "pivots":
            return 2 * noise
        assert node.op == "inverse", f"no error bound for {node.op}"
        scales = ops.diagonal(magnitude(value))
        roots = ops.sqrt(ops.largest(noise * scales)) * ops.sqrt(scales)
        return ops.outer(roots, roots)
