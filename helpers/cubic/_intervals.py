"""Confidence intervals for parameters and quantiles, by profiling the spacing score.

A cubic is a shape plus two ends. The shape is charged twice its drop in score. Each end is
charged the squared normal score of the probability it leaves beyond the data, which has a beta
distribution; this replaces the quadratic approximation exactly where that fails. An interval
is the range of a quantity over all cubics whose charge is within the chi-square(1) cut.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtr

from .._checks import Floats, confidence, finite_numbers
from .._table import Interval, Table, Tabular, interval_cells, percent
from ._curve import Curve
from ._fit import CubicFit, check_fit
from ._profile import profile_cut
from ._sample import Sample
from ._score import Score
from ._search import family_of, search, spread_nodes

MAX_QUANTILES = 200
# Pooling a larger sample into this many gaps loses next to no information about the shape.
_POOLED_NODES = 2000
_ROUNDS, _PROPOSALS = 14, 12
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_END_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)


@dataclass(frozen=True, repr=False, eq=False)
class ConfidenceIntervals(Tabular):
    fit: CubicFit
    confidence_level: float
    parameters: Mapping[str, Interval]
    quantiles: Mapping[float, Interval]

    def _table(self) -> Table:
        estimates, icdf = self.fit.parameters, self.fit.distribution.icdf
        rows = [[k, *interval_cells(estimates[k], ends)] for k, ends in self.parameters.items()]
        rows += [
            [f"{percent(share)} quantile", *interval_cells(float(icdf(share)), ends)]
            for share, ends in self.quantiles.items()
        ]
        note = "Each interval holds on its own, and only if the model does."
        if self.fit.data.size < 100:
            note += " With fewer than 100 values their level can be off by a few points."
        if _coarsely_rounded(self.fit._sample):
            note += " They allow for the rounding, which can push an estimate to one end."
        return Table(
            f"Profile intervals for the {self.fit.family} cubic, n = {self.fit.data.size:,}",
            ["", "estimate", f"{percent(self.confidence_level)} interval"],
            rows,
            [note],
        )


def confidence_intervals(
    fit: CubicFit, confidence_level: float = 0.95, *, quantiles: ArrayLike = (0.05, 0.5, 0.95)
) -> ConfidenceIntervals:
    """Intervals for the fit's parameters and the given quantiles (0 and 1 are the two ends)."""
    check_fit(fit)
    level, shares = confidence(confidence_level), finite_numbers("quantiles", quantiles).ravel()
    if ((shares < 0) | (shares > 1)).any():
        raise ValueError(f"quantiles must lie between 0 and 1, such as 0.5, but got {shares}")
    if shares.size > MAX_QUANTILES:
        raise ValueError(f"{shares.size} quantiles is over the limit of {MAX_QUANTILES}")
    lows, highs = _extremes(fit._sample, shares, profile_cut(level))
    estimates = np.array([*fit.parameters.values(), *fit.distribution.icdf(shares)])
    # An estimate can lie just outside: likelihood puts ends on the data, and rounding biases it.
    lows, highs = np.minimum(lows, estimates), np.maximum(highs, estimates)
    intervals = list(map(Interval, lows.tolist(), highs.tolist()))
    count = len(fit.parameters)
    return ConfidenceIntervals(
        fit,
        level,
        dict(zip(fit.parameters, intervals[:count], strict=True)),
        dict(zip(shares.tolist(), intervals[count:], strict=True)),
    )


def _extremes(sample: Sample, shares: Floats, cut: float) -> tuple[Floats, Floats]:
    """Push each quantity down and up, by trying ever smaller steps from its best shape so far."""
    score = Score.cells(sample) if _coarsely_rounded(sample) else Score.spacings(sample)
    score = score.thinned(spread_nodes(score, _POOLED_NODES, 0, score.nodes.size - 1))
    family = family_of(score)
    summit = search(score, family)
    assert summit is not None  # the spacing score is bounded
    quantities = _Quantities(sample, shares, cut)
    inflation = _inflation(sample, Curve(*family.curves(summit.point)))

    # The grid finds parts of the region that are cut off from the summit.
    coarse = score.thinned(spread_nodes(score, 100, 0, score.nodes.size - 1))
    grid = family.grid(coarse.nodes).reshape(summit.point.size, -1)
    grid = grid[:, np.argsort(-coarse(family.curves(grid)))[:300]]
    points = np.column_stack([summit.point, family.edges(summit.point), grid])
    reach = min(2.0, 20 / np.sqrt(score.total))
    for turn in range(_ROUNDS + 1):
        curves = family.curves(points)
        budget = cut - 2 * (summit.height - score(curves)) / inflation
        within = budget >= 0
        values = quantities(curves[:, within], budget[within])
        leaders = points[:, within][:, np.unique(values.argmax(axis=1))]
        index = np.arange(_PROPOSALS)
        angles = _GOLDEN_ANGLE * (index + turn * _PROPOSALS)
        steps = np.array([np.cos(angles), np.sin(angles)])[: family.dimension, None]
        moved = family.move(leaders[..., None], steps * reach * 0.7**turn * 0.8**index)
        points = np.column_stack([leaders, family.settle(moved.reshape(len(leaders), -1))])
    lows, highs = values.max(axis=1).reshape(2, -1)
    return -lows, highs


def _coarsely_rounded(sample: Sample) -> bool:
    return 6 <= sample.nodes.size <= sample.data.size / 2


def _inflation(sample: Sample, curve: Curve) -> float:
    """A Bartlett factor, fitted by simulation: a free peak that holds few values chases noise."""
    if sample.centered or not sample.nodes[0] < curve.mu() < sample.nodes[-1]:
        return 1.0
    return 1 + 6 / (3 + sample.repeats[curve.in_peak(sample.nodes)].sum())


class _Quantities:
    """For each shape, how far each quantity can go down and up on the budget left for the ends."""

    def __init__(self, sample: Sample, shares: Floats, cut: float) -> None:
        self._sample, self._shares = sample, shares[:, None, None]
        # Rounded extremes are known only to lie beyond the inner edge of their rounding cell.
        self._ends = sample.nodes[[0, -1]] + np.array([1, -1]) * sample.rounding_step / 2
        self._normal_scores = np.linspace(-1, 1, 81) * np.sqrt(cut)
        ties = sample.repeats[[0, -1], None]
        self._beyond = betaincinv(ties, sample.data.size + 1 - ties, ndtr(self._normal_scores))

    def __call__(self, curves: Floats, budget: Floats) -> Floats:
        """Shape (2 * quantities, shapes): first minus the lowest values, then the highest."""
        sample, curve, radius = self._sample, Curve(*curves[..., None]), np.sqrt(budget)[:, None]
        below = np.interp(radius * np.cos(_END_ANGLES), self._normal_scores, self._beyond[0])
        above = np.interp(radius * np.sin(_END_ANGLES), self._normal_scores, self._beyond[1])
        first, last = curve.t(self._ends[0]), curve.t(self._ends[1])
        length = (last - first) / np.maximum(1 - below - above, 0.01)
        start, stop = first - below * length, last + above * length
        if sample.centered:
            start, stop = np.minimum(start, 0), np.maximum(stop, 0)
        parameters = sample.parameters(curve, start, stop - start)
        quantiles = sample.origin + sample.scale * curve.x(start + (stop - start) * self._shares)
        values = np.array([*parameters, *quantiles])
        return np.concatenate([-values.min(axis=2), values.max(axis=2)])
