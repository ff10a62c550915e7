"""The steps of sessions, sorted by page and then by time, which shows where a session comes back to a page."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class StepsByPage:
    steps: NDArray[np.int64]
    pages: NDArray[np.int32]  # of those steps
    repeats: NDArray[np.int64]  # places in `steps` whose page and session are those of the place before

    @classmethod
    def of(cls, pages: NDArray[np.integer[Any]], sessions: NDArray[np.integer[Any]]) -> Self:
        # Sorting packed numbers is far faster than a stable argsort.
        steps = np.left_shift(pages, 32, dtype=np.int64)
        steps |= np.arange(len(pages), dtype=np.int32)
        steps.sort()
        steps &= 0xFFFFFFFF
        pages, sessions = pages[steps], sessions[steps]
        repeats = 1 + np.flatnonzero((pages[1:] == pages[:-1]) & (sessions[1:] == sessions[:-1]))
        return cls(steps, pages.astype(np.int32, copy=False), repeats)

    @cached_property
    def returned(self) -> NDArray[np.bool_]:
        """By step: whether its session has been on the page before."""
        returned = np.zeros(len(self.steps), bool)
        returned[self.steps[self.repeats]] = True
        return returned

    @cached_property
    def first_seen(self) -> NDArray[np.int32]:
        """By step: the first of its session on the same page."""
        second = np.diff(self.repeats, prepend=-1) > 1
        firsts = np.arange(len(self.steps), dtype=np.int32)
        firsts[self.steps[self.repeats]] = self.steps[np.maximum.accumulate((self.repeats - 1) * second)]
        return firsts

    @cached_property
    def next_seen(self) -> NDArray[np.int32]:
        """By step: the next of its session on the same page, or one past the last of all."""
        later = np.full(len(self.steps), len(self.steps), np.int32)
        later[self.steps[self.repeats - 1]] = self.steps[self.repeats]
        return later
