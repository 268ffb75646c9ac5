"""The exact test of G for three counts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from .._checks import Floats
from .._table import Table, Tabular
from .._triples import Triple, keys_of, read_counts, read_many_probabilities
from ._likelihood import divergence, factorial_excess, g_statistic

# At most (n + 1)^2 outcomes each have probability under exp(-G/2): past this, under 1e-300 in all.
_UNDERFLOW = 1500.0
_BLOCK = 2**16
_ROWS_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class ExactTest(Tabular):
    counts: tuple[int, ...]
    labels: tuple[str, ...]
    probabilities: Floats
    statistic: Floats
    pvalue: Floats

    def _table(self) -> Table:
        results = np.column_stack(
            [self.probabilities.reshape(-1, 3), np.ravel(self.statistic), np.ravel(self.pvalue)]
        )
        more = len(results) - _ROWS_SHOWN
        return Table(
            f"Exact test of the counts {self.counts}",
            [*self.labels, "G", "p-value"],
            [[f"{value:.4g}" for value in row] for row in results[:_ROWS_SHOWN]],
            [f"{more:,} more nulls are not shown."] if more > 0 else [],
        )


def exact_test(counts: Triple, probabilities: Triple) -> ExactTest:
    """The chance, under `probabilities` (..., 3), of a G at least as large as that of `counts`.

    If both arguments carry labels they are paired by label.
    """
    keys = keys_of(counts)
    whole, nulls = read_counts(counts), read_many_probabilities(probabilities, keys)
    statistic = g_statistic(whole, nulls)
    return ExactTest(
        counts=tuple(map(int, whole)),
        labels=tuple(map(str, keys or keys_of(probabilities) or "pqr")),
        probabilities=nulls,
        statistic=statistic[()],
        pvalue=upper_tail(whole.sum(), nulls, statistic)[()],
    )


def lowest_tie(n: float, g: Floats) -> Floats:
    """The smallest value that rounding could have made of `g`."""
    return g * (1 - 1e-12) - 1e-14 * np.sqrt(n * g) - 1e-13


def upper_tail(n: float, nulls: Floats, observed: Floats) -> Floats:
    """P(G >= observed) for each null."""
    half = lowest_tie(n, np.minimum(observed, 2 * _UNDERFLOW)).ravel() / 2
    pvalue = (half <= 0).astype(float)
    (open_cases,) = np.nonzero((half > 0) & (half < _UNDERFLOW / 2))
    # The smallest probability comes first because it has the fewest rows.
    ordered = np.sort(nulls.reshape(-1, 3), axis=1)
    if n <= 150 and open_cases.size > 2 * n:
        add_up, cost = _sum_outcomes, n + 1
    else:
        add_up, cost = _sum_rows, min(n + 1, 6 * np.sqrt(n))
    block = int(_BLOCK / cost) + 1
    for start in range(0, open_cases.size, block):
        cases = open_cases[start : start + block]
        pvalue[cases] = add_up(n, ordered[cases], half[cases])
    return np.minimum(pvalue, 1.0).reshape(np.shape(observed))


def _sum_rows(n: float, nulls: Floats, half: Floats) -> Floats:
    """Fix the first count k; the outcomes of that row that count are two binomial tails."""
    p, rest = nulls[:, 0], nulls[:, 1] + nulls[:, 2]
    mean = n * p
    # By Bernstein's inequality, rows beyond this reach count whole.
    reach = half / 3 + np.sqrt(half * (half / 9 + 2 * mean * rest))
    first, last = np.maximum(np.ceil(mean - reach), 0), np.minimum(np.floor(mean + reach), n)
    beyond = _at_most(np.array([first - 1, n - last - 1]), n, np.array([rest, p])).sum(axis=0)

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
    row_probability[split] *= _at_most(ends, m, share[::-1]).sum(axis=0)
    return beyond + np.bincount(null, row_probability, half.size)


def _at_most(x: Floats, m: Floats | float, failure: Floats) -> Floats:
    """P(at most x successes in m trials), for -1 <= x < m."""
    return np.where(x < 0, 0.0, betainc(m - x, x + 1, failure))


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


def _sum_outcomes(n: float, nulls: Floats, half: Floats) -> Floats:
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
