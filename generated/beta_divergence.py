"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  x
    constants:   beta
    domain:      x > 0
    expectation: x
    negentropy:  total(where(equal(beta, 0), x - 1 - log(x), where(equal(beta, 1), 1 - x + x * log(x), (beta * (x - 1) + 1 - x ** beta) / (beta * (1 - beta)))))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    equal,
    exp,
    log,
    total,
    where,
)

FORMAT = 1
NAME = 'beta_divergence'
KIND = 'bregman'
PARAMETERS = [{'name': 'x', 'shape': ('n',)}]
CONSTANTS = ['beta']
INTEGERS = []
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',)}]
JENSEN_SIDES = ['expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ


def natural(x, beta):
    """θ."""
    t0 = where(equal(beta, 1), log(x), (x - x ** beta) / ((1 - beta) * x))
    return (where(equal(beta, 0), 1 - 1 / x, t0),)


def cumulant(x, beta):
    """F, in the parameters."""
    t0 = equal(beta, 0)
    t1 = equal(beta, 1)
    t2 = log(x)
    t3 = x ** beta
    t4 = 1 - beta
    t5 = x - 1
    t6 = where(t0, t5 - t2, where(t1, 1 - x + x * t2, (beta * t5 + 1 - t3) / (beta * t4)))
    t7 = x * where(t0, 1 - 1 / x, where(t1, t2, (x - t3) / (t4 * x))) - t6
    return total(t7)


def expectation(x, beta):
    """η."""
    return (x,)


def negentropy(x, beta):
    """F*, in the parameters."""
    t0 = x - 1
    t1 = log(x)
    t2 = where(equal(beta, 1), 1 - x + x * t1, (beta * t0 + 1 - x ** beta) / (beta * (1 - beta)))
    return total(where(equal(beta, 0), t0 - t1, t2))


def from_expectation(eta0, beta):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 > 0])


def expectation_potential(eta0, beta):
    """F*(η)."""
    t0 = eta0 - 1
    t1 = log(eta0)
    t2 = where(equal(beta, 1), 1 - eta0 + eta0 * t1, (beta * t0 + 1 - eta0 ** beta) / (beta * (1 - beta)))
    return total(where(equal(beta, 0), t0 - t1, t2))


def kl(p_x, q_x, beta):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = equal(beta, 0)
    t1 = p_x - 1
    t2 = log(p_x)
    t3 = equal(beta, 1)
    t4 = 1 - beta
    t5 = beta * t4
    t6 = where(t3, 1 - p_x + p_x * t2, (beta * t1 + 1 - p_x ** beta) / t5)
    t7 = log(q_x)
    t8 = q_x ** beta
    t9 = where(t0, 1 - 1 / q_x, where(t3, t7, (q_x - t8) / (t4 * q_x))) * (p_x - q_x)
    t10 = q_x - 1
    t11 = where(t0, t10 - t7, where(t3, 1 - q_x + q_x * t7, (beta * t10 + 1 - t8) / t5))
    return total(where(t0, t1 - t2, t6) - (t9 + t11))


def jeffreys(p_x, q_x, beta):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = equal(beta, 0)
    t1 = equal(beta, 1)
    t2 = 1 - beta
    t3 = where(t0, 1 - 1 / q_x, where(t1, log(q_x), (q_x - q_x ** beta) / (t2 * q_x)))
    t4 = where(t0, 1 - 1 / p_x, where(t1, log(p_x), (p_x - p_x ** beta) / (t2 * p_x)))
    return -total((t3 - t4) * (p_x - q_x))


def expectation_jensen(p_x, q_x, weight, beta):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = equal(beta, 0)
    t1 = p_x - 1
    t2 = log(p_x)
    t3 = equal(beta, 1)
    t4 = 1 - beta
    t5 = beta * t4
    t6 = where(t3, 1 - p_x + p_x * t2, (beta * t1 + 1 - p_x ** beta) / t5)
    t7 = q_x - 1
    t8 = log(q_x)
    t9 = where(t3, 1 - q_x + q_x * t8, (beta * t7 + 1 - q_x ** beta) / t5)
    t10 = where(t0, t7 - t8, t9)
    t11 = weight * (q_x - p_x) + 1
    t12 = weight * (p_x - q_x)
    t13 = t12 + q_x
    t14 = log(t13)
    t15 = where(t3, t11 - q_x + t14 * t13, ((1 - t13 ** beta) / beta + t12 + q_x - 1) / t4)
    t16 = weight * (where(t0, t1 - t2, t6) - t10) + t10 - where(t0, q_x - t11 - t14, t15)
    return total(t16)


