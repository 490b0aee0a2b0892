"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  std
    domain:      std > 0
    natural:     -(0.5 / std ** 2)
    cumulant:    log(std) + 0.5 * log(pi) - 0.5 * log(2)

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
NAME = 'half_normal'
KIND = 'exponential'
PARAMETERS = [{'name': 'std'}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('flat', 1)]


def log_density(x_seen, std):
    """log p(x), inside the support."""
    return 0.5 * log(2) - 0.5 * x_seen ** 2 / std ** 2 - log(std) - 0.5 * log(pi)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen ** 2,)


def entropy(std):
    """−E[log p]."""
    return 0.5 - (0.5 * log(2) - log(std) - 0.5 * log(pi))


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(std):
    """θ."""
    return (-(0.5 / std ** 2),)


def cumulant(std):
    """F, in the parameters."""
    return log(std) + 0.5 * log(pi) - 0.5 * log(2)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta0
    return ((0.5 * sqrt(2) / sqrt(t0),), [t0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return 0.5 * log_ratio(pi, -theta0) - log(2)


def expectation(std):
    """η."""
    return (std ** 2,)


def negentropy(std):
    """F*, in the parameters."""
    return 0.5 * log(2) - log(std) - 0.5 * log(pi) - 0.5


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((sqrt(eta0),), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return 0.5 * (log(2) - log(eta0) - log(pi) - 1)


def kl(p_std, q_std):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return log_ratio(q_std, p_std) + 0.5 * (p_std ** 2 / q_std ** 2 - 1)


def jeffreys(p_std, q_std):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_std ** 2
    t1 = q_std ** 2
    return 0.5 * t0 / t1 + 0.5 * t1 / t0 - 1


def natural_jensen(p_std, q_std, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = log(p_std) * (weight - 1) + 0.5 * log(p_std ** 2 * (1 - weight) + q_std ** 2 * weight)
    return t0 - weight * log(q_std)


def domain(std):
    """Each constraint: its wording, its test, and the value to show."""
    return [('std must be > 0', std > 0, std)]


def to_chart(std):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(std),)


def from_chart(x_std):
    """The inverse of `to_chart`."""
    return (exp(x_std),)


def interior():
    """A point inside the domain."""
    return (1,)


def metric(std):
    """The rows of g."""
    return ((2 / std ** 2,),)


def inner(std, u_std, v_std):
    """g(u, v)."""
    return 2 * u_std * v_std / std ** 2


def lower_index(std, v_std):
    """g v."""
    return (2 * v_std / std ** 2,)


def cubic(std, u_std, v_std):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (8 * u_std * v_std / std ** 3,)


def raise_index(std, w_std):
    """g⁻¹ w."""
    return (0.5 * std ** 2 * w_std,)


def connection(std, u_std, v_std, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (-(u_std * v_std * (2 * weight + 1) / std),)


def scalar_curvature(std):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(std):
    """The isometry onto MODEL."""
    return (log(std),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_std, q_std):
    """to_model(q) − to_model(p)."""
    return (log_ratio(q_std, p_std),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((exp(y0),), [])


DECLARATION = {'name': 'half_normal',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'std', ('positive', True))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2),
                ('log', ('Mul', ('rational', 1, 2), ('singleton', 'Pi')))),
               ('log', ('symbol', 'std', ('positive', True)))),
 'coordinates': ('tuple',
                 ('Mul', ('rational', -1, 2), ('Pow', ('symbol', 'std', ('positive', True)), -2))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('Pow', ('symbol', 'x', ('positive', True)), 2)),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
