"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  a, b
    domain:      a > 0, b > 0
    natural:     a - 1, b - 1
    cumulant:    lgamma(a) - (lgamma(a + b) - lgamma(b))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    lgamma,
    log,
    log1p,
    polygamma,
)

FORMAT = 1
NAME = 'beta'
KIND = 'exponential'
PARAMETERS = [{'name': 'a'}, {'name': 'b'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]


def log_density(x_seen, a, b):
    """log p(x), inside the support."""
    return lgamma(a + b) - lgamma(b) - lgamma(a) + log(x_seen) * (a - 1) + log1p(-x_seen) * (b - 1)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Interval(0, 1)', x_seen >= 0, x_seen),
        ('x must lie in Interval(0, 1)', 1 - x_seen >= 0, x_seen),
    ]


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (log(x_seen), log1p(-x_seen))


def entropy(a, b):
    """−E[log p]."""
    t0 = a + b
    t1 = polygamma(0, t0) * (b - (2 - a)) + polygamma(0, a) * (1 - a) + polygamma(0, b) * (1 - b)
    return t1 + lgamma(b) + lgamma(a) - lgamma(t0)


def support():
    """The ends of the support; None is infinite."""
    return (0, 1)


def natural(a, b):
    """θ."""
    return (a - 1, b - 1)


