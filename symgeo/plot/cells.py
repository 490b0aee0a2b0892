"""Bisectors, Voronoi diagrams and the Chernoff point."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch

from symgeo.errors import ConvergenceError, DomainError, Unsupported
from symgeo.plot.canvas import INK, Canvas
from symgeo.plot.chart import Chart
from symgeo.plot.curves import measure_options, segment, skew, styled
from symgeo.plot.sampling import OUTSIDE, Raster
from symgeo.runtime.tiers import Floats
from symgeo.sets.points import PointSet

_TIE = 1e-9


def _owners(chart: Chart, P: Any, sites: PointSet, options: dict) -> Any:
    space = chart.space
    if chart.is_hilbert:  # Its bisectors can be regions, which rounding would speckle.
        values = space.pairwise(P, sites[:], errors="nan", progress=False)
    else:
        try:
            return space.voronoi(P, sites[:], **options)
        except ConvergenceError:  # Nobody owns a place at which a solver fails.
            rest = {name: value for name, value in options.items() if name != "side"}
            left = options["side"] == "left"
            sets = (sites[:], P) if left else (P, sites[:])
            values = space.pairwise(*sets, errors="nan", progress=False, **rest)
            values = values.T if left else values
    least = values.min(axis=1, keepdims=True)
    return np.where(least[:, 0] < np.inf, (values <= least * (1 + _TIE)).argmax(axis=1), OUTSIDE)


def _nearest(chart: Chart, sites: PointSet, options: dict, xy: Floats) -> Any:
    """The site that owns each place."""
    (inside, P), labels = chart.locate(xy), np.full(len(xy), OUTSIDE)
    if inside.any():
        labels[inside] = _owners(chart, P, sites, options)
    return labels


def _diagram(canvas: Canvas, sites: PointSet, options: dict) -> Raster:
    xy = canvas.chart.xy(sites[:])
    return Raster(lambda at: _nearest(canvas.chart, sites, options, at), canvas.window(xy), xy)


def _pair(chart: Chart, p: Any, q: Any) -> PointSet:
    rows = np.array([chart.own.rows.flat(chart.one(x, name)) for x, name in ((p, "p"), (q, "q"))])
    if (rows[0] == rows[1]).all():
        raise DomainError("p and q are the same point, so they have no bisector")
    return chart.read(chart.own.rows.point(rows), "sites")


def bisector(
    space: Any, p: Any, q: Any, measure: str | None = None, side: str = "right", *,
    alpha: float | None = None, coordinates: str = "parameters", limits: Any = None,
    ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The points x with measure(x, p) = measure(x, q); for the "left" side, measure(p, x) = ….

    Other keywords are properties of the line.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart = canvas.chart
    options, sites = measure_options(chart, measure, side, skew(alpha)), _pair(chart, p, q)
    xy = _diagram(canvas, sites, options).edge(0)
    canvas.line(xy, **styled(style, color=INK, linewidth=1.25))
    canvas.dots(chart.xy(sites[:]))
    return canvas.ax


def voronoi(
    space: Any, sites: Any, measure: str | None = None, side: str = "right", *,
    alpha: float | None = None, fill: bool = True, coordinates: str = "parameters",
    limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The cell of each site s: where measure(x, s), or measure(s, x) on the "left", is least.

    Cell i has the colour "Ci". Other keywords are properties of the edges.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart = canvas.chart
    options = measure_options(chart, measure, side, skew(alpha))
    given = chart.read(sites, "sites").complete("a Voronoi diagram")
    raster, xy = _diagram(canvas, given, options), chart.xy(given[:])
    look = styled(style, color=INK, linewidth=1)
    for i in range(len(given)):
        if fill:
            patch = PathPatch(
                raster.region(i), facecolor=f"C{i}", alpha=0.3, linewidth=0, zorder=0.6
            )
            canvas.ax.add_artist(patch).set_in_layout(False)
        canvas.line(raster.edge(i), xy, **look)
        look["label"] = None
    canvas.dots(xy)
    return canvas.ax


def chernoff(
    space: Any, p: Any, q: Any, *, coordinates: str = "parameters", limits: Any = None,
    ax: Axes | None = None,
) -> Axes:  # fmt: skip
    """The Chernoff point c, where the e-geodesic meets the bisector KL(c : p) = KL(c : q)."""
    canvas = Canvas(space, coordinates, ax, limits)
    chart = canvas.chart
    sites = _pair(chart, p, q)
    found = None if chart.is_hilbert else space.chernoff(sites[0], sites[1])
    if found is None or found.point is None:
        raise Unsupported(f"{space.name} holds no Chernoff point: that needs an exponential family")
    if not np.isfinite(found.information):
        raise DomainError("p and q have no outcome in common, so they have no Chernoff point")
    path = segment(chart, sites[0], sites[1], alpha=1)
    canvas.window(path)
    canvas.line(path, color="C1", label="e-geodesic")
    bisector(space, p, q, "kl", "right", coordinates=coordinates, ax=canvas.ax, label="bisector")
    label = f"Chernoff point: {found.information:.3g} nats"
    canvas.dots(chart.xy(found.point), marker="*", markersize=12, color="C3", label=label)
    canvas.ax.legend(fontsize="small")
    return canvas.ax
