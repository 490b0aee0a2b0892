"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, cov
    domain:      pivots(cov) > 0
    natural:     mean @ inverse(cov), -(0.5 * inverse(cov))
    cumulant:    0.5 * (logdet(cov) + total(mean * (mean @ inverse(cov)))) + size('d') * (0.5 * (log(2) + log(pi)))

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
NAME = 'mvn'
KIND = 'exponential'
PARAMETERS = [{'name': 'mean', 'shape': ('d',)}, {'name': 'cov', 'shape': ('d', 'd')}]
CONSTANTS = []
NATURAL = [{'name': 'θ0', 'shape': ('d',)}, {'name': 'θ1', 'shape': ('d', 'd')}]
EXPECTATION = [{'name': 'η0', 'shape': ('d',)}, {'name': 'η1', 'shape': ('d', 'd')}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('d',)}]
MODEL = [('normal', 2)]


def log_density(x_seen, mean, cov):
    """log p(x), inside the support."""
    t0 = x_seen - mean
    t1 = 0.5 * (logdet(cov) + total(t0 * (t0 @ inverse(cov)))) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t1


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen, outer(x_seen, x_seen))


def entropy(mean, cov):
    """−E[log p]."""
    return 0.5 * (size('d') + logdet(cov)) + size('d') * (0.5 * (log(2) + log(pi)))


def natural(mean, cov):
    """θ."""
    t0 = inverse(cov)
    return (mean @ t0, -(0.5 * t0))


