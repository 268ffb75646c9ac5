"""What a fit maximises, as a function of the curve's shape alone.

Both the log-likelihood and the log product of spacings are a weighted sum of -log(slope): at
each value for the first, along each chord between neighbours for the second. The best ends of
the support follow from the shape in closed form.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from .._checks import Floats
from ._curve import Curve
from ._sample import Sample

# Temporaries of this many values stay in the processor's cache.
_BLOCK = 2**13


class Score:
    def __init__(self, nodes: Floats, weights: Floats, end_weights: Floats, centered: bool) -> None:
        """`weights` has one entry per node for a likelihood, and one per gap for spacings."""
        self.nodes, self.weights, self.end_weights = nodes, weights, end_weights
        self.centered = centered
        self.is_likelihood = weights.size == nodes.size
        self.total = float(weights.sum())
        self._span = nodes[-1] - nodes[0]
        # A centered cubic's support has to reach zero.
        self._one_sided = centered and (nodes[0] > 0 or nodes[-1] < 0)

    @classmethod
    def likelihood(cls, sample: Sample) -> Self:
        return cls(sample.nodes, sample.repeats, np.zeros(2), sample.centered)

    @classmethod
    def spacings(cls, sample: Sample) -> Self:
        repeats = np.concatenate([[1], sample.repeats, [1]])
        weights = (repeats[1:] + repeats[:-1]) / 2
        return cls(sample.nodes, weights[1:-1], weights[[0, -1]], sample.centered)

    @classmethod
    def cells(cls, sample: Sample) -> Self:
        """The likelihood of rounded data: each count falls between two midpoints."""
        edges = (sample.nodes[1:] + sample.nodes[:-1]) / 2
        return cls(edges, sample.repeats[1:-1], sample.repeats[[0, -1]], sample.centered)

    def thinned(self, kept: NDArray[np.intp]) -> "Score":
        """A cheaper stand-in that pools the gaps between the nodes `kept`, ends included."""
        if kept.size == self.nodes.size:
            return self
        gaps = (self.weights[1:] + self.weights[:-1]) / 2 if self.is_likelihood else self.weights
        pooled = np.add.reduceat(gaps, kept[:-1])
        return Score(self.nodes[kept], pooled, self.end_weights, self.centered)

    def __call__(self, curves: Floats) -> Floats:
        """Scores of curves stacked as (4, ...). For spacings, up to a constant."""
        flat = curves.reshape(4, -1, 1)
        block = _BLOCK // self.nodes.size + 1
        with np.errstate(divide="ignore"):
            scores = [
                self._scores(Curve(*flat[:, start : start + block]))
                for start in range(0, max(flat.shape[1], 1), block)
            ]
        return np.concatenate(scores).reshape(curves.shape[1:])

    def _scores(self, curve: Curve) -> Floats:
        z = curve.z(self.nodes)
        slopes = curve.slope(z) if self.is_likelihood else curve.chord(z[:, :-1], z[:, 1:])
        mean_slope = curve.chord(z[:, :1], z[:, -1:])
        # einsum, unlike a matrix product, starts no threads.
        scores = self.total * np.log(mean_slope[:, 0] / self._span)
        scores -= np.einsum("ij,j->i", np.log(slopes), self.weights)
        if self._one_sided:
            overhang = self._overhang(curve, self._span / mean_slope)
            everything = self.total + self.end_weights.sum()
            scores += xlogy(self.end_weights, overhang).sum(axis=1)
            scores -= everything * np.log1p(overhang.sum(axis=1))
        return scores

    def _overhang(self, curve: Curve, inner: Floats) -> Floats:
        """The best probability below and above the data, relative to that between them."""
        weights = self.end_weights
        if not self._one_sided:
            return weights / self.total
        least = np.maximum(curve.t(self.nodes[[0, -1]]) * [1, -1], 0) / inner
        other = np.maximum(least, weights / self.total)[..., ::-1]
        return np.maximum(least, weights * (1 + other) / (self.total + weights[::-1]))

    def best_stretch(self, curve: Curve) -> tuple[float, float]:
        """The values of t at which the support of one curve should start and stop."""
        first, last = curve.t(self.nodes[[0, -1]])
        below, above = self._overhang(curve, last - first) * (last - first)
        return float(first - below), float(last + above)
