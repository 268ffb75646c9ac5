"""Pairs, Lab's server side and `make render`, on a project with one tiny notebook."""

import asyncio
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import jupytext
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from oracles import ROOT
from tornado.web import HTTPError

from scripts.lab import PairedContents
from scripts.pairs import REPLACED, WIDGET, Pair, PairError, find_pairs, main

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
PICTURE = {"dot.png": {"image/png": "AAAA"}}
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT)}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notebooks/mine").mkdir(parents=True)
    shutil.copy(ROOT / "notebooks/jupytext.toml", "notebooks")
    MD.write_text(TEXT)
    sync()


def render(*name):
    command = [sys.executable, "-m", "scripts.render", *name]
    return subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)


def sync(path=MD):
    pair = Pair(path)
    notices = pair.write(pair.latest())
    text, rendered = Pair(path).versions()
    assert text is rendered
    return notices


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def kept(notices):
    """The text of the copies that these notices name."""
    return "".join(Path(notice.split(" kept as ")[1]).read_text() for notice in notices)


def sources(notebook):
    return [(cell.cell_type, cell.source) for cell in notebook.cells]


def server(kind=PairedContents, root="."):
    manager = kind(root_dir=root)
    manager.notary.db_file = ":memory:"
    return manager


class Tab:
    """A notebook open in Lab."""

    def __init__(self, path=IPYNB, **options):
        self.server, self.path = server(**options), str(path)
        self.notebook = asyncio.run(self.server.get(self.path, type="notebook"))["content"]

    def save(self, old="", new="", path=None):
        for cell in self.notebook.cells:
            cell.source = cell.source.replace(old, new)
        model = {"type": "notebook", "content": nbformat.from_dict(self.notebook)}
        return asyncio.run(self.server.save(model, path or self.path)).get("notices")


@pytest.mark.parametrize("older", [MD, IPYNB])
def test_an_edit_to_the_md_wins_whatever_the_timestamps(older):
    edit(MD, "Second line.", "Edited.")
    os.utime(older, (0, 0))
    sync()
    assert "Edited." in IPYNB.read_text()


def test_an_edit_to_the_ipynb_wins_and_the_old_text_is_kept():
    edit(IPYNB, "Second line.", "Edited.")
    assert kept(sync()) == TEXT
    assert MD.read_text() == TEXT.replace("Second line.", "Edited.")


@pytest.mark.parametrize("then", [MD, IPYNB])
@pytest.mark.parametrize("rewritten", ["First line.", "Reworded."])
def test_a_line_saved_in_lab_can_be_undone_or_reworded_outside(then, rewritten):
    assert Tab().save("First line.", "From Lab.") == []
    edit(then, "From Lab.", rewritten)
    assert "From Lab." in kept(sync())
    assert MD.read_text() == TEXT.replace("First line.", rewritten)


@pytest.mark.parametrize("deleted", ["\nOne.", "\nOne.\nTwo."])
def test_lines_added_through_stock_jupytext_and_deleted_in_the_md_do_not_come_back(deleted):
    Tab(kind=jupytext.AsyncTextFileContentsManager).save("First line.", "First line.\nOne.\nTwo.")
    os.utime(IPYNB, (0, 0))
    edit(MD, deleted, "")
    with pytest.raises(PairError, match="both edited"):
        sync()


def test_restoring_an_old_ipynb_keeps_the_md():
    old = IPYNB.read_text()
    edit(MD, "Second line.", "Edited.")
    sync()
    IPYNB.write_text(old)
    sync()
    assert "Edited." in IPYNB.read_text()


@pytest.mark.parametrize("winner", ["Mine.", "Yours."])
def test_edits_to_both_files_stop_with_advice_that_works(winner):
    edit(MD, "First line.", "Mine.")
    edit(IPYNB, "Last line.", "Yours.")
    before = snapshot()
    with pytest.raises(HTTPError) as stop:
        Tab()
    assert snapshot() == before
    if winner == "Mine.":
        command = re.search("of the .md: (.*)", stop.value.log_message)[1]
        subprocess.run(f"'{ROOT}'/{command}", shell=True, check=True)
    else:
        MD.unlink()
    sync()
    assert re.findall(r"Mine\.|Yours\.", MD.read_text()) == [winner]


