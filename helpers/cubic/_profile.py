"""The profile likelihood of the centered cubic's sharpness D, and the interval it gives."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from .._checks import Floats, confidence, real_numbers
from .._table import Interval
from ._curve import D_FACTOR
from ._families import Centered
from ._fit import CubicFit, check_fit, why_unbounded
from ._sample import Sample, read_sample
from ._score import Score


def profile_cut(confidence_level: float) -> float:
    """The chi-square quantile with one degree of freedom."""
    return float(chdtri(1, 1 - confidence(confidence_level)))


def profile_log_likelihood(data: ArrayLike, D: ArrayLike) -> Floats:
    """The highest log-likelihood over B and C for each D, from 0 to infinity inclusive."""
    sharpness = real_numbers("D", D)
    if not (sharpness >= 0).all():
        raise ValueError("D cannot be negative or NaN")
    sample = read_sample(data, centered=True)
    return _profile(sample, _bluntness(sample, sharpness))[()]


def profile_interval(fit: CubicFit, confidence_level: float = 0.95) -> Interval:
    """The span of all D whose profile likelihood is within the chi-square(1) cut of the top."""
    from scipy.optimize import brentq

    check_fit(fit)
    sample = fit._sample
    if problem := why_unbounded(sample) or ("" if fit.method == "mle" else "it used spacings"):
        raise ValueError(
            f"a profile interval needs a centered maximum likelihood fit, but {problem}; "
            "use confidence_intervals"
        )
    cut = fit.log_likelihood - profile_cut(confidence_level) / 2
    family = Centered(sample.nodes)
    _, root_a, _, c = family.curves(family.grid(sample.nodes))
    tried = np.append(D_FACTOR * root_a / c**1.5 / sample.scale, [0, fit.distribution.D, np.inf])
    grid = np.unique(_bluntness(sample, tried))
    (inside,) = np.nonzero(_profile(sample, grid) >= cut)

    def end(within: int, beyond: int) -> float:
        if not 0 <= beyond < grid.size:
            return 0.0 if beyond > 0 else np.inf
        bluntness = brentq(
            lambda b: _profile(sample, np.array(b)) - cut, grid[within], grid[beyond], rtol=1e-9
        )
        return float((1 / bluntness - 1) ** 3 / sample.scale)

    return Interval(end(inside[-1], inside[-1] + 1), end(inside[0], inside[0] - 1))


def _bluntness(sample: Sample, D: Floats) -> Floats:
    """Map D in [0, inf] onto [1, 0], so that both limits are ordinary numbers."""
    return 1 / (1 + np.cbrt(D * sample.scale))


def _profile(sample: Sample, bluntness: Floats) -> Floats:
    zero = np.zeros_like(bluntness)
    curves = np.array([zero, (1 - bluntness) ** 3 / D_FACTOR, zero, bluntness**2])
    return Score.likelihood(sample)(curves) - sample.data.size * np.log(sample.scale)
