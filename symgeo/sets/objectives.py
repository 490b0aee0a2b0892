"""What centroids and balls minimise: for each measure, its values and its pulls on the centre.

The pull of a point is minus the natural gradient of its value. Values are scaled so that their
Hessian is the metric where the point is near, which makes a pull the whole way to such a point.
"""

from typing import Any

import numpy as np

from symgeo.errors import DomainError, Unsupported
from symgeo.graph.divergences import FORMS, INTEGRATED_GAP, side_of
from symgeo.runtime.tiers import Floats
from symgeo.sets.frame import ALPHA, Frame
from symgeo.sets.gradients import Gradients
from symgeo.sets.products import Products

_STENCIL = np.array([4 / 5, -1 / 5, 4 / 105, -1 / 280])  # Central differences of order 8
_COARSER = np.array([3 / 4, -3 / 20, 1 / 60, 0])
_SPACING, _AGREEMENT, _SHRINKINGS = 0.01, 1e-11, 7  # The first two are in the metric.


def straight(manifold: Any, preferred: int = 1) -> int:
    """A connection whose geodesics are cheap, and cannot run into a closed boundary."""
    f = manifold.formulas
    if not Products.exist(f):
        return 0
    if any(block.closed for block in f.space.blocks):
        return 1
    side = "natural" if preferred == 1 else "expectation"
    return preferred if f.has(f"from_{side}") else -preferred


