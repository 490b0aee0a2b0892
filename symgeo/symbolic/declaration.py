"""What a user declares, as a record of SymPy objects, and that record as plain data."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from symgeo.errors import DeclarationError
from symgeo.models import Factor, Isometry


@dataclass(frozen=True)
class Declaration:
    name: str
    kind: str  # "exponential", "mixture", "bregman", "density" or "metric"
    parameters: tuple[Any, ...]
    potential: Any  # F, F*, or the metric
    coordinates: tuple[Any, ...]  # Those in which the potential is convex: θ for F, η for F*
    domain: tuple[Any, ...] = ()
    constants: tuple[Any, ...] = ()
    periodic: tuple[tuple[Any, Any], ...] = ()
    isometry: Isometry = ()
    variable: Any = None
    statistic: tuple[Any, ...] = ()
    carrier: Any = None
    support: Any = None
    side: str | None = (
        None  # Whose `potential` is, if not as `kind` says: "natural" or "expectation"
    )

    density: Any = None  # Of the kind "density"
    components: tuple[Any, ...] = ()  # The densities of a mixture whose negentropy is an integral
    parts: tuple[Declaration, ...] = ()  # The factors of a product
    images: tuple[Any, ...] = ()  # All the parts' parameters, as formulas in `parameters`

    @property
    def potential_name(self) -> str:
        names = {"exponential": "cumulant", "mixture": "negentropy", "bregman": "generator"}
        if self.side is not None:
            names = {self.kind: "cumulant" if self.side == "natural" else "negentropy"}
        return f'the {names.get(self.kind, "metric")} of "{self.name}"'

    def mapped(self, change: Callable[[Any], Any]) -> Declaration:
        """Apply `change` to every formula."""

        def apply(value: Any) -> Any:
            if isinstance(value, Factor):
                return Factor(value.kind, apply(value.coordinates), apply(value.radius))
            if isinstance(value, tuple):
                return tuple(map(apply, value))
            return None if value is None else change(value)

        names = {field.name for field in fields(self)} - {
            "name",
            "kind",
            "side",
            "parameters",
            "constants",
            "parts",
        }
        return replace(self, **{name: apply(getattr(self, name)) for name in names})

    def to_data(self) -> dict[str, Any]:
        """Nested tuples of strings and numbers: known nodes, and no text to evaluate."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        dummies: dict[Any, int] = {}
        return {
            field.name: _encode(value, dummies)
            for field, value in values
            if value not in ((), None)
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Declaration:
        return cls(
            **{
                "potential": None,
                "coordinates": (),
                **{name: _decode(x) for name, x in data.items()},
            }
        )


_CLASSES = {
    kind.__name__: kind
    for kind in (*vars(sp).values(), ExprCondPair, MatrixElement)
    if isinstance(kind, type) and issubclass(kind, sp.Basic)
}
_TELLING = ("positive", "negative", "nonnegative", "nonpositive", "integer", "real")
_SINGLETON = type(sp.S.Zero.__class__)


def _assumptions(symbol: Any) -> list[tuple[str, bool]]:
    """Enough to imply the rest. As typed they would vary: SymPy's cache swaps equal symbols."""
    known, chosen = symbol.assumptions0, dict[str, bool]()
    for name in (*filter(known.get, _TELLING), *sorted(known)):
        if name not in sp.Symbol("x", **chosen).assumptions0:
            chosen[name] = known[name]
    return sorted(chosen.items())


def _encode(value: Any, dummies: dict[Any, int]) -> Any:
    """A `Dummy` is named by its order of appearance, since its own index is random."""
    encode = functools.partial(_encode, dummies=dummies)
    if isinstance(value, str):
        return value
    if isinstance(value, Declaration):
        return ("part", value.to_data())
    if isinstance(value, Factor):
        return ("factor", value.kind, encode(value.coordinates), encode(value.radius))
    if isinstance(value, tuple):
        return ("tuple", *map(encode, value))
    if isinstance(value, sp.Symbol):
        name = (
            f"{value.name}_dummy{dummies.setdefault(value, len(dummies))}"
            if value.is_Dummy
            else value.name
        )
        return ("symbol", name, *_assumptions(value))
    if isinstance(value, sp.Rational):
        return value.p if value.q == 1 else ("rational", value.p, value.q)
    if isinstance(value, sp.Float):
        return ("float", *map(int, value._mpf_), value._prec)
    if isinstance(value, sp.AppliedPredicate):
        return ("predicate", str(value.function.name), *map(encode, value.arguments))
    if isinstance(value, Str):
        return ("text", value.name)
    kind = type(value)
    if isinstance(kind, _SINGLETON):
        return ("singleton", kind.__name__)
    if _CLASSES.get(kind.__name__) is not kind:
        raise DeclarationError(f"{kind.__name__} has no kernel, in {value}")
    return (kind.__name__, *map(encode, value.args))


def _decode(data: Any) -> Any:
    if isinstance(data, str | int):
        return data if isinstance(data, str) else sp.Integer(data)
    match data:
        case "symbol", name, *assumptions:
            return sp.Symbol(name, **dict(assumptions))
        case "rational", p, q:
            return sp.Rational(p, q)
        case "float", *parts, bits:
            return sp.Float(tuple(parts), precision=bits)
        case "text", name:
            return Str(name)
        case "singleton", name:
            return getattr(sp.S, {"BooleanTrue": "true", "BooleanFalse": "false"}.get(name, name))
        case "predicate", name, *args:
            return getattr(sp.Q, name)(*map(_decode, args))
        case "factor", kind, coordinates, radius:
            return Factor(kind, _decode(coordinates), _decode(radius))
        case "part", inner:
            return Declaration.from_data(inner)
        case "tuple", *items:
            return tuple(map(_decode, items))
    name, *args = data
    if name not in _CLASSES or any(isinstance(arg, str) for arg in args):
        raise DeclarationError(f"a stored declaration holds the unknown node {name!r}")
    return _CLASSES[name](*map(_decode, args))
