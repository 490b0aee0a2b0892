"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    constants:   trials
    domain:      p >= 0, trials > 0
    natural:     log(p)
    cumulant:    trials * log(total(p))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    exp,
    floor,
    lgamma,
    log,
    log_ratio,
    log_total_exp,
    spread,
    sqrt,
    total,
)

FORMAT = 1
NAME = 'multinomial'
KIND = 'exponential'
PARAMETERS = [{'name': 'p', 'shape': ('n',), 'closed': True, 'simplex': True}]
CONSTANTS = ['trials']
INTEGERS = ['trials']
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ', 'shape': ('n',), 'centred': True}]
EXPECTATION = [{'name': 'η', 'shape': ('n',), 'closed': True}]
JENSEN_SIDES = ['natural']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',), 'counts': True}]
MULTINOMIAL = True
MODEL = [('sphere', 1)]


def log_density(x_seen, p, trials):
    """log p(x), inside the support."""
    return total(x_seen * log(p)) + (lgamma(trials + 1) - total(lgamma(x_seen + 1)))


def observations(x_seen, trials):
    """Where an observation lies: each constraint's wording, test and value."""
    t0 = total(x_seen)
    return [
        ('x must be >= 0', x_seen >= 0, x_seen),
        ('Sum(x[i], (i, 0, n - 1)) must be trials', abs(t0 - trials) <= 0, t0),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen, trials):
    """t(x), whose mean is η."""
    return (x_seen,)


def natural(p, trials):
    """θ."""
    return (log(p),)


def cumulant(p, trials):
    """F, in the parameters."""
    return 0


def from_natural(theta0, trials):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((exp(theta0 - log_total_exp(theta0)),), [])


def natural_potential(theta0, trials):
    """F(θ)."""
    return trials * log_total_exp(theta0)


def expectation(p, trials):
    """η."""
    return (trials * p,)


def negentropy(p, trials):
    """F*, in the parameters."""
    return trials * total(p * log(p))


def from_expectation(eta0, trials):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = total(eta0)
    return ((eta0 / t0,), [t0 * eta0 >= 0])


def expectation_potential(eta0, trials):
    """F*(η)."""
    t0 = total(eta0)
    return trials * total(eta0 * log(eta0 / t0)) / t0


def kl(p_p, q_p, trials):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return trials * total(log_ratio(p_p, q_p) * p_p)


def jeffreys(p_p, q_p, trials):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return trials * total(log_ratio(p_p, q_p) * (p_p - q_p))


def natural_jensen(p_p, q_p, weight, trials):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = trials * log_total_exp(log(q_p) * (1 - weight) + weight * log(p_p))
    return -t0


def domain(p, trials):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be >= 0', p >= 0, p)]


def constant_domain(trials):
    """The constraints on the constants alone."""
    return [('trials must be > 0', trials > 0, trials)]


def to_chart(p, trials):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(p),)


def from_chart(x_p, trials):
    """The inverse of `to_chart`."""
    return (exp(x_p - log_total_exp(x_p)),)


def interior(trials):
    """A point inside the domain."""
    return (exp(-log(total(spread(1, ('n',))))),)


def inner(p, u_p, v_p, trials):
    """g(u, v)."""
    return trials * total(u_p * v_p / p)


def lower_index(p, v_p, trials):
    """g v."""
    return (trials * v_p / p,)


def cubic(p, u_p, v_p, trials):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (trials * u_p * v_p / p ** 2,)


def raise_index(p, w_p, trials):
    """g⁻¹ w."""
    return (p * (w_p - total(p * w_p)) / trials,)


def connection(p, u_p, v_p, weight, trials):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = 0.5 * (weight + 1) * u_p * v_p / p
    return (p * total(t0) - t0,)


def to_model(p, trials):
    """The isometry onto MODEL."""
    return (sqrt(p),)


def model_radii(trials):
    """The scale of each factor of MODEL."""
    return (2 * sqrt(trials),)


def model_step(p_p, q_p, trials):
    """to_model(q) − to_model(p)."""
    return (sqrt(q_p) - sqrt(p_p),)


def from_model(y0, trials):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = y0 ** 2
    return ((t0 / total(t0),), [y0 >= 0])


DECLARATION = {'name': 'multinomial',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Mul', ('symbol', 'trials', ('integer', True), ('positive', True)),
               ('log',
                ('Sum',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True))),
                 ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                  ('Add', -1, ('symbol', 'n', ('integer', True))))))),
 'coordinates': ('tuple',
                 ('log',
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'p', ('nonnegative', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True))))),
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
 'constants': ('tuple', ('symbol', 'trials', ('integer', True), ('positive', True))),
 'variable': ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
              ('Tuple', ('symbol', 'n', ('integer', True)))),
 'statistic': ('tuple',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True)))),
 'carrier': ('Add',
             ('Mul', -1,
              ('Sum',
               ('log',
                ('gamma',
                 ('Add', 1,
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True)))))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True)))))),
             ('log',
              ('gamma', ('Add', 1, ('symbol', 'trials', ('integer', True), ('positive', True)))))),
 'support': ('tuple',
             ('Equality',
              ('Sum',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
              ('symbol', 'trials', ('integer', True), ('positive', True))))}
