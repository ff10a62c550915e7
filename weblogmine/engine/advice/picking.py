"""One pick for each pattern: the pair that explains it best, after which its sessions count for no other."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from weblogmine.engine.advice.arrays import Ints, spread
from weblogmine.engine.advice.busy_routes import NEARLY_ALL, can_be_shortened, is_the_habit, is_well_trodden
from weblogmine.engine.advice.chance import Chance
from weblogmine.engine.advice.detours import MIN_SESSIONS, Detours
from weblogmine.engine.advice.item import Stop
from weblogmine.engine.advice.reading import is_read
from weblogmine.engine.advice.sequences import is_meant_to_be_walked
from weblogmine.engine.advice.spans import WINDOW, Spans

_MAX_PICKS = {True: 150, False: 30}  # by `specific`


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
    routes, busy = can_be_shortened(detours) & ~specific, sure | is_the_habit(chance)
    picks = [
        *picker.greedily(pairs[specific], picker.evidence, specific=True),
        *picker.greedily(pairs[routes & busy], picker.saving, specific=False),
    ]
    return picks, picker.greedily(pairs[routes & ~busy & is_well_trodden(chance)], picker.saving, specific=False)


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
        alike = (detours.sources == detours.sources[pair]) & (detours.counts >= NEARLY_ALL * len(spans))
        for other in np.flatnonzero(alike).tolist():
            further = self._free_spans(other)
            _, ours, theirs = np.intersect1d(spans.firsts, further.firsts, return_indices=True)
            onward = np.count_nonzero(further.lasts[theirs] > spans.lasts[ours])
            if onward >= max(NEARLY_ALL * len(spans), MIN_SESSIONS) and further.clicks.mean() > spans.clicks.mean():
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
