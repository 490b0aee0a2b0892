"""Each method that is no closed formula, by its textbook algorithm in plain NumPy and SciPy.

They take the family's formulas from `plain`, check nothing, and aim at about 1e-9.
"""

import functools
import math

import numpy as np
from plain import written
from scipy import integrate, optimize, stats
from scipy.optimize import elementwise

from symgeo.graph import ops
from symgeo.graph.calculus import pullback
from symgeo.graph.divergences import FORMS
from symgeo.graph.node import as_node, has_loops
from symgeo.manifold.isometries import ClosedForm
from symgeo.runtime.space import number
from symgeo.sets.flat import rows_at
from symgeo.solvers.charts import Chart

NUMBER = number("number")
WALK = 1000  # Steps towards the centre of a ball
SIDES = {1: "natural", -1: "expectation"}
DENSITIES = {"cauchy": stats.cauchy, "gumbel": stats.gumbel_r}


class NoBaseline(Exception):
    """The textbook has nothing for this family."""


class Plain:
    """Arguments and results are shaped as those of a `Manifold`."""

    def __init__(self, m, sizes):
        self.f, self.sizes, self.rows = m.formulas, sizes, rows_at(m.formulas.space, sizes)
        self.flat, self.point = self.rows.flat, self.rows.point
        self.chart = Chart(self.f)
        self.formula = functools.cache(self._formula)

    def _formula(self, name):
        f, space, free, chart = self.f, self.f.space, self.f.tangents, self.chart
        side = name.removeprefix("from_")
        if side in SIDES.values():
            ends = f.coordinates(side), space
            parts = (lambda p: f.blocks(name, p), *ends)
            parts = parts if side == name else (lambda x: f.inverse(name, x).values, *ends[::-1])
        elif name in ("log", "exp"):
            parts = getattr(ClosedForm(f), name), free, space, free
        elif name == "newton":
            parts = self._newton, free, space, f.coordinates("expectation")
        elif name == "statistic":
            parts = lambda x: f.blocks(name, x), f.coordinates("expectation"), f.observations
        elif name == "log_density":
            parts = functools.partial(f.scalar, name), (), f.observations, space
        else:
            scalar = functools.partial(f.scalar, name), ()
            parts = {
                **dict.fromkeys(("cumulant", "negentropy"), (*scalar, space)),
                **dict.fromkeys(("kl", "jeffreys"), (*scalar, space, space)),
                "natural_jensen": (*scalar, space, space, NUMBER),
                "valid": (lambda p: ops.where(space.valid(p), 1, 0), (), free),
                "inside": (lambda p: ops.where(f.inside(p), 1, 0), (), free),
                "inner": (f.inner, (), space, free, free),
                "lower": (f.lower_index, free, space, free),
                "connection": (f.connection, free, space, free, free),
                "start": (lambda _: f.interior(), space, NUMBER),
                "to_chart": (chart.coordinates, free, space),
                "from_chart": (chart.point, space, free),
                "velocity": (chart.velocity, free, space, free),
                "tangent": (chart.tangent, free, free, free),
                "turning": (functools.partial(chart.turning, alpha=0), free, free, free, free),
            }[name]
        built = parts[0](*(own.variables(f"x{k}") for k, own in enumerate(parts[2:])))
        if has_loops(getattr(built, "values", built) if isinstance(built, tuple) else [built]):
            raise NoBaseline
        return written(f, self.sizes, *parts)

    def __getattr__(self, name):
        raise NoBaseline(name)

    def _newton(self, p, eta):
        misses = [b - a for a, b in zip(self.f.blocks("expectation", p), eta, strict=True)]
        return self.f.raise_index(p, pullback(self.f.blocks("natural", p), misses, p))

    def _on_rows(self, name, *rows):
        return self.flat(self.formula(name)(*map(self.point, rows)))

    def _dual_rows(self, side):
        return rows_at(self.f.coordinates(side), self.sizes)

    def _to(self, side, p):
        return self._dual_rows(side).flat(self.formula(side)(p))

    def _from(self, side, rows):
        given = self._dual_rows(side).point(rows)
        if self.f.has(f"from_{side}"):
            return self.formula(f"from_{side}")(given)
        return self.from_expectation(given)

    def contains(self, p):
        return self.formula("valid")(p) > 0

    def from_expectation(self, eta):
        """Newton's method, with its steps halved until they stay in the domain."""
        batch = self._dual_rows("expectation").flat(eta).shape[:-1]
        first = self.formula("start")(0.0)
        p = np.broadcast_to(self.flat(first), (*batch, self.rows.width))
        for _ in range(100):
            step = self.flat(self.formula("newton")(self.point(p), eta))
            if not (abs(step) > 1e-10 * abs(p).max(axis=-1, keepdims=True)).any():
                break
            for _ in range(60):
                if (inside := self.formula("inside")(self.point(p + 1.5 * step)) > 0).all():
                    break
                step = np.where(inside[..., None], step, step / 2)
            p = p + step
        return self.point(p + step)

    def grad_negentropy(self, eta):
        return self.formula("natural")(self.from_expectation(eta))

    def negentropy(self, eta):
        return self.formula("negentropy")(self.from_expectation(eta))

    def _tensor(self, name, p, rank):
        units = self.rows.symmetric(np.eye(self.rows.width))
        others = (units,) if rank == 2 else (units[:, None], units)
        return self._on_rows(name, self.flat(p)[(..., *[None] * (rank - 1), slice(None))], *others)

    def metric(self, p):
        return self._tensor("lower", p, 2)

    def christoffel(self, p):
        return np.moveaxis(self._tensor("connection", p, 3), -1, -3)

    def _integral(self, integrand, *points):
        """Of a function of the log-densities: a sum to 100 for counts, and else tanh-sinh."""
        if len(self.f.observed) > 1 or self.f.observed[0].get("shape"):
            raise NoBaseline
        rows, density = np.broadcast_arrays(*map(self.flat, points)), self.formula("log_density")
        if self.f.observed[0].get("counts"):
            x = np.arange(100.0)
            return integrand(*(density(x, self.point(p[..., None, :])) for p in rows)).sum(axis=-1)

        def body(x, *columns):
            parts = np.split(np.stack(np.broadcast_arrays(*columns), axis=-1), len(rows), axis=-1)
            return np.nan_to_num(integrand(*(density(x, self.point(p)) for p in parts)))

        ends = zip(self.f.call("support"), (-np.inf, np.inf), strict=True)
        limits = [far if end is None else self.f.value(as_node(end), sizes={}) for end, far in ends]
        columns = [column for p in rows for column in np.moveaxis(p, -1, 0)]
        return integrate.tanhsinh(body, *limits, args=columns, rtol=1e-9).integral

    def entropy(self, p):
        return self._integral(lambda a: -np.exp(a) * a, p)

    def bhattacharyya(self, p, q, alpha=0.5):
        if self.f.has("natural_jensen"):
            return self.formula("natural_jensen")(p, q, alpha)
        return -np.log(self._integral(lambda a, b: np.exp(alpha * a + (1 - alpha) * b), p, q))

    def hellinger(self, p, q):
        return np.sqrt(-np.expm1(-self.bhattacharyya(p, q)))

    def renyi(self, p, q, alpha):
        return self.bhattacharyya(p, q, alpha) / (1 - alpha)

    def _mixture_gap(self, p, q, w):
        def integrand(a, b):
            mixed = np.logaddexp(a + math.log(w), b + math.log(1 - w))
            return w * np.exp(a) * (a - mixed) + (1 - w) * np.exp(b) * (b - mixed)

        return self._integral(integrand, p, q)

    def jensen_shannon(self, p, q):
        return self._mixture_gap(p, q, 0.5)

    def skew_kl(self, p, q, alpha):
        gaps = (self._mixture_gap(p, q, w) for w in (alpha, 1 - alpha))
        return FORMS["skew_kl"].finish(alpha, *gaps)

    def chernoff(self, p, q):
        if not self.f.has("natural_jensen"):
            pairs = zip(*(np.atleast_2d(self.flat(x)) for x in (p, q)), strict=True)
            gaps = (functools.partial(self.bhattacharyya, *map(self.point, x)) for x in pairs)
            found = (optimize.minimize_scalar(lambda a, g=g: -g(a), bounds=(0, 1)) for g in gaps)
            return np.array([-x.fun for x in found])
        ps, qs = (np.atleast_2d(self.flat(x)) for x in (p, q))

        def loss(alpha, i):
            return -self.bhattacharyya(self.point(ps[i]), self.point(qs[i]), alpha)

        return -elementwise.find_minimum(loss, (0.0, 0.5, 1.0), args=(np.arange(len(ps)),)).f_x

    def _flow(self, p, *tangents):
        """The end of each geodesic, and of a parallel tangent: by DOP853, all in one system."""
        given = np.broadcast_arrays(*map(self.flat, (p, *tangents)))
        moving = [self._on_rows("velocity", given[0], v) for v in given[1:]]
        start = np.stack([self._on_rows("to_chart", given[0]), *moving])

        def slope(_, y):
            x, v, *rest = y.reshape(start.shape)
            return np.ravel([v, *(self._on_rows("turning", x, v, w) for w in (v, *rest))])

        ends = integrate.solve_ivp(slope, (0, 1), start.ravel(), "DOP853", rtol=1e-9, atol=1e-12)
        x, *_, w = ends.y[:, -1].reshape(start.shape)
        return x, w

    def exp(self, p, v):
        if ClosedForm.exists(self.f):
            return self.formula("exp")(p, v)
        return self.formula("from_chart")(self.point(self._flow(p, v)[0]))

    def _velocity(self, p, q):
        """By SciPy's collocation, in logarithms of what is positive."""
        p, q = (self._on_rows("to_chart", x) for x in (p, q))
        width, t = len(p), np.linspace(0, 1, 12)

        def slope(_, y):
            x, v = y[:width].T, y[width:].T
            return np.hstack([v, self._on_rows("turning", x, v, v)]).T

        def misses(a, b):
            return np.append(a[:width] - p, b[:width] - q)

        guess = np.hstack([p + np.outer(t, q - p), np.outer(np.ones_like(t), q - p)]).T
        found = integrate.solve_bvp(slope, misses, t, guess, tol=1e-6, max_nodes=300)
        return self._on_rows("tangent", p, found.y[width:, 0] * found.success)

    def log(self, p, q):
        if ClosedForm.exists(self.f):
            return self.formula("log")(p, q)
        if self.rows.width > 40:
            raise NoBaseline
        ps, qs = np.broadcast_arrays(self.flat(p), self.flat(q))
        found = map(self._velocity, *(x.reshape(-1, ps.shape[-1]) for x in (ps, qs)))
        return self.point(np.reshape([*found], ps.shape))

    def fisher_rao(self, p, q):
        v = self.log(p, q)
        return np.sqrt(self.formula("inner")(p, v, v))

    def geodesic(self, p, q, t, alpha=0):
        if alpha:
            side = SIDES[alpha]
            return self._from(side, (1 - t) * self._to(side, p) + t * self._to(side, q))
        return self.exp(p, self.point(t * self.flat(self.log(p, q))))

    def transport(self, p, q, v):
        return self.formula("tangent")(*map(self.point, self._flow(p, self.log(p, q), v)))

    def inductive_mean(self, p, q):
        for _ in range(100):
            p, q = self.geodesic(p, q, 0.5, 1), self.geodesic(p, q, 0.5, -1)
            if not abs(self.flat(p) - self.flat(q)).max() > 1e-10:
                break
        return p

    def _measure(self, name):
        return self.formula(name) if name in ("kl", "jeffreys") else getattr(self, name)

    def pairwise(self, P, Q, measure="kl"):
        if measure == "kl" and self.f.has("natural"):
            out = self._to("expectation", P) @ -self._to("natural", Q).T
            out += self.formula("negentropy")(P)[:, None]
            out += self.formula("cumulant")(Q)
            return out
        return self._measure(measure)(self.point(self.flat(P)[:, None]), Q)

    def nearest(self, P, Q, k):
        values = self.pairwise(P, Q)
        return np.sort(np.take_along_axis(values, np.argpartition(values, k)[:, :k], 1))

    def voronoi(self, P, sites):
        return self.pairwise(P, sites).argmin(axis=1)

    def least_chernoff(self, P):
        i, j = np.triu_indices(len(rows := self.flat(P)), 1)
        return self.chernoff(self.point(rows[i]), self.point(rows[j])).min()

    def in_ball(self, p, center, radius):
        return self.formula("kl")(p, center) <= radius

    def bisector(self, p, q):
        offset = self.formula("cumulant")(q) - self.formula("cumulant")(p)
        return offset, self._to("natural", q) - self._to("natural", p)

    def _mean(self, side, P):
        rows = self._to(side, P)
        return self._from(side, np.full(len(rows), 1 / len(rows)) @ rows)

    def _iterated(self, update, c):
        for _ in range(300):
            c, before = update(c), c
            if not abs(self.flat(c) - self.flat(before)).max() > 1e-9:
                break
        return c

    def centroid(self, P, weights=None, measure="kl", side="right"):
        """Means in η or θ, Karcher's iteration, the concave–convex procedure, or else BFGS."""
        middle = self.point(self.flat(P).mean(axis=0)) if measure != "kl" else None

        def karcher(c):
            return self.exp(c, self.point(self.flat(self.log(c, P)).mean(axis=0)))

        if measure == "fisher_rao":
            return self._iterated(karcher, middle)
        if measure == "kl" and self.f.has("natural"):
            return self._mean("natural" if side == "left" else "expectation", P)
        if measure == "bhattacharyya" and self.f.has("natural"):
            return self._iterated(
                lambda c: self._mean("expectation", self.geodesic(c, P, 0.5, 1)), middle
            )
        if any(block.shape for block in self.f.space.blocks):
            raise NoBaseline

        def loss(x):
            pair = P, self.formula("from_chart")(self.point(x))
            return self._measure(measure)(*(pair[::-1] if side == "left" else pair)).mean()

        start = self._on_rows("to_chart", self.flat(P).mean(axis=0))
        return self.formula("from_chart")(self.point(optimize.minimize(loss, start, tol=1e-7).x))

    def bregman_information(self, P, weights, measure):
        return self.formula("kl")(P, self.centroid(P)).mean()

    def enclosing_ball(self, P):
        """Nock and Nielsen's steps towards the farthest point, which reach about 1e-3."""
        eta, own = self._to("expectation", P), self.formula("negentropy")(P)
        c = eta[0]
        for k in range(2, 2 + WALK):
            theta = self._to("natural", centre := self._from("expectation", c))
            c = c + (eta[(own - eta @ theta).argmax()] - c) / k
        return centre

    def project(self, p, A, b):
        """Onto one constraint, by the secant method in its multiplier."""
        theta, (normal,) = self._to("natural", p), self._dual_rows("natural").flat(A)

        def moved(shift):
            return self._from("natural", theta + np.asarray(shift)[..., None] * normal)

        def miss(shift):
            return self._to("expectation", moved(shift)) @ normal - b[..., 0]

        return moved(optimize.newton(miss, np.zeros(theta.shape[:-1]), tol=1e-10, disp=False))

    def _crossing(self, centre, directions, excess):
        """Along lines in η, by 45 bisections of [0, 1]."""
        eta, low = self._to("expectation", centre), np.zeros(len(self.flat(directions)))
        slopes = (
            self._to("expectation", self.point(self.flat(centre) + 1e-7 * self.flat(directions)))
            - eta
        ) * 1e7
        for k in range(1, 46):
            points = self._from("expectation", eta + (low + 0.5**k)[:, None] * slopes)
            low += 0.5**k * (excess(points) < 0)
        return points

    def ball_boundary(self, center, radius, directions):
        return self._crossing(center, directions, lambda x: self.formula("kl")(x, center) - radius)

    def cell_boundary(self, sites, index, directions):
        def excess(x):
            values = self.pairwise(x, sites)
            return values[:, index] - np.delete(values, index, 1).min(axis=1)

        return self._crossing(self.point(self.flat(sites)[index]), directions, excess)

    def fit(self, x):
        if self.f.name in DENSITIES:
            return np.array(DENSITIES[self.f.name].fit(x))
        if self.f.name == "mvn":
            return x.mean(axis=0), np.cov(x.T, bias=True)
        if self.f.name == "centered_mvn":
            return x.T @ x / len(x)
        rows = self._dual_rows("expectation").flat(self.formula("statistic")(x))
        return self._from("expectation", np.full(len(rows), 1 / len(rows)) @ rows)


