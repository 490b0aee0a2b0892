"""The sweep's cases for a `Manifold`: every method, on every kind of family."""

import functools
import sys
from pathlib import Path

import numpy as np
from baselines_cone import Cone
from baselines_sets import Plain
from plain import spied
from scipy import stats
from timing import Case, paired

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from points import draw, each, flat, is_scalar, manifold, scaled, tangent

# `beta_prime` and `shared_rate_gammas` are not shipped.
FAMILIES = [
    ("poisson", 1), ("normal", 1), ("gamma", 1), ("von_mises", 1), ("beta_prime", 1), ("gumbel", 1),
    ("categorical", 5), ("categorical_logits", 700), ("dirichlet", 30), ("shared_rate_gammas", 11),
    ("itakura_saito", 129), ("mvn", 3), ("mvn", 9), ("centered_mvn", 3),
    ("centered_mvn", 70), ("wishart", 14),
]  # fmt: skip
# A method's arguments. Lower case is a batch, or one point; P is a set; c and `few` do not grow.
POINTWISE = {
    "p": "to_natural to_expectation contains metric christoffel scalar_curvature entropy",
    "theta": "from_natural cumulant grad_cumulant",
    "eta": "from_expectation negentropy grad_negentropy",
    "p q": "kl jeffreys bregman jensen bhattacharyya hellinger jensen_shannon extended_kl "
    "partition_jensen fisher_rao log chernoff inductive_mean bisector",
    "p q 0.3": "renyi skew_kl geodesic",
    "p q 0.3 1": "geodesic",
    "p q 0.3 -1": "geodesic",
    "p near 0.3 -0.5": "geodesic",
    "p v": "exp natural_gradient",
    "p v -0.5": "exp",
    "p near -0.5": "log",
    "p q v": "transport",
    "p near v -0.5": "transport",
    "p u v": "inner sectional_curvature",
    "x c": "log_density",
    "p c 0.3": "in_ball",
    "p A b": "project",
}
ON_SETS = {
    "P few": "pairwise voronoi",
    "P few 'fisher_rao'": "pairwise",
    "P few 'hellinger'": "pairwise",
    "P few 3": "nearest",
    "P": "centroid enclosing_ball chernoff_ball least_chernoff",
    "P 0": "voronoi_cell",
    "P None 'kl' 'left'": "centroid",
    "P None 'jeffreys'": "centroid",
    "P None 'bhattacharyya'": "centroid",
    "P None 'fisher_rao'": "centroid",
    "P None 'kl'": "bregman_information",
    "c 0.01 V": "ball_boundary",
    "few 0 V": "cell_boundary",
    "X": "fit",
}
DENSE = {"metric": 2, "christoffel": 3, "scalar_curvature": 3}
ROUGH = (
    "enclosing_ball",
    "chernoff_ball",
    "ball_boundary",
    "cell_boundary",
)  # Their baselines do less.
FIRST = {"chernoff": 0, "nearest": 0}
SCIPY = {
    "poisson": stats.poisson,
    "normal": lambda p: stats.norm(*p),
    "gamma": lambda p: stats.gamma(p[0], scale=1 / p[1]),
    "beta_prime": lambda p: stats.betaprime(*p),
    "gumbel": lambda p: stats.gumbel_r(*p),
    "categorical": lambda p: stats.multinomial(1, p),
    "dirichlet": stats.dirichlet,
    "mvn": lambda p: stats.multivariate_normal(*p),
    "wishart": lambda p: stats.wishart(float(p[0]), p[1]),
}


