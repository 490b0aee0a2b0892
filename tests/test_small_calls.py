"""From its second time on a small call is all compiled, and gives what the general way does."""

import sys
import tracemalloc

import numpy as np
import pytest
from points import draw, each, flat, manifold

import symgeo as sg
from symgeo.runtime.pointwise import Pointwise

SHAPES = [(), (1,), (5,), (4, 1), (1, 5), (4, 5), (3, 1, 1), (1, 1, 1, 1, 1, 1)]
FORMS = {
    "plain": lambda x: x,
    "Fortran": lambda x: np.array(x, order="F"),
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "strided": lambda x: np.stack([x, x], axis=-1)[..., 1],
    "unaligned": lambda x: np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape),
    "float32": lambda x: x.astype(np.float32),
}


def directly(monkeypatch, call):
    call()
    with monkeypatch.context() as patch:
        patch.setattr(Pointwise, "arrays", None)  # The general way begins with it.
        return call()


@pytest.mark.parametrize("name", ["poisson", "gamma", "binomial", "dirichlet", "wishart"])
@pytest.mark.parametrize("form", FORMS)
def test_every_layout_and_broadcast(name, form, monkeypatch):
    m, rng = manifold(name), np.random.default_rng(0)
    pool = each(lambda x: x.astype(np.float32).astype(float), draw(m, 9, 0))
    table = m.kl(each(lambda x: x[:, None], pool), pool)
    for first in SHAPES:
        for second in SHAPES:
            i, j = (rng.integers(9, size=shape) for shape in (first, second))
            p, q = (each(lambda x, k=k: FORMS[form](x[k, ...]), pool) for k in (i, j))
            if any(type(x) is np.float32 for x in (p, q, *(p + q if type(p) is tuple else ()))):
                continue
            got = directly(monkeypatch, lambda p=p, q=q: m.kl(p, q))
            assert np.shape(got) == np.broadcast_shapes(first, second)
            assert np.array_equal(got, table[i, j])


def test_numbers_lists_and_integers(monkeypatch):
    poisson, want = sg.load("poisson"), 2 * np.log(2 / 3) + 1
    for p in (2, 2.0, np.float64(2), np.array(2), [2], (2.0, 2), np.array([[2], [2]])):
        got = directly(monkeypatch, lambda p=p: poisson.kl(p, 3))
        assert type(got) is (np.ndarray if np.ndim(p) else np.float64)
        assert got == pytest.approx(np.full(np.shape(p), want), rel=1e-14)
    assert poisson.kl(2**63, 1) == poisson.kl(2.0**63, 1)
    assert poisson.kl([2] * 65, 3) == pytest.approx([want] * 65)
    assert poisson.kl([], 3).shape == poisson.kl(np.empty(0), 3).shape == (0,)


def test_mistakes_after_a_good_call():
    gamma = sg.load("gamma")
    gamma.kl([2, 1], [3, 1])
    for p, q in [([2, 1, 1], [3, 1]), (2.0, [3, 1]), (np.ones((2, 2)), np.ones((3, 2)))]:
        with pytest.raises(sg.DomainError, match=r"shape|broadcast"):
            gamma.kl(p, q)
    with pytest.raises(sg.DomainError, match="real numbers"):
        gamma.kl([2, "1"], [3, 1])


def test_a_new_size_and_later_tiers(monkeypatch):
    m = sg.load("itakura_saito")
    for n in (3, 4, 40, 3):
        q = np.ones((2, n)) + np.array([[1.0], [2.0**-30]])
        want = n * np.array([np.log(2) - 0.5, 2.0**-61 * (1 - 4 / 3 * 2.0**-30)])
        assert m.kl(np.ones(n), q) == pytest.approx(want, rel=1e-10)
        got = directly(monkeypatch, lambda n=n, q=q: m.kl(np.ones(n), q))
        assert got == pytest.approx(want, rel=1e-10)


def test_nothing_leaks():
    m = manifold("wishart")
    good = draw(m, 4, 0)
    calls = [good, each(lambda x: x[::2], good), each(np.negative, good)]

    def run(times):
        for _ in range(times):
            results = [flat(m.to_natural(p, errors="nan")) for p in calls]
        assert np.isnan(results[2]).all()
        return tracemalloc.get_traced_memory()[0], [*map(sys.getrefcount, (*good, np.ndarray))]

    run(1)
    tracemalloc.start()
    before, after = run(3000), run(1000)  # The first fills Python's own free lists.
    tracemalloc.stop()
    assert after[0] - before[0] < 8 * 1000 and after[1] == before[1]


def test_a_tuple_of_matrices_is_not_a_complex_one():
    disk, pair = sg.hilbert.SiegelDisk(), (0.8 * np.eye(2), 0.9 * np.eye(2))
    assert [disk.contains(pair).tolist() for _ in range(3)] == [[True, True]] * 3
