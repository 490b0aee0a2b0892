"""The divergences that are functions of Jensen gaps, for SymPy and the kernels alike."""

from collections.abc import Callable
from typing import NamedTuple

from symgeo.errors import Unsupported
from symgeo.graph import ops
from symgeo.graph.node import Node

OTHER = {"natural": "expectation", "expectation": "natural"}
POTENTIAL = {"natural": "cumulant", "expectation": "negentropy"}
INTEGRATED_GAP = {"natural": "affinity_gap", "expectation": "mixture_gap"}


class Form(NamedTuple):
    side: str | None  # Whose potential has the gaps; None for the declared one
    weights: Callable[[Node], list[Node]]  # The weights on p at which gaps are needed, given α
    finish: Callable[..., Node]  # The divergence, given α and those gaps


FORMS = {
    "jensen": Form(None, lambda a: [a], lambda a, gap: gap),
    "bhattacharyya": Form("natural", lambda a: [a], lambda a, gap: gap),
    "renyi": Form("natural", lambda a: [a], lambda a, gap: gap / (1 - a)),
    "hellinger": Form("natural", lambda a: [a], lambda a, gap: ops.sqrt(-ops.expm1(-gap))),
    "jensen_shannon": Form("expectation", lambda a: [a], lambda a, gap: gap),
    "skew_kl": Form(
        "expectation", lambda a: [a, 1 - a], lambda a, x, y: (x + y) / (2 * a * (1 - a))
    ),
}


def side_of(divergence: str, family: str, kind: str, sides: list[str]) -> str:
    """The coordinates in which a divergence mixes; `sides` are those that the family allows."""
    side = FORMS[divergence].side
    if side is None:
        return "natural" if kind == "exponential" else "expectation"
    if side not in sides or kind == "bregman":
        advice = {
            "natural": "declare it as an exponential family, or give `variable` and `statistic`",
            "expectation": "it has a closed form only for a family declared by `mixture_family`",
        }
        raise Unsupported(f"{family} has no {divergence}: {advice[side]}")
    return side
