"""Turn the LLVM instructions that code over `Lanes` writes into Python for one lane.

Every vector becomes a scalar, as one CUDA thread is one lane. The Python calls only the names of
`symgeo.gpu.primitives`, so it serves both `cuda.jit` and Numba's simulator.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from llvmlite import ir

from symgeo.native.lanes import I1, call

_SNIPPET = "python:"
_OPERATIONS = {
    "fadd": "{} + {}", "fsub": "{} - {}", "fmul": "multiply({}, {})", "fdiv": "divide({}, {})",
    "fneg": "-{}", "add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "and": "{} & {}",
    "or": "{} | {}", "xor": "{} ^ {}", "shl": "shift_left({}, {})", "lshr": "shift_right({}, {})",
    "select": "select({}, {}, {})", "sitofp": "real({})", "load": "{}", "inttoptr": "{}",
    "ptrtoint": "{}",
}  # fmt: skip
_INTRINSICS = {
    "fabs": "abs({})", "sqrt": "sqrt({})", "fma": "fma({}, {}, {})", "floor": "floor({})",
    "rint": "rint({})", "copysign": "copysign({}, {})", "vector.reduce.or": "{}",
    "masked.gather": "real(table[{} >> 3])",
}  # fmt: skip
_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def snippet(template: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    """An instruction that stands for this Python, with `{}` for each argument."""
    return call(_SNIPPET + template, result, *args)


def _scalar_type(value: Any) -> ir.Type:
    return value.type.element if isinstance(value.type, ir.VectorType) else value.type


def _literal(constant: ir.Constant) -> str:
    kind, x = _scalar_type(constant), constant.constant
    if isinstance(x, list | tuple):
        if any(other != x[0] for other in x[1:]):
            raise ValueError(f"the lanes of {constant} differ")
        return _literal(x[0])
    if isinstance(kind, ir.IntType):
        return str(bool(x)) if kind == I1 else f"({(x + 2**63) % 2**64 - 2**63})"
    return f"({float(x)!r})" if math.isfinite(x) else f"({x})"  # `inf` and `nan` are primitives.


class Translator:
    """`table` holds the module's tables, end to end; the Python expects it under that name."""

    def __init__(self, module: ir.Module) -> None:
        self._names: dict[int, Any] = {}
        self.table: list[float] = []
        self._functions = [f for f in module.functions if f.linkage == "internal"]
        for value in module.global_values:
            if isinstance(value, ir.GlobalVariable):
                self._names[id(value)] = str(8 * len(self.table))
                self.table += [entry.constant for entry in value.initializer.constant]

    def _name(self, value: Any) -> Any:
        if isinstance(value, ir.Constant):
            return _literal(value)
        return self._names.setdefault(id(value), f"v{len(self._names)}")

    def device_functions(self) -> Iterator[str]:
        """The lines of the special functions that were written once, to be called."""
        for function in self._functions:
            yield "@device"
            yield f"def {self._name(function)}(table, {', '.join(map(self._name, function.args))}):"
            yield from indented(self.body(function))

    def body(self, function: ir.Function) -> Iterator[str]:
        return self._until(function.entry_basic_block, None)

    def _until(self, block: Any, stop: Any) -> Iterator[str]:
        """The lines from `block` to `stop`. Only `control.when` and `control.repeat` branch."""
        while block is not stop:
            if block.name.partition(".")[0] == "test" and ".endif" not in block.name:
                block = yield from self._loop(block)
                continue
            yield from self._statements(block)
            last = block.terminator
            if not last.opname.startswith("br"):
                if last.operands:
                    yield f"return ({', '.join(self._name(last.operands[0]))},)"
                return
            if len(last.operands) == 3:
                yield f"if {self._name(last.operands[0])}:"
                yield from indented(iter([*self._until(*last.operands[1:])] or ["pass"]))
            block = last.operands[-1]

    def _loop(self, test: Any) -> Any:
        condition, body, end = test.terminator.operands
        if not end.name.startswith("end"):
            raise ValueError("a loop's condition must not branch")
        yield "while True:"
        yield from indented(self._statements(test))
        yield f"    if not {self._name(condition)}:"
        yield "        break"
        yield from indented(self._until(body, test))
        return end

    def _statements(self, block: Any) -> Iterator[str]:
        for x in block.instructions[:-1]:
            match x.opname:
                case "alloca":
                    pass
                case "insertelement" | "shufflevector":  # The two halves of a splat
                    self._names[id(x)] = self._name(x.operands[x.opname == "insertelement"])
                case "insertvalue":  # The results of a function, in order
                    earlier = self._name(x.aggregate) if x.indices[0] else []
                    self._names[id(x)] = [*earlier, self._name(x.value)]
                case "store":
                    yield f"{self._name(x.operands[1])} = {self._name(x.operands[0])}"
                case _ if x.type == ir.VoidType():
                    yield self._expression(x)
                case _:
                    yield f"{self._name(x)} = {self._expression(x)}"

    def _expression(self, x: Any) -> str:
        args = [*map(self._name, x.args if x.opname == "call" else x.operands)]
        match x.opname:
            case "call" if x.callee.name.startswith(_SNIPPET):
                return x.callee.name.removeprefix(_SNIPPET).format(*args)
            case "call" if x.callee.name.startswith("llvm."):
                return _INTRINSICS[re.split(r"\.v\d", x.callee.name[5:])[0]].format(*args)
            case "call":
                return f"{self._name(x.callee)}(table, {', '.join(args)})"
            case "fcmp" | "icmp":
                return f"{args[0]} {_RELATIONS[x.op[-2:]]} {args[1]}"
            case "bitcast":
                return (
                    f"{'to' if isinstance(_scalar_type(x), ir.IntType) else 'from'}_bits({args[0]})"
                )
            case "extractvalue":
                return f"{args[0]}[{x.indices[0]}]"
        return _OPERATIONS[x.opname].format(*args)


def indented(lines: Any) -> Iterator[str]:
    return ("    " + line for line in lines)
