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
from symgeo.native.arguments import KINDS, MOST_ARRAYS, Arguments
from symgeo.native.control import Cell, loop, when
from symgeo.native.lanes import I64, Int, Mask, Value, builder
from symgeo.native.objects import OBJECT, REFERENCE, WORDS, Object, Words, api

KERNEL = types.int64(types.int64, types.CPointer(types.int64))
_KNOWN = (*KINDS, np.empty, None)
_MOST_TIERS, _RECORD = 4, 4  # An array's record is its rank, and up to three trailing axes.
_ROWS, _ARGUMENTS, _RESULTS, _TIERS = range(4)  # A plan's first words; records follow the tiers.
Shape = Sequence[int]


@functools.cache
def _entry() -> Callable[..., Any]:
    def write(context: Any, known: Any, count: Any, target: Any, args: Any) -> ir.Value:
        return _Writer(Object(known), Object(args)).write(Int(count), Object(target))

    signature = REFERENCE(REFERENCE, types.int64, REFERENCE, REFERENCE)
    return cache.traced_function("entry", write, signature, nogil=False)


def bound(address: int) -> Callable[..., int]:
    """`kernel(count, *arrays)`, for C-ordered arrays of 8-byte items. It releases the GIL."""
    enter = _entry()

    def kernel(count: int, *arrays: np.ndarray) -> int:
        if (result := enter(_KNOWN, count, address, arrays)) is None:
            raise TypeError("a kernel takes C-contiguous NumPy arrays")
        return int(result)

    kernel.address = address  # type: ignore[attr-defined]
    return kernel


def direct(
    kernels: Sequence[Any], most_rows: int, arguments: Sequence[Sequence[Shape]],
    results: Sequence[Shape], sizes: np.ndarray, fixed: Sequence[np.ndarray],
) -> Callable[[tuple[Any, ...]], Any]:  # fmt: skip
    """A function from a tuple of arguments to the result, or to None if the call is not simple.

    `arguments` has the trailing axes of each array of each argument. A call is simple if
    `Arguments` reads it, and `kernels` settle all its rows.
    """
    if sum(map(len, arguments)) + len(results) + 3 > MOST_ARRAYS:
        return lambda args: None

    def records(shapes: Sequence[Shape]) -> list[int]:
        return [x for s in shapes for x in (len(s), *s, *[0] * (_RECORD - 1 - len(s)))]

    words = [most_rows, len(arguments), len(results), *(x.address for x in kernels)]
    words += [0] * (_MOST_TIERS - len(kernels))
    words += [x for parts in arguments for x in (len(parts), *records(parts))] + records(results)
    return functools.partial(_entry(), _KNOWN, -1, (np.array(words, np.int64), sizes, *fixed))


class _Writer:
    def __init__(self, known: Object, args: Object) -> None:
        self.known, self.args = {x: known.item(k) for k, x in enumerate(_KNOWN)}, args
        self.table = Words(builder().alloca(I64, (2 * (args.length() + MOST_ARRAYS)).value))
        self.filled, self.result = Cell(Int.of(0)), Cell(Object(OBJECT(None)))
        self.declined, self.end = (builder().append_basic_block(x) for x in ("declined", "end"))

    def write(self, count: Int, target: Object) -> ir.Value:
        with builder().if_else((count < 0).value) as (planned, plain):
            with planned:
                _Direct(self, target).write()
            with plain:
                self._as_given(count, target)
        builder().branch(self.end)
        builder().position_at_end(self.declined)
        self.result.value.release()
        api("PyErr_Clear", ir.VoidType())  # The general way meets the same trouble, and reports it.
        self.result.value = self.known[None].retained()
        builder().branch(self.end)
        builder().position_at_end(self.end)
        return self.result.value.value

    def _as_given(self, count: Int, address: Object) -> None:
        for k in loop(0, self.args.length()):
            array = self.args.item(k)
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
        self.arguments = Arguments(self.known, self.require)

    def write(self) -> None:
        writer, args = self.writer, self.writer.args
        self.require(args.length().equals(self.plan[_ARGUMENTS]))
        for k in loop(0, args.length()):
            self._read(args.item(k))
        count = self.arguments.count(self.plan[_ROWS])
        writer.filled.value = Int.of(2)  # The table begins with the list of rows, and the sizes.
        writer.add_array(self.given.item(1))
        writer.filled.value += 2 * self.arguments.arrays.value
        for k in loop(2, self.given.length()):
            writer.add_array(self.given.item(k))
        with builder().if_else(self.plan[_RESULTS].equals(1).value) as (one, several):
            with one:
                writer.result.value = self._result()
            with several:
                writer.result.value = results = self._new("PyTuple_New", self.plan[_RESULTS])
                for k in loop(0, self.plan[_RESULTS]):
                    results.put(k, self._result())
        memory = self._new("PyMem_Malloc", (count + self.arguments.room(count)) * 8)
        rows = Words(builder().bitcast(memory.value, WORDS))
        self.arguments.lay_out(count, rows + count, writer.table + 4)
        left = self._run(count, rows)
        api("PyMem_Free", ir.VoidType(), memory)
        self.require(left.equals(0))

    def _new(self, name: str, *args: Value) -> Object:
        self.require(~(made := Object.new(name, *args)).is_null())
        return made

    def _next_record(self) -> tuple[Int, Words]:
        record = self.record.value
        self.record.value = record + _RECORD
        return record[0], record + 1

    def _read(self, arg: Object) -> None:
        parts = self.record.value[0]
        self.record.value += 1
        with when(parts > 1):
            self.require(arg.is_exactly(self.known[tuple]))
            self.require(arg.length().equals(parts))
        for k in loop(0, parts):
            part = Cell(arg)
            with when(parts > 1):
                part.value = arg.item(k)
            self.arguments.read(part.value, *self._next_record())

    def _result(self) -> Object:
        (rank, axes), (leading, batch) = self._next_record(), self.arguments.batch
        made = Cell(Object(OBJECT(None)))
        with builder().if_else((rank + leading).equals(0).value) as (number, array):
            with number:
                made.value = self._new("PyType_GenericAlloc", self.known[np.float64], Int.of(0))
                self.writer.add(made.value.number, Int.of(1))
            with array:
                shape = self._new("PyTuple_New", rank + leading)
                for start, count, source in ((Int.of(0), leading, batch), (leading, rank, axes)):
                    for k in loop(0, count):
                        shape.put(k + start, Object.new("PyLong_FromLongLong", source[k]))
                made.value = Object.new("PyObject_CallOneArg", self.known[np.empty], shape)
                shape.release()
                self.require(~made.value.is_null())
                self.writer.add_array(made.value)
        return made.value

    def _run(self, count: Int, rows: Words) -> Int:
        """Each tier takes the rows that are left, unless one of them has failed for good."""
        left, codes = Cell(count), Cell(Int.of(0))
        self.writer.table[0] = rows.address
        with self.writer.released():
            for k in loop(_TIERS, _TIERS + _MOST_TIERS):
                with when((left.value > 0) & codes.value.equals(0) & self.plan[k].differs(0)):
                    left.value = self.writer.run(self.plan[k], left.value)
                    for i in loop(0, left.value):
                        codes.value |= rows[i] & 3
        return left.value
