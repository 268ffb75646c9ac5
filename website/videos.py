"""A video of each GIF, made by running its notebook again with the animations' writer redirected.

So a video has the GIF's own samples, also when its scene is written in the notebook.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from inspect import signature
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import unquote

import nbformat
from IPython.core.interactiveshell import InteractiveShell
from PIL import Image
from traitlets.config import Config

from scripts.sandbox import QUIET, sandbox

CACHE = Path("build/site-cache")
# The width of a full HD projector.
WIDTH = 1920


def code_of(notebook: Path) -> list[str]:
    return [cell.source for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "code"]


def videos_of(notebook: Path) -> list[Path]:
    """Each video, its still and its facts. They are drawn again when a GIF or the code changes."""
    links = re.findall(r"\]\(([^):]+\.gif)\)", notebook.read_text("utf-8"))
    gifs = sorted(filter(Path.exists, (notebook.parent / unquote(link) for link in links)))
    if not gifs:
        return []
    inputs = [*map(Path.read_bytes, [Path(__file__), *gifs]), repr(code_of(notebook)).encode()]
    folder = CACHE / notebook.stem / hashlib.sha256(b"".join(inputs)).hexdigest()[:16]
    if not folder.exists():
        sys.stdout.write(f"{notebook.stem}: drawing the videos\n")
        sys.stdout.flush()
        shutil.rmtree(folder.parent, ignore_errors=True)
        (partial := folder.with_suffix(".partial")).mkdir(parents=True)
        with sandbox() as root:
            command = [sys.executable, "-m", __name__, str(notebook), str(partial.absolute())]
            environment = os.environ | QUIET | {"MPLBACKEND": "agg"}
            run = subprocess.run(command, cwd=root, env=environment, stdout=subprocess.DEVNULL)
        if run.returncode:
            sys.exit(f"{notebook} failed, so the site was left as it was.")
        partial.rename(folder)
    return sorted(folder.iterdir())


def record(notebook: Path, folder: Path) -> None:
    from helpers.animations import Stage

    save = Stage.save

    def save_video(
        stage: Stage,
        path: str,
        show: Callable[[Any], object] = lambda _: None,
        values: Iterable[Any] = (None,),
        **options: Any,
    ) -> Path:
        if Path(path).suffix != ".gif":
            return save(stage, path, show, values, **options)
        target, values = folder / Path(path).name, list(values)
        video = save(stage, target.with_suffix(".mp4"), show, values, **options | {"width": WIDTH})
        with Image.open(save(stage, target.with_suffix(".png"), width=WIDTH)) as still:
            facts = {"width": still.width, "height": still.height, "frames": len(values)}
        facts["fps"] = options.get("fps", signature(save).parameters["fps"].default)
        target.with_suffix(".json").write_text(json.dumps(facts))
        return video

    cells = code_of(notebook)
    os.chdir(notebook.parent)
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    with patch.object(Stage, "save", save_video):
        for cell in cells:
            shell.run_cell(cell).raise_error()


if __name__ == "__main__":
    record(*map(Path, sys.argv[1:]))
