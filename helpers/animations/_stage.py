"""An 800 x 400 figure whose fixed parts are drawn once, and restored under each frame."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import NDArray

from .._checks import Floats
from ..plots._style import INK, STYLE, Look

WIDTH, HEIGHT = 800, 400
Pixels = NDArray[np.uint8]


def house_style() -> AbstractContextManager[None]:
    """Frames look the same whatever the user's matplotlib settings."""
    return matplotlib.style.context(["default", STYLE])


@cache
def _glyph(character: str) -> tuple[Floats, NDArray[np.uint8], float]:
    """Outline, path codes and advance of a character one unit high."""
    font = get_font(findfont(FontProperties("DejaVu Sans:normal:weight=normal")))
    font.set_size(100, 72)
    glyph = font.load_char(ord(character), flags=LoadFlags.NO_HINTING)
    vertices, codes = font.get_path()
    return vertices / 100, codes.astype(np.uint8), glyph.linearHoriAdvance / 65536 / 100


class Caption(Artist):
    """A line of text made of remembered outlines. Laying out a Text costs more than the plot."""

    zorder = 5

    def __init__(self, x: float, y: float, size: float) -> None:
        super().__init__()
        self._place, self.text = Affine2D().scale(size).translate(x, y), ""

    def draw(self, renderer: RendererBase) -> None:
        if not self.text:
            return
        outlines, codes, advances = zip(*map(_glyph, self.text), strict=True)
        vertices = np.concatenate(outlines)
        vertices[:, 0] += np.repeat(np.cumsum(advances) - advances, list(map(len, codes)))
        pen = renderer.new_gc()
        pen.set_linewidth(0)
        pen.set_snap(False)
        renderer.draw_path(pen, Path(vertices, np.concatenate(codes)), self._place, to_rgba(INK))


class Stage:
    """Positions are in pixels from the bottom left. Build one inside `house_style()`."""

    def __init__(self) -> None:
        self.figure = Figure((WIDTH / 100, HEIGHT / 100), dpi=100)
        self._canvas = FigureCanvasAgg(self.figure)
        self._moving: list[Artist] = []
        self._background: Any = None

    def axes(self, left: int, bottom: int, width: int, height: int, **options: Any) -> Any:
        box = (left / WIDTH, bottom / HEIGHT, width / WIDTH, height / HEIGHT)
        return self.figure.add_axes(box, **options)

    def move(self, artists: list[Artist]) -> None:
        self._moving += artists

    def caption(
        self, x: float, y: float, label: str = "", look: Look | None = None, size: float = 13
    ) -> Caption:
        """A fixed label, after a sample of `look`. Returns the changing text that follows it."""
        if look is not None:
            xs = [x + 9] if "marker" in look else [x, x + 18]
            sample = Line2D(xs, [y + 4.5] * len(xs), transform=IdentityTransform(), **look)
            sample.set_solid_capstyle("butt")
            self.figure.add_artist(sample)
            x += 25
        fixed = Caption(x, y, size)
        fixed.text = label
        self.figure.add_artist(fixed)
        changing = Caption(x + size * sum(_glyph(character)[2] for character in label), y, size)
        self.move([changing])
        return changing

    def axes_changed(self) -> None:
        self._background = None

    def draw(self) -> Pixels:
        """The current picture as RGBA. The next call overwrites the array."""
        if self._background is None:
            with house_style():
                for artist in self._moving:
                    artist.set_visible(False)
                self._canvas.draw()
                for artist in self._moving:
                    artist.set_visible(True)
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
        self._canvas.restore_region(self._background)
        renderer = self._canvas.get_renderer()
        for artist in self._moving:
            artist.draw(renderer)
        return np.asarray(self._canvas.buffer_rgba())
