"""The site as `make site` builds it, served from a subfolder and driven in Chromium."""

import contextlib
import functools
import io
import re
import subprocess
import sys
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import imageio.v3 as iio
import nbformat
import numpy as np
import pytest
from oracles import ROOT
from PIL import Image, ImageSequence
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SITE = ROOT / "build/site"
SCREENSHOTS = ROOT / "build/screenshots/site"
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *ROOT.glob("CHANGELOG.md")]
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1400, "height": 900}}
# Grey levels by which two encodings of one picture may differ, once reduced.
CODEC_NOISE = 5
SIZES = ["10", "30", "100", "300", "1000"]
LESSON = ROOT / "notebooks/1_trinomial_likelihood.ipynb"
expect.set_options(timeout=30_000)


def name_of(path):
    return path.stem


def page_of(path):
    return path.relative_to(ROOT).with_suffix(".html").as_posix()


def prose_of(path):
    return re.sub(r"```.*?```|`.*?`", "", path.with_suffix(".md").read_text(), flags=re.DOTALL)


def build(folder):
    command = [sys.executable, "-m", "website.build"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


class Host(SimpleHTTPRequestHandler):
    """Sends the part of a file that a browser asks for, as most hosts do."""

    def do_GET(self):
        if not (part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            return super().do_GET()
        content = Path(self.translate_path(self.path)).read_bytes()
        first, last = int(part[1]), int(part[2] or len(content) - 1)
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(content)}")
        self.send_header("Content-Length", str(last + 1 - first))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(content[first : last + 1])


@contextlib.contextmanager
def serving(host):
    handler = functools.partial(host, directory=ROOT)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/build/site/"
        server.shutdown()


@pytest.fixture(scope="module")
def address():
    result = build(ROOT)
    assert result.returncode == 0, result.stderr
    with serving(Host) as address:
        yield address


@pytest.fixture
def visit(browser, address):
    """Opens pages, and fails the test on a script error or on a request that leaves the site."""
    contexts, faults = [], []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    def visit(name, site=address, **options):
        contexts.append(context := browser.new_context(**DESKTOP | options))
        context.route(lambda url: not url.startswith((site, "blob:")), block)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda reply: reply.ok or faults.append(reply.url))
        page.goto(site + name)
        if options.get("java_script_enabled", True):
            page.evaluate("async () => { await window.MathJax?.startup.promise }")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def unfold(page):
    for summary in page.locator("article summary").all():
        summary.evaluate("summary => summary.click()")


@pytest.mark.parametrize("device", ["phone", "desktop"])
@pytest.mark.parametrize("path", [ROOT / "index", *NOTEBOOKS, *MANUAL], ids=name_of)
def test_each_page_fits_the_screen_with_its_formulas_and_pictures(visit, path, device):
    options = PHONE if device == "phone" else DESKTOP
    page = visit(page_of(path), reduced_motion="reduce", **options)
    expect(page.locator("details[open]")).to_have_count(0)
    unfold(page)

    if path.suffix:
        formulas = re.findall(r"\$\$.*?\$\$|\$.*?\$", prose_of(path), flags=re.DOTALL)
        expect(page.locator("article mjx-container:visible")).to_have_count(len(formulas))
    # MathJax prints an unknown command in red.
    expect(page.locator("mjx-merror, mjx-mtext[style*=red]")).to_have_count(0)
    text = " ".join(page.locator("article p:not(.cell_output *, :has(code))").all_inner_texts())
    assert not re.search(r"\$|\\[(\[]|\]\(|\*\*", text)

    for image in page.locator("article img").all():
        image.evaluate("image => { image.loading = 'eager'; return image.decode() }")
        assert not re.search(r"^$|\.png$", image.get_attribute("alt"))
    expect(page.locator("img[src$='.gif']")).to_have_count(0)
    if path in NOTEBOOKS:
        figures = path.read_text().count('"image/png": "')
        expect(page.locator(".cell_output > img")).to_have_count(figures)

    # The theme hides what overflows the page, so look for anything that is cut off as well.
    cut_off = page.evaluate(
        """width => {
            const scrolls = e => e && (getComputedStyle(e).overflowX == "auto"
                                       || e.tagName != "ARTICLE" && scrolls(e.parentElement));
            return [...document.querySelectorAll("article *:not(mjx-assistive-mml *, mjx-ext *)")]
                .filter(e => e.getBoundingClientRect().right > width && !scrolls(e.parentElement))
                .map(e => e.outerHTML.slice(0, 200));
        }""",
        width := options["viewport"]["width"],
    )
    assert not cut_off
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=SCREENSHOTS / f"{path.stem}-{device}-{scheme}.png")


