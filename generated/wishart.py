"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  df, scale
    domain:      df > 0, size('d') + -1 < df, pivots(scale) > 0
    natural:     -(0.5 * (size('d') + 1 - df)), -(0.5 * inverse(scale))
    cumulant:    0.5 * df * logdet(scale) + total(lgamma(0.5 * (df - position('d')))) + size('d') * (log(pi) * (0.25 * (size('d') - 1)) + 0.5 * df * log(2))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    identity,
    inverse,
    lgamma,
    log,
    logdet,
    pi,
    pivots,
    polygamma,
    position,
    size,
    symmetrize,
    total,
)

FORMAT = 1
NAME = 'wishart'
KIND = 'exponential'
PARAMETERS = [{'name': 'df'}, {'name': 'scale', 'shape': ('d', 'd')}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1', 'shape': ('d', 'd')}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1', 'shape': ('d', 'd')}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('d', 'd')}]


def log_density(x_seen, df, scale):
    """log p(x), inside the support."""
    t0 = size('d') * (log(pi) * (0.25 * (1 - size('d'))) - 0.5 * df * log(2))
    t1 = logdet(x_seen) * (size('d') + 1 - df) + df * logdet(scale) + 2 * total(lgamma(0.5 * (df - position('d'))))
    return t0 - 0.5 * (t1 + total(inverse(scale) * x_seen))


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must be positive definite', pivots(x_seen) > 0, None)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (logdet(x_seen), x_seen)


def entropy(df, scale):
    """−E[log p]."""
    t0 = logdet(scale)
    t1 = 0.5 * (df - position('d'))
    t2 = size('d') + 1
    t3 = size('d') * (log(pi) * (0.25 * (1 - size('d'))) - log(2) * (0.5 * t2))
    return 0.5 * (size('d') * (df + t0) + t0) - (total(-(polygamma(0, t1) * (0.5 * (t2 - df)) + lgamma(t1))) + t3)


def natural(df, scale):
    """θ."""
    return (-(0.5 * (size('d') + 1 - df)), -(0.5 * inverse(scale)))


def cumulant(df, scale):
    """F, in the parameters."""
    t0 = 0.5 * df
    return t0 * logdet(scale) + total(lgamma(0.5 * (df - position('d')))) + size('d') * (log(pi) * (0.25 * (size('d') - 1)) + t0 * log(2))


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    return (
        (size('d') + 1 - 2 * -theta0, -(0.5 * inverse(theta1))),
        [2 * theta0 + size('d') + 1 > 0, theta0 + 1 > 0, pivots(-theta1) > 0],
    )


def natural_potential(theta0, theta1):
    """F(θ)."""
    t0 = theta0 + 0.5 * size('d') + 0.5
    return total(lgamma(t0 - 0.5 * position('d'))) - logdet(-theta1) * t0 + size('d') * log(pi) * (0.25 * (size('d') - 1))


def expectation(df, scale):
    """η."""
    return (
        total(polygamma(0, 0.5 * (df - position('d')))) + logdet(scale) + log(2) * size('d'),
        df * scale,
    )


def negentropy(df, scale):
    """F*, in the parameters."""
    t0 = 0.5 * (df - position('d'))
    t1 = size('d') + 1
    t2 = size('d') * (log(pi) * (0.25 * (1 - size('d'))) - log(2) * (0.5 * t1))
    t3 = logdet(scale)
    return total(-(polygamma(0, t0) * (0.5 * (t1 - df)) + lgamma(t0))) + t2 - 0.5 * (size('d') * (df + t3) + t3)


def kl(p_df, p_scale, q_df, q_scale):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = 0.5 * (p_df - position('d'))
    t1 = polygamma(0, t0) * (0.5 * (p_df - q_df)) + lgamma(0.5 * (q_df - position('d')))
    t2 = p_df * (total(inverse(q_scale) * p_scale) - size('d')) + q_df * (logdet(q_scale) - logdet(p_scale))
    return total(t1 - lgamma(t0)) + 0.5 * t2


def jeffreys(p_df, p_scale, q_df, q_scale):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = polygamma(0, 0.5 * (p_df - position('d'))) - polygamma(0, 0.5 * (q_df - position('d')))
    t1 = logdet(p_scale)
    t2 = logdet(q_scale)
    t3 = q_df * (t2 - (t1 + size('d') - total(inverse(p_scale) * q_scale)))
    t4 = p_df * (t1 + total(inverse(q_scale) * p_scale) - size('d') - t2) + t3
    return 0.5 * (total((p_df - q_df) * t0) + t4)


def natural_jensen(p_df, p_scale, q_df, q_scale, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_df - q_df) + q_df
    t1 = lgamma(0.5 * (q_df - position('d'))) * (weight - 1) + lgamma(0.5 * (t0 - position('d')))
    t2 = 0.5 * (inverse(q_scale) * (1 - weight) + weight * inverse(p_scale))
    t3 = logdet(t2)
    t4 = q_df * (logdet(q_scale) + t3)
    t5 = total(weight * lgamma(0.5 * (p_df - position('d'))) - t1) + 0.5 * (weight * (p_df * (logdet(p_scale) + t3) - t4) + t4)
    return t5 + log(2) * size('d') * (0.5 * t0)


def domain(df, scale):
    """Each constraint: its wording, its test, and the value to show."""
    return [
        ('df must be > 0', df > 0, df),
        ('df must be > d - 1', size('d') + -1 < df, df),
        ('scale must be positive definite', pivots(scale) > 0, None),
    ]


def to_chart(df, scale):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(df - (size('d') - 1)), scale)


