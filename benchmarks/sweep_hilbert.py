"""The sweep's cases for the Hilbert spaces."""

import functools

import numpy as np
import sympy as sp
from baselines_cone import ratios
from baselines_sets import WALK
from scipy import special
from timing import paired

import symgeo as sg

RNG = np.random.default_rng
FACETS = RNG(0).normal(size=(17, 4))
CENTER, AXES = RNG(1).normal(size=9), RNG(2).normal(size=(9, 9)) + 6 * np.eye(9)
UNDONE = np.linalg.inv(AXES)


def definite(count, seed, d):
    factors = RNG(seed).normal(size=(count, d, 2 * d + 3))
    return factors @ factors.mT


def correlations(count, seed):
    x = definite(count, seed, 6)
    scales = x.diagonal(axis1=1, axis2=2) ** -0.5
    return x * scales[:, None] * scales[..., None]


def contractions(count, seed):
    w = RNG(seed).uniform(-0.1, 0.1, (count, 3, 3, 2)) @ [1, 1j]
    return w + w.mT


def normals(count, seed):
    return RNG(seed).normal(size=(count, 4)), definite(count, seed, 4)


def small(count, seed, n):
    return RNG(seed).uniform(-0.15, 0.15, (count, n))


def embedded(p):
    mean, cov = p
    column = np.concatenate([mean, np.ones_like(mean[..., :1])], axis=-1)
    out = column[..., None] * column[..., None, :]
    out[..., :-1, :-1] += cov
    return out


def siegel(w):
    one = np.broadcast_to(np.eye(w.shape[-1]), w.shape)
    return np.block([[one, w], [w.conj(), one]])


def slacks(x):
    return np.concatenate([1 - x @ FACETS.T, np.ones_like(x[..., :1])], axis=-1)


def quadratic(p, q):
    """The ratios in the unit ball, which are e^±r for Klein's distance r."""
    pp, pq, qq = (1 - np.vecdot(a, b) for a, b in ((p, p), (p, q), (q, q)))
    root = np.sqrt(pq * pq - pp * qq)
    return np.stack([pq + root, pq - root], axis=-1) / pp[..., None]


def rounded(x):
    """The map of the ellipsoid onto the unit ball."""
    return (x - CENTER) @ UNDONE


def disk():
    x, y = sp.symbols("x y")
    return sg.hilbert.Domain([x, y], [x**2 + y**2 < 1])


def _definite(x):
    return np.linalg.eigvalsh(x)[..., 0] > 0


def _in_ball(x):
    return np.vecdot(x, x) < 1


INSIDE = {
    "Simplex": lambda p: (p >= 0).all(axis=-1) & (abs(p.sum(axis=-1) - 1) < 1e-5),
    "Orthant": lambda p: (p >= 0).all(axis=-1),
    "Polytope": lambda p: (p @ FACETS.T < 1).all(axis=-1),
    "Ellipsoid": lambda p: _in_ball(rounded(p)),
    "Domain": _in_ball,
    "SPDCone": _definite,
    "Elliptope": _definite,
    "SiegelDisk": lambda w: _definite(siegel(w)),
    "Gaussians": lambda p: _definite(p[1]),
}
h = sg.hilbert
# A space, its points, and the ratios whose extremes give the distance
SPACES = {
    "Simplex": (h.Simplex, lambda k, s: RNG(s).dirichlet(np.ones(23), k), lambda p, q: q / p),
    "Orthant": (h.Orthant, lambda k, s: RNG(s).lognormal(size=(k, 6)), lambda p, q: q / p),
    "Polytope": (
        lambda: h.Polytope(FACETS, np.ones(17)),
        functools.partial(small, n=4),
        lambda p, q: slacks(q) / slacks(p),
    ),
    "Ellipsoid": (
        lambda: h.Ellipsoid(CENTER, AXES.T @ AXES),
        lambda k, s: CENTER + small(k, s, 9) @ AXES,
        lambda p, q: quadratic(rounded(p), rounded(q)),
    ),
    "Domain": (disk, functools.partial(small, n=2), quadratic),
    "SPDCone": (h.SPDCone, functools.partial(definite, d=11), ratios),
    "Elliptope": (h.Elliptope, correlations, ratios),
    "SiegelDisk": (h.SiegelDisk, contractions, lambda p, q: ratios(siegel(p), siegel(q))),
    "Gaussians": (h.Gaussians, normals, lambda p, q: ratios(embedded(p), embedded(q))),
}


def _each(function, *points):
    tupled = isinstance(points[0], tuple)
    return tuple(map(function, *points, strict=True)) if tupled else function(*points)


