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
    laws = map(scipy.stats.multivariate_normal, means, covs, strict=True)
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


def test_one_hot_rows_stay_compiled(compiled_only):
    m, corners = sg.load("categorical"), np.eye(20)
    assert not m.entropy(corners).any() and not m.negentropy(corners[:3, :3]).any()
    assert m.hellinger(corners[0], corners[1:]).tolist() == [1] * 19


def test_a_zero_has_no_sign():
    zeros = [sg.load(name).renyi([2, 1], [2, 1], 2) for name in ("gamma", "gumbel")]
    assert not np.signbit([*zeros, sg.load("categorical").entropy([1, 0])]).any()


@pytest.mark.parametrize("n", [3, 21])
@pytest.mark.parametrize("least", [1e-3, 1e-30, 1e-250, 1e-255, 1e-300, 5e-324])
def test_probabilities_on_both_sides_of_the_quick_bounds(n, least):
    m, rng = sg.load("categorical"), np.random.default_rng(n)
    p, q = rng.dirichlet(np.ones(n), (2, 9))
    p[:, 0], q[:, 0] = np.repeat([0, least, 0.1], 3), np.tile([0, least, 0.1], 3)
    p, q = (x / x.sum(axis=1, keepdims=True) * (1 + 3e-6) for x in (p, q))

    def kl(a, b):
        pairs = zip(a, b, strict=True)
        return mpmath.fsum(x * (mpmath.log(x) - mpmath.log(y)) for x, y in pairs if x)

    with mpmath.workdps(50):
        for row in range(9):
            a, b = (np.array([*map(mpmath.mpf, x[row])]) / mpmath.fsum(x[row]) for x in (p, q))
            want = kl(a, b), (kl(a, (a + b) / 2) + kl(b, (a + b) / 2)) / 2
            got = m.kl(p[row], q[row]), m.jensen_shannon(p[row], q[row])
            assert got == pytest.approx([*map(float, want)], rel=1e-10)


def test_fisher_rao_means_of_flat_families():
    x, w = np.random.default_rng(0).lognormal(0, 3, (40, 5)), np.arange(40.0)
    mean = sg.load("itakura_saito").centroid(x, w, "fisher_rao")
    assert mean == pytest.approx(scipy.stats.gmean(x, weights=w[:, None]), rel=1e-12)
    mean = sg.load("poisson").centroid(x[:, 0], w, "fisher_rao")
    assert mean == pytest.approx(np.average(np.sqrt(x[:, 0]), weights=w) ** 2, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "p", "law"),
    [
        ("normal", [3, 0.01], scipy.stats.norm(3, 0.01)),
        ("gamma", [0.2, 2], scipy.stats.gamma(0.2, scale=0.5)),
        ("laplace", [1, 2], scipy.stats.laplace(1, 2)),
        ("cauchy", [0, 1], scipy.stats.cauchy()),
    ],
)
def test_many_quantiles_and_tails_at_once(name, p, law):
    ours, u = sg.load(name).to_scipy(p), np.random.default_rng(0).random((3, 40_000))
    u[0, :3] = 1e-30, 0.5, 1 - 1e-12
    x = law.ppf(u)
    assert np.allclose(ours.ppf(u), x, rtol=1e-9, atol=1e-13 * (name != "gamma"))
    assert np.allclose(ours.cdf(x), law.cdf(x), rtol=1e-9, atol=0)
    assert np.allclose(ours.sf(x), law.sf(x), rtol=1e-9, atol=0)


def softmax(logits):
    terms = np.array([mpmath.exp(x - mpmath.mpf(logits.max())) for x in logits])
    return terms / terms.sum()


@pytest.mark.parametrize("classes", [2, 5, 37])
@pytest.mark.parametrize("margin", [0, 20, 60, 300])
def test_confident_logits(classes, margin, compiled_only):
    p, q = np.random.default_rng(classes).normal(size=(2, 6, classes))
    p[:, 0] += margin
    q[:5, 0] += margin  # In the last row the two disagree.
    p[1, 1] = p[1, 0]  # A tie
    p[2] += 1e9
    q[3] = p[3] + 1e-4 * (q[3] - p[3])
    p[4, 2:4] = q[4, 2:4] = -1e4  # Masked
    m, log = sg.load("categorical_logits"), np.vectorize(mpmath.log)
    found = np.stack([m.kl(p, q), m.bhattacharyya(p, q), m.renyi(p, q, 2), m.entropy(p)], axis=1)
    with mpmath.workdps(200):
        for got, a, b in zip(found, map(softmax, p), map(softmax, q), strict=True):
            affinity = ((a * b) ** 0.5).sum()
            want = a @ log(a / b), -mpmath.log(affinity), mpmath.log(a @ (a / b)), -a @ log(a)
            assert got == pytest.approx([*map(float, want)], rel=1e-10, abs=0)


@pytest.mark.parametrize("scale", [1e-8, 1e-25, 1e-100])
def test_rare_events(scale, compiled_only):
    p, q = 3 * scale, scale
    with mpmath.workdps(200):
        a, b = mpmath.mpf(p), mpmath.mpf(q)
        want = a * mpmath.log(a / b) + (1 - a) * mpmath.log((1 - a) / (1 - b))
    assert sg.load("bernoulli").kl(p, q) == pytest.approx(float(want), rel=1e-10, abs=0)
