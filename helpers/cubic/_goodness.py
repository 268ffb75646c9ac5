"""Does the model fit at all? A Kolmogorov-Smirnov test that allows for the fitting."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from .._checks import Floats, Seed, confidence, whole_number
from .._progress import progress
from .._table import Table, Tabular
from ._fit import CubicFit, check_fit, fit_sample
from ._sample import read_sample

MAX_RESAMPLES = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class GoodnessOfFit(Tabular):
    fit: CubicFit
    statistic: float
    pvalue: float
    null_distribution: Floats

    def band(self, confidence_level: float = 0.95) -> tuple[Floats, Floats, Floats, Floats]:
        """For a Q-Q plot: each distinct value, its fitted quantile, and the band's two limits.

        A value leaves the band exactly when the p-value is at most 1 - confidence_level.
        """
        values, positions = _plotting_positions(self.fit)
        null = np.sort(self.null_distribution)[::-1]
        rank = int((1 - confidence(confidence_level)) * (null.size + 1) + 1e-9)
        reach = null[rank - 1] if rank else 1.0
        shifted = np.clip(positions + np.array([[0], [-reach], [reach]]), 0, 1)
        expected, low, high = self.fit.distribution.icdf(shifted)
        return values, expected, low, high

    def _table(self) -> Table:
        verdict = (
            "The model is rejected at the 5% level: do not rely on its estimates or intervals."
            if self.pvalue <= 0.05
            else "The data are consistent with the model at the 5% level."
        )
        return Table(
            f"Goodness of fit of the {self.fit.family} cubic",
            ["largest gap in the CDF", "p-value", "resamples"],
            [[f"{self.statistic:.4f}", f"{self.pvalue:.3g}", f"{self.null_distribution.size:,}"]],
            [verdict],
        )


def goodness_of_fit(fit: CubicFit, *, resamples: int = 499, rng: Seed = None) -> GoodnessOfFit:
    """Compare the fit's largest CDF gap with those of samples drawn from it and fitted alike.

    If the data hold ties, the simulated samples are rounded as the data are.
    """
    check_fit(fit)
    resamples = whole_number("resamples", resamples, 19, MAX_RESAMPLES)
    generator, sample = np.random.default_rng(rng), fit._sample
    rounded_alike = _rounding_of(fit)
    gaps = []
    for _ in progress(range(resamples), resamples, "Resampling"):
        data = rounded_alike(fit.distribution.sample(sample.data.size, generator))
        # The observed data could be fitted, so compare them only with samples that can be.
        with suppress(ValueError):
            gaps.append(
                _largest_gap(fit_sample(read_sample(data, sample.centered), fit._requested))
            )
    if len(gaps) < 19:
        raise ValueError(
            f"only {len(gaps)} of {resamples} simulated samples could be fitted; "
            "the data are too few or too coarsely rounded for this test"
        )
    statistic, null = _largest_gap(fit), np.array(gaps)
    pvalue = (1 + np.count_nonzero(null >= statistic - 1e-12)) / (1 + null.size)
    return GoodnessOfFit(fit, statistic, float(pvalue), null)


def _rounding_of(fit: CubicFit) -> Callable[[Floats], Floats]:
    """Round a sample to the data's grid, but for as many values as the data have off it."""
    step = fit.rounding_step
    if not step:
        return lambda data: data
    values, _ = _plotting_positions(fit)
    origin = values[fit._sample.repeats.argmax()]
    if abs(math.remainder(origin, step)) < step / 20:
        origin = 0.0  # so that zeros stay exact

    def snap(data: Floats) -> Floats:
        return origin + step * np.rint((data - origin) / step)

    strays = np.count_nonzero(np.abs(snap(fit.data) - fit.data) > step / 10)
    return lambda data: np.concatenate([data[:strays], snap(data[strays:])])


def _plotting_positions(fit: CubicFit) -> tuple[Floats, Floats]:
    """Each distinct value, and the middle of the step that the empirical CDF takes there."""
    repeats = fit._sample.repeats
    reached = repeats.cumsum()
    return fit.data[reached.astype(int) - 1], (reached - repeats / 2) / fit.data.size


def _largest_gap(fit: CubicFit) -> float:
    values, positions = _plotting_positions(fit)
    return float(np.abs(fit.distribution.cdf(values) - positions).max())
