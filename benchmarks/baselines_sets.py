"""The textbook algorithms on sets and samples, which complete the baseline of a family."""

import numpy as np
from baselines import PlainPoints
from plain_family import NoBaseline
from scipy import optimize, stats

WALK = 1000  # Steps towards the centre of a ball
DENSITIES = {"cauchy": stats.cauchy, "gumbel": stats.gumbel_r}


class Plain(PlainPoints):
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

    def voronoi_cell(self, sites, index):
        rows = self.flat(sites)
        return self.bisector(self.point(rows[index]), self.point(np.delete(rows, index, 0)))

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
            return np.log(self._measure(measure)(*(pair[::-1] if side == "left" else pair)).mean())

        start = self._on_rows("to_chart", self.flat(P).mean(axis=0))
        return self.formula("from_chart")(self.point(optimize.minimize(loss, start, tol=1e-7).x))

    def bregman_information(self, P, weights, measure):
        return self.formula("kl")(P, self.centroid(P)).mean()

    def _walk(self, P, side, other, potential):
        """Nock and Nielsen's steps towards the farthest point, which reach about 1e-3."""
        x, own = self._to(side, P), self.formula(potential)(P)
        c = x[0]
        for k in range(2, 2 + WALK):
            y = self._to(other, centre := self._from(side, c))
            c = c + (x[(own - x @ y).argmax()] - c) / k
        return centre

    def enclosing_ball(self, P):
        return self._walk(P, "expectation", "natural", "negentropy")

    def chernoff_ball(self, P):
        return self._walk(P, "natural", "expectation", "cumulant")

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
