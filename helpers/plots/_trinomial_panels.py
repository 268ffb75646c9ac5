"""The likelihood of three counts, as a heat map and as a surface.

Both are drawn from nested level sets, not from a grid, so they are sharp at any n. A panel
makes its artists once, and `show` changes their data.
"""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Polygon

from .. import trinomial
from .._checks import Floats
from ._style import (
    DATA,
    ESTIMATE_POINT,
    LIKELIHOOD,
    REGION,
    REGION_LINE,
    TRUTH_POINT,
    WHOLE_ON_EDGES,
    Look,
    ink,
)

TRIANGLE = np.array([[0.0, 0], [1, 0], [0, 1]])

# Relative likelihoods: one ring where each colour starts, and a few more to round off the
# surface's foot and tip.
_HEIGHTS = np.array([0.002, *(np.arange(0.5, LIKELIHOOD.N - 1) / (LIKELIHOOD.N - 1)), 0.998, 1])
_COLOURS = LIKELIHOOD(np.clip(np.arange(_HEIGHTS.size - 1), 0, LIKELIHOOD.N - 1))
_POINTS = 64
_WALLS = np.concatenate(
    [[(0, 0, t), (0, 1, t), (1, 1, t), (np.nan,) * 3] for t in (0, 0.5, 1)]
    + [[(0, t, 1), (0, t, 0), (1, t, 0), (np.nan,) * 3] for t in (0, 0.5)]
    + [[(t, 1, 1), (t, 1, 0), (t, 0, 0), (np.nan,) * 3] for t in (0, 0.5)]
)


def rings_of(counts: Floats) -> Floats:
    """(p, q) around each ring, from the foot of the likelihood to its tip."""
    return trinomial.level_sets(counts, _HEIGHTS, _POINTS)[..., :2]


def _floor(ax: Axes) -> Look:
    """The edge shows the triangle on a dark page."""
    return {"facecolor": _COLOURS[0], "edgecolor": ink(ax), "linewidth": 0.4}


def _extent(ax: Axes, ring: Floats) -> Floats:
    """A ring's width and height on the page, in inches."""
    return np.ptp(ax.transData.transform(ring), axis=0) / ax.figure.dpi


def _hairline(extent: Floats) -> float:
    """An outline for a peak so narrow that it would vanish between pixels."""
    return 0.8 if extent.min() < 0.04 else 0.0


def triangle_axes(ax: Axes) -> None:
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="p", ylabel="q", aspect="equal")
    ax.locator_params(steps=[1, 2, 5, 10])


class HeatMap:
    def __init__(self, ax: Axes) -> None:
        self._ax = ax
        triangle_axes(ax)
        ax.add_patch(Polygon(TRIANGLE, **_floor(ax)))
        colours = _COLOURS[1:-1]
        # The bands' paths are views of this array: making new paths costs as much as drawing them.
        self._rings = np.zeros((len(colours), _POINTS, 2))
        self._bands = PolyCollection(
            list(self._rings), closed=False, color=colours, antialiased=False
        )
        ax.add_collection(self._bands, autolim=False)
        (self.region,) = ax.plot([], [], **REGION_LINE)
        (self.estimate,) = ax.plot([], [], **ESTIMATE_POINT, **WHOLE_ON_EDGES)
        (self.point,) = ax.plot([], [], **TRUTH_POINT, **WHOLE_ON_EDGES)

    def show(
        self, counts: Floats, rings: Floats, outline: list[Floats], point: Floats | None
    ) -> None:
        extent = _extent(self._ax, rings[1])
        self._rings[:] = rings[1:-2]
        self._bands.stale = True
        self._bands.set_linewidth(_hairline(extent))
        self.region.set_data(*joined(outline))
        self.estimate.set_data(*counts[:2, None] / counts.sum())
        # The markers shrink with the peak, so as not to hide it.
        scale = np.clip(extent.max() / 0.7, 0.5, 1)
        self.estimate.set_markersize(ESTIMATE_POINT["ms"] * scale**1.5)
        self.point.set_markersize(TRUTH_POINT["ms"] * scale**0.5)
        self.point.set_markeredgewidth(TRUTH_POINT["mew"] * scale**0.5)
        if point is not None:
            self.point.set_data(*point[:2, None])


