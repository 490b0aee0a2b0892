"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, scale
    domain:      scale > 0
    log-density: -exp(-((x_seen - location) / scale)) - (x_seen - location) / scale - log(scale)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    expm1,
    lgamma,
    log,
    number,
    pi,
    polygamma,
    sqrt,
)

FORMAT = 1
NAME = 'gumbel'
KIND = 'density'
PARAMETERS = [{'name': 'location'}, {'name': 'scale'}]
CONSTANTS = []
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, location, scale):
    """log p(x), inside the support."""
    t0 = (x_seen - location) / scale
    return -exp(-t0) - t0 - log(scale)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def entropy(location, scale):
    """−E[log p]."""
    return 1 - polygamma(0, 1) + log(scale)


def support():
    """The ends of the support; None is infinite."""
    return (None, None)


def line(z_, location, scale):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    return (-exp(-z_) - z_, location, scale, [(0, 2)], [])


def kl(p_location, p_scale, q_location, q_scale):
    """KL(p : q)."""
    t0 = (p_location - q_location) / q_scale
    t1 = p_scale / q_scale
    return expm1(-t0 + lgamma(1 + t1)) + t0 + -polygamma(0, 1) * (t1 - 1) - log(t1)


def jeffreys(p_location, p_scale, q_location, q_scale):
    """KL(p : q) + KL(q : p)."""
    t0 = (p_location - q_location) / q_scale
    t1 = p_scale / q_scale
    t2 = -polygamma(0, 1)
    t3 = (q_location - p_location) / p_scale
    t4 = q_scale / p_scale
    return expm1(-t0 + lgamma(1 + t1)) + t0 + t2 * (t1 - 1) - log(t1) + (expm1(-t3 + lgamma(1 + t4)) + t3 + t2 * (t4 - 1) - log(t4))


def domain(location, scale):
    """Each constraint: its wording, its test, and the value to show."""
    return [('scale must be > 0', scale > 0, scale)]


def to_chart(location, scale):
    """Coordinates that are free of the domain's simple bounds."""
    return (location, log(scale))


def from_chart(x_location, x_scale):
    """The inverse of `to_chart`."""
    return (x_location, exp(x_scale))


def interior():
    """A point inside the domain."""
    return (0, 1)


def metric(location, scale):
    """The rows of g."""
    t0 = scale ** 2
    t1 = polygamma(0, 1)
    t2 = -((t1 + 1) / t0)
    return ((1 / t0, t2), (t2, (t1 * (t1 + 2) + number(1, 6) * pi ** 2 + 1) / t0))


def inner(location, scale, u_location, u_scale, v_location, v_scale):
    """g(u, v)."""
    t0 = polygamma(0, 1)
    t1 = v_scale * (u_scale * (t0 + 2) - u_location) - u_scale * v_location
    t2 = u_scale * (v_scale * (number(1, 6) * (pi ** 2 + 6)) - v_location)
    return (t0 * t1 + t2 + u_location * (v_location - v_scale)) / scale ** 2


def lower_index(location, scale, v_location, v_scale):
    """g v."""
    t0 = polygamma(0, 1)
    t1 = scale ** 2
    t2 = t0 * (v_scale * (t0 + 2) - v_location) + v_scale * (number(1, 6) * (pi ** 2 + 6))
    return ((v_location - v_scale * (t0 + 1)) / t1, (t2 - v_location) / t1)


