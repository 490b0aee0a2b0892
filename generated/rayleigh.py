"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  scale
    domain:      scale > 0
    natural:     -(0.5 / scale ** 2)
    cumulant:    2 * log(scale)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
    sqrt,
)

FORMAT = 1
NAME = 'rayleigh'
KIND = 'exponential'
PARAMETERS = [{'name': 'scale'}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('flat', 1)]


def log_density(x_seen, scale):
    """log p(x), inside the support."""
    return -(0.5 * x_seen ** 2 / scale ** 2 + 2 * log(scale)) + log(x_seen)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen ** 2,)


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(scale):
    """θ."""
    return (-(0.5 / scale ** 2),)


def cumulant(scale):
    """F, in the parameters."""
    return 2 * log(scale)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta0
    return ((0.5 * sqrt(2) / sqrt(t0),), [t0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return -(log(-theta0) + log(2))


def expectation(scale):
    """η."""
    return (2 * scale ** 2,)


def negentropy(scale):
    """F*, in the parameters."""
    return -(2 * log(scale) + 1)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((0.5 * sqrt(2) * sqrt(eta0),), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return log(2) - log(eta0) - 1


def kl(p_scale, q_scale):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return 2 * log_ratio(q_scale, p_scale) + (p_scale ** 2 / q_scale ** 2 - 1)


def jeffreys(p_scale, q_scale):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_scale ** 2
    t1 = q_scale ** 2
    return t0 / t1 + t1 / t0 - 2


def natural_jensen(p_scale, q_scale, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = log(p_scale) * (2 * (weight - 1)) + log(p_scale ** 2 * (1 - weight) + q_scale ** 2 * weight)
    return t0 - 2 * weight * log(q_scale)


def domain(scale):
    """Each constraint: its wording, its test, and the value to show."""
    return [('scale must be > 0', scale > 0, scale)]


def to_chart(scale):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(scale),)


def from_chart(x_scale):
    """The inverse of `to_chart`."""
    return (exp(x_scale),)


def interior():
    """A point inside the domain."""
    return (1,)


def metric(scale):
    """The rows of g."""
    return ((4 / scale ** 2,),)


def inner(scale, u_scale, v_scale):
    """g(u, v)."""
    return 4 * u_scale * v_scale / scale ** 2


def lower_index(scale, v_scale):
    """g v."""
    return (4 * v_scale / scale ** 2,)


def cubic(scale, u_scale, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (16 * u_scale * v_scale / scale ** 3,)


def raise_index(scale, w_scale):
    """g⁻¹ w."""
    return (0.25 * scale ** 2 * w_scale,)


def connection(scale, u_scale, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (-(u_scale * v_scale * (2 * weight + 1) / scale),)


def scalar_curvature(scale):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(scale):
    """The isometry onto MODEL."""
    return (log(scale),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (2,)


def model_step(p_scale, q_scale):
    """to_model(q) − to_model(p)."""
    return (log_ratio(q_scale, p_scale),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((exp(y0),), [])


DECLARATION = {'name': 'rayleigh',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'scale', ('positive', True))),
 'potential': ('Mul', 2, ('log', ('symbol', 'scale', ('positive', True)))),
 'coordinates': ('tuple',
                 ('Mul', ('rational', -1, 2),
                  ('Pow', ('symbol', 'scale', ('positive', True)), -2))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('Pow', ('symbol', 'x', ('positive', True)), 2)),
 'carrier': ('log', ('symbol', 'x', ('positive', True))),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
