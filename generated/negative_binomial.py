"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    constants:   successes
    domain:      p > 0, successes > 0, p < 1
    natural:     log1p(-p)
    cumulant:    -(successes * log(p))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    asinh,
    equal,
    exp,
    expm1,
    floor,
    lgamma,
    log,
    log1p,
    log_ratio,
    sigmoid,
    sinh,
    sqrt,
)

FORMAT = 1
NAME = 'negative_binomial'
KIND = 'exponential'
PARAMETERS = [{'name': 'p'}]
CONSTANTS = ['successes']
INTEGERS = []
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'counts': True}]
MODEL = [('flat', 1)]


def log_density(x_seen, p, successes):
    """log p(x), inside the support."""
    t0 = lgamma(successes + x_seen) - lgamma(successes) - lgamma(x_seen + 1)
    return successes * log(p) + x_seen * log1p(-p) + t0


def observations(x_seen, successes):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Naturals0', x_seen >= 0, x_seen),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen, successes):
    """t(x), whose mean is η."""
    return (x_seen,)


def support(successes):
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(p, successes):
    """θ."""
    return (log1p(-p),)


def cumulant(p, successes):
    """F, in the parameters."""
    return -(successes * log(p))


def from_natural(theta0, successes):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -expm1(theta0)
    return ((t0,), [t0 > 0])


def natural_potential(theta0, successes):
    """F(θ)."""
    return -(successes * log1p(-exp(theta0)))


def expectation(p, successes):
    """η."""
    return (successes * (1 - p) / p,)


def negentropy(p, successes):
    """F*, in the parameters."""
    return successes * (log1p(-p) * ((1 - p) / p) + log(p))


def from_expectation(eta0, successes):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta0 + successes
    return ((successes / t0,), [t0 > 0, eta0 * t0 > 0])


def expectation_potential(eta0, successes):
    """F*(η)."""
    t0 = eta0 + successes
    return log_ratio(eta0, t0) * eta0 + log_ratio(successes, t0) * successes


def kl(p_p, q_p, successes):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = 1 - p_p
    return log_ratio(t0, 1 - q_p) * (successes * t0 / p_p) + log_ratio(p_p, q_p) * successes


def jeffreys(p_p, q_p, successes):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = log_ratio(1 - p_p, 1 - q_p) * (successes * (p_p - q_p) / (p_p * q_p))
    return -t0


def natural_jensen(p_p, q_p, weight, successes):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = (1 - p_p) ** weight * (q_p - 1) + (1 - q_p) ** weight
    t1 = successes * weight
    t2 = log_ratio(q_p, t0) * (successes * (weight - 1)) - log_ratio(p_p, t0) * t1
    return t2 - t1 * log1p(-q_p)


def domain(p, successes):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be > 0', p > 0, p), ('p must be < 1', p < 1, p)]


def constant_domain(successes):
    """The constraints on the constants alone."""
    return [('successes must be > 0', successes > 0, successes)]


def to_chart(p, successes):
    """Coordinates that are free of the domain's simple bounds."""
    return (log_ratio(p, 1 - p),)


def from_chart(x_p, successes):
    """The inverse of `to_chart`."""
    return (sigmoid(x_p),)


def interior(successes):
    """A point inside the domain."""
    return (sigmoid(0),)


def metric(p, successes):
    """The rows of g."""
    return ((successes / (p ** 2 * (1 - p)),),)


def inner(p, u_p, v_p, successes):
    """g(u, v)."""
    return successes * u_p * v_p / (p ** 2 * (1 - p))


def lower_index(p, v_p, successes):
    """g v."""
    return (successes * v_p / (p ** 2 * (1 - p)),)


def cubic(p, u_p, v_p, successes):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (-(successes * u_p * v_p * (2 - p) / (p ** 3 * (1 - p) ** 2)),)


def raise_index(p, w_p, successes):
    """g⁻¹ w."""
    return (p ** 2 * w_p * (1 - p) / successes,)


def connection(p, u_p, v_p, weight, successes):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (u_p * v_p * ((weight - 1) / p + 1.5 - 0.5 * weight) / (1 - p),)


def scalar_curvature(p, successes):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(p, successes):
    """The isometry onto MODEL."""
    return (asinh(sqrt((1 - p) / p)),)


def model_radii(successes):
    """The scale of each factor of MODEL."""
    return (2 * sqrt(successes),)


def model_step(p_p, q_p, successes):
    """to_model(q) − to_model(p)."""
    return (asinh(sqrt((1 - q_p) / q_p)) - asinh(sqrt((1 - p_p) / p_p)),)


def from_model(y0, successes):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = sinh(y0)
    return ((1 / (t0 ** 2 + 1),), [t0 > 0])


DECLARATION = {'name': 'negative_binomial',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'p', ('positive', True))),
 'potential': ('Mul', -1, ('symbol', 'successes', ('positive', True)),
               ('log', ('symbol', 'p', ('positive', True)))),
 'coordinates': ('tuple', ('log', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('positive', True)))))),
 'domain': ('tuple', ('StrictLessThan', ('symbol', 'p', ('positive', True)), 1)),
 'constants': ('tuple', ('symbol', 'successes', ('positive', True))),
 'variable': ('symbol', 'x', ('integer', True), ('nonnegative', True)),
 'statistic': ('tuple', ('symbol', 'x', ('integer', True), ('nonnegative', True))),
 'carrier': ('Add',
             ('Mul', -1,
              ('log',
               ('gamma', ('Add', 1, ('symbol', 'x', ('integer', True), ('nonnegative', True)))))),
             ('Mul', -1, ('loggamma', ('symbol', 'successes', ('positive', True)))),
             ('loggamma',
              ('Add', ('symbol', 'x', ('integer', True), ('nonnegative', True)),
               ('symbol', 'successes', ('positive', True))))),
 'support': ('singleton', 'Naturals0')}
