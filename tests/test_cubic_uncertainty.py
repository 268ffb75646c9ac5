import numpy as np
import pytest
from oracles import real_sample
from scipy import stats

from helpers import cubic

PEAKED = cubic.CubicUniform.centered(4, 0.4, 0.5)
FITS = [cubic.fit_centered, cubic.fit_general]


def plausible(hits, trials, rate):
    return stats.binomtest(int(hits), trials, rate).pvalue > 1e-3


@pytest.mark.parametrize("fit", FITS)
def test_intervals_cover_as_often_as_they_say(fit):
    # At 70%, intervals that are too wide show up as clearly as those too narrow.
    hits = []
    for data in PEAKED.sample((200, 150), rng=1):
        result = cubic.confidence_intervals(fit(data), 0.7, quantiles=[0.1, 0.5])
        true = [*(getattr(PEAKED, name) for name in result.parameters), *PEAKED.icdf([0.1, 0.5])]
        low, high = np.array([*result.parameters.values(), *result.quantiles.values()]).T
        hits.append((low <= true) & (true <= high))
    assert all(plausible(count, 200, 0.7) for count in np.sum(hits, axis=0))


def test_the_interval_for_an_end_is_the_exponential_one_in_a_large_sample():
    data = PEAKED.sample(20_000, rng=1)
    low, high = cubic.confidence_intervals(cubic.fit_general(data)).parameters["a"]
    gaps = stats.expon.ppf([0.975, 0.025]) * PEAKED.b / data.size
    assert data.min() - np.array([low, high]) == pytest.approx(gaps, rel=0.05)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("data", [[1, 2, 4, 9], [0, 0, 0, 1, 1, 2, 3], np.linspace(-1, 1, 50)])
def test_intervals_are_nested_and_hold_the_estimate_on_awkward_data(fit, data):
    result = fit(data)
    narrow, wide = (cubic.confidence_intervals(result, level).parameters for level in (0.5, 0.99))
    for name, estimate in result.parameters.items():
        assert (
            wide[name].low <= narrow[name].low <= estimate <= narrow[name].high <= wide[name].high
        )
        assert np.isfinite(wide[name]).all()


@pytest.mark.parametrize("decimals", [1, 12])
def test_pvalues_are_uniform_under_the_model(decimals):
    rng = np.random.default_rng(1)
    fits = [cubic.fit_centered(data) for data in PEAKED.sample((120, 60), rng).round(decimals)]
    pvalues = np.array([cubic.goodness_of_fit(fit, resamples=19, rng=rng).pvalue for fit in fits])
    assert all(plausible((pvalues <= cut).sum(), 120, cut) for cut in (0.05, 0.25, 0.5))


def test_the_statistic_is_kolmogorov_smirnovs_less_half_a_step():
    fit = cubic.fit_general(real_sample("swiss_agriculture"))
    expected = stats.kstest(fit.data, fit.distribution.cdf).statistic - 0.5 / 47
    assert cubic.goodness_of_fit(fit, resamples=19, rng=1).statistic == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "rejected"), [("swiss_agriculture", False), ("faithful_eruptions", True)]
)
def test_real_data_and_their_bands(name, rejected):
    test = cubic.goodness_of_fit(cubic.fit_general(real_sample(name)), resamples=99, rng=1)
    values, _, low, high = test.band()
    assert (test.pvalue <= 0.05) == ((values < low) | (values > high)).any() == rejected
    assert ("is rejected" in repr(test)) == rejected


def test_bad_options():
    fit = cubic.fit_general([1, 2, 4, 9])
    with pytest.raises(ValueError, match="between 0 and 1"):
        cubic.confidence_intervals(fit, quantiles=[50])
    with pytest.raises(ValueError, match="resamples must be at least 19"):
        cubic.goodness_of_fit(fit, resamples=5)
    with pytest.raises(ValueError, match="'spacings'"):
        cubic.fit_general([1, 2, 4, 9], "mps")


def test_intervals_allow_for_coarse_rounding():
    samples = PEAKED.sample((80, 20_000), rng=1).round(1)
    ends = [cubic.confidence_intervals(cubic.fit_centered(x)).parameters["C"] for x in samples]
    assert sum(low <= 0.5 <= high for low, high in ends) >= stats.binom.ppf(1e-3, 80, 0.95)


def test_one_value_with_extra_digits_does_not_get_the_model_rejected():
    samples, rng = PEAKED.sample((60, 1000), rng=1), np.random.default_rng(2)
    samples[:, 1:] = samples[:, 1:].round(1)
    tests = [cubic.goodness_of_fit(cubic.fit_centered(x), resamples=19, rng=rng) for x in samples]
    assert plausible(sum(test.pvalue <= 0.05 for test in tests), 60, 0.05)


def test_the_wrong_object_names_the_call_to_make_first():
    for function in (cubic.confidence_intervals, cubic.goodness_of_fit, cubic.profile_interval):
        with pytest.raises(ValueError, match=r"result of cubic\.fit_centered"):
            function([1, 2, 4, 9])
