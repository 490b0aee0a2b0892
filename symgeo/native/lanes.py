"""SIMD values that write LLVM instructions as Python operates on them.

A function over `Lanes` is ordinary Python that runs once, inside a Numba intrinsic, and leaves
vector code behind. So a kernel is vectorised by construction, no sum is ever reordered, and Numba
has no types to infer. Python's own `if` and `for` unroll; `symgeo.native.control` has the run-time
forms.
"""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

from llvmlite import binding, ir

WIDTH = 8
DOUBLE, I64, I32, I1 = ir.DoubleType(), ir.IntType(64), ir.IntType(32), ir.IntType(1)
DOUBLES, I64S, I1S = (ir.VectorType(kind, WIDTH) for kind in (DOUBLE, I64, I1))

_builder: ContextVar[ir.IRBuilder] = ContextVar("builder")
builder = _builder.get


@contextmanager
def building(target: ir.IRBuilder) -> Iterator[None]:
    """Send the instructions of every operation inside the block to `target`."""
    token = _builder.set(target)
    try:
        yield
    finally:
        _builder.reset(token)


@functools.cache
def accumulators() -> int:
    """How many `Lanes` of running sums leave room for their operands in the registers."""
    try:
        return 24 if binding.get_host_cpu_features().get("avx512f") else 6
    except RuntimeError:  # LLVM cannot tell on every platform.
        return 6


