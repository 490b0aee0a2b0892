"""The last tier: mpmath at rising precision, and limits at removable singularities and poles."""

import functools
import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgeo.graph import exact
from symgeo.graph.bounds import Arithmetic
from symgeo.graph.node import Dim, Node
from symgeo.native.rows import DONE, RowFormula, entries
from symgeo.runtime import threads
from symgeo.runtime.program import UNRESOLVED, Program
from symgeo.runtime.tiers import Failures, Floats

_BITS = (192, 448, 1280, 3840, 11520)
_SINGULAR = 3840  # What is still not finite with this many bits is taken for a singularity.
_NUDGES = (200, 400)  # A limit is taken from points 2^−200 and 2^−400 away.


@functools.lru_cache(maxsize=256)
def _formula(program: Program, bits: int) -> RowFormula:
    arithmetic = Arithmetic(Fraction(2) ** (8 - bits), Fraction(0), {}, exact_zeros=False)
    return program.formula(arithmetic, final=True)


def _climb(
    program: Program, values: Mapping[Node, Any], sizes: Mapping[Dim, int]
) -> tuple[int, Any]:
    """The row's code and its outputs, flat, at the first precision that settles them."""
    for bits in _BITS:
        formula = _formula(program, bits)
        roots = [formula.code, *(node for group in formula.outputs for node in group)]
        code, *results = exact.evaluate(roots, values, sizes, bits)
        flat = np.concatenate([np.ravel(result) for result in results])
        if code != UNRESOLVED or (bits >= _SINGULAR and not all(map(exact.mp.isfinite, flat))):
            break
    return int(code), flat


def _nudged(values: Mapping[Node, Any], bits: int, sign: int) -> dict[Node, Any]:
    """Each variable moved a little, by its own amount: off 0 upwards, else as `sign` says."""
    moved = {}
    for rank, (node, value) in enumerate(values.items()):
        step = np.where(value == 0, 1.0, sign * value) * (1 + rank / 8)
        with exact.precision(2400):
            moved[node] = exact.as_exact(value) + exact.as_exact(step) * exact.mp.ldexp(1, -bits)
    return moved


def _limit(
    program: Program, values: Mapping[Node, Any], sizes: Mapping[Dim, int]
) -> tuple[int, Any]:
    for sign in (-1, 1):
        tries = [_climb(program, _nudged(values, bits, sign), sizes) for bits in _NUDGES]
        if all(code == DONE for code, _ in tries):
            return DONE, list(map(_trend, tries[0][1], tries[1][1], strict=True))
    return UNRESOLVED, None


def _trend(far: Any, near: Any) -> Any:
    if abs(near - far) <= 1e-13 * abs(near):
        return near
    return exact.mp.sign(near) * exact.mp.inf if abs(near) > abs(far) else 0


def resolve(
    program: Program, sizes: Mapping[Dim, int], rows: Failures, arrays: Sequence[Floats]
) -> Failures:
    inputs = [
        array.reshape(-1, entries(group, sizes))
        for group, array in zip(program.inputs, arrays, strict=False)
    ]
    pairs = zip(program.outputs, program.shapes, strict=True)
    widths = [len(group) * math.prod(int(sizes.get(d, d)) for d in shape) for group, shape in pairs]
    seen: dict[bytes, tuple[int, Any]] = {}
    failed = []
    for row in (rows >> 2).tolist():
        threads.check_interrupt()
        data = [array[row % len(array)] for array in inputs]
        key = b"".join(part.tobytes() for part in data)
        if key not in seen:
            values = _by_variable(program, data, sizes)
            seen[key] = _climb(program, values, sizes)
            if seen[key][0] == UNRESOLVED:
                seen[key] = _limit(program, values, sizes)
        code, flat = seen[key]
        if code != DONE:
            failed.append(4 * row + code)
            continue
        parts = np.split(np.array([float(x) for x in flat]), np.cumsum(widths)[:-1])
        for array, part in zip(arrays[len(inputs) :], parts, strict=True):
            array[row * len(part) : (row + 1) * len(part)] = part
    return np.array(failed, dtype=np.int64)


def _by_variable(program: Program, data: list[Floats], sizes: Mapping[Dim, int]) -> dict[Node, Any]:
    values: dict[Node, Any] = {}
    for group, row in zip(program.inputs, data, strict=True):
        shape = [int(sizes.get(dim, dim)) for dim in group[0].shape]
        values.update(zip(group, row.reshape(len(group), *shape), strict=True))
    return values
