"""Points, geodesics and balls."""

import functools
import operator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D

from symgeo import hilbert
from symgeo.errors import DomainError, Unsupported
from symgeo.manifold.neighbours import is_left
from symgeo.plot.canvas import Canvas
from symgeo.plot.chart import Chart
from symgeo.plot.sampling import bounds, trace, widened
from symgeo.runtime.space import real_array
from symgeo.runtime.tiers import Floats

_NAMES = {1: " (e)", 0: " (Fisher–Rao)", -1: " (m)"}
_COLOURS = {0: "C0", 1: "C1", -1: "C2"}
_SPOKES = 512  # Of the outlines that a Hilbert space traces


def styled(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    """The user's properties of a line, under any of their aliases, over the defaults."""
    return {**defaults, **normalize_kwargs(style, Line2D)}


def positive(count: Any, name: str) -> int:
    if operator.index(count) < 1:
        raise ValueError(f"{name} must be 1 or more, got {count}")
    return count


def lengths(given: Any, name: str) -> Floats:
    array = real_array(given, name).astype(float).ravel()
    if not (len(array) and np.isfinite(array).all() and (array > 0).all()):
        raise DomainError(f"{name} must be positive and finite, got {given}")
    return array


def hilbert_takes_none(chart: Chart, **arguments: Any) -> None:
    given = [name for name, value in arguments.items() if value is not None]
    if chart.is_hilbert and given:
        raise Unsupported(
            f"{chart.space.name} has one distance and one kind of geodesic: leave out {given[0]}"
        )


def _connections(chart: Chart, alpha: Any, default: Any) -> list[tuple[dict, dict]]:
    """For each α, the keywords that select it, and those of its lines."""
    hilbert_takes_none(chart, alpha=alpha)
    if chart.is_hilbert:
        return [({}, {"color": "C3", "label": "Hilbert"})]
    if alpha is None:
        alpha = 0 if chart.space.formulas.kind == "metric" else default
    alphas = real_array(alpha, "alpha").ravel().tolist()
    if not alphas or not np.isfinite(alphas).all():
        raise DomainError(f"alpha must be one or more finite numbers, got {alpha}")
    spare, found = (f"C{4 + i % 6}" for i in range(len(alphas))), []
    for a in alphas:
        label = f"α = {a:g}".replace("-", "−") + _NAMES.get(a, "")
        found.append(({"alpha": a}, {"color": _COLOURS.get(a) or next(spare), "label": label}))
    return found


def _legend(ax: Axes, count: int) -> Axes:
    if count > 1:
        ax.legend(fontsize="small")
    return ax


def points(
    space: Any, P: Any, *, coordinates: str = "parameters", limits: Any = None,
    ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """Mark one point or a list of them. Other keywords go to `Axes.scatter`."""
    canvas = Canvas(space, coordinates, ax, limits)
    xy = canvas.chart.xy(canvas.chart.read(P, "P")[:])
    canvas.ax.scatter(*xy.T, **{"s": 16, "zorder": 3, **style})
    canvas.include(xy)
    return canvas.ax


def geodesics(
    space: Any, p: Any, q: Any, alpha: Any = None, *, coordinates: str = "parameters",
    limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The α-geodesic from p to q for each `alpha`: by default 1, 0 and −1, where they exist.

    Other keywords are properties of the lines.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart, curves = canvas.chart, []
    p, q = chart.one(p, "p"), chart.one(q, "q")
    for options, look in _connections(chart, alpha, (1, 0, -1)):
        curves.append((segment(chart, p, q, **options), styled(style, **look)))
    for xy, look in curves:
        canvas.line(xy, **look)
    canvas.dots(np.array([chart.xy(p), chart.xy(q)]))
    return _legend(canvas.ax, len(curves))


def segment(chart: Chart, p: Any, q: Any, **options: Any) -> Floats:
    """The places of one geodesic."""
    return trace(lambda t: chart.xy(chart.space.geodesic(p, q, t, **options)), chart.layout.periods)


def _compass(chart: Chart, p: Any, turns: Floats) -> Any:
    """Unit tangents at p, at these shares of a full turn in the metric."""
    frame, angles = chart.frame(p), 2 * np.pi * turns
    if not (np.isfinite(frame).all() and np.diag(frame).all()):
        raise DomainError("the metric is infinite at this point: take one inside the domain")
    return chart.own.tangent(np.stack([np.cos(angles), np.sin(angles)], axis=-1) @ frame)


def _ray(chart: Chart, p: Any, v: Floats, length: float, options: dict, t: Floats) -> Floats:
    space, rows = chart.space, chart.own.rows
    if chart.is_hilbert:
        return chart.xy(space.ball_boundary(p, length * t, rows.point(v), errors="nan"))
    return chart.xy(space.exp(p, rows.point(length * t[:, None] * v), errors="nan", **options))


def fan(
    space: Any, p: Any, length: float = 1.0, alpha: Any = None, *, count: int = 16,
    coordinates: str = "parameters", limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """`count` geodesics t ↦ exp(p, t v), t ≤ `length`, for unit tangents v at equal angles.

    `alpha` is one number or several, by default 0. A geodesic that leaves the domain ends there.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart, count = canvas.chart, positive(count, "count")
    p, length = chart.one(p, "p"), lengths(length, "length").item()
    connections = _connections(chart, alpha, 0)
    if chart.is_hilbert:
        around = chart.own.rows.flat(space._directions(p, 64 * count))[:-1]
        tangents = around[np.arange(count) * len(around) // count]
    else:
        tangents = chart.own.rows.flat(_compass(chart, p, np.arange(count) / count))
    for options, look in connections:
        rays = [functools.partial(_ray, chart, p, v, length, options) for v in tangents]
        box = _in_view(np.array([ray(np.linspace(0, 1, 17)) for ray in rays]))
        look = styled(style, linewidth=1, **look)
        for ray in rays:
            canvas.line(trace(ray, chart.layout.periods, box), box, **look)
            look["label"] = None
    canvas.dots(chart.xy(p))
    return _legend(canvas.ax, len(connections))


def _in_view(xy: Floats) -> Floats:
    """The box of curves; if some break off, perhaps towards infinity, that of their bulk."""
    if np.isfinite(xy).all():
        return bounds(xy)
    return np.clip(bounds(xy), *widened(bounds(xy, 10), 0.75))


def _sphere(chart: Chart, centre: Any, radius: float, options: dict) -> tuple[Floats, Any]:
    """The outline of a ball, and the box to show unless that is all of it."""
    if chart.is_hilbert:
        return chart.xy(chart.space.ball_boundary(centre, radius, _SPOKES)), None

    def curve(turns: Floats) -> Floats:
        directions = _compass(chart, centre, turns)
        return chart.xy(chart.space.ball_boundary(centre, radius, directions, **options))

    first = curve(np.arange(64) / 64)
    box = _in_view(np.vstack([first, chart.xy(centre)]))
    xy = trace(curve, chart.layout.periods, box)
    return xy, None if np.isfinite(xy).all() else box


def measure_options(chart: Chart, measure: str | None, side: str, options: dict) -> dict:
    """The keywords that select a measure, checked."""
    hilbert_takes_none(chart, measure=measure, **options)
    is_left(side)
    if chart.is_hilbert:
        return {}
    chart.space._two_point(measure, options)
    return {"measure": measure, "side": side, **options}


def balls(
    space: Any, centers: Any, radius: Any, measure: str | None = None, side: str = "right", *,
    alpha: float | None = None, fill: bool = True, coordinates: str = "parameters",
    limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The ball {x : measure(x, c) ≤ r} for each center c and each radius r.

    With `side="left"` it is measure(c, x). `alpha` is the measure's own, as for "renyi". A ball
    that reaches the edge of the domain is left open, and is not filled.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart, radii = canvas.chart, lengths(radius, "radius")
    options = measure_options(chart, measure, side, skew(alpha))
    given = chart.read(centers, "centers").complete("a ball")
    outlines = [[_sphere(chart, given[i], r, options) for r in radii] for i in range(len(given))]
    for i, nested in enumerate(outlines):
        look = styled(style, linewidth=1.25)
        for xy, box in nested:
            look["color"] = canvas.line(xy, box, **look).get_color()
            look["label"] = None
            if fill and np.isfinite(xy).all():
                canvas.ax.fill(*xy.T, color=look["color"], alpha=0.12, linewidth=0)
        canvas.dots(chart.xy(given[i]), color=look["color"])
    return canvas.ax


def skew(alpha: float | None) -> dict[str, float]:
    return {} if alpha is None else {"alpha": alpha}


def simplex(
    centers: Any = None, radius: Any = 0.5, *, names: Any = None, coordinates: str = "parameters",
    limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The probability vectors of three entries as a triangle, with Hilbert's hexagonal balls.

    `names` are those of the three corners. Without `centers` the triangle is empty.
    """
    if names is not None and (isinstance(names, str) or len(names) != 3):
        raise ValueError(f"names must be a list of three, one for each corner; got {names!r}")
    space = hilbert.Simplex()
    canvas = Canvas(space, coordinates, ax, limits)
    if names is not None:
        canvas.chart.layout.names = [str(name) for name in names]
    if centers is None:
        canvas.include(np.empty((0, 2)))
        return canvas.ax
    canvas.chart.read(centers, "centers")
    return balls(space, centers, radius, coordinates=coordinates, ax=canvas.ax, **style)
