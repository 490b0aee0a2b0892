"""Jensen centroids of a potential that is a sum over bins, such as Jensen–Shannon's.

The concave–convex procedure solves φ′(c) = Σ wᵢ φ′(mᵢ) + λ for the left side, mᵢ being the mixture
of c with point i. In a bin that a share w of the points fill, it converges at the rate 1 − w, to a
value as small as 2^(−1/w). Here each bin's step, in log c, is divided by one minus its own rate,
which makes it Newton's; damping leads back to the plain procedure.
"""

from collections.abc import Sequence

import numpy as np

from symgeo.errors import ConvergenceError
from symgeo.graph import ops
from symgeo.graph.bounds import expanded
from symgeo.graph.calculus import along, gradient
from symgeo.graph.node import ONE, STRUCTURAL, like, walk
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.tiers import Floats
from symgeo.sets.descent import PROMISED, TOLERANCE
from symgeo.sets.features import Features, constants_of

_LEAST = 2.0**-330  # A bin that is driven below this is empty; its cube is still a double.
_ITERATIONS = 2000


class Separable:
    def __init__(self, f: Formulas, side: str) -> None:
        self.f, (self._block, *others) = f, f.coordinates(side).blocks
        self.applies = not others and len(self._block.shape) == 1 and self._block.closed
        self.applies &= f.has(f"{side}_potential")
        if not self.applies:
            return
        x = like("bins", f.coordinates(side).variables("bins"))
        potential = f.scalar(f"{side}_potential", x)
        slope = gradient(potential, x)
        self.applies = not any(node.op in STRUCTURAL for node in walk(slope))
        bend = along(slope, x, [ops.spread(ONE, self._block.shape)])
        nodes = expanded([potential, *slope, bend[0] * x[0]])
        self._features = Features([x], tuple(f.constants), nodes)

    def _at(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """φ, φ′ and x φ″ for each row."""
        width = x.shape[1]
        table = self._features([x], constants_of(self.f), {self._block.shape[0]: width})
        return table[:, 0], table[:, 1 : width + 1], table[:, width + 1 :]

    def _model(
        self, x: Floats, weights: Floats, shares: Sequence[float], c: Floats
    ) -> tuple[float, float, Floats, Floats, Floats]:
        """The objective and its noise; the residual; its slope in log c, and the plain one."""
        (value,), (slope,), (plain,) = self._at(c[None])
        total, residual, bend = 0.0, np.zeros_like(c), np.zeros_like(c)
        step = max(1, 2**18 // len(c))
        for share in shares:
            for first in range(0, len(x), step):
                w = weights[first : first + step] / (share * len(shares))
                mixed = share * x[first : first + step] + (1 - share) * c
                values, slopes, bends = self._at(mixed)
                total += w @ (value - values / (1 - share))
                residual += w @ (slopes - slope)
                bend += w @ (plain - bends * ((1 - share) * c / mixed))
        noise = 1e-13 * (abs(value) + abs(c @ slope)) / min(s * (1 - s) for s in shares)
        return total, noise, residual, bend, plain

    def __call__(self, x: Floats, weights: Floats, shares: Sequence[float], label: str) -> Floats:
        """The centroid's coordinates. `shares` are the weights of a point in its mixtures."""
        c, damping = np.maximum(weights @ x, _LEAST), 0.0
        total = c.sum()
        value, noise, residual, bend, plain = self._model(x, weights, shares, c)
        for iteration in range(_ITERATIONS):
            slopes = np.maximum(abs(bend), 1e-14 * plain) + damping * plain
            gain = residual
            if self._block.simplex:
                mobility = np.where(c > _LEAST, c / slopes, 0)
                gain = residual - mobility @ residual / mobility.sum()
            new = np.maximum(c * np.exp(np.clip(gain / slopes, -200, 3)), _LEAST)
            if self._block.simplex:
                new = np.where(new > _LEAST, new * (total / new.sum()), _LEAST)
            change = abs(new - c)
            # Small bins get their own digits too, as far as rounding lets them.
            settled = (change <= PROMISED * c).all() or iteration > 100
            if not damping and settled and change.max() <= TOLERANCE * c.max():
                return np.where(new > _LEAST, new, 0)
            trial = self._model(x, weights, shares, new)
            if trial[0] <= value + noise:
                c, (value, noise, residual, bend, plain) = new, trial
                damping = damping / 8 if damping > 1e-6 else 0.0
            else:
                damping = max(8 * damping, 1e-3)
        raise ConvergenceError(f"{label}: the concave–convex procedure did not settle", [()])
