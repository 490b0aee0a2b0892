"""The formula graph: scalars, vectors and square matrices whose sizes may be unknown.

Nodes are interned, so equal sub-formulas are one object. Operations keep the order in which they
were written; only exact identities such as x·1 = x are folded. Arithmetic is elementwise and
spreads scalars. There are no indices: a sum is `total`, and tr(AB) is `total(A.T * B)`.
"""

import hashlib
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any
from weakref import WeakValueDictionary

Dim = str | int
Shape = tuple[Dim, ...]

# These reduce a formula in the `abscissa`, at points of their own choosing. Such a formula has the
# shape OPEN, which no array has.
LOOPS = frozenset({"integral", "series", "crossing"})
OPEN: Shape = (0,)
REDUCTIONS = LOOPS | {"total", "largest", "every", "log_total_exp", "logdet"}
# Each entry of these depends on other entries than its own.
STRUCTURAL = REDUCTIONS | {
    *("matmul", "outer", "transpose", "inverse", "pivots", "diagonal", "symmetrize"),
}
CONDITIONS = frozenset({"less", "at_most", "equal", "and", "or", "not", "every", "true"})


def _binary(op: str, *, swap: bool = False) -> Callable[[Node, Any], Node]:
    return lambda self, other: make(op, other, self) if swap else make(op, self, other)


class Node:
    """One operation and its arguments. `==` is identity; `equal` compares values."""

    __slots__ = ("__weakref__", "args", "data", "digest", "op", "shape", "symmetric")

    def __init__(self, op: str, args: tuple[Node, ...], data: Any) -> None:
        self.op, self.args, self.data = op, args, data
        self.shape: Shape = _shape(op, args, data)
        self.symmetric: bool = len(self.shape) < 2 or _symmetric(op, args, data)
        text = f"{op}{data!r}".encode() + b"".join(arg.digest for arg in args)
        self.digest: bytes = hashlib.blake2b(text, digest_size=12).digest()

    __add__, __radd__ = _binary("add"), _binary("add", swap=True)
    __sub__, __rsub__ = _binary("sub"), _binary("sub", swap=True)
    __mul__, __rmul__ = _binary("mul"), _binary("mul", swap=True)
    __truediv__, __rtruediv__ = _binary("div"), _binary("div", swap=True)
    __lt__, __gt__ = _binary("less"), _binary("less", swap=True)
    __le__, __ge__ = _binary("at_most"), _binary("at_most", swap=True)
    __and__, __or__ = _binary("and"), _binary("or")

    def __neg__(self) -> Node:
        return make("neg", self)

    def __abs__(self) -> Node:
        return make("abs", self)

    def __invert__(self) -> Node:
        return make("not", self)

    def __pow__(self, exponent: Node | Fraction | float) -> Node:
        exponent = as_node(exponent)
        if exponent.op != "number" or exponent.data.denominator > 2:
            return make("pow", self, exponent)
        base = self if exponent.data.denominator == 1 else make("sqrt", self)
        order = exponent.data.numerator
        return make("power", base, data=order) if order >= 0 else 1 / base**-order

    def __rpow__(self, base: Fraction | float) -> Node:
        return as_node(base) ** self

    def __matmul__(self, other: Node) -> Node:
        if len(other.shape) == 1:  # Only vᵀM is an operation: it runs along rows.
            return make("matmul", other, self.T)
        return make("matmul", self, other)

    @property
    def T(self) -> Node:
        return make("transpose", self)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no truth value: use `where`")

    def __repr__(self) -> str:
        return f"<{self.op} {self.data if self.data is not None else self.digest.hex()[:6]}>"


def _shape(op: str, args: tuple[Node, ...], data: Any) -> Shape:
    if op == "variable":
        return data[1]
    if op in ("spread", "identity", "position"):
        return data
    if op in REDUCTIONS or op == "abscissa":
        return OPEN if op == "abscissa" else ()
    if op == "outer":
        return args[0].shape + args[1].shape
    if op in ("pivots", "diagonal"):
        return args[0].shape[:1]
    if op == "matmul":
        return args[0].shape
    shapes = {arg.shape for arg in args} - {()}
    if len(shapes) > 1:
        raise ValueError(f"cannot combine the shapes {' and '.join(sorted(map(str, shapes)))}")
    return shapes.pop() if shapes else ()


