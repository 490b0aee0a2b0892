"""Python objects in compiled code, through the C interfaces of Python and NumPy.

Numba's own array type allocates an owner for each argument, which costs more than most formulas do
on one point. All of this needs the GIL.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import NativeValue, box, models, register_model, unbox

from symgeo.native.control import Cell, loop
from symgeo.native.lanes import I32, I64, Int, Mask, Value, builder, call
from symgeo.native.memory import load

_BYTE = ir.IntType(8)
OBJECT, WORDS = _BYTE.as_pointer(), I64.as_pointer()
_HEAD = object.__basicsize__  # It ends with the type.
# Offsets in PyArrayObject and PyArray_Descr, which NumPy's own macros compile into every extension
_DATA, _NDIM, _SHAPE, _STRIDES, _DTYPE, _FLAGS = (_HEAD + 8 * k for k in (0, 1, 2, 3, 5, 6))
_SCALAR_TYPE, _BYTE_ORDER, _C_CONTIGUOUS = _HEAD, _HEAD + 10, 1


class _Reference(types.Opaque):
    """Any object, which Numba passes in as it is borrowed, and out as it is owned."""


register_model(_Reference)(models.OpaqueModel)
unbox(_Reference)(lambda kind, given, context: NativeValue(given))
box(_Reference)(lambda kind, value, context: value)
REFERENCE = _Reference("reference")


class Words(Value):
    """The address of 64-bit integers."""

    @staticmethod
    def at(address: Int) -> Words:
        return Words(builder().inttoptr(address.value, WORDS))

    @staticmethod
    def on_stack(count: int) -> Words:
        with builder().goto_block(builder().function.entry_basic_block):
            builder().position_at_start(builder().block)
            return Words(builder().alloca(I64, count))

    @property
    def address(self) -> Int:
        return Int(builder().ptrtoint(self.value, I64))

    def __add__(self, offset: Int | int) -> Words:
        return Words(builder().gep(self.value, [Int.of(offset).value]))

    def __getitem__(self, index: Int | int) -> Int:
        return Int(load(self.value, index))

    def __setitem__(self, index: Int | int, value: Int | int) -> None:
        builder().store(Int.of(value).value, (self + index).value)

    def product(self, count: Int) -> Int:
        total = Cell(Int.of(1))
        for k in loop(0, count):
            total.value *= self[k]
        return total.value


def api(name: str, result: ir.Type, *args: Value) -> ir.Value:
    return call(name, result, *(arg.value for arg in args))


class Object(Value):
    """A reference. The caller answers for its type, except in the `is_` methods."""

    @staticmethod
    def new(name: str, *args: Value) -> Object:
        return Object(api(name, OBJECT, *args))

    def _field(self, offset: int, kind: ir.Type) -> Any:
        return load(self.value, offset, kind)

    def _same(self, offset: int, other: Object) -> Mask:
        return Mask(builder().icmp_unsigned("==", self._field(offset, OBJECT), other.value))

    def is_null(self) -> Mask:
        return Mask(builder().icmp_unsigned("==", self.value, OBJECT(None)))

    def is_exactly(self, kind: Object) -> Mask:
        return self._same(_HEAD - 8, kind)

    def length(self, sequence: str = "Tuple") -> Int:
        return Int(api(f"Py{sequence}_Size", I64, self))

    def item(self, index: Int | int, sequence: str = "Tuple") -> Object:
        """A borrowed reference."""
        return Object.new(f"Py{sequence}_GetItem", self, Int.of(index))

    def put(self, index: Int | int, item: Object) -> None:
        """Give an item to a new tuple."""
        api("PyTuple_SetItem", I32, self, Int.of(index), item)

    def retained(self) -> Object:
        api("Py_IncRef", ir.VoidType(), self)
        return self

    def release(self) -> None:
        api("Py_DecRef", ir.VoidType(), self)

    @property
    def number(self) -> Words:
        """Where a `float` or a `numpy.float64` has its value."""
        return Words(builder().bitcast(builder().gep(self.value, [I64(_HEAD)]), WORDS))

    @property
    def data(self) -> Words:
        return Words(self._field(_DATA, WORDS))

    @property
    def ndim(self) -> Int:
        return Int(builder().sext(self._field(_NDIM, I32), I64))

    @property
    def shape(self) -> Words:
        return Words(self._field(_SHAPE, WORDS))

    @property
    def strides(self) -> Words:
        return Words(self._field(_STRIDES, WORDS))

    def contiguous(self) -> Mask:
        flags = Int(builder().zext(self._field(_FLAGS, I32), I64))
        return (flags & _C_CONTIGUOUS).differs(0)

    def holds(self, scalar: Object) -> Mask:
        """Whether an array's items have this type, in the machine's byte order."""
        dtype = Object(self._field(_DTYPE, OBJECT))
        native = builder().icmp_unsigned("==", dtype._field(_BYTE_ORDER, _BYTE), _BYTE(ord("=")))
        return dtype._same(_SCALAR_TYPE, scalar) & Mask(native)
