"""The one compiled function through which Python calls every kernel over rows.

A kernel is `kernel(count, table)`, where the table has the address and the length of each array.
`bound` passes it arrays as they are. `direct` does the whole of a small pointwise call: it reads
the user's arguments, broadcasts them, makes the results and runs the tiers.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from symgeo.native import cache
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import DOUBLE, I32, I64, Int, Mask, Value, builder
from symgeo.native.memory import load
from symgeo.native.objects import OBJECT, REFERENCE, WORDS, Object, Words, api

KERNEL = types.int64(types.int64, types.CPointer(types.int64))
_KNOWN = (np.ndarray, np.float64, float, int, list, tuple, np.empty, None)
_MOST_ARRAYS, _LONGEST_LIST = 32, 64  # Of a direct call
_MOST_TIERS, _RECORD = 4, 4  # An array's record is its rank, and up to three trailing axes.
_ROWS, _ARGUMENTS, _RESULTS, _TIERS = range(
    4
)  # A plan's first words; the records follow the tiers.
Shape = Sequence[int]


@functools.cache
def _entry() -> Callable[..., Any]:
    signature = REFERENCE(REFERENCE, types.int64, REFERENCE, REFERENCE)

    def write(context: Any, known: Any, count: Any, target: Any, args: Any) -> ir.Value:
        return _Writer(Object(known), Object(args)).write(Int(count), Object(target), Object(args))

    return cache.traced_function("entry", write, signature, nogil=False)


def bound(address: int) -> Callable[..., int]:
    """`kernel(count, *arrays)`, for C-ordered arrays of 8-byte items. It releases the GIL."""
    enter = _entry()

    def kernel(count: int, *arrays: np.ndarray) -> int:
        if (result := enter(_KNOWN, count, address, arrays)) is None:
            raise TypeError("a kernel takes C-contiguous NumPy arrays")
        return result  # type: ignore[no-any-return]

    kernel.address = address  # type: ignore[attr-defined]
    return kernel


def direct(
    kernels: Sequence[Any], most_rows: int, arguments: Sequence[Sequence[Shape]],
    results: Sequence[Shape], sizes: np.ndarray, fixed: Sequence[np.ndarray],
) -> Callable[[tuple[Any, ...]], Any]:  # fmt: skip
    """A function from a tuple of arguments to the result, or to None if the call is not simple.

    `arguments` has the trailing axes of each array of each argument. A simple call has numbers,
    short lists or C-ordered float64 arrays, whose batch shapes are equal or empty, and `kernels`
    settle all its rows.
    """
    if sum(map(len, arguments)) + len(results) + 3 > _MOST_ARRAYS:
        return lambda args: None

    def records(shapes: Sequence[Shape]) -> list[int]:
        return [x for s in shapes for x in (len(s), *s, *[0] * (_RECORD - 1 - len(s)))]

    words = [most_rows, len(arguments), len(results), *(x.address for x in kernels)]
    words += [0] * (_MOST_TIERS - len(kernels))
    words += [x for parts in arguments for x in (len(parts), *records(parts))] + records(results)
    return functools.partial(_entry(), _KNOWN, -1, (np.array(words, np.int64), sizes, *fixed))


class _Writer:
    def __init__(self, known: Object, args: Object) -> None:
        self.known = {x: known.item(k) for k, x in enumerate(_KNOWN)}
        room = builder().alloca(I64, (2 * (args.length() + _MOST_ARRAYS)).value)
        self.table, self.filled = Words(room), Cell(Int.of(0))
        self.result = Cell(Object(OBJECT(None)))
        self.declined, self.end = (builder().append_basic_block(x) for x in ("declined", "end"))

    def write(self, count: Int, target: Object, args: Object) -> ir.Value:
        with builder().if_else((count < 0).value) as (planned, plain):
            with planned:
                _Direct(self, target).write(args)
            with plain:
                self._as_given(count, target, args)
        builder().branch(self.end)
        builder().position_at_end(self.declined)
        self.result.value.release()
        api("PyErr_Clear", ir.VoidType())  # The general way meets the same trouble, and reports it.
        self.result.value = self.known[None].retained()
        builder().branch(self.end)
        builder().position_at_end(self.end)
        return self.result.value.value

    def _as_given(self, count: Int, address: Object, arrays: Object) -> None:
        for k in loop(0, arrays.length()):
            array = arrays.item(k)
            self.require(array.is_exactly(self.known[np.ndarray]))
            self.require(array.contiguous())
            self.add_array(array)
        kernel = Int(api("PyLong_AsLongLong", I64, address))
        with self.released():
            left = self.run(kernel, count)
        self.result.value = Object.new("PyLong_FromLongLong", left)

    def require(self, holds: Mask) -> None:
        onward = builder().append_basic_block("onward")
        builder().cbranch(holds.value, onward, self.declined)
        builder().position_at_end(onward)

    def add(self, data: Words, length: Int) -> None:
        place = self.filled.value
        self.table[place], self.table[place + 1] = data.address, length
        self.filled.value = place + 2

    def add_array(self, array: Object) -> None:
        self.add(array.data, array.shape.product(array.ndim))

    def run(self, address: Int, count: Int) -> Int:
        kernel = builder().inttoptr(address.value, ir.FunctionType(I64, [I64, WORDS]).as_pointer())
        return Int(builder().call(kernel, [count.value, self.table.value]))

    @contextmanager
    def released(self) -> Iterator[None]:
        state = Object.new("PyEval_SaveThread")
        yield
        api("PyEval_RestoreThread", ir.VoidType(), state)


class _Direct:
    """`given` is the tuple of the plan, the sizes, and the constants if there are any."""

    def __init__(self, writer: _Writer, given: Object) -> None:
        self.writer, self.known, self.require = writer, writer.known, writer.require
        self.given, self.plan = given, given.item(0).data
        self.record = Cell(self.plan + (_TIERS + _MOST_TIERS))
        self.batch, self.rank = Cell(self.plan), Cell(Int.of(0))
        # For each list, its length and then its numbers
        self.spare = Cell(Words.on_stack(_MOST_ARRAYS * (_LONGEST_LIST + 1)))
        self.overflow = Value(builder().bitcast(Words.on_stack(1).value, I32.as_pointer()))

    def write(self, args: Object) -> None:
        writer = self.writer
        self.require(args.length().equals(self.plan[_ARGUMENTS]))
        writer.filled.value = Int.of(2)  # The list of rows comes first.
        writer.add_array(self.given.item(1))
        for k in loop(0, args.length()):
            self._read_argument(args.item(k))
        for k in loop(2, self.given.length()):
            writer.add_array(self.given.item(k))
        count = self.batch.value.product(self.rank.value)
        self.require((count > 0) & (count <= self.plan[_ROWS]))
        with builder().if_else(self.plan[_RESULTS].equals(1).value) as (one, several):
            with one:
                writer.result.value = self._result()
            with several:
                writer.result.value = results = self._new("PyTuple_New", self.plan[_RESULTS])
                for k in loop(0, self.plan[_RESULTS]):
                    results.put(k, self._result())
        self._run(count)

    def _new(self, name: str, *args: Value) -> Object:
        self.require(~(made := Object.new(name, *args)).is_null())
        return made

    def _next_record(self) -> tuple[Int, Words]:
        record = self.record.value
        self.record.value = record + _RECORD
        return record[0], record + 1

    def _read_argument(self, arg: Object) -> None:
        parts = self.record.value[0]
        self.record.value += 1
        with when(parts > 1):
            self.require(arg.is_exactly(self.known[tuple]))
            self.require(arg.length().equals(parts))
        for k in loop(0, parts):
            part = Cell(arg)
            with when(parts > 1):
                part.value = arg.item(k)
            self._match(*self._read(part.value))

    def _read(self, x: Object) -> tuple[Words, Int, Words]:
        """The data, the number of axes and the shape."""
        own = self.spare.value
        self.spare.value = own + (_LONGEST_LIST + 1)
        data, ndim, shape = Cell(own + 1), Cell(Int.of(0)), Cell(own)
        with builder().if_else(x.is_exactly(self.known[np.ndarray]).value) as (array, other):
            with array:
                self.require(x.contiguous() & x.holds(self.known[np.float64]))
                data.value, ndim.value, shape.value = x.data, x.ndim, x.shape
            with other:
                for kind, name in ((list, "List"), (tuple, "Tuple")):
                    with when(x.is_exactly(self.known[kind])):
                        own[0], ndim.value = x.length(name), Int.of(1)
                        self.require(own[0] <= _LONGEST_LIST)
                        for k in loop(0, own[0]):
                            own[k + 1] = self._bits(x.item(k, name))
                with when(ndim.value.equals(0)):
                    own[1] = self._bits(x)
        return data.value, ndim.value, shape.value

    def _bits(self, x: Object) -> Int:
        """Those of the double that a number stands for."""
        bits = Cell(Int.of(0))
        with builder().if_else(x.is_exactly(self.known[int]).value) as (whole, real):
            with whole:
                value = api("PyLong_AsLongLongAndOverflow", I64, x, self.overflow)
                self.require(
                    Mask(builder().icmp_signed("==", load(self.overflow.value, 0), I32(0)))
                )
                bits.value = Int(builder().bitcast(builder().sitofp(value, DOUBLE), I64))
            with real:
                self.require(x.is_exactly(self.known[float]) | x.is_exactly(self.known[np.float64]))
                bits.value = x.number[0]
        return bits.value

    def _match(self, data: Words, ndim: Int, shape: Words) -> None:
        rank, axes = self._next_record()
        leading = ndim - rank
        self.require(leading >= 0)
        self._require_equal(shape + leading, axes, rank)
        with when(leading > 0):
            with when(self.rank.value.equals(0)):
                self.batch.value, self.rank.value = shape, leading
            self.require(self.rank.value.equals(leading))
            self._require_equal(shape, self.batch.value, leading)
        self.writer.add(data, shape.product(ndim))

    def _require_equal(self, a: Words, b: Words, count: Int) -> None:
        for k in loop(0, count):
            self.require(a[k].equals(b[k]))

    def _result(self) -> Object:
        (rank, axes), leading = self._next_record(), self.rank.value
        made = Cell(Object(OBJECT(None)))
        with builder().if_else((rank + leading).equals(0).value) as (number, array):
            with number:
                made.value = self._new("PyType_GenericAlloc", self.known[np.float64], Int.of(0))
                self.writer.add(made.value.number, Int.of(1))
            with array:
                shape = self._new("PyTuple_New", rank + leading)
                for start, count, source in ((0, leading, self.batch.value), (leading, rank, axes)):
                    for k in loop(0, count):
                        shape.put(k + start, Object.new("PyLong_FromLongLong", source[k]))
                made.value = Object.new("PyObject_CallOneArg", self.known[np.empty], shape)
                shape.release()
                self.require(~made.value.is_null())
                self.writer.add_array(made.value)
        return made.value

    def _run(self, count: Int) -> None:
        """Each tier takes the rows that are left, unless one of them has failed for good."""
        rows, left, codes = self._new("PyMem_Malloc", count * 8), Cell(count), Cell(Int.of(0))
        listed = Words(builder().bitcast(rows.value, WORDS))
        self.writer.table[0] = listed.address
        with self.writer.released():
            for k in loop(_TIERS, _TIERS + _MOST_TIERS):
                with when((left.value > 0) & codes.value.equals(0) & self.plan[k].differs(0)):
                    left.value = self.writer.run(self.plan[k], left.value)
                    for i in loop(0, left.value):
                        codes.value |= listed[i] & 3
        api("PyMem_Free", ir.VoidType(), rows)
        self.require(left.value.equals(0))
