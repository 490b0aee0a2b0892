"""What the special functions are built from: polynomials, tables, scaling and outlining."""

import functools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from llvmlite import ir

from symgeo.native.lanes import (
    DOUBLE,
    DOUBLES,
    I1,
    I32,
    WIDTH,
    Int,
    Lanes,
    builder,
    building,
    call,
    fma,
    rint,
    splat,
    where,
)
from symgeo.native.twofold import Twofold

# Lanes or Twofold: one function serves both, and returns what it is given.
Real = Any

# Adding this rounds a double to an integer, and leaves that integer in the low bits.
ROUNDER = 1.5 * 2.0**52

PI = Fraction("3.141592653589793238462643383279502884197169399375105820974944592307816406286")
LOG_2 = Fraction("0.693147180559945309417232121458176568075500134360255254120680009493393621970")


def outlined(function: Callable[..., Real]) -> Callable[..., Real]:
    """Write the function once for each module and kind of arguments, and call it from then on."""

    @functools.wraps(function)
    def caller(*args: Any) -> Real:
        orders = [x for x in args if isinstance(x, int)]
        values = args[len(orders) :]
        kinds = ["d" if isinstance(x, Lanes) else "h" if x.lo is None else "t" for x in values]
        name = ".".join([function.__module__, function.__name__, *map(str, orders), *kinds])
        words = [(x.hi,) if k != "t" else (x.hi, x.lo) for x, k in zip(values, kinds, strict=True)]
        like, module = type(values[0]), builder().module
        size = 1 if like is Lanes else 2
        if name not in module.globals:
            inputs = [DOUBLES] * sum(map(len, words))
            target = _declared(
                name, ir.FunctionType(ir.LiteralStructType([DOUBLES] * size), inputs)
            )
            with building(ir.IRBuilder(target.append_basic_block())):
                given = map(Lanes, target.args)
                copies = [[next(given) for _ in x] for x in words]
                result = function(*orders, *(x[0] if like is Lanes else like(*x) for x in copies))
                packed = target.ftype.return_type(ir.Undefined)
                for i, part in enumerate(result.parts()):
                    packed = builder().insert_value(packed, part, i)
                builder().ret(packed)
        packed = builder().call(module.globals[name], [word.value for x in words for word in x])
        parts = [Lanes(builder().extract_value(packed, i)) for i in range(size)]
        return parts[0] if like is Lanes else Twofold(*parts)

    return caller


def _declared(name: str, signature: ir.FunctionType) -> ir.Function:
    function = ir.Function(builder().module, signature, name)
    function.linkage, function.calling_convention = "internal", "fastcc"
    # `readnone` lets LLVM merge two calls that have the same arguments.
    for attribute in ("noinline", "nounwind", "readnone"):
        function.attributes.add(attribute)
    return function


def by_precision(single: Callable[..., Real], double: Callable[..., Real]) -> Callable[..., Real]:
    """The function that is `single` over Lanes and `double`, outlined, over Twofolds."""
    double = outlined(double)
    return lambda *args: (single if isinstance(args[-1], Lanes) else double)(*args)


def polynomial(x: Lanes, coefficients: Sequence[Any]) -> Lanes:
    """Σ cᵢ xⁱ. A long one runs as two Horner chains in x², which halves the latency."""
    *rest, total = (Lanes.of(c) for c in coefficients)
    if len(rest) > 4:
        square = x * x
        return fma(polynomial(square, coefficients[1::2]), x, polynomial(square, coefficients[::2]))
    for c in reversed(rest):
        total = fma(total, x, c)
    return total


def series(x: Real, coefficient: Callable[[int], Fraction], bound: float) -> Real:
    """Σ coefficient(i) xⁱ for |x| ≤ bound, with as many terms as the precision needs.

    Each term must be at most half of the one before. In double-double that makes `c − hi` exact,
    so a step of Horner's rule takes six operations; the small terms are summed in doubles.
    """
    terms = [coefficient(0)]
    least = 2.0 ** (-56 if isinstance(x, Lanes) else -104) * abs(terms[0])
    while abs(term := coefficient(len(terms))) * bound ** len(terms) > least:
        terms.append(term)
    if isinstance(x, Lanes):
        return fma(polynomial(x, terms[1:]), x, float(terms[0]))
    leading = sum(abs(c) * bound**i > 2.0**53 * least for i, c in enumerate(terms))
    total = Twofold(polynomial(x.hi, terms[leading:]))
    for c in map(Twofold.of, reversed(terms[:leading])):
        hi = fma(total.hi, x.hi, c.hi)
        lo = fma(total.hi, x.hi, c.hi - hi)
        lo = lo if c.lo is None else lo + c.lo
        for a, b in ((total.hi, x.lo), (total.lo, x.hi)):
            lo = lo if a is None or b is None else fma(a, b, lo)
        total = Twofold(hi, lo)
    return total


