"""A declaration evaluated by SymPy and mpmath alone, with numerical derivatives."""

import mpmath as mp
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
