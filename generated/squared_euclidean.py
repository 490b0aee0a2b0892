"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  x
    expectation: x
    negentropy:  0.5 * total(x ** 2)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    total,
)

FORMAT = 1
NAME = 'squared_euclidean'
KIND = 'bregman'
PARAMETERS = [{'name': 'x', 'shape': ('n',)}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η', 'shape': ('n',)}]
JENSEN_SIDES = ['expectation']
STEEP = False  # Whether F is infinite where no parameters represent θ
MODEL = [('flat', 1)]


def natural(x):
    """θ."""
    return (x,)


def cumulant(x):
    """F, in the parameters."""
    return 0.5 * total(x ** 2)


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((theta0,), [])


def natural_potential(theta0):
    """F(θ)."""
    return 0.5 * total(theta0 ** 2)


def expectation(x):
    """η."""
    return (x,)


def negentropy(x):
    """F*, in the parameters."""
    return 0.5 * total(x ** 2)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [])


def expectation_potential(eta0):
    """F*(η)."""
    return 0.5 * total(eta0 ** 2)


def kl(p_x, q_x):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return 0.5 * total((p_x - q_x) ** 2)


def jeffreys(p_x, q_x):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return total((p_x - q_x) ** 2)


def expectation_jensen(p_x, q_x, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    return 0.5 * weight * total((p_x - q_x) ** 2) * (1 - weight)


def domain(x):
    """Each constraint: its wording, its test, and the value to show."""
    return []


def to_chart(x):
    """Coordinates that are free of the domain's simple bounds."""
    return (x,)


def from_chart(x_x):
    """The inverse of `to_chart`."""
    return (x_x,)


def interior():
    """A point inside the domain."""
    return (0,)


def inner(x, u_x, v_x):
    """g(u, v)."""
    return total(u_x * v_x)


def lower_index(x, v_x):
    """g v."""
    return (v_x,)


def cubic(x, u_x, v_x):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    return (0,)


def raise_index(x, w_x):
    """g⁻¹ w."""
    return (w_x,)


def connection(x, u_x, v_x, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    return (0,)


def to_model(x):
    """The isometry onto MODEL."""
    return (x,)


def model_radii():
    """The scale of each factor of MODEL."""
    return (1,)


def model_step(p_x, q_x):
    """to_model(q) − to_model(p)."""
    return (q_x - p_x,)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0,), [])


DECLARATION = {'name': 'squared_euclidean',
 'kind': 'bregman',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'x', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Mul', ('rational', 1, 2),
               ('Sum',
                ('Pow',
                 ('Indexed',
                  ('IndexedBase', ('symbol', 'x', ('real', True)),
                   ('Tuple', ('symbol', 'n', ('integer', True)))),
                  ('symbol', 'i', ('integer', True))),
                 2),
                ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                 ('Add', -1, ('symbol', 'n', ('integer', True)))))),
 'coordinates': ('tuple',
                 ('IndexedBase', ('symbol', 'x', ('real', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))))}
