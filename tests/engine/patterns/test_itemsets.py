from fractions import Fraction

import numpy as np
import pytest

from tests.patterns import brute_itemsets
from weblogmine.engine.patterns.itemsets import Transactions, frequent_itemsets
from weblogmine.engine.patterns.thresholds import TooManyPatterns


def arrays(sessions):
    return np.cumsum([0, *map(len, sessions)]), np.array([page for pages in sessions for page in pages], np.int64)


def random_sessions(count, seed=0):
    """Unsorted, with repeats, and some empty."""
    random = np.random.default_rng(seed)
    return [(random.zipf(1.4, length) % 60).tolist() for length in random.integers(0, 9, count)]


# Under one session in 128, the kernel for sparse data is the one that runs.
@pytest.mark.parametrize("least", [1, 3, 8, 50])
@pytest.mark.parametrize("max_length", [1, 2, 3, 9])
def test_equal_to_brute_force(least, max_length):
    sessions = random_sessions(700, seed=least)
    found = frequent_itemsets(*arrays(sessions), least, max_length)
    rows = [tuple(item for item in row if item >= 0) for row in found.items.tolist()]
    assert found.items.shape[1] == max_length
    expected = brute_itemsets(sessions, Fraction(least, 700), max_length)
    assert sorted(zip(rows, found.counts.tolist(), strict=True)) == sorted(expected.items())


@pytest.mark.parametrize("others", [0, 1000])
def test_the_limit_is_exact(others):
    bounds, items = arrays([range(10)] * 2 + [[]] * others)
    assert len(frequent_itemsets(bounds, items, 2, 10, limit=1023).counts) == 1023
    with pytest.raises(TooManyPatterns):
        frequent_itemsets(bounds, items, 2, 10, limit=1022)


def test_bounds_may_cover_part_of_the_items():
    bounds, items = arrays([[7], [1, 2], [2], [9]])
    found = frequent_itemsets(bounds[1:-1], items, 2, 2)
    assert (found.items.tolist(), found.counts.tolist()) == ([[2, -1]], [2])


def test_counts_by_group():
    sessions = random_sessions(900)
    groups = np.random.default_rng(1).choice(5, 900, p=[0.5, 0.3, 0, 0.19, 0.01])
    rows = frequent_itemsets(*arrays(sessions), 6, 4).items
    counted = Transactions(*arrays(sessions)).count_by_group(rows, groups, 5)
    for row, counts in zip(rows.tolist(), counted.tolist(), strict=True):
        holds = [set(row) <= {*pages, -1} for pages in sessions]
        assert counts == np.bincount(groups[holds], minlength=5).tolist()
