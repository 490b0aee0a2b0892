"""`Family`: a declaration's formulas as SymPy objects, and the way to its kernels."""

import functools
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp

from symgeo import display
from symgeo.compiler import Compiler
from symgeo.density import symbolic
from symgeo.errors import NoClosedForm, Unsupported, not_dually_flat
from symgeo.graph.node import Node, as_node, has_loops, variable
from symgeo.manifold.manifold import Manifold
from symgeo.native import cache
from symgeo.symbolic import charts, curvature
from symgeo.symbolic.declaration import Declaration
from symgeo.symbolic.derive import Geometry
from symgeo.symbolic.divergences import divergence_formula

if TYPE_CHECKING:
    from symgeo.verify.report import Report

_ALPHA = variable("connection.alpha")
_HALF = sp.Rational(1, 2)


class Family:
    """A declared family. Its formulas are in its own parameters.

    Index tensors of a vector or matrix family take its sizes, as in `metric(n=3)`, and run over
    `coordinates(n=3)`.
    """

    def __init__(self, declaration: Declaration) -> None:
        self.declaration, self.name = declaration, declaration.name
        self._compiler = Compiler(declaration)
        self._at_size = functools.cache(self._spell_out)

    def __repr__(self) -> str:
        return f"<Family {self.name}({', '.join(map(str, self.parameters))})>"

    def __str__(self) -> str:
        return display.as_text(self)

    def _repr_latex_(self) -> str:
        return f"$${display.as_latex(self)}$$"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(display.as_text(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self.declaration.to_data(),)

    @property
    def parameters(self) -> tuple[Any, ...]:
        return self.declaration.parameters

    @property
    def constants(self) -> tuple[Any, ...]:
        return self.declaration.constants

    @property
    def _dual(self) -> Geometry:
        if self.declaration.kind == "density":
            raise not_dually_flat(self.name, "density")
        if not self._compiler.geometry.dual:
            raise not_dually_flat(self.name, "metric")
        return self._compiler.geometry

    def _coordinates(self, side: str) -> tuple[Any, ...]:
        if side == self._dual.side:
            return self.declaration.coordinates
        if self.declaration.components:
            return symbolic.mixture_natural(self.declaration)
        return tuple(map(charts.writer(self._dual), self._dual.shown(side)[0]))

    def _potential(self, side: str) -> Any:
        if side == self._dual.side:
            return self.declaration.potential
        if self.declaration.components:
            return symbolic.mixture_cumulant(self.declaration)
        return charts.writer(self._dual)(self._dual.shown(side)[1])

    @property
    def variable(self) -> Any:
        """The observation x; for a product, one for each part; None without a density."""
        return symbolic.of_parts(self.declaration, lambda own: own.variable)

    @property
    def support(self) -> Any:
        """A set for a scalar variable, and relations for a vector or a matrix."""
        return symbolic.of_parts(self.declaration, lambda own: own.support)

    @property
    def statistic(self) -> tuple[Any, ...]:
        """t(x), with an entry for each block of θ."""
        return symbolic.statistic(self._with_statistic)

    @property
    def carrier(self) -> Any:
        """k(x), in the density exp(⟨θ, t(x)⟩ − F + k(x))."""
        return symbolic.carrier(self._with_statistic)

    @property
    def _with_statistic(self) -> Declaration:
        if not self._dual or not symbolic.statistic(self.declaration):
            raise Unsupported(f"{self.name} has no statistic: declare `variable` and `statistic`")
        return self.declaration

    def log_density(self) -> Any:
        """log p(x) inside the support, in `variable` and the parameters.

        >>> import symgeo as sg
        >>> sg.spec("exponential").log_density()
        -rate*x + log(rate)
        """
        return symbolic.log_density(self._compiler)

    def entropy(self) -> Any:
        """−E[log p]; `NoClosedForm` if only the kernels' quadrature gives it."""
        return symbolic.entropy(self._compiler)

    @property
    def natural(self) -> tuple[Any, ...]:
        """θ, with an entry for each block."""
        return self._coordinates("natural")

    @property
    def expectation(self) -> tuple[Any, ...]:
        """η = ∇F, with an entry for each block."""
        return self._coordinates("expectation")

    @property
    def cumulant(self) -> Any:
        """F."""
        return self._potential("natural")

    @property
    def negentropy(self) -> Any:
        """F* = ⟨θ, η⟩ − F."""
        return self._potential("expectation")

    def in_natural(self) -> "Family":
        """The same family with θ for parameters; `NoClosedForm` if no inverse is found."""
        return Family(charts.in_coordinates(self._dual, self._compiler.legendre, "natural"))

    def in_expectation(self) -> "Family":
        """The same family with η for parameters; `NoClosedForm` if no inverse is found.

        >>> import symgeo as sg
        >>> sg.spec("poisson").in_expectation().natural
        (log(eta),)
        """
        if self.declaration.components and self.expectation == self.parameters:
            return self
        if self.declaration.components:
            weights = [
                sp.Symbol(f"eta_{k + 1}", positive=True) for k in range(len(self.parameters))
            ]
            return Family(symbolic.in_weights(self.declaration, weights))
        return Family(charts.in_coordinates(self._dual, self._compiler.legendre, "expectation"))

    def reparameterize(
        self, parameters: Sequence[Any], substitution: Mapping[Any, Any]
    ) -> "Family":
        """The same family in new `parameters`; `substitution` gives each old one in them."""
        return Family(charts.reparameterized(self.declaration, parameters, substitution))

    def _spell_out(self, **sizes: int) -> tuple[Geometry, dict[Any, Any]]:
        geometry = self._compiler.geometry
        if geometry.is_scalar and not sizes:
            return geometry, {x: x for x in self.parameters}
        if not geometry.dual and self.declaration.parts:
            raise Unsupported(f"take the index tensors of {self.name} part by part, or use `inner`")
        declaration, entries = charts.at_size(geometry, sizes)
        return Geometry(declaration), entries

    def coordinates(self, **sizes: int) -> tuple[Any, ...]:
        """What the indices of a tensor run over: the parameters, or their free entries."""
        return tuple(self._at_size(**sizes)[1].values())

    def _tensor(self, derive: Any, alpha: Any, sizes: dict[str, int]) -> Any:
        """The nested lists of the entries that `derive(geometry, alpha)` gives by index."""
        geometry, names = self._at_size(**sizes)
        alpha = sp.nsimplify(sp.sympify(alpha, strict=True), rational=True)
        if alpha != 0 and not geometry.has_cubic:
            _ = self._dual
        entries = derive(geometry, as_node(alpha.p) / alpha.q if alpha.is_Rational else _ALPHA)
        shown = {geometry.symbols[symbol]: entry for symbol, entry in names.items()}
        write = charts.writer(geometry, {**shown, _ALPHA: alpha})
        if has_loops([entries] if isinstance(entries, Node) else entries.values()):
            raise NoClosedForm(
                f"this tensor of {self.name} is built from integrals that have no closed form; "
                "`metric` and `cubic_tensor` show them, and the compiled family evaluates them"
            )
        if isinstance(entries, Node):
            return write(entries)
        shape = (len(names),) * len(next(iter(entries)))
        flat = [write(entries[index]) for index in itertools.product(*map(range, shape))]
        return sp.Matrix(*shape, flat) if len(shape) == 2 else sp.Array(flat, shape)

    def metric(self, **sizes: int) -> Any:
        """The Fisher metric g, as a matrix.

        >>> import symgeo as sg
        >>> sg.spec("normal").metric().tolist()
        [[std**(-2), 0], [0, 2/std**2]]
        """
        if has_loops([self._compiler.geometry.inner]):
            return sp.Matrix(symbolic.score_moments(self._compiler, 2))
        return self._tensor(lambda geometry, _: curvature.metric(geometry), 0, sizes)

    def inner(self) -> Any:
        """g(u, v) at any size, in the tangents u_<parameter> and v_<parameter>."""
        geometry, tangents = self._compiler.geometry, {}
        if has_loops([geometry.inner]):
            u, v = (
                sp.Matrix([charts.symbol_like(x, f"{y}_{x}") for x in self.parameters])
                for y in "uv"
            )
            return (u.T * self.metric() * v)[0]
        for prefix, nodes in (("u", geometry.u), ("v", geometry.v)):
            for x, node in zip(self.parameters, nodes, strict=True):
                tangents[node] = charts.symbol_like(x, f"{prefix}_{x}")
        return charts.writer(geometry, tangents)(geometry.inner)

    def cubic_tensor(self, **sizes: int) -> Any:
        """The Amari–Chentsov tensor Tᵢⱼₖ."""
        geometry = self._compiler.geometry
        if geometry.has_cubic and has_loops(geometry.cubic):
            return sp.Array(symbolic.score_moments(self._compiler, 3))
        return self._tensor(
            lambda geometry, _: curvature.bilinear(geometry, geometry.cubic), 1, sizes
        )

    def christoffel(self, alpha: Any = 0, **sizes: int) -> Any:
        """The α-connection: entry [k, i, j] is Γᵏᵢⱼ. `alpha` may be a symbol."""
        return self._tensor(curvature.christoffel, alpha, sizes)

    def riemann(self, alpha: Any = 0, **sizes: int) -> Any:
        """Entry [l, k, i, j] is Rˡₖᵢⱼ, where R(∂ᵢ, ∂ⱼ) ∂ₖ = Rˡₖᵢⱼ ∂ₗ."""
        return self._tensor(curvature.riemann, alpha, sizes)

    def ricci(self, alpha: Any = 0, **sizes: int) -> Any:
        """Rₖⱼ = Rⁱₖᵢⱼ, as a matrix."""
        return self._tensor(curvature.ricci, alpha, sizes)

    def scalar_curvature(self, alpha: Any = 0, **sizes: int) -> Any:
        """gᵏʲ Rₖⱼ: twice the Gaussian curvature in two dimensions."""
        return self._tensor(curvature.scalar_curvature, alpha, sizes)

    def geodesic_equation(self, alpha: Any = 0, **sizes: int) -> list[Any]:
        """ẍᵏ + Γᵏᵢⱼ ẋⁱ ẋʲ = 0: an equation for each coordinate, as a function of the time t."""
        symbols, xs = self.christoffel(alpha, **sizes), self.coordinates(**sizes)
        taken = {str(x) for x in (*xs, *symbols.free_symbols)}
        time = sp.Symbol(next(t for t in ("t", "s", "tau", "t_0") if t not in taken), real=True)
        path = {x: sp.Function(str(x), real=True)(time) for x in xs}
        speeds = [x.diff(time) for x in path.values()]
        pairs = list(itertools.product(enumerate(speeds), repeat=2))
        return [
            sp.Eq(
                v.diff(time)
                + sum(symbols[k, i, j].xreplace(path) * a * b for (i, a), (j, b) in pairs),
                0,
            )
            for k, v in enumerate(speeds)
        ]

    def _divergence(self, name: str, p: Any, q: Any, alpha: Any = _HALF) -> Any:
        if self.declaration.kind == "density" or self.declaration.components:
            symbolic.check_closed(self._compiler, name)
        elif name != "fisher_rao":
            _ = self._dual
        return divergence_formula(self._compiler, name, p, q, sp.sympify(alpha, strict=True))

    def kl(self, p: Any, q: Any) -> Any:
        """KL(p : q) at two sequences of SymPy expressions, with one for each parameter.

        >>> import sympy as sp, symgeo as sg
        >>> a, b = sp.symbols("a b", positive=True)
        >>> sg.spec("poisson").kl([a], [b])
        a*log(a/b) - a + b
        """
        return self._divergence("kl", p, q)

    def jeffreys(self, p: Any, q: Any) -> Any:
        """KL(p : q) + KL(q : p)."""
        return self._divergence("jeffreys", p, q)

    def bregman(self, p: Any, q: Any) -> Any:
        """B(p : q) of the declared potential."""
        return self.kl(q, p) if self._dual.declaration.kind == "exponential" else self.kl(p, q)

    def jensen(self, p: Any, q: Any, alpha: Any = _HALF) -> Any:
        """α φ(p) + (1 − α) φ(q) − φ(α p + (1 − α) q), for the declared potential φ."""
        return self._divergence("jensen", p, q, alpha)

    def bhattacharyya(self, p: Any, q: Any, alpha: Any = _HALF) -> Any:
        """−log ∫ p^α q^(1−α)."""
        return self._divergence("bhattacharyya", p, q, alpha)

    def renyi(self, p: Any, q: Any, alpha: Any) -> Any:
        """log(∫ p^α q^(1−α)) / (α − 1), and KL at α = 1."""
        return self.kl(p, q) if alpha == 1 else self._divergence("renyi", p, q, alpha)

    def hellinger(self, p: Any, q: Any) -> Any:
        """√(1 − ∫ √(p q))."""
        return self._divergence("hellinger", p, q)

    def jensen_shannon(self, p: Any, q: Any) -> Any:
        """The Jensen–Shannon divergence, for a family that is closed under mixing."""
        return self._divergence("jensen_shannon", p, q)

    def skew_kl(self, p: Any, q: Any, alpha: Any) -> Any:
        """(J_α(p : q) + J_α(q : p)) / (2α(1 − α)), for a family that is closed under mixing."""
        return (
            self.jeffreys(p, q) / 2 if alpha in (0, 1) else self._divergence("skew_kl", p, q, alpha)
        )

    def fisher_rao(self, p: Any, q: Any) -> Any:
        """The distance, where an isometry gives it as a formula; else `NoClosedForm`."""
        return self._divergence("fisher_rao", p, q)

    def verify(self, /, **constants: float) -> "Report":
        """Check the derived formulas and the kernels against the declaration.

        The report is true when no check fails. Constants that are not given are sampled.

        >>> import symgeo as sg
        >>> sg.spec("poisson").verify()["Legendre duality"].status
        'proved'
        """
        from symgeo.verify.report import verify  # Declaring a family does not need it.

        return verify(self, constants)

    def source(self) -> str:
        """The text of the generated module."""
        return self._compiler.source

    def emit(self, path: str | os.PathLike[str]) -> Path:
        """Write the generated module to a file, which `sg.load` opens."""
        cache.write(Path(path), self.source())
        return Path(path)

    def compile(self, /, **constants: float) -> Manifold:
        """The numeric side, with a value for each constant. An infinite one means the limit."""
        return self._compiler.compile(constants)


def restore(data: dict[str, Any]) -> Family:
    """Rebuild a pickled `Family`. Pickles refer to this function by name."""
    return Family(Declaration.from_data(data))
