"""The metric as a field of ellipses, and curvature as a map."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.collections import PolyCollection
from scipy.ndimage import distance_transform_edt

from symgeo.errors import DomainError, Unsupported
from symgeo.plot.canvas import Canvas
from symgeo.plot.chart import Chart
from symgeo.plot.curves import lengths, positive
from symgeo.plot.layout import CORNERS
from symgeo.plot.sampling import grid
from symgeo.runtime.tiers import Floats

_PIXELS = 160


def _located(chart: Chart, places: Floats) -> tuple[Any, Any]:
    inside, point = chart.locate(places)
    if not inside.any():
        raise DomainError(f"the view holds no point of {chart.space.name}: give other limits")
    return inside, point


def _lattice(chart: Chart, box: Floats, count: int) -> Floats:
    """The middles of equal squares or, in a view of the whole triangle, of equal triangles."""
    if chart.layout.triangle and ((box[0] <= CORNERS) & (box[1] >= CORNERS)).all():
        steps = [(i, j, count - 1 - i - j) for i in range(count) for j in range(count - i)]
        return (np.array(steps) + 1 / 3) / count @ CORNERS
    return grid(box, (np.arange(count) + 0.5) / count).reshape(-1, 2)


def metric(
    space: Any, P: Any = None, radius: float | None = None, *, count: int = 9,
    coordinates: str = "parameters", limits: Any = None, ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """Tissot's ellipses {v : g(v, v) = radius²}; in a Hilbert space, the balls of its norm.

    They stand at the points P, or on a grid of `count` a side. All have the same radius, which by
    default keeps most of them apart and is in the label of their `PolyCollection`. Other keywords
    are properties of that.
    """
    canvas = Canvas(space, coordinates, ax, limits)
    chart, count = canvas.chart, positive(count, "count")
    radius = None if radius is None else lengths(radius, "radius").item()
    given = None if P is None else chart.read(P, "P").complete("a field of ellipses")[:]
    box = canvas.window(None if given is None else chart.xy(given))
    at = _located(chart, _lattice(chart, box, count))[1] if given is None else given
    pairs = zip(chart.xy(at), chart.unit_balls(at), strict=True)
    shapes = [(xy, ball) for xy, ball in pairs if np.isfinite(xy + ball).all()]
    if not shapes:
        raise DomainError("the metric is infinite at these points: take some inside the domain")
    if radius is None:
        widths = [abs(ball / (box[1] - box[0])).max() for _, ball in shapes]
        radius = float(f"{0.42 / count / np.percentile(widths, 90):.2g}")
    look: dict[str, Any] = {"facecolor": ("C0", 0.2), "edgecolor": "C0"}
    look |= {"label": f"radius {radius:g}"} | normalize_kwargs(style, PolyCollection)
    outlines = [xy + radius * ball for xy, ball in shapes]
    canvas.ax.add_collection(PolyCollection(outlines, **look), autolim=False)
    return canvas.ax


def curvature(
    space: Any, *, colorbar: bool = True, coordinates: str = "parameters", limits: Any = None,
    ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The scalar curvature, twice the Gaussian one, as a map. Other keywords go to `imshow`."""
    canvas = Canvas(space, coordinates, ax, limits)
    chart = canvas.chart
    if chart.is_hilbert:
        raise Unsupported(
            f"{space.name} has a norm but no metric tensor, so it has no scalar curvature: "
            "`metric` draws the norm"
        )
    box = canvas.window()
    inside, at = _located(chart, grid(box, (np.arange(_PIXELS) + 0.5) / _PIXELS).reshape(-1, 2))
    values = np.full(inside.shape, np.nan)
    values[inside] = space.scalar_curvature(at, errors="nan")
    known = values[np.isfinite(values)]
    if not len(known):
        raise DomainError(f"the curvature of {space.name} is not finite anywhere in the view")
    low, high = np.percentile(known, [1, 99])  # A pole must not take all the colours.
    constant = high - low <= 1e-8 * abs(high) + 1e-15  # Nor must rounding.
    if constant:
        middle = float(f"{high:.8g}") if abs(high) > 1e-15 else 0.0
        low, high = middle - (abs(middle) or 1), middle + (abs(middle) or 1)
    # Colours run on under the cover of the outside, whose edge is sharper than these pixels.
    nearest = distance_transform_edt(
        ~inside.reshape(_PIXELS, -1), return_distances=False, return_indices=True
    )
    look: dict[str, Any] = {} if "norm" in style else {"vmin": low, "vmax": high}
    look |= {"extent": tuple(box.T.ravel()), "aspect": canvas.ax.get_aspect()}
    look |= {"interpolation": "bilinear", **style}
    pixels = values.reshape(_PIXELS, -1)[tuple(nearest)]
    image = canvas.ax.imshow(pixels, origin="lower", **look)
    if colorbar:
        bar: dict[str, Any] = {"ticks": [middle]} if constant else {"extend": "both"}
        canvas.ax.figure.colorbar(image, ax=canvas.ax, label="scalar curvature", **bar)
    return canvas.ax
