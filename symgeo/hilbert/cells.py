"""Directions round a point of a two-dimensional space, and the edges of Voronoi cells."""

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from symgeo.errors import DomainError
from symgeo.runtime.tiers import Floats
from symgeo.sets import tracing
from symgeo.sets.points import PointSet

if TYPE_CHECKING:
    from symgeo.hilbert.base import HilbertSpace

SPOKES = 256
_HORIZON = 20.0  # This much past the other sites, a ray is about e⁻²⁰ from the boundary.
ROUGH, _FAR = 1e-4, 6.0  # A tolerance that mostly tells the nearer site, and where it is tried
_TIE = 2.0**-36  # Bisectors can be whole regions, in which rounding must not pick the nearer site.


def compass(norm: Callable[[Floats], Floats], count: int, corners: Any = ()) -> Floats:
    """Directions once round the plane: both ways along `corners`, and evenly round the ball."""
    spokes = _circle(SPOKES)
    for _ in range(4):  # Each pass fits an ellipse better to the unit ball, however thin it is.
        if not (norms := norm(spokes)).all():
            raise DomainError("the set holds a whole line, so its balls have no end")
        frame = np.linalg.qr(spokes / norms[:, None], mode="r")
        spokes = _circle(SPOKES) @ frame
    corners = np.reshape(corners, (-1, 2))
    spokes = np.concatenate([_circle(count) @ frame, corners, -corners])
    spokes = spokes[np.unique(np.arctan2(spokes[:, 1], spokes[:, 0]), return_index=True)[1]]
    return np.concatenate([spokes, spokes[:1]])


def _circle(count: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def split(sites: PointSet, index: int) -> tuple[Any, PointSet]:
    """One site, and the others."""
    count = len(sites.complete("a Voronoi cell"))
    if not -count <= operator.index(index) < count:
        raise DomainError(f"index must pick one of the {count} sites, got {index}")
    return sites[index], sites.subset(np.delete(np.arange(count), index))


def edge(
    space: "HilbertSpace", site: Any, others: PointSet, rays: PointSet, *, closed: bool
) -> Any:
    """Where each ray from `site` is first as near to another site.

    Along a geodesic the site's lead only shrinks, so there is one such place. A ray that has none
    gets NaN or, if `closed`, its end.
    """
    apart = space.distance(site, others[:])
    if not apart.all():
        raise DomainError("two sites are at distance 0, so no boundary divides their cells")
    horizon = _HORIZON + min(apart[np.isfinite(apart)].max(initial=0), _HORIZON / 2)
    horizon += apart.min(initial=np.inf) / 2 if np.isfinite(apart).any() else 0

    def ray(t: Floats, rows: Any) -> Any:
        return space.ball_boundary(
            site, np.where(t <= horizon, t, np.nan), rays[rows], errors="nan"
        )

    def distances(measure: Callable[..., Floats], t: Floats, rows: Any) -> tuple[Floats, Floats]:
        """To the site, and to each of the others."""
        x = ray(t, rows)
        own = measure(x, site, errors="nan")
        return own * (1 + _TIE), measure(x, others[:, None], errors="nan")

    def excess(t: Floats, rows: Any) -> Floats:
        gaps, open_ = np.empty(len(t)), ~(t > _FAR)
        if len(far := np.flatnonzero(~open_)):
            own, rivals = distances(rough, t[far], rows[far])
            gaps[far] = own - rivals.min(axis=0, initial=np.inf)
            open_[far] = abs(gaps[far]) <= 3 * ROUGH * own
        if open_.any():
            own, rivals = distances(space.distance, t[open_], rows[open_])
            gaps[open_] = own - rivals.min(axis=0, initial=np.inf)
        return gaps

    rough = functools.partial(space._rough_distance, beyond=space._apart)
    space.ball_boundary(site, 0, rays[:])  # It refuses a direction of norm 0.
    times = np.full(len(rays), np.nan)
    # Points near the boundary are costly, so a ray goes there only if need be, and only once.
    undecided = np.arange(len(rays))
    for reach in (_FAR, horizon):
        undecided = undecided[excess(np.full(len(undecided), reach), undecided) < 0]
    crossing = np.delete(np.arange(len(rays)), undecided)
    if len(crossing):
        first = np.full(len(crossing), apart.min(initial=1))
        times[crossing] = tracing.crossings(lambda t, rows: excess(t, crossing[rows]), first)
    return ray(np.nan_to_num(times, nan=_HORIZON) if closed else times, slice(None))
