"""Open a generated module as a `Manifold`. Nothing here needs SymPy."""

import functools
import importlib
import math
import os
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from symgeo.errors import DeclarationError, DomainError
from symgeo.graph.node import variable
from symgeo.manifold.manifold import Manifold
from symgeo.native import cache
from symgeo.runtime.formulas import Formulas
from symgeo.runtime.space import Block, Constraint, Space, real_array

if TYPE_CHECKING:
    from symgeo.family import Family

FORMAT = 1  # Of emitted modules and pickles


def names() -> list[str]:
    """The shipped families."""
    package = importlib.import_module("symgeo.specs")
    return sorted(module.name for module in pkgutil.iter_modules(package.__path__))


@functools.cache
def _shipped(package: str, name: str) -> ModuleType:
    if name not in names():
        raise ValueError(f"no family is named {name!r}; the shipped ones are {', '.join(names())}")
    return importlib.import_module(f"symgeo.{package}.{name}")


def spec(name: str) -> "Family":
    """The declaration of a shipped family.

    >>> import symgeo as sg
    >>> sg.spec("normal").scalar_curvature()
    -1
    """
    return _shipped("specs", name).family


def load(source: str | os.PathLike[str], /, **constants: float) -> Manifold:
    """A shipped family by name, or an emitted module by path, with its constants bound.

    An emitted module is Python, and loading runs it.

    >>> import symgeo as sg
    >>> print(f"{sg.load('binomial', trials=10).kl(0.5, 0.25):.6f}")
    1.438410
    """
    if isinstance(source, str) and source.isidentifier() and not Path(source).is_file():
        return bind(_shipped("generated", source), constants)
    return bind(module_from_text(Path(source).read_text(encoding="utf-8-sig")), constants)


def module_from_text(text: str) -> ModuleType:
    """Keep a module's text in the cache, named by its content, and import it from there."""
    name = f"symgeo_family_{cache.digest(text)}"
    path = cache.folder() / f"{name}.py"
    cache.write(path, text)
    module = cache.import_file(name, path)
    if not hasattr(module, "DECLARATION"):
        raise ValueError(
            "this is not a whole emitted module; `symgeo generate` makes one of a spec"
        )
    if module.FORMAT > FORMAT:
        raise ValueError(
            f"{module.NAME} was emitted by a later release of symgeo: upgrade to load it"
        )
    return module


def bind(module: ModuleType, constants: Mapping[str, Any], *, checked: bool = False) -> Manifold:
    """`checked` says that the potential is known to be convex at these constants."""
    values = read_constants(module.NAME, module.CONSTANTS, constants)
    if values and not checked:
        infinite = any(map(math.isinf, values.values()))
        if infinite or not module.CONVEX_FOR_ALL_CONSTANTS:
            return _declared(module.DECLARATION).compile(**values)
    if values:
        _check_constants(module, values)
    return _manifold(module, *values.items())


@functools.lru_cache(maxsize=64)
def _manifold(module: ModuleType, *constants: tuple[str, float]) -> Manifold:
    """Loading a family again gives the same object, whose methods need not be traced again."""
    return Manifold(Formulas(module, dict(constants)))


def _declared(data: dict[str, Any]) -> "Family":
    from symgeo.family import Family  # Only these rare paths pay for importing SymPy.
    from symgeo.symbolic.declaration import Declaration

    return Family(Declaration.from_data(data))


def read_constants(family: str, wanted: list[str], given: Mapping[str, Any]) -> dict[str, float]:
    if set(given) != set(wanted):
        takes = f"the constants {', '.join(wanted)}" if wanted else "no constants"
        raise DeclarationError(f"{family} takes {takes}, got {', '.join(given) or 'none'}")
    arrays = {name: real_array(given[name], name) for name in wanted}
    for name, array in arrays.items():
        if array.ndim or math.isnan(array):
            raise DomainError(f"the constant {name} of {family} must be one number, got {array}")
    return {name: float(array) for name, array in arrays.items()}


def _check_constants(module: ModuleType, values: dict[str, float]) -> None:
    nodes = {variable(f"constant.{name}"): value for name, value in values.items()}
    constraints = [Constraint(*entry) for entry in module.constant_domain(*nodes)]
    text = Space("", (Block(""),), lambda _: constraints).complaint([0.0], {}, nodes)  # type: ignore[list-item]
    for name in module.INTEGERS:
        if not values[name].is_integer():
            text = f"{name} must be an integer, got {values[name]}"
    if text is not None:
        raise DomainError(f"a constant is outside {module.NAME}: {text}")


_restored: dict[str, ModuleType] = {}


def restore(version: int, declaration: dict[str, Any], constants: dict[str, float]) -> Manifold:
    """Rebuild a pickled `Manifold`. Pickles refer to this function by name."""
    if version > FORMAT:
        raise ValueError("this pickle was made by a later release of symgeo: upgrade to load it")
    key = repr(declaration)
    if key not in _restored:
        name = declaration["name"]
        shipped = _shipped("generated", name) if name in names() else None
        if shipped is None or declaration != shipped.DECLARATION:
            shipped = module_from_text(_declared(declaration).source())
        _restored[key] = shipped
    return bind(_restored[key], constants, checked=True)
