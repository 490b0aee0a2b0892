"""Pictures of two-dimensional families and Hilbert spaces, drawn with Matplotlib.

Each function draws on `ax`, or on a new figure, and returns the axes. Points are given in the
declared parameters; `coordinates` says whether those, θ ("natural") or η ("expectation") are drawn.

>>> import symgeo as sg
>>> from matplotlib.figure import Figure
>>> ax = sg.plot.geodesics(sg.load("normal"), [0, 1], [3, 2], ax=Figure().subplots())
>>> ax.get_xlabel(), ax.get_ylabel()
('mean', 'std')
"""

from symgeo.extras import require

require("matplotlib", "plot")

from symgeo.plot.cells import bisector, chernoff, voronoi  # noqa: E402
from symgeo.plot.curves import balls, fan, geodesics, points, simplex  # noqa: E402
from symgeo.plot.ellipses import normals  # noqa: E402
from symgeo.plot.fields import curvature, metric  # noqa: E402

__all__ = [
    "balls",
    "bisector",
    "chernoff",
    "curvature",
    "fan",
    "geodesics",
    "metric",
    "normals",
    "points",
    "simplex",
    "voronoi",
]
