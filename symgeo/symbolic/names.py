"""Users' names as identifiers that are safe in generated code."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

from symgeo.graph import ops

_RESERVED = {*dir(builtins), *keyword.kwlist, *keyword.softkwlist, *dir(ops)}
# Generated functions use these for their own arguments and temporaries.
_TAKEN = re.compile(r"(t\d+|theta\d+|eta\d+|y\d+|weight|[pquvwx]_.*)")


def _spelled(character: str) -> str:
    if character.isascii():
        return character if character.isalnum() else "_"
    words = unicodedata.name(unicodedata.normalize("NFKD", character)[0], "").split()
    return words[-1].lower() if "LETTER" in words else "_"


def identifiers(names: Iterable[str]) -> list[str]:
    found: list[str] = []
    for name in names:
        base = re.sub("_+", "_", "".join(map(_spelled, name))).strip("_") or "x"
        base = f"the_{base}" if base[0].isdigit() or _TAKEN.fullmatch(base) else base
        base = f"{base}_" if base in _RESERVED else base
        while base in found:
            base += str(len(found))
        found.append(base)
    return found
