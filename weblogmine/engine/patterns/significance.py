"""Whether two sets of pages meet more often than chance allows in sessions of the same length."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.compiled import kernel
from weblogmine.engine.patterns.bands import band_of

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]

ALPHA = 0.05
# The tail is exact if the sides could meet no more often than this, or if few meetings are seen and expected.
EXACT_REACH = 400
EXACT_COUNT = 80


class BandedTest(NamedTuple):
    p_value: Floats
    adjusted_lift: Floats


def banded_test(bands: Longs, n: Longs, a: Longs, b: Longs, c: Longs, lengths: Longs, enough: float = 0) -> BandedTest:
    """One-sided Cochran–Mantel–Haenszel tests. n, a, b and c are rows of `bands`; shorter sessions are left out.

    A p-value below `enough` may be given as an upper bound, which is much quicker.
    """
    p_values, lifts = np.empty((2, len(c)))
    # Ordering the sides gives a rule and its reverse the same p-value to the last bit.
    rows = np.column_stack((n, np.minimum(a, b), np.maximum(a, b), c, band_of(lengths)))
    _test_all(bands, rows, float(enough), np.empty((3, EXACT_REACH + 1)), p_values, lifts)
    return BandedTest(p_values, lifts)


def unrelated(bands: Longs, n: Longs, a: Longs, b: Longs, c: Longs, lengths: Longs) -> NDArray[np.bool_]:
    return banded_test(bands, n, a, b, c, lengths, enough=ALPHA).p_value > ALPHA


def benjamini_hochberg(p_values: Floats, hypotheses: int) -> NDArray[np.bool_]:
    """Which are discoveries. Hypotheses beyond those given count as having p = 1."""
    ordered = np.sort(p_values)
    passing = ordered[ordered * hypotheses <= ALPHA * np.arange(1, len(ordered) + 1)]
    return p_values <= passing.max(initial=-1)


@kernel
def _test_all(bands: Longs, rows: Longs, enough: float, scratch: Floats, p_values: Floats, lifts: Floats) -> None:
    for test in range(len(rows)):
        observed, certain, reach, expected, variance = 0, 0, 0, 0.0, 0.0
        for band in range(rows[test, 4], bands.shape[1]):
            n, a, b = bands[rows[test, 0], band], bands[rows[test, 1], band], bands[rows[test, 2], band]
            observed += bands[rows[test, 3], band]
            certain += max(0, a + b - n)
            reach += min(a, b)
            expected += a * b / max(n, 1)
            variance += a * b / max(n, 1) * ((n - a) * (n - b) / max(n * (n - 1), 1))
        lifts[test] = observed / expected
        if observed <= certain:
            p_values[test] = 1
        elif reach <= EXACT_REACH or (observed <= EXACT_COUNT and expected <= EXACT_COUNT):
            chernoff = math.exp(observed - expected - observed * math.log(lifts[test])) if observed > expected else 1.0
            exact = chernoff >= enough
            p_values[test] = _exact_tail(bands, rows[test], observed - certain, scratch) if exact else chernoff
        else:
            p_values[test] = math.erfc((observed - expected - 0.5) / math.sqrt(2 * variance)) / 2


@kernel
def _exact_tail(bands: Longs, rows: Longs, goal: int, scratch: Floats) -> float:
    """The chance that the bands' hypergeometric counts, each above its least possible value, add up to the goal."""
    short, following, mass = scratch[0], scratch[1], scratch[2]
    # short[s] is the chance of the sum s so far, for sums that are short of the goal.
    short[0], size, tail = 1.0, 1, 0.0
    for band in range(rows[4], bands.shape[1]):
        width = _hypergeometric(bands[rows[0], band], bands[rows[1], band], bands[rows[2], band], mass)
        if width == 1:
            continue
        grown = min(goal, size + width - 1)
        for total in range(grown):
            following[total] = 0
        beyond = 0.0
        for value in range(width - 1, -1, -1):
            beyond += mass[value]
            if 0 <= goal - value < size:
                tail += short[goal - value] * beyond
            chance, shifted = mass[value], following[value:]
            for total in range(min(size, grown - value)):
                shifted[total] += short[total] * chance
        short, following, size = following, short, grown
    return min(tail, 1.0)


@kernel
def _hypergeometric(n: int, a: int, b: int, mass: Floats) -> int:
    """Fills the probabilities from the least possible count on, outwards from the mode, and returns their number."""
    least = max(0, a + b - n)
    most = min(min(a, b), least + len(mass) - 1)
    mode = (a + 1) * (b + 1) // (n + 2)
    mass[mode - least] = total = term = 1.0
    for count in range(mode, most):
        term *= (a - count) * (b - count) / ((count + 1) * (n - a - b + count + 1))
        mass[count + 1 - least] = term
        total += term
    term = 1.0
    for count in range(mode, least, -1):
        term *= count * (n - a - b + count) / ((a - count + 1) * (b - count + 1))
        mass[count - 1 - least] = term
        total += term
    for place in range(most - least + 1):
        mass[place] /= total
    return most - least + 1