def cubic(location, scale, u_location, u_scale, v_location, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = u_location / scale
    t1 = v_location / scale
    t2 = 1 / scale
    t3 = v_scale / scale
    t4 = -polygamma(0, 1)
    t5 = t2 * (4 + -2 * t4)
    t6 = u_scale / scale
    t7 = t4 ** 2
    t8 = pi ** 2
    t9 = t2 * (-4 + 8 * t4 + -2 * t7 + number(-1, 3) * t8)
    t10 = t1 * t5 + t3 * t9
    t11 = 2 + -12 * t4 + 12 * t7 + -2 * t4 ** 3 + 2 * t8 - t4 * t8 + -2 * -polygamma(2, 1)
    return (
        t0 * (t1 * (-2 * t2) + t3 * t5) + t6 * t10,
        t0 * t10 + t6 * (t1 * t9 + t3 * (t2 * t11)),
    )


def raise_index(location, scale, w_location, w_scale):
    """g⁻¹ w."""
    t0 = scale ** 2
    t1 = polygamma(0, 1)
    t2 = pi ** 2
    t3 = t1 * (6 * (w_location * (t1 + 2) + w_scale)) + w_location * (t2 + 6)
    return (t0 * (t3 + 6 * w_scale) / t2, 6 * t0 * (w_location * (t1 + 1) + w_scale) / t2)


def connection(location, scale, u_location, u_scale, v_location, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = polygamma(0, 1)
    t1 = 1 - weight
    t2 = 6 * t1
    t3 = u_scale * v_scale * t0 * t2
    t4 = pi ** 2
    t5 = 6 * (weight - 1)
    t6 = v_location * t5
    t7 = u_location * v_scale * t5
    t8 = t0 * (t3 + u_scale * (v_scale * (18 - weight * (t4 + 6)) + t6) + t7)
    t9 = polygamma(2, 1)
    t10 = v_scale * (weight * (3 * (2 - t4 - 2 * t9)) + t4 + 18) + v_location * (6 * weight - 12)
    t11 = v_location * t1
    t12 = t8 + u_scale * t10 + u_location * (6 * (t11 + v_scale * (weight - 2)))
    t13 = 6 / t4
    t14 = v_scale * (weight * (6 * (1 - t9) / t4 + number(1, 6) * t4 - 3) + t13 + 1)
    t15 = t0 * (t12 / t4) + u_scale * (t14 - v_location * (t13 + weight + 1))
    t16 = 6 * (t11 - v_scale) / t4 + weight * (v_location - v_scale) - v_scale
    t17 = t0 * (t3 + u_scale * (v_scale * (12 - 2 * t4 * weight) + t6) + t7)
    t18 = t4 * weight - 6
    t19 = u_scale * (weight * (6 - 5 * t4 - 6 * t9) + 6 - t4) + u_location * t18
    t20 = t17 + v_scale * t19 + v_location * (u_scale * t18 + u_location * t2)
    return ((t15 + u_location * t16) / scale, t20 / (t4 * scale))


def scalar_curvature(location, scale):
    """The scalar curvature of the Levi-Civita connection."""
    return -(12 / pi ** 2)


def to_model(location, scale):
    """The isometry onto MODEL."""
    return (location + (-1 - polygamma(0, 1)) * scale, sqrt(number(1, 6) * pi ** 2) * scale)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(number(1, 6) * pi ** 2),)


def model_step(p_location, p_scale, q_location, q_scale):
    """to_model(q) − to_model(p)."""
    t0 = -1 - polygamma(0, 1)
    return (
        t0 * q_scale - (p_location - q_location + t0 * p_scale),
        -(number(1, 6) * pi * sqrt(2) * sqrt(3) * (p_scale - q_scale)),
    )


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = y1 / sqrt(number(1, 6) * pi ** 2)
    return ((y0 - (-1 - polygamma(0, 1)) * t0, t0), [y1 > 0])


DECLARATION = {'name': 'gumbel',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'scale', ('positive', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'support': ('singleton', 'Reals'),
 'density': ('Mul', ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('exp',
              ('Add',
               ('Mul', -1,
                ('exp',
                 ('Mul', -1, ('Pow', ('symbol', 'scale', ('positive', True)), -1),
                  ('Add', ('symbol', 'x', ('real', True)),
                   ('Mul', -1, ('symbol', 'location', ('real', True))))))),
               ('Mul', -1, ('Pow', ('symbol', 'scale', ('positive', True)), -1),
                ('Add', ('symbol', 'x', ('real', True)),
                 ('Mul', -1, ('symbol', 'location', ('real', True))))))))}
