"""Geodesics of any family, by solving the geodesic equation. Each function returns a method.

`alpha` and `t` broadcast like points. docs/solvers.md has the tolerances and the limits.
"""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.graph.node import Dim
from symgeo.native.rows import DONE
from symgeo.runtime import space
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Signature, solver_method
from symgeo.runtime.program import UNRESOLVED
from symgeo.runtime.tiers import Floats
from symgeo.solvers.collocation import LARGE_WIDTH
from symgeo.solvers.equations import Equations
from symgeo.solvers.flow import follow
from symgeo.solvers.layout import as_rows
from symgeo.solvers.paths import Paths, join
from symgeo.solvers.shooting import Want

_ALPHA, _T = space.number("alpha"), space.number("t")
_Solve = Callable[..., tuple[Any, ...]]
# Large pairs are joined one at a time, to bound the memory. Each process has its own lock, as a
# child must not inherit one that is held.
_turns: dict[int, threading.Lock] = {}
_VELOCITY_DOUBT = 1e-11  # How wrong a solved velocity may be, where it is followed past its ends


def _method(
    signature: Signature, f: Formulas, bind: Callable[[Equations], _Solve], calls: int
) -> Pointwise:
    """`calls` is about how often a row evaluates the connection."""

    def prepare(sizes: Mapping[Dim, int]) -> tuple[_Solve, float]:
        equations = Equations(f, sizes)
        solve = bind(equations)
        alone = "q" in signature.arguments and equations.width > LARGE_WIDTH

        def quietly(*arrays: Floats) -> tuple[Any, ...]:
            turn = _turns.setdefault(os.getpid(), threading.Lock()) if alone else nullcontext()
            with turn, np.errstate(all="ignore"):  # NaN marks a row that has failed.
                return solve(*arrays)

        return quietly, calls * equations.cost

    outside = (ConvergenceError, "the geodesic leaves the domain")
    return solver_method(replace(signature, outside=outside), prepare)


def _codes(values: Floats) -> np.ndarray:
    return np.where(np.isfinite(values).reshape(len(values), -1).all(axis=1), DONE, UNRESOLVED)


def exp(f: Formulas) -> Pointwise:
    """(p, v, alpha) ↦ γ(1), where γ″ = −Γ⁽ᵅ⁾(γ′, γ′), γ(0) = p and γ′(0) = v."""

    def bind(equations: Equations) -> _Solve:
        def solve(*arrays: Floats) -> tuple[Any, ...]:
            p, v = equations.layout.points(arrays, 2)
            end, codes = follow(equations, equations.enter(p, v), np.ones(len(p)), arrays[-1])
            if not v.all():
                still = ~v.any(axis=1)
                end[still], codes[still] = equations.tidy(p[still]), DONE
            return *equations.layout.split(end), codes

        return solve

    return _method(f.signature("exp", f.space, p=f.space, v=f.tangents, alpha=_ALPHA), f, bind, 60)


def log(f: Formulas) -> Pointwise:
    """(p, q, alpha) ↦ γ′(0), for the α-geodesic with γ(0) = p and γ(1) = q."""

    def bind(equations: Equations) -> _Solve:
        def solve(*arrays: Floats) -> tuple[Any, ...]:
            p, q = equations.layout.points(arrays, 2)
            tangent = np.full_like(p, np.nan)
            for rows, knots, length in join(equations, p, q, arrays[-1], Want.POINTS):
                tangent[rows] = np.where(length[:, None] == 0, 0, equations.tangent(knots[:, 0]))
            return *equations.layout.split(tangent), _codes(tangent)

        return solve

    return _method(f.signature("log", f.tangents, p=f.space, q=f.space, alpha=_ALPHA), f, bind, 300)


