"""Derivatives of formulas, at any size: along a direction, and pulled back."""

from collections.abc import Mapping, Sequence

from symgeo.errors import DeclarationError
from symgeo.graph import ops
from symgeo.graph.functions import PARTIALS
from symgeo.graph.node import (
    CONDITIONS,
    LOOPS,
    ONE,
    STRUCTURAL,
    ZERO,
    Node,
    add_all,
    dependents,
    rebuild,
    walk,
)


def derivative(roots: Sequence[Node], direction: Mapping[Node, Node]) -> tuple[Node, ...]:
    """How `roots` change as each key of `direction` moves by its value."""
    change = dict(direction)
    for node in walk(roots, lambda node: node not in direction):
        if node not in direction:
            changes = [change[arg] for arg in node.args]
            still = node.op in CONDITIONS or all(d is ZERO for d in changes)
            change[node] = ZERO if still else _forward(node, changes)
    return tuple(ops.spread(change[root], root.shape) for root in roots)


def along(roots: Sequence[Node], xs: Sequence[Node], vs: Sequence[Node]) -> tuple[Node, ...]:
    """The derivative of `roots` at `xs` in the direction `vs`."""
    return derivative(roots, dict(zip(xs, vs, strict=True)))


def _forward(node: Node, changes: list[Node]) -> Node:
    a, b = node.args[0], node.args[-1]
    da, db = changes[0], changes[-1]
    if node.op in STRUCTURAL:
        da, db = ops.spread(da, a.shape), ops.spread(db, b.shape)
    match node.op:
        case "add" | "sub" | "neg" | "total" | "spread" | "transpose" | "symmetrize" | "diagonal":
            return rebuild(node, changes)
        case "mul" | "matmul" | "outer":
            both = rebuild(node, [da, b]) + rebuild(node, [a, db])
            return ops.symmetrize(both) if node.symmetric else both
        case "div":
            return (da - node * db) / b
        case "sqrt" | "log":  # As one quotient, a change of 0 stays 0 at x = 0.
            return da / (2 * node if node.op == "sqrt" else a)
        case "where":
            return ops.where(a, *changes[1:])
        case "max" | "min":
            return ops.where(a > b if node.op == "max" else a < b, da, db)
        case "integral" | "series":
            return rebuild(node, [da, *node.args[1:]])
        case "frozen" | "floor" | "crossing" | "largest":  # `largest` only ever feeds `frozen`.
            return ZERO
        case "inverse":
            return -ops.symmetrize(node @ da @ node)
        case "logdet":
            return ops.total(ops.inverse(a) * da)
        case "log_total_exp":
            return ops.total(ops.exp(a - node) * da)
    pairs = zip(PARTIALS[node.op](node, *node.args), changes, strict=True)
    moving = [(slope, change) for slope, change in pairs if change is not ZERO]
    if any(slope is None for slope, _ in moving):
        raise DeclarationError("besseli has no kernel for an order that depends on the parameters")
    return add_all(slope * change for slope, change in moving)


def _backward(node: Node, w: Node) -> tuple[Node, ...]:
    """The covector on each argument of a structural node, given the one on the node."""
    a, b = node.args[0], node.args[-1]
    match node.op:
        case "total":
            return (ops.spread(w, a.shape),)
        case "log_total_exp":
            return (w * ops.exp(a - node),)
        case "logdet":
            return (w * ops.inverse(a),)
        case "inverse":
            return (-(node @ w @ node),)
        case "transpose":
            return (w.T,)
        case "symmetrize":
            return (ops.symmetrize(w),)
        case "diagonal":
            return (ops.identity(a.shape[0]) * ops.outer(w, ops.spread(1, w.shape)),)
        case "outer":
            return w @ b, a @ w
        case "matmul":
            return w @ b.T, ops.outer(a, w) if len(a.shape) == 1 else a.T @ w
        case "largest":
            return (ZERO,)
    raise NotImplementedError(f"{node.op} has no derivative")


def pullback(
    roots: Sequence[Node], covectors: Sequence[Node], variables: Sequence[Node]
) -> tuple[Node, ...]:
    """The gradient of Σ ⟨covector, root⟩ in `variables`, the covectors being held fixed.

    An elementwise formula is differentiated whole, forwards. Going backwards through it would
    multiply 0 by whatever the unused branch of a `where` holds, which may be NaN.
    """
    moving = dependents(roots, variables)
    found: dict[Node, Node] = {}

    def send(formula: Node, w: Node) -> None:
        def elementwise(node: Node) -> bool:
            return node.op not in STRUCTURAL - LOOPS and node not in variables

        leaves = [x for x in walk([formula], elementwise) if x in moving and not elementwise(x)]
        for leaf in leaves:
            (slope,) = derivative([formula], {x: ONE if x is leaf else ZERO for x in leaves})
            share = ops.spread(
                w * (slope.args[0] if slope.op == "spread" else slope), formula.shape
            )
            found[leaf] = found.get(leaf, ZERO) + (share if leaf.shape else ops.total(share))

    for root, covector in zip(roots, covectors, strict=True):
        send(root, covector)
    for node in reversed(walk(roots, lambda node: node not in variables)):
        if found.get(node, ZERO) is not ZERO and node not in variables:
            for arg, covector in zip(node.args, _backward(node, found[node]), strict=True):
                send(arg, covector)
    shares = [(x, found.get(x, ZERO)) for x in variables]
    return tuple(ops.symmetrize(w) if x.symmetric else w for x, w in shares)


def gradient(root: Node, variables: Sequence[Node]) -> tuple[Node, ...]:
    return pullback([root], [ONE], variables)
