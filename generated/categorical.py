"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    domain:      p >= 0
    expectation: p
    negentropy:  total(p * log(p))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    exp,
    floor,
    log,
    log_ratio,
    log_total_exp,
    spread,
    sqrt,
    total,
)

FORMAT = 1
NAME = 'categorical'
KIND = 'mixture'
PARAMETERS = [{'name': 'p', 'shape': ('n',), 'closed': True, 'simplex': True}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',), 'centred': True}]
EXPECTATION = [{'name': 'η', 'shape': ('n',), 'closed': True, 'simplex': True}]
JENSEN_SIDES = ['natural', 'expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',), 'counts': True}]
MODEL = [('sphere', 1)]


def log_density(x_seen, p):
    """log p(x), inside the support."""
    return total(x_seen * (log(p) + 1)) - 1


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    t0 = total(x_seen)
    return [
        ('x must be >= 0', x_seen >= 0, x_seen),
        ('Sum(x[i], (i, 0, n - 1)) must be 1', abs(t0 - 1) <= 0, t0),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def entropy(p):
    """−E[log p]."""
    return -total(p * log(p))


def natural(p):
    """θ."""
    return (log(p) + 1,)


def cumulant(p):
    """F, in the parameters."""
    return 1


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((exp(theta0 - log_total_exp(theta0)),), [])


def natural_potential(theta0):
    """F(θ)."""
    return log_total_exp(theta0)


def expectation(p):
    """η."""
    return (p,)


def negentropy(p):
    """F*, in the parameters."""
    return total(p * log(p))


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 >= 0])


def expectation_potential(eta0):
    """F*(η)."""
    return total(eta0 * log(eta0))


def kl(p_p, q_p):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return total(log_ratio(p_p, q_p) * p_p)


def jeffreys(p_p, q_p):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return total(log_ratio(p_p, q_p) * (p_p - q_p))


def natural_jensen(p_p, q_p, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    return -log_total_exp(log(q_p) * (1 - weight) + weight * log(p_p))


def expectation_jensen(p_p, q_p, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = weight * (p_p - q_p) + q_p
    t1 = log_ratio(p_p, t0) * (weight * p_p) + log_ratio(q_p, t0) * ((1 - weight) * q_p)
    return total(t1)


def domain(p):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be >= 0', p >= 0, p)]


def to_chart(p):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(p),)


def from_chart(x_p):
    """The inverse of `to_chart`."""
    return (exp(x_p - log_total_exp(x_p)),)


def interior():
    """A point inside the domain."""
    return (exp(-log(total(spread(1, ('n',))))),)


def inner(p, u_p, v_p):
    """g(u, v)."""
    return total(u_p * v_p / p)


def lower_index(p, v_p):
    """g v."""
    return (v_p / p,)


def cubic(p, u_p, v_p):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (u_p * v_p / p ** 2,)


def raise_index(p, w_p):
    """g⁻¹ w."""
    return (p * (w_p - total(p * w_p)),)


def connection(p, u_p, v_p, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = 0.5 * (weight + 1) * u_p * v_p / p
    return (p * total(t0) - t0,)


def to_model(p):
    """The isometry onto MODEL."""
    return (2 * sqrt(p),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_p, q_p):
    """to_model(q) − to_model(p)."""
    return (2 * (sqrt(q_p) - sqrt(p_p)),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = y0 ** 2
    return ((t0 / total(t0),), [y0 >= 0])


DECLARATION = {'name': 'categorical',
 'kind': 'mixture',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Sum',
               ('Mul',
                ('Indexed',
                 ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))),
                 ('symbol', 'i', ('integer', True))),
                ('log',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True))))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True))))),
 'domain': ('tuple',
            ('Equality',
             ('Sum',
              ('Indexed',
               ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                ('Tuple', ('symbol', 'n', ('integer', True)))),
               ('symbol', 'i', ('integer', True))),
              ('Tuple', ('symbol', 'i', ('integer', True)), 0,
               ('Add', -1, ('symbol', 'n', ('integer', True))))),
             1)),
 'variable': ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
              ('Tuple', ('symbol', 'n', ('integer', True)))),
 'statistic': ('tuple',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True)))),
 'support': ('tuple',
             ('Equality',
              ('Sum',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
              1))}