def pairs_of(sample):
    return lambda k: [_each(lambda x: x[0] if k == 1 else x, sample(k, seed)) for seed in (1, 2)]


def hilbert_cases(name):
    make, sample, spectrum = SPACES[name]
    space, few, pairs = make(), sample(15, 3), pairs_of(sample)
    most = 10**6 // sum(np.size(x) for x in space.space.arrays(sample(1, 0), "p"))

    def extremes(p, q):
        values = spectrum(p, q)
        return values.min(axis=-1), values.max(axis=-1)

    def distance(p, q):
        low, high = extremes(p, q)
        return np.log(high / low)

    def blend(p, q, a, b):
        def part(x, y):
            axes = (..., *[None] * (x.ndim - np.ndim(a)))
            return np.asarray(a)[axes] * x + np.asarray(b)[axes] * y

        return _each(part, p, q)

    def geodesic(p, q, t):
        low, high = extremes(p, q)
        a, b = high * low**t - low * high**t, high**t - low**t
        return blend(p, q, a / (a + b), b / (a + b))

    def tangents(count):
        p, q = pairs(count)
        return p, _each(np.subtract, q, p)

    def norm(p, v):
        low, high = extremes(p, _each(np.add, p, v))
        return high - low

    def reach(radius, low, high):
        return np.expm1(radius) / (high - 1 + np.exp(radius) * (1 - low))

    def ball_boundary(p, radius, v):
        low, high = extremes(p, _each(np.add, p, v))
        return blend(p, v, np.ones_like(low), reach(radius, low, high))

    def pairwise(P, Q):
        return distance(_each(lambda x: x[:, None], P), Q)

    def nearest(P, Q, k):
        values = pairwise(P, Q)
        return np.sort(np.take_along_axis(values, np.argpartition(values, k)[:, :k], 1))

    def enclosing_ball(P):
        """Bădoiu and Clarkson's steps, which reach about 1e-3 where they do not stall."""
        c = _each(lambda x: x[0], P)
        for k in range(2, 2 + WALK):
            far = np.nanargmax(distance(c, P))
            c = geodesic(c, _each(lambda x, far=far: x[far], P), 1 / k)
        return c

    def contains(p):
        return INSIDE[name](p)

    def voronoi(P, sites):
        return pairwise(P, sites).argmin(axis=1)

    def crossings(site, others, directions):
        """By 45 bisections of the radius, up to 20."""
        low, high = extremes(site, _each(np.add, site, directions))
        site = _each(lambda x, v: np.broadcast_to(x, v.shape), site, directions)
        radius = np.zeros_like(low)
        for k in range(1, 46):
            trial = radius + 20 * 0.5**k
            x = blend(site, directions, 1 + 0 * low, reach(trial, low, high))
            radius = np.where(pairwise(x, others).min(axis=1) > trial, trial, radius)
        return x

    def cell_boundary(sites, index, directions):
        others = _each(lambda x: np.delete(x, index, 0), sites)
        return crossings(_each(lambda x: x[index], sites), others, directions)

    def voronoi_cell(sites, index, directions):
        return cell_boundary(sites, index, directions)

    def bisector(p, q, directions):
        return crossings(p, _each(lambda x: x[None], q), directions)

    def to_normed(p):
        logs = np.log(p)
        return logs - logs.mean(axis=-1, keepdims=True)

    def from_normed(x):
        return special.softmax(x, axis=-1)

    def rays(count):
        return _each(lambda x, site: x - site[0], sample(max(count, 3), 1), few)

    def sets(count, *rest):
        return sample(max(count, 3), 1), *rest

    def spheres(count):
        p, v = tangents(count)
        return p, 0.1, v

    ends = [_each(lambda x, k=k: x[k], few) for k in (0, 1)]
    table = [
        (contains, lambda k: pairs(k)[:1], True),
        (distance, pairs, True),
        (geodesic, lambda k: (*pairs(k), 0.3), False),
        (norm, tangents, False),
        (ball_boundary, spheres, False),
        (pairwise, lambda k: sets(k, few), True),
        (nearest, lambda k: sets(k, few, 3), False),
        (voronoi, lambda k: sets(k, few), True),
        (enclosing_ball, sets, False),
        (cell_boundary, lambda k: (few, 0, rays(k)), False),
        (voronoi_cell, lambda k: (few, 0, rays(k)), False),
        (bisector, lambda k: (*ends, rays(k)), False),
    ]
    if hasattr(space, "to_normed"):
        table += [(x, lambda k: pairs(k)[:1], True) for x in (to_normed, from_normed)]
    for function, arguments, compared in table:
        label, method = f"{name}.{function.__name__}", getattr(space, function.__name__)
        yield paired(label, method, function, arguments, most, compared, function != enclosing_ball)
