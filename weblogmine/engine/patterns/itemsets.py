"""Frequent itemsets of transactions held as integer arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_ITEMSETS = 2_000_000


class TooManyPatterns(Exception):
    """Mining passed its limit and stopped, with no result."""


class Itemsets(NamedTuple):
    """One row an itemset, in no set order: its items in rising order, padded on the right with -1."""

    items: NDArray[np.int32]
    counts: NDArray[np.int64]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return (self.items >= 0).sum(axis=1)


def frequent_itemsets(
    bounds: NDArray[np.integer], items: NDArray[np.integer], min_count: int, max_length: int, limit: int = MAX_ITEMSETS
) -> Itemsets:
    """Transaction i is items[bounds[i]:bounds[i + 1]], in any order, repeats allowed. Rows are `max_length` wide."""
    owners = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    holders = [(item, np.unique(owners[items == item])) for item in np.flatnonzero(np.bincount(items) >= min_count)]
    rows: list[list[int]] = []
    counts: list[int] = []

    def grow(prefix: list[int], options: list) -> None:
        options = [option for option in options if len(option[1]) >= max(min_count, 1)]
        for place, (item, held) in enumerate(options):
            rows.append([*prefix, item] + [-1] * (max_length - len(prefix) - 1))
            counts.append(len(held))
            if len(rows) > limit:
                raise TooManyPatterns
            if len(prefix) + 1 < max_length:
                grow([*prefix, item], [(i, np.intersect1d(held, h, True)) for i, h in options[place + 1 :]])

    grow([], holders)
    return Itemsets(np.array(rows, dtype=np.int32).reshape(-1, max_length), np.array(counts, dtype=np.int64))