def domain(x, beta):
    """Each constraint: its wording, its test, and the value to show."""
    return [('x must be > 0', x > 0, x)]


def constant_domain(beta):
    """The constraints on the constants alone."""
    return []


def to_chart(x, beta):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(x),)


def from_chart(x_x, beta):
    """The inverse of `to_chart`."""
    return (exp(x_x),)


def interior(beta):
    """A point inside the domain."""
    return (1,)


def inner(x, u_x, v_x, beta):
    """g(u, v)."""
    t0 = x ** 2
    t1 = where(equal(beta, 0), u_x / t0, where(equal(beta, 1), u_x / x, u_x * x ** beta / t0))
    return total(v_x * t1)


def lower_index(x, v_x, beta):
    """g v."""
    t0 = x ** 2
    t1 = where(equal(beta, 0), 1 / t0, where(equal(beta, 1), 1 / x, x ** beta / t0))
    return (v_x * t1,)


def cubic(x, u_x, v_x, beta):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = x ** 3
    t1 = u_x * v_x
    t2 = where(equal(beta, 1), -(t1 / x ** 2), t1 * x ** beta * (beta - 2) / t0)
    return (-where(equal(beta, 0), -(2 * u_x * v_x / t0), t2),)


def raise_index(x, w_x, beta):
    """g⁻¹ w."""
    t0 = x ** 2
    t1 = where(equal(beta, 0), 1 / t0, where(equal(beta, 1), 1 / x, x ** beta / t0))
    return (w_x / t1,)


def connection(x, u_x, v_x, weight, beta):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = equal(beta, 0)
    t1 = x ** 3
    t2 = equal(beta, 1)
    t3 = u_x * v_x
    t4 = x ** 2
    t5 = x ** beta
    t6 = where(t0, -(2 * u_x * v_x / t1), where(t2, -(t3 / t4), t3 * t5 * (beta - 2) / t1))
    return (0.5 * (weight + 1) * t6 / where(t0, 1 / t4, where(t2, 1 / x, t5 / t4)),)


DECLARATION = {'name': 'beta_divergence',
 'kind': 'bregman',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'x', ('positive', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Sum',
               ('Piecewise',
                ('ExprCondPair',
                 ('Add', -1,
                  ('Mul', -1,
                   ('log',
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'x', ('positive', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True))))),
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'x', ('positive', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True)))),
                 ('Equality', ('symbol', 'beta', ('real', True)), 0)),
                ('ExprCondPair',
                 ('Add', 1,
                  ('Mul', -1,
                   ('Indexed',
                    ('IndexedBase', ('symbol', 'x', ('positive', True)),
                     ('Tuple', ('symbol', 'n', ('integer', True)))),
                    ('symbol', 'i', ('integer', True)))),
                  ('Mul',
                   ('Indexed',
                    ('IndexedBase', ('symbol', 'x', ('positive', True)),
                     ('Tuple', ('symbol', 'n', ('integer', True)))),
                    ('symbol', 'i', ('integer', True))),
                   ('log',
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'x', ('positive', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True)))))),
                 ('Equality', ('symbol', 'beta', ('real', True)), 1)),
                ('ExprCondPair',
                 ('Mul', ('Pow', ('symbol', 'beta', ('real', True)), -1),
                  ('Pow', ('Add', -1, ('symbol', 'beta', ('real', True))), -1),
                  ('Add', -1, ('symbol', 'beta', ('real', True)),
                   ('Pow',
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'x', ('positive', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True))),
                    ('symbol', 'beta', ('real', True))),
                   ('Mul', -1, ('symbol', 'beta', ('real', True)),
                    ('Indexed',
                     ('IndexedBase', ('symbol', 'x', ('positive', True)),
                      ('Tuple', ('symbol', 'n', ('integer', True)))),
                     ('symbol', 'i', ('integer', True)))))),
                 ('singleton', 'BooleanTrue'))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'x', ('positive', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True))))),
 'constants': ('tuple', ('symbol', 'beta', ('real', True)))}
