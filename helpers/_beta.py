"""Quantiles of the beta distribution."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from ._checks import Floats


def beta_quantile(a: ArrayLike, b: ArrayLike, share: ArrayLike) -> Floats:
    """The largest x below 1 with betainc(a, b, x) < share, or 0. Broadcasts.

    SciPy 1.17's betaincinv is wrong when a or b is 1000 and the other is millions. Positive
    floats sort as their bit patterns do, so this sets the bits of x one at a time instead.
    """
    bits = np.zeros(np.broadcast(a, b, share).shape, np.int64)
    for place in reversed(range(62)):
        trial = bits | 1 << place
        bits = np.where(betainc(a, b, trial.view(float)) < share, trial, bits)
    return bits.view(float)
