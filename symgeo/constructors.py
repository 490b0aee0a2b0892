"""The ways to declare a family. Every formula is a SymPy expression in `parameters`.

All take `domain` (relations, on top of the symbols' own assumptions), `constants` (symbols that
`compile` binds), `periodic` (a period for each angle) and `isometry` (see `symgeo.models`).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from symgeo.density.examine import check_components, examine
from symgeo.density.product import product_of
from symgeo.density.symbolic import mixture_negentropy
from symgeo.density.variables import (
    default_support,
    is_random,
    of_random_variable,
    restricted,
    without_cut,
)
from symgeo.errors import DeclarationError
from symgeo.family import Family
from symgeo.models import Factor, Isometry
from symgeo.symbolic.declaration import Declaration


def _formula(value: Any, role: str) -> Any:
    try:
        return sp.sympify(value, strict=True)
    except sp.SympifyError:
        raise DeclarationError(f"{role} must be a SymPy expression, got {value!r}") from None


def _formulas(values: Any, role: str) -> tuple[Any, ...]:
    """A list, a SymPy column, or a single formula."""
    listed = isinstance(values, list | tuple | sp.Tuple | sp.MatrixBase)
    return tuple(
        _formula(x, role) for x in (values if listed else [] if values is None else [values])
    )


def _declare(
    name: str, kind: str, parameters: Any, potential: Any, coordinates: Any, *,
    domain: Sequence[Any] = (), constants: Sequence[Any] = (),
    periodic: Mapping[Any, Any] | None = None, isometry: Isometry = (),
    variable: Any = None, statistic: Any = None, carrier: Any = None, support: Any = None,
    density: Any = None, components: tuple[Any, ...] = (),
) -> Family:  # fmt: skip
    if not isinstance(name, str) or not name:
        raise DeclarationError(f"a family's name must be text, got {name!r}")
    parameters, constants = _formulas(parameters, "a parameter"), _formulas(constants, "a constant")
    labels = [str(symbol) for symbol in (*parameters, *constants)]
    if not parameters or len(set(labels)) < len(labels):
        raise DeclarationError(
            f'"{name}" needs parameters and constants with distinct names, got {labels}'
        )
    if not all(isinstance(constant, sp.Symbol) for constant in constants):
        raise DeclarationError(f'each constant of "{name}" must be a Symbol, got {list(constants)}')
    periods = tuple((x, _formula(period, "a period")) for x, period in (periodic or {}).items())
    if not all(
        x in parameters and x.is_Symbol and p.is_number and p.is_positive for x, p in periods
    ):
        raise DeclarationError(
            f'`periodic` of "{name}" must map scalar parameters to positive numbers'
        )
    if not isinstance(isometry, tuple) or not all(isinstance(x, Factor) for x in isometry):
        raise DeclarationError(f'the isometry of "{name}" must come from `symgeo.models`')
    flat = kind not in ("metric", "density")
    coordinates = (_formulas(coordinates, "a coordinate") or parameters) if flat else ()
    statistic = _formulas(statistic, "the statistic")
    if statistic and (variable is None or len(statistic) != len(coordinates)):
        raise DeclarationError(
            f'the statistic of "{name}" needs `variable`, and an entry for each coordinate'
        )
    if not isinstance(variable, sp.Symbol) and isinstance(support, list | tuple | sp.Rel):
        support = _formulas(support, "the support")
    declaration = Declaration(
        name, kind, parameters, potential, coordinates, _formulas(domain, "the domain"), constants,
        periods, isometry, variable, statistic, carrier,
        default_support(variable) if support is None else support,
        density=density, components=components,
    )  # fmt: skip
    return Family(declaration.mapped(lambda value: _formula(value, f'each formula of "{name}"')))


def exponential_family(
    name: str, *, parameters: Any, cumulant: Any, natural: Any = None, **options: Any
) -> Family:
    """The family exp(⟨θ, t(x)⟩ − F + k(x)), by its cumulant F and natural coordinates θ.

    Without `natural`, the parameters are θ. `variable`, `statistic`, `carrier` and `support` give
    x, t, k and where x lies.

    >>> import sympy as sp, symgeo as sg
    >>> rate = sp.Symbol("rate", positive=True)
    >>> theta = [sp.log(rate)]
    >>> poisson = sg.exponential_family("poisson", parameters=[rate], natural=theta, cumulant=rate)
    >>> poisson.metric()
    Matrix([[1/rate]])
    """
    return _declare(name, "exponential", parameters, cumulant, natural, **options)


def mixture_family(
    name: str, *, parameters: Any, negentropy: Any = None, expectation: Any = None,
    components: Any = None, **options: Any,
) -> Family:  # fmt: skip
    """A mixture family, by its negentropy F* and its weights η; without them, the parameters are η.

    One that is also an exponential family says so with `variable`, `statistic` and `carrier`.
    In place of `negentropy`, `components` lists fixed densities of `variable`: the weights are
    those of all but the last, and F* = ∫ m log m.

    >>> import sympy as sp, symgeo as sg
    >>> w, x = sp.symbols("w x", positive=True)
    >>> parts = [sp.exp(-x), 3 * sp.exp(-3 * x)]
    >>> family = sg.mixture_family("two_rates", parameters=[w], components=parts, variable=x)
    >>> print(f"{family.compile().kl(0.2, 0.7):.8f}")
    0.10525986
    """
    if (negentropy is None) == (components is None):
        raise DeclarationError(f'"{name}" needs either `negentropy` or `components`')
    if components is None:
        return _declare(name, "mixture", parameters, negentropy, expectation, **options)
    x = _scalar_variable(name, options.get("variable"))
    components = tuple(
        restricted(*of_random_variable(c, x)) if is_random(c) else c
        for c in _formulas(components, "a component")
    )
    weights = _formulas(parameters if expectation is None else expectation, "a weight")
    if len(components) != len(weights) + 1:
        raise DeclarationError(f'"{name}" needs a weight for each component but the last')
    support = default_support(x) if options.get("support") is None else options["support"]
    tests = (*(w > 0 for w in weights), sp.Add(*weights) < 1)
    options["domain"] = (
        *_formulas(options.get("domain"), "the domain"),
        *(t for t in tests if t is not sp.true),
    )
    negentropy = mixture_negentropy(weights, components, x, support)
    family = _declare(
        name, "mixture", parameters, negentropy, weights, components=components, **options
    )
    check_components(family._compiler.geometry)
    return family


def _scalar_variable(name: str, variable: Any) -> Any:
    if not isinstance(variable, sp.Symbol):
        raise DeclarationError(
            f'the variable of "{name}" must be one Symbol, got {variable!r}. For vectors and '
            "matrices, use `exponential_family` or `product`"
        )
    return variable


def from_density(
    name: str, density: Any, variable: Any = None, *, parameters: Any, support: Any = None,
    **options: Any,
) -> Family:  # fmt: skip
    """A regular family, by its density or mass function, or by a `sympy.stats` variable.

    A full exponential family is recognised, and becomes one. Any other gets its metric, connections
    and divergences in closed form where one is found, and else by quadrature or summation.

    >>> import sympy as sp, symgeo as sg
    >>> rate, x = sp.symbols("rate x", positive=True)
    >>> sg.from_density("waiting", rate * sp.exp(-rate * x), x, parameters=[rate]).natural
    (-rate,)
    >>> sg.from_density("lomax", rate / (1 + rate * x) ** 2, x, parameters=[rate]).metric()
    Matrix([[1/(3*rate**2)]])
    """
    density = _formula(density, "the density")
    if is_random(density):
        density, variable, own = of_random_variable(density, variable)
        support = own if support is None else support
    variable = _scalar_variable(name, variable)
    support = default_support(variable) if support is None else support
    density, support = without_cut(density, variable, support)
    family = _declare(
        name, "density", parameters, None, None,
        density=density, variable=variable, support=support, **options,
    )  # fmt: skip
    exponential = examine(family._compiler.geometry)
    return family if exponential is None else Family(exponential)


def product(*families: Family) -> Family:
    """The joint family of independent parts, whose parameters follow one another.

    A parameter, a constant or a size whose name several parts use gets the number of its part.

    >>> import symgeo as sg
    >>> sg.product(sg.spec("poisson"), sg.spec("gamma")).parameters
    (rate_1, shape, rate_2)
    """
    if not families or not all(isinstance(family, Family) for family in families):
        raise DeclarationError(
            "`product` takes one or more `Family` objects, such as `sg.spec(name)` gives"
        )
    if len(families) == 1:
        return families[0]
    return Family(product_of([family.declaration for family in families]))


def bregman_family(name: str, *, parameters: Any, generator: Any, **options: Any) -> Family:
    """A strictly convex generator, which plays the part of F*: `kl` is `bregman`."""
    return _declare(name, "bregman", parameters, generator, None, **options)


def from_metric(name: str, metric: Any, *, parameters: Any, **options: Any) -> Family:
    """A Riemannian manifold, by the m × m matrix of its metric in m scalar parameters.

    >>> import sympy as sp, symgeo as sg
    >>> x, y = sp.Symbol("x", real=True), sp.Symbol("y", positive=True)
    >>> sg.from_metric("half_plane", sp.eye(2) / y**2, parameters=[x, y]).scalar_curvature()
    -2
    """
    parameters = _formulas(parameters, "a parameter")
    rows = metric.tolist() if hasattr(metric, "tolist") else metric
    rows = [
        _formulas(row, "the metric") for row in (rows if isinstance(rows, list | tuple) else [rows])
    ]
    square = {len(rows), *map(len, rows)} == {len(parameters)}
    if not square or not all(isinstance(x, sp.Symbol) for x in parameters):
        raise DeclarationError(
            f'the metric of "{name}" must be m × m, for m parameters that are Symbols'
        )
    return _declare(name, "metric", parameters, sp.ImmutableDenseMatrix(rows), None, **options)
