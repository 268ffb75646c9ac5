"""Three counts: simulation, the likelihood, exact tests, confidence regions and the lead."""

from ._coverage import coverage
from ._exact import ExactTest, exact_test
from ._fit import TrinomialFit, fit
from ._hardy_weinberg import HardyWeinberg, hardy_weinberg
from ._lead import Lead, lead
from ._level_sets import level_sets
from ._likelihood import log_likelihood, sample
from ._regions import ConfidenceRegion, confidence_region

__all__ = [
    "ConfidenceRegion",
    "ExactTest",
    "HardyWeinberg",
    "Lead",
    "TrinomialFit",
    "confidence_region",
    "coverage",
    "exact_test",
    "fit",
    "hardy_weinberg",
    "lead",
    "level_sets",
    "log_likelihood",
    "sample",
]
