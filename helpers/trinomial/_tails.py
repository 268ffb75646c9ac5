"""P(G >= observed) under a null, added up by rows of outcomes that share their first count.

Long rows are two binomial tails each, so the work grows as sqrt(n). Short ones are cheaper to add
outcome by outcome: one null at a time in a single step, or many nulls a row at a time.
"""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, TypeVar

import numpy as np
from scipy.special import betainc

from .._checks import Floats
from .._progress import progress
from ._likelihood import divergence, factorial_excess

# At most (n + 1)^2 outcomes each have probability under exp(-G/2): past this G/2, 1e-300 in all.
UNDERFLOW = 750.0
# Up to this G/2, a p-value keeps nine digits when it is found as 1 minus the other outcomes.
_MODERATE = 8.0
# Outcomes this far past the observed G/2 change a p-value in its twelfth digit.
_NEGLIGIBLE = 28.0
# Rows longer than this cost more than their two binomial tails.
_SHORT_ROW = 400
# Up to this n, all the outcomes of many nulls cost less than their binomial tails.
_SMALL_N = 150
_BLOCK = 2**16

Real = TypeVar("Real", float, Floats)


def lowest_tie(n: float, g: Real) -> Real:
    """The smallest value that rounding could have made of `g`."""
    return g * (1 - 1e-12) - 1e-14 * (n * g) ** 0.5 - 1e-13


