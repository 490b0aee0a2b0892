"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  shape, scale
    domain:      shape > 0, scale > 0
    log-density: log(shape) + (shape + -1) * (log(x_seen) - log(scale)) - (x_seen / scale) ** shape - log(scale)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    expm1,
    lgamma,
    log,
    log_ratio,
    number,
    pi,
    polygamma,
    sqrt,
)

FORMAT = 1
NAME = 'weibull'
KIND = 'density'
PARAMETERS = [{'name': 'shape'}, {'name': 'scale'}]
CONSTANTS = []
OBSERVATION = [{'name': 'x'}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, shape, scale):
    """log p(x), inside the support."""
    t0 = log(scale)
    t1 = log(shape) + (shape + -1) * (log(x_seen) - t0) - (x_seen / scale) ** shape
    return t1 - t0


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return [('x must lie in Interval(0, oo)', x_seen >= 0, x_seen)]


def entropy(shape, scale):
    """−E[log p]."""
    return log_ratio(scale, shape) + (polygamma(0, 1) * (1 - shape) + shape) / shape


def support():
    """The ends of the support; None is infinite."""
    return (0, None)


def line(z_, shape, scale):
    """With y = shift + scale · z the support's coordinate (x, its logarithm or its logit):
    the log-density of z, the shift, the scale, each mode with its width, and the kinks."""
    return (-exp(z_) + z_, log(scale), 1 / shape, [(0, 2)], [])


def kl(p_shape, p_scale, q_shape, q_scale):
    """KL(p : q)."""
    t0 = log_ratio(p_scale, q_scale) * q_shape
    t1 = q_shape / p_shape
    return expm1(t0 + lgamma(1 + t1)) - t0 + -polygamma(0, 1) * (t1 - 1) - log(t1)


def jeffreys(p_shape, p_scale, q_shape, q_scale):
    """KL(p : q) + KL(q : p)."""
    t0 = log_ratio(p_scale, q_scale) * q_shape
    t1 = q_shape / p_shape
    t2 = -polygamma(0, 1)
    t3 = log_ratio(q_scale, p_scale) * p_shape
    t4 = p_shape / q_shape
    return expm1(t0 + lgamma(1 + t1)) - t0 + t2 * (t1 - 1) - log(t1) + (expm1(t3 + lgamma(1 + t4)) - t3 + t2 * (t4 - 1) - log(t4))


def domain(shape, scale):
    """Each constraint: its wording, its test, and the value to show."""
    return [('shape must be > 0', shape > 0, shape), ('scale must be > 0', scale > 0, scale)]


def to_chart(shape, scale):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(shape), log(scale))


def from_chart(x_shape, x_scale):
    """The inverse of `to_chart`."""
    return (exp(x_shape), exp(x_scale))


def interior():
    """A point inside the domain."""
    return (1, 1)


def metric(shape, scale):
    """The rows of g."""
    t0 = polygamma(0, 1)
    t1 = shape ** 2
    t2 = -((t0 + 1) / scale)
    return (((t0 * (t0 + 2) + number(1, 6) * pi ** 2 + 1) / t1, t2), (t2, t1 / scale ** 2))


def inner(shape, scale, u_shape, u_scale, v_shape, v_scale):
    """g(u, v)."""
    t0 = polygamma(0, 1)
    t1 = shape ** 2
    t2 = t0 + 1
    t3 = (t0 * (t0 + 2) + number(1, 6) * pi ** 2 + 1) / t1 * v_shape + -(t2 / scale) * v_scale
    return u_shape * t3 + u_scale * -((scale * v_shape * t2 - t1 * v_scale) / scale ** 2)


def lower_index(shape, scale, v_shape, v_scale):
    """g v."""
    t0 = polygamma(0, 1)
    t1 = shape ** 2
    t2 = t0 + 1
    return (
        (t0 * (t0 + 2) + number(1, 6) * pi ** 2 + 1) / t1 * v_shape + -(t2 / scale) * v_scale,
        -((scale * v_shape * t2 - t1 * v_scale) / scale ** 2),
    )


def cubic(shape, scale, u_shape, u_scale, v_shape, v_scale):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = polygamma(0, 1)
    t1 = scale * t0
    t2 = scale * v_shape
    t3 = shape ** 2
    t4 = t3 * v_scale
    t5 = t3 * u_scale * v_shape
    t6 = pi ** 2
    t7 = t6 + 12
    t8 = 24 * t3
    t9 = u_shape * (t2 * (3 * t7) - t8 * v_scale) - t8 * u_scale * v_shape
    t10 = shape ** 4
    t11 = 6 * t10 * u_scale * v_scale
    t12 = t1 * (6 * (u_shape * (t2 * (t0 + 6) - t4) - t5)) + scale * t9 + t11
    t13 = u_shape * (t2 * (6 * (t6 + polygamma(2, 1) + 1)) - t4 * t7) - t5 * t7
    t14 = number(1, 3) * (t0 * t12 + scale * t13 + 12 * t10 * u_scale * v_scale)
    t15 = 12 * t3
    t16 = scale * (u_shape * (t2 * t7 - t15 * v_scale) - t15 * u_scale * v_shape)
    t17 = number(1, 3) * (t1 * (6 * (u_shape * (t2 * (t0 + 4) - t4) - t5)) + t16 + t11)
    return (-(t14 / (scale ** 2 * shape ** 3)), t17 / (scale ** 3 * shape))


