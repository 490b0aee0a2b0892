"""Arrays of PyTorch, CuPy and JAX on a real GPU. These tests run only if SYMGEO_TEST_GPU=1."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg

pytestmark = pytest.mark.skipif(not os.environ.get("SYMGEO_TEST_GPU"), reason="no device")
RNG = np.random.default_rng(0)
P, Q = RNG.uniform(0.5, 4, (2, 1000, 2))
normal, gamma, categorical = map(sg.load, ("normal", "gamma", "categorical"))


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(params=["torch", "cupy"])
def put(request):
    library = pytest.importorskip(request.param)
    options = {"device": "cuda"} if request.param == "torch" else {}
    return lambda array: library.asarray(np.array(array), **options)


def assert_same(found, expected):
    assert tuple(found.shape) == np.shape(expected)
    assert_allclose(np.reshape(found.tolist(), found.shape), expected, rtol=1e-10)


VIEWS = {
    "whole": lambda x: x,
    "one row": lambda x: x[3],
    "no rows": lambda x: x[:0],
    "every third": lambda x: x[1::3],
    "two axes": lambda x: x.reshape(10, 100, 2).swapaxes(0, 1),
    "columns": lambda x: x.reshape(2, 1000).T,
}


@pytest.mark.parametrize("view", VIEWS)
def test_views_give_an_array_of_the_same_library(put, view):
    p, q = VIEWS[view](put(P)), VIEWS[view](put(Q))
    found = normal.kl(p, q)
    assert type(found) is type(p) and found.device == p.device
    assert_same(found, normal.kl(VIEWS[view](P), VIEWS[view](Q)))


@pytest.mark.parametrize("dtype", ["float32", "int64", "int32", "uint8"])
def test_dtypes(put, dtype):
    p = (P + 1).astype(dtype)
    assert_same(normal.kl(put(p), put(Q)), normal.kl(p, Q))


def test_strides_of_zero_and_below(torch, cupy):
    repeated = torch.asarray(P[0], device="cuda").expand(1000, 2)
    assert_same(normal.kl(repeated, Q), normal.kl(P[0], Q))
    assert_same(normal.kl(cupy.asarray(P)[::-1, ::-1], Q), normal.kl(P[::-1, ::-1], Q))


def test_a_scalar_observation(put):
    assert_same(normal.log_density(p=put(P), x=put(0.25)), normal.log_density(p=P, x=0.25))


def test_torch_streams_are_kept_in_order(torch):
    given, p = torch.asarray(P, device="cuda"), torch.ones(P.shape, dtype=float, device="cuda")
    normal.kl(p, Q)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**9)
        found = normal.kl(p.copy_(given), Q)
    assert_same(found, normal.kl(P, Q))


def test_cupy_streams_are_kept_in_order(cupy):
    given, p, slow = cupy.asarray(P), cupy.ones(P.shape), cupy.ones((8000, 8000))
    normal.kl(p, Q), slow @ slow, cupy.copyto(p, p), cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        slow @ slow
        cupy.copyto(p, given)
        found = normal.kl(p, Q)
    assert_same(found, normal.kl(P, Q))


def test_jax_arrays():
    p = pytest.importorskip("jax").numpy.asarray(P)
    assert_allclose(normal.kl(p, Q).copy_to_host(), normal.kl(np.asarray(p), Q), rtol=1e-10)


def test_threads_do_not_share_their_errors(put):
    def attempt(k):
        try:
            return normal.kl(put(P * (-1) ** k), put(Q)).tolist()
        except sg.DomainError:
            return None

    with ThreadPoolExecutor(4) as pool:
        results = [*pool.map(attempt, range(200))]
    assert results[1::2] == [None] * 100
    assert_allclose(results[::2], [normal.kl(P, Q)] * 100, rtol=1e-10)


def test_tensors_that_cannot_be_read_say_why(torch):
    p = torch.asarray(P, device="cuda")
    for dtype in (torch.float16, torch.bfloat16):
        with pytest.raises(sg.Unsupported, match="half precision"):
            normal.kl(p.to(dtype), Q)
    with pytest.raises(RuntimeError, match="detach"):
        normal.kl(p.clone().requires_grad_(), Q)


def test_more_rows_than_threads_in_every_tier(put):
    rng = np.random.default_rng(1)
    p = 10 ** rng.uniform(-3, 6, (3_000_000, 2))
    q = p * np.exp(rng.normal(size=p.shape) * 10 ** rng.uniform(-15, 1, (len(p), 1)))
    p[::1001] = np.nan
    assert_same(gamma.kl(put(p), put(q)), gamma.kl(p, q))


@pytest.mark.parametrize(("count", "bins"), [(50_000, 3), (5000, 33), (700, 1000), (3, 300_001)])
def test_vectors_of_any_length(put, count, bins):
    rng = np.random.default_rng(bins)
    p, q = rng.dirichlet(np.ones(bins), (2, count))
    q[::3] = p[::3] + 1e-7 * (q[::3] - p[::3])
    assert_same(categorical.kl(put(p), put(q)), categorical.kl(p, q))
    assert_array_equal(categorical.kl(put(p), put(p)).tolist(), 0)
