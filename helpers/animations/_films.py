"""The GIFs: fresh samples of one size, or one sample that grows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._checks import Seed, check_result, finite_number, whole_number
from .._progress import progress
from ..cubic import CubicUniform
from ..trinomial import sample
from ..trinomial._inputs import MAX_N, Triple, read_probabilities
from ._gif import Gif, StrPath, write_gif
from ._scenes import (
    EXAMPLE_CUBIC,
    EXAMPLE_PROBABILITIES,
    CenteredScene,
    GeneralScene,
    TrinomialScene,
)
from ._stage import Pixels

MAX_FRAMES = 10_000
MAX_CUBIC_N = 100_000


def trinomial_gif(
    n: int,
    path: StrPath,
    *,
    probabilities: Triple = EXAMPLE_PROBABILITIES,
    frames: int = 100,
    fps: float = 2,
    rng: Seed = None,
) -> Gif:
    """One fresh sample of `n` trials a frame, with a tally of the regions that caught the truth."""
    frames, truth = _frame_count(frames, fps), read_probabilities(probabilities)
    samples, scene = sample(n, truth, frames, rng), TrinomialScene(running_tally=True)
    pictures = (scene.draw(counts, truth) for counts in samples.astype(float))
    return _film(path, pictures, frames, fps)


def trinomial_growth_gif(
    n: int,
    path: StrPath,
    *,
    probabilities: Triple = EXAMPLE_PROBABILITIES,
    frames: int = 100,
    fps: float = 5,
    rng: Seed = None,
) -> Gif:
    """One sample that grows from 10 trials to `n`."""
    frames, truth = _frame_count(frames, fps), read_probabilities(probabilities)
    additions = np.diff(_growing_sizes(n, MAX_N, frames), prepend=0)
    samples = np.random.default_rng(rng).multinomial(additions, truth).cumsum(axis=0)
    scene = TrinomialScene(running_tally=False)
    pictures = (scene.draw(counts, truth) for counts in samples.astype(float))
    return _film(path, pictures, frames, fps)


def cubic_gif(
    n: int,
    path: StrPath,
    *,
    distribution: CubicUniform = EXAMPLE_CUBIC,
    frames: int = 100,
    fps: float = 2,
    rng: Seed = None,
) -> Gif:
    """One fresh sample of `n` values a frame: the centered fit, and the profile likelihood of D."""
    frames, n = _frame_count(frames, fps), whole_number("n", n, 3, MAX_CUBIC_N)
    check_result(distribution, CubicUniform, "CubicUniform.centered")
    low, high = distribution.support()
    # A sharper peak puts values within rounding of zero, where no maximum exists.
    if not (low <= 0 <= high and distribution.C > 1e-4 * distribution.A):
        raise ValueError("distribution must be a centered cubic with 0 <= B <= 1 and C > A / 10000")
    if distribution.A and abs(distribution.mu) > 1e-9 * (high - low):
        raise ValueError(
            f"distribution must be centered on zero, but peaks at {distribution.mu:.4g}; "
            "cubic_growth_gif takes any cubic"
        )
    generator, scene = np.random.default_rng(rng), CenteredScene(running_tally=True)
    pictures = (scene.draw(distribution.sample(n, generator), distribution) for _ in range(frames))
    return _film(path, pictures, frames, fps)


def cubic_growth_gif(
    n: int,
    path: StrPath,
    *,
    distribution: CubicUniform = EXAMPLE_CUBIC,
    frames: int = 100,
    fps: float = 5,
    rng: Seed = None,
) -> Gif:
    """The general cubic, fitted to one sample that grows from 10 values to `n`."""
    frames = _frame_count(frames, fps)
    check_result(distribution, CubicUniform, "CubicUniform")
    sizes = _growing_sizes(n, MAX_CUBIC_N, frames)
    data, scene = distribution.sample(sizes[-1], rng), GeneralScene()
    pictures = (scene.draw(data[:size], distribution) for size in sizes)
    return _film(path, pictures, frames, fps)


def _frame_count(frames: int, fps: float) -> int:
    # Browsers slow down a GIF that asks for more than 50 frames a second.
    if not 0.01 <= finite_number("fps", fps) <= 50:
        raise ValueError(f"fps must lie between 0.01 and 50, but is {fps}")
    return whole_number("frames", frames, 1, MAX_FRAMES)


def _growing_sizes(n: int, most: int, frames: int) -> NDArray[np.int64]:
    """Even steps in log n that end at n, each at least one larger while there is room."""
    n = whole_number("n", n, 10, most)
    sizes = np.rint(np.geomspace(n, 10, frames)[::-1])
    return np.clip(sizes, 10 + np.arange(frames), n).astype(np.int64)


def _film(path: StrPath, pictures: Iterator[Pixels], frames: int, fps: float) -> Gif:
    return write_gif(path, progress(pictures, frames, "Drawing"), fps)
