"""Doing work once for each distinct text, however many lines and chunks repeat it."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

MAX_REMEMBERED = 400_000


class Memo:
    """Remembers `describe`, which gives a row of facts for each of some distinct texts. Null is described as ""."""

    def __init__(self, describe: Callable[[pl.Series], pl.DataFrame]) -> None:
        self._describe = describe
        self._forget()

    def rows(self, texts: pl.Series) -> NDArray[np.int64]:
        """For each text, its row of `facts`. Good until the next call."""
        if self.facts.height > MAX_REMEMBERED:
            self._forget()
        texts = texts.cast(pl.String).fill_null("")
        # Polars keeps the codes of a set of categories only while some series uses them.
        self._coded = texts.cast(self._categories)
        codes = self._coded.to_physical().to_numpy()
        missing = int(codes.max(initial=0)) + 1 - len(self._row_of_code)
        self._row_of_code = np.pad(self._row_of_code, (0, max(missing, 0)), constant_values=-1)
        unknown = np.flatnonzero(self._row_of_code[codes] < 0)
        if len(unknown) or not self.facts.width:
            self._learn(texts, codes, unknown)
        return self._row_of_code[codes]

    def look_up(self, texts: pl.Series) -> pl.DataFrame:
        rows = self.rows(texts)
        return self.facts[rows]

    def _learn(self, texts: pl.Series, codes: NDArray[np.uint32], unknown: NDArray[np.int64]) -> None:
        example = np.full(len(self._row_of_code), -1)
        example[codes[unknown]] = unknown
        new = np.flatnonzero(example >= 0)
        self._row_of_code[new] = self.facts.height + np.arange(len(new))
        facts = self._describe(compact(texts.gather(example[new])))
        self.facts = pl.concat([self.facts, facts], rechunk=True) if self.facts.width else facts

    def _forget(self) -> None:
        self.facts = pl.DataFrame()
        self._categories = pl.Categorical(pl.Categories.random())
        self._row_of_code = np.empty(0, np.int64)


def compact(texts: pl.Series) -> pl.Series:
    """A copy that does not keep alive the whole chunk of log from which the texts were sliced."""
    return texts + ""
