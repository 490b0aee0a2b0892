"""The CUDA target against the CPU's results: on the simulator, or on a GPU if SYMGEO_TEST_GPU=1.

The simulator is chosen when Numba is imported, so the tests run in a process of their own.
"""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg

SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"
RNG = np.random.default_rng(0)
P, Q = RNG.uniform(0.5, 4, (2, 7, 2))
V, W = RNG.dirichlet(np.ones(5), (2, 4))
X, Y = RNG.dirichlet(np.ones(70), (2, 4))  # So long that a block of threads shares each
gamma, normal, categorical = map(sg.load, ("gamma", "normal", "categorical"))


def test_on_the_simulator():
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        f"{__file__}::TestDevice",
    ]
    environment = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1", "PYTEST_ADDOPTS": ""}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout + done.stderr


def device(array):
    from numba import cuda

    return cuda.to_device(np.array(array))


def host(array):
    return array


def assert_same(found, expected):
    pairs = zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]
    for a, b in pairs:
        assert a.shape == np.shape(b)
        assert_allclose(a.copy_to_host(), b, rtol=1e-10)


CALLS = {
    "kl": lambda put: gamma.kl(put(P), put(Q)),
    "near and equal": lambda put: gamma.kl(
        put(P), put(P * (1 + 10.0 ** -np.arange(2, 23, 3))[:, None])
    ),
    "huge shapes": lambda put: gamma.kl(put([[1e9, 1e9]]), put([[2e9, 2e9]])),
    "one pair": lambda put: normal.kl(put(P[0]), Q[0]),
    "no rows": lambda put: normal.kl(put(P[:0]), Q[0]),
    "broadcast": lambda put: normal.kl(put(P[:, None]), put(Q[:3])),
    "dtypes": lambda put: normal.kl(put(P.astype("float32")), put([[1, 2]])),
    "constants": lambda put: sg.load("binomial", trials=10).kl(put(V[0]), 0.3),
    "renyi beyond": lambda put: normal.renyi(put(P), put(Q), 3.0),
    "renyi at 1": lambda put: normal.renyi(put(P), put(Q), 1),
    "distance": lambda put: normal.fisher_rao(put(P), put(Q)),
    "coordinates": lambda put: gamma.to_expectation(put(P)),
    "bessel": lambda put: sg.load("von_mises").kl(put(P), put(Q)),
    "vectors": lambda put: categorical.kl(put([*V, [0, 0, 0.5, 0.5, 0]]), put(W[0])),
    "infinite": lambda put: categorical.kl(put(V), put([0, 0, 0.5, 0.5, 0])),
    "near vectors": lambda put: categorical.kl(put(V), put(V + 1e-9 * (W - V))),
    "vector result": lambda put: categorical.to_natural(put(V)),
    "blocks": lambda put: sg.load("diagonal_normal").to_natural((put(V), put(W))),
    "long vectors": lambda put: categorical.kl(
        put(X), put([Y[0], X[1], X[2] + 1e-9 * Y[2], np.eye(70)[3]])
    ),
    "long results": lambda put: categorical.to_natural(put([X[0], -X[1], X[2]]), errors="nan"),
    "long with nan": lambda put: categorical.kl(put([X[0], [*X[1, :-1], np.nan]]), put(Y[0])),
    "long logits": lambda put: sg.load("categorical_logits").kl(put(900 * X), put(900 * Y)),
    "long softmax": lambda put: sg.load("categorical_logits").to_expectation(put(900 * X)),
    "long blocks": lambda put: sg.load("diagonal_normal").kl((put(X), put(Y)), (Y[0], X[0])),
    "long pairwise": lambda put: categorical.pairwise(put(X), put(Y[:2]), measure="hellinger"),
    "pairwise": lambda put: normal.pairwise(put(P), put(Q[:3])),
    "pairwise self": lambda put: categorical.pairwise(put(V), measure="hellinger"),
    "pairwise from host": lambda put: normal.pairwise(P, put(Q)),
    "nan": lambda put: normal.kl(put([[np.nan, 1], [0, 1]]), put(Q[0])),
    "excused": lambda put: normal.kl(put([[0, -1.0], [0, 1]]), put(Q[0]), errors="nan"),
}


