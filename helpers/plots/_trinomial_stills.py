"""One call for a picture of three counts."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.patches import Polygon

from .._checks import Floats, check_result
from .._triples import (
    Keys,
    Triple,
    keys_of,
    read_counts,
    read_labelled_counts,
    read_probabilities,
)
from ..trinomial import ConfidenceRegion, confidence_region
from ._style import DATA, LIKELIHOOD, REGION_LINE, axes_or_new
from ._trinomial_panels import TRIANGLE, HeatMap, Surface, joined, level_sets, triangle_axes

# A peak narrower than this share of the triangle is magnified.
_TINY = 0.15
# Which categories each axes shows, so that an overlay can follow.
_CATEGORY_ORDER: WeakKeyDictionary[Axes, list[int]] = WeakKeyDictionary()


def trinomial_likelihood(
    counts: Triple,
    null: Triple | None = None,
    *,
    null_label: str = "null",
    labels: Sequence[str] | None = None,
    confidence_level: float = 0.95,
    method: str = "exact",
    zoom: bool = True,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """The likelihood on the triangle, with the estimate, the region and an optional null point."""
    whole, names = read_labelled_counts(counts, labels)
    # Labels that only rename the counts leave the null free to use the old ones.
    keys = names if set(keys_of(null) or ()) == set(names or ()) else keys_of(counts) or names
    point = None if null is None else read_probabilities(null, keys)
    region = confidence_region(whole, confidence_level, method)
    title = f"n = {whole.sum():,.0f}, counts {region.counts}"

    rings = level_sets(whole)
    zoom = zoom and bool(np.ptp([*rings[2].T, rings[2].sum(axis=1)], axis=1).min() < _TINY)
    # With a small third count, the peak would be a sliver along the long side of the triangle.
    hidden = int(whole.argmax()) if zoom and whole[2] < whole.max() / 4 else 2
    order = [*(i for i in range(3) if i != hidden), hidden]
    whole, outline = whole[order], [curve[:, order] for curve in region.outline()]
    point = None if point is None else point[order]
    rings = level_sets(whole)

    ax = axes_or_new(ax, 5.6, 4.6)
    panel = HeatMap(ax)
    if zoom:
        _magnify(ax, np.concatenate([rings[0], *(curve[:, :2] for curve in outline)]), point)
    in_view = point is not None and _in_view(ax, point)
    panel.show(whole, rings, outline, point if in_view else None)
    ax.set_title(title)
    _name_axes(ax, names, order)
    if legend:
        entries = {"estimate": panel.estimate, region.name: panel.region}
        if point is not None:
            entries[null_label if in_view else f"{null_label} (out of view)"] = panel.point
        _add_key(ax, entries, framed=zoom)
    return ax


def _name_axes(ax: Axes, names: Keys, order: list[int]) -> None:
    _CATEGORY_ORDER[ax] = order
    labels = [f"probability of {name}" for name in names] if names else list("pqr")
    ax.set_xlabel(labels[order[0]], parse_math=False)
    ax.set_ylabel(labels[order[1]], parse_math=False)


def _magnify(ax: Axes, peak: Floats, point: Floats | None) -> None:
    """Frame the peak, and the point too if it is near; leave room above for the legend."""
    low, high = peak.min(axis=0), peak.max(axis=0)
    if point is not None and (np.abs(point[:2] - (low + high) / 2) < 2 * (high - low)).all():
        low, high = np.minimum(low, point[:2]), np.maximum(high, point[:2])
    size = high - low
    low, high = np.maximum(low - 0.08 * size, 0), np.minimum(high + [0.15, 0.3] * size, 1)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="auto", box_aspect=1)
    ax.locator_params(nbins=4)
    ax.ticklabel_format(useOffset=False)


def _in_view(ax: Axes, point: Floats) -> bool:
    return bool(ax.viewLim.contains(*point[:2]))


def _add_key(ax: Axes, entries: dict[str, Any], framed: bool) -> None:
    legend = ax.legend(entries.values(), entries, loc="upper right", frameon=framed, framealpha=1)
    for text in legend.get_texts():
        text.set_parse_math(False)
    scale = ax.inset_axes((1.04, 0, 0.035, 1))
    ax.figure.colorbar(ScalarMappable(cmap=LIKELIHOOD), cax=scale, label="relative likelihood")


def trinomial_region(region: ConfidenceRegion, *, ax: Axes | None = None, **line: Any) -> Axes:
    """The outline of a region on the bare triangle. Other keywords style the line."""
    check_result(region, ConfidenceRegion, "trinomial.confidence_region")
    ax = axes_or_new(ax, 4.6, 4.6)
    if ax not in _CATEGORY_ORDER:
        triangle_axes(ax)
        _name_axes(ax, region._keys, [0, 1, 2])
        ax.add_patch(Polygon(TRIANGLE, fill=False, color=DATA, lw=0.8))
    outline = [curve[:, _CATEGORY_ORDER[ax]] for curve in region.outline()]
    (curve,) = ax.plot(*joined(outline), **REGION_LINE, label=region.name)
    curve.set(**line)
    return ax


def trinomial_surface(
    counts: Triple, *, confidence_level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """The relative likelihood as a surface, ringed by its likelihood-ratio region."""
    whole = read_counts(counts)
    region = confidence_region(whole, confidence_level, "likelihood-ratio")
    if ax is not None and ax.name != "3d":
        raise ValueError("a surface needs axes made with projection='3d'")
    ax = axes_or_new(ax, 5, 4.4, projection="3d")
    Surface(ax).show(level_sets(whole), region.outline()[0], region.confidence_level)
    _name_axes(ax, keys_of(counts), [0, 1, 2])
    return ax
