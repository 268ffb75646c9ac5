import mpmath
import numpy as np
import pandas as pd
import pytest
from oracles import outcomes
from scipy import stats

from helpers import trinomial

TRUTH = (0.3, 0.3, 0.4)


@pytest.mark.parametrize("point", [TRUTH, (0.9, 0.1, 0), (0, 0, 1), (1e-9, 0.5, 0.5 - 1e-9)])
def test_likelihood_is_the_multinomial_probability(point):
    every = outcomes(7)
    ours = np.exp(trinomial.log_likelihood(every, *point[:2]))
    assert ours == pytest.approx(stats.multinomial.pmf(every, 7, point), rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("counts", [(2047, 2048, 1), (300_010_000, 299_990_000, 400_000_000)])
def test_large_counts_keep_their_digits(counts):
    with mpmath.workdps(50):
        p = mpmath.mpf(0.3)
        terms = zip(counts, (p, p, 1 - 2 * p), strict=True)
        exact = mpmath.loggamma(sum(counts) + 1) + sum(
            k * mpmath.log(share) - mpmath.loggamma(k + 1) for k, share in terms
        )
    assert trinomial.log_likelihood(counts, 0.3, 0.3) == pytest.approx(float(exact), rel=1e-11)


def test_likelihood_broadcasts_and_is_zero_outside_the_triangle():
    values = trinomial.log_likelihood((4, 1, 0), [[0.8], [-0.1]], [0.2, 0.3])
    assert values[0, 0] == pytest.approx(-0.892574, abs=1e-6)
    assert np.isneginf(values.ravel()[1:]).all()


@pytest.mark.parametrize("counts", [(2, 3, 5), (10, 0, 0), (0, 4, 6), (3.0, 0.1 * 3 * 10, 4)])
def test_no_point_beats_the_fit(counts):
    fit = trinomial.fit(counts)
    p, q, _ = np.array(outcomes(50)).T / 50
    assert trinomial.log_likelihood(counts, p, q).max() == pytest.approx(fit.log_likelihood)
    assert fit.probabilities == pytest.approx(np.divide(counts, 10))


@pytest.mark.parametrize("counts", [(0, 4, 6), (10, 0, 0), (159, 321, 159)])
def test_intervals_are_scipys(counts):
    intervals = trinomial.fit(counts, confidence_level=0.9).intervals
    for k, interval in zip(counts, intervals, strict=True):
        expected = stats.binomtest(k, sum(counts)).proportion_ci(0.9)
        assert interval == pytest.approx(tuple(expected), abs=1e-10)


def test_samples_are_seeded_and_have_the_derived_covariance():
    counts = trinomial.sample(50, TRUTH, size=40_000, rng=1)
    assert (counts == trinomial.sample(50, TRUTH, 40_000, np.random.default_rng(1))).all()
    assert np.cov(counts.T) / 50 == pytest.approx(np.diag(TRUTH) - np.outer(TRUTH, TRUTH), abs=0.01)


@pytest.mark.parametrize("point", [(0.8, 0.2, 1 - 0.8 - 0.2), np.float32([0.3, 0.7, 0]), (1, 0, 0)])
def test_rounded_and_zero_probabilities_are_ordinary(point):
    counts = trinomial.sample(20.0, point, rng=1)
    assert (counts.shape, counts.sum(), counts[2]) == ((3,), 20, 0)


def test_labels_come_from_the_counts_or_the_argument():
    counts = pd.Series({"win": 7, "draw": 2, "loss": 1})
    assert trinomial.fit(counts).labels == ("win", "draw", "loss")
    assert trinomial.fit(counts, labels=["loss", "win", "draw"]).counts == (1, 7, 2)
    assert trinomial.fit(counts, labels=["W", "D", "L"]).counts == (7, 2, 1)
    with pytest.raises(ValueError, match="labels"):
        trinomial.fit(counts, labels=["loss", "win", "tie"])


def test_the_table_names_the_boundary_and_keeps_labels_as_text():
    fit = trinomial.fit((0, 4, 6), labels=["<script>", "b", "c"])
    assert "edge of the triangle: <script> had no count" in repr(fit)
    assert "<script>" not in fit._repr_html_()
    assert "&lt;script&gt;" in fit._repr_html_()


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ((-1, 2, 3), "negative"),
        ((1.5, 2, 3), "whole"),
        ((0, 0, 0), "n must be at least 1"),
        ((1, np.nan, 3), "NaN"),
        ((1, np.inf, 3), "infinite"),
        ((1, 2), "three values"),
        ([(1, 2, 3)] * 2, "one set"),
        (("a", "b", "c"), "real numbers"),
        ((10**9, 1, 0), "limit"),
    ],
)
def test_bad_counts(counts, cause):
    for function in (trinomial.fit, trinomial.confidence_region):
        with pytest.raises(ValueError, match=cause):
            function(counts)


@pytest.mark.parametrize(
    ("n", "point", "cause"),
    [
        (0, TRUTH, "n must be at least 1"),
        (2.5, TRUTH, "whole"),
        (10**10, TRUTH, "limit"),
        (5, (0.2, 0.3, 0.1), "sum to 1, but sum to 0.6"),
        (5, (-0.1, 0.6, 0.5), "negative"),
        (5, (np.nan, 0.5, 0.5), "NaN"),
    ],
)
def test_bad_settings(n, point, cause):
    for function in (trinomial.sample, trinomial.coverage):
        with pytest.raises(ValueError, match=cause):
            function(n, point)
