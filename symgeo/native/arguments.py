"""Read and broadcast the arguments of a small call, in compiled code.

It takes numbers, short flat lists of them, and arrays of float64, float32 or int64. Anything else,
and any mistake, fails a `require`, and is left to `runtime`, which converts it or words the error.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from llvmlite import ir

from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import DOUBLE, I32, I64, Int, Mask, Value, builder, where
from symgeo.native.memory import load
from symgeo.native.objects import Object, Words, api

_ITEMS = (np.float64, np.float32, np.int64)
KINDS = (np.ndarray, float, int, list, tuple, *_ITEMS)
MOST_ARRAYS = 32
_BATCH_AXES, _LONGEST_LIST = 6, 64
# The words that describe an array. Those from _LENGTH on are the shape, stride and data of a list.
_DATA, _NDIM, _SHAPE, _STRIDES, _ITEM, _READY, _RANK, _WIDTH, _LENGTH, _STEP, _NUMBERS = range(11)
_SLOT = _NUMBERS + _LONGEST_LIST


def _double(value: ir.Value) -> Int:
    """The bits of the double that is nearest to an integer or a float32."""
    convert = builder().sitofp if value.type == I64 else builder().fpext
    return Int(builder().bitcast(convert(value, DOUBLE), I64))


class Arguments:
    """`known` has the object of each of the `KINDS`."""

    def __init__(self, known: Mapping[Any, Object], require: Callable[[Mask], None]) -> None:
        self.known, self.require = known, require
        self.arrays, self._leading = Cell(Int.of(0)), Cell(Int.of(0))
        self._slots, self._batch = Words.on_stack(MOST_ARRAYS * _SLOT), Words.on_stack(_BATCH_AXES)
        for k in range(_BATCH_AXES):
            self._batch[k] = 1

    @property
    def batch(self) -> tuple[Int, Words]:
        """The number of batch axes, and their lengths."""
        return self._leading.value, self._batch + (_BATCH_AXES - self._leading.value)

    def count(self, most: Int) -> Int:
        total = Cell(Int.of(1))
        for k in loop(_BATCH_AXES - self._leading.value, _BATCH_AXES):
            self.require(self._batch[k] <= most)
            total.value *= self._batch[k]
            self.require((total.value > 0) & (total.value <= most))
        return total.value

    def read(self, x: Object, rank: Int, axes: Words) -> None:
        """Take the next array, which must end in these axes."""
        slot = self._slots + self.arrays.value * _SLOT
        self.arrays.value += 1
        with builder().if_else(x.is_exactly(self.known[np.ndarray]).value) as (array, other):
            with array:
                self._read_array(x, slot)
            with other:
                self._read_numbers(x, slot)
        shape, leading = Words.at(slot[_SHAPE]), slot[_NDIM] - rank
        self.require((leading >= 0) & (leading <= _BATCH_AXES))
        for k in loop(0, rank):
            self.require(shape[leading + k].equals(axes[k]))
        batch = self._batch + (_BATCH_AXES - leading)
        for k in loop(0, leading):
            batch[k] = where(batch[k].equals(1), shape[k], batch[k])
            self.require(shape[k].equals(1) | shape[k].equals(batch[k]))
        self._leading.value = where(leading > self._leading.value, leading, self._leading.value)
        slot[_RANK], slot[_WIDTH] = rank, axes.product(rank)

    def _read_array(self, x: Object, slot: Words) -> None:
        slot[_DATA], slot[_NDIM], slot[_ITEM] = x.data.address, x.ndim, -1
        slot[_SHAPE], slot[_STRIDES] = x.shape.address, x.strides.address
        for k, item in enumerate(_ITEMS):
            slot[_ITEM] = where(x.holds(self.known[item]), Int.of(k), slot[_ITEM])
        self.require(slot[_ITEM] >= 0)
        slot[_READY] = where(x.contiguous() & slot[_ITEM].equals(0), Int.of(1), 0)

    def _read_numbers(self, x: Object, slot: Words) -> None:
        slot[_DATA], slot[_SHAPE], slot[_STRIDES] = (
            (slot + k).address for k in (_NUMBERS, _LENGTH, _STEP)
        )
        slot[_NDIM], slot[_ITEM], slot[_READY], slot[_STEP] = 0, 0, 1, 8
        for kind, name in ((list, "List"), (tuple, "Tuple")):
            with when(x.is_exactly(self.known[kind])):
                slot[_LENGTH], slot[_NDIM] = x.length(name), 1
                self.require(slot[_LENGTH] <= _LONGEST_LIST)
                for k in loop(0, slot[_LENGTH]):
                    slot[k + _NUMBERS] = self._bits(x.item(k, name))
        with when(slot[_NDIM].equals(0)):
            slot[_NUMBERS] = self._bits(x)

    def _bits(self, x: Object) -> Int:
        bits = Cell(Int.of(0))
        overflow = builder().bitcast(Words.on_stack(1).value, I32.as_pointer())
        with builder().if_else(x.is_exactly(self.known[int]).value) as (whole, real):
            with whole:
                bits.value = _double(api("PyLong_AsLongLongAndOverflow", I64, x, Value(overflow)))
                self.require(Mask(builder().icmp_signed("==", load(overflow, 0), I32(0))))
            with real:
                self.require(x.is_exactly(self.known[float]) | x.is_exactly(self.known[np.float64]))
                bits.value = x.number[0]
        return bits.value

    def _each(self, count: Int) -> Iterator[tuple[Int, Words, Int, Mask]]:
        """Each array's place and slot, its length as kernels take it, and whether it is so."""
        for k in loop(0, self.arrays.value):
            slot = self._slots + k * _SLOT
            given, width = Words.at(slot[_SHAPE]).product(slot[_NDIM]), slot[_WIDTH]
            length = where(given.equals(width), width, count * width)
            yield k, slot, length, slot[_READY].equals(1) & given.equals(length)

    def room(self, count: Int) -> Int:
        """The words that `lay_out` needs for its copies."""
        total = Cell(Int.of(0))
        for _, _, length, ready in self._each(count):
            total.value += where(ready, 0, length)
        return total.value

    def lay_out(self, count: Int, room: Words, table: Words) -> None:
        """Enter each array in a kernel's table, as `count` rows of doubles or as one."""
        free = Cell(room)
        for k, slot, length, ready in self._each(count):
            table[2 * k], table[2 * k + 1] = slot[_DATA], length
            with when(~ready):
                table[2 * k] = free.value.address
                self._copy(slot, free.value, length)
                free.value += length

    def _copy(self, slot: Words, into: Words, length: Int) -> None:
        """Repeat the array along each axis that it lacks, until there are `length` entries."""
        (leading, batch), rank = self.batch, slot[_RANK]
        shape, strides = (Words.at(slot[k]) for k in (_SHAPE, _STRIDES))
        # From the last axis: how long it is, how far a step goes, and the steps so far
        extents, steps, indices = (Words.on_stack(_BATCH_AXES + 4) for _ in range(3))
        extents[0], steps[0] = 1, 0
        for k in loop(0, leading + rank):
            extents[k], steps[k], indices[k] = 1, 0, 0
            with when(k < slot[_NDIM]):
                extents[k] = shape[slot[_NDIM] - 1 - k]
                steps[k] = where(extents[k] > 1, strides[slot[_NDIM] - 1 - k], 0)
            with when((k >= rank) & (length > slot[_WIDTH])):
                extents[k] = batch[leading + rank - 1 - k]
        source, run, step = Cell(slot[_DATA]), extents[0], steps[0]
        for start in loop(0, length, run):
            for code, kind in enumerate((DOUBLE, ir.FloatType(), I64)):
                with when(slot[_ITEM].equals(code)):
                    for i in loop(0, run):
                        place = Words.at(source.value + i * step)
                        into[start + i] = _double(load(place.value, 0, kind)) if code else place[0]
            carry = Cell(Int.of(1))
            for k in loop(1, leading + rank):
                over = (indices[k] + carry.value).equals(extents[k])
                moved = where(over, 0 - indices[k], carry.value)
                indices[k], source.value = indices[k] + moved, source.value + moved * steps[k]
                carry.value = where(over, Int.of(1), 0)
