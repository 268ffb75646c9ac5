"""Newton's method for the general family, in coordinates that are smooth at its edges.

A point is (anchor, alpha, beta), with sqrt(A) = |alpha + i beta|, and C = 0 where beta = 0. The
curve has slope 1 at its anchor, the node nearest to its peak. So the uniform and the edge C = 0
are ordinary smooth points, and the only shape out of reach is an infinite peak on a node.
"""

import numpy as np

from .._checks import Floats
from ._curve import Curve
from ._score import Rows, Score

_ROOT3 = 3**0.5
# A climb gives up when this many times the gain it expects would still leave it this far behind.
_OPTIMISM, _FAR_BEHIND = 5, 1
# Once a peak is this many times narrower than the room around its value, it is a spike.
_SPIKE = 20
# A longer step could leap a valley. A step of 1 changes the shape markedly.
_LONGEST_STEP = 0.6
# Newton's method takes about six steps. Only a crawl along a flat ridge meets this limit.
_MOST_STEPS = 100
# For finite differences: about the fourth root of the precision of a float.
_DELTA = 1e-4
_STENCIL = _DELTA * np.array([[0.0, 1, 0, -1, 0, 1], [0, 0, 1, 0, -1, 1]])[:, None]


def climb(score: Score, curves: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """Climb from all curves at once, each within a trust region. Spikes get the height -inf."""
    points, _ = anchored(score, curves, rows)
    trials, active = points, np.arange(rows.size)
    around = np.full((rows.size, _STENCIL.shape[2]), -np.inf)
    heights, record = np.full(rows.size, -np.inf), np.full(len(score.nodes), -np.inf)
    radius = lengths = np.full(rows.size, _LONGEST_STEP)
    for _ in range(_MOST_STEPS):
        values = score(curves_of(stepped(trials[..., None], _STENCIL)), rows[active])
        rose = values[:, 0] > around[active, 0]
        points[:, active[rose]], around[active[rose]] = trials[:, rose], values[rose]
        radius = np.where(rose, np.minimum(2 * radius, _LONGEST_STEP), lengths / 4)
        steps, gains = _newton_steps(around[active], radius)
        ahead = curves_of(stepped(points[:, active], steps))
        trials, narrowness = anchored(score, ahead, rows[active])
        here, done = around[active, 0], gains <= score.tolerance
        # The last step is too small to need checking, and doubles the correct digits.
        points[:, active[done]], heights[active[done]] = trials[:, done], (here + gains)[done]
        # On the way up a likelihood, a climb may yet turn out to be on a spike.
        np.maximum.at(record, rows[active], heights[active] if score.is_density else here)
        going = ~done & (here + _OPTIMISM * gains + _FAR_BEHIND > record[rows[active]])
        if score.is_density:
            going &= narrowness < _SPIKE
        if not going.any():
            break
        active, trials, radius = active[going], trials[:, going], radius[going]
        lengths = np.abs(steps[:, going]).max(axis=0)
    return points, heights if score.is_density else np.maximum(heights, around[:, 0])


def curves_of(points: Floats) -> Floats:
    """The fields of each point's Curve, stacked. Points have the shape (3, ...)."""
    anchor, alpha, beta = points
    angle = np.arctan2(np.abs(beta), np.abs(alpha))
    z0 = np.copysign(np.cos(angle) / _ROOT3, alpha)
    return np.array([anchor, np.hypot(alpha, beta), z0, np.sin(angle) ** 2])


def stepped(points: Floats, steps: Floats) -> Floats:
    moved = points[1:] + steps * np.sqrt(1 + points[1] ** 2 + points[2] ** 2)
    return np.array([points[0] + np.zeros(moved.shape[1:]), *moved])


def anchored(score: Score, curves: Floats, rows: Rows) -> tuple[Floats, Floats]:
    """The points of these curves, and the room around each one's anchor, in peak widths."""
    curve, nodes = Curve(*curves), score.nodes
    mu = curve.mu()
    if len(nodes) == 1:
        above = nodes[0].searchsorted(mu)
    else:
        above = (nodes[rows] < mu[:, None]).sum(axis=1)
    above = np.minimum(np.maximum(above, 1), nodes.shape[1] - 1)
    low, high = nodes[rows, above - 1], nodes[rows, above]
    anchor = np.where(mu - low < high - mu, low, high)
    z = curve.z(anchor)
    size = curve.root_a / curve.slope(z) ** 2
    points = np.array([anchor, size * _ROOT3 * z, size * np.sqrt(curve.min_slope)])
    return points, np.hypot(points[1], points[2]) * (high - low) / 2


def _newton_steps(around: Floats, radius: Floats) -> tuple[Floats, Floats]:
    """Uphill steps within `radius`, and the gain each promises, from heights on the stencil."""
    rise = (around[:, 1:] - around[:, :1]).T
    ahead, behind, diagonal = rise[:2], rise[2:4], rise[4]
    gradient, bend = (ahead - behind) / (2 * _DELTA), (ahead + behind) / _DELTA**2
    cross = (diagonal - ahead[0] - ahead[1]) / _DELTA**2
    # Turn to the axes along which the two coordinates do not interact.
    angle = np.arctan2(2 * cross, bend[0] - bend[1]) / 2
    axes = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    gradient = (axes * gradient).sum(axis=1)
    bend = (axes**2 * bend).sum(axis=1) + 2 * cross * axes[:, 0] * axes[:, 1]
    is_near = np.abs(gradient) < -bend * radius
    steps = np.divide(gradient, -bend, out=np.copysign(radius, gradient), where=is_near)
    return (axes * steps[:, None]).sum(axis=0), (steps * (gradient + bend * steps / 2)).sum(axis=0)