class Inputs:
    """Distinct points at any count: mixtures, in the parameters, of 16 seeded ones."""

    def __init__(self, m, size):
        self.m, self.pool = m, draw(m, 16, 11, size)
        self.get = functools.lru_cache(maxsize=12)(self._make)

    def _mixed(self, count, seed):
        rng = np.random.default_rng(seed)
        i, j, t = rng.integers(16, size=count), rng.integers(16, size=count), rng.random(count)
        j = np.where(i == j, j - 1, j)
        ends = [scaled(each(lambda x, k=k: x[k], self.pool), w) for k, w in ((i, t), (j, 1 - t))]
        return each(np.add, *ends)

    def _make(self, key, count):
        m, many = self.m, max(count, 3)  # The least set has three points.
        if key in ("c", "few"):
            return each(lambda x: x[0] if key == "c" else x[1:], self.pool)
        if key == "P":
            return self._mixed(many, 1)
        if key == "near":  # Between far points an α-geodesic need not exist.
            return each(lambda p, q: 0.8 * p + 0.2 * q, self.get("p", count), self.get("q", count))
        if key == "V":
            return tangent(m, each(lambda x: x[:1].repeat(many, 0), self.pool), 5)
        if key in ("x", "X"):
            least = 2 * flat(self.pool).shape[1] ** 0.5 + 8 if key == "X" else 2
            law = m.to_scipy(self.get("c", 0))
            found = np.asarray(law.rvs(size=max(count, int(least)), random_state=0), dtype=float)
            if key == "X" and m.name.startswith("categorical"):  # A fit needs every outcome.
                found = np.vstack([np.eye(found.shape[1]), found])
            return found[0] if key == "x" and count == 1 else found
        if key == "A":
            return each(
                lambda a, b: (a - b)[None], *map(m.to_natural, (self.get(k, 1) for k in "pq"))
            )
        if key == "b":  # A level that a point nearby has
            eta = m.to_expectation(m.geodesic(self.get("p", count), self.get("c", 0), 0.1, 1))
            rows = flat(eta if count > 1 else each(lambda x: np.asarray(x)[None], eta))
            return (rows @ flat(self.get("A", 0)).T)[0 if count == 1 else ...]
        if key in ("theta", "eta"):
            return (m.to_natural if key == "theta" else m.to_expectation)(self.get("p", count))
        found = self._mixed(count, 2 if key == "q" else 1)
        if key in "uv":
            found = scaled(tangent(m, found, ord(key)), 0.1 if key == "v" else 1)
        return each(lambda x: x[0], found) if count == 1 else found

    def __call__(self, keys, count):
        return [
            self.get(key, count) if key.isalpha() and key != "None" else eval(key)
            for key in keys.split()
        ]


def cases(name, size):
    m = manifold(name)
    inputs = Inputs(m, size)
    width = flat(inputs.pool).shape[1]
    sizes = {dim: size for block in m.formulas.space.blocks for dim in block.shape}
    plain = (Cone if name == "centered_mvn" else Plain)(m, sizes)

    def ours(method, keys, count):
        lenient = {"errors": "nan"} if "near" in keys else {}  # A rare pair is not joined.
        return functools.partial(getattr(m, method), *inputs(keys, count), **lenient)

    def theirs(method, keys, count):
        closed = keys in POINTWISE and method != "in_ball" and spied(ours(method, keys, count))
        return closed or functools.partial(getattr(plain, method), *inputs(keys, count))

    for table in (POINTWISE, ON_SETS):
        for keys, methods in table.items():
            for method in methods.split():
                entries = width ** DENSE[method] if method in DENSE and not is_scalar(m) else width
                most = 10**6 // entries if method != "least_chernoff" else 300
                options = [key for key in keys.split() if not key.isalpha() and key[:2] != "0."]
                label = f"{name}.{method}" + (f"({', '.join(options)})" if options else "")
                sides = (functools.partial(side, method, keys) for side in (ours, theirs))
                compared = None if method in ROUGH else functools.partial(_compared, method)
                dual = method == "inductive_mean" or (
                    method == "geodesic" and options != ["-0.5"] and options
                )
                if most and (m.formulas.has("natural") or not dual):
                    yield Case(
                        label, *sides, most, compared, table is POINTWISE or method == "pairwise"
                    )
    if name in SCIPY:
        yield from _distribution_cases(m, inputs)


def _distribution_cases(m, inputs):
    """Making the frozen distribution, and then one use of it."""
    point = inputs.get("c", 0)
    uses = {"rvs": lambda count: [count], "cdf": lambda count: [inputs.get("x", count)]}
    for use, arguments in [*uses.items()][: 1 + is_scalar(m)]:
        sides = (
            lambda x, make=make, use=use: getattr(make(point), use)(x)
            for make in (m.to_scipy, SCIPY[m.name])
        )
        most = 10**6 // flat(inputs.pool).shape[1]
        yield paired(f"{m.name}.to_scipy.{use}", *sides, arguments, most, use == "cdf", False)


def _compared(method, ours, theirs):
    if method == "least_chernoff":  # The baseline's gap cancels between the nearest two.
        return ours[0] + 1e-7, theirs + 1e-7
    if method in ("bisector", "voronoi_cell"):
        return ours.offset, theirs[0]
    return ours[FIRST[method]] if method in FIRST else ours, theirs
