"""JupyterLab as `make lab` starts it, driven in Chromium."""

import os
import re
import signal
import subprocess
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from oracles import ROOT
from PIL import Image
from playwright.sync_api import expect

from scripts.pairs import Pair

pytestmark = pytest.mark.browser

NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.md"))
FIRST, SECOND = "1_trinomial_likelihood", "4_cubic_uniform_mle"
SCREENSHOTS = ROOT / "build/screenshots"
SHOWN = ".jp-Document:not(.lm-mod-hidden, [style*='content-visibility: hidden'])"
NOTEBOOK = f".jp-NotebookPanel{SHOWN}"
# Reuse the environment that runs this test.
MAKE = ["make", "--assume-old=.venv/ready-lab", "--assume-old=.venv/ready-render"]
AUTOSAVE_SECONDS = 3
TINY = "# Tiny\n\nFirst line.\n\n```python\nanswer = 42\n```\n"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def lab(checkout, tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyter")
    (checkout / ".venv").symlink_to(ROOT / ".venv")
    settings = home / "settings/@jupyterlab/docmanager-extension/plugin.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(f'{{"autosaveInterval": {AUTOSAVE_SECONDS}}}')
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "XDG_DATA_HOME": str(home),
        # Neither may get in the way.
        "MPLBACKEND": "Agg",
        "JUPYTER_CONFIG_DIR": str(home),
        "PYTHONPATH": str(checkout),
    }
    del environment["TQDM_DISABLE"]
    (home / "jupyter_server_config.py").write_text("c.ServerApp.root_dir = 'notebooks'")
    options = "--no-browser" + (" --allow-root" if os.geteuid() == 0 else "")
    log = home / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [*MAKE, "lab", f"LAB_OPTIONS={options}"],
            cwd=checkout,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 120
        pattern = r"(http://127\.0\.0\.1:\d+)\S*token=(\w{40,})"
        while not (address := re.search(pattern, log.read_text())):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield address.groups()
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait(60)


@pytest.fixture
def page(browser, lab):
    page = browser.new_page(viewport={"width": 1300, "height": 1500})
    address, token = lab
    page.goto(f"{address}/lab/tree/notebooks?reset&token={token}")
    yield page
    for session in page.request.get(f"{address}/api/sessions?token={token}").json():
        page.request.delete(f"{address}/api/sessions/{session['id']}?token={token}")
    page.close()


@pytest.fixture
def tiny(checkout):
    """The .md of a pair that is in step. Whatever else a test leaves in notebooks/ is removed."""
    before = set(checkout.glob("notebooks/*"))
    md = checkout / "notebooks/9_tiny.md"
    md.write_text(TINY)
    pair = Pair(md)
    pair.write(pair.latest())
    yield md
    for path in set(checkout.glob("notebooks/[!.]*")) - before:
        path.unlink()


def listed(page, name):
    return page.locator(".jp-DirListing-item").get_by_text(name, exact=True)


def open_notebook(page, file_name):
    listed(page, file_name).dblclick()
    expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_have_text(file_name)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    return page.locator(NOTEBOOK)


def menu(page, name, item):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(name, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def answer(page, button, typed=None):
    if typed:
        page.locator(".jp-Dialog input").fill(typed)
    page.locator(".jp-Dialog").get_by_role("button", name=button, exact=True).click()


def type_in_code(page, text):
    page.locator(f"{NOTEBOOK} .jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.type(text)


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)


def run_all(page):
    notebook = page.locator(NOTEBOOK)
    menu(page, "Run", "Run All Cells")
    expect(notebook.locator(".jp-InputPrompt", has_text="*").first).to_be_attached()
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)


def kept(page, checkout):
    """The text of the copy that Lab's notice names."""
    notice = page.locator(".jp-toast-message", has_text="kept as").first.inner_text()
    return (checkout / notice.split("kept as ")[1]).read_text()


def tracked(checkout):
    files = [*checkout.glob("notebooks/*.*"), *checkout.glob("images/*")]
    return {path: path.stat().st_mtime_ns for path in files if path.is_file()}


