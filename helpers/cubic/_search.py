"""The one search behind every fit: scan a grid of shapes, then climb from each promising peak."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats
from ._climb import SPIKE, climb
from ._curve import Curve
from ._families import Centered, Family, General
from ._score import Score

_SCAN_NODES = 40
_ROUGH_NODES = 1500
# A peak that holds this many values, or most of them, is too broad to be drawn to a chance cluster.
_BROAD_PEAK = 120


class Summit(NamedTuple):
    point: Floats
    height: float


def family_of(score: Score) -> Family:
    return Centered(score.nodes) if score.centered else General(score.nodes)


def search(score: Score, family: Family) -> Summit | None:
    """The highest finite local maximum of `score`, or None if there is none."""
    best = _scan_centered(score, family) if score.centered else _scan_general(score, family)
    if best is None:
        return None
    # A climb only approaches an edge. Land on it when it is as high.
    edges = family.edges(best.point)
    for point, height in zip(edges.T, score(family.curves(edges)), strict=True):
        if abs(height - best.height) <= 1e-10 + 1e-14 * score.total:
            return Summit(point, height)
    return best


def _scan_centered(score: Score, family: Family) -> Summit | None:
    unbounded = score.is_likelihood and not score.nodes.all()
    grid = family.grid(score.nodes)
    heights = score(family.curves(grid))
    margin = np.inf if unbounded else _margin(score)
    starts = grid[:, _tops(heights) & (heights.max() - heights < margin)]
    return _highest(*climb(score, family, starts))


def _scan_general(score: Score, family: Family) -> Summit | None:
    """Scan on a few nodes, then zoom in on each rival peak that is narrow enough to pick a gap."""
    width = last = score.nodes.size - 1
    lows, points, heights = [0], np.empty((3, 0)), np.empty(0)
    while lows:
        for low in lows:
            best = _highest(points, heights)
            found, found_heights = _scan_window(score, family, low, low + width, best)
            points, heights = np.hstack([points, found]), np.append(heights, found_heights)
        if width < _SCAN_NODES:
            break
        width, lows = max(width // 5, _SCAN_NODES - 1), []
        # If every climb ended in a spike, a finite maximum may still lie close to one.
        stuck = not np.isfinite(heights).any()
        for point in (points if stuck else points[:, _leaders(heights)]).T:
            low = min(max(int(score.nodes.searchsorted(point[0])) - width // 2, 0), last - width)
            is_new = all(abs(low - other) > width / 4 for other in lows)
            if is_new and (stuck or not _is_broad(score, family, point)):
                lows.append(low)
    best = _highest(points, heights)
    if best and _is_large(score):
        return _highest(*climb(score, family, best.point[:, None]))
    return best


def _scan_window(
    score: Score, family: Family, low: int, high: int, best: Summit | None
) -> tuple[Floats, Floats]:
    """Summits reached from peaks placed between nodes `low` and `high`, with their heights."""
    kept = spread_nodes(score, _SCAN_NODES, low, high)
    coarse = score.thinned(kept)
    grid = family.grid(score.nodes[kept[(low <= kept) & (kept <= high)]])
    if score.is_likelihood and high - low < _SCAN_NODES:
        starts = _ridges(coarse, family, grid)
    else:
        floor = coarse(family.curves(best.point)) if best else -np.inf
        starts = _peaks(coarse, family, grid, _margin(score), floor)
    if not _is_large(score):
        return climb(score, family, starts)
    # A large sample is climbed through a stand-in, and in full only once, at the end.
    rough = score.thinned(spread_nodes(score, _ROUGH_NODES, low, high))
    points, heights = climb(rough, family, starts)
    points = points[:, _leaders(heights)]
    return points, score(family.curves(points))


def _is_large(score: Score) -> bool:
    return score.nodes.size - 1 > 2 * _ROUGH_NODES


def _is_broad(score: Score, family: Family, point: Floats) -> bool:
    held = Curve(*family.curves(point)).in_peak(score.nodes).sum()
    return bool(held > min(_BROAD_PEAK, max(0.7 * score.nodes.size, _SCAN_NODES + 10)))


def spread_nodes(score: Score, count: int, low: int, high: int) -> NDArray[np.intp]:
    """`count` node numbers from `low` to `high`, a widening few outside, and any heavy ties."""
    last = score.nodes.size - 1
    stride = (high - low) / (count - 1)
    flank = max(stride, 1) * 1.5 ** np.arange(1, 45)
    (heavy,) = np.nonzero(score.weights > max(score.total / count, 1))
    chosen = [low + stride * np.arange(count), low - flank, high + flank, heavy, heavy + 1]
    return np.unique(np.clip(np.rint(np.concatenate(chosen)), 0, last).astype(np.intp))


def _margin(score: Score) -> float:
    """How far below the best grid point another can be and still climb past it."""
    return 1 + 0.01 * score.total + score.weights.max()


def _peaks(
    score: Score, family: Family, grid: Floats, margin: float, floor: Floats | float
) -> Floats:
    """The points of a grid of places by widths that could lead to the highest summit."""
    heights = score(family.curves(grid))
    deficit = max(heights.max(), floor) - heights
    best_place = _tops(heights)
    narrowness, best_width = family.narrowness(grid), _tops(heights.T).T
    # A peak narrower than its gap has a hill of its own, whatever the next gap scores.
    hopeful = best_width & (best_place | (narrowness > 0.1))
    # Along C = 0 a summit can hug a value, where it is hidden from the middle of the gap.
    hopeful[:, 0] |= narrowness[:, 0] > 0.02
    # Two summits can share one grid peak, one a little sharper than the other.
    hopeful |= best_place & (narrowness > 0.01) & (deficit < 1)
    # Pooling nodes can flatter one cluster over another, so each hill's top gets more slack.
    return grid[
        :, (hopeful & (deficit < margin)) | (best_place & best_width & (deficit < margin + 6))
    ]


def _ridges(score: Score, family: Family, grid: Floats) -> Floats:
    """The best places at each width: a finite maximum can be a mere ledge beside a spike."""
    return grid[:, _tops(score(family.curves(grid))) & (family.narrowness(grid) < SPIKE)]


def _tops(heights: Floats) -> NDArray[np.bool_]:
    """Local maxima along the first axis."""
    tops = np.ones(heights.shape, bool)
    tops[1:] = heights[1:] >= heights[:-1]
    tops[:-1] &= heights[:-1] >= heights[1:]
    return tops


def _leaders(heights: Floats) -> NDArray[np.intp]:
    """The distinct summits that a closer look could still make the highest, best first."""
    _, first = np.unique(-heights.round(5), return_index=True)
    return first[heights[first] > heights.max(initial=-np.inf) - 4]


def _highest(points: Floats, heights: Floats) -> Summit | None:
    if not np.isfinite(heights).any():
        return None
    return Summit(points[:, heights.argmax()], float(heights.max()))
