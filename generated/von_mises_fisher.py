"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  theta
    natural:     theta
    cumulant:    log_bessel_i(0.5 * size('n') - 1, total(theta ** 2)) - lgamma(0.5 * size('n')) + log(2) + 0.5 * size('n') * log(pi)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    bessel_i_ratio,
    lgamma,
    log,
    log_bessel_i,
    number,
    pi,
    size,
    total,
)

FORMAT = 1
NAME = 'von_mises_fisher'
KIND = 'exponential'
PARAMETERS = [{'name': 'theta', 'shape': ('n',)}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',)}]
JENSEN_SIDES = ['natural']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',)}]


def log_density(x_seen, theta):
    """log p(x), inside the support."""
    t0 = 0.5 * size('n')
    t1 = total(theta * x_seen) + lgamma(t0) - log_bessel_i(t0 - 1, total(theta ** 2))
    return t1 - log(2) - t0 * log(pi)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    t0 = total(x_seen ** 2)
    return [
        (
            'Sum(x[i]**2, (i, 0, n - 1)) must be 1',
            abs(t0 - 1) <= number(5902958103587057, 590295810358705651712),
            t0,
        ),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def entropy(theta):
    """−E[log p]."""
    t0 = 0.5 * size('n')
    t1 = t0 - 1
    t2 = total(theta ** 2)
    t3 = bessel_i_ratio(t1, t2) * t2 + lgamma(t0) - log_bessel_i(t1, t2) - log(2)
    return t0 * log(pi) - t3


def natural(theta):
    """θ."""
    return (theta,)


def cumulant(theta):
    """F, in the parameters."""
    t0 = 0.5 * size('n')
    return log_bessel_i(t0 - 1, total(theta ** 2)) - lgamma(t0) + log(2) + t0 * log(pi)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((theta0,), [])


def natural_potential(theta0):
    """F(θ)."""
    t0 = 0.5 * size('n')
    return log_bessel_i(t0 - 1, total(theta0 ** 2)) - lgamma(t0) + log(2) + t0 * log(pi)


def expectation(theta):
    """η."""
    return (bessel_i_ratio(0.5 * size('n') - 1, total(theta ** 2)) * theta,)


def negentropy(theta):
    """F*, in the parameters."""
    t0 = 0.5 * size('n')
    t1 = t0 - 1
    t2 = total(theta ** 2)
    t3 = bessel_i_ratio(t1, t2) * t2 + lgamma(t0) - log_bessel_i(t1, t2) - log(2)
    return t3 - t0 * log(pi)


def kl(p_theta, q_theta):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = 0.5 * size('n') - 1
    t1 = total(p_theta ** 2)
    return bessel_i_ratio(t0, t1) * total(p_theta * (p_theta - q_theta)) + (log_bessel_i(t0, total(q_theta ** 2)) - log_bessel_i(t0, t1))


def jeffreys(p_theta, q_theta):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = 0.5 * size('n') - 1
    t1 = bessel_i_ratio(t0, total(q_theta ** 2)) * total(q_theta * (q_theta - p_theta))
    t2 = bessel_i_ratio(t0, total(p_theta ** 2)) * total(p_theta * (p_theta - q_theta))
    return t1 + t2


def natural_jensen(p_theta, q_theta, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = 0.5 * size('n') - 1
    t1 = 1 - weight
    t2 = log_bessel_i(t0, total(q_theta ** 2)) * t1 + weight * log_bessel_i(t0, total(p_theta ** 2))
    return t2 - log_bessel_i(t0, total((weight * p_theta + t1 * q_theta) ** 2))


def domain(theta):
    """Each constraint: its wording, its test, and the value to show."""
    return []


def to_chart(theta):
    """Coordinates that are free of the domain's simple bounds."""
    return (theta,)


def from_chart(x_theta):
    """The inverse of `to_chart`."""
    return (x_theta,)


def interior():
    """A point inside the domain."""
    return (0,)


def inner(theta, u_theta, v_theta):
    """g(u, v)."""
    t0 = 0.5 * size('n')
    t1 = total(theta ** 2)
    t2 = bessel_i_ratio(t0 - 1, t1)
    t3 = total(theta * v_theta) * total(theta * u_theta) * (bessel_i_ratio(t0, t1) - t2)
    return t2 * (t3 + total(u_theta * v_theta))


def lower_index(theta, v_theta):
    """g v."""
    t0 = 0.5 * size('n')
    t1 = total(theta ** 2)
    t2 = bessel_i_ratio(t0 - 1, t1)
    t3 = v_theta - total(theta * v_theta) * theta * (t2 - bessel_i_ratio(t0, t1))
    return (t2 * t3,)


def cubic(theta, u_theta, v_theta):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = 0.5 * size('n')
    t1 = total(theta ** 2)
    t2 = bessel_i_ratio(t0 - 1, t1)
    t3 = total(theta * v_theta)
    t4 = total(theta * u_theta)
    t5 = bessel_i_ratio(t0, t1)
    t6 = total(u_theta * v_theta)
    t7 = t3 * u_theta
    t8 = t4 * v_theta
    t9 = theta * (t6 + bessel_i_ratio(0.5 * (size('n') + 2), t1) * t3 * t4)
    t10 = t2 * (theta * (t3 * t4 * (2 * t2 - 3 * t5) - t6) - t7 - t8) + t5 * (t9 + t7 + t8)
    return (t2 * t10,)


def raise_index(theta, w_theta):
    """g⁻¹ w."""
    t0 = 0.5 * size('n')
    t1 = total(theta ** 2)
    t2 = bessel_i_ratio(t0 - 1, t1)
    t3 = bessel_i_ratio(t0, t1)
    t4 = total(theta * w_theta) / t2 / (t1 * (t3 - t2) + 1) * theta * (t2 - t3)
    return (t4 + w_theta / t2,)


def connection(theta, u_theta, v_theta, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = 0.5 * size('n')
    t1 = total(theta ** 2)
    t2 = bessel_i_ratio(t0 - 1, t1)
    t3 = total(theta * v_theta)
    t4 = total(theta * u_theta)
    t5 = bessel_i_ratio(t0, t1)
    t6 = total(u_theta * v_theta)
    t7 = t3 * t4 * (2 * t2 - 3 * t5) - t6
    t8 = 2 * t3 * t4
    t9 = t6 + bessel_i_ratio(0.5 * (size('n') + 2), t1) * t3 * t4
    t10 = t2 * (t2 * (t1 * t7 - t8) + t5 * (t1 * t9 + t8)) / t2 / (t1 * (t5 - t2) + 1)
    t11 = t3 * u_theta
    t12 = t4 * v_theta
    t13 = t2 * (t2 * (theta * t7 - t11 - t12) + t5 * (theta * t9 + t11 + t12))
    return (0.5 * (1 - weight) * (t10 * theta * (t2 - t5) + t13 / t2),)


DECLARATION = {'name': 'von_mises_fisher',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'theta', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2), ('symbol', 'n', ('integer', True)),
                ('log', ('Mul', 2, ('singleton', 'Pi')))),
               ('Mul', -1,
                ('Add', -1, ('Mul', ('rational', 1, 2), ('symbol', 'n', ('integer', True)))),
                ('log',
                 ('Pow',
                  ('Sum',
                   ('Pow',
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'theta', ('real', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True))),
                    2),
                   ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                    ('Add', -1, ('symbol', 'n', ('integer', True))))),
                  ('rational', 1, 2)))),
               ('log',
                ('besseli',
                 ('Add', -1, ('Mul', ('rational', 1, 2), ('symbol', 'n', ('integer', True)))),
                 ('Pow',
                  ('Sum',
                   ('Pow',
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'theta', ('real', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True))),
                    2),
                   ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                    ('Add', -1, ('symbol', 'n', ('integer', True))))),
                  ('rational', 1, 2))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'theta', ('real', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True))))),
 'variable': ('IndexedBase', ('symbol', 'x', ('real', True)),
              ('Tuple', ('symbol', 'n', ('integer', True)))),
 'statistic': ('tuple',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True)))),
 'support': ('tuple',
             ('Equality',
              ('Sum',
               ('Pow',
                ('Indexed',
                 ('IndexedBase', ('symbol', 'x', ('real', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))),
                 ('symbol', 'i', ('integer', True))),
                2),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
              1))}
