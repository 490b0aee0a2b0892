"""The quick ways of a call give what the general way gives, and ordinary rows stay compiled."""

import mpmath
import numpy as np
import pytest
import scipy.linalg
import scipy.stats
from points import draw, each, flat, manifold

import symgeo as sg
from symgeo.runtime import last_resort


@pytest.fixture
def compiled_only(monkeypatch):
    def refuse(program, sizes, rows, arrays):
        raise AssertionError(f"{len(rows)} rows went to mpmath")

    monkeypatch.setattr(last_resort, "resolve", refuse)


def covariances(count, d, seed):
    factors = np.random.default_rng(seed).normal(size=(count, d, 2 * d))
    return factors @ factors.mT / d


def test_a_repeated_call_still_reads_each_argument_for_what_it_is():
    gamma, p = sg.load("gamma"), np.array([[2.0, 1.0], [3.0, 4.0]])
    q = p + 1
    want = gamma.kl(p, q)
    for same in (p, np.asfortranarray(p), p.astype(">f8"), p.astype(int), p.tolist()):
        assert gamma.kl(same, q).tolist() == want.tolist()
    for first in ([2, 1], (2.0, 1), [np.float64(2), 1.0], [2, 1]):
        assert gamma.kl(first, q[0]) == want[0]
    assert gamma.kl([2**70, 1], q[0]) == gamma.kl([2.0**70, 1], q[0])
    assert np.isnan(gamma.kl(np.ma.masked_equal(p, 3), q)).tolist() == [False, True]
    assert np.isnan(gamma.kl(-p, q, errors="nan")).all()
    with pytest.raises(sg.DomainError, match=r"p\[0\] is outside"):
        gamma.kl(-p, q)
    with pytest.raises(ValueError, match="errors must be"):
        gamma.kl(p, q, errors="ignore")


def test_a_repeated_call_still_wants_a_tuple_of_blocks():
    mvn, p = sg.load("mvn"), (np.zeros(2), np.eye(2))
    assert mvn.kl(p, p) == mvn.kl(p, p) == mvn.kl(([0, 0], np.eye(2)), p) == 0
    with pytest.raises(sg.DomainError, match="must be a tuple"):
        mvn.kl((*p, *p), ())


@pytest.mark.parametrize(("name", "size"), [("gamma", 1), ("dirichlet", 20), ("wishart", 3)])
def test_sharing_a_point_changes_no_bit(name, size):
    m, count = manifold(name), 30_000 // size
    P = each(lambda x: np.resize(x, (count, *x.shape[1:])), draw(m, 7, 1, size))
    Q = draw(m, 3, 2, size)
    copies = [each(lambda x, j=j: x[[j] * count], Q) for j in range(3)]
    want = np.array([m.kl(q, P) for q in copies])
    assert np.array_equal(m.kl(each(lambda x: x[1], Q), P), want[1])
    assert np.array_equal(m.kl(each(lambda x: x[:, None], Q), P), want)
    assert np.array_equal(m.kl(Q, each(lambda x: x[:, None], P)), want.T)


@pytest.mark.parametrize("d", [2, 17])
def test_densities_of_many_observations_under_few_normals(d):
    rng, mvn = np.random.default_rng(d), sg.load("mvn")
    x, means, covs = rng.normal(size=(2, 4001, 1, d)), rng.normal(size=(3, d)), covariances(3, d, 0)
    laws = map(scipy.stats.multivariate_normal, means, covs)
    want = np.stack([law.logpdf(x[:, :, 0]) for law in laws], axis=-1)
    assert mvn.log_density(x, (means, covs)) == pytest.approx(want, rel=1e-10)
    x[1, 77, 0, 0] = np.inf
    with pytest.raises(sg.DomainError, match=r"x\[1, 77, 0\]"):
        mvn.log_density(x, (means, covs))
    covs[1] *= -1
    lost = np.isnan(mvn.log_density(x, (means, covs), errors="nan"))
    assert lost[..., 1].all() and lost[1, 77].all() and lost.sum() == 2 * 4001 + 2


