"""The sweep's cases for the bounds between normals, and for pairs of families."""

import numpy as np
from baselines_cone import ratios
from baselines_sets import Plain
from plain import spied
from sweep_hilbert import RNG, embedded, normals, pairs_of
from timing import paired

import symgeo as sg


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

    pairs, g = pairs_of(normals), sg.gaussian
    for method, plain, arguments in (
        (g.lower_bound, lower_bound, pairs),
        (g.upper_bound, upper_bound, pairs),
        (g.calvo_oller, embedded, lambda k: pairs(k)[:1]),
        (g.from_calvo_oller, from_calvo_oller, lambda k: [embedded(pairs(k)[0])]),
    ):
        yield paired(f"gaussian.{method.__name__}", method, plain, arguments, 50_000)
    solver = Plain(sg.load("mvn"), {"d": 4})
    yield paired(
        "gaussian.fisher_rao_bounds", lambda p, q: g.fisher_rao_bounds(p, q, 1e-5)[0],
        solver.fisher_rao, pairs, 50_000,
    )  # fmt: skip


def duo_cases():
    def pairs(shape):
        return lambda k: RNG(0).uniform(0.6, 2, (2, *[k] * (k > 1), *shape))

    normal, truncated = sg.load("normal"), sg.load("truncated_normal", lower=-1.0, upper=2.0)
    nested = sg.nested(truncated, normal)
    duo = sg.duo(sg.load("squared_euclidean"), sg.load("generalized_kl"))
    for label, method, shape in (
        ("nested.kl", nested.kl, (2,)),
        ("nested.bhattacharyya", nested.bhattacharyya, (2,)),
        ("duo.bregman", duo.bregman, (21,)),
        ("duo.jensen", duo.jensen, (21,)),
    ):
        ours = paired(label, method, method, pairs(shape), 10**6 // shape[0])
        yield ours._replace(theirs=lambda count, side=ours.ours: spied(side(count)))
