"""Values that lie on the border between two pooled cells, as a five does between two tens.

Pooling gives half to each cell. That is biased where the density slopes, and most at the ends of
the support, so a fit shares them out again as its own cubic has it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats
from ._heaps import excess_of
from ._rounding import NOISE, Grid, Tally, nearest_gaps


class Borders(NamedTuple):
    values: Floats
    counts: Floats
    cells_below: NDArray[np.intp]
    widths: Floats  # of the stretch that was rounded to each value
    pooled: Floats  # the counts of all the cells, with a half from each value on a border

    def shares_above(self, cdf: Callable[[Floats], Floats]) -> Floats:
        """How much of each value came from above its border, under this distribution."""
        reached = cdf(self.values + np.outer([-1, 0, 1], self.widths) / 2)
        below, above = np.diff(reached, axis=0) + NOISE
        return above / (below + above)

    def cell_counts(self, shares_above: Floats | float) -> Floats:
        """The pooled counts, with these shares in place of a half."""
        rising = self.counts * (shares_above - 1 / 2)
        moved = np.bincount(self.cells_below, rising, self.pooled.size)
        return self.pooled - moved + np.roll(moved, 1)


def pool_with_borders(tally: Tally, grid: Grid) -> tuple[Tally, Borders | None]:
    pooled = grid.pool(tally)
    down, up = sides = grid.sides(tally.values)
    if not (on_border := up > down).any():
        return pooled, None
    values, counts = tally.values[on_border], tally.counts[on_border]
    cells_below = np.unique(sides).searchsorted(down[on_border])
    # Each is listed twice: its heap came from a grid of half the step, the rest from the finest.
    heaps = np.maximum(excess_of(tally.counts)[on_border], 0)
    finest = np.minimum(nearest_gaps(tally.values)[on_border], grid.step / 2)
    return pooled, Borders(
        np.tile(values, 2),
        np.append(heaps, counts - heaps),
        np.tile(cells_below, 2),
        np.append(np.full(values.size, grid.step / 2), finest),
        pooled.counts,
    )
