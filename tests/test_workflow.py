"""`make render` and its checks, on a project with one tiny notebook."""

import asyncio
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
from tornado.web import HTTPError

from scripts.lab import PairedContents
from scripts.pairs import Pair, PairError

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
    Pair("tiny").sync()
    assert Pair("tiny").agrees()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def save_in_lab(old, new, ours=True, opened=IPYNB):
    """Open, edit and save, in `make lab` or in a JupyterLab started some other way."""

    async def visit():
        manager = (PairedContents if ours else jupytext.AsyncTextFileContentsManager)(root_dir=".")
        manager.notary.db_file = ":memory:"
        model = await manager.get(str(opened), type="notebook")
        for cell in model["content"].cells:
            cell.source = cell.source.replace(old, new)
        await manager.save(model, str(opened))

    asyncio.run(visit())


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("edited", [MD, IPYNB])
@pytest.mark.parametrize("older", [MD, IPYNB])
def test_an_edit_to_either_file_wins_whatever_the_timestamps(edited, older):
    edit(edited, "Second line.", "Edited.")
    os.utime(older, (0, 0))
    sync()
    assert "Edited." in MD.read_text()


@pytest.mark.parametrize("ours", [True, False])
@pytest.mark.parametrize("then", [MD, IPYNB])
def test_a_save_in_lab_then_another_edit(ours, then):
    save_in_lab("First line.", "From Lab.", ours)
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


@pytest.mark.parametrize("opened", [MD, IPYNB])
@pytest.mark.parametrize("older", [MD, IPYNB])
def test_lab_opens_a_pair_with_the_edits_of_both_files(opened, older):
    edit(IPYNB, "First line.", "One.")
    edit(MD, "Second line.", "Two.")
    os.utime(older, (0, 0))
    save_in_lab("Last line.", "Three.", opened=opened)
    assert MD.read_text().split()[:2] == ["One.", "Two."]
    assert MD.read_text().endswith("Three.\n")


@pytest.mark.parametrize("opened", [MD, IPYNB])
def test_any_lab_opens_a_pair_whose_ipynb_is_newer(opened):
    os.utime(MD, (0, 0))
    save_in_lab("Last line.", "Saved.", ours=False, opened=opened)
    assert "Saved." in MD.read_text()


def test_the_same_edit_to_both_files_can_be_undone_in_one():
    for path in (MD, IPYNB):
        edit(path, "First line.", "Both.")
    sync()
    edit(MD, "Both.", "First line.")
    sync()
    assert "Both." not in IPYNB.read_text()


def test_slide_types_outlive_an_edit_to_their_cell():
    notebook = nbformat.read(IPYNB, 4)
    notebook.cells[0].metadata.slideshow = {"slide_type": "slide"}
    nbformat.write(notebook, IPYNB)
    edit(MD, "First line.", "```python\n1\n```\n\nEdited.")
    sync()
    assert nbformat.read(IPYNB, 4).cells[1].metadata.slideshow == {"slide_type": "slide"}


def test_a_pull_merges_with_a_local_edit():
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], check=True)

    assert run("render").returncode == 0
    git("init", "-qb", "here")
    git("add", "notebooks")
    git("commit", "-qm", "Start")
    git("branch", "there")
    for branch, line in [("there", "First line."), ("here", "Last line.")]:
        git("switch", "-q", branch)
        edit(MD, line, f"From {branch}.")
        assert run("render").returncode == 0
        git("commit", "-qam", "Edit")
    git("merge", "-qm", "Merge", "there")
    assert Pair("tiny").agrees()


def test_conflicting_edits_stop_with_advice_that_works():
    edit(MD, "First line.", "Mine.")
    edit(IPYNB, "First line.", "Yours.")
    before, result = snapshot(), run("render")
    with pytest.raises(HTTPError, match="delete the other"):
        save_in_lab("", "")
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
    edit(MD, "print(answer)", 'Path("kept.txt").write_text(str(answer))\nprint(answer)')
    assert run("render", "notebooks/tiny.md").returncode == 0
    assert IMAGE.read_text() == Path("notebooks/kept.txt").read_text() == "42"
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
