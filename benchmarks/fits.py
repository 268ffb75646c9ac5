"""The cubic's fits, intervals and test."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from helpers import cubic
from helpers._checks import Floats

from . import baselines
from .timing import SHAPES, Row, in_new_process, seconds


def score(model: Any, data: Floats, general: bool) -> float:
    """The log-likelihood, or for the general cubic the spacing score."""
    with np.errstate(divide="ignore"):
        if not general:
            return float(model.logpdf(data).sum())
        values, repeats = np.unique(data, return_counts=True)
        weights = np.convolve([1, *repeats, 1], [0.5, 0.5], "valid")
        return float(weights @ np.log(np.diff([0, *model.cdf(values), 1])))


def fits(_: Path) -> Iterator[Row]:
    for general, fit, sizes, target in [
        (False, cubic.fit_centered, (10, 100, 1000), "100x"),
        (True, cubic.fit_general, (100, 1000), "30x"),
    ]:
        for n in sizes:
            samples = {name: shape.sample((5, n), rng=n) for name, shape in SHAPES.items()}
            if general:
                samples["rounded"] = samples["peaked"].round(2)
            for name, batch in samples.items():
                ours = theirs = 0.0
                lower = 0
                for data in batch:
                    start = time.process_time()
                    rival = baselines.scipy_fit(data, general)
                    theirs += (time.process_time() - start) / len(batch)
                    ours += seconds(partial(fit, data), 5) / len(batch)
                    gain = score(fit(data).distribution, data, general) - score(
                        rival, data, general
                    )
                    lower += gain < -1e-9
                remark = f"{target}; lower score in {lower} of {len(batch)}"
                yield f"{fit.__name__}, n = {n:,}, {name} / scipy.stats.fit", ours, theirs, remark
        for n in (10**5, 10**6):
            data_code = f"CubicUniform(0, 3, -5, 4).sample({n}, 1)"
            code = f"from helpers.cubic import *; {fit.__name__}({data_code})"
            peak = in_new_process(["-c", code])[1]
            ours = seconds(partial(fit, cubic.CubicUniform(0, 3, -5, 4).sample(n, rng=1)))
            yield f"{fit.__name__}, n = {n:,}", ours, None, f"{peak:.0f} MB; under 500"
        result = fit(SHAPES["peaked"].sample(300, rng=1))
        for function in (cubic.confidence_intervals, cubic.goodness_of_fit):
            ours = seconds(partial(function, result))
            yield f"{function.__name__}, {result.family}, n = 300", ours, None, "a few seconds"


PARTS = [fits]
