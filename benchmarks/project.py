"""Imports and the make targets."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from helpers import trinomial

from . import baselines
from .timing import EVEN, SIZES, Row, in_new_process


def imports(_: Path) -> Iterator[Row]:
    for name in ("trinomial", "cubic"):
        codes = (f"import helpers.{name}", "import scipy.special")
        walls = [[in_new_process(["-c", code])[0] for code in codes] for _ in range(9)]
        ours, theirs = np.median(walls, axis=0)
        yield f"import helpers.{name} / scipy.special", ours, theirs, "0.83x"


def render(folder: Path) -> Iterator[Row]:
    for part in ("notebooks", "scripts"):
        shutil.copytree(part, folder / part)
    wall, peak = in_new_process(["-m", "scripts.render"], folder)
    start = time.perf_counter()
    for n in SIZES:
        baselines.direct_trinomial_gif(trinomial.sample(n, EVEN, 4, rng=n), folder / "bench.gif")
    direct = (time.perf_counter() - start) * 100 / 4
    yield "make render / five direct GIFs", wall, direct, f"8x; {peak:.0f} MB, under 500"


PARTS = [imports, render]
