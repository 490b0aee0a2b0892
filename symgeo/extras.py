"""Imports of the libraries that only an optional extra installs."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that `symgeo.<extra>` needs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"symgeo.{extra} needs {error.name or module}, which is not installed. "
            f'In a clone of symgeo, run: pip install ".[{extra}]"',
            name=error.name,
        ) from error
