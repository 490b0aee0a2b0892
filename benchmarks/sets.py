"""Sets of points, Hilbert geometry and clustering."""

import numpy as np
import scipy.linalg
from scipy.optimize.elementwise import find_root
from scipy.spatial.distance import cdist
from scipy.special import digamma, gammaln
from timing import Row, alone, covariances, histograms, race, rows, scalars

import symgeo as sg


@rows
def pairwise_of_histograms():
    categorical, simplex, (p, q) = (
        sg.load("categorical"),
        sg.hilbert.Simplex(),
        histograms(3000, 64),
    )
    logs, count, size = np.log([p, q]), 3000**2, "3,000² × 64"
    yield race(
        f"`categorical.pairwise` KL, {size}", "the bare matrix product",
        lambda: categorical.pairwise(p, q), lambda: p @ logs[1].T, count, 1 / 1.4, None,
    )  # fmt: skip
    yield race(
        "the same, `jensen_shannon`", "`cdist`",
        lambda: categorical.pairwise(p, q, "jensen_shannon"),
        lambda: cdist(p[:100], q, "jensenshannon") ** 2, count, 10, their_count=count / 30,
    )  # fmt: skip
    yield race(
        f"`Simplex().pairwise`, {size}", "`cdist`, Chebyshev", lambda: simplex.pairwise(p, q),
        lambda: cdist(*logs, "chebyshev"), count, 3, None,
    )  # fmt: skip


@rows
def chernoff():
    gamma, (p, q) = sg.load("gamma"), scalars(10**5)

    def cumulant(shape, rate):
        return gammaln(shape) - shape * np.log(rate)

    def slope(alpha, k, r, dk, dr, rise):
        k, r = k + alpha * dk, r + alpha * dr
        return dk * (digamma(k) - np.log(r)) - dr * k / r - rise

    def theirs():
        rise = cumulant(*p.T) - cumulant(*q.T)
        return find_root(slope, (0, 1), args=(*q.T, *(p - q).T, rise), tolerances={"xatol": 1e-9}).x

    work = "`gamma.chernoff`, 10⁵ pairs"
    yield race(work, "`find_root`", lambda: gamma.chernoff(p, q).alpha, theirs, 10**5, 10, 1e-5)


@rows
def sets_of_covariances():
    from pyriemann.geometry.distance import pairwise_distance
    from pyriemann.geometry.mean import mean_riemann

    m, (p, q) = sg.load("centered_mvn"), covariances(300, 8)
    yield race(
        "`centered_mvn.pairwise` distances, 300², d = 8", "pyRiemann",
        lambda: m.pairwise(p, q, "fisher_rao"), lambda: pairwise_distance(p, q) / 2**0.5, 300**2, 3,
    )  # fmt: skip
    many = covariances(1000, 8)[0]
    yield race(
        "Fisher–Rao mean of 1,000, d = 8", "pyRiemann",
        lambda: m.centroid(many, measure="fisher_rao"), lambda: mean_riemann(many), 1, 3, 1e-5,
    )  # fmt: skip


@rows
def hilbert_cone():
    cone, m = sg.hilbert.SPDCone(), sg.load("centered_mvn")
    for d, count in ((2, 10**5), (8, 20000), (32, 1000), (256, 16)):
        p, q = covariances(count, d)
        yield race(
            f"`SPDCone().distance`, d = {d}", "`centered_mvn.fisher_rao`",
            lambda p=p, q=q: cone.distance(p, q), lambda p=p, q=q: m.fisher_rao(p, q),
            count, 1, None,
        )  # fmt: skip

    def loop():
        return [
            np.ptp(np.log(scipy.linalg.eigh(*x, eigvals_only=True))) for x in zip(p, q, strict=True)
        ]

    yield race(
        "`SPDCone().distance`, d = 256",
        "an `eigh` loop",
        lambda: cone.distance(p, q),
        loop,
        count,
        2,
    )


@rows
def k_means():
    from sklearn.cluster import KMeans

    x, categorical = histograms(10**5, 64)[0], sg.load("categorical")

    def iteration(make):
        """The difference of a long fit and a short one leaves out what a fit does once."""
        long, short = (alone(lambda n=n: make(n).fit(x)) for n in (25, 5))
        assert make(25).fit(x).n_iter_ == 25
        return (long - short) / 20

    options = {"init": x[:32], "n_init": 1, "tol": 0}
    ours = iteration(lambda n: sg.learn.KMeans(categorical, 32, max_iter=n, **options))
    theirs = iteration(lambda n: KMeans(32, max_iter=n, **options))
    yield Row(
        "Bregman k-means, an iteration, 10⁵ × 64, k = 32",
        "Euclidean `KMeans`",
        ours,
        theirs,
        1 / 1.5,
    )
    model, points = (
        sg.learn.KMeans(sg.load("gamma"), 3, measure="fisher_rao", random_state=0),
        scalars(200)[0],
    )
    yield Row(
        "Fisher–Rao k-means, 200 gammas, k = 3", "the limit", alone(lambda: model.fit(points)), 1, 1
    )
