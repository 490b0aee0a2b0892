"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, std
    domain:      std > 0
    natural:     mean / std ** 2, -(0.5 / std ** 2)
    cumulant:    total(0.5 * mean ** 2 / std ** 2 + log(std)) + size('n') * (0.5 * (log(2) + log(pi)))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_ratio,
    pi,
    size,
    sqrt,
    total,
)

FORMAT = 1
NAME = 'diagonal_normal'
KIND = 'exponential'
PARAMETERS = [{'name': 'mean', 'shape': ('n',)}, {'name': 'std', 'shape': ('n',)}]
CONSTANTS = []
NATURAL = [{'name': 'θ0', 'shape': ('n',)}, {'name': 'θ1', 'shape': ('n',)}]
EXPECTATION = [{'name': 'η0', 'shape': ('n',)}, {'name': 'η1', 'shape': ('n',)}]
JENSEN_SIDES = ['natural']
STEEP = True  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x', 'shape': ('n',)}]
MODEL = [('hyperbolic', 2)]


def log_density(x_seen, mean, std):
    """log p(x), inside the support."""
    return total(-(0.5 * (x_seen - mean) ** 2 / std ** 2 + log(std))) - size('n') * (0.5 * (log(2) + log(pi)))


def observations(x_seen):
    """Where an observation lies: each constraint's wording, test and value."""
    return []


def statistic(x_seen):
    """t(x), whose mean is η."""
    return (x_seen, x_seen ** 2)


def entropy(mean, std):
    """−E[log p]."""
    return total(log(std)) + 0.5 * size('n') + size('n') * (0.5 * (log(2) + log(pi)))


def natural(mean, std):
    """θ."""
    t0 = std ** 2
    return (mean / t0, -(0.5 / t0))


def cumulant(mean, std):
    """F, in the parameters."""
    return total(0.5 * mean ** 2 / std ** 2 + log(std)) + size('n') * (0.5 * (log(2) + log(pi)))


def from_natural(theta0, theta1):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta1
    return ((-(0.5 * theta0 / theta1), 0.5 * sqrt(2) / sqrt(t0)), [t0 > 0])


def natural_potential(theta0, theta1):
    """F(θ)."""
    return total(-(0.25 * theta0 ** 2 / theta1 + 0.5 * log(-theta1))) + 0.5 * size('n') * log(pi)


def expectation(mean, std):
    """η."""
    return (mean, mean ** 2 + std ** 2)


def negentropy(mean, std):
    """F*, in the parameters."""
    t0 = total(log(std)) + 0.5 * size('n') + size('n') * (0.5 * (log(2) + log(pi)))
    return -t0


def from_expectation(eta0, eta1):
    """The parameters at η, and the inequalities under which there are any."""
    t0 = eta1 - eta0 ** 2
    return ((eta0, sqrt(t0)), [t0 > 0])


def expectation_potential(eta0, eta1):
    """F*(η)."""
    t0 = 0.5 * (total(log(eta1 - eta0 ** 2)) + size('n')) + size('n') * (0.5 * (log(2) + log(pi)))
    return -t0


def kl(p_mean, p_std, q_mean, q_std):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = log_ratio(q_std, p_std) + 0.5 * (p_std ** 2 + (p_mean - q_mean) ** 2) / q_std ** 2
    return total(t0) - 0.5 * size('n')


def jeffreys(p_mean, p_std, q_mean, q_std):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = p_std ** 2
    t1 = (p_mean - q_mean) ** 2
    t2 = q_std ** 2
    t3 = total((t0 * (t0 + t1) + t2 * (t2 + t1)) / (t0 * t2)) - 2 * size('n')
    return 0.5 * t3


def natural_jensen(p_mean, p_std, q_mean, q_std, weight):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = 1 - weight
    t1 = p_std ** 2 * t0 + weight * q_std ** 2
    t2 = log(p_std) * (2 * t0) + 2 * weight * log(q_std) - weight * t0 * (p_mean - q_mean) ** 2 / t1
    return -(0.5 * total(t2 - log(t1)))


def domain(mean, std):
    """Each constraint: its wording, its test, and the value to show."""
    return [('std must be > 0', std > 0, std)]


def to_chart(mean, std):
    """Coordinates that are free of the domain's simple bounds."""
    return (mean, log(std))


