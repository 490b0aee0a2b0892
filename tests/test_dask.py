"""Dask arrays: lazy, chunk by chunk, and equal to the calls on NumPy arrays."""

import os
import subprocess
import sys
from fractions import Fraction

import dask
import dask.array as da
import numpy as np
import pytest
import sympy as sp
from distributed import Client, LocalCluster, as_completed, futures_of
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg
from symgeo.chunked import tasks

RNG = np.random.default_rng(0)
P, Q = RNG.uniform(0.5, 4, (2, 23, 2))
gamma, normal = sg.load("gamma"), sg.load("normal")


def lazy(array, chunks=7):
    return da.from_array(np.asarray(array), chunks=chunks)


def never_compute():
    def scheduler(*args, **options):
        raise AssertionError("a Dask array was computed")

    return dask.config.set(scheduler=scheduler)


def assert_same(found, expected):
    if isinstance(expected, tuple):
        assert type(found) is type(expected)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
        return
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert_allclose(found.compute(), expected, rtol=1e-10)


CALLS = {
    "kl": lambda p, q: normal.kl(p, q),
    "outer": lambda p, q: normal.kl(p[:, None], q[None, :5]),
    "one point": lambda p, q: normal.kl(p[0], [1.0, 2.0]),
    "with NumPy": lambda p, q: normal.kl(p, Q),
    "no rows": lambda p, q: normal.kl(p[:0], q[:0]),
    "alpha": lambda p, q: normal.renyi(P, Q, p[:, 0] / 5),
    "point": lambda p, q: normal.to_natural(p),
    "contains": lambda p, q: normal.contains(p - 1),
    "metric": lambda p, q: normal.metric(p),
    "chernoff": lambda p, q: normal.chernoff(p, q),
    "pairwise": lambda p, q: normal.pairwise(p, q[:9]),
    "nearest": lambda p, q: normal.nearest(p, q, k=9),
    "ties": lambda p, q: normal.nearest(p, q[[0, 1] * 40], k=3),
    "right": lambda p, q: normal.centroid(p),
    "left": lambda p, q: normal.centroid(p, q.T, side="left"),
    "empty chunks": lambda p, q: normal.centroid(p, 1.0 * (np.arange(23) > 15)),
    "fits": lambda p, q: normal.fit(p.T, q[:, 0]),
    "solved fit": lambda p, q: gamma.fit(p[:22, 0]),
    "scoring": lambda p, q: sg.load("gumbel").fit(p[:, 0], q[:, 0]),
    "counts": lambda p, q: sg.load("poisson").fit((p[:, 0] > 3.6).astype(int)),
    "simplex": lambda p, q: sg.load("categorical").centroid(p / p.sum(axis=1, keepdims=True)),
    "blocks": lambda p, q: sg.load("diagonal_normal").centroid((p, q)),
    "fit of blocks": lambda p, q: sg.load("diagonal_normal").fit(p),
}


@pytest.mark.parametrize("name", CALLS)
def test_calls_are_lazy_and_match_numpy(name):
    with never_compute():
        found = CALLS[name](lazy(P, (7, 1)), lazy(Q, 5))
    assert_same(found, CALLS[name](P, Q))


@pytest.mark.parametrize("chunks", [1, 7, 60])
def test_fit_of_concentrated_data_is_exact(chunks):
    x = 1e6 + 1e-3 * np.sort(RNG.normal(size=57))
    mean = sum(map(Fraction, x)) / len(x)
    variance = sum((Fraction(value) - mean) ** 2 for value in x) / len(x)
    found = normal.fit(lazy(x, chunks)).compute()
    assert_allclose(found, [float(mean), float(variance) ** 0.5], rtol=1e-10)


def test_chunks_too_small_for_a_fit_of_their_own_still_count():
    x = np.random.default_rng(0).normal(size=(30, 3))
    found = sg.load("mvn").fit(lazy(x, (2, 3)))
    assert_same(found, (x.mean(axis=0), np.cov(x.T, bias=True)))


