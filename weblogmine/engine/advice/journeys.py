"""Sessions as the routes that people took, with the Back button put back in.

Some browsers ask again for a page that they go back to and some do not. Both come out the same here: one step for
the page that the visitor returned to, however many presses it took.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Floats, Ints, commonest, pair_keys, split_keys, spread
from weblogmine.engine.advice.item import Sample, Stop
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
        return np.bincount(self.pages[self.first_seen == np.arange(len(self))], minlength=len(self.names))

    @cached_property
    def first_seen(self) -> Ints:
        """The first step of the session on the same page."""
        return _first_seen(*self._by_page)

    @cached_property
    def next_seen(self) -> Ints:
        """The next step of the session on the same page, or one past the last of all."""
        steps, repeat = self._by_page
        later = np.full_like(steps, len(steps))
        later[steps[:-1][repeat[1:]]] = steps[repeat]
        return later

    def steps_on(self, page: int) -> Ints:
        start, end = self._page_bounds[page : page + 2]
        return self._by_page[0][start:end]

    def steps_on_any(self, pages: Ints) -> Ints:
        starts = self._page_bounds[pages]
        return self._by_page[0][spread(starts, self._page_bounds[pages + 1] - starts)[1]]

    def first_steps_on(self, page: int) -> Ints:
        steps = self.steps_on(page)
        return steps[self.first_seen[steps] == steps]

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
        firsts, lasts = firsts[-_ROUTES_COMPARED:], lasts[-_ROUTES_COMPARED:]
        routes: dict[bytes, int] = {}
        spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
        alike = [routes.setdefault(self.pages[a : b + 1].tobytes(), index) for index, (a, b) in enumerate(spans)]
        usual, _ = commonest(np.array(alike))
        return self.stops(int(firsts[usual]), int(lasts[usual]))

    def samples(self, firsts: Ints, lasts: Ints) -> list[Sample]:
        """The latest of these spans, each with a little of its session on either side."""
        samples = []
        for index in np.argsort(firsts)[::-1][:SAMPLES]:
            session = self.sessions[firsts[index]]
            start, end = np.searchsorted(self.sessions, np.array([session, session + 1], self.sessions.dtype))
            first, last = max(start, firsts[index] - _SAMPLE_MARGIN), min(end - 1, lasts[index] + _SAMPLE_MARGIN)
            samples.append(Sample(int(self.visits.starts[session]), self.stops(int(first), int(last))))
        return samples

    @cached_property
    def _by_page(self) -> tuple[Ints, Flags]:
        return _group_by_page(self.pages, self.sessions)

    @cached_property
    def _page_bounds(self) -> Ints:
        return np.append(0, np.bincount(self.pages, minlength=len(self.names)).cumsum())

    @cached_property
    def _visitor_keys(self) -> Ints:
        return self.visits.frame["visitor"].to_numpy()


def trace(visits: Visits) -> Journeys:
    pages, sessions = visits.pages, visits.sessions
    follows = np.append(False, sessions[1:] == sessions[:-1])
    previous = np.where(follows, np.roll(pages, 1), NO_REFERRER)
    has_referrers = bool(np.count_nonzero(visits.referrers[follows] >= 0) > 0.2 * np.count_nonzero(follows))
    clicked_on = np.where(visits.referrers == pages, NO_REFERRER, visits.referrers) if has_referrers else previous
    first_seen = _first_seen(*_group_by_page(pages, sessions))
    returned = first_seen != np.arange(len(pages))
    elsewhere = follows & (clicked_on != previous)
    # A new page clicked from elsewhere than the last one gets that page inserted before it.
    silent = elsewhere & ~returned & (clicked_on >= 0)
    back = returned & elsewhere
    shows_back = bool(np.count_nonzero(back | silent) > 0.05 * np.count_nonzero(returned | silent))
    if not shows_back:
        back = returned & (pages == np.roll(previous[first_seen], 1))
    dwell = np.where(np.roll(follows, -1) & ~returned, np.roll(visits.times, -1) - visits.times, np.nan)
    origin = np.repeat(np.arange(len(pages)), 1 + silent)
    inserted = np.append(origin[1:] == origin[:-1], False)
    walked = np.where(inserted, clicked_on[origin], pages[origin])
    kept, pressed = _last_of_returns(walked, sessions[origin], returned[origin] | inserted, back[origin] | inserted)
    origin, inserted = origin[kept], inserted[kept]
    return Journeys(
        visits,
        has_referrers,
        shows_back,
        pages=walked[kept],
        sessions=sessions[origin],
        times=visits.times[origin],
        dwell=np.where(inserted, np.nan, dwell[origin]),
        returned=returned[origin] | inserted,
        pressed_back=pressed,
    )


def _first_seen(steps: Ints, repeat: Flags) -> Ints:
    firsts = np.empty_like(steps)
    firsts[steps] = steps[np.maximum.accumulate(np.where(repeat, 0, np.arange(len(steps))))]
    return firsts


def _group_by_page(pages: Ints, sessions: Ints) -> tuple[Ints, Flags]:
    """Steps sorted by page, and whether each repeats the one before in page and session."""
    sorted_pages, steps = split_keys(np.sort(pair_keys(pages, np.arange(len(pages)))))
    owners = sessions[steps]
    return steps, np.append(False, (sorted_pages[1:] == sorted_pages[:-1]) & (owners[1:] == owners[:-1]))


def _last_of_returns(pages: Ints, sessions: Ints, returned: Flags, pressed: Flags) -> tuple[Ints, Flags]:
    """The steps to keep: new pages, and a return only where it leads on to one. It stands for those before it."""
    leads_on = np.append((sessions[1:] == sessions[:-1]) & ~returned[1:], False)
    kept = np.flatnonzero(~returned | leads_on)
    kept = kept[~returned[kept] | (pages[kept] != np.roll(pages[kept], 1))]
    presses = np.diff(np.cumsum(pressed)[kept], prepend=0)
    return kept, returned[kept] & (presses > 0)
