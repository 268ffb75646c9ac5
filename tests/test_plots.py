import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from oracles import real_sample
from scipy import stats
from scipy.spatial import cKDTree

from helpers import cubic, plots, trinomial
from helpers.plots._style import LIKELIHOOD

PEAKED = cubic.CubicUniform.centered(4, 0.4, 0.5)
COUNTS = [(2, 3, 5), (10, 0, 0), (0, 4, 6), (5, 5, 0), (0, 0, 1), (300, 290, 410)]


def heights_on_screen(ax, positions):
    """The relative likelihood that the colour at each screen position stands for, else NaN."""
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3] / 255
    colours = pixels[positions[:, 1].astype(int), positions[:, 0].astype(int)]
    distance, band = cKDTree(LIKELIHOOD(np.arange(LIKELIHOOD.N))[:, :3]).query(colours)
    return np.where(distance < 0.04, band / (LIKELIHOOD.N - 1), np.nan)


def relative_likelihood(counts, p, q):
    points, n = np.stack([p, q, 1 - p - q], axis=-1), sum(counts)
    return stats.multinomial.pmf(counts, n, points) / stats.multinomial.pmf(
        counts, n, np.divide(counts, n)
    )


@pytest.mark.parametrize("counts", [*COUNTS, (300_000, 300_400, 399_600), (3, 7, 999_990)])
def test_the_heat_map_shows_the_likelihood(counts):
    ax = plots.trinomial_likelihood(counts, method="likelihood-ratio", legend=False)
    ax.figure.set_dpi(200)
    ax.figure.canvas.draw()
    positions = np.floor(ax.transAxes.transform(np.random.default_rng(1).random((20_000, 2)))) + 0.5
    p, q = ax.transData.inverted().transform(positions).T
    inside = (p > 0) & (q > 0) & (p + q < 0.995)
    expected = relative_likelihood(counts, p[inside], q[inside])
    shown = heights_on_screen(ax, positions[inside])
    assert np.isnan(shown).mean() < 0.05
    assert np.nanquantile(np.abs(shown - expected)[expected > 0.1], 0.98) < 0.03


@pytest.mark.parametrize("counts", COUNTS)
def test_the_surface_is_what_a_ray_tracer_sees(counts):
    ax = plots.trinomial_surface(counts)
    ax.figure.set_dpi(200)
    ax.figure.canvas.draw()
    positions = np.floor(ax.transAxes.transform(np.random.default_rng(1).random((30_000, 2)))) + 0.5
    matrix, z = ax.M[:2] / ax.M[3, 3], np.linspace(1, 0, 200)
    flat = ax.transData.inverted().transform(positions) - matrix[:, 3]
    seen = np.zeros(len(flat))
    for height in z[::-1]:
        p, q = np.linalg.solve(matrix[:, :2], (flat - height * matrix[:, 2]).T)
        (over,) = np.nonzero((p > 0) & (q > 0) & (p + q < 1))
        seen[over[relative_likelihood(counts, p[over], q[over]) >= height]] = height
    shown = heights_on_screen(ax, positions)[seen > 0.1]
    assert np.mean(np.abs(shown - seen[seen > 0.1]) < 0.04) > 0.9


def test_a_tiny_region_is_magnified_and_a_far_null_is_said_to_be_out_of_view():
    ax = plots.trinomial_likelihood((500_000, 499_990, 10), (0.3, 0.3, 0.4), labels=list("abc"))
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("probability of b", "probability of c")
    assert ax.get_ylim()[0] < 1e-5 < ax.get_ylim()[1] < 1e-4
    assert ax.get_legend().get_texts()[-1].get_text() == "null (out of view)"


@pytest.mark.parametrize("labels", [None, ["A", "B", "C"]])
def test_a_labelled_null_is_drawn_where_its_labels_say(labels):
    counts, null = pd.Series({"a": 5, "b": 3, "c": 2}), pd.Series({"c": 0.1, "a": 0.6, "b": 0.3})
    ax = plots.trinomial_likelihood(counts, null, labels=labels)
    assert ax.lines[-1].get_xydata()[0] == pytest.approx([0.6, 0.3])


def test_labels_are_never_read_as_mathematics():
    label = r"$5 to \nonsense{ $10"
    ax = plots.trinomial_likelihood({label: 3, "b": 2, "c": 4}, (0.3, 0.3, 0.4), null_label=label)
    test = cubic.goodness_of_fit(cubic.fit_centered([-1, 2, 3, 5]), resamples=19, rng=1)
    for axes in (ax, plots.cubic_diagnostics(test, label=label)[0]):
        axes.figure.canvas.draw()
        assert axes.get_xlabel().endswith(label)


@pytest.mark.parametrize(
    "data", [real_sample("faithful_eruptions"), PEAKED.sample(500, rng=1).round(1), [1, 2, 4, 9]]
)
def test_the_histogram_and_the_density_each_have_area_one(data):
    _, ax = plt.subplots()
    assert plots.cubic_density(cubic.fit_general(data), ax=ax) is ax
    x, height = ax.patches[0].get_xy().T
    assert np.trapezoid(height, x) == pytest.approx(1)
    (fitted,) = (line for line in ax.lines if line.get_label() == "fit")
    assert np.trapezoid(*fitted.get_data()[::-1]) == pytest.approx(1, abs=0.15)


def test_the_profile_peaks_at_one_and_is_shaded_down_to_the_cut():
    ax = plots.cubic_profile(cubic.fit_centered(PEAKED.sample(200, rng=1)), PEAKED)
    heights = ax.patches[0].get_xy()[1:-2, 1]
    assert (heights[0], heights.max(), heights[-1]) == pytest.approx((0.1465, 1, 0.1465), abs=1e-4)


def test_an_overlay_follows_the_categories_on_the_axes():
    ax = plots.trinomial_likelihood((480, 470, 50))
    plots.trinomial_region(trinomial.confidence_region((480, 470, 50), method="wald"), ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("q", "r")
    assert np.nanmean(ax.lines[-1].get_xydata(), axis=0) == pytest.approx([0.47, 0.05], abs=1e-3)
