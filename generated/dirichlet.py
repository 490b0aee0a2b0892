"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  alpha
    domain:      alpha > 0
    natural:     alpha - 1
    cumulant:    total(lgamma(alpha)) - lgamma(total(alpha))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    lgamma,
    log,
    number,
    polygamma,
    size,
    total,
)

FORMAT = 1
NAME = 'dirichlet'
KIND = 'exponential'
PARAMETERS = [{'name': 'alpha', 'shape': ('n',)}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',)}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',)}]


def log_density(x_seen, alpha):
    """log p(x), inside the support."""
    return lgamma(total(alpha)) - total(log(x_seen) * (1 - alpha) + lgamma(alpha))


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    t0 = total(x_seen)
    return [
        ('x must be > 0', x_seen > 0, x_seen),
        (
            'Sum(x[i], (i, 0, n - 1)) must be 1',
            abs(t0 - 1) <= number(5902958103587057, 590295810358705651712),
            t0,
        ),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (log(x_seen),)


def entropy(alpha):
    """−E[log p]."""
    t0 = total(alpha)
    t1 = total(polygamma(0, alpha) * (alpha - 1) - lgamma(alpha)) + (lgamma(t0) - polygamma(0, t0) * (t0 - size('n')))
    return -t1


def natural(alpha):
    """θ."""
    return (alpha - 1,)


def cumulant(alpha):
    """F, in the parameters."""
    return total(lgamma(alpha)) - lgamma(total(alpha))


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = theta0 + 1
    return ((t0,), [t0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return total(lgamma(theta0 + 1)) - lgamma(total(theta0) + size('n'))


def expectation(alpha):
    """η."""
    return (polygamma(0, alpha) - polygamma(0, total(alpha)),)


def negentropy(alpha):
    """F*, in the parameters."""
    t0 = total(alpha)
    return total(polygamma(0, alpha) * (alpha - 1) - lgamma(alpha)) + (lgamma(t0) - polygamma(0, t0) * (t0 - size('n')))


def kl(p_alpha, q_alpha):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = p_alpha - q_alpha
    t1 = total(lgamma(p_alpha) - (polygamma(0, p_alpha) * t0 + lgamma(q_alpha)))
    t2 = total(p_alpha)
    t3 = t1 + polygamma(0, t2) * total(t0) + (lgamma(total(q_alpha)) - lgamma(t2))
    return -t3


def jeffreys(p_alpha, q_alpha):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_alpha - q_alpha
    t1 = total((polygamma(0, p_alpha) - polygamma(0, q_alpha)) * t0) + polygamma(0, total(p_alpha)) * total(q_alpha - p_alpha)
    return t1 + polygamma(0, total(q_alpha)) * total(t0)


def natural_jensen(p_alpha, q_alpha, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_alpha - q_alpha) + q_alpha
    t1 = weight * lgamma(p_alpha) - (lgamma(q_alpha) * (weight - 1) + lgamma(t0))
    t2 = lgamma(total(q_alpha)) * (1 - weight) + weight * lgamma(total(p_alpha))
    return total(t1) + (lgamma(total(t0)) - t2)


def domain(alpha):
    """Each constraint: its wording, its test, and the value to show."""
    return [('alpha must be > 0', alpha > 0, alpha)]


def to_chart(alpha):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(alpha),)


def from_chart(x_alpha):
    """The inverse of `to_chart`."""
    return (exp(x_alpha),)


def interior():
    """A point inside the domain."""
    return (1,)


def inner(alpha, u_alpha, v_alpha):
    """g(u, v)."""
    return total(u_alpha * v_alpha * polygamma(1, alpha)) - total(u_alpha) * total(v_alpha) * polygamma(1, total(alpha))


def lower_index(alpha, v_alpha):
    """g v."""
    return (v_alpha * polygamma(1, alpha) - total(v_alpha) * polygamma(1, total(alpha)),)


def cubic(alpha, u_alpha, v_alpha):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (
        u_alpha * v_alpha * polygamma(2, alpha) - polygamma(2, total(alpha)) * total(u_alpha) * total(v_alpha),
    )


def raise_index(alpha, w_alpha):
    """g⁻¹ w."""
    t0 = polygamma(1, alpha)
    t1 = polygamma(1, total(alpha))
    return ((w_alpha + total(w_alpha / t0) * t1 / (1 - total(1 / t0) * t1)) / t0,)


def connection(alpha, u_alpha, v_alpha, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = u_alpha * v_alpha * polygamma(2, alpha)
    t1 = polygamma(1, alpha)
    t2 = total(alpha)
    t3 = polygamma(1, t2)
    t4 = 1 - total(1 / t1) * t3
    t5 = t0 + total(t0 / t1) * t3 / t4 - polygamma(2, t2) * total(u_alpha) * total(v_alpha) * (1 / t4)
    return (0.5 * (1 - weight) * (t5 / t1),)


DECLARATION = {'name': 'dirichlet',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'alpha', ('positive', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Add',
               ('Mul', -1,
                ('loggamma',
                 ('Sum',
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'alpha', ('positive', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True))),
                  ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                   ('Add', -1, ('symbol', 'n', ('integer', True))))))),
               ('Sum',
                ('loggamma',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'alpha', ('positive', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True)))),
                ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                 ('Add', -1, ('symbol', 'n', ('integer', True)))))),
 'coordinates': ('tuple',
                 ('Add', -1,
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'alpha', ('positive', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True))))),
 'variable': ('IndexedBase', ('symbol', 'x', ('positive', True)),
              ('Tuple', ('symbol', 'n', ('integer', True)))),
 'statistic': ('tuple',
               ('log',
                ('Indexed',
                 ('IndexedBase', ('symbol', 'x', ('positive', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))),
                 ('symbol', 'i', ('integer', True))))),
 'support': ('tuple',
             ('Equality',
              ('Sum',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('positive', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
              1))}
