"""Write frames to a GIF as they come, with one palette, storing only the pixels that change."""

import base64
import os
import secrets
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

import numpy as np
from matplotlib.colors import to_rgb
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from ..plots._style import DATA, ESTIMATE, INK, LIKELIHOOD, PALE, REGION, TRUTH
from ._stage import Pixels

StrPath = str | os.PathLike[str]
# Index 0 means "as in the last frame" in the file, and "not yet looked up" in the colour table.
_UNCHANGED = 0


class Gif(type(Path())):  # type: ignore[misc]  # Path itself takes subclasses only from 3.12
    """The path of a finished GIF. As the last value of a notebook cell, it plays."""

    def _repr_markdown_(self) -> str | None:
        if self.suffix.lower() != ".gif":
            return None
        if self.is_absolute():
            # Jupyter serves only paths relative to the notebook.
            source = "data:image/gif;base64," + base64.b64encode(self.read_bytes()).decode()
        else:
            source = quote(self.as_posix())
        return f"![An animation of the likelihood and its maximum]({source})"


@cache
def _palette() -> Pixels:
    """The style's colours, and the blends that smooth edges make. More blends compress worse."""
    bands = LIKELIHOOD(np.arange(LIKELIHOOD.N))[:, :3]
    white, pale, *marks = np.array(list(map(to_rgb, ("w", PALE, TRUTH, ESTIMATE, REGION, DATA))))
    pairs = [(white, to_rgb(INK), 18), (white, bands[0], 4)]
    pairs += [(white, mark, 6) for mark in marks] + [(pale, mark, 2) for mark in marks]
    pairs += [(white, band, 2) for band in bands[4::5]]
    pairs += [(bands[0], mark, 2) for mark in marks[::2]] + [(bands[20], marks[0], 1)]
    pairs += [(marks[0], marks[1], 1), (0.7 * white + 0.3 * marks[2], to_rgb(INK), 3)]
    blends = [np.linspace(start, stop, steps + 2)[1:-1] for start, stop, steps in pairs]
    colours = np.concatenate([[white, white, pale, to_rgb(INK), *marks], bands, *blends])
    return np.rint(255 * colours).astype(np.uint8)


@cache
def _colour_table() -> Pixels:
    """The palette index of each 24-bit colour, filled in as colours turn up."""
    return np.zeros(2**24, np.uint8)


def _palette_indices(pixels: NDArray[np.uint32]) -> Pixels:
    colours, table = pixels & 0xFFFFFF, _colour_table()
    indices = table.take(colours)
    if indices.all():
        return indices
    new = np.unique(colours[indices == _UNCHANGED])
    rgb, palette = (new[:, None] >> np.array([0, 8, 16])) & 255, _palette()[1:].astype(np.float32)
    # The squared distance, less the part that is the same for every palette entry.
    distance = (palette**2).sum(axis=1) - 2 * rgb.astype(np.float32) @ palette.T
    table[new] = 1 + distance.argmin(axis=1)
    return table.take(colours)


def encode(frames: Iterable[Pixels], fps: float) -> Iterator[bytes]:
    previous = None
    for frame in frames:
        pixels = frame.view("<u4")[..., 0]
        first = previous is None
        if previous is None:
            previous = ~pixels
        changed = pixels != previous
        # One pixel always counts as changed, so that a repeated frame keeps its turn.
        changed[0, 0] |= not changed.any()
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
        indices = np.zeros(pixels.shape, np.uint8)
        indices[changed] = _palette_indices(pixels[changed])
        np.copyto(previous, pixels)
        image = Image.fromarray(indices[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1])
        if first:
            image.putpalette(_palette().tobytes())
            yield from GifImagePlugin.getheader(image, info={"loop": 0})[0]
        yield from GifImagePlugin.getdata(
            image,
            offset=(int(columns[0]), int(rows[0])),
            duration=10 * round(100 / fps),
            transparency=_UNCHANGED,
            disposal=1,
        )
    yield b";"


def write_gif(path: StrPath, frames: Iterable[Pixels], fps: float) -> Gif:
    """An earlier file at `path` stays whole until the new one is complete."""
    target = Path(path).expanduser()
    if target.suffix.lower() != ".gif":
        raise ValueError(f"path must end in .gif, but is {str(path)!r}")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(encode(frames, fps))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
    return Gif(target)
