"""The two things done to one part's sessions: mining them, and counting given itemsets in them.

Both return *counts*: a frame with each itemset's `key`, its `count`, and that count by band. The empty itemset, whose
key is 0, counts the sessions.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.patterns.bands import BAND_COLUMNS, band_of
from weblogmine.engine.patterns.itemsets import Transactions
from weblogmine.engine.patterns.lattice import Lattice, page_rows
from weblogmine.engine.patterns.thresholds import LIMITS
from weblogmine.engine.sessions.visits import Visits


class Part:
    def __init__(self, visits: Visits) -> None:
        self.names = visits.names
        self.transactions = Transactions(visits.bounds, visits.pages)

    def frequent(self, min_count: int, max_length: int, limit: int = LIMITS.itemsets) -> Lattice:
        # An itemset longer than this has more subsets than the limit allows.
        found = self.transactions.frequent(min_count, min(max_length, limit.bit_length() + 1), limit)
        items = np.pad(found.items[:, : found.lengths.max(initial=1)], ((1, 0), (0, 0)), constant_values=-1)
        return Lattice(self.names, items, np.append(len(self.transactions), found.counts))

    def mine(self, min_count: int, max_length: int, limit: int = LIMITS.itemsets) -> pl.DataFrame:
        """The counts of the itemsets that reach `min_count` here, with their `pages`."""
        found = self.frequent(min_count, max_length, limit)
        return self._counts(found.items).with_columns(found.pages, key=found.keys).sort("key")

    def count(self, pages: pl.Series) -> pl.DataFrame:
        """The counts of these itemsets, in order, but for their keys."""
        return self._counts(page_rows(self.names, pages))

    def _counts(self, items: NDArray[np.int32]) -> pl.DataFrame:
        bands = band_of(self.transactions.lengths)
        counts = np.zeros((len(items), len(BAND_COLUMNS)), np.int32)
        empty, possible = items[:, 0] < 0, (items < len(self.names)).all(axis=1)
        counts[empty] = np.bincount(bands, minlength=len(BAND_COLUMNS))
        counts[possible & ~empty] = self.transactions.count_by_group(items[possible & ~empty], bands, counts.shape[1])
        return pl.DataFrame(counts, schema=BAND_COLUMNS, orient="row").with_columns(count=counts.sum(axis=1))
