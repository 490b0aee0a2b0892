"""The two ways to lay rows on a GPU's threads. A buffer's planes are Python, `{}` for the entry."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir

from symgeo.gpu.translate import snippet
from symgeo.graph.node import Shape
from symgeo.native.control import Cell, loop, repeat, when
from symgeo.native.lanes import DOUBLES, I64, Int, Mask
from symgeo.native.memory import Across, Buffer

SHARED_DOUBLES = 2  # For each thread of a block: the two halves of a double-double


class Threads(Across):
    """One row to a thread."""

    planes = 0
    _scratch = "scratch[{}, {{}}, worker]"  # Neighbouring threads use neighbouring addresses.

    def allocate(self, shape: Shape, planes: int) -> Buffer:
        first, self.planes = self.planes, self.planes + planes
        return Buffer(tuple(map(self._scratch.format, range(first, self.planes))), 1)

    def load(self, buffer: Buffer, index: Int, live: Any = None) -> Any:
        return buffer.map(lambda plane: snippet(f"real({plane})", DOUBLES, index.value))

    def store(self, buffer: Buffer, index: Int, value: Any, live: Any = None) -> None:
        for plane, part in buffer.paired(value):
            snippet(f"{plane} = {{}}", ir.VoidType(), index.value, part)


class Blocks(Threads):
    """One row to a block, whose threads are its `lanes`, a power of two. They share the entries.

    Every lane holds the same scalars, so all take the same branches and meet at each barrier.
    """

    _scratch = "scratch[{}, worker, {{}}]"

    def span(self, start: Int | int, stop: Int) -> Iterator[tuple[Int, Any]]:
        for index in loop(_integer("lane") + start, stop, _integer("lanes")):
            yield index, None

    def combine(self, value: Any, operation: Callable[[Any, Any], Any]) -> Any:
        if isinstance(value, Mask):  # Only `every` reduces a mask.
            vote = "cuda.syncthreads_and(int({})) != 0"
            return Mask(snippet(vote, value.value.type, value.value))
        planes = tuple(f"shared[{k} * lanes + {{}}]" for k in range(len(value.parts())))
        shared, lane, half = Buffer(planes, 1), _integer("lane"), Cell(_integer("lanes") >> 1)
        _barrier()  # The last result has been read.
        self.store(shared, lane, value)
        _barrier()
        with repeat(lambda: half.value > 0):
            with when(lane < half.value):
                pair = self.load(shared, lane), self.load(shared, lane + half.value)
                self.store(shared, lane, operation(*pair))
            _barrier()
            half.value >>= 1
        return self.load(shared, Int.of(0))


def _integer(name: str) -> Int:
    return Int(snippet(name, I64))


def _barrier() -> None:
    snippet("cuda.syncthreads()", ir.VoidType())
