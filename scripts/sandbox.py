"""A stand-in for the project, in which a notebook can run without touching the real images."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .pairs import NOTEBOOKS

IMAGES = Path("images")
# No progress bars or live widgets in stored outputs, and one thread for each notebook.
QUIET = {"TQDM_DISABLE": "1", "LIKELIHOOD_STILLS_ONLY": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def sandbox() -> Iterator[Path]:
    """Links to the project's files, except that images/ is empty and notebooks/ takes new files."""
    with tempfile.TemporaryDirectory(prefix="likelihood-") as folder:
        root = Path(folder)
        (root / NOTEBOOKS).mkdir()
        (root / IMAGES).mkdir()
        for path in [*Path().iterdir(), *NOTEBOOKS.iterdir()]:
            if path not in (NOTEBOOKS, IMAGES):
                (root / path).symlink_to(path.absolute())
        yield root


def new_files(root: Path) -> list[Path]:
    """What was written in the sandbox, relative to its root."""
    found = [Path(folder, name) for folder, _, names in os.walk(root) for name in names]
    return sorted(
        path.relative_to(root) for path in found if path.is_file() and not path.is_symlink()
    )
