"""The algebra that the notebooks state, checked by SymPy."""

import sympy as sp

p, q, n, x, D, C, S, K = sp.symbols("p q n x D C S K", positive=True)
r = 1 - p - q


def s(t):
    return sp.sinh(sp.asinh(t) / 3)


def test_information_is_the_inverse_covariance_with_the_stated_determinant():
    k, l, m = sp.symbols("k l m")
    hessian = sp.hessian(k * sp.log(p) + l * sp.log(q) + m * sp.log(r), (p, q))
    information = -hessian.subs({k: n * p, l: n * q, m: n * r})
    covariance = sp.Matrix([[p * (1 - p), -p * q], [-p * q, q * (1 - q)]]) / n
    assert sp.simplify(information * covariance) == sp.eye(2)
    assert sp.simplify(information.det() - n**2 / (p * q * r)) == 0


def test_the_cdf_inverts_the_cubic():
    offset = 3 * S / (C * D)
    cubic = 4 * C**3 * D**2 / 27 * offset**3 + C * offset
    assert sp.simplify(D * cubic - (4 * S**3 + 3 * S)) == 0


def test_the_slope_of_each_term_of_the_profile():
    t, u = 4 * S**3 + 3 * S, 4 * S**2
    slope = t * sp.diff(sp.log(1 + u), S) / sp.diff(t, S)
    assert sp.simplify(slope - sp.Rational(2, 3) * u * (3 + u) / (1 + u) ** 2) == 0


def test_the_profile_near_the_uniform_limit():
    low, high = sp.symbols("low high")
    assert sp.series(s(x), x, 0, 4).removeO() == x / 3 - 4 * x**3 / 81
    smallest_C = sp.expand(3 / D * ((D * (high - low)) / 3 - 4 * D**3 * (high**3 - low**3) / 81))
    term = -sp.log(smallest_C) - sp.log(1 + 4 * (D * x / 3) ** 2)
    stated = sp.Rational(4, 9) * ((high**2 + high * low + low**2) / 3 - x**2)
    assert sp.simplify(sp.diff(term, D, 2).subs(D, 0) / 2 - stated) == 0


def test_the_general_cubic_is_a_shifted_centered_one_and_mirrors_as_stated():
    a, b, c, d = sp.symbols("a b c d")
    g, B = a + b * K + c * K**2 + d * K**3, -c / (3 * d)
    assert sp.expand(g.subs(K, B) + d * (K - B) ** 3 + (b - c**2 / (3 * d)) * (K - B) - g) == 0
    mirrored = sp.Poly(-g.subs(K, 1 - K), K).all_coeffs()[::-1]
    assert mirrored == [-(a + b + c + d), b + 2 * c + 3 * d, -c - 3 * d, d]
