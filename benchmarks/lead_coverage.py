"""The exact lead's mean width over all outcomes, and its lowest coverage, by enumeration."""

import numpy as np
from scipy import stats

from helpers import trinomial


def main() -> None:
    print("| n | Mean width | Lowest coverage |\n| --- | --- | --- |")
    for n in (10, 25, 50):
        every = np.array([(k, l, n - k - l) for k in range(n + 1) for l in range(n + 1 - k)])
        low, high = np.transpose([trinomial.lead(counts, 0, 1).interval for counts in every])
        lowest = 1.0
        # Coverage dips just outside the end of an interval; negative leads mirror these.
        for d in np.unique(np.abs(low[low > -1] - 1e-12)):
            q = np.linspace(0, (1 - d) / 2, 60)[:, None]
            points = np.stack([q + d, q, 1 - d - 2 * q], axis=-1).clip(0)
            chances = stats.multinomial.pmf(every[(low <= d) & (d <= high)], n, points)
            lowest = np.minimum(lowest, chances.sum(axis=1).min())
        print(f"| {n} | {np.mean(high - low):.3f} | {lowest:.3%} |", flush=True)


if __name__ == "__main__":
    main()
