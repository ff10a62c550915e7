"""Frequent itemsets of transactions held as integer arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from weblogmine.engine.patterns import kernels
from weblogmine.engine.patterns.kernels import Ints, Longs
from weblogmine.engine.patterns.thresholds import TooManyPatterns

DEFAULT_LIMIT = 2_000_000


class Itemsets(NamedTuple):
    """One row an itemset, in no set order: its items in rising order, padded on the right with -1."""

    items: Ints
    counts: Longs

    @property
    def lengths(self) -> Longs:
        return (self.items >= 0).sum(axis=1)


def frequent_itemsets(
    bounds: NDArray[np.integer], items: NDArray[np.integer], min_count: int, max_length: int, limit: int = DEFAULT_LIMIT
) -> Itemsets:
    """Transaction i is items[bounds[i]:bounds[i + 1]], in any order, repeats allowed. Rows are `max_length` wide."""
    return Transactions(bounds, items).frequent(min_count, max_length, limit)


class Transactions:
    """Transactions in the form that the kernels take, with each item's count and each one's distinct length."""

    def __init__(self, bounds: NDArray[np.integer], items: NDArray[np.integer]) -> None:
        # Numba would compile again for every other type, and for read-only arrays.
        self.bounds = np.require(bounds - bounds[0], np.int64, ["C", "W"])
        self.items = np.require(items[bounds[0] : bounds[-1]], np.int32, ["C", "W"])
        self.counts = np.zeros(int(self.items.max(initial=-1)) + 1, np.int64)
        self.lengths = np.zeros(len(bounds) - 1, np.int32)
        self.owners = np.zeros(len(self.items) + 1, np.int32)
        kernels.tally(self.bounds, self.items, self._unseen(), self.owners, self.counts, self.lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def frequent(self, min_count: int, max_length: int, limit: int) -> Itemsets:
        min_count = max(int(min_count), 1)
        frequent = np.flatnonzero(self.counts >= min_count)
        ranked = frequent[np.argsort(-self.counts[frequent])]
        rows, counts = np.empty((limit, max_length), np.int32), np.empty(limit, np.int64)
        # Bitsets over all the data win if intersecting every pair costs little and no frequent itemset is rare.
        dense = len(ranked) ** 2 * len(self) <= 10_000 * len(self.items) and min_count * 128 >= len(self)
        found = (self._mine_dense if dense else self._mine_sparse)(ranked, min_count, rows, counts)
        if found < 0:
            raise TooManyPatterns
        return Itemsets(rows[:found].copy(), counts[:found].copy())

    def _mine_dense(self, ranked: Longs, min_count: int, rows: Ints, counts: Longs) -> int:
        slots = np.full(len(self.counts), len(ranked), np.int32)
        slots[ranked] = np.arange(len(ranked))
        stack = np.empty((len(ranked) * rows.shape[1], 2), np.int64)
        stack[: len(ranked), 0], stack[: len(ranked), 1] = ranked, self.counts[ranked]
        # Rows a power of two apart would compete for the same few lines of the processor's cache.
        bits = np.empty((len(stack) + 1, (len(self) // 64 + 1) | 8), np.int64)
        bits[: len(ranked)] = 0
        return kernels.mine_dense(self.items, self.owners, slots, bits, stack, min_count, rows, counts)

    def _mine_sparse(self, ranked: Longs, min_count: int, rows: Ints, counts: Longs) -> int:
        starts, holders = self._holders(ranked, np.arange(len(self)))
        return kernels.mine_sparse(self.bounds, ranked, starts, holders, min_count, rows, counts)

    def _holders(self, wanted: Longs, order: Longs) -> tuple[Longs, Ints]:
        """Item wanted[i] is in the transactions holders[starts[i]:starts[i + 1]], which keep the given order."""
        starts = np.append(1, self.counts[wanted]).cumsum()
        cursors = np.zeros(len(self.counts), np.int64)
        cursors[wanted] = starts[:-1]
        holders = np.empty(starts[-1], np.int32)
        kernels.invert(self.bounds, self.items, order, self._unseen(), cursors, holders)
        return starts, holders

    def count_by_group(self, rows: Ints, groups: NDArray[np.integer], size: int) -> Ints:
        """How many transactions of each of `size` groups hold each row. Rows are padded with -1, and none is empty."""
        rows = self._rarest_first(rows)
        order = np.argsort(rows[:, 0])
        everything = np.arange(len(self.counts))
        starts, holders = self._holders(everything, np.argsort(groups, kind="stable"))
        counts = np.zeros((len(rows), size), np.int32)
        slots = np.zeros(len(everything), np.int32)
        kernels.count_by_group(
            self.bounds, self.items, groups.astype(np.int64), starts, holders, rows[order], slots, counts
        )
        counts[order] = counts.copy()
        return counts

    def _rarest_first(self, rows: Ints) -> Ints:
        rows = np.array(rows, np.int32, order="C")
        each, rarest = np.arange(len(rows)), np.append(self.counts, len(self) + 1)[rows].argmin(axis=1)
        rows[each, rarest], rows[:, 0] = rows[:, 0].copy(), rows[each, rarest]
        return rows

    def _unseen(self) -> Ints:
        return np.full(len(self.counts), -1, np.int32)
