import pickle

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats

from helpers.cubic import CubicUniform

CENTERED = [
    (4, 0.4, 0.5),
    (0, 0.3, 2),
    (1e-18, 0.3, 2),
    (4, 0.4, 0),
    (4, 0.4, 1e-14),
    (4, 0, 0),
    (1, 1, 1e-6),
    (1e-9, -300, 0),
    (1e-12, 1e4, 1e-5),
    (4e-9, 0.4, 5e-10),
    (4e9, 0.4, 5e8),
]
GENERAL = [
    (1, 4, -3, 1),
    (0, 2, 0, 0),
    (0, 1, 1e-8, 1e-16),
    (0, 1, -1e-10, 1e-20),
    (0, 3, -6, 4),
    (0, 3 + 1e-12, -6, 4),
    (0, 0, 0, 1),
    (-7, 3, 3, 1),
]
LEVELS = [1e-12, 1e-4, 0.1, 0.37, 0.41, 0.52, 0.9, 1 - 1e-7]


def check_against(distribution, g, slope):
    for level in LEVELS:
        x = float(g(mpmath.mpf(level)))
        one_rounding_of_k = float(2.3e-16 * level * slope(level))
        assert distribution.icdf(level) == pytest.approx(x, rel=1e-10, abs=one_rounding_of_k)
        low, high = mpmath.mpf(0), mpmath.mpf(1)
        for _ in range(130):
            middle = (low + high) / 2
            low, high = (middle, high) if g(middle) < x else (low, middle)
        # What a few roundings of x alone would do to K.
        conditioning = float(1e-15 * abs(x) / slope(low))
        assert distribution.cdf(x) == pytest.approx(float(low), rel=1e-10, abs=conditioning)
        if distribution.support().low < x:
            assert distribution.pdf(x) == pytest.approx(float(1 / slope(low)), rel=1e-10, abs=0)
            assert distribution.logpdf(x) == pytest.approx(
                float(-mpmath.log(slope(low))), abs=1e-10
            )


@pytest.mark.parametrize("parameters", CENTERED)
def test_centered_agrees_with_mpmath(parameters):
    with mpmath.workdps(60):
        A, B, C = map(mpmath.mpf, parameters)
        check_against(
            CubicUniform.centered(*parameters),
            lambda k: A * (k - B) ** 3 + C * (k - B),
            lambda k: 3 * A * (k - B) ** 2 + C,
        )


@pytest.mark.parametrize("coefficients", GENERAL)
def test_general_agrees_with_mpmath(coefficients):
    with mpmath.workdps(60):
        a, b, c, d = map(mpmath.mpf, coefficients)
        check_against(
            CubicUniform(*coefficients),
            lambda k: a + b * k + c * k**2 + d * k**3,
            lambda k: b + 2 * c * k + 3 * d * k**2,
        )


def test_the_two_sets_of_parameters_describe_one_cubic():
    centered = CubicUniform.centered(4, 0.4, 0.5)
    moved = CubicUniform(centered.a + 3, centered.b, centered.c, centered.d)
    assert (moved.A, moved.B, moved.C, moved.mu) == pytest.approx((4, 0.4, 0.5, 3))
    assert pytest.approx(3 * np.sqrt(3 * 4 / (4 * 0.5)) / 0.5) == moved.D
    assert centered.cdf(0) == pytest.approx(0.4)


def test_outside_the_support_and_at_an_infinite_peak():
    sharp = CubicUniform.centered(4, 0.4, 0)
    assert sharp.pdf([-np.inf, -1, 0, 1]).tolist() == [0, 0, np.inf, 0]
    assert sharp.cdf([-np.inf, *sharp.support(), np.inf]).tolist() == [0, 0, 1, 1]
    assert tuple(sharp.icdf([0, 1])) == sharp.support()
    assert np.isnan([sharp.icdf(1.1), sharp.pdf(np.nan), sharp.cdf(np.nan)]).all()


def test_samples_follow_the_distribution():
    distribution = CubicUniform(1, 4, -3, 1)
    assert stats.kstest(distribution.sample(5000, rng=1), distribution.cdf).pvalue > 0.001
    assert distribution.sample((2, 3), rng=1).shape == (2, 3)


@pytest.mark.parametrize("coefficients", [(0, 1, 2, 1), (0, 1, 0, -1), (0, -1, 0, 1), (0, 0, 0, 0)])
def test_a_cubic_that_is_not_increasing_is_refused(coefficients):
    with pytest.raises(ValueError, match="not increasing"):
        CubicUniform(*coefficients)


def test_bad_centered_parameters():
    with pytest.raises(ValueError, match="not increasing"):
        CubicUniform.centered(1, 0.5, -0.1)
    with pytest.raises(ValueError, match="B must be finite"):
        CubicUniform.centered(1, np.nan, 1)


@pytest.mark.parametrize("coefficients", [(1, 4, -3, 1), (0, 2, 0, 0), (10**9, 3, -6, 4)])
def test_the_scipy_distribution_agrees_with_symbolic_moments(coefficients):
    model, k = CubicUniform(*coefficients), sympy.symbols("k")
    frozen = pickle.loads(pickle.dumps(model.to_scipy()))
    cubic = sum(value * k**power for power, value in enumerate(coefficients))
    mean = sympy.integrate(cubic, (k, 0, 1))
    second, third, fourth = (
        float(sympy.integrate((cubic - mean) ** r, (k, 0, 1))) for r in (2, 3, 4)
    )
    expected = [float(mean), second, third / second**1.5, fourth / second**2 - 3]
    assert frozen.stats("mvsk") == pytest.approx(expected, rel=1e-6, abs=1e-6)
    assert frozen.ppf(0.25) == pytest.approx(float(cubic.subs(k, 0.25)), rel=1e-14)
    assert frozen.support() == pytest.approx(model.support(), rel=1e-15)
    sample = frozen.rvs(500, random_state=1)
    assert stats.probplot(sample, dist=frozen)[1][2] > 0.99


def test_scipy_can_take_expectations():
    expected = mpmath.quad(lambda k: mpmath.cos(1 + 4 * k - 3 * k**2 + k**3), [0, 1])
    assert CubicUniform(1, 4, -3, 1).to_scipy().expect(np.cos) == pytest.approx(float(expected))
