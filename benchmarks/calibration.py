"""How often the cubic's intervals cover and its fit test rejects. Run by `make calibration`."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np

from helpers import cubic
from helpers._checks import Floats

FITS = {"centered": cubic.fit_centered, "general": cubic.fit_general}
SHAPES = {
    "peaked": (4, 0.4, 0.5),
    "nearly flat": (1, 0.5, 1),
    "sharp": (4, 0.2, 0.05),
    "lopsided": (2, 0.9, 0.3),
}
QUANTILES = np.array([0.05, 0.5, 0.95])


class Case(NamedTuple):
    family: str
    shape: str
    n: int
    step: float = 0.0

    @property
    def truth(self) -> cubic.CubicUniform:
        return cubic.CubicUniform.centered(*SHAPES[self.shape])

    def fit(self, rng: np.random.Generator) -> cubic.CubicFit:
        data = self.truth.sample(self.n, rng)
        return FITS[self.family](np.round(data / self.step) * self.step if self.step else data)

    def quantities(self, distribution: cubic.CubicUniform) -> Floats:
        names = "ABC" if self.family == "centered" else "abcd"
        return np.array([*(getattr(distribution, k) for k in names), *distribution.icdf(QUANTILES)])


def profile_covers(case: Case, rng: np.random.Generator) -> Floats:
    intervals = cubic.confidence_intervals(case.fit(rng), quantiles=QUANTILES)
    low, high = np.array([*intervals.parameters.values(), *intervals.quantiles.values()]).T
    truth = case.quantities(case.truth)
    return (low <= truth) & (truth <= high)


def bootstrap_covers(case: Case, rng: np.random.Generator) -> Floats:
    """The percentile interval of a parametric bootstrap, the usual alternative."""
    fitted = case.fit(rng).distribution
    refits = [FITS[case.family](data).distribution for data in fitted.sample((199, case.n), rng)]
    estimates = [case.quantities(refit) for refit in refits]
    low, high = np.quantile(estimates, [0.025, 0.975], axis=0, method="weibull")
    truth = case.quantities(case.truth)
    return (low <= truth) & (truth <= high)


def test_rejects(case: Case, rng: np.random.Generator) -> Floats:
    # With 19 resamples the test is as well calibrated as with more, only less powerful.
    return np.array([cubic.goodness_of_fit(case.fit(rng), resamples=19, rng=rng).pvalue <= 0.05])


Trial = Callable[[Case, np.random.Generator], Floats]
STUDIES: dict[str, tuple[Trial, int, list[Case]]] = {
    "profile": (
        profile_covers,
        1000,
        [Case(family, shape, n) for family in FITS for n in (100, 1000) for shape in SHAPES]
        + [Case(family, "peaked", n) for family in FITS for n in (10, 30)]
        + [Case(family, "peaked", n, 0.05) for family in FITS for n in (100, 1000)]
        + [Case(family, "peaked", 5000, 0.1) for family in FITS],
    ),
    "bootstrap": (bootstrap_covers, 200, [Case(family, "peaked", 100) for family in FITS]),
    "test": (
        test_rejects,
        600,
        [Case(family, shape, 100) for family in FITS for shape in list(SHAPES)[:3]]
        + [Case(family, "peaked", 30) for family in FITS]
        + [Case(family, "peaked", n, 0.05) for family in FITS for n in (100, 1000)],
    ),
}


def row(study: str, index: int) -> str:
    trial, samples, cases = STUDIES[study]
    case, rng = cases[index], np.random.default_rng([2027, index])
    rates = np.mean([trial(case, rng) for _ in range(samples)], axis=0)
    shape = case.shape + (f", rounded to {case.step}" if case.step else "")
    return f"| {case.family} | {shape} | {case.n} | {' '.join(f'{100 * r:.1f}' for r in rates)} |"


def main() -> None:
    os.environ["TQDM_DISABLE"] = "1"
    with ProcessPoolExecutor() as pool:
        for study in sys.argv[1:] or STUDIES:
            _, samples, cases = STUDIES[study]
            print(f"\n{study}: percent of {samples} samples (parameters, then quantiles)")
            for line in pool.map(row, [study] * len(cases), range(len(cases))):
                print(line, flush=True)


if __name__ == "__main__":
    main()
