"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    constants:   trials
    domain:      p >= 0, trials > 0, p <= 1
    natural:     log_ratio(p, 1 - p)
    cumulant:    -(trials * log1p(-p))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    floor,
    lgamma,
    log,
    log1p,
    log_ratio,
    sigmoid,
    softplus,
    sqrt,
)

FORMAT = 1
NAME = 'binomial'
KIND = 'exponential'
PARAMETERS = [{'name': 'p', 'closed': True}]
CONSTANTS = ['trials']
INTEGERS = ['trials']
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η', 'closed': True}]
JENSEN_SIDES = ['natural']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'counts': True}]
MODEL = [('sphere', 2)]


def log_density(x_seen, p, trials):
    """log p(x), inside the support."""
    t0 = trials + 1
    return log1p(-p) * (trials - x_seen) + x_seen * log(p) + (lgamma(t0) - lgamma(t0 - x_seen) - lgamma(x_seen + 1))


def observations(x_seen, trials):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Range(0, trials + 1, 1)', x_seen >= 0, x_seen),
        ('x must lie in Range(0, trials + 1, 1)', trials - x_seen >= 0, x_seen),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen, trials):
    """t(x), whose mean is η."""
    return (x_seen,)


def support(trials):
    """The ends of the support; None is infinite."""
    return (0, trials)


def natural(p, trials):
    """θ."""
    return (log_ratio(p, 1 - p),)


def cumulant(p, trials):
    """F, in the parameters."""
    return -(trials * log1p(-p))


def from_natural(theta0, trials):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((sigmoid(theta0),), [])


def natural_potential(theta0, trials):
    """F(θ)."""
    return trials * softplus(theta0)


def expectation(p, trials):
    """η."""
    return (p * trials,)


def negentropy(p, trials):
    """F*, in the parameters."""
    return trials * (log1p(-p) * (1 - p) + p * log(p))


def from_expectation(eta0, trials):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0 / trials,), [eta0 >= 0, trials - eta0 >= 0])


def expectation_potential(eta0, trials):
    """F*(η)."""
    t0 = trials - eta0
    return log_ratio(eta0, t0) * eta0 - log_ratio(trials, t0) * trials


def kl(p_p, q_p, trials):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(p_p, q_p) * (p_p * trials) + log_ratio(1 - q_p, 1 - p_p) * (trials * (p_p - 1))


def jeffreys(p_p, q_p, trials):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = trials * (p_p - q_p)
    return log_ratio(p_p, 1 - p_p) * t0 + log_ratio(1 - q_p, q_p) * t0


def natural_jensen(p_p, q_p, weight, trials):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * -(trials * log1p(-p_p)) + (1 - weight) * -(trials * log1p(-q_p))
    t1 = log_ratio(p_p, 1 - p_p) * weight + log_ratio(1 - q_p, q_p) * (weight - 1)
    return t0 - trials * softplus(t1)


def domain(p, trials):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be >= 0', p >= 0, p), ('p must be <= 1', p <= 1, p)]


def constant_domain(trials):
    """The constraints on the constants alone."""
    return [('trials must be > 0', trials > 0, trials)]


def to_chart(p, trials):
    """Coordinates that are free of the domain's simple bounds."""
    return (log_ratio(p, 1 - p),)


def from_chart(x_p, trials):
    """The inverse of `to_chart`."""
    return (sigmoid(x_p),)


def interior(trials):
    """A point inside the domain."""
    return (sigmoid(0),)


def metric(p, trials):
    """The rows of g."""
    return ((trials / (p * (1 - p)),),)


def inner(p, u_p, v_p, trials):
    """g(u, v)."""
    return trials * u_p * v_p / (p * (1 - p))


def lower_index(p, v_p, trials):
    """g v."""
    return (trials * v_p / (p * (1 - p)),)


def cubic(p, u_p, v_p, trials):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (trials * u_p * v_p * (1 - 2 * p) / (p ** 2 * (1 - p) ** 2),)


def raise_index(p, w_p, trials):
    """g⁻¹ w."""
    return (p * w_p * (1 - p) / trials,)


def connection(p, u_p, v_p, weight, trials):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    return (u_p * v_p * (t0 - 0.5 * t0 / p) / (1 - p),)


def scalar_curvature(p, trials):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(p, trials):
    """The isometry onto MODEL."""
    return (sqrt(p), sqrt(1 - p))


def model_radii(trials):
    """The scale of each factor of MODEL."""
    return (2 * sqrt(trials),)


def model_step(p_p, q_p, trials):
    """to_model(q) − to_model(p)."""
    return (sqrt(q_p) - sqrt(p_p), sqrt(1 - q_p) - sqrt(1 - p_p))


def from_model(y0, y1, trials):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = y0 ** 2
    return ((t0,), [y0 >= 0, y1 >= 0, 1 - t0 >= 0])


DECLARATION = {'name': 'binomial',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'p', ('nonnegative', True))),
 'potential': ('Mul', -1, ('symbol', 'trials', ('integer', True), ('positive', True)),
               ('log', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('nonnegative', True)))))),
 'coordinates': ('tuple',
                 ('log',
                  ('Mul', ('symbol', 'p', ('nonnegative', True)),
                   ('Pow', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('nonnegative', True)))), -1)))),
 'domain': ('tuple', ('LessThan', ('symbol', 'p', ('nonnegative', True)), 1)),
 'constants': ('tuple', ('symbol', 'trials', ('integer', True), ('positive', True))),
 'variable': ('symbol', 'x', ('integer', True), ('nonnegative', True)),
 'statistic': ('tuple', ('symbol', 'x', ('integer', True), ('nonnegative', True))),
 'carrier': ('log',
             ('binomial', ('symbol', 'trials', ('integer', True), ('positive', True)),
              ('symbol', 'x', ('integer', True), ('nonnegative', True)))),
 'support': ('Range', 0, ('Add', 1, ('symbol', 'trials', ('integer', True), ('positive', True))),
             1)}
