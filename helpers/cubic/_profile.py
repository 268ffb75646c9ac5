"""The profile likelihood of the centered cubic's sharpness D, and the interval it gives."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from .._checks import Floats, confidence, real_numbers
from .._table import Interval
from ._centered import Centered
from ._curve import D_FACTOR
from ._fit import CubicFit, check_fit, check_sample, fit_centered
from ._sample import Binned, read_sample
from ._score import Score, score_of


def profile_cut(confidence_level: float) -> float:
    """The chi-square quantile with one degree of freedom."""
    return float(chdtri(1, 1 - confidence(confidence_level)))


def profile_log_likelihood(data: ArrayLike | Binned | CubicFit, D: ArrayLike) -> Floats:
    """The highest log-likelihood over B and C for each D, from 0 to infinity inclusive.

    Rounded data count by their cells. A fit stands for its data, read as the fit read them.
    """
    sharpness = real_numbers("D", D)
    if not (sharpness >= 0).all():
        raise ValueError("D cannot be negative or NaN")
    sample = data._sample if isinstance(data, CubicFit) else read_sample(data)
    if sample.borders and not isinstance(data, CubicFit):
        # It takes a fit to share out the values on borders.
        sample = fit_centered(data)._sample
    check_sample(sample, centered=True)
    score = score_of(sample, centered=True, is_density=sample.kind == "exact")
    # A value at zero has an infinite density at D = infinity.
    with np.errstate(divide="ignore"):
        return (_heights(score, _bluntness(score, sharpness)) + score.uniform_log_likelihood())[()]


def profile_interval(fit: CubicFit, confidence_level: float = 0.95) -> Interval:
    """The span of all D whose profile likelihood is within the chi-square(1) cut of the top."""
    from scipy.optimize import brentq

    check_fit(fit)
    score = fit._score
    is_bounded = fit.method == "grouped" or (fit.method == "mle" and score.nodes.all())
    if not (score.centered and is_bounded):
        raise ValueError(
            "a profile interval needs a centered maximum likelihood fit whose likelihood is "
            "bounded; use confidence_intervals"
        )
    cut = fit.log_likelihood - score.uniform_log_likelihood() - profile_cut(confidence_level) / 2
    family = Centered(score)
    _, root_a, _, c = family.curves(family.survey()[:, :-1])
    tried = np.append(D_FACTOR * root_a / c**1.5 / score.scale, [fit.distribution.D, np.inf])
    grid = np.unique(_bluntness(score, tried))
    (inside,) = np.nonzero(_heights(score, grid) >= cut)

    def end(within: int, beyond: int) -> float:
        if not 0 <= beyond < grid.size:
            return 0.0 if beyond > 0 else np.inf
        bluntness = brentq(
            lambda b: _heights(score, np.array(b)) - cut, grid[within], grid[beyond], rtol=1e-9
        )
        return float((1 / bluntness - 1) ** 3 / score.scale)

    return Interval(end(inside[-1], inside[-1] + 1), end(inside[0], inside[0] - 1))


def _bluntness(score: Score, D: Floats) -> Floats:
    """Map D in [0, inf] onto [1, 0], so that both limits are ordinary numbers."""
    return 1 / (1 + np.cbrt(D * score.scale))


def _heights(score: Score, bluntness: Floats) -> Floats:
    zero = np.zeros_like(bluntness)
    return score(np.array([zero, (1 - bluntness) ** 3 / D_FACTOR, zero, bluntness**2]))
