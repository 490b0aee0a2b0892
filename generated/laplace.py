"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, scale
    domain:      scale > 0
    log-density: log(0.5) - abs(location - x_seen) / scale - log(scale)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    expm1,
    log,
)

FORMAT = 1
NAME = 'laplace'
KIND = 'density'
PARAMETERS = [{'name': 'location'}, {'name': 'scale'}]
CONSTANTS = []
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, location, scale):
    """log p(x), inside the support."""
    return log(0.5) - abs(location - x_seen) / scale - log(scale)


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def entropy(location, scale):
    """−E[log p]."""
    return log(scale) + log(2) + 1


def support():
    """The ends of the support; None is infinite."""
    return (None, None)


def line(z_, location, scale):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    return (log(0.5) - abs(-z_), location, scale, [(0, 1)], [0])


def kl(p_location, p_scale, q_location, q_scale):
    """KL(p : q)."""
    t0 = abs((p_location - q_location) / q_scale)
    t1 = p_scale / q_scale
    return t0 + t1 * expm1(-t0 / t1) + (t1 - 1 - log(t1))


def jeffreys(p_location, p_scale, q_location, q_scale):
    """KL(p : q) + KL(q : p)."""
    t0 = abs((p_location - q_location) / q_scale)
    t1 = p_scale / q_scale
    t2 = abs((q_location - p_location) / p_scale)
    t3 = q_scale / p_scale
    return t0 + t1 * expm1(-t0 / t1) + (t1 - 1 - log(t1)) + (t2 + t3 * expm1(-t2 / t3) + (t3 - 1 - log(t3)))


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
    t0 = 1 / scale ** 2
    return ((t0, 0), (0, t0))


def inner(location, scale, u_location, u_scale, v_location, v_scale):
    """g(u, v)."""
    return (u_location * v_location + u_scale * v_scale) / scale ** 2


def lower_index(location, scale, v_location, v_scale):
    """g v."""
    t0 = scale ** 2
    return (v_location / t0, v_scale / t0)


def cubic(location, scale, u_location, u_scale, v_location, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (0, 2 * u_scale * v_scale / scale ** 3)


def raise_index(location, scale, w_location, w_scale):
    """g⁻¹ w."""
    t0 = scale ** 2
    return (t0 * w_location, t0 * w_scale)


def connection(location, scale, u_location, u_scale, v_location, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (
        -((u_location * v_scale + u_scale * v_location) / scale),
        (u_location * v_location - u_scale * v_scale * (weight + 1)) / scale,
    )


def scalar_curvature(location, scale):
    """The scalar curvature of the Levi-Civita connection."""
    return -2


def to_model(location, scale):
    """The isometry onto MODEL."""
    return (location, scale)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_location, p_scale, q_location, q_scale):
    """to_model(q) − to_model(p)."""
    return (q_location - p_location, q_scale - p_scale)


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, y1), [y1 > 0])


DECLARATION = {'name': 'laplace',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'scale', ('positive', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'support': ('singleton', 'Reals'),
 'density': ('Mul', ('rational', 1, 2), ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('exp',
              ('Mul', -1, ('Pow', ('symbol', 'scale', ('positive', True)), -1),
               ('Abs',
                ('Add', ('symbol', 'location', ('real', True)),
                 ('Mul', -1, ('symbol', 'x', ('real', True))))))))}
