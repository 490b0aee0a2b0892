"""Levi-Civita geodesics through a family's isometry onto a model space."""

import importlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from symgeo.geometry.closed_form import CLOSED_FORMS, by_factor, distance
from symgeo.graph.calculus import along
from symgeo.graph.node import Dim, Node, like, substitute
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.pointwise import Pointwise, Result, Signature, formula_method, solver_method
from symgeo.runtime.program import OUTSIDE, separation, vanishing
from symgeo.runtime.space import Block, Point, Space


def isometric_method(f: Formulas, name: str, signature: Signature) -> Pointwise | None:
    """`name` is "distance", "exp", "log", "geodesic" or "transport"; None if no isometry serves."""
    if not f.has("to_model" if name == "distance" else "from_model"):
        return None
    if f.module.MODEL[0][0] not in CLOSED_FORMS:
        return _MatrixModel(f, name, signature).method()
    build = getattr(ClosedForm(f), name)
    build = vanishing(build) if name == "log" else build
    return formula_method(signature, build, entrywise=name in ("exp", "geodesic"))


def _push(f: Formulas, p: Point, v: Point) -> Point:
    return along(f.blocks("to_model", p), p, v)


def _pull(f: Formulas, p: Point, w: Sequence[Node]) -> Point:
    """The tangent at p that the isometry takes to w."""
    x = f.blocks("to_model", p)
    y = like("model", x)
    return substitute(along(f.inverse("from_model", y).values, y, w), dict(zip(y, x, strict=True)))


class ClosedForm:
    def __init__(self, f: Formulas) -> None:
        self.f = f

    @staticmethod
    def exists(f: Formulas) -> bool:
        return f.has("from_model") and f.module.MODEL[0][0] in CLOSED_FORMS

    def _joined(self, name: str, *arguments: Point, extra: Sequence[Node] = ()) -> Point:
        return tuple(
            itertools.chain(*by_factor(self.f.module.MODEL, name, *arguments, extra=extra))
        )

    def _ends(self, p: Point, q: Point) -> tuple[Point, Point, Point]:
        f = self.f
        return f.blocks("to_model", p), f.blocks("to_model", q), f.blocks("model_step", p, q)

    def distance(self, p: Point, q: Point) -> Node:
        return separation(
            distance(self.f.module.MODEL, self.f.blocks("model_radii"), *self._ends(p, q))
        )

    def exp(self, p: Point, v: Point) -> Result:
        x, w = self.f.blocks("to_model", p), _push(self.f, p, v)
        point, requires = self.f.inverse("from_model", self._joined("exp", x, w))
        return Result(point, [*requires, *self._joined("limits", x, w)])

    def log(self, p: Point, q: Point) -> Point:
        return _pull(self.f, p, self._joined("log", *self._ends(p, q)))

    def geodesic(self, p: Point, q: Point, t: Point) -> Result:
        ends = self._ends(p, q)
        point, requires = self.f.inverse("from_model", self._joined("geodesic", *ends, extra=t))
        travelled = tuple(t[0] * w for w in self._joined("log", *ends))
        return Result(point, [*requires, *self._joined("limits", ends[0], travelled)])

    def transport(self, p: Point, q: Point, v: Point) -> Point:
        return _pull(self.f, q, self._joined("transport", *self._ends(p, q), _push(self.f, p, v)))


class _MatrixModel:
    """The cone and the normals have kernels of their own; the isometry runs before and after."""

    def __init__(self, f: Formulas, name: str, signature: Signature) -> None:
        self.f, self.name, self.signature = f, name, signature
        self.geometry = importlib.import_module(f"symgeo.geometry.{f.module.MODEL[0][0]}")
        x = f.space.clean(f.space.variables("x"))
        image = f.blocks("to_model", x)
        self.direct = image == x
        self.model = Space("the model", tuple(Block(f"y{i}", y.shape) for i, y in enumerate(image)))

    def method(self) -> Pointwise:
        return solver_method(self.signature, self._prepare)

    def _map(self, result: Space, build: Callable[..., Any], *spaces: Space) -> Callable[..., Any]:
        """A formula as a function from arrays to a list of arrays."""
        arguments = {f"x{i}": space for i, space in enumerate(spaces)}
        method = formula_method(
            self.f.signature(self.name, result, **arguments), build, entrywise=False
        )
        return lambda *points: result.arrays(
            method(*(s.point(x) for s, x in zip(spaces, points, strict=True)), errors="nan"), "x"
        )

    def _prepare(self, sizes: Mapping[Dim, int]) -> tuple[Callable[..., Any], float]:
        f, name, model = self.f, self.name, self.model
        dim = model.blocks[-1].shape[0]
        cost, core = self.geometry.cost(sizes.get(dim, dim)), getattr(self.geometry, name)
        radius = f.value(*f.blocks("model_radii"), sizes=sizes) if name == "distance" else 1.0
        if self.direct and radius == 1:
            return core, cost
        forward = self._map(model, lambda p: f.blocks("to_model", p), f.space)
        push = self._map(model, lambda p, v: _push(f, p, v), f.space, f.tangents)
        pull = (
            self._map(f.tangents, lambda p, w: _pull(f, p, w), f.space, model)
            if name != "distance"
            else None
        )
        back = (
            self._map(f.space, lambda y: f.inverse("from_model", y), model)
            if name != "distance"
            else None
        )

        def solve(*arrays: np.ndarray) -> tuple[np.ndarray, ...]:
            source = iter(arrays)
            given = {x: [next(source) for _ in s.axes] for x, s in self.signature.arguments.items()}
            moved = dict(given)
            if not self.direct:
                moved |= {x: forward(given[x]) for x in ("p", "q") if x in given}
                moved |= {"v": push(given["p"], given["v"])} if "v" in given else {}
            *result, codes = core(*itertools.chain(*moved.values()))
            if name == "distance":
                return radius * result[0], codes
            assert back is not None and pull is not None
            base = given["q" if name == "transport" else "p"]
            result = back(result) if name in ("exp", "geodesic") else pull(base, result)
            lost = np.isnan(result[0]).reshape(len(codes), -1).any(axis=1)
            return *result, np.where(lost & (codes < 0), OUTSIDE, codes)

        return solve, cost
