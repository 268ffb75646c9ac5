"""Three counts: simulation, the likelihood, the exact test and confidence regions."""

from ._coverage import coverage
from ._exact import ExactTest, exact_test
from ._fit import TrinomialFit, fit
from ._level_sets import level_sets
from ._likelihood import log_likelihood, sample
from ._regions import ConfidenceRegion, confidence_region

__all__ = [
    "ConfidenceRegion",
    "ExactTest",
    "TrinomialFit",
    "confidence_region",
    "coverage",
    "exact_test",
    "fit",
    "level_sets",
    "log_likelihood",
    "sample",
]
