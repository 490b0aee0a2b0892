"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, std
    domain:      std > 0
    natural:     mean / std ** 2, -(0.5 / std ** 2)
    cumulant:    0.5 * mean ** 2 / std ** 2 + 0.5 * log(2) + log(std) + 0.5 * log(pi)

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
NAME = 'normal'
KIND = 'exponential'
PARAMETERS = [{'name': 'mean'}, {'name': 'std'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, mean, std):
    """log p(x), inside the support."""
    t0 = 0.5 * (x_seen - mean) ** 2 / std ** 2 + 0.5 * log(2) + log(std) + 0.5 * log(pi)
    return -t0


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen, x_seen ** 2)


def entropy(mean, std):
    """−E[log p]."""
    return 0.5 * log(2) + log(std) + 0.5 * log(pi) + 0.5


def support():
    """The ends of the support; None is infinite."""
    return (None, None)


def natural(mean, std):
    """θ."""
    t0 = std ** 2
    return (mean / t0, -(0.5 / t0))


def cumulant(mean, std):
    """F, in the parameters."""
    return 0.5 * mean ** 2 / std ** 2 + 0.5 * log(2) + log(std) + 0.5 * log(pi)


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta1
    return ((-(0.5 * theta0 / theta1), 0.5 * sqrt(2) / sqrt(t0)), [t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return 0.5 * log_ratio(pi, -theta1) - 0.25 * theta0 ** 2 / theta1


def expectation(mean, std):
    """η."""
    return (mean, mean ** 2 + std ** 2)


def negentropy(mean, std):
    """F*, in the parameters."""
    return -(0.5 * log(2) + log(std) + 0.5 * log(pi) + 0.5)


def from_expectation(eta0, eta1):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta1 - eta0 ** 2
    return ((eta0, sqrt(t0)), [t0 > 0])


def expectation_potential(eta0, eta1):
    """F*(η)."""
    return -(0.5 * (log(2) + log(eta1 - eta0 ** 2) + log(pi) + 1))


def kl(p_mean, p_std, q_mean, q_std):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = q_std ** 2
    return log_ratio(q_std, p_std) + 0.5 * (p_std ** 2 + (p_mean - q_mean) ** 2 - t0) / t0


def jeffreys(p_mean, p_std, q_mean, q_std):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_std ** 2
    t1 = (p_mean - q_mean) ** 2
    t2 = q_std ** 2
    return 0.5 * (t0 * (t0 + t1 - 2 * t2) + t2 * (t2 + t1)) / (t0 * t2)


def natural_jensen(p_mean, p_std, q_mean, q_std, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = 1 - weight
    t1 = p_std ** 2 * t0 + q_std ** 2 * weight
    t2 = 0.5 * (p_mean - q_mean) ** 2 * weight * t0 / t1 + log(p_std) * (weight - 1)
    return t2 + 0.5 * log(t1) - weight * log(q_std)


def domain(mean, std):
    """Each constraint: its wording, its test, and the value to show."""
    return [('std must be > 0', std > 0, std)]


def to_chart(mean, std):
    """Coordinates that are free of the domain's simple bounds."""
    return (mean, log(std))


def from_chart(x_mean, x_std):
    """The inverse of `to_chart`."""
    return (x_mean, exp(x_std))


def interior():
    """A point inside the domain."""
    return (0, 1)


def metric(mean, std):
    """The rows of g."""
    t0 = std ** 2
    return ((1 / t0, 0), (0, 2 / t0))


def inner(mean, std, u_mean, u_std, v_mean, v_std):
    """g(u, v)."""
    return (u_mean * v_mean + 2 * u_std * v_std) / std ** 2


def lower_index(mean, std, v_mean, v_std):
    """g v."""
    t0 = std ** 2
    return (v_mean / t0, 2 * v_std / t0)


def cubic(mean, std, u_mean, u_std, v_mean, v_std):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = std ** 3
    return (
        2 * (u_mean * v_std + u_std * v_mean) / t0,
        2 * (u_mean * v_mean + 4 * u_std * v_std) / t0,
    )


def raise_index(mean, std, w_mean, w_std):
    """g⁻¹ w."""
    t0 = std ** 2
    return (t0 * w_mean, 0.5 * t0 * w_std)


def connection(mean, std, u_mean, u_std, v_mean, v_std, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    t1 = u_mean * v_mean * (1 - weight) - u_std * v_std * (4 * weight + 2)
    return (-((u_mean * v_std * t0 + u_std * v_mean * t0) / std), 0.5 * t1 / std)


def scalar_curvature(mean, std):
    """The scalar curvature of the Levi-Civita connection."""
    return -1


def to_model(mean, std):
    """The isometry onto MODEL."""
    return (mean, sqrt(2) * std)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_mean, p_std, q_mean, q_std):
    """to_model(q) − to_model(p)."""
    return (q_mean - p_mean, sqrt(2) * (q_std - p_std))


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, 0.5 * sqrt(2) * y1), [y1 > 0])


DECLARATION = {'name': 'normal',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'mean', ('real', True)), ('symbol', 'std', ('positive', True))),
 'potential': ('Add', ('Mul', ('rational', 1, 2), ('log', ('Mul', 2, ('singleton', 'Pi')))),
               ('Mul', ('rational', 1, 2), ('Pow', ('symbol', 'mean', ('real', True)), 2),
                ('Pow', ('symbol', 'std', ('positive', True)), -2)),
               ('log', ('symbol', 'std', ('positive', True)))),
 'coordinates': ('tuple',
                 ('Mul', ('symbol', 'mean', ('real', True)),
                  ('Pow', ('symbol', 'std', ('positive', True)), -2)),
                 ('Mul', ('rational', -1, 2), ('Pow', ('symbol', 'std', ('positive', True)), -2))),
 'variable': ('symbol', 'x', ('real', True)),
 'statistic': ('tuple', ('symbol', 'x', ('real', True)),
               ('Pow', ('symbol', 'x', ('real', True)), 2)),
 'support': ('singleton', 'Reals')}
