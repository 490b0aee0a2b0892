"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, concentration
    domain:      concentration > 0
    natural:     concentration * cos(location), concentration * sin(location)
    cumulant:    log(2) + log_bessel_i(0, concentration ** 2) + log(pi)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    atan2,
    bessel_i_ratio,
    cos,
    exp,
    log,
    log_bessel_i,
    pi,
    sin,
    sqrt,
)

FORMAT = 1
NAME = 'von_mises'
KIND = 'exponential'
PARAMETERS = [{'name': 'location', 'period': 6.283185307179586}, {'name': 'concentration'}]
CONSTANTS = []
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]


def log_density(x_seen, location, concentration):
    """log p(x), inside the support."""
    t0 = concentration * cos(x_seen - location) - log_bessel_i(0, concentration ** 2)
    return t0 - log(2) - log(pi)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (cos(x_seen), sin(x_seen))


def entropy(location, concentration):
    """−E[log p]."""
    t0 = concentration ** 2
    return log(pi) - (t0 * bessel_i_ratio(0, t0) - log_bessel_i(0, t0) - log(2))


def support():
    """The ends of the support; None is infinite."""
    return (-pi, pi)


def natural(location, concentration):
    """θ."""
    return (concentration * cos(location), concentration * sin(location))


def cumulant(location, concentration):
    """F, in the parameters."""
    return log(2) + log_bessel_i(0, concentration ** 2) + log(pi)


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = theta0 ** 2 + theta1 ** 2
    return ((atan2(theta1, theta0), sqrt(t0)), [t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return log(2) + log_bessel_i(0, theta0 ** 2 + theta1 ** 2) + log(pi)


def expectation(location, concentration):
    """η."""
    t0 = bessel_i_ratio(0, concentration ** 2)
    return (concentration * cos(location) * t0, concentration * sin(location) * t0)


def negentropy(location, concentration):
    """F*, in the parameters."""
    t0 = concentration ** 2
    return t0 * bessel_i_ratio(0, t0) - log_bessel_i(0, t0) - log(2) - log(pi)


def kl(p_location, p_concentration, q_location, q_concentration):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = p_concentration ** 2
    t1 = p_concentration * bessel_i_ratio(0, t0) * (p_concentration - q_concentration * cos(p_location - q_location))
    return t1 + log_bessel_i(0, q_concentration ** 2) - log_bessel_i(0, t0)


def jeffreys(p_location, p_concentration, q_location, q_concentration):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = cos(p_location - q_location)
    t1 = p_concentration * bessel_i_ratio(0, p_concentration ** 2) * (p_concentration - q_concentration * t0)
    t2 = q_concentration * bessel_i_ratio(0, q_concentration ** 2) * (q_concentration - p_concentration * t0)
    return t1 + t2


def natural_jensen(p_location, p_concentration, q_location, q_concentration, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = q_concentration ** 2
    t1 = 1 - weight
    t2 = p_concentration ** 2
    t3 = p_concentration * q_concentration * weight * cos(p_location - q_location)
    t4 = log_bessel_i(0, t3 * (2 * t1) + weight * (weight * (t2 + t0) - 2 * t0) + t0)
    return log_bessel_i(0, t0) * t1 + weight * log_bessel_i(0, t2) - t4


def domain(location, concentration):
    """Each constraint: its wording, its test, and the value to show."""
    return [('concentration must be > 0', concentration > 0, concentration)]


def to_chart(location, concentration):
    """Coordinates that are free of the domain's simple bounds."""
    return (location, log(concentration))


def from_chart(x_location, x_concentration):
    """The inverse of `to_chart`."""
    return (x_location, exp(x_concentration))


def interior():
    """A point inside the domain."""
    return (0, 1)


def metric(location, concentration):
    """The rows of g."""
    t0 = concentration ** 2
    t1 = bessel_i_ratio(0, t0)
    return ((t0 * t1, 0), (0, (t0 * (bessel_i_ratio(1, t0) - t1) + 1) * t1))


def inner(location, concentration, u_location, u_concentration, v_location, v_concentration):
    """g(u, v)."""
    t0 = concentration ** 2
    t1 = u_concentration * v_concentration
    t2 = bessel_i_ratio(0, t0)
    t3 = t0 * (t1 * (bessel_i_ratio(1, t0) - t2) + u_location * v_location)
    return (t3 + t1) * t2


def lower_index(location, concentration, v_location, v_concentration):
    """g v."""
    t0 = concentration ** 2
    t1 = bessel_i_ratio(0, t0)
    return (
        t0 * v_location * t1,
        v_concentration * (t0 * (bessel_i_ratio(1, t0) - t1) + 1) * t1,
    )


def cubic(location, concentration, u_location, u_concentration, v_location, v_concentration):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = concentration ** 2
    t1 = bessel_i_ratio(1, t0)
    t2 = u_concentration * v_location + u_location * v_concentration
    t3 = bessel_i_ratio(0, t0)
    t4 = u_concentration * v_concentration * (bessel_i_ratio(2, t0) - 3 * t3)
    t5 = u_location * v_location
    t6 = 3 * u_concentration * v_concentration
    t7 = t3 * (t0 * (2 * u_concentration * v_concentration * t3 - t5) - t6)
    return (
        concentration ** 3 * (t1 * t2 - t3 * t2) * t3,
        concentration * (t1 * (t0 * (t4 + t5) + t6) + t7) * t3,
    )


def raise_index(location, concentration, w_location, w_concentration):
    """g⁻¹ w."""
    t0 = concentration ** 2
    t1 = bessel_i_ratio(0, t0)
    return (
        w_location / (t0 * t1),
        w_concentration / ((t0 * (bessel_i_ratio(1, t0) - t1) + 1) * t1),
    )


def connection(location, concentration, u_location, u_concentration, v_location, v_concentration, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = u_concentration * v_location + u_location * v_concentration
    t1 = 1 - weight
    t2 = concentration ** 2
    t3 = bessel_i_ratio(1, t2)
    t4 = bessel_i_ratio(0, t2)
    t5 = t2 * u_concentration * v_concentration
    t6 = weight - 1
    t7 = t5 * t4
    t8 = 3 * t1
    t9 = t2 * u_location * v_location * (weight + 1)
    t10 = u_concentration * v_concentration
    t11 = t3 * (t5 * bessel_i_ratio(2, t2) * t6 + t7 * t8 + t9 + t10 * (3 * t6))
    t12 = t11 + t4 * (t7 * (2 * t6) + t10 * t8 - t9) + 2 * u_location * v_location
    return (
        t0 / concentration + 0.5 * t1 * (concentration * (t3 * t0 - t4 * t0)),
        -(0.5 * concentration * t12 / (t2 * (t3 - t4) + 1)),
    )


def scalar_curvature(location, concentration):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = concentration ** 2
    t1 = bessel_i_ratio(1, t0)
    t2 = bessel_i_ratio(2, t0)
    t3 = bessel_i_ratio(0, t0)
    t4 = t1 * (t1 * (t0 * (t2 - t1) + 2) + t3 * (t0 * (2 * t3 - t2) - 4)) + t3 ** 2 * (2 - t0 * t3)
    return -(0.5 * t0 * t4 / ((t0 * (t1 - t3) + 1) ** 2 * t3))


DECLARATION = {'name': 'von_mises',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'concentration', ('positive', True))),
 'potential': ('log',
               ('Mul', 2, ('singleton', 'Pi'),
                ('besseli', 0, ('symbol', 'concentration', ('positive', True))))),
 'coordinates': ('tuple',
                 ('Mul', ('symbol', 'concentration', ('positive', True)),
                  ('cos', ('symbol', 'location', ('real', True)))),
                 ('Mul', ('symbol', 'concentration', ('positive', True)),
                  ('sin', ('symbol', 'location', ('real', True))))),
 'periodic': ('tuple',
              ('tuple', ('symbol', 'location', ('real', True)), ('Mul', 2, ('singleton', 'Pi')))),
 'variable': ('symbol', 'x', ('real', True)),
 'statistic': ('tuple', ('cos', ('symbol', 'x', ('real', True))),
               ('sin', ('symbol', 'x', ('real', True)))),
 'support': ('Interval', ('Mul', -1, ('singleton', 'Pi')), ('singleton', 'Pi'),
             ('singleton', 'BooleanFalse'), ('singleton', 'BooleanFalse'))}
