"""The formulas that a family gets by quadrature, where its module has no closed form."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from symgeo.graph.node import Node, as_node, like, variable
from symgeo.integrals import information
from symgeo.integrals.line import Line, Support, Z, plain_line

if TYPE_CHECKING:
    from symgeo.runtime.formulas import Formulas

_OF_PAIR: dict[str, Callable[..., Any]] = {
    "kl": information.kl,
    "jeffreys": information.jeffreys,
    "mixture_gap": information.mixture_gap,
    "affinity_gap": information.bhattacharyya,
    "shortfall": information.shortfall,
    "tail_exponents": information.tail_exponents,
}


def support_of(f: "Formulas") -> Support:
    low, high = (None if end is None else as_node(end) for end in f.call("support"))
    return Support(low, high, f.module.OBSERVATION[0].get("counts", False))


def line_at(f: "Formulas", point: tuple[Node, ...]) -> Line:
    own = like("line", point)  # The line's form must not depend on what the point is made of.
    if f.has("line"):
        *formulas, peaks, kinks = f.call("line", Z, own)
        density, shift, scale = map(as_node, formulas)
        peaks = [(as_node(mode), as_node(width)) for mode, width in peaks]
        line = Line(support_of(f), density, shift, scale, peaks, [*map(as_node, kinks)])
    else:
        x = variable("line.x")
        line = plain_line(f.scalar("log_density", x, own), x, support_of(f))
    return line.substituted(dict(zip(own, point, strict=True)))


def by_quadrature(f: "Formulas", formula: str, arguments: list[Node]) -> Any:
    count = len(f.space.blocks)
    p, q = tuple(arguments[:count]), tuple(arguments[count : 2 * count])
    if formula == "entropy":
        return information.entropy(line_at(f, p))
    return _OF_PAIR[formula](line_at(f, p), line_at(f, q), *arguments[2 * count :])
