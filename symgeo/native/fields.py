"""Kernels that solvers call: plain doubles, with no validation and no error bound.

A solver is compiled once for all families, and reaches a family's formula through its address.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from symgeo.graph import ops
from symgeo.graph.bounds import expanded
from symgeo.graph.node import Dim, Node
from symgeo.native import cache
from symgeo.native.control import loop
from symgeo.native.emit import Emitter
from symgeo.native.lanes import I64, WIDTH, Int
from symgeo.native.memory import POINTER, Across, Along, Buffer, at, load

_FLOATS, _INTEGERS = types.CPointer(types.float64), types.CPointer(types.int64)
_SIGNATURE = types.int64(_FLOATS, _FLOATS, _FLOATS, _INTEGERS, types.int64)


def compile_field(
    inputs: Sequence[Node],
    outputs: Sequence[Node],
    constants: Sequence[Node],
    dims: Sequence[Dim],
    *,
    along: bool = False,
    twofold: bool = False,
) -> int:
    """The address of a kernel for `call_field`. Outputs are numbers: use `where` for conditions.

    A `twofold` field works in double-doubles, between inputs and outputs that are doubles.
    """

    def write(context: Any, x: Any, y: Any, fixed: Any, sizes: Any, count: Any) -> Any:
        layout = (Along if along else Across)(
            {dim: Int(load(sizes, i)) for i, dim in enumerate(dims)}
        )
        stride = Int.of(1) if along else Int(count)

        def place(pointer: Any, nodes: Sequence[Node], point: Int) -> list[Buffer]:
            starts = [Int.of(0)]
            for node in nodes:
                starts.append(starts[-1] + layout.count(node.shape) * stride)
            first = point * starts[-1] if along else point
            return [Buffer((at(pointer, first + start),), stride) for start in starts[:-1]]

        pairs = zip(expanded(outputs), outputs, strict=True)
        roots = [ops.filled(new, old.shape) for new, old in pairs]
        with layout.scratch():
            for point in loop(0, Int(count), 1 if along else WIDTH):
                values = {
                    node: Along({}).entry(Buffer((fixed,), 1), Int.of(i))
                    for i, node in enumerate(constants)
                }
                for node, buffer in zip(inputs, place(x, inputs, point), strict=True):
                    values[node] = buffer if node.shape else layout.entry(buffer, Int.of(0))
                values = Emitter(roots, values, layout, twofold=twofold).values
                for root, buffer in zip(roots, place(y, roots, point), strict=True):
                    if not root.shape:
                        layout.set_entry(buffer, Int.of(0), values[root])
                        continue
                    for i, live in layout.span(0, layout.count(root.shape)):
                        layout.store(buffer, i, layout.load(values[root], i, live), live)
        return I64(0)

    groups = [b"".join(node.digest for node in nodes) for nodes in (inputs, outputs, constants)]
    return cache.traced_address(
        cache.digest("field", *groups, repr((dims, along, twofold))), write, _SIGNATURE
    )


@intrinsic
def call_field(
    typing: Any, address: Any, x: Any, y: Any, fixed: Any, sizes: Any, count: Any
) -> Any:
    """Evaluate a field at `count` points, from Numba code. All four arrays are C-contiguous.

    `x` and `y` hold the entries of the inputs and of the outputs, in order. They are indexed
    [entry, point], and `count` is a multiple of WIDTH; for an `along` field they are indexed
    [point, entry]. `fixed` holds the constants, and `sizes` the size of each of `dims`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = zip(signature.args[1:5], args[1:5], strict=True)
        data = [context.make_array(kind)(context, builder, value).data for kind, value in arrays]
        kind = ir.FunctionType(I64, [POINTER, POINTER, POINTER, I64.as_pointer(), I64])
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), [*data, args[5]])

    return types.int64(types.int64, x, y, fixed, sizes, types.int64), generate
