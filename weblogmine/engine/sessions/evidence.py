"""What the sessions behind a rule show that its counts do not: order, clicks, routes and examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from weblogmine.engine.sessions.paths import Path, commonest_runs
from weblogmine.engine.sessions.trails import Indices, Trails
from weblogmine.engine.sessions.trends import Calendar

MAX_ROUTE_STEPS = 8


@dataclass(frozen=True)
class SampleSession:
    start: int
    steps: list[tuple[str, int]]  # each page, with the seconds since the start


@dataclass(frozen=True, eq=False)
class RuleEvidence:
    """Of the rule A → B, each side a list of page ids. A side is reached once all of its pages have been seen."""

    trails: Trails
    antecedent: Sequence[int]
    consequent: Sequence[int]
    # Above 1, only every so many sessions are looked at: enough for shares, though not for counts.
    stride: int = 1

    @property
    def sessions(self) -> Indices:
        """Those that hold both sides."""
        return self._matches[0]

    @property
    def antecedent_first(self) -> int:
        first, second = self._sides
        return int((first.max(axis=0) < second.max(axis=0)).sum())

    @property
    def clicked_forward(self) -> int:
        """Sessions that first came to a page of B by a click on a page of A."""
        return int(self._clicks[0].sum())

    @property
    def clicked_back(self) -> int:
        return int(self._clicks[1].sum())

    @property
    def clicked_either_way(self) -> int:
        return int((self._clicks[0] | self._clicks[1]).sum())

    def linked(self, links: pl.DataFrame) -> bool:
        """Whether anyone, in any session, clicked between the sides. `links` is from `clicked_links`."""
        source, target = links["source"].to_numpy(), links["target"].to_numpy()
        for sources, targets in ((self.antecedent, self.consequent), (self.consequent, self.antecedent)):
            for page in sources:
                low, high = np.searchsorted(source, np.array([page, page + 1], dtype=source.dtype))
                if np.isin(targets, target[low:high]).any():
                    return True
        return False

    def trend(self, calendar: Calendar) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        """For each period, the sessions that hold A, B, and both."""
        first, second = (_holding_all(self.trails, side)[0] for side in (self.antecedent, self.consequent))
        starts = self.trails.starts
        return calendar.count(starts[first]), calendar.count(starts[second]), calendar.count(starts[self.sessions])

    def routes(self, top: int) -> list[Path]:
        """The commonest ways from the first of the rule's pages to the last, of up to MAX_ROUTE_STEPS steps."""
        steps = self._matches[1]
        firsts = steps.min(axis=0)
        lengths = steps.max(axis=0) - firsts + 1
        short = np.flatnonzero(lengths <= MAX_ROUTE_STEPS).astype(np.int32)
        found = commonest_runs(self.trails, firsts[short], lengths[short], top)
        return [Path(path.pages, path.count, short[path.members]) for path in found]

    def samples(self, routes: Sequence[Path], top: int) -> list[SampleSession]:
        """The session of median length on each route; where routes are few, others of about the median length."""
        lengths = self.trails.lengths[self.sessions]
        chosen = [route.members[_most_typical(lengths[route.members], 1)[0]] for route in routes[:top]]
        places = list(dict.fromkeys([*chosen, *_most_typical(lengths, top)]))[:top]
        return [self._sample(session) for session in self.sessions[places]]

    @cached_property
    def _matches(self) -> tuple[Indices, Indices]:
        return _holding_all(self.trails, [*self.antecedent, *self.consequent], self.stride)

    @cached_property
    def _sides(self) -> list[Indices]:
        return np.split(self._matches[1], [len(self.antecedent)])

    @cached_property
    def _clicks(self) -> list[NDArray[np.bool_]]:
        ways = ((self.antecedent, self._sides[1]), (self.consequent, self._sides[0]))
        clicks = (np.isin(self.trails.clicked_from[steps], sources, kind="sort") for sources, steps in ways)
        return [np.logical_or.reduce(some) for some in clicks]

    def _sample(self, session: int) -> SampleSession:
        steps = slice(*self.trails.bounds[session : session + 2])
        pages = self.trails.names.gather(self.trails.pages[steps]).to_list()
        offsets = self.trails.offsets[steps].tolist()
        return SampleSession(int(self.trails.starts[session]), list(zip(pages, offsets, strict=True)))


def _holding_all(trails: Trails, pages: Sequence[int], stride: int = 1) -> tuple[Indices, Indices]:
    """The sessions with all these pages, and a row for each page of the steps at which they first reached it."""
    rarest, *others = order = sorted(pages, key=lambda page: len(trails.holders(page).sessions))
    sessions, steps = (column[::stride] for column in trails.holders(rarest))
    rows = steps[None]
    for held in map(trails.holders, others):
        places = np.searchsorted(held.sessions, sessions)
        found = held.sessions.take(places, mode="clip") == sessions
        sessions, rows = sessions[found], np.vstack([rows[:, found], held.steps[places[found]]])
    return sessions, rows[[order.index(page) for page in pages]]


def _most_typical(lengths: Indices, top: int) -> NDArray[np.intp]:
    """The places of the values nearest to the median, the latest first."""
    distance = np.abs(2 * lengths - int(2 * np.median(lengths))).clip(max=255).astype(np.uint8)
    return len(lengths) - 1 - np.argsort(distance[::-1], kind="stable")[:top]
