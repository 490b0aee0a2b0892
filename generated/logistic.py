"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, scale
    domain:      scale > 0
    log-density: log(0.25) - (log(scale) + 2 * log_cosh(0.5 * (x_seen - location) / scale))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_cosh,
    number,
    pi,
    sqrt,
)

FORMAT = 1
NAME = 'logistic'
KIND = 'density'
PARAMETERS = [{'name': 'location'}, {'name': 'scale'}]
CONSTANTS = []
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, location, scale):
    """log p(x), inside the support."""
    return log(0.25) - (log(scale) + 2 * log_cosh(0.5 * (x_seen - location) / scale))


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def entropy(location, scale):
    """−E[log p]."""
    return log(scale) + 2


def support():
    """The ends of the support; None is infinite."""
    return (None, None)


def line(z_, location, scale):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    return (log(0.25) - 2 * log_cosh(0.5 * z_), location, scale, [(0, 2)], [])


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
    return ((number(1, 3) / t0, 0), (0, number(1, 9) * (pi ** 2 + 3) / t0))


def inner(location, scale, u_location, u_scale, v_location, v_scale):
    """g(u, v)."""
    t0 = u_scale * v_scale * (number(1, 9) * (pi ** 2 + 3)) + number(1, 3) * u_location * v_location
    return t0 / scale ** 2


def lower_index(location, scale, v_location, v_scale):
    """g v."""
    t0 = scale ** 2
    return (number(1, 3) * v_location / t0, v_scale * (number(1, 9) * (pi ** 2 + 3)) / t0)


def cubic(location, scale, u_location, u_scale, v_location, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = scale ** 3
    t1 = number(1, 3) * (pi ** 2 * u_scale * v_scale + u_location * v_location)
    return (number(1, 3) * (u_location * v_scale + u_scale * v_location) / t0, t1 / t0)


def raise_index(location, scale, w_location, w_scale):
    """g⁻¹ w."""
    t0 = scale ** 2
    return (3 * t0 * w_location, 9 * t0 * w_scale / (pi ** 2 + 3))


def connection(location, scale, u_location, u_scale, v_location, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 2
    t1 = 0.5 * (u_location * v_scale * t0 + u_scale * v_location * t0) / scale
    t2 = pi ** 2
    t3 = u_location * v_location * (1.5 * (2 - weight)) - u_scale * v_scale * (t2 * (1.5 * weight + 1) + 3)
    return (-t1, t3 / (scale * (t2 + 3)))


def scalar_curvature(location, scale):
    """The scalar curvature of the Levi-Civita connection."""
    return -(18 / (pi ** 2 + 3))


def to_model(location, scale):
    """The isometry onto MODEL."""
    return (location, 3 * sqrt(number(1, 27) * (pi ** 2 + 3)) * scale)


def model_radii():
    """The scale of each factor of MODEL."""
    return (number(1, 3) * sqrt(pi ** 2 + 3),)


def model_step(p_location, p_scale, q_location, q_scale):
    """to_model(q) − to_model(p)."""
    return (
        q_location - p_location,
        number(1, 3) * (sqrt(3) * sqrt(pi ** 2 + 3) * (q_scale - p_scale)),
    )


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, y1 / (3 * sqrt(number(1, 27) * (pi ** 2 + 3)))), [y1 > 0])


DECLARATION = {'name': 'logistic',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'scale', ('positive', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'support': ('singleton', 'Reals'),
 'density': ('Mul', ('rational', 1, 4), ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('Pow',
              ('cosh',
               ('Mul', ('rational', 1, 2), ('Pow', ('symbol', 'scale', ('positive', True)), -1),
                ('Add', ('symbol', 'x', ('real', True)),
                 ('Mul', -1, ('symbol', 'location', ('real', True)))))),
              -2))}
