"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  location, scale
    constants:   df
    domain:      scale > 0, df > 0
    log-density: (-0.5 - 0.5 * df) * log1p((x_seen - location) ** 2 / (df * scale ** 2)) + lgamma(0.5 + 0.5 * df) - (0.5 * log(pi) + 0.5 * log(df) + log(scale) + lgamma(0.5 * df))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    lgamma,
    log,
    log1p,
    pi,
    sqrt,
)

FORMAT = 1
NAME = 'student_t'
KIND = 'density'
PARAMETERS = [{'name': 'location'}, {'name': 'scale'}]
CONSTANTS = ['df']
INTEGERS = []
CONVEX_FOR_ALL_CONSTANTS = True
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, location, scale, df):
    """log p(x), inside the support."""
    t0 = 0.5 * df
    t1 = (-0.5 - t0) * log1p((x_seen - location) ** 2 / (df * scale ** 2))
    return t1 + lgamma(0.5 + t0) - (0.5 * log(pi) + 0.5 * log(df) + log(scale) + lgamma(t0))


def observations(x_seen, df):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def support(df):
    """The ends of the support; None is infinite."""
    return (None, None)


def line(z_, location, scale, df):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    t0 = 0.5 * df
    return (
        (-0.5 - t0) * log1p(z_ ** 2 / df) + lgamma(0.5 + t0) - (0.5 * log(pi) + 0.5 * log(df) + lgamma(t0)),
        location,
        scale,
        [(0, 1)],
        [0],
    )


def domain(location, scale, df):
    """Each constraint: its wording, its test, and the value to show."""
    return [('scale must be > 0', scale > 0, scale)]


def constant_domain(df):
    """The constraints on the constants alone."""
    return [('df must be > 0', df > 0, df)]


def to_chart(location, scale, df):
    """Coordinates that are free of the domain's simple bounds."""
    return (location, log(scale))


def from_chart(x_location, x_scale, df):
    """The inverse of `to_chart`."""
    return (x_location, exp(x_scale))


def interior(df):
    """A point inside the domain."""
    return (0, 1)


def metric(location, scale, df):
    """The rows of g."""
    t0 = scale ** 2 * (df + 3)
    return (((df + 1) / t0, 0), (0, 2 * df / t0))


def inner(location, scale, u_location, u_scale, v_location, v_scale, df):
    """g(u, v)."""
    t0 = u_location * v_location
    return (df * (t0 + 2 * u_scale * v_scale) + t0) / (scale ** 2 * (df + 3))


def lower_index(location, scale, v_location, v_scale, df):
    """g v."""
    t0 = scale ** 2 * (df + 3)
    return (v_location * (df + 1) / t0, 2 * df * v_scale / t0)


def cubic(location, scale, u_location, u_scale, v_location, v_scale, df):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = u_location * v_scale
    t1 = u_scale * v_location
    t2 = scale ** 3 * (df * (df + 8) + 15)
    t3 = u_location * v_location
    t4 = 4 * u_scale * v_scale
    return (
        2 * (df ** 2 * (t0 + t1) - t0 - t1) / t2,
        2 * (df * (df * (t3 + t4) - t4) - t3) / t2,
    )


def raise_index(location, scale, w_location, w_scale, df):
    """g⁻¹ w."""
    t0 = scale ** 2
    return (t0 * w_location * (df + 3) / (df + 1), t0 * w_scale * (1.5 / df + 0.5))


def connection(location, scale, u_location, u_scale, v_location, v_scale, weight, df):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = u_location * v_scale
    t1 = weight + 1
    t2 = u_scale * v_location
    t3 = 5 - weight
    t4 = df + 5
    t5 = u_location * v_location
    t6 = u_scale * v_scale
    t7 = 4 * weight
    t8 = df * (t5 * (1 - weight) - t6 * (t7 + 2)) + t6 * (t7 - 10) + 6 * u_location * v_location
    return (
        -((df * (t0 * t1 + t2 * t1) + t0 * t3 + t2 * t3) / (scale * t4)),
        0.5 * (df * t8 + t5 * (weight + 5)) / (df * scale * t4),
    )


def scalar_curvature(location, scale, df):
    """The scalar curvature of the Levi-Civita connection."""
    return -((df + 3) / df)


def to_model(location, scale, df):
    """The isometry onto MODEL."""
    return (location, sqrt(2) * sqrt(df) / sqrt(df + 1) * scale)


def model_radii(df):
    """The scale of each factor of MODEL."""
    return (sqrt(2) * sqrt(df) / sqrt(df + 3),)


def model_step(p_location, p_scale, q_location, q_scale, df):
    """to_model(q) − to_model(p)."""
    return (q_location - p_location, sqrt(2) * sqrt(df) * (q_scale - p_scale) / sqrt(df + 1))


def from_model(y0, y1, df):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, 0.5 * sqrt(2) * y1 * sqrt(df + 1) / sqrt(df)), [y1 > 0])


DECLARATION = {'name': 'student_t',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'location', ('real', True)),
                ('symbol', 'scale', ('positive', True))),
 'constants': ('tuple', ('symbol', 'df', ('positive', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'support': ('singleton', 'Reals'),
 'density': ('Mul', ('Pow', ('singleton', 'Pi'), ('rational', -1, 2)),
             ('Pow', ('symbol', 'df', ('positive', True)), ('rational', -1, 2)),
             ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('Pow',
              ('Add', 1,
               ('Mul', ('Pow', ('symbol', 'df', ('positive', True)), -1),
                ('Pow', ('symbol', 'scale', ('positive', True)), -2),
                ('Pow',
                 ('Add', ('symbol', 'x', ('real', True)),
                  ('Mul', -1, ('symbol', 'location', ('real', True)))),
                 2))),
              ('Add', ('rational', -1, 2),
               ('Mul', ('rational', -1, 2), ('symbol', 'df', ('positive', True))))),
             ('Pow', ('gamma', ('Mul', ('rational', 1, 2), ('symbol', 'df', ('positive', True)))),
              -1),
             ('gamma',
              ('Add', ('rational', 1, 2),
               ('Mul', ('rational', 1, 2), ('symbol', 'df', ('positive', True))))))}