class Objective:
    """Any measure. Where its formula gives no pull, scalar parameters get differences."""

    def __init__(self, manifold: Any, name: str, left: bool, options: dict[str, Any]) -> None:
        self.m, self.name, self.left, self.options = manifold, name, left, options
        self.alpha, self.scale = straight(manifold), 1.0
        self.exact = False  # Whether the Hessian is the metric everywhere

    @property
    def gradients(self) -> Gradients | None:
        if self.name in ("kl", "jeffreys"):
            return self.m._gradients(self.name, None, self.left)
        side = FORMS[self.name].side if self.name in FORMS else None
        if side and self.options.get("alpha", 0.5) < 1:
            return self.m._gradients(self.name, INTEGRATED_GAP[side], self.left)
        return None

    def values(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        pair = (c, x) if self.left else (x, c)
        return self.scale * frame.call(self.name, *pair, **self.options)

    def pulls(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        if self.gradients:
            given = frame.rows.point(x), frame.rows.point(c), self.options.get("alpha", 0.5)
            pulls = frame.rows.flat(self.gradients.pulls(*given, errors="nan"))
            if np.isfinite(pulls).all():
                return self.scale * pulls
        if any(block.shape for block in frame.rows.space.blocks):
            raise Unsupported(
                f"{self.m.name} has no gradient of {self.name}: declare it with scalar parameters"
            )
        units = np.sqrt(np.diag(frame.call("metric", c)))
        if not (units > 2.0**-500).all():  # A trial step has gone to the edge of the doubles.
            return np.full(x.shape, np.nan)
        steps = np.diag(_SPACING / units)
        for _ in range(50):  # The differences must stay well clear of the boundary.
            probes = c + 24 * np.array([steps, -steps])
            clear = self.m.contains(frame.rows.point(probes)).all(axis=0)
            if clear.all():
                break
            steps[~clear] /= 2
        slopes, errors = np.full(x.shape, np.nan), np.full(x.shape, np.inf)
        rows = np.arange(len(x))
        for _ in range(_SHRINKINGS):  # Near a kink or a pole, only shorter steps tell the slope.
            steps = (c + steps) - c
            new, error = self._differences(frame, c, x[rows], steps)
            better = error < errors[rows]
            slopes[rows] = np.where(better, new, slopes[rows])
            errors[rows] = np.where(better, error, errors[rows])
            rough = errors > _AGREEMENT * (abs(slopes) + units)
            rows, steps = np.flatnonzero((rough | np.isnan(slopes)).any(axis=1)), steps / 4
            if not len(rows):
                break
        slopes[errors > 1000 * _AGREEMENT * (abs(slopes) + units)] = np.nan
        return -frame.rows.flat(frame.call("natural_gradient", c, slopes))

    def _differences(
        self, frame: Frame, c: Floats, x: Floats, steps: Floats
    ) -> tuple[Floats, Floats]:
        """Each point's slope along each parameter, and how far the rule of order 6 is from it."""
        offsets = np.arange(1, 5)[:, None, None] * steps
        ahead, behind = self.values(frame, c + np.array([offsets, -offsets])[..., None, :], x)
        with np.errstate(all="ignore"):
            rules = np.tensordot(np.array([_STENCIL, _STENCIL - _COARSER]), ahead - behind, 1)
            return rules[0].T / np.diag(steps), abs(rules[1].T) / np.diag(steps)

    def both(self, frame: Frame, c: Floats, x: Floats) -> tuple[Floats, Floats]:
        values = self.values(frame, c, x)
        sound = np.isfinite(values).all()
        return values, self.pulls(frame, c, x) if sound else np.full(x.shape, np.nan)


class Distance(Objective):
    """Half the squared Fisher–Rao distance."""

    def __init__(self, manifold: Any) -> None:
        super().__init__(manifold, "fisher_rao", True, {})
        if not any(block.closed for block in manifold.formulas.space.blocks):
            self.alpha = 0

    @property
    def gradients(self) -> Gradients | None:
        return self.m._gradients(self.name, None, True)

    def values(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        return frame.call("fisher_rao", c, x) ** 2 / 2

    def pulls(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        return frame.log(c, x, 0)

    def both(self, frame: Frame, c: Floats, x: Floats) -> tuple[Floats, Floats]:
        pulls = self.pulls(frame, c, x)  # Their lengths spare a second search for each geodesic.
        return frame.call("inner", c, *[frame.tangent(pulls)] * 2) / 2, pulls


class Sided(Objective):
    """KL with the centre on one side, or Jeffreys: the pulls are straight in θ or in η."""

    def __init__(self, manifold: Any, name: str, left: bool) -> None:
        super().__init__(manifold, name, left, {})
        self._lines = [1, -1] if name == "jeffreys" else [1 if left else -1]
        self.scale = 1 / len(self._lines)
        if name == "kl":  # Every point's value is the same convex function plus an affine one.
            self.alpha, self.exact = straight(manifold, -self._lines[0]), True

    def pulls(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        return self.scale * np.sum([frame.log(c, x, alpha) for alpha in self._lines], axis=0)


class Jensen(Objective):
    """Jensen gaps. A point pulls towards its mixture with the centre, along the dual line."""

    def __init__(self, manifold: Any, name: str, left: bool, options: dict[str, Any]) -> None:
        super().__init__(manifold, name, left, options)
        f, alpha = manifold.formulas, options.get("alpha", 0.5)
        self.side = side_of(name, f.name, f.kind, f.module.JENSEN_SIDES)
        # The weight of the point, in each mixture
        self.shares = [alpha, 1 - alpha] if name == "skew_kl" else [1 - alpha if left else alpha]
        self.scale = {"skew_kl": 1, "renyi": 1 / alpha}.get(name) or 1 / (alpha * (1 - alpha))

    @property
    def gradients(self) -> Gradients | None:
        inside = all(0 < share < 1 for share in self.shares)  # Else the mixture may not exist.
        return self.m._gradients(self.name, f"{self.side}_jensen", self.left) if inside else None

    def pulls(self, frame: Frame, c: Floats, x: Floats) -> Floats:
        line = ALPHA[self.side]

        def pull(share: float) -> Floats:
            ends = frame.rows.point(c), frame.rows.point(x)
            mixed = self.m.geodesic(*ends, share, line, errors="nan")
            return frame.log(c, frame.rows.flat(mixed), -line) / share

        return np.mean([pull(share) for share in self.shares], axis=0)


def _alpha_of(name: str, options: dict[str, Any]) -> float:
    alpha = np.asarray(options.get("alpha", 0.5), dtype=float)
    top = np.inf if name == "renyi" else 1
    if alpha.ndim or not (0 < alpha < top or (name == "skew_kl" and alpha in (0, 1))):
        raise DomainError(
            f"alpha must be one number between 0 and {top} for {name} to have a minimum, "
            f"got {options['alpha']}"
        )
    return float(alpha)


def objective(manifold: Any, name: str, left: bool, options: dict[str, Any]) -> Objective:
    """An objective with the same minimax centre; `hellinger` becomes `bhattacharyya`."""
    f = manifold.formulas
    if name == "fisher_rao":
        return Distance(manifold)
    if name == "bregman" and Products.exist(f):
        name, left = "kl", left != (f.kind == "exponential")
    name = "bhattacharyya" if name == "hellinger" else name
    if name in FORMS and "alpha" in options:
        options = {"alpha": _alpha_of(name, options)}
        if options["alpha"] in (0, 1):
            name, options = "kl" if name == "renyi" else "jeffreys", {}
    if Products.exist(f):
        if name in ("kl", "jeffreys"):
            return Sided(manifold, name, left)
        if name in FORMS and gap_side(f, name):
            return Jensen(manifold, name, left, options)
    return Objective(manifold, name, left, options)


def gap_side(f: Any, name: str) -> str | None:
    """The coordinates in which a divergence is a function of Jensen gaps, if it is one."""
    try:
        return side_of(name, f.name, f.kind, getattr(f.module, "JENSEN_SIDES", []))
    except Unsupported:
        return None