def call(name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    """Call an LLVM intrinsic or a C function."""
    module = builder().module
    function = module.globals.get(name) or ir.Function(
        module, ir.FunctionType(result, [arg.type for arg in args]), name
    )
    return builder().call(function, args)


def shuffle(first: ir.Value, second: ir.Value, picks: list[int]) -> ir.Value:
    return builder().shuffle_vector(first, second, ir.VectorType(I32, len(picks))(picks))


def splat(scalar: ir.Value) -> ir.Value:
    kind = ir.VectorType(scalar.type, WIDTH)
    if isinstance(scalar, ir.Constant):
        return kind([scalar] * WIDTH)
    first = builder().insert_element(kind(ir.Undefined), scalar, I32(0))
    return shuffle(first, first, [0] * WIDTH)


class Value:
    """A wrapper of one LLVM value."""

    def __init__(self, value: ir.Value) -> None:
        self.value = value

    def __bool__(self) -> bool:
        raise TypeError("this value is only known at run time: use `where` or `control.when`")

    def parts(self) -> list[ir.Value]:
        return [self.value]

    def rebuilt(self, parts: list[ir.Value]) -> Self:
        return type(self)(*parts)


class Mask(Value):
    """A boolean for each lane, or a single one."""

    def __and__(self, other: Mask) -> Mask:
        return Mask(builder().and_(self.value, other.value))

    def __or__(self, other: Mask) -> Mask:
        return Mask(builder().or_(self.value, other.value))

    def __invert__(self) -> Mask:
        return Mask(builder().xor(self.value, splat(I1(1)) if self.value.type == I1S else I1(1)))

    def any(self) -> Mask:
        if self.value.type == I1:
            return self
        return Mask(call(f"llvm.vector.reduce.or.v{WIDTH}i1", I1, self.value))


def _integer_operation(name: str, *, swap: bool = False) -> Any:
    def operation(self: Int, other: Int | int) -> Int | Mask:
        a, b = self.value, Int.of(other).value
        if a.type != b.type:
            a, b = (x if x.type == I64S else splat(x) for x in (a, b))
        if not name.strip("_").isalpha():
            return Mask(builder().icmp_signed(name, a, b))
        return Int(getattr(builder(), name)(*((b, a) if swap else (a, b))))

    return operation


class Int(Value):
    """A signed 64-bit integer for each lane, or a single one. `>>` shifts in zeros."""

    @staticmethod
    def of(x: Int | int) -> Int:
        return x if isinstance(x, Int) else Int(I64(x))

    __add__ = __radd__ = _integer_operation("add")
    __mul__ = __rmul__ = _integer_operation("mul")
    __sub__, __rsub__ = _integer_operation("sub"), _integer_operation("sub", swap=True)
    __and__, __or__, __xor__ = map(_integer_operation, ("and_", "or_", "xor"))
    __lshift__, __rshift__ = _integer_operation("shl"), _integer_operation("lshr")
    __lt__, __le__, __gt__, __ge__ = map(_integer_operation, ("<", "<=", ">", ">="))
    equals, differs = _integer_operation("=="), _integer_operation("!=")

    def spread(self) -> Int:
        return self if self.value.type == I64S else Int(splat(self.value))

    def as_bits(self) -> Lanes:
        """The doubles that have these bits."""
        return Lanes(builder().bitcast(self.value, DOUBLES))

    def as_number(self) -> Lanes:
        if self.value.type == I64:
            return Lanes(splat(builder().sitofp(self.value, DOUBLE)))
        return Lanes(builder().sitofp(self.value, DOUBLES))


def _float_operation(name: str, *, swap: bool = False) -> Any:
    def operation(self: Lanes, other: Lanes | float) -> Lanes | Mask:
        if not isinstance(other, Lanes | int | float):
            return NotImplemented
        a, b = self.value, Lanes.of(other).value
        if not name.isalpha():
            return Mask(builder().fcmp_ordered(name, a, b))
        return Lanes(getattr(builder(), name)(*((b, a) if swap else (a, b))))

    return operation


class Lanes(Value):
    """WIDTH doubles. Every comparison with NaN is false."""

    @staticmethod
    def of(x: Lanes | float) -> Lanes:
        return x if isinstance(x, Lanes) else Lanes(splat(DOUBLE(float(x))))

    __add__ = __radd__ = _float_operation("fadd")
    __mul__ = __rmul__ = _float_operation("fmul")
    __sub__, __rsub__ = _float_operation("fsub"), _float_operation("fsub", swap=True)
    __truediv__, __rtruediv__ = _float_operation("fdiv"), _float_operation("fdiv", swap=True)
    __lt__, __le__, __gt__, __ge__ = map(_float_operation, ("<", "<=", ">", ">="))
    equals = _float_operation("==")

    @property
    def hi(self) -> Lanes:
        """The value rounded to a double, as for a `Twofold`."""
        return self

    def __neg__(self) -> Lanes:
        return Lanes(builder().fneg(self.value))

    def __abs__(self) -> Lanes:
        return _intrinsic("fabs", self)

    def sqrt(self) -> Lanes:
        return _intrinsic("sqrt", self)

    def plus_product(self, a: Lanes, b: Lanes) -> Lanes:
        return fma(a, b, self)

    def bits(self) -> Int:
        return Int(builder().bitcast(self.value, I64S))


def _intrinsic(name: str, *args: Lanes | float) -> Lanes:
    return Lanes(call(f"llvm.{name}.v{WIDTH}f64", DOUBLES, *(Lanes.of(x).value for x in args)))


def fma(a: Lanes | float, b: Lanes | float, c: Lanes | float) -> Lanes:
    """a·b + c, rounded once."""
    return _intrinsic("fma", a, b, c)


def floor(x: Lanes) -> Lanes:
    return _intrinsic("floor", x)


def rint(x: Lanes) -> Lanes:
    return _intrinsic("rint", x)


def copysign(size: Lanes | float, sign: Lanes) -> Lanes:
    return _intrinsic("copysign", size, sign)


def where(mask: Mask, yes: Any, no: Any) -> Any:
    """Select by lane. A Python number takes the type of the other side."""
    kinds = [x for x in (yes, no) if isinstance(x, Value)] or [Lanes.of(0.0)]
    like: Any = max(kinds, key=lambda x: len(x.parts()))
    yes, no = (x if type(x) is type(like) else like.of(x) for x in (yes, no))
    if isinstance(like, Int) and I64S in (yes.value.type, no.value.type):
        yes, no = yes.spread(), no.spread()
    pairs = zip(yes.parts(), no.parts(), strict=True)
    return like.rebuilt([builder().select(mask.value, a, b) for a, b in pairs])


def maximum(a: Any, b: Any) -> Any:
    """The larger; `b` if either is NaN, as the processor's own instruction has it."""
    return where(a > b, a, b)


def minimum(a: Any, b: Any) -> Any:
    """The smaller; `b` if either is NaN."""
    return where(a < b, a, b)