@pytest.mark.skipif(not (SIMULATED or os.environ.get("SYMGEO_TEST_GPU")), reason="no device")
class TestDevice:
    @pytest.mark.parametrize("name", CALLS)
    def test_matches_the_cpu(self, name):
        assert_same(CALLS[name](device), CALLS[name](host))

    @pytest.mark.parametrize(
        "call",
        [
            lambda put: normal.kl(put([[0, 1], [0, 1], [0, -2.0]]), put(P[:, None])),
            lambda put: normal.from_natural(put([[1.0, -1], [1, 1], [1, 2]])),
            lambda put: categorical.kl(put(V), put(2 * W)),
            lambda put: categorical.kl(put(X), put([*Y[:3], -Y[3]])),
            lambda put: normal.kl(put(V), Q),
        ],
    )
    def test_errors_are_those_of_the_cpu(self, call):
        messages = []
        for put in (device, host):
            with pytest.raises(sg.DomainError) as caught:
                call(put)
            messages.append(str(caught.value))
        assert messages[0] == messages[1]

    def test_only_rows_that_need_mpmath_visit_the_host(self, monkeypatch):
        from symgeo.gpu.launch import _Call

        fetch, fetched = _Call._fetch, []
        monkeypatch.setattr(_Call, "_fetch", lambda self, x: fetched.append(x) or fetch(self, x))
        p = np.array([[2.0, 1.0], [1e40, 1e40], [np.nan, 1.0], [3.0, 2.0]])
        q = np.array([[3.0, 1.0], [2e40, 2e40], [1.0, 1.0], [3.0, 2.0 + 1e-9]])
        found = gamma.kl(device(p), device(q))
        assert_array_equal(np.concatenate(fetched) >> 2, [1])
        assert_same(found, gamma.kl(p, q))
        # In the limit the two are normals with one mean, and variances in the ratio 2.
        assert_allclose(found.copy_to_host()[1], (1 - np.log(2)) / 2, rtol=1e-10)

    @pytest.mark.parametrize(
        "call",
        [
            lambda p: gamma.fisher_rao(p, p),
            lambda p: gamma.from_expectation(p),
            lambda p: normal.centroid(p),
            lambda p: normal.nearest(p, p),
            lambda p: normal.chernoff(p, p),
            lambda p: normal.pairwise(p, measure="chernoff"),
            lambda p: normal.fit(p),
            lambda p: normal.kl([p, p], Q),
            lambda p: normal.renyi(P, Q, device(P[:, 0])),
            lambda p: normal.renyi(p, Q, np.linspace(0, 1, 7)),
            lambda p: sg.load("logdet").kl(device(np.eye(2)), np.eye(2)),
        ],
    )
    def test_the_rest_is_refused(self, call):
        with pytest.raises(sg.Unsupported):
            call(device(P))

    @pytest.mark.skipif(not SIMULATED, reason="it stands in for the driver")
    def test_a_tensor_gives_a_tensor_after_its_stream_is_done(self, monkeypatch):
        from numba import cuda

        class Tensor:
            __module__, __cuda_array_interface__ = "torch", None

            def __init__(self, memory):
                self.memory, self.device = memory, SimpleNamespace(index=0)

        p = Tensor(device(np.ones_like(P)))
        stream = SimpleNamespace(synchronize=lambda: p.memory.copy_to_device(P))
        torch = SimpleNamespace(
            float64=float, int64=np.int64, cuda=SimpleNamespace(current_stream=lambda _: stream),
            empty=lambda shape, dtype, device: Tensor(cuda.device_array(shape, dtype)),
        )  # fmt: skip
        monkeypatch.setitem(sys.modules, "torch", torch)
        monkeypatch.setattr(cuda, "as_cuda_array", lambda x, sync: x.memory, raising=False)
        found = normal.kl(p, Q)
        assert isinstance(found, Tensor)
        assert_same(found.memory, normal.kl(P, Q))
