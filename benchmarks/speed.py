"""Time each feature beside its plain alternative, in one run. Run by `make bench`."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from helpers import animations, cubic, plots, trinomial
from helpers._checks import Floats
from helpers.animations._gif import encode
from helpers.animations._scenes import TrinomialScene

from . import baselines

# Work, our seconds, the other side's seconds (if any), and the target or a remark.
Row = tuple[str, float, float | None, str]
EVEN, SKEWED, RARE = (0.3, 0.3, 0.4), (0.9, 0.08, 0.02), (0, 0.4, 0.6)
SIZES = (10, 30, 100, 300, 1000)
SHAPES = {
    "peaked": cubic.CubicUniform.centered(4, 0.4, 0.5),
    "nearly flat": cubic.CubicUniform.centered(1, 0.5, 1),
    "sharp": cubic.CubicUniform.centered(4, 0.2, 0.02),
}


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median CPU time."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def in_new_process(arguments: list[str], folder: Path = Path()) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the largest process involved."""
    # A small go-between, because a child starts with its parent's memory on record.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(-1).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, sys.executable, *arguments]
    wall, peak = map(float, subprocess.check_output(command, cwd=folder).split())
    return wall, peak / (1e6 if sys.platform == "darwin" else 1e3)


def per_frame(baseline: Callable[..., None], samples: Any, path: Path) -> float:
    return seconds(partial(baseline, samples, path)) / len(samples)


def frames(folder: Path) -> Iterator[Row]:
    path = folder / "bench.gif"
    animations.trinomial_gif(5, path, frames=1)
    baselines.direct_trinomial_gif(trinomial.sample(5, EVEN, 1, rng=0), path)
    for n, truth in [*((n, EVEN) for n in SIZES), (20, SKEWED), (10, RARE), (10**6, EVEN)]:
        film = partial(animations.trinomial_gif, n, path, probabilities=truth, rng=n)
        ours, samples = seconds(film, 3) / 100, trinomial.sample(n, truth, 100, rng=n)
        name = f"trinomial frame, n = {n:,}" + ("" if truth == EVEN else f", {truth}")
        direct = per_frame(baselines.direct_trinomial_gif, samples[:4], path)
        yield f"{name} / direct", ours, direct, "50x"
        if n in (10, 1000) and truth == EVEN:
            reused = per_frame(baselines.func_animation_gif, samples[:15], path)
            yield f"{name} / FuncAnimation", ours, reused, "12x"
            scene = TrinomialScene(running_tally=True)
            drawn = [scene.draw(1.0 * counts, np.array(truth)).copy() for counts in samples]
            floor = seconds(partial(lambda pictures: list(encode(pictures, 2)), drawn), 3) / 100
            yield f"{name}: palette and encoding", floor, None, f"frame = {ours / floor:.1f} floors"
    for n, shape in [(10, "peaked"), (1000, "peaked"), (100, "nearly flat"), (1000, "sharp")]:
        film = partial(animations.cubic_gif, n, path, distribution=SHAPES[shape], rng=n)
        direct = per_frame(baselines.direct_cubic_gif, SHAPES[shape].sample((6, n), n), path)
        yield f"cubic frame, n = {n:,}, {shape} / direct", seconds(film) / 100, direct, "15x"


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


def sliders(_: Path) -> Iterator[Row]:
    for explorer, name, sizes in [
        (animations.trinomial_explorer(1), "p", (10, 10**6)),
        (animations.cubic_explorer(1), "B", (10, 3000)),
    ]:
        for n in sizes:
            explorer.controls["n"].value = n
            moves = [
                partial(setattr, explorer.controls[name], "value", k / 20) for k in range(1, 14)
            ]
            ours = float(np.median([seconds(move) for move in moves]))
            yield f"slider {name}, n = {n:,}", ours, None, "50 ms"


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


def duration(time_taken: float) -> str:
    return f"{time_taken:.3g} s" if time_taken >= 0.9995 else f"{1000 * time_taken:.3g} ms"


def main() -> None:
    os.environ["TQDM_DISABLE"] = "1"
    parts = {part.__name__: part for part in (frames, fits, exact, sliders, imports, render)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"No part is called {unknown.pop()}. There are: {', '.join(parts)}.")
    print("| Work / beside | Ours | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            for work, ours, theirs, target in parts[name](Path(folder)):
                beside, ratio = (duration(theirs), f"{theirs / ours:.3g}x") if theirs else ("", "")
                print(f"| {work} | {duration(ours)} | {beside} | {ratio} | {target} |", flush=True)


if __name__ == "__main__":
    main()
