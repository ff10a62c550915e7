"""Sessions as the routes that people took, with the Back button put back in.

Some browsers ask again for a page that they go back to and some do not. Both come out the same here: one step for
the page that the visitor returned to, however many presses it took.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, commonest, ranges
from weblogmine.engine.advice.item import Sample, Stop
from weblogmine.engine.sessions.by_page import StepsByPage
from weblogmine.engine.sessions.schema import NO_REFERRER
from weblogmine.engine.sessions.visits import Visits

MIN_VISITORS = 3
SAMPLES = 5
_SAMPLE_MARGIN = 3
_ROUTES_COMPARED = 100


@dataclass(frozen=True, eq=False)
class Journeys:
    """Each array has an entry for each step."""

    visits: Visits
    has_referrers: bool
    # Referrers tell Back from a link. Otherwise any step to the page that one came from counts as Back.
    shows_back: bool
    pages: Ints
    sessions: Ints
    times: Ints
    dwell: Floats  # seconds until the next request; unknown for the last one, and for a return
    returned: Flags  # the visitor has been here before
    pressed_back: Flags  # and came by Back rather than a link

    def __len__(self) -> int:
        return len(self.pages)

    @cached_property
    def names(self) -> list[str]:
        return self.visits.names.to_list()

    @cached_property
    def goes_on(self) -> Flags:
        return np.append(self.sessions[1:] == self.sessions[:-1], False)

    @cached_property
    def landed(self) -> Flags:
        return np.roll(~self.goes_on, 1)

    @cached_property
    def moving_sessions(self) -> int:
        return int(np.count_nonzero(self.landed & self.goes_on))

    @cached_property
    def page_sessions(self) -> Ints:
        """By page id."""
        return np.bincount(self.pages[~self.by_page.returned], minlength=len(self.names))

    @cached_property
    def by_page(self) -> StepsByPage:
        return StepsByPage.of(self.pages, self.sessions)

    @cached_property
    def clicks_so_far(self) -> Ints:
        """Since the session began."""
        steps = np.arange(len(self), dtype=np.int32)
        return steps - np.maximum.accumulate(steps * self.landed)

    def steps_on(self, page: int) -> Ints:
        start, end = self._page_bounds[page : page + 2]
        return self.by_page.steps[start:end]

    def steps_on_any(self, pages: Ints) -> Ints:
        starts = self._page_bounds[pages]
        return self.by_page.steps[ranges(starts, self._page_bounds[pages + 1] - starts)]

    def first_steps_on(self, page: int) -> Ints:
        steps = self.steps_on(page)
        return steps[~self.by_page.returned[steps]]

    def has_enough_visitors(self, steps: Ints) -> bool:
        """Whether these steps are more than the habit of one or two people."""
        keys = self._visitor_keys[self.sessions[steps]]
        for _ in range(MIN_VISITORS - 1):
            keys = keys[keys != keys[:1]]
        return len(keys) > 0

    def stops(self, first: int, last: int) -> list[Stop]:
        return [
            (self.names[self.pages[step]], "start" if step == first else "back" if self.returned[step] else "click")
            for step in range(first, last + 1)
        ]

    def usual_route(self, firsts: Ints, lasts: Ints) -> list[Stop]:
        """The commonest of the latest routes, and of those the shortest. The spans are in order of time."""
        firsts, lasts = firsts[-_ROUTES_COMPARED:], lasts[-_ROUTES_COMPARED:]
        by_length = np.argsort(lasts - firsts, kind="stable")
        firsts, lasts = firsts[by_length], lasts[by_length]
        routes: dict[bytes, int] = {}
        spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
        alike = [routes.setdefault(self.pages[a : b + 1].tobytes(), index) for index, (a, b) in enumerate(spans)]
        usual, _ = commonest(np.array(alike))
        return self.stops(int(firsts[usual]), int(lasts[usual]))

    def samples(self, firsts: Ints, lasts: Ints) -> list[Sample]:
        """A span from each of the latest sessions, with a little of the session on either side."""
        samples = []
        for index in np.unique(self.sessions[firsts], return_index=True)[1][::-1][:SAMPLES]:
            session = self.sessions[firsts[index]]
            start, end = np.searchsorted(self.sessions, np.array([session, session + 1], self.sessions.dtype))
            first, last = max(start, firsts[index] - _SAMPLE_MARGIN), min(end - 1, lasts[index] + _SAMPLE_MARGIN)
            samples.append(Sample(int(self.visits.starts[session]), self.stops(int(first), int(last))))
        return samples

    @cached_property
    def _page_bounds(self) -> Ints:
        return np.searchsorted(self.by_page.pages, np.arange(len(self.names) + 1, dtype=np.int32))

    @cached_property
    def _visitor_keys(self) -> Ints:
        return self.visits.frame["visitor"].to_numpy()


def trace(visits: Visits) -> Journeys:
    pages, sessions = visits.pages, visits.sessions
    follows = np.append(False, sessions[1:] == sessions[:-1])
    previous = np.where(follows, np.roll(pages, 1), NO_REFERRER)
    has_referrers = bool(np.count_nonzero(follows & (visits.referrers >= 0)) > 0.2 * np.count_nonzero(follows))
    clicked_on = np.where(visits.referrers == pages, NO_REFERRER, visits.referrers) if has_referrers else previous
    returned = visits.by_page.returned
    elsewhere = follows & (clicked_on != previous)
    # A new page clicked from elsewhere than the last one gets that page inserted before it.
    silent = elsewhere & ~returned & (clicked_on >= 0)
    back = returned & elsewhere
    shows_back = bool(np.count_nonzero(back | silent) > 0.05 * np.count_nonzero(returned | silent))
    if not shows_back:
        back = returned & (pages == np.roll(previous[visits.by_page.first_seen], 1))
    stay = np.append(np.diff(visits.times).astype(np.float32), np.float32(np.nan))
    stay[returned | ~np.roll(follows, -1)] = np.nan
    places = np.flatnonzero(silent)
    walked, returned, back, sessions, times, stay = (
        np.insert(values, places, inserted)
        for values, inserted in (
            (pages, clicked_on[places]),
            (returned, True),
            (back, True),
            (sessions, sessions[places]),
            (visits.times, visits.times[places]),
            (stay, np.nan),
        )
    )
    kept, pressed = _last_of_returns(walked, sessions, returned, back)
    return Journeys(
        visits,
        has_referrers,
        shows_back,
        pages=walked[kept],
        sessions=sessions[kept],
        times=times[kept],
        dwell=stay[kept],
        returned=returned[kept],
        pressed_back=pressed,
    )


def _last_of_returns(pages: Ints, sessions: Ints, returned: Flags, pressed: Flags) -> tuple[Ints, Flags]:
    """The steps to keep: new pages, and a return only where it leads on to one. It stands for those before it."""
    leads_on = np.append((sessions[1:] == sessions[:-1]) & ~returned[1:], False)
    kept = np.flatnonzero(~returned | leads_on)
    kept = kept[~returned[kept] | (pages[kept] != np.roll(pages[kept], 1))]
    presses = np.diff(np.cumsum(pressed, dtype=np.int32)[kept], prepend=np.int32(0))
    return kept, returned[kept] & (presses > 0)
