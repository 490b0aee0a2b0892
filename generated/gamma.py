"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  shape, rate
    domain:      shape > 0, rate > 0
    natural:     shape - 1, -rate
    cumulant:    lgamma(shape) - shape * log(rate)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    lgamma,
    log,
    log_ratio,
    polygamma,
)

FORMAT = 1
NAME = 'gamma'
KIND = 'exponential'
PARAMETERS = [{'name': 'shape'}, {'name': 'rate'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]


def log_density(x_seen, shape, rate):
    """log p(x), inside the support."""
    return log(x_seen) * (shape - 1) + shape * log(rate) - (rate * x_seen + lgamma(shape))


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (log(x_seen), x_seen)


def entropy(shape, rate):
    """−E[log p]."""
    t0 = polygamma(0, shape) * (shape - 1) - shape - lgamma(shape) + log(rate)
    return -t0


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(shape, rate):
    """θ."""
    return (shape - 1, -rate)


def cumulant(shape, rate):
    """F, in the parameters."""
    return lgamma(shape) - shape * log(rate)


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = theta0 + 1
    t1 = -theta1
    return ((t0, t1), [t1 > 0, t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    t0 = theta0 + 1
    return lgamma(t0) - log(-theta1) * t0


def expectation(shape, rate):
    """η."""
    return (polygamma(0, shape) - log(rate), shape / rate)


def negentropy(shape, rate):
    """F*, in the parameters."""
    return polygamma(0, shape) * (shape - 1) - shape - lgamma(shape) + log(rate)


def kl(p_shape, p_rate, q_shape, q_rate):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = polygamma(0, p_shape) * (p_shape - q_shape) + p_shape * (q_rate / p_rate - 1)
    return log_ratio(p_rate, q_rate) * q_shape + (t0 + lgamma(q_shape) - lgamma(p_shape))


def jeffreys(p_shape, p_rate, q_shape, q_rate):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_shape - q_shape
    t1 = polygamma(0, p_shape) * t0 + polygamma(0, q_shape) * (q_shape - p_shape)
    t2 = t1 + q_shape * ((p_rate - q_rate) / q_rate) + p_shape * (q_rate / p_rate - 1)
    return log_ratio(q_rate, p_rate) * t0 + t2


def natural_jensen(p_shape, p_rate, q_shape, q_rate, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_rate - q_rate) + q_rate
    t1 = lgamma(q_shape) * (1 - weight) + weight * lgamma(p_shape) - lgamma(weight * (p_shape - q_shape) + q_shape)
    return log_ratio(q_rate, t0) * (q_shape * (weight - 1)) + t1 - log_ratio(p_rate, t0) * (p_shape * weight)


def domain(shape, rate):
    """Each constraint: its wording, its test, and the value to show."""
    return [('shape must be > 0', shape > 0, shape), ('rate must be > 0', rate > 0, rate)]


def to_chart(shape, rate):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(shape), log(rate))


def from_chart(x_shape, x_rate):
    """The inverse of `to_chart`."""
    return (exp(x_shape), exp(x_rate))


def interior():
    """A point inside the domain."""
    return (1, 1)


def metric(shape, rate):
    """The rows of g."""
    t0 = -(1 / rate)
    return ((polygamma(1, shape), t0), (t0, shape / rate ** 2))


def inner(shape, rate, u_shape, u_rate, v_shape, v_rate):
    """g(u, v)."""
    t0 = u_shape * (rate * v_shape * polygamma(1, shape) - v_rate) - u_rate * v_shape
    return (rate * t0 + shape * u_rate * v_rate) / rate ** 2


def lower_index(shape, rate, v_shape, v_rate):
    """g v."""
    return (
        v_shape * polygamma(1, shape) - v_rate / rate,
        -((rate * v_shape - shape * v_rate) / rate ** 2),
    )


def cubic(shape, rate, u_shape, u_rate, v_shape, v_rate):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = rate * (u_rate * v_shape + u_shape * v_rate) - 2 * shape * u_rate * v_rate
    return (
        u_rate * v_rate / rate ** 2 + u_shape * v_shape * polygamma(2, shape),
        t0 / rate ** 3,
    )


def raise_index(shape, rate, w_shape, w_rate):
    """g⁻¹ w."""
    t0 = rate * w_rate
    t1 = polygamma(1, shape)
    t2 = 1 - shape * t1
    return (-((t0 + shape * w_shape) / t2), -(rate * (t0 * t1 + w_shape) / t2))


def connection(shape, rate, u_shape, u_rate, v_shape, v_rate, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = rate ** 2
    t1 = polygamma(2, shape)
    t2 = weight - 1
    t3 = rate * (u_rate * v_shape * t2 + u_shape * v_rate * t2)
    t4 = shape * u_rate * v_rate
    t5 = 1 - weight
    t6 = polygamma(1, shape)
    t7 = 1 - shape * t6
    t8 = t6 * (t3 + t4 * (2 * t5)) + t0 * u_shape * v_shape * t1 * t2 + u_rate * v_rate * t2
    return (
        0.5 * (t0 * shape * u_shape * v_shape * t1 * t2 + t3 + t4 * t5) / (t0 * t7),
        0.5 * t8 / (rate * t7),
    )


def scalar_curvature(shape, rate):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = polygamma(1, shape)
    return 0.5 * (shape * polygamma(2, shape) + t0) / (1 - shape * t0) ** 2


DECLARATION = {'name': 'gamma',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'shape', ('positive', True)),
                ('symbol', 'rate', ('positive', True))),
 'potential': ('Add',
               ('Mul', -1, ('symbol', 'shape', ('positive', True)),
                ('log', ('symbol', 'rate', ('positive', True)))),
               ('loggamma', ('symbol', 'shape', ('positive', True)))),
 'coordinates': ('tuple', ('Add', -1, ('symbol', 'shape', ('positive', True))),
                 ('Mul', -1, ('symbol', 'rate', ('positive', True)))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('log', ('symbol', 'x', ('positive', True))),
               ('symbol', 'x', ('positive', True))),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