def expect_at_top(page, heading):
    """The heading shows, and still does once pictures and formulas have taken their room."""
    expect(heading).to_be_in_viewport()
    page.wait_for_timeout(1000)
    expect(heading).to_be_in_viewport(timeout=1)


def expect_pictures(page):
    page.wait_for_function(
        "s => [...document.querySelectorAll(s)].every(image => image.naturalWidth > 0)",
        arg=f"{NOTEBOOK} .jp-RenderedHTMLCommon img, {NOTEBOOK} .jp-RenderedImage img",
    )


def check_reads_well(page, path):
    notebook = open_notebook(page, path.name)
    notebook.locator(".jp-MarkdownOutput").get_by_role("link", name="Exercises").click()
    expect_at_top(page, notebook.locator("h2", has_text="Exercises"))
    prose = re.sub(r"```.*?```", "", path.with_suffix(".md").read_text(), flags=re.DOTALL)
    formulas = re.findall(r"\$\$.*?\$\$|\$.*?\$", prose, flags=re.DOTALL)
    expect(notebook.locator(".jp-MarkdownOutput mjx-container")).to_have_count(len(formulas))
    expect(notebook.locator("mjx-merror")).to_have_count(0)
    assert "$" not in "".join(notebook.locator(".jp-MarkdownOutput").all_text_contents())
    expect(notebook.locator(".jp-MarkdownOutput img")).to_have_count(prose.count("!["))
    figures = path.with_suffix(".ipynb").read_text().count('"image/png"')
    expect(notebook.locator(".jp-RenderedImage img")).to_have_count(figures)
    expect_pictures(page)
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    page.screenshot(path=SCREENSHOTS / f"{path.name}.png")


def test_lab_asks_for_its_token(lab):
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(f"{lab[0]}/api/contents")


@pytest.mark.parametrize("name", [f"{name}.ipynb" for name in NAMES] + [f"{NAMES[0]}.md"])
def test_a_double_click_opens_a_typeset_notebook_and_changes_nothing(page, checkout, name):
    before = tracked(checkout)
    check_reads_well(page, checkout / "notebooks" / name)
    page.wait_for_timeout(1000 * AUTOSAVE_SECONDS)
    assert page.locator(".lm-TabBar-tab.jp-mod-dirty").count() == 0
    assert tracked(checkout) == before


def test_contents_links_work_in_a_second_notebook(page):
    for name in (FIRST, SECOND):
        notebook = open_notebook(page, f"{name}.ipynb")
    for title in ("Exercises", "Your own"):
        notebook.locator(".jp-MarkdownOutput li").get_by_role("link", name=title).click()
        expect_at_top(page, notebook.locator("h2", has_text=title))


def test_links_land_in_the_manual_and_in_other_notebooks(tiny, page, checkout):
    filler = "Text.\n\n" * 200
    (checkout / "docs/far.md").write_text(
        f'# Far\n\n{filler}<a id="end"></a>\n\n## End\n\n{filler}'
    )
    links = f"[readme](../README.md) [far](../docs/far.md#end) [other]({SECOND}.ipynb#exercises)"
    tiny.write_text(f"{links}\n\n{TINY}")
    for link, heading in [
        ("readme", "Likelihood notebooks"),
        ("far", "End"),
        ("other", "Exercises"),
    ]:
        open_notebook(page, tiny.name).get_by_role("link", name=link).click()
        shown = NOTEBOOK if link == "other" else f"{SHOWN} .jp-MarkdownViewer"
        expect_at_top(page, page.locator(shown).get_by_role("heading", name=heading))
        assert page.locator(".jp-Dialog").count() == 0


