"""Sum a product of tensors over shared indices, as vector and matrix products."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from symgeo.graph import ops
from symgeo.graph.node import ONE, Dim, Node

Factor = tuple[Node, tuple[Any, ...]]  # A tensor, and the index on each of its axes


def aligned(factor: Factor, axes: Mapping[Any, Dim]) -> Node:
    """The factor as a tensor over `axes`, which hold all its indices."""
    node, indices = factor
    if len(indices) == 1 and len(axes) == 2:
        ones = ops.spread(ONE, node.shape)
        return ops.outer(node, ones) if indices[0] == next(iter(axes)) else ops.outer(ones, node)
    return node.T if len(indices) == 2 and indices != tuple(axes) else node


def contract(factors: Sequence[Factor], summed: Mapping[Any, Dim]) -> list[Factor]:
    """The factors that are left once each of `summed` is summed out, the cheapest first."""
    factors, left = list(factors), dict(summed)

    def neighbours(index: Any) -> list[Any]:
        met = (other for _, indices in factors if index in indices for other in indices)
        return [other for other in dict.fromkeys(met) if other != index]

    while left:
        index = min(left, key=lambda index: len(neighbours(index)))
        dim, others = left.pop(index), neighbours(index)
        if len(others) > 2:
            raise ValueError("has a sum that is no product of vectors and matrices")
        vector, matrices = ops.spread(ONE, (dim,)), dict.fromkeys(others, ONE)
        vectors = [node for node, indices in factors if indices == (index,)]
        vector = math.prod(vectors[1:], start=vectors[0]) if vectors else vector
        for node, indices in factors:
            if index in indices and len(indices) == 2:
                other = indices[indices[0] == index]
                matrices[other] *= aligned((node, indices), {index: dim, other: dim})
        if len(others) == 2:
            first, second = matrices.values()
            weights = aligned((vector, (0,)), {0: dim, 1: dim}) if vectors else ONE
            result = first.T @ (weights * second)
        else:
            result = vector @ matrices[others[0]] if others else ops.total(vector)
        factors = [factor for factor in factors if index not in factor[1]]
        factors.append((result, tuple(others)))
    return factors
