"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  cov
    domain:      pivots(cov) > 0
    natural:     -(0.5 * inverse(cov))
    cumulant:    0.5 * (size('d') * (log(2) + log(pi)) + logdet(cov))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    identity,
    inverse,
    log,
    logdet,
    outer,
    pi,
    pivots,
    size,
    symmetrize,
    total,
)

FORMAT = 1
NAME = 'centered_mvn'
KIND = 'exponential'
PARAMETERS = [{'name': 'cov', 'shape': ('d', 'd')}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('d', 'd')}]
EXPECTATION = [{'name': 'η', 'shape': ('d', 'd')}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('d',)}]
MODEL = [('cone', 1)]


def log_density(x_seen, cov):
    """log p(x), inside the support."""
    t0 = 0.5 * (logdet(cov) + total(x_seen * (x_seen @ inverse(cov)))) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t0


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (outer(x_seen, x_seen),)


def entropy(cov):
    """−E[log p]."""
    return 0.5 * (size('d') + logdet(cov)) + size('d') * (0.5 * (log(2) + log(pi)))


def natural(cov):
    """θ."""
    return (-(0.5 * inverse(cov)),)


def cumulant(cov):
    """F, in the parameters."""
    return 0.5 * (size('d') * (log(2) + log(pi)) + logdet(cov))


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((-(0.5 * inverse(theta0)),), [pivots(-theta0) > 0])


def natural_potential(theta0):
    """F(θ)."""
    return 0.5 * (size('d') * log(pi) - logdet(-theta0))


def expectation(cov):
    """η."""
    return (cov,)


def negentropy(cov):
    """F*, in the parameters."""
    t0 = 0.5 * (size('d') + logdet(cov)) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t0


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [pivots(eta0) > 0])


def expectation_potential(eta0):
    """F*(η)."""
    t0 = 0.5 * (size('d') + logdet(eta0)) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t0


def kl(p_cov, q_cov):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = logdet(q_cov) + total(inverse(q_cov) * p_cov) - size('d') - logdet(p_cov)
    return 0.5 * t0


def jeffreys(p_cov, q_cov):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = total(inverse(p_cov) * q_cov) + total(inverse(q_cov) * p_cov) - 2 * size('d')
    return 0.5 * t0


def natural_jensen(p_cov, q_cov, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = logdet(q_cov)
    t1 = logdet(0.5 * (inverse(q_cov) * (1 - weight) + weight * inverse(p_cov)))
    return 0.5 * (weight * (logdet(p_cov) - t0) + t0 + t1) + 0.5 * log(2) * size('d')


def domain(cov):
    """Each constraint: its wording, its test, and the value to show."""
    return [('cov must be positive definite', pivots(cov) > 0, None)]


def to_chart(cov):
    """Coordinates that are free of the domain's simple bounds."""
    return (cov,)


def from_chart(x_cov):
    """The inverse of `to_chart`."""
    return (x_cov,)


def interior():
    """A point inside the domain."""
    return (identity('d'),)


def inner(cov, u_cov, v_cov):
    """g(u, v)."""
    t0 = inverse(cov)
    return 0.5 * total(u_cov @ t0 * (t0 @ v_cov))


def lower_index(cov, v_cov):
    """g v."""
    t0 = inverse(cov)
    return (symmetrize(0.5 * (t0 @ v_cov @ t0)),)


def cubic(cov, u_cov, v_cov):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = inverse(cov)
    t1 = -(t0 @ v_cov @ t0)
    return (-symmetrize(0.5 * (t1 @ u_cov @ t0 + t0 @ u_cov @ t1)),)


def raise_index(cov, w_cov):
    """g⁻¹ w."""
    return (symmetrize(2 * (cov @ w_cov @ cov)),)


def connection(cov, u_cov, v_cov, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = inverse(cov)
    t1 = weight + 1
    return (symmetrize(-(0.5 * (u_cov @ t0 @ v_cov * t1 + v_cov @ t0 @ u_cov * t1))),)


def to_model(cov):
    """The isometry onto MODEL."""
    return (cov,)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_cov, q_cov):
    """to_model(q) − to_model(p)."""
    return (q_cov - p_cov,)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0,), [pivots(y0) > 0])


DECLARATION = {'name': 'centered_mvn',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2),
                ('log',
                 ('Determinant',
                  ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                   ('symbol', 'd', ('integer', True)))))),
               ('Mul', ('rational', 1, 2), ('symbol', 'd', ('integer', True)),
                ('log', ('Mul', 2, ('singleton', 'Pi'))))),
 'coordinates': ('tuple',
                 ('MatMul', ('rational', -1, 2),
                  ('Inverse',
                   ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                    ('symbol', 'd', ('integer', True))),
                   -1))),
 'domain': ('tuple',
            ('predicate', 'positive_definite',
             ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
              ('symbol', 'd', ('integer', True))))),
 'isometry': ('tuple',
              ('factor', 'cone',
               ('tuple',
                ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
               1)),
 'variable': ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1),
 'statistic': ('tuple',
               ('MatMul', ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1),
                ('Transpose',
                 ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1))))}
