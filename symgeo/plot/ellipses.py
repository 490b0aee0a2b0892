"""Bivariate normals as ellipses, along the geodesics that join two of them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from symgeo import hilbert
from symgeo.errors import DomainError
from symgeo.loading import load
from symgeo.plot.canvas import INK, LITERAL, new_axes
from symgeo.plot.chart import CIRCLE
from symgeo.plot.curves import lengths, positive, styled
from symgeo.runtime.tiers import Floats

# The label, the colour and α of each kind of geodesic
_KINDS = {
    "fisher_rao": ("Fisher–Rao", "C0", 0),
    "hilbert": ("Hilbert", "C3", None),
    "e": ("e-geodesic", "C1", 1),
    "m": ("m-geodesic", "C2", -1),
}
_BETWEEN = 16  # Points of the mean's path from one ellipse to the next


def _bivariate(p: Any, name: str) -> tuple[Floats, Floats]:
    mvn = load("mvn")
    mean, cov = mvn.formulas.space.arrays(p, name)
    if (mean.shape, cov.shape) != ((2,), (2, 2)):
        raise DomainError(
            f"{name} must be one bivariate normal, with a mean of shape (2,) and a cov of shape "
            f"(2, 2); got {mean.shape} and {cov.shape}"
        )
    return mvn._set((mean[None], cov[None]), name).complete("a picture")[0]


def _path(kind: str, p: Any, q: Any, t: Floats) -> tuple[Floats, Floats]:
    if kind not in _KINDS:
        raise ValueError(f"geodesic must be one or more of {', '.join(_KINDS)}; got {kind!r}")
    if (alpha := _KINDS[kind][2]) is None:
        return hilbert.Gaussians().geodesic(p, q, t)
    return load("mvn").geodesic(p, q, t, alpha)


def normals(
    p: Any, q: Any, geodesic: Any = tuple(_KINDS), *, count: int = 5, deviations: float = 1.0,
    ax: Axes | None = None, **style: Any,
) -> Axes:  # fmt: skip
    """The ellipses (x − μ)ᵀ Σ⁻¹ (x − μ) = deviations² of `count` normals between p and q.

    p and q are `(mean, cov)`, of shapes `(2,)` and `(2, 2)`. `geodesic` is one or more of
    "fisher_rao", "hilbert", "e" and "m". The ellipses are at equal times, and a dotted line follows
    the mean. Other keywords are properties of the lines.
    """
    p, q, count = _bivariate(p, "p"), _bivariate(q, "q"), positive(count, "count")
    circle = lengths(deviations, "deviations").item() * CIRCLE
    t = np.linspace(0, 1, (count + 1) * _BETWEEN + 1)
    kinds = [geodesic] if isinstance(geodesic, str) else geodesic
    paths = {kind: _path(kind, p, q, t) for kind in kinds}
    ax = ax or new_axes()

    def ellipse(mean: Floats, cov: Floats) -> Floats:
        return (mean + circle @ np.linalg.cholesky(cov).T).T

    for kind, (means, covs) in paths.items():
        look = styled(style, label=_KINDS[kind][0], color=_KINDS[kind][1], linewidth=1)
        for i in range(_BETWEEN, len(t) - 1, _BETWEEN):
            ax.plot(*ellipse(means[i], covs[i]), **look)
            look["label"] = None
        ax.plot(*means.T, **{**look, "linestyle": ":"})
    for mean, cov in (p, q):
        ax.plot(*ellipse(mean, cov), color=INK, linewidth=1.5)
        ax.plot(*mean, "o", color=INK, markersize=4)
    ax.set_xlabel("x[0]", **LITERAL)
    ax.set_ylabel("x[1]", **LITERAL)
    ax.set_aspect("equal")
    if len(paths) > 1:
        ax.legend(fontsize="small")
    return ax
