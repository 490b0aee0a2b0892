"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  index
    constants:   minimum_
    domain:      index > 0, minimum_ > 0
    natural:     -(index + 1)
    cumulant:    -(index * log(minimum_) + log(index))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
)

FORMAT = 1
NAME = 'pareto'
KIND = 'exponential'
PARAMETERS = [{'name': 'index'}]
CONSTANTS = ['minimum']
INTEGERS = []
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('flat', 1)]


def log_density(x_seen, index, minimum_):
    """log p(x), inside the support."""
    return log_ratio(minimum_, index) * index - log_ratio(x_seen, index) * (index + 1)


def observations(x_seen, minimum_):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(minimum, oo)', x_seen - minimum_ >= 0, x_seen)]


def statistic(x_seen, minimum_):
    """t(x), whose mean is η."""
    return (log(x_seen),)


def entropy(index, minimum_):
    """−E[log p]."""
    return (index + 1) / index - log_ratio(index, minimum_)


def support(minimum_):
    """The ends of the support; None is infinite."""
    return (minimum_, None)


def natural(index, minimum_):
    """θ."""
    return (-(index + 1),)


def cumulant(index, minimum_):
    """F, in the parameters."""
    return -(index * log(minimum_) + log(index))


def from_natural(theta0, minimum_):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -(theta0 + 1)
    return ((t0,), [t0 > 0])


def natural_potential(theta0, minimum_):
    """F(θ)."""
    t0 = theta0 + 1
    return log(minimum_) * t0 - log(-t0)


def expectation(index, minimum_):
    """η."""
    return (1 / index + log(minimum_),)


def negentropy(index, minimum_):
    """F*, in the parameters."""
    return log_ratio(index, minimum_) - (index + 1) / index


def from_expectation(eta0, minimum_):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta0 - log(minimum_)
    return ((1 / t0,), [t0 > 0])


def expectation_potential(eta0, minimum_):
    """F*(η)."""
    return -(eta0 + 1 + log(eta0 - log(minimum_)))


def kl(p_index, q_index, minimum_):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(p_index, q_index) + (q_index / p_index - 1)


def jeffreys(p_index, q_index, minimum_):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return (p_index - q_index) ** 2 / (p_index * q_index)


def natural_jensen(p_index, q_index, weight, minimum_):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_index - q_index) + q_index
    return log_ratio(q_index, t0) * (weight - 1) - log_ratio(p_index, t0) * weight


def domain(index, minimum_):
    """Each constraint: its wording, its test, and the value to show."""
    return [('index must be > 0', index > 0, index)]


def constant_domain(minimum_):
    """The constraints on the constants alone."""
    return [('minimum must be > 0', minimum_ > 0, minimum_)]


def to_chart(index, minimum_):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(index),)


def from_chart(x_index, minimum_):
    """The inverse of `to_chart`."""
    return (exp(x_index),)


def interior(minimum_):
    """A point inside the domain."""
    return (1,)


def metric(index, minimum_):
    """The rows of g."""
    return ((1 / index ** 2,),)


def inner(index, u_index, v_index, minimum_):
    """g(u, v)."""
    return u_index * v_index / index ** 2


def lower_index(index, v_index, minimum_):
    """g v."""
    return (v_index / index ** 2,)


def cubic(index, u_index, v_index, minimum_):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (-(2 * u_index * v_index / index ** 3),)


def raise_index(index, w_index, minimum_):
    """g⁻¹ w."""
    return (index ** 2 * w_index,)


def connection(index, u_index, v_index, weight, minimum_):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (u_index * v_index * (weight - 1) / index,)


def scalar_curvature(index, minimum_):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(index, minimum_):
    """The isometry onto MODEL."""
    return (log(index),)


def model_radii(minimum_):
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_index, q_index, minimum_):
    """to_model(q) − to_model(p)."""
    return (log_ratio(q_index, p_index),)


def from_model(y0, minimum_):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((exp(y0),), [])


DECLARATION = {'name': 'pareto',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'index', ('positive', True))),
 'potential': ('Add', ('Mul', -1, ('log', ('symbol', 'index', ('positive', True)))),
               ('Mul', -1, ('symbol', 'index', ('positive', True)),
                ('log', ('symbol', 'minimum', ('positive', True))))),
 'coordinates': ('tuple', ('Add', -1, ('Mul', -1, ('symbol', 'index', ('positive', True))))),
 'constants': ('tuple', ('symbol', 'minimum', ('positive', True))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('log', ('symbol', 'x', ('positive', True)))),
 'support': ('Interval', ('symbol', 'minimum', ('positive', True)), ('singleton', 'Infinity'),
             ('singleton', 'BooleanFalse'), ('singleton', 'BooleanTrue'))}
