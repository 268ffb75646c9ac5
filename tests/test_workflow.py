"""`make render` and its checks, on a project with one tiny notebook."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import jupytext
import nbformat
import pytest
from oracles import ROOT

from scripts.pairs import Pair, PairError, stamp_on_save

MD, IPYNB, IMAGE = Path("notebooks/tiny.md"), Path("notebooks/tiny.ipynb"), Path("images/a.gif")
TEXT = """First line.

Second line.

```python
from pathlib import Path

answer = 6 * 7
Path("../images/a.gif").write_text(str(answer))
print(answer)
```

Last line.
"""
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    MD.parent.mkdir()
    (MD.parent / "jupytext.toml").write_text((ROOT / "notebooks/jupytext.toml").read_text())
    MD.write_text(TEXT)
    sync()


def run(script, *arguments):
    command = [sys.executable, "-m", f"scripts.{script}", *arguments]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=120)


def sync():
    pair = Pair("tiny")
    pair.write(pair.latest())
    assert Pair("tiny").agrees()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def save_in_lab(old, new, hook=True):
    notebook = nbformat.read(IPYNB, 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    if hook:
        stamp_on_save({"type": "notebook", "content": notebook}, str(IPYNB))
    nbformat.write(notebook, IPYNB)
    jupytext.write(notebook, MD)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("edited", [MD, IPYNB])
@pytest.mark.parametrize("older", [MD, IPYNB])
def test_an_edit_to_either_file_wins_whatever_the_timestamps(edited, older):
    edit(edited, "Second line.", "Edited.")
    os.utime(older, (0, 0))
    sync()
    assert "Edited." in MD.read_text()


@pytest.mark.parametrize("hook", [True, False])
@pytest.mark.parametrize("then", [MD, IPYNB])
def test_a_save_in_lab_then_another_edit(hook, then):
    save_in_lab("First line.", "From Lab.", hook)
    edit(then, "Second line.", "From the editor.")
    sync()
    assert "From Lab.\n\nFrom the editor." in MD.read_text()


@pytest.mark.parametrize("rewritten", ["First line.", "Reworded."])
def test_a_line_saved_in_lab_can_be_undone_or_reworded_in_the_md(rewritten):
    save_in_lab("First line.", "From Lab.")
    edit(MD, "From Lab.", rewritten)
    sync()
    assert rewritten in IPYNB.read_text()


def test_restoring_an_old_ipynb_keeps_the_md():
    old = IPYNB.read_text()
    edit(MD, "Second line.", "Edited.")
    sync()
    IPYNB.write_text(old)
    sync()
    assert "Edited." in IPYNB.read_text()


@pytest.mark.parametrize("line", ["First line.", "Last line."])
def test_different_edits_to_both_stop_with_advice_that_works(line):
    edit(MD, "First line.", "Mine.")
    edit(IPYNB, line, "Yours.")
    before, result = snapshot(), run("render")
    assert (result.returncode, snapshot()) == (1, before)
    assert "delete the other" in result.stderr
    MD.unlink()
    sync()
    assert "Yours." in MD.read_text()


def test_merge_markers_are_not_rendered():
    edit(MD, "Last line.", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs")
    with pytest.raises(PairError, match="merge conflict"):
        sync()


def test_an_edit_made_during_a_render_is_kept():
    pair = Pair("tiny")
    notebook = pair.latest()
    edit(IPYNB, "Last line.", "Meanwhile.")
    with pytest.raises(PairError, match="saved while make ran"):
        pair.write(notebook)
    assert "Meanwhile." in IPYNB.read_text()


def test_rendering_is_repeatable_and_a_failing_cell_changes_nothing():
    assert run("render", "notebooks/tiny.md").returncode == 0
    assert IMAGE.read_text() == "42"
    before = snapshot()
    assert (run("render").returncode, snapshot()) == (0, before)

    edit(MD, "6 * 7", "6 * 8")
    edit(MD, "print(answer)", "1 / 0")
    before, result = snapshot(), run("render")
    assert (result.returncode, snapshot()) == (1, before)
    assert "ZeroDivisionError" in result.stdout
    assert "There are: tiny" in run("render", "tinny").stderr


def test_ctrl_c_changes_nothing_and_ends_the_kernel(tmp_path_factory):
    assert run("render").returncode == 0
    started = tmp_path_factory.mktemp("signal") / "pid"
    edit(MD, "6 * 7", "6 * 8")
    wait = f"import os, time\nPath({str(started)!r}).write_text(str(os.getpid()))\ntime.sleep(600)"
    edit(MD, "print(answer)", wait)
    before = snapshot()
    with subprocess.Popen([sys.executable, "-m", "scripts.render"], env=ENVIRONMENT) as process:
        while process.poll() is None and not (started.exists() and started.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), snapshot()) == (130, before)
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)


def test_the_checks_catch_unrun_cells_a_drifted_pair_and_a_broken_formula():
    assert "without stored output" in run("check_outputs").stderr
    assert run("render").returncode == run("check_outputs").returncode == 0
    edit(IPYNB, "6 * 7", "6 * 8")
    assert "differ for tiny" in run("pairs", "check").stderr
    before, result = snapshot(), run("check_outputs")
    assert (result.returncode, snapshot()) == (1, before)
    assert "Cell outputs differ" in result.stdout
