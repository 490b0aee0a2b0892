"""The formulas of a family as plain NumPy functions, for the baselines to build on."""

import functools

from plain import written

from symgeo.graph import ops
from symgeo.graph.calculus import pullback
from symgeo.graph.node import has_loops
from symgeo.manifold.isometries import ClosedForm
from symgeo.runtime.space import number
from symgeo.sets.flat import rows_at
from symgeo.solvers.charts import Chart

NUMBER = number("number")
SIDES = {1: "natural", -1: "expectation"}


class NoBaseline(Exception):
    """The textbook has nothing for this family."""


class PlainFamily:
    """Arguments and results are shaped as those of a `Manifold`."""

    def __init__(self, m, sizes):
        self.f, self.sizes, self.rows = m.formulas, sizes, rows_at(m.formulas.space, sizes)
        self.flat, self.point = self.rows.flat, self.rows.point
        self.chart = Chart(self.f)
        self.formula = functools.cache(self._formula)

    def _formula(self, name, alpha=0):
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
                "turning": (functools.partial(chart.turning, alpha=alpha), free, free, free, free),
                "cubic": (functools.partial(self._spread, "cubic"), free, space, free, free),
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

    def _spread(self, name, *points):
        pairs = zip(self.f.blocks(name, *points), self.f.space.blocks, strict=True)
        return tuple(ops.spread(x, block.shape) for x, block in pairs)

    def _on_rows(self, name, *rows, alpha=0):
        return self.flat(self.formula(name, alpha)(*map(self.point, rows)))

    def _dual_rows(self, side):
        return rows_at(self.f.coordinates(side), self.sizes)

    def _to(self, side, p):
        return self._dual_rows(side).flat(self.formula(side)(p))
