"""The command line, the generated modules, the import directions and the docs."""

import ast
import doctest
import importlib
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import symgeo as sg
from symgeo.cli import main

ROOT = Path(__file__).parent.parent
SPEC = """import sympy as sp
import symgeo as sg
θ = sp.Symbol("θ", real=True)
family = sg.exponential_family("two rates", parameters=[θ], cumulant=sp.exp(1.37 * θ) + sp.exp(θ))
"""


@pytest.mark.parametrize("name", sg.names())
def test_generated_modules_are_fresh(name):
    stale = main(["generate", name, "-o", str(ROOT / "generated"), "--check"])
    assert not stale, f"update it with: symgeo generate {name} -o generated"


def test_emitted_text_ignores_the_hash_seed():
    names = ["normal", "von_mises", "dirichlet", "mvn"]
    command = [sys.executable, "-m", "symgeo", "generate", *names, "-o", "generated", "--check"]
    for seed in ("1", "2"):
        assert (
            subprocess.run(command, cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": seed}).returncode
            == 0
        )


def test_a_spec_saved_on_windows(tmp_path, capsys):
    spec, module = tmp_path / "spec.py", tmp_path / "out" / "two_rates.py"
    spec.write_bytes(SPEC.replace("\n", "\r\n").encode("utf-8-sig"))
    command = ["generate", str(spec), "-o", str(module.parent)]
    assert [main([*command, "--check"]), main(command), main([*command, "--check"])] == [1, 0, 0]
    module.write_bytes(module.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert sg.load(module).metric(0.0)[0, 0] == pytest.approx(1.37**2 + 1)
    assert main(command) == 0
    capsys.readouterr()
    assert main(["show", str(spec)]) == 0
    assert "exp(θ)" in capsys.readouterr().out


def test_generate_never_overwrites_the_spec(tmp_path, capsys):
    spec = tmp_path / "two_rates.py"
    spec.write_text(SPEC, "utf-8")
    assert main(["generate", str(spec), "-o", str(tmp_path)]) == 2
    assert "not a generated module" in capsys.readouterr().err
    assert spec.read_text("utf-8") == SPEC


def test_list_and_show(capsys):
    assert main(["list"]) == main(["show", "gamma", "--latex"]) == 0
    output = capsys.readouterr().out
    assert re.search(r"^binomial +p; trials$", output, re.MULTILINE)
    assert r"\begin{array}" in output
    assert main(["show", "gama"]) == 2
    assert "the shipped ones are" in capsys.readouterr().err


# Each layer may import those before it, at the top of a module. Only the last ones see SymPy.
LAYERS = ["errors", "graph", "algebra", "native", "runtime", "solvers", "geometry", "integrals"]
LAYERS += ["sets", "fitting", "manifold", "gaussian", "loading", "models"]
COMPILER = ["symbolic", "density", "codegen", "compiler", "display", "family", "hilbert"]


@pytest.mark.parametrize("layer", [*LAYERS, *COMPILER])
def test_imports_point_one_way(layer):
    order = [*LAYERS, *COMPILER]
    allowed, package = order[: order.index(layer) + 1], ROOT / "symgeo"
    for file in [*package.glob(f"{layer}.py"), *(package / layer).rglob("*.py")]:
        for node in ast.parse(file.read_text("utf-8")).body:
            names = [alias.name for alias in getattr(node, "names", [])]
            paths = (
                [f"{node.module}.{x}" for x in names] if isinstance(node, ast.ImportFrom) else names
            )
            for top, *rest in (path.split(".") for path in paths):
                assert top != "symgeo" or rest[0] in allowed, f"{file} imports {rest}"
                assert top != "sympy" or layer in COMPILER, f"{file} imports SymPy"


def test_docstring_examples():
    modules = [
        x.name for x in pkgutil.walk_packages(sg.__path__, "symgeo.") if "__main__" not in x.name
    ]
    results = [doctest.testmod(importlib.import_module(name)) for name in ["symgeo", *modules]]
    assert sum(result.attempted for result in results) > 20
    assert not any(result.failed for result in results)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda x: x.name
)
def test_the_manual(page, tmp_path, monkeypatch):
    """Its links lead somewhere and its examples run; those with prompts print what they show."""
    text, names = page.read_text("utf-8"), {}
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```(?:python|pycon)\n(.*?)```", text, re.DOTALL):
        if not code.startswith(">>>"):
            exec(code, names)
            continue
        example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
        assert not runner.run(example, clear_globs=False).failed
        names = example.globs


def test_signatures_can_be_inspected():
    """An annotation that names a type which is not imported would raise here, and in notebooks."""
    owners = [sg, sg.gaussian, sg.hilbert, sg.models, sg.learn, sg.plot]
    for owner in owners:
        for name in getattr(owner, "__all__", dir(owner)):
            member = getattr(owner, name)
            if name.startswith("_") or not str(getattr(member, "__module__", "")).startswith(
                "symgeo"
            ):
                continue
            if inspect.isclass(member):
                owners.append(member)
            elif inspect.isfunction(member):
                assert str(inspect.signature(member)).startswith("(")
    assert sg.Family in owners and sg.Manifold in owners
