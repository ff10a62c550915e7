"""What recommenders learn from and are asked about: each visitor's distinct pages, perhaps ordered and rated."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Histories:
    """History i has the entries bounds[i]:bounds[i + 1]. Older histories come first."""

    bounds: NDArray[np.int64]
    pages: NDArray[np.int32]
    ratings: NDArray[np.float32]  # in (0, 1]; all 1 unless `rated`
    page_count: int
    ordered: bool = False  # whether entries stand in the order of viewing
    rated: bool = False

    @classmethod
    def of(cls, histories: Iterable[Sequence[int]], page_count: int, *, ordered: bool = False) -> "Histories":
        rows = list(histories)
        pages = np.array([page for row in rows for page in row], dtype=np.int32)
        return cls(bounds_of([len(row) for row in rows]), pages, np.ones(len(pages), np.float32), page_count, ordered)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.bounds)

    @cached_property
    def owners(self) -> NDArray[np.int32]:
        """The history of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @cached_property
    def places(self) -> NDArray[np.int64]:
        """Each entry's place in its history, from 0."""
        return np.arange(len(self.pages)) - self.bounds[self.owners]

    @cached_property
    def page_counts(self) -> NDArray[np.int64]:
        return np.bincount(self.pages, minlength=self.page_count)

    @cached_property
    def matrix(self) -> csr_array:
        """Histories × pages, holding ratings."""
        return self.weighted(self.ratings)

    @cached_property
    def seen(self) -> csr_array:
        """Histories × pages, holding ones."""
        return self.weighted(np.ones_like(self.ratings)) if self.rated else self.matrix

    def weighted(self, values: NDArray) -> csr_array:
        # SciPy may sort a row in place, which would lose the order of viewing: it gets copies.
        arrays = (values.astype(np.float32), self.pages.astype(np.int32), self.bounds.astype(np.int32))
        return csr_array(arrays, shape=(len(self), self.page_count))

    def take(self, rows: NDArray[np.integer]) -> "Histories":
        bounds = bounds_of(self.lengths[rows])
        entries = np.repeat(self.bounds[rows] - bounds[:-1], self.lengths[rows]) + np.arange(bounds[-1])
        return replace(self, bounds=bounds, pages=self.pages[entries], ratings=self.ratings[entries])

    def without(self, rows: NDArray[np.integer]) -> "Histories":
        return self.take(np.delete(np.arange(len(self)), rows))

    def keep(self, entries: NDArray[np.bool_]) -> "Histories":
        """The same histories, with only these entries."""
        bounds = bounds_of(np.bincount(self.owners[entries], minlength=len(self)))
        return replace(self, bounds=bounds, pages=self.pages[entries], ratings=self.ratings[entries])

    def latest(self, count: int, min_length: int = 0) -> "Histories":
        return self.take(np.flatnonzero(self.lengths >= min_length)[-count:])

    def blocks(self, size: int = 0) -> Iterator["Histories"]:
        """By default, few enough histories at a time for a dense row of scores each."""
        size = size or min(256, 1 + _BLOCK_CELLS // self.page_count)
        for start in range(0, len(self), size):
            yield self.take(np.arange(start, min(start + size, len(self))))

    def reveal(self, given: NDArray | int, *, first: bool, random: np.random.Generator) -> "Quiz":
        """Shows `given` entries of each history, its first ones or any, and hides the rest."""
        ranks = self.places
        if not first:
            ranks = np.empty_like(self.places)
            ranks[np.lexsort((random.random(len(ranks)), self.owners))] = self.places
        shown = ranks < np.broadcast_to(given, len(self))[self.owners]
        return Quiz(self.keep(shown), self.keep(~shown))


@dataclass(frozen=True)
class Quiz:
    known: Histories
    hidden: Histories

    def blocks(self) -> Iterator[tuple[Histories, Histories]]:
        return zip(self.known.blocks(), self.hidden.blocks(), strict=True)


def bounds_of(lengths: Sequence[int] | NDArray[np.integer]) -> NDArray[np.int64]:
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
