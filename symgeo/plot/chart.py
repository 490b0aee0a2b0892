"""A family or a Hilbert space in one system of coordinates: points to the page, and back."""

from typing import Any

import numpy as np

from symgeo import hilbert
from symgeo.errors import DomainError, Unsupported
from symgeo.hilbert.base import Cone
from symgeo.loading import load
from symgeo.manifold.manifold import Manifold
from symgeo.plot.layout import Layout, plane_sizes
from symgeo.plot.sampling import bounds
from symgeo.runtime.space import Space
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

_LETTERS = {"parameters": "", "natural": "θ", "expectation": "η"}
_STEP = 1e-5  # Of a finite difference, as a length in the metric
_ANGLES = np.linspace(0, 2 * np.pi, 65)
CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=-1)


def _sums(space: Space) -> list[float | None]:
    sums = [1.0 if b.simplex else 0.0 if b.centred else None for b in space.blocks]
    return sums[: len(space.axes)]


def _family_of(space: Any) -> Manifold:
    """The family whose θ and η serve as coordinates."""
    if isinstance(space, Manifold):
        return space
    if isinstance(space, hilbert.Simplex | hilbert.Orthant):
        return load("categorical")
    if isinstance(space, hilbert.Gaussians):
        return load("mvn")
    raise Unsupported(f'{space.name} has no θ or η: draw it with coordinates="parameters"')


class Chart:
    """`own` lays out the declared parameters, and `layout` the coordinates that are drawn."""

    def __init__(self, space: Any, coordinates: str) -> None:
        if not isinstance(space, Manifold | hilbert.HilbertSpace):
            advice = ": call its compile() first" if hasattr(space, "compile") else ""
            raise TypeError(
                f"space must be a Manifold or a Hilbert space, got {type(space).__name__}{advice}"
            )
        if coordinates not in _LETTERS:
            raise ValueError(
                f"coordinates must be one of {', '.join(_LETTERS)}; got {coordinates!r}"
            )
        self.space: Any = space
        self.coordinates, self.is_hilbert = coordinates, not isinstance(space, Manifold)
        points = space.formulas.space if isinstance(space, Manifold) else space.space
        self._projective = isinstance(space, Cone) and not points.blocks[0].simplex
        sizes = plane_sizes(points, self._projective)
        self.own = self.layout = Layout(points, sizes, _sums(points), "", self._projective)
        if coordinates != "parameters":
            self._family = _family_of(space)
            self.layout = self._dual_layout()

    def _dual_layout(self) -> Layout:
        f = self._family.formulas
        target, sums = f.coordinates(self.coordinates), _sums(f.space)
        if any(total is not None for total in sums):  # Counts sum to their number of trials.
            arrays = target.arrays(self._convert("to", self.inner_point()), "the coordinates")
            sums = [
                None if total is None else 0.0 if block.centred else float(array.sum())
                for total, block, array in zip(sums, target.blocks, arrays, strict=True)
            ]
        sizes = plane_sizes(f.space, False)
        sums = sums if len(sums) == len(target.axes) else _sums(target)
        return Layout(target, sizes, sums, _LETTERS[self.coordinates])

    def _convert(self, way: str, point: Any) -> Any:
        return getattr(self._family, f"{way}_{self.coordinates}")(point, errors="nan")

    def read(self, given: Any, name: str, *, single: bool = False) -> PointSet:
        """An argument that is one point or, unless `single`, a list of them."""
        space, shapes = self.own.rows.space, self.own.shapes
        arrays = space.arrays(given, name)
        trailing = [x.shape[max(x.ndim - len(s), 0) :] for x, s in zip(arrays, shapes, strict=True)]
        if trailing != shapes:
            raise DomainError(
                f"only two dimensions can be drawn: a point of {self.space.name} must have shape "
                f"{', '.join(map(str, shapes))}, but {name} has "
                + ", ".join(str(x.shape) for x in arrays)
            )
        rows = self.own.rows.flat(given)
        if single and rows.ndim > 1:
            raise DomainError(f"{name} must be a single point, got a batch of {rows.shape[:-1]}")
        reader = self.space._read if self.is_hilbert else self.space._set
        return reader(self.own.rows.point(rows.reshape(-1, rows.shape[-1])), name)

    def one(self, given: Any, name: str) -> Any:
        return self.read(given, name, single=True).complete("a picture")[0]

    def xy(self, point: Any) -> Floats:
        """Where points lie on the page: `(..., 2)`."""
        if self.layout is self.own:
            return self.own.xy(point)
        point = self.own.point(self.own.xy(point)) if self._projective else point
        return self.layout.xy(self._convert("to", point))

    def locate(self, xy: Floats) -> tuple[Any, Any]:
        """Which of the places `(n, 2)` show a point of the space, and those points."""
        point = self.layout.point(xy)
        point = point if self.layout is self.own else self._convert("from", point)
        inside = self.space.contains(point)
        return inside, self.own.rows.point(self.own.rows.flat(point)[inside])

    def inner_point(self) -> Any:
        """Some point well inside the space, or None if none is found."""
        hint = getattr(self.space, "center", None)
        if hint is not None:
            return hint
        rng = np.random.default_rng(0)
        for scale in (2, 20, 0.1, 300, 1e-3, 1e4, 1e6):
            xy = rng.uniform(-scale, scale, (4096, 2))
            xy = xy[self.space.contains(self.own.point(xy))]
            if len(xy):
                middle = xy.mean(axis=0) if self.is_hilbert else abs(xy).mean(axis=0)
                return self.own.point(xy[np.hypot(*(xy - middle).T).argmin()])
        return None

    def frame(self, point: Any) -> Floats:
        """Two orthonormal tangents at each point, in the layout `own`: `(..., 2, 2)`."""
        u, v = self.own.tangent(np.eye(2)[0]), self.own.tangent(np.eye(2)[1])
        a, b, c = (self.space.inner(point, *x, errors="nan") for x in ((u, u), (u, v), (v, v)))
        with np.errstate(all="ignore"):
            height = np.sqrt(c - b * (b / a))
            entries = np.stack([a**-0.5, 0 * a, -b / a / height, 1 / height], axis=-1)
        return entries.reshape(*np.shape(a), 2, 2)

    def unit_balls(self, P: Any) -> list[Floats]:
        """For each point of a list, the outline of its tangents of norm 1, on the page."""
        if self.is_hilbert:
            return [
                (self.xy(self.space.ball_boundary(p, _STEP, 64, errors="nan")) - self.xy(p)) / _STEP
                for p in map(self.own.rows.point, self.own.rows.flat(P))
            ]
        frame = self.frame(P)
        if self.layout is not self.own:
            at = self.own.xy(P)[..., None, :]
            ahead, behind = (self.xy(self.own.point(at + h * frame)) for h in (_STEP, -_STEP))
            frame = (ahead - behind) / (2 * _STEP)
        return list(CIRCLE @ frame)

    def reach(self, xy: Floats) -> Floats:
        """How wide and high one unit of length typically is at these places; NaN if unknown."""
        inside, P = self.locate(xy)
        sizes = [abs(ball).max(axis=0) for ball in self.unit_balls(P)] if inside.any() else []
        return bounds(np.array(sizes), 50)[0]
