"""Axes that show one chart: their labels, their view, and the edge of the domain."""

import functools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path

from symgeo.errors import DomainError
from symgeo.plot.chart import Chart
from symgeo.plot.layout import CORNERS
from symgeo.plot.sampling import OUTSIDE, Raster, bounds, grid, widened
from symgeo.runtime.space import real_array
from symgeo.runtime.tiers import Floats

INK = "0.15"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # A name may hold a $ or an _.


def new_axes() -> Axes:
    from matplotlib import pyplot  # It picks a backend, which callers with axes do not need.

    return pyplot.subplots(layout="constrained")[1]


def view(ax: Any) -> Floats:
    return np.sort(np.transpose([ax.get_xlim(), ax.get_ylim()]), axis=0)


class Outside(PathPatch):
    """Covers what is no point of the space. It follows the view, as later plots may widen that."""

    def __init__(self, chart: Chart) -> None:
        super().__init__(Path(np.empty((0, 2))), zorder=0.9, facecolor="0.92", edgecolor="0.55")
        self.chart, self._shown = chart, np.zeros((2, 2))
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        box = view(self.axes)
        if self.chart.layout.triangle:
            around = widened(bounds(np.vstack([box, CORNERS])), 1)
            frame = grid(around, np.arange(2.0)).reshape(4, 2)[[0, 1, 3, 2, 0]]
            rings = Path(frame, closed=True), Path(CORNERS[[0, 2, 1, 0]], closed=True)
            self.set_path(Path.make_compound_path(*rings))
        elif (box != self._shown).any():
            raster = Raster(lambda xy: self.chart.locate(xy)[0] + OUTSIDE, widened(box, 0.01))
            self.set_path(raster.region(OUTSIDE))
        self._shown = box
        super().draw(renderer)


