"""Inference from three counts."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from helpers import plots, trinomial

from . import baselines
from .timing import EVEN, SKEWED, Row, seconds


def draw_region(counts: Any) -> None:
    plots.trinomial_likelihood(counts)
    plt.savefig(io.BytesIO())
    plt.close()


def exact(_: Path) -> Iterator[Row]:
    for null in map(np.array, (EVEN, SKEWED)):
        counts = trinomial.sample(1000, null, rng=1)
        ours = seconds(partial(trinomial.exact_test, counts, null), 101)
        theirs = seconds(partial(baselines.enumerated_pvalue, counts, null), 5)
        yield f"exact_test, n = 1,000, {tuple(null.tolist())} / enumeration", ours, theirs, "100x"
    for n in (10**4, 10**6, 10**8):
        counts = np.multiply(n, EVEN) + np.multiply(n**0.5, (1, -1, 0))
        ours = seconds(partial(trinomial.exact_test, counts, EVEN), 5)
        yield f"exact_test, n = {n:,}", ours, None, "grows as sqrt(n)"
    nulls = np.random.default_rng(1).dirichlet([1, 1, 1], 2000)
    for n in (10, 30, 100):
        test = partial(trinomial.exact_test, trinomial.sample(n, EVEN, rng=1))
        singly = np.mean([seconds(partial(test, null)) for null in nulls[:300]])
        ours = seconds(partial(test, nulls), 5) / len(nulls)
        yield f"each of 2,000 nulls, n = {n} / one at a time", ours, float(singly), "10x"
    for drawn in [
        (7, 2, 1),
        (0, 40, 60),
        (300, 290, 410),
        (999_990, 7, 3),
        (300_000, 300_000, 400_000),
    ]:
        ours = seconds(partial(draw_region, drawn))
        yield f"draw the exact region of {drawn}", ours, None, "about 1 s"


PARTS = [exact]
