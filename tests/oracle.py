"""A declaration evaluated by SymPy and mpmath alone, with numerical derivatives."""

import mpmath as mp
import numpy as np
import sympy as sp

DIGITS = 150


class Oracle:
    """For a family with scalar parameters and a potential."""

    def __init__(self, family, **constants):
        declared = family.declaration
        values = {c: sp.Rational(constants[str(c)]) for c in declared.constants}

        def function(formula):
            exact = sp.nsimplify(formula, rational=True).subs(values)
            compiled = sp.lambdify(declared.parameters, exact, "mpmath")
            return lambda *x: mp.re(compiled(*x))

        self.exponential = declared.kind == "exponential"
        self.potential = function(declared.potential)
        self.affine = [function(c) for c in declared.coordinates]

    def _gradient(self, f, x):
        """Central differences, with a relative step that leaves a third of the digits."""
        steps = [mp.mpf(10) ** (-DIGITS // 4) * (min(abs(a), 1) or 1) for a in x]
        shift = lambda i, sign: [a + sign * steps[i] * (i == j) for j, a in enumerate(x)]  # noqa: E731
        return [(f(*shift(i, 1)) - f(*shift(i, -1))) / (2 * steps[i]) for i in range(len(x))]

    def _dual(self, *x):
        jacobian = mp.matrix([self._gradient(c, x) for c in self.affine])
        return mp.inverse(jacobian.T) * mp.matrix(self._gradient(self.potential, x))

    @mp.workdps(DIGITS)
    def dual(self, p):
        return [float(y) for y in self._dual(*map(mp.mpf, p))]

    @mp.workdps(DIGITS)
    def kl(self, p, q):
        p, q = ([mp.mpf(a) for a in x] for x in ((q, p) if self.exponential else (p, q)))
        steps = [c(*p) - c(*q) for c in self.affine]
        return float(self.potential(*p) - self.potential(*q) - mp.fdot(steps, self._dual(*q)))

    @mp.workdps(DIGITS)
    def metric(self, p):
        p = [mp.mpf(a) for a in p]
        own = mp.matrix([self._gradient(c, p) for c in self.affine])
        dual = mp.matrix([list(column) for column in self._gradient(self._dual, p)])
        return [[float(g) for g in row] for row in (dual * own).tolist()]


def wide_pairs(m, family, count, seed):
    """Magnitudes from 1e-6 to 1e6, and points next to 1; half of the pairs are nearly equal.

    Under an exponential or erf the oracle's own digits run out, so those stay below a limit.
    """
    rng, shape = np.random.default_rng(seed), (2000 * count, len(m.parameters))
    x = 10 ** rng.uniform(-6, 6, shape) * rng.choice([-1, 1], shape)
    x = np.where(rng.random(shape) < 0.3, rng.normal(size=shape), x)
    x = np.where(rng.random(shape) < 0.1, 1 - 10 ** rng.uniform(-9, 0, shape), x)
    potential = family.declaration.potential
    if potential.has(sp.exp, sp.cosh, sp.sinh, sp.besselk, sp.erfc):
        x = x[(np.abs(x) < 12).all(axis=1)]
    if potential.has(sp.erf):
        x = x[(np.abs(x) < 6).all(axis=1) & (np.abs(x[:, -1]) > 0.5)]
    x = x[m.contains(x.squeeze())]
    p, q, half = x[:count], x[count : 2 * count].copy(), count // 2
    q[:half] = p[:half] * (1 - 10 ** rng.uniform(-14, -2, (half, 1)) * rng.random(p[:half].shape))
    kept = m.contains(q.squeeze())
    return p[kept], q[kept]


def errors(m, oracle, p, q):
    """The relative errors of KL, the metric and the dual coordinates at each pair."""
    dual = m.to_expectation if oracle.exponential else m.to_natural
    checks = [
        (m.kl(p.squeeze(), q.squeeze()), map(oracle.kl, p, q, strict=True)),
        (m.metric(p.squeeze()), map(oracle.metric, p)),
        (dual(p.squeeze()), map(oracle.dual, p)),
    ]
    for results, values in checks:
        for got, want in zip(results, values, strict=True):
            error = np.abs(np.ravel(got) - np.ravel(want)).max() / (np.abs(want).max() or 1)
            yield error if np.isfinite(error) else np.inf
