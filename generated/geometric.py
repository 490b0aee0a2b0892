"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  p
    domain:      p > 0, p < 1
    natural:     log1p(-p)
    cumulant:    -log(p)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    asinh,
    equal,
    exp,
    expm1,
    floor,
    log,
    log1p,
    log_ratio,
    sigmoid,
    sinh,
    sqrt,
)

FORMAT = 1
NAME = 'geometric'
KIND = 'exponential'
PARAMETERS = [{'name': 'p'}]
CONSTANTS = []
NATURAL = [{'name': 'θ'}]
EXPECTATION = [{'name': 'η'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'counts': True}]
MODEL = [('flat', 1)]


def log_density(x_seen, p):
    """log p(x), inside the support."""
    return x_seen * log1p(-p) + log(p)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Naturals0', x_seen >= 0, x_seen),
        ('x must be whole', equal(floor(x_seen), x_seen), x_seen),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen,)


def entropy(p):
    """−E[log p]."""
    return -(log1p(-p) * ((1 - p) / p) + log(p))


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(p):
    """θ."""
    return (log1p(-p),)


def cumulant(p):
    """F, in the parameters."""
    return -log(p)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -expm1(theta0)
    return ((t0,), [t0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return -log1p(-exp(theta0))


def expectation(p):
    """η."""
    return ((1 - p) / p,)


def negentropy(p):
    """F*, in the parameters."""
    return log1p(-p) * ((1 - p) / p) + log(p)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta0 + 1
    return ((1 / t0,), [t0 > 0, eta0 * t0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return eta0 * log(eta0) - log1p(eta0) * (eta0 + 1)


def kl(p_p, q_p):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = 1 - p_p
    return log_ratio(t0, 1 - q_p) * (t0 / p_p) + log_ratio(p_p, q_p)


def jeffreys(p_p, q_p):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return -(log_ratio(1 - p_p, 1 - q_p) * ((p_p - q_p) / (p_p * q_p)))


def natural_jensen(p_p, q_p, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = (1 - p_p) ** weight * (q_p - 1) + (1 - q_p) ** weight
    return log_ratio(q_p, t0) * (weight - 1) - log_ratio(p_p, t0) * weight - weight * log1p(-q_p)


def domain(p):
    """Each constraint: its wording, its test, and the value to show."""
    return [('p must be > 0', p > 0, p), ('p must be < 1', p < 1, p)]


def to_chart(p):
    """Coordinates that are free of the domain's simple bounds."""
    return (log_ratio(p, 1 - p),)


def from_chart(x_p):
    """The inverse of `to_chart`."""
    return (sigmoid(x_p),)


def interior():
    """A point inside the domain."""
    return (sigmoid(0),)


def metric(p):
    """The rows of g."""
    return ((1 / (p ** 2 * (1 - p)),),)


def inner(p, u_p, v_p):
    """g(u, v)."""
    return u_p * v_p / (p ** 2 * (1 - p))


def lower_index(p, v_p):
    """g v."""
    return (v_p / (p ** 2 * (1 - p)),)


def cubic(p, u_p, v_p):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (-(u_p * v_p * (2 - p) / (p ** 3 * (1 - p) ** 2)),)


def raise_index(p, w_p):
    """g⁻¹ w."""
    return (p ** 2 * w_p * (1 - p),)


def connection(p, u_p, v_p, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (u_p * v_p * ((weight - 1) / p + 1.5 - 0.5 * weight) / (1 - p),)


def scalar_curvature(p):
    """The scalar curvature of the Levi-Civita connection."""
    return 0


def to_model(p):
    """The isometry onto MODEL."""
    return (asinh(sqrt((1 - p) / p)),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (2,)


def model_step(p_p, q_p):
    """to_model(q) − to_model(p)."""
    return (asinh(sqrt((1 - q_p) / q_p)) - asinh(sqrt((1 - p_p) / p_p)),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = sinh(y0)
    return ((1 / (t0 ** 2 + 1),), [t0 > 0])


DECLARATION = {'name': 'geometric',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'p', ('positive', True))),
 'potential': ('Mul', -1, ('log', ('symbol', 'p', ('positive', True)))),
 'coordinates': ('tuple', ('log', ('Add', 1, ('Mul', -1, ('symbol', 'p', ('positive', True)))))),
 'domain': ('tuple', ('StrictLessThan', ('symbol', 'p', ('positive', True)), 1)),
 'variable': ('symbol', 'x', ('integer', True), ('nonnegative', True)),
 'statistic': ('tuple', ('symbol', 'x', ('integer', True), ('nonnegative', True))),
 'support': ('singleton', 'Naturals0')}
