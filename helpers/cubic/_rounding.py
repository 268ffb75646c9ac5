"""Work out, from the ties in a sample, which cell each value stands for.

Three steps, none of which depends on the units. Values that arithmetic has blurred are tied
again. If some values are coarser than others, all are pooled to the coarse grid. Then each value
stands for the stretch halfway to its neighbours, which suits even and uneven grids alike.
"""

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats

# Differences below this share of the range are floating-point noise.
NOISE = 1e-13
# With significant figures, the step grows by this from one decade to the next.
DIGIT = 10
# Gaps this many times smaller than all the others are blur, and not one more digit.
_BLUR = 5 * DIGIT
# No guess may leave fewer cells than the general cubic needs.
_FEWEST_CELLS = 5
# A coarse grid is looked for through each two of this many most frequent values.
_MOST_FREQUENT = 8
# A value is on a grid within this share of a step, as thirds written to two decimals are.
_ON_GRID = 0.04
# By chance a coarser grid holds half of the values at most. With this share, the rest are strays.
_MOST = 0.75
# Heaps must exceed their neighbours by this many standard errors: few for the fives and tens that
# people favour, and more for a grid that the data suggested.
_ROUND_NUMBERS, _WEAK, _STRONG = (5, 10), 1.5, 3.2
# With this many cells left, pooling without need costs so little that weak evidence will do.
_AMPLE_CELLS = 7
# Heaps must also exceed them by this fraction, which a smooth density does not, however large n is.
# Over ample cells a density bends so little from one value to the next that less will do.
_HEAP_EXCESS, _FAINT_EXCESS = 0.2, 0.02
# A sparse sample may have no two values fewer than this many steps apart.
_SPARSEST = 5


class Tally(NamedTuple):
    values: Floats  # increasing
    counts: Floats


class Grid(NamedTuple):
    origin: float
    step: float

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        """Which values are on the grid, judged by how far each is from the next."""
        places = (values - self.origin) / self.step
        return np.abs(places - np.rint(places)) < _ON_GRID * np.minimum(_nearest_gaps(places), 1)

    def pool(self, tally: Tally) -> Tally:
        """Round to the grid. A value on a border could have come from either side."""
        places = (tally.values - self.origin) / self.step
        nudge = _ON_GRID * np.minimum(_nearest_gaps(places), _ON_GRID)
        down, up = np.rint([places - nudge, places + nudge])
        # But an extreme value on a border is no sign that the cell beyond it is in use.
        points, index = np.unique(np.clip([down, up], up[0], down[-1]), return_inverse=True)
        counts = np.bincount(index.ravel(), np.tile(tally.counts / 2, 2))
        return Tally(self.origin + self.step * points, counts.astype(float))


def tied(values: Floats, counts: Floats) -> Tally:
    """Sorted values, with those that differ only by noise or blur counted together."""
    gaps = values[1:] - values[:-1]
    noise = max(NOISE * (values[-1] - values[0]), 2 * np.spacing(max(values[-1], -values[0])))
    ranked = np.sort(gaps[gaps > noise])
    clean = Tally(values, counts) if ranked.size == gaps.size else _merged(values, counts, noise)
    (jumps,) = np.nonzero((ranked[1:] > _BLUR * ranked[:-1])[: 2 - _FEWEST_CELLS])
    if not jumps.size:
        return clean
    sharp = _merged(values, counts, ranked[jumps[-1]])
    # With no other sign of rounding, values that are close together are simply close.
    return sharp if clean.counts.max() > 1 or common_step(sharp.values) else clean


def _merged(values: Floats, counts: Floats, within: float) -> Tally:
    starts = np.flatnonzero(np.diff(values, prepend=-np.inf) > within)
    totals = np.add.reduceat(counts, starts)
    return Tally(np.add.reduceat(values * counts, starts) / totals, totals)


def common_step(values: Floats) -> float:
    """The step of an even grid that holds all the values, or zero if there is none."""
    gaps = np.diff(values)
    for parts in range(1, _SPARSEST + 1):
        steps = gaps / gaps.min() * parts
        if np.abs(steps - np.rint(steps)).max() < _ON_GRID:
            return float(gaps.sum() / np.rint(steps).sum())
    return 0.0


def is_uneven(tally: Tally, step: float) -> bool:
    """Whether tied neighbours are usually a whole digit further apart than the finest step."""
    between_ties = np.diff(tally.values)[(tally.counts[1:] > 1) & (tally.counts[:-1] > 1)]
    return between_ties.size > 0 and round(np.median(between_ties) / step) >= DIGIT


def fills_grid(values: Floats, step: float) -> bool:
    """Whether values on a grid leave none of its steps between them empty."""
    return step > 0 and round((values[-1] - values[0]) / step) < values.size


def ends_on_a_decade(values: Floats, step: float) -> bool:
    """With two significant figures or more, the cell of 100 steps reaches further outward."""
    return any(re.fullmatch("100+", f"{abs(end) / step:.0f}") for end in values[[0, -1]])


