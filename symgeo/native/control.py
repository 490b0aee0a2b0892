"""Branches, loops and variables for code that is written over `Lanes`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from symgeo.native.lanes import Int, Mask, Value, builder, building, where


class Cell:
    """A variable that a branch or a loop may assign. It keeps the type of its first value."""

    def __init__(self, first: Value) -> None:
        self._like = first
        with builder().goto_block(builder().function.entry_basic_block):
            builder().position_at_start(builder().block)
            self._slots = [builder().alloca(part.type) for part in first.parts()]
        self.value = first

    @property
    def value(self) -> Any:
        return self._like.rebuilt([builder().load(slot) for slot in self._slots])

    @value.setter
    def value(self, new: Value) -> None:
        for part, slot in zip(new.parts(), self._slots, strict=True):
            builder().store(part, slot)


@contextmanager
def when(mask: Mask) -> Iterator[None]:
    """Run the block, for all lanes, if the mask holds in any."""
    with builder().if_then(mask.any().value):
        yield


def patched(usual: Value, mask: Mask, rare: Callable[[], Value | float]) -> Any:
    """`where(mask, rare(), usual)`, computing `rare` only if some lane needs it."""
    result = Cell(usual)
    with when(mask):
        result.value = where(mask, rare(), usual)
    return result.value


@contextmanager
def repeat(condition: Callable[[], Mask]) -> Iterator[None]:
    """Run the block, for all lanes, while the condition holds in any."""
    test, body, end = (builder().append_basic_block(name) for name in ("test", "body", "end"))
    builder().branch(test)
    builder().position_at_end(test)
    builder().cbranch(condition().any().value, body, end)
    builder().position_at_end(body)
    yield
    builder().branch(test).set_metadata("llvm.loop", _as_written())
    builder().position_at_end(end)


def _as_written() -> ir.Value:
    """Loop metadata that turns off unrolling and vectorising: they only cost compile time here."""
    module = builder().module
    hint = module.add_metadata(["llvm.loop.disable_nonforced"])
    node = ir.MDValue(module, [hint], name=str(len(module.metadata)))
    node.operands = (node, hint)  # LLVM wants a loop's metadata to begin with itself.
    return node


def loop(start: Int | int, stop: Int | int, step: Int | int = 1) -> Iterator[Int]:
    """`for i in loop(0, n):` writes its body once, as a run-time loop."""
    counter = Cell(Int.of(start))
    with repeat(lambda: counter.value < stop):
        index = counter.value
        yield index
        counter.value = index + step


def subroutine(name: str, arguments: Sequence[ir.Value], write: Callable[..., None]) -> None:
    """Call the procedure that `write(*arguments)` writes, once for each module and `name`."""
    module = builder().module
    if name not in module.globals:
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        function = ir.Function(module, kind, name)
        function.linkage = "internal"
        function.attributes.add("noinline")
        with building(ir.IRBuilder(function.append_basic_block())):
            write(*function.args)
            builder().ret_void()
    builder().call(module.globals[name], arguments)
