"""A stand-in for the project, in which a notebook can run without touching the real files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .pairs import MINE, NOTEBOOKS

IMAGES = Path("images")
CELL_TIMEOUT = 900
# Figures, but no progress bars or live widgets, in stored outputs. One thread for each notebook.
QUIET = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "TQDM_DISABLE": "1",
    "LIKELIHOOD_STILLS_ONLY": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Sandbox:
    """A copy of notebooks/, an empty images/, and links to everything else."""

    def __init__(self, root: Path, mine: bool) -> None:
        self.root = root
        skip = None if mine else shutil.ignore_patterns(MINE.name, IMAGES.name)
        shutil.copytree(NOTEBOOKS, root / NOTEBOOKS, ignore=skip, ignore_dangling_symlinks=True)
        (root / IMAGES).mkdir()
        for path in set(Path().iterdir()) - {NOTEBOOKS, IMAGES}:
            (root / path).symlink_to(path.absolute())
        self._at_start = self._files()

    def _files(self) -> set[tuple[Path, int]]:
        found = [Path(folder, name) for folder, _, names in os.walk(self.root) for name in names]
        regular = [path for path in found if path.is_file() and not path.is_symlink()]
        return {(path.relative_to(self.root), path.stat().st_mtime_ns) for path in regular}

    def written(self) -> list[Path]:
        return sorted(path for path, _ in self._files() - self._at_start)


@contextmanager
def sandbox(mine: bool = False) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="likelihood-") as folder:
        yield Sandbox(Path(folder), mine)
