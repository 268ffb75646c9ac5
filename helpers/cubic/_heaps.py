"""Find the coarse grid in a sample of mixed precision.

Values that were rounded more coarsely than the rest pile up on their grid, where they would pass
for spikes in the density. Each test leaves out the tallest heap, which may be the true peak.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats
from ._rounding import FEWEST_CELLS, Grid, Tally, common_step

# A coarse grid is looked for through each two of this many most frequent values.
_MOST_FREQUENT = 8
# By chance a coarser grid holds half of the values at most. With this share, the rest are strays.
_MOST = 0.75
# Heaps must exceed their neighbours by this many standard errors: few for the fives and tens that
# people favour, and more for a grid that the data suggested.
_ROUND_NUMBERS, _WEAK, _STRONG = (5, 10), 1.5, 3.2
# With this many cells left, pooling without need costs so little that weak evidence will do.
_AMPLE_CELLS = 7
# This share of a heap must stand above its neighbours, as a smooth density never does, whatever n.
# Over ample cells a density bends so little from one value to the next that less will do.
_HEAP_EXCESS, _FAINT_EXCESS = 0.2, 0.02


def coarse_grid(tally: Tally, fewest_cells: int = FEWEST_CELLS) -> Grid | None:
    """The coarsest grid that some of the values were rounded to, if others are finer."""
    frequent = np.argsort(-tally.counts, kind="stable")[:_MOST_FREQUENT]
    pairs = combinations(tally.values[frequent[tally.counts[frequent] > 1]], 2)
    suggested = [Grid(first, abs(second - first)) for first, second in pairs]
    favoured = _favoured(tally, common_step(tally.values))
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


def _favoured(tally: Tally, step: float) -> list[Grid]:
    """The round numbers, where they leave ample cells."""
    grids = [Grid(0.0, steps * step) for steps in _ROUND_NUMBERS if step]
    return [grid for grid in grids if grid.pool(tally).values.size >= _AMPLE_CELLS]


def starts_a_cell(tally: Tally, step: float) -> NDArray[np.bool_]:
    """Every value but those that share a cell with an extreme on a round number.

    Heaps too faint to see matter only there: one value rounded outward would drag the support.
    """
    values, starts = tally.values, np.ones(tally.values.size, bool)
    for grid in _favoured(tally, step):
        on_grid, reach = grid.holds(values), grid.step / 2 + step / 4
        if on_grid[0]:
            starts[1:] &= values[1:] > values[0] + reach
        if on_grid[-1]:
            starts[1:] &= values[:-1] < values[-1] - reach
    return starts


def excess_of(counts: Floats) -> Floats:
    """How far each count stands above the mean of its two neighbours."""
    padded = np.pad(counts, 1, "edge")
    return counts - (padded[2:] + padded[:-2]) / 2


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
    if is_heaped and double.pool(tally).values.size >= FEWEST_CELLS:
        return _doubled(tally, double)
    return grid


def _strays_only(tally: Tally, grid: Grid) -> float:
    """If most values are on the grid but not all, by how many standard errors they lead."""
    on_grid = tally.counts * grid.holds(tally.values)
    on, off = on_grid.sum() - on_grid.max(), tally.counts.sum() - on_grid.sum()
    return (on - off) / np.sqrt(on + off) if off and on >= _MOST * (on + off) else 0.0


def _heaps(tally: Tally, grid: Grid, least_excess: float = _HEAP_EXCESS) -> float:
    """By how many standard errors the values on the grid outnumber their neighbours."""
    # The two outer cells are only partly filled, so they take no part.
    on_grid, counts = grid.holds(tally.values)[1:-1], tally.counts[1:-1]
    if not on_grid.any():
        return 0.0
    excess = np.where(on_grid, excess_of(counts), 0)
    on_grid[excess.argmax()] = False
    surplus, heaped = excess[on_grid].sum(), counts[on_grid].sum()
    if surplus <= least_excess * heaped:
        return 0.0
    # Each value is known to occur once, so only its repeats vary.
    repeats = max(heaped - on_grid.sum(), surplus)
    return surplus / np.sqrt(repeats + (repeats - surplus) / 2 + 1)
