"""Climb from given shapes to the local maxima of a score."""

import numpy as np

from .._checks import Floats
from ._families import Family
from ._score import Score

# Past this narrowness, a likelihood can only go on rising.
SPIKE = 20
_LONGEST_STEP = 0.6
_DELTA = 1e-4
_STENCILS = {
    1: _DELTA * np.array([[0.0, 1, -1]]),
    2: _DELTA * np.array([[0.0, 1, 0, -1, 0, 1], [0, 0, 1, 0, -1, 1]]),
}


def climb(score: Score, family: Family, starts: Floats) -> tuple[Floats, Floats]:
    """Newton's method with a trust region, from all starts at once. Spikes get height -inf."""
    size, count = family.dimension, starts.shape[1]
    stencil = _STENCILS[size][:, None]
    points, trials, active = starts.copy(), starts, np.arange(count)
    around = np.full((count, stencil.shape[2]), -np.inf)
    radius, heights = np.full(count, _LONGEST_STEP), np.full(count, -np.inf)
    lengths = radius.copy()
    for _ in range(200):
        if not active.size:
            break
        values = score(family.curves(family.move(trials[..., None], stencil)))
        rose = values[:, 0] > around[active, 0]
        points[:, active[rose]], around[active[rose]] = trials[:, rose], values[rose]
        radius = np.where(rose, np.minimum(2 * radius, _LONGEST_STEP), lengths / 4)
        steps, gains = _newton_steps(around[active], radius, size)
        trials = family.settle(family.move(points[:, active], steps))
        going = gains > 1e-9
        # The last step is too small to need checking, and doubles the correct digits.
        done = active[~going]
        points[:, done], heights[done] = trials[:, ~going], (around[active, 0] + gains)[~going]
        if score.is_likelihood:
            going &= family.narrowness(points[:, active]) < SPIKE
        active, trials, radius = active[going], trials[:, going], radius[going]
        lengths = np.abs(steps[:, going]).max(axis=0)
    return points, heights


def _newton_steps(around: Floats, radius: Floats, size: int) -> tuple[Floats, Floats]:
    """Uphill steps within `radius`, and the gain each promises, from scores on the stencil."""
    rise = around[:, 1:] - around[:, :1]
    ahead, behind = rise[:, :size], rise[:, size : 2 * size]
    gradient = (ahead - behind) / (2 * _DELTA)
    bend = (ahead + behind) / _DELTA**2
    if size == 2:
        # Turn to the axes along which the two coordinates do not interact.
        cross = (rise[:, 4] - ahead[:, 0] - ahead[:, 1]) / _DELTA**2
        hessian = np.array([[bend[:, 0], cross], [cross, bend[:, 1]]]).T
        bend, axes = np.linalg.eigh(hessian)
        gradient = np.einsum("kij,ki->kj", axes, gradient)
    lengths = np.where(bend < 0, np.abs(gradient) / np.maximum(-bend, 1e-100), np.inf)
    steps = np.copysign(np.minimum(lengths, radius[:, None]), gradient)
    gains = (steps * (gradient + bend * steps / 2)).sum(axis=1)
    return (np.einsum("kij,kj->ik", axes, steps) if size == 2 else steps.T), gains