def raise_index(shape, scale, w_shape, w_scale):
    """g⁻¹ w."""
    t0 = scale * w_scale
    t1 = polygamma(0, 1)
    t2 = shape ** 2
    t3 = t2 * w_shape
    t4 = pi ** 2
    t5 = t1 * (6 * (t0 * (t1 + 2) + t3)) + t0 * (t4 + 6) + 6 * t2 * w_shape
    return (6 * (t0 * (t1 + 1) + t3) / t4, scale * t5 / (t4 * t2))


def connection(shape, scale, u_shape, u_scale, v_shape, v_scale, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = polygamma(0, 1)
    t1 = scale * t0
    t2 = scale * u_shape * v_shape * t0
    t3 = 1 - weight
    t4 = 6 * t3
    t5 = scale * v_shape
    t6 = pi ** 2
    t7 = shape ** 2
    t8 = t7 * v_scale
    t9 = weight - 1
    t10 = 6 * t9
    t11 = t7 * u_scale * v_shape
    t12 = t2 * t4 + u_shape * (t5 * (12 - 2 * t6 * weight) + t8 * t10) + t11 * t10
    t13 = polygamma(2, 1)
    t14 = t6 * weight - 6
    t15 = u_shape * (t5 * (weight * (6 - 5 * t6 - 6 * t13) + t6 + 6) + t8 * t14)
    t16 = shape ** 4 * u_scale * v_scale
    t17 = (t1 * t12 + scale * (t15 + t11 * t14) + t16 * t4) / (t6 * scale ** 2 * shape)
    t18 = 36 * t3
    t19 = 36 * t9
    t20 = t2 * t18 + u_shape * (t5 * (108 - weight * (6 * (t6 + 6))) + t8 * t19)
    t21 = 6 * t6
    t22 = 36 * weight - 72
    t23 = u_shape * (t5 * (weight * (18 * (2 - t6 - 2 * t13)) + t21 + 108) + t8 * t22)
    t24 = t0 * (t1 * (t20 + t11 * t19) + scale * (t23 + t11 * t22) + t16 * t18)
    t25 = 6 * (t6 * (weight + 1) + 6)
    t26 = t5 * (weight * (t6 * (t6 - 18) + 36 - 36 * t13) + t21 + 36) - t8 * t25
    t27 = shape ** 3
    t28 = t27 * u_scale * v_scale * (shape * (weight * (t21 - 36) + 36) + t21)
    t29 = number(1, 6) * (t24 + scale * (u_shape * t26 - t11 * t25) + t28) / (t6 * scale * t27)
    return (-t17, -t29)


def scalar_curvature(shape, scale):
    """The scalar curvature of the Levi-Civita connection."""
    return -(12 / pi ** 2)


def to_model(shape, scale):
    """The isometry onto MODEL."""
    t0 = 1 / shape
    return (log(scale) + (polygamma(0, 1) + 1) * t0, sqrt(number(1, 6) * pi ** 2) * t0)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(number(1, 6) * pi ** 2),)


def model_step(p_shape, p_scale, q_shape, q_scale):
    """to_model(q) − to_model(p)."""
    t0 = p_shape - q_shape
    t1 = p_shape * q_shape
    return (
        log_ratio(q_scale, p_scale) + (polygamma(0, 1) + 1) * t0 / t1,
        number(1, 6) * pi * sqrt(2) * sqrt(3) * t0 / t1,
    )


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    t0 = sqrt(2)
    t1 = sqrt(3)
    return (
        (
            number(1, 6) * pi * t0 * t1 / y1,
            exp(y0 - t0 * t1 * y1 * (polygamma(0, 1) + 1) / pi),
        ),
        [y1 > 0],
    )


DECLARATION = {'name': 'weibull',
 'kind': 'density',
 'parameters': ('tuple', ('symbol', 'shape', ('positive', True)),
                ('symbol', 'scale', ('positive', True))),
 'variable': ('symbol', 'x', ('positive', True)),
 'support': ('Interval', 0, ('singleton', 'Infinity'), ('singleton', 'BooleanFalse'),
             ('singleton', 'BooleanTrue')),
 'density': ('Mul', ('symbol', 'shape', ('positive', True)),
             ('Pow', ('symbol', 'scale', ('positive', True)), -1),
             ('Pow',
              ('Mul', ('symbol', 'x', ('positive', True)),
               ('Pow', ('symbol', 'scale', ('positive', True)), -1)),
              ('Add', -1, ('symbol', 'shape', ('positive', True)))),
             ('exp',
              ('Mul', -1,
               ('Pow',
                ('Mul', ('symbol', 'x', ('positive', True)),
                 ('Pow', ('symbol', 'scale', ('positive', True)), -1)),
                ('symbol', 'shape', ('positive', True))))))}
