"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  shape, scale
    domain:      shape > 0, scale > 0
    natural:     -(shape + 1), -scale
    cumulant:    lgamma(shape) - shape * log(scale)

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
NAME = 'inverse_gamma'
KIND = 'exponential'
PARAMETERS = [{'name': 'shape'}, {'name': 'scale'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]


def log_density(x_seen, shape, scale):
    """log p(x), inside the support."""
    return shape * log(scale) - (scale / x_seen + lgamma(shape)) - log(x_seen) * (shape + 1)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (log(x_seen), 1 / x_seen)


def entropy(shape, scale):
    """−E[log p]."""
    return log(scale) - (polygamma(0, shape) * (shape + 1) - (shape + lgamma(shape)))


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(shape, scale):
    """θ."""
    return (-(shape + 1), -scale)


def cumulant(shape, scale):
    """F, in the parameters."""
    return lgamma(shape) - shape * log(scale)


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -(theta0 + 1)
    t1 = -theta1
    return ((t0, t1), [t1 > 0, t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    t0 = theta0 + 1
    return log(-theta1) * t0 + lgamma(-t0)


def expectation(shape, scale):
    """η."""
    return (log(scale) - polygamma(0, shape), shape / scale)


def negentropy(shape, scale):
    """F*, in the parameters."""
    return polygamma(0, shape) * (shape + 1) - (shape + lgamma(shape)) - log(scale)


def kl(p_shape, p_scale, q_shape, q_scale):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = polygamma(0, p_shape) * (p_shape - q_shape) + p_shape * (q_scale / p_scale - 1)
    return log_ratio(p_scale, q_scale) * q_shape + (t0 + lgamma(q_shape) - lgamma(p_shape))


def jeffreys(p_shape, p_scale, q_shape, q_scale):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_shape - q_shape
    t1 = polygamma(0, p_shape) * t0 + polygamma(0, q_shape) * (q_shape - p_shape)
    t2 = t1 + q_shape * ((p_scale - q_scale) / q_scale) + p_shape * (q_scale / p_scale - 1)
    return log_ratio(q_scale, p_scale) * t0 + t2


def natural_jensen(p_shape, p_scale, q_shape, q_scale, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_scale - q_scale) + q_scale
    t1 = lgamma(q_shape) * (1 - weight) + weight * lgamma(p_shape) - lgamma(weight * (p_shape - q_shape) + q_shape)
    return log_ratio(q_scale, t0) * (q_shape * (weight - 1)) + t1 - log_ratio(p_scale, t0) * (p_shape * weight)


def domain(shape, scale):
    """Each constraint: its wording, its test, and the value to show."""
    return [('shape must be > 0', shape > 0, shape), ('scale must be > 0', scale > 0, scale)]


def to_chart(shape, scale):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(shape), log(scale))


def from_chart(x_shape, x_scale):
    """The inverse of `to_chart`."""
    return (exp(x_shape), exp(x_scale))


def interior():
    """A point inside the domain."""
    return (1, 1)


def metric(shape, scale):
    """The rows of g."""
    t0 = -(1 / scale)
    return ((polygamma(1, shape), t0), (t0, shape / scale ** 2))


def inner(shape, scale, u_shape, u_scale, v_shape, v_scale):
    """g(u, v)."""
    t0 = u_shape * (scale * v_shape * polygamma(1, shape) - v_scale) - u_scale * v_shape
    return (scale * t0 + shape * u_scale * v_scale) / scale ** 2


def lower_index(shape, scale, v_shape, v_scale):
    """g v."""
    return (
        v_shape * polygamma(1, shape) - v_scale / scale,
        -((scale * v_shape - shape * v_scale) / scale ** 2),
    )


def cubic(shape, scale, u_shape, u_scale, v_shape, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = scale * (u_scale * v_shape + u_shape * v_scale) - 2 * shape * u_scale * v_scale
    return (
        u_scale * v_scale / scale ** 2 + u_shape * v_shape * polygamma(2, shape),
        t0 / scale ** 3,
    )


def raise_index(shape, scale, w_shape, w_scale):
    """g⁻¹ w."""
    t0 = scale * w_scale
    t1 = polygamma(1, shape)
    t2 = 1 - shape * t1
    return (-((t0 + shape * w_shape) / t2), -(scale * (t0 * t1 + w_shape) / t2))


def connection(shape, scale, u_shape, u_scale, v_shape, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = scale ** 2
    t1 = polygamma(2, shape)
    t2 = weight - 1
    t3 = scale * (u_scale * v_shape * t2 + u_shape * v_scale * t2)
    t4 = shape * u_scale * v_scale
    t5 = 1 - weight
    t6 = polygamma(1, shape)
    t7 = 1 - shape * t6
    t8 = t6 * (t3 + t4 * (2 * t5)) + t0 * u_shape * v_shape * t1 * t2 + u_scale * v_scale * t2
    return (
        0.5 * (t0 * shape * u_shape * v_shape * t1 * t2 + t3 + t4 * t5) / (t0 * t7),
        0.5 * t8 / (scale * t7),
    )


def scalar_curvature(shape, scale):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = polygamma(1, shape)
    return 0.5 * (shape * polygamma(2, shape) + t0) / (1 - shape * t0) ** 2


DECLARATION = {'name': 'inverse_gamma',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'shape', ('positive', True)),
                ('symbol', 'scale', ('positive', True))),
 'potential': ('Add',
               ('Mul', -1, ('symbol', 'shape', ('positive', True)),
                ('log', ('symbol', 'scale', ('positive', True)))),
               ('loggamma', ('symbol', 'shape', ('positive', True)))),
 'coordinates': ('tuple', ('Add', -1, ('Mul', -1, ('symbol', 'shape', ('positive', True)))),
                 ('Mul', -1, ('symbol', 'scale', ('positive', True)))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('log', ('symbol', 'x', ('positive', True))),
               ('Pow', ('symbol', 'x', ('positive', True)), -1)),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
