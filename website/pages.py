"""A Sphinx extension that points links at the site's pages, and turns GIFs into players."""

import json
import re
import shutil
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from docutils import nodes
from jinja2 import Environment, PackageLoader, select_autoescape
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.osutil import relative_uri

TEMPLATES = Environment(loader=PackageLoader("website"), autoescape=select_autoescape())
# lik10.gif, lik30.gif and so on: one animation at several sample sizes.
SERIES = re.compile(r"(?P<name>.*?)(?P<n>\d*)")


def point_links(app: Sphinx, page: nodes.document) -> None:
    """A link to a source goes to its page. Any other file of the project is published as it is."""
    root, folder = Path.cwd(), Path(app.env.docname).parent
    for link in page.findall(nodes.reference):
        address = urlsplit(link.get("refuri", ""))
        if address.scheme or address.netloc or not address.path:
            continue
        target = (root / folder / unquote(address.path)).resolve()
        name = target.relative_to(root) if target.is_relative_to(root) else None
        if name and name.with_suffix("").as_posix() in app.env.found_docs:
            path = Path(address.path).with_suffix(".html").as_posix()
            link["refuri"] = address._replace(path=path).geturl()
        elif name and target.is_file():
            (app.outdir / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(target, app.outdir / name)
        elif not (name and (app.outdir / name).is_file()):
            logging.getLogger(__name__).warning("no file at %s", address.path, location=link)


def video_of(app: Sphinx, node: nodes.Node) -> dict[str, Any] | None:
    """What a player needs, if the node is a paragraph that holds one animation and no more."""
    if not (isinstance(node, nodes.paragraph) and len(node) == 1):
        return None
    if not isinstance(image := node[0], nodes.image) or not image["uri"].endswith(".gif"):
        return None
    stem = Path(unquote(image["uri"])).stem
    facts = app.outdir / "videos" / f"{stem}.json"
    if not facts.exists():
        return None
    series = SERIES.fullmatch(stem)
    assert series
    url = relative_uri(app.env.docname, f"videos/{Path(image['uri']).stem}")
    return json.loads(facts.read_text()) | series.groupdict() | {"url": url, "alt": image["alt"]}


def place_players(app: Sphinx, page: nodes.document) -> None:
    def series_of(node: nodes.Node) -> str | None:
        video = video_of(app, node)
        return video["name"] if video else None

    for parent in list(page.findall(nodes.Element)):
        for name, group in groupby(list(parent), series_of):
            if name is not None:
                first, *others = paragraphs = list(group)
                videos = [video_of(app, paragraph) for paragraph in paragraphs]
                player = TEMPLATES.get_template("player.html").render(videos=videos)
                parent.replace(first, nodes.raw("", player, format="html"))
                for paragraph in others:
                    parent.remove(paragraph)


def describe_figures(app: Sphinx, page: nodes.document) -> None:
    for image in page.findall(nodes.image):
        # Without this, a screen reader would read out the file's name.
        image.setdefault("alt", "The figure that the code above draws")


def attach_punctuation(app: Sphinx, page: nodes.document) -> None:
    """Browsers would let the comma after a formula start the next line."""
    for formula in list(page.findall(nodes.math)):
        parent, after = formula.parent, formula.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            parent.replace(after, nodes.Text(after[marks.end() :]))
            whole = nodes.inline("", "", formula.deepcopy(), nodes.Text(marks[0]))
            whole["classes"] = ["unbroken"]
            parent.replace(formula, whole)


def setup(app: Sphinx) -> None:
    for step in (point_links, place_players, describe_figures, attach_punctuation):
        # Before Sphinx collects the images, so that the replaced GIFs are not published.
        app.connect("doctree-read", step, priority=400)
