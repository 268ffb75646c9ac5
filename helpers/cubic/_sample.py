"""A checked sample, reduced to its distinct values on a unit scale."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._checks import Floats, finite_numbers
from ._curve import Curve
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
        """On the unit scale: the smallest gap if any value repeats, else zero.

        Where enough neighbours both repeat, only their gaps count, so that a stray value with
        extra digits does not set the step.
        """
        if self.nodes.size == self.data.size:
            return 0.0
        gaps, repeated = np.diff(self.nodes), self.repeats > 1
        between_ties = gaps[repeated[1:] & repeated[:-1]]
        return float((between_ties if between_ties.size >= 5 else gaps).min())

    @property
    def ties_near_zero(self) -> int:
        """How many values are tied at what, for their precision, could be zero."""
        if self.nodes.size == self.data.size:
            return 0
        nearest, second = np.argpartition(np.abs(self.nodes), 1)[:2]
        ties, value = int(self.repeats[nearest]), self.nodes[nearest]
        # A few ties with a wide gap beside them are chance, unless they are all but zero.
        room = abs(self.nodes[second] - value) if ties >= 5 else self.rounding_step / 10
        return ties if ties > 1 and 4 * abs(value) < room else 0

    def parameters(self, curve: Curve, start: Any, length: Any) -> list[Floats]:
        """A, B, C or a, b, c, d in the data's units, for a stretch of a curve on the unit scale."""
        if self.centered:
            A, B, C = curve.centered_parameters(start, length)
            return [A * self.scale, B, C * self.scale]
        a, b, c, d = (value * self.scale for value in curve.coefficients(start, length))
        return [a + self.origin, b, c, d]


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
    noise = max(_NOISE, 4e-16 * max(high, -low) / scale, _noise_on_a_grid(unit))
    if centered:
        unit[np.abs(unit) <= noise] = 0.0
    starts = np.flatnonzero(np.concatenate([[True], unit[1:] - unit[:-1] > noise, [True]]))
    if starts.size - 1 < needed:
        raise _too_few(starts.size - 1, needed)
    nodes = unit[starts[:-1]]
    nodes[-1] = unit[-1]
    return Sample(values, nodes, (starts[1:] - starts[:-1]).astype(float), origin, scale, centered)


def _noise_on_a_grid(unit: Floats) -> float:
    """Arithmetic on rounded values blurs their ties. If it has here, a bound on the blur."""
    gaps = np.sort(unit[1:] - unit[:-1])
    gaps = gaps[gaps.searchsorted(0, "right") :]
    (jumps,) = np.nonzero(gaps[1:] > 40 * gaps[:-1])
    for first in jumps[::-1] + 1:
        steps = gaps[first:] / gaps[first]
        short = steps[steps < 5.5]
        on_grid = (np.abs(short / short.round() - 1) < 0.06).all()
        if first >= 2 and np.count_nonzero(short < 1.5) >= 4 and on_grid:
            return float(gaps[first]) / 20
    return 0.0


def _too_few(found: int, needed: int) -> ValueError:
    return ValueError(f"too few distinct values: the fit needs {needed} and the data have {found}")
