"""Coordinates for the shapes of each family, and where to start looking in them.

The coordinates fold over at the uniform and at C = 0, so a maximum on either edge is an
ordinary smooth maximum to the search. Points are columns: shape (coordinates, ...).
"""

from typing import Protocol

import numpy as np

from .._checks import Floats
from ._curve import Curve

_ROOT3 = 3**0.5


class Family(Protocol):
    dimension: int

    def curves(self, points: Floats) -> Floats:
        """The fields of each point's Curve, stacked."""

    def move(self, points: Floats, steps: Floats) -> Floats:
        """Step away from each point. A step of length 1 changes the shape markedly."""

    def settle(self, points: Floats) -> Floats:
        """The same shapes, in the coordinates best suited to a next step."""

    def edges(self, point: Floats) -> Floats:
        """The uniform, and the shape with C = 0 that is nearest to `point`."""

    def narrowness(self, points: Floats) -> Floats:
        """For a peak that can close on one value: the room around that value, in peak widths."""

    def grid(self, nodes: Floats) -> Floats:
        """A grid of points to scan, with peaks among and around `nodes` if the peak can move."""


class Centered:
    """One coordinate u, from the uniform at 0 to C = 0 at `end`; in between, u is about log D."""

    dimension = 1

    def __init__(self, nodes: Floats) -> None:
        self._has_zero = not nodes.all()
        self._nearest = np.abs(nodes[nodes != 0]).min()
        # Once D |x| is large for every x, the score has no more features.
        self.end = float(np.arcsinh(1 / self._nearest)) + 2.5

    def curves(self, points: Floats) -> Floats:
        curves = np.zeros((4, *points.shape[1:]))
        curves[1] = np.abs(np.sinh(points[0])) / 2
        curves[3] = np.tanh(self.end - np.abs(points[0])) ** 2
        return curves

    def move(self, points: Floats, steps: Floats) -> Floats:
        return points + steps

    def settle(self, points: Floats) -> Floats:
        return self.end - np.abs(self.end - np.abs(points))

    def edges(self, point: Floats) -> Floats:
        return np.array([[0.0, self.end]])

    def narrowness(self, points: Floats) -> Floats:
        if not self._has_zero:
            return np.zeros(points.shape[1:])
        _, root_a, _, c = self.curves(points)
        return root_a * self._nearest / np.maximum(c, 1e-20) ** 1.5

    def grid(self, nodes: Floats) -> Floats:
        # Features of the score are about 2 wide in u; a small sample can afford a finer look.
        step = 0.125 if nodes.size <= 100 else 0.35
        return np.arange(step / 2, self.end, step)[None]


class General:
    """(anchor, alpha, beta): sqrt(A) = |alpha + i beta|, and C = 0 where beta = 0.

    The curve has slope 1 at its anchor, the node nearest to its peak. The only shape these
    coordinates cannot reach smoothly is an infinite peak on that node.
    """

    dimension = 2

    def __init__(self, nodes: Floats) -> None:
        self._nodes = nodes
        half_gaps = (nodes[1:] - nodes[:-1]) / 2
        self._borders = nodes[:-1] + half_gaps
        self._room = np.minimum(np.append(half_gaps, 1), np.append(1, half_gaps))

    def curves(self, points: Floats) -> Floats:
        anchor, alpha, beta = points
        angle = np.arctan2(np.abs(beta), np.abs(alpha))
        z0 = np.copysign(np.cos(angle) / _ROOT3, alpha)
        return np.array([anchor, np.hypot(alpha, beta), z0, np.sin(angle) ** 2])

    def move(self, points: Floats, steps: Floats) -> Floats:
        moved = points[1:] + steps * np.sqrt(1 + points[1] ** 2 + points[2] ** 2)
        return np.array([np.broadcast_to(points[0], moved.shape[1:]), *moved])

    def settle(self, points: Floats) -> Floats:
        return self._anchored(Curve(*self.curves(points)))

    def _anchored(self, curve: Curve) -> Floats:
        anchor = self._nodes[self._borders.searchsorted(curve.mu())]
        z = curve.z(anchor)
        size = curve.root_a / curve.slope(z) ** 2
        return np.array([anchor, size * _ROOT3 * z, size * np.sqrt(curve.min_slope)])

    def edges(self, point: Floats) -> Floats:
        return point[:, None] * [[1, 1], [0, 1], [0, 0]]

    def narrowness(self, points: Floats) -> Floats:
        return np.hypot(points[1], points[2]) * self._room[self._nodes.searchsorted(points[0])]

    def grid(self, nodes: Floats) -> Floats:
        """Peaks in the middle of each gap and beyond the ends, by widths from C = 0 upwards."""
        gaps = nodes[1:] - nodes[:-1]
        centres = nodes[:-1] + gaps / 2
        if nodes[0] == self._nodes[0]:
            centres = np.concatenate([nodes[0] - _ladder(gaps[0] / 4, 4, 5)[::-1], centres])
        if nodes[-1] == self._nodes[-1]:
            centres = np.concatenate([centres, nodes[-1] + _ladder(gaps[-1] / 4, 4, 5)])
        widths = _ladder(gaps.min() / 2, 6 * (nodes[-1] - nodes[0]), 3)
        # Just off the edge: on it, the slope across the fold is zero and tells nothing.
        widths = np.concatenate([[widths[0] / 1000], widths])
        centres, widths = np.broadcast_arrays(centres[:, None], widths)
        return self._anchored(Curve(centres, 1.0, 0.0, widths ** (2 / 3)))


def _ladder(low: float, high: float, ratio: float) -> Floats:
    """Values in the given ratio, from about `low` up to `high`."""
    return high * ratio ** np.arange(-np.ceil(np.log(high / low) / np.log(ratio)), 1)
