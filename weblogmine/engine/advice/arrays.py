"""Counting with sorted integer keys."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


def pair_keys(first: Ints, second: Ints) -> Ints:
    keys = np.left_shift(first, 32, dtype=np.int64)
    keys |= second
    return keys


def count_in(sorted_keys: Ints, keys: Ints) -> Ints:
    return np.searchsorted(sorted_keys, keys, "right") - np.searchsorted(sorted_keys, keys)


class Tally:
    """How often each pair of numbers occurs. The second of a pair is below `width`."""

    def __init__(self, firsts: Ints, seconds: Ints, width: int) -> None:
        # Narrow keys sort twice as fast.
        keys = np.multiply(firsts, width, dtype=np.int32 if (int(firsts.max(initial=0)) + 1) * width < 2**31 else int)
        keys += seconds
        keys.sort()
        starts, counts = runs(keys)
        self._width = width
        self._keys, self._counts = np.append(keys[starts], [np.iinfo(np.int64).max]), np.append(counts, 0)

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """The distinct pairs in order, and their counts."""
        return *np.divmod(self._keys[:-1], self._width), self._counts[:-1]

    def of(self, firsts: Ints, seconds: Ints) -> Ints:
        keys = np.multiply(firsts, self._width, dtype=np.int64) + seconds
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._counts[places], 0)


def runs(*columns: Ints) -> tuple[Ints, Ints]:
    """The start and the length of each run of equal rows."""
    changes = np.zeros(len(columns[0]), bool)
    changes[:1] = True
    for column in columns:
        changes[1:] |= column[1:] != column[:-1]
    starts = np.flatnonzero(changes)
    return starts, np.diff(starts, append=len(changes))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every index of every range."""
    indexes = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    indexes += np.arange(len(indexes), dtype=np.int32)
    return indexes


def spread(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The range that each index comes from, and the indexes."""
    return np.repeat(np.arange(len(starts)), lengths), ranges(starts, lengths)


def commonest(values: Ints) -> tuple[int, int]:
    """The value and its count; the lowest on a tie."""
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]), int(counts.max())


def surprise(hits: Ints | Floats, tries: Ints | Floats, expected: Floats) -> Floats:
    """The binomial log-likelihood ratio of `hits` against `expected`; 0 unless there are more than expected."""
    chance = np.clip(expected / tries, 1e-12, 1 - 1e-12)
    rate = np.clip(hits / tries, chance, 1 - 1e-12)
    return tries * (rate * np.log(rate / chance) + (1 - rate) * np.log((1 - rate) / (1 - chance)))
