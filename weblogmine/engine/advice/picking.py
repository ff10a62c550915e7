"""One pick for each pattern: the pair that explains it best, after which its sessions count for no other."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from weblogmine.engine.advice.arrays import Flags, Ints, spread
from weblogmine.engine.advice.chance import Chance
from weblogmine.engine.advice.detours import BUSY_SHARE, MIN_SESSIONS, WINDOW, Detours, Spans
from weblogmine.engine.advice.item import Stop
from weblogmine.engine.advice.reading import is_read
from weblogmine.engine.advice.sequences import is_meant_to_be_walked

_MAX_PICKS = {True: 150, False: 30}  # by `specific`
# A route that this many of its takers follow to the end needs no comparison to be worth shortening.
_THROUGH_SHARE = 0.45
_BUSY_SESSIONS = 12
_TRODDEN_THROUGH_SHARE = 0.3
_TRODDEN_SHARE = 0.05
_TRODDEN_SESSIONS = 8
_SITE_SHARE, _MAIN_SHARE = 0.005, 0.02  # of the sessions that move between pages
# Direct clicks for each detour. A route that is merely busy must leave little doubt that there is no link.
_STRAY_CLICKS = 0.1
_NEARLY_ALL = 0.75


@dataclass(frozen=True)
class Pick:
    source: int
    target: int
    spans: Spans
    tries: int
    direct_clicks: int
    lift: float
    # The source's visitors do it far more than others on the same route, rather than it just being a busy route.
    specific: bool
    route: list[Stop]

    @property
    def clicks_saved(self) -> int:
        return int((self.spans.clicks - 1).sum())


def pick_detours(detours: Detours) -> tuple[list[Pick], Iterator[Pick]]:
    """First the needs that are special to a page, then busy routes among the sessions that are left.

    Beside them, the lesser routes, best first, for a list that has room.
    """
    chance = Chance(detours)
    picker = _Picker(chance)
    pairs = np.arange(len(detours.sources))
    sure = chance.is_beaten(pairs, detours.counts)
    specific = sure & ~detours.downhill
    routes, busy = _can_be_shortened(detours) & ~specific, sure | _is_the_habit(chance)
    picks = [
        *picker.greedily(pairs[specific], picker.evidence, specific=True),
        *picker.greedily(pairs[routes & busy], picker.saving, specific=False),
    ]
    return picks, picker.greedily(pairs[routes & ~busy & _is_well_trodden(chance)], picker.saving, specific=False)


def _can_be_shortened(detours: Detours) -> Flags:
    depths, leads_down = detours.structure.depths, detours.structure.leads_down[detours.targets]
    # On the way down a site, every listing is passed through. So is the top of it, on the way across.
    climbs = depths[detours.targets] < depths[detours.sources]
    is_waypoint = (detours.downhill & (leads_down >= 0.5)) | (climbs & (leads_down >= _NEARLY_ALL))
    return (detours.direct_clicks <= _STRAY_CLICKS * detours.counts) & ~is_waypoint


def _is_the_habit(chance: Chance) -> Flags:
    """Many of the source's visitors take the route, and about half of them follow it to the end."""
    detours, sessions = chance.detours, len(chance.detours.journeys.visits)
    # In a very small log, a handful is a large share.
    enough = np.minimum(_BUSY_SESSIONS, sessions / np.where(_from_root(detours), 4, 20))
    busy = (chance.through_share >= _THROUGH_SHARE) & (detours.counts >= np.maximum(BUSY_SHARE * detours.tries, enough))
    # Among the many pairs of a large log, some clear half the bar by luck.
    return busy & (chance.beyond_popularity >= chance.bar * np.where(_matters_to_site(detours), 0.5, 1))


def _is_well_trodden(chance: Chance) -> Flags:
    """Fewer do, but the route is one of the site's main ones, and the target's popularity is far from explaining it."""
    detours = chance.detours
    enough = np.where(_from_root(detours), _BUSY_SESSIONS, _TRODDEN_SESSIONS)
    common = (detours.counts >= np.maximum(_TRODDEN_SHARE * detours.tries, enough)) & _matters_to_site(detours)
    # Few pairs can hold so much of a site's traffic, so luck has fewer tries.
    bar = chance.bar * np.where(detours.counts >= _MAIN_SHARE * detours.journeys.moving_sessions, 0.5, 1)
    return common & (chance.through_share >= _TRODDEN_THROUGH_SHARE) & (chance.beyond_popularity >= bar)


