"""JupyterLab as `make lab` starts it, driven in Chromium."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from oracles import ROOT
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.browser

NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.md"))
SCREENSHOTS = ROOT / "build/screenshots"
NOTEBOOK = ".jp-NotebookPanel:not(.lm-mod-hidden)"
# Reuse the environment that runs this test.
MAKE = ["make", "--assume-old=.venv/ready-lab", "--assume-old=.venv/ready-render"]
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def lab(checkout, tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyter")
    (checkout / ".venv").symlink_to(ROOT / ".venv")
    # Draw every cell at once, so that all of them can be checked.
    settings = home / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    environment = os.environ | {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_DATA_DIR": str(home / "data"),
    }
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


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "Install chromium, or set CHROMIUM to the path of a Chrome-like browser."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def page(browser, lab):
    page = browser.new_page(viewport={"width": 1300, "height": 1500})
    address, token = lab
    page.goto(f"{address}/lab/tree/notebooks?reset&token={token}")
    yield page
    for session in page.request.get(f"{address}/api/sessions?token={token}").json():
        page.request.delete(f"{address}/api/sessions/{session['id']}?token={token}")
    page.close()


def open_notebook(page, file_name):
    page.locator(".jp-DirListing-item").get_by_text(file_name, exact=True).dblclick()
    notebook = page.locator(NOTEBOOK)
    expect(notebook.locator("h1")).to_be_visible()
    return notebook


def menu(page, name, item):
    page.locator(".lm-MenuBar-itemLabel").get_by_text(name, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def check_reads_well(page, path):
    notebook = open_notebook(page, path.name)
    prose = re.sub(r"```.*?```", "", path.with_suffix(".md").read_text(), flags=re.DOTALL)
    formulas = re.findall(r"\$\$.*?\$\$|\$.*?\$", prose, flags=re.DOTALL)
    expect(notebook.locator(".jp-MarkdownOutput mjx-container")).to_have_count(len(formulas))
    expect(notebook.locator("mjx-merror")).to_have_count(0)
    assert "$" not in "".join(notebook.locator(".jp-MarkdownOutput").all_text_contents())
    expect(notebook.locator(".jp-MarkdownOutput img")).to_have_count(prose.count("!["))
    expect(notebook.locator(".jp-RenderedImage img").nth(3)).to_be_attached()
    page.wait_for_function(
        "s => [...document.querySelectorAll(s)].every(image => image.naturalWidth > 0)",
        arg=f"{NOTEBOOK} .jp-RenderedHTMLCommon img, {NOTEBOOK} .jp-RenderedImage img",
    )
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    page.screenshot(path=SCREENSHOTS / f"{path.name}.png")
    notebook.locator(".jp-MarkdownOutput").get_by_role("link", name="Exercises").click()
    expect(notebook.locator("h2", has_text="Exercises")).to_be_in_viewport()


def test_lab_asks_for_its_token(lab):
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(f"{lab[0]}/api/contents")


@pytest.fixture(scope="module", params=["as cloned", "after a render"])
def notebooks(request, checkout, lab):
    if request.param == "after a render":
        subprocess.run([*MAKE, "render"], cwd=checkout, check=True)
        # As after a render or a pull that changes only outputs.
        for path in checkout.glob("notebooks/*.md"):
            os.utime(path, (0, 0))
    return checkout / "notebooks"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("suffix", [".md", ".ipynb"])
def test_a_double_click_opens_a_typeset_notebook(notebooks, page, name, suffix):
    check_reads_well(page, notebooks / f"{name}{suffix}")


@pytest.mark.parametrize("name", ["1_trinomial_likelihood", "4_cubic_uniform_mle"])
def test_running_a_notebook_brings_sliders_that_redraw(page, name):
    notebook = open_notebook(page, f"{name}.ipynb")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    menu(page, "Run", "Run All Cells")
    picture = notebook.locator("img.widget-image")
    expect(picture).to_be_attached()
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)
    picture.scroll_into_view_if_needed()

    def changes(action):
        source, before = picture.get_attribute("src"), picture.screenshot()
        action()
        expect(picture).not_to_have_attribute("src", source)
        return picture.screenshot() != before

    for slider in notebook.locator(".noUi-handle").all():
        assert changes(lambda slider=slider: slider.press("ArrowRight"))
    assert changes(notebook.get_by_role("button", name="New sample").click)
    page.screenshot(path=SCREENSHOTS / f"{name}.sliders.png")


def test_a_line_saved_in_lab_can_be_reworded_in_an_editor(page, checkout):
    md = Path(checkout, "notebooks/5_cubic_uniform_general.md")
    notebook = open_notebook(page, "5_cubic_uniform_general.ipynb")
    notebook.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("  # typed in Lab")
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "contents" in response.url
    ):
        page.keyboard.press("Control+s")
    md.write_text(md.read_text().replace("typed in Lab", "reworded in an editor"))
    subprocess.run(
        [ROOT / ".venv/bin/python", "-m", "scripts.pairs", "sync"], cwd=checkout, check=True
    )
    assert "reworded in an editor" in md.with_suffix(".ipynb").read_text()
