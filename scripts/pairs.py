"""Keep each notebook's .md and .ipynb in step without ever trusting a timestamp.

The .ipynb carries a stamp: a hash of each line the two files last agreed on. Comparing each
file with the stamp shows which one was edited.
"""

import argparse
import hashlib
import sys
from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from jupytext.combine import combine_inputs_with_outputs
from jupytext.config import load_jupytext_config
from nbformat import NotebookNode

NOTEBOOKS = Path("notebooks")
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
            remedy = "resolve them" if path == self.md else f"resolve {self.md}, delete this file"
            raise PairError(f"{path} has merge conflict markers: {remedy} and run make again.")
        try:
            return jupytext.reads(text, fmt=path.suffix[1:], config=self._config)
        except Exception as error:
            raise PairError(f"{path} cannot be read as a notebook: {error}") from None

    def agrees(self) -> bool:
        text, rendered = self._parse(self.md), self._parse(self.ipynb)
        return text is not None and rendered is not None and lines(text) == lines(rendered)

    def latest(self) -> NotebookNode:
        """The notebook with every edit in it, and the outputs of its unchanged cells."""
        text, rendered = self._parse(self.md), self._parse(self.ipynb)
        if text is None or rendered is None:
            return text or rendered or nbformat.v4.new_notebook()
        base = rendered.metadata.get(STAMP, "").split()
        if lines(text) == lines(rendered) or includes(lines(text), lines(rendered), base):
            return combine_inputs_with_outputs(text, rendered)
        if includes(lines(rendered), lines(text), base):
            return rendered
        raise PairError(
            f"{self.md} and {self.ipynb} hold different edits, so neither was touched.\n"
            f"  See them with: .venv/bin/jupytext --diff {self.md} {self.ipynb}\n"
            "  Copy what you want into one file, delete the other, and run make again."
        )

    def check_untouched(self) -> None:
        if self._contents() != self._as_read:
            raise PairError(
                f"{self.name} was saved while make ran. The edit is kept: run it again."
            )

    def write(self, notebook: NotebookNode) -> None:
        self.check_untouched()
        text = self._parse(self.md)
        notebook.metadata[STAMP] = " ".join(lines(notebook))
        notebook.metadata.pop("jupytext", None)
        if text is None or lines(text) != lines(notebook):
            markdown = jupytext.writes(notebook, fmt="md", config=self._config)
            replace(self.md, markdown.encode())
        replace(self.ipynb, (nbformat.writes(notebook) + "\n").encode())


def lines(notebook: Any) -> list[str]:
    """A hash of each cell's type and tags, and of each of its lines."""
    parts = []
    for cell in notebook["cells"]:
        # Markdown does not keep empty cells, or blank lines at a cell's ends.
        if source := "".join(cell["source"]).strip("\n"):
            parts += [
                f"{cell['cell_type']} {cell['metadata'].get('tags', [])}",
                *source.split("\n"),
            ]
    return [hashlib.sha256(part.encode()).hexdigest()[:8] for part in parts]


def includes(newer: list[str], older: list[str], base: list[str]) -> bool:
    """Whether every change from `base` to `older` is also in `newer`."""

    def changes(version: list[str]) -> list[tuple[int, int, str]]:
        steps = SequenceMatcher(None, base, version, autojunk=False).get_opcodes()
        return [(i, j, " ".join(version[k:m])) for tag, i, j, k, m in steps if tag != "equal"]

    made = changes(newer)
    return bool(base) and all(
        any(i <= start and stop <= j and (text in new if text else not new) for i, j, new in made)
        for start, stop, text in changes(older)
    )


def replace(path: Path, content: bytes) -> None:
    """Swap a file in one step, and leave it alone if nothing changed."""
    if not path.exists() or path.read_bytes() != content:
        partial = path.with_name(f".{path.name}.partial")
        partial.write_bytes(content)
        partial.replace(path)


def stamp_on_save(model: dict[str, Any], path: str, **_: Any) -> None:
    """JupyterLab saves both files of a pair, so at that moment they agree."""
    if model["type"] == "notebook" and Path(path).parent.name == NOTEBOOKS.name:
        model["content"]["metadata"][STAMP] = " ".join(lines(model["content"]))


def find_pairs(wanted: Iterable[str] = ()) -> list[Pair]:
    files = [*NOTEBOOKS.glob("[!.]*.md"), *NOTEBOOKS.glob("[!.]*.ipynb")]
    known = sorted({path.stem for path in files})
    names = [Path(name).name.removesuffix(".md").removesuffix(".ipynb") for name in wanted]
    if unknown := sorted(set(names) - set(known)):
        raise PairError(f"No notebook is called {unknown[0]}. There are: {', '.join(known)}.")
    return [Pair(name) for name in dict.fromkeys(names) or known]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "sync"])
    action = parser.parse_args().action
    try:
        apart = [pair for pair in find_pairs() if not pair.agrees()]
        if action == "check" and apart:
            names = ", ".join(pair.name for pair in apart)
            raise PairError(f"The .md and the .ipynb differ for {names}: run make render.")
        for pair in apart:
            pair.write(pair.latest())
    except PairError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
