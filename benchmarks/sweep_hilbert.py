"""The sweep's cases beyond a `Manifold`: Hilbert spaces, bounds for normals, and estimators."""

import functools

import numpy as np
import sympy as sp
from baselines_cone import ratios
from baselines_sets import WALK
from scipy import special
from timing import Case

import symgeo as sg

RNG = np.random.default_rng
FACETS = RNG(0).normal(size=(17, 4))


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


def disk():
    x, y = sp.symbols("x y")
    return sg.hilbert.Domain([x, y], [x**2 + y**2 < 1])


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
        lambda: h.Ellipsoid(np.zeros(9), np.eye(9)),
        functools.partial(small, n=9),
        quadratic,
    ),
    "Domain": (disk, functools.partial(small, n=2), quadratic),
    "SPDCone": (h.SPDCone, functools.partial(definite, d=11), ratios),
    "Elliptope": (h.Elliptope, correlations, ratios),
    "SiegelDisk": (h.SiegelDisk, contractions, lambda p, q: ratios(siegel(p), siegel(q))),
    "Gaussians": (h.Gaussians, normals, lambda p, q: ratios(embedded(p), embedded(q))),
}


def _each(function, *points):
    tupled = isinstance(points[0], tuple)
    return tuple(map(function, *points)) if tupled else function(*points)


def _sides(label, ours, theirs, arguments, most, compared=lambda a, b: (a, b)):
    def side(function):
        return lambda count: functools.partial(function, *arguments(count))

    pointwise = not label.startswith("learn") and "enclosing" not in label
    return Case(label, side(ours), side(theirs), most, compared, pointwise)


def _pairs(sample):
    return lambda k: [_each(lambda x: x[0] if k == 1 else x, sample(k, seed)) for seed in (1, 2)]


def hilbert_cases(name):
    make, sample, spectrum = SPACES[name]
    space, few, pairs = make(), sample(15, 3), _pairs(sample)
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

    def ball_boundary(p, radius, v):
        low, high = extremes(p, _each(np.add, p, v))
        return blend(
            p, v, np.ones_like(low), np.expm1(radius) / (high - 1 + np.exp(radius) * (1 - low))
        )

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

    def sets(count, *rest):
        return sample(max(count, 3), 1), *rest

    def spheres(count):
        p, v = tangents(count)
        return p, 0.1, v

    table = [
        (distance, pairs, True),
        (geodesic, lambda k: (*pairs(k), 0.3), False),
        (norm, tangents, False),
        (ball_boundary, spheres, False),
        (pairwise, lambda k: sets(k, few), True),
        (nearest, lambda k: sets(k, few, 3), False),
        (enclosing_ball, sets, False),
    ]
    for function, arguments, compared in table:
        label, method = f"{name}.{function.__name__}", getattr(space, function.__name__)
        yield _sides(label, method, function, arguments, most, *([] if compared else [None]))


def gaussian_cases():
    def lower_bound(p, q):
        return np.sqrt((np.log(ratios(embedded(p), embedded(q))) ** 2).sum(axis=-1) / 2)

    def upper_bound(p, q):
        shift, first, second = q[0] - p[0], np.linalg.inv(p[1]), np.linalg.inv(q[1])
        traces = ((first - second) * (q[1] - p[1])).sum(axis=(-1, -2))
        return np.sqrt((traces + np.vecdot(shift, np.matvec(first + second, shift))) / 2)

    def from_calvo_oller(x):
        mean = x[..., :-1, -1].copy()
        return mean, x[..., :-1, :-1] - mean[..., None] * mean[..., None, :]

    pairs, g = _pairs(normals), sg.gaussian
    for method, plain, arguments in (
        (g.lower_bound, lower_bound, pairs),
        (g.upper_bound, upper_bound, pairs),
        (g.calvo_oller, embedded, lambda k: pairs(k)[:1]),
        (g.from_calvo_oller, from_calvo_oller, lambda k: [embedded(pairs(k)[0])]),
    ):
        yield _sides(f"gaussian.{method.__name__}", method, plain, arguments, 50_000)


def estimator_cases():
    """Beside scikit-learn's Euclidean and Gaussian estimators, at the same number of iterations."""
    from sklearn import cluster, mixture, neighbors

    learn, m = sg.learn, sg.load("categorical")

    def data(count):
        x = special.softmax(RNG(0).normal(size=(max(count, 60), 12)), axis=1)
        return x, x[:, :4].argmax(axis=1)

    def means(make):
        return lambda x, y: make(x[:4], n_init=1, max_iter=10, tol=0).fit(x)

    def classify(make):
        return lambda x, y: make().fit(x[:2000], y[:2000]).predict(x)

    def mix(model):
        return lambda x, y: model.fit(np.log(x[:, :5] / x[:, 5:6]))

    options = {"max_iter": 10, "tol": 0, "random_state": 0}
    table = {
        "KMeans": (
            means(lambda init, **more: learn.KMeans(m, 4, init=init, **more)),
            means(lambda init, **more: cluster.KMeans(4, init=init, **more)),
        ),
        "NearestCentroid": (
            classify(lambda: learn.NearestCentroid(m)),
            classify(neighbors.NearestCentroid),
        ),
        "KNeighborsClassifier": (
            classify(lambda: learn.KNeighborsClassifier(m)),
            classify(neighbors.KNeighborsClassifier),
        ),
        "Mixture": (
            mix(learn.Mixture("mvn", 2, **options)),
            mix(mixture.GaussianMixture(2, **options)),
        ),
    }
    for name, sides in table.items():
        yield _sides(f"learn.{name}", *sides, data, 80_000, None)
