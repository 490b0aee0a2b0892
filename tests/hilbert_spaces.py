"""Each Hilbert space with a sampler, and an mpmath oracle that follows the definitions."""

import functools
from typing import NamedTuple

import mpmath
import numpy as np
import sympy as sp

import symgeo as sg

mp = mpmath.mp.clone()
mp.dps = 60
x, y = sp.symbols("x y")
A = np.array([[1, 0], [0, 1], [-1, 0], [0, -1], [-1.317, -0.8344], [-0.6504, 1.415]])
B = np.array([1.497, 1.836, 1.15, 1.747, 1.515, 1.3])
CENTER = np.array([1.1, -1.2, 0.6])
SHAPE = np.array([[1.582, -0.4434, -0.3495], [-0.4434, 1.3, -0.08], [-0.3495, -0.08, 0.94]])


def matrix(a):
    return mp.matrix(np.asarray(a).tolist())


def spread(ratios):
    return mp.log(max(ratios) / min(ratios))


def of_entries(p, q):
    return spread([mp.mpf(b) / a for a, b in zip(p, q, strict=True)])


def of_pencil(p, q):
    whitener = mp.cholesky(p) ** -1
    return spread(list(mp.eigh(whitener * q * whitener.H, eigvals_only=True)))


def of_matrices(p, q):
    return of_pencil(matrix(p), matrix(q))


def of_slacks(p, q):
    return of_entries(*(matrix(B) - matrix(A) * matrix(z) for z in (p, q)))


def of_klein(p, q):
    p, q, w = matrix(p) - matrix(CENTER), matrix(q) - matrix(CENTER), matrix(SHAPE) ** -1
    pp, pq, qq = (1 - (a.T * w * b)[0] for a, b in ((p, p), (p, q), (q, q)))
    return 2 * mp.acosh(pq / mp.sqrt(pp * qq))


def of_normals(p, q):
    def embedded(mean, cov):
        column = matrix([*mean, 1])
        return matrix(np.pad(cov, (0, 1))) + column * column.T

    return of_pencil(embedded(*p), embedded(*q))


def of_contractions(p, q):
    one = np.eye(len(p))
    return of_pencil(*(matrix(np.block([[one, w], [w.conj().T, one]])) for w in (p, q)))


def by_bisection(inside):
    """The log cross-ratio, with both ends of the chord found by bisection."""

    def funk(p, q):
        low, high = mp.mpf(-150), mp.mpf(150)
        for _ in range(70):
            middle = (low + high) / 2
            low, high = (middle, high) if inside(*(q + 2**middle * (q - p))) else (low, middle)
        return mp.log1p(2**-low)

    return lambda p, q: funk(matrix(p), matrix(q)) + funk(matrix(q), matrix(p))


def covariances(rng, count, d=3):
    roots = rng.normal(size=(count, d, 2 * d))
    squares = roots @ roots.mT
    return (squares + squares.mT) / 2


def correlations(rng, count, d=3):
    squares = covariances(rng, count, d)
    variances = squares.diagonal(axis1=1, axis2=2)
    return squares / np.sqrt(variances[:, None] * variances[:, :, None])


def contractions(rng, count):
    w = rng.normal(size=(count, 2, 2)) + 1j * rng.normal(size=(count, 2, 2))
    w = w + w.mT
    return w * (rng.uniform(0.1, 0.95, count) / np.linalg.norm(w, 2, axis=(1, 2)))[:, None, None]


def in_box(name, n, middle=0.0):
    def sample(rng, count):
        points = middle + rng.uniform(-2, 2, (60 * count, n))
        return points[CASES[name].space.contains(points)][:count]

    return sample


class Case(NamedTuple):
    make: object
    sample: object
    oracle: object

    @property
    def space(self):
        return _made(self.make)


@functools.cache
def _made(make):
    return make()


h = sg.hilbert
CASES = {
    "simplex": Case(h.Simplex, lambda rng, k: rng.dirichlet(np.ones(5), k), of_entries),
    "orthant": Case(h.Orthant, lambda rng, k: rng.lognormal(size=(k, 4)), of_entries),
    "polytope": Case(lambda: h.Polytope(A, B), in_box("polytope", 2), of_slacks),
    "ellipsoid": Case(lambda: h.Ellipsoid(CENTER, SHAPE), in_box("ellipsoid", 3, CENTER), of_klein),
    "cone": Case(h.SPDCone, covariances, of_matrices),
    "elliptope": Case(h.Elliptope, correlations, of_matrices),
    "siegel": Case(h.SiegelDisk, contractions, of_contractions),
    "normals": Case(
        h.Gaussians, lambda rng, k: (rng.normal(size=(k, 2)), covariances(rng, k, 2)), of_normals
    ),
    "quadratic": Case(
        lambda: h.Domain([x, y], [y > x**2 - 1, x + y < 2]),
        in_box("quadratic", 2),
        by_bisection(lambda a, b: b > a**2 - 1 and a + b < 2),
    ),
    "curved": Case(
        lambda: h.Domain([x, y], [y > sp.exp(x) - 2, x**4 + y**4 < 9, y < 1]),
        in_box("curved", 2),
        by_bisection(lambda a, b: a**4 + b**4 < 9 and mp.exp(a) - 2 < b < 1),
    ),
}


def each(function, *points):
    """`function` on arrays, or on each block of tuples."""
    if isinstance(points[0], tuple):
        return tuple(function(*blocks) for blocks in zip(*points, strict=True))
    return function(*points)


def pick(points, index):
    return each(lambda array: array[index], points)


def drawn(name, sets, count, seed=0):
    rng = np.random.default_rng(seed)
    return CASES[name].space, *(CASES[name].sample(rng, count) for _ in range(sets))