class Canvas:
    """Nothing touches the axes before `ax` is used, so bad arguments leave no empty figure."""

    def __init__(self, space: Any, coordinates: str, ax: Axes | None, limits: Any) -> None:
        self.chart, self._given, self._limits = Chart(space, coordinates), ax, _box(limits)
        shown = [x.chart for x in (ax.patches if ax else ()) if isinstance(x, Outside)]
        self._fresh = not shown
        if shown and shown[0].coordinates != coordinates:
            raise ValueError(
                f"these axes show {shown[0].coordinates} coordinates, not {coordinates}: "
                f'pass coordinates="{shown[0].coordinates}", or draw on other axes'
            )

    @functools.cached_property
    def ax(self) -> Axes:
        ax, layout = self._given or new_axes(), self.chart.layout
        if self._fresh:
            ax.add_artist(outside := Outside(self.chart))
            ax.set_xlabel(layout.labels[0], **LITERAL)
            ax.set_ylabel(layout.labels[1], **LITERAL)
            if layout.isotropic:
                ax.set_aspect("equal")
            if layout.triangle:
                outside.set(facecolor=ax.figure.get_facecolor(), edgecolor="none")
                _triangle(ax, layout.names)
        if self._limits is not None:
            _fix(ax, self._limits)
        return ax

    def include(self, xy: Floats) -> None:
        """Widen the view to hold these places, unless it has been fixed."""
        for box in (bounds(xy), self._whole(xy)):
            if box is not None and np.isfinite(box).all():
                self.ax.update_datalim(box)
        self.ax.autoscale_view()

    def line(self, xy: Floats, box: Floats | None = None, **style: Any) -> Any:
        """A curve, of which only `box` must be in view."""
        before = self.ax.dataLim.frozen()
        (line,) = self.ax.plot(*xy.T, **style)
        self.ax.dataLim.set(before)
        self.include(xy if box is None else box)
        return line

    def dots(self, xy: Floats, **style: Any) -> None:
        marks = {"linestyle": "none", "marker": "o", "markersize": 4, "color": INK, "zorder": 3}
        self.line(xy.reshape(-1, 2), **{**marks, **style})

    def window(self, xy: Floats | None = None) -> Floats:
        """Fix the view, for a picture that fills it, and give its box."""
        ax = self.ax
        if not (ax.get_autoscalex_on() or ax.get_autoscaley_on()):
            return view(ax)
        xy = np.empty((0, 2)) if xy is None else xy
        if (whole := self._whole(xy)) is not None:
            box = widened(whole, 0.04)
        else:
            boxes = [view(ax)] if np.isfinite(ax.dataLim.get_points()).all() else []
            if np.isfinite(xy).any():
                boxes.append(self._around(xy))
            box = bounds(np.array(boxes)) if boxes else self._somewhere()
        free = [ax.get_autoscalex_on(), ax.get_autoscaley_on()]
        _fix(ax, np.where(free, box, view(ax)))
        return view(ax)

    def _whole(self, xy: Floats) -> Floats | None:
        """The box of a triangle, or of a Hilbert space that is bounded."""
        chart = self.chart
        if chart.layout.triangle:
            return bounds(CORNERS)
        if not chart.is_hilbert or chart.layout is not chart.own:
            return None
        if not hasattr(self, "_extent"):
            found = xy[np.isfinite(xy).all(axis=1)]
            centre = chart.own.point(found.mean(axis=0)) if len(found) else chart.inner_point()
            self._extent = _extent(chart, centre)
        return self._extent

    def _somewhere(self) -> Floats:
        if (centre := self.chart.inner_point()) is None:
            raise DomainError(f"no point of {self.chart.space.name} was found: give the limits")
        return self._around(self.chart.xy(centre)[None])

    def _around(self, xy: Floats) -> Floats:
        """A box round some places, whose sides are of a like length in the metric."""
        box, reach = bounds(xy), self.chart.reach(xy[:: 1 + len(xy) // 16])
        length = ((box[1] - box[0]) / reach).max() or 4.0
        half = np.fmax(0.75 * (box[1] - box[0]), 0.4 * length * reach)
        half = np.where(self.chart.layout.periods > 0, np.maximum(half, length * reach), half)
        return self._cropped(widened(box.mean(axis=0) + [[-1], [1]] * half, 0.05), xy)

    def _cropped(self, box: Floats, keep: Floats) -> Floats:
        """Without the margins that lie outside the domain, or beyond one turn of an angle."""
        half = np.where(self.chart.layout.periods > 0, self.chart.layout.periods / 2, np.inf)
        box = np.clip(box, -half, half)
        places = grid(box, np.linspace(0, 1, 65)).reshape(-1, 2)
        kept = bounds(np.vstack([places[self.chart.locate(places)[0]], keep]))
        return widened(kept, 0.02)


def _extent(chart: Chart, centre: Any) -> Floats | None:
    """Balls tend to the whole space, so their boxes settle if that is bounded."""
    if centre is None or not chart.space.contains(centre):
        return None
    try:
        balls = [chart.space.ball_boundary(centre, r, 128, errors="nan") for r in (14, 18)]
    except DomainError:  # The set holds a whole line.
        return None
    near, far = (bounds(chart.xy(ball)) for ball in balls)
    return far if (far[1] - far[0] < 1.05 * (near[1] - near[0])).all() else None


def _box(limits: Any) -> Floats | None:
    if limits is None:
        return None
    box = real_array(limits, "limits").astype(float).T
    if box.shape != (2, 2) or not np.isfinite(box).all() or not (box[0] < box[1]).all():
        raise ValueError(f"limits must be ((left, right), (bottom, top)), ascending; got {limits}")
    return box


def _fix(ax: Axes, box: Floats) -> None:
    ax.set_xlim(*box[:, 0])
    ax.set_ylim(*box[:, 1])


def _triangle(ax: Axes, names: list[str]) -> None:
    ax.set_axis_off()
    ax.add_patch(Polygon(CORNERS, fill=False, edgecolor=INK, linewidth=1, zorder=2))
    for name, corner, rise in zip(names, CORNERS, (-1, -1, 1), strict=True):
        ax.annotate(
            name, corner, (0, 4 * rise), textcoords="offset points", ha="center",
            va="bottom" if rise > 0 else "top", **LITERAL,
        )  # fmt: skip
