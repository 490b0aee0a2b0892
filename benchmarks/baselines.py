"""Each pointwise method that is no closed formula, by its textbook algorithm in NumPy and SciPy.

They check nothing, and aim at about 1e-9.
"""

import functools
import math

import numpy as np
from plain_family import SIDES, NoBaseline, PlainFamily
from scipy import integrate, optimize
from scipy.optimize import elementwise

from symgeo.graph.divergences import FORMS
from symgeo.graph.node import as_node
from symgeo.manifold.isometries import ClosedForm


class PlainPoints(PlainFamily):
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

    def scalar_curvature(self, p):
        """(|T|² − |tr T|²) / 4, for the cubic tensor T of a dually flat space."""
        if not self.f.has("natural") or self.rows.width > 200:
            raise NoBaseline
        units = np.eye(self.rows.width)
        if any(block.simplex for block in self.f.space.blocks):
            units -= 1 / len(units)
        inverse = np.linalg.pinv(units @ self.metric(p) @ units, 1e-11, hermitian=True)
        cubic = raised = self._tensor("cubic", p, 3)
        for _ in range(3):
            raised = np.moveaxis(raised @ inverse[..., None, :, :], -1, -3)
        trace = (cubic * inverse[..., None, :, :]).sum(axis=(-1, -2))
        whole = (raised * cubic).sum(axis=(-1, -2, -3))
        return (whole - np.vecdot(trace, np.matvec(inverse, trace))) / 4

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

    def _flow(self, alpha, p, *tangents):
        """The end of each geodesic, and of a parallel tangent: by DOP853, all in one system."""
        given = np.broadcast_arrays(*map(self.flat, (p, *tangents)))
        moving = [self._on_rows("velocity", given[0], v) for v in given[1:]]
        start = np.stack([self._on_rows("to_chart", given[0]), *moving])

        def slope(_, y):
            x, v, *rest = y.reshape(start.shape)
            return np.ravel(
                [v, *(self._on_rows("turning", x, v, w, alpha=alpha) for w in (v, *rest))]
            )

        ends = integrate.solve_ivp(slope, (0, 1), start.ravel(), "DOP853", rtol=1e-9, atol=1e-12)
        x, *_, w = ends.y[:, -1].reshape(start.shape)
        return x, w

    def exp(self, p, v, alpha=0):
        if not alpha and ClosedForm.exists(self.f):
            return self.formula("exp")(p, v)
        return self.formula("from_chart")(self.point(self._flow(alpha, p, v)[0]))

    def _velocity(self, alpha, p, q):
        """By SciPy's collocation, in logarithms of what is positive."""
        p, q = (self._on_rows("to_chart", x) for x in (p, q))
        width, t = len(p), np.linspace(0, 1, 12)

        def slope(_, y):
            x, v = y[:width].T, y[width:].T
            return np.hstack([v, self._on_rows("turning", x, v, v, alpha=alpha)]).T

        def misses(a, b):
            return np.append(a[:width] - p, b[:width] - q)

        guess = np.hstack([p + np.outer(t, q - p), np.outer(np.ones_like(t), q - p)]).T
        found = integrate.solve_bvp(slope, misses, t, guess, tol=1e-6, max_nodes=300)
        return self._on_rows("tangent", p, found.y[width:, 0] * found.success)

    def log(self, p, q, alpha=0):
        if not alpha and ClosedForm.exists(self.f):
            return self.formula("log")(p, q)
        if self.rows.width > 40:
            raise NoBaseline
        ps, qs = np.broadcast_arrays(self.flat(p), self.flat(q))
        solve = functools.partial(self._velocity, alpha)
        found = map(solve, *(x.reshape(-1, ps.shape[-1]) for x in (ps, qs)), strict=True)
        return self.point(np.reshape([*found], ps.shape))

    def fisher_rao(self, p, q):
        v = self.log(p, q)
        return np.sqrt(self.formula("inner")(p, v, v))

    def geodesic(self, p, q, t, alpha=0):
        if alpha in SIDES:
            side = SIDES[alpha]
            return self._from(side, (1 - t) * self._to(side, p) + t * self._to(side, q))
        return self.exp(p, self.point(t * self.flat(self.log(p, q, alpha))), alpha)

    def transport(self, p, q, v, alpha=0):
        ends = self._flow(alpha, p, self.log(p, q, alpha), v)
        return self.formula("tangent")(*map(self.point, ends))

    def inductive_mean(self, p, q):
        for _ in range(100):
            p, q = self.geodesic(p, q, 0.5, 1), self.geodesic(p, q, 0.5, -1)
            if not abs(self.flat(p) - self.flat(q)).max() > 1e-10:
                break
        return p
