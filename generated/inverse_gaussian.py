"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, shape
    domain:      mean > 0, shape > 0
    natural:     -(0.5 * shape / mean ** 2), -(0.5 * shape)
    cumulant:    0.5 * log_ratio(pi, shape) + 0.5 * log(2) - shape / mean

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
    pi,
    sqrt,
)

FORMAT = 1
NAME = 'inverse_gaussian'
KIND = 'exponential'
PARAMETERS = [{'name': 'mean'}, {'name': 'shape'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, mean, shape):
    """log p(x), inside the support."""
    t0 = 0.5 * shape * (mean * (mean - 2 * x_seen) + x_seen ** 2) / (mean ** 2 * x_seen)
    return 0.5 * log_ratio(shape, pi) - t0 - 0.5 * log(2) - 1.5 * log(x_seen)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen, 1 / x_seen)


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(mean, shape):
    """θ."""
    t0 = 0.5 * shape
    return (-(t0 / mean ** 2), -t0)


def cumulant(mean, shape):
    """F, in the parameters."""
    return 0.5 * log_ratio(pi, shape) + 0.5 * log(2) - shape / mean


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((sqrt(theta1 / theta0), -(2 * theta1)), [-theta1 > 0, -theta0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return 0.5 * log_ratio(pi, -theta1) + 2 * theta1 / sqrt(theta1 / theta0)


def expectation(mean, shape):
    """η."""
    return (mean, (mean + shape) / (mean * shape))


def negentropy(mean, shape):
    """F*, in the parameters."""
    return 0.5 * log_ratio(shape, pi) - 0.5 * log(2) - 0.5


def from_expectation(eta0, eta1):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta0 * eta1
    return ((eta0, -(eta0 / (1 - t0))), [eta0 > 0, t0 - 1 > 0])


def expectation_potential(eta0, eta1):
    """F*(η)."""
    t0 = 0.5 * log_ratio(eta0, eta0 * eta1 - 1) - 0.5 * log(2) - 0.5 * log(pi)
    return t0 - 0.5


def kl(p_mean, p_shape, q_mean, q_shape):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = q_mean ** 2
    t1 = 0.5 * (p_mean * (p_shape * (p_mean - 2 * q_mean) + t0) + p_shape * t0)
    return 0.5 * log_ratio(p_shape, q_shape) + (q_shape * (t1 / (p_mean * p_shape * t0)) - 0.5)


def jeffreys(p_mean, p_shape, q_mean, q_shape):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = 0.5 * p_shape
    t1 = 0.5 * q_shape
    t2 = (p_mean + p_shape) / (p_mean * p_shape) - (q_mean + q_shape) / (q_mean * q_shape)
    return (-(t0 / p_mean ** 2) + t1 / q_mean ** 2) * (p_mean - q_mean) + (-t0 + t1) * t2


def natural_jensen(p_mean, p_shape, q_mean, q_shape, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight * (p_shape - q_shape) + q_shape
    t1 = 1 - weight
    t2 = t0 / (p_mean ** 2 * q_shape * t1 + p_shape * q_mean ** 2 * weight)
    t3 = sqrt(t2)
    t4 = q_shape * ((1 - p_mean * t3) * t1) + p_shape * weight * (1 - q_mean * t3)
    t5 = log_ratio(q_shape, t0) * (0.5 * (weight - 1)) + t4 / (p_mean * q_mean * t3)
    return t5 - log_ratio(p_shape, t0) * (0.5 * weight)


def domain(mean, shape):
    """Each constraint: its wording, its test, and the value to show."""
    return [('mean must be > 0', mean > 0, mean), ('shape must be > 0', shape > 0, shape)]


def to_chart(mean, shape):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(mean), log(shape))


def from_chart(x_mean, x_shape):
    """The inverse of `to_chart`."""
    return (exp(x_mean), exp(x_shape))


def interior():
    """A point inside the domain."""
    return (1, 1)


def metric(mean, shape):
    """The rows of g."""
    return ((shape / mean ** 3, 0), (0, 0.5 / shape ** 2))


def inner(mean, shape, u_mean, u_shape, v_mean, v_shape):
    """g(u, v)."""
    return shape * u_mean * v_mean / mean ** 3 + 0.5 * u_shape * v_shape / shape ** 2


def lower_index(mean, shape, v_mean, v_shape):
    """g v."""
    return (shape * v_mean / mean ** 3, 0.5 * v_shape / shape ** 2)


def cubic(mean, shape, u_mean, u_shape, v_mean, v_shape):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = mean * (u_mean * v_shape + u_shape * v_mean) - 3 * shape * u_mean * v_mean
    t1 = mean ** 3
    t2 = shape ** 3
    return (-(t0 / mean ** 4), -((t1 * u_shape * v_shape + t2 * u_mean * v_mean) / (t1 * t2)))


def raise_index(mean, shape, w_mean, w_shape):
    """g⁻¹ w."""
    return (mean ** 3 * w_mean / shape, 2 * shape ** 2 * w_shape)


def connection(mean, shape, u_mean, u_shape, v_mean, v_shape, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    t1 = mean * (u_mean * v_shape * t0 + u_shape * v_mean * t0) - shape * u_mean * v_mean * (3 * t0)
    t2 = mean ** 3
    t3 = 1 - weight
    t4 = (t2 * u_shape * v_shape * t3 + shape ** 3 * u_mean * v_mean * t3) / (t2 * shape)
    return (0.5 * t1 / (mean * shape), -t4)


def scalar_curvature(mean, shape):
    """The scalar curvature of the Levi-Civita connection."""
    return -1


def to_model(mean, shape):
    """The isometry onto MODEL."""
    return (sqrt(2) / sqrt(mean), 1 / sqrt(shape))


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_mean, p_shape, q_mean, q_shape):
    """to_model(q) − to_model(p)."""
    t0 = sqrt(p_mean)
    t1 = sqrt(q_mean)
    t2 = sqrt(p_shape)
    t3 = sqrt(q_shape)
    return (sqrt(2) * (t0 - t1) / (t0 * t1), (t2 - t3) / (t2 * t3))


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((2 / y0 ** 2, 1 / y1 ** 2), [y0 >= 0, y1 >= 0, abs(y0) > 0, abs(y1) > 0])


DECLARATION = {'name': 'inverse_gaussian',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'mean', ('positive', True)),
                ('symbol', 'shape', ('positive', True))),
 'potential': ('Add', ('Mul', ('rational', 1, 2), ('log', ('Mul', 2, ('singleton', 'Pi')))),
               ('Mul', ('rational', -1, 2), ('log', ('symbol', 'shape', ('positive', True)))),
               ('Mul', -1, ('symbol', 'shape', ('positive', True)),
                ('Pow', ('symbol', 'mean', ('positive', True)), -1))),
 'coordinates': ('tuple',
                 ('Mul', ('rational', -1, 2), ('symbol', 'shape', ('positive', True)),
                  ('Pow', ('symbol', 'mean', ('positive', True)), -2)),
                 ('Mul', ('rational', -1, 2), ('symbol', 'shape', ('positive', True)))),
 'isometry': ('tuple',
              ('factor', 'hyperbolic',
               ('tuple',
                ('Mul', ('Pow', 2, ('rational', 1, 2)),
                 ('Pow', ('symbol', 'mean', ('positive', True)), ('rational', -1, 2))),
                ('Pow', ('symbol', 'shape', ('positive', True)), ('rational', -1, 2))),
               ('Pow', 2, ('rational', 1, 2)))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('symbol', 'x', ('positive', True)),
               ('Pow', ('symbol', 'x', ('positive', True)), -1)),
 'carrier': ('Mul', ('rational', -3, 2), ('log', ('symbol', 'x', ('positive', True)))),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