def _spectral(p, a, function):
    """L f(L⁻¹ a L⁻ᵀ) Lᵀ, for p = L Lᵀ."""
    lower = np.linalg.cholesky(p)
    inverse = np.linalg.inv(lower)
    values, vectors = np.linalg.eigh(inverse @ a @ inverse.mT)
    frame = lower @ vectors
    return frame * function(values)[..., None, :] @ frame.mT


def ratios(p, q):
    """The eigenvalues of p⁻¹ q."""
    inverse = np.linalg.inv(np.linalg.cholesky(p))
    return np.linalg.eigvalsh(inverse @ q @ inverse.conj().mT)


class Cone(Plain):
    """Centred normals, through LAPACK."""

    def exp(self, p, v):
        return _spectral(p, v, np.exp)

    def log(self, p, q):
        return _spectral(p, q, np.log)

    def fisher_rao(self, p, q):
        return np.sqrt((np.log(ratios(p, q)) ** 2).sum(axis=-1) / 2)

    def geodesic(self, p, q, t, alpha=0):
        return super().geodesic(p, q, t, alpha) if alpha else _spectral(p, q, lambda x: x**t)

    def transport(self, p, q, v):
        root = _spectral(p, q, np.sqrt) @ np.linalg.inv(p)
        return root @ v @ root.mT
