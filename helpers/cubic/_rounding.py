"""Work out, from the ties in a sample, which cell each value stands for.

Three steps, none of which depends on the units. Values that arithmetic has blurred are tied
again. If some values are coarser than others (see _heaps), all are pooled to the coarse grid.
Then each value stands for the stretch halfway to its neighbours, on even and uneven grids alike.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._checks import Floats

# Differences below this share of the range are floating-point noise.
NOISE = 1e-13
# But among very many values some are that close by chance. About this share of samples may tie.
_CHANCE_TIE = 1e-3
# With significant figures, the step grows by this from one decade to the next.
DIGIT = 10
# Gaps this many times smaller than all the others are blur, and not one more digit.
_BLUR = 5 * DIGIT
# No guess may leave fewer cells than the general cubic needs.
FEWEST_CELLS = 5
# A value is on a grid within this share of a step, as thirds written to two decimals are.
_ON_GRID = 0.04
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
        return np.abs(places - np.rint(places)) < _ON_GRID * np.minimum(nearest_gaps(places), 1)

    def sides(self, values: Floats) -> Floats:
        """Each value's place on the grid, twice. A value on a border has one on either side."""
        places = (values - self.origin) / self.step
        nudge = _ON_GRID * np.minimum(nearest_gaps(places), _ON_GRID)
        down, up = np.rint([places - nudge, places + nudge])
        # But an extreme value on a border is no sign that the cell beyond it is in use.
        return np.clip([down, up], up[0], down[-1])

    def pool(self, tally: Tally) -> Tally:
        """Round to the grid. A value on a border counts half on each side."""
        points, index = np.unique(self.sides(tally.values), return_inverse=True)
        counts = np.bincount(index.ravel(), np.tile(tally.counts / 2, 2))
        return Tally(self.origin + self.step * points, counts.astype(float))


def tied(values: Floats, counts: Floats) -> Tally:
    """Sorted values, with those that differ only by noise or blur counted together."""
    gaps = values[1:] - values[:-1]
    span, last_bits = values[-1] - values[0], 2 * np.spacing(max(values[-1], -values[0]))
    distinct = 1 + np.count_nonzero(gaps > NOISE * span)
    noise = max(min(NOISE, _CHANCE_TIE / distinct**2) * span, last_bits)
    ranked = np.sort(gaps[gaps > noise])
    clean = Tally(values, counts) if ranked.size == gaps.size else _merged(values, counts, noise)
    (jumps,) = np.nonzero((ranked[1:] > _BLUR * ranked[:-1])[: 2 - FEWEST_CELLS])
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


def nearest_gaps(values: Floats) -> Floats:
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
        first_tie = int((counts[::inward] > 1).argmax())
        gaps = np.diff(values)[::inward]
        step = min(gaps[: first_tie + 1].min(), DIGIT * gaps[min(first_tie + 1, gaps.size - 1)])
        low[end], high[end] = values[end] - step / 2, values[end] + step / 2
    return low, high