def _symmetric(op: str, args: tuple[Node, ...], data: Any) -> bool:
    if op == "variable":
        return data[2]
    if op in ("outer", "matmul"):
        return args[0] is args[1] and args[0].symmetric
    return op in ("symmetrize", "inverse") or all(arg.symmetric for arg in args)


_interned: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()
_EXACT: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
}
_EXACT |= {"neg": operator.neg, "abs": operator.abs, "max": max, "min": min}
_COMPARE = {"less": operator.lt, "at_most": operator.le, "equal": operator.eq}
_LINEAR = {"mul", "matmul", "outer", "total", "spread", "diagonal", "symmetrize"}


def make(op: str, *operands: Any, data: Any = None) -> Node:
    args = tuple(map(as_node, operands))
    folded = _fold(op, args, data) if args else None
    if folded is not None:
        return folded
    known = _interned.get((op, args, data))
    if known is None:
        known = _interned.setdefault((op, args, data), Node(op, args, data))
    return known


def as_node(value: Node | Fraction | float) -> Node:
    return value if isinstance(value, Node) else make("number", data=Fraction(value))


ZERO, ONE = as_node(0), as_node(1)
PI, TRUE = make("pi"), make("true")
FALSE = Node("not", (TRUE,), None)


def _fold(op: str, args: tuple[Node, ...], data: Any) -> Node | None:
    a, b = args[0], args[-1]
    if all(arg.op == "number" for arg in args):
        values = [arg.data for arg in args]
        if op in _EXACT:
            return as_node(_EXACT[op](*values))
        if op in _COMPARE:
            return TRUE if _COMPARE[op](*values) else FALSE
        if op == "power" and abs(data) <= 64:
            return as_node(a.data**data)
    if op in CONDITIONS or op == "where":
        return _fold_logic(op, args)
    if op in _LINEAR and ZERO in args:
        return ZERO
    match op:
        case "add" | "sub" if b is ZERO:
            return a
        case "add" | "sub" if a is ZERO:
            return b if op == "add" else -b
        case "sub" if a is b:
            return ZERO
        case "add" | "sub" if b.op == "neg":
            return a - b.args[0] if op == "add" else a + b.args[0]
        case "mul" if a.op == "number" and abs(a.data) == 1:
            return b if a is ONE else -b
        case "mul" if b.op == "number" and a.op != "number":
            return b * a
        case "mul" if a.op == "number" and b.op == "mul" and b.args[0].op == "number":
            return (a * b.args[0]) * b.args[1]
        case "div" if b.op == "number" and b is not ZERO:
            return a * (1 / b.data)
        case "div" if a is ZERO and b is not ZERO:
            return ZERO
        case "neg" | "transpose" if a.op == op:
            return a.args[0]
        case "neg" if a.op == "sub":
            return a.args[1] - a.args[0]
        case "power" if data <= 1:
            return a if data else ONE
        case "transpose" | "symmetrize" if a.symmetric:
            return a
        case "spread" if a.shape == data:
            return a
        case "total" | "largest" if not a.shape:
            return a
        case "log" | "lgamma" if a is ONE:
            return ZERO
        case "sin" | "integral" | "series" if a is ZERO and len(args) <= 1 + (op == "series"):
            return ZERO
        case "exp" | "cos" | "sqrt" if a is (ONE if op == "sqrt" else ZERO):
            return ONE
    return None


def _fold_logic(op: str, args: tuple[Node, ...]) -> Node | None:
    a, b = args[0], args[-1]
    match op:
        case "where" if a in (TRUE, FALSE) or args[1] is b:
            return args[1] if a is TRUE else b
        case "and" | "or" if a is b:
            return a
        case "and" | "or" if TRUE in args or FALSE in args:
            neutral = TRUE if op == "and" else FALSE
            return b if a is neutral else a if b is neutral else ~neutral
        case "not" if a is TRUE or a.op == "not":
            return FALSE if a is TRUE else a.args[0]
        case "every" if not a.shape:
            return a
    return None


