"""Print formula graphs as Python that rebuilds them, operation for operation."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from symgeo.graph.node import Node, walk

_ATOM, _POWER, _UNARY, _PRODUCT, _SUM, _AND, _OR, _COMPARISON = range(8, 0, -1)
_INFIX = {
    "add": ("+", _SUM),
    "sub": ("-", _SUM),
    "mul": ("*", _PRODUCT),
    "div": ("/", _PRODUCT),
    "matmul": ("@", _PRODUCT),
    "and": ("&", _AND),
    "or": ("|", _OR),
    "less": ("<", _COMPARISON),
    "at_most": ("<=", _COMPARISON),
}
_RENAMED = {"max": "maximum", "min": "minimum"}
_LONG = 64  # A longer sub-formula gets a line of its own.


class Printer:
    """`used` collects the names that the printed text takes from `symgeo.graph.ops`."""

    def __init__(self) -> None:
        self.used: set[str] = set()

    def _call(self, name: str, *args: str) -> tuple[str, int]:
        self.used |= {name} - {"abs"}
        return f"{name}({', '.join(args)})", _ATOM

    def _number(self, node: Node) -> tuple[str, int]:
        value = node.data
        if value.denominator == 1 or (value.denominator in (2, 4, 8, 16) and abs(value) < 2**20):
            return str(
                value if value.denominator == 1 else float(value)
            ), _ATOM if value >= 0 else _UNARY
        return self._call("number", str(value.numerator), str(value.denominator))

    def _text(self, node: Node, args: list[tuple[str, int]]) -> tuple[str, int]:
        def side(index: int, least: int) -> str:
            return args[index][0] if args[index][1] >= least else f"({args[index][0]})"

        texts = [text for text, _ in args]
        if node.op in ("less", "at_most") and node.args[0].op == "number":
            return f"{side(1, _SUM)} {'>' if node.op == 'less' else '>='} {texts[0]}", _COMPARISON
        if node.op in _INFIX:
            sign, level = _INFIX[node.op]
            return f"{side(0, level)} {sign} {side(1, level + 1)}", level
        match node.op:
            case "number":
                return self._number(node)
            case "variable":
                return node.data[0], _ATOM
            case "pi":
                self.used.add("pi")
                return "pi", _ATOM
            case "true":
                return self._call("equal", "0", "0")
            case "neg" | "not":
                return ("-" if node.op == "neg" else "~") + side(0, _POWER), _UNARY
            case "transpose":
                return f"{side(0, _ATOM)}.T", _ATOM
            case "power" | "pow":
                base = side(0, _ATOM)
                if node.args[0].op == "number":  # Python must not work out number ** number.
                    base = self._call("number", *map(str, node.args[0].data.as_integer_ratio()))[0]
                return f"{base} ** {side(1, _UNARY) if node.data is None else node.data}", _POWER
            case "size" | "identity" | "position":
                return self._call(node.op, ascii(node.data if node.op == "size" else node.data[0]))
            case "spread":
                return self._call("spread", *texts, ascii(node.data))
        order = [] if node.data is None else [str(node.data)]
        return self._call(_RENAMED.get(node.op, node.op), *order, *texts)

    def function(self, name: str, arguments: Sequence[Node], doc: str, result: Any) -> str:
        """`result` is a node, or tuples and lists of nodes and plain values."""
        roots = _nodes(result)
        order = walk(roots)
        uses = Counter([*roots, *(arg for node in order for arg in node.args)])
        texts: dict[Node, tuple[str, int]] = {}
        lines: list[str] = []
        for node in order:
            texts[node] = text, _ = self._text(node, [texts[arg] for arg in node.args])
            if node.args and (uses[node] > 1 or (len(text) > _LONG and node not in roots)):
                texts[node] = f"t{len(lines)}", _ATOM
                lines.append(f"{texts[node][0]} = {text}")

        def show(value: Any, indent: str) -> str:
            if not isinstance(value, tuple | list):
                return texts[value][0] if isinstance(value, Node) else ascii(value)
            return bracketed([show(x, indent + "    ") for x in value], type(value), indent)

        lines.append(f"return {show(result, '    ')}")
        head = f"def {name}({', '.join(x.data[0] for x in arguments)}):"
        return "\n    ".join([head, f'"""{doc}"""', *lines]) + "\n"

    def inline(self, root: Node) -> str:
        """A formula on one line, or a pointer to the functions if it is too long for that."""
        texts: dict[Node, tuple[str, int]] = {}
        for node in walk([root]):
            texts[node] = Printer()._text(node, [texts[arg] for arg in node.args])
            if len(texts[node][0]) > 400:
                return "(see below)"
        return texts[root][0]


def bracketed(items: Sequence[str], kind: type, indent: str) -> str:
    """A tuple or a list, on one line if it fits."""
    left, right = "()" if kind is tuple else "[]"
    line = left + ", ".join(items) + "," * (kind is tuple and len(items) == 1) + right
    if len(line) + len(indent) <= 88 and "\n" not in line:
        return line
    return "\n".join([left, *(f"{indent}    {item}," for item in items), indent + right])


def _nodes(result: Any) -> list[Node]:
    if isinstance(result, tuple | list):
        return [node for item in result for node in _nodes(item)]
    return [result] if isinstance(result, Node) else []