def test_tiles_are_bounded_and_symmetric():
    with dask.config.set({"array.chunk-size": 8 * 36}):
        matrix = normal.pairwise(lazy(P, 23), measure="jeffreys")
    assert np.prod(matrix.chunksize) <= 36
    assert_array_equal(matrix.compute(), matrix.compute().T)
    assert_same(matrix, normal.jeffreys(P[:, None], P))


def test_errors_name_the_chunk_and_the_row():
    bad = P.copy()
    bad[16, 1] = -1
    for result in (normal.kl(lazy(bad), Q), normal.centroid(lazy(bad))):
        with pytest.raises(sg.DomainError, match=r"starts at \[14\].*[pP]\[2\] is outside"):
            result.compute()
    assert_same(normal.kl(lazy(bad), Q, errors="nan"), normal.kl(bad, Q, errors="nan"))
    assert_same(
        normal.nearest(lazy(bad), lazy(Q), errors="nan"), normal.nearest(bad, Q, errors="nan")
    )
    with pytest.raises(sg.DomainError, match="no maximum"):
        normal.fit(lazy(np.ones(20))).compute()
    with pytest.raises(sg.DomainError, match="shape"):
        normal.kl(lazy(P[:, :1]), Q)


@pytest.mark.parametrize(
    "call",
    [
        lambda p: normal.enclosing_ball(p),
        lambda p: normal.bregman_information(p),
        lambda p: normal.bregman_information(P, p[:, 0]),
        lambda p: normal.centroid(p, measure="fisher_rao"),
        lambda p: sg.hilbert.SiegelDisk().contains(p[:2]),
        lambda p: normal.to_scipy(p[0]),
        lambda p: normal.kl([p[0, 0], p[0, 1]], Q),
        lambda p: normal.kl([[1.0, 1.0], p[0]], Q[0]),
        lambda p: normal.kl(p[p[:, 0] > 1], Q[0]),
    ],
)
def test_the_rest_is_refused_without_computing(call):
    with never_compute(), pytest.raises(sg.Unsupported):
        call(lazy(P))


def test_a_task_uses_one_thread():
    before = sg.get_num_threads()
    assert tasks.task(lambda manifold: sg.get_num_threads(), normal)() == 1
    assert sg.get_num_threads() == before


def test_numpy_calls_import_neither_dask_nor_cuda():
    script = (
        "import sys, symgeo as sg; sg.load('normal').kl([0, 1], [[1, 2]]);"
        "assert not {'dask', 'numba.cuda', 'symgeo.chunked', 'symgeo.gpu'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_cluster_streams_more_than_its_memory_and_survives_losing_a_worker():
    theta = sp.Symbol("theta", positive=True)
    own = sg.bregman_family("reciprocal", parameters=theta, generator=1 / theta).compile()
    count, limit = 160_000_000, 2**30
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(2, threads_per_worker=1, memory_limit=limit, **options) as cluster,
        Client(cluster) as client,
    ):
        x = da.arange(1, count + 1, chunks=2_000_000, dtype=float)
        assert x.nbytes > limit
        # B(x : 1) = 1/x + x − 2, and the harmonic number is log n + γ + 1/2n − …
        sums = own.bregman(x, 1.0).map_blocks(lambda b: b.sum(keepdims=True), chunks=(1,)).persist()
        finished = as_completed(futures_of(sums))
        for _ in range(20):
            next(finished)
        assert not all(future.done() for future in futures_of(sums))
        victim = next(iter(cluster.workers.values()))
        client.sync(victim.close)
        harmonic = np.log(count) + np.euler_gamma
        assert_allclose(sums.sum().compute(), harmonic + count * (count - 3) / 2, rtol=1e-13)
        ((pid, opened),) = client.run(lambda: (os.getpid(), len(tasks._opened))).values()
        assert pid != os.getpid() and opened == 1
        assert_same(normal.fit(lazy(P[:22, 0])), normal.fit(P[:22, 0]))
        gumbel = sg.load("gumbel")
        assert_same(gumbel.fit(lazy(P[:, 0], 12).persist()), gumbel.fit(P[:, 0]))
        assert_same(normal.nearest(lazy(P), lazy(Q), 2), normal.nearest(P, Q, 2))
