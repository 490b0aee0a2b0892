"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  logits
    natural:     logits
    cumulant:    log_total_exp(logits)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    exp,
    floor,
    log,
    log_total_exp,
    size,
    total,
)

FORMAT = 1
NAME = 'categorical_logits'
KIND = 'exponential'
PARAMETERS = [{'name': 'logits', 'shape': ('n',), 'centred': True}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',), 'centred': True}]
EXPECTATION = [{'name': 'η', 'shape': ('n',), 'closed': True, 'simplex': True}]
JENSEN_SIDES = ['natural', 'expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',), 'counts': True}]
MODEL = [('sphere', 1)]


def log_density(x_seen, logits):
    """log p(x), inside the support."""
    return total(logits * x_seen) - log_total_exp(logits)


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


def entropy(logits):
    """−E[log p]."""
    t0 = log_total_exp(logits)
    return t0 - total(logits * exp(logits - t0))


def natural(logits):
    """θ."""
    return (logits,)


def cumulant(logits):
    """F, in the parameters."""
    return log_total_exp(logits)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((theta0 - total(theta0) / size('n'),), [])


def natural_potential(theta0):
    """F(θ)."""
    return log_total_exp(theta0)


def expectation(logits):
    """η."""
    return (exp(logits - log_total_exp(logits)),)


def negentropy(logits):
    """F*, in the parameters."""
    t0 = log_total_exp(logits)
    return total(logits * exp(logits - t0)) - t0


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = log(eta0)
    return ((t0 - total(t0) / size('n'),), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return total(eta0 * log(eta0))


def kl(p_logits, q_logits):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = log_total_exp(p_logits)
    return total(exp(p_logits - t0) * (p_logits - q_logits)) + (log_total_exp(q_logits) - t0)


def jeffreys(p_logits, q_logits):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = exp(q_logits - log_total_exp(q_logits)) - exp(p_logits - log_total_exp(p_logits))
    return total(-((p_logits - q_logits) * t0))


def natural_jensen(p_logits, q_logits, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = log_total_exp(q_logits)
    return weight * (log_total_exp(p_logits) - t0) + t0 - log_total_exp(weight * (p_logits - q_logits) + q_logits)


def expectation_jensen(p_logits, q_logits, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = log_total_exp(q_logits)
    t1 = exp(q_logits - t0)
    t2 = 1 - weight
    t3 = log_total_exp(p_logits)
    t4 = exp(p_logits - t3)
    t5 = weight * t4
    t6 = q_logits * t1 * t2 + weight * p_logits * t4 + log(t1 * t2 + t5) * (t1 * (weight - 1) - t5)
    return total(t6) + (weight * (t0 - t3) - t0)


def domain(logits):
    """Each constraint: its wording, its test, and the value to show."""
    return []


def to_chart(logits):
    """Coordinates that are free of the domain's simple bounds."""
    return (logits,)


def from_chart(x_logits):
    """The inverse of `to_chart`."""
    return (x_logits,)


def interior():
    """A point inside the domain."""
    return (0,)


def inner(logits, u_logits, v_logits):
    """g(u, v)."""
    t0 = exp(logits - log_total_exp(logits))
    return total(u_logits * v_logits * t0) - total(v_logits * t0) * total(u_logits * t0)


def lower_index(logits, v_logits):
    """g v."""
    t0 = exp(logits - log_total_exp(logits))
    return (t0 * (v_logits - total(v_logits * t0)),)


def cubic(logits, u_logits, v_logits):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = exp(logits - log_total_exp(logits))
    t1 = total(v_logits * t0)
    t2 = u_logits * (v_logits - t1) + total(u_logits * t0) * (2 * t1 - v_logits)
    return (t0 * (t2 - total(u_logits * v_logits * t0)),)


def raise_index(logits, w_logits):
    """g⁻¹ w."""
    t0 = total(w_logits)
    t1 = log_total_exp(logits)
    t2 = exp(logits - t1)
    t3 = exp(log_total_exp(-logits) + t1) * t0 / size('n') - total(w_logits / t2)
    return ((w_logits - t0 / size('n')) / t2 + t3 / size('n'),)


def connection(logits, u_logits, v_logits, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = exp(logits - log_total_exp(logits))
    t1 = total(u_logits * t0)
    t2 = total(v_logits * t0)
    t3 = total(v_logits) * t1 + total(u_logits) * t2 - total(u_logits * v_logits)
    return (
        0.5 * (1 - weight) * (t3 / size('n') + u_logits * (v_logits - t2) - t1 * v_logits),
    )


def to_model(logits):
    """The isometry onto MODEL."""
    return (2 * exp(0.5 * (logits - log_total_exp(logits))),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_logits, q_logits):
    """to_model(q) − to_model(p)."""
    t0 = exp(0.5 * (q_logits - log_total_exp(q_logits))) - exp(0.5 * (p_logits - log_total_exp(p_logits)))
    return (2 * t0,)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = log(y0)
    return ((2 * (t0 - total(t0) / size('n')),), [y0 > 0])


DECLARATION = {'name': 'categorical_logits',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'logits', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('log',
               ('Sum',
                ('exp',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'logits', ('real', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True)))),
                ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                 ('Add', -1, ('symbol', 'n', ('integer', True)))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'logits', ('real', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True))))),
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