@pytest.mark.parametrize("name", [FIRST, SECOND])
def test_a_readers_copy_runs_with_sliders_and_leaves_the_project_alone(page, checkout, name):
    before = tracked(checkout)
    listed(page, f"{name}.ipynb").click(button="right")
    page.locator(".lm-Menu-itemLabel").get_by_text("Duplicate", exact=True).click()
    expect(page.locator(".jp-toast-message")).to_contain_text(f"notebooks/mine/{name}.ipynb")
    listed(page, "mine").dblclick()
    expect(listed(page, "mine")).to_have_count(0)
    notebook = open_notebook(page, f"{name}.ipynb")
    expect_pictures(page)
    figures = notebook.locator(".jp-RenderedImage img").count()
    run_all(page)
    picture = notebook.locator("img.widget-image")
    picture.scroll_into_view_if_needed()
    expect(notebook.locator(".jp-RenderedImage img")).to_have_count(figures - 1)

    def changes(action):
        source, before = picture.get_attribute("src"), picture.screenshot()
        action()
        expect(picture).not_to_have_attribute("src", source)
        return picture.screenshot() != before

    for slider in notebook.locator(".noUi-handle").all():
        assert changes(lambda slider=slider: slider.press("ArrowRight"))
    assert changes(notebook.get_by_role("button", name="New sample").click)
    page.screenshot(path=SCREENSHOTS / f"{name}.sliders.png")
    assert tracked(checkout) == before


def test_a_copy_keeps_its_links(page, checkout):
    (checkout / "notebooks/mine/0_copy.md").write_text(f"[on]({SECOND}.ipynb#exercises)")
    listed(page, "mine").dblclick()
    notebook = open_notebook(page, "0_copy.md")
    notebook.get_by_role("link", name="on", exact=True).click()
    expect_at_top(page, notebook.locator("h2", has_text="Exercises"))


def test_sliders_give_way_to_their_still_under_a_new_kernel(tiny, page):
    tiny.write_text(
        "```python\nfrom helpers import animations\nanimations.trinomial_explorer()\n```"
    )
    notebook = open_notebook(page, tiny.name)
    for reload in (False, True):
        run_all(page)
        expect(notebook.locator("img.widget-image")).to_be_visible()
        save(page)
        menu(page, "Kernel", "Restart Kernel…")
        answer(page, "Confirm Kernel Restart")
        if reload:
            page.reload()
        expect(notebook.locator(".jp-RenderedImage img")).to_be_visible()
        expect(notebook).not_to_contain_text("model not found")


def test_a_rerun_cell_refreshes_its_picture_and_leaves_no_pink_band(tiny, page, checkout):
    code = """import time
from PIL import Image
from helpers._progress import progress
for _ in progress(range(6), 6, "Drawing"):
    time.sleep(0.5)
Image.new("RGB", (20, 10)).save("../images/tiny.gif")"""
    Image.new("RGB", (10, 10)).save(checkout / "images/tiny.gif")
    tiny.write_text(f"![A picture](../images/tiny.gif)\n\n```python\n{code}\n```")
    notebook = open_notebook(page, tiny.name)
    expect(notebook.get_by_alt_text("A picture")).to_have_js_property("naturalWidth", 10)
    run_all(page)
    expect(notebook.get_by_alt_text("A picture")).to_have_js_property("naturalWidth", 20)
    assert notebook.locator("[data-mime-type='application/vnd.jupyter.stdout']").count() == 1
    assert notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_typing_through_an_autosave_loses_neither_text(tiny, page, checkout):
    open_notebook(page, "9_tiny.ipynb")
    tiny.write_text(TINY + "\nFrom outside.\n")
    type_in_code(page, " # typed")
    expect(page.locator(".jp-Dialog")).to_contain_text("File Changed")
    page.keyboard.type(" on")
    assert "From outside." in kept(page, checkout)
    assert "# typed" in tiny.read_text()
    page.screenshot(path=SCREENSHOTS / "kept.png", animations="disabled")


def test_two_browser_tabs_lose_neither_text(tiny, page, browser, lab, checkout):
    other = browser.new_page()
    other.goto(f"{lab[0]}/lab/workspaces/other/tree/notebooks?token={lab[1]}")
    for tab in (page, other):
        open_notebook(tab, "9_tiny.ipynb")
    type_in_code(other, " # there")
    save(other)
    other.close()
    type_in_code(page, " # here")
    answer(page, "Overwrite")
    assert "# there" in kept(page, checkout)
    assert "# here" in tiny.read_text()


