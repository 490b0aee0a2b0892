"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  x
    domain:      x >= 0
    expectation: x
    negentropy:  total(x * (log(x) - 1))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
    log_total_exp,
    sqrt,
    total,
)

FORMAT = 1
NAME = 'generalized_kl'
KIND = 'bregman'
PARAMETERS = [{'name': 'x', 'shape': ('n',), 'closed': True}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',), 'closed': True}]
JENSEN_SIDES = ['expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ
MODEL = [('flat', 1)]


def natural(x):
    """θ."""
    return (log(x),)


def cumulant(x):
    """F, in the parameters."""
    return total(x)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((exp(theta0),), [])


def natural_potential(theta0):
    """F(θ)."""
    return exp(log_total_exp(theta0))


def expectation(x):
    """η."""
    return (x,)


def negentropy(x):
    """F*, in the parameters."""
    return total(x * (log(x) - 1))


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 >= 0])


def expectation_potential(eta0):
    """F*(η)."""
    return total(eta0 * (log(eta0) - 1))


def kl(p_x, q_x):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return total(log_ratio(p_x, q_x) * p_x + (q_x - p_x))


def jeffreys(p_x, q_x):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return total(log_ratio(p_x, q_x) * (p_x - q_x))


def expectation_jensen(p_x, q_x, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = weight * (p_x - q_x) + q_x
    t1 = log_ratio(p_x, t0) * (weight * p_x) + log_ratio(q_x, t0) * ((1 - weight) * q_x)
    return total(t1)


def domain(x):
    """Each constraint: its wording, its test, and the value to show."""
    return [('x must be >= 0', x >= 0, x)]


def to_chart(x):
    """Coordinates that are free of the domain's simple bounds."""
    return (log(x),)


def from_chart(x_x):
    """The inverse of `to_chart`."""
    return (exp(x_x),)


def interior():
    """A point inside the domain."""
    return (1,)


def inner(x, u_x, v_x):
    """g(u, v)."""
    return total(u_x * v_x / x)


def lower_index(x, v_x):
    """g v."""
    return (v_x / x,)


def cubic(x, u_x, v_x):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (u_x * v_x / x ** 2,)


def raise_index(x, w_x):
    """g⁻¹ w."""
    return (w_x * x,)


def connection(x, u_x, v_x, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (-(0.5 * (weight + 1) * u_x * v_x / x),)


def to_model(x):
    """The isometry onto MODEL."""
    return (sqrt(x),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (2,)


def model_step(p_x, q_x):
    """to_model(q) − to_model(p)."""
    return (sqrt(q_x) - sqrt(p_x),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0 ** 2,), [y0 >= 0])


DECLARATION = {'name': 'generalized_kl',
 'kind': 'bregman',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'x', ('nonnegative', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Sum',
               ('Add',
                ('Mul', -1,
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'x', ('nonnegative', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True)))),
                ('Mul',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'x', ('nonnegative', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True))),
                 ('log',
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'x', ('nonnegative', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True)))))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'x', ('nonnegative', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))))}