def distance(f: Formulas) -> Pointwise:
    """(p, q) ↦ the length of the Levi-Civita geodesic between them."""

    def bind(equations: Equations) -> _Solve:
        def solve(*arrays: Floats) -> tuple[Any, ...]:
            p, q = equations.layout.points(arrays, 2)
            lengths = np.full(len(p), np.nan)
            for rows, _, length in join(equations, p, q, np.zeros(len(p)), Want.LENGTH):
                lengths[rows] = length
            return lengths, _codes(lengths)

        return solve

    return _method(f.signature("fisher_rao", p=f.space, q=f.space), f, bind, 200)


class _Between:
    """Solves for `geodesic`. Equal pairs are joined once, also over consecutive blocks."""

    def __init__(self, equations: Equations) -> None:
        self.equations = equations
        self._last: tuple[bytes, list[Paths]] = (b"", [])

    def _join(self, problems: Floats) -> list[Paths]:
        key, found = self._last
        if key != problems.tobytes():
            p, q, alpha = np.split(problems, [self.equations.width, -1], axis=1)
            found = join(self.equations, p, q, alpha[:, 0], Want.POINTS)
            self._last = problems.tobytes(), found
        return found

    def __call__(self, *arrays: Floats) -> tuple[Any, ...]:
        equations, (t, alpha) = self.equations, arrays[-2:]
        p, q = equations.layout.points(arrays, 2)
        problems = as_rows([p, q, alpha])
        keys = problems.view(np.dtype((np.void, problems.shape[1] * problems.itemsize)))[:, 0]
        _, firsts, pair = np.unique(keys, return_index=True, return_inverse=True)
        points, codes = np.full_like(p, np.nan), np.full(len(p), UNRESOLVED)
        for paths in self._join(problems[firsts]):
            places = np.full(len(firsts), -1)
            places[paths.rows] = np.arange(len(paths.rows))
            rows = np.flatnonzero(places[pair] >= 0)
            times, count = t[rows], paths.knots.shape[1]
            knot = np.clip(np.rint(times * count), 0, count - 1).astype(int)
            state = paths.knots[places[pair[rows]], knot]
            doubt = np.where((times < 0) | (times > 1), _VELOCITY_DOUBT, 0.0)
            points[rows], codes[rows] = follow(
                equations, state, times - knot / count, alpha[rows], doubt
            )
        for ends, given in (((t == 0) | (p == q).all(axis=1), p), (t == 1, q)):
            if ends.any():
                points[ends], codes[ends] = equations.tidy(given[ends]), DONE
        return *equations.layout.split(points), codes


def geodesic(f: Formulas) -> Pointwise:
    """(p, q, t, alpha) ↦ γ(t), for the α-geodesic with γ(0) = p and γ(1) = q; t is any number."""
    signature = f.signature("geodesic", f.space, p=f.space, q=f.space, t=_T, alpha=_ALPHA)
    return _method(signature, f, _Between, 60)


def transport(f: Formulas) -> Pointwise:
    """(p, q, v, alpha) ↦ w(1), where w′ = −Γ⁽ᵅ⁾(γ′, w) and w(0) = v, along the α-geodesic γ."""

    def bind(equations: Equations) -> _Solve:
        def solve(*arrays: Floats) -> tuple[Any, ...]:
            (p, q, v), alpha, width = (
                equations.layout.points(arrays, 3),
                arrays[-1],
                equations.width,
            )
            carried, result = equations.enter(p, v)[:, width:], np.full_like(p, np.nan)
            end = equations.enter(q, v)[:, :width]
            for rows, knots, _ in join(equations, p, q, alpha, Want.DIRECTIONS):
                w, time = carried[rows], np.full(len(rows), 1 / knots.shape[1])
                for knot in knots.swapaxes(0, 1):
                    w, codes = follow(equations, as_rows([knot, w]), time, alpha[rows])
                    w[codes != DONE] = np.nan
                result[rows] = equations.tangent(end[rows], w)
            return *equations.layout.split(result), _codes(result)

        return solve

    arguments = {"p": f.space, "q": f.space, "v": f.tangents, "alpha": _ALPHA}
    return _method(f.signature("transport", f.tangents, **arguments), f, bind, 400)