def variable(name: str, shape: Shape = (), *, symmetric: bool = True) -> Node:
    return make("variable", data=(name, shape, symmetric or len(shape) < 2))


def like(prefix: str, nodes: Iterable[Node]) -> tuple[Node, ...]:
    """New variables with the shapes of `nodes`."""
    return tuple(variable(f"{prefix}.{i}", node.shape) for i, node in enumerate(nodes))


def add_all(terms: Iterable[Node]) -> Node:
    return reduce(operator.add, terms, ZERO)


def all_of(conditions: Iterable[Node]) -> Node:
    """Whether every entry of every condition holds."""
    return reduce(operator.and_, (make("every", c) for c in conditions), TRUE)


def depths(roots: Iterable[Node]) -> dict[Node, int]:
    """How many reductions and matrix operations lie under each node, at most, one in another."""
    found: dict[Node, int] = {}
    for node in walk(roots):
        found[node] = max((found[arg] for arg in node.args), default=0) + (node.op in STRUCTURAL)
    return found


def fused(condition: Node) -> Node:
    """The same conjunction, with one `every` for all those that a kernel meets in one loop."""
    depth, groups = depths([condition]), dict[Any, Node]()
    for node in walk([condition], lambda x: x.op == "and"):
        if node.op != "and":
            inner = node.args[0] if node.op == "every" else node
            key = inner.shape, depth[inner]
            groups[key] = groups.get(key, TRUE) & inner
    return all_of(groups.values())


def walk(roots: Iterable[Node], descend: Callable[[Node], bool] | None = None) -> list[Node]:
    """Each node once, arguments first; only the nodes that pass `descend` show their arguments."""
    order: dict[Node, None] = {}
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, ready = stack.pop()
        if ready or (descend is not None and not descend(node)):
            order[node] = None
        elif node not in order:
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args) if arg not in order)
    return list(order)


def dependents(roots: Iterable[Node], sources: Iterable[Node]) -> set[Node]:
    """The sources, and the nodes under `roots` that depend on one."""
    found = set(sources)
    for node in walk(roots):
        if any(arg in found for arg in node.args):
            found.add(node)
    return found


def depends(node: Node, sources: Iterable[Node]) -> bool:
    return not set(sources).isdisjoint(walk([node]))


def summands(node: Node) -> list[Node]:
    """The terms of a sum, up to their signs."""
    return [x for x in walk([node], lambda x: x.op in ("add", "sub")) if x.op not in ("add", "sub")]


def has_loops(roots: Iterable[Node]) -> bool:
    return any(node.op in LOOPS for node in walk(roots))


def rebuild(node: Node, args: Sequence[Node]) -> Node:
    """`node` on new arguments. A tensor that has folded to a scalar is spread where it matters."""
    if node.op == "log_total_exp" and args[0] is ZERO:
        return make("log", make("total", make("spread", ONE, data=node.args[0].shape)))
    if node.op in ("pivots", "inverse", "logdet") and args[0] is ZERO:  # 0 would lose its shape.
        return make(node.op, Node("spread", (ZERO,), node.args[0].shape))
    if node.op in STRUCTURAL and node.op != "every":
        args = [make("spread", x, data=old.shape) for x, old in zip(args, node.args, strict=True)]
    return make(node.op, *args, data=node.data)


def rewrite(roots: Sequence[Node], rule: Callable[[Node], Node]) -> tuple[Node, ...]:
    """Apply `rule` to every node, after its arguments."""
    new: dict[Node, Node] = {}
    for node in walk(roots):
        new[node] = rule(rebuild(node, [new[arg] for arg in node.args]))
    return tuple(new[root] for root in roots)


def substitute(roots: Sequence[Node], values: Mapping[Node, Node]) -> tuple[Node, ...]:
    new: dict[Node, Node] = {}
    for node in walk(roots, lambda node: node not in values):
        new[node] = values[node] if node in values else rebuild(node, [new[x] for x in node.args])
    return tuple(new[root] for root in roots)