def test_every_link_leads_to_a_file_and_an_anchor_of_the_site(visit, address):
    page, anchors, links = visit("index.html", java_script_enabled=False), {}, set()
    for file in SITE.rglob("*.html"):
        page.goto(address + file.relative_to(SITE).as_posix())
        anchors[file] = page.eval_on_selector_all("[id]", "all => all.map(e => e.id)")
        links.update(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"))
    ours = [link for link in links if urlsplit(link).netloc == urlsplit(address).netloc]
    assert len(ours) > 100
    for link in ours:
        name, _, anchor = unquote(link.removeprefix(address)).partition("#")
        assert link.startswith(address) and (SITE / name).is_file(), link
        assert not anchor or anchor in anchors[SITE / name], link


def test_next_leads_through_the_notebooks_in_order_and_then_the_manual(visit, address):
    page = visit("index.html", java_script_enabled=False)
    listed = page.eval_on_selector_all(".reading-order a", "all => all.map(a => a.href)")
    assert listed == [address + page_of(path) for path in NOTEBOOKS]
    for entry in page.locator(".reading-order p").all_inner_texts():
        _, *subject = entry.split("\n")
        assert subject, f"The README's table has no row for {entry}"
    seen = [page.url]
    while (following := page.locator("a.next-page")).count():
        page.goto(following.evaluate("a => a.href"))
        assert page.locator("a.prev-page").evaluate("a => a.href") == seen[-1]
        seen.append(page.url)
    assert seen[1 : len(listed) + 1] == listed
    assert sorted(seen[len(listed) + 1 :]) == sorted(address + page_of(path) for path in MANUAL)


@pytest.mark.parametrize("options", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_shared_link_opens_at_its_section(visit, options):
    page = visit(page_of(LESSON) + "#exercises", **options)
    heading = page.get_by_role("heading", name="Exercises")
    expect(heading).to_be_in_viewport(ratio=1)
    bar = page.locator(".mobile-header").bounding_box()
    assert heading.bounding_box()["y"] >= (bar["height"] if bar else 0)


def test_search_finds_a_notebook(visit):
    page = visit("index.html")
    page.get_by_placeholder("Search").fill("Kullback")
    page.keyboard.press("Enter")
    page.locator(f"#search-results a[href*='{LESSON.stem}']").first.click()
    expect(page.locator("article .highlighted").first).to_have_text("Kullback")


def test_code_is_copied_as_it_runs(visit):
    def first_copied(name, block):
        page = visit(name, permissions=["clipboard-read", "clipboard-write"])
        page.locator(f"{block} .copybtn").first.click()
        expect(page.locator(".copybtn.success")).to_have_count(1)
        expect(page.locator(".cell_output .copybtn")).to_have_count(0)
        return page.evaluate("navigator.clipboard.readText()")

    cells = [cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"]
    assert first_copied(page_of(LESSON), ".cell_input") == cells[0]
    example = re.search(r"```pycon\n(.*?)```", MANUAL[0].read_text(), re.DOTALL)[1]
    typed = re.findall(r"^(?:>>>|\.\.\.) (.*)", example, re.M)
    assert re.findall(".+", first_copied("README.html", ".highlight-pycon")) == typed


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_a_page_offers_its_notebook_and_says_how_to_run_its_sliders(visit, path):
    page = visit(page_of(path), java_script_enabled=False)
    link = page.get_by_role("link", name="Download this notebook")
    assert downloaded(page, link) == (path.name, path.read_bytes())
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    sliders = [source for source in code if re.search(r"(explorer|sliders)\(", source, re.I)]
    notes = page.locator(".cell:has(.cell_output > img) + .aside a[href$='#run-the-notebooks']")
    expect(notes).to_have_count(len(sliders))


def test_the_project_can_be_downloaded_and_imported(visit, tmp_path):
    page = visit("index.html")
    _, archive = downloaded(page, page.get_by_role("link", name="download the project"))
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    (project,) = tmp_path.iterdir()
    assert (project / "Makefile").exists() and (project / LESSON.relative_to(ROOT)).exists()
    code = "import helpers.animations as a; print(a.__file__)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=project, text=True)
    assert Path(found).is_relative_to(project)


def thumbnail(picture):
    return np.asarray(picture.convert("L").resize((160, 80)), np.float32).ravel()


@functools.cache
def video_frames(name):
    frames = iio.imiter(SITE / f"videos/{name}.mp4", plugin="FFMPEG", size=(640, 320))
    return np.array([thumbnail(Image.fromarray(pixels)) for pixels in frames])


def shows(file, name, number):
    """Whether frame `number` is the one most like the picture, or a twin of that one."""
    frames = video_frames(name)
    nearest = frames[((frames - thumbnail(Image.open(file))) ** 2).sum(axis=1).argmin()]
    return np.abs(nearest - frames[number - 1]).max() < CODEC_NOISE


def motion(frames):
    """Each frame's difference from the average, which leaves out how the fixed parts are drawn."""
    moving = frames - frames.mean(axis=0)
    return moving / np.linalg.norm(moving, axis=1, keepdims=True)


def animations_in(path):
    return re.findall(r"\]\(\.\./images/([^)]+)\.gif\)", path.read_text())


@pytest.mark.parametrize("name", sorted({gif for path in NOTEBOOKS for gif in animations_in(path)}))
def test_a_video_has_the_frames_and_the_pace_of_its_gif_and_is_sharper(address, name):
    with Image.open(ROOT / f"images/{name}.gif") as gif:
        pairs = [(thumbnail(f), f.info["duration"] / 1000) for f in ImageSequence.Iterator(gif)]
    pictures, seconds = map(np.array, zip(*pairs, strict=True))
    facts = iio.immeta(SITE / f"videos/{name}.mp4", plugin="FFMPEG")
    assert facts["codec"] == "h264" and facts["size"][0] == 1920
    assert facts["duration"] == pytest.approx(seconds.sum(), abs=0.5 / facts["fps"])

    frames = video_frames(name)
    due = np.searchsorted(seconds.cumsum(), (np.arange(len(frames)) + 0.5) / facts["fps"])
    likeness = motion(frames) @ motion(pictures[due]).T
    assert likeness.diagonal().min() > 0.9, "If the GIF is out of date, run make render."
    assert shows(SITE / f"videos/{name}.png", name, len(frames))


def series_on(page):
    player = page.locator(".player:has([type=radio])")
    player.evaluate("player => player.scrollIntoView({behavior: 'instant', block: 'center'})")
    return player


def expect_frame(player, name, number):
    expect(player.get_by_role("slider")).to_have_value(str(number))
    expect(video := player.locator("video")).to_be_visible()
    expect(video).to_have_js_property("seeking", False)
    # A frame reaches the screen a moment after the seek ends.
    pictures = (io.BytesIO(video.screenshot()) for _ in range(10))
    assert any(shows(picture, name, number) for picture in pictures)


def videos_fetched(page):
    names = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    return {Path(name).stem for name in names if name.endswith(".mp4")}


@pytest.mark.parametrize("name", [LESSON.stem, "4_cubic_uniform_mle"])
def test_five_gifs_are_one_player(visit, name):
    page = visit(f"notebooks/{name}.html", reduced_motion="reduce")
    player = series_on(page)
    expect(player.locator("label")).to_have_text(SIZES)
    for n in SIZES:
        player.get_by_label(n, exact=True).check()
        expect(player.locator("figcaption")).to_contain_text(f"of {n} ")
        file, video = downloaded(page, player.get_by_role("link", name="Download video"))
        assert (
            re.fullmatch(rf"\D+{n}\.mp4", file) and video == (SITE / "videos" / file).read_bytes()
        )


def test_a_player_by_keyboard(visit):
    page = visit(page_of(LESSON), reduced_motion="reduce")
    player = series_on(page)
    player.focus()
    for key, number in [("Home", 1), ("ArrowLeft", 1), ("ArrowRight", 2), ("End", 100)]:
        page.keyboard.press(key)
        expect_frame(player, "lik10", number)
    for key in ["Tab"] * 4 + ["ArrowLeft"] * 3:
        page.keyboard.press(key)
    expect_frame(player, "lik10", 97)
    for key in ["Tab", "ArrowRight"]:
        page.keyboard.press(key)
    expect_frame(player, "lik30", 97)
    page.keyboard.press("Space")
    # It plays past the end, and starts again.
    expect(player.locator(".count")).to_have_text(re.compile(r"^\d /"))
    page.keyboard.press("Space")
    expect(player.locator("video")).to_have_js_property("paused", True)
    expect_frame(player, "lik30", int(player.get_by_role("slider").input_value()))
    player.get_by_label("Full screen").press("Enter")
    page.wait_for_function("document.fullscreenElement?.matches('.player')")
    assert player.locator("video").bounding_box()["width"] == DESKTOP["viewport"]["width"]


def test_a_player_by_touch(visit):
    page = visit(page_of(LESSON), **PHONE)
    player = series_on(page)
    slider = player.get_by_role("slider")
    expect(player.locator("video")).to_have_js_property("paused", False)
    player.get_by_label("Pause").tap()
    expect(player.locator("video")).to_have_js_property("paused", True)

    box, touch = slider.bounding_box(), page.context.new_cdp_session(page)
    for kind, share in [("Start", 0.1), ("Move", 0.3), ("Move", 0.6), ("End", None)]:
        points = [{"x": box["x"] + share * box["width"], "y": box["y"] + 22}] if share else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(slider).to_have_value(re.compile(r"^[56]\d$"))
    number = int(slider.input_value())
    expect_frame(player, "lik10", number)
    player.get_by_label("Next frame").tap()
    expect_frame(player, "lik10", number + 1)
    for n in ("1000", "30", "100"):
        player.get_by_label(n, exact=True).tap()
    player.get_by_label("Previous frame").tap()
    expect_frame(player, "lik100", number)
    for control in player.locator("button, input").all():
        assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44


def test_only_the_video_in_view_is_fetched_and_played(visit):
    page = visit(page_of(LESSON))
    opening = page.locator(".player video").first
    expect(opening).to_have_js_property("paused", False)
    assert videos_fetched(page) == {"lik_growth"}
    expect(series_on(page).locator("video")).to_have_js_property("paused", False)
    expect(opening).to_have_js_property("paused", True)
    assert videos_fetched(page) == {"lik_growth", "lik10"}


def test_with_reduced_motion_nothing_moves_or_is_fetched_until_asked(visit):
    page = visit(page_of(LESSON), reduced_motion="reduce")
    player = series_on(page)
    player.get_by_label("300", exact=True).check()
    page.wait_for_function("image => image.complete", arg=player.locator("img").element_handle())
    assert shows(io.BytesIO(player.locator("img").screenshot()), "lik300", 100)
    player.get_by_label("Play").click()
    expect(player.locator("video")).to_have_js_property("paused", False)
    assert videos_fetched(page) == {"lik300"}


def test_a_player_recovers_from_a_lost_connection(visit):
    page = visit(page_of(LESSON), reduced_motion="reduce")
    player = series_on(page)
    page.route("**/*.mp4", lambda route: route.abort(), times=1)
    player.get_by_label("Play").click()
    expect(player.get_by_role("status")).to_contain_text("did not load")
    player.get_by_label("Play").click()
    expect(player.locator("video")).to_have_js_property("paused", False)
    expect(player.get_by_role("status")).to_be_hidden()


def test_the_site_works_from_the_disk_and_on_a_host_that_sends_only_whole_files(visit):
    with serving(SimpleHTTPRequestHandler) as plain_host:
        for site in (f"{SITE.as_uri()}/", plain_host):
            page = visit(page_of(LESSON), site=site, reduced_motion="reduce")
            expect(page.locator("mjx-container").first).to_be_visible()
            player = series_on(page)
            player.get_by_label("Previous frame").click()
            expect_frame(player, "lik10", 99)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=name_of)
def test_a_printed_page_is_a_handout(visit, path):
    page = visit(page_of(path), color_scheme="dark")
    page.locator("summary").first.click()
    page.pdf(path=SCREENSHOTS / f"{path.stem}.pdf", format="A4")
    stills = page.locator(".player img")
    assert all(stills.evaluate_all("all => all.map(image => image.naturalWidth)"))

    # The text of an A4 page, between its margins.
    page.set_viewport_size({"width": 657, "height": 900})
    page.emulate_media(media="print")
    expect(page.locator("details:visible")).to_have_count(1)
    expect(page.locator(".player img:visible")).to_have_count(stills.count())
    furniture = page.locator("video, button, input, aside, footer, header, .downloads")
    expect(furniture.filter(visible=True)).to_have_count(0)
    too_wide = """all => all.filter(e => e.scrollWidth > e.clientWidth + 1)
                            .map(e => e.innerText.slice(0, 80))"""
    assert not page.locator("pre, div.math, .cell_output, article").evaluate_all(too_wide)
    for words in ("article p", "article pre span"):
        ink = page.locator(words).last.evaluate("e => getComputedStyle(e).color")
        assert np.mean(list(map(int, re.findall(r"\d+", ink)))) < 128


SCENE = """
from helpers import animations

stage = animations.Stage()
ax = stage.axes(60, 45, 720, 310, xlim=(0, 4), ylim=(0, 1))
(dot,) = ax.plot([], [], "o")
%time saved = stage.save("../images/dot.gif", lambda x: dot.set_data([x], [0.5]), iter(range(3)))
"""


def write_lesson(project, text, code=SCENE):
    cells = [
        nbformat.v4.new_markdown_cell(f"# A dot\n\nIt moves.\n\n{text}"),
        nbformat.v4.new_code_cell(code),
        nbformat.v4.new_markdown_cell('![A <b>dot</b>\'s "walk"](../images/dot.gif)'),
    ]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
    nbformat.write(notebook, project / "notebooks/my dot.ipynb")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Someone's own notebook, with a scene of its own, and its site."""
    project = tmp_path_factory.mktemp("my project")
    for name in ("helpers", "scripts", "website"):
        (project / name).symlink_to(ROOT / name)
    for name in ("images", "notebooks"):
        (project / name).mkdir()
    (project / "README.md").write_text("# Dots\n\n![A dot](images/dot.gif)\n")
    for name in ("marks.txt", "private.txt"):
        (project / "notebooks" / name).write_text("1 2 3")
    Image.new("P", (8, 4)).save(project / "images/dot.gif")
    write_lesson(project, "See [the marks](marks.txt).")
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    subprocess.run(["git", "add", "README.md"], cwd=project, check=True)
    result = build(project)
    assert result.returncode == 0, result.stderr
    return project


def test_a_new_notebook_gets_a_page_and_a_player_and_publishes_only_what_it_links(visit, project):
    site = project / "build/site"
    page = visit("index.html", site=f"{site.as_uri()}/", reduced_motion="reduce")
    page.locator(".reading-order").get_by_text("A dot").click()
    expect(page.locator(".player .count")).to_have_text("3 / 3")
    expect(page.locator(".player figcaption")).to_contain_text('dot\'s "walk"')
    assert [file.name for file in site.glob("notebooks/*.txt")] == ["marks.txt"]
    (archive,) = site.glob("*.zip")
    assert [Path(name).name for name in zipfile.ZipFile(archive).namelist()] == ["README.md"]


def test_videos_are_drawn_again_after_a_gif_changes_but_not_after_the_prose_does(project):
    write_lesson(project, "New words.")
    assert "drawing" not in build(project).stdout
    assert "New words." in (project / "build/site/notebooks/my dot.html").read_text()
    Image.new("P", (9, 4)).save(project / "images/dot.gif")
    assert "drawing" in build(project).stdout


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [("[Lost](gone.md)", SCENE, "gone.md"), ("Lost", "1 / 0", "ZeroDivisionError")],
    ids=["link", "cell"],
)
def test_a_failed_build_names_the_cause_and_keeps_the_last_site(project, text, code, cause):
    write_lesson(project, text, code)
    result = build(project)
    assert result.returncode and cause in result.stderr and "my dot" in result.stderr
    assert "Lost" not in (project / "build/site/notebooks/my dot.html").read_text()