def _from_root(detours: Detours) -> Flags:
    return detours.sources == detours.journeys.visits.page_id("/")


def _matters_to_site(detours: Detours) -> Flags:
    return detours.counts >= _SITE_SHARE * detours.journeys.moving_sessions


class _Picker:
    def __init__(self, chance: Chance) -> None:
        self.chance, self.detours, self.journeys = chance, chance.detours, chance.detours.journeys
        # A span from each step is free if it ends by here: beyond, it overlaps one that a pick serves.
        self.free_until = np.full(len(self.journeys), len(self.journeys))

    def greedily(self, pairs: Ints, worth: Callable[[int, Spans], float], specific: bool) -> Iterator[Pick]:
        """Worth only falls as picks are made, so a pair is reckoned again only when it comes to the top."""
        heap = [(-worth(pair, self.detours.spans_of(pair)), pair) for pair in pairs.tolist()]
        heapq.heapify(heap)
        picked = 0
        while heap and picked < _MAX_PICKS[specific]:
            _, pair = heapq.heappop(heap)
            spans = self._free_spans(pair)
            if not self._still_holds(pair, spans, specific):
                continue
            if heap and (entry := (-worth(pair, spans), pair)) > heap[0]:
                heapq.heappush(heap, entry)
            elif pick := self._pick(*self._to_its_end(pair, spans), specific):
                picked += 1
                yield pick

    def evidence(self, pair: int, spans: Spans) -> float:
        explains = self.chance.explains(np.array([pair]), np.array([len(spans)]))
        # Between equals, the longer shortcut.
        return float(explains[0] * (1 + 0.01 * spans.clicks.mean()))

    def saving(self, pair: int, spans: Spans) -> float:
        share = len(spans) / self.detours.tries[pair]
        # The home page comes before everything, so it takes the credit only if nearly all its visitors agree.
        is_root = self.journeys.names[self.detours.sources[pair]] == "/"
        return float((spans.clicks - 1).sum() * share ** (4 if is_root else 1))

    def _free_spans(self, pair: int) -> Spans:
        spans = self.detours.spans_of(pair)
        return spans[spans.lasts <= self.free_until[spans.firsts]]

    def _to_its_end(self, pair: int, spans: Spans) -> tuple[int, Spans]:
        """If nearly all hurry on from the target to one further page, that is the page they want."""
        detours = self.detours
        if is_read(detours.structure, spans.lasts, spans):
            return pair, spans
        alike = (detours.sources == detours.sources[pair]) & (detours.counts >= _NEARLY_ALL * len(spans))
        for other in np.flatnonzero(alike).tolist():
            further = self._free_spans(other)
            _, ours, theirs = np.intersect1d(spans.firsts, further.firsts, return_indices=True)
            onward = np.count_nonzero(further.lasts[theirs] > spans.lasts[ours])
            if onward >= max(_NEARLY_ALL * len(spans), MIN_SESSIONS) and further.clicks.mean() > spans.clicks.mean():
                return self._to_its_end(other, further)
        return pair, spans

    def _still_holds(self, pair: int, spans: Spans, specific: bool) -> bool:
        if len(spans) < MIN_SESSIONS:
            return False
        if specific:
            return bool(self.chance.is_beaten(np.array([pair]), np.array([len(spans)]))[0])
        return bool(2 * len(spans) > self.detours.counts[pair])

    def _pick(self, pair: int, spans: Spans, specific: bool) -> Pick | None:
        detours = self.detours
        if not self.journeys.has_enough_visitors(spans.firsts):
            return None
        route = self.journeys.usual_route(spans.firsts, spans.lasts)
        if is_meant_to_be_walked([name for name, _ in route], detours.structure):
            return None
        self._serve(spans)
        return Pick(
            int(detours.sources[pair]),
            int(detours.targets[pair]),
            spans,
            tries=int(detours.tries[pair]),
            direct_clicks=int(detours.direct_clicks[pair]),
            lift=float(self.chance.lift[pair]),
            specific=specific,
            route=route,
        )

    def _serve(self, spans: Spans) -> None:
        starts = np.maximum(spans.firsts - WINDOW, 0)
        owners, steps = spread(starts, spans.lasts - starts)
        np.minimum.at(self.free_until, steps, np.maximum(steps, spans.firsts[owners]))
