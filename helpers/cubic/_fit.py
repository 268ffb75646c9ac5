"""Fit either family, by maximum likelihood or by maximum product of spacings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from .._checks import Floats, check_result, one_of
from .._table import Table, Tabular, rounded
from ._curve import Curve
from ._distribution import CubicUniform
from ._sample import Sample, read_sample
from ._score import Score
from ._search import family_of, search

METHOD_NAMES = {"mle": "maximum likelihood", "spacings": "maximum product of spacings"}


@dataclass(frozen=True, repr=False, eq=False)
class CubicFit(Tabular):
    distribution: CubicUniform
    log_likelihood: float
    method: str
    reason: str
    boundaries: tuple[str, ...]
    _sample: Sample
    _requested: str

    @property
    def family(self) -> str:
        return "centered" if self._sample.centered else "general"

    @property
    def parameters(self) -> Mapping[str, float]:
        names = "ABC" if self._sample.centered else "abcd"
        return {name: getattr(self.distribution, name) for name in names}

    @property
    def data(self) -> Floats:
        """The sample, sorted."""
        return self._sample.data

    @property
    def rounding_step(self) -> float:
        """The step that the data seem to be rounded to, or zero if no value repeats."""
        return self._sample.rounding_step * self._sample.scale

    def _table(self) -> Table:
        low, high = self.distribution.support()
        cells = [
            rounded(value, high - low if name == "a" else abs(value), 4)
            for name, value in self.parameters.items()
        ]
        support = f"{rounded(low, high - low, 4)} to {rounded(high, high - low, 4)}"
        return Table(
            f"{self.family.title()} cubic by {METHOD_NAMES[self.method]}, n = {self.data.size:,}",
            [*self.parameters, "support", "log-likelihood"],
            [[*cells, support, f"{self.log_likelihood:.4f}"]],
            [self.reason, *(f"On a boundary: {_BOUNDARIES[name]}" for name in self.boundaries)],
        )


_BOUNDARIES = {
    "A = 0": "the cubic term is zero, so the fit is a uniform distribution.",
    "C = 0": "the cubic bends as much as an increasing one can (C = 0).",
    "B = 0": "no value is negative, and the support starts at zero (B = 0).",
    "B = 1": "no value is positive, and the support ends at zero (B = 1).",
}


def check_fit(fit: CubicFit) -> None:
    check_result(fit, CubicFit, "cubic.fit_centered or cubic.fit_general")


def fit_centered(data: ArrayLike, method: str = "auto") -> CubicFit:
    """Fit X = A (K - B)^3 + C (K - B), whose density peaks at zero.

    "auto" is maximum likelihood, unless zeros or ties next to zero would make it a spike; then
    it is maximum product of spacings.
    """
    return fit_sample(read_sample(data, centered=True), method)


def fit_general(data: ArrayLike, method: str = "auto") -> CubicFit:
    """Fit X = a + bK + cK^2 + dK^3.

    The likelihood is always unbounded, so "auto" is maximum product of spacings. "mle" gives
    the highest finite local maximum of the likelihood.
    """
    return fit_sample(read_sample(data, centered=False), method)


def fit_sample(sample: Sample, requested: str) -> CubicFit:
    one_of("method", requested, ("auto", *METHOD_NAMES))
    unbounded = why_unbounded(sample)
    obstacle = unbounded or _why_spiked(sample)
    method = requested if requested != "auto" else "spacings" if obstacle else "mle"
    score = Score.likelihood(sample) if method == "mle" else Score.spacings(sample)
    family = family_of(score)
    summit = search(score, family)
    if summit is None:
        raise ValueError(
            f"{unbounded}, and it has no finite local maximum for these data; "
            "use method='spacings', which is also what the default does"
        )
    curve = Curve(*family.curves(summit.point).tolist())
    distribution = _covering_distribution(sample, curve, *score.best_stretch(curve))
    on_boundary = {
        "A = 0": curve.root_a == 0,
        "C = 0": curve.min_slope == 0 < curve.root_a,
        "B = 0": sample.centered and distribution.B == 0,
        "B = 1": sample.centered and distribution.B == 1,
    }
    return CubicFit(
        distribution=distribution,
        log_likelihood=float(distribution.logpdf(sample.data).sum()),
        method=method,
        reason=_reason(requested, method, unbounded if method == "mle" else obstacle),
        boundaries=tuple(name for name, holds in on_boundary.items() if holds),
        _sample=sample,
        _requested=requested,
    )


def why_unbounded(sample: Sample) -> str:
    """Why no global maximum of the likelihood exists, or "" if one does."""
    if not sample.centered:
        return "the likelihood is unbounded, because a spike can sit on any value"
    if zeros := sample.zeros:
        values = "a value is" if zeros == 1 else f"{zeros:,} values are"
        return f"the likelihood is unbounded, because {values} exactly zero"
    return ""


def _why_spiked(sample: Sample) -> str:
    ties = sample.ties_near_zero
    return f"the likelihood would spike on {ties:,} values tied next to zero" if ties else ""


def _reason(requested: str, method: str, obstacle: str) -> str:
    if method == "mle" and obstacle:
        return f"This is the highest finite local maximum: {obstacle}."
    if method == "mle":
        return "This is the global maximum of the likelihood."
    return f"Spacings are used {'as asked' if requested == method else f'since {obstacle}'}."


def _covering_distribution(sample: Sample, curve: Curve, start: float, stop: float) -> CubicUniform:
    """The fitted distribution, widened by the few roundings it may need to hold every value."""
    low, high, pad = sample.data[0], sample.data[-1], 0.0
    build: Callable[..., CubicUniform] = CubicUniform.centered if sample.centered else CubicUniform
    while True:
        first, last = start - pad, stop + pad
        if sample.centered:
            # An end that the search held at zero stays there.
            slack = 1e-14 * (stop - start)
            first = 0.0 if start > -slack and low >= 0 else first
            last = 0.0 if stop < slack and high <= 0 else last
        distribution = build(*map(float, sample.parameters(curve, first, last - first)))
        support = distribution.support()
        if support.low <= low and high <= support.high:
            return distribution
        pad = 4 * pad or 4e-16 * (stop - start)
