"""Itemsets as rows of page ids, as lists of names, and as keys that are the same in every part."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.keys import stable_hashes

Rows = NDArray[np.int64]


def itemset_keys(names: pl.Series, items: NDArray[np.int32]) -> NDArray[np.int64]:
    """The wrapping sum of the pages' hashes, so that taking a page away is a subtraction. No pages give 0."""
    used = np.flatnonzero(np.bincount(items[items >= 0]))
    hashes = np.zeros(len(names) + 1, np.int64)
    hashes[used] = stable_hashes(names.gather(used)).to_numpy()
    return hashes[items].sum(axis=1)


def page_lists(names: pl.Series, items: NDArray[np.int32]) -> pl.Series:
    padded = names.extend_constant(None, 1).gather(items.ravel() % (len(names) + 1))
    return padded.reshape(items.shape).arr.to_list().list.drop_nulls().alias("pages")


def page_rows(names: pl.Series, pages: pl.Series) -> NDArray[np.int32]:
    """The reverse of `page_lists`. A page that is not among the names gets the id len(names)."""
    lengths = pages.list.len().to_numpy()
    items = np.full((len(pages), lengths.max(initial=1)), -1, np.int32)
    ids = pages.explode().drop_nulls().cast(pl.Enum(names), strict=False).to_physical().cast(pl.Int32)
    items[np.arange(items.shape[1]) < lengths[:, None]] = ids.fill_null(len(names)).to_numpy()
    return items


@dataclass(frozen=True, eq=False)
class Lattice:
    """All the frequent itemsets, so every subset of one is another. Row 0 is the empty one, held by all sessions."""

    names: pl.Series
    items: NDArray[np.int32]
    counts: NDArray[np.int64]

    @property
    def sessions(self) -> int:
        return int(self.counts[0])

    @property
    def width(self) -> int:
        return self.items.shape[1]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return (self.items >= 0).sum(axis=1)

    @cached_property
    def pages(self) -> pl.Series:
        return page_lists(self.names, self.items)

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        return itemset_keys(self.names, self.items)

    @cached_property
    def parents(self) -> Rows:
        """parents[row, place] is the row without its page at that place, or -1."""
        parents = np.full(self.items.shape, -1, np.int64)
        page_keys = itemset_keys(self.names, np.arange(len(self.names), dtype=np.int32)[:, None])
        rows, places = np.nonzero(self.items >= 0)
        parents[rows, places] = self._find(self.keys[rows] - page_keys[self.items[rows, places]])
        return parents

    def minus(self, rows: Rows, subsets: Rows) -> Rows:
        return self._find(self.keys[rows] - self.keys[subsets])

    def plus(self, rows: Rows, others: Rows) -> Rows:
        """For disjoint itemsets whose union is frequent."""
        return self._find(self.keys[rows] + self.keys[others])

    def table(self) -> pl.DataFrame:
        """Closed: no frequent superset is as common. Maximal: there is no frequent superset."""
        rows, places = np.nonzero(self.parents >= 0)
        parents = self.parents[rows, places]
        closed, maximal = np.ones((2, len(self.counts)), bool)
        maximal[parents] = False
        closed[parents[self.counts[parents] == self.counts[rows]]] = False
        columns = {"count": self.counts, "support": self.counts / max(self.sessions, 1)}
        return pl.DataFrame({"pages": self.pages, **columns, "closed": closed, "maximal": maximal})[1:]

    @cached_property
    def _index(self) -> tuple[Rows, NDArray[np.int64]]:
        order = np.argsort(self.keys)
        return order, self.keys[order]

    def _find(self, keys: NDArray[np.int64]) -> Rows:
        order, ordered = self._index
        # Searching in order is several times faster, as it stays in the processor's cache.
        asked, rows = np.argsort(keys), np.empty(len(keys), np.int64)
        rows[asked] = order[np.searchsorted(ordered, keys[asked])]
        return rows
