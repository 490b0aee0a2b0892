"""The laws of information geometry, over every shipped family and many that are not."""

import numpy as np
import pytest
import textbook
from points import assert_close, draw, each, flat, is_scalar, manifold, moved, scaled, tangent

import symgeo as sg


def _sizes(name):
    blocks = manifold(name).formulas.space.blocks
    if not any(block.shape for block in blocks):
        return [1]
    needs_two = any(b.simplex or b.centred for b in blocks) or name in (
        "dirichlet",
        "von_mises_fisher",
    )
    return [2 if needs_two else 1, 3, 17]


SHIPPED = [(name, size) for name in sg.names() for size in _sizes(name)]
# Geodesics need the inverse of the metric, which these two do not have at every size.
UNSTRUCTURED = ("inverse_trace", "ridge_logdet")
OWN = [(name, 3) for name in (*textbook.SCALAR, *textbook.TENSOR) if name not in UNSTRUCTURED]
ALL = SHIPPED + OWN
DUAL = [case for case in SHIPPED if manifold(case[0]).formulas.has("natural")] + OWN
SMALL = [case for case in ALL if case[1] <= 3]


def setting(name, size, count=4):
    m = manifold(name)
    return m, draw(m, count, 1, size), draw(m, count, 2, size)


def neighbours(m, p):
    """Points a short way off, so that the geodesic to them is unique and stays inside."""
    v = tangent(m, p, 3)
    step = np.full(len(flat(p)), 0.4)
    while not (
        inside := m.contains(moved(p, v, 2 * step)) & m.contains(moved(p, v, -2 * step))
    ).all():
        step = np.where(inside, step, step / 2)
    return moved(p, v, step)


@pytest.mark.parametrize(("name", "size"), DUAL)
def test_fenchel_equality_and_kl(name, size):
    m, p, q = setting(name, size)
    theta, eta = m.to_natural(q), m.to_expectation(p)
    terms = [m.cumulant(theta), m.negentropy(eta), -np.sum(flat(theta) * flat(eta), axis=1)]
    assert np.all(np.abs(sum(terms) - m.kl(p, q)) <= 1e-9 * sum(map(np.abs, terms)))
    terms[0], terms[2] = (
        m.cumulant(m.to_natural(p)),
        -np.sum(flat(m.to_natural(p)) * flat(eta), axis=1),
    )
    assert np.all(np.abs(sum(terms)) <= 1e-9 * sum(map(np.abs, terms)))


@pytest.mark.parametrize(("name", "size"), DUAL)
def test_round_trips(name, size):
    m, p, _ = setting(name, size)
    if name == "von_mises":
        p[:, 0] = np.angle(np.exp(1j * p[:, 0]))
    theta, eta = m.to_natural(p), m.to_expectation(p)
    assert_close(m.from_natural(theta), p, 1e-9)
    assert_close(m.from_expectation(eta), p, 1e-8)
    assert_close(m.grad_cumulant(theta), eta, 1e-9)
    assert_close(m.grad_negentropy(eta), theta, 1e-8)


@pytest.mark.parametrize(("name", "size"), DUAL)
def test_divergences_agree(name, size):
    m, p, q = setting(name, size)
    assert np.all(m.kl(p, p) == 0)
    assert_close(m.jeffreys(p, q), m.kl(p, q) + m.kl(q, p), 1e-10)
    # The Jensen gap is the mean Bregman divergence to the mixed point.
    middle = m.geodesic(q, p, 0.3, alpha=1 if m.formulas.kind == "exponential" else -1)
    mean = 0.3 * m.bregman(p, middle) + 0.7 * m.bregman(q, middle)
    assert_close(m.jensen(p, q, 0.3), mean, 1e-9)


@pytest.mark.parametrize(("name", "size"), ALL)
def test_metric_is_the_hessian_of_kl(name, size):
    m, p, _ = setting(name, size)
    v, step = tangent(m, p, 3), 1e-6
    rough, fine = (
        (m.kl(p, moved(p, v, h)) + m.kl(p, moved(p, v, -h))) / h**2 for h in (2 * step, step)
    )
    bend = 2 * fine - rough  # Laplace's KL has a term in |step|³.
    assert_close(bend, np.ones(len(bend)), 1e-7)
    rows = flat(v)
    assert_close(np.einsum("ni,nij,nj->n", rows, m.metric(p), rows), np.ones(len(bend)), 1e-9)