def given_grid(tally: Tally, step: float) -> Grid:
    """Multiples of `step`, unless most values lie on a shifted grid, as midpoints of bins do."""
    shifted = Grid(tally.values[tally.counts.argmax()], step)
    is_shifted = np.average(shifted.holds(tally.values), weights=tally.counts) > 1 / 2
    return shifted if is_shifted else Grid(0.0, step)


def coarse_grid(tally: Tally, fewest_cells: int = _FEWEST_CELLS) -> Grid | None:
    """The coarsest grid that some of the values were rounded to, if others are finer."""
    frequent = np.argsort(-tally.counts, kind="stable")[:_MOST_FREQUENT]
    pairs = combinations(tally.values[frequent[tally.counts[frequent] > 1]], 2)
    suggested = [Grid(first, abs(second - first)) for first, second in pairs]
    step = common_step(tally.values)
    favoured = [Grid(0.0, steps * step) for steps in _ROUND_NUMBERS if step]
    favoured = [grid for grid in favoured if grid.pool(tally).values.size >= _AMPLE_CELLS]
    tests = [
        (_strays_only(tally, grid) or _heaps(tally, grid), _STRONG, grid) for grid in suggested
    ]
    tests += [(_heaps(tally, grid), _WEAK, grid) for grid in favoured]
    tests += [(_heaps(tally, grid, _FAINT_EXCESS), _STRONG, grid) for grid in favoured]
    for evidence, needed, grid in sorted(tests, key=lambda test: -test[0]):
        if evidence > needed and grid.pool(tally).values.size >= fewest_cells:
            grid = _doubled(tally, grid)
            return coarse_grid(grid.pool(tally)) or grid
    return None


def _doubled(tally: Tally, grid: Grid) -> Grid:
    """Fives give way to tens if every other heap holds a larger share of its cell."""
    cells, totals = grid.pool(tally)
    heaps = grid.pool(Tally(tally.values, tally.counts * grid.holds(tally.values))).counts
    counted = totals < totals.max()
    counted[[0, -1]] = False
    is_odd = np.rint((cells - grid.origin) / grid.step).astype(int)[counted] % 2
    # One more value, half of it heaped, keeps a share from being undefined.
    total = np.bincount(is_odd, totals[counted], 2) + 1
    shares = (np.bincount(is_odd, heaps[counted], 2) + 0.5) / total
    error = np.sqrt((shares * (1 - shares) / total).sum())
    double = Grid(grid.origin + grid.step * shares.argmax(), 2 * grid.step)
    is_heaped = np.ptp(shares) > max(_STRONG * error, _FAINT_EXCESS)
    if is_heaped and double.pool(tally).values.size >= _FEWEST_CELLS:
        return _doubled(tally, double)
    return grid


def _strays_only(tally: Tally, grid: Grid) -> float:
    """If most values are on the grid but not all, by how many standard errors they lead."""
    on_grid = tally.counts * grid.holds(tally.values)
    # The tallest heap could be the density's own peak.
    on, off = on_grid.sum() - on_grid.max(), tally.counts.sum() - on_grid.sum()
    return (on - off) / np.sqrt(on + off) if off and on >= _MOST * (on + off) else 0.0


def _heaps(tally: Tally, grid: Grid, least_excess: float = _HEAP_EXCESS) -> float:
    """By how many standard errors the values on the grid outnumber their neighbours."""
    # The two outer cells are only partly filled, so they take no part.
    on_grid, counts = grid.holds(tally.values)[1:-1], tally.counts[1:-1]
    if not on_grid.any():
        return 0.0
    padded = np.pad(counts, 1, "edge")
    excess = np.where(on_grid, counts - (padded[2:] + padded[:-2]) / 2, 0)
    # Nor does the tallest heap.
    on_grid[excess.argmax()] = False
    surplus, heaped = excess[on_grid].sum(), counts[on_grid].sum()
    if surplus <= least_excess * heaped:
        return 0.0
    # Each value is known to occur once, so only its repeats vary.
    repeats = max(heaped - on_grid.sum(), surplus)
    return surplus / np.sqrt(repeats + (repeats - surplus) / 2 + 1)


def _nearest_gaps(values: Floats) -> Floats:
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    return np.minimum(gaps[1:], gaps[:-1])


def cell_limits(tally: Tally) -> tuple[Floats, Floats]:
    """The lower and upper limit of each value's cell."""
    values, counts = tally
    borders = (values[1:] + values[:-1]) / 2
    low, high = np.append(np.nan, borders), np.append(borders, np.nan)
    for end, inward in [(0, 1), (-1, -1)]:
        # An extreme value can be many steps from the next. Where values tie, gaps are steps,
        # unless one is wider than the next by more than a digit.
        first_tie = (counts[::inward] > 1).argmax()
        gaps = np.diff(values)[::inward]
        step = min(gaps[: first_tie + 1].min(), DIGIT * gaps[min(first_tie + 1, gaps.size - 1)])
        low[end], high[end] = values[end] - step / 2, values[end] + step / 2
    return low, high
