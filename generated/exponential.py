"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  rate
    domain:      rate > 0
    natural:     -rate
    cumulant:    -log(rate)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
)

FORMAT = 1
NAME = 'exponential'
KIND = 'exponential'
PARAMETERS = [{'name': 'rate'}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('flat', 1)]


def log_density(x_seen, rate):
    """log p(x), inside the support."""
    return log(rate) - rate * x_seen


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def entropy(rate):
    """−E[log p]."""
    return 1 - log(rate)


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(rate):
    """θ."""
    return (-rate,)


def cumulant(rate):
    """F, in the parameters."""
    return -log(rate)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta0
    return ((t0,), [t0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return -log(-theta0)


def expectation(rate):
    """η."""
    return (1 / rate,)


def negentropy(rate):
    """F*, in the parameters."""
    return log(rate) - 1


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((1 / eta0,), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return -(log(eta0) + 1)


def kl(p_rate, q_rate):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(p_rate, q_rate) + (q_rate / p_rate - 1)


def jeffreys(p_rate, q_rate):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return (p_rate - q_rate) ** 2 / (p_rate * q_rate)


def natural_jensen(p_rate, q_rate, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_rate - q_rate) + q_rate
    return log_ratio(q_rate, t0) * (weight - 1) - log_ratio(p_rate, t0) * weight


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
    return ((1 / rate ** 2,),)


def inner(rate, u_rate, v_rate):
    """g(u, v)."""
    return u_rate * v_rate / rate ** 2


def lower_index(rate, v_rate):
    """g v."""
    return (v_rate / rate ** 2,)


def cubic(rate, u_rate, v_rate):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (-(2 * u_rate * v_rate / rate ** 3),)


def raise_index(rate, w_rate):
    """g⁻¹ w."""
    return (rate ** 2 * w_rate,)


def connection(rate, u_rate, v_rate, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (u_rate * v_rate * (weight - 1) / rate,)


def scalar_curvature(rate):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(rate):
    """The isometry onto MODEL."""
    return (log(rate),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_rate, q_rate):
    """to_model(q) − to_model(p)."""
    return (log_ratio(q_rate, p_rate),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((exp(y0),), [])


DECLARATION = {'name': 'exponential',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'rate', ('positive', True))),
 'potential': ('Mul', -1, ('log', ('symbol', 'rate', ('positive', True)))),
 'coordinates': ('tuple', ('Mul', -1, ('symbol', 'rate', ('positive', True)))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('symbol', 'x', ('positive', True))),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
