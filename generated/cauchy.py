"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, scale
    domain:      scale > 0
    log-density: -(log(pi) + log(scale) + log1p((x_seen - location) ** 2 / scale ** 2))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log1p,
    pi,
    sqrt,
)

FORMAT = 1
NAME = 'cauchy'
KIND = 'density'
PARAMETERS = [{'name': 'location'}, {'name': 'scale'}]
CONSTANTS = []
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, location, scale):
    """log p(x), inside the support."""
    t0 = log(pi) + log(scale) + log1p((x_seen - location) ** 2 / scale ** 2)
    return -t0


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def entropy(location, scale):
    """−E[log p]."""
    return log(scale) + 2 * log(2) + log(pi)


def support():
    """The ends of the support; None is infinite."""
    return (None, None)


def line(z_, location, scale):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    return (-(log(pi) + log1p(z_ ** 2)), location, scale, [(0, 1)], [0])


def kl(p_location, p_scale, q_location, q_scale):
    """KL(p : q)."""
    t0 = p_scale / q_scale
    t1 = ((1 - t0) ** 2 + ((p_location - q_location) / q_scale) ** 2) / (4 * t0)
    return log1p(t1)


def jeffreys(p_location, p_scale, q_location, q_scale):
    """KL(p : q) + KL(q : p)."""
    t0 = p_scale / q_scale
    t1 = ((1 - t0) ** 2 + ((p_location - q_location) / q_scale) ** 2) / (4 * t0)
    t2 = q_scale / p_scale
    t3 = ((1 - t2) ** 2 + ((q_location - p_location) / p_scale) ** 2) / (4 * t2)
    return log1p(t1) + log1p(t3)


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
    t0 = 0.5 / scale ** 2
    return ((t0, 0), (0, t0))


def inner(location, scale, u_location, u_scale, v_location, v_scale):
    """g(u, v)."""
    return 0.5 * (u_location * v_location + u_scale * v_scale) / scale ** 2


def lower_index(location, scale, v_location, v_scale):
    """g v."""
    t0 = scale ** 2
    return (0.5 * v_location / t0, 0.5 * v_scale / t0)


def cubic(location, scale, u_location, u_scale, v_location, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (0, 0)


def raise_index(location, scale, w_location, w_scale):
    """g⁻¹ w."""
    t0 = 2 * scale ** 2
    return (t0 * w_location, t0 * w_scale)


def connection(location, scale, u_location, u_scale, v_location, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (
        -((u_location * v_scale + u_scale * v_location) / scale),
        (u_location * v_location - u_scale * v_scale) / scale,
    )


def scalar_curvature(location, scale):
    """The scalar curvature of the Levi-Civita connection."""
    return -4


def to_model(location, scale):
    """The isometry onto MODEL."""
    return (location, scale)


def model_radii():
    """The scale of each factor of MODEL."""
    return (0.5 * sqrt(2),)


def model_step(p_location, p_scale, q_location, q_scale):
    """to_model(q) − to_model(p)."""
    return (q_location - p_location, q_scale - p_scale)


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, y1), [y1 > 0])


DECLARATION = {'name': 'cauchy',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'scale', ('positive', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'support': ('singleton', 'Reals'),
 'density': ('Mul', ('Pow', ('singleton', 'Pi'), -1),
             ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('Pow',
              ('Add', 1,
               ('Mul', ('Pow', ('symbol', 'scale', ('positive', True)), -2),
                ('Pow',
                 ('Add', ('symbol', 'x', ('real', True)),
                  ('Mul', -1, ('symbol', 'location', ('real', True)))),
                 2))),
              -1))}
