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


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def count_in(sorted_keys: Ints, keys: Ints) -> Ints:
    return np.searchsorted(sorted_keys, keys, "right") - np.searchsorted(sorted_keys, keys)


class Tally:
    """How often each key occurs. Look-ups search the distinct keys once."""

    def __init__(self, keys: Ints) -> None:
        distinct, counts = np.unique(keys, return_counts=True)
        self._keys, self._counts = np.append(distinct, np.iinfo(np.int64).max), np.append(counts, 0)

    def __getitem__(self, keys: Ints) -> Ints:
        places = np.searchsorted(self._keys, keys)
        return np.where(self._keys[places] == keys, self._counts[places], 0)


def spread(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Every index of every range, and before that, the range that each came from."""
    owners = np.repeat(np.arange(len(starts)), lengths)
    indexes = np.arange(len(owners))
    indexes += (starts - (np.cumsum(lengths) - lengths))[owners]
    return owners, indexes


def commonest(values: Ints) -> tuple[int, int]:
    """The value and its count; the lowest on a tie."""
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()]), int(counts.max())


def surprise(hits: Ints | Floats, tries: Ints | Floats, expected: Floats) -> Floats:
    """The binomial log-likelihood ratio of `hits` against `expected`; 0 unless there are more than expected."""
    chance = np.clip(expected / tries, 1e-12, 1 - 1e-12)
    rate = np.clip(hits / tries, chance, 1 - 1e-12)
    return tries * (rate * np.log(rate / chance) + (1 - rate) * np.log((1 - rate) / (1 - chance)))