def test_merge_markers_are_not_rendered():
    edit(MD, "Last line.", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs")
    with pytest.raises(PairError, match="conflict markers"):
        sync()


def test_an_edit_made_during_a_render_is_kept():
    pair = Pair(MD)
    notebook = pair.latest()
    edit(IPYNB, "Last line.", "Meanwhile.")
    with pytest.raises(PairError, match="saved meanwhile"):
        pair.write(notebook)
    assert "Meanwhile." in IPYNB.read_text()


def test_ids_slide_types_and_pasted_pictures_outlive_edits_to_the_md():
    tab = Tab()
    tab.notebook.cells[0].attachments = PICTURE
    tab.notebook.cells[0].metadata.slideshow = {"slide_type": "slide"}
    tab.save("Second line.", "![](attachment:dot.png)")
    edit(MD, "First line.", "```python\n1\n```\n\nFirst line.")
    sync()
    cells = nbformat.read(IPYNB, 4).cells
    assert [cell.id for cell in cells[1:]] == [cell.id for cell in tab.notebook.cells]
    assert cells[1].metadata.slideshow == {"slide_type": "slide"}
    edit(MD, "![](attachment:dot.png)", "")
    edit(MD, "Last line.", "Moved: ![](attachment:dot.png)")
    sync()
    assert nbformat.read(IPYNB, 4).cells[-1].attachments == PICTURE


AWKWARD = ["```", "```python", "~~~", "---", "a: b: c", "%%bash", "", "    x", "text", "# %%"]
BEYOND_MARKDOWN = ["<!-- #endregion -->", "%%python", "a\u2028b", "<<<<<<< HEAD"]


@pytest.mark.parametrize("lines", [AWKWARD, AWKWARD + BEYOND_MARKDOWN])
def test_any_notebook_reopens_as_it_was_saved(lines):
    rng, tab = random.Random(1), Tab()
    for _ in range(60):
        kinds = rng.choices([new_markdown_cell, new_code_cell, new_raw_cell], [3, 2, 1], k=3)
        cells = [kind("\n".join(rng.choices(lines, k=rng.randrange(5)))) for kind in kinds]
        tab.notebook.cells = cells[: rng.randint(1, 3)]
        assert tab.save() == []
        assert sources(Tab(rng.choice([MD, IPYNB])).notebook) == sources(tab.notebook)


@pytest.mark.parametrize(
    "cells",
    [
        [new_markdown_cell("An open\n```\nfence, x"), new_code_cell("1"), new_markdown_cell("End")],
        [new_markdown_cell("---\nA: title: x\n---"), new_code_cell("1")],
        [new_raw_cell("---\ntitle: x\n---"), new_code_cell("1")],
        [new_code_cell("%%bash\necho x")],
    ],
)
def test_awkward_cells_outlive_an_edit_to_the_md(cells):
    Pair(MD).write(new_notebook(cells=cells))
    edit(MD, " x\n", " y\n")
    expected = [(cell.cell_type, cell.source.replace(" x", " y")) for cell in cells]
    assert sources(Tab().notebook) == expected


@pytest.mark.parametrize("name, edited", [("usual", ".md"), ("usual", ".ipynb"), ("awkward", "")])
def test_pairs_stored_by_version_0_1_open_whole(name, edited):
    shutil.copytree(ROOT / "tests/data/released", "notebooks", dirs_exist_ok=True)
    path = Path(f"notebooks/{name}.ipynb")
    expected = nbformat.read(path, 4)
    assert "agreed_lines" in expected.metadata
    if edited:
        edit(path.with_suffix(edited), "Last line.", "Edited.")
        expected.cells[-1].source = "Edited."
    assert Tab(path).save() is not None
    stored = nbformat.read(path, 4)
    assert stored.cells == expected.cells
    assert "agreed_lines" not in stored.metadata
    edit(path.with_suffix(".md"), expected.cells[-1].source, "Again.")
    assert sources(Tab(path).notebook) == [*sources(expected)[:-1], ("markdown", "Again.")]


def test_opening_writes_nothing_and_saving_unchanged_changes_nothing():
    before = snapshot()
    assert (Tab().save(), snapshot()) == ([], before)
    edit(MD, "First line.", "Edited.")
    before = snapshot()
    assert "Edited." in Tab().notebook.cells[0].source
    assert snapshot() == before


@pytest.mark.parametrize("opened", [MD, IPYNB])
def test_stock_jupytext_opens_what_we_write(opened):
    edit(MD, "First line.", "Edited.\n")
    os.utime(MD, (0, 0))
    sync()
    assert (
        "Edited."
        in Tab(opened, kind=jupytext.AsyncTextFileContentsManager).notebook.cells[0].source
    )


@pytest.mark.parametrize("edited", [MD, IPYNB])
@pytest.mark.parametrize("root", [".", "notebooks"])
def test_a_save_over_an_outside_edit_keeps_a_copy_once(edited, root):
    edit(edited, "First line.", "Before opening.")
    tab = Tab(IPYNB.relative_to(root), root=root)
    assert "Before opening." in tab.notebook.cells[0].source
    edit(edited, "Second line.", "Outside.")
    assert "Outside." in kept(tab.save("Last line.", "Typed."))
    assert tab.save("Typed.", "Typed on.") == []


def test_a_tab_has_not_seen_what_another_saved():
    first, second = Tab(), Tab(MD)
    first.save("First line.", "One.")
    assert "One." in kept(second.save("Last line.", "Two."))


def test_labs_text_editor_keeps_a_copy_of_an_outside_edit():
    def save(text):
        model = {"type": "file", "format": "text", "content": text}
        return asyncio.run(server().save(model, str(MD)))["notices"]

    assert asyncio.run(server().get(str(MD), type="file"))["content"] == TEXT
    assert save("One.") == save("Two.") == []
    MD.write_text("Outside.")
    assert kept(save("Three.")) == "Outside."


@pytest.mark.parametrize("target", ["draft.ipynb", "draft.md", "other.md", "other.txt"])
def test_a_rename_moves_both_files_or_neither(target):
    Path("notebooks/draft.md").write_text("A draft.")
    before = snapshot()
    with pytest.raises(HTTPError, match=r"400.*(taken|must end)"):
        asyncio.run(server().rename(str(IPYNB), f"notebooks/{target}"))
    assert snapshot() == before
    asyncio.run(server().rename(str(IPYNB), "notebooks/mine/new.ipynb"))
    assert sorted(os.listdir("notebooks/mine")) == ["new.ipynb", "new.md"]
    assert not Pair(MD).stored


def test_copies_and_new_notebooks_leave_a_draft_its_name():
    for name in ("tiny", "Untitled"):
        Path(f"notebooks/mine/{name}.md").write_text("A draft.")
    copy = asyncio.run(server().copy(str(IPYNB), "notebooks/mine"))
    new = asyncio.run(server().new_untitled("/notebooks/mine", "notebook"))
    assert copy["path"] == "notebooks/mine/tiny-Copy1.ipynb"
    assert new["path"] == "notebooks/mine/Untitled1.ipynb"
    assert Path("notebooks/mine/tiny-Copy1.md").read_text() == TEXT
    assert "opened_as" not in Path(copy["path"]).read_text()
    assert not REPLACED.exists()


def test_reverting_to_a_checkpoint_reverts_both_files():
    checkpoint = asyncio.run(server().create_checkpoint(str(IPYNB)))
    Tab().save("First line.", "Autosaved.")
    asyncio.run(server().restore_checkpoint(checkpoint["id"], str(IPYNB)))
    assert MD.read_text() == TEXT


def test_the_check_catches_a_drifted_pair_and_writes_nothing():
    main("check")
    edit(IPYNB, "6 * 7", "6 * 8")
    with pytest.raises(PairError, match="differ for tiny"):
        main("check")
    assert MD.read_text() == TEXT


def test_a_saved_widget_leaves_its_still():
    tab = Tab()
    data = {WIDGET: {"model_id": "a"}, "image/png": "AAAA"}
    tab.notebook.cells[1].outputs = [new_output("display_data", data)]
    tab.save()
    assert nbformat.read(IPYNB, 4).cells[1].outputs[0].data == {"image/png": "AAAA"}


@pytest.mark.parametrize(
    "asked, found",
    [
        ("1_first", "1_first"),
        ("first", "1_first"),
        ("notebooks/1_first.ipynb", "1_first"),
        ("tiny.md", "tiny"),
        ("my notes (v1.2)", "mine/my notes (v1.2)"),
        ("mine/1_first", "mine/1_first"),
    ],
)
def test_a_notebook_is_found_with_or_without_its_number(asked, found):
    for name in ("1_first", "2_tiny", "mine/1_first", "mine/my notes (v1.2)"):
        Path(f"notebooks/{name}.md").touch()
    assert [pair.md for pair in find_pairs(asked)] == [Path(f"notebooks/{found}.md")]
    with pytest.raises(PairError, match="There are: 1_first, 2_tiny, tiny"):
        find_pairs("irst")


def test_make_renders_a_readers_notebook_only_by_name_and_with_its_figures():
    mine = Path("notebooks/mine/Ann's notes.md")
    mine.write_text(TEXT + "\n```python\nimport matplotlib.pyplot as plt\nplt.plot([1]);\n```\n")
    Path("notebooks/images").mkdir()
    Path(".venv").symlink_to(ROOT / ".venv")
    make = ["make", f"--file={ROOT}/Makefile", "--assume-old=.venv/ready-render", "render"]
    environment = ENVIRONMENT | {"MPLBACKEND": "Agg"}
    subprocess.run([*make, f"NOTEBOOK={mine.stem}"], env=environment, check=True)
    assert "image/png" in mine.with_suffix(".ipynb").read_text()
    assert Path("notebooks", IMAGE).exists() and not IMAGE.exists()
    mine.write_text("```python\n1 / 0\n```")
    subprocess.run(make, env=environment, check=True)
    assert IMAGE.exists()


def test_rendering_is_repeatable_and_a_failing_cell_changes_nothing():
    edit(MD, "print(answer)", 'Path("kept.txt").write_text(str(answer))\nprint(answer)')
    assert render("tiny").returncode == 0
    assert IMAGE.read_text() == Path("notebooks/kept.txt").read_text() == "42"
    before = snapshot()
    assert (render().returncode, snapshot()) == (0, before)

    edit(MD, "6 * 7", "6 * 8")
    edit(MD, "print(answer)", "1 / 0")
    before, result = snapshot(), render()
    assert (result.returncode, snapshot()) == (1, before)
    assert "ZeroDivisionError" in result.stdout


def test_ctrl_c_changes_nothing_and_ends_the_kernel(tmp_path_factory):
    started = tmp_path_factory.mktemp("signal") / "pid"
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


@pytest.mark.parametrize("name", ["tiny", "1_tiny"])
def test_the_documented_update_keeps_notes_and_pictures_through_a_conflict(name, tmp_path_factory):
    manual = (ROOT / "docs/editing.md").read_text().split("## Taking an update")[1]
    pull, settle = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[:2]
    identity = {
        f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
    }

    def shell(commands):
        return subprocess.run(["sh", "-ec", commands], env=ENVIRONMENT | identity).returncode

    for name in (".gitignore", "Makefile"):
        shutil.copy(ROOT / name, name)
    clone = tmp_path_factory.mktemp("clone")
    assert render().returncode == 0
    assert shell(f"git init -q; git add .; git commit -qm Start; git clone -q . '{clone}'") == 0
    edit(MD, "First line.", "Their line.")
    edit(MD, "6 * 7", "6 * 8")
    md = MD.rename(MD.with_stem(name))
    IPYNB.unlink()
    assert render().returncode == 0
    if name != "tiny":
        # So different that git does not know it again.
        rebuilt = nbformat.read(md.with_suffix(".ipynb"), 4)
        rebuilt.cells[1].outputs[0].text = "A long new output.\n" * 200
        nbformat.write(rebuilt, md.with_suffix(".ipynb"))
    assert shell("git add .; git commit -qm Update") == 0

    os.chdir(clone)
    Path(".venv").symlink_to(ROOT / ".venv")
    tab = Tab()
    tab.notebook.cells[-1].update(source="![](attachment:dot.png)", attachments=PICTURE)
    tab.save("First line.", "My line.")
    IMAGE.write_text("run here")
    assert shell(pull) == 1
    md.write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", md.read_text()))
    move = f"mv {IPYNB} {md.with_suffix('.ipynb')}; " if name != "tiny" else ""
    assert shell(settle.replace("make ", f"{move}make --assume-old=.venv/ready-render ")) == 0

    cells = nbformat.read(md.with_suffix(".ipynb"), 4).cells
    assert cells[0].source.startswith("My line.\nTheir line.")
    assert (cells[-1].attachments, IMAGE.read_text()) == (PICTURE, "48")
    assert subprocess.check_output(["git", "status", "--porcelain", "-uno"]) == b""
    assert not Path(".git/MERGE_HEAD").exists()