def cumulant(a, b):
    """F, in the parameters."""
    return lgamma(a) - (lgamma(a + b) - lgamma(b))


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = theta0 + 1
    t1 = theta1 + 1
    return ((t0, t1), [t0 > 0, t1 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return lgamma(theta1 + 1) + lgamma(theta0 + 1) - lgamma(theta0 + theta1 + 2)


def expectation(a, b):
    """η."""
    t0 = polygamma(0, a + b)
    return (polygamma(0, a) - t0, polygamma(0, b) - t0)


def negentropy(a, b):
    """F*, in the parameters."""
    t0 = a + b
    t1 = polygamma(0, t0) * (b - (2 - a)) + polygamma(0, a) * (1 - a) + polygamma(0, b) * (1 - b)
    return lgamma(t0) - (t1 + lgamma(b) + lgamma(a))


def kl(p_a, p_b, q_a, q_b):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = p_a + p_b
    t1 = polygamma(0, t0) * (t0 - q_a - q_b) + polygamma(0, p_a) * (q_a - p_a)
    t2 = t1 + polygamma(0, p_b) * (q_b - p_b) + lgamma(q_a + q_b) + lgamma(p_a)
    return lgamma(q_b) - (t2 + lgamma(p_b) - lgamma(t0) - lgamma(q_a))


def jeffreys(p_a, p_b, q_a, q_b):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_a + p_b
    t1 = t0 - q_a
    t2 = polygamma(0, q_a + q_b) * (t1 - q_b) + polygamma(0, t0) * (q_b - t1)
    t3 = t2 + polygamma(0, p_a) * (p_a - q_a) + polygamma(0, q_a) * (q_a - p_a)
    return t3 + polygamma(0, q_b) * (q_b - p_b) + polygamma(0, p_b) * (p_b - q_b)


def natural_jensen(p_a, p_b, q_a, q_b, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = p_a + p_b
    t1 = weight - 1
    t2 = lgamma(q_a + q_b) * (1 - weight) + lgamma(q_a) * t1 + lgamma(q_b) * t1
    t3 = t2 + weight * (lgamma(t0) - lgamma(p_a) - lgamma(p_b)) + lgamma(weight * (p_b - q_b) + q_b)
    return lgamma(weight * (t0 - q_a - q_b) + q_a + q_b) - (t3 + lgamma(weight * (p_a - q_a) + q_a))


def domain(a, b):
    """Each constraint: its wording, its test, and the value to show."""
    return [('a must be > 0', a > 0, a), ('b must be > 0', b > 0, b)]


def to_chart(a, b):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(a), log(b))


def from_chart(x_a, x_b):
    """The inverse of `to_chart`."""
    return (exp(x_a), exp(x_b))


def interior():
    """A point inside the domain."""
    return (1, 1)


def metric(a, b):
    """The rows of g."""
    t0 = polygamma(1, a + b)
    t1 = -t0
    return ((polygamma(1, a) - t0, t1), (t1, polygamma(1, b) - t0))


def inner(a, b, u_a, u_b, v_a, v_b):
    """g(u, v)."""
    t0 = v_a + v_b
    t1 = polygamma(1, a + b) * (u_a * t0 + u_b * t0) - u_a * v_a * polygamma(1, a)
    return u_b * v_b * polygamma(1, b) - t1


def lower_index(a, b, v_a, v_b):
    """g v."""
    t0 = polygamma(1, a + b) * (v_a + v_b)
    return (v_a * polygamma(1, a) - t0, v_b * polygamma(1, b) - t0)


def cubic(a, b, u_a, u_b, v_a, v_b):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = v_a + v_b
    t1 = polygamma(2, a + b) * (u_a * t0 + u_b * t0)
    return (u_a * v_a * polygamma(2, a) - t1, u_b * v_b * polygamma(2, b) - t1)


def raise_index(a, b, w_a, w_b):
    """g⁻¹ w."""
    t0 = polygamma(1, a + b)
    t1 = polygamma(1, b)
    t2 = polygamma(1, a)
    t3 = t0 * (t1 + t2) - t1 * t2
    return ((t0 * (w_a - w_b) - w_a * t1) / t3, (t0 * (w_b - w_a) - w_b * t2) / t3)


def connection(a, b, u_a, u_b, v_a, v_b, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = polygamma(1, b)
    t1 = a + b
    t2 = 1 - weight
    t3 = v_a * t2 + v_b * t2
    t4 = polygamma(2, t1) * (u_a * t3 + u_b * t3)
    t5 = u_a * v_a * polygamma(2, a)
    t6 = weight - 1
    t7 = t5 * t6
    t8 = polygamma(1, t1)
    t9 = u_b * v_b * polygamma(2, b)
    t10 = t9 * t6
    t11 = polygamma(1, a)
    t12 = t8 * (t0 + t11) - t0 * t11
    return (
        0.5 * ((t0 * (t4 + t7) + t8 * (t5 * t2 + t10)) / t12),
        0.5 * (t11 * (t4 + t10) + t8 * (t7 + t9 * t2)) / t12,
    )


def scalar_curvature(a, b):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = a + b
    t1 = polygamma(1, t0)
    t2 = polygamma(2, a)
    t3 = polygamma(2, t0)
    t4 = polygamma(1, a)
    t5 = polygamma(1, b)
    t6 = 0.5 * (polygamma(2, b) * (t1 * t2 - t3 * t4) - t3 * t5 * t2) / (t1 * (t5 + t4) - t5 * t4) ** 2
    return -t6


DECLARATION = {'name': 'beta',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'a', ('positive', True)), ('symbol', 'b', ('positive', True))),
 'potential': ('Add',
               ('Mul', -1,
                ('loggamma',
                 ('Add', ('symbol', 'a', ('positive', True)),
                  ('symbol', 'b', ('positive', True))))),
               ('loggamma', ('symbol', 'a', ('positive', True))),
               ('loggamma', ('symbol', 'b', ('positive', True)))),
 'coordinates': ('tuple', ('Add', -1, ('symbol', 'a', ('positive', True))),
                 ('Add', -1, ('symbol', 'b', ('positive', True)))),
 'variable': ('symbol', 'x', ('positive', True)),
 'statistic': ('tuple', ('log', ('symbol', 'x', ('positive', True))),
               ('log', ('Add', 1, ('Mul', -1, ('symbol', 'x', ('positive', True)))))),
 'support': ('Interval', 0, 1, ('singleton', 'BooleanFalse'), ('singleton', 'BooleanFalse'))}
