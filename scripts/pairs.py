"""Keep each notebook's .md and .ipynb in step without ever trusting a timestamp.

The .ipynb carries a stamp: a hash of each line the two files last agreed on. Comparing each
file with the stamp shows what was edited where.
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from jupytext.config import load_jupytext_config
from nbformat import NotebookNode

from .merge import hashes, lines_of, merge, with_lines

NOTEBOOKS = Path("notebooks")
REPLACED = Path("build/replaced")
STAMP = "agreed_lines"


class PairError(Exception):
    """Something only the author can settle. The message says how."""


class Pair:
    def __init__(self, name: str) -> None:
        self.name = name
        self.md, self.ipynb = NOTEBOOKS / f"{name}.md", NOTEBOOKS / f"{name}.ipynb"
        self._config = load_jupytext_config(str(self.md.absolute()))
        self._as_read = self._contents()

    def _contents(self) -> dict[Path, str]:
        return {path: path.read_text("utf-8") for path in (self.md, self.ipynb) if path.exists()}

    def _parse(self, path: Path) -> NotebookNode | None:
        if path not in self._as_read:
            return None
        text = self._as_read[path]
        if "\n<<<<<<< " in f"\n{text}":
            remedy = (
                "resolve them" if path == self.md else f"delete it to rebuild it from {self.md}"
            )
            raise PairError(f"{path} has merge conflict markers: {remedy}, and run make render.")
        try:
            return jupytext.reads(text, fmt=path.suffix[1:], config=self._config)
        except Exception as error:
            raise PairError(f"{path} cannot be read as a notebook: {error}") from None

    def agrees(self) -> bool:
        text, rendered = self._parse(self.md), self._parse(self.ipynb)
        return text is not None and rendered is not None and lines_of(text) == lines_of(rendered)

    def latest(self) -> NotebookNode:
        """The notebook with every edit in it, and the outputs of its unchanged cells."""
        found = [notebook for notebook in map(self._parse, (self.md, self.ipynb)) if notebook]
        text, rendered = found[0], found[-1]
        lines = merge(rendered.metadata.get(STAMP, []), lines_of(text), lines_of(rendered))
        if lines is None:
            raise PairError(
                f"{self.md} and {self.ipynb} hold conflicting edits, so neither was touched.\n"
                f"  See them with: .venv/bin/jupytext --diff {self.md} {self.ipynb}\n"
                "  Copy what you want into one file, delete the other, and run make render."
            )
        return with_lines(rendered, lines)

    def write(self, notebook: NotebookNode) -> None:
        if self._contents() != self._as_read:
            raise PairError(
                f"{self.name} was saved while make ran. The edit is kept: run it again."
            )
        text = self._parse(self.md)
        stamp(notebook)
        # Without this, Jupytext would expect a header in the .md when it compares the two.
        notebook.metadata.jupytext = {"notebook_metadata_filter": "-all"}
        if text is None or lines_of(text) != lines_of(notebook):
            if text is not None:
                replace(REPLACED / self.md.name, self._as_read[self.md].encode())
                print(
                    f"{self.name}: the .md takes the .ipynb's edits; its old text is in {REPLACED}"
                )
            replace(self.md, jupytext.writes(notebook, fmt="md", config=self._config).encode())
        replace(self.ipynb, (nbformat.writes(notebook) + "\n").encode())
        self._let_jupytext_open()

    def sync(self) -> None:
        """Bring the two files and the stamp up to date, without running anything."""
        notebook = self.latest()
        if self.agrees() and notebook.metadata.get(STAMP) == hashes(lines_of(notebook)):
            self._let_jupytext_open()
        else:
            self.write(notebook)

    def _let_jupytext_open(self) -> None:
        """Jupytext refuses a pair whose .md is older, unless it is exactly what it would write."""
        if self.md.stat().st_mtime < self.ipynb.stat().st_mtime:
            self.md.touch()


def stamp(notebook: Any) -> None:
    # One hash to a line of the file, so that git can merge edits to different places.
    notebook["metadata"][STAMP] = hashes(lines_of(notebook))


def replace(path: Path, content: bytes) -> None:
    """Swap a file in one step, and leave it alone if nothing changed."""
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def is_paired(path: Path) -> bool:
    visible = not path.name.startswith(".") and path.stem != "README"
    return path.parent == NOTEBOOKS and path.suffix in (".md", ".ipynb") and visible


def find_pairs(wanted: Iterable[str] = ()) -> list[Pair]:
    known = sorted({path.stem for path in NOTEBOOKS.iterdir() if is_paired(path)})
    names = [Path(name).name.removesuffix(".md").removesuffix(".ipynb") for name in wanted]
    if unknown := sorted(set(names) - set(known)):
        raise PairError(f"No notebook is called {unknown[0]}. There are: {', '.join(known)}.")
    return [Pair(name) for name in dict.fromkeys(names) or known]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "sync"])
    action = parser.parse_args().action
    try:
        for pair in find_pairs():
            if action == "sync":
                pair.sync()
            elif not pair.agrees():
                raise PairError(f"The .md and the .ipynb differ for {pair.name}: run make render.")
    except PairError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
