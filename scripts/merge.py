"""A three-way merge of two versions of a notebook, given only hashes of what they grew from."""

import hashlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode


class CellStart(NamedTuple):
    cell_type: str
    tags: tuple[str, ...]


Line = CellStart | str


class Change(NamedTuple):
    """Lines `start` to `stop` of the base became `new`."""

    start: int
    stop: int
    new: list[Line]

    def includes(self, other: "Change") -> bool:
        """Whether this is `other`, perhaps with the lines next to it changed as well."""
        size = len(other.new)
        if not (self.start <= other.start and other.stop <= self.stop) or not size:
            return self == other
        places = range(len(self.new) - size + 1)
        found = [at for at in places if self.new[at : at + size] == other.new]
        at_start, at_stop = self.start == other.start, self.stop == other.stop
        if not found or not (at_start or at_stop):
            return bool(found)
        return (at_start and found[0] == places[0]) or (at_stop and found[-1] == places[-1])


def lines_of(notebook: Any) -> list[Line]:
    lines: list[Line] = []
    for cell in notebook["cells"]:
        # Markdown does not keep empty cells, or blank lines at a cell's ends.
        if source := "".join(cell["source"]).strip("\n"):
            lines.append(CellStart(cell["cell_type"], tuple(cell["metadata"].get("tags", ()))))
            lines += source.split("\n")
    return lines


def hashes(lines: Sequence[Line]) -> list[str]:
    texts = (
        line if isinstance(line, str) else "\n".join(["", line[0], *line[1]]) for line in lines
    )
    return [hashlib.sha256(text.encode()).hexdigest()[:8] for text in texts]


def merge(base: list[str], ours: list[Line], theirs: list[Line]) -> list[Line] | None:
    """Both versions' changes together, or None if they changed the same place differently."""
    if ours == theirs:
        return ours
    if not base:
        return None
    (mine, unchanged), (yours, _) = _compare(base, ours), _compare(base, theirs)
    yours = [change for change in yours if not any(other.includes(change) for other in mine)]
    mine = [change for change in mine if not any(other.includes(change) for other in yours)]
    if any(a.start <= b.stop and b.start <= a.stop for a in mine for b in yours):
        return None
    merged: list[Line] = []
    done = 0
    for change in sorted(mine + yours, key=lambda change: change.start):
        merged += [unchanged[number] for number in range(done, change.start)] + change.new
        done = change.stop
    return merged + [unchanged[number] for number in range(done, len(base))]


def _compare(base: list[str], lines: list[Line]) -> tuple[list[Change], dict[int, Line]]:
    """What changed since the base, and the text of each base line that did not."""
    changes: list[Change] = []
    unchanged: dict[int, Line] = {}
    for tag, i, j, k, m in SequenceMatcher(None, base, hashes(lines), False).get_opcodes():
        if tag == "equal":
            unchanged.update(zip(range(i, j), lines[k:m], strict=True))
        else:
            changes.append(Change(i, j, lines[k:m]))
    return changes, unchanged


def with_lines(notebook: NotebookNode, lines: list[Line]) -> NotebookNode:
    """The notebook with this text. Cells keep their metadata, and unchanged ones their outputs."""
    if lines == lines_of(notebook):
        return notebook
    starts = {number: line for number, line in enumerate(lines) if isinstance(line, CellStart)}
    cells = []
    for start, stop in pairwise([*starts, len(lines)]):
        cell_type, tags = starts[start]
        source = "\n".join(map(str, lines[start + 1 : stop]))
        cell = getattr(nbformat.v4, f"new_{cell_type}_cell")(source)
        cell.metadata.update({"tags": list(tags)} if tags else {})
        cells.append(cell)

    old, new = ([(c.cell_type, c.source) for c in side] for side in (notebook.cells, cells))
    for tag, i, j, k, m in SequenceMatcher(None, old, new, False).get_opcodes():
        unmatched = cells[k:m]
        for before in notebook.cells[i:j]:
            after = next((cell for cell in unmatched if cell.cell_type == before.cell_type), None)
            if after is None:
                continue
            unmatched.remove(after)
            before.metadata.pop("tags", None)
            after.metadata.update(before.metadata)
            kept = ["attachments", *(("outputs", "execution_count") if tag == "equal" else ())]
            after.update({key: before[key] for key in kept if key in before})
    return nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata)
