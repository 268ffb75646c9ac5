"""Running a notebook again prints what it has stored."""

import os
import subprocess
import sys

import nbformat
import pytest
from oracles import ROOT

from scripts.pairs import NOTEBOOKS
from scripts.sandbox import CELL_TIMEOUT, QUIET, sandbox

NAMES = sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb"))
NBVAL = ["--nbval", "--nbval-current-env", f"--nbval-cell-timeout={CELL_TIMEOUT}"]


def nbval(path):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *NBVAL, path.name]
    return subprocess.run(command, cwd=path.parent, env=os.environ | QUIET).returncode


@pytest.mark.parametrize("name", NAMES)
def test_every_cell_was_run(name):
    # nbval passes a cell that was never run.
    cells = nbformat.read(ROOT / NOTEBOOKS / f"{name}.ipynb", 4).cells
    counts = [cell.execution_count for cell in cells if cell.cell_type == "code" and cell.source]
    assert None not in counts, f"{name} has cells without stored output: run make render."


@pytest.mark.parametrize("name", NAMES)
def test_the_stored_outputs_come_out_again(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    with sandbox() as root:
        assert nbval(root / NOTEBOOKS / f"{name}.ipynb") == 0


def test_nbval_notices_a_changed_number(tmp_path, capfd):
    output = nbformat.v4.new_output("stream", text="42\n")
    cell = nbformat.v4.new_code_cell("print(6 * 8)", execution_count=1, outputs=[output])
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "stale.ipynb")
    assert nbval(tmp_path / "stale.ipynb") == 1
    assert "Cell outputs differ" in capfd.readouterr().out