def likely_counts(n: float, p: Real, limit: Real | float) -> tuple[Real, Real]:
    """Bernstein's range for a binomial count, not cut to 0..n. Outside it, G/2 is over `limit`."""
    reach = limit / 3 + (limit * (limit / 9 + 2 * n * p * abs(1 - p))) ** 0.5
    return -((reach - n * p) // 1), (n * p + reach) // 1


def at_most(x: Floats, m: Floats | float, failure: Floats) -> Floats:
    """P(at most x successes in m trials)."""
    return np.where((x < 0) | (x >= m), x >= 0, betainc(m - x, x + 1, failure))


def upper_tail(n: float, nulls: Floats, observed: Floats) -> Floats:
    """P(G >= observed) for each null."""
    if nulls.ndim == 1 and (single := _one_null(n, nulls, float(observed))) is not None:
        return np.array(single)
    half = lowest_tie(n, np.minimum(observed, 4 * UNDERFLOW)).ravel() / 2
    pvalue = (half <= 0).astype(float)
    (open_cases,) = np.nonzero((half > 0) & (half < UNDERFLOW))
    # The smallest probability comes first because it has the fewest rows.
    ordered = np.sort(nulls.reshape(-1, 3), axis=1)
    if n <= _SMALL_N and open_cases.size > 2 * n:
        add_up, cost = _many_nulls, n + 1
    else:
        add_up, cost = _long_rows, min(n + 1, 6 * np.sqrt(n))
    for part in blocks(open_cases.size, int(_BLOCK / cost) + 1, "Testing"):
        cases = open_cases[part]
        pvalue[cases] = add_up(n, ordered[cases], half[cases])
    return np.minimum(pvalue, 1.0).reshape(np.shape(observed))


def blocks(total: int, size: int, description: str) -> Iterable[slice]:
    """Slices that bound the memory, with a progress bar if there are several."""
    parts = [slice(start, start + size) for start in range(0, total, size)]
    return progress(parts, len(parts), description) if len(parts) > 1 else parts


def _one_null(n: float, null: Floats, g: float) -> float | None:
    """Add up a box of outcomes around the expected one, unless its rows are long."""
    half = lowest_tie(n, g) / 2
    if not 0 < half < UNDERFLOW:
        return None
    p, q, r = sorted(null.tolist())
    limit = half if half < _MODERATE else half + _NEGLIGIBLE
    (k, last_k), (l, last_l) = likely_counts(n, p, limit), likely_counts(n, q, limit)
    k, l = max(k, 0), max(l, 0)
    rows, columns = int(min(last_k, n) - k + 1), int(min(last_l, n) - l + 1)
    if columns > _SHORT_ROW or min(rows, columns) < 1:
        return None
    steps = np.arange(rows + columns, dtype=float)
    counts = np.array([k + steps, l + steps, n - k - l - steps])
    counts[2, -1] = n  # A spare place, to get n! from the same call.
    spent = divergence(counts, np.array([[n * p], [n * q], [n * r]]))
    excess = factorial_excess(abs(counts))
    poisson = np.exp(-spent - excess)
    # The third count is the same along each diagonal of the box.
    diagonals: Any = partial(np.ndarray, (rows, columns), strides=2 * steps.strides)
    box = diagonals(buffer=spent[2]) + spent[1, :columns]
    compare = np.less if half < _MODERATE else np.greater_equal
    # In place, because a second array of this size costs more in page faults than the sum does.
    compare(box, half - spent[0, :rows, None], out=box)
    box *= diagonals(buffer=poisson[2])
    total = math.exp(excess[2, -1]) * box.dot(poisson[1, :columns]).dot(poisson[0, :rows])
    return 1 - total if half < _MODERATE else total


def _long_rows(n: float, nulls: Floats, half: Floats) -> Floats:
    """Fix the first count k; the outcomes of that row that count are two binomial tails."""
    p, rest = nulls[:, 0], nulls[:, 1] + nulls[:, 2]
    mean = n * p
    first, last = np.clip(likely_counts(n, p, half), 0, n)
    beyond = at_most(np.array([first - 1, n - last - 1]), n, np.array([rest, p])).sum(axis=0)

    lengths = (last - first + 1).astype(int)
    null = np.repeat(np.arange(half.size), lengths)
    k = np.arange(null.size) + (first + lengths - lengths.cumsum())[null]
    m = n - k
    spent = divergence(k, mean[null]) + divergence(m, n * rest[null])
    excess = factorial_excess(np.concatenate([[n], k, m]))
    row_probability = np.exp(excess[0] - excess[1 : k.size + 1] - excess[k.size + 1 :] - spent)

    needed = half[null] - spent
    split = needed > 0
    share = (nulls[:, 1:].T / rest)[:, null[split]]
    m = m[split]
    ends = _tail_ends(m, share, needed[split])
    row_probability[split] *= at_most(ends, m, share[::-1]).sum(axis=0)
    return beyond + np.bincount(null, row_probability, half.size)


def _tail_ends(m: Floats, share: Floats, needed: Floats) -> Floats:
    """For each of the two shares, the last count below its mean with G/2 >= needed, or -1."""
    mean = m * share
    top = np.maximum(np.ceil(mean) - 1, 0)
    guess = mean - np.sqrt(2 * needed * mean * share[::-1]) + needed * (share[::-1] - share) / 3
    x = np.minimum(np.maximum(np.floor(guess), 0), top)
    while True:
        here, after = (
            divergence(count, mean) + divergence(m - count, mean[::-1])
            for count in (x, np.minimum(x + 1, mean))
        )
        # G is convex, so a secant step lands in the tail and later ones stay in it. Moving
        # only when the two values say so keeps rounding from starting a cycle.
        too_high, too_low = here < needed, after >= needed
        move = (too_high & (x > 0)) | (too_low & (x < top))
        if not move.any():
            return x - too_high
        step = np.floor((here - needed) / np.maximum(here - after, 1e-100))
        x = np.minimum(np.maximum(x + step * move, 0), top)


def _many_nulls(n: float, nulls: Floats, half: Floats) -> Floats:
    """Add up every outcome from per-category tables, which is cheaper for many nulls at small n."""
    counts = np.arange(n + 1)[:, None]
    spent = divergence(counts, n * np.ascontiguousarray(nulls.T)[:, None])
    poisson = np.exp(-spent - factorial_excess(counts))
    total = np.zeros(half.size)
    for k in range(int(n) + 1):
        up, down = slice(int(n) - k + 1), slice(int(n) - k, None, -1)
        counted = spent[1, up] + spent[2, down] >= half - spent[0, k]
        total += poisson[0, k] * np.einsum("ij,ij->j", poisson[1, up] * counted, poisson[2, down])
    return total * np.exp(factorial_excess(counts[-1]))
