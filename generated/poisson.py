"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  rate
    domain:      rate > 0
    natural:     log(rate)
    cumulant:    rate

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    exp,
    floor,
    lgamma,
    log,
    log_ratio,
    sqrt,
)

FORMAT = 1
NAME = 'poisson'
KIND = 'exponential'
PARAMETERS = [{'name': 'rate'}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'counts': True}]
MODEL = [('flat', 1)]


def log_density(x_seen, rate):
    """log p(x), inside the support."""
    return x_seen * log(rate) - rate - lgamma(x_seen + 1)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Naturals0', x_seen >= 0, x_seen),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(rate):
    """θ."""
    return (log(rate),)


def cumulant(rate):
    """F, in the parameters."""
    return rate


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((exp(theta0),), [])


def natural_potential(theta0):
    """F(θ)."""
    return exp(theta0)


def expectation(rate):
    """η."""
    return (rate,)


def negentropy(rate):
    """F*, in the parameters."""
    return rate * (log(rate) - 1)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return eta0 * (log(eta0) - 1)


def kl(p_rate, q_rate):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(p_rate, q_rate) * p_rate + (q_rate - p_rate)


def jeffreys(p_rate, q_rate):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return log_ratio(p_rate, q_rate) * (p_rate - q_rate)


def natural_jensen(p_rate, q_rate, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    return q_rate * (1 - weight - p_rate ** weight / q_rate ** weight) + p_rate * weight


def domain(rate):
    """Each constraint: its wording, its test, and the value to show."""
    return [('rate must be > 0', rate > 0, rate)]


def to_chart(rate):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(rate),)


def from_chart(x_rate):
    """The inverse of `to_chart`."""
    return (exp(x_rate),)


def interior():
    """A point inside the domain."""
    return (1,)


def metric(rate):
    """The rows of g."""
    return ((1 / rate,),)


def inner(rate, u_rate, v_rate):
    """g(u, v)."""
    return u_rate * v_rate / rate


def lower_index(rate, v_rate):
    """g v."""
    return (v_rate / rate,)


def cubic(rate, u_rate, v_rate):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (u_rate * v_rate / rate ** 2,)


def raise_index(rate, w_rate):
    """g⁻¹ w."""
    return (rate * w_rate,)


def connection(rate, u_rate, v_rate, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (-(0.5 * u_rate * v_rate * (weight + 1) / rate),)


def scalar_curvature(rate):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(rate):
    """The isometry onto MODEL."""
    return (sqrt(rate),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (2,)


def model_step(p_rate, q_rate):
    """to_model(q) − to_model(p)."""
    return (sqrt(q_rate) - sqrt(p_rate),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0 ** 2,), [y0 > 0])


DECLARATION = {'name': 'poisson',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'rate', ('positive', True))),
 'potential': ('symbol', 'rate', ('positive', True)),
 'coordinates': ('tuple', ('log', ('symbol', 'rate', ('positive', True)))),
 'variable': ('symbol', 'x', ('integer', True), ('nonnegative', True)),
 'statistic': ('tuple', ('symbol', 'x', ('integer', True), ('nonnegative', True))),
 'carrier': ('Mul', -1,
             ('log',
              ('gamma', ('Add', 1, ('symbol', 'x', ('integer', True), ('nonnegative', True)))))),
 'support': ('singleton', 'Naturals0')}
