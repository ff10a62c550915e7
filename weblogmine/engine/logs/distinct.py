"""Doing work once for each distinct text, however many lines and chunks repeat it."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

MAX_REMEMBERED = 400_000
SLOT_BITS = 17


class Memo:
    """Remembers `describe`, which gives a row of facts for each of some distinct texts. Null is described as ""."""

    facts: pl.DataFrame
    _hashes: NDArray[np.uint64]
    _rows: NDArray[np.int64]

    def __init__(self, describe: Callable[[pl.Series], pl.DataFrame]) -> None:
        self._describe = describe
        self._forget()

    def rows(self, texts: pl.Series) -> NDArray[np.int64]:
        """For each text, its row of `facts`. Good until the next call."""
        if self.facts.height > MAX_REMEMBERED:
            self._forget()
        texts = texts.cast(pl.String)
        hashes = texts.hash().to_numpy()
        slots = (hashes >> np.uint64(64 - SLOT_BITS)).astype(np.int64)
        rows = self._slot_rows[slots]
        missed = np.flatnonzero(self._slot_hashes[slots] != hashes)
        if len(missed) or not self.facts.width:
            rows[missed] = self._find(texts, missed, hashes[missed])
            self._slot_hashes[slots[missed]], self._slot_rows[slots[missed]] = hashes[missed], rows[missed]
        return rows

    def _find(self, texts: pl.Series, chosen: NDArray[np.int64], hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        hashes, inverse = np.unique(hashes, return_inverse=True)
        places = self._hashes.searchsorted(hashes)
        new = np.flatnonzero(self._hashes[places] != hashes)
        if len(new) or not self.facts.width:
            examples = np.empty(len(hashes), np.int64)
            examples[inverse] = chosen
            self._hashes = np.insert(self._hashes, places[new], hashes[new])
            self._rows = np.insert(self._rows, places[new], self.facts.height + np.arange(len(new)))
            self._learn(texts.gather(examples[new]))
            places = self._hashes.searchsorted(hashes)
        return self._rows[places][inverse]

    def look_up(self, texts: pl.Series) -> pl.DataFrame:
        rows = self.rows(texts)
        return self.facts[rows]

    def _learn(self, texts: pl.Series) -> None:
        # Adding to the texts copies them, so that they do not keep alive the whole chunk they were sliced from.
        facts = self._describe(texts.fill_null("") + "")
        self.facts = pl.concat([self.facts, facts], rechunk=True) if self.facts.width else facts

    def _forget(self) -> None:
        self.facts = pl.DataFrame()
        # Sorted, and ending in a value above all others so that every search lands on an entry.
        self._hashes = np.array([np.iinfo(np.uint64).max], np.uint64)
        self._rows = np.zeros(1, np.int64)
        # In front of those, the last answer for each slot: most texts are found here, with no sorting.
        # A slot starts out with a hash that belongs in another, so it matches nothing.
        self._slot_hashes = np.arange(2**SLOT_BITS, dtype=np.uint64)[::-1] << np.uint64(64 - SLOT_BITS)
        self._slot_rows = np.zeros(2**SLOT_BITS, np.int64)


def row_hash(*columns: str) -> pl.Expr:
    """One integer that stands for several columns, and is far quicker to group by. Not for storing."""
    mixed = pl.col(columns[0]).hash()
    for column in columns[1:]:
        mixed = mixed.hash() ^ pl.col(column).hash(1)
    return mixed


def distinct_rows(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return rows.filter(row_hash(*columns or rows.columns).is_first_distinct())
