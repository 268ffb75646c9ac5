"""Keep each notebook's .md and .ipynb in step, by two rules.

1. The .ipynb holds a digest of the text on which the two last agreed. The file that no longer
   matches it was edited, and wins. If both were, and differently, we stop.
2. Text that its writer has not seen is copied to build/replaced before it is replaced.
"""

import hashlib
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from itertools import product
from operator import is_not
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .cells import KERNEL, digest, from_markdown, plain_markdown, text_of, to_markdown, with_text

NOTEBOOKS = Path("notebooks")
MINE = NOTEBOOKS / "mine"
REPLACED = Path("build/replaced")
STAMP = "agreed_text"
WIDGET = "application/vnd.jupyter.widget-view+json"


class PairError(Exception):
    """Something only the author can settle. The message says how."""


class Pair:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.md, self.ipynb = path.with_suffix(".md"), path.with_suffix(".ipynb")
        self.stored = self._contents()

    def _contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in (self.md, self.ipynb) if path.exists()}

    def _read(self, path: Path) -> NotebookNode:
        try:
            text = self.stored[path].decode("utf-8-sig")
            if path == self.ipynb:
                return nbformat.v4.upgrade(nbformat.reads(text, 4))
            return nbformat.v4.new_notebook(cells=from_markdown(text))
        except Exception as error:  # the parsers fail in many ways
            remedy = f'After a git conflict, run: git checkout --ours "{self.ipynb}"'
            raise PairError(f"{path} cannot be read: {error}\n  {remedy}") from None

    def versions(self) -> tuple[NotebookNode, NotebookNode]:
        """What the .md says and what the .ipynb says. Either stands in for a missing one."""
        found = [self._read(path) for path in self.stored]
        text, rendered = found[0], found[-1]
        if digest(text.cells) != digest(rendered.cells):
            # Markdown cannot hold every cell, but it may be all that these ones would give.
            forms = (write(rendered.cells).encode() for write in (plain_markdown, to_markdown))
            if self.stored[self.md] not in forms:
                return text, rendered
        return rendered, rendered

    def latest(self) -> NotebookNode:
        """The notebook with its edits, and the outputs of its unchanged cells."""
        text, rendered = self.versions()
        if text is rendered:
            return rendered
        if re.search(b"(?m)^<<<<<<< ", self.stored[self.md]):
            raise PairError(f"{self.md} has git's conflict markers. Resolve them in an editor.")
        if _is_stamped(rendered, rendered):
            return NotebookNode(rendered, cells=with_text(rendered.cells, text.cells))
        # A later .md may have been edited back, after a tool that sets no stamp saved both.
        if _is_stamped(text, rendered) and self.md.stat().st_mtime <= self.ipynb.stat().st_mtime:
            return rendered
        raise PairError(
            f"The .md and the .ipynb of {self.name} were both edited, so neither was touched.\n"
            f'  To compare them: .venv/bin/jupytext --diff "{self.md}" "{self.ipynb}"\n'
            f'  To keep the text of the .md: .venv/bin/jupytext --update --to ipynb "{self.md}"\n'
            "  To keep that of the .ipynb, delete the .md."
        )

    def write(self, notebook: NotebookNode, seen: Collection[str] = ()) -> list[str]:
        """Returns a notice for each file whose text is not among the digests `seen`."""
        if self._contents() != self.stored:
            raise PairError(f"{self.name} was saved meanwhile. That edit is kept: try again.")
        new, old = digest(notebook.cells), dict.fromkeys(self.stored, "unreadable")
        with suppress(PairError):
            versions = zip(self.stored, self.versions() if self.stored else (), strict=False)
            old = {path: digest(version.cells) for path, version in versions}
        notices = [keep_copy(path) for path in old if old[path] not in {new, *seen}]
        _make_storable(notebook)
        # A .md keeps its author's layout, but not Jupytext's own, which may lack markers.
        plain = plain_markdown(notebook.cells).encode()
        if old.get(self.md) != new or self.stored[self.md] == plain:
            replace(self.md, to_markdown(notebook.cells).encode())
        replace(self.ipynb, (nbformat.writes(notebook) + "\n").encode())
        # Jupytext on its own refuses a pair whose .md is the older.
        self.md.touch()
        return notices


def _is_stamped(version: NotebookNode, rendered: NotebookNode) -> bool:
    if "agreed_lines" not in rendered.metadata:
        return digest(version.cells) == rendered.metadata.get(STAMP)
    # Version 0.1 stored a hash for the start of each cell, and for each line.
    lines = []
    for kind, tags, source in text_of(version.cells):
        lines += ["\n".join(["", kind, *tags]), *source.split("\n")]
    hashes = [hashlib.sha256(line.encode()).hexdigest()[:8] for line in lines]
    return hashes == rendered.metadata.agreed_lines


def _make_storable(notebook: NotebookNode) -> None:
    """Stamp it, and drop what belongs to one kernel or one machine."""
    notebook.metadata.pop("agreed_lines", None)
    notebook.metadata.setdefault("kernelspec", KERNEL)
    notebook.metadata.update({STAMP: digest(notebook.cells), "language_info": {"name": "python"}})
    # Without this, Jupytext would expect a header in the .md when it compares the two.
    notebook.metadata.jupytext = {"notebook_metadata_filter": "-all"}
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET, None)


def keep_copy(path: Path) -> str:
    copy = REPLACED / f"{path.stem}.{datetime.now():%Y-%m-%d_%H.%M.%S.%f}{path.suffix}"
    replace(copy, path.read_bytes())
    return f"The replaced text is kept as {copy}"


def replace(path: Path, content: bytes) -> None:
    """Swap a file in one step, and leave it alone if nothing changed."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def is_paired(path: Path) -> bool:
    named = path.suffix in (".md", ".ipynb") and not re.match(r"\.|README$", path.stem)
    inside = NOTEBOOKS in path.parents or NOTEBOOKS.resolve() in path.resolve().parents
    return named and inside and not path.is_dir()


def find_pairs(name: str = "") -> list[Pair]:
    """The project's notebooks, or the one with this name or path. Its number may be left out."""
    files = sorted(NOTEBOOKS.glob("*")) + sorted(MINE.glob("*") if name else ())
    known = dict.fromkeys(path.with_suffix(".md") for path in files if is_paired(path))
    if not name:
        return [Pair(path) for path in known]
    wanted = re.escape(name.removesuffix(".md").removesuffix(".ipynb"))
    for number, path in product(("", r"\d+_"), known):
        if re.search(rf"(^|/){number}{wanted}\.md$", path.as_posix()):
            return [Pair(path)]
    raise PairError(f"No notebook is called {name}. There are: {', '.join(p.stem for p in known)}.")


def main(action: str) -> None:
    """`check` that each pair agrees, or `sync` it without running a cell."""
    for pair in find_pairs():
        if action == "sync":
            print(*pair.write(pair.latest()) or [f"{pair.name} is in step"], sep="\n")
        elif len(pair.stored) < 2 or is_not(*pair.versions()):
            raise PairError(f"The .md and the .ipynb differ for {pair.name}: run make render.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except PairError as error:
        sys.exit(str(error))
