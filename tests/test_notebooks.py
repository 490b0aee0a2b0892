"""Every notebook in examples/ runs, and reaches the verdicts that its committed outputs show."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "examples").glob("*.ipynb"))


def verdicts(notebook):
    """Whether each check or report holds. "proved" and "agrees" differ with the time there is."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    texts = (output.get("data", {}).get("text/plain", "") for output in outputs)
    found = (re.match(r"(?:.*: )??(proved|agrees|passes|refuted|FAILS)\b", text) for text in texts)
    return [match[1] not in ("refuted", "FAILS") for match in found if match]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_runs_as_committed(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    committed = verdicts(notebook)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    assert verdicts(notebook) == committed


def test_the_textbook_notebook_refutes_one_formula_and_one_declaration():
    (path,) = (path for path in NOTEBOOKS if path.stem == "verify_formulas")
    expected = [True] * 8 + [False, True, True, False]
    assert verdicts(nbformat.read(path, as_version=4)) == expected