@pytest.mark.parametrize("d", [13, 16, 19, 33, 70])
def test_blocked_matrix_operations(d):
    m, (p, q) = sg.load("centered_mvn"), covariances(2, d, d)
    assert m.to_natural(p) == pytest.approx(-np.linalg.inv(p) / 2, abs=1e-11)
    assert m.from_natural(m.to_natural(p)) == pytest.approx(p, abs=1e-11)
    assert m.natural_gradient(p, q) == pytest.approx(2 * p @ q @ p, abs=1e-11)
    for other in (q, p + 1e-4 * q, p + 1e-9 * q):  # The last two need later tiers.
        e = scipy.linalg.eigvalsh(p - other, other)
        terms = np.where(abs(e) < 1e-3, e**2 / 2 - e**3 / 3 + e**4 / 4, e - np.log1p(e))
        assert m.kl(p, other) == pytest.approx(terms.sum() / 2, rel=1e-9)
    values, vectors = np.linalg.eigh(p)
    assert not m.contains(p - 1.01 * values[0] * np.outer(vectors[:, 0], vectors[:, 0]))


@pytest.mark.parametrize("spread", [1.0, 1e5])
def test_geodesics_of_large_covariances(spread):
    """Both ends are congruent to diagonal matrices, for which the geodesic is entrywise."""
    m, rng, d = sg.load("centered_mvn"), np.random.default_rng(0), 70
    frame, logs = np.linalg.cholesky(covariances(1, d, 1)[0]), rng.uniform(-1, 1, d)
    logs[0] += np.log(spread)

    def at(values):
        return frame * values @ frame.T

    p, q, w = at(np.ones(d)), at(np.exp(logs)), rng.normal(size=d)
    for got, want in [
        (m.log(p, q), at(logs)),
        (m.exp(p, at(logs)), q),
        (m.geodesic(p, q, 0.3), at(np.exp(0.3 * logs))),
        (m.transport(p, q, at(w)), at(w * np.exp(logs))),
    ]:
        assert abs(got - want).max() <= 1e-10 * abs(want).max()
    assert not m.log(p, p).any()


def test_overflow_is_settled_without_mpmath(compiled_only):
    gumbel, normal = sg.load("gumbel"), sg.load("normal")
    assert gumbel.kl([0, 1], [[800, 1], [1e9, 1], [0, 1e-3], [0, 1e-55]]).tolist() == [np.inf] * 4
    assert normal.extended_kl([0, 1], [50, 1]) == np.inf
    assert sg.load("beta").extended_kl([900, 800], [1000, 700]) == 0


def test_a_finite_result_beyond_an_overflow(compiled_only):
    """exp F overflows, but the divergence of two near points does not."""
    p, q = 720.0, 720.001
    with mpmath.workdps(60):
        a, b = mpmath.mpf(p), mpmath.mpf(q)
        want = mpmath.exp(b) + mpmath.exp(a) * (a * mpmath.log(a / b) - 1)
    assert sg.load("poisson").extended_kl(p, q) == pytest.approx(float(want), rel=1e-10)


@pytest.mark.parametrize("name", ["gamma", "categorical", "mvn"])
def test_exact_zeros_are_settled_without_mpmath(name, compiled_only):
    m = manifold(name)
    p, q = draw(m, 3, 1), draw(m, 3, 2)
    assert not m.renyi(p, q, 0).any()
    assert not m.bhattacharyya(p, q, np.array([[0.0], [1.0]])).any()
    for alpha in (1, -1):
        assert not flat(m.log(p, p, alpha)).any()


def test_sparse_chernoff_pairs_stay_compiled(compiled_only):
    rng = np.random.default_rng(0)
    p, q = rng.random((2, 40, 12)) * (rng.random((2, 40, 12)) < 0.8)
    p, q = (x / x.sum(axis=1, keepdims=True) for x in (p, q))
    alpha = np.linspace(1e-9, 1 - 1e-9, 4001)[:, None, None]
    want = -np.log((p**alpha * q ** (1 - alpha)).sum(axis=2)).min(axis=0)
    assert sg.load("categorical").chernoff(p, q).information == pytest.approx(want, rel=1e-6)


def test_orthant_lines_stay_compiled(compiled_only):
    orthant, (p, q) = sg.hilbert.Orthant(), np.random.default_rng(0).lognormal(size=(2, 20, 5))
    length = orthant.distance(p, q)
    assert orthant.distance(p, orthant.geodesic(p, q, 0.3)) == pytest.approx(0.3 * length)
    assert orthant.distance(p, orthant.ball_boundary(p, 0.1, q - p)) == pytest.approx(0.1)