def from_chart(x_df, x_scale):
    """The inverse of `to_chart`."""
    return (size('d') - 1 + exp(x_df), x_scale)


def interior():
    """A point inside the domain."""
    return (size('d') - 1 + 1, identity('d'))


def inner(df, scale, u_df, u_scale, v_df, v_scale):
    """g(u, v)."""
    t0 = inverse(scale)
    t1 = v_df * total(polygamma(1, 0.5 * (df - position('d')))) + 2 * total(t0 * v_scale)
    t2 = u_df * t1 + 2 * df * total(v_scale @ t0 * (t0 @ u_scale)) + 2 * v_df * total(t0 * u_scale)
    return 0.25 * t2


def lower_index(df, scale, v_df, v_scale):
    """g v."""
    t0 = inverse(scale)
    t1 = v_df * total(polygamma(1, 0.5 * (df - position('d')))) + 2 * total(t0 * v_scale)
    return (0.25 * t1, symmetrize(0.5 * (df * (t0 @ v_scale @ t0) + v_df * t0)))


def cubic(df, scale, u_df, u_scale, v_df, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = inverse(scale)
    t1 = t0 @ u_scale
    t2 = u_df * v_df * total(polygamma(2, 0.5 * (df - position('d')))) + 4 * total(v_scale @ t0 * t1)
    t3 = t0 @ v_scale @ t0
    t4 = t1 @ t0
    t5 = df * (t3 @ u_scale @ t0 + t4 @ v_scale @ t0) + u_df * t3 + v_df * t4
    return (0.125 * t2, symmetrize(0.5 * t5))


def raise_index(df, scale, w_df, w_scale):
    """g⁻¹ w."""
    t0 = df * w_df - total(scale * w_scale)
    t1 = df * total(polygamma(1, 0.5 * (df - position('d'))))
    t2 = 2 * size('d')
    t3 = t1 - t2
    t4 = 2 * (scale * (2 * t0) + scale @ w_scale @ scale * (t2 - t1)) / (df * t3)
    return (4 * t0 / t3, symmetrize(-t4))


def connection(df, scale, u_df, u_scale, v_df, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = 0.5 * (df - position('d'))
    t1 = polygamma(2, t0)
    t2 = inverse(scale)
    t3 = v_scale @ t2
    t4 = total(t3 * (t2 @ u_scale))
    t5 = u_df * total(t2 * v_scale)
    t6 = v_df * total(t2 * u_scale)
    t7 = df * t4 + t5 + t6
    t8 = df * u_df * v_df * total(t1 * (weight - 1)) + 4 * (t7 - weight * t7)
    t9 = total(polygamma(1, t0))
    t10 = 2 * size('d')
    t11 = df * t9 - t10
    t12 = u_scale @ t2 @ v_scale
    t13 = t3 @ u_scale
    t14 = scale * (2 * (t5 + t6) / df + 2 * t4 - 0.5 * u_df * v_df * total(t1))
    t15 = t9 - t10 / df
    t16 = t14 + t12 * t11 + t13 * t11 + u_df * v_scale * t15 + v_df * u_scale * t15
    return (-(0.25 * t8 / t11), symmetrize(-(t12 + t13) + 0.5 * (1 - weight) * (t16 / t11)))


DECLARATION = {'name': 'wishart',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'df', ('positive', True)),
                ('MatrixSymbol', ('text', 'scale'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2), ('symbol', 'df', ('positive', True)),
                ('log',
                 ('Mul', ('Pow', 2, ('symbol', 'd', ('integer', True))),
                  ('Determinant',
                   ('MatrixSymbol', ('text', 'scale'), ('symbol', 'd', ('integer', True)),
                    ('symbol', 'd', ('integer', True))))))),
               ('log',
                ('Mul',
                 ('Pow', ('singleton', 'Pi'),
                  ('Mul', ('rational', 1, 4), ('symbol', 'd', ('integer', True)),
                   ('Add', -1, ('symbol', 'd', ('integer', True))))),
                 ('Product',
                  ('gamma',
                   ('Add', ('rational', 1, 2),
                    ('Mul', ('rational', 1, 2), ('symbol', 'df', ('positive', True))),
                    ('Mul', ('rational', -1, 2), ('symbol', 'k_dummy0')))),
                  ('Tuple', ('symbol', 'k_dummy0'), 1, ('symbol', 'd', ('integer', True))))))),
 'coordinates': ('tuple',
                 ('Add', ('rational', -1, 2),
                  ('Mul', ('rational', 1, 2), ('symbol', 'df', ('positive', True))),
                  ('Mul', ('rational', -1, 2), ('symbol', 'd', ('integer', True)))),
                 ('MatMul', ('rational', -1, 2),
                  ('Inverse',
                   ('MatrixSymbol', ('text', 'scale'), ('symbol', 'd', ('integer', True)),
                    ('symbol', 'd', ('integer', True))),
                   -1))),
 'domain': ('tuple',
            ('StrictGreaterThan', ('symbol', 'df', ('positive', True)),
             ('Add', -1, ('symbol', 'd', ('integer', True)))),
            ('predicate', 'positive_definite',
             ('MatrixSymbol', ('text', 'scale'), ('symbol', 'd', ('integer', True)),
              ('symbol', 'd', ('integer', True))))),
 'variable': ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
              ('symbol', 'd', ('integer', True))),
 'statistic': ('tuple',
               ('log',
                ('Determinant',
                 ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
                  ('symbol', 'd', ('integer', True))))),
               ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
                ('symbol', 'd', ('integer', True)))),
 'support': ('tuple',
             ('predicate', 'positive_definite',
              ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
               ('symbol', 'd', ('integer', True)))))}
