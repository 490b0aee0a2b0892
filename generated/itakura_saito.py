"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  x
    domain:      x > 0
    expectation: x
    negentropy:  -total(log(x))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
    size,
    total,
)

FORMAT = 1
NAME = 'itakura_saito'
KIND = 'bregman'
PARAMETERS = [{'name': 'x', 'shape': ('n',)}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',)}]
JENSEN_SIDES = ['expectation']
STEEP = True  # Whether F is infinite where no parameters represent θ
MODEL = [('flat', 1)]


def natural(x):
    """θ."""
    return (-(1 / x),)


def cumulant(x):
    """F, in the parameters."""
    return total(log(x)) - size('n')


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((-(1 / theta0),), [-theta0 > 0])


def natural_potential(theta0):
    """F(θ)."""
    return -(total(log(-theta0)) + size('n'))


def expectation(x):
    """η."""
    return (x,)


def negentropy(x):
    """F*, in the parameters."""
    return -total(log(x))


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [eta0 > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return -total(log(eta0))


def kl(p_x, q_x):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return total(log_ratio(q_x, p_x) + p_x / q_x) - size('n')


def jeffreys(p_x, q_x):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return total((p_x - q_x) ** 2 / (p_x * q_x))


def expectation_jensen(p_x, q_x, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = weight * (p_x - q_x) + q_x
    return total(log_ratio(q_x, t0) * (weight - 1) - log_ratio(p_x, t0) * weight)


def domain(x):
    """Each constraint: its wording, its test, and the value to show."""
    return [('x must be > 0', x > 0, x)]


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
    return total(u_x * v_x / x ** 2)


def lower_index(x, v_x):
    """g v."""
    return (v_x / x ** 2,)


def cubic(x, u_x, v_x):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (2 * u_x * v_x / x ** 3,)


def raise_index(x, w_x):
    """g⁻¹ w."""
    return (w_x * x ** 2,)


def connection(x, u_x, v_x, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (-((weight + 1) * u_x * v_x / x),)


def to_model(x):
    """The isometry onto MODEL."""
    return (log(x),)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_x, q_x):
    """to_model(q) − to_model(p)."""
    return (log_ratio(q_x, p_x),)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((exp(y0),), [])


DECLARATION = {'name': 'itakura_saito',
 'kind': 'bregman',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'x', ('positive', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Mul', -1,
               ('Sum',
                ('log',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'x', ('positive', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True)))),
                ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                 ('Add', -1, ('symbol', 'n', ('integer', True)))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'x', ('positive', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))))}
