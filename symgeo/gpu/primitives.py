"""The few operations that translated code calls: on a device, and in Numba's simulator."""

import functools
import math
import struct
from typing import Any

import numba
import numpy as np
from numba import cuda

SIMULATED = bool(numba.config.ENABLE_CUDASIM)
_WORD = 2**64


def _select(condition: bool, yes: Any, no: Any) -> Any:
    return yes if condition else no


def _on_device() -> dict[str, Any]:
    from numba.cuda import libdevice  # The simulator has none.

    device, signed, unsigned = cuda.jit(device=True), numba.int64, numba.uint64
    return {
        "device": device,
        "select": device(_select),
        "real": numba.float64,
        # The compiler may fuse a plain product into a sum, which breaks error-free arithmetic.
        "multiply": libdevice.dmul_rn,
        "divide": libdevice.ddiv_rn,
        "sqrt": libdevice.dsqrt_rn,
        "fma": libdevice.fma,
        "floor": libdevice.floor,
        "rint": libdevice.rint,
        "copysign": libdevice.copysign,
        "to_bits": libdevice.double_as_longlong,
        "from_bits": libdevice.longlong_as_double,
        "shift_left": device(lambda a, b: signed(a) << b),
        "shift_right": device(lambda a, b: signed(unsigned(a) >> unsigned(b))),
    }


def _quiet(function: Any) -> Any:
    def call(*args: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*args))

    return call


def _fma(a: float, b: float, c: float) -> float:
    try:
        return math.fma(a, b, c)
    except OverflowError, ValueError:  # An infinity or NaN
        return a * b + c


def _signed(word: int) -> int:
    return (word + _WORD // 2) % _WORD - _WORD // 2


def _simulated() -> dict[str, Any]:
    return {
        "device": lambda function: function,
        "select": _select,
        "real": float,
        "multiply": lambda a, b: a * b,
        "divide": _quiet(np.divide),
        "sqrt": _quiet(np.sqrt),
        "fma": _fma,
        "floor": _quiet(np.floor),
        "rint": _quiet(np.rint),
        "copysign": math.copysign,
        "to_bits": lambda x: struct.unpack("q", struct.pack("d", x))[0],
        "from_bits": lambda n: struct.unpack("d", struct.pack("q", _signed(n)))[0],
        "shift_left": lambda a, b: _signed(a << b),
        "shift_right": lambda a, b: _signed(a % _WORD >> b),
    }


@functools.cache
def _names() -> dict[str, Any]:
    own = _simulated() if SIMULATED else _on_device()
    return {**own, "cuda": cuda, "double": numba.float64, "inf": math.inf, "nan": math.nan}


def define(source: str) -> Any:
    """The Python function `kernel` of translated source."""
    names = {**_names(), "__name__": __name__}
    exec(compile(source, "<symgeo kernel>", "exec"), names)
    return names["kernel"]
