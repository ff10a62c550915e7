"""A decision table: discrete attributes and an outcome for each row, stored sparsely."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Attribute:
    name: str
    # What to say of a row, for each code.
    phrases: tuple[str, ...]
    # Code 0 only denies code 1, as "did not view" does.
    is_flag: bool = False
    # The name of a broader flag that this one implies, as a page does its section.
    part_of: str | None = None


class Condition(NamedTuple):
    attribute: int
    code: int


@dataclass(frozen=True, eq=False)
class Cases:
    attributes: Sequence[Attribute]
    codes: csr_array  # rows x attributes
    classes: Sequence[str]
    outcomes: NDArray[np.int8]
    # A row is compared only with rows of its own band, such as sessions of its length.
    bands: NDArray[np.int8]
    _columns: dict[int, NDArray[np.int8]] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.outcomes)

    def column(self, attribute: int) -> NDArray[np.int8]:
        if attribute not in self._columns:
            self._columns[attribute] = self.codes[:, [attribute]].toarray().ravel()
        return self._columns[attribute]

    def meets(self, conditions: Sequence[Condition]) -> NDArray[np.bool_]:
        met = np.ones(len(self), dtype=bool)
        for attribute, code in conditions:
            met &= self.column(attribute) == code
        return met

    def counts(self, rows: Rows | NDArray[np.bool_] | slice = slice(None)) -> NDArray[np.int64]:
        return np.bincount(self.outcomes[rows], minlength=len(self.classes))

    def chances(self, rows: Rows | slice = slice(None)) -> NDArray[np.float64]:
        """For each of the rows, each class's share among those of them in its band."""
        bands, width = self.bands[rows].astype(np.intp), len(self.classes)
        size = (int(bands.max(initial=0)) + 1) * width
        counts = np.bincount(bands * width + self.outcomes[rows], minlength=size).reshape(-1, width)
        return np.take(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), bands, axis=0)

    def take(self, rows: Rows) -> "Cases":
        return Cases(self.attributes, self.codes[rows], self.classes, self.outcomes[rows], self.bands[rows])

    def phrase(self, condition: Condition) -> str:
        return self.attributes[condition.attribute].phrases[condition.code]

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """With every attribute's codes laid end to end, where each attribute starts, and the end."""
        return np.cumsum([0, *(len(attribute.phrases) for attribute in self.attributes)])

    @cached_property
    def indicators(self) -> csr_array:
        """Rows x codes, laid out by `offsets`. The columns of code 0 are left empty."""
        places = self.offsets.astype(np.int32)[self.codes.indices] + self.codes.data
        ones = np.ones(len(places), dtype=np.int8)
        return csr_array((ones, places, self.codes.indptr), shape=(len(self), self.offsets[-1]))
