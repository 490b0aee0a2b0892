"""One function of a generated module, before it is printed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from symgeo.graph.node import Node


class Function(NamedTuple):
    name: str
    arguments: Sequence[Node]
    doc: str
    result: Any  # A node, or tuples and lists of nodes and plain values
