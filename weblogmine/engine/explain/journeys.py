"""Sessions up to their goal, and the funnel: pages such as a basket, whose views only restate the goal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.logs.names import matches
from weblogmine.engine.sessions.visits import Visits

MIN_CONVERSIONS = 5
MAX_FUNNEL_DEPTH = 12


@dataclass(frozen=True)
class Stage:
    page: str
    sessions: int
    conversions: int


def matching(names: pl.Series, patterns: Sequence[str]) -> NDArray[np.bool_]:
    """Which names match any of the patterns, in which * stands for any text."""
    # Patterns ignore case, but "a" and "A" may be two items.
    name, inexact = pl.col("name"), [pattern for pattern in patterns if pattern not in names]
    return names.to_frame("name").select(name.is_in(patterns) | matches(name, inexact)).to_series().to_numpy()


@dataclass(frozen=True, eq=False)
class GoalJourneys:
    visits: Visits
    goal: NDArray[np.bool_]  # by page id

    @cached_property
    def converted(self) -> NDArray[np.bool_]:
        return self._first_step_on(self.goal) < self.visits.bounds[1:]

    @cached_property
    def landed(self) -> NDArray[np.bool_]:
        """Sessions that begin on the goal. Nothing in them came before it."""
        return self.converted & (self._first_step_on(self.goal) == self.visits.bounds[:-1]) & self.visits.timed

    @cached_property
    def earlier(self) -> NDArray[np.intp]:
        """The steps before the goal. A basket has no order, so there every other item counts."""
        if not self.visits.timed:
            return np.flatnonzero(~self.goal[self.visits.pages])
        return np.flatnonzero(np.arange(len(self.visits.pages)) < self._first_step_on(self.goal)[self.visits.sessions])

    @cached_property
    def first_views(self) -> NDArray[np.intp]:
        """Those of `earlier` in which a session sees a page for the first time."""
        return self._distinct(self.earlier)

    @cached_property
    def funnel(self) -> NDArray[np.bool_]:
        """By page id. It grows backwards from the goal."""
        found = np.zeros_like(self.goal)
        for _ in range(MAX_FUNNEL_DEPTH if self.visits.timed else 0):
            grown = found | self._leading_to(found | self.goal)
            if (grown == found).all():
                break
            found = grown | self._reached_only_after(grown)
        return found

    def stages(self) -> list[Stage]:
        pages = sorted(np.flatnonzero(self.funnel).tolist(), key=lambda page: -self._viewers[page])
        return [Stage(self.visits.names[page], int(self._viewers[page]), int(self._converts[page])) for page in pages]

    @cached_property
    def _viewers(self) -> NDArray[np.int64]:
        return self._by_page(self.first_views)

    @cached_property
    def _converts(self) -> NDArray[np.int64]:
        return self._by_page(self._converting(self.first_views))

    def _leading_to(self, targets: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Pages from which converts go straight on, and which most converts pass or whose viewers mostly convert."""
        steps, converts = self._converting(self.earlier), self._converts
        go_on = self._by_page(self._distinct(steps[targets[self.visits.pages[steps + 1]]]))
        # Those who begin further along had no chance to pass.
        share = converts / max((self.converted & (self._first_step_on(targets) > self.visits.bounds[:-1])).sum(), 1)
        rate = converts / np.maximum(self._viewers, 1)
        # A page that everyone sees, converts included, is no step towards anything.
        special = share >= 2 * self._viewers / len(self.visits)
        gate = ((share >= 0.95) | ((share >= 0.75) & (rate >= 0.2))) & (go_on >= 0.6 * converts)
        branch = (rate >= 0.5) & (go_on >= 0.9 * converts)
        return (converts >= MIN_CONVERSIONS) & special & (gate | branch)

    def _reached_only_after(self, funnel: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Optional steps, such as a voucher form."""
        later = self.first_views > self._first_step_on(funnel)[self.visits.sessions[self.first_views]]
        return (self._converts >= MIN_CONVERSIONS) & (self._by_page(self.first_views[later]) >= 0.9 * self._viewers)

    def _first_step_on(self, pages: NDArray[np.bool_]) -> NDArray[np.int64]:
        """For each session; its end if it has no such step."""
        first, steps = self.visits.bounds[1:].copy(), np.flatnonzero(pages[self.visits.pages])
        np.minimum.at(first, self.visits.sessions[steps], steps)
        return first

    def _converting(self, steps: NDArray[np.intp]) -> NDArray[np.intp]:
        return steps[self.converted[self.visits.sessions[steps]]]

    def _distinct(self, steps: NDArray[np.intp]) -> NDArray[np.intp]:
        pairs = self.visits.sessions[steps].astype(np.int64) * len(self.goal) + self.visits.pages[steps]
        return steps[np.unique(pairs, return_index=True)[1]]

    def _by_page(self, steps: NDArray[np.intp]) -> NDArray[np.int64]:
        return np.bincount(self.visits.pages[steps], minlength=len(self.goal))