def test_a_scratch_notebook_goes_to_the_readers_folder_and_renders_by_name(page, checkout):
    before = tracked(checkout)
    page.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    expect(page.locator(".jp-toast-message")).to_contain_text("notebooks/mine/Untitled.ipynb")
    type_in_code(page, "import matplotlib.pyplot as plt; plt.plot([1, 2]);")
    menu(page, "File", "Rename Notebook…")
    answer(page, "Rename File", "my notes.ipynb")
    expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_have_text("my notes.ipynb")
    save(page)
    render = [*MAKE, "render", "NOTEBOOK=my notes"]
    subprocess.run(render, cwd=checkout, env=os.environ | {"MPLBACKEND": "Agg"}, check=True)
    menu(page, "File", "Reload Notebook from Disk")
    expect(page.locator(f"{NOTEBOOK} .jp-RenderedImage img")).to_be_visible()
    assert tracked(checkout) == before
    subprocess.run(["git", "init", "-q"], cwd=checkout, check=True)
    listing = ["git", "status", "--porcelain", "--untracked-files=all"]
    assert not re.search(b"notebooks/(mine|images)", subprocess.check_output(listing, cwd=checkout))


def test_a_rename_and_a_save_lose_neither_text(tiny, page, checkout):
    open_notebook(page, "9_tiny.ipynb")
    tiny.write_text(TINY + "\nFrom outside.\n")
    menu(page, "File", "Rename Notebook…")
    answer(page, "Rename File", "9_renamed.ipynb")
    expect(listed(page, "9_renamed.md")).to_be_visible()
    type_in_code(page, " # typed")
    save(page)
    assert "From outside." in kept(page, checkout)
    assert "# typed" in tiny.with_stem("9_renamed").read_text()


def test_a_draft_outlives_a_rename_and_a_save_as_onto_its_name(tiny, page, checkout):
    draft = tiny.with_stem("draft")
    draft.write_text("A draft.")
    open_notebook(page, "9_tiny.ipynb")
    before = tracked(checkout)
    menu(page, "File", "Rename Notebook…")
    answer(page, "Rename File", "draft.ipynb")
    expect(page.locator(".jp-toast-message")).to_contain_text("the name draft is taken")
    menu(page, "File", "Save Notebook As…")
    answer(page, "Save", "notebooks/draft.ipynb")
    expect(page.locator(".jp-Dialog")).to_contain_text("already exists")
    assert tracked(checkout) == before
    answer(page, "Overwrite")
    assert kept(page, checkout) == "A draft."


def test_a_line_saved_in_lab_can_be_reworded_in_an_editor(tiny, page):
    notebook = open_notebook(page, "9_tiny.ipynb")
    type_in_code(page, " # typed in Lab")
    save(page)
    tiny.write_text(tiny.read_text().replace("typed in Lab", "reworded"))
    menu(page, "File", "Reload Notebook from Disk")
    expect(notebook).to_contain_text("# reworded")


def test_a_line_that_stock_jupytext_added_and_an_editor_deleted_stops_lab_in_words(tiny, page):
    tiny.write_text(TINY + "\nOne.\nTwo.\n")
    subprocess.run([sys.executable, "-m", "jupytext", "--sync", tiny], check=True)
    tiny.write_text(TINY + "\nOne.\n")
    listed(page, tiny.name).dblclick()
    expect(page.locator(".jp-Dialog")).to_contain_text("were both edited")
    page.screenshot(path=SCREENSHOTS / "refused.png")


def test_awkward_cells_reopen_as_saved(tiny, page):
    texts = [new_markdown_cell("---\nA: b: c\n---"), new_markdown_cell("An open\n```\nfence")]
    cells = [*texts, new_code_cell("%%bash\necho")]
    tiny.unlink()
    nbformat.write(new_notebook(cells=cells), tiny.with_suffix(".ipynb"))
    notebook = open_notebook(page, "9_tiny.ipynb")
    type_in_code(page, " typed")
    save(page)
    tiny.write_text(tiny.read_text().replace("typed", "reworded"))
    page.reload()
    expect(notebook.locator(".jp-CodeCell .cm-line")).to_have_text(["%%bash", "echo reworded"])
    expect(notebook.locator(".jp-MarkdownCell")).to_have_count(2)
