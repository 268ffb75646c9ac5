"""Frames and sliders."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from helpers import animations, trinomial
from helpers.animations._gif import encode
from helpers.animations._scenes import TrinomialScene

from . import baselines
from .timing import EVEN, RARE, SHAPES, SIZES, SKEWED, Row, seconds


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


PARTS = [frames, sliders]
