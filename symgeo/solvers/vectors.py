"""The loops over lanes that the solvers spend their own time in.

They take flat arrays with offsets, since a slice in Numba costs as much as a short loop.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from symgeo.native.control import Cell, loop
from symgeo.native.lanes import WIDTH, Int, Lanes, building, fma, where
from symgeo.native.memory import Along, Buffer, at, lane, lane_numbers

FLOATS, TABLE = types.float64[::1], types.float64[:, ::1]
GIVEN = types.Array(types.float64, 2, "C", readonly=True)
INTEGERS = types.int64[::1]
_LAYOUT = Along({})


def _buffer(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Buffer:
    return Buffer((at(context.make_array(kind)(context, builder, array).data, Int(offset)),), 1)


@intrinsic
def combine(
    typing: Any, out: Any, o: Any, rows: Any, r: Any, weights: Any, w: Any, terms: Any, n: Any
) -> Any:
    """out[o + i] = Σⱼ weights[w + j] · rows[r + j n + i], i < n (term 0 is added last)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with building(builder):
            target, source, factors = (
                _buffer(context, builder, signature.args[k], *args[k : k + 2]) for k in (0, 2, 4)
            )
            count, length = Int(args[6]), Int(args[7])

            def add(places: list[tuple[Int, Any]]) -> None:
                totals = [Cell(Lanes.of(0.0)) for _ in places]
                for back in loop(0, count):
                    j = count - 1 - back
                    factor = _LAYOUT.entry(factors, j)
                    for (start, live), total in zip(places, totals, strict=True):
                        term = _LAYOUT.load(source, j * length + start, live)
                        total.value = fma(factor, term, total.value)
                for (start, live), total in zip(places, totals, strict=True):
                    _LAYOUT.store(target, start, total.value, live)

            whole = length & -(8 * WIDTH)
            for i in loop(0, whole, 8 * WIDTH):  # Several sums at once hide the latency of each.
                add([(i + k * WIDTH, None) for k in range(8)])
            for i in loop(whole, length, 4 * WIDTH):
                add([(j, lane_numbers() < length - j) for j in (i + k * WIDTH for k in range(4))])
        return context.get_dummy_value()

    index = types.int64
    return types.void(out, index, rows, index, weights, index, index, index), generate


@intrinsic
def dot(typing: Any, left: Any, a: Any, right: Any, b: Any, n: Any) -> Any:
    """Σ left[a + i] · right[b + i] over i < n."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with building(builder):
            sides = [_buffer(context, builder, signature.args[k], *args[k : k + 2]) for k in (0, 2)]
            total = Cell(Lanes.of(0.0))
            for i, live in _LAYOUT.span(0, Int(args[4])):
                x, y = (_LAYOUT.load(side, i, live) for side in sides)
                total.value = fma(where(live, x, 0.0), y, total.value)
            return lane(_LAYOUT.combine(total.value, Lanes.__add__).value, 0)

    return types.float64(left, types.int64, right, types.int64, types.int64), generate


@intrinsic
def copy(typing: Any, out: Any, o: Any, source: Any, s: Any, n: Any) -> Any:
    """out[o + i] = source[s + i] for i < n."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with building(builder):
            into, given = (
                _buffer(context, builder, signature.args[k], *args[k : k + 2]) for k in (0, 2)
            )
            for i, live in _LAYOUT.span(0, Int(args[4])):
                _LAYOUT.store(into, i, _LAYOUT.load(given, i, live), live)
        return context.get_dummy_value()

    return types.void(out, types.int64, source, types.int64, types.int64), generate
