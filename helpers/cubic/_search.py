"""The one search behind every fit: scan a grid of shapes, then climb from each promising peak."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats
from ._curve import Curve
from ._families import Centered, Family, General
from ._score import Score

_SCAN_NODES = 40
_ROUGH_NODES = 1500
# A grid peak this far below the best one, plus a share per value, cannot overtake it.
_MARGIN, _MARGIN_PER_VALUE = 2.0, 0.01
# A peak that holds this many values is too broad to be drawn to a chance cluster.
_BROAD_PEAK = 120
_LONGEST_STEP = 0.6
_DELTA = 1e-4
_STENCILS = {
    1: _DELTA * np.array([[0.0, 1, -1]]),
    2: _DELTA * np.array([[0.0, 1, 0, -1, 0, 1], [0, 0, 1, 0, -1, 1]]),
}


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
    grid = family.grid(score, slice(None))
    return _highest(*_climb(score, family, _starts(score, score, family, grid, None)))


def _scan_general(score: Score, family: Family) -> Summit | None:
    """Scan on a few nodes, then zoom in while the peak is narrow enough to pick a single gap."""
    size = score.nodes.size
    low, high, best = 0, size - 1, None
    while True:
        kept = spread_nodes(score, _SCAN_NODES, low, high)
        coarse = score.thinned(kept)
        window = slice(kept.searchsorted(low), kept.searchsorted(high) + 1)
        starts = _starts(coarse, score, family, family.grid(coarse, window), best)
        if size > 2 * _ROUGH_NODES:
            rough = score.thinned(spread_nodes(score, _ROUGH_NODES, low, high))
            points, heights = _climb(rough, family, starts)
            starts = _distinct_leaders(points, heights) if not score.is_likelihood else starts
        found = _highest(*_climb(score, family, starts))
        if found is not None and (best is None or found.height > best.height):
            best = found
        if best is None or high - low < _SCAN_NODES:
            return best
        curve = Curve(*family.curves(best.point))
        if np.count_nonzero(curve.slope(curve.z(score.nodes)) < 3) > _BROAD_PEAK:
            return best
        width = max((high - low) // 5, _SCAN_NODES - 1)
        low = min(max(int(score.nodes.searchsorted(curve.anchor)) - width // 2, 0), size - 1 - width)
        high = low + width


def spread_nodes(score: Score, count: int, low: int, high: int) -> NDArray[np.intp]:
    """`count` node numbers from `low` to `high`, a widening few outside, and any heavy ties."""
    last = score.nodes.size - 1
    stride = (high - low) / (count - 1)
    flank = max(stride, 1) * 1.5 ** np.arange(1, 45)
    (heavy,) = np.nonzero(score.weights > max(score.total / count, 1))
    chosen = [low + stride * np.arange(count), low - flank, high + flank, heavy, heavy + 1]
    return np.unique(np.clip(np.rint(np.concatenate(chosen)), 0, last).astype(np.intp))


def _starts(
    coarse: Score, full: Score, family: Family, grid: Floats, best: Summit | None
) -> Floats:
    """The peaks of the grid that could lead to the highest summit."""
    heights = coarse(family.curves(grid))
    padded = np.full(np.add(heights.shape, 2), -np.inf)
    padded[1:-1, 1:-1] = heights
    is_peak = (heights >= padded[:-2, 1:-1]) & (heights >= padded[2:, 1:-1])
    if full.is_likelihood and not (full.centered and full.nodes.all()):
        # Spikes outrank every finite maximum, so heights rule nothing out. Follow each ridge.
        rising = padded[1:-1, 2:] >= heights
        return grid[:, is_peak & ~family.is_spike(grid) & (rising | (heights >= padded[1:-1, :-2]))]
    is_peak &= (heights >= padded[1:-1, :-2]) & (heights >= padded[1:-1, 2:])
    top = heights.max() if best is None else max(heights.max(), coarse(family.curves(best.point)))
    return grid[:, is_peak & (heights > top - _MARGIN - _MARGIN_PER_VALUE * full.total)]


def _distinct_leaders(points: Floats, heights: Floats) -> Floats:
    _, first = np.unique(heights.round(5), return_index=True)
    return points[:, first[heights[first] > heights.max(initial=-np.inf) - 2 * _MARGIN]]


def _highest(points: Floats, heights: Floats) -> Summit | None:
    if not np.isfinite(heights).any():
        return None
    return Summit(points[:, heights.argmax()], float(heights.max()))


def _climb(score: Score, family: Family, starts: Floats) -> tuple[Floats, Floats]:
    """Newton's method with a trust region, from all starts at once. Spikes get height -inf."""
    size, count = family.dimension, starts.shape[1]
    stencil = _STENCILS[size][:, None]
    points, trials, active = starts.copy(), starts, np.arange(count)
    around = np.full((count, stencil.shape[2]), -np.inf)
    radius, heights = np.full(count, _LONGEST_STEP), np.full(count, -np.inf)
    lengths = radius.copy()
    for _ in range(200):
        if not active.size:
            break
        values = score(family.curves(family.move(trials[..., None], stencil)))
        rose = values[:, 0] > around[active, 0]
        points[:, active[rose]], around[active[rose]] = trials[:, rose], values[rose]
        radius = np.where(rose, np.minimum(2 * radius, _LONGEST_STEP), lengths / 4)
        steps, gains = _newton_steps(around[active], radius, size)
        trials = family.settle(family.move(points[:, active], steps))
        going = gains > 1e-9
        # The last step is too small to need checking, and doubles the correct digits.
        done = active[~going]
        points[:, done], heights[done] = trials[:, ~going], (around[active, 0] + gains)[~going]
        if score.is_likelihood:
            going &= ~family.is_spike(points[:, active])
        active, trials, radius = active[going], trials[:, going], radius[going]
        lengths = np.abs(steps[:, going]).max(axis=0)
    return points, heights


def _newton_steps(around: Floats, radius: Floats, size: int) -> tuple[Floats, Floats]:
    """Uphill steps within `radius`, and the gain each promises, from scores on the stencil."""
    rise = around[:, 1:] - around[:, :1]
    ahead, behind = rise[:, :size], rise[:, size : 2 * size]
    gradient = (ahead - behind) / (2 * _DELTA)
    bend = (ahead + behind) / _DELTA**2
    if size == 2:
        # Turn to the axes along which the two coordinates do not interact.
        cross = (rise[:, 4] - ahead[:, 0] - ahead[:, 1]) / _DELTA**2
        hessian = np.array([[bend[:, 0], cross], [cross, bend[:, 1]]]).T
        bend, axes = np.linalg.eigh(hessian)
        gradient = np.einsum("kij,ki->kj", axes, gradient)
    lengths = np.where(bend < 0, np.abs(gradient) / np.maximum(-bend, 1e-100), np.inf)
    steps = np.copysign(np.minimum(lengths, radius[:, None]), gradient)
    gains = (steps * (gradient + bend * steps / 2)).sum(axis=1)
    return (np.einsum("kij,kj->ik", axes, steps) if size == 2 else steps.T), gains
