"""The ways to declare a family. Every formula is a SymPy expression in `parameters`.

All take `domain` (relations, on top of the symbols' own assumptions), `constants` (symbols that
`compile` binds), `periodic` (a period for each angle) and `isometry` (see `symgeo.models`).
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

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


def _default_support(variable: Any) -> Any:
    if not isinstance(variable, sp.Symbol):
        return None
    if variable.is_integer:
        signed = sp.S.Naturals if variable.is_positive else sp.S.Naturals0
        return signed if variable.is_nonnegative else sp.S.Integers
    if variable.is_nonnegative or variable.is_nonpositive:
        return sp.Interval(0, sp.oo) if variable.is_nonnegative else sp.Interval(-sp.oo, 0)
    return sp.S.Reals


def _declare(
    name: str, kind: str, parameters: Any, potential: Any, coordinates: Any, *,
    domain: Sequence[Any] = (), constants: Sequence[Any] = (),
    periodic: Mapping[Any, Any] | None = None, isometry: Isometry = (),
    variable: Any = None, statistic: Any = None, carrier: Any = None, support: Any = None,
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
    coordinates = () if kind == "metric" else _formulas(coordinates, "a coordinate") or parameters
    statistic = _formulas(statistic, "the statistic")
    if statistic and (variable is None or len(statistic) != len(coordinates)):
        raise DeclarationError(
            f'the statistic of "{name}" needs `variable`, and an entry for each coordinate'
        )
    declaration = Declaration(
        name, kind, parameters, potential, coordinates, _formulas(domain, "the domain"), constants,
        periods, isometry, variable, statistic, carrier,
        _default_support(variable) if support is None else support,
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
    >>> poisson = sg.exponential_family("poisson", parameters=[rate], natural=[sp.log(rate)], cumulant=rate)
    >>> poisson.metric()
    Matrix([[1/rate]])
    """
    return _declare(name, "exponential", parameters, cumulant, natural, **options)


def mixture_family(
    name: str, *, parameters: Any, negentropy: Any, expectation: Any = None, **options: Any
) -> Family:
    """A mixture family, by its negentropy F* and its weights η; without them, the parameters are η.

    One that is also an exponential family says so with `variable`, `statistic` and `carrier`.
    """
    return _declare(name, "mixture", parameters, negentropy, expectation, **options)


def bregman_family(name: str, *, parameters: Any, generator: Any, **options: Any) -> Family:
    """The geometry of a strictly convex generator, which plays the part of F*: `kl` is `bregman`."""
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
