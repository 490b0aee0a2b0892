"""Arrays as users have them: shapes, types, bad points and large sizes."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from points import assert_close, draw, manifold

import symgeo as sg

gamma, categorical, mvn = map(manifold, ("gamma", "categorical", "mvn"))
P, Q = np.random.default_rng(0).integers(1, 9, (2, 40_000, 2)).astype(float)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


FORMS = {
    "list": np.ndarray.tolist,
    "integer": lambda x: x.astype(np.int8),
    "float32": lambda x: x.astype(np.float32),
    "big-endian": lambda x: x.astype(">f8"),
    "read-only": read_only,
    "strided": lambda x: np.repeat(x, 2, axis=0)[::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "Fortran": np.asfortranarray,
    "objects": lambda x: x.astype(object),
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).convert_dtypes(),
    "frame by name": lambda x: pd.DataFrame({"rate": x[:, 1], "shape": x[:, 0]}),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [3, len(P)])
def test_any_form_gives_the_same_bits(form, count):
    p, q, convert = P[:count], Q[:count], FORMS[form]
    assert np.array_equal(gamma.kl(convert(p), convert(q)), gamma.kl(p, q))
    assert np.array_equal(gamma.fisher_rao(convert(p[:3]), q[:3]), gamma.fisher_rao(p[:3], q[:3]))


@pytest.mark.parametrize(
    ("left", "right"), [((300, 1), (200,)), ((20_000, 1), (2,)), ((2, 1, 3), (5, 1)), ((), (7,))]
)
def test_broadcasting(left, right):
    p, q = (x[: int(np.prod(shape))].reshape(*shape, 2) for x, shape in ((P, left), (Q, right)))
    full = [np.ascontiguousarray(x) for x in np.broadcast_arrays(p, q)]
    assert np.array_equal(gamma.kl(p, q), gamma.kl(*full))


def test_shapes_of_results():
    poisson = manifold("poisson")
    assert isinstance(gamma.kl([1, 2], [2, 1]), float)
    assert poisson.kl(2.0, [1.0, 3.0]).shape == (2,)
    assert poisson.christoffel([1.0, 3.0]).shape == (2, 1, 1, 1)
    assert gamma.geodesic(P[:3], Q[:3], np.linspace(0, 1, 5)[:, None]).shape == (5, 3, 2)
    assert gamma.renyi(P[0], P[0] + 0.1, [0.5, 1, 2]).shape == (3,)
    mean, cov = mvn.geodesic((np.zeros(2), np.eye(2)), (np.ones((4, 2)), np.eye(2)), 0.5)
    assert (mean.shape, cov.shape) == ((4, 2), (4, 2, 2))


def test_empty_batches():
    none = np.empty((0, 2))
    assert gamma.kl(none, [1, 2]).shape == gamma.fisher_rao(none, none).shape == (0,)
    assert gamma.metric(none).shape == (0, 2, 2)
    assert categorical.metric(np.empty((0, 3))).shape == (0, 3, 3)
    assert mvn.exp((none, np.eye(2)), (none, np.eye(2)))[1].shape == (0, 2, 2)


@pytest.mark.parametrize("method", ["kl", "fisher_rao", "log"])
def test_a_bad_point_is_named(method):
    q = Q[:2000].copy()
    q[1204, 1] = q[1500, 0] = -0.4
    with pytest.raises(
        sg.DomainError, match=r"q\[1204\] is outside gamma: rate must be > 0, got -0.4"
    ):
        getattr(gamma, method)(P[0], q)
    result = getattr(gamma, method)(P[0], q, errors="nan")
    assert np.unique(np.argwhere(np.isnan(result))[:, 0]).tolist() == [1204, 1500]


def test_nan_stays_in_its_row():
    p = np.ma.masked_array(
        [[1, 2], [np.nan, 2], [1, 2], [1, 2]], mask=[[0, 0], [0, 0], [0, 1], [0, 0]]
    )
    for method in (gamma.kl, gamma.fisher_rao):
        assert np.isnan(method(p, [2, 1])).tolist() == [False, True, True, False]
    assert np.isnan(categorical.kl([[0.5, np.nan], [0.5, 0.5]], [0.2, 0.8])).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gamma.kl([1, 2, 3], [1, 2]), r"p must have shape \(\.\.\., 2\), got \(3,\)"),
        (lambda: gamma.kl(P[:3], Q[:4]), "do not broadcast"),
        (lambda: gamma.kl([1, np.inf], [1, 2]), "rate must be finite"),
        (lambda: gamma.kl([1j, 2], [1, 2]), "real numbers"),
        (lambda: gamma.kl([[1, 2], [3]], [1, 2]), "not an array"),
        (lambda: gamma.from_natural([1, 1]), "no parameters represent"),
        (lambda: gamma.from_expectation([1, 1]), "no parameters represent"),
        (lambda: manifold("normal").from_natural([1, 0]), "no parameters represent"),
        (lambda: categorical.kl([0.5, 0.6], [0.5, 0.5]), "p must sum to 1, got 1.1"),
        (lambda: categorical.kl([1.5, -0.5], [0.5, 0.5]), r"got -0.5 in entry \[1\]"),
        (lambda: categorical.kl([0.5, 0.5], [0.2, 0.3, 0.5]), r"q must have shape \(\.\.\., 2\)"),
        (lambda: categorical.exp([0.5, 0.5], [0.1, 0.1]), "must sum to 0"),
        (lambda: mvn.kl(np.eye(2), np.eye(2)), r"tuple \(mean, cov\)"),
        (lambda: mvn.contains(([0, 0], np.eye(3))), "p's cov must have shape"),
        (lambda: mvn.metric(([0, 0], [[1, 0.5], [0, 1]])), "cov must be symmetric"),
        (
            lambda: mvn.fisher_rao(([0, 0], [np.eye(2), [[1, 2], [2, 1]]]), ([0, 0], np.eye(2))),
            r"p\[1\].*positive definite",
        ),
    ],
)
def test_domain_errors(call, message):
    with pytest.raises(sg.DomainError, match=message):
        call()


@pytest.mark.parametrize("alpha", [0, -1, 0.5])
def test_a_geodesic_that_leaves_the_domain(alpha):
    with pytest.raises(sg.ConvergenceError) as error:
        manifold("poisson").exp(1.0, [0.5, -9.0, -8.0], alpha)
    assert error.value.indices == [(1,), (2,)]


def test_rounded_input_stands_for_what_it_means():
    p, q = np.array([0.2, 0.3, 0.5]), np.array([0.1, 0.1, 0.8])
    assert categorical.kl(p * (1 + 9e-6), q) == pytest.approx(categorical.kl(p, q), rel=1e-13)
    cov, skew = np.array([[2.0, 1], [1, 3]]), np.array([[0, 1e-7], [-1e-7, 0]])
    assert mvn.kl(([0, 0], cov + skew), ([1, 0], cov)) == pytest.approx(0.3, rel=1e-13)


def test_categorical_agrees_with_its_logits():
    logits = manifold("categorical_logits")
    p, q = draw(categorical, 5, 1, 40), draw(categorical, 5, 2, 40)
    x, y = categorical.to_natural(p), categorical.to_natural(q)
    assert np.abs(x.mean(axis=1)).max() < 1e-14
    for name in ("kl", "hellinger", "jensen_shannon", "fisher_rao"):
        assert_close(getattr(logits, name)(x - 1e4, y), getattr(categorical, name)(p, q), 1e-9)
    assert_close(categorical.bregman(p, q), logits.bregman(y, x), 1e-10)
    assert_close(categorical.skew_kl(p, q, 0.5), 4 * categorical.jensen_shannon(p, q), 1e-10)
    assert_close(categorical.skew_kl(p, q, 1e-12), categorical.skew_kl(p, q, 0), 1e-10)


def test_empty_bins():
    p, q = [0.5, 0.5, 0, 0], [0, 0.5, 0.5, 0]
    assert categorical.kl(p, q) == categorical.renyi(p, q, 2) == np.inf
    assert categorical.jensen_shannon(p, q) == pytest.approx(np.log(2) / 2)
    assert categorical.fisher_rao(p, q) == pytest.approx(2 * np.pi / 3)
    assert categorical.geodesic(p, q, 0.5) == pytest.approx([1 / 6, 2 / 3, 1 / 6, 0], abs=1e-15)
    assert categorical.geodesic(p, q, 0.5, alpha=1).tolist() == [0, 1, 0, 0]
    assert categorical.hellinger([1, 0], [0, 1]) == 1
    assert categorical.negentropy(p) == pytest.approx(-np.log(2))


def test_a_dense_tensor_that_cannot_fit_is_refused():
    with pytest.raises(sg.Unsupported, match="use `inner`"):
        manifold("dirichlet").metric(np.ones(50_000))


def test_large_sizes():
    rng = np.random.default_rng(0)
    p, q = rng.dirichlet(np.ones(50_000), (2, 3))
    assert categorical.kl(p, q) == pytest.approx(np.sum(p * np.log(p / q), axis=1), rel=1e-12)
    factors = rng.normal(size=(2, 100, 200))
    a, b = factors @ factors.mT
    ratios = np.linalg.eigvals(np.linalg.solve(b, a)).real
    assert manifold("centered_mvn").kl(a, b) == pytest.approx(
        np.sum(ratios - 1 - np.log(ratios)) / 2, rel=1e-11
    )


def test_a_broadcast_is_never_copied_out():
    p, q = (
        draw(categorical, 1, 1, 512).repeat(300, 0).astype(np.float32),
        draw(categorical, 2, 2, 512).repeat(150, 0),
    )
    categorical.kl(p[:2], q[:2])
    tracemalloc.start()
    categorical.kl(p[:, None], q)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 64e6
