"""Spell vectors and matrices out as scalars, at sizes that the user picks."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from symgeo.graph import ops
from symgeo.graph.node import Dim, Node, add_all, as_node, make, walk


def _minor(matrix: Any, i: int, j: int) -> Any:
    return np.delete(np.delete(matrix, i, axis=0), j, axis=1)


def _determinant(matrix: Any) -> Node:
    if not len(matrix):
        return as_node(1)
    return add_all(
        (-1) ** j * x * _determinant(_minor(matrix, 0, j)) for j, x in enumerate(matrix[0])
    )


def _inverse(matrix: Any) -> Any:
    span, whole = range(len(matrix)), _determinant(matrix)
    return np.array(
        [
            [(-1) ** (i + j) * _determinant(_minor(matrix, *sorted((i, j)))) / whole for j in span]
            for i in span
        ]
    )


_TENSOR: dict[str, Callable[..., Any]] = {
    "total": lambda x: add_all(x.flat),
    "log_total_exp": lambda x: ops.log(add_all(map(ops.exp, x.flat))),
    "matmul": np.matmul,
    "outer": np.outer,
    "transpose": np.transpose,
    "diagonal": np.diagonal,
    "symmetrize": lambda x: (x + x.T) / 2,
    "inverse": _inverse,
    "logdet": lambda x: ops.log(_determinant(x)),
    "pivots": lambda x: np.array([_determinant(x[: k + 1, : k + 1]) for k in range(len(x))]),
}
as_nodes = np.frompyfunc(as_node, 1, 1)


def spell_out(
    roots: Sequence[Node], values: Mapping[Node, Any], sizes: Mapping[Dim, int]
) -> list[Any]:
    """Each root as a node or an array of nodes. `values` gives the tensor variables so.

    `pivots` become the leading minors, which are all positive just when they are.
    """
    known: dict[Node, Any] = dict(values)
    for node in walk(roots, lambda node: node not in values):
        args = [known[x] for x in node.args] if node not in values else []
        shape = tuple(int(sizes.get(dim, dim)) for dim in node.shape)
        if node in values:
            continue
        if node.op in _TENSOR:
            known[node] = _TENSOR[node.op](*args)
        elif node.op in ("identity", "position"):
            known[node] = as_nodes(
                np.eye(shape[0]) if node.op == "identity" else np.arange(shape[0] + 0.0)
            )
        elif node.op == "size":
            known[node] = as_node(sizes[node.data])
        elif node.op == "spread":
            known[node] = np.array([args[0]] * math.prod(shape)).reshape(shape)
        else:
            apply = lambda *xs, node=node: make(node.op, *xs, data=node.data)  # noqa: E731
            known[node] = np.frompyfunc(apply, len(args), 1)(*args) if shape else apply(*args)
    return [known[root] for root in roots]
