"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  x
    domain:      pivots(x) > 0
    expectation: x
    negentropy:  -logdet(x)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    identity,
    inverse,
    logdet,
    pivots,
    size,
    sqrt,
    symmetrize,
    total,
)

FORMAT = 1
NAME = 'logdet'
KIND = 'bregman'
PARAMETERS = [{'name': 'x', 'shape': ('d', 'd')}]
CONSTANTS = []
NATURAL = [{'name': 'θ', 'shape': ('d', 'd')}]
EXPECTATION = [{'name': 'η', 'shape': ('d', 'd')}]
JENSEN_SIDES = ['expectation']
STEEP = True  # Whether F is infinite where no parameters represent θ
MODEL = [('cone', 1)]


def natural(x):
    """θ."""
    return (-inverse(x),)


def cumulant(x):
    """F, in the parameters."""
    return logdet(x) - size('d')


def from_natural(theta0):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((-inverse(theta0),), [pivots(-theta0) > 0])


def natural_potential(theta0):
    """F(θ)."""
    return -(size('d') + logdet(-theta0))


def expectation(x):
    """η."""
    return (x,)


def negentropy(x):
    """F*, in the parameters."""
    return -logdet(x)


def from_expectation(eta0):
    """The parameters at η, and the inequalities under which there are any."""
    return ((eta0,), [pivots(eta0) > 0])


def expectation_potential(eta0):
    """F*(η)."""
    return -logdet(eta0)


def kl(p_x, q_x):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    return logdet(q_x) + total(p_x * inverse(q_x)) - size('d') - logdet(p_x)


def jeffreys(p_x, q_x):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    return total(p_x * inverse(q_x)) - (2 * size('d') - total(inverse(p_x) * q_x))


def expectation_jensen(p_x, q_x, weight):
    """α F*(p) + (1 − α) F*(q) − F*(α η(p) + (1 − α) η(q)), α = weight."""
    t0 = logdet(q_x)
    t1 = weight * (t0 - logdet(p_x)) + logdet(q_x * (1 - weight) + weight * p_x)
    return t1 - t0


def domain(x):
    """Each constraint: its wording, its test, and the value to show."""
    return [('x must be positive definite', pivots(x) > 0, None)]


def to_chart(x):
    """Coordinates that are free of the domain's simple bounds."""
    return (x,)


def from_chart(x_x):
    """The inverse of `to_chart`."""
    return (x_x,)


def interior():
    """A point inside the domain."""
    return (identity('d'),)


def inner(x, u_x, v_x):
    """g(u, v)."""
    t0 = inverse(x)
    return total(u_x @ t0 * (t0 @ v_x))


def lower_index(x, v_x):
    """g v."""
    t0 = inverse(x)
    return (symmetrize(t0 @ v_x @ t0),)


def cubic(x, u_x, v_x):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = inverse(x)
    t1 = -(t0 @ v_x @ t0)
    return (-symmetrize(t1 @ u_x @ t0 + t0 @ u_x @ t1),)


def raise_index(x, w_x):
    """g⁻¹ w."""
    return (symmetrize(x @ w_x @ x),)


def connection(x, u_x, v_x, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = inverse(x)
    t1 = weight + 1
    return (symmetrize(-(0.5 * (v_x @ t0 @ u_x * t1 + u_x @ t0 @ v_x * t1))),)


def to_model(x):
    """The isometry onto MODEL."""
    return (x,)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_x, q_x):
    """to_model(q) − to_model(p)."""
    return (q_x - p_x,)


def from_model(y0):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0,), [pivots(y0) > 0])


DECLARATION = {'name': 'logdet',
 'kind': 'bregman',
 'parameters': ('tuple',
                ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
                 ('symbol', 'd', ('integer', True)))),
 'potential': ('Mul', -1,
               ('log',
                ('Determinant',
                 ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
                  ('symbol', 'd', ('integer', True)))))),
 'coordinates': ('tuple',
                 ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
                  ('symbol', 'd', ('integer', True)))),
 'domain': ('tuple',
            ('predicate', 'positive_definite',
             ('MatrixSymbol', ('text', 'x'), ('symbol', 'd', ('integer', True)),
              ('symbol', 'd', ('integer', True)))))}