@functools.cache
def bernoulli(n: int) -> Fraction:
    earlier = (math.comb(n + 1, i) * bernoulli(i) for i in range(n))
    return -sum(earlier, Fraction(0)) / (n + 1) if n else Fraction(1)


def words_of(x: Fraction, count: int) -> list[float]:
    """Doubles, largest first, whose sum is nearest to x."""
    return [float(x), *words_of(x - Fraction(float(x)), count - 1)] if count else []


def lookup(entry: Callable[[Any, int], Any], size: int, index: Lanes) -> Twofold:
    """`entry(mp, i)` at i = rint(index), from a table. The size is a power of two.

    The index wraps round, so that any lane reads inside the table.
    """
    module, name = builder().module, f"{entry.__module__}.{entry.__name__}"
    if name not in module.globals:
        kind = ir.ArrayType(DOUBLE, 2 * size)
        table = ir.GlobalVariable(module, kind, name)
        table.linkage, table.global_constant = "internal", True
        table.initializer = kind(_tabulated(entry, size))
    start = Int(builder().ptrtoint(module.globals[name], ir.IntType(64)))
    address = start + (((index + ROUNDER).bits() & (size - 1)) << 4)
    return Twofold(_gathered(address), _gathered(address + 8))


@functools.cache
def _tabulated(entry: Callable[[Any, int], Any], size: int) -> list[float]:
    import mpmath

    mp = mpmath.MPContext()
    mp.prec = 128
    values = [entry(mp, i) for i in range(size)]
    return [word for x in values for word in (float(x), float(x - float(x)))]


def _gathered(address: Int) -> Lanes:
    pointers = builder().inttoptr(address.value, ir.VectorType(DOUBLE.as_pointer(), WIDTH))
    name = f"llvm.masked.gather.v{WIDTH}f64.v{WIDTH}p0"
    return Lanes(call(name, DOUBLES, pointers, I32(8), splat(I1(1)), Lanes.of(0.0).value))


def power_of_two(k: Lanes) -> Lanes:
    """2ᵏ for a whole k from −1022 to 1023."""
    return ((k + (ROUNDER + 1023)).bits() << 52).as_bits()


def times(x: Real, factor: Lanes | float) -> Real:
    """x · factor, where the product is exact: a power of two, with either sign."""
    if isinstance(x, Lanes):
        return x * factor
    return Twofold(x.hi * factor, None if x.lo is None else x.lo * factor)


def scaled(x: Real, k: Lanes) -> Real:
    """x · 2ᵏ for a whole |k| ≤ 2044. It overflows and underflows as one product would."""
    half = rint(k * 0.5)
    return times(times(x, power_of_two(half)), power_of_two(k - half))


def finite_or(x: Real, test: Lanes) -> Real:
    """x where `test` is finite; elsewhere `test`, whose low word would have come out as NaN."""
    return where(abs(test) < math.inf, x, test)


def remainder(x: Real, k: Lanes, step: Fraction, count: int) -> Real:
    """x − k·step, k = rint(x / step), from `count` words of the step; a Twofold takes one more."""
    first, *rest = words_of(step, count + isinstance(x, Twofold))
    exact = fma(k, -first, x.hi)
    total = exact if isinstance(x, Lanes) else Twofold(exact) + x.low
    for word in rest:
        total = total.plus_product(k, Lanes.of(-word))
    return total


def clear_of_underflow(linear: Callable[[Real], Real], x: Real) -> Real:
    """`linear(x)`, computed at a larger scale so that only its last step can underflow."""
    return times(linear(times(x, 2.0**128)), 2.0**-128)


def constant(like: Real, value: Fraction | float) -> Real:
    """`value` in the precision of `like`."""
    return type(like).of(value)
