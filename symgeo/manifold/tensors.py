"""The metric, the connections and curvature.

Dense tensors run over all the entries of a point, flattened block by block. They are built from the
contractions, which are what to use at large sizes.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.graph import curvature, ops
from symgeo.graph.node import Node, as_node, like, substitute
from symgeo.manifold.base import Base, per_instance
from symgeo.manifold.dense import chunk, dense_tensor, orthonormal
from symgeo.runtime.batch import Batch, batch_of
from symgeo.runtime.pointwise import Pointwise, Result, formula_method
from symgeo.runtime.space import Point, Space, real_array
from symgeo.sets.flat import Rows, rows_in

_MAX_DENSE_BYTES = 2**32
_MAX_CURVATURE_ENTRIES = 512  # The scalar curvature takes a contraction for each pair of entries.
_FLAT_ENOUGH = 1e-18  # A curvature this close to exact is not refined: it may well be 0.


class Tensors(Base):
    def _units(self) -> list[Point]:
        span = range(len(self.formulas.space.blocks))
        return [tuple(as_node(i == j) for j in span) for i in span]

    @functools.cached_property
    def _scalars(self) -> bool:
        return not any(block.shape for block in self.formulas.space.blocks)

    @functools.cached_property
    def _inner(self) -> Pointwise:
        return formula_method(self._signature("inner", (), "p", "u", "v"), self.formulas.inner)

    @functools.cached_property
    def _natural_gradient(self) -> Pointwise:
        signature = self._signature("natural_gradient", self.formulas.tangents, "p", "grad")
        return formula_method(signature, self.formulas.raise_index, entrywise=False)

    @functools.cached_property
    def _metric(self) -> Pointwise:
        f, m = self.formulas, len(self.formulas.space.blocks)
        if self._scalars:
            signature = self._signature("metric", (m, m), "p")
            return formula_method(
                signature, lambda p: [g for row in f.call("metric", p) for g in row]
            )
        signature = self._signature("metric", f.tangents, "p", "grad")
        return formula_method(signature, f.lower_index, entrywise=False)

    @functools.cached_property
    def _christoffel(self) -> Pointwise:
        f, m = self.formulas, len(self.formulas.space.blocks)
        if not self._scalars:
            signature = self._signature("christoffel", f.tangents, "p", "grad", "other", "alpha")
            return formula_method(
                signature, lambda p, u, v, a: f.connection(p, u, v, *a), entrywise=False
            )

        def build(p: Point, alpha: Point) -> list[Node]:
            units = list(enumerate(self._units()))
            pairs = itertools.combinations_with_replacement(units, 2)
            known = {(i, j): f.connection(p, u, v, *alpha) for (i, u), (j, v) in pairs}
            indices = itertools.product(range(m), repeat=3)
            return [known[min(i, j), max(i, j)][k] for k, i, j in indices]

        return formula_method(self._signature("christoffel", (m, m, m), "p", "alpha"), build)

    def _curvature(self, p: Point, u: Point, v: Point) -> Node:
        """g(R(u, v) v, u)."""
        f = self.formulas
        if f.has("natural"):  # Only a dually flat space has its curvature in T alone.
            uv, uu, vv = (f.blocks("cubic", p, a, b) for a, b in ((u, v), (u, u), (v, v)))
            shaped = [
                tuple(ops.spread(x, y.shape) for x, y in zip(w, p, strict=True)) for w in (uv, vv)
            ]
            raised = [f.raise_index(p, w) for w in shaped]
            return (ops.pair(uv, raised[0]) - ops.pair(uu, raised[1])) / 4
        x = like("point", p)
        bent = curvature.riemann(lambda a, b: f.connection(x, a, b), x, u, v, v)
        return f.inner(p, substitute(bent, dict(zip(x, p, strict=True))), u)

    @per_instance
    def _sectional(self, normalised: bool) -> Pointwise:
        f, free = self.formulas, [like(name, self.formulas.space.variables("p")) for name in "puv"]
        curved = self._curvature(*free)
        if not self._scalars:  # The metric and its inverse cancel between the matrix products.
            from symgeo.algebra.normal_form import Facts  # The algebra loads on first use.
            from symgeo.algebra.simplify import simplified

            curved = simplified(curved, Facts())

        def build(p: Point, u: Point, v: Point) -> Result:
            (value,) = substitute(
                [curved], dict(zip(itertools.chain(*free), p + u + v, strict=True))
            )
            if not normalised:
                return Result([value])
            area = f.inner(p, u, u) * f.inner(p, v, v) - f.inner(p, u, v) ** 2
            return Result([value / area], [area > 0])

        signature = self._signature("sectional_curvature", (), "p", "u", "v")
        return formula_method(
            signature.failing(DomainError, "u and v span no plane"), build, floor=_FLAT_ENOUGH
        )

    @functools.cached_property
    def _scalar_curvature(self) -> Pointwise:
        build = functools.partial(self.formulas.scalar, "scalar_curvature")
        return formula_method(
            self._signature("scalar_curvature", (), "p"), build, floor=_FLAT_ENOUGH
        )

    def _layout(self, p: Any) -> tuple[list[np.ndarray], Batch, Rows]:
        space = self.formulas.space
        arrays = space.arrays(p, "p")
        batch = batch_of(tuple([array.shape for array in arrays]), space.axes, ("p",) * len(arrays))
        return arrays, batch, rows_in(space, tuple(batch.trailing))

    def _dense(
        self, p: Any, rank: int, instead: str, row: Callable[..., Any], errors: str
    ) -> np.ndarray:
        """The tensor whose entries `row(p, unit, …)` gives; its own index comes first."""
        arrays, batch, rows = self._layout(p)
        m, count = rows.width, max(batch.count, 1)
        if 8 * count * m**rank > _MAX_DENSE_BYTES:
            size = " × ".join(map(str, (*batch.shape, *[m] * rank)))
            raise Unsupported(
                f"a dense tensor of {size} would take over 4 GiB: use {instead} instead"
            )
        if errors == "raise":
            self._validate(p)
        points, tensor = _beside(self.formulas.space, arrays, batch), dense_tensor(rows, rank)
        return tensor.build(functools.partial(row, points), batch.shape)

    def metric(self, p: Any, *, errors: str = "raise") -> Any:
        """The Fisher metric g, of shape (..., m, m) for points with m entries.

        >>> import symgeo as sg
        >>> sg.load("normal").metric([0.0, 2.0])
        array([[0.25, 0.  ],
               [0.  , 0.5 ]])
        """
        if self._scalars:
            return self._metric(p, errors=errors)
        row = functools.partial(self._metric, errors=errors)
        return self._dense(p, 2, "`inner` or `natural_gradient`", row, errors)

    def christoffel(self, p: Any, alpha: Any = 0, *, errors: str = "raise") -> Any:
        """The α-connection, of shape (..., m, m, m): entry [k, i, j] is Γᵏᵢⱼ."""
        self._check_alpha(alpha)
        if self._scalars:
            return self._christoffel(p, alpha, errors=errors)
        if np.ndim(alpha):
            raise DomainError(
                "alpha must be one number for the dense connection of a tensor family"
            )
        row = functools.partial(self._christoffel, errors=errors)
        return self._dense(p, 3, "`exp` or `transport`", lambda *xs: row(*xs, alpha), errors)

    def _check_alpha(self, alpha: Any) -> None:
        if self.formulas.kind == "metric" and real_array(alpha, "alpha").any():
            self.formulas.need("cubic")

    def inner(self, p: Any, u: Any, v: Any, *, errors: str = "raise") -> Any:
        """g(u, v) at p, without building g."""
        return self._inner(p, u, v, errors=errors)

    def natural_gradient(self, p: Any, grad: Any, *, errors: str = "raise") -> Any:
        """g⁻¹ grad: the tangent of steepest ascent, for a gradient in the parameters."""
        if self.formulas.has("raise_index"):
            return self._natural_gradient(p, grad, errors=errors)
        rows = self._layout(p)[2]  # The metric has no structure to solve by: go through it dense.
        frame = orthonormal(rows, self.metric(p, errors=errors))
        return rows.point(rows.symmetric((frame.mT @ (frame @ rows.flat(grad)[..., None]))[..., 0]))

    def sectional_curvature(self, p: Any, u: Any, v: Any, *, errors: str = "raise") -> Any:
        """The Gaussian curvature, at p, of the plane that u and v span."""
        if self._scalars and len(self.formulas.space.blocks) == 1:
            raise Unsupported(f"{self.formulas.name} has one parameter, and so no plane to curve")
        return self._sectional(True)(p, u, v, errors=errors)

    def scalar_curvature(self, p: Any, *, errors: str = "raise") -> Any:
        """The sum of the sectional curvatures over ordered pairs of orthonormal tangents.

        >>> import symgeo as sg
        >>> float(sg.load("normal").scalar_curvature([0.0, 2.0]))
        -1.0
        """
        if self.formulas.has("scalar_curvature"):
            return self._scalar_curvature(p, errors=errors)
        arrays, batch, rows = self._layout(p)
        if rows.width > _MAX_CURVATURE_ENTRIES:
            raise Unsupported(
                f"scalar_curvature takes points of at most {_MAX_CURVATURE_ENTRIES} entries, "
                f"not {rows.width}: use `sectional_curvature` instead"
            )
        frame = rows.symmetric(orthonormal(rows, self.metric(p, errors=errors)))
        points, total = _beside(self.formulas.space, arrays, batch), 0 * frame.sum(axis=(-1, -2))
        pairs, step = np.tril_indices(frame.shape[-2], -1), chunk(batch.count * rows.width)
        for first in range(0, len(pairs[0]), step):
            u, v = (rows.point(frame.take(k[first : first + step], -2)) for k in pairs)
            total = total + 2 * self._sectional(False)(points, u, v, errors=errors).sum(axis=-1)
        return total


def _beside(space: Space, arrays: list[np.ndarray], batch: Batch) -> Any:
    """The points, with one more batch axis for tangents to run along."""
    pairs = zip(arrays, batch.leading, strict=True)
    return space.point([x[(*[slice(None)] * len(leading), None)] for x, leading in pairs])