def joined(curves: list[Floats]) -> Floats:
    """p and q of several curves as one line with breaks."""
    gap = np.full((1, 3), np.nan)
    return np.concatenate([gap, *(part for curve in curves for part in (curve, gap))])[:, :2].T


class Surface(Artist):
    """Painted in slices from the foot up, so that nearer parts hide those behind."""

    zorder = 3

    def __init__(self, ax: Any) -> None:
        super().__init__()
        ax.set_proj_type("ortho")
        ax.view_init(elev=20, azim=-62)
        # 3-D axes do not measure their text, so room for larger type is made by hand.
        extra = ax.xaxis.label.get_fontsize() - 10
        ax.set_box_aspect((1, 1, 0.95), zoom=0.98**extra)
        ticks = [0, 0.5, 1]
        ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1), xticks=ticks, yticks=ticks, zticks=ticks)
        for axis in (ax.yaxis, ax.zaxis):
            # Their zeros would collide with the end of the axis before.
            axis.set_major_formatter(lambda value, _: f"{value:.1f}" if value else "")
        ax.tick_params(pad=0.8 * extra - 1)
        for axis, label in ((ax.xaxis, "p"), (ax.yaxis, "q"), (ax.zaxis, "relative likelihood")):
            axis.pane.set_visible(False)
            axis.set_label_text(label)
            axis.labelpad = 2.4 * extra - 2
        # The grid of a 3-D axes takes its colour only from the global settings.
        ax.grid(False)
        ax.plot(*_WALLS.T, color=DATA, alpha=0.25, lw=0.8, zorder=0)
        ax.plot_trisurf(*TRIANGLE.T, np.zeros(3), **_floor(ax), shade=False)
        ax.computed_zorder = False
        ax.add_artist(self).set_in_layout(False)
        self._ax, self._region_at = ax, -1
        self._slices = PolyCollection([], transform=ax.transData, joinstyle="round")
        self._slices.set_figure(ax.figure)

    def show(self, rings: Floats, outline: Floats, confidence_level: float) -> None:
        """`outline` is the likelihood-ratio region: the level set at 1 - confidence_level."""
        self._rings, self._region, self._cut = rings, outline[:, :2], 1 - confidence_level
        self.stale = True

    def _project(self, points: Floats, height: Floats | float) -> Floats:
        matrix = self._ax.M[:2] / self._ax.M[3, 3]
        return points @ matrix[:, :2].T + np.multiply.outer(height, matrix[:, 2]) + matrix[:, 3]

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        rings = self._project(self._rings, _HEIGHTS[:, None])
        # A slice is the near half of one ring joined to the far half of the ring above.
        across, count = rings[:-1, :, 0], _POINTS
        left, right = across.argmin(axis=1)[:, None], across.argmax(axis=1)[:, None]
        turn = np.arange(count + 2)
        near = turn <= (right - left) % count
        around = (left + np.where(near, turn, turn - 1)) % count
        slices = list(rings[np.arange(len(around))[:, None] + ~near, around])

        at = min(int(_HEIGHTS.searchsorted(self._cut)), len(slices))
        slices.insert(at, self._project(self._region, self._cut))
        widths = np.full(len(slices), _hairline(_extent(self._ax, rings[1])))
        widths[at] = REGION_LINE["lw"]
        self._slices.set_verts(slices, closed=False)
        if at != self._region_at:
            self._region_at = at
            self._slices.set_facecolor(np.insert(_COLOURS, at, 0, axis=0).tolist())
            self._slices.set_edgecolor(np.insert(_COLOURS, at, to_rgba(REGION), axis=0).tolist())
        self._slices.set_linewidth(widths.tolist())
        self._slices.draw(renderer)