@pytest.mark.parametrize(("name", "size"), SMALL)
def test_opposite_connections_are_dual(name, size):
    """∂_w g(u, v) = g(Γ⁽ᵅ⁾(w, u), v) + g(u, Γ⁽⁻ᵅ⁾(w, v))."""
    m, p, _ = setting(name, size)
    u, v, w = (tangent(m, p, seed) for seed in (3, 4, 5))
    slope = (m.inner(moved(p, w, 1e-5), u, v) - m.inner(moved(p, w, -1e-5), u, v)) / 2e-5
    g, (u, v, w) = m.metric(p), map(flat, (u, v, w))
    sides = [
        np.einsum("nkij,ni,nj,nkl,nl->n", m.christoffel(p, alpha), w, a, g, b)
        for alpha, a, b in ((0.6, u, v), (-0.6, v, u))
    ]
    assert np.all(np.abs(sum(sides) - slope) <= 1e-6 * (1 + np.abs(sides).sum(axis=0)))


@pytest.mark.parametrize(("name", "size"), ALL)
def test_geodesics_have_constant_speed(name, size):
    m, p, _ = setting(name, size)
    q = neighbours(m, p)
    whole, middle = m.fisher_rao(p, q), m.geodesic(p, q, 0.3)
    assert_close(m.fisher_rao(p, middle), 0.3 * whole, 1e-7)
    assert_close(m.fisher_rao(middle, q), 0.7 * whole, 1e-7)
    v = m.log(p, q)
    assert_close(np.sqrt(m.inner(p, v, v)), whole, 1e-7)
    # Transport keeps a geodesic's own velocity its velocity.
    assert_close(m.transport(p, q, v), scaled(m.log(q, p), -1.0), 1e-7)


@pytest.mark.parametrize("alpha", [0, 1, -1, 0.5])
@pytest.mark.parametrize(("name", "size"), [case for case in SHIPPED if case[1] <= 3])
def test_exp_undoes_log(name, size, alpha):
    m, p, _ = setting(name, size)
    q = neighbours(m, p)
    back = m.exp(p, m.log(p, q, alpha), alpha)
    assert np.all(m.fisher_rao(back, q) <= 1e-7 * m.fisher_rao(p, q))


@pytest.mark.parametrize(("name", "size"), [case for case in SHIPPED if case[1] <= 3])
def test_dual_transports_keep_the_inner_product(name, size):
    m, p, _ = setting(name, size)
    q, u, v = neighbours(m, p), tangent(m, p, 4), tangent(m, p, 5)
    for alpha in (0, 1) if m.formulas.has("natural") else (0,):
        after = m.inner(q, m.transport(p, q, u, alpha), m.transport(p, q, v, -alpha))
        assert np.all(np.abs(after - m.inner(p, u, v)) <= 1e-7)


@pytest.mark.parametrize(("name", "size"), [*SMALL, *((name, 3) for name in UNSTRUCTURED)])
def test_natural_gradient_inverts_the_metric(name, size):
    m, p, _ = setting(name, size)
    grad, v = tangent(m, p, 3), tangent(m, p, 4)
    slope = np.sum(flat(grad) * flat(v), axis=1)
    scale = np.linalg.norm(flat(grad), axis=1) * np.linalg.norm(flat(v), axis=1)
    assert np.all(np.abs(m.inner(p, m.natural_gradient(p, grad), v) - slope) <= 1e-9 * scale)


@pytest.mark.parametrize(
    "name", [n for n in sg.names() if len(manifold(n).parameters) == 2 and is_scalar(manifold(n))]
)
def test_scalar_curvature_is_twice_the_sectional(name):
    m, p, _ = setting(name, 1)
    sectional = m.sectional_curvature(p, tangent(m, p, 3), tangent(m, p, 4))
    assert_close(m.scalar_curvature(p), 2 * sectional, 1e-9)


@pytest.mark.parametrize(("name", "size"), ALL)
def test_a_batch_is_its_rows(name, size):
    m, p, q = setting(name, size, count=11)
    rows = [m.kl(*(each(lambda x, i=i: x[i], point) for point in (p, q))) for i in range(11)]
    assert m.kl(p, q).tolist() == rows
