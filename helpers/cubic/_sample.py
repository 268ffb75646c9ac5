"""A checked sample, reduced to its distinct values on a unit scale."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, finite_numbers
from ._distribution import MAX_WIDTH, MIN_WIDTH

MAX_SAMPLE_SIZE = 10**7
# Differences below this share of the range are floating-point noise.
_NOISE = 1e-13


class Sample(NamedTuple):
    data: Floats  # sorted, as given
    nodes: Floats  # distinct values of (data - origin) / scale
    repeats: Floats
    origin: float
    scale: float
    centered: bool

    @property
    def zeros(self) -> int:
        return int(self.repeats[self.nodes == 0].sum())

    @property
    def rounding_step(self) -> float:
        """On the unit scale: the smallest gap if any value repeats, else zero."""
        return float(np.diff(self.nodes).min()) if self.nodes.size < self.data.size else 0.0


def read_sample(data: ArrayLike, centered: bool) -> Sample:
    values = finite_numbers("data", data)
    if values.squeeze().ndim > 1:
        raise ValueError(f"data must be a single column of values, but has shape {values.shape}")
    if values.size > MAX_SAMPLE_SIZE:
        raise ValueError(f"data has {values.size:,} values, over the limit of {MAX_SAMPLE_SIZE:,}")
    values = np.sort(values, axis=None)
    values.flags.writeable = False
    needed = 3 if centered else 4
    if values.size == 0 or values[0] == values[-1]:
        raise _too_few(min(values.size, 1), needed)

    low, high = float(values[0]), float(values[-1])
    origin = 0.0 if centered else float(values[values.size // 2])
    scale = max(high, origin) - min(low, origin)
    if not MIN_WIDTH <= scale <= MAX_WIDTH:
        raise ValueError(f"the data span {scale:g}, outside the limits {MIN_WIDTH} to {MAX_WIDTH}")
    unit = (values - origin) / scale
    noise = max(_NOISE, 4e-16 * max(high, -low) / scale)
    if centered:
        unit[np.abs(unit) <= noise] = 0.0
    starts = np.flatnonzero(np.concatenate([[True], unit[1:] - unit[:-1] > noise, [True]]))
    if starts.size - 1 < needed:
        raise _too_few(starts.size - 1, needed)
    nodes = unit[starts[:-1]]
    nodes[-1] = unit[-1]
    return Sample(values, nodes, (starts[1:] - starts[:-1]).astype(float), origin, scale, centered)


def _too_few(found: int, needed: int) -> ValueError:
    return ValueError(f"too few distinct values: the fit needs {needed} and the data have {found}")
