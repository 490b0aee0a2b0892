"""Search a declared set for a point inside it, and for a segment that leaves it."""

import numpy as np

from symgeo.hilbert.slacks import Slacks
from symgeo.runtime.tiers import Floats

_SAMPLES, _SEGMENTS, _STARTS = 6000, 6000, 48
_Source = np.random.Generator


def _cloud(source: _Source, count: int, n: int, least: float, most: float) -> Floats:
    """Points at scales from 10^least to 10^most; a third of them have only positive entries."""
    points = source.normal(size=(count, n)) * 10 ** source.uniform(least, most, (count, 1))
    points[::3] = abs(points[::3])
    points[::2] *= 10 ** source.normal(size=points[::2].shape)
    return points


def _inside(slacks: Slacks, points: Floats) -> Floats:
    return points[(slacks.at(points) > 0).all(axis=1)]


def interior(slacks: Slacks) -> Floats:
    """Some points inside: none if neither sampling nor climbing the least slack finds any."""
    source, n = np.random.default_rng(0), len(slacks.x)
    points = np.concatenate([np.zeros((1, n)), _cloud(source, _SAMPLES, n, -3, 5)])
    found = _inside(slacks, points)
    if not len(found):
        order = np.argsort(-np.nan_to_num(slacks.at(points).min(axis=1), nan=-np.inf))
        for start in points[order[[0, 1, 2, 10, 100, 1000]]]:
            if len(found := _inside(slacks, _climb(slacks, start)[None])):
                break
    if not len(found):
        return found
    near = found[source.integers(len(found), size=_SAMPLES)] + _cloud(source, _SAMPLES, n, -12, 3)
    return np.concatenate([found, _inside(slacks, near)])


def _climb(slacks: Slacks, x: Floats) -> Floats:
    """Raise the least of the slacks over their slopes, at scales that follow its own size."""
    from scipy.optimize import minimize  # SciPy is slow to import.

    for _ in range(40):
        values, slopes = slacks.at(x[None])[0], np.linalg.norm(slacks.gradients(x[None])[0], axis=1)
        if (values > 0).all() or not np.isfinite([values, slopes]).all():
            break
        slopes[slopes == 0] = 1
        zoom = -(values / slopes).min() or 1e-8 * (1 + abs(x).max())
        problem = _Zoomed(slacks, x, zoom, slopes)
        limits = {"type": "ineq", "fun": problem.excess, "jac": problem.jacobian}
        aim, bounds = np.append(0 * x, -1.0), [(None, None)] * len(x) + [(None, 1)]
        z = minimize(aim.dot, aim, jac=lambda z, aim=aim: aim, bounds=bounds, constraints=limits).x
        if not z[-1] > -0.999:
            break
        x = problem.point(z)[0]
    return x


class _Zoomed:
    """The variables are a step from x and a depth, both in units of `zoom`."""

    def __init__(self, slacks: Slacks, x: Floats, zoom: float, slopes: Floats) -> None:
        self.slacks, self.x, self.zoom, self.slopes = slacks, x, zoom, slopes

    def point(self, z: Floats) -> Floats:
        return (self.x + self.zoom * z[:-1])[None]

    def excess(self, z: Floats) -> Floats:
        depths = self.slacks.at(self.point(z))[0] / self.slopes / self.zoom
        return np.nan_to_num(depths, nan=-1e6) - z[-1]

    def jacobian(self, z: Floats) -> Floats:
        rows = np.nan_to_num(self.slacks.gradients(self.point(z))[0]) / self.slopes[:, None]
        return np.column_stack([rows, -np.ones(len(rows))])


def gap(slacks: Slacks, inside: Floats) -> tuple[Floats, Floats, Floats] | None:
    """Two points inside and one between them that is not, if the search finds such."""
    source = np.random.default_rng(1)
    pool = np.concatenate([inside, _near_boundary(slacks, inside, source)])
    ends = [pool[source.integers(len(pool), size=_SEGMENTS)] for _ in range(2)]
    first, last = map(np.concatenate, zip(ends, _across(slacks, inside, source), strict=True))
    lines = np.column_stack([first, last, first])
    lines = lines[np.argsort(abs(lines).max(axis=1))]  # The smallest make the clearest example.
    for t in (0.5, 0.25, 0.75, 0.1, 0.9, 0.01, 0.99):
        for line in lines[~(slacks.least(lines, np.full(len(lines), t)) > 0)][:8]:
            a, b, between = slacks.least_exactly(np.array([line] * 3), np.array([0, 1, t]))
            if a > 0 and b > 0 and not between > 0:
                p, q, _ = np.split(line, 3)
                return p, q, p + t * (q - p)
    return None


def _near_boundary(slacks: Slacks, inside: Floats, source: _Source) -> Floats:
    x = inside[source.integers(len(inside), size=_SEGMENTS // 2)]
    v = source.normal(size=x.shape)
    low, high = np.full(len(x), -40.0), np.full(len(x), 20.0)
    for _ in range(24):
        middle = (low + high) / 2
        within = (slacks.at(x + np.exp2(middle)[:, None] * v) > 0).all(axis=1)
        low, high = np.where(within, middle, low), np.where(within, high, middle)
    return _inside(slacks, x + np.exp2(low)[:, None] * v)


def _across(slacks: Slacks, inside: Floats, source: _Source) -> tuple[Floats, Floats]:
    """Pairs inside, on either side of points that just break a constraint.

    Newton's steps, a little too long, lead to those points: also into holes that samples miss.
    """
    which = np.repeat(np.arange(len(slacks.nodes)), _STARTS)
    x, rows = inside[source.integers(len(inside), size=len(which))], np.arange(len(which))
    lengths = source.choice([1.001, 1.1, 1.5], len(x))
    for _ in range(60):
        value, slope = slacks.at(x)[rows, which], slacks.gradients(x)[rows, which]
        step = (lengths * value / (slope**2).sum(axis=1))[:, None] * slope
        x = np.where(((value > 0) & np.isfinite(step).all(axis=1))[:, None], x - step, x)
    normals = np.nan_to_num(slope / np.linalg.norm(slope, axis=1, keepdims=True))
    pairs = []
    for size in 10 ** np.linspace(-9, 4, 40):
        v = source.normal(size=x.shape)
        v = size * (v - (v * normals).sum(axis=1, keepdims=True) * normals * (len(slacks.x) > 1))
        kept = (slacks.at(x - v) > 0).all(axis=1) & (slacks.at(x + v) > 0).all(axis=1)
        pairs.append(((x - v)[kept], (x + v)[kept]))
    first, last = map(np.concatenate, zip(*pairs, strict=True))
    return first, last