def cumulant(mean, cov):
    """F, in the parameters."""
    return 0.5 * (logdet(cov) + total(mean * (mean @ inverse(cov)))) + size('d') * (0.5 * (log(2) + log(pi)))


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = inverse(theta1)
    return ((-(0.5 * (theta0 @ t0)), -(0.5 * t0)), [pivots(-theta1) > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    t0 = 0.25 * (2 * logdet(-theta1) + total(theta0 * (theta0 @ inverse(theta1))))
    return 0.5 * size('d') * log(pi) - t0


def expectation(mean, cov):
    """η."""
    return (mean, cov + outer(mean, mean))


def negentropy(mean, cov):
    """F*, in the parameters."""
    t0 = 0.5 * (size('d') + logdet(cov)) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t0


def from_expectation(eta0, eta1):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta1 - outer(eta0, eta0)
    return ((eta0, t0), [pivots(t0) > 0])


def expectation_potential(eta0, eta1):
    """F*(η)."""
    t0 = 0.5 * (size('d') + logdet(eta1 - outer(eta0, eta0))) + size('d') * (0.5 * (log(2) + log(pi)))
    return -t0


def kl(p_mean, p_cov, q_mean, q_cov):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = inverse(q_cov)
    t1 = p_mean - q_mean
    t2 = logdet(q_cov) + total(t0 * p_cov) + total(t1 * (t1 @ t0)) - size('d')
    return 0.5 * (t2 - logdet(p_cov))


def jeffreys(p_mean, p_cov, q_mean, q_cov):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = inverse(p_cov)
    t1 = inverse(q_cov)
    t2 = p_mean - q_mean
    t3 = total(t0 * q_cov) + total(t1 * p_cov) + total(t2 * (t2 @ t0)) + total(t2 * (t2 @ t1))
    return 0.5 * (t3 - 2 * size('d'))


def natural_jensen(p_mean, p_cov, q_mean, q_cov, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = p_mean - q_mean
    t1 = inverse(p_cov)
    t2 = t0 @ t1
    t3 = inverse(q_cov)
    t4 = weight * t1
    t5 = weight * total(t2 * (t2 @ inverse(0.5 * (t3 * (weight - 1) - t4))))
    t6 = 2 * logdet(q_cov)
    t7 = weight * (t5 + 2 * total(t0 * t2) + 2 * logdet(p_cov) - t6) + t6 + 2 * logdet(0.5 * (t3 * (1 - weight) + t4))
    return 0.25 * t7 + 0.5 * log(2) * size('d')


def domain(mean, cov):
    """Each constraint: its wording, its test, and the value to show."""
    return [('cov must be positive definite', pivots(cov) > 0, None)]


def to_chart(mean, cov):
    """Coordinates that are free of the domain's simple bounds."""
    return (mean, cov)


def from_chart(x_mean, x_cov):
    """The inverse of `to_chart`."""
    return (x_mean, x_cov)


def interior():
    """A point inside the domain."""
    return (0, identity('d'))


def inner(mean, cov, u_mean, u_cov, v_mean, v_cov):
    """g(u, v)."""
    t0 = inverse(cov)
    return total(v_mean * (u_mean @ t0)) + 0.5 * total(u_cov @ t0 * (t0 @ v_cov))


def lower_index(mean, cov, v_mean, v_cov):
    """g v."""
    t0 = inverse(cov)
    return (v_mean @ t0, symmetrize(0.5 * (t0 @ v_cov @ t0)))


def cubic(mean, cov, u_mean, u_cov, v_mean, v_cov):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = inverse(cov)
    t1 = u_mean @ t0
    t2 = v_mean @ t0
    t3 = -(t0 @ v_cov @ t0)
    t4 = 0.5 * (outer(t2, t1) + outer(t1, t2)) - symmetrize(0.5 * (t3 @ u_cov @ t0 + t0 @ u_cov @ t3))
    return (t1 @ v_cov @ t0 + t2 @ u_cov @ t0, symmetrize(t4))


def raise_index(mean, cov, w_mean, w_cov):
    """g⁻¹ w."""
    return (w_mean @ cov, symmetrize(2 * (cov @ w_cov @ cov)))


def connection(mean, cov, u_mean, u_cov, v_mean, v_cov, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = inverse(cov)
    t1 = v_mean @ t0 @ u_cov
    t2 = u_mean @ t0 @ v_cov
    t3 = 1 - weight
    t4 = weight + 1
    t5 = outer(u_mean, v_mean) * t3 + outer(v_mean, u_mean) * t3 - u_cov @ t0 @ v_cov * t4
    return (
        -(0.5 * (weight * (t1 + t2) + t1 + t2)),
        symmetrize(0.5 * (t5 - v_cov @ t0 @ u_cov * t4)),
    )


def to_model(mean, cov):
    """The isometry onto MODEL."""
    return (mean, cov)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_mean, p_cov, q_mean, q_cov):
    """to_model(q) − to_model(p)."""
    return (q_mean - p_mean, q_cov - p_cov)


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, y1), [pivots(y1) > 0])


DECLARATION = {'name': 'mvn',
 'kind': 'exponential',
 'parameters': ('tuple', ('MatrixSymbol', ('text', 'mean'), ('symbol', 'd', ('integer', True)), 1),
                ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2),
                ('Trace',
                 ('MatMul',
                  ('Transpose',
                   ('MatrixSymbol', ('text', 'mean'), ('symbol', 'd', ('integer', True)), 1)),
                  ('Inverse',
                   ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                    ('symbol', 'd', ('integer', True))),
                   -1),
                  ('MatrixSymbol', ('text', 'mean'), ('symbol', 'd', ('integer', True)), 1)))),
               ('Mul', ('rational', 1, 2),
                ('log',
                 ('Determinant',
                  ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                   ('symbol', 'd', ('integer', True)))))),
               ('Mul', ('rational', 1, 2), ('symbol', 'd', ('integer', True)),
                ('log', ('Mul', 2, ('singleton', 'Pi'))))),
 'coordinates': ('tuple',
                 ('MatMul',
                  ('Inverse',
                   ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                    ('symbol', 'd', ('integer', True))),
                   -1),
                  ('MatrixSymbol', ('text', 'mean'), ('symbol', 'd', ('integer', True)), 1)),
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
              ('factor', 'normal',
               ('tuple', ('MatrixSymbol', ('text', 'mean'), ('symbol', 'd', ('integer', True)), 1),
                ('MatrixSymbol', ('text', 'cov'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
               1)),
 'variable': ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1),
 'statistic': ('tuple', ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1),
               ('MatMul', ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1),
                ('Transpose',
                 ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)), 1))))}
