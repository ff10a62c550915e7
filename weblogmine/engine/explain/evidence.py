"""How far outcomes stray from what their bands alone would give, by the G statistic.

With one band, G = 2n ln(m) (I - E) for n rows and m classes, so the greatest G is the least dispersion E.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr, rel_entr

from weblogmine.engine.explain.cases import Cases, Rows

# With a million rows, trifles are significant too. A difference counts only if it moves the odds by this factor.
MIN_ODDS_RATIO = 1.2
_ENOUGH_ROWS = 5


@dataclass(frozen=True)
class Splits:
    """One entry for each attribute."""

    statistic: NDArray[np.float64]
    freedom: NDArray[np.int64]  # 0 if the attribute or the outcome is constant
    varies: NDArray[np.bool_]
    notable: NDArray[np.bool_]

    def significant(self, level: float) -> NDArray[np.bool_]:
        """With Bonferroni's correction over the attributes that vary."""
        chance = chdtrc(np.maximum(self.freedom, 1), self.statistic)
        return self.notable & (self.freedom > 0) & (chance * self.varies.sum() < level)


def dispersion(counts: NDArray[np.int64]) -> float:
    """Entropy, scaled so that classes of equal size give 1."""
    return float(-rel_entr(counts / counts.sum(), 1).sum() / np.log(len(counts)))


def weigh_splits(cases: Cases, rows: Rows) -> Splits:
    starts, width = cases.offsets[:-1], len(cases.classes)
    weights = np.hstack([np.eye(width)[cases.outcomes[rows]], cases.chances(rows)])
    sums = cases.indicators[rows].T @ weights
    sums[starts] = np.maximum(weights.sum(axis=0) - np.add.reduceat(sums, starts), 0)
    observed, expected = sums[:, :width], np.maximum(sums[:, width:], 1e-12)
    sizes = observed.sum(axis=1, keepdims=True)
    codes = np.add.reduceat(sizes.ravel() > 0, starts, dtype=np.int64)
    ratio = odds_ratio(observed, expected, sizes)
    notable = (np.maximum(ratio, 1 / ratio) >= MIN_ODDS_RATIO) & (np.maximum(observed, expected) >= _ENOUGH_ROWS)
    return Splits(
        # Rounded, so that a tie goes to the first attribute and not to rounding error.
        statistic=np.maximum(2 * np.add.reduceat(rel_entr(observed, expected).sum(axis=1), starts), 0).round(7),
        freedom=(codes - 1) * (np.count_nonzero(cases.counts(rows)) - 1),
        varies=codes > 1,
        notable=np.logical_or.reduceat(notable.any(axis=1), starts),
    )


def odds_ratio(observed: NDArray, expected: NDArray, sizes: NDArray) -> NDArray[np.float64]:
    return (observed + 0.5) / (sizes - observed + 0.5) / ((expected + 0.5) / (sizes - expected + 0.5))


def chance_of_excess(cases: Cases, rows: Rows, chosen: NDArray[np.bool_], outcome: int) -> float:
    """The one-sided p-value that, among `rows`, the `chosen` ones have the outcome more often."""
    sizes = np.bincount(chosen, minlength=2)
    observed = np.bincount(chosen, cases.outcomes[rows] == outcome, minlength=2)
    expected = np.bincount(chosen, cases.chances(rows)[:, outcome], minlength=2)
    if observed[1] <= expected[1] + 1e-9:
        return 1.0
    statistic = 2 * (rel_entr(observed, expected) + rel_entr(sizes - observed, np.maximum(sizes - expected, 0))).sum()
    return float(ndtr(-np.sqrt(max(statistic, 0))))
