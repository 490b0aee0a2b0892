"""The `symgeo` command."""

import argparse
import difflib
import re
import runpy
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import symgeo as sg

if TYPE_CHECKING:
    from symgeo.family import Family

_EMITTED = b'"""A family emitted by symgeo'


def read_spec(spec: str) -> "Family":
    """A shipped name, or a Python file with one top-level `family`."""
    if not Path(spec).is_file():
        if not spec.isidentifier():
            raise ValueError(f"there is no file {spec}")
        return sg.spec(spec)
    family = runpy.run_path(spec).get("family")
    if not isinstance(family, sg.Family):
        raise ValueError(
            f"{spec} must define `family`, as made by `sg.exponential_family` or its like"
        )
    return family


def _list(options: argparse.Namespace) -> int:
    for name in sg.names():
        module = __import__(f"symgeo.generated.{name}", fromlist=["NAME"])
        groups = [block["name"] for block in module.PARAMETERS], module.CONSTANTS
        print(f"{name:20}{'; '.join(', '.join(group) for group in groups if group)}")
    return 0


def _show(options: argparse.Namespace) -> int:
    from symgeo.display import as_latex, as_text

    family = read_spec(options.spec)
    family.source()  # A declaration that would not compile is not worth reading.
    print((as_latex if options.latex else as_text)(family))
    return 0


def _verify(options: argparse.Namespace) -> int:
    passed = True
    for spec in options.specs:
        try:
            report = read_spec(spec).verify()
        except sg.DeclarationError as error:  # One bad spec must not hide the others' reports.
            print(f"{spec}: FAILS: {error}")
            passed = False
        else:
            print(report, flush=True)
            passed &= bool(report)
    return 0 if passed else 1


def _outputs(options: argparse.Namespace) -> Iterator[tuple["Family", Path]]:
    seen: dict[Path, Any] = {}
    for spec in options.specs:
        family = read_spec(spec)
        path = options.output / (re.sub(r"[^\w-]", "_", family.name) + ".py")
        if not options.check and path.exists() and _EMITTED not in path.read_bytes()[:40]:
            raise ValueError(f"{path} is not a generated module: choose another folder with -o")
        if seen.setdefault(path, family.declaration) != family.declaration:
            raise ValueError(f"two different families would both be written to {path}")
        yield family, path


def _generate(options: argparse.Namespace) -> int:
    stale = []
    for family, path in _outputs(options):
        if not options.check:
            print(family.emit(path))
            continue
        old = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        if old != family.source():
            stale.append(str(path))
            before, after = (text.splitlines(keepends=True) for text in (old, family.source()))
            sys.stdout.writelines(
                difflib.unified_diff(before, after, str(path), "regenerated", n=1)
            )
    if stale:
        print(
            f"stale: {', '.join(stale)}. Run this command without --check to update.",
            file=sys.stderr,
        )
    return 1 if stale else 0


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="symgeo", description="A compiler for information geometry."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    spec_help = "a spec file, or the name of a shipped family"
    commands.add_parser("list", help="list the shipped families").set_defaults(run=_list)
    show = commands.add_parser("show", help="print a family's derived formulas")
    show.add_argument("spec", metavar="SPEC", help=spec_help)
    show.add_argument("--latex", action="store_true", help="print LaTeX")
    show.set_defaults(run=_show)
    verify = commands.add_parser("verify", help="check each family's formulas and kernels")
    verify.add_argument("specs", metavar="SPEC", nargs="+", help=spec_help)
    verify.set_defaults(run=_verify)
    generate = commands.add_parser("generate", help="write each family's module")
    generate.add_argument("specs", metavar="SPEC", nargs="+", help=spec_help)
    generate.add_argument(
        "-o", "--output", metavar="DIR", type=Path, default=Path(), help="the folder"
    )
    generate.add_argument(
        "--check", action="store_true", help="write nothing; fail if one is stale"
    )
    generate.set_defaults(run=_generate)
    options = parser.parse_args(arguments)
    try:
        return options.run(options)
    except (ValueError, OSError, SyntaxError, sg.Unsupported) as error:
        print(f"symgeo: {type(error).__name__}: {error}", file=sys.stderr)
        return 2
