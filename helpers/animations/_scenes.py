"""What one frame shows. The GIFs and the sliders draw with these same scenes."""

import numpy as np
from matplotlib.cm import ScalarMappable

from .._checks import Floats
from .._table import percent
from ..cubic import CubicFit, CubicUniform, fit_centered, fit_general, profile_interval
from ..plots._cubic_panels import CubicCurve, Density, Profile
from ..plots._style import (
    DATA_POINT,
    ESTIMATE_LINE,
    ESTIMATE_POINT,
    LIKELIHOOD,
    REGION_FILL,
    REGION_LINE,
    TRUTH_LINE,
    TRUTH_POINT,
)
from ..plots._trinomial_panels import HeatMap, Surface, level_sets
from ..trinomial._likelihood import g_statistic, log_peak
from ..trinomial._regions import chi_square_cut, likelihood_ratio_outline
from ._stage import Pixels, Stage, house_style

EXAMPLE_PROBABILITIES = (0.3, 0.3, 0.4)
EXAMPLE_CUBIC = CubicUniform.centered(4, 0.4, 0.5)


class Tally:
    """Whether each region caught the truth, with a running count if samples are independent."""

    def __init__(self, running: bool) -> None:
        self._running, self._caught, self._seen = running, 0, 0

    def record(self, caught: bool) -> tuple[str, str]:
        self._caught += caught
        self._seen += 1
        count = f"{self._caught} of {self._seen} caught ({self._caught / self._seen:.0%})"
        return "caught the truth" if caught else "missed the truth", count if self._running else ""


class TrinomialScene:
    def __init__(self, running_tally: bool) -> None:
        self._tally = Tally(running_tally)
        with house_style():
            stage = self._stage = Stage()
            self._heat_map = HeatMap(stage.axes(54, 52, 300, 300))
            self._surface = Surface(stage.axes(404, 8, 372, 372, projection="3d"))
            stage.move(self._heat_map.moving + self._surface.moving)
            scale = stage.axes(274, 236, 104, 8)
            colours = ScalarMappable(cmap=LIKELIHOOD)
            stage.figure.colorbar(colours, cax=scale, ticks=[0, 1], orientation="horizontal")
            stage.caption(272, 250, "relative likelihood", size=12)
            self._title = stage.caption(54, 376, "n = ", size=15)
            self._truth = stage.caption(178, 346, "truth ", TRUTH_POINT)
            self._estimate = stage.caption(178, 327, "estimate ", ESTIMATE_POINT)
            self._region = stage.caption(178, 308, "", REGION_LINE)
            self._count = stage.caption(203, 289)
            self._peak = stage.caption(520, 376, "likelihood at the peak ")

    def draw(self, counts: Floats, truth: Floats, confidence_level: float = 0.95) -> Pixels:
        n, rings = counts.sum(), level_sets(counts)
        outline = likelihood_ratio_outline(counts, confidence_level)
        self._heat_map.show(counts, rings, [outline], truth)
        self._surface.show(rings, outline, confidence_level)
        caught = bool(g_statistic(counts, truth) <= chi_square_cut(confidence_level))
        verdict, self._count.text = self._tally.record(caught)
        digits = 2 if n <= 100 else 3 if n <= 10_000 else 4
        self._title.text = "{:,.0f}    counts ({:.0f}, {:.0f}, {:.0f})".format(n, *counts)
        self._truth.text = "({:.3g}, {:.3g})".format(*truth)
        self._estimate.text = f"({counts[0] / n:.{digits}f}, {counts[1] / n:.{digits}f})"
        self._region.text = f"{percent(confidence_level)} region {verdict}"
        self._peak.text = f"{np.exp(log_peak(counts)):.3g}"
        return self._stage.draw()


def _number(value: float) -> str:
    return "∞" if value == np.inf else f"{value:.0f}" if 1e3 <= value < 1e6 else f"{value:.3g}"


class _CubicScene:
    """The density on the left, under the true and fitted parameters."""

    def __init__(self, names: str, margin: float) -> None:
        stage = self._stage = Stage()
        self._names, self._margin = names, margin
        self._framed: tuple[float, ...] = ()
        left, self._right = stage.axes(60, 44, 325, 272), stage.axes(462, 44, 322, 272)
        # A slider redraws the axes, and measuring tick labels is most of what that costs.
        for ax in (left, self._right):
            ax.locator_params(nbins=4, steps=[1, 2, 5, 10])
            ax.xaxis.set_label_coords(0.5, -0.09)
            ax.yaxis.set_label_coords(-0.125, 0.5)
        self._density = Density(left)
        stage.move(self._density.moving)
        self._title = stage.caption(60, 376, "n = ", size=15)
        self._true_values = stage.caption(60, 351, "truth  ", TRUTH_LINE)
        self._fitted_values = stage.caption(60, 332, "fit      ", ESTIMATE_LINE)

    def _values(self, distribution: CubicUniform) -> str:
        return ",  ".join(f"{k} = {_number(getattr(distribution, k) + 0.0)}" for k in self._names)

    def _reframe(self, truth: CubicUniform) -> bool:
        """Fit the axes to the truth if it has changed, as it does under a slider, and say so."""
        key = (truth.a, truth.b, truth.c, truth.d)
        if key == self._framed:
            return False
        self._framed = key
        self._density.frame(truth, margin=self._margin)
        self._true_values.text = self._values(truth)
        self._stage.axes_changed()
        return True

    def _show(self, fit: CubicFit) -> None:
        self._density.show(fit)
        boundary = f"    on the boundary {', '.join(fit.boundaries)}" if fit.boundaries else ""
        self._title.text = f"{fit.data.size:,}{boundary}"
        self._fitted_values.text = self._values(fit.distribution)


class CenteredScene(_CubicScene):
    def __init__(self, running_tally: bool) -> None:
        self._tally = Tally(running_tally)
        with house_style():
            super().__init__("ABC", margin=0.06)
            self._profile = Profile(self._right)
            self._stage.move(self._profile.moving)
            self._sharpness = self._stage.caption(487, 370, "D: ")
            self._interval = self._stage.caption(462, 351, "", REGION_FILL | {"lw": 8})
            self._count = self._stage.caption(487, 332)

    def draw(self, data: Floats, truth: CubicUniform, confidence_level: float = 0.95) -> Pixels:
        if self._reframe(truth):
            self._profile.frame(truth.support(), truth)
        fit = fit_centered(data)
        interval = profile_interval(fit, confidence_level)
        self._show(fit)
        self._profile.show(fit, interval, confidence_level)
        verdict, count = self._tally.record(interval.low <= truth.D <= interval.high)
        self._sharpness.text = f"truth {_number(truth.D)},  fit {_number(fit.distribution.D)}"
        ends = " to ".join(map(_number, interval))
        self._interval.text = f"{percent(confidence_level)} interval {ends}"
        self._count.text = f"{verdict};  {count}" if count else verdict
        return self._stage.draw()


class GeneralScene(_CubicScene):
    def __init__(self) -> None:
        with house_style():
            # Spacings put the ends beyond the data, and far beyond them in a small sample.
            super().__init__("abcd", margin=0.3)
            self._curve = CubicCurve(self._right)
            self._stage.move(self._curve.moving)
            self._stage.caption(480, 296, "sorted data", DATA_POINT)

    def draw(self, data: Floats, truth: CubicUniform) -> Pixels:
        if self._reframe(truth):
            self._curve.frame(truth)
        fit = fit_general(data)
        self._show(fit)
        self._curve.show(fit)
        return self._stage.draw()
