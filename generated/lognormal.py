"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mu, sigma
    domain:      sigma > 0
    natural:     (mu - sigma ** 2) / sigma ** 2, -(0.5 / sigma ** 2)
    cumulant:    0.5 * mu ** 2 / sigma ** 2 + 0.5 * log(2) + log(sigma) + 0.5 * log(pi)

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
NAME = 'lognormal'
KIND = 'exponential'
PARAMETERS = [{'name': 'mu'}, {'name': 'sigma'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, mu, sigma):
    """log p(x), inside the support."""
    t0 = log(x_seen)
    t1 = sigma ** 2
    t2 = t0 * ((mu - t1) / t1 - 0.5 * t0 / t1) - 0.5 * mu ** 2 / t1 - 0.5 * log(2)
    return t2 - log(sigma) - 0.5 * log(pi)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def statistic(x_seen):
    """t(x), whose mean is η."""
    t0 = log(x_seen)
    return (t0, t0 ** 2)


def entropy(mu, sigma):
    """−E[log p]."""
    return mu + 0.5 + 0.5 * log(2) + log(sigma) + 0.5 * log(pi)


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def natural(mu, sigma):
    """θ."""
    t0 = sigma ** 2
    return ((mu - t0) / t0, -(0.5 / t0))


def cumulant(mu, sigma):
    """F, in the parameters."""
    return 0.5 * mu ** 2 / sigma ** 2 + 0.5 * log(2) + log(sigma) + 0.5 * log(pi)


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta1
    return ((-(0.5 * (theta0 + 1) / theta1), 0.5 * sqrt(2) / sqrt(t0)), [t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return 0.5 * log_ratio(pi, -theta1) - 0.25 * (theta0 * (theta0 + 2) + 1) / theta1


def expectation(mu, sigma):
    """η."""
    return (mu, mu ** 2 + sigma ** 2)


def negentropy(mu, sigma):
    """F*, in the parameters."""
    return -(mu + 0.5 + 0.5 * log(2) + log(sigma) + 0.5 * log(pi))


def from_expectation(eta0, eta1):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta1 - eta0 ** 2
    return ((eta0, sqrt(t0)), [t0 > 0])


def expectation_potential(eta0, eta1):
    """F*(η)."""
    t0 = eta0 + 0.5 + 0.5 * log(2) + 0.5 * log(eta1 - eta0 ** 2) + 0.5 * log(pi)
    return -t0


def kl(p_mu, p_sigma, q_mu, q_sigma):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = q_sigma ** 2
    return log_ratio(q_sigma, p_sigma) + 0.5 * (p_sigma ** 2 + (p_mu - q_mu) ** 2 - t0) / t0


def jeffreys(p_mu, p_sigma, q_mu, q_sigma):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_sigma ** 2
    t1 = (p_mu - q_mu) ** 2
    t2 = q_sigma ** 2
    return 0.5 * (t0 * (t0 + t1 - 2 * t2) + t2 * (t2 + t1)) / (t0 * t2)


def natural_jensen(p_mu, p_sigma, q_mu, q_sigma, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = 1 - weight
    t1 = p_sigma ** 2 * t0 + q_sigma ** 2 * weight
    t2 = 0.5 * (p_mu - q_mu) ** 2 * weight * t0 / t1 + log(p_sigma) * (weight - 1)
    return t2 + 0.5 * log(t1) - weight * log(q_sigma)


def domain(mu, sigma):
    """Each constraint: its wording, its test, and the value to show."""
    return [('sigma must be > 0', sigma > 0, sigma)]


def to_chart(mu, sigma):
    """Coordinates that are free of the domain's simple bounds."""
    return (mu, log(sigma))


def from_chart(x_mu, x_sigma):
    """The inverse of `to_chart`."""
    return (x_mu, exp(x_sigma))


def interior():
    """A point inside the domain."""
    return (0, 1)


def metric(mu, sigma):
    """The rows of g."""
    t0 = sigma ** 2
    return ((1 / t0, 0), (0, 2 / t0))


def inner(mu, sigma, u_mu, u_sigma, v_mu, v_sigma):
    """g(u, v)."""
    return (u_mu * v_mu + 2 * u_sigma * v_sigma) / sigma ** 2


def lower_index(mu, sigma, v_mu, v_sigma):
    """g v."""
    t0 = sigma ** 2
    return (v_mu / t0, 2 * v_sigma / t0)


def cubic(mu, sigma, u_mu, u_sigma, v_mu, v_sigma):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = sigma ** 3
    return (
        2 * (u_mu * v_sigma + u_sigma * v_mu) / t0,
        2 * (u_mu * v_mu + 4 * u_sigma * v_sigma) / t0,
    )


def raise_index(mu, sigma, w_mu, w_sigma):
    """g⁻¹ w."""
    t0 = sigma ** 2
    return (t0 * w_mu, 0.5 * t0 * w_sigma)


def connection(mu, sigma, u_mu, u_sigma, v_mu, v_sigma, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    t1 = u_mu * v_mu * (1 - weight) - u_sigma * v_sigma * (4 * weight + 2)
    return (-((u_mu * v_sigma * t0 + u_sigma * v_mu * t0) / sigma), 0.5 * t1 / sigma)


def scalar_curvature(mu, sigma):
    """The scalar curvature of the Levi-Civita connection."""
    return -1


def to_model(mu, sigma):
    """The isometry onto MODEL."""
    return (mu, sqrt(2) * sigma)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_mu, p_sigma, q_mu, q_sigma):
    """to_model(q) − to_model(p)."""
    return (q_mu - p_mu, sqrt(2) * (q_sigma - p_sigma))


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, 0.5 * sqrt(2) * y1), [y1 > 0])


DECLARATION = {'name': 'lognormal',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'mu', ('real', True)), ('symbol', 'sigma', ('positive', True))),
 'potential': ('Add', ('Mul', ('rational', 1, 2), ('log', ('Mul', 2, ('singleton', 'Pi')))),
               ('Mul', ('rational', 1, 2), ('Pow', ('symbol', 'mu', ('real', True)), 2),
                ('Pow', ('symbol', 'sigma', ('positive', True)), -2)),
               ('log', ('symbol', 'sigma', ('positive', True)))),
 'coordinates': ('tuple',
                 ('Add', -1,
                  ('Mul', ('symbol', 'mu', ('real', True)),
                   ('Pow', ('symbol', 'sigma', ('positive', True)), -2))),
                 ('Mul', ('rational', -1, 2),
                  ('Pow', ('symbol', 'sigma', ('positive', True)), -2))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('log', ('symbol', 'x', ('positive', True))),
               ('Pow', ('log', ('symbol', 'x', ('positive', True))), 2)),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue'))}
