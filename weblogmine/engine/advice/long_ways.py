"""All the detours in a log, grouped by one sort."""

import numpy as np

from weblogmine.engine.advice.arrays import Ints, ranges, runs
from weblogmine.engine.advice.journeys import Journeys
from weblogmine.engine.advice.spans import WINDOW, Spans


class LongWays:
    """Every detour: from the last step on a page to each new page 2 to WINDOW clicks later, by pair of pages."""

    def __init__(self, journeys: Journeys) -> None:
        self._steps = journeys.by_page.steps
        self._keys = _detour_keys(journeys)
        targets, sources = self._keys >> 36, journeys.by_page.pages[self._places(self._keys)]
        self._starts, self.counts = runs(targets, sources)
        self.sources, self.targets = sources[self._starts], targets[self._starts]

    def spans(self, pairs: Ints) -> Spans:
        """Pair after pair, each in order of time."""
        keys = self._keys[ranges(self._starts[pairs], self.counts[pairs])]
        firsts = self._steps[self._places(keys)]
        return Spans(firsts, firsts + (keys & 15))

    @staticmethod
    def _places(keys: Ints) -> Ints:
        places = keys >> 4
        places &= 0xFFFFFFFF
        return places


def _detour_keys(journeys: Journeys) -> Ints:
    """Sorted. Each holds the target (27 bits), the first step's place by page (32), and the clicks (4)."""
    places = np.empty(len(journeys), np.int64)
    places[journeys.by_page.steps] = np.arange(0, len(journeys) << 4, 1 << 4)
    parts, firsts = [], np.flatnonzero(journeys.goes_on)
    for clicks in range(2, WINDOW + 1):
        firsts = firsts[journeys.goes_on[clicks - 1 :][firsts] & (journeys.by_page.next_seen[firsts] > firsts + clicks)]
        new = firsts[~journeys.returned[clicks:][firsts]]
        parts.append(np.left_shift(journeys.pages[clicks:][new], 36, dtype=np.int64) | places[new] | clicks)
    keys = np.concatenate(parts)
    keys.sort()
    return keys