def from_chart(x_mean, x_std):
    """The inverse of `to_chart`."""
    return (x_mean, exp(x_std))


def interior():
    """A point inside the domain."""
    return (0, 1)


def inner(mean, std, u_mean, u_std, v_mean, v_std):
    """g(u, v)."""
    return total((u_mean * v_mean + 2 * u_std * v_std) / std ** 2)


def lower_index(mean, std, v_mean, v_std):
    """g v."""
    t0 = std ** 2
    return (v_mean / t0, 2 * v_std / t0)


def cubic(mean, std, u_mean, u_std, v_mean, v_std):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = std ** 3
    return (
        2 * (u_mean * v_std + u_std * v_mean) / t0,
        2 * (u_mean * v_mean + 4 * u_std * v_std) / t0,
    )


def raise_index(mean, std, w_mean, w_std):
    """g⁻¹ w."""
    t0 = std ** 2
    return (t0 * w_mean, 0.5 * t0 * w_std)


def connection(mean, std, u_mean, u_std, v_mean, v_std, weight):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = weight + 1
    t1 = u_mean * v_mean * (0.5 * (1 - weight)) - u_std * v_std * (2 * weight + 1)
    return (-((u_mean * v_std * t0 + u_std * v_mean * t0) / std), t1 / std)


def to_model(mean, std):
    """The isometry onto MODEL."""
    return (mean, sqrt(2) * std)


def model_radii():
    """The scale of each factor of MODEL."""
    return (sqrt(2),)


def model_step(p_mean, p_std, q_mean, q_std):
    """to_model(q) − to_model(p)."""
    return (q_mean - p_mean, sqrt(2) * (q_std - p_std))


def from_model(y0, y1):
    """The inverse of `to_model`, and the inequalities under which there is one."""
    return ((y0, 0.5 * sqrt(2) * y1), [y1 > 0])


DECLARATION = {'name': 'diagonal_normal',
 'kind': 'exponential',
 'parameters': ('tuple',
                ('IndexedBase', ('symbol', 'mean', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('IndexedBase', ('symbol', 'std', ('positive', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True))))),
 'potential': ('Sum',
               ('Add',
                ('Mul', ('rational', 1, 2),
                 ('Pow',
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'mean', ('real', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True))),
                  2),
                 ('Pow',
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'std', ('positive', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True))),
                  -2)),
                ('log',
                 ('Mul', ('Pow', 2, ('rational', 1, 2)),
                  ('Pow', ('singleton', 'Pi'), ('rational', 1, 2)),
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'std', ('positive', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True)))))),
               ('Tuple', ('symbol', 'i', ('integer', True)), 0,
                ('Add', -1, ('symbol', 'n', ('integer', True))))),
 'coordinates': ('tuple',
                 ('Mul',
                  ('Pow',
                   ('Indexed',
                    ('IndexedBase', ('symbol', 'std', ('positive', True)),
                     ('Tuple', ('symbol', 'n', ('integer', True)))),
                    ('symbol', 'i', ('integer', True))),
                   -2),
                  ('Indexed',
                   ('IndexedBase', ('symbol', 'mean', ('real', True)),
                    ('Tuple', ('symbol', 'n', ('integer', True)))),
                   ('symbol', 'i', ('integer', True)))),
                 ('Mul', ('rational', -1, 2),
                  ('Pow',
                   ('Indexed',
                    ('IndexedBase', ('symbol', 'std', ('positive', True)),
                     ('Tuple', ('symbol', 'n', ('integer', True)))),
                    ('symbol', 'i', ('integer', True))),
                   -2))),
 'variable': ('IndexedBase', ('symbol', 'x', ('real', True)),
              ('Tuple', ('symbol', 'n', ('integer', True)))),
 'statistic': ('tuple',
               ('Indexed',
                ('IndexedBase', ('symbol', 'x', ('real', True)),
                 ('Tuple', ('symbol', 'n', ('integer', True)))),
                ('symbol', 'i', ('integer', True))),
               ('Pow',
                ('Indexed',
                 ('IndexedBase', ('symbol', 'x', ('real', True)),
                  ('Tuple', ('symbol', 'n', ('integer', True)))),
                 ('symbol', 'i', ('integer', True))),
                2))}
