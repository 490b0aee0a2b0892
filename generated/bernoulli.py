"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    domain:      p >= 0, p <= 1
    natural:     log_ratio(p, 1 - p)
    cumulant:    -log1p(-p)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    floor,
    log,
    log1p,
    log_ratio,
    sigmoid,
    softplus,
    sqrt,
    where,
)

FORMAT = 1
NAME = 'bernoulli'
KIND = 'exponential'
PARAMETERS = [{'name': 'p', 'closed': True}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η', 'closed': True}]
JENSEN_SIDES = ['natural', 'expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'counts': True}]
MODEL = [('sphere', 2)]


def log_density(x_seen, p):
    """log p(x), inside the support."""
    return log1p(-p) * (1 - x_seen) + x_seen * log(p)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Range(0, 2, 1)', x_seen >= 0, x_seen),
        ('x must lie in Range(0, 2, 1)', 1 - x_seen >= 0, x_seen),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def entropy(p):
    """−E[log p]."""
    return -(log1p(-p) * (1 - p) + p * log(p))


def support():
    """The ends of the support; None is infinite."""
    return (0, 1)


def natural(p):
    """θ."""
    return (log_ratio(p, 1 - p),)


def cumulant(p):
    """F, in the parameters."""
    return -log1p(-p)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((sigmoid(theta0),), [])


def natural_potential(theta0):
    """F(θ)."""
    return softplus(theta0)


def expectation(p):
    """η."""
    return (p,)


def negentropy(p):
    """F*, in the parameters."""
    return log1p(-p) * (1 - p) + p * log(p)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 >= 0, 1 - eta0 >= 0])


def expectation_potential(eta0):
    """F*(η)."""
    return log1p(-eta0) * (1 - eta0) + eta0 * log(eta0)


def kl(p_p, q_p):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(p_p, q_p) * p_p + log_ratio(1 - q_p, 1 - p_p) * (p_p - 1)


def jeffreys(p_p, q_p):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_p - q_p
    return log_ratio(p_p, 1 - p_p) * t0 + log_ratio(1 - q_p, q_p) * t0


def natural_jensen(p_p, q_p, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = 1 - weight
    t1 = weight * log1p(-p_p) + t0 * log1p(-q_p)
    t2 = weight * log(p_p) + t0 * log(q_p)
    return -where(t1 < t2, t2 + softplus(t1 - t2), t1 + softplus(t2 - t1))


def expectation_jensen(p_p, q_p, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = weight * (p_p - q_p) + q_p
    t1 = 1 - weight
    t2 = log_ratio(p_p, t0) * (p_p * weight) + log_ratio(q_p, t0) * (q_p * t1)
    t3 = 1 - p_p
    t4 = weight * (q_p - p_p) + 1 - q_p
    t5 = 1 - q_p
    return t2 + log_ratio(t3, t4) * (weight * t3) + log_ratio(t5, t4) * (t5 * t1)


def domain(p):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be >= 0', p >= 0, p), ('p must be <= 1', p <= 1, p)]


def to_chart(p):
    """Coordinates that are free of the domain's simple bounds."""
    return (log_ratio(p, 1 - p),)


def from_chart(x_p):
    """The inverse of `to_chart`."""
    return (sigmoid(x_p),)


def interior():
    """A point inside the domain."""
    return (sigmoid(0),)


def metric(p):
    """The rows of g."""
    return ((1 / (p * (1 - p)),),)


def inner(p, u_p, v_p):
    """g(u, v)."""
    return u_p * v_p / (p * (1 - p))


def lower_index(p, v_p):
    """g v."""
    return (v_p / (p * (1 - p)),)


def cubic(p, u_p, v_p):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (u_p * v_p * (1 - 2 * p) / (p ** 2 * (1 - p) ** 2),)


def raise_index(p, w_p):
    """g⁻¹ w."""
    return (p * w_p * (1 - p),)


def connection(p, u_p, v_p, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    return (u_p * v_p * (t0 - 0.5 * t0 / p) / (1 - p),)


def scalar_curvature(p):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(p):
    """The isometry onto MODEL."""
    return (2 * sqrt(p), 2 * sqrt(1 - p))


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_p, q_p):
    """to_model(q) − to_model(p)."""
    return (2 * (sqrt(q_p) - sqrt(p_p)), 2 * (sqrt(1 - q_p) - sqrt(1 - p_p)))


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = y0 ** 2
    return ((0.25 * t0,), [y0 >= 0, y1 >= 0, 4 - t0 >= 0])


DECLARATION = {'name': 'bernoulli',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'p', ('nonnegative', True))),
 'potential': ('Mul', -1, ('log', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('nonnegative', True)))))),
 'coordinates': ('tuple',
                 ('log',
                  ('Mul', ('symbol', 'p', ('nonnegative', True)),
                   ('Pow', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('nonnegative', True)))), -1)))),
 'domain': ('tuple', ('LessThan', ('symbol', 'p', ('nonnegative', True)), 1)),
 'variable': ('symbol', 'x', ('integer', True), ('nonnegative', True)),
 'statistic': ('tuple', ('symbol', 'x', ('integer', True), ('nonnegative', True))),
 'support': ('Range', 0, 2, 1)}
