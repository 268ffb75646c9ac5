"""A stand-in for the project, in which a notebook can run without touching the real files."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .pairs import NOTEBOOKS

IMAGES = Path("images")
# No progress bars or live widgets in stored outputs, and one thread for each notebook.
QUIET = {"TQDM_DISABLE": "1", "LIKELIHOOD_STILLS_ONLY": "1", "OPENBLAS_NUM_THREADS": "1"}


class Sandbox:
    """A copy of notebooks/, an empty images/, and links to everything else."""

    def __init__(self, root: Path) -> None:
        self.root = root
        shutil.copytree(NOTEBOOKS, root / NOTEBOOKS, symlinks=False, ignore_dangling_symlinks=True)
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
def sandbox() -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="likelihood-") as folder:
        yield Sandbox(Path(folder))
